//! The linear rows that get a multiplier: the rules' own, and cliques of sites that `spacing` keeps apart.

use std::collections::BTreeSet;

use crate::engine::search::domain::Domain;
use crate::engine::{Ledger, Run};
use crate::form::{Lists, Row, Rules};

/// Cliques only strengthen bounds, so they are left out once finding them would take this many steps.
const MOST_CLIQUE_WORK: usize = 20_000_000;

pub struct PricedRows {
    pub limits: Vec<f64>,
    /// For each site, its rows and its factors in them.
    pub by_site: Lists<(u32, f64)>,
    mean_squares: Vec<f64>,
}

impl PricedRows {
    pub fn new(rules: &Rules, domain: &Domain, ledger: &Ledger) -> Run<Self> {
        let cliques = cliques(rules, domain, ledger)?;
        let rows = || rules.rows.iter().chain(&cliques);
        let entries =
            (0..).zip(rows()).flat_map(|(at, row)| row.terms.iter().map(move |term| (term.0, (at, term.1))));
        let mean_square =
            |row: &Row| row.terms.iter().map(|term| term.1 * term.1).sum::<f64>() / row.terms.len() as f64;
        Ok(Self {
            limits: rows().map(|row| row.limit).collect(),
            by_site: Lists::grouped(rules.site_count, entries),
            mean_squares: rows().map(mean_square).collect(),
        })
    }

    /// Step sizes under which a row moves a site's price about as fast as the relaxation's own multipliers do.
    pub fn scales(&self, own: &[f64], rules: &Rules) -> Vec<f64> {
        let per_site = own.iter().sum::<f64>() / rules.at_most.clamp(1, own.len().max(1)) as f64;
        let per_site = if per_site > 0.0 { per_site / 4.0 } else { 1.0 };
        self.mean_squares.iter().map(|&square| if square > 0.0 { per_site / square } else { 0.0 }).collect()
    }
}

/// A maximal clique around each site that is not in several already.
fn cliques(rules: &Rules, domain: &Domain, ledger: &Ledger) -> Run<Vec<Row>> {
    let Some(spacing) = &rules.spacing else { return Ok(Vec::new()) };
    let (mut found, mut memberships, mut work) = (BTreeSet::new(), vec![0_u32; rules.site_count], 0);
    for site in domain.free() {
        ledger.poll()?;
        if memberships[site as usize] >= 4 || work > MOST_CLIQUE_WORK {
            continue;
        }
        let mut clique = vec![site];
        let mut candidates: Vec<u32> =
            spacing.conflicts(site).iter().copied().filter(|&other| domain.is_free(other)).collect();
        while let Some(&next) = candidates.iter().min_by_key(|&&other| memberships[other as usize]) {
            clique.push(next);
            work += candidates.len() + spacing.conflicts(next).len();
            candidates.retain(|other| spacing.conflicts(next).binary_search(other).is_ok());
        }
        clique.sort_unstable();
        clique.iter().for_each(|&member| memberships[member as usize] += 1);
        found.extend((clique.len() > 1).then_some(clique));
    }
    Ok(found.into_iter().map(|clique| Row::new(clique.into_iter().map(|site| (site, 1.0)), 1.0)).collect())
}
