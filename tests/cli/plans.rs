//! What the reports say of one plan, with the values worked out by hand.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TOWNS, corridor};

/// On a line, at 0, 4, 20 and 40. `old` serves the first two, and `mill` would add the third.
const CLINICS: &str = "\
objective: max-cover
place: 1
radius: 5
unit: km
points: {}
groups: bank
sites: [{id: old, x: 0, y: 0}, {id: mill, label: Old Mill, x: 22, y: 0}, {id: far, x: 40, y: 0}]
demand: {file: homes.csv, columns: {weight: population, label: name}}
existing: [old]
";
const HOMES: &str = "id,x,y,population,name,bank\na,0,0,1000,Quay,west\nb,4,0,3000,Hill,west\n\
                     c,20,0,5000,Ford,east\nd,40,0,1000,Moor,east\n";
const SENTENCE: &str =
    "1 new site brings 5,000 more people within 5 km: 90%, up from 40%; no plan does better";

/// Two depots with room for 6 each, and loads of 8 and 2.
const DEPOTS: &str = "\
objective: median
points: {}
sites: [{id: a, x: 0, y: 0, capacity: 6}, {id: b, x: 10, y: 0, capacity: 6}]
demand: [{id: big, x: 1, y: 0, weight: 8}, {id: small, x: 10, y: 0, weight: 2}]
split: true
";

#[test]
fn every_format_says_what_the_plan_buys() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{CLINICS}then: median\n")), ("homes.csv", HOMES)]);
    sandbox.run("solve a.yaml --assignments").exits(0).says(SENTENCE).says("Old Mill").says("Moor");
    assert_eq!(sandbox.columns("results/results.csv", "engine answered_by message"), ["auto|search|"]);
    let figures = sandbox.columns("results/results.csv", "value then_value before worst_distance unit");
    assert_eq!(figures, ["9000|22000|4000|4|km"]);
    assert_eq!(
        sandbox.columns("results/placements.csv", "site role label"),
        ["old|existing|", "mill|new|Old Mill"]
    );
    let moor = &sandbox
        .columns("results/assignments.csv", "label site nearest_site nearest_distance before_distance")[3];
    assert_eq!(moor, "Moor||mill|18|40");
    assert_eq!(sandbox.columns("results/loads.csv", "loss_if_closed"), ["4000", "5000"]);
    let groups = sandbox
        .columns("results/groups.csv", "group weight served_weight before_served_weight mean_distance");
    assert_eq!(groups, ["east|6000|5000|0|2", "west|4000|4000|4000|3"]);
    let summary = sandbox.read("results/summary.md");
    for words in
        [SENTENCE, "| Moor | 1000 | Old Mill | 18 |", "| east | 6000 | 5000 |", "**Value before**: 4000"]
    {
        assert!(summary.contains(words), "{words} is not in {summary}");
    }
    let document: Value =
        serde_json::from_str(&sandbox.run("report results --json").exits(0).stdout).unwrap();
    let plan = &document["results"][0];
    assert_eq!(
        json!([
            plan["sentence"],
            plan["new_sites"],
            plan["before"],
            plan["groups"][0]["weight"],
            plan["labels"]
        ]),
        json!([SENTENCE, ["mill"], 4000, 6000, {"mill": "Old Mill"}])
    );
    assert_eq!(
        json!([plan["loads"][1]["loss_if_closed"], plan["assignments"][3]["nearest_site"]]),
        json!([5000, "mill"])
    );
}

#[test]
fn a_pair_in_expect_is_checked_whole() {
    let sandbox = Sandbox::with(&[("homes.csv", HOMES)]);
    for (then, status, check) in [(22000, 0, "pass"), (21000, 1, "fail")] {
        sandbox.write("a.yaml", format!("{CLINICS}then: median\nexpect: [9000, {then}]\n"));
        sandbox.run("solve a.yaml").exits(status);
        assert_eq!(
            sandbox.columns("results/results.csv", "expected check"),
            [format!("9000; {then}|{check}")]
        );
    }
}

#[test]
fn a_plan_that_is_not_proved_gives_its_bound() {
    let sandbox = Sandbox::with(&[("a.yaml", CLINICS), ("homes.csv", HOMES)]);
    sandbox.run("solve a.yaml").exits(0);
    let records = sandbox.read("results/records.jsonl").replace("\"optimal\"", "\"feasible\"");
    sandbox.write("results/records.jsonl", records.replace("\"bound\":9000", "\"bound\":9500"));
    let words =
        "up from 40%; not proved best: its weight covered is 9,000, and no plan does better than 9,500.";
    sandbox.run("report results").exits(0).says(words);
}

