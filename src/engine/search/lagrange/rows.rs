//! The linear rows that get a multiplier: the rules' own, and cliques of sites that `spacing` keeps apart.

use std::collections::VecDeque;

use crate::engine::search::domain::Domain;
use crate::engine::{Ledger, Run};
use crate::form::vector::dot;
use crate::form::{Lists, NONE, Row, Rules};

/// Cliques only strengthen bounds, so they are left out once finding them would take this many steps.
const MOST_CLIQUE_WORK: usize = 20_000_000;

/// The rows, turned into costs. The tolls of a placement that keeps the rules never pass the refund.
#[derive(Clone)]
pub struct Tolls {
    pub by_site: Vec<f64>,
    pub refund: f64,
}

impl Tolls {
    pub fn none(site_count: usize) -> Self {
        Self { by_site: vec![0.0; site_count], refund: 0.0 }
    }
}

pub struct PricedRows {
    pub limits: Vec<f64>,
    /// For each row, its sites and their factors.
    terms: Lists<(u32, f64)>,
    /// For each site, its rows and its factors in them.
    pub by_site: Lists<(u32, f64)>,
}

impl PricedRows {
    pub fn new(rules: &Rules, domain: &Domain, ledger: &Ledger) -> Run<Self> {
        let cliques = cliques(rules, domain, ledger)?;
        let rows = || rules.rows.iter().chain(&cliques);
        // In these units a slope counts sites, whatever the user's units are. Powers of two divide exactly.
        let unit = |row: &Row| {
            let mean = row.terms.iter().map(|term| term.1.abs()).sum::<f64>() / row.terms.len() as f64;
            if mean > 1e-100 { mean.log2().round().exp2() } else { 1.0 }
        };
        let scaled = |row: &Row| {
            let unit = unit(row);
            row.terms.iter().map(|term| (term.0, term.1 / unit)).collect::<Vec<_>>()
        };
        let terms: Lists<(u32, f64)> = rows().map(scaled).collect();
        let entries =
            (0..).zip(terms.iter()).flat_map(|(at, row)| row.iter().map(move |term| (term.0, (at, term.1))));
        let by_site = Lists::grouped(rules.site_count, entries);
        Ok(Self { limits: rows().map(|row| row.limit / unit(row)).collect(), terms, by_site })
    }

    /// Writes the tolls that `multipliers` on the rows come to.
    pub fn charge(&self, multipliers: &[f64], tolls: &mut Tolls) {
        tolls.by_site.fill(0.0);
        for (terms, multiplier) in self.terms.iter().zip(multipliers).filter(|(_, value)| **value > 0.0) {
            terms.iter().for_each(|&(site, factor)| tolls.by_site[site as usize] += multiplier * factor);
        }
        // What rounding could have added to sums of this size.
        let size: f64 = multipliers.iter().zip(&self.limits).map(|(value, limit)| value * limit.abs()).sum();
        tolls.refund = dot(multipliers, &self.limits) + 1e-13 * size;
    }

    /// Step sizes under which a row moves a site's price about as fast as the relaxation's own multipliers do.
    pub fn scales(&self, own: &[f64], rules: &Rules) -> Vec<f64> {
        let per_site = own.iter().sum::<f64>() / rules.at_most.clamp(1, own.len().max(1)) as f64;
        vec![if per_site > 0.0 { per_site / 4.0 } else { 1.0 }; self.limits.len()]
    }
}

/// Maximal cliques that between them hold each pair of free sites in conflict, as far as the work allowed reaches.
fn cliques(rules: &Rules, domain: &Domain, ledger: &Ledger) -> Run<Vec<Row>> {
    let Some(spacing) = &rules.spacing else { return Ok(Vec::new()) };
    let (mut found, mut work) = (Vec::<Vec<u32>>::new(), 0);
    let mut memberships = vec![Vec::<usize>::new(); rules.site_count];
    let (mut pending, mut shared): (VecDeque<u32>, _) =
        (domain.free().collect(), vec![NONE; rules.site_count]);
    // Each site gets a clique before any gets another, so that running out of work leaves no region bare.
    while let Some(site) = pending.pop_front().filter(|_| work <= MOST_CLIQUE_WORK) {
        ledger.poll()?;
        for &other in memberships[site as usize].iter().flat_map(|&clique| &found[clique]) {
            (shared[other as usize], work) = (site, work + 1);
        }
        let mut candidates: Vec<u32> =
            spacing.conflicts(site).iter().copied().filter(|&other| domain.is_free(other)).collect();
        if candidates.iter().all(|&other| shared[other as usize] == site) {
            continue;
        }
        let mut clique = vec![site];
        let staleness =
            |other: &&u32| (shared[**other as usize] == site, memberships[**other as usize].len());
        while let Some(&next) = candidates.iter().min_by_key(staleness) {
            clique.push(next);
            work += candidates.len() + spacing.conflicts(next).len();
            candidates.retain(|other| spacing.conflicts(next).binary_search(other).is_ok());
        }
        clique.iter().for_each(|&member| memberships[member as usize].push(found.len()));
        found.push(clique);
        pending.push_back(site);
    }
    Ok(found.into_iter().map(|clique| Row::new(clique.into_iter().map(|site| (site, 1.0)), 1.0)).collect())
}
