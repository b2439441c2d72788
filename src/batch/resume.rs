//! Which of an earlier run's rows still stand, and what is left to do.

use std::collections::{HashMap, HashSet};

use super::Source;
use super::fingerprint::{self, Verifier};
use super::pool::Task;
use crate::model::Engine;
use crate::report::record::Settings;
use crate::report::saved::{Archive, RECORDS, Saved};
use crate::report::{FileError, Folder, keep_strongest};

/// What is taken over from the records already in the output folder.
#[derive(Default)]
pub struct Earlier {
    /// Settled rows, and stopped ones whose placement stays unless another try betters it.
    pub rows: Vec<Saved>,
    pub archive: Archive,
    /// Whether answers that were settled are left behind.
    pub drops_answers: bool,
}

/// Whether a row saved under one is a whole row under the other. A proof holds whatever the limits were.
fn records_alike(first: &Settings, second: &Settings) -> bool {
    first.alternatives == second.alternatives
        && first.ilp_backend == second.ilp_backend
        && first.keeps_assignments() == second.keeps_assignments()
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
        let was_settled =
            sections.iter().flat_map(|section| &section.rows).filter(|saved| saved.row.is_settled());
        let was_settled = was_settled.count();
        let alike = sections.into_iter().filter(|section| records_alike(&section.run.settings, settings));
        let mut rows: Vec<Saved> = alike.flat_map(|section| section.rows).collect();

        // The batch may have been moved, or its path spelled another way; the hash settles whether it is the same.
        let by_file: HashMap<&str, &Source> = sources.iter().map(|source| (&*source.file, source)).collect();
        let by_relative: HashMap<&str, &Source> =
            sources.iter().map(|source| (&*source.relative, source)).collect();
        let (mut verifier, mut own_hashes) = (Verifier::default(), HashMap::new());
        rows.retain_mut(|Saved { row, .. }| {
            let source = by_file.get(&*row.file).or_else(|| by_relative.get(&*row.relative));
            let (Some(source), Some(inputs)) = (source, &row.inputs) else { return false };
            let own_hash =
                *own_hashes.entry(&source.file).or_insert_with(|| fingerprint::of_file(&source.path));
            let stands = settings.engines.contains(&row.engine)
                && (row.status.is_proof() || row.value.is_some())
                && verifier.unchanged(&source.path, own_hash, inputs);
            row.file.clone_from(&source.file);
            row.relative.clone_from(&source.relative);
            stands
        });
        let earlier = Self { rows: keep_strongest(rows.into_iter()).0, archive, drops_answers: false };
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
