//! Reads a sheet's numbers, working out which mark is the decimal one.

use super::BLANK;
use super::sheet::{Row, Sheet};
use crate::input::context::Context;
use crate::input::error::quote;
use crate::input::number::{Decimal, Range};

pub struct NumberReader<'a> {
    sheet: &'a Sheet,
    /// `None` when nothing in the file tells.
    decimal: Option<Decimal>,
    /// Whether the doubt about the mark has been reported.
    doubted: bool,
}

impl<'a> NumberReader<'a> {
    /// A reader for `columns`, whose cells decide the mark if they can, and else the `related` ones.
    pub fn new(sheet: &'a Sheet, columns: &[usize], related: &[usize]) -> Self {
        let shown = |columns: &[usize]| {
            sheet
                .body()
                .find_map(|row| columns.iter().find_map(|&column| Decimal::shown_by(row.cell(column))))
        };
        Self {
            sheet,
            decimal: sheet.decimal.or_else(|| shown(columns)).or_else(|| shown(related)),
            doubted: false,
        }
    }

    /// For degrees, which never reach a thousand: any mark in them is the decimal one.
    pub fn for_degrees(sheet: &'a Sheet, column: usize) -> Self {
        let commas = sheet.body().any(|row| row.cell(column).contains(','));
        let shown = if commas { Decimal::Comma } else { Decimal::Point };
        Self { sheet, decimal: sheet.decimal.or(Some(shown)), doubted: false }
    }

    pub fn uses_commas(&self) -> bool {
        self.decimal == Some(Decimal::Comma)
    }

    /// The number in a cell: `BLANK` if it is empty, and 0 with an error recorded if it is faulty.
    pub fn read(&mut self, context: &mut Context, row: Row, column: usize, name: &str, range: Range) -> f64 {
        let text = row.cell(column);
        if text.is_empty() {
            return BLANK;
        }
        if self.decimal.is_none() && !self.doubted && Decimal::is_ambiguous(text) {
            self.doubt(context, row, text);
        }
        let decimal = self.decimal.unwrap_or(Decimal::Point);
        let wanted = match decimal.parse(text).map(|number| range.check(number)) {
            Some(Ok(number)) => return number,
            Some(Err(wanted)) => wanted.to_owned(),
            None if Decimal::shown_by(text).is_some() => {
                format!("a number with a decimal {} (`decimal` sets the mark)", decimal.name())
            }
            None => "a number".to_owned(),
        };
        self.sheet.error(context, row, format!("`{name}` must be {wanted}, but is {}", quote(text)));
        0.0
    }

    /// Where commas or tabs separate cells a point is the decimal mark by custom. Elsewhere there is no telling.
    fn doubt(&mut self, context: &mut Context, row: Row, text: &str) {
        let remedy = "say which with `decimal: point` or `decimal: comma` beside `file`";
        let cause = || format!("the mark in {} may set off decimals or thousands", quote(text));
        match (self.sheet.delimiter, text.contains(',')) {
            (b',', true) => context.warn(
                &self.sheet.file,
                row.line,
                format!("{}, and is read as thousands; {remedy}", cause()),
            ),
            (b';', _) | (_, true) => self.sheet.error(context, row, format!("{}; {remedy}", cause())),
            _ => return,
        }
        self.doubted = true;
    }
}
