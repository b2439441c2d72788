//! Lagrangian branch and bound over sites, for any objective that can give each site a reduced cost.
//!
//! The rules' rows are dualized too, so bounds stay strong under rules. Tuning the multipliers affects only how
//! good a bound is, never whether it is true.

mod anneal;
mod cooling;
mod handover;
mod primal_dual;
mod pseudocosts;
mod relaxation;
mod rows;
mod subgradient;
mod subproblem;

use std::sync::Arc;

use super::domain::Domain;
use super::tree::{self, Expand, Strategy};
use crate::engine::{Halt, Incumbent, Limits, Run, Tuning};
use crate::form::Rules;
use crate::model::number::rank;
use handover::{Handover, Root};
use pseudocosts::{Branch, Candidate, Pseudocosts};
pub use relaxation::{Duals, Relaxation, Saddle, Slack, Smooth};
use rows::DualizedRows;
pub use subgradient::{Ascent, Schedule};

const STRONG_BRANCHINGS_PER_NODE: usize = 2;
/// Leaves out of strong branching the sites whose value is under about a tenth, or over nine tenths.
const LEAST_FRACTIONALITY: f64 = 0.1;
/// Local search costs as much as a node and finds most of what it will early on, so later it runs only now and then.
const NODES_WITH_LOCAL_SEARCH: usize = 20;
const LOCAL_SEARCH_PERIOD: usize = 8;
/// Each time a tree has grown by this many nodes, that period grows by one. So does the number of gains that make a
/// pseudocost reliable, up to a limit: good branching pays more, the larger the tree.
const NODES_PER_STAGE: usize = 500;
const MOST_SAMPLES: usize = 4;
const LONGEST_PERIOD: usize = 64;
const STAGES_WITH_ROUNDING: usize = 4;
/// An average count of sites this far from a whole number is branched on first.
const FRACTIONAL_COUNT: f64 = 0.2;
/// Ruling out this share of a node's decisions changes its bound enough for more steps.
const MUCH_FIXED: f64 = 0.1;
/// A stronger bound that closes less of the gap than this has not paid for itself.
const WORTHWHILE_STRENGTHENING: f64 = 0.25;
/// A placement that leaves this share of the gap has narrowed it little.
const LITTLE_NARROWED: f64 = 0.7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Full,
    /// One window of steps, to see what a branch would gain.
    StrongBranching,
}

#[derive(Clone)]
struct Node<Decisions> {
    domain: Domain,
    decisions: Decisions,
    multipliers: Arc<[f64]>,
    depth: usize,
    /// What made this node of its parent.
    branch: Option<Branch>,
}

#[derive(Clone)]
struct Worker<'a, R> {
    relaxation: R,
    rules: &'a Rules,
    incumbent: &'a Incumbent,
    tuning: &'a Tuning,
    ascent: Ascent<'a>,
    expanded: usize,
    handover: Option<&'a Handover>,
    pseudocosts: Pseudocosts,
    /// The count of nodes at which to strengthen a bound next, and how many were skipped before it.
    next_strengthening: usize,
    strengthening_pause: usize,
}

/// Runs the tree to its end, unless it has had its share of nodes on a problem that `branch_and_cut` can take over.
/// That also gets the bound that the tree has reached. If it declines, the tree starts again and keeps the problem.
pub fn solve_or_hand_over<R: Relaxation>(
    relaxation: R,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
    branch_and_cut: impl FnOnce(&Root, f64) -> Run,
) -> Run {
    let Some(domain) = Domain::root(rules) else { return Ok(()) };
    let (multipliers, tiny) = (relaxation.initial_multipliers().0, limits.tuning.tiny_program);
    // Under plain rules the root's steps most often settle it.
    if !rules.are_plain()
        && multipliers.len() < tiny
        && relaxation
            .program_entries(&domain, &multipliers)
            .is_some_and(|entries| entries + rules.site_count < tiny)
    {
        return branch_and_cut(&Root { domain, multipliers: multipliers.into() }, f64::NEG_INFINITY);
    }
    let handover = Handover::default();
    match (explore(relaxation.clone(), rules, incumbent, limits, Some(&handover)), handover.into_root()) {
        (Err(Halt::Declined(_)), Some(root)) if limits.nodes > 1 => {
            match branch_and_cut(&root, incumbent.bound()) {
                Err(Halt::Declined(_)) if limits.nodes == usize::MAX => {
                    solve(relaxation, rules, incumbent, limits)
                }
                run => run,
            }
        }
        (run, _) => run,
    }
}

