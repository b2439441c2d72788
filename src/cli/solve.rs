//! `emplace solve` and `emplace compare`, which differ only in how many engines they run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::options::{self, Limits};
use super::progress::ProgressBar;
use super::publish::Publishing;
use super::{Exit, Failure, output};
use crate::batch::{self, Plan, memory};
use crate::model::Engine;
use crate::report::record::{Number, Settings, Shard};
use crate::report::text::counted;
use crate::solve::Backend;

/// Solve problems, and write reports
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace solve town.yaml --assignments --svg
  emplace solve puzzle.yaml --alternatives 5
  emplace solve problems --time-limit 10 --out night --resume
  emplace solve problems --shard 2/8 --out shards/2")]
pub struct Solve {
    /// How to solve
    #[arg(long, default_value = "auto", value_parser = options::engine())]
    engine: Engine,
    #[command(flatten)]
    batch: Batch,
}

/// Solve problems with several engines, and see whether they agree
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace compare problems
  emplace compare puzzle.yaml --engines search,ilp,brute --time-limit 5
  emplace compare samples --judge 17141
  emplace compare hard.yaml --trace --jobs 1")]
pub struct Compare {
    /// Two or more engines, with commas between
    #[arg(long, default_value = "search,ilp", value_delimiter = ',', value_parser = options::engine())]
    engines: Vec<Engine>,
    #[command(flatten)]
    batch: Batch,
}

#[derive(Args)]
struct Batch {
    /// Problem files, or directories to search for .yaml and .yml files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Read the .in files as inputs of this Baekjoon problem, and expect what any .out beside them says
    #[arg(long, value_name = "NUMBER", value_parser = super::judge::number)]
    judge: Option<u32>,
    #[command(flatten)]
    limits: Limits,
    /// Stop a problem that needs more than this, like 512M or 4G [default: half of the memory]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse_size)]
    memory_limit: Option<usize>,
    /// Write each demand point's site to assignments.csv, and each site's load to loads.csv
    #[arg(long)]
    assignments: bool,
    /// List the N best placements in alternatives.csv
    #[arg(long, value_name = "N")]
    alternatives: Option<NonZeroUsize>,
    /// Score each plan of a sweep under its other settings, in regret.csv
    #[arg(long)]
    regret: bool,
    /// Write each improvement of the value or the bound to trace.csv, and chart them
    #[arg(long)]
    trace: bool,
    /// Write a proof of each answer that `emplace verify` can check, under certificates/
    #[arg(long)]
    certificate: bool,
    /// Write each plan's sites, demand and links as a GeoPackage under gis/, and a raster's trips as a GeoTIFF
    #[arg(long)]
    geopackage: bool,
    /// Keep the proved answers in the output folder whose inputs are unchanged, and solve the rest
    #[arg(long)]
    resume: bool,
    /// Solve only the Ith of N parts of the batch, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    #[command(flatten)]
    publishing: Publishing,
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .map(|(index, count)| Shard { index, count })
        .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= Shard::MOST)
        .ok_or_else(|| format!("give I/N, with I from 1 to N and N at most {}, like 2/8", Shard::MOST))
}

impl Solve {
    pub fn run(self) -> Exit {
        self.batch.run(vec![self.engine])
    }
}

impl Compare {
    pub fn run(self) -> Exit {
        let repeats = (1..self.engines.len()).any(|at| self.engines[..at].contains(&self.engines[at]));
        if repeats || self.engines.len() < 2 {
            return Err(Failure::Usage(
                "--engines takes two or more different engines, like search,ilp".to_owned(),
            ));
        }
        self.batch.run(self.engines)
    }
}

impl Batch {
    fn run(self, engines: Vec<Engine>) -> Exit {
        if self.geopackage && !cfg!(feature = "gis") {
            return Err(Failure::Usage(
                "--geopackage needs a build with the default feature `gis`".to_owned(),
            ));
        }
        let settings = Settings {
            engines,
            time_limit: Number(self.limits.time_limit.as_secs_f64()),
            ilp_backend: if self.limits.backend()? == Backend::Highs { "highs" } else { "microlp" }
                .to_owned(),
            alternatives: self.alternatives.map_or(0, NonZeroUsize::get),
            assignments: self.assignments,
            certificate: self.certificate,
            svg: self.publishing.svg,
            geojson: self.publishing.geojson,
            geopackage: self.geopackage,
            judge: self.judge,
            regret: self.regret,
            trace: self.trace,
        };
        let plan = Plan {
            sources: options::problem_files(&self.paths, self.judge)?,
            settings,
            shard: self.shard,
            resume: self.resume,
            jobs: self.limits.jobs(),
            memory_limit: self.memory_limit.unwrap_or_else(memory::default_limit),
        };
        let folder = self.publishing.open_folder()?;
        batch::spare_data_files(&plan.sources, &plan.settings, &folder).map_err(Failure::Usage)?;
        let mut bar = ProgressBar::default();
        let ended = batch::run(plan, &folder, move |progress| bar.show(&progress))?;
        if self.resume {
            let mut text = format!("kept {} of the earlier run", counted(ended.reused, "row"));
            if ended.set_aside > 0 {
                text += &format!(", and set aside {} that this run does not ask for", ended.set_aside);
            }
            output::remark("resumed", &text);
        }
        output::warn_of(&ended.notices);
        let published = self.publishing.publish(&ended.report, &folder);
        if let Some(failure) = &ended.failure {
            output::complain(
                "error",
                &format!("{failure}; what was saved before is intact, and --resume goes on from it"),
            );
        }
        Ok(output::exit_status(published? || ended.failure.is_some()))
    }
}
