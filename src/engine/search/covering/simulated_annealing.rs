//! Simulated annealing for `max-cover`. Where sites lie close, a better placement differs in many at once, which
//! interchange cannot find. Only a few candidates take part, so most points merge and a move is cheap.

use super::instance::Covering;
use super::intervals::Intervals;
use crate::engine::{Incumbent, Run};
use crate::form::{Lists, Rules};
use crate::model::number::rank;

/// The first temperature and the last, as shares of what the weakest sites of a placement cover alone.
const TEMPERATURES: [f64; 2] = [0.08, 0.008];
/// A site may move to one of this many that overlap it most, or of this many others, drawn at random.
const NEIGHBOURS: usize = 6;
const STRANGERS: usize = 40;
/// A move that loses this many temperatures is not worth drawing lots for.
const HOPELESS: f64 = 10.0;

/// The candidates, with the points that they tell apart. A candidate is named by its position.
pub struct Landscape {
    /// Ascending.
    candidates: Vec<u32>,
    weights: Vec<f64>,
    points_of: Lists<u32>,
    sites_of: Lists<u32>,
    neighbours: Lists<u32>,
}

impl Landscape {
    pub fn new(covering: &Covering, mut candidates: Vec<u32>, incumbent: &Incumbent) -> Run<Self> {
        candidates.sort_unstable();
        candidates.dedup();
        let mut intervals: Intervals = covering.intervals.only(&candidates);
        let weights = intervals.merge_alike(&covering.weights, || incumbent.poll())?;
        let sites_of = intervals.transposed(weights.len());
        let points_of = sites_of.transposed(candidates.len());
        let mut overlaps = vec![0.0; candidates.len()];
        let nearest = |(site, points): (u32, &[u32])| {
            let mut others = Vec::new();
            for &point in points.iter().filter(|&&point| weights[point as usize] > 0.0) {
                for &other in sites_of[point as usize].iter().filter(|&&other| other != site) {
                    others.extend((overlaps[other as usize] == 0.0).then_some(other));
                    overlaps[other as usize] += weights[point as usize];
                }
            }
            others.sort_by_cached_key(|&other| rank(-overlaps[other as usize]));
            others.iter().for_each(|&other| overlaps[other as usize] = 0.0);
            others.into_iter().take(NEIGHBOURS)
        };
        let neighbours = (0..).zip(points_of.iter()).map(nearest).collect();
        Ok(Self { candidates, weights, points_of, sites_of, neighbours })
    }

    /// Where `start`, which is among the candidates, ends after about `work` steps of the innermost loop. Ascending.
    pub fn anneal(
        &self,
        start: &[u32],
        rules: &Rules,
        (work, seed): (usize, u64),
        incumbent: &Incumbent,
    ) -> Run<Vec<u32>> {
        let weight_of = |points: &[u32]| points.iter().map(|&point| self.weights[point as usize]).sum();
        let (gains, counts) = (self.points_of.iter().map(weight_of).collect(), vec![0; self.weights.len()]);
        let mut state =
            State { landscape: self, gains, counts, is_open: vec![false; self.candidates.len()], work: 0 };
        let position = |site: &u32| self.candidates.binary_search(site).ok();
        start.iter().filter_map(position).for_each(|site| state.change::<true>(site));
        let mut movable: Vec<usize> = start
            .iter()
            .filter(|site| rules.required.binary_search(site).is_err())
            .filter_map(position)
            .collect();
        let loss = |&site: &usize| {
            let alone = self.points_of[site].iter().filter(|&&point| state.counts[point as usize] == 1);
            alone.map(|&point| self.weights[point as usize]).sum::<f64>()
        };
        let mut losses: Vec<f64> = movable.iter().map(loss).collect();
        losses.sort_by(f64::total_cmp);
        let (mut random, mut temperature) = (fastrand::Rng::with_seed(seed), 0.0);
        for turn in (0_usize..).take_while(|_| !losses.is_empty()) {
            if turn.is_multiple_of(256) {
                incumbent.poll()?;
                let done = state.work as f64 / work as f64;
                temperature = losses[losses.len() / 20]
                    * (TEMPERATURES[0] + done * (TEMPERATURES[1] - TEMPERATURES[0]));
                if done >= 1.0 {
                    break;
                }
            }
            let slot = random.usize(..movable.len());
            let leaving = movable[slot];
            state.change::<false>(leaving);
            // The best gain after Gumbel's noise is a draw from the Boltzmann distribution.
            let noisy = |gain: f64, random: &mut fastrand::Rng| {
                gain - temperature * f64::from((-(1.0 - random.f32()).ln()).max(1e-9).ln())
            };
            let (mut best, near) =
                ((noisy(state.gains[leaving], &mut random), leaving), &self.neighbours[leaving]);
            for at in 0..near.len() + STRANGERS {
                let site =
                    near.get(at).map_or_else(|| random.usize(..self.candidates.len()), |&site| site as usize);
                if state.gains[site] + HOPELESS * temperature > best.0
                    && !state.is_open[site]
                    && site != leaving
                {
                    let gain = noisy(state.gains[site], &mut random);
                    best = if gain > best.0 { (gain, site) } else { best };
                }
            }
            state.work += STRANGERS;
            let is_allowed = best.1 == leaving || rules.are_plain() || {
                state.work += self.candidates.len();
                rules.allow(&state.sites(Some(best.1)))
            };
            movable[slot] = if is_allowed { best.1 } else { leaving };
            state.change::<true>(movable[slot]);
        }
        Ok(state.sites(None))
    }
}

struct State<'a> {
    landscape: &'a Landscape,
    /// By candidate, the weight in its reach that no open site covers.
    gains: Vec<f64>,
    is_open: Vec<bool>,
    /// By point, its open sites.
    counts: Vec<u32>,
    work: usize,
}

impl State<'_> {
    #[inline]
    fn change<const OPENS: bool>(&mut self, site: usize) {
        let Landscape { weights, points_of, sites_of, .. } = self.landscape;
        self.is_open[site] = OPENS;
        self.work += points_of[site].len();
        for point in points_of[site].iter().map(|&point| point as usize) {
            self.counts[point] = if OPENS { self.counts[point] + 1 } else { self.counts[point] - 1 };
            if self.counts[point] == u32::from(OPENS) {
                let change = if OPENS { -weights[point] } else { weights[point] };
                sites_of[point].iter().for_each(|&other| self.gains[other as usize] += change);
                self.work += sites_of[point].len();
            }
        }
    }

    fn sites(&self, with: Option<usize>) -> Vec<u32> {
        let open = (0..self.is_open.len()).filter(|&site| self.is_open[site] || with == Some(site));
        open.map(|site| self.landscape.candidates[site]).collect()
    }
}
