//! Existing sites, rules on columns, money, decay, rivals, ties and their sweeps.

use super::*;
use crate::input::{describe, setting_suffix};
use crate::model::{Decay, Expect, Objective, Rule, Status, Then};

const ROAD: &str = "graph: {edges: [[a, b], [b, c], [c, d], [d, e]]}";
const SITES: &[u8] =
    b"id;cost;district;staff;name\na;4;west;1,5;Alder\nb;5;west;2;\nc;6;;3;Cedar\ne;7;east;;Elm\n";

fn on_the_road(keys: &str) -> String {
    format!("{ROAD}\nsites: sites.csv\n{keys}\n")
}

#[test]
fn place_counts_the_new_sites_and_existing_ones_are_free() {
    let value =
        |keys: &str| value(&on_the_road(&format!("objective: median\n{keys}")), &[("sites.csv", SITES)]);
    assert_eq!(value("existing: a\nplace: 0"), Some(10.0));
    assert_eq!(value("existing: [a]\nplace: 1"), Some(4.0));
    assert_eq!(value("existing: [a]\nplace: 0\nrelocate: 1"), Some(6.0));
    assert_eq!(value("existing: {where: {district: west}}\nopening_costs: true"), Some(6.0));
    assert_eq!(value("existing: [a, b]\nplace: 1\nconstraints: [{spacing: 3}]"), Some(2.0));
    assert_eq!(value("existing: [a, b]\nplace: 1\nconstraints: [{spacing: 4}]"), None);
    assert_eq!(value("existing: [a]\nplace: 0\nconstraints: [{sum: cost, at_most: 0}]"), Some(10.0));
    assert_eq!(value("existing: [a]\nplace: 0\nconstraints: [{forbid: a}]"), None);
    assert_eq!(value("existing: [a]\nplace: 0\nrelocate: 1\nconstraints: [{forbid: [a, c]}]"), Some(7.0));
    assert_eq!(value("existing: null\nplace: 1"), Some(6.0));
}

#[test]
fn rules_name_columns() {
    let rules = "constraints: [{per: District, at_most: 1}, {sum: staff, at_least: 3}, {among: {where: {staff: {above: 1.7}}}, at_most: 1}]";
    let loaded = loaded(&on_the_road(&median(rules)), &[("sites.csv", SITES)]);
    let per = |group: &str, sites: &[u32]| Rule::Per {
        column: "District".into(),
        group: group.into(),
        sites: sites.into(),
        at_least: None,
        at_most: Some(1),
    };
    let terms = vec![(0, 1.5), (1, 2.0), (2, 3.0)];
    let sum = Rule::Sum { column: Some("staff".into()), terms, at_least: Some(3.0), at_most: None };
    let among = Rule::Among { sites: vec![1, 2], at_least: None, at_most: Some(1) };
    assert_eq!(loaded.problems[0].rules, [per("west", &[0, 1]), per("east", &[3]), sum, among]);
    let facts = describe(&loaded);
    assert!(
        facts.contains("{per: District, at_most: 1} for west, east\n")
            && facts.contains("passed over: `name`\n"),
        "{facts}"
    );
}

#[test]
fn a_table_takes_columns_from_the_points_file() {
    let points: &[u8] = b"id,x,y,kind\np,0,0,shop\nq,3,0,school\nr,9,0,shop\n";
    let yaml = "objective: median\nplace: 0\npoints: {file: p.csv}\nsites: [r, q]\nexisting: {where: {kind: shop}}\ngroups: kind";
    let problem = problem(yaml, &[("p.csv", points)]);
    assert_eq!(problem.existing, [0]);
    assert_eq!(
        [0, 1, 2].map(|row| problem.instance.demand.groups.of(row).unwrap()),
        ["shop", "school", "shop"]
    );
}

#[test]
fn labels_are_read_on_request() {
    let labels = |sites: &str| {
        problem(&median(&format!("{ROAD}\nsites: {sites}")), &[("s.csv", SITES)])
            .instance
            .sites
            .labels
            .clone()
    };
    assert_eq!(labels("{file: s.csv, columns: {label: name}}"), ["Alder", "", "Cedar", "Elm"]);
    assert_eq!(labels("[a, {id: b, label: Birch, at: c}]"), ["", "Birch"]);
    assert_eq!(labels("s.csv"), [""; 0]);
}

#[test]
fn travel_is_priced_and_demand_may_be_given_up() {
    let value = |keys: &str| value(&median(&format!("{ROAD}\nsites: [a]\n{keys}")), &[]);
    assert_eq!(value("rate: 0.5"), Some(5.0));
    assert_eq!(value("rate: 2\npenalty: 5"), Some(16.0));
    assert_eq!(value("penalty: 5\nradius: 1"), Some(16.0));
    assert_eq!(value("penalty: 0.5\nconstraints: [{min_load: 3}]"), Some(4.0));
    assert_eq!(value("penalty: 9\nsplit: true\nconstraints: [{capacity: 2.5}]"), Some(24.5));
}

