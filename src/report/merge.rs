//! Joins the records of several folders into one report, and says what does not fit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use super::folder::{FileError, Folder};
use super::record::{Row, Run, Shard};
use super::results::Report;
use super::saved::{Archive, MERGED, RECORDS, Saved, Section};
use super::text::counted;
use super::verdict::contradict;
use super::versions;
use crate::model::short_list;

pub struct Merged {
    pub report: Report,
    /// The records files that were read.
    pub sources: Vec<PathBuf>,
    /// Whether a folder or a shard is missing, unfinished or mismatched.
    pub faulty: bool,
    /// Whether a run ended before all of its problems had a row.
    pub unfinished: bool,
}

/// The folder's own records, else those that an earlier `report` merged into it, else those of the folders in it.
fn records_in(folder: &Path) -> Vec<PathBuf> {
    let own = [RECORDS, MERGED].map(|name| folder.join(name)).into_iter().find(|path| path.is_file());
    own.map(|path| vec![path]).unwrap_or_else(|| {
        let inner = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path().join(RECORDS));
        inner.filter(|path| path.is_file()).collect::<BTreeSet<_>>().into_iter().collect()
    })
}

pub fn merge(folders: &[PathBuf]) -> Result<Merged, FileError> {
    let (mut archive, mut sources) = (Archive::default(), Vec::new());
    let (mut faults, mut remarks) = (Vec::new(), Vec::new());
    for folder in folders {
        let found = records_in(folder);
        if found.is_empty() {
            faults.push(format!("{} holds no saved records ({RECORDS})", folder.display()));
        }
        sources.extend(found);
    }
    let mut sections = Vec::new();
    for source in &sources {
        let contents = archive.read(source)?;
        if contents.damaged_lines > 0 {
            let lines = counted(contents.damaged_lines, "damaged or cut-off record");
            remarks.push(format!("{}: passed over {lines}", source.display()));
        }
        if contents.sections.is_empty() {
            faults.push(format!("{} holds no run that can be read", source.display()));
        }
        let reported = contents.sections.into_iter().filter(|section| !section.run.set_aside);
        sections.extend(reported.map(|section| (source.parent().unwrap_or(source), section)));
    }
    let mut unfinished = false;
    for (shard, note) in unfinished_runs(&sections) {
        unfinished = true;
        // A run of its own may be looked at while it goes on, but a shard is a hole in the batch.
        if shard.is_some() { faults.push(note) } else { remarks.push(note) }
    }
    faults.extend(shard_faults(&sections));
    faults.extend(mixed_shard_data(&sections));
    let (runs, rows): (Vec<Run>, Vec<Vec<Saved>>) =
        sections.into_iter().map(|(_, Section { run, rows })| (run, rows)).unzip();
    let (rows, mut clashes) = keep_strongest(rows.into_iter().flatten());
    if runs.len() > 1 {
        clashes.extend(versions::mixed_problem_files(rows.iter().map(|saved| &saved.row)));
    }
    if !clashes.is_empty() {
        let files = short_list(clashes.into_iter());
        faults.push(format!(
            "mismatched runs: the input or the answer differs for {files}; the last given counts"
        ));
    }
    let faulty = !faults.is_empty();
    let mut report = Report::new(runs, rows, archive);
    report.notes = [faults, remarks].concat();
    if report.runs.len() == 1 && !faulty {
        report.notes.extend(report.mixed_inputs());
    }
    Ok(Merged { report, sources, faulty, unfinished })
}

/// Leaves a copy of the merged records beside their reports, so that the folder can serve as a baseline.
/// The records of a run that used the folder are left as they are.
pub fn save_merged(sources: &[PathBuf], folder: &Folder) -> Result<Option<String>, FileError> {
    if folder.join(RECORDS).exists() {
        return Ok(None);
    }
    folder.replace(MERGED, |out| {
        for source in sources {
            let mut reader = BufReader::new(File::open(source)?);
            let mut line = Vec::new();
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                out.write_all(&line)?;
                line.clear();
            }
        }
        Ok(())
    })
}

/// A sentence on each run that has files without rows, unless it is a shard that another folder has whole.
fn unfinished_runs(sections: &[(&Path, Section)]) -> Vec<(Option<Shard>, String)> {
    let tallies: Vec<_> =
        sections.iter().map(|(folder, section)| (folder, &section.run, finished_files(section))).collect();
    let whole_somewhere =
        |run: &Run| tallies.iter().any(|&(_, other, done)| other == run && done >= run.files);
    let unfinished = tallies
        .iter()
        .filter(|&&(_, run, done)| done < run.files && !(run.shard.is_some() && whole_somewhere(run)));
    let sentence = |&(folder, run, done): &(&&Path, &Run, usize)| {
        let what = run.shard.map_or("the run".to_owned(), |shard| format!("shard {shard}"));
        let (folder, files) = (folder.display(), run.files);
        (
            run.shard,
            format!("{what} in {folder} is unfinished: {done} of {files} files are done; use --resume"),
        )
    };
    unfinished.map(sentence).collect()
}

