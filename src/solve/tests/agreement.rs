//! The engines agree with enumeration and with each other.

use std::sync::Arc;

use super::random::{Shape, problem};
use super::{SERVING, every_placement, seeds, solve_with};
use crate::check::distances_from;
use crate::engine::Tuning;
use crate::model::number::{at_most, same};
use crate::model::{Engine, Objective, Outcome, Place, Problem, Space, Status};
use crate::solve::{Options, Study, solve};

/// Ways to run the search in which a wrong bound shows: a name, the tuning and the threads.
const VARIANTS: [(&str, &Tuning, usize); 5] = [
    ("without heuristics", &Tuning { heuristics: false, ..Tuning::DEFAULT }, 1),
    ("shrunk, without heuristics", &Tuning { heuristics: false, ..Tuning::SHRUNK }, 1),
    (
        "with no simplex",
        &Tuning { heuristics: false, most_program_entries: 0, tiny_program: 0, ..Tuning::DEFAULT },
        1,
    ),
    ("shrunk, with no simplex", &Tuning { heuristics: false, most_program_entries: 0, ..Tuning::SHRUNK }, 1),
    ("shrunk, on threads", &Tuning::SHRUNK, 2),
];

fn assert_same_answer(found: &Outcome, known: &Outcome, context: &str) {
    let values = [found.value.zip(known.value), found.then_value.zip(known.then_value)];
    let values_agree = values.into_iter().flatten().all(|(found, known)| same(found, known));
    let describe = |outcome: &Outcome| {
        format!("{} {:?} {:?} {}", outcome.status, outcome.value, outcome.then_value, outcome.message)
    };
    let agreed = known.status.is_proof() && found.status == known.status && values_agree;
    assert!(agreed, "{context}: {} against {}", describe(found), describe(known));
}

/// Whether `found` declines to prove a decimal that the problem's own numbers dwarf, and what it does claim holds.
fn declines_truly(problem: &Problem, found: &Outcome, known: &Outcome) -> bool {
    const DWARFING: f64 = 1e4;
    let (Some(value), Some(bound), Some(best)) = (found.value, found.bound, known.value) else {
        return false;
    };
    let trips = (0..problem.instance.sites.len() as u32).flat_map(|site| distances_from(problem, site));
    let longest = trips.filter(|trip| trip.is_finite()).fold(1.0, f64::max);
    let is_dwarfed =
        |&value: &f64| value > 0.0 && DWARFING * value < longest * problem.instance.demand.total_weight();
    found.message.contains("differ so much in size")
        && known.value.iter().chain(&known.then_value).any(is_dwarfed)
        && at_most(value.min(bound), best)
        && at_most(best, value.max(bound))
}

/// Solves problems of `shape` with each of `engines`, the first being the oracle, and by each variant of the search.
pub fn agree(shape: Shape, count: u64, engines: &[Engine]) {
    let mut feasible = 0;
    for seed in seeds(count) {
        let problem = problem(seed, shape);
        let known = solve_with(engines[0], &problem);
        feasible += u64::from(known.status == Status::Optimal);
        // Shrunk thresholds make the search far too slow for what cannot be enumerated.
        let variants = if engines[0] == Engine::Brute { &VARIANTS[..] } else { &VARIANTS[..1] };
        let by_variant = variants.iter().map(|&(name, tuning, threads)| {
            (name, solve(&problem, &Options { tuning, threads, ..Options::default().engine(Engine::Search) }))
        });
        let by_engine = engines[1..].iter().map(|&engine| (engine.name(), solve_with(engine, &problem)));
        for (name, found) in by_variant.chain(by_engine) {
            if !(name == "ilp" && shape.planning && declines_truly(&problem, &found, &known)) {
                assert_same_answer(&found, &known, &format!("{} {seed} {name}", shape.objective));
            }
        }
    }
    assert!(
        feasible * 5 >= seeds(count).end,
        "too few {} problems have a placement: {feasible}",
        shape.objective
    );
}

pub const ALL: [Engine; 4] = [Engine::Brute, Engine::Search, Engine::Ilp, Engine::Auto];

#[test]
fn on_small_problems() {
    Objective::ALL.into_iter().for_each(|objective| agree(Shape::small(objective), 400, &ALL));
}

