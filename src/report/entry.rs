//! One row of a report.

use super::record::Row;
use super::saved::Span;

/// A saved row with what follows from its place among the others.
pub struct Entry {
    /// The `problem` column, which no other problem of the report shares.
    pub name: String,
    pub row: Row,
    /// In a sweep, how much better the value is than that of the setting before.
    pub gain: Option<f64>,
    pub(super) span: Span,
}

/// Which of the entries of one problem says most. Of equals it is the first.
pub fn strongest(entries: &[Entry]) -> usize {
    let key = |&at: &usize| {
        let row = &entries[at].row;
        let sign = if row.maximises() { -1.0 } else { 1.0 };
        (row.status, row.value.filter(|_| !row.status.is_proof()).map(|value| sign * value.0))
    };
    (0..entries.len()).reduce(|best, at| if key(&at) < key(&best) { at } else { best }).unwrap_or(0)
}
