//! From a problem to a checked outcome: choose an engine, run it, check its answer and explain it.

mod alternatives;
mod appraise;
mod assignments;
mod attempt;
mod bests;
mod conflict;
mod cost;
mod earlier;
mod effort;
mod explain;
pub(crate) mod figures;
mod futures;
mod options;
mod repair;
mod rounded;
mod routing;
mod score;
mod study;
mod ties;
pub(crate) mod trips;
mod watch;

use std::sync::Arc;
use std::time::Instant;

use crate::engine::Clock;
pub(crate) use crate::engine::ilp::Backend;
use crate::model::{Outcome, Problem, Status};
pub(crate) use appraise::Appraisal;
pub use assignments::{Assignment, Load, PlantFlow};
use attempt::Bench;
#[cfg(feature = "cli")]
pub(crate) use bests::for_export;
use earlier::Answers;
pub use futures::{PeriodValue, ScenarioValue};
pub use options::Options;
pub use score::{Score, score};
pub use study::Study;
pub(crate) use watch::Watch;

/// Solves `problem`. Any placement in the outcome has passed the independent checker.
pub fn solve(problem: &Problem, options: &Options) -> Outcome {
    Study::new(problem.clone()).solve(options)
}

impl Bench<'_> {
    /// The whole answer: its proof, its ties, and its explanation or its alternatives.
    fn solve(&self, problem: &Problem, earlier: &Answers, watch: &Watch) -> Outcome {
        let started = Instant::now();
        let (options, problem) = (self.options, &self.with_bests(problem, watch));
        let attempt =
            self.attempt(problem, Some(watch), |form, incumbent| earlier.prime(problem, form, incumbent));
        let mut outcome = ties::settle(self, problem, watch.check(&attempt, problem), watch, true);
        outcome.effort = effort::of(&self.clock.log, problem, &outcome);
        if outcome.status != Status::Optimal || options.alternatives == 0 {
            watch.settle(&outcome);
        }
        match outcome.status {
            Status::Infeasible => explain::explain(&self.for_explaining(started), problem, |message| {
                outcome.message = message;
                watch.settle(&outcome);
            }),
            Status::Optimal if options.alternatives > 0 => {
                let best = outcome.clone();
                alternatives::rank(self, problem, &best, watch, |found, caveat| {
                    outcome.alternatives = Some(found.clone());
                    outcome.message.clone_from(&best.message);
                    outcome.tell_first(caveat);
                    watch.settle(&outcome);
                });
            }
            _ => {}
        }
        outcome
    }
}

fn clock_for(options: &Options, watch: &Watch) -> Clock {
    let deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    Clock::new(deadline, Arc::clone(&watch.interrupted), Arc::clone(&watch.log))
}

#[cfg(test)]
mod tests;