#[test]
fn geojson_tells_the_kinds_of_site_apart() {
    let market = TOWNS.replace("max-cover", "market-share")
        + "place: 0\ndecay: {steps: [[2000, 1]]}\nexisting: [far]\nrelocate: 1\nrivals: [{id: them, x: 0, y: 0}]\n";
    let sandbox = Sandbox::with(&[("a.yaml", &market)]);
    let words = "1 new site, with 1 closed, wins a further 44.4% of the demand: 44.4%, up from 0%";
    sandbox.run("solve a.yaml --geojson --svg --engine brute").exits(0).says(words);
    let map: Value = serde_json::from_str(&sandbox.read("results/geojson/a.geojson")).unwrap();
    let feature = |at: usize, keys: [&str; 3]| json!(keys.map(|key| &map["features"][at]["properties"][key]));
    assert_eq!(feature(0, ["id", "role", "loss_if_closed"]), json!(["west", "new", 4]));
    assert_eq!(
        [1, 2].map(|at| feature(at, ["kind", "id", "role"])),
        [json!(["closed", "far", null]), json!(["rival", "them", null])]
    );
    assert_eq!(feature(3, ["id", "share", "nearest_site"]), json!(["a", 0.5, "west"]));
    let drawing = sandbox.read("results/drawings/a.svg");
    assert!(["new site", "closed site", "rival"].iter().all(|words| drawing.contains(words)), "{drawing}");
}

