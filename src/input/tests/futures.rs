//! `scenarios`, `across` and `periods`.

use super::*;

const ROAD: &str = "graph: {edges: [[a, b, 2], [b, c, 3]]}\ndemand: people.csv";
const PEOPLE: Files = &[("people.csv", b"id,weight,later\na,9,1\nb,1,1\nc,1,7\n")];

#[test]
fn a_scenario_changes_weights_sites_and_distances() {
    // Alone, `a` costs 7, `b` 21 and `c` 48.
    for (scenario, expected) in [
        ("weight: later", 22.0),
        ("closed: a", 21.0),
        ("closed: {where: {id: a}}, chance: 3", 21.0),
        ("graph: {edges: [[a, b, 4], [b, c, 6]]}", 10.5),
    ] {
        let keys =
            format!("{ROAD}\nsites: [a, b, c]\nscenarios: [{{name: today}}, {{name: other, {scenario}}}]");
        assert_eq!(value(&median(&keys), PEOPLE), Some(expected), "{scenario}");
    }
}

#[test]
fn money_that_is_not_spent_carries_over() {
    let sites = "sites: [{id: a, cost: 1}, {id: c, cost: 3}]";
    let over = |budgets: [u8; 2]| {
        let periods =
            format!("periods: [{{name: 1, budget: {}}}, {{name: 2, budget: {}}}]", budgets[0], budgets[1]);
        value(&format!("objective: median\n{ROAD}\n{sites}\n{periods}"), PEOPLE)
    };
    assert_eq!([[2, 2], [2, 1], [4, 0], [0, 4]].map(over), [Some(9.0), Some(14.0), Some(4.0), None]);
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for (keys, phrase) in [
        ("across: worst", "`across` needs `scenarios`"),
        ("scenarios: []", "`scenarios` lists none"),
        ("scenarios: [{name: a}, {name: a}]", "two scenarios are called `a`"),
        ("scenarios: [{weight: later}]", "each scenario needs a `name`"),
        ("scenarios: [{name: a, chance: 0}]", "`chance` must be above 0"),
        ("scenarios: [{name: a, chance: 2}]\nacross: worst", "`chance` goes with `across: mean`"),
        ("scenarios: [{name: a, weight: latr}]", "did you mean `later`?"),
        ("scenarios: [{name: a, weight: [later, later]}]", "`weight` lists 2 columns"),
        ("scenarios: [{name: a, points: {round: up}}]", "the problem has no `points`"),
        ("scenarios: [{name: a, graph: {edges: [[a, b], [b, c], [c, d]]}}]", "adds the site `d`"),
        ("periods: [{name: 1}]\nexisting: [a]\nrelocate: 1", "`relocate` does not go with `periods`"),
    ] {
        assert_refused(&median(&format!("{ROAD}\n{keys}")), PEOPLE, phrase);
    }
    let cover = format!("objective: set-cover\nradius: 3\n{ROAD}\nperiods: [{{name: 1}}]");
    assert_refused(&cover, PEOPLE, "`periods` has no meaning for `set-cover`");
    let many: Vec<String> = (0..101).map(|at| format!("{{name: {at}}}")).collect();
    assert_refused(&median(&format!("{ROAD}\nperiods: [{}]", many.join(", "))), PEOPLE, "the limit of 100");
}
