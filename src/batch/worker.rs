//! A worker process: one thread solves, and another keeps the time, since an engine may not.

use std::io::{self, Write};
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use super::memory::{Allocator, engines_share, solver_stack};
use super::mutex::lock;
use super::protocol::{Brief, Cut, Reply, Request, WORKER_GRACE, worker_deadline};
use super::sweep::{Answer, Host, Sweep, Timing};
use super::{certificate, describe, fingerprint, signals};
use crate::input;
use crate::model::{Outcome, Problem, Status};
use crate::report::detail::Detail;
use crate::report::record::{Number, Row};
use crate::solve::{Backend, Options, Study, Watch};

const TICK: Duration = Duration::from_millis(10);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// The problem in hand.
struct Current {
    row: Row,
    since: Instant,
    /// Absent while the file is being read.
    solving: Option<(Problem, Watch)>,
    /// Whether the batch knows as much as `row`.
    is_announced: bool,
}

struct Worker {
    brief: Brief,
    /// Whichever thread takes the problem out of here reports it.
    current: Mutex<Option<Current>>,
}

/// Serves requests from standard input until it closes.
pub fn serve(brief: &str, allocator: &Allocator) -> io::Result<ExitCode> {
    signals::catch();
    let worker = Worker { brief: serde_json::from_str(brief)?, current: Mutex::default() };
    // Running out of memory aborts the process, and that is no reason to fill the disk with a core dump.
    #[cfg(unix)]
    rustix::process::setrlimit(
        rustix::process::Resource::Core,
        rustix::process::Rlimit { current: Some(0), maximum: Some(0) },
    )?;
    allocator
        .set_limit(worker.brief.memory_limit)
        .map_err(|()| io::Error::from(io::ErrorKind::OutOfMemory))?;
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("solver".to_owned()).stack_size(solver_stack());
        let solver = builder.spawn_scoped(scope, || -> io::Result<()> {
            for line in io::stdin().lines() {
                worker.fulfil(&serde_json::from_str(&line?)?);
            }
            Ok(())
        })?;
        worker.supervise(|| solver.is_finished());
        // A panic has already been described on standard error, where the batch reads it.
        solver.join().map_or(Ok(ExitCode::FAILURE), |served| served.map(|()| ExitCode::SUCCESS))
    })
}

/// Replies that wait to be sent. Each write wakes the batch, which a small problem feels.
static OUTBOX: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// For a reply that another follows at once.
fn queue(reply: &Reply<&Row, &Detail>) {
    let mut outbox = lock(&OUTBOX);
    if serde_json::to_writer(&mut *outbox, reply).is_err() {
        process::exit(1);
    }
    outbox.push(b'\n');
}

/// Exits if nobody is listening, so that a worker never outlives its batch.
fn send(reply: &Reply<&Row, &Detail>) {
    queue(reply);
    let mut outbox = lock(&OUTBOX);
    if io::stdout().write_all(&std::mem::take(&mut *outbox)).is_err() {
        process::exit(1);
    }
}

/// The best so far, checked. The batch waits until it is sent.
fn snapshot(problem: &Problem, watch: &Watch) -> Outcome {
    send(&Reply::Checking);
    watch.snapshot(problem)
}

fn leave() -> ! {
    send(&Reply::Leaving);
    process::exit(0)
}

impl Worker {
    fn fulfil(&self, request: &Request) {
        let (path, since) = (Path::new(&request.path), Instant::now());
        self.take_up(Current { row: request.unread_row(), since, solving: None, is_announced: true });
        let loaded = match self.brief.settings.judge {
            Some(number) => input::judge::load(number, path),
            None => input::load_with(path, input::Room::Unchecked, self.brief.settings.geopackage),
        };
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(refusal) => {
                lock(&self.current).take();
                let row = Row {
                    name: refusal.name().map(str::to_owned),
                    objective: refusal.objective(),
                    status: Status::Error,
                    message: refusal.messages().join("; "),
                    seconds: since.elapsed().as_secs_f64(),
                    ..request.unread_row()
                };
                queue(&Reply::Recorded(&row, None));
                return send(&Reply::Finished);
            }
        };
        let inputs = fingerprint::of_inputs(path, loaded.hash, &loaded.data_files);
        let read = Row { inputs, warnings: loaded.warnings.clone(), ..request.unread_row() };
        let (settings, studies) = (&self.brief.settings, &Study::together(loaded.into_problems()));
        let options = &Options {
            engine: request.engine,
            threads: request.threads,
            backend: if settings.ilp_backend == "highs" { Backend::Highs } else { Backend::Microlp },
            alternatives: settings.alternatives,
            memory: engines_share(self.brief.memory_limit),
            ..Options::default()
        };
        let first = Timing { since, limit: self.brief.time_limit() };
        Sweep { studies, settings, options }.run(&read, &request.done, first, &mut Working(self, options));
        lock(&self.current).take();
        send(&Reply::Finished);
    }

    fn take_up(&self, mut problem: Current) {
        let mut current = lock(&self.current);
        if signals::received() {
            leave();
        }
        // Waking the batch is a good part of the time of a small problem, so that waits for the next tick.
        // In a sweep it cannot wait, since the record of the setting before goes with it.
        if problem.row.sweep.is_some() || problem.since.elapsed() > Sweep::WORTH_GUARDING {
            problem.announce();
        }
        *current = Some(problem);
    }

    fn supervise(&self, solver_ended: impl Fn() -> bool) {
        let (mut signalled_at, mut progress_at) = (None, Instant::now());
        let mut last_standing = None;
        while !solver_ended() {
            thread::sleep(TICK);
            signalled_at = signalled_at.or_else(|| signals::received().then(Instant::now));
            let mut held = lock(&self.current);
            let Some(current) = held.as_mut() else { continue };
            current.announce();
            let watch = current.solving.as_ref().map(|(_, watch)| watch);
            if let Some(watch) = watch.filter(|_| signalled_at.is_some()) {
                watch.stop();
            }
            if watch.is_some_and(Watch::is_checking) {
                send(&Reply::Checking);
                continue;
            } else if signalled_at.is_some_and(|moment| moment.elapsed() >= WORKER_GRACE) {
                self.give_up(current, Cut::Signal);
            } else if current.since.elapsed() >= worker_deadline(self.brief.time_limit()) {
                self.give_up(current, Cut::TimeLimit);
            }
            if progress_at.elapsed() >= PROGRESS_EVERY {
                progress_at = Instant::now();
                current.send_progress(&mut last_standing);
            }
        }
    }

    /// Reports the best so far and ends the process, which is the only way to stop a thread that does not listen.
    fn give_up(&self, current: &Current, cut: Cut) -> ! {
        let row = current.row.clone();
        if let Some((problem, watch)) = &current.solving {
            let mut outcome = snapshot(problem, watch);
            if matches!(outcome.status, Status::Feasible | Status::Unknown) {
                outcome.message = cut.message(&row);
            }
            let (settings, options) = (&self.brief.settings, &Options::default());
            let (study, timing) = (
                Study::new(problem.clone()),
                Timing { since: current.since, limit: self.brief.time_limit() },
            );
            Sweep { studies: &[], settings, options }.finish(
                row,
                &study,
                outcome,
                timing,
                &mut Working(self, options),
            );
        } else {
            let (message, seconds) = (cut.message(&row), current.since.elapsed().as_secs_f64());
            queue(&Reply::Recorded(&Row { message, seconds, stopped: true, ..row }, None));
        }
        leave()
    }
}

