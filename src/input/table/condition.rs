//! Conditions on the columns of a row, as `where` states them.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use super::numbers::two_readings;
use super::{Cell, Column, Frame, Notation};
use crate::input::context::Context;
use crate::input::error::{quote, remedy};
use crate::input::ids::normalise;
use crate::input::number::{Decimal, parse_plain, split_currency};

/// Holds for a row that passes every clause.
#[derive(Clone, Debug)]
pub struct Condition {
    /// In the problem file.
    pub line: usize,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub line: usize,
    pub column: String,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// As they are written, and as they are compared.
    OneOf { texts: Vec<String>, values: HashSet<Value> },
    /// Each limit, with how a cell may compare to it.
    Within(Vec<(Limit, Allows)>),
}

pub type Allows = fn(Ordering) -> bool;

#[derive(Clone, Debug)]
pub enum Limit {
    Number(f64),
    Text(String),
}

impl Limit {
    pub fn of(text: &str) -> Self {
        let number = parse_plain(text).filter(|number| !number.is_nan());
        number.map_or_else(|| Self::Text(normalise(text).into_owned()), Self::Number)
    }
}

/// What a cell has in common with every other way of writing it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// Its bits. Truth values are 1 and 0.
    Number(u64),
    /// In lower case.
    Text(String),
}

impl Value {
    pub const NO: Self = Self::Number(0);

    pub fn of(text: &str, decimal: Decimal) -> Self {
        /// From here on, as in long ids, different whole numbers would round to the same one.
        const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let number = decimal.parse(split_currency(text).1).filter(|number| number.abs() < INEXACT);
        match (number, text.to_lowercase()) {
            // Adding zero makes 0 of -0.
            (Some(number), _) => Self::Number((number + 0.0).to_bits()),
            (None, lower) => match &*lower {
                "true" | "yes" => Self::Number(1.0_f64.to_bits()),
                "false" | "no" => Self::NO,
                _ => Self::Text(lower),
            },
        }
    }
}

impl Test {
    pub fn one_of<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Self {
        let texts: Vec<String> = values.map(|value| normalise(value).into_owned()).collect();
        // As text too, for a value such as `1,5`, which is a number only where the file has decimal commas.
        let values = texts.iter().flat_map(|text| {
            let is_plain = !text.contains(',') && split_currency(text).0.is_empty();
            [Value::Text(text.to_lowercase())]
                .into_iter()
                .chain(is_plain.then(|| Value::of(text, Decimal::Point)))
        });
        Self::OneOf { values: values.collect(), texts }
    }

    pub fn passes(&self, cell: &str, decimal: Decimal) -> bool {
        let text = normalise(cell);
        let number = || decimal.parse(split_currency(&text).1);
        match self {
            _ if text.is_empty() => false,
            Self::OneOf { values, .. } => match Value::of(&text, decimal) {
                value @ Value::Text(_) => values.contains(&value),
                number => values.contains(&number) || values.contains(&Value::Text(text.to_lowercase())),
            },
            Self::Within(limits) => limits.iter().all(|(limit, allows)| match limit {
                // Compared as text, `n/a` would be above every number.
                Limit::Number(limit) => {
                    number().and_then(|number| number.partial_cmp(limit)).is_some_and(allows)
                }
                Limit::Text(limit) => allows((*text).cmp(limit)),
            }),
        }
    }

    fn compares_numbers(&self) -> bool {
        match self {
            Self::OneOf { texts, .. } => texts.iter().any(|text| text.parse::<f64>().is_ok()),
            Self::Within(limits) => limits.iter().any(|limit| matches!(limit.0, Limit::Number(_))),
        }
    }
}

impl Condition {
    /// Whether it holds for each row. An unknown column is an error, and no match at all a warning.
    pub fn matches(&self, context: &mut Context, frame: &Frame) -> Option<Vec<bool>> {
        let matches = self.passes(context, frame)?;
        if !matches.contains(&true) {
            self.warn_of_no_match(context, frame.origin.label());
        }
        Some(matches)
    }

