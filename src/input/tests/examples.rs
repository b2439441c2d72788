//! The examples in `problems/` and in the docs, so that they cannot go stale.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::*;
use crate::input::{load_text, schema};
use crate::model::number::same;
use crate::model::{Expect, Status};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files_below(&path, extension) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn assert_solved_as_expected(problem: &Problem, label: &str) {
    for engine in [Engine::Search, Engine::Ilp] {
        let outcome = solve(problem, &Options::default().engine(engine));
        let as_expected = match problem.expect {
            Some(Expect::Value(expected)) => outcome.value().is_some_and(|value| same(value, expected)),
            Some(Expect::Pair(first, second)) => (outcome.value().zip(outcome.then_value()))
                .is_some_and(|values| same(values.0, first) && same(values.1, second)),
            Some(Expect::Infeasible) => outcome.status() == Status::Infeasible,
            None => true,
        };
        assert!(as_expected && outcome.status().is_proof(), "{label}, by {engine}: {outcome:?}");
    }
}

#[test]
#[cfg_attr(not(feature = "gis"), ignore = "some examples are on streets")]
fn every_example_problem_reaches_its_expect_without_warnings() {
    let paths = files_below(&in_project("problems"), "yaml");
    assert!(paths.len() >= 20);
    for path in paths {
        let (loaded, label) = (load(&path).unwrap(), path.display().to_string());
        assert_eq!(loaded.warnings, [""; 0]);
        // Planners copy this one and put in their own data. Their guide shows its value, and is tested.
        let is_exempt = loaded.problems.len() > 1 || path.ends_with("riverside/pharmacies.yaml");
        assert!(is_exempt || loaded.problems[0].expect.is_some(), "{label} has no `expect`");
        loaded.problems.iter().for_each(|problem| assert_solved_as_expected(problem, &label));
    }
}

#[test]
#[cfg_attr(not(feature = "gis"), ignore = "some examples are on streets")]
fn every_complete_example_in_the_docs_solves() {
    let mut pages = files_below(&in_project("docs"), "md");
    pages.extend(Some(in_project("README.md")).filter(|readme| readme.exists()));
    let mut examples = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        let blocks = text.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
        for yaml in blocks.filter(|yaml| yaml.lines().any(|line| line.starts_with("objective:"))) {
            let label = format!("{}:\n{yaml}", page.display());
            let loaded = load_text(yaml, &in_project("problems/example.yaml"));
            let loaded = loaded.unwrap_or_else(|error| panic!("{label}\n{error}"));
            loaded.problems.iter().for_each(|problem| assert_solved_as_expected(problem, &label));
            examples += 1;
        }
    }
    assert!(examples >= 10);
}

/// Every key and named value in a part of the schema.
fn offered(schema: &serde_json::Value, names: &mut BTreeSet<String>) {
    names.extend(schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()));
    names.extend(
        schema["enum"].as_array().into_iter().flatten().filter_map(|name| Some(name.as_str()?.to_owned())),
    );
    let parts = schema
        .as_array()
        .into_iter()
        .flatten()
        .chain(schema.as_object().into_iter().flat_map(|map| map.values()));
    parts.for_each(|part| offered(part, names));
}

/// The manual is written apart from the description, so each is a check on the other.
#[test]
fn the_schema_and_the_manual_have_the_same_keys() {
    let mut names = BTreeSet::new();
    offered(&serde_json::from_str(&schema()).unwrap(), &mut names);
    let manual = ["format", "rules", "streets", "futures", "service", "trips", "transit"]
        .map(|page| fs::read_to_string(in_project(&format!("docs/{page}.md"))).unwrap())
        .concat();
    for name in names.iter().filter(|name| name.starts_with(char::is_alphabetic) && *name != "infinity") {
        let forms = [format!("`{name}`"), format!("`{name}:"), format!(": {name}`")];
        assert!(forms.iter().any(|form| manual.contains(form)), "the manual does not name `{name}`");
    }
    let tables =
        manual.split("\n| Key |").skip(1).flat_map(|rest| rest.lines().take_while(|line| !line.is_empty()));
    let keys: Vec<&str> = tables
        .filter_map(|row| row.split('|').nth(1))
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    assert!(keys.len() > 40);
    keys.iter().for_each(|&key| assert!(names.contains(key), "the schema lacks `{key}`"));
}
