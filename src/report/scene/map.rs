//! A map: streets on the ground, and marks for demand and sites.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::style::{self, Style, colour::SHADES};
use super::{Labels, Mark, Picture, Ramp, Spot};
use crate::report::drawing::{self, Divided, Fate, Image, MapDrawing, PointFacts};
use crate::report::record::Row;
use crate::report::text::{figure, round_step};

/// More lines from points to their sites would hide the map.
const MOST_TRIPS: usize = 300;
/// Streets whose path is longer are drawn thin.
const DENSE_BYTES: usize = 50_000;

fn spot((x, y): drawing::Spot) -> Spot {
    (x.into(), y.into())
}

fn named(spots: &[drawing::Spot], names: &[String], otherwise: &str) -> Vec<Mark> {
    let names = names.iter().map(String::as_str).chain(std::iter::repeat(otherwise));
    spots.iter().zip(names).map(|(&at, name)| Mark::named(spot(at), name)).collect()
}

pub fn picture(mut map: MapDrawing, row: &Row) -> Picture {
    let (size, points) = (spot(map.size), demand(&map));
    let mut picture = Picture {
        size,
        room: 0.62 * (size.0 * size.1 / points.len().max(1) as f64).sqrt(),
        scale: Some((map.step, map.geographic)),
        credit: row
            .reads_openstreetmap()
            .then_some(["© OpenStreetMap contributors", "https://www.openstreetmap.org/copyright"]),
        ..Picture::default()
    };
    map.image.iter().for_each(|image| add_image(&mut picture, image, row));
    // Among streets, a solid line would be taken for the route.
    let trip = Style { dashes: if map.streets.is_empty() { "" } else { "2 3" }, ..style::TRIP };
    let streets = if map.streets.len() > DENSE_BYTES || map.image.is_some() {
        style::DENSE_STREET
    } else {
        style::STREET
    };
    picture.add_path(streets, std::mem::take(&mut map.streets));
    picture.add_path(style::TRANSIT, std::mem::take(&mut map.transit));
    picture.add_lines(style::EDGE, map.edges.iter().map(|ends| ends.map(spot)));
    for (style, routes) in [(style::LOST_ROUTE, &map.lost_routes), (style::ROUTE, &map.routes)] {
        picture.add_lines(
            style,
            routes.iter().flat_map(|route| route.windows(2)).map(|leg| [spot(leg[0]), spot(leg[1])]),
        );
    }
    if row.terms.trips {
        picture.notes.push(
            "Each trip is marked halfway between its ends, and its legs are drawn straight.".to_owned(),
        );
        if (1..map.demand_count).contains(&(map.routes.len() + map.lost_routes.len())) {
            picture.notes.push("Only the heaviest trips have lines.".to_owned());
        }
    } else if points.iter().filter(|mark| !mark.sites.is_empty()).count() <= MOST_TRIPS {
        let trips = points.iter().flat_map(|mark| mark.sites.iter().map(|&site| (site, mark.spot)));
        picture.add_lines(trip, trips.filter_map(|(site, to)| Some([spot((*map.chosen.get(site)?)?), to])));
    }
    picture.add_lines(style::FLOW, map.flows.iter().map(|ends| ends.map(spot)));
    picture.add_lines(style::CLOSEST, map.closest.map(|ends| ends.map(spot)));

    if points.iter().any(|mark| mark.share != 1.0) {
        picture
            .notes
            .push(format!("Larger circles have more {}.", row.terms.noun.as_deref().unwrap_or("weight")));
    }
    if (1..map.demand_count).contains(&points.len()) {
        let [shown, all] = [points.len(), map.demand_count].map(|count| figure(count as f64, 1));
        picture.notes.push(format!("{shown} of {all} demand points are shown."));
        picture.notes.push("The heaviest of those left out come first.".to_owned());
    }
    add_demand(&mut picture, &map, row, points);

    // A candidate on a demand point would hide it, so the point speaks for both.
    let occupied: HashSet<drawing::Spot> = map.demand.iter().map(|point| point.0).collect();
    let mut unused = named(&map.candidates, &map.candidate_names, "Site");
    unused.retain(|mark| !occupied.contains(&(mark.spot.0 as u16, mark.spot.1 as u16)));
    picture.add_marks(style::UNUSED, Some(if unused.len() > 60 { 1.8 } else { 3.5 }), Labels::Never, unused);
    picture.add_marks(
        style::SOURCE,
        Some(8.0),
        Labels::IfFew,
        named(&map.sources, &map.source_names, "Source"),
    );
    let open = map.chosen.iter().enumerate().filter_map(|(site, &at)| Mark::site(row, site, spot(at?)));
    let [closed, rivals, plants] = [map.closed, map.rivals, map.plants]
        .map(|sites| sites.into_iter().map(|(at, name)| Mark::named(spot(at), name)).collect());
    picture.add_marks(style::PLANT, Some(9.0), Labels::IfFew, plants);
    picture.add_sites(row, open.collect(), closed, rivals);
    Picture { points: PointFacts { names: Vec::new(), ..map.points }, ..picture }
}

