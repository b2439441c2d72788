//! The saved form of a run. Later releases must open it, so any change but a new `Option` takes a new version
//! and a step in `migration`. The same holds for `detail` and `drawing`.

use std::fmt;

use serde::{Deserialize, Serialize};

pub use super::number::Number;
use super::outlook::Outlook;
use crate::model::{Across, Engine, Objective, Status};

/// One of `count` parts of a batch, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const MOST: usize = 1_000_000;
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// The options that shape a run's records and reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub engines: Vec<Engine>,
    /// Seconds.
    pub time_limit: Number,
    pub ilp_backend: String,
    pub alternatives: usize,
    pub assignments: bool,
    pub certificate: bool,
    pub svg: bool,
    pub geojson: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub geopackage: bool,
    /// The number of the judge's problem, if the files are its inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<u32>,
    pub regret: bool,
    pub trace: bool,
}

impl Settings {
    pub fn time_limit(&self) -> std::time::Duration {
        std::time::Duration::from_secs_f64(self.time_limit.0)
    }

    /// Whether records hold a line for each demand point.
    pub fn keeps_assignments(&self) -> bool {
        self.assignments || self.geojson
    }
}

/// What a run set out to do. It stands before the run's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of the program.
    pub release: String,
    pub settings: Settings,
    /// How many problem files fell to this run.
    pub files: usize,
    pub shard: Option<Shard>,
    /// In a shard, a hash of all the batch's problem files, so that shards of different batches show.
    pub batch: Option<String>,
    /// In a shard, the deepest folder that holds all the batch's problem files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_folder: Option<String>,
    /// Whether the rows are only kept for a later `--resume`, and are no part of any report.
    pub set_aside: bool,
}

impl Run {
    /// A whole run of this release.
    pub fn of(settings: Settings, files: usize) -> Self {
        let release = env!("CARGO_PKG_VERSION").to_owned();
        Self { release, settings, files, shard: None, batch: None, batch_folder: None, set_aside: false }
    }
}

/// Which setting of a sweep a row answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepStep {
    /// From 0.
    pub index: usize,
    pub count: usize,
    /// Like `[place=3]`.
    pub suffix: String,
    pub place: Option<usize>,
    pub radius: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Number>,
    /// The column of the demand that gives the weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
}

/// What reports need to know of a problem in order to word its answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// What the value measures, where a key makes that differ from the objective's own caption.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// What `then_value` measures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<String>,
    /// Absent if a site or a point has one of its own, or if a decay ends before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<Number>,
    /// Absent if it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
    /// What weights count, such as `people`, where their column says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noun: Option<String>,
    /// Whether the figures count `people`, though the value goes by the weights.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_people: bool,
    /// Whether points are assigned under limits on loads, so that being near is not being served.
    pub assigned: bool,
    /// Whether they are assigned only to a nearest site, as `assign: nearest` asks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nearest: bool,
    /// Whether `unreachable: skip` leaves out any demand.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skips: bool,
    /// Whether every site that may be added costs 1, so that a cost is a count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_sites: bool,
    /// Whether the demand is divided into groups.
    pub grouped: bool,
    /// Whether the demand is trips, so that a distance is a detour.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trips: bool,
    /// The `share` of a `spread`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Number>,
}

/// What one plant sends to one site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub plant: String,
    pub site: String,
    pub weight: Number,
    pub distance: Number,
    pub cost: Number,
}

/// What `handling` and `supply` come to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supplied {
    /// Of handling at the sites, and of the flows. Absent under scenarios or periods.
    pub costs: Option<[Number; 2]>,
    pub flows: Vec<Flow>,
}

/// How a placement differs from the sites that exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// Positions in [`Row::sites`], ascending.
    pub existing: Vec<usize>,
    pub closed: Vec<String>,
    /// The value of the existing sites alone.
    pub before: Option<Number>,
    /// What they serve.
    pub served: Option<Served>,
    /// The names of the new sites of another plan, if those two figures are of that instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<Vec<String>>,
}

/// What is known of a plan that the user gave, and no engine found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Given {
    /// The first thing that keeps it from being a placement of the problem.
    pub fault: Option<String>,
    /// The optimum, if that is proved.
    pub best: Option<Number>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expected {
    Value(Number),
    Infeasible,
}

/// How much of the demand a placement serves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Served {
    pub weight: Number,
    pub total_weight: Number,
    pub count: usize,
    pub total_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_distance: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_distance: Option<Number>,
}

impl Served {
    pub fn share_by_weight(&self) -> Option<f64> {
        (self.total_weight.0 > 0.0).then(|| self.weight.0 / self.total_weight.0)
    }

    pub fn share_by_count(&self) -> Option<f64> {
        (self.total_count > 0).then(|| self.count as f64 / self.total_count as f64)
    }
}

/// The best distinct placements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The value and the sites of each, best first.
    pub ranked: Vec<(Number, Vec<String>)>,
    /// Known when `ranked` holds every optimal placement.
    pub optimal_count: Option<usize>,
    pub common_sites: Vec<String>,
    /// In the order of `ranked`; empty without `then`.
    pub then_values: Vec<Number>,
}

impl Ranking {
    /// The rank from 1, the value, the second value and the sites of each.
    pub fn placements(&self) -> impl Iterator<Item = (usize, Number, Option<Number>, &[String])> {
        let ranked = self.ranked.iter().enumerate();
        ranked.map(|(at, (value, sites))| (at + 1, *value, self.then_values.get(at).copied(), &sites[..]))
    }
}

/// What a row was computed from, by which `--resume` tells whether it still stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// A hash of the problem file and its data files.
    pub hash: String,
    /// Relative to the problem file.
    pub data_files: Vec<String>,
    /// The hash of each data file; empty if they were not saved.
    pub data_hashes: Vec<String>,
}

