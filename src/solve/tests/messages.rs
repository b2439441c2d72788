//! What a solve says about itself.

use super::solve_with;
use crate::input::radius_warning;
use crate::model::{Engine, Problem, Status};
use crate::solve::{Options, solve};

pub fn why_infeasible(yaml: &str) -> String {
    let outcome = solve_with(Engine::Auto, &Problem::from_yaml(yaml).unwrap());
    assert_eq!(outcome.status, Status::Infeasible);
    outcome.message
}

#[test]
fn each_kind_of_infeasibility_is_named_with_its_repair() {
    assert_eq!(
        why_infeasible("{objective: spread, place: 3, grid: {rows: [S.S]}}"),
        "`place: 3` asks for more sites than the 2 there are; the nearest repair is `place: 2`"
    );
    assert_eq!(
        why_infeasible("{objective: set-cover, radius: 2, grid: {rows: [S....]}}"),
        "2 demand points are out of reach of every site at `radius: 2`: r1c4, r1c5; the nearest repair is `radius: 4`"
    );
    assert_eq!(
        why_infeasible("{objective: median, place: 1, grid: {rows: [S1S1S]}}"),
        "the demand lies in 3 pieces with no path between them, and each needs a site, but `place` is 1; \
         the smallest holds r1c5; the nearest repair is `place: 3`"
    );
    assert_eq!(
        why_infeasible(
            "{objective: set-cover, radius: 1, grid: {rows: [.S..S..S.]}, constraints: [{spacing: 2}, {budget: 2}]}"
        ),
        "`budget: 2` and `radius: 1` cannot hold together while all demand is served; \
         the nearest repair is `budget: 3`, or else `radius: 3`"
    );
}

#[test]
fn a_radius_in_the_wrong_unit_is_warned_of() {
    let warning = |radius: &str| {
        let yaml = format!("{{objective: max-cover, place: 1, radius: {radius}, grid: {{rows: [S...]}}}}");
        radius_warning(&Problem::from_yaml(&yaml).unwrap())
    };
    assert_eq!(warning("2"), None);
    assert_eq!(
        warning("0.5").unwrap(),
        "`radius: 0.5` reaches only the demand at a site's own place: the shortest other distance is 1; check its unit"
    );
    assert_eq!(
        warning("3000").unwrap(),
        "`radius: 3000` reaches everything: the longest distance is 3; check its unit"
    );
}

#[test]
fn engines_decline_what_is_too_large_for_them() {
    let yaml = format!("{{objective: median, place: 30, grid: {{rows: [{}]}}}}", "S".repeat(600));
    let problem = Problem::from_yaml(&yaml).unwrap();
    let enumerated = solve_with(Engine::Brute, &problem);
    assert!(enumerated.status == Status::Unknown && enumerated.message.contains("too many to enumerate"));
    let cramped = solve(&problem, &Options { memory: 1 << 20, ..Options::default().engine(Engine::Ilp) });
    assert!(cramped.status == Status::Unknown && cramped.message.contains("memory limit of 1 MB"));
}

#[test]
fn an_outcome_gives_its_assignments_and_loads() {
    let yaml =
        "{objective: max-cover, place: 2, radius: 2, grid: {rows: [S.S......]}, constraints: [{capacity: 5}],
        demand: [{id: r1c2, weight: 4}, {id: r1c4, weight: 3, load: 2}, {id: r1c9, weight: 7}]}";
    let outcome = solve_with(Engine::Search, &Problem::from_yaml(yaml).unwrap());
    let assigned =
        outcome.assignments().into_iter().map(|one| (one.demand, one.site, one.distance, one.weight));
    let served =
        |demand: &str, site: &str, weight| (demand.to_owned(), Some(site.to_owned()), Some(1.0), weight);
    assert_eq!(
        assigned.collect::<Vec<_>>(),
        [served("r1c2", "r1c1", 4.0), served("r1c4", "r1c3", 3.0), ("r1c9".to_owned(), None, None, 7.0)]
    );
    let loads = outcome.loads();
    let loads =
        loads.iter().map(|one| (&one.site[..], one.points, one.weight, one.load, one.capacity, one.farthest));
    assert_eq!(
        loads.collect::<Vec<_>>(),
        [("r1c1", 1, 4.0, 4.0, Some(5.0), Some(1.0)), ("r1c3", 1, 3.0, 2.0, Some(5.0), Some(1.0))]
    );
}

