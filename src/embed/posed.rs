//! A problem that has been read, and the questions that can be asked of it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::solved::Solved;
use super::{Fact, Facts, Failure, GoOn, Keywords};
use crate::batch::attend::{self, attend, attend_with_flag};
use crate::batch::sweep::{Answer, Host, Sweep, Timing};
use crate::batch::{fingerprint, given};
use crate::form::Near;
use crate::input;
use crate::model::{Engine, Outcome, Problem, Setting, Status};
use crate::report::record::{Row, Settings};
use crate::solve::{Options, Study, trips};
use crate::verify::{Proved, verify};

/// What reports call a problem that has neither a file nor a `name`.
const UNNAMED: &str = "problem";

/// The problem, or one for each setting of its sweep.
pub struct Posed {
    problems: Vec<Problem>,
    /// What all their rows start from.
    read: Row,
    pub warnings: Vec<String>,
    reading: Duration,
    /// Whether the candidates are the rows of the demand table, and so have their ids.
    pub demand_gives_sites: bool,
}

/// The pairs that have a route, by column. Their ends are positions among the ids.
#[derive(Default)]
pub struct Trips {
    pub site_ids: Vec<String>,
    pub point_ids: Vec<String>,
    pub sites: Vec<u32>,
    pub points: Vec<u32>,
    pub distances: Vec<f64>,
}

impl Posed {
    pub fn read(path: Option<PathBuf>, keywords: Keywords, go_on: GoOn) -> Result<Self, Failure> {
        attend(go_on, move || {
            let since = Instant::now();
            let loaded = keywords.load(path.as_deref())?;
            let path = path.as_deref().unwrap_or(Path::new(UNNAMED));
            input::ask_room_to_solve(&loaded, path)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            // With keywords the answer is to no file, and this hash keeps `--resume` from taking it for one.
            let inputs = fingerprint::of_inputs(path, loaded.hash.or(Some(0)), &loaded.data_files);
            Ok(Self {
                read: Row { inputs, ..Row::unread(path.display().to_string(), name, Engine::Auto) },
                warnings: loaded.all_warnings(),
                demand_gives_sites: loaded.demand_gives_sites,
                problems: loaded.into_problems(),
                reading: since.elapsed(),
            })
        })?
    }

    pub fn is_sweep(&self) -> bool {
        self.problems.iter().any(|problem| problem.setting != Setting::default())
    }

    pub fn has_periods(&self) -> bool {
        self.problems.iter().any(Problem::has_periods)
    }

    pub fn solve(&self, options: &Options, regret: bool, go_on: GoOn) -> Result<Solved, Failure> {
        let limit = options.time_limit.unwrap_or_default();
        let settings = Settings { alternatives: options.alternatives, regret, ..given::settings(options) };
        let (studies, options) = (Study::together(self.problems.clone()), options.clone());
        let read = Row { engine: options.engine, ..self.read.clone() };
        // The first setting's times include the reading, as the command's do, but its limit does not.
        let since = Instant::now().checked_sub(self.reading).unwrap_or_else(Instant::now);
        let first = Timing { since, limit: limit + since.elapsed() };
        attend_with_flag(go_on, move |dropped| {
            let sweep = Sweep { studies: &studies, settings: &settings, options: &options };
            let mut caller = Caller { sweep: &sweep, dropped, answers: Ok(Vec::new()) };
            sweep.run(&read, &[], first, &mut caller);
            Ok(Solved::new(caller.answers?, settings.clone()))
        })?
    }

    /// What the certificate in the file at `path` proves.
    pub fn verify(&self, path: PathBuf, go_on: GoOn) -> Result<Facts, Failure> {
        let problems = self.problems.clone();
        attend(go_on, move || {
            let refuse = |cause: String| Failure::Input(format!("{}: {cause}", path.display()));
            let file = File::open(&path).map_err(|cause| refuse(cause.to_string()))?;
            let Proved { position, optimum } = verify(&problems, BufReader::new(file)).map_err(refuse)?;
            Ok(vec![
                ("status", Fact::text(Some(optimum.map_or(Status::Infeasible, |_| Status::Optimal)))),
                ("value", Fact::number(optimum.map(|value| value as f64))),
                ("setting", Fact::Text(input::setting_suffix(&problems[position].setting))),
            ])
        })?
    }

