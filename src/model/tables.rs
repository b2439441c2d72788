//! The candidate sites and the demand points, stored by column so that a million cells stay cheap.

use std::borrow::Cow;

use super::Picked;
use super::number::is_whole;

/// A number for each row of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Same(f64),
    Each(Vec<f64>),
}

impl Column {
    /// No limit on any row.
    pub const UNLIMITED: Self = Self::Same(f64::INFINITY);

    /// No lower limit on any row.
    pub const UNSTATED: Self = Self::Same(f64::NEG_INFINITY);

    /// In its smaller form.
    pub fn of(numbers: Vec<f64>) -> Self {
        match numbers.first() {
            Some(&first) if numbers.iter().all(|&number| number == first) => Self::Same(first),
            _ => Self::Each(numbers),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Same(number) => *number,
            Self::Each(numbers) => numbers[row],
        }
    }

    /// Every number that occurs, not necessarily once per row.
    pub fn values(&self) -> &[f64] {
        match self {
            Self::Same(number) => std::slice::from_ref(number),
            Self::Each(numbers) => numbers,
        }
    }

    fn only(&self, rows: &[usize]) -> Self {
        match self {
            Self::Same(_) => self.clone(),
            Self::Each(numbers) => Self::Each(pick(numbers, rows)),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.values().iter().all(|&number| is_whole(number))
    }

    /// Whether any row has a finite number, in a column where infinity means no limit.
    pub fn limits_any(&self) -> bool {
        self.values().iter().any(|number| number.is_finite())
    }
}

/// Coordinates that serve only for drawing, on a graph or a matrix.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    /// By row; empty when the table gives none.
    pub rows: Vec<Option<[f64; 2]>>,
    /// Whether they are longitude and latitude.
    pub geographic: bool,
}

/// What is empty stands for all rows, and stays so.
fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().filter_map(|&row| all.get(row).cloned()).collect()
}

impl Positions {
    fn only(&self, rows: &[usize]) -> Self {
        Self { rows: pick(&self.rows, rows), ..*self }
    }
}

/// A name that rows have in common.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    pub names: Vec<String>,
    /// By row, a position in `names`. A row of no group has one past their end.
    pub of_row: Vec<u32>,
}

impl Grouping {
    pub const NONE: u32 = u32::MAX;

    fn only(&self, rows: &[usize]) -> Self {
        Self { names: self.names.clone(), of_row: pick(&self.of_row, rows) }
    }

    pub fn of(&self, row: usize) -> Option<&str> {
        self.names.get(*self.of_row.get(row)? as usize).map(String::as_str)
    }
}

/// The candidates. Everything after `input` names a site by its row here.
#[derive(Clone, Debug)]
pub struct Sites {
    /// Where each row stands: never on a wall, a source or, under `capture`, a stone.
    /// Rows may share a location, except under `capture` and `contain`, where a site fills its place.
    pub locations: Vec<u32>,
    /// By row; empty when every row goes by the id of its location.
    pub ids: Vec<String>,
    /// By row, a name to show in place of the id, or empty; no entries at all when the table gives none.
    pub labels: Vec<String>,
    pub cost: Column,
    pub attraction: Column,
    /// The cost of each unit of weight that it serves, or that a plant supplies.
    pub handling: Column,
    /// How many rows each stands for, until `input` has made them.
    pub units: Column,
    /// By row, how many of the rows just before it are units of the same site; empty without `units`.
    pub earlier_units: Vec<u32>,
    /// Minus infinity for a site with no least load of its own.
    pub min_load: Column,
    /// Infinite for a site with no capacity of its own.
    pub capacity: Column,
    /// Infinite for a site with no radius of its own.
    pub radius: Column,
    pub positions: Positions,
}

