//! Finds the least cost by asking, for one limit after another, whether some placement keeps within it.
//!
//! Proving "no" just under the optimum is what takes time, so it is done once: quick tries bisect their way
//! to a good placement, and only then are full searches asked to beat it.

use crate::engine::{Ledger, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// The ledger now holds a placement within the limit.
    Yes,
    /// There is none, nor any that costs less than this.
    No(f64),
    /// Only a quick try may end so.
    Unsure,
}

/// Closes the gap of a ledger that holds a placement. Quick tries stay above `likely_least`.
pub fn close_gap(
    ledger: &Ledger,
    mut likely_least: f64,
    mut decide: impl FnMut(f64, Effort) -> Run<Answer>,
) -> Run {
    while !ledger.is_closed() {
        ledger.poll()?;
        let best = ledger.cost();
        // At a cost of 0 the cutoff is the cost itself, and asking for that again would never end.
        let just_better = if ledger.is_whole() { best - 1.0 } else { ledger.cutoff() }.min(best.next_down());
        likely_least = likely_least.max(ledger.bound());
        let middle = f64::midpoint(likely_least, just_better);
        let middle = if ledger.is_whole() { middle.ceil() } else { middle };
        let quick = middle < just_better - 1e-4 * best.abs();
        let (limit, effort) = if quick { (middle, Effort::Quick) } else { (just_better, Effort::Full) };
        let beyond = if ledger.is_whole() { (limit + 1.0).max(limit.next_up()) } else { limit.next_up() };
        let answer = decide(limit, effort)?;
        match answer {
            Answer::Yes => {}
            Answer::No(least) => ledger.raise(least.max(beyond)),
            Answer::Unsure => likely_least = beyond,
        }
    }
    Ok(())
}
