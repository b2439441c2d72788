//! The Lagrangian relaxation of the assignment rows, which leaves a knapsack at each bin.
//! Pairs are ruled out by their penalties, and once a node's sites are fixed it branches on them.

use super::bins::{Bins, Pair};
use super::local;
use crate::engine::search::bits::{self, Bits, words_for};
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::knapsack::{Item, Knapsack, Penalties};
use crate::engine::search::lagrange::{Relaxation, Slack};
use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::engine::{Incumbent, Run, Tuning};
use crate::form::{Lists, NONE, Rules};

/// The weight of the newest packing in a pair's average value.
const VALUE_SMOOTHING: f64 = 0.1;
/// Added to a pair's value and to its complement, so that pairs never or always packed can still be branched on.
const BESIDE_NEVER: f64 = 1e-6;
const BESIDE_ALWAYS: f64 = 0.01;
/// For each try of local search, the factor by which the multipliers of the levels grow, and their least size as a
/// share of what a point can cost.
const CHARGES: [(f64, f64); 3] = [(1.0, 0.0), (2.0, 0.01), (1.0, 100.0)];

/// The pairs that a node still allows, by their numbers among all the bins'. Empty until the root is entered.
type Allowed = Vec<u64>;

/// A pair that the node leaves undecided.
#[derive(Clone, Copy)]
struct Open {
    point: u32,
    pair: u32,
    price: u32,
    cost: f64,
    size: f64,
}

#[derive(Clone)]
pub struct Knapsacks<'a> {
    bins: &'a Bins<'a>,
    rules: &'a Rules,
    tuning: &'a Tuning,
    /// Hears of every placement, even one that the tree's own incumbent has no use for.
    overall: &'a Incumbent,
    /// By bin, its undecided pairs, and the positions among them of those last packed.
    open: Lists<Open>,
    packed: Vec<Vec<u32>>,
    profits: Vec<f64>,
    /// By bin, the room that the settled points leave, and the load that it still needs.
    rooms: Vec<f64>,
    needs: Vec<f64>,
    /// By level, the weight that may still miss it.
    spares: Vec<f64>,
    /// By pair, its average over the recent packings of its bin.
    values: Vec<f64>,
    /// By point, the one bin that the node leaves it, or [`NONE`].
    homes: Vec<u32>,
    settled_cost: f64,
    /// By bin, the weight of the points that are settled there.
    settled_weights: Vec<f64>,
    lower_bounds: Vec<f64>,
    upper_bounds: Vec<f64>,
    knapsack: Knapsack,
    /// Whether the node has fixed every site.
    is_leaf: bool,
}

impl<'a> Knapsacks<'a> {
    pub fn new(bins: &'a Bins<'a>, rules: &'a Rules, tuning: &'a Tuning, overall: &'a Incumbent) -> Self {
        Self {
            bins,
            rules,
            tuning,
            overall,
            open: Lists::default(),
            packed: vec![Vec::new(); bins.capacities.len()],
            profits: vec![0.0; bins.capacities.len()],
            rooms: Vec::new(),
            needs: Vec::new(),
            spares: Vec::new(),
            values: vec![0.0; bins.pairs.items().len()],
            homes: vec![NONE; bins.loads.len()],
            settled_cost: 0.0,
            settled_weights: vec![0.0; bins.capacities.len()],
            lower_bounds: bins.floors.clone(),
            upper_bounds: vec![f64::INFINITY; bins.floors.len()],
            knapsack: Knapsack::new(bins.has_whole_sizes(), tuning),
            is_leaf: false,
        }
    }

    /// The same with the multipliers of the levels held at 0. The levels still bind every assignment.
    pub fn with_levels_unpriced(mut self) -> Self {
        self.upper_bounds[self.homes.len()..][..self.bins.levels.spares.len()].fill(0.0);
        self
    }

    fn items(open: &[Open], prices: &[f64]) -> impl Iterator<Item = Item> + Clone {
        let item = |(tag, pair): (u32, &Open)| Item {
            profit: prices[pair.price as usize] - pair.cost,
            size: pair.size,
            tag,
        };
        (0..).zip(open).map(item)
    }

