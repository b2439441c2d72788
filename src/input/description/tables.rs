//! How a description gives a table: as rows of its own, or as a file with the keys that go beside `file`.

use std::marker::PhantomData;

use encoding_rs::Encoding;
use serde_json::{Map, Value as Json, json};

use super::key::{FromYaml, Key, Keys, entries, keys, mismatch};
use super::layers::LayerValue;
use super::values::{Amount, Choice, Count, Named, Text, Verbatim, number_schema, scalar_schema};
use crate::input::context::Context;
use crate::input::error::{quote, quote_all};
use crate::input::file::{self, DataFile, FileOptions};
use crate::input::inside::keep_inside;
use crate::input::number::Decimal;
use crate::input::table::{Cell, Condition, Content, Crs, Field, Frame, Kind, Notation, SiteFields, Table};
use crate::input::yaml::{Node, Value};
use crate::input::{encoding, limits};

/// A table such as `sites` or `demand`.
#[derive(Clone, Debug)]
pub enum TableValue<K: Kind> {
    Listed(Box<Rows<K>>),
    Filed(Box<TableKeys<K>>),
}

impl<K: Kind> Default for TableValue<K> {
    fn default() -> Self {
        Self::Listed(Box::default())
    }
}

impl<K: Kind> TableValue<K> {
    pub fn table(&self, context: &mut Context, fields: &[Field]) -> Option<Table> {
        match self {
            Self::Listed(rows) => {
                Some(Table::from_frame(context, &rows.0, &[], fields)?.keeping(context, || rows.0.clone()))
            }
            Self::Filed(keys) => {
                let file = keys.source.open(context)?;
                let table = Table::from_file(context, file, keys.source.mapping(), fields)?;
                keep_inside(context, table, &keys.inside)
            }
        }
    }
}

impl<K: Kind> FromYaml for TableValue<K> {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let keys = match node.value {
            Value::List(_) => return Rows::from_yaml(context, node, key).map(Box::new).map(Self::Listed),
            Value::Scalar(..) => TableKeys { source: FileKeys::at(context, node), ..TableKeys::default() },
            Value::Map(_) => TableKeys::from_yaml(context, node, key)?,
        };
        match keys.source.file.has() {
            true => Some(Self::Filed(Box::new(keys))),
            false => {
                context.refuse(node.line, format!("`{key}` must be a list, a path, or a map with `file`"))
            }
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [scalar_schema(), Rows::<K>::schema(), TableKeys::<K>::schema()]})
    }
}

/// The candidates: a table, or some of the demand points.
#[derive(Clone, Debug)]
pub enum SitesValue {
    Table(Box<TableValue<SiteFields>>),
    Spaced(SpacedKeys),
}

keys! {
    #[schema("required": ["every"])]
    pub struct SpacedKeys {
        /// Makes candidates of the heaviest demand points, no two of them within this distance.
        every: Amount,
    }
}

impl Default for SitesValue {
    fn default() -> Self {
        Self::Table(Box::default())
    }
}

impl FromYaml for SitesValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        match (node.entry("every").filter(|every| !every.is_null()), node.entry("file")) {
            (Some(every), Some(_)) => context.refuse(
                every.line,
                "`every` makes candidates from the demand, so it does not go with `file`",
            ),
            (Some(_), None) => SpacedKeys::from_yaml(context, node, key).map(Self::Spaced),
            (None, _) => TableValue::from_yaml(context, node, key).map(Box::new).map(Self::Table),
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [TableValue::<SiteFields>::schema(), SpacedKeys::schema()]})
    }
}

keys! {
    #[schema("required": ["file"])]
    pub struct TableKeys<K> {
        /// Keeps only the rows in or on a polygon of this layer.
        inside: LayerValue,
        ..source: FileKeys<K>,
    }
}

keys! {
    pub struct FileKeys<K> {
        /// A path, relative to the problem file.
        file: Text,
        /// The file's header for each field.
        columns: Columns<K>,
        /// The character between cells.
        delimiter: Delimiter,
        /// The decimal mark.
        decimal: Named<Decimal>,
        /// The file's encoding, such as windows-1252.
        encoding: EncodingName,
        /// The sheet of a workbook.
        sheet: Text,
        /// The layer of a GeoPackage, or the Shapefile in a zip.
        layer: Text,
        /// The band of a raster, from 1.
        band: Count,
        /// The system of the coordinates, such as EPSG:31982. It overrides what the file declares.
        crs: Crs,
        /// Keeps only the rows that pass a test on each of these columns.
        r#where: Condition,
    }
}

impl<K: Kind> FileKeys<K> {
    /// For a path that stands alone.
    pub fn at(context: &mut Context, node: &Node) -> Self {
        Self { file: Key::read(context, node, "file"), ..Self::default() }
    }

    pub fn path(&self, context: &Context) -> Option<std::path::PathBuf> {
        Some(file::locate(context, &self.file.get()?.0))
    }

