//! `disperse`: are there enough sites that are all at least some distance apart? That is an independent set.

use super::bisect::{self, Answer, Effort};
use super::bits::{self, BitMatrix, Bits};
use super::coverage::{Coverage, Covering};
use super::domain::{Domain, State};
use super::lagrange;
use super::pool::{self, Expand, Plan};
use super::runs::Runs;
use crate::engine::{Halt, Ledger, Means, Run};
use crate::form::vector::vectorised;
use crate::form::{Distances, Rules, Scratch, Unserved, ZEROS, closest_two};

const QUICK_NODES: usize = 300;

pub fn solve(
    distances: &std::sync::Arc<Distances>,
    rules: &Rules,
    root: &Domain,
    ledger: &Ledger,
    means: Means,
) -> Run {
    let offer =
        |sites: &[u32]| ledger.offer_sites(-closest_two(distances, sites, &mut Scratch::default()), sites);
    let decide = |limit: f64, effort| {
        let found = if rules.rows.is_empty() {
            independent_set(distances, -limit, rules, root, ledger, means, effort)
        } else {
            any_placement(&rules.with_sites_apart(distances, -limit), ledger, means, effort)
        };
        match found {
            Ok(Some(sites)) => Ok((offer(&sites), Answer::Yes).1),
            Ok(None) => Ok(Answer::No(limit)),
            Err(Halt::Declined(_))
                if effort == Effort::Quick && means.afford(matrix_bytes(rules), "").is_ok() =>
            {
                Ok(Answer::Unsure)
            }
            Err(halt) => Err(halt),
        }
    };
    farthest_first(distances, rules, root, ledger)?.map(|sites| offer(&sites));
    if ledger.sites().is_none() && decide(0.0, Effort::Full)? != Answer::Yes {
        return Ok(());
    }
    let likely_least = if ledger.bound().is_finite() { ledger.bound() } else { 2.0 * ledger.cost() };
    bisect::close_gap(ledger, likely_least, decide)
}

fn matrix_bytes(rules: &Rules) -> usize {
    rules.site_count.saturating_mul(rules.site_count) / 4
}

/// Keeps adding the site farthest from those chosen, which also gives a first bound.
fn farthest_first(
    distances: &Distances,
    rules: &Rules,
    root: &Domain,
    ledger: &Ledger,
) -> Run<Option<Vec<u32>>> {
    let (mut domain, mut clearances) = (root.clone(), vec![f64::INFINITY; rules.site_count]);
    let (mut scratch, mut around, mut measured) = (Scratch::default(), Vec::new(), 0);
    while domain.chosen().len() < rules.at_least {
        ledger.poll()?;
        for &site in &domain.chosen()[std::mem::replace(&mut measured, domain.chosen().len())..] {
            distances.sites_around(site, f64::INFINITY, &mut scratch, &mut around);
            around.iter().for_each(|near| {
                clearances[near.row as usize] = clearances[near.row as usize].min(near.distance)
            });
        }
        // A placement has more sites than are chosen so far, so two of them share their nearest one of these.
        let others = root.free().filter(|&site| domain.state(site) != State::Chosen);
        ledger.raise(-distances.span(others.map(|site| clearances[site as usize]).fold(0.0, f64::max)));
        let farthest =
            domain.free().max_by(|&a, &b| clearances[a as usize].total_cmp(&clearances[b as usize]));
        if farthest
            .and_then(|site| domain.choose(rules, site))
            .and_then(|()| domain.propagate(rules))
            .is_none()
        {
            return Ok(None);
        }
    }
    Ok(domain.completed(rules, &domain.free().collect::<Vec<_>>(), 0))
}

/// Under rules with rows, the general search decides, on a cover with nothing to cover.
fn any_placement(rules: &Rules, ledger: &Ledger, means: Means, effort: Effort) -> Run<Option<Vec<u32>>> {
    let mut runs = Runs::default();
    (0..rules.site_count).for_each(|_| runs.push(&[]));
    let nothing =
        Covering { runs, weights: Vec::new(), site_cost: &ZEROS, unserved: Unserved::Forbidden, times: 1 };
    let own = ledger.child(true, f64::INFINITY).content_with_any();
    let most_nodes = if effort == Effort::Quick { QUICK_NODES } else { usize::MAX };
    let run = lagrange::solve(Coverage::new(&nothing, rules), rules, &own, means.with_at_most(most_nodes));
    Ok(own.verdict(run)?.map(|(_, placement)| placement.sites))
}

