//! What the reports say of scenarios, periods and flows, with the values worked out by hand.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Alone, `a`, `b` and `c` cost 50, 120 and 210 now, and 610, 400 and 210 later.
const LINE: &str = "\
objective: median
points: {}
sites: [{id: a, x: 0, y: 0}, {id: b, x: 10, y: 0}, {id: c, x: 20, y: 0}]
demand:
  - {id: p, x: 0, y: 0, weight: 10, tags: {later: 10}}
  - {id: q, x: 10, y: 0, weight: 1, tags: {later: 1}}
  - {id: r, x: 20, y: 0, weight: 2, tags: {later: 30}}
";
const YEARS: &str = "periods: [{name: 2027, place: 1}, {name: 2028, place: 1, weight: later}]\n";

fn first_result(sandbox: &Sandbox, arguments: &str) -> Value {
    let printed: Value = serde_json::from_str(&sandbox.run(arguments).exits(0).stdout).unwrap();
    printed["results"][0].clone()
}

#[test]
fn every_format_says_what_opens_when() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{LINE}{YEARS}"))]);
    sandbox.run("solve a.yaml").exits(0).says("2 sites, opening 1 in 2027 and 1 in 2028, bring");
    assert_eq!(sandbox.columns("results/placements.csv", "site period"), ["a|2027", "c|2028"]);
    assert_eq!(sandbox.columns("results/periods.csv", "period value spent"), ["2027|50|1", "2028|10|1"]);
    let result = first_result(&sandbox, "report results --out again --json");
    assert_eq!((&result["value"], &result["schedule"]), (&json!(60), &json!({"a": "2027", "c": "2028"})));
    assert_eq!(sandbox.read("again/periods.csv"), sandbox.read("results/periods.csv"));
}

#[test]
fn a_schedule_is_scored_from_a_list_or_a_file() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{LINE}{YEARS}"))]);
    sandbox.run("score a.yaml --sites b@2027,c@2028").exits(0).says("Value:     220").says("Shortfall: 160");
    sandbox.run("score a.yaml --sites a@2027,c@2027").exits(0).says("Breaks:");
    sandbox.run("score a.yaml --sites a@2027,c").says("say in which period `c` opens");
    sandbox.run("score a.yaml --sites a@2029").says("`2029` is not a period");
    sandbox.run("solve a.yaml").exits(0);
    sandbox.run("score a.yaml --sites results/placements.csv").exits(0).says("Value:     60");
}

#[test]
fn each_scenario_stands_beside_its_own_best() {
    let scenarios = "place: 1\nacross: regret\nscenarios: [{name: now}, {name: '=later', weight: later}]\n";
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{LINE}{scenarios}"))]);
    let result = first_result(&sandbox, "solve a.yaml --json");
    assert_eq!((&result["value"], &result["sites"]), (&json!(160), &json!(["c"])));
    assert_eq!(result["scenarios"][1]["scenario"], "=later");
    assert_eq!(
        sandbox.columns("results/scenarios.csv", "scenario value best shortfall"),
        ["now|210|50|160", "'=later|210|210|0"]
    );
}

#[test]
fn flows_and_the_parts_of_the_cost_add_up() {
    let plants = "objective: median\nplace: 1\npoints: {}\nsites: [{id: s, x: 10, y: 0, handling: 2}]\n\
                  demand: [{id: d, x: 12, y: 0, weight: 10}]\n\
                  supply: {rate: 0.5, from: [{id: P, x: 0, y: 0, capacity: 6, handling: 1}, {id: Q, x: 30, y: 0}]}\n";
    let sandbox = Sandbox::with(&[("a.yaml", plants)]);
    sandbox.run("solve a.yaml").exits(0).says("from 2 plants at a total cost of 116");
    let costs = sandbox.columns("results/results.csv", "travel_cost handling_cost supply_cost");
    assert_eq!(costs, ["20|20|76"]);
    let flows = sandbox.columns("results/flows.csv", "plant site weight distance cost");
    assert_eq!(flows, ["P|s|6|10|36", "Q|s|4|20|40"]);
}

#[test]
fn those_who_are_sent_past_their_nearest_site_are_counted() {
    let full = format!("{LINE}place: 2\nconstraints: [{{capacity: 10}}, {{forbid: [b]}}]\n")
        .replace("id: q, x: 10", "id: q, x: 9");
    let sandbox = Sandbox::with(&[("a.yaml", &full), ("b.yaml", &format!("{full}assign: nearest\n"))]);
    sandbox.run("solve a.yaml").exits(0).says("(1 of 13) goes past its nearest").says("`assign: nearest`");
    assert_eq!(sandbox.columns("results/results.csv", "value past_nearest"), ["11|1"]);
    sandbox.run("solve b.yaml").exits(0).says("infeasible");
    sandbox.write("b.yaml", format!("{full}assign: nearest\n").replace("capacity: 10", "capacity: 11"));
    sandbox.run("solve b.yaml").exits(0).says("optimal 9").says(", with nobody sent past a nearer site;");
}
