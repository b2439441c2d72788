//! With many sites, a bound falls short by a little in many places at once, and one tree would multiply their work.
//! Here those places are solved apart, and their gains added up.
//!
//! A price on opening a site stands in for the count, and tolls for the other rules. Most points keep their bids.
//! A point that the sites picked at those bids serve wrongly becomes *exact* up to some cost instead, which ties
//! together the sites that serve it for less. Each group of tied sites is a small problem of its own. Every such
//! mix of bids and exact points is a relaxation, so each round gives a true bound.

use std::collections::HashMap;

use super::table::{self, Table};
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::lagrange::{self, Relaxation, Tolls};
use crate::engine::search::swap::{Costs, Swaps};
use crate::engine::{Halt, Ledger, Means, Run};
use crate::form::vector::sum;
use crate::form::{Lists, NONE, Rules};

/// A region that takes more nodes than this is no easier than the whole problem.
const NODES_PER_REGION: usize = 400;
/// The share of one step of cost by which a region's answer may miss its optimum.
const SLACK: f64 = 0.004;

pub struct Regions<'a> {
    table: &'a Table,
    domain: &'a Domain,
    bids: &'a [f64],
    tolls: &'a Tolls,
    ledger: &'a Ledger,
    means: Means,
    /// By point, the sites not excluded that serve it within its cap, cheapest first.
    servers: Lists<(u32, f64)>,
    /// By point, the cost up to which it is exact, if it is.
    exact_to: Vec<Option<f64>>,
    /// Regions already solved, by their numbers: a bound, and the positions of the sites to open.
    solved: HashMap<Vec<u64>, (f64, Vec<u32>)>,
}

impl<'a> Regions<'a> {
    pub fn new(
        table: &'a Table,
        domain: &'a Domain,
        bids: &'a [f64],
        tolls: &'a Tolls,
        ledger: &'a Ledger,
        means: Means,
    ) -> Self {
        let mut pairs = Vec::new();
        for site in domain.chosen().iter().copied().chain(domain.free()) {
            table.each_cheaper(site, &table.caps, |point, cost| pairs.push((point as u32, (site, cost))));
        }
        let mut servers = Lists::grouped(bids.len(), pairs.iter().copied());
        (0..bids.len()).for_each(|point| servers.list_mut(point).sort_by(|a, b| a.1.total_cmp(&b.1)));
        Self {
            table,
            domain,
            bids,
            tolls,
            ledger,
            means,
            servers,
            exact_to: vec![None; bids.len()],
            solved: HashMap::new(),
        }
    }

    /// The best bound found for placements of exactly `count` sites. `offer` gets the sites that each price opens.
    pub fn bound(
        &mut self,
        count: usize,
        most_prices: usize,
        mut offer: impl FnMut(&[u32]) -> Run,
    ) -> Run<f64> {
        let free: Vec<u32> = self.domain.free().collect();
        let mut prices = vec![0.0; free.len()];
        table::price(self.table, self.bids, &free, &mut prices);
        prices.iter_mut().zip(&free).for_each(|(price, &site)| *price += self.tolls.by_site[site as usize]);
        prices.sort_by(f64::total_cmp);
        let wanted = count - self.domain.chosen().len();
        let mut price = -f64::midpoint(prices[wanted - 1], prices[wanted]);
        let (mut best, mut stride) = (f64::NEG_INFINITY, price.abs() * 0.004);
        // The last costs and counts with too many sites, and with too few.
        let (mut many, mut few) = (None::<(f64, usize)>, None::<(f64, usize)>);
        for _ in 0..most_prices {
            let (cost, open) = loop {
                let (cost, open) = match self.relax(price) {
                    Err(Halt::Declined(_)) => return Ok(best),
                    result => result?,
                };
                best = best.max(cost - price * count as f64);
                if self.ledger.prunes(best) {
                    return Ok(best);
                }
                offer(&open)?;
                if !self.make_exact(&open) {
                    break (cost - price * open.len() as f64, open);
                }
            };
            let repeated = many.zip(few).is_some_and(|(many, few)| [many.1, few.1].contains(&open.len()));
            if open.len() == count || repeated || self.ledger.prunes(best) {
                break;
            }
            *(if open.len() > count { &mut many } else { &mut few }) = Some((cost, open.len()));
            price = match (many, few) {
                (Some(many), Some(few)) => (few.0 - many.0) / (many.1 - few.1) as f64,
                (Some(_), None) => price + stride,
                _ => price - stride,
            };
            stride *= 2.0;
        }
        Ok(best)
    }

