//! Covering under any rules, `times` and `share`: each point bids for the sites that cover it.

use std::collections::BinaryHeap;

use super::domain::{Domain, State};
use super::lagrange::Relaxation;
use super::overlap;
use super::runs::{Runs, running_totals};
use super::swap::{Costs, Swaps};
use crate::engine::{Ledger, Run};
use crate::form::vector::sum;
use crate::form::{Rules, Unserved};
use crate::model::Column;

pub struct Covering<'a> {
    pub runs: Runs,
    pub weights: Vec<f64>,
    pub site_cost: &'a Column,
    pub unserved: Unserved,
    pub times: usize,
}

#[derive(Clone)]
pub struct Coverage<'a> {
    covering: &'a Covering<'a>,
    rules: &'a Rules,
    ceilings: Vec<f64>,
    /// The weight that the node can still earn, which leaves out points with too few sites.
    earnable: f64,
    /// The weight that may still go uncovered under `share`.
    spare: f64,
    running_bids: Vec<f64>,
    counts: Vec<i32>,
    /// The part of each point that the last prices left uncovered under `share`.
    dropped: Vec<(usize, f64)>,
    guesses: bool,
}

impl<'a> Coverage<'a> {
    pub fn new(covering: &'a Covering<'a>, rules: &'a Rules) -> Self {
        let (running_bids, counts, dropped) = Default::default();
        let ceilings = vec![0.0; covering.weights.len()];
        Self {
            covering,
            rules,
            ceilings,
            earnable: 0.0,
            spare: 0.0,
            running_bids,
            counts,
            dropped,
            guesses: true,
        }
    }

    /// For when only the bound is wanted.
    pub fn without_guesses(self) -> Self {
        Self { guesses: false, ..self }
    }

    fn cost(&mut self, sites: &[u32]) -> f64 {
        let Covering { runs, weights, site_cost, unserved, times } = self.covering;
        runs.count(sites.iter().copied(), &mut self.counts, weights.len());
        let weights_where = |covered: bool| {
            weights
                .iter()
                .zip(&self.counts)
                .filter(move |(_, count)| (**count as usize >= *times) == covered)
                .map(|pair| pair.0)
        };
        let cost: f64 = sites.iter().map(|&site| site_cost.get(site as usize)).sum();
        match *unserved {
            Unserved::Forgone => cost - weights_where(true).sum::<f64>(),
            Unserved::UpTo(spare) if weights_where(false).sum::<f64>() <= spare => cost,
            Unserved::Forbidden if weights_where(false).next().is_none() => cost,
            _ => f64::INFINITY,
        }
    }

    /// Offers a greedy cover, if it keeps the rules.
    pub fn offer_greedy(&mut self, root: &Domain, ledger: &Ledger) -> Run {
        let (mut fixed, free): (_, Vec<u32>) = (root.chosen().to_vec(), root.free().collect());
        fixed.sort_unstable();
        let sites = self.patch(&fixed, &free, &self.covering.weights, ledger)?;
        let sites = self.rules.padded(sites);
        if self.rules.allow(&sites) {
            ledger.offer_sites(self.cost(&sites), &sites);
        }
        Ok(())
    }

