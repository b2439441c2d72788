//! One run of an engine, and the check that turns it into an outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cost::{least_conceivable_cost, value_of};
use super::{Options, Watch, rounded};
use crate::check;
use crate::engine::{Clock, Halt, Incumbent, Limits, Run, brute, ilp, search};
use crate::form::{Distances, Form, KeptDistances, Lowering, as_sites};
use crate::model::number::{LARGEST_EXACT, TOLERANCE, same, show};
use crate::model::{Across, Engine, Outcome, Placement, Problem, Simulation, Status};

/// An explanation gets the time limit over this, or as long as its proof took if that is more.
const EXPLANATION_DIVISOR: u32 = 10;
/// Sums past 2^53 are whole without being exact, so there the order of adding may show, by up to this share.
const ORDER_OF_ADDING: f64 = 1e-12;

/// What the runs for one problem and its variants share.
pub struct Bench<'a> {
    pub options: &'a Options,
    pub clock: Clock,
    pub distances: &'a KeptDistances,
    /// How far trips are routed ahead.
    pub horizon: f64,
}

pub struct Attempt {
    pub incumbent: Arc<Incumbent>,
    pub run: Run,
    pub engine: Engine,
}

impl Bench<'_> {
    pub fn distances(&self, problem: &Problem) -> Arc<Distances> {
        self.distances.of(problem)
    }

    /// The same, with only an explanation's share of the time, for a solve that `started` then.
    pub fn for_explaining(&self, started: Instant) -> Self {
        let share = |limit: Duration| (limit / EXPLANATION_DIVISOR).max(started.elapsed());
        let own = self.options.time_limit.and_then(|limit| Instant::now().checked_add(share(limit)));
        let deadline = self.clock.deadline.into_iter().chain(own).min();
        Self { clock: Clock { deadline, ..self.clock.clone() }, ..*self }
    }

    fn limits(&self) -> Limits {
        Limits { tuning: self.options.tuning, ..Limits::new(self.options.threads, self.options.memory) }
    }

    /// Runs the engine that the options name, on an incumbent that `prime` may first fill with what is known.
    pub fn attempt(
        &self,
        problem: &Problem,
        watch: Option<&Watch>,
        prime: impl FnOnce(&Form, &Incumbent),
    ) -> Attempt {
        let lowering = Lowering::new(problem);
        lowering.places().for_each(|case| self.route(case, watch));
        let form = lowering.form(|case| self.distances(case));
        let incumbent = Incumbent::new(self.clock.clone(), form.whole).with_step(form.step);
        let incumbent = Arc::new(if watch.is_some() { incumbent.logged() } else { incumbent });
        prime(&form, &incumbent);
        // Only the search proves with no solver's tolerances in between, and it is the faster engine too.
        let engine = match self.options.engine {
            Engine::Auto => Engine::Search,
            engine => engine,
        };
        if let Some(watch) = watch {
            watch.follow(problem, engine, &incumbent);
        }
        let run = self.run(&form, &incumbent);
        if run.is_ok() && watch.is_some() {
            self.clock.log.raise_bound(incumbent.cost());
        }
        Attempt { incumbent, run, engine }
    }

    /// Runs the engine that the options name.
    pub fn run(&self, form: &Form, incumbent: &Incumbent) -> Run {
        let Options { engine, memory, backend, time_limit, .. } = *self.options;
        match engine {
            Engine::Auto | Engine::Search => search::solve(form, incumbent, self.limits()),
            Engine::Ilp => ilp::solve(form, incumbent, backend, memory),
            Engine::Brute => {
                brute::solve(form, incumbent, time_limit.map_or(3600.0, |limit| limit.as_secs_f64()))
            }
        }
    }

    /// On one thread, so that explanations do not depend on `--jobs`.
    pub fn search_alone(&self, form: &Form, incumbent: &Incumbent) -> Run {
        search::solve(form, incumbent, self.limits().with_threads(1))
    }

    /// Any placement of `problem`, or `None` as a proof that it has none.
    pub fn any_placement(&self, problem: &Problem) -> Run<Option<Placement>> {
        let problem =
            &problem.with_futures(|futures| (futures.across, futures.bests) = (Across::Mean, Vec::new()));
        let lowering = Lowering::new(problem);
        let form = lowering.form(|case| self.distances(case));
        let incumbent = Incumbent::new(self.clock.clone(), form.whole).for_feasibility();
        let run = self.search_alone(&form, &incumbent);
        Ok(incumbent.verdict(run)?.map(|(_, placement)| as_sites(problem, placement)))
    }
}