    pub fn open(&self, context: &mut Context) -> Option<DataFile> {
        let band = if self.band.has() { Some(self.band.count(context, 1)?) } else { None };
        DataFile::open(context, self.path(context)?, self.file.line, FileOptions { band, ..self.options() })
    }

    pub fn options(&self) -> FileOptions {
        FileOptions {
            delimiter: self.delimiter.get().map(|delimiter| delimiter.0),
            decimal: self.decimal.choice(),
            encoding: self.encoding.get().map(|name| name.0),
            sheet: self.sheet.get().map(|name| name.0.clone()),
            layer: self.layer.get().map(|name| name.0.clone()),
            layer_words: &[],
            band: None,
            crs: self.crs.get().cloned(),
            condition: self.r#where.get().cloned(),
        }
    }

    /// Each field that `columns` names, with its header.
    pub fn mapping(&self) -> &[(&'static str, String)] {
        self.columns.get().map_or(&[], |columns| &columns.0)
    }

    /// For a space that has no `file`.
    pub fn refuse_all(&self, context: &mut Context) {
        self.refuse(context, &Self::names(), "goes with `file`, and there is none");
    }

    /// For a file that is no table.
    pub fn refuse_columns(&self, context: &mut Context, label: &str, format: &str) {
        self.refuse(
            context,
            &["columns", "sheet", "layer", "band", "crs", "where"],
            &format!("is for tables, but {label} is {format}"),
        );
    }
}

#[derive(Clone, Debug)]
pub struct Columns<K>(Vec<(&'static str, String)>, PhantomData<K>);

impl<K: Kind> FromYaml for Columns<K> {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let names: Vec<&str> = K::FIELDS.iter().map(|field| field.name).collect();
        let mut mapping = Vec::new();
        // Where there are no fields the key itself is refused, with the reason.
        let given = if names.is_empty() { Vec::new() } else { entries(context, node, key, &names)? };
        for (position, header) in given.into_iter().filter(|entry| !entry.1.is_null()) {
            let header = Verbatim::from_yaml(context, header, names[position]);
            mapping.extend(header.map(|header| (names[position], header.0)));
        }
        Some(Self(mapping, PhantomData))
    }

    fn schema() -> Json {
        let headers: Map<_, _> =
            K::FIELDS.iter().map(|field| (field.name.to_owned(), scalar_schema())).collect();
        json!({"type": "object", "properties": headers, "additionalProperties": false})
    }
}

#[derive(Clone, Debug)]
pub struct Delimiter(u8);

impl FromYaml for Delimiter {
    fn from_yaml(context: &mut Context, node: &Node, _: &'static str) -> Option<Self> {
        match node.scalar().unwrap_or_default().as_bytes() {
            b"tab" | b"\\t" => Some(Self(b'\t')),
            b"comma" => Some(Self(b',')),
            b"semicolon" => Some(Self(b';')),
            b"space" => Some(Self(b' ')),
            &[byte] if !b"\"\n\r".contains(&byte) => Some(Self(byte)),
            _ => {
                context.refuse(node.line, "`delimiter` must be one character in quotes, like \";\", or `tab`")
            }
        }
    }
}

impl Choice for Decimal {
    const NAMES: &[(&str, Self)] =
        &[(".", Self::Point), (",", Self::Comma), ("point", Self::Point), ("comma", Self::Comma)];
}

#[derive(Clone, Debug)]
pub struct EncodingName(&'static Encoding);

impl FromYaml for EncodingName {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let Text(label) = Text::from_yaml(context, node, key)?;
        encoding::named(&label).map(Self).or_else(|| {
            let examples = "`utf-8`, `utf-16`, `windows-1252` or `euc-kr`";
            context
                .refuse(node.line, format!("unknown encoding {}; use a name like {examples}", quote(&label)))
        })
    }
}

/// Rows that the description holds itself, as a column for each field that any of them gives.
#[derive(Clone, Debug)]
pub struct Rows<K>(pub Frame, PhantomData<K>);

impl<K> Default for Rows<K> {
    fn default() -> Self {
        Self(Frame::new("", Notation::Listed), PhantomData)
    }
}

/// How many of a row's fields are the ids that it must have.
fn id_count(fields: &[Field]) -> usize {
    fields.iter().filter(|field| field.required && field.content == Content::Id).count()
}

/// Where a row has two ids, it may be a list of them and a number.
const MOST_IN_A_LIST: usize = 3;

impl<K: Kind> FromYaml for Rows<K> {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        Some(Self(frame_of(context, node, key, K::FIELDS)?, PhantomData))
    }

    fn schema() -> Json {
        rows_schema(K::FIELDS, K::WIDEST)
    }
}

fn frame_of(context: &mut Context, node: &Node, key: &str, fields: &[Field]) -> Option<Frame> {
    let Value::List(rows) = &node.value else { return mismatch(context, node, key, "a list") };
    let (mut frame, ids) = (Frame::new(&context.label, Notation::Listed), id_count(fields));
    let names: Vec<&str> =
        fields.iter().map(|field| field.name).chain((ids == 1).then_some("tags")).collect();
    for row in rows {
        let given = match &row.value {
            Value::Scalar(..) if ids == 1 => vec![(0, row)],
            Value::List(items) if ids == 2 && items.len() <= MOST_IN_A_LIST => {
                items.iter().enumerate().collect()
            }
            Value::Map(_) => entries(context, row, key, &names).unwrap_or_default(),
            Value::Scalar(..) | Value::List(_) => {
                let (shape, names) =
                    (if ids == 1 { "an id" } else { "a list" }, quote_all(names.iter().copied()));
                context.error(row.line, format!("each row of `{key}` must be {shape} or a map of {names}"));
                continue;
            }
        };
        let tags = given.iter().find(|entry| names.get(entry.0) == Some(&"tags") && !entry.1.is_null());
        let tags = tags.map_or(Some(Vec::new()), |entry| tags_of(context, entry.1, &names));
        if let (Some(cells), Some(tags)) = (cells_of(context, row.line, key, fields, &given), tags) {
            if tags.len().max(frame.columns.len().saturating_sub(names.len())) > limits::TAGS {
                return context.refuse(
                    row.line,
                    format!("the rows have more `tags` than the limit of {}", limits::TAGS),
                );
            }
            let cells = [cells, tags].concat();
            frame.push_named(row.line, &cells);
        }
    }
    Some(frame)
}

/// The cells under `tags`, which stand in for the other columns of a file.
fn tags_of<'n>(context: &mut Context, node: &'n Node, fields: &[&str]) -> Option<Vec<(&'n str, Cell<'n>)>> {
    let Value::Map(entries) = &node.value else {
        return mismatch(context, node, "tags", "a map from names to values");
    };
    let mut seen = std::collections::HashSet::new();
    let tag = |(name, value): &'n (Node, Node)| match (name.scalar().map(str::trim), value.scalar()) {
        (Some(tag), _) if fields.contains(&tag) => {
            context.refuse(name.line, format!("`{tag}` is a field, and no tag; write it beside `id`"))
        }
        (Some(tag), _) if !seen.insert(tag) => {
            context.refuse(name.line, format!("{} is given twice; keep one", quote(tag)))
        }
        (Some(tag), _) if value.is_null() => Some((tag, Cell::Text(""))),
        (Some(tag), Some(text)) => Some((tag, Cell::Text(text.trim()))),
        _ => context.refuse(name.line, "each of `tags` must be a name with one value"),
    };
    entries.iter().map(tag).collect()
}

