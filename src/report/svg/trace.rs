//! Value and bound against time, for each engine that was traced on one problem.

use super::canvas::Canvas;
use super::plot::{Axis, Plot, style};
use crate::model::Status;
use crate::model::number::{gap, is_whole};
use crate::report::detail::Step;
use crate::report::entry::Entry;
use crate::report::record::Number;
use crate::report::results::Report;
use crate::report::scene::style::{Shape, Style};

const BOUND_DASHES: &str = "4 3";
/// The first values and bounds are often so far off that they would flatten the rest. The axis reaches this share of
/// the answer to either side of it, and further only for the answers themselves and their root bounds.
const WINDOW: f64 = 0.25;

/// `entries` are those of one problem.
pub fn trace(report: &Report, entries: &[Entry]) -> Option<String> {
    let traces: Vec<Vec<Step>> = entries.iter().map(|entry| report.detail(entry).trace).collect();
    let finite = |number: Option<Number>| number.map(|number| number.0).filter(|number| number.is_finite());
    let rows = || entries.iter().map(|entry| &entry.row);
    let ends: Vec<f64> =
        rows().flat_map(|row| [row.value, row.bound, row.root_bound]).filter_map(finite).collect();
    let answer = *ends.first().filter(|_| traces.iter().any(|trace| !trace.is_empty()))?;
    let numbers = || traces.iter().flatten().flat_map(|step| [step.1, step.2]).filter_map(finite);
    let is_near = |number: &f64| (number - answer).abs() <= (WINDOW * answer.abs()).max(2.0);
    let shown = numbers().filter(is_near).chain(ends.iter().copied());
    let up = Axis::linear(&entries[0].row.heading(), shown, numbers().all(is_whole));
    let times = traces.iter().flatten().map(|step| step.0).chain(rows().map(|row| row.seconds));
    let (mut canvas, is_cut) = (Canvas::default(), !numbers().all(|number| up.holds(number)));
    let across = || Axis::seconds("time (logarithmic)", times.clone());
    let plot = Plot::place(&mut canvas, across(), up);
    for (series, (row, trace)) in rows().zip(&traces).enumerate().filter(|(_, (_, trace))| !trace.is_empty())
    {
        let colour = style(series).stroke;
        let engine = if entries.len() > 1 { format!("{} ", row.engine) } else { String::new() };
        let lines: [(_, _, fn(&Step) -> _); 2] =
            [("value", "", |step| step.1), ("bound", BOUND_DASHES, |step| step.2)];
        for (name, dashes, of) in lines {
            // Both only close in on the answer, so what is beyond the axis comes before the line begins.
            let held = |step: &Step| finite(of(step)).filter(|&number| plot.up.holds(number));
            let steps = trace.iter().filter_map(|step| Some(plot.at((step.0, held(step)?))));
            let Some(corners) = stairs(steps, plot.at((row.seconds, 0.0)).0) else { continue };
            if row.status.is_proof() && dashes.is_empty() {
                canvas.mark(Style::of(Shape::Disc, colour, colour, 1.0), corners[corners.len() - 1], 4.0);
            }
            canvas.line(Style::line(colour, 2.0, dashes), corners);
            canvas.explain(Style::line(colour, 2.0, dashes), &format!("{engine}{name}"));
        }
    }
    // On that axis the last hundredth of the gap is under a pixel, though it often takes most of the time.
    let open = |step: &Step| Some((step.0, gap(finite(step.1)?, finite(step.2)?)));
    let gaps = || traces.iter().flatten().filter_map(open).map(|step| step.1).filter(|&gap| gap > 0.0);
    if gaps().next().is_some() {
        canvas.top += 14.0;
        let plot = Plot::place(
            &mut canvas,
            across(),
            Axis::shares("gap (logarithmic; none is at the bottom)", gaps()),
        );
        for (series, (row, trace)) in rows().zip(&traces).enumerate() {
            let steps = trace.iter().filter_map(open).map(|step| plot.at(step));
            let corners = stairs(steps, plot.at((row.seconds, 1.0)).0);
            corners
                .into_iter()
                .for_each(|corners| canvas.line(Style::line(style(series).stroke, 2.0, ""), corners));
        }
    }
    canvas.note(format!(
        "A dot is a proof.{}",
        if is_cut { " A line begins where it comes within the axis." } else { "" }
    ));
    for row in rows().filter(|row| row.status == Status::Unknown && row.bound.is_none()) {
        canvas.note(format!("{} found no placement and no bound.", row.engine));
    }
    Some(canvas.finish("value and bound against time"))
}

/// The corners of a line that holds each height until the next, and the last until `end`. Steps within a pixel merge.
fn stairs(mut steps: impl Iterator<Item = (f64, f64)>, end: f64) -> Option<Vec<(f64, f64)>> {
    let mut corners = vec![steps.next()?];
    for (x, y) in steps {
        let last = corners.len() - 1;
        match corners[last] {
            (_, height) if height == y => {}
            (left, _) if last > 0 && x - left < 1.0 => corners[last].1 = y,
            (_, height) => corners.extend([(x, height), (x, y)]),
        }
    }
    corners.push((end, corners[corners.len() - 1].1));
    Some(corners)
}
