//! `capture` under any rules: each group bids for each of its liberties.

use crate::engine::search::domain::{Domain, State};
use crate::engine::search::lagrange::Relaxation;
use crate::engine::{Ledger, Run};
use crate::form::{Groups, Lists};

#[derive(Clone)]
pub struct Bidding<'a> {
    groups: &'a Groups,
    /// By site, its positions among all the groups' liberties.
    by_site: &'a Lists<u32>,
    ceilings: Vec<f64>,
    /// By group: its stones, or 0 if the node excludes one of its liberties.
    worth: Vec<f64>,
}

impl<'a> Bidding<'a> {
    pub fn new(groups: &'a Groups, by_site: &'a Lists<u32>) -> Self {
        Self {
            groups,
            by_site,
            ceilings: vec![0.0; groups.liberties.items().len()],
            worth: vec![0.0; groups.stones.len()],
        }
    }

    fn unbid(&self, group: usize, bids: &[f64]) -> f64 {
        self.worth[group] - bids[self.groups.liberties.span(group)].iter().sum::<f64>()
    }
}

impl Relaxation for Bidding<'_> {
    type Detail = ();

    fn start(&self) -> (Vec<f64>, Vec<f64>) {
        let groups = self.groups.stones.iter().zip(self.groups.liberties.iter());
        groups
            .flat_map(|(&stones, liberties)| {
                liberties.iter().map(move |_| (f64::from(stones) / liberties.len() as f64, 1.0))
            })
            .unzip()
    }

    fn ceilings(&self) -> &[f64] {
        &self.ceilings
    }

    fn worst(&self) -> f64 {
        -f64::from(self.groups.dead)
    }

    fn enter(&mut self, domain: &mut Domain, (): &()) -> Option<()> {
        for (group, liberties) in self.groups.liberties.iter().enumerate() {
            let lost = liberties.iter().any(|&site| domain.state(site) == State::Excluded);
            self.worth[group] = if lost { 0.0 } else { f64::from(self.groups.stones[group]) };
            self.ceilings[self.groups.liberties.span(group)].fill(self.worth[group]);
        }
        Some(())
    }

    fn price(&mut self, bids: &[f64], sites: &[u32], prices: &mut [f64]) -> f64 {
        for (&site, price) in sites.iter().zip(prices) {
            *price = -self.by_site[site as usize].iter().map(|&at| bids[at as usize]).sum::<f64>();
        }
        self.worst() - (0..self.worth.len()).map(|group| self.unbid(group, bids).max(0.0)).sum::<f64>()
    }

    fn slope(&mut self, bids: &[f64], chosen: &[u32], slope: &mut [f64]) {
        for group in 0..self.worth.len() {
            slope[self.groups.liberties.span(group)].fill(f64::from(u8::from(self.unbid(group, bids) > 0.0)));
        }
        chosen
            .iter()
            .flat_map(|&site| &self.by_site[site as usize])
            .for_each(|&at| slope[at as usize] -= 1.0);
    }

    fn propose(&mut self, _: &[f64], sites: &[u32], _: &[u32], ledger: &Ledger) -> Run {
        ledger.offer_sites(-f64::from(self.groups.taken(sites)), sites);
        Ok(())
    }
}