pub fn solve<R: Relaxation>(relaxation: R, rules: &Rules, incumbent: &Incumbent, limits: Limits) -> Run {
    explore(relaxation, rules, incumbent, limits, None)
}

/// The rules' rows, and the first multipliers and their scales: the relaxation's own, then those of the rows.
pub fn dualize(
    relaxation: &impl Relaxation,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    tuning: &Tuning,
) -> Run<(DualizedRows, Vec<f64>, Vec<f64>)> {
    let (mut multipliers, mut scales) = relaxation.initial_multipliers();
    let rows = DualizedRows::new(rules, root, incumbent, tuning)?;
    scales.extend(rows.scales(&scales, rules));
    multipliers.resize(scales.len(), 0.0);
    Ok((rows, multipliers, scales))
}

fn explore<R: Relaxation>(
    relaxation: R,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
    handover: Option<&Handover>,
) -> Run {
    let Some(domain) = Domain::root(rules) else { return Ok(()) };
    let (rows, multipliers, scales) = dualize(&relaxation, rules, &domain, incumbent, limits.tuning)?;
    let strategy = Strategy {
        node_limit: limits.nodes,
        ..Strategy::best_first(
            limits,
            relaxation.node_bytes() + rules.site_count + size_of_val(&multipliers[..]),
        )
    };
    let worker = Worker {
        ascent: Ascent::new(rules, &rows, &scales, incumbent, relaxation.greatest_cost(), limits.tuning),
        relaxation,
        rules,
        incumbent,
        tuning: limits.tuning,
        expanded: 0,
        handover,
        pseudocosts: Pseudocosts::default(),
        next_strengthening: 0,
        strengthening_pause: 0,
    };
    let (decisions, multipliers) = (R::Decisions::default(), multipliers.into());
    tree::explore(
        worker,
        Node { domain, decisions, multipliers, depth: 0, branch: None },
        incumbent,
        strategy,
    )
}

