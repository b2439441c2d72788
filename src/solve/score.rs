//! A given placement, measured against the best.

use std::sync::Arc;

use super::futures::{assign, assign_cases};
use super::{Options, Study, Watch, clock_for};
use crate::check::{self, Effect};
use crate::input::{self, InputError};
use crate::model::number::{percent, rounded, show};
use crate::model::{Allocations, Objective, Outcome, Placement, Problem, Rule, Status};

/// How good a given placement is.
#[derive(Clone, Debug)]
pub struct Score {
    pub(crate) value: Option<f64>,
    pub(crate) then_value: Option<f64>,
    /// Where there is no value, by how much the placement falls short of having one.
    pub(crate) lack: Option<String>,
    pub(crate) broken: Vec<String>,
    /// A caveat on the value.
    pub(crate) note: Option<String>,
    pub(crate) best: Outcome,
    maximises: bool,
}

impl Score {
    /// What is known of `plan` when the scoring that `watch` follows is no longer waited for.
    pub(crate) fn cut_short(problem: &Problem, plan: &Placement, watch: &Watch) -> Self {
        let best = watch.snapshot(problem);
        let (value, broken) = if problem.assigns() {
            // The value is that of the best assignment, which is not known.
            (None, check::broken_site_rules(problem, plan))
        } else {
            let evaluation = check::evaluate(problem, plan);
            (evaluation.value, evaluation.broken)
        };
        let (best, maximises) =
            (Outcome { message: problem.qualify(best.message), ..best }, problem.maximises());
        Self { value, then_value: None, lack: None, broken, note: None, best, maximises }
    }

    /// The placement's value, even if it breaks rules; `None` if it fails to reach demand that it must.
    pub fn value(&self) -> Option<f64> {
        self.value
    }

    /// The placement's second measure, if it has a value and the problem breaks ties with `then`.
    pub fn then_value(&self) -> Option<f64> {
        self.then_value
    }

    /// A sentence for each rule that the placement breaks.
    pub fn broken_rules(&self) -> &[String] {
        &self.broken
    }

    /// The outcome of solving the problem.
    pub fn best(&self) -> &Outcome {
        &self.best
    }

    /// The caveat on the value, and the message of the best.
    pub(crate) fn message(&self) -> String {
        let of_best = Some(&self.best.message).filter(|message| !message.is_empty());
        self.note.iter().chain(of_best).cloned().collect::<Vec<_>>().join("; ")
    }

    /// How much worse the placement is than the best one. Breaking rules can make this negative.
    pub fn shortfall(&self) -> Option<f64> {
        let (value, best) = (self.value?, self.best.value?);
        Some(match self.maximises {
            _ if crate::model::number::same(value, best) => 0.0,
            true => best - value,
            false => value - best,
        })
    }
}

/// Scores the placement of the sites with the given ids, beside any existing ones, and solves the problem to compare.
/// Under `periods`, each id is followed by `@` and the name of the period that opens it.
///
/// # Errors
///
/// If an id names no site.
pub fn score(problem: &Problem, sites: &[&str], options: &Options) -> Result<Score, InputError> {
    Study::new(problem.clone()).score(sites, options)
}

impl Study {
    /// As [`score`], with the distances and answers that the study keeps.
    ///
    /// # Errors
    ///
    /// If an id names no site.
    pub fn score(&self, sites: &[&str], options: &Options) -> Result<Score, InputError> {
        let open = input::open_sites(self.problem(), &input::planned(self.problem(), sites)?, &[])?;
        Ok(self.score_open(&open, options, &Watch::default()))
    }

    /// `plan` has all the sites that are open.
    pub(crate) fn score_open(&self, plan: &Placement, options: &Options, watch: &Watch) -> Score {
        let problem = self.problem();
        let clock = clock_for(options, watch);
        let options = &Options { alternatives: 0, ..options.clone() };
        let mut placement = plan.clone();
        let (mut note, mut lack, mut overloaded, aside) = (None, None, None, &watch.aside());
        let solve = |variant: Problem| self.with(variant).solve_by(clock.clone(), options, aside);
        let limits = if problem.has_min_loads() { "limits on their loads" } else { "capacities" };
        let plants = if problem.instance.plants.len() > 0 { ", from these plants" } else { "" };
        let nearest = if problem.goes_to_nearest { ", under `assign: nearest`" } else { "" };
        let overload = format!("these sites cannot serve the demand within their {limits}{plants}{nearest}");
        if problem.futures.is_some() {
            let (assigned, best) = (assign_cases(problem, plan, solve), self.solve_by(clock, options, watch));
            return of_futures(problem, plan, assigned, &overload, best);
        } else if problem.assigns() {
            // The value of the sites is that of the best assignment to them.
            let (fixed, assigned) = assign(problem.fixed_at(&plan.sites, Rule::binds_assignment), solve);
            match assigned.status {
                Status::Optimal => {}
                Status::Infeasible => {
                    overloaded = Some(overload);
                    lack = lack_of_room(&fixed, solve);
                }
                _ => {
                    note = Some(format!(
                        "the best assignment to these sites is not proved: {}",
                        assigned.message
                    ))
                }
            }
            placement = assigned.placement.unwrap_or(placement);
        }
        let evaluation = check::evaluate(problem, &placement);
        let (mut value, mut broken) = (evaluation.value, evaluation.broken);
        if problem.assigns() && placement.allocations == Allocations::Nearest {
            value = value.filter(|_| problem.objective() == Objective::SetCover);
            broken = check::broken_site_rules(problem, &placement);
            broken.extend(overloaded);
        } else if value.is_none() {
            lack = lack_of_reach(problem, &placement, &evaluation.effect);
        }
        let is_assigned = !problem.assigns() || placement.allocations != Allocations::Nearest;
        let then_value = evaluation.then_value.filter(|_| value.is_some() && is_assigned);
        let best = self.solve_by(clock, options, watch);
        let best = Outcome { message: problem.qualify(best.message), ..best };
        Score { value, then_value, lack, broken, note, best, maximises: problem.maximises() }
    }
}