#[test]
fn on_small_grids_of_go_stones() {
    agree(Shape { size: 30, most_sites: 14, most_placed: 6, ..Shape::small(Objective::Capture) }, 1000, &ALL);
}

#[test]
fn under_rules() {
    Objective::ALL
        .into_iter()
        .for_each(|objective| agree(Shape { most_rules: 3, ..Shape::small(objective) }, 400, &ALL));
}

#[test]
fn under_capacities() {
    for (objective, most_rules) in SERVING.into_iter().flat_map(|objective| [(objective, 0), (objective, 2)])
    {
        let shape = Shape {
            size: 12,
            most_sites: 6,
            most_placed: 3,
            most_rules,
            capacities: true,
            ..Shape::small(objective)
        };
        agree(shape, 120, &ALL);
    }
}

/// A cost of 1e9 in the budget's row lets microlp accept sites that pass the budget, with any assignment to them.
#[test]
fn a_budget_within_the_solvers_tolerance_is_still_a_conflict() {
    let shape = Shape {
        size: 12,
        most_sites: 6,
        most_placed: 3,
        most_rules: 2,
        capacities: true,
        ..Shape::small(Objective::Median)
    };
    assert_eq!(solve_with(Engine::Ilp, &problem(967, shape)).status, Status::Infeasible);
}

#[test]
fn a_load_within_the_solvers_tolerance_still_needs_room() {
    let demand: Vec<String> = (0..9).map(|at| format!("{{id: r1c{}, load: 1e-10}}", at + 1)).collect();
    let space = format!("grid: {{rows: [SSSSSSSSS]}}, demand: [{}]", demand.join(", "));
    let yaml = format!("{{objective: median, place: 4, {space}, constraints: [{{capacity: 1e-11}}]}}");
    assert_eq!(solve_with(Engine::Ilp, &Problem::from_yaml(&yaml).unwrap()).status, Status::Infeasible);
}

#[test]
fn brute_force_matches_the_checker_alone() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(300).map(move |seed| (objective, seed)))
    {
        let problem = problem(seed, Shape { most_rules: seed as usize % 3, ..Shape::small(objective) });
        let (found, best) =
            (solve_with(Engine::Brute, &problem).value, every_placement(&problem).first().map(|best| best.0));
        assert!(
            found == best || found.zip(best).is_some_and(|(a, b)| same(a, b)),
            "{objective} {seed}: {found:?} {best:?}"
        );
    }
}

/// Large enough for capped tables, boxes of points, fixing by reduced cost, and branching.
#[test]
fn on_problems_that_need_bounds() {
    for (objective, most_rules) in
        Objective::ALL.into_iter().flat_map(|objective| [(objective, 0), (objective, 3)])
    {
        let size = if objective == Objective::SetCover { 40 } else { 260 };
        let shape = Shape {
            size,
            most_sites: 22,
            most_placed: 4,
            most_rules,
            capacities: false,
            ..Shape::small(objective)
        };
        agree(shape, 12, &[Engine::Brute, Engine::Search]);
    }
}

/// Too large to enumerate, so that the search splits components and branches deeply.
#[test]
fn on_problems_beyond_enumeration() {
    let large = |objective, size, most_placed| Shape {
        size,
        most_sites: size,
        most_placed,
        ..Shape::small(objective)
    };
    for (shape, count) in [
        (large(Objective::Capture, 130, 24), 50),
        (large(Objective::SetCover, 150, 150), 50),
        (large(Objective::Spread, 90, 14), 20),
        (large(Objective::MaxCover, 70, 10), 20),
        (large(Objective::MaxCover, 300, 12), 6),
        (large(Objective::Median, 50, 12), 20),
        (large(Objective::Median, 110, 45), 10),
        (Shape { most_rules: 2, ..large(Objective::Median, 70, 35) }, 15),
        (Shape { most_rules: 2, ..large(Objective::MaxCover, 70, 10) }, 20),
        (large(Objective::Contain, 70, 7), 30),
        (large(Objective::Disperse, 36, 8), 15),
        (Shape { capacities: true, most_sites: 7, ..large(Objective::Median, 26, 4) }, 10),
    ] {
        agree(Shape { extras: false, ..shape }, count, &[Engine::Ilp, Engine::Search]);
    }
}

