//! Branch and cut on a linear program, for problems on which subgradient steps only approach the bound.
//!
//! The simplex only steers. Every bound is recomputed from its duals, every cut is exact, and a node whose sites are
//! all fixed is scored as a placement.

mod branching;
mod cliques;
mod cover;
mod program;
mod relaxation;
mod rounding;
mod zero_half;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::domain::Domain;
use super::simplex::Basis;
use super::tree::{self, Expand, Strategy};
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::Rules;
use branching::{Branch, Choice, Pseudocosts};
use cliques::Conflicts;
pub use cover::{Cover, Group};
pub use program::{Count, Formulation, Program};
use relaxation::{Fixings, Relaxation};

/// Local search costs as much as several nodes, so after the first few it runs only now and then.
const NODES_WITH_LOCAL_SEARCH: usize = 10;
const LOCAL_SEARCH_PERIOD: usize = 32;
/// The share of a rival's gap that the root must close to make up for its dearer nodes.
const LEAST_LEAD: f64 = 0.25;
/// A gap under this share of the cost is within what subgradient steps fall short by.
const NEAR_TIE: f64 = 0.002;

struct Node {
    fixings: Fixings,
    /// The parent's basis, and a number that tells the parent from any other node.
    start: Option<(usize, Arc<Basis>)>,
    branch: Option<Branch>,
    depth: usize,
}

#[derive(Clone)]
struct Worker<'a, F> {
    relaxation: Relaxation<'a, F>,
    pseudocosts: Pseudocosts,
    heuristics: bool,
    expanded: &'a AtomicUsize,
    /// The number of the node whose basis the simplex has.
    last_node: usize,
}

pub fn solve<F: Formulation>(
    program: &Program,
    formulation: F,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    if rules.spacing.is_some() {
        limits.afford(program.sites.len().pow(2) / 4, "the table of sites that are too close")?;
    }
    let over_periods = (rules.period_count > 1).then(|| program.with_open_sites(rules));
    let program = over_periods.as_ref().unwrap_or(program);
    let conflicts = rules.spacing.as_ref().map(|spacing| Conflicts::new(program, spacing));
    let worker = Worker {
        relaxation: Relaxation::new(program, formulation, conflicts.as_ref(), rules, incumbent),
        pseudocosts: Pseudocosts::new(program.costs.len()),
        heuristics: limits.tuning.heuristics,
        expanded: &AtomicUsize::new(0),
        last_node: usize::MAX,
    };
    let node_bytes = rules.site_count + program.costs.len() + 8 * program.rows.len();
    let strategy = Strategy { node_limit: limits.nodes, ..Strategy::best_first(limits, node_bytes) };
    let first = Node { fixings: Fixings::new(program, root.clone()), start: None, branch: None, depth: 0 };
    tree::explore(worker, first, incumbent, strategy)
}

/// Whether a root at `bound` beats the program's rival, or is so near the cutoff that precision is what counts.
fn is_worth_going_on(program: &Program, bound: f64, cutoff: f64) -> bool {
    let rival = program.rival_bound;
    rival == f64::NEG_INFINITY
        || bound - rival >= LEAST_LEAD * (cutoff - rival)
        || cutoff - bound <= NEAR_TIE * (cutoff - program.offset)
}

impl<F: Formulation> Expand for Worker<'_, F> {
    type Node = Node;

    fn expand(
        &mut self,
        Node { mut fixings, start, mut branch, depth }: Node,
        children: &mut Vec<(f64, Node)>,
    ) -> Run {
        let (number, relaxation) = (self.expanded.fetch_add(1, Relaxed), &mut self.relaxation);
        if let Some((_, basis)) = start.filter(|start| start.0 != self.last_node) {
            relaxation.simplex.return_to(&basis);
        }
        self.last_node = number;
        let mut searches = number < NODES_WITH_LOCAL_SEARCH || number.is_multiple_of(LOCAL_SEARCH_PERIOD);
        let (bound, branches) = loop {
            let bound = relaxation.bound(&mut fixings, depth)?;
            if let Some(branch) = branch.take() {
                self.pseudocosts.record(branch, bound.unwrap_or(relaxation.cutoff()));
            }
            let Some(bound) = bound else { return Ok(()) };
            if self.heuristics {
                relaxation.round(&fixings, std::mem::take(&mut searches))?;
            }
            if bound >= relaxation.cutoff() || relaxation.fix_by_reduced_cost(&mut fixings, bound).is_none() {
                return Ok(());
            }
            if depth == 0 && !is_worth_going_on(relaxation.program, bound, relaxation.cutoff()) {
                return Err(Halt::Declined("the linear program's bound is no better".to_owned()));
            }
            match branching::choose(relaxation, &mut self.pseudocosts, &fixings, bound)? {
                Choice::Branch(branches) => break (bound, branches),
                Choice::Fix(decision) if relaxation.decide(&mut fixings, decision).is_none() => return Ok(()),
                Choice::Fix(_) | Choice::AllFixed => {}
            }
        };
        relaxation.drop_slack_cuts(depth);
        let basis = Arc::new(relaxation.simplex.basis());
        for branch in branches {
            let mut fixings = fixings.clone();
            if relaxation.decide(&mut fixings, branch.decision).is_some() {
                let start = Some((number, Arc::clone(&basis)));
                children.push((
                    relaxation.as_cost(bound),
                    Node { fixings, start, branch: Some(branch), depth: depth + 1 },
                ));
            }
        }
        Ok(())
    }
}
