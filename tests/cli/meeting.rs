//! A plan of one's own beside another, and a folder of a judge's inputs, with the values worked out by hand.

use crate::sandbox::Sandbox;

/// On a line. Within 5 km, `old` has 1,000 people, `mill` 5,000, `dock` 3,000 and `far` 1,000.
const TOWN: &str = "\
objective: max-cover
place: 1
radius: 5
unit: km
points: {}
groups: bank
sites:
  - {id: old, x: 0, y: 0}
  - {id: mill, label: Old Mill, x: 20, y: 0}
  - {id: dock, label: Twin, x: 40, y: 0}
  - {id: far, label: Twin, x: 60, y: 0}
demand: {file: homes.csv, columns: {weight: people}}
existing: [old]
expect: 6000
";
const HOMES: &str =
    "id,x,y,people,bank\na,0,0,1000,west\nb,20,0,5000,west\nc,40,0,3000,east\nd,60,0,1000,east\n";

fn town() -> Sandbox {
    Sandbox::with(&[("a.yaml", TOWN), ("homes.csv", HOMES)])
}

#[test]
fn a_plan_is_reported_with_another_as_its_before() {
    let sandbox = town();
    let ran = sandbox.shell("emplace score a.yaml --sites dock --against 'Old Mill' --out meeting").exits(0);
    ran.says("Sites:     Twin, old").says("Against:   6000, with Old Mill, old");
    assert_eq!(
        sandbox.columns("meeting/results.csv", "status value before bound check"),
        ["feasible|4000|6000|6000|"]
    );
    assert_eq!(
        sandbox.columns("meeting/groups.csv", "group served_weight before_served_weight"),
        ["east|3000|0", "west|1000|6000"]
    );
    let summary = sandbox.read("meeting/summary.md");
    assert!(summary.contains("brings 2,000 fewer people within 5 km: 40%, down from 60%; the best plan does better, with 6,000 against 4,000 (people covered)"), "{summary}");
    sandbox.run("report meeting --out again");
    assert_eq!(sandbox.read("again/summary.md"), summary);

    sandbox.run("score a.yaml --sites mill --out meeting").exits(0);
    assert_eq!(sandbox.columns("meeting/results.csv", "status value before"), ["optimal|6000|1000"]);
    sandbox.run("score a.yaml --sites mill,dock --out meeting").exits(0);
    assert_eq!(sandbox.columns("meeting/results.csv", "status value bound"), ["unknown|9000|"]);
    assert!(sandbox.read("meeting/summary.md").contains("but it breaks a rule"));
}

#[test]
fn a_label_of_two_sites_is_refused() {
    town().run("score a.yaml --sites Twin").exits(1).says("`Twin` is the label of `dock`, `far`");
}

#[test]
fn more_sites_are_candidates_like_the_others() {
    let sandbox = town();
    let wider = TOWN.replace("radius: 5", "radius: 10").replace("6000", "9000");
    sandbox.write("a.yaml", format!("{wider}more_sites: [{{id: new, x: 30, y: 0}}]\n"));
    sandbox.run("compare a.yaml --require-proof").exits(0);
    sandbox.write("a.yaml", format!("{wider}more_sites: [{{id: far, x: 30, y: 0}}]\n"));
    sandbox.run("check a.yaml").exits(1).says("`far` is a site already");
}

#[test]
fn a_judge_s_folder_is_compared_with_its_answers() {
    let (open, walled) = ("3 1\n2 0 0\n0 0 0\n0 0 0\n", "3 1\r\n2 1 0\r\n1 1 0\r\n0 0 0\r\n");
    let sandbox = Sandbox::with(&[
        ("s/1.in", open),
        ("s/1.out", "4\n"),
        ("s/2.in", walled),
        ("s/2.out", "-1\r\n"),
        ("s/3.in", open),
    ]);
    sandbox.run("compare s --judge 17141").exits(0);
    let summary = sandbox.read("results/summary.md");
    let opening = "# emplace results\n\nThe engines agree on all 3 problems.\nThe answers meet all 2 expected values.\n\
                   On the 3 problems that every engine proved, ";
    assert!(summary.starts_with(opening), "{summary}");

    sandbox.run("solve s --judge 17141").exits(0);
    sandbox.write("s/3.out", "5");
    sandbox.run("solve s --judge 17141 --resume").exits(1).says("kept 2 rows");
    assert_eq!(
        sandbox.columns("results/results.csv", "problem value check"),
        ["1|4|pass", "2||pass", "3|4|fail"]
    );
    assert!(sandbox.read("results/summary.md").contains("The answers miss 1 of the 3 expected values."));
    sandbox.write("s/3.out", "four");
    sandbox
        .run("solve s --judge 17142 --resume")
        .exits(1)
        .says("kept 0 rows")
        .says("3.out, line 1: the answer must be one whole number");
    sandbox.run("solve s").exits(2).says("holds no .yaml or .yml files");
}
