//! Answers each setting of a problem in turn, for a worker process and for Python alike.

use std::time::{Duration, Instant};

use super::describe;
use super::protocol::{Cut, LONGEST_ASSIGNMENT, time_for_before};
use crate::model::{Outcome, Placement, Problem, Status};
use crate::report::detail::Detail;
use crate::report::record::{Number, Row, Settings};
use crate::solve::figures::{Before, Trial};
use crate::solve::{Options, Study, Watch};

/// Up to this many scenarios are also solved one by one, to show what the plan gives up in each.
const MOST_SOLVED_ALONE: usize = 20;

/// Whoever runs a sweep, and keeps its limits.
pub trait Host {
    /// Solves the problem that `row` poses, and adds its warnings to the row. `None` ends the sweep.
    fn solve(&mut self, row: &mut Row, study: &Study, timing: Timing) -> Option<Outcome>;
    fn is_interrupted(&self) -> bool;
    /// `row` is known, and the rest of its record may take long.
    fn guard(&mut self, _row: &Row) {}
    fn record(&mut self, answer: Answer);
}

/// When the times of one setting start, and how long it may take from then.
#[derive(Clone, Copy)]
pub struct Timing {
    pub since: Instant,
    pub limit: Duration,
}

impl Timing {
    pub fn left(self) -> Duration {
        self.limit.saturating_sub(self.since.elapsed())
    }

    pub fn watch(self, settings: &Settings) -> Watch {
        Watch::since(self.since, settings.trace)
    }
}

/// All that the record of one setting is made from.
pub struct Answer {
    pub row: Row,
    pub problem: Problem,
    pub outcome: Outcome,
    before: Before,
    /// The plan's value under other settings.
    scored: Vec<(usize, Option<Number>)>,
}

impl Answer {
    pub fn of(row: Row, problem: Problem, outcome: Outcome, before: Before) -> Self {
        Self { row, problem, outcome, before, scored: Vec::new() }
    }

    pub fn record(&self, settings: &Settings) -> (Row, Detail) {
        let mut row = self.row.clone();
        let detail = self.detail(&mut row, settings.keeps_assignments());
        (row, detail)
    }

    pub fn detail(&self, row: &mut Row, keeps_assignments: bool) -> Detail {
        let detail =
            describe::detail(row, &self.problem.shown(), &self.outcome, &self.before, keeps_assignments);
        let stages = self
            .outcome
            .value
            .and(self.outcome.placement.as_ref())
            .map(|plan| describe::stages(&self.problem, plan));
        Detail { scored: self.scored.clone(), stages: stages.unwrap_or_default(), ..detail }
    }
}

/// The settings of one problem file. Without a `sweep` there is one.
pub struct Sweep<'a> {
    pub studies: &'a [Study],
    pub settings: &'a Settings,
    pub options: &'a Options,
}

impl Sweep<'_> {
    /// An answer that took longer is guarded. One that did not has a trifling drawing too.
    pub const WORTH_GUARDING: Duration = Duration::from_millis(2);

    /// Passes over the steps that are `done`. Every row starts as `read`, and the `first` timing includes the reading.
    pub fn run(&self, read: &Row, done: &[usize], first: Timing, host: &mut impl Host) {
        let mut timing = first;
        for (step, study) in self.studies.iter().enumerate().filter(|(step, _)| !done.contains(step)) {
            let mut row = describe::posed(read.clone(), study.problem(), step, self.studies.len());
            let Some(outcome) = host.solve(&mut row, study, timing) else { return };
            self.finish(row, study, outcome, timing, host);
            timing = Timing { since: Instant::now(), limit: self.settings.time_limit() };
        }
    }

    /// Does what follows the solve, and records it all.
    pub fn finish(&self, row: Row, study: &Study, outcome: Outcome, timing: Timing, host: &mut impl Host) {
        let problem = study.problem().clone();
        let (mut row, elapsed) = (describe::answered(row, &problem, &outcome), timing.since.elapsed());
        let interrupted = host.is_interrupted();
        row.seconds = elapsed.as_secs_f64();
        row.stopped = interrupted || elapsed >= timing.limit;
        if interrupted && matches!(row.status, Status::Feasible | Status::Unknown) {
            row.message = problem.qualify(Cut::Signal.message(&row));
        }
        if elapsed > Self::WORTH_GUARDING || row.change.is_some() || row.outlook.is_some() {
            host.guard(&row);
        }
        let scenarios = row.outlook.as_mut().map_or(&mut [][..], |outlook| &mut outlook.scenarios);
        if (2..=MOST_SOLVED_ALONE).contains(&scenarios.len()) && !problem.seeks_least_regret() && !interrupted
        {
            let bests = study.bests(&self.within(time_for_before(timing.limit, elapsed)));
            scenarios.iter_mut().zip(bests).for_each(|(scenario, best)| scenario.best = best.map(Number));
            host.guard(&row);
        }
        let before = match row.change {
            Some(_) => study.before(&self.within(time_for_before(timing.limit, elapsed))),
            None => Before::default(),
        };
        let scored = match &outcome.placement {
            Some(plan) if self.settings.regret && row.sweep.is_some() => {
                self.try_elsewhere(&mut row, &problem, plan, host)
            }
            _ => Vec::new(),
        };
        host.record(Answer { row, problem, outcome, before, scored });
    }

    fn within(&self, time: Duration) -> Options {
        self.options.clone().time_limit(time.min(LONGEST_ASSIGNMENT))
    }

    /// Scores the row's `plan` under each setting that has the same `place`.
    fn try_elsewhere(
        &self,
        row: &mut Row,
        problem: &Problem,
        plan: &Placement,
        host: &mut impl Host,
    ) -> Vec<(usize, Option<Number>)> {
        let is_alike = |(_, other): &(_, &Study)| other.problem().setting.place == problem.setting.place;
        // A problem that was given up on has no sweep at hand.
        let (mut scored, mut complete) = (Vec::new(), !self.studies.is_empty());
        for (step, other) in self.studies.iter().enumerate().filter(is_alike) {
            match step == row.step() {
                true => scored.push((step, row.value)),
                false if host.is_interrupted() => complete = false,
                false => {
                    // Each trial has its own time before the host is given up on, and so has what follows.
                    host.guard(row);
                    match other.trial(plan, &self.within(self.settings.time_limit())) {
                        Trial::Scores(value) => scored.push((step, Some(Number(value)))),
                        Trial::Fails => scored.push((step, None)),
                        Trial::Undecided => complete = false,
                    }
                }
            }
        }
        if !complete {
            row.warnings
                .push("regret.csv lacks settings under which this plan was not scored in time".to_owned());
            row.stopped = true;
        }
        host.guard(row);
        scored
    }
}
