//! A problem with capacities or least loads as a generalised assignment: each point goes into a *bin*, which is a
//! site or the sink of the unserved.

use super::levels::{Levels, POINTS_PER_STEP};
use super::plants::Plants;
use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::engine::{Incumbent, Run, transport};
use crate::form::vector::sum;
use crate::form::{Lists, Near, Row, Rules, Service, Unserved};
use crate::model::Placement;
use crate::model::number::{is_whole, rank};

/// The first multipliers pay for this share of what a point's room costs.
const FIRST_SHARE_OF_COST: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Pair {
    pub point: u32,
    /// Its place in [`Levels::prices`].
    pub price: u32,
    pub cost: f64,
}

pub struct Bins<'a> {
    pub service: &'a Service<'a>,
    pub levels: Levels<'a>,
    pub plants: Plants<'a>,
    /// By site, all the points in its reach.
    reach: &'a Lists<Near>,
    /// By pair, where points go to their nearest site; otherwise empty.
    distances: Vec<f64>,
    /// By bin, ascending by point. The sink comes last, and is always open.
    pub pairs: Lists<Pair>,
    /// By bin.
    pub capacities: Vec<f64>,
    pub min_loads: Vec<f64>,
    pub site_costs: Vec<f64>,
    pub loads: Vec<f64>,
    /// What each point takes up in the sink.
    weights: Vec<f64>,
    /// Whether a point may be divided among bins.
    pub split: bool,
    /// The least multipliers worth trying. Under least loads a point has none, as serving it twice can help.
    pub floors: Vec<f64>,
    pub least_cost: f64,
    pub greatest_cost: f64,
    /// Where all must be served: by site the most that it can take, and the total load.
    pub supply: Option<(Vec<f64>, f64)>,
}

impl<'a> Bins<'a> {
    /// Bins for the pairs to which `cost` gives one. The sink is infinitely far.
    pub fn new(
        service: &'a Service<'a>,
        reach: &'a Lists<Near>,
        site_costs: Vec<f64>,
        unserved: Unserved,
        cost: impl Fn(usize, f64) -> Option<f64>,
    ) -> Self {
        let points = 0..service.point_count;
        let weights: Vec<f64> = points.clone().map(|point| service.weight.get(point)).collect();
        let (levels, plants) = (Levels::new(service), Plants::new(service));
        let sink: Vec<Near> =
            points.clone().map(|point| Near { row: point as u32, distance: f64::INFINITY }).collect();
        let (mut pairs, mut distances) = (Lists::default(), Vec::new());
        for (bin, own) in (0..).zip(reach.iter().chain([&sink[..]])) {
            pairs.push(own.iter().filter_map(|&Near { row: point, distance }| {
                let cost = Some(cost(point as usize, distance)? + service.handling(point as usize, bin))
                    .filter(|cost| cost.is_finite())?;
                distances.extend(service.goes_to_nearest.then_some(distance));
                Some(Pair { point, price: levels.place(point, distance), cost })
            }));
        }
        let mut capacities = service.capacity.clone().unwrap_or_default();
        capacities.push(if let Unserved::UpTo(spare) = unserved { spare } else { f64::INFINITY });
        let mut min_loads = service.min_load.clone().unwrap_or_default();
        min_loads.resize(capacities.len(), 0.0);
        let (mut floors, mut dearest) = (vec![0.0_f64; weights.len()], vec![0.0_f64; weights.len()]);
        for &Pair { point, cost, .. } in pairs.items() {
            floors[point as usize] = floors[point as usize].min(cost);
            dearest[point as usize] = dearest[point as usize].max(cost);
        }
        let least_cost = floors.iter().sum::<f64>() + 0.0;
        let of_plants = service.supply.as_ref().map_or(0.0, |supply| supply.greatest_extra() * sum(&weights));
        let greatest_cost = dearest.iter().sum::<f64>() + of_plants + site_costs.iter().sum::<f64>();
        if service.min_load.is_some() {
            floors.fill(f64::NEG_INFINITY);
        }
        floors.resize(floors.len() + service.levels.len() + plants.count(), 0.0);
        let loads: Vec<f64> = points.map(|point| service.load.get(point)).collect();
        let mut bins = Self {
            service,
            levels,
            plants,
            reach,
            distances,
            pairs,
            capacities,
            min_loads,
            site_costs,
            loads,
            weights,
            split: service.split,
            floors,
            least_cost,
            greatest_cost,
            supply: None,
        };
        if unserved == Unserved::Forbidden {
            let usable = (0..bins.sink()).map(|site| bins.usable_room(site)).collect();
            bins.supply = Some((usable, bins.loads.iter().sum::<f64>() * (1.0 - ROUNDING)));
        }
        bins
    }

    /// The most load that `site` can be given.
    fn usable_room(&self, site: u32) -> f64 {
        let in_reach = self.pairs[site as usize].iter().map(|pair| self.loads[pair.point as usize]);
        self.capacities[site as usize].min(in_reach.sum())
    }

    pub fn has_whole_sizes(&self) -> bool {
        let in_sink = self.pairs[self.sink() as usize].iter().map(|pair| &self.weights[pair.point as usize]);
        self.loads.iter().chain(in_sink).all(|&size| is_whole(size))
    }

