//! What each site covers, as runs of consecutive points. With neighbours numbered together there are few,
//! and a difference of two running totals prices a whole run.

use crate::form::Lists;

#[derive(Default)]
pub struct Runs(Lists<(u32, u32)>);

impl Runs {
    /// Adds the next site, which covers ascending `points`.
    pub fn push(&mut self, points: &[u32]) {
        self.0.push(points.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[0] + run.len() as u32)));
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

    /// The sum over the points of `site`, given the [`running_totals`] of a number for each point.
    #[inline]
    pub fn total(&self, site: u32, running: &[f64]) -> f64 {
        self.0[site as usize]
            .iter()
            .map(|&(first, end)| running[end as usize] - running[first as usize])
            .sum()
    }
}

/// Writes the sum of the `numbers` before each position, and of them all, which it also returns.
#[inline]
pub fn running_totals(numbers: impl Iterator<Item = f64>, running: &mut Vec<f64>) -> f64 {
    let mut total = 0.0;
    running.clear();
    running.push(0.0);
    running.extend(numbers.map(|number| (total += number, total).1));
    total
}
