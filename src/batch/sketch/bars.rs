//! Loads and distances, for a problem with no coordinates.

use std::collections::HashSet;

use super::solved::Solved;
use crate::check::{self, Effect};
use crate::model::number::{is_whole, rank};
use crate::model::{Placement, Served};
use crate::report::detail::{Detail, SiteLoad};
use crate::report::drawing::{Bar, BarChart};
use crate::report::record::Number;
use crate::report::text::{round_step, rounded};
use crate::solve::figures::{Portion, portions};

const MOST_BARS: usize = 16;
const MOST_BANDS: f64 = 8.0;

fn bar(label: impl Into<String>, length: f64, adverse: bool) -> Bar {
    Bar { label: label.into(), length: Number(length), limit: None, adverse }
}

pub fn draw(solved: &Solved, detail: &Detail) -> Option<Vec<BarChart>> {
    match solved.effect? {
        Effect::Served(services) => Some(vec![loads(solved, &detail.loads), distances(solved, services)]),
        Effect::Flooded(flooded) => Some(vec![flood(solved, flooded)]),
        Effect::Closest(_) => Some(vec![separations(solved)]),
        Effect::Captured(_) => None,
    }
}

fn loads(solved: &Solved, loads: &[SiteLoad]) -> BarChart {
    let site = |(&site, load): (&u32, &SiteLoad)| Bar {
        limit: load.capacity,
        ..bar(solved.site_name(site), load.load.0, false)
    };
    let mut bars: Vec<Bar> = solved.chosen.iter().zip(loads).map(site).collect();
    bars.sort_by_cached_key(|one| rank(-one.length.0));
    let title = match bars.len() {
        0..=MOST_BARS => "Load of each site".to_owned(),
        count => format!("Load of the {MOST_BARS} busiest of {count} sites"),
    };
    bars.truncate(MOST_BARS);
    BarChart { title, bars }
}

fn distances(solved: &Solved, served: &Served) -> BarChart {
    let distances = || served.parts().map(|part| part.distance);
    let (farthest, whole) = (distances().fold(0.0, f64::max), distances().all(is_whole));
    let width = round_step(farthest / MOST_BANDS).max(if whole { 1.0 } else { f64::MIN_POSITIVE });
    let band_of = |distance: f64| ((distance / width) as usize).min(MOST_BANDS as usize);
    let label = |band: usize| {
        let (from, to) = (band as f64 * width, (band + 1) as f64 * width - f64::from(whole));
        if from == to { rounded(from, 6) } else { format!("{} – {}", rounded(from, 6), rounded(to, 6)) }
    };
    let mut bars: Vec<Bar> = (0..=band_of(farthest)).map(|band| bar(label(band), 0.0, false)).collect();
    if portions(served).any(|portion| portion.service.is_none()) {
        bars.push(bar(if solved.problem.objective().competes() { "not won" } else { "left out" }, 0.0, true));
    }
    for Portion { point, service, share } in portions(served) {
        let at = service.map_or(bars.len() - 1, |service| band_of(service.distance));
        bars[at].length.0 += share * solved.problem.instance.demand.people().get(point);
    }
    BarChart { title: "Weight of demand, by distance to its site".to_owned(), bars }
}

fn flood(solved: &Solved, flooded: &[bool]) -> BarChart {
    let demand = &solved.problem.instance.demand;
    let built: HashSet<u32> = solved.chosen_locations().collect();
    let mut bars = vec![bar("protected", 0.0, false), bar("built on", 0.0, true), bar("flooded", 0.0, true)];
    for (point, location) in demand.locations.iter().enumerate() {
        let fate = if flooded[*location as usize] { 2 } else { usize::from(built.contains(location)) };
        bars[fate].length.0 += demand.people().get(point);
    }
    BarChart { title: "Weight of demand, by what becomes of it".to_owned(), bars }
}

/// Each pair of a few sites, or else only the closest, since every pair costs a search.
fn separations(solved: &Solved) -> BarChart {
    const MOST_SITES: usize = 6;
    let (problem, chosen) = (solved.problem, solved.chosen);
    let (title, pairs): (_, Vec<(u32, u32)>) = match solved.effect {
        Some(Effect::Closest(pair)) if chosen.len() > MOST_SITES => {
            ("the closest two", pair.iter().copied().collect())
        }
        _ => {
            let later = |at: usize| chosen[at + 1..].iter().map(move |&other| (chosen[at], other));
            ("each two", (0..chosen.len()).flat_map(later).collect())
        }
    };
    let apart = |(first, second): (u32, u32)| {
        let distance = check::evaluate(problem, &Placement::of(vec![first, second])).value;
        let [first, second] = [first, second].map(|site| solved.site_name(site));
        bar(format!("{first} – {second}"), distance.unwrap_or(f64::INFINITY), false)
    };
    let mut bars: Vec<Bar> = pairs.into_iter().map(apart).collect();
    bars.sort_by_cached_key(|one| rank(one.length.0));
    BarChart { title: format!("Distance between {title} sites"), bars }
}
