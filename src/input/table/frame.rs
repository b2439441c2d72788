//! Named columns with optional shapes: what every table format yields, before any field is read from it.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use super::{Crs, Shape, header_key};
use crate::input::context::Context;
use crate::input::error::{quote, remedy};
use crate::input::number::{Decimal, split_currency};
use crate::model::Raster;

#[derive(Clone, Debug)]
pub struct Frame {
    pub origin: Origin,
    pub notation: Notation,
    /// All of one length. A column that the header does not name has an empty name.
    pub columns: Vec<Column>,
    /// Where each row stands, if the file has geometry.
    pub shapes: Option<Vec<Shape>>,
    /// The column of WKT that the shapes come from, if any. It gives way to columns of coordinates.
    pub wkt_column: Option<usize>,
    /// The system that the file gives for its shapes.
    pub declared_crs: Option<Crs>,
    /// The system that `crs` gives for shapes and columns alike.
    pub stated_crs: Option<Crs>,
    /// Whether the columns are OpenStreetMap's keys, which are no fields of ours whatever they are called.
    pub is_of_tags: bool,
    /// Whether the column `id` only numbers the features, which had none of their own.
    pub has_made_ids: bool,
    /// Each row's position among those of the file, or its cell in `raster`. Empty if the rows are all there.
    pub numbers: Vec<u32>,
    pub raster: Option<Arc<Raster>>,
    /// Whether `where` has been applied.
    pub is_filtered: bool,
    /// The line of the header, and how many cells it has, empty ones included.
    pub header: Extent,
    /// The same of each row, in a format whose rows may differ.
    pub extents: Vec<Extent>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub line: u32,
    pub cells: u32,
    /// Without the empty cells at the end.
    pub filled: u32,
}

/// How numbers are written in cells of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// As in YAML. The columns are named exactly as fields are.
    Listed,
    /// With this decimal mark.
    Stated(Decimal),
    /// With a mark to be found out, in cells that this byte separates.
    Delimited(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Empty for no value.
    Text(&'a str),
    Number(f64),
}

impl<'a> Cell<'a> {
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    /// The heading above the name, where the header has two rows.
    pub heading: String,
    /// Whether the `where` beside the file looks at it.
    pub is_tested: bool,
    /// Each cell and then a NUL, so that a column is no larger than its share of the file.
    text: String,
    /// In place of `text`, for a column that has held nothing but numbers made in code.
    numbers: Vec<Option<f64>>,
}

impl Column {
    pub fn blank(name: &str, rows: usize) -> Self {
        Self { name: name.to_owned(), text: "\0".repeat(rows), ..Self::default() }
    }

    /// Whether both rows of the header together have this key, as `Population` over `2030` has `population2030`.
    pub fn is_headed(&self, key: &str) -> bool {
        !self.heading.is_empty() && header_key(&format!("{} {}", self.heading, self.name)) == key
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve_exact(bytes);
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        match cell {
            Cell::Number(number) if self.text.bytes().all(|byte| byte == 0) => {
                self.numbers
                    .extend(std::mem::take(&mut self.text).bytes().map(|_| None).chain([Some(number)]));
            }
            Cell::Text("") if !self.numbers.is_empty() => self.numbers.push(None),
            _ => {
                for number in std::mem::take(&mut self.numbers) {
                    self.text += &(number.map(|number| number.to_string()).unwrap_or_default() + "\0");
                }
                match cell.text() {
                    text if text.bytes().any(|byte| byte == 0) => {
                        self.text += &text.replace('\0', "\u{fffd}")
                    }
                    text => self.text += &text,
                }
                self.text.push('\0');
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        let numbers = self.numbers.iter().map(|number| number.map_or(Cell::Text(""), Cell::Number));
        self.texts().map(Cell::Text).chain(numbers)
    }

    /// The cells of a column of text.
    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        let mut rest = &*self.text;
        std::iter::from_fn(move || {
            let (cell, after) = rest.split_at(rest.bytes().position(|byte| byte == 0)?);
            rest = &after[1..];
            Some(cell)
        })
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts().filter(|text| !text.is_empty())
    }

    /// The decimal mark of the first number that leaves no doubt of it.
    pub fn decimal_shown(&self) -> Option<Decimal> {
        self.texts().find_map(|text| Decimal::shown_by(split_currency(text).1))
    }

    pub fn first_text(&self) -> &str {
        self.texts().next().unwrap_or_default()
    }

    pub fn last_text(&self) -> &str {
        self.text.rsplit('\0').nth(1).unwrap_or_default()
    }

    /// Whether it numbers the rows from 0 or 1, as pandas and R do.
    pub fn counts_rows(&self) -> bool {
        let counts_from = |first: usize| {
            (first..).zip(self.cells()).all(|(number, cell)| cell.text().parse() == Ok(number))
        };
        counts_from(0) || counts_from(1)
    }
}

/// Where each row comes from, for messages.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Each file, after the index of its first row.
    files: Vec<(usize, String)>,
    lines: Vec<u32>,
    /// What a row is called, such as a feature, where rows have numbers in place of lines.
    pub numbered_as: Option<&'static str>,
}

impl Origin {
    /// The first file.
    pub fn label(&self) -> &str {
        &self.files[0].1
    }

    /// The line of each row, or the number of each feature.
    pub fn numbers(&self) -> &[u32] {
        &self.lines
    }

    /// The file and line of a row. The line of a feature is 0.
    pub fn place(&self, row: usize) -> (&str, usize) {
        let file = &self.files[self.files.partition_point(|file| file.0 <= row) - 1].1;
        (file, if self.numbered_as.is_some() { 0 } else { self.lines[row] as usize })
    }

    pub fn error(&self, context: &mut Context, row: usize, cause: impl Display) {
        match (self.place(row), self.numbered_as) {
            ((file, _), Some(noun)) => {
                context.error_in(file, 0, format!("{noun} {}: {cause}", self.lines[row]))
            }
            ((file, line), None) => context.error_in(file, line, cause),
        }
    }

    pub fn warn(&self, context: &mut Context, row: usize, cause: impl Display) {
        let (file, line) = self.place(row);
        context.warn(file, line, cause);
    }

    pub fn doubt(&self, context: &mut Context, row: usize, subject: &str, cause: impl Display) {
        let (file, line) = self.place(row);
        context.doubt(file, line, subject, cause);
    }

    /// Words for where `earlier` is, as seen from `row`. Empty if that would tell nothing.
    pub fn relative(&self, earlier: usize, row: usize) -> String {
        match (self.place(earlier), self.place(row)) {
            (there, here) if there == here => String::new(),
            ((file, line), (here, _)) if file == here => format!(" on line {line}"),
            ((file, line), _) => format!(" on line {line} of {file}"),
        }
    }
}

/// Keeps the marked items. A list that is empty stays so.
pub fn retain<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() == Some(&true));
}

