//! Long work on a thread of its own, so that the caller can stop waiting, and outlives a panic.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::memory::solver_stack;
use super::protocol::worker_deadline;
use crate::InputError;
use crate::model::{Outcome, Placement};
use crate::solve::{Options, Score, Study, Watch};

const TICK: Duration = Duration::from_millis(20);

/// Asked many times a second during long work. Once it says no, the work is dropped.
pub type GoOn<'a> = &'a mut dyn FnMut() -> bool;

#[derive(Debug, PartialEq)]
pub enum Failure {
    Input(String),
    /// The system refused something, such as a write.
    System(String),
    Panic(String),
    /// The caller said not to go on.
    Dropped,
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::Input(error.to_string())
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Input(cause) | Self::System(cause) | Self::Panic(cause) => formatter.write_str(cause),
            Self::Dropped => formatter.write_str("the work was dropped"),
        }
    }
}

/// Solves within the time limit, even if the engine overruns it: then its best so far is the answer.
pub fn solve(study: &Study, options: &Options, watch: &Watch, go_on: GoOn) -> Result<Outcome, Failure> {
    within_limit(study, options, watch, go_on, Study::solve_watched, || watch.snapshot(study.problem()))
}

/// Scores the `open` sites in the same way.
pub fn score(
    study: &Study,
    open: &Placement,
    against: Option<&Placement>,
    options: &Options,
    go_on: GoOn,
) -> Result<Score, Failure> {
    let (sites, against, watch) = (open.clone(), against.cloned(), Watch::default());
    let work = move |study: &Study, options: &Options, watch: &Watch| {
        study.score_open(&sites, against.as_ref(), options, watch)
    };
    within_limit(study, options, &watch, go_on, work, || Score::cut_short(study.problem(), open, &watch))
}

/// Work that overruns the limit is told to stop and left behind, and the result is what is known `so_far`.
fn within_limit<T: Send + 'static>(
    study: &Study,
    options: &Options,
    watch: &Watch,
    go_on: GoOn,
    work: impl FnOnce(&Study, &Options, &Watch) -> T + Send + 'static,
    so_far: impl FnOnce() -> T,
) -> Result<T, Failure> {
    let (since, patience) = (Instant::now(), options.time_limit.map_or(Duration::MAX, worker_deadline));
    let (own, mut is_wanted) = ((study.clone(), options.clone(), watch.clone()), true);
    let waiting = &mut || {
        is_wanted = go_on();
        is_wanted && (since.elapsed() < patience || watch.is_checking())
    };
    let done = match attend(waiting, move || work(&own.0, &own.1, &own.2)) {
        Err(Failure::Dropped) if is_wanted => Ok(so_far()),
        done => done,
    };
    watch.stop();
    done
}

/// As [`attend`], for work that stops when it sees the flag that is raised once it is dropped.
pub fn attend_with_flag<T: Send + 'static>(
    go_on: GoOn,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static,
) -> Result<T, Failure> {
    let dropped = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&dropped);
    attend(go_on, move || work(flag)).inspect_err(|_| dropped.store(true, Ordering::Relaxed))
}

/// The result of `work`. Work that is dropped runs on unheard, so the caller should tell it to stop.
pub fn attend<T: Send + 'static>(
    go_on: GoOn,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Failure> {
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new().name("emplace".to_owned()).stack_size(solver_stack());
    let worker = worker
        .spawn(move || _ = sender.send(work()))
        .map_err(|cause| Failure::System(format!("cannot start a thread: {cause}")))?;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) if go_on() => {}
            Err(RecvTimeoutError::Timeout) => return Err(Failure::Dropped),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let payload = worker.join().err();
    let said = payload.as_ref().and_then(|payload| {
        payload
            .downcast_ref::<&str>()
            .copied()
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
    });
    Err(Failure::Panic(format!("internal fault: {}", said.unwrap_or("the solver crashed"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_failure_with_its_words() {
        let result: Result<(), _> =
            attend(&mut || true, || panic!("site {} is lost", std::hint::black_box(7)));
        assert_eq!(result, Err(Failure::Panic("internal fault: site 7 is lost".to_owned())));
    }

    #[test]
    fn work_that_never_listens_is_not_waited_for() {
        let (_release, held) = mpsc::channel::<()>();
        assert_eq!(attend(&mut || false, move || held.recv()), Err(Failure::Dropped));
    }
}
