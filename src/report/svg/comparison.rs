//! The charts of a comparison of engines.

use super::canvas::Canvas;
use super::plot::{Axis, Plot, style};
use crate::report::results::Report;

const MOST_CORNERS: usize = 300;

/// The title and the picture of each chart that there is something to show in.
pub fn comparisons(report: &Report) -> impl Iterator<Item = (&'static str, String)> {
    let charts = report.compares_engines().then(|| {
        [
            ("Solved against time", solved_against_time(report)),
            ("Performance profile", performance_profile(report)),
        ]
    });
    charts.into_iter().flatten().filter_map(|(title, chart)| Some((title, chart?)))
}

/// Draws how many of `numbers` lie at or below each point of the axis, and returns their count.
fn cumulative(canvas: &mut Canvas, plot: &Plot, series: usize, mut numbers: Vec<f64>, each: f64) -> usize {
    numbers.sort_unstable_by(f64::total_cmp);
    let (mut corners, mut height) = (vec![(0.0, 0.0)], 0.0);
    for group in numbers.chunks(numbers.len().div_ceil(MOST_CORNERS).max(1)) {
        let (at, before) = (group[group.len() - 1], height);
        height += each * group.len() as f64;
        corners.extend([(at, before), (at, height)]);
    }
    corners.push((f64::MAX, height));
    canvas.line(style(series), corners.into_iter().map(|corner| plot.at(corner)));
    numbers.len()
}

/// How many problems each engine proves within a time.
fn solved_against_time(report: &Report) -> Option<String> {
    let proved = || report.contests().flatten().map(|entry| &entry.row).filter(|row| row.status.is_proof());
    proved().next()?;
    let (mut canvas, problems) = (Canvas::default(), report.contests().count());
    let across =
        Axis::seconds("time allowed for each problem (logarithmic)", proved().map(|row| row.seconds));
    let up = Axis::linear("problems proved", [0.0, problems as f64].into_iter(), true);
    let plot = Plot::place(&mut canvas, across, up);
    for (series, &engine) in report.engines.iter().enumerate() {
        let times = proved().filter(|row| row.engine == engine).map(|row| row.seconds).collect();
        let count = cumulative(&mut canvas, &plot, series, times, 1.0);
        canvas.explain(style(series), &format!("{engine}: {count} of {problems}"));
    }
    Some(canvas.finish("problems proved against time, for each engine"))
}

/// Dolan and Moré's profile: the share of the problems that each engine proves within a factor of the fastest.
fn performance_profile(report: &Report) -> Option<String> {
    let ratios: Vec<Vec<f64>> =
        (0..report.engines.len()).map(|at| report.time_ratios(at).collect()).collect();
    let largest = ratios.iter().flatten().copied().reduce(f64::max)?;
    let (mut canvas, problems) = (Canvas::default(), report.contests().count());
    let across = Axis::factors("time over that of the fastest engine (logarithmic)", largest);
    let up = Axis::linear("% of problems proved", [0.0, 100.0].into_iter(), true);
    let plot = Plot::place(&mut canvas, across, up);
    for (series, (engine, ratios)) in report.engines.iter().zip(ratios).enumerate() {
        let wins = ratios.iter().filter(|&&ratio| ratio == 1.0).count();
        cumulative(&mut canvas, &plot, series, ratios, 100.0 / problems as f64);
        canvas.explain(style(series), &format!("{engine}: fastest on {wins} of {problems}"));
    }
    Some(canvas.finish("the performance profile of each engine"))
}
