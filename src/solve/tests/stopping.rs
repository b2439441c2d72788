//! A run stopped at any poll says nothing untrue.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use super::random::{Shape, problem};
use super::{SERVING, seeds, solve_with};
use crate::engine::{Clock, Tuning};
use crate::model::number::{at_most, same};
use crate::model::{Engine, Objective, Problem, Status};
use crate::solve::cost::value_of;
use crate::solve::{Options, Study, Watch};

/// Stops a run after each number of polls that `next` gives, until one ends by itself. Returns how many it stopped.
pub fn stop_everywhere(shape: Shape, seed: u64, options: &Options, next: fn(i64) -> i64) -> usize {
    stop_problem(&problem(seed, shape), &format!("{} {seed}", shape.objective), options, next)
}

pub fn stop_problem(problem: &Problem, label: &str, options: &Options, next: fn(i64) -> i64) -> usize {
    let engine = options.engine;
    let truth = solve_with(Engine::Search, problem);
    let cost = |value: f64| value_of(problem, value);
    let optimum = truth.value.map_or(f64::INFINITY, cost);
    for (stopped, polls) in std::iter::successors(Some(0), |&polls| Some(next(polls))).enumerate() {
        let left = Arc::new(AtomicI64::new(polls));
        let clock = Clock { polls_left: Some(Arc::clone(&left)), ..Clock::default() };
        let outcome = Study::new(problem.clone()).solve_by(clock, options, &Watch::default());
        let context = format!("{label} by {engine} at poll {polls}: {outcome:?}");
        assert!(outcome.bound.is_none_or(|bound| at_most(cost(bound), optimum)), "{context}");
        assert!(outcome.value.is_none_or(|value| at_most(optimum, cost(value))), "{context}");
        match outcome.status {
            Status::Optimal => {
                assert!(outcome.value.is_some_and(|value| same(cost(value), optimum)), "{context}");
                let second = outcome.then_value.zip(truth.then_value);
                assert!(second.is_none_or(|(found, best)| same(found, best)), "{context}");
            }
            Status::Infeasible => assert_eq!(truth.status, Status::Infeasible, "{context}"),
            Status::Feasible => assert!(outcome.placement.is_some() && outcome.bound.is_some(), "{context}"),
            Status::Unknown => assert!(outcome.placement.is_none(), "{context}"),
            Status::Error => panic!("{context}"),
        }
        if left.load(Ordering::Relaxed) >= 0 {
            assert!(outcome.status.is_proof(), "{context}");
            return stopped;
        }
    }
    unreachable!("the polls never run out")
}

#[test]
fn at_every_poll_of_every_engine() {
    let plain = Objective::ALL.map(|objective| Shape { most_sites: 7, ..Shape::small(objective) });
    let ruled = plain.map(|shape| Shape { most_rules: 2, ..shape });
    let packed = SERVING.map(|objective| Shape {
        size: 8,
        most_sites: 4,
        most_placed: 2,
        capacities: true,
        ..Shape::small(objective)
    });
    for shape in plain.into_iter().chain(ruled).chain(packed) {
        let shrunk = Options { tuning: &Tuning::SHRUNK, ..Options::default() };
        let by_engine =
            [Engine::Search, Engine::Ilp, Engine::Brute].map(|engine| Options::default().engine(engine));
        for options in by_engine.iter().chain([&shrunk]) {
            let stopped: usize =
                seeds(12).map(|seed| stop_everywhere(shape, seed, options, |polls| polls + 1)).sum();
            assert!(stopped > 0, "{} never polled on {}", options.engine, shape.objective);
        }
    }
}

#[test]
fn deep_in_larger_searches() {
    for objective in Objective::ALL {
        let most_placed = if objective == Objective::SetCover { 100 } else { 9 };
        let shape =
            Shape { size: 100, most_sites: 100, most_placed, extras: false, ..Shape::small(objective) };
        let stopped: usize = seeds(10)
            .map(|seed| stop_everywhere(shape, seed, &Options::default(), |polls| polls + 1 + polls / 4))
            .sum();
        assert!(stopped > 10, "too few stops on {objective}");
    }
}

#[test]
fn a_list_of_alternatives_says_when_it_is_cut_short() {
    let problem =
        crate::Problem::from_yaml("{objective: median, place: 2, grid: {rows: [SS.SS.SS]}}").unwrap();
    let options = Options { alternatives: 5, ..Options::default().engine(Engine::Search) };
    let mut lengths = Vec::new();
    for polls in 0..2000 {
        let clock = Clock { polls_left: Some(Arc::new(AtomicI64::new(polls))), ..Clock::default() };
        let outcome = Study::new(problem.clone()).solve_by(clock, &options, &Watch::default());
        let Some(listed) = outcome.alternatives.map(|found| found.ranked.len()) else { continue };
        let caveat = format!("the list of alternatives was cut short at {listed} of 5");
        assert_eq!(outcome.message.starts_with(&caveat), listed < 5, "{}", outcome.message);
        lengths.push(listed);
    }
    assert_eq!((lengths.first(), lengths.last()), (Some(&1), Some(&5)));
}
