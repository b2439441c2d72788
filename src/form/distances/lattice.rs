//! Breadth-first floods on a grid.

use crate::model::{Grid, Roles};

/// A grid inside a frame of walls, so that a step never needs a range check of its own.
pub struct Lattice {
    open: Vec<u8>,
    columns: usize,
    diagonal: bool,
}

#[derive(Clone, Default)]
pub struct Scratch {
    unvisited: Vec<u8>,
    /// A node and the start it was reached from.
    queue: Vec<(u32, u32)>,
}

impl Lattice {
    pub fn new(grid: &Grid) -> Self {
        let width = grid.columns + 1;
        let mut open = vec![0; (grid.rows + 2) * width + 2];
        for (row, cells) in grid.cells.chunks(grid.columns.max(1)).enumerate() {
            for (open, cell) in open[(row + 1) * width + 1..].iter_mut().zip(cells) {
                *open = u8::from(!cell.has(Roles::WALL));
            }
        }
        Self { open, columns: grid.columns, diagonal: grid.diagonal }
    }

    pub fn node_count(&self) -> usize {
        self.open.len()
    }

    pub fn node(&self, cell: u32) -> u32 {
        let columns = self.columns as u32;
        cell + cell / columns + columns + 2
    }

    /// Calls `visit` with each node within `limit` steps of `starts`, its distance, and its nearest start.
    #[inline]
    pub fn flood(
        &self,
        starts: &[u32],
        limit: f64,
        scratch: &mut Scratch,
        mut visit: impl FnMut(u32, f64, u32),
    ) {
        if scratch.unvisited.len() != self.open.len() {
            scratch.unvisited.clone_from(&self.open);
            scratch.queue = vec![(0, 0); self.open.len()];
        }
        let (unvisited, queue) = (&mut scratch.unvisited[..], &mut scratch.queue[..]);
        let width = self.columns + 1;
        let (mut head, mut tail, mut distance) = (0, 0, 0.0);
        // Writing every neighbour and keeping only the new ones avoids a branch that cannot be predicted.
        let mut offer =
            |queue: &mut [(u32, u32)], tail: &mut usize, node: usize, start: u32, passable: u8| {
                queue[*tail] = (node as u32, start);
                *tail += usize::from(unvisited[node] & passable);
                unvisited[node] &= !passable;
            };
        for (start, &node) in (0..).zip(starts) {
            offer(queue, &mut tail, node as usize, start, 1);
        }
        while head < tail && distance <= limit {
            let level = head..tail;
            head = tail;
            for position in level {
                let (node, start) = queue[position];
                visit(node, distance, start);
                let node = node as usize;
                for next in [node - width, node - 1, node + 1, node + width] {
                    offer(queue, &mut tail, next, start, 1);
                }
                if self.diagonal {
                    for row in [node - width, node + width] {
                        offer(queue, &mut tail, row - 1, start, self.open[row] & self.open[node - 1]);
                        offer(queue, &mut tail, row + 1, start, self.open[row] & self.open[node + 1]);
                    }
                }
            }
            distance += 1.0;
        }
        if tail > self.open.len() / 32 {
            unvisited.copy_from_slice(&self.open);
        } else {
            queue[..tail].iter().for_each(|&(node, _)| unvisited[node as usize] = 1);
        }
    }
}