/// The cells of a row that gives these values for the fields at these positions, unless it has a fault.
fn cells_of<'n>(
    context: &mut Context,
    line: usize,
    key: &str,
    fields: &[Field],
    given: &[(usize, &'n Node)],
) -> Option<Vec<(&'static str, Cell<'n>)>> {
    let (errors_before, mut cells) = (context.error_count(), Vec::with_capacity(given.len()));
    for (position, field) in fields.iter().enumerate() {
        let is_id = field.content == Content::Id;
        match given.iter().find(|entry| entry.0 == position).map(|entry| entry.1) {
            None if field.required && field.name != "id" => {
                context.error(line, format!("a row of `{key}` lacks `{}`", field.name))
            }
            None => {}
            // `null` is an id like any other.
            Some(node) if node.is_null() && (!is_id || field.name == "label") => {
                cells.push((field.name, Cell::Text("")))
            }
            Some(node) => match node.scalar() {
                Some(text) => cells.push((field.name, Cell::Text(text))),
                None => {
                    _ = mismatch::<()>(context, node, field.name, if is_id { "an id" } else { "a number" })
                }
            },
        }
    }
    (context.error_count() == errors_before).then_some(cells)
}

fn rows_schema(fields: &[Field], widest: &[Field]) -> Json {
    let property = |field: &Field| match field.content {
        Content::Number(range) if !field.may_lack => {
            json!({"anyOf": [number_schema(range), {"enum": [null, ""]}]})
        }
        // A word or a negative number may stand for no value or no route.
        Content::Number(_) | Content::Id | Content::Direction => scalar_schema(),
    };
    let mut properties: Map<_, _> =
        widest.iter().map(|field| (field.name.to_owned(), property(field))).collect();
    if id_count(fields) == 1 {
        properties.insert(
            "tags".to_owned(),
            json!({"type": ["object", "null"], "additionalProperties": scalar_schema()}),
        );
    }
    let required: Vec<&str> =
        fields.iter().filter(|field| field.required && field.name != "id").map(|field| field.name).collect();
    let map = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let short = match id_count(fields) {
        1 => scalar_schema(),
        _ => {
            json!({"type": "array", "items": scalar_schema(), "minItems": 2, "maxItems": MOST_IN_A_LIST})
        }
    };
    json!({"type": "array", "items": {"anyOf": [short, map]}})
}
