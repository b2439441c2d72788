//! `points`: coordinates from the tables, or from a CSV, GeoJSON or TSPLIB file.

use super::{Joined, Listed, tsplib};
use crate::input::context::Context;
use crate::input::error::quote;
use crate::input::fields::Fields;
use crate::input::file::{self, DataFile};
use crate::input::ids::Locator;
use crate::input::table::{POINT_FIELDS, Table};
use crate::input::yaml::Node;
use crate::model::{Demand, Instance, Metric, Objective, Points, Positions, Rounding, Sites, Space};

pub const KEYS: [&str; 2] = ["metric", "round"];
pub const METRICS: [(&str, Metric); 3] =
    [("euclidean", Metric::Euclidean), ("manhattan", Metric::Manhattan), ("haversine", Metric::Haversine)];
pub const ROUNDINGS: [(&str, Rounding); 4] = [
    ("none", Rounding::None),
    ("nearest", Rounding::Nearest),
    ("down", Rounding::Down),
    ("up", Rounding::Up),
];

pub fn read(
    context: &mut Context,
    node: &Node,
    objective: Option<Objective>,
    listed: &Listed,
) -> Option<Instance> {
    let known = [&KEYS[..], &file::KEYS].concat();
    let fields = if node.is_null() { Fields::default() } else { context.fields(node, "points", &known)? };
    let metric = fields.read("metric", |node| context.choice(node, "metric", &METRICS));
    let rounding = fields.read("round", |node| context.choice(node, "round", &ROUNDINGS));
    let (mut points, own_table) = match fields.get("file") {
        Some(path) => {
            let file = DataFile::open(context, path, &fields)?;
            from_file(context, &file, metric)?
        }
        None => {
            file::refuse_options(context, &fields);
            let lacks_demand = listed.demand.is_none() && objective.is_some_and(Objective::serves_demand);
            if !listed.incomplete && (listed.sites.is_none() || lacks_demand) {
                let table = if listed.sites.is_none() { "sites" } else { "demand" };
                context.error(
                    node,
                    format!("`points` without a `file` needs a `{table}` table with `x` and `y`"),
                );
                return None;
            }
            (unmeasured(Vec::new(), Vec::new()), None)
        }
    };
    let tables = || listed.tables().chain(&own_table);
    let geographic = tables().any(|table| table.geographic);
    points.metric = metric.unwrap_or(if geographic { Metric::Haversine } else { points.metric });
    points.rounding = rounding.unwrap_or(points.rounding);
    if points.metric == Metric::Haversine {
        tables().for_each(|table| table.check_degrees(context));
    }
    if let (Some(table), None) = (&own_table, &listed.demand) {
        table.warn_if_defaulted(context, "weight");
    }
    Some(instance(context, points, own_table.as_ref(), listed))
}

fn unmeasured(ids: Vec<String>, coordinates: Vec<[f64; 2]>) -> Points {
    Points { ids, coordinates, metric: Metric::Euclidean, rounding: Rounding::None }
}

fn from_file(
    context: &mut Context,
    file: &DataFile,
    metric: Option<Metric>,
) -> Option<(Points, Option<Table>)> {
    let (points, table) = if file.extension == "tsp" {
        file.read_as(context, "a TSPLIB file");
        (context.accept(&file.label, tsplib::parse(&file.text, metric))?, None)
    } else {
        let table = Table::from_file(context, file, &POINT_FIELDS)?;
        let coordinates = table.positions().into_iter().map(Option::unwrap_or_default).collect();
        (unmeasured(table.names.ids.clone(), coordinates), Some(table))
    };
    if points.ids.is_empty() {
        context.error_in(&file.label, 0, "the file has no points");
        return None;
    }
    Some((points, table))
}

fn instance(
    context: &mut Context,
    mut points: Points,
    own_table: Option<&Table>,
    listed: &Listed,
) -> Instance {
    let from_file = 0..points.ids.len() as u32;
    let filed = Space::Points(if listed.tables().next().is_some() {
        points.clone()
    } else {
        unmeasured(Vec::new(), Vec::new())
    });
    let locator = Locator::new(&filed, 0..filed.location_count() as u32, "in the `points` file");
    let mut join = |table| match table {
        Some(table) => {
            let joined = place_rows(context, table, &mut points, &locator, !from_file.is_empty());
            Some(Joined { fallback: own_table, ..joined })
        }
        None => own_table.map(|table| Joined::in_order(table, 0)),
    };
    let (sites, demand) = (join(listed.sites.as_ref()), join(listed.demand.as_ref()));
    let mut sites = sites.map_or_else(|| Sites::at(from_file.clone().collect()), Joined::sites);
    let mut demand = demand.map_or_else(|| Demand::at(from_file.collect()), Joined::demand);
    // The space holds the coordinates.
    (sites.positions, demand.positions) = (Positions::default(), Positions::default());
    Instance { space: Space::Points(points), sites, demand, sources: Vec::new() }
}

/// Puts each row at the file's point of that id, or at a new location if it has other coordinates.
fn place_rows<'a>(
    context: &mut Context,
    table: &'a Table,
    points: &mut Points,
    filed: &Locator,
    has_file: bool,
) -> Joined<'a> {
    let mut joined = Joined::in_order(table, 0);
    let (xs, ys) = (table.numbers("x"), table.numbers("y"));
    let given = |column: Option<&[f64]>, row: usize| column.is_some_and(|column| !column[row].is_nan());
    for (row, (id, position)) in table.names.ids.iter().zip(table.positions()).enumerate() {
        let half = given(xs, row) != given(ys, row);
        joined.locations[row] = match (filed.find(id), position) {
            (Some(location), _)
                if !half && position.is_none_or(|at| at == points.coordinates[location as usize]) =>
            {
                location
            }
            (_, position) => {
                if position.is_none() {
                    context.unmatched_id(&table.file, table.lines[row], id, || match has_file && !half {
                        true => filed.explain(id),
                        false => format!("{} needs both `x` and `y`", quote(id)),
                    });
                }
                points.ids.push(id.clone());
                points.coordinates.push(position.unwrap_or_default());
                points.ids.len() as u32 - 1
            }
        };
    }
    joined
}
