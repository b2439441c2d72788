//! Seeded property tests. Setting `EMPLACE_TEST_ROUNDS` to N runs N times as many problems.

mod agreement;
mod checker;
mod distances;
mod effort;
mod exact;
mod figures;
mod futures;
mod messages;
mod planning;
mod questions;
mod random;
mod stopping;
mod study;

use super::{Options, solve};
use crate::check;
use crate::model::{Engine, Objective, Outcome, Placement, Problem};

const SERVING: [Objective; 5] =
    [Objective::Spread, Objective::Median, Objective::MaxCover, Objective::SetCover, Objective::Equity];

fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("EMPLACE_TEST_ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(1)
}

fn solve_with(engine: Engine, problem: &Problem) -> Outcome {
    solve(problem, &Options::default().engine(engine))
}

/// Every placement that the checker accepts, best first. It involves neither forms nor engines.
fn every_placement(problem: &Problem) -> Vec<(f64, Vec<u32>)> {
    let count = problem.instance.sites.len() as u32;
    let accepted = |subset: u32| {
        let placement = Placement::of((0..count).filter(|site| subset >> site & 1 == 1).collect());
        let evaluation = check::evaluate(problem, &placement);
        Some((evaluation.value.filter(|_| evaluation.broken.is_empty())?, placement.sites))
    };
    let added = |subset: &u32| (subset.count_ones() as usize).saturating_sub(problem.existing.len());
    let sized = (0..1_u32 << count).filter(|subset| problem.place.allows(added(subset)));
    let mut all: Vec<_> = sized.filter_map(accepted).collect();
    all.sort_by(
        |a, b| if problem.objective().maximises() { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) },
    );
    all
}
