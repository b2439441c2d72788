//! The largest of several sums over cases: `worst` and `regret`, `spread` over time, and cases with limits on loads.

mod boxes;
mod implied;
mod interchange;
mod minimax;

use super::domain::Domain;
use crate::engine::{Halt, Incumbent, Limits, Run, cases};
use crate::form::{Aggregate, Response, Rules, Sums};

pub fn solve(sums: &Sums, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    incumbent.raise_bound(sums.least_cost());
    if sums.stacked.aggregate == Aggregate::Largest {
        return boxes::solve(sums, rules, root, incumbent, limits);
    } else if let Response::Route(_) = sums.stacked.response {
        return super::refuel::solve(sums, rules, root, incumbent, limits);
    }
    // The root of the mean problem gives a fair placement.
    let mean = incumbent.child(false, f64::INFINITY);
    let run = if limits.tuning.heuristics {
        super::serve(&sums.stacked, rules, root, &mean, limits.with_nodes(1))
    } else {
        Ok(())
    };
    if let Some(sites) = mean.sites() {
        offer(sums, &sites, (incumbent, incumbent.cost()), limits)?;
    }
    if let Err(halt @ (Halt::Stopped | Halt::Failed(_))) = run {
        return Err(halt);
    }
    let (rules, longest) = implied::rules(sums, rules, incumbent, limits)?;
    let Some(root) = Domain::root(&rules).filter(|_| !incumbent.is_closed()) else { return Ok(()) };
    minimax::solve(sums, (&rules, &root), (&mean.sites().unwrap_or_default(), longest), incumbent, limits)
}

fn offer(sums: &Sums, choices: &[u32], until: (&Incumbent, f64), limits: Limits) -> Run<Option<Vec<f64>>> {
    let limits = Limits { nodes: usize::MAX, ..limits.with_threads(1) };
    cases::offer(sums, choices, until, |form, own| super::solve(form, own, limits))
}
