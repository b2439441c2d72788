//! The record of a plan that the user has given, perhaps with another as its "before".

use super::describe;
use super::sweep::Answer;
use crate::model::{Effect, Outcome, Problem, Status};
use crate::report::record::{Given, Number, Row, Settings};
use crate::solve::figures::Before;
use crate::solve::{Appraisal, Options, Score, Study};

/// Of a `score` under one of the settings of a file, whose rows start as `read`.
pub fn scored(read: &Row, studies: &[Study], step: usize, score: &Score, options: &Options) -> Answer {
    let study = &studies[step];
    let row = describe::posed(
        Row { warnings: study.problem().warnings(), ..read.clone() },
        study.problem(),
        step,
        studies.len(),
    );
    answer(row, study, (&score.own, score.against.as_ref()), Some(&score.best), options)
}

/// Those of a run that saves such answers.
pub fn settings(options: &Options) -> Settings {
    let time_limit = Number(options.time_limit.unwrap_or_default().as_secs_f64());
    let (engines, ilp_backend) = (vec![options.engine], "microlp".to_owned());
    Settings { engines, time_limit, ilp_backend, assignments: true, ..Settings::default() }
}

/// `row` poses the problem of `study`, and `best` is what a solve of that has found.
pub fn answer(
    row: Row,
    study: &Study,
    (own, against): (&Appraisal, Option<&Appraisal>),
    best: Option<&Outcome>,
    options: &Options,
) -> Answer {
    let (problem, outcome) = (study.problem().clone(), own.beside(best));
    // The file's `expect` is about the best plan.
    let mut row = describe::answered(Row { expected: None, expected_then: None, ..row }, &problem, &outcome);
    row.given = Some(Box::new(Given {
        fault: own.lack.iter().chain(&own.broken).next().cloned(),
        best: best.filter(|best| best.status == Status::Optimal).and_then(|best| best.value).map(Number),
    }));
    let before = match against {
        Some(Appraisal { outcome: other, .. }) => {
            row.change.get_or_insert_default().against = Some(names(&problem, other));
            let served =
                if let Some(Effect::Served(served)) = other.effect() { Some(served.clone()) } else { None };
            Before {
                value: other.value,
                served,
                sites: other.placement.as_ref().map(|plan| plan.sites.clone()),
            }
        }
        None if row.change.is_some() => study.before(options),
        None => Before::default(),
    };
    Answer::of(row, problem, outcome, before)
}

/// What people call the new sites of a plan.
fn names(problem: &Problem, plan: &Outcome) -> Vec<String> {
    let sites =
        plan.placement.iter().flat_map(|plan| &plan.sites).filter(|&&site| !problem.is_existing(site));
    sites.map(|&site| problem.instance.site_name(site)).collect()
}
