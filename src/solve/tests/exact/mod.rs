//! No engine makes a false claim on awkward numbers, by an oracle in exact arithmetic.

mod oracle;
mod program;
mod puzzle;

use super::{seeds, solve_with};
use crate::model::number::{LARGEST_EXACT, TOLERANCE};
use crate::model::{Engine, Objective, Outcome, Problem, Status};
use crate::solve::{Options, solve};
use oracle::{Oracle, Reading};
use puzzle::{Numbers, ONE, Puzzle};

/// Whether `first <= second` for two costs, of which the second is exact: strictly if both are whole.
fn no_more(first: f64, second: f64, whole: bool) -> bool {
    first <= second || (!whole && first - second <= TOLERANCE * first.abs().min(second.abs()))
}

/// The first claim of `outcome` that is false, if any, given the `best` value and the least cost of its sites.
fn false_claim(puzzle: &Puzzle, best: Option<(f64, f64)>, outcome: &Outcome) -> Option<&'static str> {
    let forgiving = Oracle::new(puzzle, Reading::Forgiving);
    let (optimum, cheapest) = best.unwrap_or((f64::INFINITY, 0.0));
    let numbers = puzzle.edges.iter().map(|edge| edge.2).chain(puzzle.demand.iter().map(|point| point.1));
    let whole_data =
        !puzzle.split && numbers.chain(puzzle.costs.iter().copied()).all(|number| number % ONE == 0);
    let whole = whole_data && optimum.abs() <= LARGEST_EXACT;
    let sign = if puzzle.objective.maximises() { -1.0 } else { 1.0 };
    let [value, bound] = [outcome.value, outcome.bound].map(|number| Some(sign * number?));
    let sites: Vec<usize> = outcome.sites().iter().map(|id| id[1..].parse().unwrap()).collect();
    let reached = |value: f64| {
        let exact = whole && value.abs() <= LARGEST_EXACT;
        forgiving.cost(&sites).is_some_and(|cost| no_more(cost.to_f64().value(), value, exact))
    };
    [
        (outcome.status == Status::Error, "an error"),
        (outcome.status == Status::Infeasible && optimum.is_finite(), "infeasible"),
        (
            outcome.status == Status::Optimal && whole_data && !whole && optimum.is_finite(),
            "a rounded optimum",
        ),
        (outcome.status == Status::Optimal && value != bound, "an optimum with a gap"),
        (bound.is_some_and(|bound| !no_more(bound, optimum, whole)), "the bound"),
        (value.is_some_and(|value| !reached(value)), "the value"),
        (
            outcome.status == Status::Optimal
                && value.is_some_and(|value| optimum - value <= 1e-14 * value.abs())
                && outcome.then_value.is_some_and(|cost| {
                    !no_more(cost, cheapest, cheapest.fract() == 0.0 && cost.fract() == 0.0)
                }),
            "the tie",
        ),
    ]
    .into_iter()
    .find_map(|(is_false, claim)| is_false.then_some(claim))
}

/// `ilp` must prove at least `percent` of the problems, and every other engine all that floating point can hold.
fn no_false_claim(numbers: Numbers, percent: usize) {
    // Captures have no numbers, and the other three have ratios, powers or routes, which these integers cannot hold.
    let is_exact = |objective: &Objective| {
        !matches!(
            objective,
            Objective::Capture | Objective::MarketShare | Objective::Equity | Objective::Refuel
        )
    };
    let objectives = Objective::ALL.into_iter().filter(is_exact);
    let (mut solved, mut proved_by_ilp) = (0, 0);
    for (objective, seed) in objectives.flat_map(|objective| seeds(200).map(move |seed| (objective, seed))) {
        let puzzle = Puzzle::new(seed, objective, numbers);
        let problem = Problem::from_yaml(&puzzle.yaml()).unwrap();
        let best = Oracle::new(&puzzle, Reading::Strict).least_cost();
        let best = best.map(|(cost, of_sites)| (cost.to_f64().value(), of_sites as f64 / ONE as f64));
        for engine in [Engine::Search, Engine::Ilp, Engine::Brute] {
            let outcome = solve_with(engine, &problem);
            let context = || format!("{numbers:?} {seed} by {engine}: {outcome:?}\n{}", puzzle.yaml());
            assert_eq!(false_claim(&puzzle, best, &outcome), None, "{}", context());
            let excuse = outcome.message.contains("2^53")
                || (outcome.message.contains("too large") && outcome.value > Some(LARGEST_EXACT))
                || (engine == Engine::Ilp && outcome.message.contains("tolerances"));
            assert!(outcome.status.is_proof() || excuse, "{}", context());
            proved_by_ilp += usize::from(engine == Engine::Ilp && outcome.status.is_proof());
        }
        solved += 1;
    }
    assert!(proved_by_ilp * 100 >= solved * percent, "ilp proved only {proved_by_ilp} of {solved}");
}

