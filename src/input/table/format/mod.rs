//! The formats of table files. Each is one file with a reader, and an entry in `FORMATS`.

#[cfg(feature = "gis")]
mod archive;
mod csv;
#[cfg(feature = "gis")]
mod dbf;
mod features;
mod geojson;
#[cfg(feature = "gis")]
mod geopackage;
#[cfg(feature = "gis")]
mod georeference;
#[cfg(feature = "gis")]
mod geotiff;
mod memory;
#[cfg(feature = "gis")]
mod ods;
#[cfg(feature = "gis")]
mod osm;
#[cfg(feature = "gis")]
mod osm_shapes;
#[cfg(feature = "gis")]
mod shapefile;
#[cfg(feature = "gis")]
mod sheet;
#[cfg(feature = "gis")]
mod well_known;
mod wkt;
#[cfg(feature = "gis")]
mod workbook;

#[cfg(feature = "gis")]
pub use archive::Archive;
pub use memory::shape_of_binary;

use super::{Column, Frame, Header, header_key};
use crate::input::context::Context;
use crate::input::error::{counted, quote};
use crate::input::file::{DataFile, FileOptions};

struct Format {
    name: &'static str,
    recognises: fn(&DataFile) -> bool,
    /// Only a format that has its header among its rows needs to be told what kind to look for.
    read: fn(&mut Context, DataFile, Header) -> Option<Frame>,
    /// The key that chooses among the tables of one file.
    part: Option<&'static str>,
}

#[cfg(not(feature = "gis"))]
pub const NEEDS_GIS: &str = "this build cannot read it; install emplace with its default feature `gis`";

/// A reader that only the feature `gis` has.
macro_rules! gis {
    ($read:path) => {{
        #[cfg(feature = "gis")]
        let read = $read;
        #[cfg(not(feature = "gis"))]
        let read =
            |context: &mut Context, file: DataFile, _: Header| context.refuse_in(&file.label, 0, NEEDS_GIS);
        read
    }};
}

/// The first to recognise a file reads it. CSV goes by many extensions, `.xls` among them.
const FORMATS: [Format; 9] = [
    Format { name: "in memory", recognises: |file| file.data.is_some(), read: memory::read, part: None },
    Format {
        name: "a workbook",
        recognises: |file| matches!(&*file.extension, "xlsx" | "xlsm" | "xls" | "ods") && file.is_packed(),
        read: gis!(workbook::read),
        part: Some("sheet"),
    },
    Format {
        name: "a Shapefile",
        recognises: |file| file.extension == "shp",
        read: gis!(shapefile::read),
        part: Some("layer"),
    },
    Format {
        name: "a zip",
        recognises: |file| file.extension == "zip",
        read: gis!(shapefile::read_zip),
        part: Some("layer"),
    },
    Format {
        name: "a GeoPackage",
        recognises: |file| file.extension == "gpkg",
        read: gis!(geopackage::read),
        part: Some("layer"),
    },
    Format {
        name: "a GeoTIFF",
        recognises: |file| matches!(&*file.extension, "tif" | "tiff" | "geotiff"),
        read: gis!(geotiff::read),
        part: Some("band"),
    },
    Format {
        name: "OpenStreetMap's",
        recognises: |file| {
            [".osm", ".pbf", ".osm.gz", ".osm.xml", ".osm.bz2"]
                .iter()
                .any(|end| file.label.to_lowercase().ends_with(end))
        },
        read: gis!(osm::read),
        part: None,
    },
    Format {
        name: "GeoJSON",
        recognises: |file| matches!(&*file.extension, "geojson" | "json") || file.is_json(),
        read: geojson::read,
        part: None,
    },
    Format { name: "CSV", recognises: |_| true, read: csv::read, part: None },
];

