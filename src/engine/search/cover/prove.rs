//! Branch and bound for covers: reduce, bound, fix columns by reduced cost, split off components, branch.

use super::branch;
use super::matrix::Matrix;
use super::simplex::{Simplex, Workspace};
use crate::engine::search::bits::Bits;
use crate::engine::search::pool::Expand;
use crate::engine::{Ledger, Run};

/// Pivots between two looks at the clock.
const PIVOTS_PER_POLL: usize = 200;

#[derive(Clone)]
pub struct Node {
    pub matrix: Matrix,
    pub simplex: Simplex,
}

#[derive(Clone)]
pub struct Prover<'a> {
    pub ledger: &'a Ledger,
    pub work: Workspace,
}

impl Node {
    /// Drops dead rows and columns from the matrix once that saves enough, or when branching needs the room.
    fn compact(&mut self) {
        let matrix = &self.matrix;
        let (mut rows, mut columns) = (matrix.live_rows.clone(), matrix.live_columns.clone());
        self.simplex.tight.iter().for_each(|&row| rows.set(row));
        self.simplex.basic.iter().for_each(|&column| columns.set(column));
        let words = rows.count().div_ceil(64) + columns.count().div_ceil(64);
        if matrix.row_count == matrix.row_room() || (words + 1) * 5 < (rows.len() + columns.len()) * 4 {
            let (matrix, kept) = matrix.compacted(&rows, &columns);
            self.simplex.renumber(&kept);
            self.matrix = matrix;
        }
    }
}

impl Prover<'_> {
    /// Reduces and bounds the node until nothing changes; `None` if that settles it.
    /// At the root, the ledger hears of bounds on the way.
    pub fn bound(&mut self, node: &mut Node, at_root: bool) -> Run<Option<f64>> {
        loop {
            if node.matrix.reduce().is_none() || self.ledger.prunes(node.matrix.spent) {
                return Ok(None);
            }
            if node.matrix.live_rows.is_clear() {
                self.ledger.offer_sites(node.matrix.spent, &node.matrix.taken);
                return Ok(None);
            }
            node.compact();
            let Node { matrix, simplex } = node;
            let cutoff = self.ledger.cutoff();
            for _ in 0..=matrix.row_count / 4 {
                self.ledger.poll()?;
                let pivots_before = self.work.pivots;
                simplex.optimise(matrix, &mut self.work, cutoff + 1e-5 * cutoff.abs(), PIVOTS_PER_POLL);
                if self.work.pivots - pivots_before < PIVOTS_PER_POLL {
                    break;
                }
                if at_root {
                    self.ledger.raise(simplex.bound(matrix, &mut self.work));
                }
            }
            self.round(node);
            let (bound, cutoff) = (node.simplex.bound(&node.matrix, &mut self.work), self.ledger.cutoff());
            if bound >= cutoff {
                return Ok(None);
            }
            // A cover with such a column would cost at least the bound plus the column's reduced cost.
            let live = node.matrix.live_columns.members();
            let dear: Vec<usize> =
                live.filter(|&column| bound + self.work.reduced[column] >= cutoff).collect();
            if dear.is_empty() {
                return Ok(Some(bound));
            }
            dear.into_iter().for_each(|column| node.matrix.drop_column(column));
        }
    }

    /// Offers the columns that the linear program takes more than half of, if they happen to cover.
    fn round(&self, Node { matrix, simplex }: &Node) {
        let mostly = simplex
            .basic
            .iter()
            .zip(&simplex.values)
            .filter(|(column, value)| **value > 0.5 && matrix.live_columns.has(**column));
        let (mut left, mut cost, mut sites) = (matrix.live_rows.clone(), matrix.spent, matrix.taken.clone());
        for (&column, _) in mostly {
            left.subtract(&matrix.by_column[column]);
            cost += matrix.costs[column];
            sites.push(matrix.sites[column]);
        }
        if left.is_clear() {
            self.ledger.offer_sites(cost, &sites);
        }
    }
}

impl Expand for Prover<'_> {
    type Node = Node;

    fn expand(&mut self, mut node: Node, children: &mut Vec<(f64, Node)>) -> Run {
        let Some(bound) = self.bound(&mut node, false)? else { return Ok(()) };
        let taken_before = node.matrix.taken.len();
        if super::settle_small_components(&mut node.matrix, self.ledger)?.is_none() {
            return Ok(());
        }
        if node.matrix.taken.len() > taken_before {
            children.push((bound, node));
        } else {
            let cutoff = self.ledger.cutoff().min(2.0 * bound + 1.0);
            children.extend(branch::divide(&node, &mut self.work, bound, cutoff).map(|child| (bound, child)));
        }
        Ok(())
    }
}
