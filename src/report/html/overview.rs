//! The part of the page that needs no script: counts, what needs attention, totals and charts.

use std::collections::HashSet;

use minijinja::{Value, context};

use super::templates::{message, remarks, table, trusted};
use crate::model::number::rank;
use crate::report::results::Report;
use crate::report::summary::{Concern, Finding, STATUSES};
use crate::report::svg;
use crate::report::text::{clipped, counted, duration};

const MOST_FINDINGS: usize = 100;
const EXPLANATION_LETTERS: usize = 1000;
const MOST_CHANGES: usize = 100;
const MOST_SWEEPS: usize = 24;
const MOST_TRACES: usize = 4;

/// What `page.html` is filled with.
pub fn of(report: &Report) -> Value {
    let findings = &report.findings();
    let sweeps = report.sweeps().count();
    let engines: Vec<&str> = report.engines.iter().map(|engine| engine.name()).collect();
    let changes = report.changes.as_ref().map(|changes| {
        context! { headline => changes.headline(), table => table(changes.notable(), MOST_CHANGES) }
    });
    context! {
        title => match &report.entries[..] {
            [only] => only.name.clone(),
            _ => format!("emplace: {}", report.headline()),
        },
        home => home(report),
        sentence => report.entries.first().filter(|_| report.entries.len() == 1).map(|only| only.row.sentence()),
        style => trusted(include_str!("page.css")),
        problems => counted(report.problems().count(), "problem"),
        engines => engines.join(", "),
        time => duration(report.entries.iter().map(|entry| entry.row.seconds).sum()),
        tiles => tiles(report, findings),
        verdicts => report.verdict_counts().into_iter().map(|(count, name)| context! { count, name }).collect::<Value>(),
        runs => counted(report.entries.len(), "run"),
        notes => report.notes.iter().map(|note| message(note)).collect::<Value>(),
        remarks => remarks(&report.remarks()),
        findings => findings.iter().take(MOST_FINDINGS).map(item).collect::<Value>(),
        finding_count => findings.len(),
        unlisted_findings => findings.len().saturating_sub(MOST_FINDINGS),
        changes,
        standings => table(report.engine_table(), usize::MAX),
        totals => (report.entries.len() > 1).then(|| table(report.summary(), usize::MAX)),
        charts => charts(report),
        uncharted_sweeps => sweeps.saturating_sub(MOST_SWEEPS),
    }
}

/// The view that the page opens on: the plan or the sweep, if the run has only one and nothing else to tell.
fn home(report: &Report) -> &'static str {
    match &report.entries[..] {
        _ if !report.notes.is_empty() || report.changes.is_some() || report.compares_engines() => "batch",
        [_] => "row-0",
        [first, .., last] if first.row.file == last.row.file && first.row.sweep.is_some() => "sweep-0",
        _ => "batch",
    }
}

/// Gravest first.
fn tiles(report: &Report, findings: &[Finding]) -> Value {
    let concern = Concern::MissedExpectation;
    let count = findings.iter().filter(|finding| finding.concern == concern).count();
    let missed = context! { count, name => concern.name(), class => "error", filter => "check=fail" };
    let [optimal, infeasible, feasible, unknown, error] = STATUSES.map(|status| {
        context! { count => report.count_of(status), name => status.name(), class => status.name(), filter => format!("status={status}") }
    });
    Value::from_iter([error, missed, optimal, infeasible, feasible, unknown])
}

fn item(finding: &Finding) -> Value {
    context! {
        class => if finding.concern == Concern::Unproved { "feasible" } else { "error" },
        concern => finding.concern.name(),
        row => finding.index,
        subject => &finding.subject,
        explanation => message(&clipped(&finding.explanation, EXPLANATION_LETTERS)),
    }
}

fn charts(report: &Report) -> Vec<Value> {
    let comparisons =
        svg::comparisons(report).map(|(title, svg)| context! { title, link => "", svg => trusted(svg) });
    let traces = slowest_traced(report).into_iter().filter_map(|row| {
        let (title, link) = (
            format!("Value and bound: {}", report.entries[row].name),
            format!("#row-{}", report.strongest_of(row)),
        );
        Some(context! { title, link, svg => trusted(svg::trace(report, report.problem_of(row))?) })
    });
    let sweeps = report.sweeps().take(MOST_SWEEPS).filter_map(|sweep| {
        let (title, link) = (format!("Trade-off: {}", sweep.name()), format!("#sweep-{}", sweep.first));
        Some(context! { title, link, svg => trusted(svg::trade_off(&sweep)?) })
    });
    comparisons.chain(traces).chain(sweeps).collect()
}

/// The slowest row of each of the slowest problems. The others have their traces with their plans.
fn slowest_traced(report: &Report) -> Vec<usize> {
    let mut rows: Vec<usize> =
        if report.is_traced() { (0..report.entries.len()).collect() } else { Vec::new() };
    rows.sort_by_cached_key(|&one| rank(-report.entries[one].row.seconds));
    let mut seen = HashSet::new();
    rows.into_iter().filter(|&row| seen.insert(&report.entries[row].name)).take(MOST_TRACES).collect()
}