impl Frame {
    pub fn new(label: &str, notation: Notation) -> Self {
        let origin = Origin { files: vec![(0, label.to_owned())], lines: Vec::new(), numbered_as: None };
        Self {
            origin,
            notation,
            columns: Vec::new(),
            shapes: None,
            wkt_column: None,
            declared_crs: None,
            stated_crs: None,
            is_of_tags: false,
            has_made_ids: false,
            numbers: Vec::new(),
            raster: None,
            is_filtered: false,
            header: Extent::default(),
            extents: Vec::new(),
        }
    }

    pub fn of_features(label: &str, notation: Notation) -> Self {
        let mut frame = Self::new(label, notation);
        frame.origin.numbered_as = Some("feature");
        frame
    }

    /// For whole columns that are in memory, where rows count from 0.
    pub fn of_rows(label: &str, notation: Notation, count: usize) -> Self {
        let mut frame = Self::new(label, notation);
        (frame.origin.numbered_as, frame.origin.lines) = (Some("row"), (0..count as u32).collect());
        frame
    }

    /// For the `cells` of a raster, which ascend, each with its weight.
    #[cfg(feature = "gis")]
    pub fn of_cells(label: &str, raster: Raster, cells: Vec<u32>, weights: Vec<Option<f64>>) -> Self {
        let mut frame = Self::new(label, Notation::Stated(Decimal::Point));
        (frame.origin.numbered_as, frame.origin.lines) =
            (Some("cell"), cells.iter().map(|cell| cell + 1).collect());
        frame.columns.push(Column { numbers: weights, ..Column::blank("weight", 0) });
        frame.shapes = Some(cells.iter().map(|&cell| Shape::Point(raster.centre(cell))).collect());
        Self { numbers: cells, raster: Some(Arc::new(raster)), ..frame }
    }

