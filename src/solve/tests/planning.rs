//! Random combinations of existing sites, standards, loads, money, decay and ties with all the other keys.

use std::sync::Arc;

use super::agreement::{ALL, agree};
use super::checker::reported;
use super::random::{Shape, problem};
use super::stopping::stop_everywhere;
use super::{SERVING, every_placement, seeds, solve_with};
use crate::check::evaluate;
use crate::input::{Edit, edited};
use crate::model::number::same;
use crate::model::{
    Aim, Allocations, Column, Engine, Objective, Place, Placement, Prices, Problem, Rule, Status,
};
use crate::solve::cost::{then_value_of, value_of};
use crate::solve::{Options, Study, solve};

fn nearest(objective: Objective, most_rules: usize) -> Shape {
    Shape { planning: true, most_rules, most_sites: 7, ..Shape::small(objective) }
}

fn assigned(objective: Objective, most_rules: usize) -> Shape {
    Shape { size: 10, most_sites: 5, most_placed: 3, capacities: true, ..nearest(objective, most_rules) }
}

#[test]
fn engines_agree() {
    for objective in Objective::ALL {
        agree(nearest(objective, 0), 250, &ALL[..3]);
        agree(nearest(objective, 2), 150, &ALL[..3]);
    }
}

#[test]
fn engines_agree_on_assignments() {
    for objective in SERVING {
        agree(assigned(objective, 0), 250, &ALL[..3]);
        agree(assigned(objective, 2), 100, &ALL[..3]);
    }
}

/// Both measures of every placement as costs, best first, by the checker alone.
fn ranked(problem: &Problem) -> Vec<[f64; 2]> {
    let costs = |(value, sites): (f64, Vec<u32>)| {
        let second = problem.then.zip(evaluate(problem, &Placement::of(sites)).then_value);
        [value_of(problem, value), second.map_or(0.0, |(then, value)| then_value_of(then, value))]
    };
    let mut all: Vec<[f64; 2]> = every_placement(problem).into_iter().map(costs).collect();
    all.chunk_by_mut(|a, b| same(a[0], b[0])).for_each(|ties| ties.sort_by(|a, b| a[1].total_cmp(&b[1])));
    all
}

#[test]
fn the_best_placements_by_both_measures_match_the_checker_alone() {
    let mut decided_by_the_second = 0;
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(150).map(move |seed| (objective, seed)))
    {
        // Values within a few tolerances of each other have no one order.
        let problem = problem(seed, Shape { extras: seed % 2 == 0, ..nearest(objective, seed as usize % 2) });
        let all = ranked(&problem);
        if all.windows(2).any(|pair| pair[0][0].abs() > 1e7 && pair[0][0] != pair[1][0]) {
            continue;
        }
        let engine = [Engine::Brute, Engine::Search, Engine::Ilp][seed as usize % 3];
        let outcome = solve(&problem, &Options { alternatives: 4, ..Options::default().engine(engine) });
        let (found, context) =
            (outcome.alternatives.unwrap_or_default(), format!("{objective} {seed} by {engine}"));
        assert_eq!(found.ranked.len(), all.len().min(4), "{context}: {}", outcome.message);
        for (found, known) in found.ranked.iter().zip(&all) {
            let second =
                problem.then.zip(found.then_value).map_or(0.0, |(then, value)| then_value_of(then, value));
            assert!(same(value_of(&problem, found.value), known[0]) && same(second, known[1]), "{context}");
        }
        let optimal = all.iter().filter(|one| same(one[0], all[0][0]) && same(one[1], all[0][1])).count();
        assert_eq!(found.optimal_count, Some(optimal).filter(|count| (1..=4).contains(count)), "{context}");
        decided_by_the_second +=
            usize::from(all.iter().any(|one| same(one[0], all[0][0]) && !same(one[1], all[0][1])));
    }
    assert!(decided_by_the_second > 50, "{decided_by_the_second}");
}

#[test]
fn a_stopped_run_brackets_the_optimum() {
    let shapes = Objective::ALL.map(|objective| nearest(objective, 1)).into_iter();
    for shape in
        shapes.chain(SERVING.map(|objective| Shape { size: 8, most_sites: 4, ..assigned(objective, 0) }))
    {
        for engine in [Engine::Search, Engine::Ilp, Engine::Brute] {
            let options = Options::default().engine(engine);
            let stopped: usize = seeds(16)
                .map(|seed| stop_everywhere(shape, seed, &options, |polls| polls + 1 + polls / 8))
                .sum();
            assert!(stopped > 0, "{engine} never polled on {}", shape.objective);
        }
    }
}

