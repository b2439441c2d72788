//! Given sites on other terms: the existing ones alone, and a plan under another setting of its sweep.

use std::sync::Arc;
use std::time::Instant;

use crate::check;
use crate::model::{
    Best, Column, Effect, Engine, Outcome, Place, Placement, Problem, Rule, Served, Status, Then,
};
use crate::solve::futures::assign_cases;
use crate::solve::{Options, Study, Watch, clock_for};

/// What the existing sites do alone.
#[derive(Default)]
pub struct Before {
    /// `None` if they cannot serve the demand that must be served.
    pub value: Option<f64>,
    /// `None` if under capacities they have no assignment that is proved best.
    pub served: Option<Served>,
    /// The open sites, if these are the figures of another plan instead.
    pub sites: Option<Vec<u32>>,
}

/// How a plan does under a problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trial {
    Scores(f64),
    Fails,
    /// The time ran out before its best assignment was proved.
    Undecided,
}

fn served(effect: Effect) -> Option<Served> {
    if let Effect::Served(served) = effect { Some(served) } else { None }
}

impl Study {
    /// The best assignment. It is always the search's, which obeys its clock.
    fn assign(&self, fixed: Problem, options: &Options) -> Outcome {
        self.with(fixed).attempt(&options.clone().engine(Engine::Search))
    }

    /// Capacities bind the existing sites. No rule on sites does, and `min_load` is one of those.
    pub(crate) fn before(&self, options: &Options) -> Before {
        let problem = self.problem();
        let mut alone = problem.fixed_at(&problem.existing, |rule| matches!(rule, Rule::Capacity(_)));
        alone.then = alone.then.filter(|&then| then == Then::Median);
        if alone.has_min_loads() {
            Arc::make_mut(&mut alone.instance).sites.min_load = Column::UNSTATED;
        }
        if alone.futures.is_some() {
            let free = alone.with_futures(|futures| {
                futures.periods.iter_mut().for_each(|period| period.place.at_least = 0)
            });
            let free = Problem { existing: problem.existing.clone(), place: Place::exactly(0), ..free };
            let value =
                match self.with(free).trial_as_it_is(&Placement::of(problem.existing.clone()), options) {
                    Trial::Scores(value) => Some(value),
                    Trial::Fails | Trial::Undecided => None,
                };
            let mut shown = problem.shown();
            shown.existing.retain(|site| shown.closed.binary_search(site).is_err());
            return Before { value, ..self.with(shown).before(options) };
        } else if alone.assigns() {
            let outcome = self.assign(alone, options);
            let effect = outcome.effect().filter(|_| outcome.status == Status::Optimal).cloned();
            return effect
                .map(|effect| Before { value: outcome.value, served: served(effect), sites: None })
                .unwrap_or_default();
        }
        let check::Evaluation { value, broken, effect, .. } =
            check::evaluate(&alone, &Placement::of(problem.existing.clone()));
        Before { value: value.filter(|_| broken.is_empty()), served: served(effect), sites: None }
    }

    /// Each scenario's own optimum, where the search proves it in time.
    pub(crate) fn bests(&self, options: &Options) -> Vec<Option<f64>> {
        let (options, watch) = (&options.clone().engine(Engine::Search), &Watch::default());
        self.on_bench(clock_for(options, watch), options, |bench| bench.bests(self.problem(), watch))
            .iter()
            .map(Best::proved)
            .collect()
    }

    /// Scores the sites of `plan` under all of the problem's rules.
    pub(crate) fn trial(&self, plan: &Placement, options: &Options) -> Trial {
        let (search, watch) = (&options.clone().engine(Engine::Search), &Watch::default());
        let problem =
            self.on_bench(clock_for(search, watch), search, |bench| bench.with_bests(self.problem(), watch));
        match problem.futures.as_ref().is_some_and(|futures| futures.doubt() > 0.0) {
            true => Trial::Undecided,
            false => self.with(problem).trial_as_it_is(plan, options),
        }
    }

    /// A regret has no value unless the problem has the scenarios' optima.
    fn trial_as_it_is(&self, plan: &Placement, options: &Options) -> Trial {
        let (problem, sites, since) = (self.problem(), &plan.sites, Instant::now());
        if problem.assigns() && !check::broken_site_rules(problem, plan).is_empty() {
            return Trial::Fails;
        } else if !problem.assigns() || problem.futures.is_some() {
            let left = || Options {
                time_limit: options.time_limit.map(|limit| limit.saturating_sub(since.elapsed())),
                ..options.clone()
            };
            return match assign_cases(problem, plan, |fixed| self.assign(fixed, &left())) {
                Ok((placement, true)) => {
                    let evaluation = check::evaluate(problem, &placement);
                    evaluation
                        .value
                        .filter(|_| evaluation.broken.is_empty())
                        .map_or(Trial::Fails, Trial::Scores)
                }
                Err(Status::Infeasible) => Trial::Fails,
                _ => Trial::Undecided,
            };
        }
        let outcome =
            self.assign(Problem { then: None, ..problem.fixed_at(sites, Rule::binds_assignment) }, options);
        match (outcome.status, outcome.value) {
            (Status::Optimal, Some(value)) => Trial::Scores(value),
            (Status::Infeasible, _) => Trial::Fails,
            _ => Trial::Undecided,
        }
    }
}
