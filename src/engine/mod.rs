//! The three engines. `search` and `ilp` never import each other, which gives their agreement its worth.
//!
//! An engine writes placements and bounds into an [`Incumbent`] as it finds them. It returns `Ok` only once it
//! has proved that nothing betters the incumbent or, if there is none, that no placement exists.

pub mod brute;
mod cases;
mod equity;
pub mod ilp;
mod incumbent;
mod log;
mod rational;
pub mod search;
mod transport;
mod tuning;

pub use incumbent::{Clock, Incumbent};
pub use log::Log;
pub use tuning::Tuning;

/// Why an engine ended without a proof.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// Time ran out, a stop was asked for, or any placement would do and one is found.
    Stopped,
    /// The problem is too large for this engine, or used up the work allowed.
    Declined(String),
    Failed(String),
}

pub type Run<T = ()> = Result<T, Halt>;

/// What the search may use besides time.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub threads: usize,
    pub bytes: usize,
    /// The work budget: a Lagrangian tree declines after this many nodes.
    pub nodes: usize,
    pub tuning: &'static Tuning,
}

impl Limits {
    pub fn new(threads: usize, bytes: usize) -> Self {
        Self { threads: threads.max(1), bytes, nodes: usize::MAX, tuning: &Tuning::DEFAULT }
    }

    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub fn with_nodes(self, nodes: usize) -> Self {
        Self { nodes: self.nodes.min(nodes), ..self }
    }

    /// Declines if `what` would need more than half the memory, which leaves the rest for everything else.
    pub fn afford(self, bytes: usize, what: &str) -> Run {
        if bytes <= self.bytes / 2 {
            return Ok(());
        }
        Err(Halt::Declined(format!("{what} would pass the memory limit of {} MB", self.bytes >> 20)))
    }
}
