//! Each scenario's own optimum, from which regret is measured.

use std::time::Instant;

use super::attempt::Bench;
use super::cost::{least_conceivable_cost, value_of};
use super::{Options, Study, Watch, clock_for};
use crate::engine::{Clock, Halt};
use crate::model::{Best, Problem, Status};

/// The share of the time that is left which the scenarios alone may take.
const TIME_SHARE: f64 = 2.0 / 3.0;

/// `problem` as an integer program can state it, which under `regret` takes the scenarios' optima.
#[cfg(feature = "cli")]
pub fn for_export(problem: &Problem) -> Result<Problem, &'static str> {
    let (options, watch) = (&Options::default(), &Watch::default());
    let problem = Study::new(problem.clone())
        .on_bench(clock_for(options, watch), options, |bench| bench.with_bests(problem, watch));
    match problem.futures.as_ref().is_some_and(|futures| futures.doubt() > 0.0) {
        true => Err(
            "the program of `across: regret` needs each scenario's own optimum, and one was not proved in 40 s",
        ),
        false => Ok(problem),
    }
}

impl Bench<'_> {
    /// `problem` with those optima, if it seeks the least regret and lacks them.
    pub fn with_bests(&self, problem: &Problem, watch: &Watch) -> Problem {
        match problem
            .futures
            .as_ref()
            .filter(|futures| problem.seeks_least_regret() && futures.bests.is_empty())
        {
            Some(_) => problem.with_futures(|futures| futures.bests = self.bests(problem, watch)),
            None => problem.clone(),
        }
    }

    /// Each scenario first gets an equal share of the time. Those that needed more then share what is left.
    pub fn bests(&self, problem: &Problem, watch: &Watch) -> Vec<Best> {
        let count = problem.futures.as_ref().map_or(0, |futures| futures.scenarios.len());
        let until = |end: Option<Instant>, share: f64| {
            end.map(|end| Instant::now() + end.saturating_duration_since(Instant::now()).mul_f64(share))
        };
        let (end, mut bests) =
            (until(self.clock.deadline, TIME_SHARE), vec![Best { bound: 0.0, doubt: f64::INFINITY }; count]);
        let mut open: Vec<usize> = (0..count).collect();
        for _ in 0..2 {
            for (left, scenario) in std::mem::take(&mut open).into_iter().rev().enumerate().rev() {
                let clock = Clock { deadline: until(end, 1.0 / (left + 1) as f64), ..self.clock.clone() };
                let alone = &Problem { then: None, ..problem.among_scenarios(&[scenario]) };
                let attempt = Bench { clock, ..*self }.attempt(alone, None, |_, _| {});
                let outcome = attempt.outcome(alone, &watch.aside());
                let bound = outcome.bound.unwrap_or_else(|| value_of(alone, least_conceivable_cost(alone)));
                let doubt = match outcome.status {
                    Status::Optimal | Status::Infeasible => 0.0,
                    _ => outcome
                        .value
                        .map_or(f64::INFINITY, |value| (value - bound).abs().max(f64::MIN_POSITIVE)),
                };
                if doubt <= bests[scenario].doubt {
                    bests[scenario] = Best { bound, doubt };
                }
                open.extend((attempt.run == Err(Halt::Stopped)).then_some(scenario));
            }
        }
        bests
    }
}
