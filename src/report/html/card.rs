//! What the page shows of one row, under the heading that the script makes from the table.

use super::table;
use crate::report::record::Detail;
use crate::report::table::Cell;
use crate::report::text::{clipped, markup};
use crate::report::{Entry, svg};

const MOST_ROWS: usize = 30;

/// Markup on one line. Since all text in it is escaped, it cannot end the element that holds it.
pub fn of(entry: &Entry, detail: Detail) -> String {
    let (row, mut card) = (&entry.row, String::new());
    if let Some(description) = &detail.description {
        let flowed = description.split_whitespace().collect::<Vec<_>>().join(" ");
        card += &format!("<p class=\"quiet\">{}</p>", markup(&clipped(&flowed, 1000)));
    }
    card += svg::picture(entry, &detail).as_deref().unwrap_or_default().trim_end();
    let value = row.objective.filter(|_| row.value.is_some()).map(|objective| {
        let unit = detail.unit.as_ref().map(|unit| format!(", in {unit}"));
        let meaning = svg::value_meaning(objective);
        let unit = unit.filter(|_| meaning.contains("distance")).unwrap_or_default();
        ("Value", format!("{} ({meaning}{unit})", Cell::number(row.value).readable()))
    });
    let message = (!row.message.is_empty()).then(|| ("Note", clipped(&row.message, 5000).into_owned()));
    let warnings = row.warnings.iter().map(|warning| ("Warning", warning.clone()));
    card += "<dl>";
    for (label, fact) in value.into_iter().chain(entry.facts()).chain(message).chain(warnings) {
        card += &format!("<dt>{label}<dd>{}", markup(&fact));
    }
    card += "</dl>";
    let tables = [
        ("Loads", entry.load_table(detail.loads), "loads.csv, which --assignments writes"),
        ("Best placements", entry.ranking_table(), "alternatives.csv"),
    ];
    for (title, rows, full_file) in tables {
        let rows = table(rows, MOST_ROWS, full_file);
        if !rows.is_empty() {
            card += &format!("<details><summary>{title}</summary>{rows}</details>");
        }
    }
    card
}