    /// Adds the `spares` that cover most for their cost until enough is covered, then drops what is not needed.
    fn patch(&mut self, sites: &[u32], spares: &[u32], bids: &[f64], ledger: &Ledger) -> Run<Vec<u32>> {
        let (covering, mut sites) = (self.covering, sites.to_vec());
        // A site's worth only falls as others are added, so a stale one that still leads after a recount is the best.
        let unused = spares.iter().filter(|site| sites.binary_search(site).is_err());
        let mut queue: BinaryHeap<(u64, u32)> = unused.map(|&site| (f64::INFINITY.to_bits(), site)).collect();
        while self.cost(&sites).is_infinite() && sites.len() < self.rules.at_most && !queue.is_empty() {
            while let Some((_, site)) = queue.pop() {
                ledger.poll()?;
                let short = covering
                    .runs
                    .points(site)
                    .filter(|&point| (self.counts[point] as usize) < covering.times);
                let gain: f64 = short.map(|point| bids[point] + 1e-9).sum();
                let worth = (gain / (covering.site_cost.get(site as usize) + 1e-9)).abs().to_bits();
                if queue.peek().is_some_and(|next| next.0 > worth) {
                    queue.extend((worth > 0).then_some((worth, site)));
                } else if worth > 0 {
                    sites.insert(sites.partition_point(|&other| other < site), site);
                    break;
                }
            }
        }
        let mut dearest_first = sites.clone();
        dearest_first.sort_by(|&a, &b| {
            covering.site_cost.get(b as usize).total_cmp(&covering.site_cost.get(a as usize))
        });
        for site in dearest_first {
            ledger.poll()?;
            let fewer: Vec<u32> = sites.iter().copied().filter(|&other| other != site).collect();
            if self.cost(&fewer).is_finite() && self.rules.allow(&fewer) {
                sites = fewer;
            }
        }
        Ok(sites)
    }
}

