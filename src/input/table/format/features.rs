//! The ids of features, which layers need not have.

use std::collections::HashSet;

use crate::input::table::{Cell, Column, Frame};

/// Makes the column `id` of the first of these that every feature has: the property `id`, the feature's own id, or a
/// distinct `name`. Failing that, a feature keeps an id that it has and otherwise takes its number.
pub fn name_the_rows(frame: &mut Frame, own_ids: Option<Vec<String>>) {
    let own_ids = own_ids.unwrap_or_else(|| vec![String::new(); frame.len()]);
    let find =
        |wanted: &str| frame.columns.iter().position(|column| column.name.eq_ignore_ascii_case(wanted));
    let property =
        |wanted| find(wanted).map_or(Vec::new(), |at| frame.columns[at].texts().collect::<Vec<_>>());
    let (mut stated, names, own) =
        (property("id"), property("name"), own_ids.iter().map(String::as_str).collect::<Vec<_>>());
    // ArcGIS gives a new layer a field `Id`, with 0 in every row.
    if stated.len() > 1 && stated.iter().all(|&id| id == "0") {
        stated.clear();
    }
    let is_complete = |ids: &[&str]| ids.len() == own.len() && !ids.contains(&"");
    let either: Vec<&str> = (0..own.len())
        .map(|row| stated.get(row).copied().filter(|id| !id.is_empty()).unwrap_or(own[row]))
        .collect();
    let are_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
    let choices = [&stated, &own, &either].into_iter().chain(are_distinct.then_some(&names));
    let taken: HashSet<&str> = either.iter().copied().collect();
    let (mut column, ids) =
        (Column::blank("id", 0), choices.into_iter().find(|ids| is_complete(ids)).unwrap_or(&either));
    let are_made = ids.iter().all(|id| id.is_empty());
    for (number, &id) in frame.origin.numbers().iter().zip(ids) {
        match (id, number.to_string()) {
            ("", number) if taken.contains(&*number) => column.push(Cell::Text(&format!("feature {number}"))),
            ("", number) => column.push(Cell::Text(&number)),
            (id, _) => column.push(Cell::Text(id)),
        }
    }
    match find("id") {
        Some(at) => frame.columns[at] = column,
        None => frame.columns.insert(0, column),
    }
    frame.has_made_ids = are_made;
}
