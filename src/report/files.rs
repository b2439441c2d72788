//! Which report files a folder gets.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use super::record::Settings;
use super::table::Table;
use super::text::counted;
use super::{Changes, Entry, FileError, Folder, Report, columns, csv, geojson, html, markdown, svg};

const DRAWINGS: &str = "drawings";
const MAPS: &str = "geojson";

/// Files to write even if the runs did not ask for them.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub svg: bool,
    pub geojson: bool,
}

struct Writer<'a> {
    folder: &'a Folder,
    notices: Vec<String>,
    failure: Option<FileError>,
}

/// Writes every report, and returns what the user should be told. After a failure the other files are
/// still tried, since on a full disk the smaller ones may fit.
pub fn write_all(report: &Report, folder: &Folder, extras: Extras) -> Result<Vec<String>, FileError> {
    let asked = |flag: fn(&Settings) -> bool| report.runs.iter().any(|run| flag(&run.settings));
    let assigns = asked(|settings| settings.assignments);
    let mut writer = Writer { folder, notices: Vec::new(), failure: None };
    writer.table("results.csv", true, columns::results(report));
    writer.table("placements.csv", true, columns::placements(report));
    writer.table("summary.csv", true, report.summary());
    writer.table("comparison.csv", report.compares_engines(), columns::comparison(report));
    writer.table(
        "alternatives.csv",
        asked(|settings| settings.alternatives > 0),
        columns::alternatives(report),
    );
    let changes = report.changes.as_ref();
    writer.table("changes.csv", changes.is_some(), changes.map_or_else(Changes::none, Changes::table));
    writer.file("summary.md", markdown::SIGNATURE, |out| markdown::write(report, out));
    writer.file("report.html", html::SIGNATURE, |out| html::write(report, out));
    writer.table("loads.csv", assigns, columns::loads(report));
    writer.table("assignments.csv", assigns, columns::assignments(report));

    let wanted = extras.svg || asked(|settings| settings.svg);
    writer.per_entry(report, wanted, (DRAWINGS, "svg", svg::SIGNATURE), |entry| {
        svg::document(entry, &report.detail(entry))
    });
    let wanted = extras.geojson || asked(|settings| settings.geojson);
    let maps = writer.per_entry(report, wanted, (MAPS, "geojson", geojson::SIGNATURE), |entry| {
        geojson::document(entry, &report.detail(entry))
    });
    if wanted && maps == 0 {
        writer.notices.push("no GeoJSON was written: no placement has longitudes and latitudes".to_owned());
    }
    writer.failure.map_or(Ok(writer.notices), Err)
}

impl Writer<'_> {
    fn file(
        &mut self,
        name: &str,
        signature: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) {
        match self.folder.replace(name, signature, fill) {
            Ok(notice) => self.notices.extend(notice),
            Err(failure) => self.failure = self.failure.take().or(Some(failure)),
        }
    }

    /// A table that is not `wanted` is still written, with no rows, over one that an earlier run left.
    fn table(&mut self, name: &str, wanted: bool, table: Table<'_>) {
        // The columns of a comparison depend on its engines, and later releases may add to any table.
        let constant = if name == "comparison.csv" { 1 } else { 3 };
        let signature = table.columns[..constant].join(",");
        if wanted {
            self.file(name, &signature, |out| csv::write(table, out));
        } else if self.folder.holds_ours(name, &signature) {
            self.file(name, &signature, |out| csv::write(Table::new(table.columns, std::iter::empty()), out));
        }
    }

    /// Writes a file for each entry that has a `document`, and returns how many did.
    fn per_entry(
        &mut self,
        report: &Report,
        wanted: bool,
        (directory, extension, signature): (&str, &str, &str),
        document: impl Fn(&Entry) -> Option<String>,
    ) -> usize {
        let mut written = HashSet::new();
        for entry in report.entries.iter().filter(|_| wanted) {
            let Some(document) = document(entry) else { continue };
            let engine =
                if report.compares_engines() { format!(".{}", entry.row.engine) } else { String::new() };
            let stem = format!("{directory}/{}{engine}", file_stem(&entry.name));
            let mut name = format!("{stem}.{extension}");
            // Some file systems ignore letter case.
            if written.contains(&name.to_lowercase()) {
                name = format!("{stem}~{}.{extension}", written.len());
            }
            self.file(&name, signature, |out| out.write_all(document.as_bytes()));
            written.insert(name.to_lowercase());
        }
        let present = self.folder.join(directory).read_dir().into_iter().flatten().flatten();
        let stale = present
            .map(|file| format!("{directory}/{}", file.file_name().to_string_lossy()))
            .filter(|name| !written.contains(&name.to_lowercase()) && self.folder.holds_ours(name, signature))
            .count();
        if stale > 0 {
            let (path, files) = (self.folder.join(directory), counted(stale, "file"));
            self.notices.push(format!("{} holds {files} from an earlier run", path.display()));
        }
        written.len()
    }
}

/// A problem's name as a file name that stays in its folder and is short enough for any file system.
fn file_stem(name: &str) -> String {
    let safe = |character: char| character.is_alphanumeric() || "-_.=,[]".contains(character);
    let stem: String = name.chars().map(|character| if safe(character) { character } else { '_' }).collect();
    let start = (stem.len().saturating_sub(180)..).find(|&at| stem.is_char_boundary(at)).unwrap_or(0);
    let stem = &stem[start..];
    if stem.starts_with(char::is_alphanumeric) { stem.to_owned() } else { format!("_{stem}") }
}