    fn load_knapsack(&mut self, bin: usize, prices: &[f64]) {
        let (items, mut count) = (&mut self.knapsack.items, 0);
        items.resize(self.open[bin].len(), Item { profit: 0.0, size: 0.0, tag: 0 });
        for item in Self::items(&self.open[bin], prices) {
            items[count] = item;
            count += usize::from(item.profit > 0.0);
        }
        items.truncate(count);
    }

    fn pack(&mut self, bin: u32, multipliers: &[f64], prices: &[f64]) -> f64 {
        let (prices, bin) = (&self.bins.plants.prices(bin, multipliers, prices), bin as usize);
        debug_assert!(self.rooms[bin] >= 0.0, "a node with an overfull bin is pruned on entry");
        self.load_knapsack(bin, prices);
        let profitable_size = || self.knapsack.items.iter().map(|item| item.size).sum::<f64>();
        self.profits[bin] = if self.needs[bin] > 0.0 && profitable_size() < self.needs[bin] {
            self.pack_to_need(bin, prices)
        } else {
            self.knapsack.pack(self.rooms[bin], &mut self.packed[bin])
        };
        self.profits[bin]
    }

    /// For a bin whose profitable points are not enough. With its capacity set aside it takes all of those, and the
    /// rest is a knapsack of the losses to leave out.
    fn pack_to_need(&mut self, bin: usize, prices: &[f64]) -> f64 {
        let (items, mut left_out) = (Self::items(&self.open[bin], prices), Vec::new());
        let size: f64 = items.clone().map(|item| item.size).sum();
        let (profit, scale) =
            items.clone().fold((0.0, 0.0), |sum, item| (sum.0 + item.profit, sum.1 + item.profit.abs()));
        self.knapsack.items.clear();
        let losses = items.filter(|item| item.profit < 0.0).map(|item| Item { profit: -item.profit, ..item });
        self.knapsack.items.extend(losses);
        let saved = self.knapsack.pack((size * (1.0 + ROUNDING) - self.needs[bin]).max(0.0), &mut left_out);
        left_out.sort_unstable();
        self.packed[bin].clear();
        self.packed[bin]
            .extend((0..self.open[bin].len() as u32).filter(|tag| left_out.binary_search(tag).is_err()));
        profit + saved + ROUNDING * scale
    }

    /// Lists the pairs that are allowed and fit, and rules out the others. Returns by point how many it has, and one.
    fn list_open_pairs(&mut self, domain: &Domain, allowed: &mut Allowed) -> Vec<(u32, u32)> {
        let (bins, mut options) = (self.bins, vec![(0, NONE); self.homes.len()]);
        let (mut pairs, mut ruled_out) = (allowed.members().peekable(), Vec::new());
        let farthest = bins.farthest(domain.chosen());
        self.open.truncate(0);
        for bin in 0..=bins.sink() {
            let (end, room) = (bins.pairs.span(bin as usize).end, self.rooms[bin as usize]);
            let is_closed = bin != bins.sink() && domain.state(bin) == State::Excluded;
            self.open.push(std::iter::from_fn(|| pairs.next_if(|&pair| pair < end)).filter_map(|pair| {
                let Pair { point, price, cost } = bins.pairs.items()[pair];
                let size = bins.sizes(bin)[point as usize];
                if self.homes[point as usize] != NONE {
                    return None;
                }
                let is_too_far =
                    || bins.levels.uses(price).zip(&self.spares).any(|(used, &spare)| used > spare);
                if is_closed || size > room || is_too_far() || bins.passes_by(pair, &farthest) {
                    ruled_out.push(pair);
                    return None;
                }
                options[point as usize] = (options[point as usize].0 + 1, bin);
                Some(Open { point, pair: pair as u32, price, cost, size })
            }));
        }
        drop(pairs);
        ruled_out.into_iter().for_each(|pair| allowed.unset(pair));
        options
    }
}