#[test]
fn each_decay_has_its_factor() {
    let value = |decay: &str| {
        value(&format!("objective: max-cover\nplace: 1\n{ROAD}\nsites: [a]\ndecay: {decay}"), &[])
    };
    assert_eq!(value("{linear: 2}"), Some(1.5));
    assert_eq!(value("{power: 2}\nradius: 2"), Some(2.25));
    assert_eq!(value("{exponential: 1}\nradius: 1"), Some(1.0 + (-1.0_f64).exp()));
    assert_eq!(value("{steps: [[1, 1], [3, 0.25]]}"), Some(2.5));
}

#[test]
fn rivals_stand_in_every_space() {
    let won = |space: &str| value(&format!("objective: huff\nplace: 1\ndecay: {{power: 1}}\n{space}"), &[]);
    let tables = "sites: [a]\ndemand: [{id: c, weight: 12}]\nrivals: [{id: mall, at: d, attraction: 1.5}]";
    assert_eq!(won(&format!("{ROAD}\n{tables}")), Some(3.0));
    assert_eq!(
        won("grid: {rows: [S...]}\ndemand: [{id: r1c3, weight: 12}]\nrivals: [{id: r1c4, attraction: 1.5}]"),
        Some(3.0)
    );
    let plane = "points: {}\nsites: [{id: a, x: 0, y: 0}]\ndemand: [{id: c, x: 2, y: 0, weight: 12}]";
    assert_eq!(won(&format!("{plane}\nrivals: [{{id: mall, x: 5, y: 0, attraction: 4.5}}]")), Some(3.0));
    assert_eq!(won(&format!("{plane}\nradius: 2\nrivals: [{{id: mall, x: 5, y: 0}}]")), Some(12.0));
    // The rival's place would be the better candidate.
    let matrix = "matrix: {pairs: [[a, c, 2], [d, c, 1]]}\ndemand: [{id: c, weight: 12}]";
    assert_eq!(won(&format!("{matrix}\nrivals: [{{id: mall, at: d, attraction: 1.5}}]")), Some(3.0));
}

#[test]
fn budgets_and_weights_are_swept() {
    let people: &[u8] = b"id,now,later,load\na,5,1,2\nd,1,7,\nz,1,2,\n";
    let yaml =
        "objective: median\ngraph: {edges: [[a, d], [y, z]]}\nsites: [a, d]\ndemand: p.csv\nunreachable: skip
constraints: [{budget: 9}]\nsweep: {budget: [1, 2], weight: [now, later]}";
    let loaded = loaded(yaml, &[("p.csv", people)]);
    assert_eq!(loaded.warnings, [""; 0]);
    let suffixes: Vec<String> =
        loaded.problems.iter().map(|problem| setting_suffix(&problem.setting)).collect();
    assert_eq!(suffixes[..3], ["[budget=1,weight=now]", "[budget=1,weight=later]", "[budget=2,weight=now]"]);
    let later = &loaded.problems[1];
    assert_eq!((weights(later), &later.rules[..]), (vec![1.0, 7.0], &[Rule::Budget(1.0)][..]));
    assert_eq!(later.instance.demand.load.values(), [2.0, 7.0]);
    assert_eq!(later.skipped.map(|skipped| skipped.weight), Some(2.0));
    assert!(later.instance.has_distances_of(&loaded.problems[0].instance));
}