/// The answer of one engine to one problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The problem file, as the command line led to it.
    pub file: String,
    /// The problem file's path below the directory given.
    pub relative: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<SweepStep>,
    pub objective: Option<Objective>,
    pub engine: Engine,
    pub answered_by: Option<Engine>,
    pub status: Status,
    pub value: Option<Number>,
    pub bound: Option<Number>,
    pub gap: Option<Number>,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expected>,
    pub message: String,
    pub sites: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub served: Option<Served>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternatives: Option<Ranking>,
    pub warnings: Vec<String>,
    /// Whether a limit or a signal ended the work, which can happen after the proof.
    pub stopped: bool,
    /// Its path below the output folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<String>,
    /// The same for its GeoPackage, and its GeoTIFF if it has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gis: Vec<String>,
    /// Of each of `sites`, in the input's coordinate system. Empty if none has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub positions: Vec<Option<[f64; 2]>>,
    /// Absent if the problem was never read.
    pub inputs: Option<Inputs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then_value: Option<Number>,
    /// The second of a pair in `expect`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_then: Option<Number>,
    /// What distances are measured in, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    pub terms: Terms,
    /// The parts of a `median`: travel, opening and penalties.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<[Number; 3]>,
    /// Present for a placement among existing sites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Box<Change>>,
    /// The id and label of each site that the row names and that has one, in the order of the ids.
    pub labels: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root_bound: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_to_best: Option<f64>,
    /// Present under scenarios or periods. Who is served is then told of the first scenario, in the last period.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outlook: Option<Box<Outlook>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supplied: Option<Box<Supplied>>,
    /// How much of the weight a limit on loads sends past its nearest open site, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub past_nearest: Option<Number>,
    /// The positions in `sites` of those that are a further unit of the one before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_units: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<Box<Given>>,
}

impl Row {
    /// The files that a worker has written for it.
    pub fn attachments(&self) -> impl Iterator<Item = &str> {
        self.certificate.iter().chain(&self.gis).map(String::as_str)
    }

    /// The row of a file about which nothing is known yet.
    pub fn unread(file: String, relative: String, engine: Engine) -> Self {
        Self { file, relative, engine, ..Self::default() }
    }

    /// Which of its file's problems the row answers, from 0.
    pub fn step(&self) -> usize {
        self.sweep.as_ref().map_or(0, |sweep| sweep.index)
    }

    /// How many problems the row's file holds.
    pub fn steps(&self) -> usize {
        self.sweep.as_ref().map_or(1, |sweep| sweep.count)
    }

    pub fn suffix(&self) -> &str {
        self.sweep.as_ref().map_or("", |sweep| &sweep.suffix)
    }

    /// Equal for rows of one problem, and ordered as reports are.
    pub fn problem_key(&self) -> (&str, usize, &str) {
        (&self.file, self.step(), self.suffix())
    }

    /// Whether a larger value is a better one. A regret never is.
    pub fn maximises(&self) -> bool {
        self.objective.is_some_and(Objective::maximises) && !self.seeks_least_regret()
    }

    pub fn seeks_least_regret(&self) -> bool {
        self.outlook.as_ref().is_some_and(|outlook| outlook.across == Some(Across::Regret))
    }

    /// Whether another try could add nothing.
    pub fn is_settled(&self) -> bool {
        self.status.is_proof() && !self.stopped
    }

    pub fn label_of(&self, id: &str) -> Option<&str> {
        let at = self.labels.binary_search_by(|(known, _)| known.as_str().cmp(id)).ok()?;
        Some(&self.labels[at].1)
    }

    /// What people call a site.
    pub fn name_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.label_of(id).unwrap_or(id)
    }

    /// `at` is a position in [`Self::sites`].
    pub fn is_existing(&self, at: usize) -> bool {
        self.change.as_ref().is_some_and(|change| change.existing.binary_search(&at).is_ok())
    }

    pub fn role(&self, at: usize) -> &'static str {
        if self.is_existing(at) { "existing" } else { "new" }
    }

    pub fn is_later_unit(&self, at: usize) -> bool {
        self.later_units.binary_search(&at).is_ok()
    }

    pub fn flows(&self) -> &[Flow] {
        self.supplied.as_ref().map_or(&[], |supplied| &supplied.flows)
    }

    /// Those of handling and of supply.
    pub fn supply_costs(&self) -> Option<[Number; 2]> {
        self.supplied.as_ref()?.costs
    }

    pub fn new_sites(&self) -> impl Iterator<Item = &String> {
        self.sites.iter().enumerate().filter(|&(at, _)| !self.is_existing(at)).map(|(_, site)| site)
    }

    pub fn closed(&self) -> &[String] {
        self.change.as_ref().map_or(&[], |change| &change.closed)
    }

    /// What the value measures.
    pub fn caption(&self) -> &str {
        let own = self.objective.map_or("value", |objective| objective.descriptor().value_caption);
        self.terms.caption.as_deref().unwrap_or(own)
    }

    pub fn value_is_distance(&self) -> bool {
        let measures = |objective: Objective| self.caption() == objective.descriptor().value_caption;
        measures(Objective::Spread)
            || measures(Objective::Equity)
            || (self.terms.share.is_some() && self.outlook.is_none())
            || measures(Objective::Disperse)
    }

    /// Whether a drawing owes OpenStreetMap its credit.
    pub fn reads_openstreetmap(&self) -> bool {
        let mut files =
            self.inputs.iter().flat_map(|inputs| &inputs.data_files).map(|name| name.to_lowercase());
        files.any(|name| [".osm", ".pbf", ".osm.gz"].iter().any(|end| name.ends_with(end)))
    }
}
