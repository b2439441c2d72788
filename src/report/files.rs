//! Which report files a folder gets.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::baseline::Changes;
use super::entry::Entry;
use super::file_names::FileNames;
use super::folder::{FileError, Folder};
use super::record::{Row, Settings};
use super::results::Report;
use super::saved::{Archive, RECORDS};
use super::table::Table;
use super::text::counted;
use super::{attachments, columns, csv, geojson, html, markdown, svg};

const DRAWINGS: &str = "drawings";
const CHARTS: &str = "charts";
const MAPS: &str = "geojson";
const SUMMARY: &str = "summary.md";
const PAGE: &str = "report.html";

/// Files to write even if the runs did not ask for them.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub svg: bool,
    pub geojson: bool,
}

struct CsvFile<'a> {
    name: &'static str,
    wanted: bool,
    table: Table<'a>,
}

impl CsvFile<'_> {
    fn signature(&self) -> String {
        // The columns of a comparison depend on its engines, and later releases may add to any table.
        let constant = if self.name == "comparison.csv" { 1 } else { 3 };
        self.table.columns[..constant].join(",")
    }
}

fn csv_files<'a>(report: &'a Report, settings: &[&Settings]) -> [CsvFile<'a>; 16] {
    let assigns = settings.iter().any(|settings| settings.assignments);
    let ranks = settings.iter().any(|settings| settings.alternatives > 0);
    let compares = report.compares_engines() || settings.iter().any(|settings| settings.engines.len() > 1);
    let changes = report.changes.as_ref();
    let any = |has: fn(&Row) -> bool| report.entries.iter().any(|entry| has(&entry.row));
    [
        ("results.csv", true, columns::results(report)),
        ("placements.csv", true, columns::placements(report)),
        ("summary.csv", true, report.summary()),
        ("comparison.csv", compares, columns::comparison(report)),
        ("alternatives.csv", ranks, columns::alternatives(report)),
        ("changes.csv", changes.is_some(), changes.map_or_else(Changes::none, Changes::table)),
        ("loads.csv", assigns, columns::loads(report)),
        ("assignments.csv", assigns, columns::assignments(report)),
        ("closed.csv", any(|row| row.change.is_some()), columns::closed(report)),
        ("groups.csv", any(|row| row.terms.grouped), columns::groups(report)),
        (
            "scenarios.csv",
            any(|row| row.outlook.as_ref().is_some_and(|all| all.across.is_some())),
            columns::scenarios(report),
        ),
        (
            "periods.csv",
            any(|row| row.outlook.as_ref().is_some_and(|all| all.has_periods)),
            columns::periods(report),
        ),
        ("flows.csv", any(|row| !row.flows().is_empty()), columns::flows(report)),
        ("regret.csv", settings.iter().any(|settings| settings.regret), report.regret_table()),
        ("engines.csv", compares, report.engine_table()),
        ("trace.csv", settings.iter().any(|settings| settings.trace), columns::traces(report)),
    ]
    .map(|(name, wanted, table)| CsvFile { name, wanted, table })
}

/// The table of the CSV file with this name.
pub fn table_named<'a>(report: &'a Report, name: &str) -> Option<Table<'a>> {
    csv_files(report, &[]).into_iter().find(|file| file.name == name).map(|file| file.table)
}

/// The files in `folder` that are not as emplace wrote them, and that a run with `settings` would move aside.
pub fn in_the_way(settings: &Settings, folder: &Folder) -> Vec<&'static str> {
    let empty = Report::new(Vec::new(), Vec::new(), Archive::default());
    let tables = csv_files(&empty, &[settings]).into_iter().filter(|file| file.wanted);
    let names = tables.map(|file| file.name).chain([SUMMARY, PAGE, RECORDS]);
    names.filter(|name| folder.join(name).exists() && !folder.is_intact(name)).collect()
}

/// The real path of each data file of the report, with a problem file that reads it.
fn data_files(report: &Report) -> HashMap<PathBuf, &str> {
    let mut named = HashMap::new();
    for Entry { row, .. } in &report.entries {
        let names = row.inputs.iter().flat_map(|inputs| &inputs.data_files);
        named.extend(names.map(|name| (Path::new(&row.file).with_file_name(name), &*row.file)));
    }
    named.into_iter().filter_map(|(path, reader)| Some((path.canonicalize().ok()?, reader))).collect()
}

struct Writer<'a> {
    folder: &'a Folder,
    data_files: HashMap<PathBuf, &'a str>,
    notices: Vec<String>,
    failure: Option<FileError>,
}