#[test]
fn on_wide_ranges() {
    no_false_claim(Numbers::WideRanges, 90);
}

#[test]
fn on_near_ties() {
    no_false_claim(Numbers::NearTies, 90);
}

#[test]
fn on_decimal_sums() {
    no_false_claim(Numbers::DecimalSums, 100);
}

#[test]
fn on_mixed_magnitudes() {
    no_false_claim(Numbers::Mixed, 90);
}

fn answer(engine: Engine, yaml: &str) -> (Status, Option<f64>, String) {
    let outcome = solve_with(engine, &Problem::from_yaml(yaml).unwrap());
    (outcome.status, outcome.value, outcome.message)
}

#[test]
fn a_path_summed_from_its_other_end_is_no_proof() {
    // From `far`, the three lengths come to 0.6000000000000001, and back to 0.6.
    let yaml = "{objective: spread, place: 1, sites: [worst, best, far], demand: [home], graph: {edges:
        [[worst, home, 1.2], [best, home, 0.05], [far, a, 0.1], [a, b, 0.2], [b, home, 0.3]]}}";
    assert_eq!(answer(Engine::Ilp, yaml), (Status::Optimal, Some(0.05), String::new()));
}

#[test]
fn a_small_gain_beside_huge_weights_is_found_or_left_open() {
    let yaml = "{objective: contain, sources: [spring], constraints: [{budget: 5e12}],
        graph: {edges: [[spring, dam], [spring, weir], [dam, town], [weir, town], [town, farm]]},
        sites: [{id: dam, cost: 5e12}, {id: weir, cost: 70}, {id: town, cost: 9e10}],
        demand: [{id: dam, weight: 7e14}, {id: town, weight: 7e14}, {id: farm, weight: 30}]}";
    let (status, value, _) = answer(Engine::Auto, yaml);
    assert_eq!((status, value), (Status::Optimal, Some(30.0)));
    let (status, _, message) = answer(Engine::Ilp, yaml);
    assert!(status == Status::Feasible && message.contains("tolerances could hide"), "{message}");
}

#[test]
fn whole_numbers_past_two_to_the_53rd_prove_nothing() {
    let median = |weight: u32| {
        let space = "graph: {edges: [[a, b, 100000001]]}, sites: [b]";
        let yaml = format!("{{objective: median, place: 1, {space}, demand: [{{id: a, weight: {weight}}}]}}");
        answer(Engine::Search, &yaml)
    };
    assert_eq!(median(10_000_001), (Status::Optimal, Some(1_000_000_110_000_001.0), String::new()));
    let (status, _, message) = median(100_000_001);
    assert!(status == Status::Feasible && message.starts_with("the value passes 2^53"), "{message}");
    // The factors come to 1, which is lost if it is added while the sum is 1e16.
    let factor = |at: usize| format!("r1c{}: {}", at + 1, if at < 10 { "1e15" } else { "-1e15" });
    let factors = (0..20).map(factor).collect::<Vec<_>>().join(", ");
    let rule = format!("{{sum: {{{factors}, r1c21: 1}}, at_most: 0}}");
    let yaml = format!(
        "{{objective: median, place: 21, grid: {{rows: [{}]}}, constraints: [{rule}]}}",
        "S".repeat(21)
    );
    let (status, _, message) = answer(Engine::Search, &yaml);
    assert!(!status.is_proof() && message.contains("passes 2^53"), "{message}");
}

/// Every engine proves this value, or with `None` that there is no placement.
fn all_prove(yaml: &str, expected: Option<f64>) {
    let status = if expected.is_some() { Status::Optimal } else { Status::Infeasible };
    for engine in [Engine::Search, Engine::Ilp, Engine::Brute] {
        let found = answer(engine, yaml);
        assert_eq!((found.0, found.1), (status, expected), "{engine} on {yaml}: {}", found.2);
    }
}

#[test]
fn a_small_factor_meets_a_lower_limit_beside_a_huge_one() {
    let rule = "{sum: {r1c1: 0.03, r1c5: 90000000}, at_least: 0.03}";
    all_prove(
        &format!(
            "{{objective: spread, place: 1, grid: {{rows: [S.S.S..]}}, demand: [r1c2], constraints: [{rule}]}}"
        ),
        Some(1.0),
    );
}

