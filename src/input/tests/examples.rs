//! The examples in `problems/` and in the docs, so that they cannot go stale.

use std::path::{Path, PathBuf};

use super::*;
use crate::input::{document, load_text};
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
            Some(Expect::Infeasible) => outcome.status() == Status::Infeasible,
            None => true,
        };
        assert!(as_expected && outcome.status().is_proof(), "{label}, by {engine}: {outcome:?}");
    }
}

#[test]
fn every_example_problem_reaches_its_expect_without_warnings() {
    let paths = files_below(&in_project("problems"), "yaml");
    assert!(paths.len() >= 20);
    for path in paths {
        let (loaded, label) = (load(&path).unwrap(), path.display().to_string());
        assert_eq!(loaded.warnings, [""; 0]);
        assert!(loaded.problems.len() > 1 || loaded.problems[0].expect.is_some(), "{label} has no `expect`");
        loaded.problems.iter().for_each(|problem| assert_solved_as_expected(problem, &label));
    }
}

#[test]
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

#[test]
fn the_format_page_names_every_key() {
    use crate::input::space::{graph, grid, matrix, points};
    use crate::input::{file, rules};
    let page = fs::read_to_string(in_project("docs/format.md")).unwrap();
    let lists = [
        &document::KEYS[..],
        &grid::KEYS,
        &graph::KEYS,
        &points::KEYS,
        &matrix::KEYS,
        &file::KEYS,
        &rules::KINDS,
    ];
    for key in lists.concat() {
        assert!(page.contains(&format!("`{key}`")), "docs/format.md does not name `{key}`");
    }
}
