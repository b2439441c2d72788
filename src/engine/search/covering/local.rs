//! Local search for covers.

use super::greedy;
use super::instance::Covering;
use crate::engine::search::crossover;
use crate::engine::search::swap::Swaps;
use crate::engine::{Incumbent, Run};
use crate::form::vector::prefix_sums;
use crate::form::{Rules, Unserved};

/// A gain below this share of all weight could be the rounding of prefix sums, and taking it could go in circles.
const LEAST_GAIN: f64 = 1e-9;

/// Offers ascending `sites`, and what comes of swapping in `spares` and, by the points' `worth`, repairing the cover.
pub fn offer(
    covering: &Covering,
    rules: &Rules,
    sites: &[u32],
    spares: &[u32],
    worth: &[f64],
    incumbent: &Incumbent,
) -> Run {
    incumbent.offer_sites(covering.cost(sites, &mut Vec::new()), sites);
    if spares.is_empty() {
        return Ok(());
    }
    let mut sites = if covering.unserved == Unserved::Free && covering.times > 1 {
        descend_under_times(covering, sites, spares, rules, incumbent)?
    } else {
        let mut swaps = Swaps::new(covering, sites);
        swaps.descend(spares, rules, incumbent)?;
        swaps.sites
    };
    if covering.unserved != Unserved::Free {
        sites = greedy::repair(covering, rules, sites, spares, worth, incumbent)?;
    }
    offer_crossed(covering, rules, sites, incumbent);
    Ok(())
}

/// Offers ascending `sites` if they keep the rules, and the incumbent with what is better of them.
pub fn offer_crossed(covering: &Covering, rules: &Rules, sites: Vec<u32>, incumbent: &Incumbent) {
    let may_cross =
        covering.unserved == Unserved::Free && covering.times == 1 && sites.len() >= crossover::LEAST_SITES;
    let child = incumbent
        .sites()
        .filter(|_| may_cross)
        .and_then(|before| crossover::cross(covering, &before, &sites, true));
    for sites in [Some(sites), child].into_iter().flatten().filter(|sites| rules.allow(sites)) {
        incumbent.offer_sites(covering.cost(&sites, &mut Vec::new()), &sites);
    }
}

/// Moves each of ascending `sites` in turn to the best of `spares` that the rules allow, until no move helps.
fn descend_under_times(
    covering: &Covering,
    sites: &[u32],
    spares: &[u32],
    rules: &Rules,
    incumbent: &Incumbent,
) -> Run<Vec<u32>> {
    let Covering { intervals, weights, times, .. } = covering;
    let (mut sites, mut counts, mut sums) = (sites.to_vec(), Vec::new(), Vec::new());
    let least_gain = weights.iter().sum::<f64>() * LEAST_GAIN;
    let (mut turn, mut idle) = (0, 0);
    while idle < sites.len() {
        incumbent.clock.poll()?;
        (turn, idle) = ((turn + 1) % sites.len(), idle + 1);
        let others = [&sites[..turn], &sites[turn + 1..]].concat();
        intervals.count(others.iter().copied(), &mut counts, weights.len());
        let at_stake =
            |(&weight, &count): (&f64, &i32)| if count as usize + 1 == *times { weight } else { 0.0 };
        prefix_sums(weights.iter().zip(&counts).map(at_stake), &mut sums);
        let mut to_beat = intervals.total(sites[turn], &sums) + least_gain;
        for &spare in spares {
            let earned = intervals.total(spare, &sums);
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
