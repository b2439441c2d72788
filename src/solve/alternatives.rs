//! The best placements in order, by Lawler's method: taking one placement out of a set of them
//! leaves a few sets that differ only in required and forbidden sites, so any engine can solve them.

use std::cmp::Ordering;

use super::attempt::Bench;
use super::cost::{then_value_of, value_of};
use super::{Watch, ties};
use crate::model::number::same;
use crate::model::{Alternative, Alternatives, Outcome, Placement, Problem, Rule, Status};

/// The placements that have all of `required`, none of `forbidden`, and at least `at_least` sites beyond the existing ones.
#[derive(Clone)]
struct Part {
    required: Vec<u32>,
    forbidden: Vec<u32>,
    at_least: usize,
    /// The cost of `best` once the part is solved, and a bound on it until then.
    cost: f64,
    /// The same for the second measure, among the placements of that cost; 0 if there is none.
    then_cost: f64,
    best: Option<Placement>,
}

impl Part {
    fn restrict(&self, problem: &Problem) -> Problem {
        let mut restricted = problem.clone();
        restricted.place.at_least = self.at_least;
        restricted.rules.extend([Rule::Require(self.required.clone()), Rule::Forbid(self.forbidden.clone())]);
        restricted
    }

    /// Which comes first: by cost, then by the second measure, and then a solved part before an open one.
    fn order(&self, other: &Self) -> Ordering {
        let by = |mine: f64, theirs: f64| {
            if same(mine, theirs) { Ordering::Equal } else { mine.total_cmp(&theirs) }
        };
        by(self.cost, other.cost)
            .then(by(self.then_cost, other.then_cost))
            .then(self.best.is_none().cmp(&other.best.is_none()))
    }

    /// Disjoint parts that together hold all of this one but `sites`.
    fn without(mut self, sites: &[u32], problem: &Problem, parts: &mut Vec<Part>) {
        for &site in sites {
            // An existing site that may not close is in every placement.
            if !(self.required.contains(&site) || (problem.relocate == 0 && problem.is_existing(site))) {
                parts.push(Part { forbidden: [&self.forbidden[..], &[site]].concat(), ..self.clone() });
                self.required.push(site);
            }
        }
        let added = sites.len() - problem.existing.len();
        if problem.place.at_most.is_none_or(|most| added < most) {
            parts.push(Part { at_least: added + 1, ..self });
        }
    }
}

/// Ranks placements after the optimal `best`, calling `publish` whenever more is known.
/// Each call but a finished list's last has a caveat, since the run may be ended at any moment.
pub fn rank(
    bench: &Bench,
    problem: &Problem,
    best: &Outcome,
    watch: &Watch,
    mut publish: impl FnMut(&Alternatives, &str),
) {
    let (Some(optimum), Some(placement)) = (best.value, &best.placement) else { return };
    let then_cost = |outcome: &Outcome| {
        problem.then.zip(outcome.then_value).map_or(0.0, |(then, value)| then_value_of(then, value))
    };
    let bare =
        |own: &Placement| Placement { periods: own.periods.clone(), ..Placement::of(own.sites.clone()) };
    let mut parts = vec![Part {
        required: Vec::new(),
        forbidden: Vec::new(),
        at_least: problem.place.at_least,
        cost: value_of(problem, optimum),
        then_cost: then_cost(best),
        best: Some(bare(placement)),
    }];
    let mut found = Alternatives::default();
    let caveat = |found: &Alternatives, why: &str| match (found.ranked.len(), bench.options.alternatives) {
        (listed, wanted) if listed < wanted => {
            format!("the list of alternatives was cut short at {listed} of {wanted}: {why}")
        }
        _ => format!("the optimal placements were not counted: {why}"),
    };
    const STOPPED: &str = "the run was stopped";
    loop {
        let next = (0..parts.len()).min_by(|&a, &b| parts[a].order(&parts[b]));
        let next = next.map(|at| parts.swap_remove(at));
        let ties_remain = next.as_ref().is_some_and(|part| {
            same(value_of(problem, part.cost), optimum) && same(part.then_cost, then_cost(best))
        });
        if !ties_remain && found.optimal_count.is_none() {
            let in_all =
                |site: &u32| found.ranked.iter().all(|other| other.sites.binary_search(site).is_ok());
            found.common_sites = placement.sites.iter().copied().filter(in_all).collect();
            found.optimal_count = Some(found.ranked.len());
            publish(&found, &caveat(&found, STOPPED));
        }
        let Some(mut part) = next else { return publish(&found, "") };
        // A full list goes on only to learn whether one more optimal placement exists.
        if found.ranked.len() >= bench.options.alternatives && (!ties_remain || part.best.is_some()) {
            return publish(&found, "");
        }
        if let Some(Placement { sites, periods, .. }) = part.best.take() {
            let value = value_of(problem, part.cost);
            let then_value = problem.then.map(|then| then_value_of(then, part.then_cost));
            part.without(&sites, problem, &mut parts);
            found.ranked.push(Alternative { value, then_value, sites, periods });
            publish(&found, &caveat(&found, STOPPED));
            continue;
        }
        let restricted = part.restrict(problem);
        let outcome = bench
            .attempt(&restricted, None, |_, incumbent| incumbent.raise_bound(part.cost))
            .outcome(&restricted, watch);
        let outcome = ties::settle(bench, &restricted, outcome, watch, false);
        let then_cost = then_cost(&outcome);
        match (outcome.status, outcome.value.zip(outcome.placement)) {
            (Status::Optimal, Some((value, placement))) => {
                parts.push(Part {
                    cost: value_of(problem, value),
                    then_cost,
                    best: Some(bare(&placement)),
                    ..part
                });
            }
            (Status::Infeasible, _) => {}
            _ => return publish(&found, &caveat(&found, &outcome.message)),
        }
    }
}
