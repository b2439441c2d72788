//! The curve of a sweep: its value against one swept key, with a line for each setting of the others.

use std::collections::HashSet;

use super::canvas::{Canvas, LETTER, MARGIN, WIDTH};
use super::plot::{Axis, MOST_SERIES, Plot, style};
use crate::model::Status;
use crate::model::number::{is_whole, rank};
use crate::report::record::{Row, SweepStep};
use crate::report::scene::style::{self, Shape, Style, colour};
use crate::report::sweep::Sweep;
use crate::report::swept::Key;
use crate::report::text::{abridged, figure};

const UNPROVED: Style = Style::of(Shape::Disc, colour::WHITE, colour::INK, 1.0);
const ABSENT: Style = style::LEFT_OUT;
const TOTAL: Style = Style::line(colour::GREY, 1.5, "3 3");

fn value(row: &Row) -> Option<f64> {
    row.value.map(|value| value.0).filter(|value| value.is_finite())
}

/// The weight of all demand, where the value is a part of it and every setting has the same.
fn total(steps: &[(&SweepStep, &Row)]) -> Option<f64> {
    let rows = steps.iter().map(|(_, row)| row).filter(|row| row.maximises() && row.outlook.is_none());
    let mut totals =
        rows.filter(|row| !row.terms.counts_people).filter_map(|row| Some(row.served?.total_weight.0));
    totals.next().filter(|&first| totals.all(|other| other == first))
}

pub fn trade_off(sweep: &Sweep) -> Option<String> {
    let steps: Vec<(&SweepStep, &Row)> = sweep
        .settings
        .iter()
        .filter_map(|(_, entry)| Some((entry.row.sweep.as_ref()?, &entry.row)))
        .collect();
    let (sample, keys) = (steps.iter().find(|(_, row)| value(row).is_some())?.1, sweep.keys());
    let (&key, others) = keys.split_first()?;
    let values = || steps.iter().filter_map(|(_, row)| value(row));
    let across = if key == Key::Weight {
        let names: Vec<&str> =
            steps.iter().map(|(step, _)| step.weight.as_deref().unwrap_or_default()).collect();
        Axis::named("column of weights", &names)
    } else {
        let unit = sample.unit.as_ref().filter(|_| key == Key::Radius).map(|unit| format!(" ({unit})"));
        let title = format!("{}{}", key.title(), unit.unwrap_or_default());
        Axis::linear(&title, steps.iter().filter_map(|(step, _)| key.number(step)), key == Key::Place)
    };
    let (mut canvas, total) = (Canvas::default(), total(&steps));
    let up = Axis::linear(&sample.heading(), values().chain([0.0]).chain(total), values().all(is_whole));
    let plot = Plot::place(&mut canvas, across, up);
    if let Some(total) = total {
        canvas.line(TOTAL, [f64::MIN, f64::MAX].map(|x| plot.at((x, total))));
        canvas.explain(TOTAL, &format!("all demand: {}", figure(total, 4)));
    }

    let (mut series, mut undrawn) = (Vec::<(String, Vec<_>)>::new(), 0_usize);
    for (at, &(step, row)) in steps.iter().enumerate() {
        let name = Key::line(others, step);
        let point = (key.number(step).unwrap_or(at as f64), row);
        match series.iter().position(|(known, _)| *known == name) {
            Some(known) => series[known].1.push(point),
            None if series.len() < MOST_SERIES => series.push((name, vec![point])),
            None => undrawn += 1,
        }
    }
    let mut labels = Vec::new();
    for (number, (name, mut points)) in series.into_iter().enumerate() {
        let line = style(number);
        points.sort_by_cached_key(|one| rank(one.0));
        // Scenarios have no order, so no line joins them.
        // Nor does one pass over a setting that has no value.
        for stretch in points
            .split(|(_, row)| value(row).is_none())
            .filter(|stretch| key != Key::Weight && stretch.len() > 1)
        {
            canvas.line(line, stretch.iter().filter_map(|&(x, row)| Some(plot.at((x, value(row)?)))));
        }
        for &(x, row) in &points {
            let mark = match (value(row), row.status) {
                (None, _) => ABSENT,
                (_, Status::Optimal) => Style::of(Shape::Disc, line.stroke, colour::WHITE, 1.0),
                _ => UNPROVED,
            };
            let centre = plot.at((x, value(row).unwrap_or(0.0)));
            canvas.mark(mark, centre, if points.len() > 40 { 2.5 } else { 5.0 });
            labels.push((centre, value(row).map(|value| figure(value, 3))));
        }
        canvas.explain(line, &abridged(&name, 56));
    }
    write_values(&mut canvas, &labels, &plot);
    if steps.iter().any(|(_, row)| row.status == Status::Feasible) {
        canvas.explain(UNPROVED, "not proved best");
    }
    if values().count() < steps.len() {
        canvas.explain(ABSENT, "no placement, or no finite value");
    }
    if undrawn > 0 {
        canvas.note(format!("{undrawn} of the {} settings are only in the table.", steps.len()));
    }
    Some(canvas.finish(&format!("{} against {}", sample.heading(), key.title())))
}

/// Each value goes above its dot, or else below, but only where no dot of another value could be taken for its own.
fn write_values(canvas: &mut Canvas, dots: &[((f64, f64), Option<String>)], plot: &Plot) {
    const STYLE: &str =
        r##"text-anchor="middle" font-size="11" stroke="#fff" stroke-width="3" paint-order="stroke""##;
    /// From a dot to the middle of its value.
    const OFFSET: f64 = 13.0;
    let (mut taken, mut seen) = (Vec::<(f64, f64, f64)>::new(), HashSet::new());
    for ((x, y), own) in dots {
        let Some(label) = own else { continue };
        let half = label.len() as f64 * LETTER * 0.5;
        let middle = x.max(plot.left + half - 6.0).min(WIDTH - MARGIN / 2.0 - half);
        let is_free = |side: &f64| {
            let height = y + side * OFFSET;
            let misleads = |(other, value): &((f64, f64), Option<String>)| {
                (other.0 - middle).abs() < half + 4.0
                    && (0.0..2.5 * OFFSET).contains(&(side * (other.1 - y)))
                    && value != own
            };
            height < plot.bottom - 5.0
                && taken.iter().all(|other| {
                    (other.0 - middle).abs() > half + other.2 || (other.1 - height).abs() > OFFSET
                })
                && !dots.iter().any(misleads)
        };
        // Where lines meet, one value speaks for all.
        if seen.insert((x.to_bits(), label))
            && let Some(side) = [-1.0, 1.0].into_iter().find(is_free)
        {
            canvas.text((middle, y + side * OFFSET + 4.0), STYLE, label);
            taken.push((middle, y + side * OFFSET, half));
        }
    }
}
