//! `equity`, `busy`, `units`, `assign`, standards of a group, trips and supply.

use super::*;
use crate::model::number::same;
use crate::model::{Aim, Status};

const ROAD: &str = "graph: {edges: [[a, b, 2], [b, c, 3]]}";
const PEOPLE: &str = "demand: [{id: a, weight: 9, tags: {side: west}}, {id: b, weight: 1, tags: {side: west}}, {id: c, weight: 2, tags: {side: east}}]";

/// The value, on which all engines must agree.
#[track_caller]
fn proved(yaml: &str, files: Files) -> Option<f64> {
    let (problem, expected) = (problem(yaml, files), value(yaml, files));
    for engine in [Engine::Search, Engine::Ilp] {
        let outcome = solve(&problem, &Options::default().engine(engine));
        let agrees =
            outcome.value.zip(expected).map_or(outcome.value == expected, |both| same(both.0, both.1));
        assert!(outcome.status.is_proof() && agrees, "{outcome:?}, not {expected:?}");
    }
    expected
}

fn on_the_road(keys: &str) -> String {
    format!("{ROAD}\n{PEOPLE}\n{keys}")
}

#[test]
fn equity_lies_between_the_mean_trip_and_the_longest() {
    let at = |aversion: f64| {
        proved(&on_the_road(&format!("objective: equity\nplace: 1\naversion: {aversion}")), &[]).unwrap()
    };
    assert!((at(1e-12) - 1.0).abs() < 1e-10);
    assert!(same(at(1.0), ((9.0 * 2_f64.exp() + 1.0 + 2.0 * 3_f64.exp()) / 12.0).ln()));
    // The powers of these would overflow.
    for aversion in [300.0, 1e6] {
        assert!(same(at(aversion), 3.0 + (2.0_f64 / 12.0).ln() / aversion));
    }
}

#[test]
fn aversion_is_that_of_the_trips_today() {
    let aim = problem(&on_the_road("objective: equity\nplace: 1\nexisting: [a]"), &[]).aim;
    assert_eq!(aim, Aim::Equity { aversion: 12.0 / 54.0, is_stated: false });
}

#[test]
fn a_share_of_spread_leaves_out_the_farthest() {
    let at = |share: f64| proved(&on_the_road(&format!("objective: spread\nplace: 1\nshare: {share}")), &[]);
    assert_eq!([0.75, 0.8, 0.9].map(at), [Some(0.0), Some(2.0), Some(3.0)]);
}

#[test]
fn units_are_rows_of_their_own() {
    let file: Files = &[("stations.csv", b"id,bays,kind\na,3,old\nb,0,new\nc,,new\n")];
    let keys =
        "objective: max-cover\nradius: 0\nbusy: 0.5\nsites: {file: stations.csv, columns: {units: bays}}";
    let with = |more: &str| on_the_road(&format!("{keys}\n{more}"));
    assert_eq!(site_ids(&problem(&with("place: 1"), file)), ["a", "a#2", "a#3", "c"]);
    for (more, expected) in [
        ("place: 3", 9.0 * 0.875),
        ("place: 2\nconstraints: [{forbid: 'a#2'}]", 5.5),
        ("place: 1\nexisting: [a]", 6.75),
        ("place: 0\nexisting: {where: {kind: old}}", 9.0 * 0.875),
        ("place: 2\nscenarios: [{name: fire, closed: a}]", 1.0),
    ] {
        assert_eq!(proved(&with(more), file), Some(expected), "{more}");
    }
    let stray = crate::score(&problem(&with("place: 1"), file), &["a#2"], &Options::default()).unwrap();
    assert_eq!(stray.broken_rules(), ["the placement has a#2 without a, the unit before it"]);
    let open = problem(&with("place: 0\nexisting: [{id: a, units: 2}, {id: annex, at: b, units: 2}]"), file);
    assert_eq!((open.existing.len(), site_ids(&open).len()), (4, 6));
}

