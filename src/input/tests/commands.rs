//! What the commands take from `input` besides problem files.

use super::*;
use crate::input::{Recipe, describe, judge, site_rows, sites_named};
use crate::model::{Objective, Status};

#[test]
fn each_judge_problem_reads_its_own_symbols() {
    let answer = |number, text| {
        solve(&judge::problem(number, text).unwrap(), &Options::default().engine(Engine::Brute)).value()
    };
    let corridor = "3 1\r\n2 0 2\r\n1 1 1\r\n1 1 1\r\n";
    assert_eq!([answer(17141, corridor), answer(17142, corridor)], [Some(2.0), Some(1.0)]);
    assert_eq!([answer(16988, "1 4\n0 2 2 0"), answer(16989, "1 4\n0 2 0 2")], [Some(2.0); 2]);
    assert_eq!(answer(14502, "1 6\n2 0 0 0 0 0"), Some(2.0));
    assert_eq!(answer(15686, "3 1\n1 0 2\n0 0 0\n2 1 1"), Some(5.0));
    let refusal = |number, text| judge::problem(number, text).unwrap_err().to_string();
    assert!(refusal(16988, "2 2\n0 0").contains("promises 2 rows of 2 cells"));
    assert!(refusal(17141, "").contains("two whole numbers"));
    assert!(refusal(1000, "").contains("16988"));
}

#[test]
fn sites_are_named_by_a_list_or_a_file() {
    let problem =
        problem("{name: p, objective: median, place: 1, graph: {edges: [[a, '=b'], [c, 'd,e']]}}", &[]);
    assert_eq!(sites_named(&problem, "c, a").unwrap(), [(0, None), (2, None)]);
    assert_eq!(sites_named(&problem, "d,e").unwrap(), [(3, None)]);
    assert!(site_rows(&problem, &["a", "a"]).unwrap_err().to_string().contains("twice"));
    assert!(site_rows(&problem, &["A"]).unwrap_err().to_string().contains("did you mean `a`?"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.csv");
    let from_file = |text: &str| {
        fs::write(&path, text).unwrap();
        sites_named(&problem, path.to_str().unwrap()).map_err(|error| error.to_string())
    };
    for text in [
        "c\n=b\n",
        "store\nc\n=b\n",
        "note;ID\nx;c\ny;=b\n",
        "problem,engine,site\nq,ilp,a\np,ilp,'=b\np,ilp,c\np,search,a\n",
    ] {
        assert_eq!(from_file(text), Ok(vec![(1, None), (2, None)]), "{text}");
    }
    assert!(
        from_file("problem,engine,site\nq,ilp,a\nr,ilp,c\n").unwrap_err().contains("keep the rows of one")
    );
}

#[test]
fn every_starter_solves_with_and_without_its_suggestions() {
    for objective in Objective::ALL {
        let uncomment = |line: &'static str| {
            let is_yaml = |rest: &&str| {
                ["constraints:", "  - ", "share:", "sweep:"].iter().any(|start| rest.starts_with(start))
            };
            line.strip_prefix("# ").filter(is_yaml).unwrap_or(line)
        };
        let extended = starter(objective).lines().map(uncomment).collect::<Vec<_>>().join("\n");
        for problem in [starter(objective), &extended].map(|text| problem(text, &[])) {
            assert_eq!(problem.objective(), objective);
            assert_eq!(solve(&problem, &Options::default()).status(), Status::Optimal, "{objective}");
        }
    }
}

#[test]
fn generated_problems_are_seeded_and_solvable() {
    let kinds = Objective::ALL.into_iter().flat_map(|one| [(one, None), (one, Some(true))]);
    for (objective, on_grid) in kinds.filter(|&kind| kind != (Objective::Refuel, Some(true))) {
        let generate = |objective, size, place, seed| {
            let recipe = Recipe::new(objective, on_grid, size, place);
            recipe.map(|recipe| recipe.draw(&mut fastrand::Rng::with_seed(seed)).text())
        };
        for (size, seed) in [2, 3, 7].into_iter().flat_map(|size| (0..9).map(move |seed| (size, seed))) {
            assert!(
                value(&generate(objective, size, None, seed).unwrap(), &[]).is_some(),
                "{objective} {size}"
            );
        }
        let body = |seed| generate(objective, 20, Some(3), seed).unwrap();
        assert_eq!(body(1), body(1));
        assert_ne!(body(1), body(2));
        assert!(
            generate(objective, usize::MAX, None, 1).is_err() && generate(objective, 5, Some(99), 1).is_err()
        );
    }
}

#[test]
fn the_description_says_how_files_were_understood() {
    let yaml = "objective: spread\nplace: 1\npoints: {file: a.csv}\nconstraints: [{forbid: [a]}]";
    let text = describe(&loaded(yaml, &[("a.csv", b"id;lon;lat;weight;note\na;1,5;2;10;x\nb;1;2;5;y\n")]));
    for phrase in [
        "haversine",
        "2 points, of total weight 15",
        "forbid: [a]",
        "unused:    demand weight",
        "semicolons",
        "decimal commas",
        "passed over: `note`",
    ] {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[test]
fn the_builder_validates_like_a_file() {
    let plane = Problem::builder(Objective::MaxCover).place(1).radius(5.0).site_at("s", [0.0, 0.0], 1.0);
    let plane = plane.demand_at("near", [3.0, 4.0], 7.0).demand_at("far", [9.0, 9.0], 8.0);
    let flood = Problem::builder(Objective::Contain).grid("....\n#.##").source("r1c1").budget(1.0);
    let table = Problem::builder(Objective::Median).place(1).distance("s", "d", 2.0).distance("t", "d", 3.0);
    let built = [&plane, &flood, &table.require("t").capacity(1.0)].map(|builder| builder.build().unwrap());
    assert_eq!(
        built.map(|problem| solve(&problem, &Options::default()).value()),
        [Some(7.0), Some(3.0), Some(3.0)]
    );
    let error = plane.site_at("s", [f64::NAN, 0.0], 1.0).build().unwrap_err();
    assert_eq!(error.messages(), ["`x` must be a finite number, but is `NaN`", "duplicate id `s`"]);
}
