//! The tagged nodes, ways and areas of an OpenStreetMap file, with a column for each key.
//!
//! A city has thousands of keys on a million elements, so `where` is applied while reading.

use std::collections::{BTreeSet, HashMap};

use super::osm_shapes::{Place, shapes};
use crate::input::context::Context;
use crate::input::error::{counted, quote_all};
use crate::input::file::DataFile;
use crate::input::ids::trim;
use crate::input::limits;
use crate::input::number::Decimal;
use crate::input::osm::{Element, Extract, Tags};
use crate::input::table::{Cell, Clause, Column, Crs, Frame, Header, Notation, Shape};

pub fn read(context: &mut Context, file: DataFile, _: Header) -> Option<Frame> {
    let DataFile { label, bytes, options, .. } = file;
    let extract = context.accept(&label, Extract::new(bytes))?;
    let clauses = options.condition.as_ref().map_or(&[][..], |condition| &condition.clauses);
    let mut frame = Frame::of_features(&label, Notation::Stated(Decimal::Point));
    frame.columns.push(Column::blank("id", 0));
    let (mut keys, mut columns, mut places) = (BTreeSet::from(["id".to_owned()]), HashMap::new(), Vec::new());
    let (room, mut has_outlines) = (context.room, false);
    let visited = extract.elements(|element| {
        let (Element::Node { tags, .. } | Element::Way { tags, .. } | Element::Relation { tags, .. }) =
            element;
        has_outlines |= tags.0.is_empty() && matches!(element, Element::Node { .. });
        for &(key, _) in tags.0 {
            if !keys.contains(key) {
                keys.insert(key.to_owned());
            }
        }
        let id = || match element {
            Element::Node { id, .. } => format!("node/{id}"),
            Element::Way { id, .. } => format!("way/{id}"),
            Element::Relation { id, .. } => format!("relation/{id}"),
        };
        if tags.0.is_empty() || !clauses.iter().all(|clause| passes(clause, tags, id)) {
            return Ok(());
        }
        let Some(place) = Place::of(&element) else { return Ok(()) };
        push(&mut frame, &mut columns, &id(), tags)?;
        places.push(place);
        /// An element's id, values and nodes, roughly.
        const BYTES_PER_ELEMENT: usize = 300;
        if places.len().is_power_of_two() {
            room.ask(places.len(), 2 * (frame.columns.len() + BYTES_PER_ELEMENT))
        } else {
            Ok(())
        }
    });
    context.accept(&label, visited)?;
    if let Some(clause) =
        clauses.iter().find(|clause| !keys.iter().any(|key| key.eq_ignore_ascii_case(&clause.column)))
    {
        clause.refuse_unknown(context, &label, keys.iter().map(String::as_str));
        return None;
    }
    if let (Some(condition), []) = (&options.condition, &places[..]) {
        condition.warn_of_no_match(context, &label);
    }
    let shapes = context.accept(&label, shapes(&extract, &places))?;
    place(context, &mut frame, shapes, has_outlines)?;
    frame.is_filtered = options.condition.is_some();
    (frame.is_of_tags, frame.declared_crs) = (true, Some(Crs::degrees()));
    context.note(&label, format!("{}, {} taken", extract.format(), counted(frame.len(), "tagged element")));
    Some(frame)
}

fn passes(clause: &Clause, tags: Tags, id: impl Fn() -> String) -> bool {
    if clause.column.eq_ignore_ascii_case("id") {
        return clause.test.passes(&id(), Decimal::Point);
    }
    tags.0.iter().any(|(key, value)| {
        key.eq_ignore_ascii_case(&clause.column) && clause.test.passes(value, Decimal::Point)
    })
}

fn push(frame: &mut Frame, columns: &mut HashMap<String, usize>, id: &str, tags: Tags) -> Result<(), String> {
    let mut cells = vec![""; frame.columns.len()];
    cells[0] = id;
    for &(key, value) in tags.0.iter().filter(|tag| tag.0 != "id") {
        if !columns.contains_key(key) {
            columns.insert(key.to_owned(), cells.len());
            frame.columns.push(Column::blank(key, frame.len()));
            cells.push("");
        }
        cells[columns[key]] = trim(value);
    }
    if frame.len() * cells.len() > limits::TAG_CELLS {
        let limit = limits::TAG_CELLS;
        return Err(format!(
            "the elements times their keys pass the limit of {limit}; choose some with `where`"
        ));
    }
    frame.push_row(frame.len() + 1, cells.into_iter().map(Cell::Text));
    Ok(())
}

/// Gives each row its shape. An element with no node in a file that `has_outlines` lies past the edge of the extract.
fn place(context: &mut Context, frame: &mut Frame, shapes: Vec<Shape>, has_outlines: bool) -> Option<()> {
    let are_placed: Vec<bool> = shapes.iter().map(|shape| shape.position().is_some()).collect();
    frame.shapes = Some(shapes);
    if are_placed.contains(&false) {
        let lost = frame.columns[0].texts().zip(&are_placed).filter(|row| !row.1).map(|row| row.0);
        let (lost, label) = (quote_all(lost), frame.origin.label());
        if !has_outlines {
            let cause = format!("the file does not say where these lie: {lost}");
            return context.refuse_in(
                label,
                0,
                format!("{cause}; download it from Overpass with `out center`"),
            );
        }
        context.reading(label, format!("these lie outside the map, and are left out: {lost}"));
        frame.retain(&are_placed);
    }
    Some(())
}
