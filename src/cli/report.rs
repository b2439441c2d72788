//! `emplace report`.

use std::path::PathBuf;

use clap::Args;

use super::publish::Publishing;
use super::{Exit, Failure, output};
use crate::report::{self, Merged};

/// Rebuild the reports of saved runs without solving, merging several into one
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace report results --svg
  emplace report shards/* --out merged
  emplace report today --baseline yesterday --out today")]
pub struct Arguments {
    /// Output folders of earlier runs, or folders that hold such folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Show what changed since the run in this folder: answers, statuses and times
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    publishing: Publishing,
}

fn read(folders: &[PathBuf]) -> Result<Merged, Failure> {
    let merged = report::merge(folders)?;
    match (merged.sources.is_empty(), merged.report.runs.is_empty()) {
        (true, _) => Err(Failure::Usage(merged.report.notes.join("; "))),
        (_, true) => Err(Failure::Causes(merged.report.notes)),
        _ => Ok(merged),
    }
}

impl Arguments {
    pub fn run(self) -> Exit {
        let Merged { mut report, sources, faulty, unfinished } = read(&self.folders)?;
        if let Some(baseline) = self.baseline {
            let baseline = read(&[baseline])?.report;
            report.notes.extend(baseline.notes.iter().map(|note| format!("in the baseline, {note}")));
            report.compare_with(&baseline);
        }
        let folder = self.publishing.open_folder()?;
        output::warn_of(&report::attachments::gather(&report, &sources, &folder)?);
        let failed = self.publishing.publish(&report, &folder)?;
        // Last, because the copy may replace a file that the report still reads from.
        output::warn_of(report::save_merged(&sources, &folder)?.as_slice());
        Ok(output::exit_status(failed || faulty || (unfinished && self.publishing.require_proof)))
    }
}