#[test]
fn expect_may_be_a_pair() {
    let problem = problem(&median(&format!("{ROAD}\nthen: cost\nexpect: [6, 1]")), &[]);
    assert_eq!((problem.then, problem.expect), (Some(Then::Cost), Some(Expect::Pair(6.0, 1.0))));
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for (objective, keys, phrase) in [
        ("disperse", "existing: [a]", "`existing` has no meaning for `disperse`"),
        ("median", "relocate: 1", "`relocate` needs `existing`"),
        ("median", "existing: [q]", "in `existing`, `q` is not a site"),
        ("median", "existing: {district: west}", "unknown key `district` in `existing`"),
        ("median", "existing: {where: {ward: 1}}", "`where` names `ward`, which is no column"),
        ("median", "constraints: [{per: distrct, at_most: 1}]", "did you mean `district`"),
        ("median", "constraints: [{per: district}]", "`per` needs `at_least`"),
        (
            "median",
            "constraints: [{sum: district, at_most: 1}]",
            "line 2: the column `district` must be a number",
        ),
        ("median", "constraints: [{cover: 0.5}]", "`cover` needs `within`"),
        ("median", "constraints: [{cover: 90, within: 1}]", "`cover` must be"),
        ("median", "constraints: [{budget: 1, within: 1}]", "`within` goes with `cover`"),
        (
            "contain",
            "sources: d\nconstraints: [{cover: 1, within: 1}]",
            "`cover` has no meaning for `contain`",
        ),
        ("disperse", "constraints: [{min_load: 1}]", "`min_load` has no meaning for `disperse`"),
        ("max-cover", "radius: 1\ntimes: 2\nconstraints: [{min_load: 1}]", "does not go with a `min_load`"),
        ("max-cover", "times: 2\ndecay: {power: 1}", "does not go with `decay`"),
        ("max-cover", "decay: {linear: 0}", "`linear` must be above 0"),
        ("max-cover", "decay: {linear: 1, power: 2}", "has both `linear` and `power`"),
        ("max-cover", "decay: {steps: [[1, 0.5], [2, 1]]}", "the factors may not rise"),
        ("max-cover", "decay: {steps: [[2, 1], [1, 1]]}", "the distances must rise"),
        ("max-cover", "decay: {steps: [5, 1]}", "pairs of a distance and a factor"),
        ("median", "decay: {power: 1}", "`decay` has no meaning for `median`"),
        ("spread", "rate: 2", "`rate` has no meaning for `spread`"),
        ("spread", "penalty: 2", "`penalty` has no meaning for `spread`"),
        ("huff", "", "`market-share` needs `decay`"),
        (
            "huff",
            "decay: {power: 1}\nconstraints: [{capacity: 3}]",
            "`capacity` has no meaning for `market-share`",
        ),
        ("huff", "decay: {power: 1}\nsplit: true", "`split` has no meaning for `market-share`"),
        ("median", "then: median", "`then: median` has no meaning for `median`"),
        ("set-cover", "radius: 1\nthen: cost", "`then: cost` has no meaning for `set-cover`"),
        ("spread", "then: backup", "`then: backup` has no meaning for `spread`"),
        ("set-cover", "radius: 1\nshare: 0.5\nthen: median", "`then: median` does not go with `share`"),
        ("max-cover", "decay: {power: 1}\nthen: backup", "`then: backup` does not go with `decay`"),
        (
            "max-cover",
            "radius: 1\nthen: backup\nconstraints: [{capacity: 3}]",
            "does not go with a `capacity`",
        ),
        ("median", "expect: [1, 2]", "there is no `then`"),
        ("median", "groups: ward", "`groups` needs a `demand` table"),
        (
            "median",
            "demand: [a]\nsweep: {weight: [now]}",
            "`weight` names `now`, which is no column of `demand`",
        ),
        ("disperse", "sweep: {weight: [now]}", "`weight` has no meaning for `disperse`"),
    ] {
        let yaml = on_the_road(&format!("objective: {objective}\nplace: 2\n{keys}"));
        assert_refused(&yaml, &[("sites.csv", SITES)], phrase);
    }
    let roomy =
        format!("objective: huff\nplace: 1\ndecay: {{power: 1}}\n{ROAD}\nsites: [{{id: a, capacity: 3}}]");
    assert_refused(&roomy, &[], "a site's `capacity` has no meaning for `market-share`");
}

#[test]
fn likely_slips_are_warned_of() {
    let warnings = |keys: &str, sites: &[u8]| {
        loaded(&on_the_road(&median(keys)), &[("sites.csv", sites)]).warnings.join("\n")
    };
    assert_eq!(warnings("opening_costs: true", SITES), "");
    let heavy = "opening_costs: true\ndemand: [{id: d, weight: 1e6}]";
    assert!(warnings(&format!("{heavy}\nrate: 1"), SITES).contains("opening costs can hardly matter: the dearest site costs 7, and all travel to one site about 1750000; set `rate`"));
    assert_eq!(warnings(&format!("{heavy}\nrate: 1e-5"), SITES), "");
    assert!(warnings("opening_costs: true\nrate: 1e-5", SITES).contains("travel can hardly matter"));
    let lake = "radius: 2\ndemand: [{id: a, weight: 9}, {id: e, weight: 0}]";
    assert!(warnings(lake, SITES).contains("only some sites reach `e`"));
    assert_eq!(warnings(&format!("{lake}\npenalty: 1"), SITES), "");
}

#[test]
fn the_builder_states_what_a_file_does() {
    let road =
        |objective| Problem::builder(objective).edge("a", "b", 1.0).edge("b", "c", 1.0).edge("c", "d", 1.0);
    let answer = |builder: crate::ProblemBuilder| {
        let outcome = solve(&builder.build().unwrap(), &Options::default().engine(Engine::Brute));
        assert_eq!(outcome.status(), Status::Optimal);
        (outcome.value().unwrap(), outcome.then_value())
    };
    let median = road(Objective::Median).place(0).existing("a");
    assert_eq!(answer(median.clone().existing("d")).0, 2.0);
    assert_eq!(answer(median.clone().relocate(1).opening_costs().rate(2.0)).0, 9.0);
    assert_eq!(answer(median.clone().penalty(1.5)).0, 4.0);
    assert_eq!(answer(median.penalty(0.0).min_load(1.5).split()).0, 0.5);
    assert_eq!(answer(road(Objective::Disperse).place(2).cover(0.5, 0.0).then(Then::Cost)), (3.0, Some(2.0)));
    let market = road(Objective::MarketShare).place(1).decay(Decay::Steps(vec![(3.0, 1.0)])).rival("d", 1.0);
    assert_eq!(
        answer(market.site("a", 1.0).site("b", 1.0).attraction(9.0).attraction(3.0).site("c", 1.0)).0,
        3.0
    );
}
