//! Conflicts, repairs, alternatives and scores, against enumeration.

use super::random::{Shape, problem};
use super::{every_placement, seeds, solve_with};
use crate::check;
use crate::engine::Clock;
use crate::model::number::same;
use crate::model::{Engine, Objective, Place, Placement, Problem, Rule, Status};
use crate::solve::attempt::Bench;
use crate::solve::conflict::{self, Clause};
use crate::solve::repair::{self, Repair};
use crate::solve::{Options, Study, Watch, solve};

fn has_placement(problem: &Problem) -> bool {
    let status = solve_with(Engine::Brute, problem).status;
    assert!(status.is_proof());
    status == Status::Optimal
}

/// Runs `test` on each infeasible problem among many under rules.
fn each_infeasible(mut test: impl FnMut(&Bench, &Problem, &str)) {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(450).map(move |seed| (objective, seed)))
    {
        let capacities = objective.takes_loads() && seed % 4 == 0;
        let shape = Shape {
            size: 9,
            most_sites: 6,
            most_placed: 4,
            most_rules: 4,
            capacities,
            planning: seed % 3 == 0,
            ..Shape::small(objective)
        };
        let problem = problem(seed, shape);
        if !has_placement(&problem) {
            let bench = Bench {
                options: &Options::default(),
                clock: Clock::default(),
                distances: &Default::default(),
                horizon: 0.0,
            };
            test(&bench, &problem, &format!("{objective} {seed}"));
        }
    }
}

#[test]
fn a_conflict_is_infeasible_and_minimal() {
    let mut largest = 0;
    each_infeasible(|bench, problem, context| {
        let clauses = conflict::minimal(bench, problem).unwrap();
        largest = largest.max(clauses.len());
        assert!(!has_placement(&conflict::keeping(problem, &clauses)), "{context}");
        for dropped in &clauses {
            let rest: Vec<Clause> = clauses.iter().copied().filter(|clause| clause != dropped).collect();
            assert!(
                has_placement(&conflict::keeping(problem, &rest)),
                "{context}: {dropped:?} is not needed"
            );
        }
    });
    assert!(largest >= 3);
}

/// Every setting of `clause` that could make a difference, with its distance from the present one.
fn settings(problem: &Problem, clause: Clause) -> Vec<(f64, Repair)> {
    let sites = &problem.instance.sites;
    match clause {
        Clause::Place => {
            let Place { at_least, at_most } = problem.place;
            let away = |count: usize| {
                at_least.saturating_sub(count).max(count.saturating_sub(at_most.unwrap_or(count)))
            };
            (Place::unstated(problem.objective()).at_least..=sites.len() - problem.existing.len())
                .map(|count| (away(count) as f64, Repair::Place(count)))
                .collect()
        }
        Clause::Radius => {
            let distances = (0..sites.len() as u32).flat_map(|site| check::distances_from(problem, site));
            distances
                .filter(|distance| distance.is_finite())
                .map(|distance| (distance, Repair::Radius(distance)))
                .collect()
        }
        Clause::Rule(at) if matches!(problem.rules[at], Rule::Budget(_)) => {
            let cost = |subset: usize| {
                (0..sites.len()).filter(|site| subset >> site & 1 == 1).map(|site| sites.cost.get(site)).sum()
            };
            (0..1 << sites.len()).map(cost).map(|budget| (budget, Repair::Budget(at, budget))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_repair_works_and_no_closer_one_does() {
    let mut kinds = std::collections::HashSet::new();
    each_infeasible(|bench, problem, context| {
        for clause in Clause::all_of(problem) {
            let found = repair::nearest(bench, problem, clause, 0).unwrap();
            let mut settings = settings(problem, clause);
            settings.sort_by(|a, b| a.0.total_cmp(&b.0));
            settings.dedup();
            let closest = settings
                .into_iter()
                .map(|setting| setting.1)
                .find(|repair| has_placement(&repair.applied_to(problem)));
            match (found, closest) {
                (Some(Repair::Radius(a)), Some(Repair::Radius(b)))
                | (Some(Repair::Budget(_, a)), Some(Repair::Budget(_, b))) => {
                    assert!((a - b).abs() <= 4e-9 * b, "{context}: {found:?} against {closest:?}");
                }
                _ => assert_eq!(found, closest, "{context}"),
            }
            assert!(found.is_none_or(|repair| has_placement(&repair.applied_to(problem))), "{context}");
            kinds.extend(found.as_ref().map(std::mem::discriminant));
        }
    });
    assert_eq!(kinds.len(), 3);
}

#[test]
fn alternatives_match_enumeration() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(90).map(move |seed| (objective, seed)))
    {
        let problem =
            problem(seed, Shape { most_sites: 7, most_rules: seed as usize % 2, ..Shape::small(objective) });
        let (engine, wanted) = (Engine::ALL[seed as usize / 2 % 4], 1 + seed as usize % 11);
        let outcome = solve(&problem, &Options { alternatives: wanted, ..Options::default().engine(engine) });
        let (all, found) = (every_placement(&problem), outcome.alternatives.unwrap_or_default());
        let context = format!("{objective} {seed} by {engine}");
        assert_eq!(found.ranked.len(), wanted.min(all.len()), "{context}");
        for (rank, alternative) in found.ranked.iter().enumerate() {
            assert!(same(alternative.value, all[rank].0), "{context}");
            assert!(
                all.iter()
                    .any(|(value, sites)| *sites == alternative.sites && same(*value, alternative.value)),
                "{context}"
            );
            assert!(
                found.ranked[..rank].iter().all(|earlier| earlier.sites != alternative.sites),
                "{context}"
            );
        }
        let optimal: Vec<_> = all.iter().filter(|(value, _)| same(*value, all[0].0)).collect();
        assert_eq!(
            found.optimal_count,
            Some(optimal.len()).filter(|count| (1..=wanted).contains(count)),
            "{context}"
        );
        if found.optimal_count.is_some() {
            let common: Vec<u32> = all[0]
                .1
                .iter()
                .copied()
                .filter(|site| optimal.iter().all(|best| best.1.contains(site)))
                .collect();
            assert_eq!(found.common_sites, common, "{context}");
        }
    }
}

#[test]
fn the_best_placement_scores_no_shortfall_and_the_worst_its_distance() {
    for (objective, seed) in
        Objective::ALL.into_iter().flat_map(|objective| seeds(30).map(move |seed| (objective, seed)))
    {
        let capacities = objective.takes_loads() && seed % 2 == 0;
        let problem = problem(
            seed,
            Shape { most_rules: 1, capacities, planning: seed % 3 == 0, ..Shape::small(objective) },
        );
        let Some(best) = solve_with(Engine::Search, &problem).placement else { continue };
        let score = Study::new(problem.clone()).score_open(
            &Placement::of(best.sites),
            None,
            &Options::default(),
            &Watch::default(),
        );
        assert_eq!((score.shortfall(), score.broken_rules()), (Some(0.0), &[][..]), "{objective} {seed}");
        if let [(optimum, _), .., (value, sites)] = &every_placement(&problem)[..] {
            let shortfall = Study::new(problem.clone())
                .score_open(&Placement::of(sites.clone()), None, &Options::default(), &Watch::default())
                .shortfall()
                .unwrap();
            assert!(
                same(*optimum, *value)
                    || (shortfall / (optimum - value).abs() - 1.0).abs() < 1e-6
                    || shortfall.is_infinite()
            );
        }
    }
}
