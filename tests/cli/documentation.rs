//! Runs the `console` blocks of the README and the manual, and compares what they print.
//!
//! A page's blocks run in order in one directory, which has `problems/`. A line `...` stands for any
//! lines, and `...` within a line for any text. Times and the widths of columns are not compared.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

/// The lines that are not empty, with single spaces and no times.
fn comparable(text: &str) -> Vec<String> {
    let line = |line: &str| {
        let mut words: Vec<&str> = Vec::new();
        for word in line.split_whitespace() {
            let after_number = words.last().is_some_and(|last| last.parse::<f64>().is_ok());
            if after_number && ["ms", "s"].contains(&word.trim_end_matches(['.', ','])) {
                words.pop();
            } else {
                words.push(word);
            }
        }
        words.join(" ")
    };
    text.lines().map(line).filter(|line| !line.is_empty()).collect()
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).filter_map(|at| line.get(at..)).any(|end| line_matches(rest, end))
        }),
    }
}

fn matches(patterns: &[String], lines: &[String]) -> bool {
    match patterns {
        [] => lines.is_empty(),
        [any, rest @ ..] if any == "..." => (0..=lines.len()).any(|skipped| matches(rest, &lines[skipped..])),
        [first, rest @ ..] => {
            lines.first().is_some_and(|line| line_matches(first, line)) && matches(rest, &lines[1..])
        }
    }
}

#[test]
fn the_examples_print_what_the_pages_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands_run = 0;
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap_or_default(), Sandbox::with(&[]));
        std::os::unix::fs::symlink(root.join("problems"), sandbox.path("problems")).unwrap();
        for block in text.split("```console").skip(1).filter_map(|rest| rest.split("```").next()) {
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let command = command.replace("cargo run --release --", "emplace");
                if command.starts_with("cargo ") || command.starts_with("git ") {
                    continue;
                }
                let printed = sandbox.shell(&format!("exec 2>&1\n{command}")).stdout;
                let agrees = matches(&comparable(shown), &comparable(&printed));
                assert!(agrees, "{}: `{command}` printed:\n{printed}", page.display());
                commands_run += 1;
            }
        }
    }
    assert!(commands_run > 0);
}