    /// The same without the warning.
    pub fn passes(&self, context: &mut Context, frame: &Frame) -> Option<Vec<bool>> {
        let (mut matches, errors_before) = (vec![true; frame.len()], context.error_count());
        for clause in &self.clauses {
            let Some(column) = frame.column(&clause.column) else {
                clause.refuse_unknown(
                    context,
                    frame.origin.label(),
                    frame.names().filter(|name| !name.is_empty()),
                );
                continue;
            };
            let decimal = clause.decimal(context, frame, column);
            clause.compare_spellings(context, frame, column);
            for (matches, cell) in matches.iter_mut().zip(column.cells()) {
                let decimal = if let Cell::Number(_) = cell { Decimal::Point } else { decimal };
                *matches = *matches && clause.test.passes(&cell.text(), decimal);
            }
        }
        (context.error_count() == errors_before).then_some(matches)
    }

    pub fn warn_of_no_match(&self, context: &mut Context, label: &str) {
        context.warn(&context.label.clone(), self.line, format!("`where` matches no row of {label}"));
    }
}

impl Clause {
    pub fn refuse_unknown<'a>(
        &self,
        context: &mut Context,
        label: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) {
        let remedy = remedy(&self.column, known);
        context.error(
            self.line,
            format!("`where` names {}, which is no column of {label}{remedy}", quote(&self.column)),
        );
    }

    /// Says where a word of the test is matched in another letter case, and refuses one that a cell nearly spells.
    fn compare_spellings(&self, context: &mut Context, frame: &Frame, column: &Column) {
        /// Shorter words differ by one letter without any slip.
        const SHORTEST: usize = 4;
        /// A longer list was not typed, and comparing all of it would be slow.
        const MOST_WORDS: usize = 100;
        let Test::OneOf { texts, .. } = &self.test else { return };
        let is_a_word = |text: &&String| matches!(Value::of(text, Decimal::Point), Value::Text(_));
        let Some(words) = Some(texts.iter().filter(is_a_word)).filter(|_| texts.len() <= MOST_WORDS) else {
            return;
        };
        let cells: BTreeSet<_> =
            column.filled().filter(|_| words.clone().next().is_some()).map(normalise).collect();
        let cells: Vec<_> = cells.iter().map(|cell| (cell.to_lowercase(), cell)).collect();
        for word in words {
            let lower = word.to_lowercase();
            let mut alike = cells.iter().filter(|cell| cell.0 == lower).peekable();
            let is_near = |cell: &&(String, _)| {
                cell.0.chars().count().min(lower.chars().count()) >= SHORTEST
                    && cell.0.len().abs_diff(lower.len()) <= 2
                    && !lower.contains(|character: char| character.is_ascii_digit())
                    && strsim::osa_distance(&cell.0, &lower) == 1
                    && !self.test.passes(&cell.0, Decimal::Point)
            };
            if alike.peek().is_some() {
                if let Some((_, cell)) = alike.find(|cell| texts.iter().all(|text| text != cell.1)) {
                    context.reading(
                        frame.origin.label(),
                        format!("{} is taken for {}", quote(cell), quote(word)),
                    );
                }
            } else if let Some((_, cell)) = cells.iter().find(is_near) {
                let cause = format!(
                    "no row has {} under {}; if you meant {}, write that",
                    quote(word),
                    quote(&column.name),
                    quote(cell)
                );
                context.doubt(&context.label.clone(), self.line, word, cause);
            } else if context.has_guessed() && !word.is_ascii() {
                let cause = format!("no row has {} under {}", quote(word), quote(&column.name));
                context.doubt(&context.label.clone(), self.line, word, cause);
            }
        }
    }

    /// The decimal mark that the column shows, or else the rest of the file.
    fn decimal(&self, context: &mut Context, frame: &Frame, column: &Column) -> Decimal {
        let delimiter = match frame.notation {
            Notation::Stated(decimal) => return decimal,
            Notation::Delimited(delimiter) if self.test.compares_numbers() => delimiter,
            Notation::Delimited(_) | Notation::Listed => return Decimal::Point,
        };
        let is_ambiguous = |cell: &(usize, &str)| Decimal::is_ambiguous(split_currency(cell.1).1);
        let ambiguous = column.texts().enumerate().find(is_ambiguous);
        let others = frame.columns.iter().filter(|_| ambiguous.is_some());
        let shown = [column].into_iter().chain(others).find_map(Column::decimal_shown);
        if let (None, Some((row, text))) = (shown, ambiguous)
            && (delimiter == b';' || text.contains(','))
        {
            frame.origin.error(context, row, two_readings(text));
        }
        shown.unwrap_or(Decimal::Point)
    }
}