impl Sites {
    /// Sites at `locations`, with every field at its default.
    pub fn at(locations: Vec<u32>) -> Self {
        Self {
            locations,
            ids: Vec::new(),
            labels: Vec::new(),
            cost: Column::Same(1.0),
            attraction: Column::Same(1.0),
            handling: Column::Same(0.0),
            units: Column::Same(1.0),
            earlier_units: Vec::new(),
            min_load: Column::UNSTATED,
            capacity: Column::UNLIMITED,
            radius: Column::UNLIMITED,
            positions: Positions::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.locations.len()
    }

    /// The table of these rows alone.
    pub fn only(&self, rows: &[usize]) -> Self {
        Self {
            locations: pick(&self.locations, rows),
            ids: pick(&self.ids, rows),
            labels: pick(&self.labels, rows),
            cost: self.cost.only(rows),
            attraction: self.attraction.only(rows),
            handling: self.handling.only(rows),
            units: self.units.only(rows),
            earlier_units: pick(&self.earlier_units, rows),
            min_load: self.min_load.only(rows),
            capacity: self.capacity.only(rows),
            radius: self.radius.only(rows),
            positions: self.positions.only(rows),
        }
    }

    pub fn has_handling(&self) -> bool {
        self.handling.values().iter().any(|&cost| cost > 0.0)
    }

    /// The first of the units of which `site` is one.
    pub fn first_unit(&self, site: u32) -> u32 {
        site - self.earlier_units.get(site as usize).unwrap_or(&0)
    }

    /// The rows that may be chosen only with the row before.
    pub fn later_units(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.earlier_units).filter(|unit| *unit.1 > 0).map(|unit| unit.0)
    }
}

/// The clients. Everything after `input` names a demand point by its row here.
#[derive(Clone, Debug)]
pub struct Demand {
    /// Where each row stands: never on a wall. Rows may share a location.
    pub locations: Vec<u32>,
    /// Where each row ends, if they are trips; otherwise empty.
    pub ends: Vec<u32>,
    /// By row; empty when every row goes by the id of its location.
    pub ids: Vec<String>,
    /// By row, a name to show in place of the id, or empty; no entries at all when the table gives none.
    pub labels: Vec<String>,
    /// What `groups` says. It has no rows without that key.
    pub groups: Grouping,
    /// The groupings that `cover` rules pick their demand by.
    pub classes: Vec<Grouping>,
    pub weight: Column,
    /// What reports count, if that is not the weight.
    pub people: Option<Column>,
    /// The header of the file's column of weights, if they come from one.
    pub weight_name: Option<String>,
    /// The same for `people`.
    pub people_name: Option<String>,
    pub load: Column,
    /// Infinite for a point with no radius of its own.
    pub radius: Column,
    pub positions: Positions,
}

impl Demand {
    /// Demand at `locations`, with every field at its default.
    pub fn at(locations: Vec<u32>) -> Self {
        Self {
            locations,
            ids: Vec::new(),
            labels: Vec::new(),
            ends: Vec::new(),
            groups: Grouping::default(),
            classes: Vec::new(),
            weight: Column::Same(1.0),
            people: None,
            weight_name: None,
            people_name: None,
            load: Column::Same(1.0),
            radius: Column::UNLIMITED,
            positions: Positions::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.locations.len()
    }

    /// The table of these rows alone.
    pub fn only(&self, rows: &[usize]) -> Self {
        Self {
            locations: pick(&self.locations, rows),
            ids: pick(&self.ids, rows),
            labels: pick(&self.labels, rows),
            ends: pick(&self.ends, rows),
            groups: self.groups.only(rows),
            classes: self.classes.iter().map(|class| class.only(rows)).collect(),
            weight: self.weight.only(rows),
            people: self.people.as_ref().map(|people| people.only(rows)),
            weight_name: self.weight_name.clone(),
            people_name: self.people_name.clone(),
            load: self.load.only(rows),
            radius: self.radius.only(rows),
            positions: self.positions.only(rows),
        }
    }

    pub fn are_trips(&self) -> bool {
        !self.ends.is_empty()
    }

    /// The weights, with 0 for each point that is not `picked`, and their total.
    pub fn weight_of(&self, picked: Option<&Picked>) -> (Cow<'_, Column>, f64) {
        let Some(&Picked { class, group, .. }) = picked else {
            return (Cow::Borrowed(&self.weight), self.total_weight());
        };
        let own = |(point, &own): (usize, &u32)| if own == group { self.weight.get(point) } else { 0.0 };
        let weights: Vec<f64> = self.classes[class].of_row.iter().enumerate().map(own).collect();
        let total = weights.iter().sum();
        (Cow::Owned(Column::Each(weights)), total)
    }

    /// What reports count.
    pub fn people(&self) -> &Column {
        self.people.as_ref().unwrap_or(&self.weight)
    }

    pub fn total_people(&self) -> f64 {
        (0..self.len()).map(|point| self.people().get(point)).sum()
    }

    pub fn total_weight(&self) -> f64 {
        (0..self.len()).map(|point| self.weight.get(point)).sum()
    }
}
