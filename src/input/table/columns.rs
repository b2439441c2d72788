//! Matches a sheet's headers to fields, and reads those columns.

use super::{Field, NumberReader, Sheet, Table};
use crate::input::context::Context;
use crate::input::error::{quote, quote_all, suggestion};
use crate::input::fields::Fields;
use crate::input::file::DataFile;
use crate::input::ids::normalise;
use crate::input::number::Decimal;
use crate::input::yaml::{Node, Value};

const LONGITUDE: [&str; 4] = ["lon", "long", "lng", "longitude"];
const LATITUDE: [&str; 2] = ["lat", "latitude"];

/// A header without what people vary freely: letter case, and the spaces around and between words.
pub fn header_key(header: &str) -> String {
    let lower = normalise(header).to_lowercase();
    lower.split(|character: char| character.is_whitespace() || character == '_').collect()
}

/// The header keys that mark a row of `file` as its header.
pub fn wanted_headers(file: &DataFile, fields: &[Field]) -> Vec<String> {
    let mut wanted: Vec<&str> = fields.iter().map(|field| field.name).collect();
    if wanted.contains(&"x") {
        wanted.extend(LONGITUDE.iter().chain(&LATITUDE));
    }
    if let Some(Node { value: Value::Map(entries), .. }) = file.columns {
        wanted.extend(entries.iter().filter_map(|(_, header)| header.scalar()));
    }
    wanted.into_iter().map(header_key).collect()
}

/// Whether one of the header's words is among `words`, as in `Longitude (deg)` or `stop_lat`.
fn has_word(header: &str, words: &[&str]) -> bool {
    header
        .to_lowercase()
        .split(|character: char| !character.is_alphabetic())
        .any(|word| words.contains(&word))
}

/// Whether two headers name longitude and latitude, even run together as in `INTPTLON`.
fn name_degrees(x: &str, y: &str) -> bool {
    let like = |header: &str, words: &[&str]| {
        has_word(header, words) || words.iter().any(|word| header_key(header).ends_with(word))
    };
    like(x, &LONGITUDE) && like(y, &LATITUDE)
}

/// The column of each field that the sheet has.
fn match_columns(
    context: &mut Context,
    sheet: &Sheet,
    mapping: &Fields,
    fields: &[Field],
) -> Option<Vec<(Field, usize)>> {
    let errors_before = context.error_count();
    let header = sheet.header();
    let keys: Vec<String> = header.cells().map(header_key).collect();
    let those =
        |test: &dyn Fn(usize) -> bool| (0..header.width).filter(|&column| test(column)).collect::<Vec<_>>();
    let taken: Vec<String> =
        fields.iter().filter_map(|field| mapping.get(field.name)?.scalar()).map(header_key).collect();
    let mut matched = Vec::new();
    for &field in fields {
        let mapped =
            mapping.read(field.name, |node| node.scalar().or_else(|| context.text(node, field.name)));
        let wanted = mapped.unwrap_or(field.name);
        let key = header_key(wanted);
        // Files often have a `radius` that means something else, so it is read only on request.
        if mapped.is_none() && (field.name == "radius" || (!field.required && taken.contains(&key))) {
            continue;
        }
        let mut found = those(&|column| keys[column] == key);
        if found.len() > 1 && found.iter().any(|&column| header.cell(column) == wanted) {
            found.retain(|&column| header.cell(column) == wanted);
        }
        if let (true, None, "x" | "y") = (found.is_empty(), mapped, field.name) {
            let words: &[&str] = if field.name == "x" { &LONGITUDE } else { &LATITUDE };
            found = those(&|column| words.contains(&keys[column].as_str()));
            if found.is_empty() {
                found = those(&|column| has_word(header.cell(column), words));
                found.truncate(if found.len() == 1 { 1 } else { 0 });
            }
        }
        match found[..] {
            [column] => matched.push((field, column)),
            [] if mapped.is_none() && !field.required => {}
            [] => {
                let headers = header.cells().filter(|cell| !cell.is_empty());
                let remedy = suggestion(wanted, headers.clone()).filter(|_| mapped.is_some());
                let remedy = remedy
                    .unwrap_or_else(|| format!("; name the right one with `columns: {{{}: …}}`", field.name));
                let split = if header.width == 1 { ", or set `delimiter`" } else { "" };
                sheet.error(
                    context,
                    header,
                    format!("no column {} among {}{remedy}{split}", quote(wanted), quote_all(headers)),
                );
            }
            _ => {
                let headers = quote_all(found.iter().map(|&column| header.cell(column)));
                sheet.error(
                    context,
                    header,
                    format!("the columns {headers} could each be `{}`; rename one", field.name),
                );
            }
        }
    }
    (context.error_count() == errors_before).then_some(matched)
}