    /// How the plan that opens `new` and shuts `closed` does under each setting, beside one that opens `against`.
    /// With `reports`, also the answers that those are written from.
    pub fn score(
        &self,
        new: &[&str],
        closed: &[&str],
        against: Option<&[&str]>,
        (options, reports): (&Options, bool),
        go_on: GoOn,
    ) -> Result<(Vec<Facts>, Solved), Failure> {
        let (studies, mut answers) = (Study::together(self.problems.clone()), Vec::new());
        let score = |(step, study): (usize, &Study)| {
            let problem = study.problem();
            let open = input::open_sites(
                problem,
                &input::planned(problem, new)?,
                &input::site_rows(problem, closed)?,
            )?;
            let ids = open.sites.iter().map(|&site| problem.instance.site_id(site).into_owned()).collect();
            let against = against
                .map(|ids| input::open_sites(problem, &input::planned(problem, ids)?, &[]))
                .transpose()?;
            let score = attend::score(study, &open, against.as_ref(), options, go_on)?;
            answers.extend(reports.then(|| given::scored(&self.read, &studies, step, &score, options)));
            let message = score.message();
            let schedule = score
                .best
                .placement
                .as_ref()
                .filter(|_| problem.has_periods())
                .map(|best| problem.schedule_of(best));
            Ok(vec![
                ("sites", Fact::List(ids)),
                ("value", Fact::number(score.value())),
                ("then_value", Fact::number(score.then_value())),
                ("shortfall", Fact::number(score.shortfall())),
                ("falls_short", Fact::text(score.own.lack)),
                ("broken", Fact::List(score.own.broken)),
                ("against_value", Fact::number(score.against.and_then(|other| other.outcome.value))),
                ("best_status", Fact::text(Some(score.best.status))),
                ("best_value", Fact::number(score.best.value)),
                ("best_then_value", Fact::number(score.best.then_value)),
                ("best_bound", Fact::number(score.best.bound)),
                ("best_sites", Fact::List(score.best.site_ids)),
                ("best_schedule", Fact::List(schedule.unwrap_or_default())),
                ("message", Fact::Text(message)),
                ("warnings", Fact::List(problem.warnings())),
            ])
        };
        let facts = studies.iter().enumerate().map(score).collect::<Result<_, Failure>>()?;
        Ok((facts, Solved::new(answers, given::settings(options))))
    }

    pub fn trips(&self, options: &Options, go_on: GoOn) -> Result<Trips, Failure> {
        let Some(problem) = trips::widest(self.problems.iter()).cloned() else { return Ok(Trips::default()) };
        let threads = options.threads;
        let found = attend_with_flag(go_on, move |dropped| {
            let instance = &problem.instance;
            let mut all = Trips {
                site_ids: (0..instance.sites.len() as u32)
                    .map(|site| instance.site_id(site).into())
                    .collect(),
                point_ids: (0..instance.demand.len() as u32)
                    .map(|at| instance.demand_id(at).into())
                    .collect(),
                ..Trips::default()
            };
            let keep = |(site, found): (u32, Vec<Near>)| {
                all.sites.extend(std::iter::repeat_n(site, found.len()));
                all.points.extend(found.iter().map(|near| near.row));
                all.distances.extend(found.iter().map(|near| near.distance + 0.0));
                Ok(())
            };
            let proceed = &|_, _| !dropped.load(Ordering::Relaxed);
            trips::each_site(&problem, threads, proceed, |site, found| (site, found.to_vec()), keep)
                .map(|()| all)
        });
        found?.map_err(|cause| Failure::System(cause.to_string()))
    }
}

/// The program that runs a sweep in its own process.
struct Caller<'a> {
    sweep: &'a Sweep<'a>,
    dropped: Arc<AtomicBool>,
    answers: Result<Vec<Answer>, Failure>,
}

impl Host for Caller<'_> {
    fn solve(&mut self, row: &mut Row, study: &Study, timing: Timing) -> Option<Outcome> {
        row.warnings = study.problem().warnings();
        let (options, watch) =
            (self.sweep.options.clone().time_limit(timing.left()), timing.watch(self.sweep.settings));
        let solved = match self.is_interrupted() {
            true => Err(Failure::Dropped),
            false => attend::solve(study, &options, &watch, &mut || !self.is_interrupted()),
        };
        solved.map_err(|failure| self.answers = Err(failure)).ok()
    }

    fn is_interrupted(&self) -> bool {
        self.dropped.load(Ordering::Relaxed)
    }

    fn record(&mut self, answer: Answer) {
        if let Ok(answers) = &mut self.answers {
            answers.push(answer);
        }
    }
}
