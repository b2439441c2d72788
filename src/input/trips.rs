//! `trips`: a table of demand that stands at each trip's origin, and a second table for the destinations.

use std::borrow::Cow;

use super::context::Context;
use super::description::{Description, Keys, TableValue};
use super::error::{counted, quote, quote_all};
use super::table::{
    Cell, Column, Field, Frame, Header, Kind, Mapping, Notation, Table, TripEndFields, TripFields,
    header_key, read_frame, wanted_headers,
};
use super::unreachable::BYTES_PER_LOCATION;
use crate::form::Distances;
use crate::model::Instance;

/// For each field of an end, what may follow `from` or `to` in its header.
const ENDINGS: [(&str, &[&str]); 3] =
    [("at", &[""]), ("x", &["_x", "_lon", "_lng", "_longitude"]), ("y", &["_y", "_lat", "_latitude"])];
/// A trip of a wide table, as a row of a long one: roughly.
const BYTES_PER_CELL: usize = 50;

pub fn read(context: &mut Context, description: &Description) -> Option<[Table; 2]> {
    let (frame, mapping): (Cow<Frame>, Mapping) = match description.trips.get()? {
        TableValue::Listed(rows) => (Cow::Borrowed(&rows.0), &[]),
        TableValue::Filed(keys) => {
            keys.refuse(context, &["inside"], "has no meaning for trips, which have two ends");
            let (file, mapping) = (keys.source.open(context)?, keys.source.mapping());
            let frame =
                read_frame(context, file, Header::NamingOrIds(&wanted_headers(mapping, TripFields::FIELDS)))?;
            let is_long = !mapping.is_empty()
                || ["from", "to"].iter().all(|end| !headers(&frame, &[], end).is_empty())
                || frame.column("weight").is_some();
            (Cow::Owned(if is_long { frame } else { lengthened(context, &frame)? }), mapping)
        }
    };
    let is_placed = description.points.has() || description.streets.has();
    let ends = ["from", "to"].map(|end| headers(&frame, mapping, end));
    context.named_columns.extend(ends[1].iter().map(|header| header_key(&header.1)));
    let (errors_before, mut tables) = (context.error_count(), Vec::new());
    for (end, own) in ["from", "to"].into_iter().zip(ends) {
        own.iter().try_for_each(|(_, header)| {
            frame.named(context, "columns", description.trips.line, header, "`trips`").map(drop)
        })?;
        let is_wanted = |field: &&Field| match field.name {
            "at" | "x" | "y" => own.iter().any(|header| header.0 == field.name),
            name => end == "from" || name == "id",
        };
        let fields: Vec<Field> = TripEndFields::FIELDS.iter().filter(is_wanted).copied().collect();
        let notes = context.notes.len();
        let table = Table::from_frame(context, &frame, &[mapping, &own].concat(), &fields)?;
        let has_no_end = |(row, position): &(usize, Option<_>)| {
            !table.states_place(*row) && (position.is_none() || !is_placed)
        };
        if let Some((row, _)) = table.positions().enumerate().find(has_no_end) {
            let or = if is_placed { format!(", or `{end}_x` and `{end}_y`") } else { String::new() };
            table.error(context, row, format!("a trip needs `{end}`{or}"));
        }
        if context.error_count() > errors_before {
            return None;
        } else if end == "to" {
            context.notes.truncate(notes);
        }
        tables.push(table);
    }
    let [mut origins, mut destinations] = <[Table; 2]>::try_from(tables).ok()?;
    destinations.spare.clear();
    if origins.labels.is_empty() {
        let label = |row| {
            (origins.states_place(row) && destinations.states_place(row))
                .then(|| format!("{} to {}", origins.place(row), destinations.place(row)))
        };
        origins.labels = (0..origins.len()).map(|row| label(row).unwrap_or_default()).collect();
    }
    Some([origins.keeping(context, || frame.into_owned()), destinations])
}

/// The header of each field of one `end` that has any.
fn headers(frame: &Frame, mapping: Mapping, end: &str) -> Vec<(&'static str, String)> {
    let header = |(field, endings): (&'static str, &[&str])| {
        let stated =
            mapping.iter().find(|header| header.0 == format!("{end}{}", endings[0])).map(|header| &header.1);
        let found = || endings.iter().find_map(|ending| Some(&frame.column(&format!("{end}{ending}"))?.name));
        Some((field, stated.or_else(found)?.clone()))
    };
    ENDINGS.into_iter().filter_map(header).collect()
}

/// An origin-destination matrix as a long table. A cell that is empty or 0 is no trip.
fn lengthened(context: &mut Context, wide: &Frame) -> Option<Frame> {
    let label = wide.origin.label();
    let Some((origins, columns)) =
        wide.columns.split_first().filter(|all| !all.1.is_empty() && wide.notation != Notation::Listed)
    else {
        return wide.refuse_header(
            context,
            "`trips` needs the columns `from` and `to`, or a column for each destination",
        );
    };
    context.need(label, wide.len() * columns.len(), BYTES_PER_CELL)?;
    let mut long = Frame::new(label, wide.notation);
    long.columns = ["from", "to", "weight"].map(|name| Column::blank(name, 0)).into();
    let mut cursors: Vec<_> = columns.iter().map(|column| (&column.name, column.cells())).collect();
    for (row, origin) in origins.cells().enumerate() {
        wide.fits(context, row, wide.header.cells as usize);
        for (destination, cells) in &mut cursors {
            let is_a_trip = |cell: &Cell| cell.text().chars().any(|digit| !"0.,".contains(digit));
            if let Some(weight) = cells.next().filter(is_a_trip) {
                long.push_row(
                    wide.origin.place(row).1,
                    [origin, Cell::Text(destination), weight].into_iter(),
                );
            }
        }
    }
    context.note(
        label,
        format!(
            "an origin-destination matrix of {}, with a row for each origin",
            counted(long.len(), "trip")
        ),
    );
    Some(long)
}

/// Refuses the trips that have no route, in the problem's space or that of a `scenario`.
pub fn refuse_routeless(
    context: &mut Context,
    line: usize,
    instance: &Instance,
    scenario: &str,
) -> Option<()> {
    context.need(&context.label.clone(), instance.space.location_count(), BYTES_PER_LOCATION)?;
    let distances = Distances::new(instance);
    let routeless = distances.detours()?.direct.iter().enumerate().filter(|trip| trip.1.is_infinite());
    let names: Vec<String> = routeless.map(|trip| instance.demand_name(trip.0 as u32)).collect();
    let within =
        if scenario.is_empty() { String::new() } else { format!(" in the scenario {}", quote(scenario)) };
    let cause = format!(
        "there is no route for {}{within}: {}",
        counted(names.len(), "trip"),
        quote_all(names.iter().map(String::as_str))
    );
    names
        .is_empty()
        .then_some(())
        .or_else(|| context.refuse(line, format!("{cause}; to leave them out, add `unreachable: skip`")))
}