/// A round distance, so many of which as there are shades come to `reach`.
pub fn band_of_distance(reach: f64) -> f64 {
    let least = reach / SHADES.len() as f64;
    let round = round_step(least);
    [0.5, 0.6, 0.8].map(|share| share * round).into_iter().find(|&step| step >= least).unwrap_or(round)
}

/// `goes_on` says that the last shade may have longer trips too.
fn ramp(row: &Row, step: f64, goes_on: bool) -> Ramp {
    let beyond = |at: usize| if at + 1 == SHADES.len() && goes_on { "+" } else { "" };
    let colour = |(at, shade)| (shade, figure(at as f64 * step, 3) + beyond(at));
    let title = format!(
        "{} {}",
        row.unit.as_deref().unwrap_or("distance"),
        if row.terms.trips { "of detour" } else { "from site" }
    );
    Ramp { title, colours: (0..).zip(SHADES).map(colour).collect(), exact: false }
}

/// A path for each colour of the image, made of its runs of pixels.
fn add_image(picture: &mut Picture, Image { corner, pixel, band, cells }: &Image, row: &Row) {
    let (side, shades) = (i64::from(*pixel), (b'0'..).zip(SHADES.map(Style::block)));
    for (symbol, style) in shades.chain(style::PIXELS) {
        let (mut path, mut pen) = (String::new(), [0, 0]);
        for (y, line) in (0..).zip(cells) {
            let mut x = 0;
            for run in line.as_bytes().chunk_by(u8::eq) {
                let (at, width) =
                    ([i64::from(corner[0]) + x, i64::from(corner[1]) + y * side], run.len() as i64 * side);
                if run[0] == symbol {
                    _ = write!(path, "m{} {}h{width}v{side}h-{width}z", at[0] - pen[0], at[1] - pen[1]);
                    pen = at;
                }
                x += width;
            }
        }
        if symbol.is_ascii_digit() && !path.is_empty() {
            picture.ramp = Some(ramp(row, *band, true));
        }
        picture.add_path(style, path);
    }
    picture.notes.push(format!(
        "Each pixel shows what holds for most of its {}.",
        row.terms.noun.as_deref().unwrap_or("weight")
    ));
}

/// A mark for each point, whose area is in proportion to its weight.
fn demand(map: &MapDrawing) -> Vec<Mark> {
    let facts = &map.points;
    let weight =
        |point: usize| facts.weights.get(point).map_or(map.demand[point].1.into(), |weight| weight.0);
    let heaviest = (0..map.demand.len()).map(weight).fold(f64::MIN_POSITIVE, f64::max);
    let parts: HashMap<_, _> = facts.divided.iter().map(|Divided(point, _, parts)| (*point, parts)).collect();
    let candidates: HashSet<_> = map.candidates.iter().collect();
    let mark = |(point, &(at, _, fate)): (usize, &(drawing::Spot, u8, Fate))| Mark {
        share: (weight(point) / heaviest).sqrt() as f32,
        point: Some(point),
        sites: match (parts.get(&point), fate) {
            (Some(parts), _) => parts.iter().map(|part| part.0).collect(),
            (None, Fate::Served(site)) => vec![site],
            _ => Vec::new(),
        },
        remark: if candidates.contains(&at) { "A site could open here" } else { "" },
        ..Mark::named(spot(at), facts.names.get(point).map_or("Demand", String::as_str))
    };
    map.demand.iter().enumerate().map(mark).collect()
}

