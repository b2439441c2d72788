//! Direct combinatorial branch and bound: a module for each form, and a file for each technique they share.

mod balls;
mod bisect;
mod bits;
mod branch_and_cut;
mod capacity;
mod capture;
mod contain;
mod covering;
mod crossover;
mod disperse;
mod domain;
mod dominance;
pub mod duals;
mod elimination;
mod fractional;
mod futures;
mod greedy;
mod knapsack;
mod lagrange;
mod market;
mod median;
mod reach;
mod refuel;
mod selection;
mod set_cover;
mod simplex;
mod spread;
mod swap;
mod threads;
mod tolerance;
mod tree;
mod turns;

use super::{Incumbent, Limits, Run, equity};
use crate::form::{Aggregate, Form, Goal, PairCost, Response, Row, Rules, Serving, Sums, Unserved};
use domain::Domain;

pub fn solve(form: &Form, incumbent: &Incumbent, limits: Limits) -> Run {
    let rules = &form.rules;
    let Some(root) = &Domain::root(rules) else { return Ok(()) };
    incumbent.poll()?;
    if let Some(own) = form.equity() {
        return equity::solve(form, own, incumbent, |proxy, own| solve(proxy, own, limits));
    }
    match &form.goal {
        Goal::Serve(serving) => serve(serving, rules, root, incumbent, limits),
        Goal::Sums(sums) => futures::solve(sums, rules, root, incumbent, limits),
        Goal::Capture(groups) => capture::solve(groups, rules, root, incumbent, limits),
        Goal::Contain(flood) => contain::solve(flood, rules, root, incumbent, limits),
        Goal::Disperse(distances) => disperse::solve(distances, rules, root, incumbent, limits),
    }
}

fn serve(serving: &Serving, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    if let Response::Route(_) = serving.response {
        return refuel::solve(&Sums::of_one(serving), rules, root, incumbent, limits);
    }
    let is_assigned = serving.service.capacity.is_some();
    // The pairs that a method reads before it has a placement of its own.
    let pairs = match (serving.aggregate, serving.point_cost.pair) {
        _ if is_assigned => serving.service.most_pairs(),
        (Aggregate::Largest, _) => rules.at_most.saturating_mul(serving.service.point_count),
        (_, PairCost::Travel | PairCost::Gradual) => 0,
        (_, PairCost::Reward | PairCost::Free) => serving.service.most_pairs(),
    };
    if limits.tuning.heuristics && pairs > limits.tuning.pairs_for_a_quick_placement {
        incumbent.raise_bound(if serving.aggregate == Aggregate::Sum { serving.least_cost() } else { 0.0 });
        greedy::offer(serving, rules, root, incumbent)?;
        if is_assigned && !incumbent.seeks_feasibility() {
            capacity::bound_without_limits(serving, rules, root, incumbent, limits)?;
        }
    }
    if let Response::Share(rivalry) = &serving.response {
        return market::solve(serving, rivalry, rules, root, incumbent, limits);
    }
    match (serving.aggregate, serving.point_cost.pair) {
        (Aggregate::Exponential(_), _) => unreachable!("`equity` is solved by its proxy"),
        (Aggregate::Largest, _) if is_assigned => {
            capacity::solve_worst(serving, rules, root, incumbent, limits)
        }
        (Aggregate::Largest, _) => spread::solve(serving, rules, root, incumbent, limits),
        (Aggregate::Sum, _) if is_assigned => capacity::solve_total(serving, rules, incumbent, limits),
        (Aggregate::Sum, PairCost::Travel | PairCost::Gradual) => {
            let rules = &with_a_site_in_each_piece(serving, rules);
            Domain::root(rules).map_or(Ok(()), |root| median::solve(serving, rules, &root, incumbent, limits))
        }
        (Aggregate::Sum, PairCost::Reward | PairCost::Free) => {
            covering::solve(serving, rules, root, incumbent, limits)
        }
    }
}

/// These rows are implied, but without them the multipliers of a small island take very long to pay for its site.
fn with_a_site_in_each_piece(total: &Serving, rules: &Rules) -> Rules {
    let mut rules = rules.clone();
    if matches!(total.unserved(), Unserved::Forbidden) {
        let pieces = total.service.sites_by_piece().into_iter();
        let small = pieces.filter(|sites| 2 * sites.len() <= rules.site_count);
        rules.rows.extend(small.map(|sites| Row::new(sites.into_iter().map(|site| (site, -1.0)), -1.0)));
    }
    rules
}

#[cfg(test)]
mod tests;