/// A worker on a request that has these options.
#[derive(Clone, Copy)]
struct Working<'a>(&'a Worker, &'a Options);

impl Host for Working<'_> {
    fn solve(&mut self, row: &mut Row, study: &Study, timing: Timing) -> Option<Outcome> {
        let (Self(worker, options), problem) = (*self, study.problem());
        let watch = timing.watch(&worker.brief.settings);
        let solving = Some((problem.clone(), watch.clone()));
        worker.take_up(Current { row: row.clone(), since: timing.since, solving, is_announced: false });
        row.warnings = problem.warnings();
        // A row that is cut short keeps them too.
        lock(&worker.current).iter_mut().for_each(|current| current.row.warnings.clone_from(&row.warnings));
        let outcome = study.solve_watched(&options.clone().time_limit(timing.left()), &watch);
        lock(&worker.current).take();
        Some(outcome)
    }

    fn is_interrupted(&self) -> bool {
        signals::received()
    }

    fn guard(&mut self, row: &Row) {
        send(&Reply::Answered(row));
    }

    fn record(&mut self, answer: Answer) {
        let brief = &self.0.brief;
        let (mut row, detail) = answer.record(&brief.settings);
        #[cfg(feature = "gis")]
        if brief.settings.geopackage {
            let mut unwritten = Row { stopped: true, ..row.clone() };
            unwritten
                .warnings
                .push("no GeoPackage was written, since it passed the limit on time or memory".to_owned());
            send(&Reply::Writing(&unwritten, &detail));
            // A short time limit is no reason to lose the files.
            send(&Reply::Checking);
            row = super::gis::add(row, &answer, Path::new(&brief.folder));
        }
        if brief.settings.certificate && row.status.is_proof() {
            let uncertified = certificate::without(row.clone(), "it passed the limit on time or memory");
            send(&Reply::Writing(&uncertified, &detail));
            row =
                certificate::add(row, &answer, Path::new(&brief.folder), brief.time_limit(), signals::flag());
        }
        queue(&Reply::Recorded(&row, Some(&detail)));
    }
}

/// When the batch was last sent a placement, and the value and bound at that time.
type LastStanding = Option<(Instant, (Option<f64>, Option<f64>))>;

impl Current {
    /// Tells the batch what to record should this worker die.
    fn announce(&mut self) {
        if !std::mem::replace(&mut self.is_announced, true) {
            send(&Reply::Standing(&self.row));
        }
    }

    /// Now and then sends the placement too, so that it outlasts a worker that runs out of memory.
    fn send_progress(&self, last: &mut LastStanding) {
        let Some((problem, watch)) = &self.solving else { return send(&Reply::Progress(None, None)) };
        if let Some((done, total)) = watch.routing() {
            return send(&Reply::Routing(done, total));
        }
        let progress = watch.progress();
        send(&Reply::Progress(progress.0.map(Number), progress.1.map(Number)));
        // A snapshot runs the checker, so the waits between them double.
        let due = match last.filter(|(moment, _)| *moment >= self.since) {
            Some((moment, sent)) => sent != progress && moment.elapsed() >= moment - self.since,
            None => progress.0.is_some() && self.since.elapsed() >= 3 * PROGRESS_EVERY,
        };
        if due {
            send(&Reply::Standing(&describe::answered(self.row.clone(), problem, &snapshot(problem, watch))));
            *last = Some((Instant::now(), progress));
        }
    }
}