#[test]
fn a_split_point_has_a_row_for_each_site() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{DEPOTS}place: 2\n"))]);
    sandbox.run("solve a.yaml --assignments --engine ilp").exits(0);
    let rounded = |table: &str, column: &str| {
        let cells = sandbox.columns(&format!("results/{table}.csv"), column);
        cells.iter().map(|cell| format!("{:.3}", cell.parse::<f64>().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(
        sandbox.columns("results/assignments.csv", "demand site nearest_site"),
        ["big|a|a", "big|b|a", "small|b|b"]
    );
    assert_eq!(rounded("assignments", "share"), ["0.750", "0.250", "1.000"]);
    assert_eq!(rounded("loads", "utilisation"), ["1.000", "0.667"]);
    assert_eq!(rounded("results", "mean_distance"), ["2.400"]);
    assert_eq!(sandbox.columns("results/loads.csv", "loss_if_closed"), ["", ""]);
}

#[test]
fn before_and_regret_keep_to_capacities() {
    let depots = "objective: median\nplace: 1\npoints: {}\nexisting: [a, b]\nsweep: {weight: [day, night, feast]}\n\
                  sites: [{id: a, x: 0, y: 0}, {id: b, x: 10, y: 0}, {id: c, x: 1, y: 0}, {id: d, x: 20, y: 0}]\n\
                  demand: homes.csv\nconstraints: [capacity: 6]\n";
    let homes = "id,x,y,day,night,feast\np,0,0,5,5,5\nq,1,0,5,0,5\nr,20,0,1,5,5\n";
    let sandbox = Sandbox::with(&[("a.yaml", depots), ("homes.csv", homes)]);
    sandbox.run("solve a.yaml --regret").exits(0).says("regret");
    // By day `q` finds `a` full and goes to `b`. At a feast two depots cannot hold all three.
    assert_eq!(
        sandbox.columns("results/results.csv", "weight value before"),
        ["day|10|55", "night|0|50", "feast|45|"]
    );
    let of_day_plan = ["a[weight=day]|10|0", "a[weight=night]|50|50", "a[weight=feast]|50|5"];
    assert_eq!(sandbox.columns("results/regret.csv", "problem value regret")[..3], of_day_plan);

    let regret = sandbox.read("results/regret.csv");
    let records = sandbox.read("results/records.jsonl");
    sandbox.write("results/records.jsonl", records.split_inclusive('\n').take(2).collect::<String>());
    sandbox.run("solve a.yaml --regret --resume").exits(0).says("kept 1 row");
    assert_eq!(sandbox.read("results/regret.csv"), regret);
}

#[test]
fn a_caption_follows_the_keys_that_change_the_value() {
    let line = "points: {}\nplace: 1\nsites: [{id: s, x: 0, y: 0, cost: 7}]\ndemand: [{id: d, x: 3, y: 0, weight: 10}]\n";
    let sandbox = Sandbox::with(&[
        ("a.yaml", &format!("objective: spread\nweighted: true\n{line}")),
        ("b.yaml", &format!("objective: median\nopening_costs: true\n{line}")),
    ]);
    sandbox
        .run("solve a.yaml")
        .exits(0)
        .says("the largest weight × distance to 30")
        .says("Worst distance:   3");
    sandbox.run("solve b.yaml").exits(0).says("a total cost of 37").says("30 for travel, 7 for opening");
}

/// The drawing in the one record of a run.
fn drawing(sandbox: &Sandbox) -> Value {
    let records = sandbox.read("results/records.jsonl");
    serde_json::from_str::<Value>(records.lines().last().unwrap()).unwrap()["detail"]["drawing"].take()
}

#[test]
fn a_sample_keeps_the_only_wall_and_the_only_point_left_out() {
    // Blocks are of 2 × 2 cells, and their samples are on the first row.
    let walled = format!("{}  .#{}\n", corridor(299), ".".repeat(298));
    let sandbox = Sandbox::with(&[("a.yaml", &(walled.replace("spread", "max-cover") + "radius: 299\n"))]);
    sandbox.run("solve a.yaml").exits(0);
    let blocks = drawing(&sandbox)["grid"]["cells"][0].as_str().unwrap().to_owned();
    assert!(blocks.starts_with("#0") && blocks.ends_with("9!"), "{blocks}");

    let points = (0..25_000).map(|at| format!("p{at},{},0\n", if at == 7 { 900 } else { at % 100 }));
    sandbox.write("many.csv", format!("id,x,y\n{}", points.collect::<String>()));
    let cover = "objective: max-cover\nplace: 1\nradius: 100\npoints: {}\nsites: [{id: s, x: 0, y: 0}]\n";
    sandbox.write("a.yaml", format!("{cover}demand: many.csv\n"));
    sandbox.run("solve a.yaml").exits(0);
    let map = &drawing(&sandbox)["map"];
    let last = map["demand"].as_array().unwrap().len() - 1;
    assert!(last < 10_000);
    assert_eq!(json!([map["points"]["names"][last], map["demand"][last][2]]), json!(["p7", "left-out"]));
}

#[test]
fn a_sweep_chart_owns_up_to_what_it_leaves_out() {
    let sweep = |radii: usize| {
        TOWNS.replace(
            "radius: 2000\n",
            &format!("unit: m\nsweep: {{place: [1, 2], radius: {{from: 1, to: {radii}}}}}\n"),
        )
    };
    let sandbox = Sandbox::with(&[("a.yaml", &sweep(13)), ("b.yaml", &sweep(30))]);
    sandbox.run("solve a.yaml").exits(0);
    let page = sandbox.read("results/report.html");
    assert!(
        page.contains(">radius 13<") && page.contains("all demand: 9") && !page.contains("only in the table")
    );
    sandbox.run("solve b.yaml").exits(0);
    assert!(sandbox.read("results/report.html").contains("12 of the 60 settings are only in the table"));
}

#[test]
fn a_sweep_chart_names_its_weights_and_its_unit() {
    let sweep = CLINICS.replace("radius: 5", "sweep: {radius: [1, 5]}");
    let sandbox = Sandbox::with(&[("a.yaml", &sweep), ("homes.csv", HOMES)]);
    sandbox.run("solve a.yaml --svg").exits(0);
    let chart = sandbox.read("results/charts/a.sweep.svg");
    assert!(chart.contains(">people covered<") && chart.contains(">radius (km)<"), "{chart}");
}

#[test]
fn a_drawing_labels_many_sites_and_keeps_the_ends_of_long_names() {
    let site =
        |at: usize| format!("  - {{id: Community Health Centre {at}, x: {}, y: {}}}\n", at % 2, at / 2);
    let sites: String = (0..20).map(site).collect();
    let sandbox = Sandbox::with(&[(
        "a.yaml",
        &format!("objective: disperse\nplace: 20\npoints: {{}}\nsites:\n{sites}"),
    )]);
    sandbox.run("solve a.yaml --svg").exits(0);
    let drawing = sandbox.read("results/drawings/a.svg");
    assert!(drawing.contains("Community…h Centre 0<") && drawing.contains(" Centre 18<"), "{drawing}");
}
