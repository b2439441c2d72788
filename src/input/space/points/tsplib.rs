//! TSPLIB `.tsp` files that list coordinates in the plane.

use std::collections::HashSet;

use crate::input::error::{Fault, quote};
use crate::input::ids::normalise;
use crate::input::number::Range;
use crate::model::{Ids, Metric, Points, Rounding};

/// Reads the points. A header whose distance we do not have is refused unless `metric` replaces it.
pub fn parse(text: &str, metric: Option<Metric>) -> Result<Points, Fault> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, text)| !text.is_empty());
    let Heading { dimension, measure, is_geographic } = header(&mut lines, metric)?;
    let (metric, rounding) = (metric.unwrap_or(measure.0), measure.1.into());
    let mut points = Points { ids: Ids::default(), coordinates: Vec::new(), metric, rounding };
    // Ids that count up from 1 cannot repeat, which spares most files the set.
    let mut seen: Option<HashSet<String>> = None;
    for (line, text) in lines {
        let mut words = text.split_whitespace();
        let (id, x, y) = match (words.next(), words.next(), words.next(), words.next()) {
            (Some(word), ..) if word.eq_ignore_ascii_case("EOF") || word.ends_with("_SECTION") => break,
            (Some(id), Some(x), Some(y), None) => (normalise(id).into_owned(), x, y),
            _ => {
                return Err(Fault::new(
                    line,
                    format!("expected a node and two coordinates, but found {}", quote(text)),
                ));
            }
        };
        let coordinate = |word: &str| {
            let checked = Range::Signed.check(word.parse().unwrap_or(f64::NAN));
            checked.map_err(|wanted| {
                Fault::new(line, format!("a coordinate must be {wanted}, but is {}", quote(word)))
            })
        };
        let [x, y] = [coordinate(x)?, coordinate(y)?];
        let [x, y] =
            if is_geographic && metric == Metric::Haversine { [degrees(y), degrees(x)] } else { [x, y] };
        if metric == Metric::Haversine && (x.abs() > 360.0 || y.abs() > 90.0) {
            return Err(Fault::new(
                line,
                format!("`haversine` needs a longitude and a latitude, but these are {x} and {y}"),
            ));
        }
        if (seen.is_some() || id.parse() != Ok(points.ids.len() + 1))
            && !seen
                .get_or_insert_with(|| {
                    (0..points.ids.len()).map(|at| points.ids.get(at).into_owned()).collect()
                })
                .insert(id.clone())
        {
            return Err(Fault::new(line, format!("duplicate id {}", quote(&id))));
        }
        points.ids.push(id);
        points.coordinates.push([x, y]);
    }
    match dimension {
        Some(promised) if promised != points.ids.len() => Err(Fault::new(
            0,
            format!("`DIMENSION` is {promised}, but the file has {} points", points.ids.len()),
        )),
        _ => Ok(points),
    }
}

/// From TSPLIB's DDD.MM, where the digits after the point are minutes.
fn degrees(written: f64) -> f64 {
    written.trunc() + 5.0 * written.fract() / 3.0
}

struct Heading {
    dimension: Option<usize>,
    measure: (Metric, Rounding),
    /// `GEO`: latitude and then longitude, in degrees and minutes.
    is_geographic: bool,
}

/// Reads up to the coordinates.
fn header<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    metric: Option<Metric>,
) -> Result<Heading, Fault> {
    let (mut dimension, mut measure) = (None, (Metric::Euclidean, Rounding::None));
    let mut is_geographic = false;
    for (line, text) in lines {
        let (key, value) = text.split_once([':', ' ', '\t']).unwrap_or((text, ""));
        let value = value.trim_start_matches([':', ' ', '\t']);
        match key.to_ascii_uppercase().as_str() {
            "NODE_COORD_SECTION" => return Ok(Heading { dimension, measure, is_geographic }),
            "DIMENSION" => {
                let fault = |_| {
                    Fault::new(line, format!("`DIMENSION` must be a whole number, but is {}", quote(value)))
                };
                dimension = Some(value.parse().map_err(fault)?);
            }
            "EDGE_WEIGHT_TYPE" => {
                is_geographic = value.eq_ignore_ascii_case("GEO");
                measure = match value.to_ascii_uppercase().as_str() {
                    "EUC_2D" => (Metric::Euclidean, Rounding::TsplibNearest),
                    "CEIL_2D" => (Metric::Euclidean, Rounding::TsplibUp),
                    "MAN_2D" => (Metric::Manhattan, Rounding::TsplibNearest),
                    _ if metric.is_some() => measure,
                    _ => {
                        let remedy = "only `EUC_2D`, `CEIL_2D` and `MAN_2D` are; set `metric` to measure the coordinates your way";
                        return Err(Fault::new(
                            line,
                            format!("`EDGE_WEIGHT_TYPE` {} is not supported, {remedy}", quote(value)),
                        ));
                    }
                };
            }
            _ => {}
        }
    }
    Err(Fault::new(0, "there is no `NODE_COORD_SECTION`, so the file has no coordinates"))
}
