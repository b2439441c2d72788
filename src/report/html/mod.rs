//! `report.html`: one file that works offline. The summary is plain markup. The rows are JSON and
//! the cards inert text, which a script shows a page at a time, so a large batch opens at once.

mod card;

use std::collections::HashSet;
use std::io::{self, Write};

use super::json::Stream;
use super::summary::{Finding, STATUSES};
use super::table::{Cell, Heading, Table};
use super::text::{clipped, counted, duration, markup};
use super::verdict::Verdict;
use super::{Concern, Entry, Report, columns, svg};

pub const SIGNATURE: &str = "<!doctype html>\n<!-- Written by emplace. -->\n";
const MOST_FINDINGS: usize = 100;
/// Findings beyond these are folded away.
const OPEN_FINDINGS: usize = 8;
const MOST_CHANGES: usize = 100;
const MOST_SWEEPS: usize = 24;
/// Drawing a small problem takes a quarter as long as solving it, so a large batch gets only so many cards.
const MOST_CARDS: usize = 2000;
const CARD_BYTES: usize = 24 << 20;
/// Short enough for the table; the card has the whole message.
const MESSAGE_LETTERS: usize = 300;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (findings, headline) = (report.findings(), report.headline());
    write!(out, "{SIGNATURE}{}", include_str!("head.html").replace("{title}", &headline))?;
    write!(out, "<style>\n{}</style>\n</head>\n<body>\n", include_str!("page.css"))?;
    header(report, &findings, out)?;
    attention(report, &findings, out)?;
    if let Some(changes) = &report.changes {
        write!(out, "<section><h2>Changes</h2><p>{}.</p>", markup(&changes.headline()))?;
        writeln!(out, "{}</section>", table(changes.notable(), MOST_CHANGES, "changes.csv"))?;
    }
    if report.entries.len() > 1 {
        writeln!(out, "<section><h2>By objective</h2>{}</section>", table(report.summary(), usize::MAX, ""))?;
    }
    charts(report, out)?;
    out.write_all(include_bytes!("rows.html"))?;
    rows(report, out)?;
    cards(report, &findings, out)?;
    write!(out, "<script>\n{}</script>\n</body>\n</html>\n", include_str!("page.js"))
}

fn header(report: &Report, findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let engines: Vec<&str> = report.engines.iter().map(|engine| engine.name()).collect();
    let seconds = duration(report.entries.iter().map(|entry| entry.row.seconds).sum());
    let problems = counted(report.problems().count(), "problem");
    write!(
        out,
        "<header><h1>emplace results</h1><p>{problems} · {} · {seconds} in all</p>",
        engines.join(", ")
    )?;
    write!(out, "<ul class=\"tiles\">")?;
    let of_concern = |concern| findings.iter().filter(|finding| finding.concern == concern).count();
    let grave = [Concern::MissedExpectation, Concern::Disagreement]
        .map(|kind| (of_concern(kind), kind.name(), "error"));
    let [optimal, infeasible, feasible, unknown, error] =
        STATUSES.map(|status| (report.count_of(status), status.name(), status.name()));
    let tiles = [error].into_iter().chain(grave).chain([optimal, infeasible, feasible, unknown]);
    for (count, name, class) in tiles.filter(|tile| tile.0 > 0) {
        write!(out, "<li class=\"{class}\"><b>{count}</b> {name}</li>")?;
    }
    writeln!(out, "</ul></header>")
}

fn attention(report: &Report, findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    if findings.is_empty() && report.notes.is_empty() {
        return Ok(());
    }
    write!(out, "<section id=\"attention\"><h2>Needs attention</h2><ul>")?;
    for note in &report.notes {
        write!(out, "<li><span class=\"badge error\">batch</span> {}</li>", markup(note))?;
    }
    for (at, finding) in findings.iter().take(MOST_FINDINGS).enumerate() {
        if at == OPEN_FINDINGS {
            write!(out, "</ul><details><summary>{} more</summary><ul>", findings.len() - at)?;
        }
        let class = if finding.concern == Concern::Unproved { "feasible" } else { "error" };
        let (subject, explanation) = (markup(&finding.subject), markup(&clipped(&finding.explanation, 1000)));
        write!(out, "<li><span class=\"badge {class}\">{}</span> ", finding.concern.name())?;
        write!(out, "<a href=\"#row-{}\">{subject}</a> {explanation}</li>", finding.index)?;
    }
    if findings.len() > MOST_FINDINGS {
        write!(out, "<li>The table below has the other {}.</li>", findings.len() - MOST_FINDINGS)?;
    }
    writeln!(out, "</ul>{}</section>", if findings.len() > OPEN_FINDINGS { "</details>" } else { "" })
}

