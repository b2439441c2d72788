//! A given placement, measured against the best.

use super::{Appraisal, Options, Study, Watch, clock_for};
use crate::check;
use crate::input::{self, InputError};
use crate::model::{Outcome, Placement, Problem};

/// How good a given placement is.
#[derive(Clone, Debug)]
pub struct Score {
    pub(crate) own: Appraisal,
    /// Another placement, if it is to be set beside one.
    pub(crate) against: Option<Appraisal>,
    pub(crate) best: Outcome,
    maximises: bool,
}

impl Score {
    /// What is known of `plan` when the scoring that `watch` follows is no longer waited for.
    pub(crate) fn cut_short(problem: &Problem, plan: &Placement, watch: &Watch) -> Self {
        let best = watch.snapshot(problem);
        // Where points are assigned, the value is that of the best assignment, which is not known.
        let own = Appraisal::of(
            problem,
            plan.clone(),
            (!problem.assigns()).then(|| check::evaluate(problem, plan)),
        );
        let (best, maximises) =
            (Outcome { message: problem.qualify(best.message), ..best }, problem.maximises());
        Self { own, against: None, best, maximises }
    }

    /// The placement's value, even if it breaks rules; `None` if it fails to reach demand that it must.
    pub fn value(&self) -> Option<f64> {
        self.own.outcome.value
    }

    /// The placement's second measure, if it has a value and the problem breaks ties with `then`.
    pub fn then_value(&self) -> Option<f64> {
        self.own.outcome.then_value
    }

    /// A sentence for each rule that the placement breaks.
    pub fn broken_rules(&self) -> &[String] {
        &self.own.broken
    }

    /// The outcome of solving the problem.
    pub fn best(&self) -> &Outcome {
        &self.best
    }

    /// The caveat on the value, and the message of the best.
    pub(crate) fn message(&self) -> String {
        let of_best = Some(&self.best.message).filter(|message| !message.is_empty());
        self.own.note.iter().chain(of_best).cloned().collect::<Vec<_>>().join("; ")
    }

    /// How much worse the placement is than the best one. Breaking rules can make this negative.
    pub fn shortfall(&self) -> Option<f64> {
        let (value, best) = (self.value()?, self.best.value?);
        Some(match self.maximises {
            _ if crate::model::number::same(value, best) => 0.0,
            true => best - value,
            false => value - best,
        })
    }
}

/// Scores the placement of the sites with the given ids, beside any existing ones, and solves the problem to compare.
/// Under `periods`, each id is followed by `@` and the name of the period that opens it.
///
/// # Errors
///
/// If an id names no site.
pub fn score(problem: &Problem, sites: &[&str], options: &Options) -> Result<Score, InputError> {
    Study::new(problem.clone()).score(sites, options)
}

impl Study {
    /// As [`score`], with the distances and answers that the study keeps.
    ///
    /// # Errors
    ///
    /// If an id names no site.
    pub fn score(&self, sites: &[&str], options: &Options) -> Result<Score, InputError> {
        let open = input::open_sites(self.problem(), &input::planned(self.problem(), sites)?, &[])?;
        Ok(self.score_open(&open, None, options, &Watch::default()))
    }

    /// `plan` has all the sites that are open, and so has the one that it is set `against`.
    pub(crate) fn score_open(
        &self,
        plan: &Placement,
        against: Option<&Placement>,
        options: &Options,
        watch: &Watch,
    ) -> Score {
        let (problem, clock) = (self.problem(), clock_for(options, watch));
        let solve = || self.solve_by(clock.clone(), &Options { alternatives: 0, ..options.clone() }, watch);
        // The solve looks for the optima that a regret is measured from. Otherwise it gets the time that is left.
        let first = problem.seeks_least_regret().then(solve);
        let study = first.as_ref().and_then(|best| self.as_solved(best)).unwrap_or_else(|| self.clone());
        let appraise = |plan: &Placement| study.appraise_by(plan, &clock, options, watch);
        let (own, against, best) = (appraise(plan), against.map(appraise), first.unwrap_or_else(solve));
        let best = Outcome { message: problem.qualify(best.message), ..best };
        Score { own, against, best, maximises: problem.maximises() }
    }
}
