//! Where a sentence, a figure or a chart could mislead, with the true values worked out by hand.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TOWNS};

/// No site is within 5 of the island, which has a third of the people.
const ISLAND: &str = "\
place: 1
radius: 5
unreachable: skip
unit: km
points: {}
groups: side
sites: [{id: quay, x: 0, y: 0}, {id: hill, x: 9, y: 0}]
demand: {file: homes.csv, columns: {weight: people}}
";
const HOMES: &str = "id,x,y,people,side\nisland,-50,0,100,sea\na,1,0,150,land\nb,3,0,50,land\n";

/// The `detail` of the last record of a run.
fn detail(sandbox: &Sandbox) -> Value {
    let records = sandbox.read("results/records.jsonl");
    serde_json::from_str::<Value>(records.lines().last().unwrap()).unwrap()["detail"].take()
}

/// One site at 0 on a line, and demand at these places with these weights.
fn line(keys: &str, demand: &[(f64, f64)]) -> Sandbox {
    let point =
        |(at, (x, weight)): (usize, &(f64, f64))| format!("{{id: d{at}, x: {x}, y: 0, weight: {weight}}}");
    let demand = demand.iter().enumerate().map(point).collect::<Vec<_>>().join(", ");
    let sites = if keys.contains("sites:") { "" } else { "place: 1\nsites: [{id: s, x: 0, y: 0}]\n" };
    Sandbox::with(&[("a.yaml", &format!("{keys}\nunit: km\npoints: {{}}\n{sites}demand: [{demand}]\n"))])
}

#[test]
fn skipped_demand_is_part_of_every_share_and_is_shown_as_left_out() {
    for (objective, sentence) in [
        ("max-cover", "1 site brings 200 people within 5 km: 66.7% of all;"),
        ("set-cover", "1 site brings 200 people within 5 km: 66.7% of all;"),
        ("spread", "1 site brings 66.7% of the demand within 3 km;"),
        ("median", "1 site brings the mean trip to 1.5 km, serving 66.7% of the demand;"),
        ("median\npenalty: 9", "1 site serves 66.7% of the demand at a total cost of 300,"),
        (
            "market-share\nrivals: [{id: r, x: 99, y: 0}]\ndecay: {steps: [[5, 1]]}",
            "1 site wins 200 people: 66.7% of all;",
        ),
    ] {
        let sandbox =
            Sandbox::with(&[("a.yaml", &format!("objective: {objective}\n{ISLAND}")), ("homes.csv", HOMES)]);
        sandbox.run("solve a.yaml --assignments").exits(0).says(sentence).says("66.7% (2 of 3)");
        let assignments = sandbox.columns("results/assignments.csv", "demand site nearest_distance");
        assert_eq!(assignments, ["island||50", "a|quay|1", "b|quay|3"]);
        assert_eq!(
            sandbox.columns("results/groups.csv", "group weight served_weight"),
            ["land|200|200", "sea|100|0"]
        );
        let summary = sandbox.read("results/summary.md");
        assert!(
            summary.contains("| island | 100 | quay | 50 |") && summary.contains("left out 1 unreachable"),
            "{summary}"
        );
        assert_eq!(detail(&sandbox)["drawing"]["map"]["demand"][2][2], "left-out");
    }
}

#[test]
fn a_score_counts_the_skipped_too() {
    let sandbox = Sandbox::with(&[
        ("a.yaml", &format!("objective: median\n{ISLAND}")),
        ("homes.csv", &format!("{HOMES}c,5,0,100,land\n")),
    ]);
    let ran = sandbox
        .run("score a.yaml --sites hill")
        .exits(0)
        .says("they serve 1 of 4 points and 25% of the weight");
    ran.says("left out 1 unreachable demand point, of weight 100");
}

#[test]
fn a_record_with_no_figures_claims_only_its_value() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{TOWNS}place: 1\n"))]);
    sandbox.run("solve a.yaml").exits(0);
    let records = sandbox.read("results/records.jsonl").replacen("\"served\":", "\"lost\":", 1);
    sandbox.write("results/records.jsonl", records);
    sandbox.run("report results").exits(0).says("1 site brings the weight covered to 8;");
}