#[test]
fn reasons_come_with_their_numbers() {
    let road = "graph: {edges: [[a, b], [b, c], [c, d], [d, e]]}";
    let why = |keys: &str| why_infeasible(&format!("{{{road}, {keys}}}"));
    let loads = "objective: median, demand: [{id: a, weight: 6}, {id: b, weight: 6}, {id: c, weight: 5}]";
    assert_eq!(
        why(&format!("{loads}, place: 3, constraints: [{{capacity: 5}}]")),
        "a has a load of 6, and the largest capacity of a site in its reach is 5; also too large: b; \
         `split: true` lets several sites share a point"
    );
    assert_eq!(
        why(&format!("{loads}, place: 1, existing: e, constraints: [{{capacity: 8}}]")),
        "the total load is 17, but the room in 2 sites is at most 16; the nearest repair is `place: 2`"
    );
    assert_eq!(
        why(&format!("{loads}, place: 3, constraints: [{{min_load: 6}}]")),
        "the total load is 17, but the `min_load` of 3 sites comes to at least 18; the nearest repair is `place: 2`"
    );
    assert_eq!(
        why("objective: median, place: 2, sites: [{id: a, tags: {side: west}}, {id: e, tags: {side: east}}],
            constraints: [{per: side, at_least: 1}, {forbid: e}]"),
        "`per: side` asks for 1 site in each, but east has no site that `forbid` allows"
    );
    assert_eq!(
        why("objective: set-cover, radius: 1, share: 0.9, place: {at_most: 1}"),
        "`share: 0.9` is out of reach: under `place: {at_most: 1}`, at most 60% of the weight is covered; \
         the nearest repair is `share: 0.6`, or else `place: 2`"
    );
    assert_eq!(
        why("objective: set-cover, radius: 1, share: 0.5, sites: [a]"),
        "`share: 0.5` is out of reach: even with every site open, at most 40% of the weight is covered; \
         the nearest repair is `share: 0.4`, or else `radius: 2`"
    );
    assert_eq!(
        why("objective: median, place: 1, constraints: [{cover: 0.9, within: 1}]"),
        "`{cover: 0.9, within: 1}` is out of reach: under `place: 1`, at most 60% of the weight has a site so near; \
         the nearest repair is `place: 2`"
    );
    assert_eq!(
        why("objective: median, place: 1, existing: a, constraints: [{forbid: a}]"),
        "`forbid: [a]` and `existing: [a]` cannot hold together"
    );
    assert_eq!(
        why_infeasible(
            "{objective: median, place: 1, graph: {edges: [[a, b], [b, c], [x, y]], directed: true}}"
        ),
        "the demand lies in 2 pieces that no one site reaches, and each needs a site, but `place` is 1; the smallest \
         holds x, y, and `keep: largest` in `graph` drops all but the largest; the nearest repair is `place: 2`"
    );
}

#[test]
fn a_score_says_by_how_much_a_plan_falls_short() {
    let score = |keys: &str, sites: &[&str]| {
        let yaml = format!("{{objective: median, graph: {{edges: [[a, b], [b, c], [c, d]]}}, {keys}}}");
        crate::score(&Problem::from_yaml(&yaml).unwrap(), sites, &Options::default()).unwrap()
    };
    let lack = |keys: &str, sites: &[&str]| score(keys, sites).own.lack.unwrap();
    assert_eq!(
        lack("place: 1, radius: 2", &["a"]),
        "they serve 3 of 4 points and 75% of the weight, at a value of 3; all would need `radius: 3`, not 2"
    );
    assert_eq!(
        lack("place: 2, constraints: [{capacity: 3}]", &["a"]),
        "they can carry a load of at most 3 out of 4, which leaves 1"
    );
    assert_eq!(
        lack("place: 1, constraints: [{min_load: 3}]", &["a", "b"]),
        "a load of 4 cannot give each of them its `min_load`"
    );
    let beside = score("place: 1, existing: a, then: cost", &["b"]);
    assert_eq!((beside.value(), beside.then_value(), beside.shortfall()), (Some(3.0), Some(1.0), Some(1.0)));
}