#[test]
fn people_may_be_held_to_their_nearest_site() {
    let keys = |more: &str| {
        on_the_road(&format!(
            "objective: median\nplace: 2\nsites: [a, c]\nconstraints: [{{capacity: 9}}]\n{more}"
        ))
    };
    assert_eq!(proved(&keys("assign: any"), &[]), Some(3.0));
    let outcome = solve(&problem(&keys("assign: nearest"), &[]), &Options::default());
    assert!(
        outcome.status == Status::Infeasible && outcome.message.contains("`assign: nearest`"),
        "{outcome:?}"
    );
}

#[test]
fn a_standard_may_bind_a_group() {
    let under = |rule: &str| {
        proved(
            &on_the_road(&format!(
                "objective: median\nplace: 1\nconstraints: [{{cover: 0.8, within: 3{rule}}}]"
            )),
            &[],
        )
    };
    let rules = ["", ", where: {side: west}", ", where: {side: east}", ", per: side"];
    assert_eq!(rules.map(under), [Some(12.0), Some(12.0), Some(24.0), Some(24.0)]);
    let harsh = on_the_road("objective: median\nplace: 1\nconstraints: [{cover: 1, within: 1, per: side}]");
    let message = solve(&problem(&harsh, &[]), &Options::default()).message;
    assert!(message.starts_with("`{cover: 1, within: 1, per: side} for west` is out of reach"), "{message}");
}

#[test]
fn trips_come_long_wide_or_by_coordinates() {
    let on = |trips: &str| format!("objective: median\nplace: 1\n{ROAD}\nsites: [a]\ntrips: {trips}");
    let files: [(&str, &[u8]); 4] = [
        ("trips.csv", b"from,to,weight\na,c,5\nb,c,1.5\nc,b,2\n"),
        (
            "{file: trips.csv, columns: {from: O, to: D, weight: n}}",
            b"id,O,D,n\nx,a,c,5\ny,b,c,1.5\nz,c,b,2\n",
        ),
        ("trips.csv", b",a,b,c\na,0,,5\nb,0,0,1.5\nc,,2,0\n"),
        ("trips.csv", b"origin;b;c\na;0;5\nb;0;1,5\nc;2;0\n"),
    ];
    for (trips, bytes) in files {
        assert_eq!(proved(&on(trips), &[("trips.csv", bytes)]), Some(14.0), "{trips}");
    }
    let plane = "objective: median\nplace: 1\npoints: {}\nsites: [{id: s, x: 3, y: 4}]\ntrips: [{from_x: 0, from_y: 0, to_x: 6, to_y: 0}, {from: s, to_x: 9, to_y: 9}]";
    assert_eq!(proved(plane, &[]), Some(4.0));
    let grid =
        "objective: spread\nplace: 1\ngrid: ['...', '...']\nsites: [r2c2]\ntrips: [{from: r1c1, to: r1c3}]";
    assert_eq!(proved(grid, &[]), Some(2.0));
}

#[test]
fn a_trip_needs_a_stop_and_may_make_a_detour() {
    let roads = "graph: {edges: [[a, b, 4], [b, c, 4], [c, d, 4], [b, e, 1]]}\ntrips: [{from: a, to: d, weight: 3}, {from: b, to: c}]";
    let with = |keys: &str| proved(&format!("objective: refuel\n{roads}\n{keys}"), &[]);
    for (keys, expected) in [
        ("range: 8\nplace: 1", 1.0),
        ("range: 8\nplace: 2", 4.0),
        ("range: 99\nplace: 0", 0.0),
        ("range: 18\nplace: 1\nsites: [e]", 0.0),
        ("range: 18\nplace: 1\nsites: [e]\ndetour: 0.2", 3.0),
        ("range: 18\nplace: 1\nsites: [e]\ndetour: 0.5", 4.0),
    ] {
        assert_eq!(with(keys), Some(expected), "{keys}");
    }
}

