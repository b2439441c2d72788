//! A column of the user's own, which no solve reads and which goes out again with a plan.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttributeKind {
    Whole,
    Real,
    Text,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub kind: AttributeKind,
    /// By row, its cell and then a NUL. Numbers have a decimal point.
    text: String,
}

impl Attribute {
    /// Each cell comes with whether a comma is its decimal mark.
    pub fn new<'a>(name: &str, cells: impl Iterator<Item = (Cow<'a, str>, bool)> + Clone) -> Self {
        let pointed = |(cell, has_commas): (Cow<'a, str>, bool)| match has_commas {
            // There a point sets off thousands, so such a cell is kept as it is written.
            true => (!cell.contains('.')).then(|| cell.replace(',', ".").into()),
            false => Some(cell),
        };
        let kinds = cells
            .clone()
            .filter(|cell| !cell.0.is_empty())
            .map(|cell| pointed(cell).map_or(AttributeKind::Text, |cell| kind_of(&cell)));
        let (kind, mut text) = (kinds.max().unwrap_or(AttributeKind::Text), String::new());
        for cell in cells {
            text += &if kind == AttributeKind::Text { cell.0 } else { pointed(cell).unwrap_or_default() };
            text.push('\0');
        }
        Self { name: name.to_owned(), kind, text }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\0')
    }
}

/// A code such as `007`, `+31` or `1e5` is text, since a number would not give it back.
fn kind_of(cell: &str) -> AttributeKind {
    const MOST_DIGITS: usize = 15;
    let unsigned = cell.strip_prefix('-').unwrap_or(cell);
    let (whole, fraction) =
        unsigned.split_once('.').map_or((unsigned, None), |(whole, fraction)| (whole, Some(fraction)));
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match fraction {
        _ if !are_digits(whole)
            || whole.len() > MOST_DIGITS
            || (whole.starts_with('0') && whole.len() > 1) =>
        {
            AttributeKind::Text
        }
        None => AttributeKind::Whole,
        Some(fraction) if are_digits(fraction) => AttributeKind::Real,
        Some(_) => AttributeKind::Text,
    }
}