#[test]
fn threads_change_no_value_and_one_thread_repeats_its_placement() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(12).map(move |seed| (objective, seed)))
    {
        let most_placed = if objective == Objective::SetCover { 200 } else { 9 };
        let problem = problem(
            seed,
            Shape { size: 130, most_sites: 130, most_placed, extras: false, ..Shape::small(objective) },
        );
        let alone = solve(&problem, &Options::default());
        assert_same_answer(
            &solve(&problem, &Options::default().threads(3)),
            &alone,
            &format!("{objective} {seed}"),
        );
        assert_eq!(solve(&problem, &Options::default()).placement, alone.placement);
    }
}

#[test]
fn earlier_answers_of_a_sweep_change_no_value() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(60).map(move |seed| (objective, seed)))
    {
        let mut problem = problem(seed, Shape { most_rules: seed as usize % 2, ..Shape::small(objective) });
        let engine = [Engine::Search, Engine::Ilp][seed as usize / 2 % 2];
        let study = Study::new(problem.clone());
        for (count, radius) in [(2, 6.0), (3, 6.0), (5, 9.0), (4, 9.0), (4, 4.5), (2, 4.5)] {
            (problem.place, problem.radius) = (Place::exactly(count), problem.radius.and(Some(radius)));
            let swept = study.with(problem.clone()).solve(&Options::default().engine(engine));
            assert_same_answer(
                &swept,
                &solve_with(Engine::Brute, &problem),
                &format!("{objective} {seed} {count}"),
            );
        }
    }
}

#[test]
fn when_points_share_an_address() {
    let sharing = [&SERVING[..], &[Objective::Disperse]].concat();
    for (objective, seed) in
        sharing.into_iter().flat_map(|objective| seeds(400).map(move |seed| (objective, seed)))
    {
        let mut problem = problem(seed, Shape { most_rules: seed as usize % 3, ..Shape::small(objective) });
        match &mut Arc::make_mut(&mut problem.instance).space {
            Space::Points(points) => (3..points.coordinates.len())
                .for_each(|at| points.coordinates[at] = points.coordinates[at % 3]),
            Space::Graph(graph) => graph.edges.iter_mut().step_by(2).for_each(|edge| edge.2 = 0.0),
            _ => continue,
        }
        let known = solve_with(Engine::Brute, &problem);
        for engine in [Engine::Search, Engine::Ilp] {
            assert_same_answer(
                &solve_with(engine, &problem),
                &known,
                &format!("{objective} {seed} by {engine}"),
            );
        }
    }
}

/// Points with two or three sites each make odd cycles, so the relaxation is fractional and odd-set cuts apply.
#[test]
fn on_covers_that_need_cuts() {
    let mut branched = 0;
    for seed in seeds(40) {
        let mut random = fastrand::Rng::with_seed(seed);
        let pairs = (0..60).flat_map(|point| {
            random
                .choose_multiple(0..14, 2 + point % 2)
                .into_iter()
                .map(move |site| format!("[s{site}, p{point}, 1]"))
        });
        let pairs = pairs.collect::<Vec<_>>().join(", ");
        let weights = (0..60).map(|point| {
            format!(
                "{{id: p{point}, weight: {}}}",
                f64::from(random.u8(10..30)) / [1.0, 7.0][seed as usize % 2]
            )
        });
        let rule = ["", "constraints: [{sum: {s0: 2, s1: 3, s2: 2}, at_most: 4}],", "existing: [s0],"]
            [seed as usize % 3];
        let (demand, place) = (weights.collect::<Vec<_>>().join(", "), 4 + seed % 4);
        let yaml = format!(
            "{{objective: max-cover, place: {place}, radius: 1, {rule} matrix: {{pairs: [{pairs}]}}, demand: [{demand}]}}"
        );
        let problem = Problem::from_yaml(&yaml).unwrap();
        let known = solve_with(Engine::Brute, &problem);
        for &(name, tuning, threads) in &VARIANTS {
            let found =
                solve(&problem, &Options { tuning, threads, ..Options::default().engine(Engine::Search) });
            assert_same_answer(&found, &known, &format!("{seed} {name}"));
            branched += usize::from(found.effort.nodes > Some(1));
        }
    }
    assert!(branched > 0, "no problem needed a tree");
}
