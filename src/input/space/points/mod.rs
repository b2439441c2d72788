//! `points`: coordinates from the tables, or from a table file or a TSPLIB file.

mod tsplib;

use std::collections::HashMap;

use super::Placed;
use super::join::{Joined, Listed, Others};
use crate::input::context::Context;
use crate::input::description::{Key, Keys, PointsKeys, Text};
use crate::input::error::quote;
use crate::input::ids::Locator;
use crate::input::inside::keep_inside;
use crate::input::table::{Kind, PointFields, Purpose, Table, to_one_system};
use crate::input::unit::METRES;
use crate::model::{Demand, Ids, Instance, Metric, Objective, Points, Rounding, Sites, Space};

pub fn read(
    context: &mut Context,
    key: &Key<PointsKeys>,
    unit: &Key<Text>,
    objective: Option<Objective>,
    listed: &mut Listed,
) -> Option<Placed> {
    let keys = key.get()?;
    let (metric, rounding) = (keys.metric.choice(), keys.round.choice());
    let (mut points, mut own_table) = match keys.source.file.has() {
        true => from_file(context, keys)?,
        false => {
            keys.source.refuse_all(context);
            keys.refuse(context, &["inside"], "goes with `file`, and there is none");
            let lacks_sites = listed.sites.is_none() && !listed.demand_is_sites;
            let lacks_demand = listed.demand.is_none()
                && (listed.demand_is_sites || objective.is_some_and(Objective::serves_demand));
            if !listed.incomplete && (lacks_sites || lacks_demand) {
                let table = if lacks_sites { "sites" } else { "demand" };
                return context.refuse(
                    key.line,
                    format!("`points` without a `file` needs a `{table}` table with `x` and `y`"),
                );
            }
            (unmeasured(Ids::default(), Vec::new()), None)
        }
    };
    let purpose = match metric {
        None => Purpose::Measuring,
        Some(Metric::Haversine) => Purpose::Haversine,
        Some(Metric::Euclidean | Metric::Manhattan) => Purpose::Plane,
    };
    let projected_unit = to_one_system(context, listed.tables_mut().chain(&mut own_table), purpose)?;
    if let Some(table) = &own_table {
        points.coordinates = table.positions().map(Option::unwrap_or_default).collect();
    }
    let tables = || listed.tables().chain(&own_table);
    let geographic = tables().any(|table| table.geographic);
    points.metric = metric.unwrap_or(if geographic { Metric::Haversine } else { points.metric });
    points.rounding.rule = rounding.unwrap_or(points.rounding.rule);
    if let Some(own) = if points.metric == Metric::Haversine { Some(METRES) } else { projected_unit } {
        let wanted = projected_unit.unwrap_or(own).converted(context, unit);
        (points.rounding.unit, points.rounding.divisor) = (Some(wanted.name), wanted.size / own.size);
    }
    if points.metric == Metric::Haversine {
        tables().for_each(|table| table.check_degrees(context));
    }
    let (points, sites, demand, others) = joined(context, points, own_table.as_ref(), listed);
    listed.points = own_table;
    Some((Instance::new(Space::Points(points), sites, demand), others))
}

/// A location for each row of each table in turn, at its coordinates or those of the row that it stands `at`.
#[cfg(feature = "gis")]
pub fn of_tables(context: &mut Context, listed: &Listed) -> (Points, Sites, Demand, Others) {
    joined(context, unmeasured(Ids::default(), Vec::new()), None, listed)
}

fn unmeasured(ids: Ids, coordinates: Vec<[f64; 2]>) -> Points {
    Points { ids, coordinates, metric: Metric::Euclidean, rounding: Rounding::None.into() }
}

fn from_file(context: &mut Context, keys: &PointsKeys) -> Option<(Points, Option<Table>)> {
    /// An id and two coordinates in a dozen bytes of text, with the set that finds repeats.
    const TSPLIB_GROWTH: usize = 20;
    let file = keys.source.open(context)?;
    let label = file.label.clone();
    let (points, table) = if file.extension == "tsp" {
        let file = file.text(context)?;
        keys.source.refuse_columns(context, &label, "a TSPLIB file");
        keys.refuse(context, &["inside"], &format!("is for tables, but {label} is a TSPLIB file"));
        file.read_as(context, "a TSPLIB file", TSPLIB_GROWTH)?;
        (context.accept(&label, tsplib::parse(&file.text, keys.metric.choice()))?, None)
    } else {
        let table = Table::from_file(context, file, keys.source.mapping(), PointFields::FIELDS)?;
        let table = keep_inside(context, table, &keys.inside)?;
        let mut ids = Ids::from(table.names.ids.clone());
        table.numbering.iter().for_each(|numbering| ids.extend(numbering.clone()));
        (unmeasured(ids, Vec::new()), Some(table))
    };
    if points.ids.len() == 0 {
        return context.refuse_in(&label, 0, "the file has no points");
    }
    Some((points, table))
}

