//! Nodes, root bounds and traces tell of the run that gave the answer, and nothing untrue.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::time::Instant;

use super::random::{Shape, problem};
use super::{SERVING, seeds, solve_with};
use crate::engine::{Clock, Tuning};
use crate::model::number::at_most;
use crate::model::{Engine, Objective, Outcome, Problem};
use crate::solve::cost::value_of;
use crate::solve::{Options, Study, Watch, clock_for};

fn traced(problem: &Problem, options: &Options, polls: i64) -> Outcome {
    let watch = Watch::since(Instant::now(), true);
    let clock = Clock { polls_left: Some(Arc::new(AtomicI64::new(polls))), ..clock_for(options, &watch) };
    Study::new(problem.clone()).solve_by(clock, options, &watch)
}

/// The outcome's own bound caps those of its effort, so the optimum is what puts them to the test.
fn check(outcome: &Outcome, problem: &Problem, optimum: Option<f64>) {
    let (effort, context) = (&outcome.effort, format!("{}: {outcome:?}", problem.objective()));
    let cost = |value: Option<f64>| value.map_or(f64::INFINITY, |value| value_of(problem, value));
    let bound = |bound: Option<f64>| bound.map_or(f64::NEG_INFINITY, |bound| value_of(problem, bound));
    for pair in effort.trace.windows(2) {
        let (was, is) = (pair[0], pair[1]);
        assert!(was.0 <= is.0 && (was.1, was.2) != (is.1, is.2), "{context}");
        assert!(at_most(cost(is.1), cost(was.1)) && bound(was.2) <= bound(is.2), "{context}");
    }
    assert!(at_most(bound(effort.root_bound), cost(optimum)), "{context}");
    assert_eq!(effort.seconds_to_best.is_some(), outcome.value.is_some(), "{context}");
    if outcome.value.is_some() {
        let last = effort.trace[effort.trace.len() - 1];
        assert_eq!((last.1, last.2), (outcome.value, outcome.bound), "{context}");
        let found = effort.trace.iter().find(|step| Some(step.0) >= effort.seconds_to_best);
        assert!(found.is_none_or(|step| at_most(cost(step.1), cost(outcome.value))), "{context}");
    }
}

#[test]
fn a_trace_closes_in_on_the_answer() {
    let roomy = Objective::ALL.map(|objective| Shape { size: 30, most_sites: 16, ..Shape::small(objective) });
    let ruled = roomy.map(|shape| Shape { most_rules: 2, planning: true, ..shape });
    let packed = SERVING.map(|objective| Shape { size: 9, capacities: true, ..Shape::small(objective) });
    let search = Options { tuning: &Tuning::SHRUNK, ..Options::default() };
    for options in [search, Options::default().engine(Engine::Ilp)] {
        let mut branched = 0;
        for shape in roomy.into_iter().chain(ruled).chain(packed) {
            for seed in seeds(15) {
                let problem = problem(seed, shape);
                let optimum = solve_with(Engine::Search, &problem).value;
                let outcomes = [3, 20, i64::MAX].map(|polls| traced(&problem, &options, polls));
                outcomes.iter().for_each(|outcome| check(outcome, &problem, optimum));
                let Outcome { effort, bound, .. } = &outcomes[2];
                if effort.root_bound != *bound {
                    assert!(effort.nodes > Some(0), "{} {seed}: {effort:?}", shape.objective);
                    branched += 1;
                }
            }
        }
        assert!(branched > 5, "{} branched on {branched}", options.engine);
    }
}

/// Half a site at each corner covers the sides of a triangle, so two triangles relax to 3 and need 4.
#[test]
fn the_root_bound_of_an_integer_program_is_its_relaxation() {
    let pairs = ["ab", "bc", "ca", "de", "ef", "fd"].map(|side| {
        side.chars().map(|end| format!("{{site: {end}, demand: {side}, distance: 1}},")).collect::<String>()
    });
    let sites = "abcdef".chars().map(|id| format!("{{id: {id}, cost: 1}},")).collect::<String>();
    let text = format!(
        "{{objective: set-cover, radius: 1, sites: [{sites}], matrix: {{pairs: [{}]}}}}",
        pairs.concat()
    );
    let problem = Problem::from_yaml(&text).unwrap();
    let Outcome { value, effort, .. } = solve_with(Engine::Ilp, &problem);
    assert_eq!((value, effort.root_bound), (Some(4.0), Some(3.0)));
    assert!(effort.nodes >= Some(3) && effort.trace.is_empty(), "{effort:?}");
    let effort = solve_with(Engine::Brute, &problem).effort;
    assert_eq!((effort.nodes, effort.root_bound, effort.seconds_to_best.is_some()), (None, None, true));
}