impl<R: Relaxation> Worker<'_, R> {
    /// Whether this node gets local search.
    fn searches(&self) -> bool {
        let period = LONGEST_PERIOD.min(LOCAL_SEARCH_PERIOD + self.stage());
        self.expanded < NODES_WITH_LOCAL_SEARCH || self.expanded.is_multiple_of(period)
    }

    /// Whether this node's solution is rounded. A large tree has long since had what rounding alone finds.
    fn rounds(&self) -> bool {
        self.tuning.heuristics
            && (self.searches() || (!R::FIXES_DECISIONS && self.stage() < STAGES_WITH_ROUNDING))
    }

    fn takes_subgradient_steps(&mut self) -> bool {
        self.relaxation.smooth().is_none() && self.relaxation.saddle().is_none()
    }

    fn stage(&self) -> usize {
        self.expanded / NODES_PER_STAGE
    }

    /// Rounds the sites' average values into a placement, and now and then improves that by local search.
    fn round(&mut self, domain: &Domain, multipliers: &[f64]) -> Run {
        let (ranked, wanted) = self.ascent.ranked(domain);
        let sites = domain.completed(self.rules, &ranked, wanted);
        let spares = if self.searches() { &ranked[..ranked.len().min(4 * wanted + 30)] } else { &[] };
        let own = &multipliers[..self.relaxation.upper_bounds().len()];
        sites.map_or(Ok(()), |sites| self.relaxation.offer(own, &sites, spares, self.incumbent))
    }

    /// Fixes what the rules and the relaxation force, until neither has more to say; `None` if the node is empty.
    fn propagate(&mut self, node: &mut Node<R::Decisions>) -> Option<()> {
        loop {
            let free_before = node.domain.free_count();
            node.domain.propagate(self.rules)?;
            self.relaxation.enter(&mut node.domain, &mut node.decisions)?;
            if node.domain.free_count() == free_before {
                return Some(());
            }
        }
    }

    /// Says whether penalties have fixed so much that the ascent should go on; `None` if the node is pruned.
    fn fix_by_penalties(&mut self, node: &mut Node<R::Decisions>, multipliers: &[f64]) -> Option<bool> {
        let free_before = node.domain.free_count();
        let share = self.ascent.fix_by_penalties(
            &mut self.relaxation,
            (&mut node.domain, &mut node.decisions),
            multipliers,
        )?;
        self.propagate(node)?;
        let is_leaf = node.domain.free_count() == 0 && !self.relaxation.is_undecided();
        Some(is_leaf || node.domain.free_count() < free_before || share >= MUCH_FIXED)
    }

    /// Raises the node's bound as far as seems worth it; `None` if the node is pruned.
    fn bound(
        &mut self,
        node: &mut Node<R::Decisions>,
        multipliers: &mut [f64],
        visit: Visit,
    ) -> Run<Option<f64>> {
        let own = self.relaxation.upper_bounds().len();
        let schedule = if node.depth == 0 { Schedule::ROOT } else { Schedule::NODE };
        self.ascent.restart(schedule);
        while self.propagate(node).is_some() {
            let free_before = node.domain.free_count();
            if free_before == 0 && !self.relaxation.is_undecided() {
                let mut sites = node.domain.chosen().to_vec();
                sites.sort_unstable();
                if self.rules.allow(&sites) {
                    self.relaxation.offer(&multipliers[..own], &sites, &[], self.incumbent)?;
                }
                break;
            }
            let Some(bound) = self.ascent.climb(&mut self.relaxation, &mut node.domain, multipliers)? else {
                break;
            };
            if node.depth == 0 {
                self.incumbent.raise_bound(bound);
            }
            if node.domain.free_count() == 0 && free_before > 0 {
                continue;
            }
            if visit == Visit::StrongBranching {
                return Ok(Some(bound));
            }
            if R::FIXES_DECISIONS {
                match self.fix_by_penalties(node, multipliers) {
                    None => break,
                    Some(true) => continue,
                    Some(false) => {}
                }
            }
            if !self.ascent.passes_milestone() {
                continue;
            }
            let (cost_before, finished) = (self.incumbent.cost(), self.ascent.is_finished());
            if (finished || node.depth == 0) && self.rounds() {
                self.round(&node.domain, multipliers)?;
            }
            if self.incumbent.prunes(bound) {
                break;
            }
            // Steps that aim at no target need not start again, and gain little from a better incumbent.
            let (has_target, cost) = (self.takes_subgradient_steps(), self.incumbent.cost());
            let is_alike = cost == cost_before
                || (!has_target && cost - bound > LITTLE_NARROWED * (cost_before - bound));
            let root = Some(&node.domain).filter(|_| node.depth == 0);
            if self.relaxation.widen(&multipliers[..own], (self.ascent.values(), bound), root)? {
                if has_target {
                    self.ascent.restart(schedule);
                }
            } else if finished && is_alike {
                return Ok(Some(bound));
            }
        }
        Ok(None)
    }

    /// Bounds `node`, leaves it the best multipliers, and records what its branch gained.
    fn visit(&mut self, node: &mut Node<R::Decisions>, visit: Visit) -> Run<Option<f64>> {
        let mut multipliers = node.multipliers.to_vec();
        multipliers.resize(self.ascent.multiplier_count() + node.domain.balls().len(), 0.0);
        let bound = self.bound(node, &mut multipliers, visit)?;
        node.multipliers = multipliers.into();
        if let Some(branch) = node.branch {
            self.pseudocosts.record(branch, bound.unwrap_or(self.incumbent.cutoff()));
        }
        Ok(bound)
    }

    /// The better of `bound` and the relaxation's stronger one, which pauses twice as long each time it fails to pay.
    fn strengthened(&mut self, node: &Node<R::Decisions>, bound: f64) -> Run<f64> {
        if self.expanded < self.next_strengthening {
            return Ok(bound);
        }
        let (others, of_balls) = node.multipliers.split_at(self.ascent.multiplier_count());
        let (of_points, of_rows) = others.split_at(self.relaxation.upper_bounds().len());
        let (row_costs, values) = self.ascent.row_costs_and_values(of_rows);
        let (gap, at_root) = (self.incumbent.cutoff() - bound, node.depth == 0);
        let duals = Duals { of_points, of_balls, row_costs, values, gap, at_root };
        let Some(stronger) = self.relaxation.strengthen(&node.domain, &duals, self.incumbent)? else {
            return Ok(bound);
        };
        let paid = stronger - bound >= WORTHWHILE_STRENGTHENING * (self.incumbent.cutoff() - bound);
        let pause = self.strengthening_pause;
        self.strengthening_pause = if paid { pause / 4 } else { 2 * pause + 1 };
        self.next_strengthening = self.expanded + self.strengthening_pause + 1;
        Ok(bound.max(stronger))
    }

    /// The children of `node` that exclude and choose `candidate`, as far as the rules allow them.
    fn children(
        &self,
        node: &Node<R::Decisions>,
        candidate: Candidate,
        parent_bound: f64,
    ) -> impl Iterator<Item = Node<R::Decisions>> + use<R> {
        let child = |chosen| {
            let branch = Some(Branch { candidate, chosen, parent_bound });
            let mut child = Node { depth: node.depth + 1, branch, ..node.clone() };
            if chosen {
                child.domain.choose(self.rules, candidate.site)?
            } else {
                child.domain.exclude(candidate.site)
            }
            Some(child)
        };
        [false, true].map(child).into_iter().flatten()
    }

    /// The whole part of the number of sites in the average solution, if that is worth branching on. With opening
    /// costs, an exact count raises the bound far more than any one site does. Under capacities their knapsack has
    /// done that already.
    fn fractional_count(&self, domain: &Domain) -> Option<usize> {
        let count =
            domain.chosen().len() as f64 + self.ascent.candidates(domain).map(|one| one.value).sum::<f64>();
        let is_fractional = (count - count.round()).abs() > FRACTIONAL_COUNT;
        (is_fractional && !R::FIXES_DECISIONS && domain.straddles(self.rules, count))
            .then_some(count as usize)
    }

    /// Reliability branching at a node that has just been visited: pseudocosts decide, and strong branching starts them.
    fn choose_candidate(&mut self, node: &Node<R::Decisions>, bound: f64) -> Run<Option<Candidate>> {
        let by_fractionality = |a: &Candidate, b: &Candidate| a.fractionality().total_cmp(&b.fractionality());
        let most_fractional = self.ascent.candidates(&node.domain).max_by(by_fractionality);
        let gap = self.incumbent.cutoff() - bound;
        if self.expanded < self.tuning.nodes_before_strong_branching
            || !gap.is_finite()
            || !self.takes_subgradient_steps()
        {
            return Ok(most_fractional);
        }
        let mut candidates: Vec<Candidate> = self.ascent.candidates(&node.domain).collect();
        candidates.retain(|candidate| candidate.fractionality() > LEAST_FRACTIONALITY);
        candidates.sort_by_cached_key(|one| rank(-one.fractionality()));
        let reliable = MOST_SAMPLES.min(1 + self.stage());
        let unknown = candidates.iter().filter(|candidate| self.pseudocosts.samples(candidate) < reliable);
        for candidate in unknown.take(STRONG_BRANCHINGS_PER_NODE).copied().collect::<Vec<_>>() {
            for mut child in self.children(node, candidate, bound) {
                self.visit(&mut child, Visit::StrongBranching)?;
            }
        }
        let scored = candidates.into_iter().filter_map(|one| Some((self.pseudocosts.score(&one, gap)?, one)));
        Ok(scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).or(most_fractional))
    }
}

