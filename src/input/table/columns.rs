//! Matches a frame's columns to fields.

use super::{Field, Frame, Mapping, Notation};
use crate::input::context::Context;
use crate::input::error::{quote, quote_all, suggestion};
use crate::input::ids::normalise;

const LONGITUDE: [&str; 4] = ["lon", "long", "lng", "longitude"];
const LATITUDE: [&str; 2] = ["lat", "latitude"];

/// A header without what people vary freely: letter case, and the spaces around and between words.
pub fn header_key(header: &str) -> String {
    let lower = normalise(header).to_lowercase();
    lower.split(|character: char| character.is_whitespace() || character == '_').collect()
}

/// The header keys that mark a row of a file as its header.
pub fn wanted_headers(mapping: Mapping, fields: &[Field]) -> Vec<String> {
    let mut wanted: Vec<&str> =
        fields.iter().filter(|field| !field.on_request).map(|field| field.name).collect();
    if wanted.contains(&"x") {
        wanted.extend(LONGITUDE.iter().chain(&LATITUDE));
    }
    wanted.extend(mapping.iter().map(|(_, header)| header.as_str()));
    wanted.into_iter().map(header_key).collect()
}

/// Whether one of the header's words is among `words`, as in `Longitude (deg)` or `stop_lat`.
pub fn has_word(header: &str, words: &[&str]) -> bool {
    header
        .to_lowercase()
        .split(|character: char| !character.is_alphabetic())
        .any(|word| words.contains(&word))
}

/// Whether two headers name longitude and latitude, even run together as in `INTPTLON`.
pub fn name_degrees(x: &str, y: &str) -> bool {
    let like = |header: &str, words: &[&str]| {
        has_word(header, words) || words.iter().any(|word| header_key(header).ends_with(word))
    };
    like(x, &LONGITUDE) && like(y, &LATITUDE)
}

/// Where a field's values are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Column(usize),
    /// This coordinate of the shapes.
    Shapes(usize),
}

/// The source of each field that the frame has.
pub fn match_fields(
    context: &mut Context,
    frame: &Frame,
    mapping: Mapping,
    fields: &[Field],
) -> Option<Vec<(Field, Source)>> {
    if frame.notation == Notation::Listed {
        let source = |&field: &Field| {
            let header =
                mapping.iter().find(|header| header.0 == field.name).map_or(field.name, |header| &header.1);
            Some((field, Source::Column(frame.names().position(|name| name == header)?)))
        };
        return Some(fields.iter().filter_map(source).collect());
    }
    let errors_before = context.error_count();
    let headers = Headers { frame, keys: frame.names().map(header_key).collect() };
    let taken: Vec<String> = mapping.iter().map(|(_, header)| header_key(header)).collect();
    let has_coordinates = [("x", &LONGITUDE[..]), ("y", &LATITUDE[..])].into_iter().all(|(axis, words)| {
        mapping.iter().any(|(name, _)| *name == axis) || !headers.coordinate(axis, words).is_empty()
    });
    let uses_shapes = frame.shapes.is_some() && !(frame.wkt_column.is_some() && has_coordinates);
    let mut matched = Vec::new();
    for &field in fields {
        let mapped = mapping.iter().find(|(name, _)| *name == field.name).map(|(_, header)| header.as_str());
        let axis = ["x", "y"].iter().position(|&name| name == field.name);
        let words: &[&str] = if axis == Some(0) { &LONGITUDE } else { &LATITUDE };
        if let Some(axis) = axis.filter(|_| uses_shapes)
            && mapped.is_none_or(|header| words.contains(&&*header_key(header)))
        {
            matched.push((field, Source::Shapes(axis)));
            continue;
        }
        let found = match mapped {
            Some(header) => headers.named(header),
            None if field.on_request || (!field.required && taken.iter().any(|key| key == field.name)) => {
                continue;
            }
            None if frame.is_of_tags && !field.required => continue,
            None if axis.is_some() => headers.coordinate(field.name, words),
            None if field.name == "id" => headers.ids(),
            None => headers.named(field.name),
        };
        match found[..] {
            [column] => matched.push((field, Source::Column(column))),
            [] if mapped.is_none() && (!field.required || field.name == "id") => {}
            [] => frame.header_error(context, no_column(frame, field.name, mapped)),
            _ => {
                let names = quote_all(found.iter().map(|&column| &*frame.columns[column].name));
                frame.header_error(
                    context,
                    format!("the columns {names} could each be `{}`; rename one", field.name),
                );
            }
        }
    }
    (context.error_count() == errors_before).then_some(matched)
}

pub fn no_column(frame: &Frame, field: &str, mapped: Option<&str>) -> String {
    let names = frame.names().filter(|name| !name.is_empty());
    let remedy = mapped.and_then(|header| suggestion(header, names.clone()));
    let remedy = remedy.unwrap_or_else(|| format!("; name the right one with `columns: {{{field}: …}}`"));
    let split = if frame.header.cells == 1 { ", or set `delimiter`" } else { "" };
    format!("no column {} among {}{remedy}{split}", quote(mapped.unwrap_or(field)), quote_all(names))
}

struct Headers<'a> {
    frame: &'a Frame,
    keys: Vec<String>,
}

impl Headers<'_> {
    fn those(&self, test: impl Fn(&str, &str) -> bool) -> Vec<usize> {
        let names = self.frame.names().zip(&self.keys).enumerate();
        names.filter(|(_, (name, key))| test(name, key)).map(|(column, _)| column).collect()
    }

    /// The columns that are spelt most like `wanted`.
    fn named(&self, wanted: &str) -> Vec<usize> {
        let wanted_key = header_key(wanted);
        let spellings = [
            self.those(|name, _| name == wanted),
            self.those(|name, _| name.eq_ignore_ascii_case(wanted)),
            self.those(|_, key| key == wanted_key),
            (0..self.keys.len()).filter(|&at| self.frame.columns[at].is_headed(&wanted_key)).collect(),
        ];
        spellings.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// R and pandas write an index under no header. One of words is the ids, and one of numbers may only count rows.
    fn ids(&self) -> Vec<usize> {
        let is_word = |text: &str| !text.is_empty() && text.parse::<f64>().is_err();
        let index =
            self.frame.columns.first().filter(|first| first.name.is_empty() && first.texts().all(is_word));
        Some(self.named("id")).filter(|found| !found.is_empty() || index.is_none()).unwrap_or(vec![0])
    }

    fn coordinate(&self, axis: &str, words: &[&str]) -> Vec<usize> {
        let in_degrees = |words: &[&str]| match self.those(|_, key| words.contains(&key)) {
            found if found.is_empty() => Some(self.those(|name, _| has_word(name, words)))
                .filter(|found| found.len() == 1)
                .unwrap_or_default(),
            found => found,
        };
        // An `X` without a `Y` is something else, as when R reads back its own row numbers.
        let is_alone = self.named("x").is_empty() != self.named("y").is_empty();
        let has_degrees = !in_degrees(&LONGITUDE).is_empty() && !in_degrees(&LATITUDE).is_empty();
        let found = self.named(axis);
        if found.is_empty() || (is_alone && has_degrees) { in_degrees(words) } else { found }
    }
}
