//! The {0, ½}-cuts of `max-cover` that come from an odd set of points.
//!
//! A site that covers `k` points of the set counts as ⌈k / 2⌉. No placement covers more of them than twice what its
//! sites count, nor more than all; half the sum of those two limits, rounded down, is the cut:
//!
//! `covered points ≤ ⌊points / 2⌋ + Σ ⌈k / 2⌉ x`

use std::collections::HashSet;

use crate::form::Lists;

/// Sites of a smaller share are passed over.
const LEAST_SHARE: f64 = 0.01;
/// A cut is violated by half of what its slack falls short of 1. With more than this it is not worth having.
const MOST_SLACK: f64 = 0.95;
/// A set grows by the best of this many points, up to this size, while its slack stays under this.
const TRIES: usize = 16;
const LARGEST: usize = 9;
const HOPELESS: f64 = 1.7;
/// Each further point makes a cut dearer, and must save this much slack.
const COST_OF_A_POINT: f64 = 0.02;
/// A cut's multiplier is taken from those of its points, so one that has under this share of the first's is no use.
const LEAST_RATIO: f64 = 0.03;

#[derive(Clone, Default)]
pub struct Cut {
    /// Ascending.
    pub points: Vec<u32>,
    /// The sites that cover any of them, with what each counts as.
    pub terms: Vec<(u32, f32)>,
}

impl Cut {
    pub fn new(mut points: Vec<u32>, sites_of: &Lists<u32>) -> Self {
        debug_assert!(points.len() % 2 == 1, "only an odd set has something to round down");
        points.sort_unstable();
        let mut sites: Vec<u32> =
            points.iter().flat_map(|&point| &sites_of[point as usize]).copied().collect();
        sites.sort_unstable();
        let terms = sites.chunk_by(|a, b| a == b).map(|same| (same[0], same.len().div_ceil(2) as f32));
        Self { terms: terms.collect(), points }
    }

    pub fn limit(&self) -> f64 {
        (self.points.len() / 2) as f64
    }
}

/// A solution of the relaxation.
pub struct Solution<'a> {
    /// By site.
    pub shares: &'a [f64],
    /// By point.
    pub covered: &'a [f64],
    pub multipliers: &'a [f64],
}

/// Up to `most` cuts that `solution` violates, other than the `known`. A set's slack is that of its points' own rows,
/// and the shares of the sites that cover an odd number of them. Each set grows greedily from one point.
pub fn separate(
    sites_of: &Lists<u32>,
    Solution { shares, covered, multipliers }: &Solution,
    (known, most): (&HashSet<&[u32]>, usize),
    random: &mut fastrand::Rng,
) -> Vec<Cut> {
    let share = |site: &u32| shares[*site as usize];
    let own_slack =
        |point: usize| sites_of[point].iter().map(share).sum::<f64>() + 1.0 - 2.0 * covered[point];
    let slacks: Vec<f64> = (0..sites_of.len()).map(own_slack).collect();
    let in_doubt = |point: usize| {
        let is_of_use = slacks[point] < MOST_SLACK / 2.0 && multipliers[point] > 0.0;
        sites_of[point]
            .iter()
            .copied()
            .filter(move |site| is_of_use && (LEAST_SHARE..1.0 - LEAST_SHARE).contains(&share(site)))
    };
    let support: Lists<u32> = (0..sites_of.len()).map(in_doubt).collect();
    let points_of = support.transposed(shares.len());
    // By site, what covering one more point of the set adds to the slack.
    let (mut changes, mut odd, mut found) = (shares.to_vec(), Vec::new(), Vec::new());
    for first in (0..support.len()).filter(|&point| support[point].len() > 1) {
        let (mut set, mut slack, mut best, mut next) = (Vec::new(), 0.0, (MOST_SLACK, 0), Some(first));
        let added = |changes: &[f64], point: usize| {
            slacks[point] + support[point].iter().map(|&site| changes[site as usize]).sum::<f64>()
        };
        while let Some(point) = next.take() {
            slack += added(&changes, point);
            set.push(point as u32);
            for &site in &support[point] {
                changes[site as usize] *= -1.0;
                if changes[site as usize] < 0.0 { odd.push(site) } else { odd.retain(|&other| other != site) }
            }
            let is_odd = set.len() % 2 == 1;
            if is_odd && set.len() > 1 && slack + COST_OF_A_POINT * (set.len() as f64 - 3.0) < best.0 {
                best = (slack, set.len());
            }
            let (tries, mut least) = (if is_odd { TRIES / 2 } else { 2 * TRIES }, HOPELESS);
            for _ in (0..tries).take_while(|_| set.len() < LARGEST && !odd.is_empty()) {
                let beside = &points_of[odd[random.usize(..odd.len())] as usize];
                let point = beside[random.usize(..beside.len())];
                let after = slack + added(&changes, point as usize);
                // An even set with little slack has two points that are alike, and leads nowhere.
                let after = if is_odd && after < 0.5 { 1.5 - after } else { after };
                if after < least
                    && multipliers[point as usize] >= LEAST_RATIO * multipliers[first]
                    && !set.contains(&point)
                {
                    (least, next) = (after, Some(point as usize));
                }
            }
        }
        odd.drain(..).for_each(|site| changes[site as usize] *= -1.0);
        set.truncate(best.1);
        set.sort_unstable();
        found.extend(
            (best.1 > 0 && !known.contains(&set[..])).then_some((set, (1.0 - best.0) * multipliers[first])),
        );
    }
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|a, b| a.0 == b.0);
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found.into_iter().take(most).map(|(set, _)| Cut::new(set, sites_of)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_placement_breaks_a_cut_and_a_triangle_at_halves_gets_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let sites_of: Lists<u32> =
                (0..7).map(|_| (0..8).filter(|_| random.u8(..3) == 0).collect::<Vec<u32>>()).collect();
            let cut = Cut::new((0..[3, 5, 7][random.usize(..3)]).collect(), &sites_of);
            for chosen in 0..1_u32 << 8 {
                let is_chosen = |site: &u32| chosen >> site & 1 == 1;
                let covered = cut
                    .points
                    .iter()
                    .filter(|&&point| sites_of[point as usize].iter().any(is_chosen))
                    .count();
                let counted: f32 =
                    cut.terms.iter().filter(|term| is_chosen(&term.0)).map(|term| term.1).sum();
                assert!(covered as f64 <= cut.limit() + f64::from(counted));
            }
        }
        let triangle: Lists<u32> = [[0, 1], [1, 2], [0, 2]].into_iter().collect();
        let halves = Solution { shares: &[0.5; 3], covered: &[1.0; 3], multipliers: &[1.0; 3] };
        let cuts = separate(&triangle, &halves, (&HashSet::new(), 9), &mut random);
        assert_eq!(cuts.iter().map(|cut| &cut.points[..]).collect::<Vec<_>>(), [[0, 1, 2]]);
    }
}
