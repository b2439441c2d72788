//! What passes between the batch and a worker process: a line of JSON for each message.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::Engine;
use crate::report::record::{Number, Row, Settings};

/// The first argument of a worker. The second is its [`Brief`].
pub const WORKER_FLAG: &str = "--internal-worker";

/// What holds for all of a worker's tasks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Brief {
    pub settings: Settings,
    pub memory_limit: usize,
    /// The output folder.
    pub folder: OsString,
}

impl Brief {
    pub fn time_limit(&self) -> Duration {
        self.settings.time_limit()
    }
}

// A time limit or a signal is enforced three times over. The engine is asked to stop; a little later
// the worker reports the best so far and exits; later still the batch kills the worker. All of that
// fits in the promised half a second plus 5%, but for the check of a placement, which is always waited for.
pub const WORKER_GRACE: Duration = Duration::from_millis(150);
pub const KILL_GRACE: Duration = Duration::from_millis(400);

/// A long solve holds more, and so takes longer to wind up: each grace grows by a share of the limit.
const WORKER_SHARE: f64 = 0.01;
const KILL_SHARE: f64 = 0.03;

/// When an engine that has not obeyed `limit` is no longer waited for.
pub fn worker_deadline(limit: Duration) -> Duration {
    limit.mul_f64(1.0 + WORKER_SHARE) + WORKER_GRACE
}

pub fn kill_deadline(limit: Duration) -> Duration {
    limit.mul_f64(1.0 + KILL_SHARE) + KILL_GRACE
}

/// No assignment to given sites takes longer, which leaves the drawing room within the batch's patience.
pub const LONGEST_ASSIGNMENT: Duration = Duration::from_secs(15);

/// The time for assigning demand to the existing sites, after a solve that took `elapsed`.
pub fn time_for_before(limit: Duration, elapsed: Duration) -> Duration {
    /// It gets this share of the time limit even when that is used up.
    const LEAST_SHARE: f64 = 0.02;
    limit.saturating_sub(elapsed).max(limit.mul_f64(LEAST_SHARE)).min(LONGEST_ASSIGNMENT)
}

/// Solve one file with one engine.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub path: OsString,
    pub file: String,
    pub relative: String,
    pub engine: Engine,
    pub threads: usize,
    /// The steps of a sweep to pass over.
    pub done: Vec<usize>,
}

impl Request {
    pub fn unread_row(&self) -> Row {
        Row::unread(self.file.clone(), self.relative.clone(), self.engine)
    }
}

#[derive(Serialize, Deserialize)]
pub enum Reply<Answer = Row, Detail = Box<serde_json::value::RawValue>> {
    /// What is known of the problem in hand, should the worker die.
    Standing(Answer),
    /// The value and the bound so far. Failing to send it tells a worker that the batch is gone.
    Progress(Option<Number>, Option<Number>),
    /// In place of that while routing: the searches done, and their total.
    Routing(usize, usize),
    /// A placement is with the checker, so killing the worker now would lose it.
    Checking,
    /// The answer, sent ahead of its drawing so that nothing can lose it.
    Answered(Answer),
    /// The record to keep should the worker die over a certificate or a GIS file, which has the time limit anew.
    Writing(Answer, Detail),
    /// The whole record.
    Recorded(Answer, Option<Detail>),
    /// The request is dealt with.
    Finished,
    /// The worker exits by choice, and leaves the rest of the request to another.
    Leaving,
}

/// Why a problem was cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    TimeLimit,
    Signal,
}

impl Cut {
    /// `row` is what was known by then.
    pub fn message(self, row: &Row) -> String {
        let cause = if self == Self::Signal { "interrupted" } else { "stopped at the time limit" };
        if row.objective.is_some() { cause.to_owned() } else { format!("{cause} while reading {}", row.file) }
    }
}
