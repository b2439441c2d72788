//! The checker rejects wrong answers, and nothing that it rejects is reported.

use std::sync::Arc;

use super::random::{Shape, problem};
use super::{seeds, solve_with};
use crate::check::evaluate;
use crate::engine::{Clock, Incumbent};
use crate::model::{
    Allocation, Allocations, Engine, Objective, Outcome, Place, Placement, Problem, Rule, Status,
};
use crate::solve::Watch;
use crate::solve::attempt::Attempt;
use crate::solve::cost::value_of;

/// What is reported when an engine claims that `placement` is optimal at `value`.
pub fn reported(problem: &Problem, value: f64, placement: Placement) -> Outcome {
    let incumbent = Arc::new(Incumbent::new(Clock::default(), false));
    incumbent.offer(value_of(problem, value), || placement);
    Attempt { incumbent, run: Ok(()), engine: Engine::Search }.outcome(problem, &Watch::default())
}

#[test]
fn tampered_answers_become_errors() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(150).map(move |seed| (objective, seed)))
    {
        let mut problem = problem(seed, Shape::small(objective));
        let outcome = solve_with(Engine::Brute, &problem);
        let Some((value, placement)) = outcome.value.filter(|value| value.is_finite()).zip(outcome.placement)
        else {
            continue;
        };
        let Some(&first) = placement.sites.first() else { continue };
        problem.place = Place::exactly(placement.sites.len());
        assert_eq!(reported(&problem, value, placement.clone()).status, Status::Optimal);
        let with_last = |site: u32| Placement::of([&placement.sites[1..], &[site]].concat());
        let forbidding = Problem { rules: vec![Rule::Forbid(vec![first])], ..problem.clone() };
        for (problem, value, placement) in [
            (&problem, value * 1.001 + 1.0, placement.clone()),
            (&problem, value, Placement::of(placement.sites[1..].to_vec())),
            (&problem, value, Placement::of([&placement.sites[..], &[first]].concat())),
            (&problem, value, with_last(problem.instance.sites.len() as u32)),
            (&forbidding, value, placement.clone()),
        ] {
            let outcome = reported(problem, value, placement);
            assert_eq!((outcome.status, outcome.placement), (Status::Error, None), "{objective} {seed}");
        }
    }
}

#[test]
fn wrong_assignments_are_named() {
    let text = "
        objective: median
        place: 2
        radius: 5
        points: {}
        sites: [{id: a, x: 0, y: 0}, {id: b, x: 6, y: 0}, {id: c, x: 1, y: 0}]
        demand: [{id: p, x: 0, y: 0, weight: 2}, {id: q, x: 2, y: 0, weight: 2}]
        constraints: [{capacity: 3}]";
    let problem = Problem::from_yaml(text).unwrap();
    let check = |homes: [Option<u32>; 2]| evaluate(&problem, &Placement::assigning_whole(vec![0, 1], homes));
    assert_eq!((check([Some(0), Some(1)]).value, check([Some(0), Some(1)]).broken), (Some(8.0), Vec::new()));
    assert_eq!(check([Some(0), Some(0)]).broken, ["a has a load of 4, above its capacity of 3"]);
    assert_eq!(check([Some(0), None]).broken, ["demand is left unserved: q, with a weight of 2 out of 4"]);
    assert!(check([Some(1), Some(0)]).broken[0].starts_with("p is assigned to a site that"));
    assert!(check([Some(0), Some(2)]).broken[0].starts_with("q is assigned to a site that"));
    assert!(evaluate(&problem, &Placement::of(vec![0, 1])).broken[0].contains("does not assign"));
    let halves = [0, 1].map(|site| Allocation { point: 0, site, share: 0.5 });
    let split = Placement { allocations: Allocations::Whole(halves.into()), ..Placement::of(vec![0, 1]) };
    assert!(evaluate(&problem, &split).broken[0].contains("does not assign each point whole"));
}
