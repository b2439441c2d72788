//! What the program costs as a whole process: small runs, large boards, and batches of many problems.
//!
//! `cargo bench --bench batch` prints a Markdown table. A number after `--` replaces the 10,000
//! problems of the smaller batch, and the larger batch is ten times that.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

const PROGRAM: &str = env!("CARGO_BIN_EXE_emplace");

struct Cost {
    seconds: f64,
    processor_seconds: f64,
    /// Of the largest process, be it the batch or a worker.
    peak_bytes: u64,
}

/// Runs the program `repeats` times in `directory`, prints the run of median time, and returns that time.
fn measure(
    label: &str,
    directory: &Path,
    arguments: &str,
    input: Option<&str>,
    repeats: usize,
) -> io::Result<f64> {
    let run_once = |_| {
        let stdin =
            input.map_or(Ok(Stdio::null()), |name| File::open(directory.join(name)).map(Stdio::from))?;
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split(' ')).current_dir(directory).stdin(stdin).stdout(Stdio::null());
        let since = Instant::now();
        let used = command.spawn()?.wait4()?;
        if !used.status.success() {
            return Err(io::Error::other(format!("`emplace {arguments}` ended with {}", used.status)));
        }
        let processor_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Cost { seconds: since.elapsed().as_secs_f64(), processor_seconds, peak_bytes: used.rusage.maxrss })
    };
    let mut costs = (0..repeats).map(run_once).collect::<io::Result<Vec<Cost>>>()?;
    costs.sort_by(|first, second| first.seconds.total_cmp(&second.seconds));
    let Cost { seconds, processor_seconds, peak_bytes } = costs[repeats / 2];
    println!(
        "| {label} | {:.1} | {:.1} | {:.0} |",
        seconds * 1e3,
        processor_seconds * 1e3,
        peak_bytes as f64 / 1e6
    );
    Ok(seconds)
}

fn generate(path: &Path, arguments: &str) -> io::Result<()> {
    let status = Command::new(PROGRAM)
        .arg("generate")
        .args(arguments.split(' '))
        .stdout(File::create(path)?)
        .status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("cannot generate {arguments}"))) }
}

/// A square of 0, with `ones` cells of 1 and `twos` cells of 2 at random, each line behind `indent`.
fn square(side: usize, ones: usize, twos: usize, indent: &str, seed: u64) -> String {
    let mut cells = [vec!["1"; ones], vec!["2"; twos], vec!["0"; side * side - ones - twos]].concat();
    fastrand::Rng::with_seed(seed).shuffle(&mut cells);
    cells.chunks(side).map(|row| format!("{indent}{}\n", row.join(" "))).collect()
}

fn single_runs(work: &Path) -> io::Result<()> {
    fs::write(work.join("16988.txt"), format!("20 20\n{}", square(20, 130, 130, "", 1)))?;
    // Few walls leave the floor in one piece, so that the answer takes a search.
    fs::write(work.join("17141.txt"), format!("50 5\n{}", square(50, 50, 10, "", 1)))?;
    measure("judge 16988, 20 × 20", work, "judge 16988", Some("16988.txt"), 101)?;
    measure("judge 17141, 50 × 50, 5 of 10 sites", work, "judge 17141", Some("17141.txt"), 101)?;
    generate(&work.join("small.yaml"), "max-cover --size 30")?;
    measure("solve one small problem", work, "solve small.yaml --require-proof", None, 21)?;
    for side in [1000, 2000] {
        generate(&work.join("board.yaml"), &format!("capture --size {side} --place 2"))?;
        let label = format!("two-stone capture, {side} × {side}");
        measure(&label, work, "solve board.yaml --jobs 1 --require-proof", None, 7)?;
    }
    Ok(())
}

/// Times the batch in `name` with one job and with two, and returns both.
fn one_job_and_two(label: &str, work: &Path, name: &str) -> io::Result<[f64; 2]> {
    let time = |jobs| {
        let arguments = format!("solve {name} --jobs {jobs} --require-proof");
        measure(&format!("{label}, --jobs {jobs}"), work, &arguments, None, 5)
    };
    Ok([time(1)?, time(2)?])
}

fn write_small_problems(directory: &Path, count: usize) -> io::Result<()> {
    fs::create_dir(directory)?;
    (0..count).try_for_each(|number| {
        let (objective, ones, twos) = if number % 2 == 0 { ("capture", 20, 20) } else { ("spread", 6, 6) };
        let grid = square(8, ones, twos, "  ", number as u64);
        fs::write(
            directory.join(format!("{number}.yaml")),
            format!("objective: {objective}\nplace: 2\ngrid: |\n{grid}"),
        )
    })?;
    // Otherwise the first run would wait for the disk to take these files.
    #[cfg(unix)]
    Command::new("sync").status()?;
    Ok(())
}

fn main() -> io::Result<()> {
    let count: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000);
    let directory = tempfile::tempdir()?;
    let work = directory.path();
    println!("| Run | Wall time (ms) | Processor time (ms) | Peak memory (MB) |\n|---|--:|--:|--:|");
    single_runs(work)?;

    fs::create_dir(work.join("medium"))?;
    let medium = (count / 100).max(2);
    for seed in 0..medium {
        generate(
            &work.join(format!("medium/{seed}.yaml")),
            &format!("spread --size 400 --place 8 --seed {seed}"),
        )?;
    }
    let [medium_alone, medium_paired] =
        one_job_and_two(&format!("{medium} spreads of 400 points"), work, "medium")?;
    write_small_problems(&work.join("some"), count)?;
    let [alone, paired] = one_job_and_two(&format!("{count} small problems"), work, "some")?;
    write_small_problems(&work.join("many"), count * 10)?;
    let label = format!("{} small problems, --jobs 2", count * 10);
    let tenfold = measure(&label, work, "solve many --jobs 2 --require-proof", None, 5)?;

    println!("\nTen times the problems take {:.1} times as long.", tenfold / paired);
    let (small, medium) = (alone / paired, medium_alone / medium_paired);
    println!(
        "Two jobs are {small:.2} times as fast as one on the small problems, and {medium:.2} on the spreads."
    );
    Ok(())
}
