//! Branch and bound over sites, for any objective that can put a price on each site.
//!
//! For any multipliers, a [`Relaxation`] gives a constant and site prices such that no placement costs less
//! than the constant plus the prices of its sites. The rules' rows get multipliers too, so bounds stay strong
//! under rules. Tuning the multipliers affects only how good the bound is, never whether it is true.

mod ascent;
mod gains;
mod rows;

use std::sync::Arc;

use super::domain::Domain;
use super::pool::{self, Expand, Plan};
use crate::engine::{Ledger, Means, Run};
use crate::form::Rules;
use ascent::{Ascent, Pace};
use gains::{Doubt, Gains, Turn};
use rows::PricedRows;
pub use rows::Tolls;

/// Small trees end before trying out branches would pay.
const NODES_BEFORE_TRIALS: usize = 10;
const TRIALS_PER_NODE: usize = 4;
/// Leaves out of trials the sites picked under about a tenth of the time, or over nine tenths.
const LEAST_DOUBT: f64 = 0.1;

pub trait Relaxation: Clone + Send {
    /// What a node decides besides its sites.
    type Detail: Clone + Default + Send;

    /// The first multipliers, and the size of a typical change to each.
    fn start(&self) -> (Vec<f64>, Vec<f64>);

    /// Multipliers lie between 0 and these.
    fn ceilings(&self) -> &[f64];

    /// No placement costs more than this.
    fn worst(&self) -> f64;

    /// Prepares for a node and may fix more of its sites; `None` if it holds no placement.
    fn enter(&mut self, _domain: &mut Domain, _detail: &Self::Detail) -> Option<()> {
        Some(())
    }

    /// Writes the price of each of `sites`, and returns the constant.
    fn price(&mut self, multipliers: &[f64], sites: &[u32], prices: &mut [f64]) -> f64;

    /// Writes the slope of the bound in each multiplier, when `chosen` are the sites picked at the last prices.
    fn slope(&mut self, multipliers: &[f64], chosen: &[u32], slope: &mut [f64]);

    /// Offers the ledger ascending `sites`, which keep the rules, or something better made from them and `spares`.
    fn propose(&mut self, multipliers: &[f64], sites: &[u32], spares: &[u32], ledger: &Ledger) -> Run;

    /// Raises the ceilings that hold the bound back, and says whether it did.
    fn loosen(&mut self, _multipliers: &[f64], _ledger: &Ledger) -> Run<bool> {
        Ok(false)
    }

    /// A bound on a node by stronger means than prices, for when those have done what they can.
    fn strengthen(
        &mut self,
        _domain: &Domain,
        _multipliers: &[f64],
        _tolls: &Tolls,
        _at_root: bool,
        _ledger: &Ledger,
    ) -> Run<f64> {
        Ok(f64::NEG_INFINITY)
    }

    /// Whether a node whose sites are all fixed still has something to decide.
    fn is_undecided(&self) -> bool {
        false
    }

    /// Divides such a node, the more promising part last.
    fn split(&self, _detail: &Self::Detail) -> Vec<Self::Detail> {
        Vec::new()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Full,
    /// One window of steps, to see what a branch would gain.
    Trial,
}

#[derive(Clone)]
struct Node<Detail> {
    domain: Domain,
    detail: Detail,
    multipliers: Arc<[f64]>,
    depth: usize,
    /// What made this node of its parent.
    turn: Option<Turn>,
}

#[derive(Clone)]
struct Worker<'a, R> {
    relaxation: R,
    rules: &'a Rules,
    ledger: &'a Ledger,
    ascent: Ascent<'a>,
    expanded: usize,
    gains: Gains,
    /// The count of nodes at which to strengthen a bound next, and the rest before it.
    next_strengthening: (usize, usize),
}