impl Table {
    pub fn from_sheet(
        context: &mut Context,
        sheet: &Sheet,
        columns: Option<&Node>,
        fields: &[Field],
    ) -> Option<Self> {
        let names: Vec<&str> = fields.iter().map(|field| field.name).collect();
        let mapping =
            columns.map_or(Some(Fields::default()), |node| context.fields(node, "columns", &names))?;
        let matched = match_columns(context, sheet, &mapping, fields)?;
        let mut table = Self::empty(&sheet.file, matched.iter().map(|&(field, _)| field));
        let header = sheet.header();
        let header_of = |name| {
            matched.iter().find(|(field, _)| field.name == name).map(|&(_, column)| header.cell(column))
        };
        if let (Some(x), Some(y)) = (header_of("x"), header_of("y")) {
            table.geographic = name_degrees(x, y);
            if name_degrees(y, x) {
                sheet.error(
                    context,
                    header,
                    "`x` is longitude and `y` latitude; swap them in `columns`".to_owned(),
                );
            }
        }
        sheet.refuse_total_row(context, matched[0].1);
        table.read_rows(context, sheet, &matched);
        table.note_columns(context, sheet, &matched);
        Some(table)
    }

    fn read_rows(&mut self, context: &mut Context, sheet: &Sheet, matched: &[(Field, usize)]) {
        let numeric = || matched.iter().filter_map(|&(field, column)| Some((field, field.range?, column)));
        let related: Vec<usize> = numeric().map(|(_, _, column)| column).collect();
        let reader = |(field, _, column): (Field, _, usize)| match field.name {
            "x" | "y" if self.geographic => NumberReader::for_degrees(sheet, column),
            _ => NumberReader::new(sheet, &[column], &related),
        };
        let mut readers: Vec<NumberReader> = numeric().map(reader).collect();
        let (mut ids, mut numbers) = (Vec::new(), Vec::new());
        for row in sheet.body() {
            if !sheet.fits(context, row, sheet.header().width) {
                continue;
            }
            ids.clear();
            numbers.clear();
            for &(field, column) in matched {
                // In a matrix an empty distance has a meaning.
                if row.cell(column).is_empty() && field.required && field.name != "distance" {
                    sheet.error(context, row, format!("`{}` is empty", field.name));
                } else if field.range.is_none() {
                    ids.push(self.names.number(&normalise(row.cell(column))));
                }
            }
            for ((field, range, column), reader) in numeric().zip(&mut readers) {
                numbers.push(reader.read(context, row, column, field.name, range));
            }
            if ids.len() == self.id_columns.len() {
                self.push(context, if sheet.of_features { 0 } else { row.line }, &ids, &numbers);
            }
        }
        if readers.iter().any(NumberReader::uses_commas) {
            context.note(&sheet.file, "decimal commas");
        }
    }

    /// Says which columns are read, and warns where a default stands in for an empty cell.
    fn note_columns(&mut self, context: &mut Context, sheet: &Sheet, matched: &[(Field, usize)]) {
        let header = sheet.header();
        let used = matched
            .iter()
            .map(|&(field, column)| format!("{} from {}", field.name, quote(header.cell(column))));
        context.note(&sheet.file, used.collect::<Vec<_>>().join(", "));
        let is_spare = |&column: &usize| {
            !header.cell(column).is_empty() && matched.iter().all(|&(_, used)| used != column)
        };
        let spare: Vec<usize> = (0..header.width).filter(is_spare).collect();
        if !spare.is_empty() {
            let headers = quote_all(spare.iter().map(|&column| header.cell(column)));
            context.note(&sheet.file, format!("passed over: {headers}"));
        }
        let is_number = |text: &str| Decimal::parse_either(text).is_some();
        let numeric = spare.into_iter().find(|&column| {
            // Placeholders such as `n/a` do not make it any less a column of numbers.
            let cells = sheet.body().take(100).map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
            2 * cells.clone().filter(|cell| is_number(cell)).count() > cells.count()
        });
        let named_width = header.filled_width();
        if let Some(row) = sheet.body().find(|row| is_number(row.cell(named_width))) {
            let stray =
                format!("{} stands under no header, and is passed over", quote(row.cell(named_width)));
            context.warn(
                &sheet.file,
                row.line,
                format!("{stray}; put quotes around a cell that holds the delimiter"),
            );
        }
        self.spare_numbers = numeric.map(|column| header.cell(column).to_owned());
        for (name, column) in &self.number_columns {
            if let ("weight" | "cost" | "length", Some(row)) =
                (*name, column.iter().position(|number| number.is_nan()))
            {
                let blanks = column.iter().filter(|number| number.is_nan()).count();
                let cause =
                    format!("`{name}` is empty in {blanks} of {} rows, and counts as 1 there", column.len());
                context.warn(&sheet.file, self.lines[row], cause);
            }
        }
    }
}
