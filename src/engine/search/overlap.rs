//! Local search for `max-cover` when a point counts only once several sites cover it.

use super::coverage::Covering;
use super::runs::running_totals;
use crate::engine::{Ledger, Run};
use crate::form::Rules;

/// Moves each of ascending `sites` in turn to the best of `spares` that the rules allow, until no move helps.
pub fn descend(
    covering: &Covering,
    sites: &[u32],
    spares: &[u32],
    rules: &Rules,
    ledger: &Ledger,
) -> Run<Vec<u32>> {
    let Covering { runs, weights, times, .. } = covering;
    let (mut sites, mut counts, mut running) = (sites.to_vec(), Vec::new(), Vec::new());
    // Smaller gains could be rounding, and taking them could go in circles.
    let least_gain = weights.iter().sum::<f64>() * 1e-9;
    let (mut turn, mut idle) = (0, 0);
    while idle < sites.len() && ledger.wants_guesses() {
        ledger.clock.poll()?;
        (turn, idle) = ((turn + 1) % sites.len(), idle + 1);
        let others = [&sites[..turn], &sites[turn + 1..]].concat();
        runs.count(others.iter().copied(), &mut counts, weights.len());
        let at_stake =
            |(&weight, &count): (&f64, &i32)| if count as usize + 1 == *times { weight } else { 0.0 };
        running_totals(weights.iter().zip(&counts).map(at_stake), &mut running);
        let mut to_beat = runs.total(sites[turn], &running) + least_gain;
        for &spare in spares {
            let earned = runs.total(spare, &running);
            if earned > to_beat
                && let Err(at) = others.binary_search(&spare)
            {
                let moved = [&others[..at], &[spare], &others[at..]].concat();
                if rules.allow(&moved) {
                    (sites, to_beat, idle) = (moved, earned, 0);
                }
            }
        }
    }
    Ok(sites)
}