    pub fn len(&self) -> usize {
        self.origin.lines.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| &*column.name)
    }

    /// The column with this very name, or else with it in any letter case and spacing.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let key = header_key(name);
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| {
            self.columns.iter().find(|column| header_key(&column.name) == key || column.is_headed(&key))
        })
    }

    /// The same, for the column that `key` names on `line`. Messages call the frame `called`.
    pub fn named(
        &self,
        context: &mut Context,
        key: &str,
        line: usize,
        name: &str,
        called: &str,
    ) -> Option<&Column> {
        self.column(name).or_else(|| {
            let remedy = remedy(name, self.names().filter(|name| !name.is_empty()));
            context.refuse(
                line,
                format!("`{key}` names {}, which is no column of {called}{remedy}", quote(name)),
            )
        })
    }

    /// Adds a row with a cell for each column in order, and none beyond them.
    #[inline]
    pub fn push_row<'a>(&mut self, line: usize, mut cells: impl Iterator<Item = Cell<'a>>) {
        self.columns.iter_mut().for_each(|column| column.push(cells.next().unwrap_or(Cell::Text(""))));
        self.origin.lines.push(line as u32);
    }

    /// Adds a row with cells for a few columns, which are made as they are needed.
    pub fn push_named(&mut self, line: usize, cells: &[(&str, Cell)]) {
        for (name, _) in cells {
            if self.names().all(|known| known != *name) {
                self.columns.push(Column::blank(name, self.len()));
            }
        }
        for column in &mut self.columns {
            column
                .push(cells.iter().find(|cell| cell.0 == column.name).map_or(Cell::Text(""), |cell| cell.1));
        }
        self.origin.lines.push(line as u32);
    }

    /// Sets a cell of the last row, if there is one, in a column of numbers made in code.
    pub fn set_last(&mut self, name: &str, cell: Cell) {
        let Some(last) = self.len().checked_sub(1) else { return };
        let at = self.names().position(|known| known == name).unwrap_or(self.columns.len());
        if at == self.columns.len() {
            self.columns.push(Column::blank(name, last));
        } else if self.columns[at].numbers.pop().is_none() {
            self.columns[at].text.pop();
        }
        self.columns[at].push(cell);
    }

    /// Keeps the marked rows of a frame that comes from one file.
    pub fn retain(&mut self, marks: &[bool]) {
        if self.numbers.is_empty() {
            self.numbers = (0..self.len() as u32).collect();
        }
        retain(&mut self.numbers, marks);
        for column in &mut self.columns {
            let mut kept = Column { text: String::new(), numbers: Vec::new(), ..column.clone() };
            column.cells().zip(marks).filter(|row| *row.1).for_each(|(cell, _)| kept.push(cell));
            *column = kept;
        }
        self.shapes.iter_mut().for_each(|shapes| retain(shapes, marks));
        retain(&mut self.origin.lines, marks);
        retain(&mut self.extents, marks);
    }

    /// Adds the rows of another file, unless its columns differ in more than their order.
    pub fn append(&mut self, mut other: Self) -> Result<(), Box<Self>> {
        let order = |frame: &Self| {
            let mut keys: Vec<(String, usize)> = frame.names().map(header_key).zip(0..).collect();
            keys.sort_unstable();
            keys
        };
        let (own, others) = (order(self), order(&other));
        if !own.iter().map(|key| &key.0).eq(others.iter().map(|key| &key.0)) {
            return Err(Box::new(other));
        }
        for ((_, own), (_, theirs)) in own.into_iter().zip(others) {
            other.columns[theirs].cells().for_each(|cell| self.columns[own].push(cell));
        }
        self.origin.files.push((self.len(), other.origin.label().to_owned()));
        self.origin.lines.append(&mut other.origin.lines);
        self.extents.append(&mut other.extents);
        Ok(())
    }

    pub fn header_error(&self, context: &mut Context, cause: impl Display) {
        context.error_in(self.origin.label(), self.header.line as usize, cause);
    }

    pub fn refuse_header<T>(&self, context: &mut Context, cause: impl Display) -> Option<T> {
        context.refuse_in(self.origin.label(), self.header.line as usize, cause)
    }

    pub fn header_doubt(&self, context: &mut Context, header: &str, cause: impl Display) {
        context.doubt(self.origin.label(), self.header.line as usize, header, cause);
    }

    /// Whether `row` keeps within `width` columns; records an error if not.
    pub fn fits(&self, context: &mut Context, row: usize, width: usize) -> bool {
        let filled = self.extents.get(row).map_or(0, |extent| extent.filled as usize);
        if filled > width {
            let counts = format!("the row has {filled} cells, but the header has {width}");
            self.origin.error(
                context,
                row,
                format!("{counts}; put quotes around a cell that holds the delimiter"),
            );
        }
        filled <= width
    }
}
