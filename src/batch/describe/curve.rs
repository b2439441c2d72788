//! The weight within each distance of a site.

use crate::batch::sketch::Solved;
use crate::model::number::{TOLERANCE, at_most, is_whole};
use crate::model::{Problem, Served, Service};
use crate::report::detail::{Curve, Detail};
use crate::report::record::Number;
use crate::report::text::round_step;

const MOST_STEPS: usize = 250;

/// A distance, and the weight that goes so far.
type Trips = Vec<(f64, f64)>;

/// Whether a point is served just when its nearest site is within the radius.
fn is_near_enough(problem: &Problem) -> bool {
    let own_radii = problem.instance.sites.radius.limits_any() || problem.instance.demand.radius.limits_any();
    let may_decline =
        problem.aim.decay().is_some() || problem.aim.prices().is_some_and(|prices| prices.penalty.is_some());
    !(problem.assigns() || problem.aim.times() > 1 || may_decline || own_radii)
}

/// Adds the curves of a placement and of the existing sites. Both are exact at the radius and at the multiples of one
/// round step. Where being near is not being served, they count who is served, as the other figures do.
pub fn add(detail: &mut Detail, solved: &Solved, served: &Served) {
    let (problem, weight) = (solved.problem, solved.problem.instance.demand.people());
    let near = |nearest: &[Option<Service>]| -> Trips {
        nearest
            .iter()
            .enumerate()
            .filter_map(|(point, near)| Some((near.as_ref()?.distance, weight.get(point))))
            .collect()
    };
    let made = |served: &Served| -> Trips {
        served.parts().map(|part| (part.distance, part.share * weight.get(part.point as usize))).collect()
    };
    detail.curve_is_of_served = !is_near_enough(problem);
    let mut trips = match detail.curve_is_of_served {
        true => [made(served), solved.served_before.map(made).unwrap_or_default()],
        false => [near(&solved.nearest), near(&solved.nearest_before)],
    };
    trips.iter_mut().for_each(|trips| trips.retain(|&(_, weight)| weight > 0.0));
    let (mut farthest, mut whole) = (0.0, true);
    for &(distance, _) in trips.iter().flatten() {
        (farthest, whole) = (distance.max(farthest), whole && is_whole(distance));
    }
    let step =
        if whole && farthest <= MOST_STEPS as f64 { 1.0 } else { round_step(farthest / MOST_STEPS as f64) };
    [detail.curve, detail.curve_before] =
        trips.map(|trips| rises(trips, step, problem.radius.unwrap_or(f64::INFINITY)));
}

fn rises(trips: Trips, step: f64, radius: f64) -> Curve {
    // The radius divides one step in two.
    let mut weights = [[0.0; 2]; MOST_STEPS + 1];
    for (distance, weight) in trips {
        let steps = ((distance / step * (1.0 - TOLERANCE)).ceil() as usize).min(MOST_STEPS);
        weights[steps][usize::from(!at_most(distance, radius))] += weight;
    }
    let rises = (0..).zip(weights).flat_map(|(steps, [inside, outside])| {
        let end = f64::from(steps) * step;
        [(end.min(radius), inside), (end, outside)]
    });
    let within = rises.filter(|&(_, weight)| weight > 0.0).scan(0.0, |within, (distance, weight)| {
        *within += weight;
        Some((Number(distance), Number(*within)))
    });
    within.collect()
}