impl Relaxation for Coverage<'_> {
    type Detail = ();

    fn start(&self) -> (Vec<f64>, Vec<f64>) {
        let covering = self.covering;
        if covering.unserved == Unserved::Forgone {
            return covering
                .weights
                .iter()
                .map(|weight| (weight / 2.0 / covering.times as f64, *weight))
                .unzip();
        }
        // At these bids no site is worth more than it costs.
        let mut bids = vec![f64::MAX; covering.weights.len()];
        for site in 0..self.rules.site_count as u32 {
            let share = covering.site_cost.get(site as usize) / covering.runs.points(site).count() as f64;
            covering.runs.points(site).for_each(|point| bids[point] = bids[point].min(share));
        }
        bids.iter_mut().filter(|bid| **bid == f64::MAX).for_each(|bid| *bid = 0.0);
        let scales = vec![1.0; bids.len()];
        (bids, scales)
    }

    fn ceilings(&self) -> &[f64] {
        &self.ceilings
    }

    fn worst(&self) -> f64 {
        let dearest = self.covering.site_cost.values().iter().copied().fold(0.0, f64::max);
        dearest * self.rules.at_most as f64
    }

    fn enter(&mut self, domain: &mut Domain, (): &()) -> Option<()> {
        let Covering { runs, weights, unserved, times, .. } = self.covering;
        let available =
            (0..self.rules.site_count as u32).filter(|&site| domain.state(site) != State::Excluded);
        runs.count(available, &mut self.counts, weights.len());
        let mut lost = 0.0;
        self.earnable = 0.0;
        for ((ceiling, &weight), &count) in self.ceilings.iter_mut().zip(weights).zip(&self.counts) {
            let coverable = count as usize >= *times;
            *(if coverable { &mut self.earnable } else { &mut lost }) += weight;
            *ceiling = match unserved {
                Unserved::Forbidden if !coverable => return None,
                _ if !coverable => 0.0,
                Unserved::Forgone => weight / *times as f64,
                _ => f64::INFINITY,
            };
        }
        match unserved {
            Unserved::Forgone if *times > 1 => {
                // A point that lacks `n` sites earns nothing short of that, so it may bid an nth of its weight for each.
                runs.count(domain.chosen().iter().copied(), &mut self.counts, weights.len());
                for (ceiling, &count) in self.ceilings.iter_mut().zip(&self.counts) {
                    let lacking = times.saturating_sub(count as usize);
                    *ceiling *= if lacking == 0 { 0.0 } else { *times as f64 / lacking as f64 };
                }
            }
            Unserved::UpTo(spare) => self.spare = Some(spare - lost).filter(|&left| left >= 0.0)?,
            Unserved::Forbidden if self.counts.contains(&(*times as i32)) => {
                let vital =
                    |site: &u32| runs.points(*site).any(|point| self.counts[point] as usize == *times);
                let vital: Vec<u32> = domain.free().filter(vital).collect();
                vital.into_iter().try_for_each(|site| domain.choose(self.rules, site))?;
            }
            _ => {}
        }
        Some(())
    }

    fn price(&mut self, bids: &[f64], sites: &[u32], prices: &mut [f64]) -> f64 {
        let Covering { runs, weights, site_cost, unserved, times } = self.covering;
        let running = running_totals(bids.iter().copied(), &mut self.running_bids);
        for (&site, price) in sites.iter().zip(prices) {
            *price = site_cost.get(site as usize) - runs.total(site, &self.running_bids);
        }
        // A difference of running totals carries the rounding of each step between them.
        let noise = running * f64::EPSILON * (bids.len() * *times) as f64
            + self.earnable * 1e-14 * f64::from(u8::from(*unserved == Unserved::Forgone));
        let constant = sum(bids) * *times as f64 - noise;
        match unserved {
            Unserved::Forbidden => constant,
            Unserved::Forgone => constant - self.earnable,
            Unserved::UpTo(_) => {
                // The spare weight goes to the points that bid most for their weight, the last one in part.
                let mut bidders: Vec<usize> =
                    (0..bids.len()).filter(|&at| bids[at] > 0.0 && weights[at] <= self.spare).collect();
                bidders.sort_unstable_by(|&a, &b| (weights[a] / bids[a]).total_cmp(&(weights[b] / bids[b])));
                let mut left = self.spare;
                self.dropped.clear();
                for point in bidders {
                    self.dropped
                        .push((point, if weights[point] <= left { 1.0 } else { left / weights[point] }));
                    left -= weights[point];
                    if left < 0.0 {
                        break;
                    }
                }
                constant
                    - self.dropped.iter().map(|&(point, part)| bids[point] * part).sum::<f64>()
                        * *times as f64
            }
        }
    }

    fn slope(&mut self, _: &[f64], chosen: &[u32], slope: &mut [f64]) {
        let times = self.covering.times as f64;
        self.covering.runs.count(chosen.iter().copied(), &mut self.counts, slope.len());
        slope.iter_mut().zip(&self.counts).for_each(|(slope, &count)| *slope = times - f64::from(count));
        self.dropped.iter().for_each(|&(point, part)| slope[point] -= times * part);
    }

    fn propose(&mut self, bids: &[f64], sites: &[u32], spares: &[u32], ledger: &Ledger) -> Run {
        ledger.offer_sites(self.cost(sites), sites);
        if spares.is_empty() || !self.guesses {
            return Ok(());
        }
        let mut sites = if self.covering.unserved == Unserved::Forgone && self.covering.times > 1 {
            overlap::descend(self.covering, sites, spares, self.rules, ledger)?
        } else {
            let mut swaps = Swaps::new(self.covering, sites);
            swaps.descend(spares, self.rules, ledger)?;
            swaps.sites
        };
        if self.covering.unserved != Unserved::Forgone {
            sites = self.patch(&sites, spares, bids, ledger)?;
        }
        if self.rules.allow(&sites) {
            ledger.offer_sites(self.cost(&sites), &sites);
        }
        Ok(())
    }
}

/// Local search sees each point as covered by one site, and weighs only what is left uncovered.
impl Costs for Covering<'_> {
    fn fallbacks(&self) -> &[f64] {
        &self.weights
    }

    fn site_cost(&self, site: u32) -> f64 {
        self.site_cost.get(site as usize) * 1e-9
    }

    #[inline]
    fn each_cheaper(&self, site: u32, limits: &[f64], mut visit: impl FnMut(usize, f64)) {
        self.runs.points(site).filter(|&point| limits[point] > 0.0).for_each(|point| visit(point, 0.0));
    }
}
