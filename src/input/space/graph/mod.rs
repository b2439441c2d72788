//! `graph`: edges listed in the problem file, in a table or in an OR-Library file.

mod orlib;
mod pieces;

use super::Placed;
use super::join::{Joined, Listed};
use crate::input::context::Context;
use crate::input::description::{GraphFormat, GraphKeys, Keep, Key, Keys};
use crate::input::doubts;
use crate::input::error::{counted, quote_all};
use crate::input::ids::Locator;
use crate::input::table::{EdgeFields, Kind, Table};
use crate::model::{Demand, Graph, Instance, Sites, Space};

pub fn read(context: &mut Context, key: &Key<GraphKeys>, listed: &Listed) -> Option<Placed> {
    if listed.sources.is_some_and(|sources| !sources.has()) {
        context.error(key.line, "`contain` on a graph needs `sources`, the ids where the spread starts");
    }
    let keys = key.get()?;
    let mut graph = match keys.one_of(context, key.line, &["edges", "file"], "`graph`")? {
        "edges" => {
            keys.source.refuse_all(context);
            keys.refuse(context, &["format"], "goes with `file`, and there is none");
            let frame = &keys.edges.get()?.0;
            let fields =
                if frame.column("reverse").is_some() { EdgeFields::WIDEST } else { EdgeFields::FIELDS };
            from_table(Table::from_frame(context, frame, &[], fields)?, keys.directed.or(false))
        }
        _ => from_file(context, keys)?,
    };
    if graph.ids.is_empty() {
        return context.refuse(key.line, "the graph has no edges");
    }
    let kept = match keys.keep.choice() {
        Some(Keep::Largest) => pieces::keep_largest(&mut graph),
        Some(Keep::All) | None => vec![true; graph.ids.len()],
    };
    Some(instance(context, graph, &kept, listed))
}

fn from_file(context: &mut Context, keys: &GraphKeys) -> Option<Graph> {
    /// An edge of 16 bytes in 6 of text, with what finds its repeats.
    const ORLIB_GROWTH: usize = 8;
    let (source, directed) = (&keys.source, keys.directed.or(false));
    let format = if keys.format.has() { keys.format.choice()? } else { GraphFormat::Csv };
    let file = source.open(context)?;
    if format == GraphFormat::OrLibrary {
        let file = file.text(context)?;
        source.refuse_columns(context, &file.label, "an OR-Library graph");
        file.read_as(context, "an OR-Library graph", ORLIB_GROWTH)?;
        return context.accept(&file.label, orlib::parse(&file.text, directed));
    }
    if orlib::resembles(&file.bytes) {
        let cause = format!("{} has no header; if it is from OR-Library, add `format: orlib`", file.label);
        return context.refuse(source.file.line, cause);
    }
    let has_reverse = source.mapping().iter().any(|(field, _)| *field == "reverse");
    let fields = if has_reverse { EdgeFields::WIDEST } else { EdgeFields::FIELDS };
    let table = Table::from_file(context, file, source.mapping(), fields)?;
    doubts::of_edges(context, &table, keys.directed.get().map(|flag| flag.0));
    Some(from_table(table, directed))
}

fn from_table(table: Table, directed: bool) -> Graph {
    let [lengths, oneway, reverse] = ["length", "oneway", "reverse"].map(|field| table.column(field));
    let has_directions = oneway.is_some() || reverse.is_some();
    let default_length = table.default_of("length");
    let mut edges = Vec::with_capacity(table.len());
    for (row, (&from, &to)) in table.ids("from").iter().zip(table.ids("to")).enumerate() {
        let forward = lengths
            .map(|lengths| lengths[row])
            .filter(|length| !length.is_nan() || reverse.is_some())
            .unwrap_or(default_length);
        let backward = reverse.map_or(forward, |reverse| reverse[row]);
        let direction = oneway.map_or(0.0, |oneway| oneway[row]);
        // A blank is not a number, so it fails these tests as a negative length does.
        edges.extend((forward >= 0.0 && direction != -1.0).then_some((from, to, forward)));
        edges.extend((has_directions && backward >= 0.0 && direction != 1.0).then_some((to, from, backward)));
    }
    Graph { ids: table.names.ids, edges, directed: directed || has_directions }
}

fn instance(context: &mut Context, graph: Graph, kept: &[bool], listed: &Listed) -> Placed {
    let nodes = (0..graph.ids.len() as u32).filter(|&node| kept[node as usize]);
    let names_any = listed.sources.is_some() || listed.tables().next().is_some();
    let locator = Locator::of_ids(if names_any { &graph.ids } else { &[] }, "on any edge");
    let sources = listed.sources(context, &locator);
    let is_free = |location: &u32| sources.binary_search(location).is_err();
    let sites = match &listed.sites {
        Some(table) => {
            let mut joined = Joined::by_place(context, table, &locator);
            joined.retain(|_, location| is_free(&location));
            joined.sites()
        }
        None => Sites::at(nodes.clone().filter(is_free).collect()),
    };
    let demand = match &listed.demand {
        Some(table) => Joined::by_place(context, table, &locator).demand(),
        None => Demand::at(nodes.collect()),
    };
    let others = listed.others(|table| Joined::by_place(context, table, &locator));
    let dropped = kept.iter().filter(|&&kept| !kept).count();
    if dropped > 0 {
        let label = context.label.clone();
        context.note(&label, format!("`keep: largest` drops {} of {}", dropped, counted(kept.len(), "node")));
        let mut stranded: Vec<u32> = [&sites.locations[..], &demand.locations, &sources].concat();
        stranded.extend(others.iter().flat_map(|table| &table.locations));
        stranded.retain(|&node| !kept[node as usize]);
        stranded.sort_unstable();
        stranded.dedup();
        if !stranded.is_empty() {
            let ids = quote_all(stranded.iter().map(|&node| &*graph.ids[node as usize]));
            let cause = format!("`keep: largest` leaves no route to or from {ids}, which the problem lists");
            context.warn(&label, 0, format!("{cause}; remove them, or add `unreachable: skip`"));
        }
    }
    (Instance { sources, ..Instance::new(Space::Graph(graph), sites, demand) }, others)
}
