//! Feeds one worker, replaces it when it goes, and sees that every problem begun ends in a row.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::find::Source;
use super::memory;
use super::memory::Ceiling;
use super::mutex::lock;
use super::process::{self, Link};
use super::protocol::{Cut, Reply, Request, kill_deadline};
use super::queue::Queue;
use super::seat::{Activity, Seat};
use crate::model::Status;
use crate::report::record::Row;

/// How long a worker may take over the check of a placement, and again over its figures and its drawing.
const DETAIL_TIME: Duration = Duration::from_secs(30);

/// Takes tasks from the queue until there are none, or it is halted.
pub fn drive(queue: &Queue, seat: &Mutex<Seat>, threads: usize) {
    Driver { queue, seat, threads, link: None }.work();
}

/// How a worker ended without being asked to.
struct Death {
    killed: bool,
    exit: String,
    last_words: String,
}

struct Driver<'a> {
    queue: &'a Queue<'a>,
    seat: &'a Mutex<Seat>,
    threads: usize,
    link: Option<Link>,
}

impl Driver<'_> {
    fn work(mut self) {
        while !self.queue.is_halted()
            && let Some(task) = self.queue.tasks.get(self.queue.taken.fetch_add(1, Relaxed))
        {
            let Source { path, file, relative, fault } = task.source.clone();
            let (engine, threads, done) = (task.engine, self.threads, task.done.clone());
            let mut request = Request { path: path.into(), file, relative, engine, threads, done };
            let mut finished = fault.is_some();
            if let Some(fault) = fault {
                self.refuse(&request, fault);
            }
            while !finished && !self.queue.is_halted() {
                finished = self.attempt(&mut request);
            }
            self.queue.finished.fetch_add(finished.into(), Relaxed);
        }
        self.dismiss();
    }

    /// Gives the whole request an error row, which finishes it.
    fn refuse(&self, request: &Request, message: String) {
        self.queue.journal.append(Row { status: Status::Error, message, ..request.unread_row() }, None);
    }

    /// Has one worker do as much of the request as it can. Returns whether every problem now has a row.
    fn attempt(&mut self, request: &mut Request) -> bool {
        let mut link = match self.link.take().map_or_else(|| self.hire(), Ok) {
            Ok(link) => link,
            Err(cause) => {
                self.refuse(request, format!("{}: cannot start a worker: {cause}", request.file));
                return true;
            }
        };
        link.send(request);
        let mut since = self.start_clock(request);
        let (mut standing, mut answered, mut complete) = (Some(request.unread_row()), false, false);
        let mut uncertified = None;
        let mut record = |row: Row, detail: Option<&_>, request: &mut Request| {
            request.done.push(row.step());
            complete = row.sweep.is_none() || request.done.len() >= row.steps();
            self.queue.journal.append(row, detail);
        };
        while let Some(reply) = link.receive() {
            if matches!(reply, Reply::Standing(_) | Reply::Answered(_) | Reply::Recorded(..)) {
                lock(self.seat).end_reprieve();
            }
            match reply {
                Reply::Checking => lock(self.seat).spared_until = Some(Instant::now() + DETAIL_TIME),
                Reply::Standing(row) => {
                    self.show(|activity| activity.name = format!("{}{}", row.relative, row.suffix()));
                    standing = Some(row);
                }
                Reply::Progress(value, bound) => {
                    self.show(|activity| {
                        (activity.value, activity.bound, activity.routing) = (value, bound, None)
                    });
                }
                Reply::Routing(done, total) => self.show(|activity| activity.routing = Some((done, total))),
                Reply::Answered(row) => {
                    lock(self.seat).kill_at = Some(Instant::now() + DETAIL_TIME);
                    (standing, answered) = (Some(row), true);
                }
                Reply::Writing(row, detail) => {
                    let limit = kill_deadline(self.queue.brief.time_limit());
                    lock(self.seat).kill_at = Some(Instant::now() + limit);
                    (standing, uncertified) = (None, Some((row, detail)));
                }
                Reply::Recorded(row, detail) => {
                    record(row, detail.as_deref(), request);
                    since = self.start_clock(request);
                    (standing, answered, uncertified) = (None, false, None);
                }
                Reply::Finished => {
                    lock(self.seat).kill_at = None;
                    self.link = Some(link);
                    // It may have finished just as it was killed, and the next task must not pay for that.
                    if lock(self.seat).killed {
                        self.dismiss();
                    }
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
        if let Some((row, detail)) = uncertified {
            record(Row { stopped: true, ..row }, Some(&detail), request);
        }
        match (standing, self.dismiss()) {
            (Some(mut row), Some(_)) if answered => {
                row.warnings.push(
                    "the drawing and some figures are missing, since a limit or a signal came first"
                        .to_owned(),
                );
                row.stopped = true;
                record(row, None, request);
            }
            (Some(row), Some(death)) => {
                let cut = if self.queue.is_halted() { Cut::Signal } else { Cut::TimeLimit };
                record(
                    death.explain(Row { seconds, ..row }, cut, self.queue.brief.memory_limit),
                    None,
                    request,
                );
            }
            _ => {}
        }
        complete
    }

    fn hire(&self) -> std::io::Result<Link> {
        let (child, link) = process::spawn(self.queue.brief)?;
        lock(self.seat).child = Some(child);
        Ok(link)
    }

    fn start_clock(&self, request: &Request) -> Instant {
        let (since, mut seat) = (Instant::now(), lock(self.seat));
        let (name, engine) = (request.relative.clone(), request.engine);
        seat.activity = Some(Activity { name, engine, since, value: None, bound: None, routing: None });
        seat.kill_at = Some(since + kill_deadline(self.queue.brief.time_limit()));
        since
    }

    fn show(&self, change: impl FnOnce(&mut Activity)) {
        if let Some(activity) = &mut lock(self.seat).activity {
            change(activity);
        }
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
            row.message = memory::exceeded(&row.file, memory_limit, Ceiling::lowest());
        } else if self.killed || cut == Cut::Signal {
            row.message = cut.message(&row);
        } else {
            let cause = match self.last_words.as_str() {
                "" if self.exit.contains("SIGKILL") => {
                    let memory =
                        Ceiling::lowest().map_or("the memory".to_owned(), |ceiling| ceiling.to_string());
                    format!("{}, as when the jobs together need more than {memory}", self.exit)
                }
                "" => self.exit,
                words => words.to_owned(),
            };
            row.message = format!("{}: the solver crashed: {cause}", row.file);
            return Row {
                status: Status::Error,
                value: None,
                bound: None,
                gap: None,
                then_value: None,
                root_bound: None,
                seconds_to_best: None,
                sites: Vec::new(),
                change: None,
                served: None,
                costs: None,
                ..row
            };
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Engine;
    use crate::report::record::Number;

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