/// Whether a word that could be an id ends as the name of a table file does.
pub fn is_table_path(text: &str) -> bool {
    const EXTENSIONS: &str =
        "csv tsv txt xlsx xlsm xls ods shp zip gpkg tif tiff geojson json osm pbf gz bz2 xml";
    let extension = text.trim().rsplit_once('.').map_or("", |parts| parts.1);
    EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

/// The rows of a file that pass its `where`.
pub fn read(context: &mut Context, file: DataFile, header: Header) -> Option<Frame> {
    let format = FORMATS.iter().find(|format| (format.recognises)(&file))?;
    let FileOptions { sheet, layer, band, crs, condition, .. } = file.options.clone();
    for (key, owner, is_given) in [
        ("sheet", "workbooks", sheet.is_some()),
        ("layer", "GeoPackages and zipped Shapefiles", layer.is_some()),
        ("band", "rasters", band.is_some()),
    ] {
        if is_given && format.part != Some(key) {
            return context.refuse(
                file.named_on,
                format!("`{key}` is for {owner}, but {} is {}", file.label, format.name),
            );
        }
    }
    let mut frame = (format.read)(context, file, header)?;
    frame.drop_notes(context);
    if let Some(condition) = condition.filter(|_| !frame.is_filtered) {
        let matches = condition.matches(context, &frame)?;
        // A stray delimiter shifts a row's cells, which must not pass for a failed test.
        for row in (0..frame.len()).filter(|&row| !matches[row] && frame.header.cells > 0) {
            frame.fits(context, row, frame.header.cells as usize);
        }
        frame.retain(&matches);
        frame.is_filtered = true;
        for column in &mut frame.columns {
            column.is_tested =
                condition.clauses.iter().any(|clause| header_key(&clause.column) == header_key(&column.name));
        }
        context.note(
            frame.origin.label(),
            format!("`where` keeps {} of {}", frame.len(), counted(matches.len(), "row")),
        );
    }
    let rows = frame.len();
    for column in frame.columns.iter_mut().filter(|column| context.stated.ignores(&column.name)) {
        *column = Column::blank("", rows);
    }
    if frame.shapes.is_none() && matches!(header, Header::Naming(_)) {
        wkt::take_shapes(context, &mut frame)?;
    }
    if let Some(crs) = crs.as_ref().or(frame.declared_crs.as_ref()) {
        context.note(frame.origin.label(), format!("coordinates in {}", quote(&crs.name)));
    }
    frame.stated_crs = crs;
    Some(frame)
}

/// The position among `names` of the sheet or layer that `key` chooses, which a file with only one need not.
#[cfg(feature = "gis")]
fn choose(key: &str, choice: Option<&str>, names: &[&str]) -> Result<usize, String> {
    use crate::input::error::quote_all;
    let all = quote_all(names.iter().copied());
    match (choice, names) {
        (_, []) => Err(format!("the file has no {key} that holds a table")),
        (None, [_]) => Ok(0),
        (None, _) => Err(format!("the file has the {key}s {all}; choose one with `{key}`")),
        (Some(choice), _) => (names.iter().position(|&name| name == choice))
            .or_else(|| names.iter().position(|name| header_key(name) == header_key(choice)))
            .ok_or_else(|| format!("there is no {key} {} among {all}", quote(choice))),
    }
}

/// Without `layer`, a layer whose name marks it as the only one of the kind that is sought will do.
#[cfg(feature = "gis")]
fn choose_layer(context: &mut Context, file: &DataFile, names: &[&str]) -> Result<usize, String> {
    let FileOptions { layer, layer_words, .. } = &file.options;
    let is_likely = |name: &&&str| {
        name.to_lowercase().split(['_', '-', ' ', '/']).any(|word| layer_words.contains(&word))
    };
    let choice = match (layer, &names.iter().filter(is_likely).collect::<Vec<_>>()[..]) {
        (None, &[&likely]) if names.len() > 1 => {
            context.reading(&file.label, format!("the layer is {}", quote(likely)));
            Some(likely)
        }
        _ => layer.as_deref().map(|name| name.trim_end_matches(".shp")),
    };
    choose("layer", choice, names)
}

/// The result of reading `label` with another crate's parser, which a corrupt file may make panic.
#[cfg(feature = "gis")]
fn parsed<T>(
    context: &mut Context,
    label: &str,
    parse: impl FnOnce(&mut Context) -> Result<T, String>,
) -> Option<T> {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(context)));
    let result = result.unwrap_or_else(|_| Err(corrupt("it cannot be parsed")));
    result.map_err(|cause| context.error_in(label, 0, cause)).ok()
}

#[cfg(feature = "gis")]
fn corrupt(cause: impl std::fmt::Display) -> String {
    format!("the file is truncated or corrupt: {cause}")
}

/// A stored number in full, with the mark by which the file's text is read.
#[cfg(feature = "gis")]
fn spelt(number: f64, decimal: crate::input::number::Decimal) -> String {
    let text = number.to_string();
    if decimal == crate::input::number::Decimal::Comma { text.replace('.', ",") } else { text }
}
