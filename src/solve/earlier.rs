//! What the earlier answers of a study say about the next one.

use std::collections::VecDeque;
use std::sync::Arc;

use super::cost::value_of;
use crate::check;
use crate::engine::Incumbent;
use crate::form::{Form, as_choices, as_sites};
use crate::model::{Outcome, Placement, Problem, Rule};

/// Older answers rarely help, and each placement costs a check.
const REMEMBERED: usize = 4;

#[derive(Clone, Default)]
pub struct Answers(VecDeque<Arc<(Problem, Outcome)>>);

impl Answers {
    pub fn remember(&mut self, problem: &Problem, outcome: &Outcome) {
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front(Arc::new((problem.clone(), Outcome { simulation: None, ..outcome.clone() })));
    }

    /// Enters the earlier placements that still work, and the earlier bounds that still hold.
    pub fn prime(&self, problem: &Problem, form: &Form, incumbent: &Incumbent) {
        for (earlier, outcome) in self.0.iter().map(|answer| &**answer) {
            if let Some(placement) = &outcome.placement {
                let placement = as_choices(problem, placement.clone());
                let placement = Placement { sites: form.rules.padded(placement.sites.clone()), ..placement };
                if form.rules.allow(&placement.sites) {
                    let evaluation = check::evaluate(problem, &as_sites(problem, placement.clone()));
                    if let Some(value) = evaluation.value.filter(|_| evaluation.broken.is_empty()) {
                        incumbent.offer(value_of(problem, value), || placement);
                    }
                }
            }
            if let Some(bound) = outcome.bound.filter(|_| is_no_harder(earlier, problem, form)) {
                incumbent.raise_bound(value_of(problem, bound));
            }
        }
    }
}

/// Whether `earlier` matches or betters every placement of `problem`.
fn is_no_harder(earlier: &Problem, problem: &Problem, form: &Form) -> bool {
    // Rivals gain from a wider radius too.
    let wider_is_easier = problem.instance.rivals.len() == 0;
    let is_no_stricter = |rules: (&Rule, &Rule)| match rules {
        (Rule::Budget(was), Rule::Budget(is)) => was >= is,
        (was, is) => was == is,
    };
    // These take placements away, and change the value of none.
    let only_narrows = |rule: &Rule| matches!(rule, Rule::Require(_) | Rule::Forbid(_) | Rule::Budget(_));
    let radius = |of: &Problem| of.radius.unwrap_or(f64::INFINITY);
    let most = |of: &Problem| of.place.at_most.unwrap_or(usize::MAX);
    // Then a smaller placement can be padded to the earlier size at no loss.
    let more_never_hurts = form.goal.assumptions().allow_free_padding(&form.rules)
        && problem.rules.is_empty()
        && !problem.has_periods()
        && earlier.place.at_least + earlier.existing.len() <= form.rules.site_count;
    // A regret is measured from optima that any edit may move.
    let has_same_futures =
        earlier.futures.as_ref().map(Arc::as_ptr) == problem.futures.as_ref().map(Arc::as_ptr);
    Arc::ptr_eq(&earlier.instance, &problem.instance)
        && has_same_futures
        && !problem.seeks_least_regret()
        && (&earlier.aim, earlier.split, earlier.goes_to_nearest)
            == (&problem.aim, problem.split, problem.goes_to_nearest)
        && (&earlier.existing, earlier.relocate) == (&problem.existing, problem.relocate)
        && earlier.rules.len() <= problem.rules.len()
        && earlier.rules.iter().zip(&problem.rules).all(is_no_stricter)
        && problem.rules[earlier.rules.len()..].iter().all(only_narrows)
        && (radius(earlier) == radius(problem) || (wider_is_easier && radius(earlier) > radius(problem)))
        && (earlier.place == problem.place || (more_never_hurts && most(earlier) >= most(problem)))
}
