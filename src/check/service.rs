//! The objectives in which each point has its site, or a few: `spread`, `median` and the two covers.

use super::rules::falls_short_of;
use crate::model::number::{TOLERANCE, at_most, percent, rounded, show};
use crate::model::{Aim, Coverage, Part, Placement, Prices, Problem, Rule, Served, short_list};

/// Adds what goes wrong to `broken`.
pub fn value(
    problem: &Problem,
    placement: &Placement,
    served: &Served,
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
    let falls_short = problem.aim.must_serve_all() && !missed.is_empty();
    if falls_short {
        let ids = short_list(missed.iter().map(|&point| instance.demand_id(point as u32).into_owned()));
        let (missed, total) = (rounded(missed_weight), rounded(demand.total_weight()));
        broken.push(format!("demand is left unserved: {ids}, with a weight of {missed} out of {total}"));
    }
    let served_weight: f64 = served.parts().map(|part| weight(&part)).sum();
    if let Some(share) = problem.aim.share() {
        let total = demand.total_weight();
        if !at_most(share * total, served_weight) {
            let covered =
                format!("a weight of {} out of {} is covered", rounded(served_weight), rounded(total));
            let reached = percent(served_weight / total);
            broken.push(format!("`share: {}` is broken: {covered}, which is {reached}", show(share)));
        }
    }
    for rule in problem.rules.iter().filter(|_| problem.assigns()) {
        let &Rule::Cover { share, within } = rule else { continue };
        let near = served.parts().filter(|part| at_most(part.distance, within)).map(|part| weight(&part));
        let how = falls_short_of(share, near.sum(), demand.total_weight(), "goes to a site so near");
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
        Aim::SetCover { .. } => Some(site_cost),
        Aim::Capture | Aim::Contain | Aim::Disperse | Aim::MarketShare(_) => None,
        _ if falls_short => None,
        Aim::Spread { weighted } => {
            let factor = |point: u32| if *weighted { demand.weight.get(point as usize) } else { 1.0 };
            Some(served.parts().map(|part| factor(part.point) * part.distance).fold(0.0, f64::max))
        }
        Aim::Median(Prices { rate, penalty, opening_costs }) => {
            let travelled: f64 = served.parts().map(|part| weight(&part) * part.distance).sum();
            let penalties = penalty.unwrap_or(0.0) * missed_weight;
            Some(rate * travelled + penalties + if *opening_costs { site_cost } else { 0.0 })
        }
    };
    // An empty sum is -0, which adding zero mends.
    value.map(|value| value + 0.0)
}
