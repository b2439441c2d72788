//! A window on a solve in progress, for another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::attempt::Attempt;
use super::cost::value_of;
use super::effort;
use super::ties::Tie;
use crate::engine::{Halt, Incumbent, Log};
use crate::model::{Engine, Outcome, Problem, Status};

#[derive(Clone, Default)]
enum Stage {
    #[default]
    Preparing,
    Running(Box<Problem>, Engine, Arc<Incumbent>),
    /// The value is proved, and `then` is being solved.
    BreakingTies(Tie),
    /// The answer is known; what may still run is its explanation or its alternatives.
    Answered(Box<Outcome>),
}

/// Follows and stops one solve. Clones watch the same one.
#[derive(Clone, Default)]
pub struct Watch {
    pub(super) interrupted: Arc<AtomicBool>,
    pub(super) log: Arc<Log>,
    is_checking: Arc<AtomicBool>,
    stage: Arc<Mutex<Stage>>,
    routing: Arc<Mutex<Option<(usize, usize)>>>,
}

impl Watch {
    /// For a solve whose times count from `start`, and whose outcome may hold a trace.
    pub fn since(start: Instant, is_traced: bool) -> Self {
        Self { log: Arc::new(Log::since(start, is_traced)), ..Self::default() }
    }

    /// For a solve of another problem on the way, which stops with this one but is never taken for it.
    pub(super) fn aside(&self) -> Self {
        Self { interrupted: Arc::clone(&self.interrupted), ..Self::default() }
    }

    /// Whether the engine has ended and its answer is with the checker. Waiting for that is as quick as a
    /// [`Self::snapshot`], which would also lose the proof.
    pub fn is_checking(&self) -> bool {
        self.is_checking.load(Ordering::Acquire)
    }

    /// The outcome of `attempt`, which is the answer unless ties remain to be broken.
    pub(super) fn check(&self, attempt: &Attempt, problem: &Problem) -> Outcome {
        self.is_checking.store(true, Ordering::Release);
        let outcome = attempt.outcome(problem, self);
        if problem.then.is_none() {
            self.settle(&outcome);
        }
        self.is_checking.store(false, Ordering::Release);
        outcome
    }

    /// Asks the solve to stop at its next poll.
    pub fn stop(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// The best value and bound so far, unchecked.
    pub fn progress(&self) -> (Option<f64>, Option<f64>) {
        match &*self.stage() {
            Stage::Preparing => (None, None),
            Stage::Running(problem, _, incumbent) => {
                let known = |cost: f64| cost.is_finite().then(|| value_of(problem, cost));
                (known(incumbent.cost()), known(incumbent.bound()))
            }
            Stage::BreakingTies(tie) => (Some(tie.value), Some(tie.value)),
            Stage::Answered(outcome) => (outcome.value, outcome.bound),
        }
    }

    /// While routing is unfinished, the searches done and their total.
    pub fn routing(&self) -> Option<(usize, usize)> {
        *self.routing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn show_routing(&self, searches: Option<(usize, usize)>) {
        *self.routing.lock().unwrap_or_else(PoisonError::into_inner) = searches;
    }

    /// What the solve would return if it stopped now.
    pub fn snapshot(&self, problem: &Problem) -> Outcome {
        let stage = self.stage().clone();
        let outcome = match stage {
            Stage::Preparing => Outcome::bare(Status::Unknown, self.why_stopped()),
            Stage::Running(running, engine, incumbent) => {
                Attempt { incumbent, run: Err(Halt::Stopped), engine }.outcome(&running, self)
            }
            Stage::BreakingTies(tie) => tie.outcome(Err(Halt::Stopped), self),
            Stage::Answered(outcome) => return *outcome,
        };
        Outcome { effort: effort::of(&self.log, problem, &outcome), ..outcome }
    }

    pub(super) fn why_stopped(&self) -> &'static str {
        if self.interrupted.load(Ordering::Relaxed) {
            "stopped before a proof"
        } else if self.routing().is_some() {
            "stopped at the time limit while routing"
        } else {
            "stopped at the time limit"
        }
    }

    pub(super) fn follow(&self, problem: &Problem, engine: Engine, incumbent: &Arc<Incumbent>) {
        *self.stage() = Stage::Running(Box::new(problem.clone()), engine, Arc::clone(incumbent));
    }

    pub(super) fn follow_tie(&self, tie: Tie) {
        *self.stage() = Stage::BreakingTies(tie);
    }

    pub(super) fn settle(&self, outcome: &Outcome) {
        *self.stage() = Stage::Answered(Box::new(outcome.clone()));
    }

    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
