//! The small commands, usage and pipes.

use std::io::Write;
use std::process::Stdio;

use crate::sandbox::{Ran, Sandbox, TOWNS, corridor};

const OBJECTIVES: [&str; 9] =
    ["capture", "spread", "median", "max-cover", "set-cover", "contain", "disperse", "equity", "refuel"];

fn judge(number: u32, input: &str) -> Ran {
    let sandbox = Sandbox::with(&[]);
    let mut child = sandbox.command(&format!("judge {number}")).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn judge_prints_the_bare_answer() {
    assert_eq!(judge(16988, "3 3\n2 0 0\n0 0 0\n0 0 0\n").exits(0).stdout, "1\n");
    let walled_off = "5 1\n2 1 0 0 0\n1 1 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n";
    assert_eq!(judge(17141, walled_off).exits(0).stdout, "-1\n");
    assert_eq!(judge(17141, "5 1\n2 1").exits(1).stdout, "");
}

#[test]
fn starters_and_generated_problems_solve() {
    let sandbox = Sandbox::with(&[]);
    for objective in OBJECTIVES {
        sandbox.write(
            &format!("all/new-{objective}.yaml"),
            sandbox.run(&format!("new {objective}")).exits(0).stdout,
        );
        let generate =
            |seed| sandbox.run(&format!("generate {objective} --size 7 --seed {seed}")).exits(0).stdout;
        assert_eq!(generate(1), generate(1));
        // The first line is a comment that names the seed.
        let problem = |seed| generate(seed).split_once('\n').unwrap().1.to_owned();
        assert_ne!(problem(1), problem(2), "{objective}");
        sandbox.write(&format!("all/generated-{objective}.yaml"), generate(1));
    }
    for key in ["nearest", "busy", "supply", "scenarios", "periods"] {
        let starter = sandbox.run(&format!("new {key}")).exits(0).stdout;
        assert!(starter.contains(&format!("\n{key}:")) || starter.contains(&format!(": {key} ")), "{key}");
        sandbox.write(&format!("all/new-{key}.yaml"), starter);
    }
    sandbox.run("solve all --require-proof").exits(0).says("23 problems: 23 optimal");
    assert_eq!(sandbox.run("new p-median").stdout, sandbox.read("all/new-median.yaml"));
}

#[test]
fn check_describes_good_files_and_lists_every_error_of_bad_ones() {
    let good = format!("{TOWNS}place: 1\n");
    let useless_radius = good.replace("2000", "9000000");
    let sandbox = Sandbox::with(&[
        ("good.yaml", &good),
        ("wide.yaml", &useless_radius),
        ("bad.yaml", &format!("{}radious: 1\nplase: 2\n", corridor(2))),
    ]);
    sandbox.run("check good.yaml").exits(0).says("haversine").says("total weight 9");
    sandbox.run("check wide.yaml").exits(0).says("warning:");
    sandbox.run("check .").exits(1).says("`radious`").says("`plase`").says("2 valid, 1 with errors");
    assert!(!sandbox.path("results").exists());
}

#[test]
fn score_gives_the_value_the_broken_rules_and_the_shortfall() {
    let sandbox =
        Sandbox::with(&[("towns.yaml", &format!("{TOWNS}place: 1\nconstraints: [forbid: [east]]\n"))]);
    sandbox
        .run("score towns.yaml --sites east")
        .exits(0)
        .says("forbid")
        .says("7: 87.5% worse than the optimum");
    let printed = sandbox.run("score towns.yaml --sites west --json").exits(0).stdout;
    let scored: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!([&scored["value"], &scored["best_value"], &scored["shortfall"]], [8, 8, 0]);
    sandbox.run("score towns.yaml --sites wets").exits(1).says("did you mean `west`");
}

#[test]
fn export_schema_and_completions_go_to_standard_output() {
    let sweep = format!("{TOWNS}sweep: {{place: [1, 2]}}\n");
    let sandbox = Sandbox::with(&[("one.yaml", &corridor(2)), ("sweep.yaml", &sweep)]);
    assert!(sandbox.run("export one.yaml --format lp").exits(0).stdout.contains("Subject To"));
    assert!(sandbox.run("export one.yaml --format mps").exits(0).stdout.contains("ENDATA"));
    sandbox.run("export sweep.yaml").exits(1).says("sweep");
    let schema: serde_json::Value = serde_json::from_str(&sandbox.run("schema").exits(0).stdout).unwrap();
    assert!(schema["properties"]["objective"].is_object());
    assert!(sandbox.run("completions bash").exits(0).stdout.contains("--time-limit"));
}

#[test]
fn export_writes_a_file_for_each_problem_and_setting() {
    let sandbox = Sandbox::with(&[
        ("p/bad.yaml", "objective: spraed\n"),
        ("p/deep/hall.yaml", &corridor(2)),
        ("p/deep/hall.yml", &corridor(3)),
        ("p/sweep.yaml", &format!("{TOWNS}name: ../up\nsweep: {{place: [1, 2]}}\n")),
        ("second.yaml", &format!("{TOWNS}name: ../up\nplace: 2\n")),
        ("lp/deep_hall.lp", "someone else's"),
    ]);
    sandbox.run("export p").exits(2).says("--out");
    let ran = sandbox.run("export p --out lp").exits(1).says("p/bad.yaml").says("deep_hall.lp.bak");
    let names = ["deep_hall.lp", "deep_hall~1.lp", "_.._up[place=1].lp", "_.._up[place=2].lp"];
    assert_eq!(ran.stdout.lines().map(|line| &line[3..]).collect::<Vec<_>>(), names);
    for (file, name) in [("p/deep/hall.yml", names[1]), ("second.yaml", names[3])] {
        assert_eq!(sandbox.read(&format!("lp/{name}")), sandbox.run(&format!("export {file}")).stdout);
    }
    for format in ["lp", "mps", "mps"] {
        assert_eq!(sandbox.run(&format!("export p/deep --out lp --format {format}")).exits(0).stderr, "");
    }
    assert!(sandbox.read("lp/hall.mps").ends_with("ENDATA\n"));
}

#[test]
fn a_maximum_in_mps_comes_with_a_warning_or_as_a_minimum() {
    let sandbox =
        Sandbox::with(&[("most.yaml", &format!("{TOWNS}place: 1\n")), ("least.yaml", &corridor(2))]);
    sandbox.run("export most.yaml --format mps").exits(0).says("OBJSENSE\n").says("add --minimise");
    let negated = sandbox.run("export most.yaml --format mps --minimise").exits(0).says("is minus this");
    assert!(!negated.stdout.contains("OBJSENSE") && negated.stderr.is_empty());
    let plain = sandbox.run("export least.yaml --format mps").exits(0);
    assert_eq!(plain.stderr, "");
    assert_eq!(sandbox.run("export least.yaml --format mps --minimise").stdout, plain.stdout);
}

#[test]
fn every_command_has_examples_in_its_help() {
    let sandbox = Sandbox::with(&[]);
    for command in " solve compare report check score judge new generate export schema completions".split(' ')
    {
        sandbox.run(&format!("{command} --help")).exits(0).says("Example");
    }
}

#[test]
fn wrong_usage_exits_with_2_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("a.yaml", &corridor(1))]);
    let options =
        ["--engine quick", "--time-limit -1", "--time-limit nan", "--jobs 0", "--shard 0/2", "--shard 3/2"];
    let others =
        ["", "solve", "compare a.yaml --engines ilp,ilp", "judge 1000", "new spraed", "report nowhere"];
    for arguments in
        options.map(|option| format!("solve a.yaml {option}")).iter().map(String::as_str).chain(others)
    {
        assert_eq!(sandbox.run(arguments).exits(2).stdout, "", "{arguments}");
    }
    assert!(!sandbox.path("results").exists());
    sandbox.run("solve a.yaml --ilp-backend highs").exits(if cfg!(feature = "highs") { 0 } else { 2 });
    sandbox.run("solve a.yaml --time-limit 1e300").exits(0);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::with(&[("a.yaml", &corridor(1))]);
    for arguments in
        ["solve a.yaml", "solve a.yaml --json", "check .", "export a.yaml", "schema", "completions zsh"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(sandbox.command(arguments).stdout(writer).output().unwrap());
        assert_eq!(ran.exits(0).stderr, "", "{arguments}");
    }
    assert_eq!(sandbox.columns("results/results.csv", "status"), ["optimal"]);
}

#[test]
fn piped_output_is_plain_and_shows_a_small_board() {
    let sandbox = Sandbox::with(&[("a.yaml", &corridor(3))]);
    let ran = sandbox.run("solve a.yaml").exits(0).says("@ 1 2 3");
    assert!(!ran.stdout.contains(['\u{1b}', '\r']) && ran.stderr.is_empty());
}
