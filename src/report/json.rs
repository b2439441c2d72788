//! The report as one JSON document, for scripts. Its keys are the columns of the CSV files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;

use serde::{Serialize, Serializer};

use super::columns;
use super::entry::Entry;
use super::record::Number;
use super::results::Report;
use super::table::{Cell, Table};

/// An array that is written as its items are made.
pub struct Stream<Items>(RefCell<Items>);

impl<Items> Stream<Items> {
    pub fn of(items: Items) -> Self {
        Self(RefCell::new(items))
    }
}

impl<Items: Iterator<Item: Serialize>> Serialize for Stream<Items> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// A row of a table, keyed by its columns.
pub struct Object<'a>(Rc<[String]>, Vec<Cell<'a>>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(&self.1))
    }
}

pub fn objects(table: Table<'_>) -> impl Iterator<Item = Object<'_>> {
    let columns: Rc<[String]> = table.columns.into();
    table.rows.map(move |cells| Object(columns.clone(), cells))
}

#[derive(Serialize)]
struct Alternative<'a> {
    value: Number,
    then_value: Option<Number>,
    sites: &'a [String],
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    columns: Object<'a>,
    sites: &'a [String],
    new_sites: Vec<&'a String>,
    closed_sites: &'a [String],
    labels: BTreeMap<&'a String, &'a String>,
    sentence: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scenarios: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    periods: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flows: Vec<Object<'a>>,
    /// The period that opens each new site.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    schedule: BTreeMap<&'a String, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alternatives: Option<Vec<Alternative<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    loads: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assignments: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trace: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Document<'a, Answers> {
    version: u32,
    results: Answers,
    summary: Vec<Object<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Vec<Object<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engines: Option<Vec<Object<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Object<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    regret: Option<Vec<Object<'a>>>,
    notes: &'a [String],
}

fn answer<'a>(report: &'a Report, index: usize, columns: Object<'a>) -> Answer<'a> {
    let entry @ Entry { row, .. } = &report.entries[index];
    let assigns = report.runs.iter().any(|run| run.settings.assignments);
    let detail = if assigns { report.detail(entry) } else { Default::default() };
    let trace = if report.is_traced() { report.detail(entry).trace } else { Vec::new() };
    let alternative = |(_, value, then_value, sites)| Alternative { value, then_value, sites };
    Answer {
        columns,
        sites: &row.sites,
        new_sites: row.new_sites().collect(),
        closed_sites: row.closed(),
        labels: row.labels.iter().map(|(id, label)| (id, label)).collect(),
        sentence: entry.sentence_among(report.problem_of(index)),
        groups: objects(columns::group_table(report.groups(entry))).collect(),
        scenarios: objects(row.scenario_table()).collect(),
        periods: objects(row.period_table()).collect(),
        flows: objects(columns::flow_table(row)).collect(),
        schedule: row
            .sites
            .iter()
            .enumerate()
            .filter_map(|(at, site)| Some((site, row.period_of(at)?)))
            .collect(),
        alternatives: row.alternatives.as_ref().map(|all| all.placements().map(alternative).collect()),
        loads: objects(columns::load_table(row, detail.loads)).collect(),
        assignments: objects(columns::assignment_table(row, detail.assignments)).collect(),
        trace: objects(columns::trace_table(trace)).collect(),
    }
}

pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let rows = objects(columns::results(report)).enumerate();
    let document = Document {
        version: 1,
        results: Stream::of(rows.map(|(index, columns)| answer(report, index, columns))),
        summary: objects(report.summary()).collect(),
        comparison: report.compares_engines().then(|| objects(columns::comparison(report)).collect()),
        engines: report.compares_engines().then(|| objects(report.engine_table()).collect()),
        changes: report.changes.as_ref().map(|changes| objects(changes.table()).collect()),
        regret: report.has_regrets().then(|| objects(report.regret_table()).collect()),
        notes: &report.notes,
    };
    serde_json::to_writer_pretty(&mut out, &document)?;
    writeln!(out)
}