    /// `rules`, and that the chosen sites have room for the total load, and that it meets their least loads.
    pub fn rules_with_supply(&self, rules: &Rules) -> Rules {
        let mut rules = rules.clone();
        if let Some((capacities, load)) = &self.supply {
            let mut largest_first = capacities.clone();
            largest_first.sort_by_cached_key(|one| rank(-*one));
            let mut left = *load;
            let needed = largest_first.iter().take_while(|&capacity| {
                let is_needed = left > 0.0;
                left -= capacity;
                is_needed
            });
            rules.at_least = rules.at_least.max(needed.count());
            if largest_first.iter().rev().take(rules.at_least).sum::<f64>() < *load {
                rules.rows.push(Row::new((0..).zip(capacities.iter().map(|capacity| -capacity)), -load));
            }
        }
        let starves =
            |site: &u32| self.usable_room(*site) * (1.0 + ROUNDING) < self.min_loads[*site as usize];
        rules.forbidden.extend((0..self.sink()).filter(starves));
        rules.forbidden.sort_unstable();
        rules.forbidden.dedup();
        let least_loads = (0..self.sink()).zip(self.min_loads.iter().copied());
        rules.add_row(Row::new(least_loads, sum(&self.loads) * (1.0 + ROUNDING)));
        rules
    }

    /// Each point's second least cost with most of what its room costs, then 0 for each level and plant, and the size of steps.
    pub fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        let mut cheapest = vec![[f64::INFINITY; 2]; self.loads.len()];
        for pair in self.pairs.items() {
            let [first, second] = &mut cheapest[pair.point as usize];
            (*first, *second) = (first.min(pair.cost), second.min(first.max(pair.cost)));
        }
        let room = sum(&self.capacities[..self.sink() as usize]).max(TINY);
        let room_cost = sum(&self.site_costs) / room * FIRST_SHARE_OF_COST;
        let second_cost = |costs: [f64; 2]| costs.into_iter().rfind(|cost| cost.is_finite()).unwrap_or(0.0);
        let multipliers =
            cheapest.into_iter().zip(&self.loads).map(|(costs, load)| second_cost(costs) + room_cost * load);
        let (mut multipliers, mut scales): (Vec<f64>, _) =
            (multipliers.collect(), vec![1.0; self.loads.len()]);
        scales.resize(self.floors.len(), (self.loads.len() as f64 / POINTS_PER_STEP).max(1.0));
        multipliers.resize(scales.len(), 0.0);
        (multipliers, scales)
    }

    /// What rounding can add to a bound at `multipliers`.
    pub fn margin(&self, multipliers: &[f64]) -> f64 {
        ROUNDING * (multipliers.iter().map(|value| value.abs()).sum::<f64>() - self.least_cost)
    }

    /// By point, the distance of the nearest of `sites`, if it may go no farther; otherwise empty.
    pub fn farthest(&self, sites: &[u32]) -> Vec<f64> {
        let mut farthest = vec![f64::INFINITY; if self.distances.is_empty() { 0 } else { self.loads.len() }];
        for near in sites
            .iter()
            .filter(|_| !self.distances.is_empty())
            .filter(|&&site| site != self.sink())
            .flat_map(|&site| &self.reach[site as usize])
        {
            farthest[near.row as usize] = farthest[near.row as usize].min(near.distance);
        }
        farthest
    }

    /// Whether the pair with this number takes its point beyond the `farthest`.
    #[inline]
    pub fn passes_by(&self, pair: usize, farthest: &[f64]) -> bool {
        !farthest.is_empty()
            && Service::passes_by(farthest, self.pairs.items()[pair].point, self.distances[pair])
    }

    /// The pairs of `bin` that do not.
    #[inline]
    pub fn pairs_within<'s>(
        &'s self,
        bin: u32,
        farthest: &'s [f64],
    ) -> impl Iterator<Item = &'s Pair> + Clone {
        let numbered = self.pairs.span(bin as usize).zip(&self.pairs[bin as usize]);
        numbered.filter(move |pair| !self.passes_by(pair.0, farthest)).map(|pair| pair.1)
    }

    pub fn sink(&self) -> u32 {
        self.site_costs.len() as u32
    }

    /// By point, what it takes up in `bin`.
    #[inline]
    pub fn sizes(&self, bin: u32) -> &[f64] {
        if bin == self.sink() { &self.weights } else { &self.loads }
    }

    /// The bin must be one that can take the point.
    pub fn pair(&self, point: u32, bin: u32) -> Pair {
        let pairs = &self.pairs[bin as usize];
        pairs[pairs.partition_point(|pair| pair.point < point)]
    }

    pub fn opening_cost(&self, sites: &[u32]) -> f64 {
        sites.iter().map(|&site| self.site_costs[site as usize]).sum()
    }

    /// Offers `sites` with each point whole in the bin that `homes` gives it, and says whether that meets the levels.
    pub fn offer(&self, sites: &[u32], homes: &[u32], incumbents: [&Incumbent; 2]) -> Run<bool> {
        let pairs = (0..).zip(homes).map(|(point, &bin)| self.pair(point, bin));
        let holds = self.service.meets_levels(pairs.clone().map(|pair| self.levels.missed(pair.price)));
        let cost = pairs.map(|pair| pair.cost).sum::<f64>() + self.opening_cost(sites);
        if holds && incumbents.iter().any(|incumbent| cost < incumbent.cost()) {
            let servers = homes.iter().map(|&bin| (bin != self.sink()).then_some(bin));
            let placement = Placement::assigning_whole(sites.to_vec(), servers);
            if let Some((cost, placement)) =
                transport::supplied(self.service, cost, placement, &incumbents[0].clock)?
            {
                incumbents.iter().for_each(|incumbent| _ = incumbent.offer(cost, || placement.clone()));
            }
        }
        Ok(holds)
    }
}
