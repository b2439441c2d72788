//! A map of points, with sites, assignments and those left out.

use super::canvas::{Canvas, INNER, LETTER, MARGIN, Mark, Short, WIDTH, colour};
use crate::report::drawing::{Fate, MapDrawing, Spot};
use crate::report::text::{clipped, round_step, rounded};

const PADDING: f64 = 18.0;
const MOST_LABELS: usize = 16;

fn series(site: usize) -> &'static str {
    colour::SERIES[site % colour::SERIES.len()]
}

fn mark_of(fate: Fate) -> (Mark, &'static str) {
    match fate {
        Fate::Served(site) => (Mark::Disc(series(site), colour::WHITE), "served"),
        Fate::LeftOut => (Mark::Cross(colour::VERMILION), "left out"),
        Fate::Flooded => (Mark::Disc(colour::BLUE, colour::WHITE), "flooded"),
        Fate::Protected => (Mark::Disc(colour::YELLOW, colour::GREY), "protected"),
        Fate::Plain => (Mark::Disc("#9aa5b1", colour::WHITE), "demand"),
    }
}

/// `sites` are the ids of the chosen sites, and `unit` that of the problem's distances.
pub fn draw(canvas: &mut Canvas, map: &MapDrawing, sites: &[String], unit: Option<&str>) {
    let zoom = (INNER - 2.0 * PADDING) / f64::from(MapDrawing::SIDE);
    let (width, height) = (f64::from(map.size.0) * zoom, f64::from(map.size.1) * zoom);
    let (left, top) = ((WIDTH - width) / 2.0, canvas.top + PADDING + 6.0);
    let at = |(x, y): Spot| (left + f64::from(x) * zoom, top + f64::from(y) * zoom);
    let frame_height = height + 2.0 * PADDING + 24.0;
    canvas.rectangle((MARGIN, canvas.top), (INNER, frame_height), "#f8f9fa", Some(colour::RULE));
    canvas.top += frame_height + 4.0;
    scale_bar(canvas, map.step / zoom, map.geographic || unit == Some("m"));

    let strokes =
        |canvas: &mut Canvas, style: &str, colour: &str, ends: &mut dyn Iterator<Item = [Spot; 2]>| {
            let path = |[(x1, y1), (x2, y2)]: [(f64, f64); 2]| format!("M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}");
            let path: String = ends.map(|ends| path(ends.map(at))).collect();
            if !path.is_empty() {
                write!(canvas, r#"<path stroke="{colour}" {style} d="{path}"/>"#);
            }
        };
    strokes(canvas, r#"stroke-width="2.5""#, colour::RULE, &mut map.edges.iter().copied());
    for (shade, colour) in colour::SERIES.into_iter().enumerate() {
        let mut spokes = map.demand.iter().filter_map(|&(spot, _, fate)| match fate {
            Fate::Served(site) if site % colour::SERIES.len() == shade => {
                Some([(*map.chosen.get(site)?)?, spot])
            }
            _ => None,
        });
        strokes(canvas, r#"opacity=".45""#, colour, &mut spokes);
    }
    if map.chosen.iter().any(Option::is_some) {
        canvas.explain(Mark::Diamond(colour::SERIES[0]), "chosen site");
    }
    let weighted = draw_demand(canvas, map, at);

    let crowded = map.candidates.len() > 60;
    let layers = [
        (Mark::Disc("none", colour::INK), "unused site", &map.candidates, if crowded { 2.5 } else { 5.0 }),
        (Mark::Ringed(colour::BLUE, colour::WHITE), "source", &map.sources, 8.0),
    ];
    for (mark, meaning, spots, radius) in layers.into_iter().filter(|layer| !layer.2.is_empty()) {
        spots.iter().for_each(|&spot| canvas.mark(mark, at(spot), radius));
        canvas.explain(mark, meaning);
    }
    if !map.edges.is_empty() {
        canvas.explain(Mark::Line(colour::RULE, ""), "edge");
    }
    if let Some(pair) = map.closest {
        canvas.line(pair.map(at), colour::VERMILION, 2.5, "5 3");
        canvas.explain(Mark::Line(colour::VERMILION, "5 3"), "closest pair");
    }
    let serves = map.demand.iter().any(|point| matches!(point.2, Fate::Served(_)));
    let chosen: Vec<_> =
        map.chosen.iter().enumerate().filter_map(|(site, spot)| Some((site, at((*spot)?)))).collect();
    for &(site, centre) in &chosen {
        let radius = if chosen.len() > 40 { 5.0 } else { 9.0 };
        canvas.mark(Mark::Diamond(series(if serves { site } else { 0 })), centre, radius);
    }
    if chosen.len() <= MOST_LABELS {
        label_sites(canvas, chosen.iter().filter_map(|&(site, centre)| Some((sites.get(site)?, centre))));
    }
    if weighted {
        canvas.note("Larger marks have more weight.");
    }
    if !map.demand.is_empty() && map.demand.len() < map.demand_count {
        canvas.note(format!("{} of {} demand points are shown.", map.demand.len(), map.demand_count));
    }
}

/// Returns whether the marks differ in size.
fn draw_demand(canvas: &mut Canvas, map: &MapDrawing, at: impl Fn(Spot) -> (f64, f64)) -> bool {
    let weighted = map.demand.iter().any(|point| point.1 != map.demand[0].1);
    let largest = (70.0 / (map.demand.len() as f64).sqrt()).clamp(2.0, if weighted { 8.0 } else { 4.5 });
    let mut meanings = Vec::new();
    for &(spot, percent, fate) in &map.demand {
        let (mark, meaning) = mark_of(fate);
        let size = if weighted { 0.4 + 0.06 * f64::from(percent).sqrt() } else { 1.0 };
        canvas.mark(
            mark,
            at(spot),
            (largest * size).max(if fate == Fate::LeftOut { largest.min(4.0) + 1.0 } else { 1.6 }),
        );
        if !meanings.contains(&meaning) {
            meanings.push(meaning);
            canvas
                .explain(if let Fate::Served(_) = fate { mark_of(Fate::Served(0)).0 } else { mark }, meaning);
        }
    }
    weighted
}

/// Each label goes above its site, or below if that place is taken, or nowhere if both are.
fn label_sites<'a>(canvas: &mut Canvas, sites: impl Iterator<Item = (&'a String, (f64, f64))>) {
    let mut taken: Vec<(f64, f64, f64)> = Vec::new();
    write!(canvas, r##"<g text-anchor="middle" font-weight="bold" stroke="#fff" stroke-width="3" "##);
    write!(canvas, r#"stroke-linejoin="round" paint-order="stroke">"#);
    for (id, (x, y)) in sites {
        let label = clipped(id, 20);
        let half = label.chars().count() as f64 * LETTER * 0.56;
        let x = x.min(WIDTH - MARGIN - half).max(MARGIN + half);
        let is_free = |y: &f64| {
            taken.iter().all(|other| (other.0 - x).abs() > half + other.2 || (other.1 - y).abs() > 13.0)
        };
        if let Some(y) = [y - 12.0, y + 22.0].into_iter().find(is_free) {
            canvas.text((x, y), "", &label);
            taken.push((x, y, half));
        }
    }
    write!(canvas, "</g>");
}

fn scale_bar(canvas: &mut Canvas, per_pixel: f64, metres: bool) {
    let length = round_step(per_pixel * 40.0);
    let (left, y, width) = (MARGIN + 10.0, canvas.top - 13.0, (length / per_pixel).min(INNER / 2.0));
    write!(
        canvas,
        r#"<path d="M{left} {}v4h{}v-4" fill="none" stroke="{}"/>"#,
        Short(y - 4.0),
        Short(width),
        colour::INK
    );
    let label = match (metres, length >= 1000.0) {
        (true, true) => format!("{} km", rounded(length / 1000.0, 3)),
        (true, false) => format!("{} m", rounded(length, 3)),
        (false, _) => format!("{} in units of x and y", rounded(length, 3)),
    };
    canvas.text((left + width + 6.0, y + 1.0), r#"font-size="11""#, &label);
}