#[test]
fn tampered_shares_are_rejected() {
    let mut divided = 0;
    for seed in seeds(300) {
        let mut problem =
            Problem { split: true, then: None, ..problem(seed, assigned(Objective::Median, 0)) };
        problem.aim = Aim::Median(Prices { penalty: None, ..problem.aim.prices().unwrap() });
        let outcome = solve_with(Engine::Brute, &problem);
        let Some((value, placement)) = outcome.value.zip(outcome.placement) else { continue };
        let parts = placement.allocations.listed();
        let Some(at) = parts.iter().position(|part| (0.01..0.99).contains(&part.share)) else { continue };
        divided += 1;
        assert_eq!(reported(&problem, value, placement.clone()).status, Status::Optimal);
        let with = |share: f64| {
            let mut parts = parts.to_vec();
            parts[at].share = share;
            Allocations::Split(parts)
        };
        let own = parts[at].share;
        let repeated = Allocations::Split([&parts[..=at], &parts[at..]].concat());
        let tampered = [own * 0.999, own * 1.001, 0.0, -own, f64::NAN].map(with);
        for allocations in tampered.into_iter().chain([repeated, Allocations::Whole(parts.to_vec())]) {
            let tampered = Placement { allocations, ..placement.clone() };
            assert_eq!(reported(&problem, value, tampered).status, Status::Error, "{seed}");
        }
        assert_eq!(
            reported(&Problem { split: false, ..problem }, value, placement).status,
            Status::Error,
            "{seed}"
        );
    }
    assert!(divided > 20, "{divided}");
}

#[test]
fn shares_that_break_a_limit_on_loads_are_named() {
    let text =
        "{objective: median, place: 2, split: true, graph: {edges: [[a, b]]}, demand: [{id: a, weight: 10}],
        constraints: [{capacity: 7}, {min_load: 4}]}";
    let problem = Problem::from_yaml(text).unwrap();
    let best = solve_with(Engine::Brute, &problem);
    assert_eq!(best.value, Some(4.0));
    let broken = |at_a: f64| {
        let mut parts = best.placement.as_ref().unwrap().allocations.listed().to_vec();
        (parts[0].share, parts[1].share) = (at_a, 1.0 - at_a);
        evaluate(&problem, &Placement::splitting(vec![0, 1], parts)).broken
    };
    assert_eq!(broken(0.5), [""; 0]);
    assert_eq!(broken(0.625), ["b has a load of 3.75, below its `min_load` of 4"]);
    assert_eq!(
        broken(0.25),
        ["a has a load of 2.5, below its `min_load` of 4", "b has a load of 7.5, above its capacity of 7"]
    );
}

#[test]
fn a_sweep_carries_over_only_what_holds() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(40).map(move |seed| (objective, seed)))
    {
        let shape = if objective.takes_loads() && seed % 2 == 0 {
            assigned(objective, 0)
        } else {
            nearest(objective, 0)
        };
        let (mut problem, mut random) = (problem(seed, shape), fastrand::Rng::with_seed(seed));
        let study = Study::new(problem.clone());
        problem.rules.extend((seed % 4 < 2).then_some(Rule::Budget(9.0)));
        for step in 0..8 {
            match (random.u32(0..6), problem.rules.last_mut()) {
                (0, Some(Rule::Budget(budget))) => *budget = f64::from(random.u32(1..14)),
                (1, _) if objective.serves_demand() => problem.radius = Some(f64::from(random.u32(2..12))),
                (2, _) => {
                    let demand = &mut Arc::make_mut(&mut problem.instance).demand;
                    demand.weight =
                        Column::Each((0..demand.len()).map(|_| f64::from(random.u32(0..9))).collect());
                }
                (3 | 4, _) => {
                    let id = problem.instance.site_id(random.u32(..problem.instance.sites.len() as u32));
                    let edit = [Edit::Require(&id), Edit::Forbid(&id), Edit::Free(&id)][random.usize(..3)];
                    problem = edited(&problem, edit).unwrap();
                }
                _ => problem.place = Place::exactly(random.usize(2..=3)),
            }
            let (found, known) =
                (study.with(problem.clone()).solve(&Options::default()), solve_with(Engine::Brute, &problem));
            let differs =
                |values: Option<(f64, f64)>| values.is_some_and(|(found, known)| !same(found, known));
            let differs =
                differs(found.value.zip(known.value)) || differs(found.then_value.zip(known.then_value));
            assert!(
                found.status == known.status && !differs,
                "{objective} {seed} at {step}: {found:?} {known:?}"
            );
        }
    }
}

#[test]
fn ties_on_a_large_whole_value_are_not_pruned() {
    for (weight, costs) in
        [1e9 + 30.0, 3e12].into_iter().flat_map(|weight| [(weight, [4, 1]), (weight, [1, 4])])
    {
        let text = format!(
            "{{objective: market-share, place: 1, decay: {{power: 1}}, then: cost, graph: {{edges: [[a, b]]}},
              sites: [{{id: a, cost: {}}}, {{id: b, cost: {}}}], demand: [{{id: a, weight: {weight}}}]}}",
            costs[0], costs[1]
        );
        let outcome = solve_with(Engine::Search, &Problem::from_yaml(&text).unwrap());
        assert_eq!(
            (outcome.status, outcome.value, outcome.then_value),
            (Status::Optimal, Some(weight), Some(1.0))
        );
    }
}
