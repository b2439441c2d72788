//! `then`: of the placements that tie on the proved value, the best by a second measure.

use std::sync::Arc;

use super::Watch;
use super::attempt::{Attempt, Bench};
use super::cost::{then_value_of, value_of};
use crate::engine::{Halt, Incumbent, Run};
use crate::form::{Form, Lowering, as_choices, common_step};
use crate::model::number::{TOLERANCE, is_whole, same, show};
use crate::model::{Column, Engine, Outcome, Placement, Problem, Status, Then};

/// A decimal cost ties with the optimum up to this share above it: a hair under what the checker calls the same.
const TIE: f64 = TOLERANCE * 0.999;

/// The outcome of both stages, given that of the `first`. With `is_watched`, the watch is told of each gain.
pub fn settle(bench: &Bench, problem: &Problem, first: Outcome, watch: &Watch, is_watched: bool) -> Outcome {
    let (Some(then), Status::Optimal) = (problem.then, first.status) else { return first };
    let (Some(value), Some(engine), Some(placement)) =
        (first.value, first.answered_by, first.placement.clone())
    else {
        return first;
    };
    let optimum = value_of(problem, value);
    let lowering = Lowering::new(problem);
    let form = lowering.form(|case| bench.distances(case));
    let second = form.second(problem, optimum);
    let (whole, step) = second.as_ref().map_or((false, 0.0), |second| (second.whole, second.step));
    let incumbent = Arc::new(Incumbent::new(bench.clock.clone(), whole).with_step(step));
    incumbent
        .offer(then_value_of(then, first.then_value.unwrap_or_default()), || as_choices(problem, placement));
    if then != Then::Backup {
        // A solver's bound keeps a margin, so by itself it could never meet a decimal cost of 0.
        incumbent.raise_bound(0.0);
    }
    let tie =
        Tie { problem: Box::new(problem.clone()), then, value, engine, incumbent: Arc::clone(&incumbent) };
    if is_watched {
        watch.follow_tie(tie.clone());
    }
    let run = match second {
        Some(second) => bench.run(&second, &incumbent),
        None => cheapest(bench, problem, form, optimum, &incumbent),
    };
    let mut outcome = tie.outcome(run, watch);
    if outcome.status == Status::Optimal {
        outcome.message = first.message;
    }
    outcome
}

/// A second stage, whose incumbent holds a placement of the proved `value` from the start.
#[derive(Clone)]
pub struct Tie {
    problem: Box<Problem>,
    then: Then,
    pub value: f64,
    engine: Engine,
    incumbent: Arc<Incumbent>,
}

impl Tie {
    /// The outcome if the stage ends with `run`. The checker rescores both measures.
    pub fn outcome(&self, run: Run, watch: &Watch) -> Outcome {
        let (problem, bound) = (&*self.problem, self.incumbent.bound());
        let Some((cost, placement)) = self.incumbent.best() else {
            unreachable!("the stage starts with a placement")
        };
        let incumbent = Arc::new(Incumbent::new(self.incumbent.clock.clone(), false));
        incumbent.offer(value_of(problem, self.value), || placement);
        incumbent.raise_bound(incumbent.cost());
        let mut outcome = Attempt { incumbent, run, engine: self.engine }.outcome(problem, watch);
        let (claimed, name) = (then_value_of(self.then, cost), self.then.name());
        match outcome.then_value {
            Some(found) if !same(found, claimed) => {
                let fault = format!("its `then` value is {}, and {} was claimed", show(found), show(claimed));
                let message = format!(
                    "internal fault: the checker rejected the placement from {}: {fault}",
                    self.engine
                );
                return Outcome::bare(Status::Error, message);
            }
            Some(_) if outcome.status == Status::Feasible => {
                let bound = bound
                    .is_finite()
                    .then(|| format!(", whose bound is {}", show(then_value_of(self.then, bound))));
                outcome.message +=
                    &format!("; the value is proved, but not `then: {name}`{}", bound.unwrap_or_default());
            }
            _ => {}
        }
        outcome
    }
}

/// Lowers `best`, a cost of sites, by solving `form` under ever tighter budgets for as long as it keeps its optimum.
fn cheapest(bench: &Bench, problem: &Problem, mut form: Form, optimum: f64, best: &Incumbent) -> Run {
    let (sites, rules) = (&problem.instance.sites, form.rules.clone());
    let cost =
        &Column::of((0..rules.site_count).map(|choice| sites.cost.get(choice % sites.len())).collect());
    let step = common_step(cost.values().iter().copied());
    let ceiling = match () {
        _ if optimum.is_infinite() => f64::MIN,
        _ if form.whole => optimum + 1.0,
        // Two whole numbers are the same only if they are equal. The next one may be the ceiling, but no less
        // would do: pruning forgives half of the tolerance, and would take the ties with it.
        _ if is_whole(optimum) => (optimum + (TIE * optimum.abs()).min(1.0)).max(optimum.next_up()),
        _ => optimum + TIE * optimum.abs(),
    };
    let mut tie_within = |budget: f64| -> Run<Option<Placement>> {
        form.rules = rules.with_budget(cost, budget);
        let incumbent = best.child(form.whole, ceiling);
        if optimum.is_finite() && incumbent.prunes(optimum) {
            return Err(Halt::Declined("the value is too large to tell its ties from worse ones".to_owned()));
        }
        incumbent.raise_bound(optimum);
        let run = bench.run(&form, &incumbent);
        match incumbent.best() {
            Some((_, placement)) if !matches!(run, Err(Halt::Failed(_))) => Ok(Some(placement)),
            _ => run.map(|()| None),
        }
    };
    // Most optima are unique, and then the first question settles it. Halving bounds the number of the others.
    let mut failing = -f64::MIN_POSITIVE;
    for halve in [false, true].into_iter().cycle() {
        let known = best.cost();
        let just_below = match step {
            _ if known == 0.0 => break,
            _ if cost.is_whole() => known - step.max(1.0),
            _ => (known - step / 2.0).max(0.0).min(known * (1.0 - 2.0 * TOLERANCE)),
        };
        if just_below <= failing {
            break;
        }
        let middle = (failing + known) / 2.0;
        let budget = if halve {
            just_below.min(if cost.is_whole() { middle.floor() } else { middle })
        } else {
            just_below
        };
        match tie_within(budget)? {
            Some(placement) => {
                _ = best
                    .offer(placement.sites.iter().map(|&site| cost.get(site as usize)).sum(), || placement)
            }
            None => {
                failing = budget;
                best.raise_bound(budget);
            }
        }
    }
    Ok(())
}
