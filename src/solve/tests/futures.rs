//! Random scenarios and periods, with all the other keys, held to enumeration by the checker.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use super::random::{Shape, column, problem};
use super::stopping::stop_problem;
use super::{seeds, solve_with};
use crate::check::evaluate;
use crate::engine::Tuning;
use crate::input::{Edit, edited, load_text};
use crate::model::number::same;
use crate::model::{
    Across, Best, Engine, Futures, Instance, Objective, Period, Place, Placement, Problem, Scenario, Space,
    Status, Then, Weights,
};
use crate::solve::cost::value_of;
use crate::solve::futures::assign_cases;
use crate::solve::{Options, Study, score, solve};

const OBJECTIVES: [Objective; 7] = [
    Objective::Spread,
    Objective::Median,
    Objective::MaxCover,
    Objective::SetCover,
    Objective::MarketShare,
    Objective::Equity,
    Objective::Refuel,
];

fn shape(objective: Objective, seed: u64, capacities: bool) -> Shape {
    let (size, most_sites) = if capacities { (8, 4) } else { (12, 5) };
    let (most_rules, planning) = (seed as usize % 3, seed.is_multiple_of(2));
    Shape { objective, size, most_sites, most_placed: 3, most_rules, capacities, extras: true, planning }
}

/// The same places, with other distances.
fn moved(random: &mut Rng, instance: &Instance) -> Option<Arc<Instance>> {
    let mut moved = Instance { origin: Arc::default(), ..instance.clone() };
    match &mut moved.space {
        Space::Graph(graph) => {
            graph.edges.retain_mut(|edge| (edge.2 += f64::from(random.u32(0..3)), random.u32(0..8) > 0).1)
        }
        Space::Points(points) => random.shuffle(&mut points.coordinates),
        Space::Grid(grid) => grid.diagonal = !grid.diagonal,
        Space::Matrix(_) | Space::Streets(_) => return None,
    }
    Some(Arc::new(moved))
}

fn with_futures(seed: u64, shape: Shape) -> Problem {
    let (mut problem, random) = (problem(seed, shape), &mut Rng::with_seed(!seed));
    let instance = Arc::clone(&problem.instance);
    let weights = |random: &mut Rng| {
        let weight = column(random, instance.demand.len(), 0, false);
        let load = if random.bool() { weight.clone() } else { instance.demand.load.clone() };
        Arc::new(Weights { name: "other".to_owned(), weight, load })
    };
    let period_count =
        if shape.objective.takes("periods") { [0, 0, 1, 2, 2, 3][random.usize(0..6)] } else { 0 };
    let has_budgets = random.u32(0..3) == 0;
    let periods: Vec<Period> = (0..period_count)
        .map(|at| Period {
            name: format!("p{at}"),
            place: [
                Place::exactly(1),
                Place { at_least: 0, at_most: Some(1) },
                Place { at_least: 0, at_most: None },
            ][random.usize(0..3)],
            budget: if has_budgets { f64::from(random.u32(0..20)) / 2.0 } else { f64::INFINITY },
            factor: [1.0, 1.0, 2.0, 0.9, 0.0][random.usize(0..5)],
            weights: random.bool().then(|| weights(random)),
        })
        .collect();
    let across = [Across::Mean, Across::Worst, Across::Regret][random.usize(0..3)];
    let scenarios = (0..random.usize(1..=3)).map(|at| Scenario {
        chance: if across == Across::Mean { [1.0, 2.0, 0.3][random.usize(0..3)] } else { 1.0 },
        closed: (0..instance.sites.len() as u32).filter(|_| at > 0 && random.u32(0..6) == 0).collect(),
        space: if random.u32(0..4) == 0 { moved(random, &instance) } else { None },
        weights: (0..[0, 1, period_count][random.usize(0..3)]).map(|_| weights(random)).collect(),
        ..Scenario::named(format!("s{at}"))
    });
    problem.futures =
        Some(Arc::new(Futures { scenarios: scenarios.collect(), periods, across, bests: Vec::new() }));
    problem.then = problem.then.filter(|&then| then == Then::Cost);
    if period_count > 0 {
        problem.relocate = 0;
        problem.place = if random.bool() { problem.place } else { Place::unstated(shape.objective) };
    }
    match problem.radius.filter(|_| random.u32(0..3) == 0) {
        Some(radius) => edited(&Problem { skips: true, ..problem }, Edit::Radius(radius)).unwrap(),
        None => problem,
    }
}

