//! A Go board as the enemy groups that could be taken.

use super::{Lists, NONE};
use crate::model::{Grid, Roles};

/// The enemy groups that have liberties, all of which may be filled.
#[derive(Clone, Default)]
pub struct Groups {
    /// Stones in groups with no liberty, which every placement takes.
    pub dead: u32,
    pub stones: Vec<u32>,
    /// The sites that take each group.
    pub liberties: Lists<u32>,
}

impl Groups {
    /// Finds the groups that `most_stones` stones on `sites` could take.
    pub fn find(grid: &Grid, sites: &[u32], most_stones: usize) -> Self {
        const STONE: u8 = 1;
        const LIBERTY: u8 = 2;
        // A frame of blocked cells spares the edge checks.
        let width = grid.columns + 1;
        let mut board = vec![0; (grid.rows + 2) * width];
        for (row, cells) in grid.cells.chunks(grid.columns.max(1)).enumerate() {
            for (point, cell) in board[(row + 1) * width..].iter_mut().zip(cells) {
                *point = u8::from(cell.has(Roles::ENEMY)) * STONE + u8::from(cell.is_empty_point()) * LIBERTY;
            }
        }
        let mut site_at = vec![NONE; grid.cells.len()];
        (0..).zip(sites).for_each(|(site, &cell)| site_at[cell as usize] = site);
        let mut groups = Self::default();
        let (mut stones, mut liberties) = (vec![0; 8], vec![0; 8]);
        for first in width..board.len() - width {
            if board[first] != STONE {
                continue;
            }
            (board[first], stones[0]) = (0, first);
            let (mut visited, mut stone_count, mut liberty_count) = (0, 1, 0);
            while visited < stone_count {
                if stone_count.max(liberty_count) + 4 >= stones.len() {
                    stones.resize(stones.len() * 2, 0);
                    liberties.resize(stones.len(), 0);
                }
                let stone = stones[visited];
                visited += 1;
                for next in [stone - width, stone - 1, stone + 1, stone + width] {
                    (stones[stone_count], liberties[liberty_count]) = (next, next);
                    stone_count += usize::from(board[next] == STONE);
                    liberty_count += usize::from(board[next] == LIBERTY);
                    board[next] = 0;
                }
            }
            let liberties = &liberties[..liberty_count];
            liberties.iter().for_each(|&point| board[point] = LIBERTY);
            let sites = liberties.iter().map(|&point| site_at[point - width - (point / width - 1)]);
            if liberties.is_empty() {
                groups.dead += stone_count as u32;
            } else if liberties.len() <= most_stones && sites.clone().all(|site| site != NONE) {
                groups.stones.push(stone_count as u32);
                groups.liberties.push(sites);
            }
        }
        groups
    }

    /// The groups whose liberties `can_fill` accepts.
    pub fn keeping(&self, can_fill: impl Fn(&[u32]) -> bool) -> Self {
        let kept = self.stones.iter().zip(self.liberties.iter()).filter(|(_, liberties)| can_fill(liberties));
        let (stones, liberties): (_, Vec<&[u32]>) = kept.unzip();
        Self {
            dead: self.dead,
            stones,
            liberties: liberties.into_iter().map(|sites| sites.iter().copied()).collect(),
        }
    }

    /// The stones that a placement in ascending order takes.
    pub fn taken(&self, sites: &[u32]) -> u32 {
        let filled = |liberties: &[u32]| liberties.iter().all(|site| sites.binary_search(site).is_ok());
        let taken = self.stones.iter().zip(self.liberties.iter()).filter(|(_, liberties)| filled(liberties));
        self.dead + taken.map(|(stones, _)| stones).sum::<u32>()
    }
}
