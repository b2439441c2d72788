//! A report for the terminal: a short table, or for a single problem its answer in full.

use std::io::{self, Write};
use std::path::Path;

use console::{Alignment, Style, measure_text_width, pad_str, style};

use super::{board, output};

use crate::model::Status;
use crate::report::table::Table;
use crate::report::text::{abridged, duration, printable};
use crate::report::{Concern, Entry, Finding, Report, group_table, overview, readable_answer};

const MOST_ROWS: usize = 40;
const MOST_DIAGNOSTICS: usize = 20;
const MOST_LEFT_OUT: usize = 5;
const MOST_LETTERS: usize = 120;

/// `folder` is where the reports were written, if they were.
pub fn print_report(report: &Report, folder: Option<&Path>, out: &mut dyn Write) -> io::Result<()> {
    match &report.entries[..] {
        [only] => print_one(report, only, out)?,
        entries if entries.len() <= MOST_ROWS * report.engines.len() => {
            print_table(overview(report), out)?;
            print_reasons(report, out)?;
            print_sweeps(report, out)?;
        }
        _ => print_table(report.summary(), out)?,
    }
    print_table(report.engine_table(), out)?;
    if let [first, _, ..] = &report.entries[..]
        && first.name == report.entries[report.entries.len() - 1].name
        && let Some(drawing) = report.detail(first).drawing
    {
        board::print(&drawing, out)?;
    }
    if let Some(changes) = &report.changes {
        print_table(changes.notable(), out)?;
        writeln!(out, "{}.", changes.headline())?;
    }
    let place =
        folder.map(|folder| format!(" Reports are in {}", folder.join("").display())).unwrap_or_default();
    writeln!(out, "{}.{}", report.headline(), printable(&place))
}

/// Why each infeasible problem is so, since a table has no room for that.
fn print_reasons(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let infeasible = report
        .problems()
        .filter_map(|entries| entries.iter().find(|entry| entry.row.status == Status::Infeasible));
    print_lines(infeasible.map(|entry| format!("{} is infeasible: {}", entry.name, entry.row.message)), out)
}

fn print_sweeps(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    print_lines(
        report.sweeps().filter_map(|sweep| Some(format!("{}: {}", sweep.name(), sweep.common_sites()?))),
        out,
    )?;
    print_table(report.regret_table(), out)
}

fn print_lines(lines: impl Iterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    let lines: String = lines.map(|line| printable(&line).into_owned() + "\n").collect();
    if lines.is_empty() { Ok(()) } else { writeln!(out, "{lines}") }
}

fn print_one(report: &Report, entry: &Entry, out: &mut dyn Write) -> io::Result<()> {
    let row = &entry.row;
    let objective = row.objective.map(|objective| format!("{objective}, ")).unwrap_or_default();
    let answer = tone(row.status.name()).apply_to(readable_answer(row));
    let engine = row.answered_by.map(|engine| format!(" by {engine}")).unwrap_or_default();
    let (name, time) = (style(printable(&entry.name)).bold(), duration(row.seconds));
    writeln!(out, "{name}: {objective}{answer}{engine} in {time}\n")?;
    let mut detail = report.detail(entry);
    detail.drawing.iter().try_for_each(|drawing| board::print(drawing, out))?;
    if row.value.is_some() {
        writeln!(out, "{}.\n", printable(&row.sentence()))?;
    }
    print_facts(&row.facts(), out)?;
    if report.runs.iter().any(|run| run.settings.assignments) {
        print_table(row.site_table(&detail), out)?;
        let unlisted = detail
            .left_out
            .len()
            .saturating_sub(MOST_LEFT_OUT)
            .saturating_add(detail.more_left_out.unwrap_or(0));
        detail.left_out.truncate(MOST_LEFT_OUT);
        print_table(row.left_out_table(&detail), out)?;
        if unlisted > 0 {
            writeln!(out, "assignments.csv has {unlisted} more of those left out.\n")?;
        }
    }
    print_table(row.period_table(), out)?;
    print_table(row.scenario_table(), out)?;
    print_table(group_table(detail.groups), out)?;
    print_table(row.ranking_table(), out)
}

/// Labelled lines, and an empty one after them.
pub fn print_facts(facts: &[(&str, String)], out: &mut dyn Write) -> io::Result<()> {
    let Some(width) = facts.iter().map(|(label, _)| label.len() + 1).max() else { return Ok(()) };
    for (label, fact) in facts {
        writeln!(out, "{:width$} {}", format!("{label}:"), printable(fact))?;
    }
    writeln!(out)
}

fn tone(word: &str) -> Style {
    match word {
        "optimal" | "pass" | "agree" => Style::new().green(),
        "infeasible" => Style::new().cyan(),
        "feasible" | "unknown" | "undecided" => Style::new().yellow(),
        "error" | "fail" | "disagree" => Style::new().red().bold(),
        _ => Style::new(),
    }
}

fn print_table(table: Table<'_>, out: &mut dyn Write) -> io::Result<()> {
    let excerpt = table.excerpt(MOST_ROWS);
    if excerpt.rows.is_empty() {
        return Ok(());
    }
    let titles = excerpt.headings.iter().map(|heading| style(&heading.title).bold().to_string()).collect();
    let safe = |cell: &String| tone(cell).apply_to(printable(&abridged(cell, MOST_LETTERS))).to_string();
    let rows = excerpt.rows.iter().map(|row| row.iter().map(safe).collect());
    let lines: Vec<Vec<String>> = [titles].into_iter().chain(rows).collect();
    let width = |column: usize| lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..excerpt.headings.len()).map(width).collect();
    for line in &lines {
        let padded = line.iter().zip(&widths).zip(&excerpt.headings).map(|((cell, &width), heading)| {
            pad_str(cell, width, if heading.numeric { Alignment::Right } else { Alignment::Left }, None)
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    if excerpt.hidden > 0 {
        writeln!(out, "and {} more", excerpt.hidden)?;
    }
    writeln!(out)
}

/// Warnings and notes, and then what needs attention, on standard error.
pub fn print_diagnostics(report: &Report, findings: &[Finding]) {
    let warnings = report.remarks();
    for remark in warnings.iter().take(MOST_DIAGNOSTICS) {
        output::remark(remark.kind(), &format!("{}: {}", remark.subject, remark.text));
    }
    for Finding { concern, subject, explanation, .. } in findings.iter().take(MOST_DIAGNOSTICS) {
        let text = format!("{subject}: {explanation}");
        match concern {
            Concern::Unproved => output::remark(concern.name(), &text),
            _ => output::complain(concern.name(), &text),
        }
    }
    let hidden =
        warnings.len().saturating_sub(MOST_DIAGNOSTICS) + findings.len().saturating_sub(MOST_DIAGNOSTICS);
    if hidden > 0 {
        output::remark("note", &format!("{hidden} more of these are in results.csv"));
    }
    report.notes.iter().for_each(|note| output::remark("warning", note));
}
