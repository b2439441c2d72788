//! `graph`: edges listed in the problem file, in a CSV file or in an OR-Library file.

use super::{Joined, Listed, orlib};
use crate::input::context::Context;
use crate::input::file::{self, DataFile};
use crate::input::ids::Locator;
use crate::input::number::Range;
use crate::input::table::{Field, Table};
use crate::input::yaml::Node;
use crate::model::{Demand, Graph, Instance, Sites, Space};

pub const KEYS: [&str; 3] = ["edges", "directed", "format"];
pub const FIELDS: [Field; 3] =
    [Field::id("from"), Field::id("to"), Field::number("length", Range::NotNegative)];
/// Each format, and whether it is OR-Library's.
pub const FORMATS: [(&str, bool); 2] = [("csv", false), ("orlib", true)];

pub fn read(context: &mut Context, node: &Node, listed: &Listed) -> Option<Instance> {
    let fields = context.fields(node, "graph", &[&KEYS[..], &file::KEYS].concat())?;
    let directed = fields.read("directed", |node| context.flag(node, "directed")).unwrap_or(false);
    let is_orlib =
        fields.get("format").map_or(Some(false), |node| context.choice(node, "format", &FORMATS))?;
    let graph = match context.one_of(node, &fields, &["edges", "file"], "`graph`")? {
        ("edges", edges) => {
            file::refuse_options(context, &fields);
            if let Some(format) = fields.get("format") {
                context.error(format, "`format` goes with `file`, and there is none");
            }
            let rows = context.list(edges, "edges")?;
            from_table(Table::from_list(context, rows, "edges", &FIELDS), directed)
        }
        (_, path) => {
            let file = DataFile::open(context, path, &fields)?;
            if is_orlib {
                file.read_as(context, "an OR-Library graph");
                context.accept(&file.label, orlib::parse(&file.text, directed))?
            } else if orlib::resembles(&file.text) {
                return context.refuse(
                    path,
                    format!("{} has no header; if it is from OR-Library, add `format: orlib`", file.label),
                );
            } else {
                let table = Table::from_file(context, &file, &FIELDS)?;
                table.warn_if_defaulted(context, "length");
                from_table(table, directed)
            }
        }
    };
    if graph.ids.is_empty() {
        return context.refuse(node, "the graph has no edges");
    }
    Some(instance(context, Space::Graph(graph), listed))
}

fn from_table(table: Table, directed: bool) -> Graph {
    let lengths = table.numbers("length");
    let length =
        |row: usize| lengths.map(|lengths| lengths[row]).filter(|length| !length.is_nan()).unwrap_or(1.0);
    let ends = table.ids("from").iter().zip(table.ids("to"));
    let edges = ends.enumerate().map(|(row, (&from, &to))| (from, to, length(row))).collect();
    Graph { ids: table.names.ids, edges, directed }
}

fn instance(context: &mut Context, space: Space, listed: &Listed) -> Instance {
    let nodes = 0..space.location_count() as u32;
    let names_any = listed.sources.is_some() || listed.tables().next().is_some();
    let locator = Locator::new(&space, if names_any { nodes.clone() } else { 0..0 }, "on any edge");
    let sources = listed.sources(context, &locator);
    let is_free = |location: &u32| sources.binary_search(location).is_err();
    let sites = match &listed.sites {
        Some(table) => {
            let mut joined = Joined::by_id(context, table, &locator);
            joined.retain(|_, location| is_free(&location));
            joined.sites()
        }
        None => Sites::at(nodes.clone().filter(is_free).collect()),
    };
    let demand = match &listed.demand {
        Some(table) => Joined::by_id(context, table, &locator).demand(),
        None => Demand::at(nodes.collect()),
    };
    Instance { space, sites, demand, sources }
}
