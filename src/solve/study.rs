//! A loaded problem that keeps its work between questions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::attempt::Bench;
use super::earlier::Answers;
use super::{Options, Watch, clock_for};
use crate::engine::Clock;
use crate::form::KeptDistances;
use crate::input::{self, Edit, InputError};
use crate::model::{Instance, Outcome, Problem};

/// A problem that can be edited, solved and scored again, and keeps its distances and last answers meanwhile.
///
/// A clone is cheap. It shares what is kept, but has its own edits, so a clone taken before an edit undoes it.
///
/// ```
/// use emplace::{Edit, Options, Study};
///
/// let mut study = Study::load("problems/town/clinics.yaml")?;
/// let best = study.solve(&Options::default());
/// study.edit(Edit::Forbid(&best.sites()[0]))?;
/// assert!(study.solve(&Options::default()).value() > best.value());
/// # Ok::<(), emplace::InputError>(())
/// ```
#[derive(Clone)]
pub struct Study {
    problem: Problem,
    /// How far to route: the widest radius of this study and of those that share its demand.
    horizon: f64,
    kept: Arc<Mutex<Option<Kept>>>,
}

/// What holds for as long as problems share their places.
#[derive(Clone)]
struct Kept {
    instance: Arc<Instance>,
    horizon: f64,
    distances: Arc<KeptDistances>,
    earlier: Answers,
}

impl Study {
    /// A study of `problem` that has done no work yet.
    pub fn new(problem: Problem) -> Self {
        Self { horizon: horizon(&problem), problem, kept: Arc::default() }
    }

    /// Reads a problem file, as [`Problem::load`] does.
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with the input. A file with a `sweep` needs [`Study::load_all`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Problem::load(path).map(Self::new)
    }

    /// Reads a study for each setting of a file's `sweep`. They share their distances and answers.
    ///
    /// # Errors
    ///
    /// Lists all that is wrong with the input.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, InputError> {
        Problem::load_all(path).map(Self::together)
    }

    pub(crate) fn together(problems: Vec<Problem>) -> Vec<Self> {
        // Leaving out unreachable demand can give a radius an instance of its own.
        let mut widest: HashMap<*const Instance, f64> = HashMap::new();
        for problem in &problems {
            let widest = widest.entry(Arc::as_ptr(&problem.instance)).or_default();
            *widest = widest.max(horizon(problem));
        }
        let kept = Arc::default();
        let study = |problem: Problem| Self {
            horizon: widest[&Arc::as_ptr(&problem.instance)],
            problem,
            kept: Arc::clone(&kept),
        };
        problems.into_iter().map(study).collect()
    }

    /// The problem with all the edits so far.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Changes the problem as if its file had been changed.
    ///
    /// # Errors
    ///
    /// If the file could not say so. The study is then as it was.
    pub fn edit(&mut self, edit: Edit) -> Result<(), InputError> {
        *self = self.with(input::edited(&self.problem, edit)?);
        Ok(())
    }

    /// Solves the problem, starting from the last answers. Those may decide which of several best placements it gives.
    pub fn solve(&self, options: &Options) -> Outcome {
        self.solve_watched(options, &Watch::default())
    }

    pub(crate) fn solve_watched(&self, options: &Options, watch: &Watch) -> Outcome {
        let outcome = self.solve_by(clock_for(options, watch), options, watch);
        Outcome { message: self.problem.qualify(outcome.message), ..outcome }
    }

    /// A study of a variant of the problem, which shares what is kept.
    pub(super) fn with(&self, problem: Problem) -> Self {
        Self { horizon: self.horizon.max(horizon(&problem)), problem, kept: Arc::clone(&self.kept) }
    }

    pub(super) fn solve_by(&self, clock: Clock, options: &Options, watch: &Watch) -> Outcome {
        let mut kept = self.kept();
        *self.lock() = Some(kept.clone());
        let outcome = kept.bench(clock, options).solve(&self.problem, &kept.earlier, watch);
        kept.earlier.remember(&self.problem, &outcome);
        *self.lock() = Some(kept);
        outcome
    }

    /// One run of an engine, which is neither explained nor remembered.
    pub(super) fn attempt(&self, options: &Options) -> Outcome {
        let (kept, watch) = (self.kept(), Watch::default());
        let attempt = kept.bench(clock_for(options, &watch), options).attempt(&self.problem, None, |_, _| {});
        attempt.outcome(&self.problem, &watch)
    }

    /// Does `work` with the distances that are kept.
    pub(super) fn on_bench<T>(&self, clock: Clock, options: &Options, work: impl FnOnce(&Bench) -> T) -> T {
        let kept = self.kept();
        *self.lock() = Some(kept.clone());
        work(&kept.bench(clock, options))
    }

    /// As much of what is kept as holds for this problem. No lock is held while it is in use.
    fn kept(&self) -> Kept {
        let (instance, horizon) = (Arc::clone(&self.problem.instance), self.horizon);
        let fresh = |earlier| Kept { instance, horizon, distances: Arc::default(), earlier };
        match self.lock().as_ref().filter(|kept| kept.instance.has_distances_of(&self.problem.instance)) {
            Some(kept) if kept.horizon >= horizon => kept.clone(),
            Some(kept) => fresh(kept.earlier.clone()),
            None => fresh(Answers::default()),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    fn bench<'a>(&'a self, clock: Clock, options: &'a Options) -> Bench<'a> {
        Bench { options, clock, distances: &self.distances, horizon: self.horizon }
    }
}

fn horizon(problem: &Problem) -> f64 {
    problem.radius.unwrap_or(f64::INFINITY)
}
