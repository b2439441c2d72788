//! Plain set cover: the kernel of `set-cover`, and of each question that `spread` asks.

mod branch;
mod local;
mod matrix;
mod prove;
mod simplex;

use super::bisect::Effort;
use super::bits::Bits;
use super::pool::{self, Plan};
use crate::engine::{Halt, Ledger, Run};
use local::LocalSearch;
pub use matrix::Matrix;
use prove::{Node, Prover};

/// The simplex is dense, so past this many rows its pivots cost more than they are worth.
const MOST_ROWS_TO_PROVE: usize = 2500;
const MOST_ROWS_FOR_A_QUICK_BOUND: usize = 900;
/// On fewer rows, local search ends before a thread would have started.
const ROWS_FOR_THREADS: usize = 80;

/// Finds the cheapest cover that the ledger accepts, starting from the ascending sites of `start`.
/// Declines where a quick effort was not enough, or the matrix is too large to prove anything about.
pub fn cheapest(mut matrix: Matrix, start: &[u32], ledger: &Ledger, effort: Effort, threads: usize) -> Run {
    if matrix.reduce().is_none() || ledger.prunes(matrix.spent) {
        return Ok(());
    }
    let matrix = matrix.compacted(&matrix.live_rows, &matrix.live_columns).0;
    let rows = matrix.row_count;
    // Most questions fall to a few steps of local search or to the first bound, so each gets a short turn first.
    let mut local = LocalSearch::new(&matrix, start);
    local.run(2 * rows + 20, ledger)?;
    ledger.poll()?;
    let mut node = Node { matrix: matrix.clone(), simplex: Default::default() };
    let mut prover = Prover { ledger, work: Default::default() };
    let threads_here = if rows < ROWS_FOR_THREADS { 1 } else { threads };
    let steps = rows * if effort == Effort::Quick { 20 } else { 100 } / threads_here;
    std::thread::scope(|scope| {
        for _ in 1..threads_here {
            let mut fork = local.fork();
            // Whatever stops a fork, or keeps it from starting, leaves this thread to go on or stop by itself.
            _ = std::thread::Builder::new().spawn_scoped(scope, move || fork.run(steps, ledger));
        }
        if rows <= if effort == Effort::Quick { MOST_ROWS_FOR_A_QUICK_BOUND } else { MOST_ROWS_TO_PROVE } {
            ledger.raise(prover.bound(&mut node, true)?.unwrap_or(f64::INFINITY));
        }
        local.run(steps, ledger)
    })?;
    ledger.poll()?;
    if ledger.is_closed() {
        return Ok(());
    }
    if effort == Effort::Quick || rows > MOST_ROWS_TO_PROVE {
        return Err(Halt::Declined("the cover is too large to prove".to_owned()));
    }
    pool::explore(prover, node, ledger, Plan::depth_first(threads))
}

/// Takes a cheapest cover of each component but the largest. They share no column, so no choice in one
/// affects another. `None` if that alone costs too much.
fn settle_small_components(matrix: &mut Matrix, ledger: &Ledger) -> Run<Option<()>> {
    let mut components = matrix.components();
    components.pop();
    for (rows, columns) in components {
        let mut part = matrix.compacted(&rows, &columns).0;
        part.taken.clear();
        let own = ledger.child(ledger.is_whole(), ledger.cost());
        let Some((_, cover)) = own.verdict(cheapest(part, &[], &own, Effort::Full, 1))? else {
            return Ok(None);
        };
        for column in columns.members() {
            if cover.sites.binary_search(&matrix.sites[column]).is_ok() {
                matrix.take(column)
            } else {
                matrix.drop_column(column)
            }
        }
    }
    Ok(Some(()))
}
