//! `median`: each point bids for service instead of having to be served once.

mod regions;
mod seed;
mod table;

use std::sync::Arc;

use super::domain::Domain;
use super::lagrange::{self, Relaxation, Tolls};
use super::swap::Swaps;
use super::{reach, spread};
use crate::engine::{Ledger, Means, Run};
use crate::form::{Rules, Scratch, Table as Side, Total};
use regions::Regions;
use table::Table;

/// Up to this many pairs, the whole table is cheaper than working out what to leave out of it.
const SMALL_TABLE: usize = 4000;

/// The first local search only has to give the bids a start, so it looks at a sample of sites.
const FIRST_CANDIDATES_PER_SITE: usize = 10;

/// With fewer sites than this, regions would run into each other.
const MANY_SITES: usize = 20;
/// How many prices of a site the regions try at the root. Other nodes try one.
const PRICES_AT_ROOT: usize = 12;

#[derive(Clone)]
struct Median<'a> {
    total: &'a Total<'a>,
    rules: &'a Rules,
    means: Means,
    order: &'a [u32],
    table: Arc<Table>,
    /// More than any placement worth finding costs, so no cap need be higher.
    highest_cap: f64,
    rebuilds: i32,
    first_bids: Arc<(Vec<f64>, Vec<f64>)>,
}

pub fn solve(total: &Total, rules: &Rules, root: &Domain, ledger: &Ledger, means: Means) -> Run {
    let mut scratch = Scratch::default();
    let mut offer = |sites: &[u32]| ledger.offer_sites(total.cost(sites, &mut scratch), sites);
    ledger.raise(0.0);
    seed::first_placement(total, rules, root, ledger)?.map(|sites| offer(&sites));
    if ledger.sites().is_none() {
        spread::any_placement(&total.service, rules, root, ledger, means)?.map(|sites| offer(&sites));
    }
    let Some(sites) = ledger.sites().filter(|_| !ledger.is_closed()) else { return Ok(()) };
    ledger.poll()?;
    if root.need_and_room(rules).1 <= 1 && root.free_count() <= total.service.point_count {
        // Trying each site in turn reads every distance once, which is what a table would cost to build.
        return root.free().map(Some).chain([None]).try_for_each(|site| {
            let mut sites: Vec<u32> = root.chosen().iter().copied().chain(site).collect();
            sites.sort_unstable();
            rules.allow(&sites).then(|| offer(&sites));
            ledger.poll()
        });
    }
    let highest_cap = ledger.cost() * 1.01 + 1.0;
    let order = total.service.distances.locality_order(Side::Demand);
    let caps = first_caps(total, &order, &sites, highest_cap, ledger)?;
    let table = Arc::new(Table::build(total, &order, caps, ledger, means)?);
    let mut swaps = Swaps::new(&*table, &sites);
    let mut candidates: Vec<u32> = root.free().collect();
    fastrand::Rng::with_seed(2).shuffle(&mut candidates);
    candidates.truncate(FIRST_CANDIDATES_PER_SITE * sites.len() + 50);
    let descent = swaps.descend(&candidates, rules, ledger);
    offer(&swaps.sites);
    descent?;
    let first_bids = Arc::new(first_bids(total, &order, &swaps));
    let median = Median { total, rules, means, order: &order, table, highest_cap, rebuilds: 0, first_bids };
    lagrange::solve(median, rules, ledger, means)
}

/// A point's best bid seldom passes the cost of its second site in a fair placement, so a little more is its cap.
fn first_caps(total: &Total, order: &[u32], sites: &[u32], highest: f64, ledger: &Ledger) -> Run<Vec<f64>> {
    let service = &total.service;
    let mut two_nearest = vec![[f64::INFINITY; 2]; order.len()];
    if service.site_count * service.point_count > SMALL_TABLE {
        let (mut scratch, mut found, positions) = (Scratch::default(), Vec::new(), reach::positions(order));
        for &site in sites {
            ledger.poll()?;
            service.points_near(site, f64::INFINITY, &mut scratch, &mut found);
            for near in &found {
                let [first, second] = &mut two_nearest[positions[near.row as usize] as usize];
                (*first, *second) = (first.min(near.distance), second.min(first.max(near.distance)));
            }
        }
    }
    let cap = |(&point, [_, second]): (&u32, [f64; 2])| match total.point_cost(point as usize, second * 1.25)
    {
        cost if cost > 0.0 => cost.min(highest),
        _ => highest,
    };
    Ok(order.iter().zip(two_nearest).map(cap).collect())
}

