//! `report.html`, which works offline. The summary is plain markup. The rows and the plans are JSON,
//! of which a script shows what is asked for, so a large batch opens at once.

mod overview;
mod plans;
mod sweep;
mod templates;

use std::io::{self, BufWriter, IntoInnerError, Write};

pub use plans::{Plans, plans_file};

use super::columns;
use super::entry::Entry;
use super::json::Stream;
use super::results::Report;
use super::table::Cell;
use super::text::clipped;
use super::verdict::Verdict;
use templates::Templates;

const START: &str = "<!doctype html>\n<!-- Written by emplace. -->\n";
/// Short enough for the table; the plan's view has the whole message.
const MESSAGE_LETTERS: usize = 300;

/// Each file uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("script/text.js"),
    include_str!("script/plans.js"),
    include_str!("script/scene.js"),
    include_str!("script/tips.js"),
    include_str!("script/viewer.js"),
    include_str!("script/charts.js"),
    include_str!("script/fit.js"),
    include_str!("script/tables.js"),
    include_str!("script/find.js"),
    include_str!("script/outlook.js"),
    include_str!("script/plan.js"),
    include_str!("script/batch.js"),
    include_str!("script/route.js"),
);

/// The rows grow with the batch, so they are streamed after the template and never held whole.
pub fn write(report: &Report, plans: &Plans, out: &mut impl Write) -> io::Result<()> {
    write_with(report, plans, "", out)
}

/// The page of a report with one row. A live one also has the controls.
#[cfg(feature = "serve")]
pub fn page(report: &Report, is_live: bool) -> io::Result<Vec<u8>> {
    const CONTROLS: &str = concat!(include_str!("script/edit.js"), include_str!("script/live.js"));
    let mut out = Vec::new();
    write_with(report, &Plans::gather(report, |_| {})?, if is_live { CONTROLS } else { "" }, &mut out)?;
    Ok(out)
}

/// The data of such a page, as two members of a JSON object.
#[cfg(feature = "serve")]
pub fn write_page_data(report: &Report, out: &mut impl Write) -> io::Result<()> {
    out.write_all(br#""rows":"#)?;
    rows(report, out)?;
    out.write_all(br#","plans":"#)?;
    out.write_all(&Plans::gather(report, |_| {})?.inside)
}

fn write_with(report: &Report, plans: &Plans, more_script: &str, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{START}{}", Templates::load()?.render("page.html", overview::of(report))?)?;
    embed("rows", out, |out| rows(report, out))?;
    embed("plans", out, |out| out.write_all(&plans.inside))?;
    embed("starts", out, |out| Ok(serde_json::to_writer(out, &plans.starts)?))?;
    write!(out, "<script>\n\"use strict\";\n{SCRIPT}{more_script}route();\n</script>\n</body>\n</html>\n")
}

fn embed<Out: Write>(
    id: &str,
    out: &mut Out,
    json: impl FnOnce(&mut BufWriter<InsideScript<&mut Out>>) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, "<script type=\"application/json\" id=\"{id}\">")?;
    // JSON comes a few bytes at a time, and is searched faster in long stretches.
    let mut inside = BufWriter::new(InsideScript(&mut *out));
    json(&mut inside)?;
    inside.into_inner().map_err(IntoInnerError::into_error)?;
    writeln!(out, "</script>")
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

/// The names of some columns of `results.csv`, and for each row those cells, its verdict and its message.
/// Its file and its sites follow, for the filter.
fn rows(report: &Report, out: &mut impl Write) -> io::Result<()> {
    const SHOWN: [&str; 11] = [
        "problem",
        "engine",
        "status",
        "value",
        "check",
        "bound",
        "gap",
        "then_value",
        "before",
        "gain",
        "seconds",
    ];
    const COMPARED: [&str; 3] = ["nodes", "root_bound", "seconds_to_best"];
    let compared = if report.compares_engines() { &COMPARED[..] } else { &[] };
    let names = [&SHOWN, compared, &["objective", "expected", "warnings"]].concat();
    let verdict =
        |entries: &[Entry]| Cell::word(report.compares_engines().then(|| Verdict::of(entries).name()));
    let verdicts = report.problems().flat_map(|entries| std::iter::repeat_n(verdict(entries), entries.len()));
    let shown = columns::selected(report.entries.iter(), &names).rows;
    let rows = shown.zip(verdicts).zip(&report.entries).map(|((cells, verdict), Entry { row, .. })| {
        let message = Cell::text(clipped(&row.message, MESSAGE_LETTERS));
        let labels = row.labels.iter().map(|(_, label)| label);
        let sites = Stream::of(row.sites.iter().chain(row.closed()).chain(labels));
        (cells, verdict, message, &row.file, sites)
    });
    Ok(serde_json::to_writer(out, &(names, Stream::of(rows)))?)
}