    /// Makes each point exact that `open` costs more than the relaxation charged for it. Says whether there was one.
    fn make_exact(&mut self, open: &[u32]) -> bool {
        let mut any = false;
        for (point, exact_to) in self.exact_to.iter_mut().enumerate() {
            let costs = self.servers[point]
                .iter()
                .filter(|server| open.binary_search(&server.0).is_ok())
                .map(|server| server.1);
            let (paid, bid) = (costs.clone().next().unwrap_or(self.table.caps[point]), self.bids[point]);
            let wrong = exact_to.map_or_else(
                || paid > bid || costs.take_while(|&cost| cost < bid).count() > 1,
                |limit| paid > limit,
            );
            if wrong {
                (*exact_to, any) = (Some(paid.max(bid)), true);
            }
        }
        any
    }

    /// A bound on the cost when each open site adds `price`, and the ascending sites that reach it.
    fn relax(&mut self, price: f64) -> Run<(f64, Vec<u32>)> {
        let mut costs: Vec<f64> = (0..)
            .zip(&self.tolls.by_site)
            .map(|(site, toll)| self.table.site_cost(site) + toll + price)
            .collect();
        let size = sum(self.bids) + costs.iter().map(|cost| cost.abs()).sum::<f64>();
        let mut bound = -self.tolls.refund;
        for (point, &bid) in self.bids.iter().enumerate().filter(|(point, _)| self.exact_to[*point].is_none())
        {
            bound += bid;
            self.servers[point]
                .iter()
                .take_while(|server| server.1 < bid)
                .for_each(|&(site, cost)| costs[site as usize] += cost - bid);
        }
        // A site that costs nothing is opened, and the points beside it need look no further.
        let is_open = |site: u32| {
            self.domain.state(site) == State::Chosen
                || (self.domain.is_free(site) && costs[site as usize] <= 0.0)
        };
        let mut open: Vec<u32> = (0..costs.len() as u32).filter(|&site| is_open(site)).collect();
        bound += open.iter().map(|&site| costs[site as usize]).sum::<f64>();
        let limit_of = |point: usize| {
            let limit = self.exact_to[point]?;
            Some(
                self.servers[point]
                    .iter()
                    .take_while(|server| server.1 < limit)
                    .find(|server| is_open(server.0))
                    .map_or(limit, |server| server.1),
            )
        };
        let limits: Vec<f64> = (0..self.bids.len()).map(|point| limit_of(point).unwrap_or(0.0)).collect();
        let tied = |(servers, &limit): (&'_ [(u32, f64)], &f64)| {
            servers.iter().take_while(|server| server.1 < limit).map(|server| server.0).collect::<Vec<_>>()
        };
        let sites_of: Lists<u32> = self.servers.iter().zip(&limits).map(tied).collect();
        let points_of = sites_of.transposed(costs.len());
        let (mut numbers, mut seen) = (vec![NONE; costs.len()], vec![false; limits.len()]);
        for first in 0..limits.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let (mut points, mut sites, mut pairs) = (vec![first], Vec::new(), Vec::new());
            for position in 0.. {
                let Some(&point) = points.get(position) else { break };
                for &(site, cost) in &self.servers[point][..sites_of[point].len()] {
                    if numbers[site as usize] == NONE {
                        numbers[site as usize] = sites.len() as u32;
                        sites.push(site);
                        let others = points_of[site as usize].iter().map(|&other| other as usize);
                        points.extend(others.filter(|&other| !std::mem::replace(&mut seen[other], true)));
                    }
                    pairs.push((numbers[site as usize], (position as u32, cost)));
                }
            }
            if sites.is_empty() {
                bound += limits[first];
                continue;
            }
            let site_costs: Vec<f64> = sites.iter().map(|&site| costs[site as usize]).collect();
            let caps: Vec<f64> = points.iter().map(|&point| limits[point]).collect();
            let entries = pairs.iter().flat_map(|&(site, (point, cost))| {
                [u64::from(site) << 32 | u64::from(point), cost.to_bits()]
            });
            let key: Vec<u64> = [sites.len() as u64, points.len() as u64]
                .into_iter()
                .chain(site_costs.iter().chain(&caps).map(|number| number.to_bits()))
                .chain(entries)
                .collect();
            if !self.solved.contains_key(&key) {
                let bids = points.iter().map(|&point| self.bids[point]).collect();
                let table = Table::of(&Lists::grouped(sites.len(), pairs.iter().copied()), caps, site_costs);
                let answer = solve_region(&table, bids, self.ledger, self.means)?;
                self.solved.insert(key.clone(), answer);
            }
            let (least, opened) = &self.solved[&key];
            bound += least;
            open.extend(opened.iter().map(|&position| sites[position as usize]));
        }
        open.sort_unstable();
        Ok((bound - 1e-11 * size, open))
    }
}

