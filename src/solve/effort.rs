//! An engine's log in the problem's terms, and claiming no more than the checked outcome does.

use super::cost::{least_conceivable_cost, value_of};
use crate::engine::Log;
use crate::model::{Effort, Outcome, Problem, Status};

pub fn of(log: &Log, problem: &Problem, outcome: &Outcome) -> Effort {
    if outcome.answered_by.is_none() {
        return Effort::default();
    }
    let (course, nodes, floor) = (log.course(), log.nodes(), least_conceivable_cost(problem));
    let flip = |number: f64| value_of(problem, number);
    let (best, proved) = (outcome.value.map(flip), outcome.bound.map(flip));
    // The engine's sums may differ from the checker's in the last digit, and a bound may have been taken back.
    let value = |cost: f64| best.filter(|_| cost < f64::INFINITY).map(|best| flip(cost.max(best)));
    let bound = |bound: f64| {
        let most = proved.or((outcome.status == Status::Infeasible).then_some(f64::INFINITY))?;
        Some(bound.max(floor).min(most)).filter(|&bound| bound.is_finite() || Some(bound) == best).map(flip)
    };
    let steps =
        course.trace.iter().map(|step| (step.0, value(step.1), bound(step.2).filter(|_| step.2.is_finite())));
    let mut trace: Vec<_> = steps.filter(|step| step.1.or(step.2).is_some()).collect();
    if log.is_traced() && outcome.bound.is_some() {
        trace.push((log.seconds(), outcome.value, outcome.bound));
    }
    trace.dedup_by_key(|step| (step.1, step.2));
    Effort {
        nodes,
        root_bound: nodes.and(course.root_bound.map_or(outcome.bound, bound)),
        seconds_to_best: best.and(course.seconds_to_best),
        trace,
    }
}
