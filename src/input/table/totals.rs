//! The totals that a spreadsheet's author adds, and that would otherwise pass for one more place.

use super::sheet::Row;
use super::{Sheet, header_key};
use crate::input::context::Context;
use crate::input::error::quote;
use crate::input::number::Decimal;

const LABELS: [&str; 12] = [
    "total",
    "totals",
    "grandtotal",
    "sum",
    "all",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "итого",
    "합계",
    "合計",
];

fn reads_as_total(label: &str) -> bool {
    LABELS.contains(&header_key(label).trim_end_matches(':'))
}

/// Whether `claimed` is labelled as a total and is the sum of `parts`. A place may well be called Total.
fn is_total<'a>(label: &str, claimed: &str, parts: impl Iterator<Item = &'a str> + Clone) -> bool {
    // The total may have been rounded for display.
    const CLOSE: f64 = 1e-3;
    let adds_up = |decimal: Decimal| {
        let numbers = parts.clone().filter_map(|part| decimal.parse(part)).filter(|&number| number != 0.0);
        let (count, sum) = numbers.fold((0, 0.0), |(count, sum), number| (count + 1, sum + number));
        count > 1
            && decimal.parse(claimed).is_some_and(|claimed| (claimed - sum).abs() < CLOSE * claimed.abs())
    };
    reads_as_total(label) && (adds_up(Decimal::Point) || adds_up(Decimal::Comma))
}

impl Sheet {
    pub fn refuse_total_row(&self, context: &mut Context, id_column: usize) {
        let Some(last) = self.body().next_back() else { return };
        let above = |column| self.body().take(self.body().len() - 1).map(move |row| row.cell(column));
        if (0..last.width).any(|column| is_total(last.cell(id_column), last.cell(column), above(column))) {
            self.refuse_total(context, last, "row", last.cell(id_column));
        } else if reads_as_total(last.cell(id_column)) && !self.of_features {
            let cause = format!(
                "the row {} is not the sum of the others, so it counts like any of them",
                quote(last.cell(id_column))
            );
            context.warn(&self.file, last.line, cause);
        }
    }

    /// For a wide matrix, whose `columns` hold distances.
    pub fn refuse_total_column(&self, context: &mut Context, columns: &[usize]) {
        let (Some((&last, others)), header) = (columns.split_last(), self.header()) else { return };
        let adds_up = |row: Row| {
            is_total(header.cell(last), row.cell(last), others.iter().map(|&column| row.cell(column)))
        };
        if self.body().next().is_some_and(adds_up) {
            self.refuse_total(context, header, "column", header.cell(last));
        }
    }

    fn refuse_total(&self, context: &mut Context, row: Row, kind: &str, label: &str) {
        self.error(context, row, format!("the {kind} {} is the sum of the others; delete it", quote(label)));
    }
}
