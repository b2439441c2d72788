//! Whole numbers are compared exactly, which floating point does only up to 2^53. Past that nothing is proved.

use super::cost::{least_conceivable_cost, value_of};
use crate::model::number::{LARGEST_EXACT, TOLERANCE, is_whole};
use crate::model::{Outcome, Problem, Rule, Status};

/// Takes back the claims of `outcome` that rest on a rounded whole number. `whole` says that values are whole.
pub fn claim_less(problem: &Problem, whole: bool, outcome: &mut Outcome) {
    let as_cost = |value: f64| value_of(problem, value);
    let is_rounded = |number: &f64| whole && number.is_finite() && number.abs() > LARGEST_EXACT;
    let (caveat, bound) = if let Some(rule) = rounded_rule(problem) {
        // The rounding may have turned away a better placement.
        let bound = outcome.value.map(|_| as_cost(least_conceivable_cost(problem)));
        (format!("{rule} passes 2^53, so it is rounded and nothing is proved"), bound)
    } else if outcome.value.iter().chain(&outcome.bound).any(is_rounded) {
        let widened = |bound: f64| as_cost(as_cost(bound) - TOLERANCE * bound.abs().min(f64::MAX));
        let caveat = "the value passes 2^53, so it is rounded and holds to a relative 1e-9 only";
        (caveat.to_owned(), outcome.bound.map(widened))
    } else {
        return;
    };
    if matches!(outcome.status, Status::Infeasible | Status::Error) {
        outcome.message.clear();
    }
    outcome.tell_first(&format!("{caveat}; use larger units"));
    outcome.status = if outcome.value.is_some() { Status::Feasible } else { Status::Unknown };
    outcome.bound = bound;
}

/// A rule that compares sums of whole numbers which may be rounded.
///
/// A file's own numbers are far below 2^53. So budgets and capacities are safe: their terms have one sign, and
/// their sums are exact until they have passed the limit.
fn rounded_rule(problem: &Problem) -> Option<String> {
    let is_rounded = |rule: &&Rule| match rule {
        Rule::Sum { terms, at_least, .. } => {
            let is_a_budget = at_least.is_none() && terms.iter().all(|term| term.1 >= 0.0);
            !is_a_budget && has_rounded_sum(terms.iter().map(|term| term.1.abs()))
        }
        _ => false,
    };
    if let Some(rule) = problem.rules.iter().find(is_rounded) {
        return Some(format!("a sum in `{}`", rule.describe(&problem.instance)));
    }
    let demand = &problem.instance.demand;
    let is_rounded = |(scenario, period)| {
        has_rounded_sum((0..demand.len()).map(|point| problem.weights_in(scenario, period).get(point)))
    };
    ((problem.aim.share().is_some()
        || problem.then.is_some()
        || problem.rules.iter().any(|rule| matches!(rule, Rule::Cover { .. })))
        && problem
            .futures
            .as_ref()
            .map_or_else(|| is_rounded((0, 0)), |futures| futures.cases().any(is_rounded)))
    .then(|| "the total weight".to_owned())
}

fn has_rounded_sum(mut sizes: impl Iterator<Item = f64> + Clone) -> bool {
    sizes.clone().sum::<f64>() > LARGEST_EXACT && sizes.all(is_whole)
}
