//! Hands tasks to long-lived worker processes, and sees that every problem begun ends in a row.

use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Source;
use super::journal::Journal;
use super::memory::show_size;
use super::process::{self, Link};
use super::protocol::{Brief, Cut, KILL_GRACE, Reply, Request, kill_deadline};
use super::signals::Signals;
use crate::model::{Engine, Status};
use crate::report::record::{Number, Row};

const TICK: Duration = Duration::from_millis(20);
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// How long a worker may take over the drawing and the assignments of an answer that it has already sent.
const DETAIL_TIME: Duration = Duration::from_secs(30);

/// One file under one engine. A sweep stays in one worker, which reuses its work from step to step.
pub struct Task<'a> {
    pub source: &'a Source,
    pub engine: Engine,
    /// The steps of a sweep that need no solving.
    pub done: Vec<usize>,
}

/// A problem that is being solved.
#[derive(Clone)]
pub struct Activity {
    pub name: String,
    pub engine: Engine,
    pub since: Instant,
    pub value: Option<Number>,
    pub bound: Option<Number>,
}

pub struct Progress {
    pub finished: usize,
    pub total: usize,
    pub running: Vec<Activity>,
}

/// What the thread that talks to a worker shares with the thread that watches the clock.
#[derive(Default)]
struct Seat {
    child: Option<Child>,
    activity: Option<Activity>,
    kill_at: Option<Instant>,
    killed: bool,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Pool<'a> {
    tasks: &'a [Task<'a>],
    brief: &'a Brief,
    journal: &'a Journal,
    signals: &'a Signals,
    taken: AtomicUsize,
    finished: AtomicUsize,
}

/// Runs the tasks, and returns how many were left unfinished because of a signal or a failed write.
pub fn run(
    tasks: &[Task],
    brief: &Brief,
    jobs: usize,
    journal: &Journal,
    signals: &Signals,
    mut observe: impl FnMut(Progress),
) -> usize {
    let (taken, finished) = Default::default();
    let pool = &Pool { tasks, brief, journal, signals, taken, finished };
    let seats: Vec<Mutex<Seat>> = (0..jobs.min(tasks.len())).map(|_| Mutex::default()).collect();
    thread::scope(|scope| {
        // Nothing is sent on these channels: a receiver wakes the moment that its senders are gone.
        let ((working, all_done), (watching, watch_over)) = (mpsc::channel::<()>(), mpsc::channel::<()>());
        for (number, seat) in seats.iter().enumerate() {
            let threads = jobs / seats.len() + usize::from(number < jobs % seats.len());
            let working = working.clone();
            scope.spawn(move || {
                Driver { pool, seat, threads, link: None }.work();
                drop(working);
            });
        }
        drop(working);
        scope.spawn(move || {
            let mut long_run = false;
            while watch_over.recv_timeout(SYNC_EVERY) == Err(RecvTimeoutError::Timeout) {
                journal.sync();
                long_run = true;
            }
            // A short run is cheaper to repeat than to wait for the disk.
            if long_run && signals.received().is_none() {
                journal.sync();
            }
        });
        let mut halted_at = None;
        while all_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            halted_at = halted_at.or_else(|| pool.is_halted().then(Instant::now));
            let running = seats.iter().filter_map(|seat| lock(seat).enforce(halted_at)).collect();
            observe(Progress { finished: pool.finished.load(Relaxed), total: tasks.len(), running });
        }
        drop(watching);
    });
    tasks.len() - pool.finished.load(Relaxed)
}

impl Pool<'_> {
    fn is_halted(&self) -> bool {
        self.signals.received().is_some() || self.journal.has_failed()
    }
}

impl Seat {
    /// Kills the worker if it is overdue, and says what it is doing.
    fn enforce(&mut self, halted_at: Option<Instant>) -> Option<Activity> {
        let child = self.child.as_mut()?;
        let deadlines = [self.kill_at, halted_at.map(|moment| moment + KILL_GRACE)];
        if deadlines.into_iter().flatten().any(|deadline| Instant::now() >= deadline) {
            self.killed = child.kill().is_ok();
        } else if halted_at.is_some() {
            process::interrupt(child);
        }
        self.activity.clone()
    }
}

/// How a worker ended without being asked to.
struct Death {
    killed: bool,
    exit: String,
    last_words: String,
}

/// Feeds one worker, and replaces it when it goes.
struct Driver<'a> {
    pool: &'a Pool<'a>,
    seat: &'a Mutex<Seat>,
    threads: usize,
    link: Option<Link>,
}

