//! The order of moves in a local search by interchange: each site leaves in turn, and then none does.

use crate::engine::{Incumbent, Run};
use crate::form::Rules;

#[derive(Default)]
pub struct Turns {
    at: usize,
    /// The turns since the last move.
    idle: usize,
}

impl Turns {
    /// The next of ascending `sites` that may leave, if any does, and the others. `None` after a round with no move.
    pub fn next(
        &mut self,
        sites: &[u32],
        rules: &Rules,
        incumbent: &Incumbent,
    ) -> Run<Option<(Option<u32>, Vec<u32>)>> {
        while self.idle <= sites.len() {
            incumbent.clock.poll()?;
            (self.at, self.idle) = ((self.at + 1) % (sites.len() + 1), self.idle + 1);
            let leaving = sites.get(self.at).copied();
            if leaving
                .map_or(sites.len() < rules.at_most, |site| rules.required.binary_search(&site).is_err())
            {
                return Ok(Some((
                    leaving,
                    sites.iter().copied().filter(|&site| Some(site) != leaving).collect(),
                )));
            }
        }
        Ok(None)
    }

    pub fn note_move(&mut self) {
        self.idle = 0;
    }
}