/// Bids between each point's first and second cost, and the size of steps for them.
fn first_bids(total: &Total, order: &[u32], swaps: &Swaps<Table>) -> (Vec<f64>, Vec<f64>) {
    let weight =
        |position: usize| order.get(position).map_or(0.0, |&point| total.service.weight.get(point as usize));
    let typical_distance = (swaps.cost() / total.service.total_weight().max(1e-100)).clamp(1e-100, 1e100);
    let typical_weight = total.service.total_weight().max(1e-100) / order.len().max(1) as f64;
    let bid_and_scale = |position: usize| {
        let (best, usual) = (swaps.best[position], typical_distance * weight(position));
        let bid = best + 0.3 * (swaps.second[position] - best).min(4.0 * usual);
        let usual =
            if usual > 0.0 || position >= order.len() { usual } else { typical_distance * typical_weight };
        (bid, usual + 2.0 * bid)
    };
    (0..swaps.best.len()).map(bid_and_scale).unzip()
}

impl Relaxation for Median<'_> {
    type Detail = ();

    fn start(&self) -> (Vec<f64>, Vec<f64>) {
        (*self.first_bids).clone()
    }

    fn ceilings(&self) -> &[f64] {
        &self.table.caps
    }

    fn worst(&self) -> f64 {
        self.highest_cap
    }

    fn price(&mut self, bids: &[f64], sites: &[u32], prices: &mut [f64]) -> f64 {
        table::price(&self.table, bids, sites, prices)
    }

    fn slope(&mut self, bids: &[f64], chosen: &[u32], slope: &mut [f64]) {
        table::slope(&self.table, bids, chosen, slope);
    }

    fn propose(&mut self, _: &[f64], sites: &[u32], spares: &[u32], ledger: &Ledger) -> Run {
        let mut swaps = Swaps::new(&*self.table, sites);
        swaps.descend(spares, self.rules, ledger)?;
        if swaps.cost() * (1.0 - 1e-12) < ledger.cost() {
            ledger.offer_sites(self.total.cost(&swaps.sites, &mut Scratch::default()), &swaps.sites);
        }
        Ok(())
    }

    fn strengthen(
        &mut self,
        domain: &Domain,
        bids: &[f64],
        tolls: &Tolls,
        at_root: bool,
        ledger: &Ledger,
    ) -> Run<f64> {
        let (rules, table) = (self.rules, Arc::clone(&self.table));
        let (need, room) = domain.need_and_room(rules);
        // Regions are solved to within a share of one step of cost, so there must be such a step.
        let has_step = ledger.cost() - ledger.cutoff() > 1e-8 * ledger.cost();
        let exact_count = need == room && (1..domain.free_count()).contains(&need);
        if !(has_step && exact_count && rules.at_most >= MANY_SITES) {
            return Ok(f64::NEG_INFINITY);
        }
        let free: Vec<u32> = domain.free().collect();
        let count = domain.chosen().len() + need;
        // Below the root, the other threads have nodes of their own.
        let threads = if at_root { self.means.threads } else { 1 };
        Regions::new(&table, domain, bids, tolls, ledger, Means { threads, ..self.means }).bound(
            count,
            if at_root { PRICES_AT_ROOT } else { 1 },
            |open| {
                let mut swaps = Swaps::new(&*table, open);
                swaps.resize(count, &free, rules);
                if rules.allow(&swaps.sites) {
                    self.propose(bids, &swaps.sites, &free, ledger)
                } else {
                    Ok(())
                }
            },
        )
    }

    fn loosen(&mut self, bids: &[f64], ledger: &Ledger) -> Run<bool> {
        let caps = &self.table.caps;
        if !bids.iter().zip(caps).any(|(&bid, &cap)| bid >= cap && cap > 0.0 && cap < self.highest_cap) {
            return Ok(false);
        }
        // Growing ever faster keeps rebuilds few.
        let growth = 1.4_f64.powi(self.rebuilds + 1);
        let raised =
            bids.iter().zip(caps).map(|(&bid, &cap)| cap.max(bid * growth).min(self.highest_cap)).collect();
        self.table = Arc::new(Table::build(self.total, self.order, raised, ledger, self.means)?);
        self.rebuilds += 1;
        Ok(true)
    }
}
