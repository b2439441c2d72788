//! `emplace score`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use console::style;
use serde::Serialize;
use serde_json::value::to_raw_value;

use super::options::{self, Limits};
use super::{Exit, Failure, output, terminal};
use crate::batch::{self, attend, fingerprint, given};
use crate::input;
use crate::model::number::{same, show};
use crate::model::{Engine, Placement, Problem, Status};
use crate::report::record::{Number, Row, Run};
use crate::report::text::{percent, printable};
use crate::report::{self, Extras, Folder, id_list};
use crate::solve::{Score, Study};

/// Give a placement's value, the rules it breaks, and its distance from the optimum
#[derive(Args)]
#[command(after_help = "\
Examples:
  emplace score town.yaml --sites mill,station
  emplace score town.yaml --sites results/placements.csv
  emplace score town.yaml --sites station --close mill
  emplace score town.yaml --sites mill,quay --against mill,station --out meeting
  emplace score years.yaml --sites mill@2027,station@2028")]
pub struct Arguments {
    /// A problem file; each setting of a sweep is scored
    file: PathBuf,
    /// The new sites: ids or labels with commas between, or a CSV file with a column `site` or `id`
    #[arg(long, value_name = "IDS|FILE", allow_hyphen_values = true, required_unless_present = "close")]
    sites: Option<String>,
    /// The existing sites to shut, in the same way
    #[arg(long, value_name = "IDS|FILE", allow_hyphen_values = true)]
    close: Option<String>,
    /// The new sites of another plan, to set this one beside
    #[arg(long, value_name = "IDS|FILE", allow_hyphen_values = true)]
    against: Option<String>,
    /// Write the usual reports of this plan to a folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to find the optimum
    #[arg(long, default_value = "auto", value_parser = options::engine())]
    engine: Engine,
    #[command(flatten)]
    limits: Limits,
    /// Print a line of JSON for each problem
    #[arg(long)]
    json: bool,
}

/// The fields are the keys of the JSON.
#[derive(Serialize)]
struct Scored {
    problem: String,
    sites: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<Vec<String>>,
    value: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    then_value: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    falls_short: Option<String>,
    broken: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against_value: Option<Option<Number>>,
    best_status: Status,
    best_value: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_then_value: Option<Number>,
    best_bound: Option<Number>,
    best_sites: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_schedule: Option<Vec<String>>,
    shortfall: Option<Number>,
    message: String,
    /// For people: this plan, the other one and the best, each with its new sites first.
    #[serde(skip)]
    names: [String; 3],
}

impl Arguments {
    pub fn run(self) -> Exit {
        let mut since = Instant::now();
        let (options, loaded) = (self.limits.options(self.engine)?, input::load_to_solve(&self.file)?);
        output::warn_of(&loaded.all_warnings());
        let settings = given::settings(&options);
        let folder = self
            .out
            .as_deref()
            .map(Folder::open)
            .transpose()
            .map_err(|cause| Failure::Usage(cause.to_string()))?;
        let sources = batch::find(std::slice::from_ref(&self.file), &[]).sources;
        folder
            .iter()
            .try_for_each(|folder| batch::spare_data_files(&sources, &settings, folder))
            .map_err(Failure::Usage)?;
        let inputs = fingerprint::of_inputs(&self.file, Some(0), &loaded.data_files);
        let read =
            Row { inputs, ..Row::unread(sources[0].file.clone(), sources[0].relative.clone(), self.engine) };
        let (studies, mut records) = (Study::together(loaded.into_problems()), Vec::new());
        let mut failed = false;
        for (step, study) in studies.iter().enumerate() {
            let problem = study.problem();
            let named = |list: &Option<String>| {
                list.as_ref().map_or(Ok(Vec::new()), |list| input::sites_named(problem, list))
            };
            let closed: Vec<u32> = named(&self.close)?.into_iter().map(|site| site.0).collect();
            let sites = input::open_sites(problem, &named(&self.sites)?, &closed)?;
            let against = self
                .against
                .as_ref()
                .map(|_| input::open_sites(problem, &named(&self.against)?, &[]))
                .transpose()?;
            let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
            let name = problem.name().unwrap_or(&stem).to_owned() + &input::setting_suffix(&problem.setting);
            let time_left = self.limits.time_limit.saturating_sub(since.elapsed());
            let score = attend::score(
                study,
                &sites,
                against.as_ref(),
                &options.clone().time_limit(time_left),
                &mut || true,
            );
            let score = score.map_err(|cause| Failure::cause(format!("{name}: {cause}")))?;
            if folder.is_some() {
                let read = Row { seconds: since.elapsed().as_secs_f64(), ..read.clone() };
                let (row, detail) = given::scored(&read, &studies, step, &score, &options).record(&settings);
                records.push((row, to_raw_value(&detail).map_err(Failure::cause)?));
            }
            let scored = Scored::new(name, problem, &sites, score);
            failed |= scored.best_status == Status::Error;
            output::print(|out| {
                if self.json {
                    writeln!(out, "{}", serde_json::to_string(&scored)?)
                } else {
                    scored.print(out)
                }
            })?;
            since = Instant::now();
        }
        if let Some(folder) = folder {
            let (report, moved) = batch::save(Run::of(settings, 1), records, &folder)?;
            output::warn_of(
                &[moved, report::write_all(&report, &folder, Extras { svg: false, geojson: false })?]
                    .concat(),
            );
        }
        Ok(output::exit_status(failed))
    }
}

