//! Direct combinatorial branch and bound: a module for each form, and a file for each technique they share.

mod bisect;
mod bits;
mod capacity;
mod capture;
mod contain;
mod cover;
mod coverage;
mod covers;
mod disperse;
mod domain;
mod dominance;
mod lagrange;
mod median;
mod overlap;
mod pool;
mod reach;
mod runs;
mod selection;
mod spread;
mod swap;

use super::{Ledger, Means, Run};
use crate::form::{Form, Goal};
use domain::Domain;

pub fn solve(form: &Form, ledger: &Ledger, means: Means) -> Run {
    let rules = &form.rules;
    let Some(root) = &Domain::root(rules) else { return Ok(()) };
    ledger.poll()?;
    match &form.goal {
        Goal::Capture(groups) => capture::solve(groups, rules, root, ledger, means),
        Goal::Contain(flood) => contain::solve(flood, rules, root, ledger, means),
        Goal::Disperse(distances) => disperse::solve(distances, rules, root, ledger, means),
        Goal::Worst(worst) if worst.service.capacity.is_some() => {
            capacity::solve_worst(worst, rules, root, ledger, means)
        }
        Goal::Worst(worst) => spread::solve(worst, rules, root, ledger, means),
        Goal::Total(total) if total.service.capacity.is_some() => {
            capacity::solve_total(total, rules, ledger, means)
        }
        Goal::Total(total) if total.travels => median::solve(total, rules, root, ledger, means),
        Goal::Total(total) => covers::solve(total, rules, root, ledger, means),
    }
}

#[cfg(test)]
mod tests;