/// Colours the `points` by their trips or their fates, and rings those that gain or lose.
fn add_demand(picture: &mut Picture, map: &MapDrawing, row: &Row, points: Vec<Mark>) {
    let facts = &map.points;
    let trip = |point: usize| {
        let distance = (*facts.distances.get(point)?).filter(|_| !points[point].sites.is_empty());
        // A distance on the edge of a band may have been rounded up as it was saved.
        distance.map(|distance| f64::from(distance) * (1.0 - f64::from(f32::EPSILON)))
    };
    let trips: Vec<Option<f64>> = (0..points.len()).map(trip).collect();
    let mut made: Vec<f64> =
        points.iter().zip(&trips).filter_map(|(mark, trip)| trip.filter(|_| mark.share > 0.0)).collect();
    made.sort_unstable_by(f64::total_cmp);
    // A few far points would leave all the others one colour.
    let step = band_of_distance(made.get(made.len() * 98 / 100).copied().unwrap_or(0.0));
    let band = |trip: f64| ((trip / step).ceil() as usize).saturating_sub(1);
    if let Some(farthest) = trips.iter().flatten().copied().reduce(f64::max) {
        picture.ramp = Some(ramp(row, step, band(farthest) >= SHADES.len()));
    }

    // Where the same points are reached as before, it is the trips that gain and lose.
    let moved = |way: Ordering| {
        let has_moved = |&point: &usize| {
            let before = facts.before.get(point).copied().flatten();
            trips[point].is_some()
                && before.is_some()
                && facts.distances[point].partial_cmp(&before) == Some(way)
        };
        (0..points.len()).filter(has_moved).collect::<Vec<usize>>()
    };
    let changes = match facts.newly_reached.is_empty() && facts.lost.is_empty() {
        true => {
            // Under limits on loads a trip may be longer than that to the nearest site, which is all that is known of before.
            let farther = if row.terms.assigned { Vec::new() } else { moved(Ordering::Greater) };
            [
                (style::NEWLY_REACHED.means("nearer than before"), moved(Ordering::Less)),
                (style::LOST.means("farther than before"), farther),
            ]
        }
        false => [(style::NEWLY_REACHED, facts.newly_reached.clone()), (style::LOST, facts.lost.clone())],
    };
    let around = |mark: &Mark| Mark { spot: mark.spot, share: mark.share, ..Mark::default() };
    let [gains, losses] = changes
        .map(|(ring, all)| (ring, all.iter().filter_map(|&point| points.get(point)).map(around).collect()));

    let mut served = SHADES.map(|fill| (Style { fill, ..style::SERVED }, Vec::new()));
    let [mut plain, mut flooded, mut protected, mut left_out] =
        [style::DEMAND, style::FLOODED, style::PROTECTED, style::LEFT_OUT].map(|style| (style, Vec::new()));
    for ((mark, trip), &(_, _, fate)) in points.into_iter().zip(trips).zip(&map.demand) {
        let layer = match (fate, trip) {
            (Fate::Served(_), Some(trip)) => &mut served[band(trip).min(SHADES.len() - 1)],
            (Fate::Served(_) | Fate::Plain, _) => &mut plain,
            (Fate::Flooded, _) => &mut flooded,
            (Fate::Protected, _) => &mut protected,
            (Fate::LeftOut, _) => &mut left_out,
        };
        layer.1.push(mark);
    }
    for (style, marks) in served.into_iter().chain([plain, flooded, protected, gains, losses, left_out]) {
        picture.add_marks(style, None, Labels::Never, marks);
    }
}
