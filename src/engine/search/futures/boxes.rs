//! Sums of `spread` cases, by branching on what each case costs. A node is a box of such costs. Its least corner is
//! its bound, and one covering problem tells whether any placement keeps to its greatest corner.

use crate::engine::search::domain::Domain;
use crate::engine::search::spread;
use crate::engine::search::tolerance::ROUNDING;
use crate::engine::search::tree::{self, Expand, Strategy};
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Rules, Sums, Unserved};
use crate::model::number::TOLERANCE;

/// A range of over this share of its upper end is halved. A narrower one is cut just below a known cost.
const WIDE: f64 = 0.02;
/// Decimal costs this close count as one. It is part of the tolerance that pruning leaves unused.
const ALIKE: f64 = TOLERANCE / 5.0;

#[derive(Clone)]
struct Node {
    /// By case.
    least: Vec<f64>,
    most: Vec<f64>,
    /// The costs of a placement that was found further up.
    known: Option<Vec<f64>>,
}

#[derive(Clone)]
struct Worker<'a> {
    sums: &'a Sums<'a>,
    rules: &'a Rules,
    root: &'a Domain,
    incumbent: &'a Incumbent,
    limits: Limits,
}

pub fn solve(sums: &Sums, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    let cases = sums.cases.len();
    let first = Node { least: vec![0.0; cases], most: vec![f64::INFINITY; cases], known: None };
    let worker = Worker { sums, rules, root, incumbent, limits: limits.with_threads(1) };
    tree::explore(worker, first, incumbent, Strategy::best_first(limits, 3 * cases * size_of::<f64>()))
}

impl Worker<'_> {
    /// Offers a placement whose cases cost at most `most`, and returns those costs; `None` if there is none.
    fn any_within(&self, most: &[f64]) -> Run<Option<Vec<f64>>> {
        let Self { sums, rules, root, incumbent, limits } = *self;
        let cover = sums.within(most);
        let (mut choices, is_for_all) = (None, cover.stacked.unserved() == Unserved::Forbidden);
        if is_for_all {
            choices = spread::any_placement(&cover.stacked.service, rules, root, incumbent, limits)?;
        }
        if !is_for_all || (choices.is_some() && sums.is_assigned()) {
            let own = incumbent.child(true, f64::INFINITY).for_feasibility();
            let run = super::solve(&cover, rules, root, &own, limits);
            choices = own.verdict(run)?.map(|(_, placement)| placement.sites);
        }
        choices.map_or(Ok(None), |choices| super::offer(sums, &choices, (incumbent, f64::INFINITY), limits))
    }
}

impl Expand for Worker<'_> {
    type Node = Node;

    fn expand(&mut self, mut node: Node, children: &mut Vec<(f64, Node)>) -> Run {
        let (Sums { cases, offsets, .. }, cutoff) = (self.sums, self.incumbent.cutoff());
        let mut floors: Vec<f64> = offsets.iter().map(|offset| -offset).collect();
        cases.iter().zip(&node.least).for_each(|(case, least)| floors[case.sum] += case.factor * least);
        for ((case, least), most) in cases.iter().zip(&node.least).zip(&mut node.most) {
            // With the other cases at their least, a dearer one would lift its sum past the cutoff.
            let room = cutoff - floors[case.sum] + ROUNDING * (cutoff.abs() + offsets[case.sum].abs());
            *most = most.min(if case.factor > 0.0 { least + room / case.factor } else { f64::INFINITY });
            if *most < *least {
                return Ok(());
            }
        }
        let fits = |known: &Vec<f64>| known.iter().zip(&node.most).all(|(cost, most)| cost <= most);
        let known = match node.known.take().filter(fits) {
            Some(known) => Some(known),
            None => self.any_within(&node.most)?,
        };
        let Some(known) = known else { return Ok(()) };
        // Anything better must be cheaper in some case of the sum that sets this placement's cost.
        let sums = self.sums.each(0.0, &known);
        let largest = (0..sums.len()).max_by(|&a, &b| sums[a].total_cmp(&sums[b]));
        let excess = |at: usize| cases[at].factor * (known[at] - node.least[at]);
        let open = (0..cases.len()).filter(|&at| Some(cases[at].sum) == largest && excess(at) > 0.0);
        let Some(at) = open.max_by(|&a, &b| excess(a).total_cmp(&excess(b))) else { return Ok(()) };
        let (least, cost) = (node.least[at], known[at]);
        let (below, above) = match (cases[at].serving.is_whole(), cost - least > WIDE * cost) {
            (true, true) => (least.midpoint(cost).floor(), least.midpoint(cost).floor() + 1.0),
            (true, false) if cost * ALIKE < 1e4 => (cost - 1.0, cost),
            (false, true) if least > 0.0 || cost > WIDE * self.incumbent.cost() => {
                (least.midpoint(cost), least.midpoint(cost))
            }
            _ => (cost * (1.0 - ALIKE), cost),
        };
        let [mut dearer, mut cheaper] = [(); 2].map(|()| Node { known: Some(known.clone()), ..node.clone() });
        // Cases with the same points cost the same.
        for twin in (0..cases.len()).filter(|&twin| cases[twin].points == cases[at].points) {
            (dearer.least[twin], cheaper.most[twin]) = (above, below.min(node.most[twin]));
        }
        children.extend([dearer, cheaper].map(|child| (self.sums.cost(&[], &child.least), child)));
        Ok(())
    }
}