fn joined<'a>(
    context: &mut Context,
    mut points: Points,
    own_table: Option<&'a Table>,
    listed: &'a Listed,
) -> (Points, Sites, Demand, Others) {
    let from_file = 0..points.ids.len() as u32;
    // The ids of a TSPLIB file, which has no table to find them by.
    let is_searched = own_table.is_none() && listed.tables().next().is_some();
    let written: Vec<String> =
        from_file.clone().filter(|_| is_searched).map(|at| points.ids.get(at as usize).into()).collect();
    let filed = (!from_file.is_empty())
        .then(|| Filed { table: own_table, written: Locator::of_ids(&written, AMONG) });
    // `at` may also name a row of any table that has coordinates, and so may the id of an existing site.
    let are_named = listed.tables().any(Table::has_places)
        || listed.existing.iter().flat_map(Table::positions).any(|position| position.is_none());
    let named =
        listed.tables().filter(|_| are_named).flat_map(|table| table.names.ids.iter().zip(table.positions()));
    let mut by_id: HashMap<&str, [f64; 2]> =
        named.filter_map(|(id, position)| Some((&**id, position?))).collect();
    let mut join = |table: &'a Table, by_id: &HashMap<&str, [f64; 2]>| {
        let is_existing = listed.existing.as_ref().is_some_and(|existing| std::ptr::eq(existing, table));
        let mut joined = place_rows(context, table, &mut points, filed.as_ref(), by_id, is_existing);
        joined.fallback = own_table;
        joined
    };
    let [sites, demand] = [&listed.sites, &listed.demand].map(|table| {
        table.as_ref().map(|table| join(table, &by_id)).or_else(|| own_table.map(Joined::in_order))
    });
    // Where a site and a demand point share an id, an existing site of that id is the site.
    let of_sites = listed
        .sites
        .iter()
        .filter(|_| are_named)
        .flat_map(|table| table.names.ids.iter().zip(table.positions()));
    let others = listed.others(|table| {
        if listed.existing.as_ref().is_some_and(|existing| std::ptr::eq(existing, table)) {
            by_id.extend(of_sites.clone().filter_map(|(id, position)| Some((&**id, position?))));
        }
        join(table, &by_id)
    });
    let sites = sites.map_or_else(|| Sites::at(from_file.clone().collect()), Joined::sites);
    let demand = demand.map_or_else(|| Demand::at(from_file.collect()), Joined::demand);
    (points, sites, demand, others)
}

const AMONG: &str = "in the `points` file";

/// Finds the points of the `points` file by id.
struct Filed<'a> {
    table: Option<&'a Table>,
    written: Locator<'a>,
}

impl Filed<'_> {
    fn find(&self, id: &str) -> Option<u32> {
        self.table.map_or_else(|| self.written.find(id), |table| Some(table.row_named(id)? as u32))
    }

    fn explain(&self, id: &str) -> String {
        match self.table {
            Some(table)
                if table.row_of(id).is_some() || (table.has_made_ids && table.numbering.is_some()) =>
            {
                format!("{} is not {AMONG}, which has no column `id`", quote(id))
            }
            Some(table) => Locator::of_ids(&table.names.ids, AMONG).explain(id),
            None => self.written.explain(id),
        }
    }
}

/// Puts each row at the file's point of that id, or at a new location if it has other coordinates.
/// With `may_name_itself`, a row with no coordinates stands where `by_id` has its own id.
fn place_rows<'a>(
    context: &mut Context,
    table: &'a Table,
    points: &mut Points,
    filed: Option<&Filed>,
    by_id: &HashMap<&str, [f64; 2]>,
    may_name_itself: bool,
) -> Joined<'a> {
    let mut joined = Joined::in_order(table);
    let is_placed = table.positions().all(|position| position.is_some());
    if table.numbering.is_some()
        && !is_placed
        && !table.has_places()
        && table.numbers("x").is_none()
        && table.shapeless.is_none()
    {
        // Ids would be its only way to a place.
        table.require_ids(context);
        joined.retain(|_, _| false);
        return joined;
    }
    let (xs, ys) = (table.numbers("x"), table.numbers("y"));
    let given = |column: Option<&[f64]>, row: usize| column.is_some_and(|column| !column[row].is_nan());
    for (row, position) in table.positions().enumerate() {
        let (place, is_elsewhere) = (table.place(row), table.stands_elsewhere(row));
        let half = given(xs, row) != given(ys, row);
        let in_file = filed.and_then(|filed| filed.find(place));
        joined.locations[row] = match in_file {
            Some(location)
                if table.numbering.is_none()
                    && !half
                    && position.is_none_or(|at| at == points.coordinates[location as usize]) =>
            {
                location
            }
            _ => {
                let named =
                    || in_file.map(|at| points.coordinates[at as usize]).or(by_id.get(place).copied());
                let position =
                    position.or_else(|| named().filter(|_| (is_elsewhere || may_name_itself) && !half));
                if position.is_none() {
                    let id = quote(&table.id(row));
                    table.unmatched(context, row, || match (filed, &table.shapeless) {
                        (Some(filed), _) if !half && !place.is_empty() => filed.explain(place),
                        _ if is_elsewhere && !half => {
                            format!("{} is not a row with `x` and `y`", quote(place))
                        }
                        (_, Some(cause)) => format!("{id} has no position, and {cause}"),
                        (_, None) => format!("{id} needs both `x` and `y`"),
                    });
                }
                table.names.ids.get(row).into_iter().for_each(|id| points.ids.push(id.clone()));
                points.coordinates.push(position.unwrap_or_default());
                points.coordinates.len() as u32 - 1
            }
        };
    }
    table.numbering.iter().for_each(|numbering| points.ids.extend(numbering.clone()));
    joined
}