/// The cost and the second measure of each schedule that the checker accepts, cheapest first.
fn every_schedule(problem: &Problem) -> Vec<(f64, f64)> {
    let futures = problem.futures.as_ref().unwrap();
    let mut problem = problem.clone();
    if problem.seeks_least_regret() {
        let best = |at: usize| {
            let alone = problem.with_futures(|all| {
                (all.scenarios, all.across) = (vec![all.scenarios[at].clone()], Across::Worst)
            });
            Best {
                bound: every_schedule(&alone).first().map_or(0.0, |best| value_of(&alone, best.0)),
                doubt: 0.0,
            }
        };
        problem = problem.with_futures(|all| all.bests = (0..futures.scenarios.len()).map(best).collect());
    }
    let (sites, base) = (problem.instance.sites.len() as u32, futures.period_count() as u32 + 1);
    let accepted = |code: u32| {
        let (sites, periods) = (0..sites)
            .filter_map(|site| Some((site, (code / base.pow(site) % base).checked_sub(1)?)))
            .unzip();
        let plan = Placement {
            periods: if problem.has_periods() { periods } else { Vec::new() },
            ..Placement::of(sites)
        };
        if !crate::check::broken_site_rules(&problem, &plan).is_empty() {
            return None;
        }
        let evaluation = evaluate(
            &problem,
            &assign_cases(&problem, &plan, |case| solve_with(Engine::Brute, &case)).ok()?.0,
        );
        let value = evaluation.value.filter(|_| evaluation.broken.is_empty())?;
        Some((value_of(&problem, value), evaluation.then_value.unwrap_or(0.0)))
    };
    let mut all: Vec<_> = (0..base.pow(sites)).filter_map(accepted).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}

fn agree(capacities: bool, rounds: u64) {
    let (mut proved, mut infeasible, mut declined) = (0, 0, 0);
    let by_engine =
        [Engine::Brute, Engine::Search, Engine::Ilp].map(|engine| Options::default().engine(engine));
    let tuned = [&Tuning::SHRUNK, &Tuning { heuristics: false, ..Tuning::DEFAULT }]
        .map(|tuning| Options { tuning, ..Options::default() });
    for objective in OBJECTIVES.into_iter().filter(|objective| !capacities || objective.takes_loads()) {
        for seed in seeds(rounds) {
            let problem = with_futures(seed, shape(objective, seed, capacities));
            let all = every_schedule(&problem);
            // A regret has the rounding of the values that it is the difference of.
            let is_huge = problem.instance.demand.total_weight() > 1e8
                || problem.instance.sites.cost.values().contains(&1e9);
            let close = |a: f64, b: f64| {
                same(a, b)
                    || (problem.seeks_least_regret() && (a - b).abs() < if is_huge { 100.0 } else { 1e-6 })
            };
            for options in by_engine.iter().chain(&tuned) {
                let outcome = solve(&problem, options);
                let context =
                    format!("{objective} {seed} by {}: {outcome:?}, not {:?}", options.engine, all.first());
                if options.engine == Engine::Ilp && objective == Objective::Equity {
                    assert!(
                        outcome.status == Status::Unknown && outcome.message.contains("not linear"),
                        "{context}"
                    );
                    continue;
                } else if options.engine == Engine::Ilp && outcome.message.contains("tolerances")
                    || outcome.message.contains("is not proved, so regret")
                {
                    declined += 1;
                    continue;
                }
                assert_eq!(
                    outcome.status,
                    if all.is_empty() { Status::Infeasible } else { Status::Optimal },
                    "{context}"
                );
                let Some(&(cost, _)) = all.first() else { continue };
                assert!(close(value_of(&problem, outcome.value.unwrap()), cost), "{context}");
                let second =
                    all.iter().filter(|one| same(one.0, cost)).map(|one| one.1).fold(f64::INFINITY, f64::min);
                assert!(is_huge || outcome.then_value.is_none_or(|found| same(found, second)), "{context}");
            }
            *(if all.is_empty() { &mut infeasible } else { &mut proved }) += 1;
        }
    }
    assert!(
        infeasible > 0 && proved > infeasible / 3 && declined * 20 < proved,
        "{proved} {infeasible} {declined}"
    );
}

#[test]
fn engines_match_enumeration() {
    agree(false, 150);
}

#[test]
fn engines_match_enumeration_under_limits_on_loads() {
    agree(true, 80);
}

#[test]
fn the_search_matches_brute_on_larger_problems() {
    for (objective, seed) in
        OBJECTIVES.into_iter().flat_map(|objective| seeds(25).map(move |seed| (objective, seed)))
    {
        let mut problem = with_futures(
            seed,
            Shape { size: 40, most_sites: 11, extras: false, ..shape(objective, seed, false) },
        );
        problem.place.at_most = problem.place.at_most.or(Some(3));
        let truth = solve_with(Engine::Brute, &problem);
        for tuning in [&Tuning::DEFAULT, &Tuning::SHRUNK] {
            let found = solve(&problem, &Options { tuning, ..Options::default() });
            let agrees = found
                .value
                .zip(truth.value)
                .is_none_or(|(found, truth)| same(found, truth) || (found - truth).abs() < 1e-7);
            assert!(found.status == truth.status && agrees, "{objective} {seed}: {found:?}, not {truth:?}");
        }
    }
}