#[test]
fn new_sites_get_no_credit_for_what_the_existing_ones_do() {
    let keys = "objective: max-cover\nradius: 2\nplace: 1\nexisting: [old]\nsites: [{id: old, x: 0, y: 0}, {id: new, x: 9, y: 0}]";
    line(keys, &[(1.0, 6.0), (5.0, 4.0)])
        .run("solve a.yaml")
        .exits(0)
        .says("1 new site brings no more of the demand within 2 km: 60%, as before");
    let sandbox = line(keys, &[(1.0, 6.0), (9.0, 4.0)]);
    sandbox.run("solve a.yaml").exits(0);
    // As when a limit comes before the figures of the existing sites.
    let records = sandbox.read("results/records.jsonl").replacen("\"before\":6,\"served\":", "\"lost\":", 1);
    sandbox.write("results/records.jsonl", records);
    sandbox
        .run("report results")
        .exits(0)
        .says("With the existing sites, 1 new site brings a weight of 10 within 2 km");
}

#[test]
fn the_curve_reaches_the_share_of_the_sentence_at_the_radius() {
    let two = "place: 2\nsites: [{id: s, x: 0, y: 0}, {id: t, x: 7, y: 0}]";
    for (keys, sentence, within) in [
        ("radius: 4.01".to_owned(), "brings a weight of 9 within 4.01 km: 90% of all", 9),
        (
            "radius: 4.01\nconstraints: [capacity: 5]".to_owned(),
            "serves a weight of 5 within 4.01 km: 50% of all",
            5,
        ),
        (
            format!("radius: 4.01\ntimes: 2\n{two}"),
            "bring a weight of 4 within 4.01 km of 2 sites: 40% of all",
            4,
        ),
        (
            "radius: 4.01\ndecay: {steps: [[2, 1], [9, 0.5]]}".to_owned(),
            "brings a weight of 9 within 4.01 km: 90% of all; after decay all who are in reach count as 7;",
            9,
        ),
        ("radius: 4.01\ndecay: {linear: 2}".to_owned(), "brings a weight of 5 within reach: 50% of all", 5),
    ] {
        let sandbox =
            line(&format!("objective: max-cover\n{keys}"), &[(1.0, 5.0), (4.005, 4.0), (900.0, 1.0)]);
        sandbox.run("solve a.yaml").exits(0).says(sentence);
        let detail = detail(&sandbox);
        let rise = detail["curve"].as_array().unwrap().iter().rfind(|rise| rise[0].as_f64().unwrap() <= 4.01);
        assert_eq!(rise.unwrap()[1], within, "{keys}");
    }
}

#[test]
fn the_worst_distance_is_that_of_the_farthest_point_and_a_guarantee_is_never_rounded_past() {
    for (objective, longest) in [("median", "3"), ("spread", "10.44")] {
        let sandbox = line(&format!("objective: {objective}"), &[(3.0, 2.0), (10.44, 0.0)]);
        sandbox.run("solve a.yaml --assignments").exits(0);
        assert_eq!(sandbox.columns("results/results.csv", "worst_distance"), [longest]);
        assert_eq!(sandbox.columns("results/loads.csv", "farthest"), [longest]);
    }
    line("objective: spread", &[(10.44, 1.0)]).run("solve a.yaml").exits(0).says("all demand within 10.5 km");
    let apart =
        "objective: disperse\nplace: 2\npoints: {}\nsites: [{id: a, x: 0, y: 0}, {id: b, x: 10.46, y: 0}]\n";
    Sandbox::with(&[("a.yaml", apart)])
        .run("solve a.yaml")
        .exits(0)
        .says("at least a distance of 10.4 apart");
}

/// The number in the attribute `name` of an SVG element.
fn attribute(element: &str, name: &str) -> f64 {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap().parse().unwrap()
}