#[test]
fn plants_supply_what_the_sites_serve() {
    let keys = "objective: median\nplace: 1\nsites: [{id: b, handling: 1}]\nsupply: {rate: 0.5, from: [{id: near, at: b, capacity: 8, handling: 1}, {id: far, at: c}]}";
    let yaml = on_the_road(keys);
    assert_eq!(proved(&yaml, &[]), Some(24.0 + 12.0 + 8.0 + 6.0));
    let flows = solve(&problem(&yaml, &[]), &Options::default()).flows();
    let flows: Vec<_> =
        flows.iter().map(|flow| (&*flow.plant, flow.weight, flow.distance, flow.cost)).collect();
    assert_eq!(flows, [("near", 8.0, 0.0, 8.0), ("far", 4.0, 3.0, 6.0)]);
    let short = solve(&problem(&yaml.replace("at: c}", "at: c, capacity: 1}"), &[]), &Options::default());
    assert_eq!(short.message, "the total weight is 12, but the plants can supply at most 9");
    let matrix = "objective: median\nplace: 1\nmatrix: {pairs: [[plant, depot, 2], [depot, shop, 5]]}\ndemand: [shop]\nsupply: {from: [plant]}";
    assert_eq!(proved(matrix, &[]), Some(7.0));
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for (keys, phrase) in [
        ("equity", "`equity` needs `aversion` since there are no `existing` sites"),
        (
            "equity\nexisting: [a]\nperiods: [{name: 1}]",
            "`equity` needs `aversion` under scenarios or periods",
        ),
        ("equity\naversion: 0", "`aversion` must be above 0"),
        ("spread\nshare: 0.5\nweighted: true", "`share` does not go with `weighted`"),
        ("max-cover\nradius: 2\nbusy: 1", "`busy` must be below 1"),
        ("max-cover\nradius: 2\nbusy: 0.1\ntimes: 2", "`busy` does not go with `times`"),
        (
            "max-cover\nradius: 2\nbusy: 0.1\nconstraints: [{capacity: 3}]",
            "`busy` does not go with a `capacity`",
        ),
        ("median\nbusy: 0.1", "`busy` has no meaning for `median`"),
        ("median\nsites: [{id: a, units: 1.5}]", "`units` must be a whole number"),
        ("median\nsites: [{id: a, units: 2}, {id: 'a#2', at: b}]", "`a#2` is the id of a site"),
        ("median\nsupply: {rate: 1}", "`supply` needs `from`"),
        ("median\nconstraints: [{budget: 1, where: {side: west}}]", "`where` goes with `cover`"),
        ("median\ntrips: [{from: a, to: b}]", "`trips` takes the place of `demand`"),
        ("spread\nsites: [{id: a, handling: 1}]", "the field `handling` has no meaning for `spread`"),
        ("refuel\nrange: 3", "`refuel` needs `trips`"),
    ] {
        assert_refused(&on_the_road(&format!("place: 1\nobjective: {keys}")), &[], phrase);
    }
    for (keys, phrase) in [
        (format!("{ROAD}\ntrips: [{{from: a}}]"), "a trip needs `to`"),
        (format!("{ROAD}\ntrips: [{{from: a, to: z}}]"), "`z` is not on any edge"),
        (
            "graph: {edges: [[a, b], [c, d]]}\ntrips: [{from: a, to: d}]".to_owned(),
            "no route for 1 trip: `a to d`",
        ),
        (
            "matrix: {pairs: [[a, b, 1]]}\ntrips: [{from: a, to: b}]".to_owned(),
            "`trips` has no meaning on a `matrix`",
        ),
    ] {
        assert_refused(&median(&keys), &[], phrase);
    }
    let skipping = median(
        "graph: {edges: [[a, b], [c, d]]}\ntrips: [{from: a, to: d}, {from: a, to: b}]\nunreachable: skip",
    );
    assert_eq!(proved(&skipping, &[]), Some(0.0));
}
