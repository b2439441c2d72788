//! The objectives in which each point has its site, or a few: all that serve demand but `market-share`.

use super::rules::falls_short_of;
use super::travel::Travel;
use super::{serving, supply};
use crate::model::number::{TOLERANCE, at_most, percent, rounded, show};
use crate::model::{Aim, Coverage, Part, Placement, Prices, Problem, Rule, Served, short_list};

/// Adds what goes wrong to `broken`.
pub fn value(
    problem: &Problem,
    placement: &Placement,
    (served, travel): (&Served, &Travel),
    broken: &mut Vec<String>,
) -> Option<f64> {
    let (instance, demand) = (&problem.instance, &problem.instance.demand);
    let weight = |part: &Part| part.share * demand.weight.get(part.point as usize);
    let mut left = vec![1.0; demand.len()];
    served.parts().for_each(|part| left[part.point as usize] -= part.share);
    // Shares that sum to 1 but for rounding leave nothing.
    left.iter_mut().filter(|left| **left <= TOLERANCE).for_each(|left| *left = 0.0);
    for &(point, share) in &placement.unserved {
        match left.get_mut(point as usize).filter(|left| share > 0.0 && (share - **left).abs() <= TOLERANCE) {
            Some(left) => *left = share,
            None => broken.push("the shares of a point, served and unserved, do not come to 1".to_owned()),
        }
    }
    let missed: Vec<usize> = (0..demand.len()).filter(|&point| left[point] > 0.0).collect();
    let missed_weight: f64 = missed.iter().map(|&point| left[point] * demand.weight.get(point)).sum();
    let mut falls_short = problem.aim.must_serve_all() && !missed.is_empty();
    if falls_short {
        let ids = short_list(missed.iter().map(|&point| instance.demand_id(point as u32).into_owned()));
        let (missed, total) = (rounded(missed_weight), rounded(demand.total_weight()));
        broken.push(format!("demand is left unserved: {ids}, with a weight of {missed} out of {total}"));
    }
    let served_weight: f64 = served.parts().map(|part| weight(&part)).sum();
    if let Some(share) = problem.aim.share() {
        let total = demand.total_weight();
        falls_short = !at_most(share * total, served_weight);
        if falls_short {
            let covered =
                format!("a weight of {} out of {} is covered", rounded(served_weight), rounded(total));
            let reached = percent(served_weight / total);
            broken.push(format!("`share: {}` is broken: {covered}, which is {reached}", show(share)));
        }
    }
    for rule in problem.rules.iter().filter(|_| problem.assigns()) {
        let Rule::Cover { share, within, of } = rule else { continue };
        let ((weight, total), near) =
            (demand.weight_of(of.as_ref()), served.parts().filter(|part| at_most(part.distance, *within)));
        let how = falls_short_of(
            *share,
            near.map(|part| part.share * weight.get(part.point as usize)).sum(),
            total,
            "goes to a site so near",
        );
        let named = format!("`{}` is broken", rule.describe(instance));
        // Where the sites alone break it, that has been said.
        if let Some(how) = how.filter(|_| !broken.iter().any(|said| said.starts_with(&named))) {
            broken.push(format!("{named}: {how}"));
        }
    }
    let site_cost: f64 = placement.sites.iter().map(|&site| instance.sites.cost.get(site as usize)).sum();
    let value = match &problem.aim {
        Aim::MaxCover(Coverage::Times(_)) => Some(served_weight),
        Aim::MaxCover(Coverage::Gradual(decay)) => {
            Some(served.parts().map(|part| weight(&part) * decay.factor(part.distance)).sum())
        }
        &Aim::MaxCover(Coverage::Busy(chance)) => {
            // Each further site in reach is of use when it is free and all before it are out.
            let (mut all_out, mut expected) = (vec![1.0; demand.len()], 0.0);
            serving::pairs(problem, &instance.sites, &placement.sites, travel, |point, _| {
                expected += demand.weight.get(point) * all_out[point] * (1.0 - chance);
                all_out[point] *= chance;
            });
            Some(expected)
        }
        Aim::Refuel { .. } => Some(
            (0..demand.len())
                .filter(|&trip| served[trip].is_some())
                .map(|trip| demand.weight.get(trip))
                .sum(),
        ),
        Aim::SetCover { .. } => Some(site_cost),
        Aim::Capture | Aim::Contain | Aim::Disperse | Aim::MarketShare(_) => None,
        _ if falls_short => None,
        &Aim::Spread { share: Some(share), .. } if !problem.assigns() => {
            let mut trips: Vec<Part> = served.parts().collect();
            trips.sort_by(|first, second| first.distance.total_cmp(&second.distance));
            let (needed, mut held) = (share * demand.total_weight(), 0.0);
            let counted = trips.iter().take_while(|part| {
                let is_short = !at_most(needed, held);
                held += weight(part);
                is_short
            });
            Some(counted.last().map_or(0.0, |part| part.distance))
        }
        &Aim::Equity { aversion, .. } => {
            Some(kolm_pollak(aversion, served.parts().map(|part| (weight(&part), part.distance)).collect()))
        }
        Aim::Spread { weighted, .. } => {
            let factor = |point: u32| if *weighted { demand.weight.get(point as usize) } else { 1.0 };
            Some(served.parts().map(|part| factor(part.point) * part.distance).fold(0.0, f64::max))
        }
        Aim::Median(Prices { rate, penalty, opening_costs, .. }) => {
            let travelled: f64 = served.parts().map(|part| weight(&part) * part.distance).sum();
            let penalties = penalty.unwrap_or(0.0) * missed_weight;
            let handles = problem.aim.prices().is_some_and(Prices::handles);
            let supplied: f64 = if handles {
                supply::costs(problem, placement, served, travel, broken).iter().sum()
            } else {
                0.0
            };
            Some(rate * travelled + penalties + supplied + if *opening_costs { site_cost } else { 0.0 })
        }
    };
    // An empty sum is -0, which adding zero mends.
    value.map(|value| value + 0.0)
}

/// ln(Σ w e^(κd) / Σ w) / κ, of weights and distances. Where a power would overflow, the longest trip is taken out of all.
fn kolm_pollak(aversion: f64, mut trips: Vec<(f64, f64)>) -> f64 {
    trips.retain(|trip| trip.0 > 0.0);
    let (total, longest) =
        (trips.iter().map(|trip| trip.0).sum::<f64>(), trips.iter().map(|trip| trip.1).fold(0.0, f64::max));
    let above_one: f64 =
        trips.iter().map(|(weight, distance)| weight / total * (aversion * distance).exp_m1()).sum();
    if above_one.is_finite() {
        return above_one.ln_1p() / aversion;
    }
    longest
        + trips
            .iter()
            .map(|(weight, distance)| weight / total * (aversion * (distance - longest)).exp())
            .sum::<f64>()
            .ln()
            / aversion
}