#[test]
fn a_stopped_run_brackets_the_optimum() {
    for (objective, engine) in OBJECTIVES
        .into_iter()
        .flat_map(|one| [Engine::Search, Engine::Ilp, Engine::Brute].map(|engine| (one, engine)))
        .filter(|&pair| pair != (Objective::Equity, Engine::Ilp))
    {
        let stop = |seed: u64| {
            let shape = Shape {
                extras: false,
                ..shape(objective, seed, seed.is_multiple_of(4) && objective.takes_loads())
            };
            let label = format!("{objective} {seed}");
            stop_problem(&with_futures(seed, shape), &label, &Options::default().engine(engine), |polls| {
                polls + 1 + polls / 3
            })
        };
        assert!(seeds(16).map(stop).sum::<usize>() > 0, "{engine} never polled on {objective}");
    }
}

/// Three stops on a road. Most people are in the west today, and in the east later.
fn road(keys: &str) -> Problem {
    let demand = "[{id: west, weight: 9, tags: {later: 1}}, {id: middle, weight: 1, tags: {later: 1}}, {id: east, weight: 1, tags: {later: 7}}]";
    let text = format!(
        "objective: median\ngraph: {{edges: [[west, middle, 2], [middle, east, 3]]}}\ndemand: {demand}\n{keys}"
    );
    load_text(&text, Path::new("")).unwrap().into_problems().remove(0)
}

#[test]
fn each_way_across_has_its_own_plan() {
    // Today and later, the west costs 7 and 37, the middle 21 and 23, and the east 48 and 8.
    for (across, site, value) in
        [("mean", "west", 14.5), ("worst", "middle", 23.0), ("regret", "middle", 15.0)]
    {
        let chance = if across == "mean" { ", chance: 3" } else { "" };
        let problem = road(&format!(
            "place: 1\nacross: {across}\nscenarios: [{{name: today{chance}}}, {{name: later, weight: later}}]"
        ));
        let outcome = solve_with(Engine::Search, &problem);
        assert_eq!((outcome.sites(), outcome.value), (&[site.to_owned()][..], Some(value)), "{across}");
        let bests: Vec<_> = outcome.scenarios().iter().map(|one| one.best).collect();
        assert_eq!(bests, if across == "regret" { [Some(7.0), Some(8.0)] } else { [None; 2] });
        let east = score(&problem, &["east"], &Options::default()).unwrap();
        assert_eq!(
            east.value(),
            Some(
                [38.0, 48.0, 41.0]
                    [["mean", "worst", "regret"].iter().position(|&one| one == across).unwrap()]
            )
        );
    }
}

#[test]
fn a_schedule_is_reported_scored_and_edited() {
    let problem =
        road("periods: [{name: 2027, place: 1}, {name: 2028, place: 1, weight: later, factor: 0.5}]");
    let (mut study, options) = (Study::new(problem), Options::default());
    let periods = |study: &Study| {
        study
            .solve(&options)
            .periods()
            .into_iter()
            .map(|one| (one.opens.concat(), one.value))
            .collect::<Vec<_>>()
    };
    assert_eq!(periods(&study), [("west".to_owned(), 7.0), ("east".to_owned(), 2.0)]);
    let other = study.score(&["east@2027", "west@2028"], &options).unwrap();
    assert_eq!((other.value(), other.shortfall()), (Some(49.0), Some(41.0)));
    let hasty = study.score(&["east@2027", "west@2027"], &options).unwrap();
    assert_eq!(hasty.broken_rules()[0], "`place: 1` of the period `2027` is broken: the placement opens 2");
    for (plan, words) in
        [("east", "say in which period `east` opens"), ("east@2030", "`2030` is not a period")]
    {
        assert!(study.score(&[plan], &options).unwrap_err().to_string().contains(words));
    }
    study.edit(Edit::Forbid("west")).unwrap();
    assert_eq!(periods(&study), [("middle".to_owned(), 21.0), ("east".to_owned(), 2.0)]);
}

#[test]
fn the_message_names_the_scenario_or_the_period() {
    let cases = [
        (
            "place: 1\nradius: 3\nscenarios: [{name: dry}, {name: flood, closed: middle}]",
            "in the scenario `flood`, `radius: 3` and `place: 1` cannot hold together while all demand is served; the nearest repair is `radius: 5`",
        ),
        (
            "place: 2\nradius: 2\nscenarios: [{name: dry}, {name: flood, closed: east}]",
            "in the scenario `flood`, 1 demand point is out of reach of every site that is not `closed` at `radius: 2`: east",
        ),
        (
            "place: 1\nscenarios: [{name: dry}, {name: a, closed: [west, middle]}, {name: b, closed: east}]",
            "each scenario has a plan, but none suits `a`, `b` at once: `place: 1` cannot hold",
        ),
        (
            "constraints: [{capacity: 9}]\nperiods: [{name: 2027, place: 1, weight: later}, {name: 2028, place: 0}]",
            "in the period `2028`, ",
        ),
        (
            "radius: 2\nperiods: [{name: 2027, budget: 1}, {name: 2028, budget: 5}]",
            "in the period `2027`, `radius: 2` and `budget: 1` of the period `2027` cannot hold together",
        ),
    ];
    for (keys, words) in cases {
        let outcome = solve_with(Engine::Search, &road(keys));
        assert!(
            outcome.status == Status::Infeasible && outcome.message.starts_with(words),
            "{keys}: {}",
            outcome.message
        );
    }
}
