//! With capacities, points bid for service and each bin packs the most profitable of them.
//! Once a node's sites are fixed, it goes on to branch on whether a point goes to a bin.

use super::knapsack::{Item, Knapsack};
use super::{Bins, assign};
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::lagrange::Relaxation;
use crate::engine::{Ledger, Run};
use crate::form::NONE;

/// A point, a bin, and whether the point goes there.
type Decision = (u32, u32, bool);

#[derive(Clone)]
pub struct Packer<'a> {
    bins: &'a Bins,
    /// By bin, the positions among its pairs of those that the node leaves open, and of those last packed.
    open_pairs: Vec<Vec<u32>>,
    packed: Vec<Vec<u32>>,
    /// By pair, how often it was packed of late.
    popularity: Vec<f64>,
    rooms: Vec<f64>,
    /// By point, the bin that the node has given it, or [`NONE`].
    homes: Vec<u32>,
    settled_cost: f64,
    ceilings: Vec<f64>,
    knapsack: Knapsack,
}

impl<'a> Packer<'a> {
    pub fn new(bins: &'a Bins) -> Self {
        let by_bin = vec![Vec::new(); bins.capacities.len()];
        Self {
            bins,
            open_pairs: by_bin.clone(),
            packed: by_bin,
            popularity: vec![0.0; bins.pairs.items().len()],
            rooms: Vec::new(),
            homes: vec![NONE; bins.loads.len()],
            settled_cost: 0.0,
            ceilings: vec![0.0; bins.loads.len()],
            knapsack: Knapsack::default(),
        }
    }

    fn pack(&mut self, bin: u32, bids: &[f64]) -> f64 {
        let (bins, at) = (self.bins, bin as usize);
        let item = |&tag: &u32| {
            let pair = bins.pairs[at][tag as usize];
            let profit = bids[pair.point as usize] - pair.cost;
            (profit > 0.0).then(|| Item { profit, size: bins.size(pair.point as usize, bin), tag })
        };
        self.knapsack.items.clear();
        self.knapsack.items.extend(self.open_pairs[at].iter().filter_map(item));
        self.knapsack.pack(self.rooms[at], &mut self.packed[at])
    }
}

impl Relaxation for Packer<'_> {
    type Detail = Vec<Decision>;

    fn start(&self) -> (Vec<f64>, Vec<f64>) {
        let mut cheapest = vec![[f64::INFINITY; 2]; self.homes.len()];
        for pair in self.bins.pairs.items() {
            let [first, second] = &mut cheapest[pair.point as usize];
            (*first, *second) = (first.min(pair.cost), second.min(first.max(pair.cost)));
        }
        let bid = |costs: [f64; 2]| costs.into_iter().rfind(|cost| cost.is_finite()).unwrap_or(0.0);
        (cheapest.into_iter().map(bid).collect(), vec![1.0; self.homes.len()])
    }

    fn ceilings(&self) -> &[f64] {
        &self.ceilings
    }

    fn worst(&self) -> f64 {
        self.bins.worst
    }

    fn enter(&mut self, domain: &mut Domain, decisions: &Vec<Decision>) -> Option<()> {
        let bins = self.bins;
        self.homes.fill(NONE);
        self.rooms.clone_from(&bins.capacities);
        self.settled_cost = bins.offset;
        let mut banned = Vec::new();
        for &(point, bin, goes) in decisions {
            if goes {
                self.homes[point as usize] = bin;
                self.rooms[bin as usize] -= bins.size(point as usize, bin);
                self.settled_cost += bins.cost(point, bin);
            } else {
                banned.push((point, bin));
            }
        }
        banned.sort_unstable();
        let mut has_choice: Vec<bool> = self.homes.iter().map(|&home| home != NONE).collect();
        for (bin, open) in (0..).zip(&mut self.open_pairs) {
            open.clear();
            self.packed[bin as usize].clear();
            if bin != bins.sink() && domain.state(bin) == State::Excluded {
                continue;
            }
            for (tag, pair) in (0..).zip(&bins.pairs[bin as usize]) {
                let point = pair.point as usize;
                let fits = bins.size(point, bin) <= self.rooms[bin as usize];
                if fits && self.homes[point] == NONE && banned.binary_search(&(pair.point, bin)).is_err() {
                    open.push(tag);
                    has_choice[point] = true;
                }
            }
        }
        self.ceilings =
            self.homes.iter().map(|&home| if home == NONE { f64::INFINITY } else { 0.0 }).collect();
        has_choice.into_iter().all(|has| has).then_some(())
    }

    fn price(&mut self, bids: &[f64], sites: &[u32], prices: &mut [f64]) -> f64 {
        for (&site, price) in sites.iter().zip(prices) {
            *price = self.bins.site_costs[site as usize] - self.pack(site, bids);
        }
        let bid_total: f64 = bids.iter().sum();
        let noise = 1e-13 * (bid_total + self.bins.offset.abs());
        self.settled_cost + bid_total - self.pack(self.bins.sink(), bids) - noise
    }

    fn slope(&mut self, _: &[f64], chosen: &[u32], slope: &mut [f64]) {
        slope.fill(1.0);
        for bin in chosen.iter().chain([&self.bins.sink()]).map(|&bin| bin as usize) {
            let popularity = &mut self.popularity[self.bins.pairs.span(bin)];
            popularity.iter_mut().for_each(|share| *share *= 0.9);
            for &tag in &self.packed[bin] {
                slope[self.bins.pairs[bin][tag as usize].point as usize] -= 1.0;
                popularity[tag as usize] += 0.1;
            }
        }
    }

    fn propose(&mut self, bids: &[f64], sites: &[u32], _: &[u32], ledger: &Ledger) -> Run {
        let bins = self.bins;
        if !self.is_undecided() {
            bins.offer(sites, &self.homes, ledger);
            return Ok(());
        }
        let open = [sites, &[bins.sink()]].concat();
        let decided = self
            .homes
            .iter()
            .enumerate()
            .filter_map(|(point, home)| Some((point, open.binary_search(home).ok()?)));
        let mut wishes: Vec<(usize, usize)> = decided.collect();
        for (position, &bin) in open.iter().enumerate() {
            self.pack(bin, bids);
            wishes.extend(
                self.packed[bin as usize]
                    .iter()
                    .map(|&tag| (bins.pairs[bin as usize][tag as usize].point as usize, position)),
            );
        }
        if let Some(homes) = assign::assign(bins, &open, &wishes, ledger)? {
            bins.offer(sites, &homes, ledger);
        }
        Ok(())
    }

    fn is_undecided(&self) -> bool {
        self.homes.contains(&NONE)
    }

    fn split(&self, decisions: &Vec<Decision>) -> Vec<Vec<Decision>> {
        let bins = self.bins;
        let doubt = |bin: u32, tag: u32| {
            let at = bins.pairs.span(bin as usize).start + tag as usize;
            let (point, share) = (bins.pairs.items()[at].point, self.popularity[at]);
            ((share + 1e-6) * (1.01 - share) * (bins.loads[point as usize] + 1e-100), point, bin)
        };
        let pairs =
            (0..).zip(&self.open_pairs).flat_map(|(bin, open)| open.iter().map(move |&tag| doubt(bin, tag)));
        let Some((_, point, bin)) = pairs.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Vec::new() };
        [false, true].map(|goes| [&decisions[..], &[(point, bin, goes)]].concat()).into()
    }
}
