//! Tables. A file of any format, or rows in the description, is first a [`Frame`] of named columns.
//! A [`Table`] is the fields read from one.

mod columns;
mod condition;
mod crs;
mod field;
mod format;
mod frame;
mod header;
mod layer;
mod notes;
mod numbers;
mod other_columns;
mod reading;
mod shape;
mod spare;
mod totals;

pub use columns::{has_word, header_key, name_degrees, wanted_headers};
pub use condition::{Allows, Clause, Condition, Limit, Test};
pub use crs::{Conversion, Crs, Purpose, to_one_system};
pub use field::{
    CandidateFields, Content, DISTANCE, DemandFields, EdgeFields, Field, Kind, LineFields, NoFields,
    PairFields, PlantFields, PointFields, RivalFields, SiteFields, TripEndFields, TripFields,
};
#[cfg(feature = "gis")]
pub use format::Archive;
pub use format::{is_table_path, read as read_frame, shape_of_binary};
pub use frame::{Cell, Column, Frame, Notation};
pub use header::Header;
pub use layer::Layer;
pub use numbers::NumberReader;
pub use other_columns::{OtherColumns, grouping};
pub use shape::Shape;
pub use spare::Spare;
pub use totals::doubt_total;

use std::borrow::Cow;
use std::sync::OnceLock;

use super::context::Context;
use super::file::DataFile;
use super::ids::Names;
use super::stated::Stated;
use crate::model::Numbering;
use frame::{Origin, retain};

