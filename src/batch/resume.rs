//! Which of an earlier run's rows still stand, and what is left to do.

use std::collections::{HashMap, HashSet};

use super::find::Source;
use super::fingerprint::{self, Verifier};
use super::task::Task;
use crate::model::Engine;
use crate::report::record::{Row, Run, Settings};
use crate::report::saved::{Archive, RECORDS, Saved, Section};
use crate::report::{FileError, Folder, keep_strongest};

/// What is taken over from the records already in the output folder.
#[derive(Default)]
pub struct Earlier {
    /// Settled rows, and stopped ones whose placement stays unless another try betters it.
    pub rows: Vec<Saved>,
    /// Answers for files, engines or options that this run does not ask for. A later one may.
    pub set_aside: Vec<Section>,
    pub archive: Archive,
    /// Whether answers that were settled are no longer among the run's rows.
    pub drops_answers: bool,
}

/// Whether a row saved under one is a whole row under the other. A proof holds whatever the limits were.
fn records_alike(first: &Settings, second: &Settings) -> bool {
    first.alternatives == second.alternatives
        && first.judge == second.judge
        && first.regret == second.regret
        && first.trace == second.trace
        && first.certificate == second.certificate
        && first.geopackage == second.geopackage
        && first.ilp_backend == second.ilp_backend
        && first.keeps_assignments() == second.keeps_assignments()
}

/// Keeps one section for each kind of record, so that resuming again and again does not pile them up.
fn put_aside(sections: &mut Vec<Section>, run: Run, mut rows: Vec<Saved>) {
    if let Some(at) = sections.iter().position(|section| records_alike(&section.run.settings, &run.settings))
    {
        rows.splice(..0, sections.remove(at).rows);
    }
    if !rows.is_empty() {
        let rows = keep_strongest(rows.into_iter()).0;
        sections.push(Section { run: Run { set_aside: true, ..run }, rows });
    }
}

/// What a saved row is to the files of this run.
enum Claim {
    /// It answers one of them as it is now.
    Stands,
    NotInBatch,
    /// It holds no answer, or its file has changed.
    Void,
}

/// The files of this run, by the names that a saved row may know them by.
struct Batch<'a> {
    by_file: HashMap<&'a str, &'a Source>,
    by_relative: HashMap<&'a str, &'a Source>,
    own_hashes: HashMap<&'a str, Option<u128>>,
    verifier: Verifier,
}

impl<'a> Batch<'a> {
    fn of(sources: &'a [Source]) -> Self {
        Self {
            by_file: sources.iter().map(|source| (&*source.file, source)).collect(),
            by_relative: sources.iter().map(|source| (&*source.relative, source)).collect(),
            own_hashes: HashMap::new(),
            verifier: Verifier::default(),
        }
    }

    /// A row that stands is given its file's present names.
    fn claim(&mut self, row: &mut Row) -> Claim {
        let Some(saved) = row.inputs.as_ref().filter(|_| row.status.is_proof() || row.value.is_some()) else {
            return Claim::Void;
        };
        // The batch may have been moved, or its path spelled another way; the hash settles whether it is the same.
        let same_path = self.by_file.get(&*row.file);
        let Some(&source) = same_path.or_else(|| self.by_relative.get(&*row.relative)) else {
            return Claim::NotInBatch;
        };
        let own_hash =
            *self.own_hashes.entry(&source.file).or_insert_with(|| fingerprint::of_file(&source.path));
        let Some(inputs) = self.verifier.confirm(&source.path, own_hash, saved) else {
            return if same_path.is_some() { Claim::Void } else { Claim::NotInBatch };
        };
        row.inputs = Some(inputs);
        row.file.clone_from(&source.file);
        row.relative.clone_from(&source.relative);
        Claim::Stands
    }
}

impl Earlier {
    /// For a run that starts afresh.
    pub fn replaced() -> Self {
        Self { drops_answers: true, ..Self::default() }
    }

    pub fn read(folder: &Folder, sources: &[Source], settings: &Settings) -> Result<Self, FileError> {
        let (path, mut archive) = (folder.join(RECORDS), Archive::default());
        if !path.is_file() {
            return Ok(Self::default());
        }
        let sections = archive.read(&path)?.sections;
        let reported =
            sections.iter().filter(|section| !section.run.set_aside).flat_map(|section| &section.rows);
        let was_settled = reported.filter(|saved| saved.row.is_settled()).count();
        let (mut batch, mut rows, mut set_aside) = (Batch::of(sources), Vec::new(), Vec::new());
        for Section { run, rows: saved } in sections {
            let mut spare = Vec::new();
            for mut saved in saved {
                let asked =
                    records_alike(&run.settings, settings) && settings.engines.contains(&saved.row.engine);
                if saved.row.certificate.as_ref().is_some_and(|name| !folder.join(name).is_file()) {
                    (saved.row.certificate, saved.row.stopped) = (None, true);
                }
                if saved.row.gis.iter().any(|name| !folder.join(name).is_file()) {
                    (saved.row.gis, saved.row.stopped) = (Vec::new(), true);
                }
                match batch.claim(&mut saved.row) {
                    Claim::Stands if asked => rows.push(saved),
                    Claim::Stands | Claim::NotInBatch => spare.push(saved),
                    Claim::Void => {}
                }
            }
            put_aside(&mut set_aside, run, spare);
        }
        let earlier =
            Self { rows: keep_strongest(rows.into_iter()).0, set_aside, archive, drops_answers: false };
        Ok(Self { drops_answers: earlier.settled() < was_settled, ..earlier })
    }

    pub fn settled(&self) -> usize {
        self.rows.iter().filter(|saved| saved.row.is_settled()).count()
    }

    pub fn remaining<'a>(&self, sources: &'a [Source], engines: &[Engine]) -> Vec<Task<'a>> {
        let mut settled: HashMap<(&str, Engine), (usize, HashSet<usize>)> = HashMap::new();
        for Saved { row, .. } in self.rows.iter().filter(|saved| saved.row.is_settled()) {
            settled
                .entry((&row.file, row.engine))
                .or_insert((row.steps(), HashSet::new()))
                .1
                .insert(row.step());
        }
        let pairs = sources.iter().flat_map(|source| engines.iter().map(move |&engine| (source, engine)));
        pairs
            .filter_map(|(source, engine)| match settled.remove(&(&*source.file, engine)) {
                Some((steps, done)) if (0..steps).all(|step| done.contains(&step)) => None,
                found => Some(Task {
                    source,
                    engine,
                    done: found.into_iter().flat_map(|(_, done)| done).collect(),
                }),
            })
            .collect()
    }
}
