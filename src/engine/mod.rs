//! The three engines. `search` and `ilp` never import each other, which gives their agreement its worth.
//!
//! An engine writes placements and bounds into a [`Ledger`] as it finds them. It returns `Ok` only once it
//! has proved that nothing betters the ledger's placement or, if there is none, that no placement exists.

pub mod brute;
pub mod ilp;
mod ledger;
pub mod search;

pub use ledger::{Clock, Ledger};

/// Why an engine ended without a proof.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// Time ran out, a stop was asked for, or the ledger wanted just one placement and has it.
    Stopped,
    /// The problem is too large for this engine, or used up the work allowed.
    Declined(String),
    Failed(String),
}

pub type Run<T = ()> = Result<T, Halt>;

/// What an engine may use besides time.
#[derive(Clone, Copy, Debug)]
pub struct Means {
    pub threads: usize,
    pub bytes: usize,
    /// A Lagrangian tree declines after this many nodes.
    pub nodes: usize,
}

impl Means {
    pub fn with_at_most(self, nodes: usize) -> Self {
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
