//! Split demand: dualizing the assignment rows leaves a continuous knapsack at each bin, and a set of sites leaves a
//! transportation problem.

use std::collections::HashSet;

use super::bins::Bins;
use super::transport;
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::fractional::Fractional;
use crate::engine::search::knapsack::Item;
use crate::engine::search::lagrange::Relaxation;
use crate::engine::search::tolerance::ROUNDING;
use crate::engine::{Incumbent, Run};
use crate::form::vector::sum;
use crate::form::{NONE, Rules};

/// The sets of sites that are known to be no better are forgotten when there are this many.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Clone)]
pub struct ContinuousKnapsacks<'a> {
    bins: &'a Bins<'a>,
    rules: &'a Rules,
    /// By bin, as last packed. An item's tag is the place of its price.
    knapsacks: Vec<Fractional>,
    items: Vec<Item>,
    upper_bounds: Vec<f64>,
    is_leaf: bool,
    /// As [`Bins::farthest`] has it of the node's chosen sites.
    farthest: Vec<f64>,
    settled: HashSet<Vec<u32>>,
}

impl<'a> ContinuousKnapsacks<'a> {
    pub fn new(bins: &'a Bins<'a>, rules: &'a Rules) -> Self {
        Self {
            bins,
            rules,
            knapsacks: vec![Fractional::default(); bins.capacities.len()],
            items: vec![Item { profit: 0.0, size: 0.0, tag: 0 }; bins.loads.len()],
            upper_bounds: vec![f64::INFINITY; bins.floors.len()],
            is_leaf: false,
            farthest: Vec::new(),
            settled: HashSet::new(),
        }
    }

    fn pack(&mut self, bin: u32, multipliers: &[f64], prices: &[f64]) -> f64 {
        let prices = &*self.bins.plants.prices(bin, multipliers, prices);
        let (bins, sizes, mut count) = (self.bins, self.bins.sizes(bin), 0);
        let all = bins.pairs_within(bin, &self.farthest).map(|pair| Item {
            profit: prices[pair.price as usize] - pair.cost,
            size: sizes[pair.point as usize],
            tag: pair.price,
        });
        for item in all.clone() {
            self.items[count] = item;
            count += usize::from(item.profit > 0.0);
        }
        let (profitable, knapsack) = (self.items[..count].iter().copied(), &mut self.knapsacks[bin as usize]);
        match bins.min_loads[bin as usize] {
            least if least > 0.0 && profitable.clone().map(|item| item.size).sum::<f64>() < least => {
                knapsack.fill(all.filter(|item| item.size > 0.0 || item.profit > 0.0), least)
            }
            _ => knapsack.fill(profitable, bins.capacities[bin as usize]),
        }
    }
}

impl Relaxation for ContinuousKnapsacks<'_> {
    type Decisions = ();
    const FIXES_DECISIONS: bool = true;

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        self.bins.initial_multipliers()
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.upper_bounds
    }

    fn lower_bounds(&self) -> &[f64] {
        &self.bins.floors
    }

    fn greatest_cost(&self) -> f64 {
        self.bins.greatest_cost
    }

    fn supply(&self) -> Option<(&[f64], f64)> {
        self.bins.supply.as_ref().map(|(capacities, load)| (&capacities[..], *load))
    }

    /// A point with one site left needs it.
    fn enter(&mut self, domain: &mut Domain, (): &mut ()) -> Option<()> {
        let bins = self.bins;
        if bins.supply.is_some() && bins.pairs.items().len() < bins.site_costs.len() * bins.loads.len() {
            let mut options = vec![(0, NONE); bins.loads.len()];
            for site in (0..bins.sink()).filter(|&site| domain.state(site) != State::Excluded) {
                for pair in &bins.pairs[site as usize] {
                    options[pair.point as usize] = (options[pair.point as usize].0 + 1, site);
                }
            }
            let mut scarce = options.into_iter().filter(|&(count, _)| count <= 1);
            scarce.try_for_each(|(count, site)| (count == 1).then(|| domain.choose(self.rules, site))?)?;
        }
        self.farthest = bins.farthest(domain.chosen());
        self.is_leaf = domain.free_count() == 0;
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let (bins, prices) = (self.bins, &self.bins.levels.prices(multipliers));
        for (&site, reduced) in sites.iter().zip(reduced) {
            *reduced = bins.site_costs[site as usize] - self.pack(site, multipliers, prices);
        }
        let constant = bins.levels.constant(multipliers, &bins.levels.spares);
        constant + bins.plants.constant(multipliers)
            - self.pack(bins.sink(), multipliers, prices)
            - bins.margin(multipliers)
    }

    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        let levels = &self.bins.levels;
        levels.start_subgradient(&levels.spares, subgradient);
        for &bin in chosen.iter().chain([&self.bins.sink()]) {
            self.knapsacks[bin as usize]
                .packed()
                .for_each(|(price, part)| levels.pack(price, part, subgradient));
        }
        let service = self.bins.service;
        let weight =
            |(price, part): (u32, f64)| part * service.weight.get(price as usize % service.point_count);
        self.bins.plants.subgradient(
            multipliers,
            chosen,
            |site| self.knapsacks[site as usize].packed().map(weight).sum(),
            subgradient,
        );
    }

    fn offer(&mut self, multipliers: &[f64], sites: &[u32], _: &[u32], incumbent: &Incumbent) -> Run {
        let mut reduced = vec![0.0; sites.len()];
        let constant = self.reduced_costs(multipliers, sites, &mut reduced);
        let size: f64 = reduced.iter().map(|cost| cost.abs()).sum();
        if incumbent.prunes(constant + sum(&reduced) - ROUNDING * size) || self.settled.contains(sites) {
            return Ok(());
        }
        if incumbent.prunes(transport::offer(self.bins, sites, multipliers, self.is_leaf, incumbent)?) {
            if self.settled.len() >= MOST_REMEMBERED {
                self.settled.clear();
            }
            self.settled.insert(sites.to_vec());
        }
        Ok(())
    }
}