fn charts(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let comparison = report.compares_engines().then(|| svg::solved_against_time(report)).flatten();
    let files = report.entries.chunk_by(|first, second| first.row.file == second.row.file);
    let sweep = |entries: &[Entry]| {
        let (chart, first) = (svg::trade_off(entries)?, &entries[0]);
        Some((format!("Trade-off: {}", first.name.trim_end_matches(first.row.suffix())), chart))
    };
    let comparison = comparison.map(|chart| ("Solved against time".to_owned(), chart));
    let charts: Vec<_> = comparison.into_iter().chain(files.filter_map(sweep).take(MOST_SWEEPS)).collect();
    if charts.is_empty() {
        return Ok(());
    }
    write!(out, "<section id=\"charts\"><h2>Charts</h2><div class=\"cards\">")?;
    for (title, chart) in charts {
        write!(out, "<article><h3>{}</h3>{chart}</article>", markup(&title))?;
    }
    writeln!(out, "</div></section>")
}

/// The start of a table, with a pointer to the file that has the rest.
fn table(table: Table<'_>, most: usize, full_file: &str) -> String {
    let excerpt = table.excerpt(most);
    if excerpt.rows.is_empty() {
        return String::new();
    }
    let line = |tag: &str, cells: &mut dyn Iterator<Item = &String>| {
        let cell = |(text, heading): (&String, &Heading)| {
            format!("<{tag}{}>{}", if heading.numeric { " class=\"n\"" } else { "" }, markup(text))
        };
        format!("<tr>{}", cells.zip(&excerpt.headings).map(cell).collect::<String>())
    };
    let head = line("th", &mut excerpt.headings.iter().map(|heading| &heading.title));
    let body: String = excerpt.rows.iter().map(|row| line("td", &mut row.iter())).collect();
    let rest = match excerpt.hidden {
        0 => String::new(),
        hidden => format!("<p class=\"quiet\">And {hidden} more, in {full_file}.</p>"),
    };
    format!("<div class=\"scroll\"><table><thead>{head}<tbody>{body}</table></div>{rest}")
}

/// JSON that cannot end the script element that holds it.
struct InsideScript<Out>(Out);

impl<Out: Write> Write for InsideScript<Out> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (at, part) in bytes.split(|&byte| byte == b'<').enumerate() {
            self.0.write_all(if at == 0 { b"" } else { b"\\u003c" })?;
            self.0.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// An array of rows, of which the first names the columns.
fn rows(report: &Report, out: &mut impl Write) -> io::Result<()> {
    const SHOWN: [&str; 13] = [
        "problem",
        "engine",
        "status",
        "value",
        "check",
        "bound",
        "gap",
        "gain",
        "seconds",
        "objective",
        "answered_by",
        "expected",
        "message",
    ];
    let verdict =
        |entries: &[Entry]| Cell::word(report.compares_engines().then(|| Verdict::of(entries).name()));
    let verdicts = report.problems().flat_map(|entries| std::iter::repeat_n(verdict(entries), entries.len()));
    let rows =
        columns::selected(report.entries.iter(), &SHOWN).rows.zip(verdicts).map(|(mut cells, verdict)| {
            let message = cells
                .pop()
                .map(|message| Cell::text(clipped(&message.exact(), MESSAGE_LETTERS).into_owned()));
            cells.extend([verdict].into_iter().chain(message));
            cells
        });
    let mut names = SHOWN.map(Cell::text).to_vec();
    names.insert(SHOWN.len() - 1, Cell::text("verdict"));
    write!(out, "<script type=\"application/json\" id=\"data\">")?;
    serde_json::to_writer(InsideScript(&mut *out), &Stream::of([names].into_iter().chain(rows)))?;
    writeln!(out, "</script>")
}

/// A line for each card, led by its row's number. Those that need attention come first, in case room runs out.
fn cards(report: &Report, findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let (mut written, mut bytes) = (HashSet::new(), 0);
    writeln!(out, "<script type=\"text/plain\" id=\"card-texts\">")?;
    for index in findings.iter().map(|finding| finding.index).chain(0..report.entries.len()) {
        if bytes > CARD_BYTES || written.len() == MOST_CARDS {
            break;
        }
        if written.insert(index) {
            let entry = &report.entries[index];
            let card = card::of(entry, report.detail(entry));
            bytes += card.len();
            writeln!(out, "{index} {card}")?;
        }
    }
    writeln!(out, "</script>")
}
