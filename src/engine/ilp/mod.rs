//! Integer programs, solved through good_lp.

mod assignment;
mod backend;
mod boards;
mod conditioning;
mod disperse;
mod job;
mod market;
mod program;
mod refuel;
mod spread;
mod sums;
mod total;

use super::{Halt, Incumbent, Run, equity};
use crate::form::{Aggregate, Form, Goal, Reach, Response, Service};
pub use backend::Backend;
use backend::Solver;
use job::Job;
pub use program::{Program, Sense};

/// What microlp and its input take for each entry of a program, roughly.
const BYTES_PER_ENTRY: usize = 400;

pub fn solve(form: &Form, incumbent: &Incumbent, backend: Backend, bytes: usize) -> Run {
    if let Some(own) = form.equity() {
        return equity::solve(form, own, incumbent, |proxy, own| solve(proxy, own, backend, bytes));
    } else if !is_linear(form) {
        return Err(Halt::Declined(NOT_LINEAR.to_owned()));
    }
    let solver = Solver { backend, clock: &incumbent.clock };
    let job = Job { form, incumbent, solver, entries: bytes / BYTES_PER_ENTRY, bytes };
    let run = match &form.goal {
        Goal::Serve(worst) if worst.aggregate == Aggregate::Largest => spread::solve(&job, worst),
        Goal::Serve(total) if total::needs_pairs(total) => {
            let (program, pairs) = assignment::total(total, &form.rules, job.entries)?;
            job.optimise(program, Some(&pairs)).map(drop)
        }
        Goal::Serve(total) if total::has_rings(total) => total::solve_median(&job, total),
        Goal::Disperse(distances) => disperse::solve(&job, distances),
        Goal::Capture(groups) => {
            job.optimise(boards::capture(groups, &form.rules, true, job.entries)?, None).map(drop)
        }
        Goal::Serve(_) | Goal::Sums(_) | Goal::Contain(_) => {
            job.optimise(complete_program(form, job.entries)?, None).map(drop)
        }
    };
    run.map_err(|halt| match halt {
        Halt::Declined(why) => Halt::Declined(format!("{why}, for the memory limit of {} MB", bytes >> 20)),
        other => other,
    })?;
    if incumbent.is_closed() || incumbent.cost() == f64::INFINITY {
        return Ok(());
    }
    Err(Halt::Declined(
        "the solver's tolerances could hide a better placement, since the numbers differ so much in size; \
         the search has no such limit"
            .to_owned(),
    ))
}

pub const NOT_LINEAR: &str =
    "`equity` across scenarios or periods is not linear, so no integer program states it";

pub fn is_linear(form: &Form) -> bool {
    !matches!(&form.goal, Goal::Sums(sums) if matches!(sums.cases[0].serving.aggregate, Aggregate::Exponential(_)))
}

/// One program whose optimum is the least cost of `form`, which is no `equity`.
pub fn complete_program(form: &Form, entries: usize) -> Run<Program> {
    let rules = &form.rules;
    match &form.goal {
        Goal::Capture(groups) => boards::capture(groups, rules, false, entries),
        Goal::Contain(flood) => boards::contain(flood, rules, entries),
        Goal::Disperse(distances) => disperse::complete(distances, rules, entries),
        Goal::Sums(own) => sums::program(own, rules, entries),
        Goal::Serve(serving) => match &serving.response {
            Response::Share(rivalry) => market::program(&serving.service, rivalry, rules, entries),
            Response::Route(journeys) => refuel::program(&serving.service, journeys, rules, entries),
            _ if serving.aggregate == Aggregate::Largest => assignment::worst(serving, rules, entries, false),
            _ if total::needs_pairs(serving) => Ok(assignment::total(serving, rules, entries)?.0),
            _ if total::has_rings(serving) => total::complete_median(serving, rules, entries),
            _ => total::cover(serving, rules, entries),
        },
    }
}

/// The sites that may serve each point, for a program of at most so many `entries`.
fn servers<'a>(service: &'a Service<'a>, entries: usize) -> Reach<'a> {
    Reach::of_points(service).in_full(entries, || true)
}
