//! Answers in memory. Their tables and drawings are those of a report, and are made only when asked for.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::value::{RawValue, to_raw_value};

use super::{Fact, Facts, Failure, GoOn};
use crate::batch::attend::{attend, attend_with_flag};
use crate::batch::sweep::Answer;
use crate::batch::{self, certificate};
use crate::report::record::{Row, Run, Settings};
use crate::report::saved::Archive;
use crate::report::table::{Cell, Table};
use crate::report::{self, Extras, Folder, Report};

/// An answer for each setting.
pub struct Solved(Arc<Shared>);

struct Shared {
    run: Run,
    answers: Vec<Answer>,
    report: OnceLock<Result<Mutex<Report>, String>>,
}

impl Solved {
    pub(super) fn new(answers: Vec<Answer>, settings: Settings) -> Self {
        Self(Arc::new(Shared { run: Run::of(settings, 1), answers, report: OnceLock::new() }))
    }

    pub fn answers(&self) -> Vec<Facts> {
        let facts = |Answer { row, outcome, .. }: &Answer| {
            vec![
                ("status", Fact::text(Some(row.status))),
                ("value", Fact::number(outcome.value)),
                ("then_value", Fact::number(outcome.then_value)),
                ("bound", Fact::number(outcome.bound)),
                ("gap", Fact::number(outcome.gap())),
                ("seconds", Fact::Number(row.seconds)),
                ("message", Fact::Text(row.message.clone())),
                ("warnings", Fact::List(row.warnings.clone())),
                ("sites", Fact::List(row.sites.clone())),
                ("new_sites", Fact::List(row.new_sites().cloned().collect())),
                ("closed_sites", Fact::List(row.closed().to_vec())),
            ]
        };
        self.0.answers.iter().map(facts).collect()
    }

    /// The columns of a report's file, such as `results.csv`.
    pub fn table(&self, name: String, go_on: GoOn) -> Result<Vec<(String, Vec<Fact>)>, Failure> {
        self.with_report(go_on, move |report| {
            report::table_named(report, &name).map(by_column).unwrap_or_default()
        })
    }

    /// The answer to one setting in words, and its drawing as SVG if it has one.
    pub fn view(&self, step: usize, go_on: GoOn) -> Result<(String, Option<String>), Failure> {
        self.with_report(go_on, move |report| {
            let view = |entry: &report::Entry| (entry.row.sentence(), report::drawing_of(report, entry));
            report.entries.get(step).map(view).unwrap_or_default()
        })
    }

    /// Writes the records and every report as `emplace solve --assignments` does, and returns what it would warn of.
    pub fn write(
        &self,
        folder: &Path,
        [svg, geojson, certificate, geopackage]: [bool; 4],
        go_on: GoOn,
    ) -> Result<Vec<String>, Failure> {
        let (shared, path) = (Arc::clone(&self.0), folder.to_owned());
        let write = move |dropped| -> Result<_, Box<dyn std::error::Error>> {
            let (mut run, folder) =
                (shared.run.clone(), Folder::open(&path).map_err(|cause| cause.to_string())?);
            (run.settings.certificate, run.settings.geopackage) = (certificate, geopackage);
            let (mut records, mut lacking) = (shared.records()?, Vec::new());
            for ((row, _), answer) in records.iter_mut().zip(&shared.answers) {
                #[cfg(feature = "gis")]
                if geopackage {
                    let known = row.warnings.len();
                    *row = batch::gis::add(row.clone(), answer, &path);
                    lacking.extend_from_slice(&row.warnings[known..]);
                }
                if certificate && row.status.is_proof() {
                    *row = certificate::add(
                        row.clone(),
                        answer,
                        &path,
                        run.settings.time_limit(),
                        Arc::clone(&dropped),
                    );
                    lacking.extend(row.certificate.is_none().then(|| row.message.clone()));
                }
            }
            let saved = batch::save(run, records, &folder).and_then(|(report, moved)| {
                Ok([lacking, moved, report::write_all(&report, &folder, Extras { svg, geojson })?].concat())
            });
            Ok(saved.map_err(|cause| cause.to_string())?)
        };
        attend_with_flag(go_on, move |dropped| {
            write(dropped).map_err(|cause| Failure::System(cause.to_string()))
        })?
    }

    fn with_report<T: Send + 'static>(
        &self,
        go_on: GoOn,
        read: impl FnOnce(&Report) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let shared = Arc::clone(&self.0);
        attend(go_on, move || {
            let report = shared
                .report
                .get_or_init(|| shared.report().map(Mutex::new).map_err(|cause| cause.to_string()));
            let report = report.as_ref().map_err(|cause| Failure::System(cause.clone()))?;
            Ok(read(&report.lock().unwrap_or_else(PoisonError::into_inner)))
        })?
    }
}

impl Shared {
    fn records(&self) -> serde_json::Result<Vec<(Row, Box<RawValue>)>> {
        let record = |answer: &Answer| {
            let (row, detail) = answer.record(&self.run.settings);
            Ok((row, to_raw_value(&detail)?))
        };
        self.answers.iter().map(record).collect()
    }

    fn report(&self) -> std::io::Result<Report> {
        let (archive, rows) = Archive::in_memory(self.records()?)?;
        Ok(Report::new(vec![self.run.clone()], rows, archive))
    }
}

fn by_column(table: Table) -> Vec<(String, Vec<Fact>)> {
    let mut columns: Vec<_> = table.columns.into_iter().map(|name| (name, Vec::new())).collect();
    for row in table.rows {
        for ((_, column), cell) in columns.iter_mut().zip(row) {
            column.push(match cell {
                Cell::Empty => Fact::Unknown,
                Cell::Text(text) => Fact::Text(text.into_owned()),
                Cell::Number(number) | Cell::Share(number) | Cell::Seconds(number) => Fact::Number(number),
            });
        }
    }
    columns
}