/// The score of a `plan` under scenarios or periods, given what came of assigning each case.
fn of_futures(
    problem: &Problem,
    plan: &Placement,
    assigned: Result<(Placement, bool), Status>,
    overload: &str,
    best: Outcome,
) -> Score {
    // The solve has looked for the optima that a regret is measured from.
    let solved = best.simulation.as_ref().and_then(|simulation| simulation.futures.as_ref());
    let (value, then_value, broken) = match &assigned {
        Ok((placement, _)) => {
            let evaluation = check::evaluate(solved.map_or(problem, |solved| &solved.0), placement);
            (evaluation.value, evaluation.value.and(evaluation.then_value), evaluation.broken)
        }
        Err(status) => {
            let overload =
                (*status == Status::Infeasible).then(|| format!("in some scenario or period, {overload}"));
            (None, None, check::broken_site_rules(problem, plan).into_iter().chain(overload).collect())
        }
    };
    let is_proved = matches!(assigned, Ok((_, true)) | Err(Status::Infeasible));
    let note = (!is_proved).then(|| "the best assignment to these sites is not proved".to_owned());
    let best = Outcome { message: problem.qualify(best.message), ..best };
    Score { value, then_value, lack: None, broken, note, best, maximises: problem.maximises() }
}

/// How much of the load the sites of `fixed` can carry, or else that they cannot be filled.
fn lack_of_room(fixed: &Problem, solve: impl Fn(Problem) -> Outcome) -> Option<String> {
    let mut instance = Arc::clone(&fixed.instance);
    let demand = &mut Arc::make_mut(&mut instance).demand;
    demand.weight = demand.load.clone();
    let load = demand.total_weight();
    let plain = Problem::plain(Objective::MaxCover, instance, fixed.place);
    let most = solve(Problem {
        radius: fixed.radius,
        split: fixed.split,
        goes_to_nearest: fixed.goes_to_nearest,
        rules: fixed.rules.clone(),
        ..plain
    });
    match (most.status, most.bound) {
        (Status::Infeasible, _) => {
            Some(format!("a load of {} cannot give each of them its `min_load`", rounded(load)))
        }
        (_, Some(most)) if most < load => {
            let (most, left) = (rounded(most), rounded(load - most));
            Some(format!(
                "they can carry a load of at most {most} out of {}, which leaves {left}",
                rounded(load)
            ))
        }
        _ => None,
    }
}

/// How much of the demand is served, at what value, and how far away the rest is.
fn lack_of_reach(problem: &Problem, placement: &Placement, effect: &Effect) -> Option<String> {
    let Effect::Served(served) = effect else { return None };
    let demand = &problem.instance.demand;
    let (kept, left): (Vec<usize>, Vec<usize>) =
        (0..served.len()).partition(|&point| served[point].is_some());
    let mut instance = Arc::clone(&problem.instance);
    Arc::make_mut(&mut instance).demand = demand.only(&kept);
    let everyone = &problem.whole_instance().demand;
    let (weight, total) = (instance.demand.total_people(), everyone.total_people());
    let value = check::evaluate(&Problem { instance, ..problem.clone() }, placement).value?;
    let share = (total > 0.0).then(|| format!(" and {} of the weight", percent(weight / total)));
    let mut text = format!(
        "they serve {} of {} points{}, at a value of {}",
        kept.len(),
        everyone.len(),
        share.unwrap_or_default(),
        rounded(value)
    );
    if let (Some(radius), Effect::Served(unlimited)) =
        (problem.radius, check::evaluate(&Problem { radius: None, ..problem.clone() }, placement).effect)
    {
        let farthest =
            left.iter().try_fold(0.0, |farthest, &point| Some(unlimited[point]?.distance.max(farthest)));
        text.extend(farthest.map(|farthest| {
            let all = if problem.skipped.is_some() { "all but the skipped" } else { "all" };
            format!("; {all} would need `radius: {}`, not {}", rounded(farthest), show(radius))
        }));
    }
    Some(text)
}