/// A bound on a region's cost, and sites that all but reach it.
fn solve_region(table: &Table, mut bids: Vec<f64>, ledger: &Ledger, means: Means) -> Run<(f64, Vec<u32>)> {
    let own = ledger.child(false, f64::INFINITY).with_grain(SLACK * (ledger.cost() - ledger.cutoff()));
    let rules = Rules::counting(table.site_count(), 0, usize::MAX);
    bids.resize(table.caps.len(), 0.0);
    let mut region = Region { table, rules: &rules, bids: &bids };
    region.propose(&[], &[], &(0..rules.site_count as u32).collect::<Vec<_>>(), &own)?;
    lagrange::solve(region, &rules, &own, means.with_at_most(NODES_PER_REGION))?;
    Ok((own.cutoff(), own.sites().unwrap_or_default()))
}

/// Open any sites, at their costs; each point pays its cheapest one or its cap.
#[derive(Clone)]
struct Region<'a> {
    table: &'a Table,
    rules: &'a Rules,
    bids: &'a [f64],
}

impl Relaxation for Region<'_> {
    type Detail = ();

    fn start(&self) -> (Vec<f64>, Vec<f64>) {
        (self.bids.to_vec(), self.table.caps.clone())
    }

    fn ceilings(&self) -> &[f64] {
        &self.table.caps
    }

    fn worst(&self) -> f64 {
        f64::MAX / 2.0
    }

    fn price(&mut self, bids: &[f64], sites: &[u32], prices: &mut [f64]) -> f64 {
        table::price(self.table, bids, sites, prices)
    }

    fn slope(&mut self, bids: &[f64], chosen: &[u32], slope: &mut [f64]) {
        table::slope(self.table, bids, chosen, slope);
    }

    fn propose(&mut self, _: &[f64], sites: &[u32], spares: &[u32], ledger: &Ledger) -> Run {
        let mut swaps = Swaps::new(self.table, sites);
        swaps.descend(spares, self.rules, ledger)?;
        ledger.offer_sites(swaps.cost(), &swaps.sites);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Clock;

    #[test]
    fn any_bids_give_a_true_bound_and_most_a_tight_one() {
        let mut tight = 0;
        for (seed, tolled) in (0..300).flat_map(|seed| [(seed, false), (seed, true)]) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (sites, points, count) = (12, 20_u32, random.usize(2..8));
            let near = |site: u32| (0..points).filter(move |point| point.abs_diff(site * 5 / 3) < 4);
            let served: Lists<(u32, f64)> = (0..sites)
                .map(|site| near(site).map(|point| (point, f64::from(random.u32(0..30)))).collect::<Vec<_>>())
                .collect();
            let table = Table::of(&served, vec![40.0; points as usize], vec![0.0; sites as usize]);
            // The toll is on a rule that allows at most two of the first five sites.
            let toll = if tolled { 5.0 * random.f64() } else { 0.0 };
            let by_site = (0..sites).map(|site| if site < 5 { toll } else { 0.0 }).collect();
            let tolls = Tolls { by_site, refund: 2.0 * toll };
            let placements = (0..1_u32 << sites).filter(|subset| subset.count_ones() as usize == count);
            let placements = placements.filter(|subset| toll == 0.0 || (subset & 0b11111).count_ones() <= 2);
            let cost = |subset: u32| {
                Swaps::new(&table, &(0..sites).filter(|site| subset >> site & 1 == 1).collect::<Vec<_>>())
                    .cost()
            };
            let optimum = placements.map(cost).fold(f64::INFINITY, f64::min);
            let bids: Vec<f64> = table.caps.iter().map(|cap| cap * random.f64()).collect();
            let ledger = Ledger::new(Clock::default(), true).child(true, optimum + 2.0);
            let domain = Domain::root(&Rules::counting(sites as usize, count, count)).unwrap();
            let means = Means { threads: 1, bytes: 1 << 30, nodes: usize::MAX };
            let bound = Regions::new(&table, &domain, &bids, &tolls, &ledger, means)
                .bound(count, 30, |_| Ok(()))
                .unwrap();
            assert!(bound <= optimum, "seed {seed}: {bound} passes {optimum}");
            tight += usize::from(!tolled && bound > optimum - 1.0);
        }
        assert!(tight > 150, "only {tight} bounds were tight");
    }
}