fn independent_set(
    distances: &Distances,
    least: f64,
    rules: &Rules,
    root: &Domain,
    ledger: &Ledger,
    means: Means,
    effort: Effort,
) -> Run<Option<Vec<u32>>> {
    means.afford(matrix_bytes(rules), "the table of sites that are too close")?;
    let count = rules.site_count;
    let (mut clashes, mut scratch, mut around) =
        (BitMatrix::new(count, count), Scratch::default(), Vec::new());
    for site in 0..count {
        ledger.poll()?;
        distances.sites_around(site as u32, least, &mut scratch, &mut around);
        let spaced = rules.spacing.iter().flat_map(|spacing| spacing.conflicts(site as u32)).copied();
        for other in around
            .iter()
            .filter(|near| near.distance < least)
            .map(|near| near.row)
            .chain(spaced)
            .chain([site as u32])
        {
            clashes[site].set(other as usize);
            clashes[other as usize].set(site);
        }
    }
    let mut open = vec![0; clashes.width()];
    root.free().for_each(|site| open.set(site as usize));
    for &site in root.chosen() {
        if root.chosen().iter().any(|&other| other != site && clashes[site as usize].has(other as usize)) {
            return Ok(None);
        }
        open.subtract(&clashes[site as usize]);
    }
    drop_dominated(&clashes, &mut open, ledger)?;
    // Sites with few clashes come first, so that they start the cliques and the crowded ones join them.
    let mut sites: Vec<usize> = open.members().collect();
    sites.sort_by_cached_key(|&site| clashes[site].members_in(&open).count());
    let mut compact = BitMatrix::new(sites.len(), sites.len());
    for (at, &site) in sites.iter().enumerate() {
        ledger.poll()?;
        (0..sites.len())
            .filter(|&other| clashes[site].has(sites[other]))
            .for_each(|other| compact[at].set(other));
    }
    let own = ledger.child(true, f64::INFINITY).content_with_any();
    let wanted = rules.at_least.saturating_sub(root.chosen().len());
    let first = Node { open: bits::full(sites.len(), compact.width()), taken: Vec::new() };
    let most_nodes = if effort == Effort::Quick { QUICK_NODES + wanted } else { usize::MAX };
    let plan =
        Plan { most_nodes, ..Plan::depth_first(if effort == Effort::Quick { 1 } else { means.threads }) };
    let run = pool::explore(Seeker { clashes: &compact, wanted, ledger: &own }, first, &own, plan);
    let named = |taken: Vec<u32>| {
        rules.padded(
            taken.iter().map(|&at| sites[at as usize] as u32).chain(root.chosen().iter().copied()).collect(),
        )
    };
    Ok(own.verdict(run)?.map(|(_, placement)| named(placement.sites)))
}

struct Node {
    open: Vec<u64>,
    taken: Vec<u32>,
}

#[derive(Clone)]
struct Seeker<'a> {
    /// Each site clashes with itself too.
    clashes: &'a BitMatrix,
    wanted: usize,
    ledger: &'a Ledger,
}

impl Expand for Seeker<'_> {
    type Node = Node;

    fn expand(&mut self, Node { mut open, taken }: Node, children: &mut Vec<(f64, Node)>) -> Run {
        if taken.len() >= self.wanted {
            self.ledger.offer_sites(0.0, &taken);
            return Ok(());
        }
        drop_dominated(self.clashes, &mut open, self.ledger)?;
        // A set takes at most one site from each clique, so it needs one from outside the first `missing - 1`.
        for site in beyond_cliques(self.clashes, &open, self.wanted - taken.len() - 1).into_iter().rev() {
            let mut rest = open.clone();
            rest.subtract(&self.clashes[site]);
            children.push((0.0, Node { open: rest, taken: [&taken[..], &[site as u32]].concat() }));
            open.unset(site);
        }
        children.reverse();
        Ok(())
    }
}

vectorised! {
    /// Drops each site that clashes with all that some clashing site does; that one can take its place.
    fn drop_dominated(clashes: &BitMatrix, open: &mut [u64], ledger: &Ledger) -> Run {
        let (mut stale, mut crowded) = (open.to_vec(), Vec::new());
        for turn in 1_usize.. {
            let Some(site) = stale.members_in(open).next() else { break };
            if turn.is_multiple_of(1024) {
                ledger.poll()?;
            }
            stale.unset(site);
            open.clone_into(&mut crowded);
            crowded.unset(site);
            if clashes[site].members_in(open).all(|other| crowded.intersect(&clashes[other])) {
                open.subtract(&crowded);
                crowded.members().for_each(|dropped| stale.unite(&clashes[dropped]));
            }
        }
        Ok(())
    }

    /// Divides `open` into cliques greedily, and returns the sites left after the first `cliques`.
    fn beyond_cliques(clashes: &BitMatrix, open: &[u64], cliques: usize) -> Vec<usize> {
        let (mut left, mut joinable) = (open.to_vec(), Vec::new());
        for _ in 0..cliques {
            joinable.clone_from(&left);
            while let Some(site) = { joinable.members().next() } {
                left.unset(site);
                joinable.unset(site);
                joinable.intersect(&clashes[site]);
            }
        }
        left.members().collect()
    }
}