/// Writes every report, and returns what the user should be told. After a failure the other files are still tried.
pub fn write_all(report: &Report, folder: &Folder, extras: Extras) -> Result<Vec<String>, FileError> {
    let settings: Vec<&Settings> = report.runs.iter().map(|run| &run.settings).collect();
    let asked = |flag: fn(&Settings) -> bool| settings.iter().copied().any(flag);
    let mut writer = Writer { folder, data_files: data_files(report), notices: Vec::new(), failure: None };
    csv_files(report, &settings).into_iter().for_each(|file| writer.table(file));
    writer.file(SUMMARY, || folder.replace(SUMMARY, |out| markdown::write(report, out)));
    writer.page(report);

    let wanted = extras.svg || asked(|settings| settings.svg);
    let drawings = per_entry(report, |entry| svg::document(report, entry));
    writer.directory((DRAWINGS, "svg", svg::SIGNATURE), wanted.then_some(drawings));
    writer.directory((CHARTS, "svg", svg::SIGNATURE), wanted.then(|| charts(report)));
    let wanted = extras.geojson || asked(|settings| settings.geojson);
    let maps = per_entry(report, |entry| geojson::document(entry, report.detail(entry)));
    let maps = writer.directory((MAPS, "geojson", geojson::SIGNATURE), wanted.then_some(maps));
    if wanted && maps == 0 {
        writer.notices.push("no GeoJSON was written: no placement has longitudes and latitudes".to_owned());
    }
    writer.notices.extend(attachments::tidy(report, folder));
    writer.failure.map_or(Ok(writer.notices), Err)
}

impl Writer<'_> {
    /// The problem file that reads what is now under `name`, if any does.
    fn reader_of(&self, name: &str) -> Option<&str> {
        let real = (!self.data_files.is_empty()).then(|| self.folder.join(name).canonicalize().ok())??;
        self.data_files.get(&real).copied()
    }

    fn file(&mut self, name: &str, replace: impl FnOnce() -> Result<Option<String>, FileError>) {
        let refusal = self.reader_of(name).map(|reader| {
            let cause = io::Error::other(format!("{reader} reads it; choose another --out"));
            FileError::at("write", &self.folder.join(name))(cause)
        });
        match refusal.map_or_else(replace, Err) {
            Ok(notice) => self.notices.extend(notice),
            Err(failure) => self.failure = self.failure.take().or(Some(failure)),
        }
    }

    /// A table that is not wanted is still written, with no rows, over one that an earlier run left.
    fn table(&mut self, file: CsvFile<'_>) {
        let (folder, name, signature) = (self.folder, file.name, file.signature());
        let table = match file.wanted {
            true => file.table,
            false if folder.resembles(name, &signature) && self.reader_of(name).is_none() => {
                Table::new(file.table.columns, std::iter::empty())
            }
            false => return,
        };
        self.file(name, || folder.replace(name, |out| csv::write(table, out)));
    }

    /// The page comes last, so that it never names a file of plans that is not there yet.
    fn page(&mut self, report: &Report) {
        let (folder, mut count) = (self.folder, 0);
        let plans = html::Plans::gather(report, |script| {
            let name = html::plans_file(count);
            self.file(&name, || folder.replace_unsynced(&name, |out| out.write_all(script)));
            count += 1;
        });
        self.file(PAGE, || folder.replace(PAGE, |out| html::write(report, &plans?, out)));
        // No page leads to those of an earlier, larger run any more.
        let stale = (count..).map(html::plans_file).take_while(|name| folder.join(name).exists());
        stale
            .filter(|name| folder.is_intact(name))
            .for_each(|name| _ = std::fs::remove_file(folder.join(&name)));
    }

    /// Writes a file for each document, and returns how many there were.
    fn directory(
        &mut self,
        (directory, extension, signature): (&str, &str, &str),
        documents: Option<impl Iterator<Item = Document>>,
    ) -> usize {
        let (folder, mut written) = (self.folder, FileNames::default());
        for (name, tag, document) in documents.into_iter().flatten() {
            let name = format!("{directory}/{}", written.add(&name, &format!("{tag}.{extension}")));
            self.file(&name, || folder.replace_unsynced(&name, |out| out.write_all(document.as_bytes())));
        }
        let present = self.folder.join(directory).read_dir().into_iter().flatten().flatten();
        let stale = present
            .map(|file| file.file_name().to_string_lossy().into_owned())
            .filter(|name| {
                !written.has(name) && self.folder.resembles(&format!("{directory}/{name}"), signature)
            })
            .count();
        if stale > 0 {
            let (path, files) = (self.folder.join(directory), counted(stale, "file"));
            self.notices.push(format!("{} holds {files} from an earlier run", path.display()));
        }
        written.count()
    }
}

/// A name, what tells it from the others of that name, and the text.
type Document = (String, String, String);

fn per_entry(report: &Report, text: impl Fn(&Entry) -> Option<String>) -> impl Iterator<Item = Document> {
    report.entries.iter().filter_map(move |entry| {
        let engine = if report.compares_engines() { format!(".{}", entry.row.engine) } else { String::new() };
        Some((entry.name.clone(), engine, text(entry)?))
    })
}

/// Those of the page, for a paper or a slide.
fn charts(report: &Report) -> impl Iterator<Item = Document> {
    let name = |title: &str| title.to_lowercase().replace(' ', "-");
    let comparisons = svg::comparisons(report).map(move |(title, chart)| (name(title), String::new(), chart));
    let traced = report.problems().filter(|_| report.is_traced());
    let traces = traced.filter_map(|entries| {
        Some((entries[0].name.clone(), ".trace".to_owned(), svg::trace(report, entries)?))
    });
    let sweeps = report
        .sweeps()
        .filter_map(|sweep| Some((sweep.name().to_owned(), ".sweep".to_owned(), svg::trade_off(&sweep)?)));
    comparisons.chain(traces).chain(sweeps)
}
