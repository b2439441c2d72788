//! The smallest change to `radius`, `place` or a `budget` that gives an infeasible problem a placement.

use super::attempt::Bench;
use super::conflict::Clause;
use crate::check::{self, Effect};
use crate::engine::Run;
use crate::model::number::{TOLERANCE, is_whole, rank, show};
use crate::model::{Aim, Place, Placement, Problem, Rule};

/// Above this, a step of a few tolerances below a whole limit could skip a whole number.
const WHOLE_STEPS_FROM: f64 = 1e8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repair {
    Radius(f64),
    Place(usize),
    Share(f64),
    /// For the entry of `constraints` at this position.
    Budget(usize, f64),
}

impl Repair {
    pub fn applied_to(self, problem: &Problem) -> Problem {
        let mut repaired = problem.clone();
        match self {
            Self::Radius(radius) => repaired.radius = radius.is_finite().then_some(radius),
            Self::Place(count) => repaired.place = Place::exactly(count),
            Self::Share(share) => {
                if let Aim::SetCover { share: own, .. } | Aim::Spread { share: own, .. } = &mut repaired.aim {
                    *own = Some(share);
                }
            }
            Self::Budget(at, budget) => repaired.rules[at] = Rule::Budget(budget),
        }
        repaired
    }

    pub fn describe(self) -> String {
        let limit = |key: &str, number: f64| {
            // Twelve digits are within tolerance of the number, and hide the noise of a sum.
            let shown = format!("{number:.11e}").parse().ok().filter(|_| !is_whole(number)).unwrap_or(number);
            let about =
                (!is_whole(shown) && shown > 100.0).then(|| format!(" (about {})", show(shown.ceil())));
            format!("`{key}: {}`{}", show(shown), about.unwrap_or_default())
        };
        match self {
            Self::Radius(radius) => limit("radius", radius),
            Self::Place(count) => format!("`place: {count}`"),
            Self::Share(share) => limit("share", share),
            Self::Budget(_, budget) => limit("budget", budget),
        }
    }
}

/// The nearest setting of `clause` that works on its own, if there is one. No placement has under `fewest` sites.
pub fn nearest(bench: &Bench, problem: &Problem, clause: Clause, fewest: usize) -> Run<Option<Repair>> {
    match (clause, problem.radius) {
        (Clause::Place, _) => Ok(nearest_count(bench, problem, fewest)?.map(Repair::Place)),
        (Clause::Radius, Some(radius)) => {
            let needed = |radius| {
                let repaired = Repair::Radius(radius).applied_to(problem);
                Ok(bench.any_placement(&repaired)?.map(|placement| radius_used(&repaired, &placement)))
            };
            Ok(least_limit(radius, needed)?.map(Repair::Radius))
        }
        (Clause::Rule(at), _) => {
            let Rule::Budget(budget) = problem.rules[at] else { return Ok(None) };
            let cost = |sites: Vec<u32>| {
                sites.iter().map(|&site| problem.instance.sites.cost.get(site as usize)).sum()
            };
            let needed = |budget: f64| {
                let repaired = Repair::Budget(at, budget.min(f64::MAX)).applied_to(problem);
                Ok(bench.any_placement(&repaired)?.map(|placement| cost(placement.sites)))
            };
            Ok(least_limit(budget, needed)?.map(|budget| Repair::Budget(at, budget)))
        }
        _ => Ok(None),
    }
}

/// The least limit above `failing` that works. For a limit that works, `needed` gives one no larger that does too.
fn least_limit(mut failing: f64, needed: impl Fn(f64) -> Run<Option<f64>>) -> Run<Option<f64>> {
    let Some(mut working) = needed(f64::INFINITY)? else { return Ok(None) };
    // Halving narrows the range fast, but only a failure just below the working limit ends the search.
    for halve in [true, true, false].into_iter().cycle() {
        let just_below = if is_whole(working) && working > WHOLE_STEPS_FROM {
            working - 1.0
        } else {
            working * (1.0 - 3.0 * TOLERANCE)
        };
        if just_below <= failing || just_below >= working {
            break;
        }
        let limit = if halve { just_below.min(failing + (working - failing) / 2.0) } else { just_below };
        match needed(limit)?.filter(|&smaller| smaller < working) {
            Some(smaller) => working = smaller,
            None => failing = limit,
        }
    }
    Ok(Some(working))
}

/// The least radius under which `placement` serves the points that it serves now.
fn radius_used(problem: &Problem, placement: &Placement) -> f64 {
    if let Some(futures) = &problem.futures {
        let of_case = |(scenario, period)| {
            radius_used(&problem.case(scenario, period), &placement.in_case(futures, scenario, period))
        };
        return futures.cases().map(of_case).fold(0.0, f64::max);
    }
    let Effect::Served(served) = check::evaluate(problem, placement).effect else { return 0.0 };
    if problem.aim.times() == 1 {
        return served.parts().map(|part| part.distance).fold(0.0, f64::max);
    }
    let (sites, demand) = (&problem.instance.sites, &problem.instance.demand);
    let rows: Vec<Vec<f64>> =
        placement.sites.iter().map(|&site| check::distances_from(problem, site)).collect();
    let used_at = |point: usize| {
        let own = |site: u32| sites.radius.get(site as usize).min(demand.radius.get(point));
        let allowed = placement
            .sites
            .iter()
            .zip(&rows)
            .filter(|(site, row)| row[point] <= own(**site) * (1.0 + TOLERANCE));
        let mut distances: Vec<f64> = allowed.map(|(_, row)| row[point]).collect();
        distances.sort_by_cached_key(|&one| rank(one));
        distances.get(problem.aim.times() - 1).copied().unwrap_or(0.0)
    };
    (0..served.len()).filter(|&point| served[point].is_some()).map(used_at).fold(0.0, f64::max)
}

fn nearest_count(bench: &Bench, problem: &Problem, fewest: usize) -> Run<Option<usize>> {
    let (place, existing) = (problem.place, problem.existing.len());
    let site_count = problem.instance.sites.len() - existing;
    let fewest = fewest.saturating_sub(existing).max(Place::unstated(problem.objective()).at_least);
    let count_within = |at_least: usize, at_most: usize| -> Run<Option<usize>> {
        let ranged = Problem { place: Place { at_least, at_most: Some(at_most) }, ..problem.clone() };
        Ok(bench.any_placement(&ranged)?.map(|placement| placement.sites.len() - existing))
    };
    // Each walk tries ranges of doubling width, then halves the range between the failures and a success.
    let walk = |first: usize, last: usize, upward: bool| -> Run<Option<usize>> {
        let (mut cleared, mut open, mut width, mut found) = (0, (last + 1).saturating_sub(first), 1, None);
        while cleared < open {
            let reach =
                (cleared + width).min(if found.is_some() { (cleared + open).div_ceil(2) } else { open });
            let (low, high) = if upward {
                (first + cleared, first + reach - 1)
            } else {
                (last + 1 - reach, last - cleared)
            };
            match count_within(low, high)? {
                Some(count) => {
                    (open, found) = (if upward { count - first } else { last - count }, Some(count))
                }
                None => (cleared, width) = (reach, width * 2),
            }
        }
        Ok(found)
    };
    let most = place.at_most.unwrap_or(usize::MAX);
    let above = if most < site_count { walk((most + 1).max(fewest), site_count, true)? } else { None };
    let below =
        if place.at_least > 0 { walk(fewest, (place.at_least - 1).min(site_count), false)? } else { None };
    Ok(match (below, above) {
        (Some(below), Some(above)) if above - most < place.at_least - below => Some(above),
        _ => below.or(above),
    })
}
