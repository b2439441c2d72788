//! Tables of typed cells, so that each is defined once and then written as CSV, JSON, HTML, Markdown or text.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::record::Number;
use super::text::{duration, percent, rounded};
use crate::model::number::show;

/// The significant digits of a number that is shown to people.
pub const READABLE_DIGITS: i32 = 7;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Unknown, which is never written as 0.
    Empty,
    Text(Cow<'a, str>),
    Number(f64),
    /// A fraction, which people see as a percentage.
    Share(f64),
    Seconds(f64),
}

impl<'a> Cell<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Some(text.into()).filter(|text| !text.is_empty()).map_or(Self::Empty, Self::Text)
    }

    pub fn word(word: Option<&'a str>) -> Self {
        Self::text(word.unwrap_or_default())
    }

    pub fn number(number: Option<Number>) -> Self {
        number.map_or(Self::Empty, |number| Self::Number(number.0))
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64)
    }

    pub fn is_numeric(&self) -> bool {
        !matches!(self, Self::Empty | Self::Text(_))
    }

    /// For programs: numbers in full, and times to the microsecond.
    pub fn exact(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Number(number) | Self::Share(number) => show(*number).into(),
            Self::Seconds(seconds) => show(to_microsecond(*seconds)).into(),
        }
    }

    /// For people.
    pub fn readable(&self) -> Cow<'_, str> {
        match self {
            Self::Empty | Self::Text(_) => self.exact(),
            Self::Number(number) => rounded(*number, READABLE_DIGITS).into(),
            Self::Share(share) => percent(*share).into(),
            Self::Seconds(seconds) => duration(*seconds).into(),
        }
    }
}

pub fn to_microsecond(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Number(number) | Self::Share(number) => Number(*number).serialize(serializer),
            Self::Seconds(seconds) => serializer.serialize_f64(to_microsecond(*seconds)),
        }
    }
}

/// A table whose rows are made as they are read, so that a large one is never held whole.
pub struct Table<'a> {
    pub columns: Vec<String>,
    pub rows: Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl Iterator<Item = Vec<Cell<'a>>> + 'a,
    ) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Box::new(rows) }
    }

    pub fn without(self, dropped: &[&str]) -> Self {
        let are_kept: Vec<bool> = self.columns.iter().map(|column| !dropped.contains(&&**column)).collect();
        let columns = self.columns.into_iter().filter(|column| !dropped.contains(&&**column));
        Self::new(
            columns,
            self.rows.map(move |row| {
                row.into_iter().zip(&are_kept).filter(|cell| *cell.1).map(|cell| cell.0).collect()
            }),
        )
    }

    /// The first `most` rows as people read them, less the columns that are empty in all of those.
    pub fn excerpt(mut self, most: usize) -> Excerpt {
        let rows: Vec<Vec<Cell>> = self.rows.by_ref().take(most).collect();
        let used = |&column: &usize| rows.iter().any(|row| row[column] != Cell::Empty);
        let kept: Vec<usize> = (0..self.columns.len()).filter(used).collect();
        let heading = |&column: &usize| Heading {
            title: self.columns[column].replace('_', " ").replace("seconds", "time").replace("sgm", "SGM"),
            numeric: rows.iter().any(|row| row[column].is_numeric()),
        };
        let readable =
            |row: &Vec<Cell>| kept.iter().map(|&column| row[column].readable().into_owned()).collect();
        Excerpt {
            headings: kept.iter().map(heading).collect(),
            rows: rows.iter().map(readable).collect(),
            hidden: self.rows.count(),
        }
    }
}

pub struct Heading {
    pub title: String,
    /// Whether the column is set to the right.
    pub numeric: bool,
}

/// The start of a table, as text that is not yet escaped.
pub struct Excerpt {
    pub headings: Vec<Heading>,
    pub rows: Vec<Vec<String>>,
    /// How many more rows there are.
    pub hidden: usize,
}
