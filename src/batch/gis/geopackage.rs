//! Writes layers of points and lines as a GeoPackage.

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, params, params_from_iter};

use super::Written;
use crate::input::Placing;
use crate::model::{Attribute, AttributeKind};
use crate::report::table::Cell;

const SCHEMA: &str = r#"
PRAGMA application_id = 1196444487;
PRAGMA user_version = 10300;
PRAGMA journal_mode = OFF;
BEGIN;
CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id));
CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),
    column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],' ||
        'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]', NULL);
"#;
const UNDEFINED: i32 = -1;
/// The number of a system that has no code.
const CUSTOM: i32 = 100_000;
/// The report's columns that hold words.
const WORDS: [&str; 7] = ["period", "site", "demand", "role", "label", "group", "nearest_site"];

pub struct GeoPackage {
    database: Connection,
    system: i32,
}

pub struct Layer<'a> {
    pub name: &'static str,
    pub shape: &'static str,
    /// The report's columns, and then the user's own.
    pub columns: &'a [String],
    pub own: &'a [Attribute],
}

/// Its row among the user's, its vertices if it has any, and the report's cells.
pub type Feature<'a> = (usize, Option<Vec<[f64; 2]>>, Vec<Cell<'a>>);

impl GeoPackage {
    pub fn create(path: &Path, placing: &Placing) -> Result<Self, Box<dyn Error>> {
        let database = Connection::open(path)?;
        database.execute_batch(SCHEMA)?;
        let Some(crs) = &placing.crs else { return Ok(Self { database, system: UNDEFINED }) };
        let (authority, system) = crs.code().unwrap_or(("NONE", CUSTOM));
        let insert = "INSERT OR IGNORE INTO gpkg_spatial_ref_sys VALUES (?1, ?2, ?3, ?2, ?4, NULL)";
        database.execute(insert, params![crs.name, system, authority, crs.well_known_text()])?;
        Ok(Self { database, system })
    }

    pub fn add<'a>(&mut self, layer: &Layer, features: impl Iterator<Item = Feature<'a>>) -> Written {
        let Layer { name, shape, columns, own } = *layer;
        let ours = columns.iter().map(|column| {
            (
                &**column,
                if WORDS.contains(&&**column) {
                    "TEXT"
                } else if column == "points" {
                    "INTEGER"
                } else {
                    "REAL"
                },
            )
        });
        let theirs = own.iter().map(|attribute| match attribute.kind {
            AttributeKind::Text => (&*attribute.name, "TEXT"),
            AttributeKind::Whole => (&*attribute.name, "INTEGER"),
            AttributeKind::Real => (&*attribute.name, "REAL"),
        });
        let (mut taken, mut declared) = (HashSet::from(["fid", "geom"].map(str::to_owned)), String::new());
        for (column, kind) in ours.chain(theirs) {
            let mut column = column.to_owned();
            while !taken.insert(column.to_lowercase()) {
                column += "_input";
            }
            declared += &format!(", \"{}\" {kind}", column.replace('"', "\"\""));
        }
        let create = format!(
            "CREATE TABLE {name} (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom {shape}{declared})"
        );
        self.database.execute(&create, [])?;
        let mut insert = self.database.prepare(&format!(
            "INSERT INTO {name} VALUES (NULL, ?{})",
            ", ?".repeat(columns.len() + own.len())
        ))?;
        let (texts, mut extent): (Vec<Vec<&str>>, _) =
            (own.iter().map(|attribute| attribute.cells().collect()).collect(), None);
        for (row, vertices, cells) in features {
            for &[x, y] in vertices.iter().flatten() {
                let [west, south, east, north]: [f64; 4] = extent.unwrap_or([x, y, x, y]);
                extent = Some([west.min(x), south.min(y), east.max(x), north.max(y)]);
            }
            let ours = cells.into_iter().map(|cell| match cell {
                Cell::Empty => Value::Null,
                Cell::Text(text) => Value::Text(text.into_owned()),
                Cell::Number(number) | Cell::Share(number) | Cell::Seconds(number) => Value::Real(number),
            });
            // SQLite turns the text in a column of numbers into those.
            let theirs =
                texts.iter().map(|cells| Some(cells[row].to_owned()).filter(|text| !text.is_empty()).into());
            let geometry = vertices.map(|vertices| blob(self.system, &vertices)).into();
            insert.execute(params_from_iter([geometry].into_iter().chain(ours).chain(theirs)))?;
        }
        let [west, south, east, north] = [0, 1, 2, 3].map(|side| extent.map(|extent| extent[side]));
        self.database.execute(
            "INSERT INTO gpkg_contents (table_name, data_type, identifier, min_x, min_y, max_x, max_y, srs_id) \
             VALUES (?1, 'features', ?1, ?2, ?3, ?4, ?5, ?6)",
            params![name, west, south, east, north, self.system],
        )?;
        self.database.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)",
            params![name, shape, self.system],
        )?;
        Ok(())
    }

    pub fn finish(self) -> Written {
        self.database.execute_batch("COMMIT")?;
        Ok(self.database.close().map_err(|failure| failure.1)?)
    }
}

/// The standard's header with no envelope, and then a point or a line in well-known binary. All is little-endian.
fn blob(system: i32, vertices: &[[f64; 2]]) -> Vec<u8> {
    let kind: &[u32] = if vertices.len() == 1 { &[1] } else { &[2, vertices.len() as u32] };
    let mut bytes = [&b"GP\0\x01"[..], &system.to_le_bytes(), &[1]].concat();
    bytes.extend(kind.iter().flat_map(|number| number.to_le_bytes()));
    bytes.extend(vertices.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    bytes
}
