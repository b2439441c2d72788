//! Runs many problems so that no one of them can harm the rest: finds the files, solves them in
//! worker processes, and saves each answer as it comes.

pub(crate) mod attend;
pub(crate) mod certificate;
mod clash;
pub(crate) mod describe;
mod driver;
mod find;
pub(crate) mod fingerprint;
#[cfg(feature = "gis")]
pub(crate) mod gis;
pub(crate) mod given;
mod journal;
pub(crate) mod memory;
mod mutex;
mod pool;
mod process;
mod protocol;
mod queue;
mod resume;
mod seat;
pub(crate) mod signals;
mod sketch;
pub(crate) mod sweep;
mod task;
pub(crate) mod worker;

pub(crate) use clash::spare_data_files;
pub(crate) use find::{Source, find};
pub(crate) use pool::Progress;
pub(crate) use process::launch_workers_by;
pub(crate) use protocol::WORKER_FLAG;
pub(crate) use seat::Activity;

use serde_json::value::RawValue;

use crate::report::record::{Row, Run, Settings, Shard};
use crate::report::{FileError, Folder, Report};
use journal::Journal;
use protocol::Brief;
use resume::Earlier;

/// What to solve, and how.
pub(crate) struct Plan {
    /// Every file of the batch, even in a shard.
    pub sources: Vec<Source>,
    pub settings: Settings,
    pub shard: Option<Shard>,
    pub resume: bool,
    pub jobs: usize,
    /// Bytes, for each problem.
    pub memory_limit: usize,
}

/// A batch that has ended, for whatever reason.
pub(crate) struct Ended {
    pub report: Report,
    /// How many rows `--resume` took over.
    pub reused: usize,
    /// How many more it left in the records for a later `--resume`.
    pub set_aside: usize,
    /// Where files that were in the way have been moved to.
    pub notices: Vec<String>,
    /// Why the batch had to stop, if a record could not be saved.
    pub failure: Option<FileError>,
}

/// Saves rows that were solved in this process, each with its detail, as the records of `folder`.
/// Also returns where files that were in the way have been moved to.
pub(crate) fn save(
    run: Run,
    rows: Vec<(Row, Box<RawValue>)>,
    folder: &Folder,
) -> Result<(Report, Vec<String>), FileError> {
    let journal = Journal::begin(folder, &run, Earlier::replaced())?;
    rows.into_iter().for_each(|(row, detail)| journal.append(row, Some(&detail)));
    journal.sync();
    let (report, notices, failure) = journal.finish(run);
    failure.map_or(Ok((report, notices)), Err)
}

/// Solves the plan's problems into `folder`, calling `observe` many times a second meanwhile.
pub(crate) fn run(plan: Plan, folder: &Folder, observe: impl FnMut(Progress)) -> Result<Ended, FileError> {
    let Plan { mut sources, settings, shard, resume, jobs, memory_limit } = plan;
    let batch = shard.map(|_| fingerprint::of_batch(&sources));
    let batch_folder = shard.map(|_| find::common_folder(&sources));
    if let Some(Shard { index, count }) = shard {
        // Dealing the files out in turn spreads runs of similar ones over the shards.
        sources = sources.into_iter().skip(index - 1).step_by(count).collect();
    }
    let run = Run { shard, batch, batch_folder, ..Run::of(settings.clone(), sources.len()) };
    let earlier = if resume { Earlier::read(folder, &sources, &settings)? } else { Earlier::replaced() };
    let (tasks, reused) = (earlier.remaining(&sources, &settings.engines), earlier.settled());
    let set_aside = earlier.set_aside.iter().map(|section| section.rows.len()).sum();
    signals::catch();
    let (journal, mut notes) = (Journal::begin(folder, &run, earlier)?, Vec::new());
    let brief = Brief { settings, memory_limit, folder: folder.join("").into() };
    let unfinished = pool::run(&tasks, &brief, jobs, &journal, observe);
    if unfinished > 0 {
        let planned = sources.len() * run.settings.engines.len();
        notes.push(format!(
            "the run is unfinished: {unfinished} of {planned} solves have no row yet; continue it with --resume"
        ));
    }
    let (mut report, notices, failure) = journal.finish(run);
    notes.extend(report.mixed_inputs());
    report.notes = notes;
    Ok(Ended { report, reused, set_aside, notices, failure })
}
