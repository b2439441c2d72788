//! Integer programs, solved through good_lp.

mod assignment;
mod backend;
mod boards;
mod disperse;
mod program;
mod spread;
mod total;

use std::cell::Cell;

use super::{Ledger, Run};
use crate::form::{Form, Goal, Scratch};
use crate::model::Placement;
use assignment::Pairs;
pub use backend::Backend;
use backend::Solver;
pub use program::{Program, Sense};

/// How far the engine may go before it declines.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Variables, rows and coefficients in one program.
    pub entries: usize,
    pub pivots: u64,
}

struct Job<'a> {
    form: &'a Form<'a>,
    ledger: &'a Ledger,
    solver: Solver<'a>,
    entries: usize,
}

pub fn solve(form: &Form, ledger: &Ledger, backend: Backend, allowance: Allowance) -> Run {
    let solver = Solver { backend, clock: &ledger.clock, pivots_left: Cell::new(allowance.pivots) };
    let job = Job { form, ledger, solver, entries: allowance.entries };
    match &form.goal {
        Goal::Worst(worst) => spread::solve(&job, worst),
        Goal::Disperse(distances) => disperse::solve(&job, distances),
        Goal::Total(total) if total.service.capacity.is_some() => {
            let (program, pairs) = assignment::total(total, &form.rules, job.entries)?;
            job.optimise(program, Some(&pairs)).map(drop)
        }
        Goal::Total(total) if total.travels => total::solve_median(&job, total),
        Goal::Capture(groups) => {
            job.optimise(boards::capture(groups, &form.rules, true, job.entries)?, None).map(drop)
        }
        Goal::Total(_) | Goal::Contain(_) => {
            job.optimise(complete_program(form, job.entries)?, None).map(drop)
        }
    }
}

/// One program whose optimum is the least cost of `form`.
pub fn complete_program(form: &Form, entries: usize) -> Run<Program> {
    let rules = &form.rules;
    match &form.goal {
        Goal::Capture(groups) => boards::capture(groups, rules, false, entries),
        Goal::Contain(flood) => boards::contain(flood, rules, entries),
        Goal::Disperse(distances) => disperse::complete(distances, rules, entries),
        Goal::Worst(worst) => assignment::worst(worst, rules, entries),
        Goal::Total(total) if total.service.capacity.is_some() => {
            Ok(assignment::total(total, rules, entries)?.0)
        }
        Goal::Total(total) if total.travels => total::complete_median(total, rules, entries),
        Goal::Total(total) => total::cover(total, rules, entries),
    }
}

impl Job<'_> {
    /// Solves a program whose optimum bounds the least cost, and returns the sites of an optimal solution.
    fn optimise(&self, program: Program, pairs: Option<&Pairs>) -> Run<Option<Vec<u32>>> {
        self.run(program, pairs, true)
    }

    /// Finds the sites of any solution of a program with no objective.
    fn decide(&self, program: Program, pairs: Option<&Pairs>) -> Run<Option<Vec<u32>>> {
        self.run(program, pairs, false)
    }

    fn run(&self, mut program: Program, pairs: Option<&Pairs>, bounds_cost: bool) -> Run<Option<Vec<u32>>> {
        loop {
            self.ledger.poll()?;
            let mut observe = |values: Option<&[f64]>, bound| {
                values.map(|values| self.record(&program, pairs, values));
                if bounds_cost {
                    self.ledger.raise(bound);
                }
            };
            let Some(values) = self.solver.solve(&program, &mut observe)? else { return Ok(None) };
            match self.record(&program, pairs, &values) {
                Some(sites) => return Ok(Some(sites)),
                // If the sites alone break a rule, no other assignment to them is worth trying.
                None if !self.form.rules.allow(&self.form.rules.padded(program.chosen(&values))) => {
                    program.exclude(&values[..program.sites.len()])?;
                }
                None => program.exclude(&values)?,
            }
        }
    }

    /// Offers a solution to the ledger and returns its sites, unless it holds only by the solver's tolerances.
    fn record(&self, program: &Program, pairs: Option<&Pairs>, values: &[f64]) -> Option<Vec<u32>> {
        let sites = self.form.rules.padded(program.chosen(values));
        if !self.form.rules.allow(&sites) {
            return None;
        }
        let (cost, assignment) = match pairs.zip(self.form.capacitated()) {
            Some((pairs, service)) => {
                let served = pairs.served(service, values)?;
                let assignment =
                    served.iter().map(|near| near.distance.is_finite().then_some(near.row)).collect();
                (self.form.assigned_cost(&sites, &served), Some(assignment))
            }
            None => (self.form.cost(&sites, &mut Scratch::default()), None),
        };
        self.ledger.offer(cost, || Placement { sites: sites.clone(), assignment });
        // A covering program is complete, so its solutions must serve enough. Others may be relaxations.
        let complete = matches!(&self.form.goal, Goal::Total(total) if !total.travels);
        (cost < f64::INFINITY || !complete).then_some(sites)
    }
}