pub fn solve<R: Relaxation>(relaxation: R, rules: &Rules, ledger: &Ledger, means: Means) -> Run {
    let Some(domain) = Domain::root(rules) else { return Ok(()) };
    let (mut multipliers, mut scales) = relaxation.start();
    let rows = PricedRows::new(rules, &domain, ledger)?;
    scales.extend(rows.scales(&scales, rules));
    multipliers.resize(scales.len(), 0.0);
    let node_bytes = rules.site_count + 8 * multipliers.len() + 200;
    let plan = Plan {
        threads: means.threads,
        best_first: (means.bytes / 8 / node_bytes).min(100_000),
        most_nodes: means.nodes,
    };
    let ascent = Ascent::new(rules, &rows, &scales, ledger, relaxation.worst());
    let root =
        Node { domain, detail: R::Detail::default(), multipliers: multipliers.into(), depth: 0, turn: None };
    pool::explore(
        Worker {
            relaxation,
            rules,
            ledger,
            ascent,
            expanded: 0,
            gains: Gains::default(),
            next_strengthening: (0, 0),
        },
        root,
        ledger,
        plan,
    )
}

impl<R: Relaxation> Worker<'_, R> {
    /// Rounds the running average of the picks into a placement. With `polish`, local search follows.
    fn guess(&mut self, domain: &Domain, multipliers: &[f64], polish: bool) -> Run {
        let (ranked, wanted) = self.ascent.ranked(domain);
        let sites = if self.rules.are_plain() {
            let mut sites = [domain.chosen(), &ranked[..wanted]].concat();
            sites.sort_unstable();
            Some(sites)
        } else {
            domain.completed(self.rules, &ranked, wanted)
        };
        let spares = if polish { &ranked[..ranked.len().min(4 * wanted + 30)] } else { &[] };
        let own = &multipliers[..self.relaxation.ceilings().len()];
        sites.map_or(Ok(()), |sites| self.relaxation.propose(own, &sites, spares, self.ledger))
    }

    /// Raises the node's bound as far as seems worth it; `None` if that settles the node.
    fn bound(
        &mut self,
        node: &mut Node<R::Detail>,
        multipliers: &mut [f64],
        visit: Visit,
    ) -> Run<Option<f64>> {
        let own = self.relaxation.ceilings().len();
        let pace = if node.depth == 0 { Pace::ROOT } else { Pace::BRANCH };
        self.ascent.restart(pace);
        loop {
            let free_before = node.domain.free_count();
            let entered = node
                .domain
                .propagate(self.rules)
                .and_then(|()| self.relaxation.enter(&mut node.domain, &node.detail));
            if entered.is_none() {
                return Ok(None);
            }
            if node.domain.free_count() != free_before {
                continue;
            }
            if free_before == 0 && !self.relaxation.is_undecided() {
                let mut sites = node.domain.chosen().to_vec();
                sites.sort_unstable();
                if self.rules.allow(&sites) {
                    self.relaxation.propose(&multipliers[..own], &sites, &[], self.ledger)?;
                }
                return Ok(None);
            }
            let Some(bound) = self.ascent.climb(&mut self.relaxation, &mut node.domain, multipliers)? else {
                return Ok(None);
            };
            if node.depth == 0 {
                self.ledger.raise(bound);
            }
            if node.domain.free_count() == 0 && free_before > 0 {
                continue;
            }
            if visit == Visit::Trial {
                return Ok(Some(bound));
            }
            let (cost_before, finished) = (self.ledger.cost(), self.ascent.is_finished());
            if (finished || node.depth == 0) && self.ledger.wants_guesses() {
                // Local search costs as much as a node, and finds most of what it will early on.
                self.guess(&node.domain, multipliers, self.expanded < 20 || self.expanded.is_multiple_of(8))?;
            }
            if self.ledger.prunes(bound) {
                return Ok(None);
            }
            if self.relaxation.loosen(&multipliers[..own], self.ledger)? {
                self.ascent.restart(pace);
            } else if finished && self.ledger.cost() == cost_before {
                return Ok(Some(bound));
            }
        }
    }

    /// The child of `node` for `turn`, unless the rules forbid it.
    fn child(&self, node: &Node<R::Detail>, turn: Turn) -> Option<Node<R::Detail>> {
        let mut child = Node { depth: node.depth + 1, turn: Some(turn), ..node.clone() };
        if turn.chosen {
            child.domain.choose(self.rules, turn.doubt.site)?
        } else {
            child.domain.exclude(turn.doubt.site)
        }
        Some(child)
    }

    /// Bounds `node`, leaves it the best multipliers, and notes what its turn gained.
    fn visit(&mut self, node: &mut Node<R::Detail>, visit: Visit) -> Run<Option<f64>> {
        let mut multipliers = node.multipliers.to_vec();
        let bound = self.bound(node, &mut multipliers, visit)?;
        node.multipliers = multipliers.into();
        node.turn.inspect(|&turn| self.gains.record(turn, bound.unwrap_or(self.ledger.cutoff())));
        Ok(bound)
    }

    /// The site to branch on, at a node that has just been visited.
    fn best_doubt(&mut self, node: &Node<R::Detail>, bound: f64) -> Run<Option<Doubt>> {
        let greatest = self.ascent.doubts(&node.domain).max_by(|a, b| a.size().total_cmp(&b.size()));
        let gap = self.ledger.cutoff() - bound;
        if self.expanded < NODES_BEFORE_TRIALS || !gap.is_finite() {
            return Ok(greatest);
        }
        let mut doubts: Vec<Doubt> =
            self.ascent.doubts(&node.domain).filter(|doubt| doubt.size() > LEAST_DOUBT).collect();
        doubts.sort_by(|a, b| b.size().total_cmp(&a.size()));
        let untried = doubts.iter().copied().filter(|doubt| self.gains.promise(doubt, gap).is_none());
        for doubt in untried.take(TRIALS_PER_NODE).collect::<Vec<_>>() {
            for chosen in [false, true] {
                if let Some(mut child) = self.child(node, Turn { doubt, chosen, bound_before: bound }) {
                    self.visit(&mut child, Visit::Trial)?;
                }
            }
        }
        let promises = doubts.into_iter().filter_map(|doubt| Some((self.gains.promise(&doubt, gap)?, doubt)));
        Ok(promises.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).or(greatest))
    }
}