#[test]
fn a_sweep_over_two_keys_keeps_gains_and_values_to_their_own_line() {
    let keys = "objective: max-cover\nsweep: {place: [1, 2], radius: [1, 2]}\nsites: [{id: s, x: 0, y: 0}, {id: t, x: 9, y: 0}]";
    let sandbox = line(keys, &[(1.0, 60.0), (2.0, 6.0), (10.0, 20.0), (11.0, 1.0), (5.0, 13.0)]);
    sandbox.run("solve a.yaml --svg").exits(0);
    let rows = sandbox.columns("results/results.csv", "place radius value gain");
    assert_eq!(rows, ["1|1|60|", "1|2|66|", "2|1|80|20", "2|2|87|21"]);
    // The dots come line by line. Each value is nearer to its own than to any other.
    let chart = sandbox.read("results/charts/a.sweep.svg");
    let elements = || chart.split('<');
    let centres =
        elements().filter_map(|one| one.strip_prefix("path d=\"M")?.split_once("m-5 0a")?.0.split_once(' '));
    let dots = centres.map(|(x, y)| [x, y].map(|at| at.parse().unwrap()));
    let dots: Vec<([f64; 2], &str)> = dots.zip(["60", "80", "66", "87"]).collect();
    let labels: Vec<&str> = elements().filter(|one| one.contains("paint-order")).collect();
    assert_eq!(labels.len(), 4, "{chart}");
    for label in labels {
        let away = |[x, y]: [f64; 2]| (x - attribute(label, "x")).hypot(y - attribute(label, "y") + 4.0);
        let nearest = dots.iter().min_by(|one, other| away(one.0).total_cmp(&away(other.0))).unwrap();
        assert!(label.ends_with(&format!(">{}", nearest.1)), "{label}");
    }
}

#[test]
fn bars_count_each_part_of_a_split_point_at_its_own_distance() {
    let depots = "objective: median\nplace: 2\nsplit: true\nconstraints: [capacity: 6]\nsites: [a, b]\n\
                  demand: [{id: big, weight: 8}]\nmatrix: {pairs: [[a, big, 0], [b, big, 1]]}\n";
    let sandbox = Sandbox::with(&[("a.yaml", depots)]);
    sandbox.run("solve a.yaml").exits(0);
    assert_eq!(
        detail(&sandbox)["drawing"]["bars"][1]["bars"],
        json!([{"label": "0", "length": 6, "adverse": false}, {"label": "1", "length": 2, "adverse": false}])
    );
}

#[test]
fn a_trace_draws_nothing_that_is_beyond_its_axis() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{TOWNS}place: 1\n"))]);
    sandbox.run("solve a.yaml --trace").exits(0);
    let chart = |early: Value| {
        let records = sandbox.read("results/records.jsonl");
        let (heading, row) = records.split_once('\n').unwrap();
        let mut row: Value = serde_json::from_str(row).unwrap();
        (row["detail"]["trace"], row["result"]["seconds"]) = (json!([early, [0.1, 8, 8]]), json!(0.5));
        sandbox.write("results/records.jsonl", format!("{heading}\n{row}\n"));
        sandbox.run("report results --svg").exits(0);
        let chart = sandbox.read("results/charts/a.trace.svg");
        chart
            .split('<')
            .filter(|element| element.contains("stroke-width=\"2\""))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let lines = chart(json!([0.001, null, null]));
    assert!(lines.len() >= 2, "{lines:?}");
    // The lines after these are of the gap, which has an axis of its own.
    assert_eq!(chart(json!([0.001, 1, 900]))[..2], lines[..2]);
}

#[test]
fn warnings_reach_the_summary_and_a_score() {
    let warning = "reaches everything";
    for (keys, subject) in [("radius: 5000", "a"), ("sweep: {radius: [2, 5000]}", "a\\[radius=5000\\]")] {
        let sandbox = line(&format!("objective: max-cover\n{keys}"), &[(1.0, 1.0), (3.0, 1.0)]);
        sandbox.run("solve a.yaml").exits(0).says(warning);
        let summary = sandbox.read("results/summary.md");
        assert!(
            summary.contains(&format!("- **warning** {subject}: \\`radius: 5000\\` {warning}")),
            "{summary}"
        );
        sandbox.run("score a.yaml --sites s").exits(0).says(warning);
    }
}

#[test]
fn a_plan_that_betters_an_unproved_one_has_no_regret_to_show() {
    let sandbox =
        Sandbox::with(&[("a.yaml", &TOWNS.replace("radius: 2000", "place: 1\nsweep: {radius: [9, 2000]}"))]);
    sandbox.run("solve a.yaml --regret").exits(0);
    let records =
        sandbox.read("results/records.jsonl").replace("\"optimal\",\"value\":8", "\"feasible\",\"value\":1");
    sandbox.write("results/records.jsonl", records);
    sandbox.run("report results").exits(0);
    assert_eq!(sandbox.columns("results/regret.csv", "plan value regret")[1], "a[radius=9]|8|-7");
}
