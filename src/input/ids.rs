//! Ids: their normal form, and finding what they name.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::error::{quote, suggestion};
use super::limits;
use crate::model::number::is_formula;
use crate::model::{Grid, Instance, Roles, Space, row_and_column};

/// Without the spaces, visible or not, that surround it.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
    })
}

/// Trimmed and in Unicode NFC, with a plain space for a no-break one, which looks the same.
pub fn normalise(id: &str) -> Cow<'_, str> {
    let id = trim(id);
    if id.is_ascii() { id.into() } else { id.replace('\u{a0}', " ").nfc().collect::<String>().into() }
}

/// Without the `'` that emplace's own CSV files put before what a spreadsheet would run.
pub fn unguarded(id: &str) -> &str {
    id.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(id)
}

/// What an id has in common with its misspellings by a program: `102.0` with `102`, and `ash` with `Ash`.
pub fn loosely(id: &str) -> String {
    match id.parse::<f64>() {
        Ok(number) if number.abs() < limits::NUMBER => number.to_string(),
        _ => id.to_lowercase(),
    }
}

/// Distinct ids, numbered in the order they were met.
#[derive(Default)]
pub struct Names {
    pub ids: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Names {
    pub fn of(ids: &[String]) -> Self {
        Self { ids: ids.to_vec(), numbers: ids.iter().cloned().zip(0..).collect() }
    }

    pub fn number(&mut self, id: &str) -> u32 {
        self.find(id).unwrap_or_else(|| {
            let number = self.ids.len() as u32;
            self.ids.push(id.to_owned());
            self.numbers.insert(id.to_owned(), number);
            number
        })
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.numbers.get(id).copied()
    }
}

/// Finds locations by id among some of a space's.
pub struct Locator<'a> {
    /// The rows and columns of a grid, whose ids are worked out.
    grid: Option<(usize, usize)>,
    by_id: HashMap<&'a str, u32>,
    /// Completes "`x` is not …".
    among: &'a str,
}

impl<'a> Locator<'a> {
    pub fn of_grid(grid: &Grid) -> Self {
        Self { grid: Some((grid.rows, grid.columns)), by_id: HashMap::new(), among: "a cell" }
    }

    /// Among `ids`, whose locations are their positions.
    pub fn of_ids(ids: &'a [String], among: &'a str) -> Self {
        Self { grid: None, by_id: ids.iter().map(String::as_str).zip(0..).collect(), among }
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        let Some((rows, columns)) = self.grid else { return self.by_id.get(id).copied() };
        let (row, column) = row_and_column(id)?;
        (row < rows && column < columns).then(|| (row * columns + column) as u32)
    }

    /// Why `find` fails.
    pub fn explain(&self, id: &str) -> String {
        match self.grid {
            Some((rows, columns)) => {
                format!("{} is not a cell; ids run from `r1c1` to `r{rows}c{columns}`", quote(id))
            }
            None => {
                let suggestion = suggestion(id, self.by_id.keys().copied()).unwrap_or_default();
                format!("{} is not {}{suggestion}", quote(id), self.among)
            }
        }
    }
}

/// Finds rows of the sites table by id.
pub struct SiteFinder<'a> {
    instance: &'a Instance,
    rows: SiteRows<'a>,
}

enum SiteRows<'a> {
    /// A grid may have a million sites that go by the ids of their cells.
    ByCell(&'a Grid, Vec<u32>),
    ById(HashMap<Cow<'a, str>, u32>),
}

impl<'a> SiteFinder<'a> {
    const NO_SITE: u32 = u32::MAX;

    pub fn new(instance: &'a Instance) -> Self {
        let sites = &instance.sites;
        let rows = match &instance.space {
            Space::Grid(grid) if sites.ids.is_empty() => {
                let mut row_at = vec![Self::NO_SITE; grid.cells.len()];
                (0..).zip(&sites.locations).for_each(|(row, &cell)| row_at[cell as usize] = row);
                SiteRows::ByCell(grid, row_at)
            }
            _ => SiteRows::ById((0..sites.len() as u32).map(|row| (instance.site_id(row), row)).collect()),
        };
        Self { instance, rows }
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        match &self.rows {
            SiteRows::ByCell(grid, row_at) => {
                Some(row_at[Locator::of_grid(grid).find(id)? as usize]).filter(|&row| row != Self::NO_SITE)
            }
            SiteRows::ById(rows) => rows.get(id).copied(),
        }
    }

    /// Why `find` fails.
    pub fn explain(&self, id: &str) -> String {
        let Instance { space, sources, .. } = self.instance;
        let reason = match &self.rows {
            _ if sources.iter().any(|&source| space.id(source) == id) => ": it is a source".to_owned(),
            SiteRows::ByCell(grid, _) => {
                match Locator::of_grid(grid).find(id).map(|at| grid.cells[at as usize]) {
                    None => return Locator::of_grid(grid).explain(id),
                    Some(roles) if roles.has(Roles::WALL) => ": it is a wall".to_owned(),
                    Some(roles) if !roles.is_empty_point() => ": it holds a stone".to_owned(),
                    Some(_) => ": neither the legend nor `sites` makes it one".to_owned(),
                }
            }
            SiteRows::ById(rows) => suggestion(id, rows.keys().map(|id| &**id)).unwrap_or_default(),
        };
        format!("{} is not a site{reason}", quote(id))
    }
}