#[test]
fn split_loads_fill_a_capacity_to_the_last_unit() {
    for (large, small, capacity, expected) in [
        ("700000", "0.02", "700000.02", 1.0),
        ("700000", "0.02", "700000.01", 5.0),
        ("1e12", "3", "1000000000003", 1.0),
        ("1e12", "3", "1000000000002", 5.0),
        // A sum as a program writes it.
        ("0.2", "0.10000000000000003", "0.3", 1.0),
    ] {
        let yaml = format!(
            "{{objective: spread, place: 1, split: true, graph: {{edges: [[a, near], [b, near], [near, far, 4]]}},
              sites: [{{id: near, capacity: {capacity}}}, far], demand: [{{id: a, load: {large}}}, {{id: b, load: {small}}}]}}"
        );
        all_prove(&yaml, Some(expected));
    }
}

#[test]
fn one_unit_in_a_trillion_pays_its_penalty() {
    let yaml = "{objective: median, place: 1, split: true, penalty: 7, graph: {edges: [[a, b]]},
        sites: [{id: a, capacity: 999999999999}], demand: [{id: a, weight: 1e12}]}";
    [Engine::Search, Engine::Brute]
        .into_iter()
        .for_each(|engine| assert_eq!(answer(engine, yaml).1, Some(7.0)));
}

#[test]
fn ties_at_zero_are_ranked_by_their_cost() {
    let yaml = "{objective: max-cover, place: 1, radius: 9, times: 2, then: cost, graph: {edges: [[a, b], [b, c], [c, d]]},
        sites: [{id: a, cost: 4.5}, {id: b, cost: 0.2}, {id: c, cost: 1.1}],
        demand: [{id: a, weight: 0.7}, {id: b, weight: 1.7}, {id: c, weight: 0.7}, {id: d, weight: 3}]}";
    let outcome =
        solve(&Problem::from_yaml(yaml).unwrap(), &Options { alternatives: 3, ..Options::default() });
    let costs: Vec<_> = outcome.alternatives.unwrap().ranked.iter().map(|one| one.then_value).collect();
    assert_eq!(costs, [Some(0.2), Some(1.1), Some(4.5)]);
}

#[test]
fn an_optimum_of_zero_under_decay_is_proved() {
    let yaml =
        "{objective: max-cover, place: 1, decay: {linear: 2.5}, graph: {edges: [[a, b, 9], [b, c, 0.7]]},
        sites: [a, c], demand: [{id: b, weight: 0.3}], constraints: [{forbid: [c]}]}";
    all_prove(yaml, Some(0.0));
}

#[test]
fn cover_counts_the_site_that_a_point_is_assigned_to() {
    // All are near `hub`, but it has room for only 6 of the 10.
    let standard = |share: f64, split: bool| {
        format!(
            "{{objective: median, place: 2, split: {split}, graph: {{edges: [[a, hub], [b, hub, 2], [hub, far, 8]]}},
              sites: [{{id: hub, capacity: 6}}, far], demand: [{{id: a, weight: 6}}, {{id: b, weight: 4}}],
              constraints: [{{cover: {share}, within: 1}}, {{cover: {share}, within: 2}}]}}"
        )
    };
    for split in [false, true] {
        all_prove(&standard(0.6, split), Some(46.0));
        all_prove(&standard(0.7, split), None);
        let problem = Problem::from_yaml(&standard(0.7, split)).unwrap();
        let scored = crate::score(&problem, &["hub", "far"], &Options::default()).unwrap();
        assert_eq!(scored.value(), Some(46.0));
        assert!(scored.broken_rules()[1].ends_with("6 out of 10 goes to a site so near, which is 60%"));
    }
}

#[test]
fn a_least_load_among_far_smaller_ones_rules_out_only_its_site() {
    let yaml = "{objective: max-cover, place: {at_most: 3}, radius: 9, graph: {edges: [[a, b], [b, c]]},
        sites: [{id: a, capacity: 9.00006}, {id: b, capacity: 9}, {id: c, capacity: 59999999.5}],
        demand: [{id: a, weight: 0.00006}, {id: b, weight: 9}, {id: c, weight: 6e7}], constraints: [{min_load: 60000000.1}]}";
    all_prove(yaml, Some(0.0));
}

#[test]
fn two_large_whole_values_do_not_tie() {
    let yaml = "{objective: spread, weighted: true, place: 1, then: cost, graph: {edges: [[p, a, 1e7], [a, b, 0.006]]},
        sites: [{id: a, cost: 5}, b], demand: [{id: p, weight: 1000}]}";
    all_prove(yaml, Some(1e10));
}