impl Driver<'_> {
    fn work(mut self) {
        while !self.pool.is_halted()
            && let Some(task) = self.pool.tasks.get(self.pool.taken.fetch_add(1, Relaxed))
        {
            let Source { path, file, relative, fault } = task.source.clone();
            let (engine, threads, done) = (task.engine, self.threads, task.done.clone());
            let mut request = Request { path: path.into(), file, relative, engine, threads, done };
            let mut finished = fault.is_some_and(|fault| self.refuse(&request, fault));
            while !finished && !self.pool.is_halted() {
                finished = self.attempt(&mut request);
            }
            self.pool.finished.fetch_add(finished.into(), Relaxed);
        }
        self.dismiss();
    }

    /// Gives the whole request an error row, which finishes it.
    fn refuse(&self, request: &Request, message: String) -> bool {
        self.pool.journal.append(Row { status: Status::Error, message, ..request.unread_row() }, None);
        true
    }

    /// Has one worker do as much of the request as it can. Returns whether every problem now has a row.
    fn attempt(&mut self, request: &mut Request) -> bool {
        let mut link = match self.link.take().map_or_else(|| self.hire(), Ok) {
            Ok(link) => link,
            Err(cause) => {
                return self.refuse(request, format!("{}: cannot start a worker: {cause}", request.file));
            }
        };
        link.send(request);
        let mut since = self.start_clock(request);
        let (mut standing, mut answered, mut complete) = (Some(request.unread_row()), false, false);
        let mut record = |row: Row, detail: Option<&_>, request: &mut Request| {
            request.done.push(row.step());
            complete = row.sweep.is_none() || request.done.len() >= row.steps();
            self.pool.journal.append(row, detail);
        };
        while let Some(reply) = link.receive() {
            match reply {
                Reply::Standing(row) => {
                    self.show(|activity| activity.name = format!("{}{}", row.relative, row.suffix()));
                    standing = Some(row);
                }
                Reply::Progress(value, bound) => {
                    self.show(|activity| (activity.value, activity.bound) = (value, bound));
                }
                Reply::Answered(row) => {
                    lock(self.seat).kill_at = Some(Instant::now() + DETAIL_TIME);
                    (standing, answered) = (Some(row), true);
                }
                Reply::Recorded(row, detail) => {
                    record(row, detail.as_deref(), request);
                    (since, standing, answered) = (self.start_clock(request), None, false);
                }
                Reply::Finished => {
                    lock(self.seat).kill_at = None;
                    self.link = Some(link);
                    return true;
                }
                Reply::Leaving => {
                    standing = None;
                    break;
                }
            }
        }
        let seconds = since.elapsed().as_secs_f64();
        self.link = Some(link);
        match (standing, self.dismiss()) {
            (Some(mut row), Some(_)) if answered => {
                row.warnings.push("the drawing and assignments did not fit in the limits".to_owned());
                row.stopped = true;
                record(row, None, request);
            }
            (Some(row), Some(death)) => {
                let cut = if self.pool.is_halted() { Cut::Signal } else { Cut::TimeLimit };
                record(
                    death.explain(Row { seconds, ..row }, cut, self.pool.brief.memory_limit),
                    None,
                    request,
                );
            }
            _ => {}
        }
        complete
    }

    fn hire(&self) -> std::io::Result<Link> {
        let (child, link) = process::spawn(self.pool.brief)?;
        lock(self.seat).child = Some(child);
        Ok(link)
    }

    fn start_clock(&self, request: &Request) -> Instant {
        let (since, mut seat) = (Instant::now(), lock(self.seat));
        let (name, engine) = (request.relative.clone(), request.engine);
        seat.activity = Some(Activity { name, engine, since, value: None, bound: None });
        seat.kill_at = Some(since + kill_deadline(self.pool.brief.time_limit()));
        since
    }

    fn show(&self, change: impl FnOnce(&mut Activity)) {
        lock(self.seat).activity.as_mut().map(change);
    }

    /// Ends the worker, if it has not ended by itself, and waits for it.
    fn dismiss(&mut self) -> Option<Death> {
        let Seat { child, killed, .. } = std::mem::take(&mut *lock(self.seat));
        let mut child = child?;
        // This fails only for a process that has ended, which is what is wanted.
        let _ = child.kill();
        let exit = child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string());
        Some(Death { killed, exit, last_words: self.link.take()?.last_words() })
    }
}

impl Death {
    /// The row of the problem that the worker died on, from what was last heard of it.
    fn explain(self, mut row: Row, cut: Cut, memory_limit: usize) -> Row {
        row.stopped = true;
        if self.last_words.contains("memory allocation of") {
            let limit = show_size(memory_limit);
            row.message =
                format!("{} needs more than the memory limit of {limit}; see --memory-limit", row.file);
        } else if self.killed || cut == Cut::Signal {
            row.message = cut.message(&row);
        } else {
            let cause = match self.last_words.as_str() {
                "" if self.exit.contains("SIGKILL") => {
                    format!("{}, as when the machine is out of memory", self.exit)
                }
                "" => self.exit,
                words => words.to_owned(),
            };
            row.message = format!("{}: the solver crashed: {cause}", row.file);
            (row.status, row.value, row.bound, row.gap, row.sites) =
                (Status::Error, None, None, None, Vec::new());
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(last_words: &str) -> Row {
        let row = Row::unread("a.yaml".to_owned(), "a.yaml".to_owned(), Engine::Auto);
        let row = Row { status: Status::Feasible, value: Some(Number(4.0)), ..row };
        Death { killed: false, exit: "signal: 6".to_owned(), last_words: last_words.to_owned() }.explain(
            row,
            Cut::TimeLimit,
            64 << 20,
        )
    }

    #[test]
    fn a_panic_or_an_exhausted_stack_is_an_error_that_quotes_its_cause() {
        for words in
            ["thread 'solver' panicked at x.rs:1:1: oops", "thread 'solver' has overflowed its stack"]
        {
            let row = after(words);
            assert_eq!((row.status, row.value), (Status::Error, None));
            assert_eq!(row.message, format!("a.yaml: the solver crashed: {words}"));
        }
    }

    #[test]
    fn exhausted_memory_keeps_the_best_placement() {
        let row = after("memory allocation of 800 bytes failed");
        assert_eq!((row.status, row.value), (Status::Feasible, Some(Number(4.0))));
        assert!(row.message.contains("memory limit of 64 MB"), "{}", row.message);
    }
}