impl Scored {
    fn new(name: String, problem: &Problem, plan: &Placement, score: Score) -> Self {
        let schedule = |plan: Option<&Placement>| {
            plan.filter(|_| problem.has_periods()).map(|plan| problem.schedule_of(plan))
        };
        let names = |plan: Option<&Placement>| {
            let plan = plan.cloned().unwrap_or_default();
            let name = |(&site, when): (&u32, String)| {
                let when = &when[problem.instance.site_id(site).len()..];
                (problem.is_existing(site), problem.instance.site_name(site) + when)
            };
            let mut names: Vec<_> = plan.sites.iter().zip(problem.schedule_of(&plan)).map(name).collect();
            names.sort_by_key(|name| name.0);
            id_list(&names.into_iter().map(|name| name.1).collect::<Vec<_>>())
        };
        let against = score.against.as_ref().map(|other| &other.outcome);
        Self {
            names: [
                Some(plan),
                against.and_then(|other| other.placement.as_ref()),
                score.best.placement.as_ref(),
            ]
            .map(names),
            against_value: against.map(|other| other.value.map(Number)),
            problem: name,
            sites: plan.sites.iter().map(|&site| problem.instance.site_id(site).into_owned()).collect(),
            schedule: schedule(Some(plan)),
            best_schedule: schedule(score.best.placement.as_ref()),
            shortfall: score.shortfall().map(Number),
            message: score.message(),
            value: score.value().map(Number),
            then_value: score.then_value().map(Number),
            falls_short: score.own.lack,
            broken: score.own.broken,
            best_status: score.best.status,
            best_value: score.best.value.map(Number),
            best_then_value: score.best.then_value.map(Number),
            best_bound: score.best.bound.map(Number),
            best_sites: score.best.site_ids,
        }
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let shown = |number: Option<Number>| number.map_or("none".to_owned(), |number| show(number.0));
        let then = |number: Option<Number>| {
            number.map(|number| format!(", then {}", show(number.0))).unwrap_or_default()
        };
        let mut facts = vec![("Sites", self.names[0].clone())];
        if self.value.is_some() || self.falls_short.is_none() {
            facts.push(("Value", shown(self.value) + &then(self.then_value)));
        }
        facts.extend(self.falls_short.iter().map(|lack| ("Falls short", lack.clone())));
        facts.extend(self.broken.iter().map(|rule| ("Breaks", rule.clone())));
        if self.broken.is_empty() && self.value.is_some() {
            facts.push(("Rules", "all are kept".to_owned()));
        }
        facts.extend(
            self.against_value.map(|value| ("Against", format!("{}, with {}", shown(value), self.names[1]))),
        );
        let best =
            format!("{}{}, with {}", shown(self.best_value), then(self.best_then_value), self.names[2]);
        facts.push(match self.best_status {
            Status::Optimal => ("Optimum", best),
            Status::Feasible => {
                ("Best found", format!("{best}; not proved, the bound is {}", shown(self.best_bound)))
            }
            status => ("Optimum", status.to_string()),
        });
        facts.extend(self.shortfall.map(|shortfall| ("Shortfall", self.describe_shortfall(shortfall.0))));
        facts.extend((!self.message.is_empty()).then(|| ("Note", self.message.clone())));
        writeln!(out, "{}", style(printable(&self.problem)).bold())?;
        terminal::print_facts(&facts, out)
    }

    fn describe_shortfall(&self, shortfall: f64) -> String {
        let best = if self.best_status == Status::Optimal { "the optimum" } else { "the best found" };
        let share = self.best_value.map(|best| shortfall.abs() / best.0).filter(|share| share.is_finite());
        let share = share.map(|share| percent(share) + " ").unwrap_or_default();
        let excuse = if self.broken.is_empty() { "" } else { ", but it breaks a rule" };
        let second = self.then_value.zip(self.best_then_value).filter(|(own, best)| !same(own.0, best.0));
        match shortfall {
            0.0 if second.is_some() && self.broken.is_empty() => {
                format!("0: the value of {best}, which wins the tie")
            }
            0.0 => format!("0: as good as {best}{excuse}"),
            ..0.0 => format!("{}: {share}better than {best}{excuse}", show(shortfall)),
            _ => format!("{}: {share}worse than {best}", show(shortfall)),
        }
    }
}