/// What `columns` says: each field that it names, with the file's header for it.
pub type Mapping<'a> = &'a [(&'static str, String)];

/// Stands for a number that a row leaves out.
pub const BLANK: f64 = f64::NAN;

/// Fields stored by column. Rows without their ids are left out, and a faulty number reads as 0.
pub struct Table {
    origin: Origin,
    /// Each row's index in the frame.
    frame_rows: Vec<u32>,
    /// The ids of the columns that every row must have. In a table of distinct `id`s, an id's number is its row.
    pub names: Names,
    /// In place of `names`, for a table that has no column of ids.
    pub numbering: Option<Numbering>,
    /// For such a table, the line and the words of the error if ids are needed after all.
    lacks_ids: Option<(usize, String)>,
    /// Whether the ids only number the rows, and so name no row of another table.
    pub has_made_ids: bool,
    id_columns: Vec<(&'static str, Vec<u32>)>,
    /// Each row's `at`, or empty if it has none. Without that field there are none at all.
    places: Vec<String>,
    /// Each row's `label`, in the same way.
    pub labels: Vec<String>,
    /// The file's header for each field that a column gives.
    headers: Vec<(&'static str, String)>,
    /// All the columns, if the problem names any that are no fields.
    frame: Option<Frame>,
    /// The first of those that shows a decimal mark. Finding out may read them all, so it is done once.
    telling_column: OnceLock<Option<usize>>,
    number_columns: Vec<(&'static str, Vec<f64>)>,
    /// Whether `x` and `y` are longitude and latitude.
    pub geographic: bool,
    /// The system of `x` and `y` as they were read, if anything says.
    pub crs: Option<Crs>,
    /// Whether they have since been brought to longitude and latitude.
    pub is_converted: bool,
    /// Why the first row whose shape gives no position has none.
    pub shapeless: Option<String>,
    /// The columns of a file that nothing reads.
    pub spare: Vec<Spare>,
    /// Whether the rows come from a file or from memory, and not from the problem's own text.
    pub is_filed: bool,
    stated: Stated,
}

impl Table {
    pub fn from_file(
        context: &mut Context,
        file: DataFile,
        mapping: Mapping,
        fields: &[Field],
    ) -> Option<Self> {
        let frame = read_frame(context, file, Header::Naming(&wanted_headers(mapping, fields)))?;
        Some(Self::from_frame(context, &frame, mapping, fields)?.keeping(context, || frame))
    }

    /// The same, with the frame that it was read from, if any key will look there.
    pub fn keeping(self, context: &Context, frame: impl FnOnce() -> Frame) -> Self {
        let is_raster = self.numbering.as_ref().is_some_and(|numbering| numbering.raster.is_some());
        Self {
            frame: (!context.named_columns.is_empty() || (context.keeps_columns && !is_raster)).then(frame),
            ..self
        }
    }

    /// The file's header for `field`, if a file's column gives it.
    pub fn header(&self, field: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == field).map(|header| &*header.1)
    }

    pub fn from_frame(
        context: &mut Context,
        frame: &Frame,
        mapping: Mapping,
        fields: &[Field],
    ) -> Option<Self> {
        Self::with_markers(context, frame, mapping, fields, &[])
    }

    pub fn len(&self) -> usize {
        self.frame_rows.len()
    }

    /// How messages name the file that holds the rows.
    pub fn label(&self) -> &str {
        self.origin.label()
    }

    pub fn error(&self, context: &mut Context, row: usize, cause: impl std::fmt::Display) {
        self.origin.error(context, self.frame_rows[row] as usize, cause);
    }

    /// Records that the place of a row matches nothing.
    pub fn unmatched(&self, context: &mut Context, row: usize, cause: impl FnOnce() -> String) {
        let (file, line) = self.origin.place(self.frame_rows[row] as usize);
        context.error_with(file, line, cause);
    }

    /// Words such as " on line 3" for where the row `earlier` is, as seen from `row`.
    pub fn relative(&self, earlier: usize, row: usize) -> String {
        self.origin.relative(self.frame_rows[earlier] as usize, self.frame_rows[row] as usize)
    }

    pub fn id(&self, row: usize) -> Cow<'_, str> {
        self.numbering.as_ref().map_or_else(|| self.names.ids[row].as_str().into(), |all| all.id(row).into())
    }

    pub fn row_of(&self, id: &str) -> Option<usize> {
        self.numbering.as_ref().map_or_else(|| Some(self.names.find(id)? as usize), |all| all.row_of(id))
    }

    /// The same for an id from another table.
    pub fn row_named(&self, id: &str) -> Option<usize> {
        self.row_of(id).filter(|_| self.lacks_ids.is_none())
    }

    /// The id of the place where a row stands; empty for one that goes by a number.
    pub fn place(&self, row: usize) -> &str {
        let stated = self.places.get(row).filter(|place| !place.is_empty());
        stated.or(self.names.ids.get(row)).map_or("", String::as_str)
    }

    pub fn states_place(&self, row: usize) -> bool {
        self.places.get(row).is_some_and(|place| !place.is_empty())
    }

    /// Whether a row stands at a place with another id than its own.
    pub fn stands_elsewhere(&self, row: usize) -> bool {
        let stated = self.places.get(row).filter(|place| !place.is_empty());
        stated.is_some_and(|place| self.lacks_ids.is_some() || Some(place) != self.names.ids.get(row))
    }

    pub fn has_places(&self) -> bool {
        (0..self.places.len()).any(|row| self.stands_elsewhere(row))
    }

    pub fn put_at(&mut self, row: usize, place: &str) {
        self.places.resize(self.len(), String::new());
        place.clone_into(&mut self.places[row]);
    }

    /// Writes out each row's id after `prefix`.
    pub fn spell_ids(&mut self, prefix: &str) {
        let ids: Vec<String> = (0..self.len()).map(|row| format!("{prefix}{}", self.id(row))).collect();
        (self.names, self.numbering) = (Names::of(&ids), None);
    }

    /// Refuses a table without ids, unless `at` says where each row stands. Gives whether it does.
    pub fn require_ids(&self, context: &mut Context) -> bool {
        let Some((line, cause)) = &self.lacks_ids else { return true };
        (0..self.len()).all(|row| self.stands_elsewhere(row))
            || context.refuse_in(self.label(), *line, cause).unwrap_or(false)
    }

    /// Keeps the marked rows of a table whose rows each have one id, or none.
    pub fn retain(&mut self, marks: &[bool]) {
        retain(&mut self.frame_rows, marks);
        retain(&mut self.places, marks);
        retain(&mut self.labels, marks);
        retain(&mut self.names.ids, marks);
        self.names = Names::of(&self.names.ids);
        self.number_columns.iter_mut().for_each(|(_, column)| retain(column, marks));
        if let Some(Numbering { numbers, .. }) = &mut self.numbering {
            *numbers = numbers.iter().zip(marks).filter(|row| *row.1).map(|row| *row.0).collect();
        }
    }

    /// Numbers into `names`.
    pub fn ids(&self, field: &str) -> &[u32] {
        self.id_columns.iter().find(|(name, _)| *name == field).map_or(&[], |(_, column)| column)
    }

    /// The field's column, if the table has one.
    pub fn column(&self, field: &str) -> Option<&[f64]> {
        self.number_columns.iter().find(|(name, _)| *name == field).map(|(_, column)| &column[..])
    }

    /// The field's column, unless every row leaves it blank.
    pub fn numbers(&self, field: &str) -> Option<&[f64]> {
        self.column(field).filter(|column| column.iter().any(|number| !number.is_nan()))
    }

    /// The coordinates of each row that has both.
    pub fn positions(&self) -> impl Iterator<Item = Option<[f64; 2]>> + Clone {
        let [xs, ys] = ["x", "y"].map(|axis| self.column(axis).unwrap_or_default());
        (0..self.len()).map(move |row| {
            Some([*xs.get(row)?, *ys.get(row)?]).filter(|at| !at[0].is_nan() && !at[1].is_nan())
        })
    }

    /// Each row whose coordinates are not on the globe, and why.
    fn off_the_globe(&self) -> impl Iterator<Item = (usize, String)> {
        self.positions().enumerate().filter_map(|(row, position)| match position? {
            [_, y] if y.abs() > 90.0 => Some((row, format!("latitude {y} is past 90"))),
            [x, _] if x.abs() > 360.0 => Some((row, format!("longitude {x} is past 360"))),
            _ => None,
        })
    }

    pub fn check_degrees(&self, context: &mut Context) {
        let remedy = match self.geographic {
            true => "coordinates must be degrees of longitude and latitude; are they swapped, or projected?",
            false => "`x` is longitude and `y` latitude, in degrees",
        };
        self.off_the_globe().for_each(|(row, cause)| self.error(context, row, format!("{cause}; {remedy}")));
    }

    /// For coordinates that serve only for drawing, which are no reason to refuse a problem.
    pub fn doubt_degrees(&mut self, context: &mut Context) {
        let first = if self.geographic { self.off_the_globe().next() } else { None };
        if let Some((row, cause)) = first {
            let cause = format!(
                "{cause}, so the coordinates are drawn as plane ones; are they swapped, or projected?"
            );
            self.origin.warn(context, self.frame_rows[row] as usize, cause);
            self.geographic = false;
        }
    }

    /// What a row counts as that gives no number for `field`.
    pub fn default_of(&self, field: &str) -> f64 {
        self.stated.default_of(field).unwrap_or(1.0)
    }

    /// Whether a field is read from the column with this header.
    pub fn reads(&self, header: &str) -> bool {
        self.headers.iter().any(|known| known.1 == header)
    }
}
