//! Rows of ids and numbers, whether a YAML list, a CSV file or GeoJSON holds them.

mod columns;
mod geojson;
mod inline;
mod numbers;
mod sheet;
mod totals;

pub use columns::{header_key, wanted_headers};
pub use numbers::NumberReader;
pub use sheet::Sheet;

use super::context::Context;
use super::error::quote;
use super::fields::Fields;
use super::file::{self, DataFile};
use super::ids::Names;
use super::number::Range;
use super::yaml::{Node, Value};

/// One column that a table may have.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    /// `None` for an id.
    pub range: Option<Range>,
    pub required: bool,
}

impl Field {
    pub const fn id(name: &'static str) -> Self {
        Self { name, range: None, required: true }
    }

    pub const fn number(name: &'static str, range: Range) -> Self {
        Self { name, range: Some(range), required: false }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

pub const ID: Field = Field::id("id");
pub const X: Field = Field::number("x", Range::Signed);
pub const Y: Field = Field::number("y", Range::Signed);
const COST: Field = Field::number("cost", Range::NotNegative);
const CAPACITY: Field = Field::number("capacity", Range::Unbounded);
const WEIGHT: Field = Field::number("weight", Range::NotNegative);
const LOAD: Field = Field::number("load", Range::NotNegative);
const RADIUS: Field = Field::number("radius", Range::Unbounded);

pub const SITE_FIELDS: [Field; 6] = [ID, X, Y, COST, CAPACITY, RADIUS];
pub const DEMAND_FIELDS: [Field; 6] = [ID, X, Y, WEIGHT, LOAD, RADIUS];
/// For a file whose points are both sites and demand.
pub const POINT_FIELDS: [Field; 8] = [ID, X.required(), Y.required(), COST, CAPACITY, WEIGHT, LOAD, RADIUS];

/// Stands for a number that a row leaves out.
pub const BLANK: f64 = f64::NAN;

/// A table stored by column. Rows without their ids are left out, and a faulty number reads as 0.
#[derive(Default)]
pub struct Table {
    /// How messages name the file that holds the rows.
    pub file: String,
    pub lines: Vec<usize>,
    /// The ids of every id column. In a table of distinct `id`s, an id's number is its row.
    pub names: Names,
    id_columns: Vec<(&'static str, Vec<u32>)>,
    number_columns: Vec<(&'static str, Vec<f64>)>,
    /// Whether `x` and `y` are longitude and latitude.
    pub geographic: bool,
    /// The header of a column of numbers that no field reads.
    pub spare_numbers: Option<String>,
}

impl Table {
    /// The `sites` or `demand` table, in any of its forms.
    pub fn listed(context: &mut Context, node: &Node, key: &str, fields: &[Field]) -> Option<Self> {
        let file = match &node.value {
            Value::List(rows) => return Some(Self::from_list(context, rows, key, fields)),
            Value::Scalar(..) => DataFile::open(context, node, &Fields::default())?,
            Value::Map(_) => {
                let beside = context.fields(node, key, &file::KEYS)?;
                let Some(path) = beside.get("file") else {
                    return context
                        .refuse(node, format!("`{key}` must be a list, a path, or a map with `file`"));
                };
                DataFile::open(context, path, &beside)?
            }
        };
        Self::from_file(context, &file, fields)
    }

    pub fn from_file(context: &mut Context, file: &DataFile, fields: &[Field]) -> Option<Self> {
        let is_json =
            matches!(&*file.extension, "geojson" | "json") || file.text.trim_start().starts_with('{');
        let sheet = if is_json {
            let sheet = context.accept(&file.label, geojson::sheet(file))?;
            context.note(&file.label, format!("GeoJSON in {}", file.encoding));
            sheet
        } else {
            let wanted = columns::wanted_headers(file, fields);
            Sheet::from_csv(context, file, &wanted)?
        };
        Self::from_sheet(context, &sheet, file.columns, fields)
    }

    fn empty(file: &str, fields: impl Iterator<Item = Field>) -> Self {
        let mut table = Self { file: file.to_owned(), ..Self::default() };
        for field in fields {
            match field.range {
                None => table.id_columns.push((field.name, Vec::new())),
                Some(_) => table.number_columns.push((field.name, Vec::new())),
            }
        }
        table
    }

    /// Adds a row whose ids and numbers are in the order of the fields, unless it repeats an `id`.
    fn push(&mut self, context: &mut Context, line: usize, ids: &[u32], numbers: &[f64]) {
        if let (&[id], Some(&first)) = (ids, self.lines.get(ids[0] as usize)) {
            let id = quote(&self.names.ids[id as usize]);
            let earlier = if first == line { String::new() } else { format!(", first on line {first}") };
            return context.error_in(&self.file, line, format!("duplicate id {id}{earlier}"));
        }
        self.lines.push(line);
        self.id_columns.iter_mut().zip(ids).for_each(|((_, column), &id)| column.push(id));
        self.number_columns.iter_mut().zip(numbers).for_each(|((_, column), &number)| column.push(number));
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Numbers into `names`.
    pub fn ids(&self, field: &str) -> &[u32] {
        self.id_columns.iter().find(|(name, _)| *name == field).map_or(&[], |(_, column)| column)
    }

    /// The field's column, unless every row leaves it blank.
    pub fn numbers(&self, field: &str) -> Option<&[f64]> {
        let (_, column) = self.number_columns.iter().find(|(name, _)| *name == field)?;
        column.iter().any(|number| !number.is_nan()).then_some(column)
    }

    /// The coordinates of each row that has both.
    pub fn positions(&self) -> Vec<Option<[f64; 2]>> {
        let (Some(xs), Some(ys)) = (self.numbers("x"), self.numbers("y")) else {
            return vec![None; self.len()];
        };
        xs.iter().zip(ys).map(|(&x, &y)| (!x.is_nan() && !y.is_nan()).then_some([x, y])).collect()
    }

    /// Refuses coordinates that are not on the globe.
    pub fn check_degrees(&self, context: &mut Context) {
        for (position, &line) in self.positions().into_iter().zip(&self.lines) {
            let cause = match position {
                Some([_, y]) if y.abs() > 90.0 => format!("latitude {y} is past 90"),
                Some([x, _]) if x.abs() > 360.0 => format!("longitude {x} is past 360"),
                _ => continue,
            };
            context.error_in(
                &self.file,
                line,
                format!("{cause}; `x` is longitude and `y` latitude, in degrees"),
            );
        }
    }

    /// Warns when `field` is 1 on every row although the file has numbers that nothing reads.
    pub fn warn_if_defaulted(&self, context: &mut Context, field: &str) {
        if let (None, Some(header)) = (self.numbers(field), &self.spare_numbers) {
            let remedy = format!("to use it, add `columns: {{{field}: {}}}`", header.escape_debug());
            let cause =
                format!("every `{field}` is 1, and the column {} goes unused; {remedy}", quote(header));
            context.warn(&self.file, 0, cause);
        }
    }
}
