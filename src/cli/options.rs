//! Options and values that several commands take.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::{Failure, output};
use crate::batch::{self, Source};
use crate::input;
use crate::model::{Engine, Objective, Problem};
use crate::solve::{Backend, Options};

/// Longer than any run, and short enough for any clock to add.
const LONGEST_SECONDS: f64 = 1e9;
const MOST_JOBS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum IlpBackend {
    Microlp,
    Highs,
}

#[derive(Args)]
pub struct Limits {
    /// Stop each problem after this long, reading included, for each engine
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, allow_negative_numbers = true)]
    pub time_limit: Duration,
    #[command(flatten)]
    jobs: Jobs,
    /// The solver for integer programs; highs needs a build with `--features highs`
    #[arg(long, value_name = "BACKEND", default_value = "microlp")]
    ilp_backend: IlpBackend,
}

#[derive(Args)]
pub struct Jobs {
    /// Use at most this many threads in all [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn count(&self) -> usize {
        self.jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, |jobs| jobs.get().min(MOST_JOBS))
    }
}

impl Limits {
    pub fn jobs(&self) -> usize {
        self.jobs.count()
    }

    /// For a command that solves in its own process.
    pub fn options(&self, engine: Engine) -> Result<Options, Failure> {
        let memory = batch::memory::engines_share(batch::memory::default_limit());
        let options =
            Options { engine, threads: self.jobs(), backend: self.backend()?, memory, ..Options::default() };
        Ok(options.time_limit(self.time_limit))
    }

    pub fn backend(&self) -> Result<Backend, Failure> {
        match self.ilp_backend {
            IlpBackend::Microlp => Ok(Backend::Microlp),
            IlpBackend::Highs if cfg!(feature = "highs") => Ok(Backend::Highs),
            IlpBackend::Highs => Err(Failure::Usage(
                "this build has no HiGHS; for `--ilp-backend highs`, install emplace with `--features highs`"
                    .to_owned(),
            )),
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST_SECONDS))),
        _ => Err("give a number of seconds above 0, or `inf`".to_owned()),
    }
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(Engine::ALL.map(Engine::name))
        .map(|name| Engine::ALL.into_iter().find(|engine| engine.name() == name).unwrap_or_default())
}

/// Offers the objectives' names in help and completions, and accepts their aliases too.
#[derive(Clone)]
pub struct ObjectiveName;

impl TypedValueParser for ObjectiveName {
    type Value = Objective;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> clap::error::Result<Objective> {
        input::parse_objective.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Objective::ALL.into_iter().map(|objective| objective.name().into())))
    }
}

/// The problem files under `paths`. Finding none at all is wrong usage, so that a slip of the keys
/// does not replace the last run's reports by empty ones.
pub fn problem_files(paths: &[PathBuf], judge: Option<u32>) -> Result<Vec<Source>, Failure> {
    let found = batch::find(paths, if judge.is_some() { &["in"] } else { &["yaml", "yml"] });
    if found.sources.iter().all(|source| source.fault.is_some()) {
        let faults = found.sources.into_iter().filter_map(|source| source.fault);
        let causes: Vec<String> = faults.chain(found.warnings).collect();
        return Err(Failure::Usage(format!("no problem files: {}", causes.join("; "))));
    }
    found.warnings.iter().for_each(|warning| output::remark("warning", warning));
    Ok(found.sources)
}

/// Loads a file's problems, and shows its warnings.
pub fn load(path: &Path) -> Result<Vec<Problem>, Failure> {
    let loaded = input::load_to_solve(path)?;
    loaded.all_warnings().iter().for_each(|warning| output::remark("warning", warning));
    Ok(loaded.problems)
}