impl Relaxation for Knapsacks<'_> {
    type Decisions = Allowed;
    const FIXES_DECISIONS: bool = true;

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        self.bins.initial_multipliers()
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.upper_bounds
    }

    fn lower_bounds(&self) -> &[f64] {
        &self.lower_bounds
    }

    fn greatest_cost(&self) -> f64 {
        self.bins.greatest_cost
    }

    fn node_bytes(&self) -> usize {
        self.values.len() / 8
    }

    fn supply(&self) -> Option<(&[f64], f64)> {
        self.bins.supply.as_ref().map(|(capacities, load)| (&capacities[..], *load))
    }

    /// A point with one pair left goes there, which opens the site and takes room that other points may have needed.
    /// A site that can no longer come by its least load stays closed.
    fn enter(&mut self, domain: &mut Domain, allowed: &mut Allowed) -> Option<()> {
        let bins = self.bins;
        if allowed.is_empty() {
            *allowed = bits::full(self.values.len(), words_for(self.values.len()));
        }
        self.homes.fill(NONE);
        self.rooms.clone_from(&bins.capacities);
        self.needs.clone_from(&bins.min_loads);
        self.spares.clone_from(&bins.levels.spares);
        self.settled_cost = 0.0;
        self.settled_weights.fill(0.0);
        let mut settled_any = true;
        while std::mem::take(&mut settled_any) {
            for (point, (count, bin)) in self.list_open_pairs(domain, allowed).into_iter().enumerate() {
                if self.homes[point] == NONE && count <= 1 {
                    let room = self.rooms.get_mut(bin as usize)?;
                    *room = Some(*room - bins.sizes(bin)[point]).filter(|&left| left >= 0.0)?;
                    self.needs[bin as usize] -= bins.sizes(bin)[point];
                    if bin != bins.sink() {
                        domain.choose(self.rules, bin)?;
                    }
                    self.homes[point] = bin;
                    let pair = bins.pair(point as u32, bin);
                    for (spare, used) in self.spares.iter_mut().zip(bins.levels.uses(pair.price)) {
                        *spare = Some(*spare - used).filter(|&left| left >= 0.0)?;
                    }
                    self.settled_cost += pair.cost;
                    self.settled_weights[bin as usize] += bins.service.weight.get(point);
                    settled_any = true;
                }
            }
        }
        for (point, &home) in self.homes.iter().enumerate() {
            self.lower_bounds[point] = if home == NONE { bins.floors[point] } else { 0.0 };
            self.upper_bounds[point] = if home == NONE { f64::INFINITY } else { 0.0 };
        }
        for ((site, open), &need) in (0..).zip(self.open.iter()).zip(&self.needs) {
            if need > 0.0 && open.iter().map(|pair| pair.size).sum::<f64>() * (1.0 + ROUNDING) < need {
                (domain.state(site) != State::Chosen).then(|| domain.exclude(site))?;
            }
        }
        self.is_leaf = domain.free_count() == 0;
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let (bins, prices) = (self.bins, &self.bins.levels.prices(multipliers));
        for (&site, reduced) in sites.iter().zip(reduced) {
            let settled = bins.plants.charge(site, multipliers, self.settled_weights[site as usize]);
            *reduced = bins.site_costs[site as usize] + settled - self.pack(site, multipliers, prices);
        }
        let unserved = self.pack(bins.sink(), multipliers, prices);
        self.settled_cost
            + bins.levels.constant(multipliers, &self.spares)
            + bins.plants.constant(multipliers)
            - unserved
            - bins.margin(multipliers)
    }

    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        self.bins.levels.start_subgradient(&self.spares, subgradient);
        for bin in chosen.iter().chain([&self.bins.sink()]).map(|&bin| bin as usize) {
            let open = &self.open[bin];
            open.iter().for_each(|pair| self.values[pair.pair as usize] *= 1.0 - VALUE_SMOOTHING);
            for pair in self.packed[bin].iter().map(|&tag| open[tag as usize]) {
                self.bins.levels.pack(pair.price, 1.0, subgradient);
                self.values[pair.pair as usize] += VALUE_SMOOTHING;
            }
        }
        let weight = |site: u32| {
            let packed =
                self.packed[site as usize].iter().map(|&tag| self.open[site as usize][tag as usize].point);
            self.settled_weights[site as usize]
                + packed.map(|point| self.bins.service.weight.get(point as usize)).sum::<f64>()
        };
        self.bins.plants.subgradient(multipliers, chosen, weight, subgradient);
    }

    /// Giving a point to a bin opens the site, packs the point there, and leaves it out of every other bin that is
    /// sure to be open. The subproblem is separate in each of these, so their penalties add up.
    fn fix_decisions(
        &mut self,
        domain: &Domain,
        allowed: &mut Allowed,
        multipliers: &[f64],
        slack: &Slack,
    ) -> f64 {
        let (sink, mut unprofitable) = (self.bins.sink() as usize, Vec::new());
        let prices = &self.bins.levels.prices(multipliers);
        let mut penalties = vec![Penalties::default(); self.open.items().len()];
        let mut leaving_all = vec![0.0; self.homes.len()];
        for bin in (0..=sink).filter(|&bin| bin == sink || domain.state(bin as u32) != State::Excluded) {
            let prices = &self.bins.plants.prices(bin as u32, multipliers, prices);
            self.load_knapsack(bin, prices);
            unprofitable.clear();
            unprofitable.extend(Self::items(&self.open[bin], prices).filter(|item| item.profit <= 0.0));
            let (own, is_open) = (
                &mut penalties[self.open.span(bin)],
                bin == sink || domain.state(bin as u32) == State::Chosen,
            );
            self.knapsack.penalties(self.rooms[bin], self.profits[bin], &unprofitable, |tag, found| {
                own[tag as usize] =
                    Penalties { left_out: if is_open { found.left_out } else { 0.0 }, ..found };
                leaving_all[self.open[bin][tag as usize].point as usize] += own[tag as usize].left_out;
            });
        }
        let (gap, mut count) = (slack.gap + self.bins.margin(multipliers), 0);
        for (bin, open) in self.open.iter().enumerate() {
            let opening = slack.opening.get(bin).copied().unwrap_or(0.0);
            for (pair, own) in open.iter().zip(&penalties[self.open.span(bin)]) {
                if opening + own.packed + (leaving_all[pair.point as usize] - own.left_out) >= gap {
                    allowed.unset(pair.pair as usize);
                    count += 1;
                }
            }
        }
        f64::from(count) / self.open.items().len().max(1) as f64
    }

    fn offer(&mut self, multipliers: &[f64], sites: &[u32], _: &[u32], incumbent: &Incumbent) -> Run {
        let (bins, overall) = (self.bins, self.overall);
        let offer = |homes: &[u32]| bins.offer(sites, homes, [incumbent, overall]);
        // A site that the node leaves free may be nearer to a point than its home.
        if !self.is_undecided() && (!bins.service.goes_to_nearest || self.is_leaf) {
            return offer(&self.homes).map(drop);
        }
        let (open, prices) = ([sites, &[bins.sink()]].concat(), &bins.levels.prices(multipliers));
        let decided = self.homes.iter().enumerate();
        let mut seeds: Vec<_> =
            decided.filter_map(|(point, home)| Some((point, open.binary_search(home).ok()?))).collect();
        for (position, &bin) in open.iter().enumerate() {
            self.pack(bin, multipliers, prices);
            let (pairs, packed) = (&self.open[bin as usize], &self.packed[bin as usize]);
            seeds.extend(packed.iter().map(|&tag| (pairs[tag as usize].point as usize, position)));
        }
        // Local search knows the levels only by their prices. These rise until an assignment meets them.
        let mut charges = multipliers.to_vec();
        charges[..self.homes.len()].fill(0.0);
        for (factor, least) in CHARGES {
            let least = least * (bins.greatest_cost - bins.least_cost + 1.0) / self.homes.len() as f64;
            charges[self.homes.len()..].iter_mut().for_each(|charge| *charge = (factor * *charge).max(least));
            let homes =
                local::assign(bins, &open, &seeds, &bins.levels.prices(&charges), incumbent, self.tuning)?;
            if homes.map_or(Ok(true), |homes| offer(&homes))? {
                break;
            }
        }
        Ok(())
    }

    fn is_undecided(&self) -> bool {
        self.homes.contains(&NONE)
    }

    /// Either the point of the most fractional pair, weighed by its load, goes to that bin or it does not.
    fn split(&self, allowed: &Allowed) -> Vec<Allowed> {
        let score = |pair: &&Open| {
            let value = self.values[pair.pair as usize];
            (value + BESIDE_NEVER)
                * (1.0 + BESIDE_ALWAYS - value)
                * (self.bins.loads[pair.point as usize] + TINY)
        };
        let Some(best) = self.open.items().iter().max_by(|a, b| score(a).total_cmp(&score(b))) else {
            return Vec::new();
        };
        let (mut without, mut with) = (allowed.clone(), allowed.clone());
        without.unset(best.pair as usize);
        let others =
            self.open.items().iter().filter(|other| other.point == best.point && other.pair != best.pair);
        others.for_each(|other| with.unset(other.pair as usize));
        vec![without, with]
    }
}