impl<R: Relaxation> Expand for Worker<'_, R> {
    type Node = Node<R::Decisions>;

    fn expand(&mut self, mut node: Self::Node, children: &mut Vec<(f64, Self::Node)>) -> Run {
        self.expanded += 1;
        let Some(lagrangian) = self.visit(&mut node, Visit::Full)? else { return Ok(()) };
        let bound = self.strengthened(&node, lagrangian)?;
        if self.incumbent.prunes(bound) {
            return Ok(());
        }
        let root = || Root { domain: node.domain.clone(), multipliers: Arc::clone(&node.multipliers) };
        let is_due =
            |handover: &Handover| handover.is_due(&self.relaxation, self.tuning, self.incumbent, root);
        if self.handover.is_some_and(is_due) {
            return Err(Halt::Declined("the Lagrangian tree has stalled".to_owned()));
        }
        if let Some(count) = self.fractional_count(&node.domain) {
            for (at_least, at_most) in [(0, count), (count + 1, usize::MAX)] {
                let mut child = Node { depth: node.depth + 1, branch: None, ..node.clone() };
                child.domain.limit_count(at_least, at_most);
                children.push((bound, child));
            }
        } else if let Some(ball) = self.relaxation.ball(&node.domain, self.ascent.values()) {
            let mut sides = [(); 2].map(|()| Node { depth: node.depth + 1, branch: None, ..node.clone() });
            ball.sites.iter().for_each(|&site| sides[0].domain.exclude(site));
            sides[1].domain.demand_one_of(&ball.sites);
            if ball.value < 0.5 {
                sides.reverse();
            }
            children.extend(sides.map(|child| (bound, child)));
        } else if let Some(candidate) = self.choose_candidate(&node, lagrangian)? {
            children.extend(self.children(&node, candidate, lagrangian).map(|child| (bound, child)));
        } else {
            debug_assert_eq!(node.domain.free_count(), 0, "a split leaves no site to decide");
            let part = |decisions| Node { decisions, depth: node.depth + 1, branch: None, ..node.clone() };
            children.extend(self.relaxation.split(&node.decisions).into_iter().map(|one| (bound, part(one))));
        }
        Ok(())
    }
}
