//! `summary.md`: short enough to paste into a ticket.

use std::io::{self, Write};

use super::columns::{group_table, overview};
use super::entry::{Entry, strongest};
use super::results::Report;
use super::table::Table;
use super::text::{clipped, markdown};

const MOST_ROWS: usize = 50;
const MOST_LEFT_OUT: usize = 10;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# emplace results\n")?;
    report.conclusions().iter().try_for_each(|sentence| writeln!(out, "{sentence}."))?;
    writeln!(out, "\n{}.", report.headline())?;
    let findings = report.findings();
    let notes = report.notes.iter().map(|note| format!("**batch**: {}", markdown(note)));
    let remark =
        |kind, subject: &str, text: &str| format!("**{kind}** {}: {}", markdown(subject), markdown(text));
    let listed =
        findings.iter().map(|one| remark(one.concern.name(), &one.subject, &clipped(&one.explanation, 500)));
    list("Needs attention", notes.chain(first_of(listed)), out)?;
    let remarks = report.remarks();
    let listed = remarks.iter().map(|one| remark(one.kind(), &one.subject, one.text));
    list("Warnings and notes", first_of(listed), out)?;
    if let Some(changes) = &report.changes {
        writeln!(out, "\n## Changes\n\n{}.", markdown(&changes.headline()))?;
        table("", changes.notable(), "changes.csv", out)?;
    }
    if let [only] = &report.entries[..] {
        plan(report, only, out)?;
    }
    table("\n## By engine\n", report.engine_table(), "engines.csv", out)?;
    table("\n## By objective\n", report.summary(), "summary.csv", out)?;
    table("\n## Problems\n", overview(report), "results.csv", out)?;
    let problems = report.problems().take(MOST_ROWS).filter(|_| report.entries.len() > 1);
    let plans = problems.map(|entries| &entries[strongest(entries)]);
    let plans = plans
        .filter(|entry| entry.row.value.is_some())
        .map(|entry| (entry.name.clone(), entry.row.sentence()));
    let sweeps = report
        .sweeps()
        .take(MOST_ROWS)
        .filter_map(|sweep| Some((sweep.name().to_owned(), sweep.common_sites()?)));
    let item =
        |(name, sentence): (String, String)| format!("**{}**: {}.", markdown(&name), markdown(&sentence));
    list("Plans", plans.chain(sweeps).map(item), out)?;
    table("\n## Regret\n", report.regret_table(), "regret.csv", out)
}

fn first_of(items: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let hidden = items.len().saturating_sub(MOST_ROWS);
    items.take(MOST_ROWS).chain((hidden > 0).then(|| format!("and {hidden} more, in results.csv")))
}

fn list(title: &str, items: impl Iterator<Item = String>, out: &mut impl Write) -> io::Result<()> {
    let items: String = items.map(|item| format!("- {item}\n")).collect();
    if items.is_empty() { Ok(()) } else { write!(out, "\n## {title}\n\n{items}") }
}

fn plan(report: &Report, entry: &Entry, out: &mut impl Write) -> io::Result<()> {
    let Entry { name, row, .. } = entry;
    writeln!(out, "\n## {}\n\n{}.\n", markdown(name), markdown(&row.sentence()))?;
    for (label, fact) in row.facts() {
        writeln!(out, "- **{label}**: {}", markdown(&fact))?;
    }
    let mut detail = report.detail(entry);
    detail.left_out.truncate(MOST_LEFT_OUT);
    table("\n### Periods\n", row.period_table(), "periods.csv", out)?;
    table("\n### Scenarios\n", row.scenario_table(), "scenarios.csv", out)?;
    table("\n### Sites\n", row.site_table(&detail), "report.html", out)?;
    table("\n### The heaviest of those left out\n", row.left_out_table(&detail), "report.html", out)?;
    table("\n### Groups\n", group_table(detail.groups), "groups.csv", out)?;
    table("\n### Alternatives\n", row.ranking_table(), "alternatives.csv", out)
}

fn table(heading: &str, table: Table<'_>, full_file: &str, out: &mut impl Write) -> io::Result<()> {
    let excerpt = table.excerpt(MOST_ROWS);
    if excerpt.rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "{heading}")?;
    let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    line(excerpt.headings.iter().map(|heading| heading.title.clone()).collect())?;
    let rule = |numeric| if numeric { "--:" } else { "---" }.to_owned();
    line(excerpt.headings.iter().map(|heading| rule(heading.numeric)).collect())?;
    for row in &excerpt.rows {
        line(row.iter().map(|cell| markdown(cell)).collect())?;
    }
    if excerpt.hidden > 0 {
        writeln!(out, "\nAnd {} more, in {full_file}.", excerpt.hidden)?;
    }
    Ok(())
}