/// How many files have a row for each of their problems under each engine.
fn finished_files(section: &Section) -> usize {
    let mut files: HashMap<&str, (usize, BTreeSet<_>)> = HashMap::new();
    for Saved { row, .. } in &section.rows {
        let (steps, answered) = files.entry(&row.file).or_insert((row.steps(), BTreeSet::new()));
        *steps = row.steps().min(*steps);
        answered.insert((row.step(), row.engine));
    }
    let engines = section.run.settings.engines.len();
    files.values().filter(|(steps, answered)| answered.len() >= steps.saturating_mul(engines)).count()
}

fn shard_faults(sections: &[(&Path, Section)]) -> Vec<String> {
    let shards = sections.iter().filter_map(|(folder, Section { run, .. })| Some((*folder, run.shard?, run)));
    let mut batches: BTreeMap<String, Vec<(&Path, Shard, &Run)>> = BTreeMap::new();
    for shard in shards.clone() {
        batches.entry(format!("{:?}", traits(shard.1, shard.2))).or_default().push(shard);
    }
    // The most numerous kind of shard is taken for the intended one.
    let Some(&(_, model_shard, model)) =
        batches.values().max_by_key(|alike| alike.len()).map(|alike| &alike[0])
    else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for (folder, shard, run) in shards.clone() {
        let pairs = traits(shard, run).into_iter().zip(traits(model_shard, model));
        let differences: Vec<&str> =
            pairs.filter(|(own, usual)| own != usual).map(|(own, _)| own.0).collect();
        if !differences.is_empty() {
            let (folder, differences) = (folder.display(), differences.join(", "));
            faults.push(format!(
                "shard {shard} in {folder} is mismatched: it differs from shard {model_shard} in {differences}"
            ));
        }
    }
    let present: BTreeSet<Shard> = shards.map(|(_, shard, _)| shard).collect();
    let count = model_shard.count.min(Shard::MOST);
    let missing = (1..=count).map(|index| Shard { index, count }).filter(|shard| !present.contains(shard));
    let missing: Vec<String> = missing.map(|shard| shard.to_string()).collect();
    if !missing.is_empty() {
        faults.push(format!(
            "missing {}: {}",
            if missing.len() == 1 { "shard" } else { "shards" },
            missing.join(", ")
        ));
    }
    faults
}

/// Runs that are not shards may come from different directories, where one name means different files.
fn mixed_shard_data(sections: &[(&Path, Section)]) -> Option<String> {
    let shards =
        sections.iter().filter_map(|(_, Section { run, rows })| Some((run.batch_folder.as_deref()?, rows)));
    let rows = shards.flat_map(|(folder, rows)| rows.iter().map(move |saved| (folder, &saved.row)));
    let files = versions::mixed_data_files(rows);
    (!files.is_empty()).then(|| {
        let files = short_list(files.into_iter());
        format!("mismatched shards: they read different versions of the data in {files}; run each again with --resume")
    })
}

/// What the shards of one batch have in common.
fn traits(shard: Shard, run: &Run) -> [(&'static str, String); 13] {
    let settings = &run.settings;
    [
        ("the number of shards", shard.count.to_string()),
        ("its problem files", run.batch.clone().unwrap_or_default()),
        ("the version of emplace", run.release.clone()),
        ("its engines", format!("{:?}", settings.engines)),
        ("--time-limit", settings.time_limit.0.to_string()),
        ("--ilp-backend", settings.ilp_backend.clone()),
        ("--certificate", settings.certificate.to_string()),
        ("--geopackage", settings.geopackage.to_string()),
        ("--alternatives", settings.alternatives.to_string()),
        ("--assignments", settings.assignments.to_string()),
        ("--judge", format!("{:?}", settings.judge)),
        ("--regret", settings.regret.to_string()),
        ("--trace", settings.trace.to_string()),
    ]
}

/// One row for each problem and engine: the one that says most, or of equals the last. Also the files
/// whose rows could not be weighed against each other, because their inputs differ or their answers clash.
pub fn keep_strongest(rows: impl Iterator<Item = Saved>) -> (Vec<Saved>, BTreeSet<String>) {
    let mut rows: Vec<Saved> = rows.collect();
    let mut clashes = BTreeSet::new();
    fn key(saved: &Saved) -> impl Ord {
        (saved.row.problem_key(), saved.row.engine)
    }
    rows.sort_by(|first, second| key(first).cmp(&key(second)));
    rows.dedup_by(|later, kept| {
        if key(later) != key(kept) {
            return false;
        }
        let inputs = later.row.inputs.as_ref().zip(kept.row.inputs.as_ref());
        let clash =
            inputs.is_some_and(|(new, old)| new.hash != old.hash) || contradict(&later.row, &kept.row);
        if clash {
            clashes.insert(later.row.file.clone());
        }
        if clash || strength(&later.row) >= strength(&kept.row) {
            std::mem::swap(later, kept);
        }
        true
    });
    (rows, clashes)
}

fn strength(row: &Row) -> (bool, bool, bool, Option<f64>, Option<f64>) {
    let sign = if row.maximises() { 1.0 } else { -1.0 };
    (
        row.status.is_proof(),
        row.is_settled(),
        row.certificate.is_some(),
        row.value.map(|value| sign * value.0),
        row.gap.map(|gap| -gap.0),
    )
}
