//! What each site covers, as intervals of consecutive points. With neighbours numbered together there are few,
//! and a difference of two prefix sums gives the total over one.

use crate::engine::Run;
use crate::form::{Lists, NONE};

#[derive(Default)]
pub struct Intervals(Lists<(u32, u32)>);

impl Intervals {
    /// Adds the next site, which covers ascending `points`.
    pub fn push(&mut self, points: &[u32]) {
        debug_assert!(points.is_sorted_by(|a, b| a < b), "a point would be counted twice");
        self.0.push(points.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[0] + run.len() as u32)));
    }

    /// Those of `sites`, in their order.
    pub fn only(&self, sites: &[u32]) -> Self {
        Self(sites.iter().map(|&site| self.0[site as usize].iter().copied()).collect())
    }

    /// The same with nothing for the ascending `sites`.
    pub fn without(&self, sites: &[u32]) -> Self {
        let kept = (0..)
            .zip(self.0.iter())
            .map(|(site, own)| if sites.binary_search(&site).is_ok() { &[] } else { own });
        Self(kept.map(|own| own.iter().copied()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn entry_count(&self) -> usize {
        self.0.items().iter().map(|&(first, end)| (end - first) as usize).sum()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.0.items())
    }

    pub fn points(&self, site: u32) -> impl Iterator<Item = usize> + Clone {
        self.0[site as usize].iter().flat_map(|&(first, end)| first as usize..end as usize)
    }

    /// Writes how many of `sites` cover each point.
    pub fn count(&self, sites: impl Iterator<Item = u32>, counts: &mut Vec<i32>, point_count: usize) {
        counts.clear();
        counts.resize(point_count + 1, 0);
        for &(first, end) in sites.flat_map(|site| &self.0[site as usize]) {
            counts[first as usize] += 1;
            counts[end as usize] -= 1;
        }
        counts.pop();
        let mut running = 0;
        for count in counts {
            running += *count;
            *count = running;
        }
    }

    /// Writes the sum of the `shares` of those `sites` that cover each point.
    pub fn spread(&self, sites: &[u32], shares: &[f64], sums: &mut Vec<f64>, point_count: usize) {
        sums.clear();
        sums.resize(point_count + 1, 0.0);
        for (&site, share) in sites.iter().zip(shares).filter(|(_, share)| **share != 0.0) {
            for &(first, end) in &self.0[site as usize] {
                sums[first as usize] += share;
                sums[end as usize] -= share;
            }
        }
        let mut running = 0.0;
        for sum in sums {
            running += *sum;
            *sum = running;
        }
    }

    /// By point, its sites.
    pub fn transposed(&self, point_count: usize) -> Lists<u32> {
        let pairs =
            (0..self.len() as u32).flat_map(|site| self.points(site).map(move |point| (point as u32, site)));
        Lists::grouped(point_count, pairs)
    }

    /// Makes one point of those that have the same sites, in the order of the first of each. Gives their
    /// `weights`, added up. It refines a partition by one site after another, so it takes one pass and no hashing.
    pub fn merge_alike(&mut self, weights: &[f64], mut poll: impl FnMut() -> Run) -> Run<Vec<f64>> {
        let point_count = weights.len();
        let (mut classes, mut sizes) = (vec![0_u32; point_count], vec![point_count as u32]);
        // By class, where its points of the present site go. Emptied classes are used again.
        let (mut successors, mut split, mut unused) = (vec![NONE], Vec::new(), Vec::new());
        for site in 0..self.len() as u32 {
            poll()?;
            for point in self.points(site) {
                let old = classes[point] as usize;
                if successors[old] == NONE {
                    successors[old] = unused.pop().unwrap_or(sizes.len() as u32);
                    sizes.resize(sizes.len().max(successors[old] as usize + 1), 0);
                    successors.resize(sizes.len(), NONE);
                    split.push(old);
                }
                classes[point] = successors[old];
                sizes[old] -= 1;
                sizes[successors[old] as usize] += 1;
            }
            for old in split.drain(..) {
                successors[old] = NONE;
                unused.extend((sizes[old] == 0).then_some(old as u32));
            }
        }
        // By old point, how many new ones come before it.
        let (mut numbers, mut before, mut sums) =
            (successors, Vec::with_capacity(point_count + 1), Vec::new());
        for (class, weight) in classes.into_iter().zip(weights) {
            before.push(sums.len() as u32);
            if numbers[class as usize] == NONE {
                numbers[class as usize] = sums.len() as u32;
                sums.push(0.0);
            }
            sums[numbers[class as usize] as usize] += weight;
        }
        before.push(sums.len() as u32);
        let renumbered = |own: &[(u32, u32)]| {
            let mut runs: Vec<_> =
                own.iter().map(|&(first, end)| (before[first as usize], before[end as usize])).collect();
            runs.retain(|run| run.0 < run.1);
            runs.chunk_by(|a, b| a.1 == b.0)
                .map(|joined| (joined[0].0, joined[joined.len() - 1].1))
                .collect::<Vec<_>>()
        };
        self.0 = self.0.iter().map(renumbered).collect();
        Ok(sums)
    }

    /// The sum over the points of `site`, given the prefix sums of a number for each point.
    #[inline]
    pub fn total(&self, site: u32, sums: &[f64]) -> f64 {
        self.0[site as usize].iter().map(|&(first, end)| sums[end as usize] - sums[first as usize]).sum()
    }
}