impl Attempt {
    /// The outcome, with the placement rescored by the checker.
    pub fn outcome(&self, problem: &Problem, watch: &Watch) -> Outcome {
        // Read first: a bound that was true before the placement improved is true after.
        let doubt = problem.futures.as_ref().map_or(0.0, |futures| futures.doubt());
        let bound = if doubt.is_finite() { self.incumbent.bound() - doubt } else { f64::NEG_INFINITY };
        let best = self.incumbent.best().map(|(cost, placement)| (cost, as_sites(problem, placement)));
        let (status, how) = match (&self.run, best.is_some()) {
            (Ok(()), true) if doubt > 0.0 => (Status::Feasible, ""),
            (Ok(()), true) => (Status::Optimal, ""),
            (Ok(()), false) => (Status::Infeasible, "no placement exists"),
            (Err(Halt::Stopped), true) => (Status::Feasible, watch.why_stopped()),
            (Err(Halt::Stopped), false) => (Status::Unknown, watch.why_stopped()),
            (Err(Halt::Declined(why)), true) => (Status::Feasible, why.as_str()),
            (Err(Halt::Declined(why)), false) => (Status::Unknown, why.as_str()),
            (Err(Halt::Failed(why)), _) => return Outcome::bare(Status::Error, why),
        };
        let mut outcome = Outcome { answered_by: Some(self.engine), ..Outcome::bare(status, how) };
        if let Some((cost, placement)) = best {
            if doubt > 0.0 {
                outcome.tell_first(
                    "a scenario's own optimum is not proved, so regret is measured from its bound",
                );
            }
            let evaluation = check::evaluate(problem, &placement);
            let claimed = value_of(problem, cost);
            if !evaluation.broken.is_empty()
                || !evaluation.value.is_some_and(|value| agree(problem, value, claimed))
            {
                let found = evaluation.value.map_or("none".to_owned(), show);
                let faults = [format!("its value is {found}, and {} was claimed", show(claimed))];
                let faults = [&evaluation.broken[..], &faults].concat().join("; ");
                let message = format!(
                    "internal fault: the checker rejected the placement from {}: {faults}",
                    self.engine
                );
                outcome = Outcome::bare(Status::Error, message);
                // Rounded sums can differ between the engine and the checker with no fault in either.
                rounded::claim_less(problem, false, &mut outcome);
                return outcome;
            }
            (outcome.value, outcome.then_value) = (evaluation.value, evaluation.then_value);
            outcome.site_ids =
                placement.sites.iter().map(|&site| problem.instance.site_id(site).into_owned()).collect();
            outcome.placement = Some(placement);
            let futures = problem.futures.is_some().then(|| (problem.clone(), evaluation.course));
            outcome.simulation =
                Some(Arc::new(Simulation { problem: problem.shown(), effect: evaluation.effect, futures }));
        }
        outcome.bound = match status {
            Status::Optimal => outcome.value,
            Status::Infeasible => None,
            _ => {
                let value_as_cost = outcome.value.map_or(f64::INFINITY, |value| value_of(problem, value));
                let bound = bound.max(least_conceivable_cost(problem)).min(value_as_cost);
                let useful =
                    outcome.value.is_some() || (bound.is_finite() && bound > least_conceivable_cost(problem));
                useful.then(|| value_of(problem, bound))
            }
        };
        rounded::claim_less(problem, self.incumbent.is_whole(), &mut outcome);
        outcome
    }
}

fn agree(problem: &Problem, checked: f64, claimed: f64) -> bool {
    // A regret is a difference, and has the rounding of the two values.
    let mut bests = problem.futures.iter().flat_map(|futures| &futures.bests);
    same(checked, claimed)
        || bests.any(|best| (checked - claimed).abs() <= 2.0 * TOLERANCE * best.bound.abs())
        || (checked.abs() > LARGEST_EXACT / 4.0 && (checked / claimed - 1.0).abs() < ORDER_OF_ADDING)
}