impl<R: Relaxation> Expand for Worker<'_, R> {
    type Node = Node<R::Detail>;

    fn expand(&mut self, mut node: Self::Node, children: &mut Vec<(f64, Self::Node)>) -> Run {
        self.expanded += 1;
        let Some(priced) = self.visit(&mut node, Visit::Full)? else { return Ok(()) };
        let mut bound = priced;
        if self.expanded >= self.next_strengthening.0 {
            let (own, of_rows) = node.multipliers.split_at(self.relaxation.ceilings().len());
            let tolls = self.ascent.tolls(of_rows);
            let stronger =
                self.relaxation.strengthen(&node.domain, own, tolls, node.depth == 0, self.ledger)?;
            // It is dear, so each time that it closes under a quarter of the gap it rests twice as long.
            let paid = 4.0 * (stronger - bound) >= self.ledger.cutoff() - bound;
            let rest = if paid { self.next_strengthening.1 / 4 } else { 2 * self.next_strengthening.1 + 1 };
            (self.next_strengthening, bound) = ((self.expanded + rest + 1, rest), bound.max(stronger));
        }
        if self.ledger.prunes(bound) {
            return Ok(());
        }
        let parts: Vec<Self::Node> = match self.best_doubt(&node, priced)? {
            Some(doubt) => {
                let turns = [false, true].map(|chosen| Turn { doubt, chosen, bound_before: priced });
                turns.into_iter().filter_map(|turn| self.child(&node, turn)).collect()
            }
            None => {
                let part = |detail| Node { detail, depth: node.depth + 1, turn: None, ..node.clone() };
                self.relaxation.split(&node.detail).into_iter().map(part).collect()
            }
        };
        children.extend(parts.into_iter().map(|part| (bound, part)));
        Ok(())
    }
}
