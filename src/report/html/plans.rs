//! What the page's script draws from: each row's record with its wording and its scene, and each sweep's markup.
//!
//! The page holds as many as keep it quick to open. The others go in scripts beside it, since a page that was
//! opened as a file can load nothing else.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::sweep;
use super::templates::Templates;
use crate::report::detail::Detail;
use crate::report::results::Report;
use crate::report::scene::{Ground, Scene};
use crate::report::svg;
use crate::report::sweep::Sweep;

/// The page holds no more rows, and takes no further row once it has this many bytes.
const MOST_INSIDE: (usize, usize) = (2000, 8 << 20);
const FILE_BYTES: usize = 1 << 20;
/// A longer path is kept once for all the rows that have it, as the rows of a sweep have their streets.
const SHARED_BYTES: usize = 4 << 10;

/// Where the page looks for the scripts, counted from 0. `script/plans.js` has the same name.
pub fn plans_file(number: usize) -> String {
    format!("plans/{number}.js")
}

/// The members of a JSON object, each followed by a comma.
#[derive(Default)]
struct Bundle {
    members: Vec<u8>,
    paths: HashSet<u64>,
}

pub struct Plans {
    /// A JSON object.
    pub(super) inside: Vec<u8>,
    /// The first row of each file.
    pub(super) starts: Vec<usize>,
}

struct Gatherer<'a> {
    report: &'a Report,
    templates: Templates,
    /// By their first rows.
    sweeps: Vec<Sweep<'a>>,
    is_traced: bool,
}

impl Plans {
    /// Calls `save` with the text of each file in turn. Rows that need attention are the first to go in the page.
    pub fn gather(report: &Report, mut save: impl FnMut(&[u8])) -> io::Result<Self> {
        let gatherer = Gatherer {
            report,
            templates: Templates::load()?,
            sweeps: report.sweeps().collect(),
            is_traced: report.is_traced(),
        };
        let (count, mut inside) = (report.entries.len(), Bundle::default());
        let (mut is_inside, mut held) = (vec![false; count], 0);
        for row in report.findings().iter().map(|finding| finding.index).chain(0..count) {
            if held == MOST_INSIDE.0 || inside.members.len() > MOST_INSIDE.1 {
                break;
            }
            if !std::mem::replace(&mut is_inside[row], true) {
                gatherer.add(row, &mut inside)?;
                held += 1;
            }
        }
        let (mut rows, mut starts) = ((0..count).filter(|&row| !is_inside[row]).peekable(), Vec::new());
        while let Some(&start) = rows.peek() {
            let mut file = Bundle::default();
            while let Some(row) = rows.next_if(|_| file.members.len() < FILE_BYTES) {
                gatherer.add(row, &mut file)?;
            }
            save(&file.between("/* Written by emplace. */ addPlans(", ");\n"));
            starts.push(start);
        }
        Ok(Self { inside: inside.between("", ""), starts })
    }
}

impl Bundle {
    fn add(&mut self, key: &str, value: &impl Serialize) -> io::Result<()> {
        write!(self.members, "\"{key}\":")?;
        serde_json::to_writer(&mut self.members, value)?;
        self.members.write_all(b",")
    }

    /// Puts a key of the bundle in place of a long path.
    fn share(&mut self, ground: &mut Ground) -> io::Result<()> {
        if let Ground::Path(_, path) = ground
            && path.len() > SHARED_BYTES
        {
            let hash = xxh3_64(path.as_bytes());
            let long = std::mem::replace(path, format!("path-{hash:x}"));
            if self.paths.insert(hash) {
                self.add(path, &long)?;
            }
        }
        Ok(())
    }

    fn between(&self, start: &str, end: &str) -> Vec<u8> {
        let members = self.members.strip_suffix(b",").unwrap_or_default();
        [start.as_bytes(), b"{", members, b"}", end.as_bytes()].concat()
    }
}

impl Gatherer<'_> {
    /// Adds `"row-7": [sentence, caption, first row of its sweep, chart of its trace, the row that says most about its
    /// problem, row, detail, scene, earlier periods with their scenes]`.
    fn add(&self, index: usize, bundle: &mut Bundle) -> io::Result<()> {
        let entry = &self.report.entries[index];
        let begun = &self.sweeps[..self.sweeps.partition_point(|sweep| sweep.first <= index)];
        let sweep = begun.last().filter(|sweep| sweep.settings[0].1.row.file == entry.row.file);
        if let Some(sweep) = sweep.filter(|sweep| sweep.first == index) {
            bundle.add(&format!("sweep-{index}"), &sweep::view(self.report, sweep, &self.templates)?)?;
        }
        let (row, engines) = (&entry.row, self.report.problem_of(index));
        let mut detail = Detail {
            assignments: Vec::new(),
            geography: None,
            trace: Vec::new(),
            ..self.report.detail(entry)
        };
        let mut scene = detail.drawing.take().map(|drawing| Scene::movable(row, drawing));
        let stage = |(period, drawing)| (period, Scene::of(&row.in_period(period), drawing));
        let mut stages: Vec<(usize, Scene)> =
            std::mem::take(&mut detail.stages).into_iter().map(stage).collect();
        for scene in scene.iter_mut().chain(stages.iter_mut().map(|stage| &mut stage.1)) {
            if let Scene::Picture(picture) = scene {
                picture.ground.iter_mut().try_for_each(|ground| bundle.share(ground))?;
            }
        }
        let trace = self.is_traced.then(|| svg::trace(self.report, engines));
        let (sweep, best) = (sweep.map(|sweep| sweep.first), self.report.strongest_of(index));
        let plan =
            (entry.sentence_among(engines), row.heading(), sweep, trace, best, row, detail, scene, stages);
        bundle.add(&format!("row-{index}"), &plan)
    }
}
