//! The ids of locations. Those that a table implies are spelt only when asked for, so a raster needs no text.

use std::borrow::Cow;
use std::sync::Arc;

/// The lattice of a raster's cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub rows: u32,
    pub columns: u32,
    /// For x and for y: the value at the outer corner of the first cell, and what a column and a row add to it.
    pub transform: [[f64; 3]; 2],
    /// The tags of its file that name the coordinate system: the keys, their numbers and their text.
    pub geo_keys: (Vec<u16>, Vec<f64>, String),
}

impl Raster {
    /// Cells count from 0, in reading order.
    pub fn centre(&self, cell: u32) -> [f64; 2] {
        let (row, column) = (f64::from(cell / self.columns) + 0.5, f64::from(cell % self.columns) + 0.5);
        self.transform.map(|[corner, across, down]| corner + column * across + row * down)
    }
}

/// The id of the cell in this row and column, which count from 0.
pub fn cell_id(row: usize, column: usize) -> String {
    format!("r{}c{}", row + 1, column + 1)
}

/// The reverse of [`cell_id`].
pub fn row_and_column(id: &str) -> Option<(usize, usize)> {
    let (row, column) = id.strip_prefix('r')?.split_once('c')?;
    Some((count(row)? - 1, count(column)? - 1))
}

/// A number from 1, in its one plain spelling.
fn count(text: &str) -> Option<usize> {
    text.parse().ok().filter(|_| !text.starts_with(['0', '+']))
}

/// The ids of a table that has no column of them.
#[derive(Clone, Debug)]
pub struct Numbering {
    /// For each row, its position in the file or its cell, from 0. They ascend.
    pub numbers: Arc<[u32]>,
    pub raster: Option<Arc<Raster>>,
}

impl Numbering {
    pub fn id(&self, row: usize) -> String {
        let number = self.numbers[row] as usize;
        match &self.raster {
            Some(raster) => cell_id(number / raster.columns as usize, number % raster.columns as usize),
            None => (number + 1).to_string(),
        }
    }

    pub fn row_of(&self, id: &str) -> Option<usize> {
        let number = match self.raster.as_ref().map(|raster| raster.columns as usize) {
            Some(columns) => {
                let (row, column) = row_and_column(id).filter(|cell| cell.1 < columns)?;
                row.checked_mul(columns)?.checked_add(column)?
            }
            None => count(id)? - 1,
        };
        self.numbers.binary_search(&u32::try_from(number).ok()?).ok()
    }
}

#[derive(Clone, Debug)]
enum Run {
    Written(Vec<String>),
    Numbered(Numbering),
}

impl Run {
    fn len(&self) -> usize {
        match self {
            Self::Written(ids) => ids.len(),
            Self::Numbered(numbering) => numbering.numbers.len(),
        }
    }
}

/// A list of ids, in a few runs that each come from one table.
#[derive(Clone, Debug, Default)]
pub struct Ids(Vec<Run>);

impl Ids {
    pub fn len(&self) -> usize {
        self.0.iter().map(Run::len).sum()
    }

    pub fn push(&mut self, id: String) {
        match self.0.last_mut() {
            Some(Run::Written(ids)) => ids.push(id),
            _ => self.0.push(Run::Written(vec![id])),
        }
    }

    pub fn extend(&mut self, numbering: Numbering) {
        self.0.push(Run::Numbered(numbering));
    }

    /// The run that holds `at`, and the position in it.
    fn locate(&self, mut at: usize) -> (&Run, usize) {
        let mut run = 0;
        while at >= self.0[run].len() {
            (at, run) = (at - self.0[run].len(), run + 1);
        }
        (&self.0[run], at)
    }

    pub fn get(&self, at: usize) -> Cow<'_, str> {
        match self.locate(at) {
            (Run::Written(ids), at) => ids[at].as_str().into(),
            (Run::Numbered(numbering), at) => numbering.id(at).into(),
        }
    }

    /// The raster and the cell that an id stands for, if it is one.
    pub fn cell(&self, at: usize) -> Option<(&Raster, u32)> {
        let (Run::Numbered(numbering), at) = self.locate(at) else { return None };
        Some((numbering.raster.as_ref()?, numbering.numbers[at]))
    }
}

impl From<Vec<String>> for Ids {
    fn from(ids: Vec<String>) -> Self {
        Self(vec![Run::Written(ids)])
    }
}
