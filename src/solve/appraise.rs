//! What a given placement does by itself, as an outcome from which all the usual figures follow.

use std::sync::Arc;

use super::futures::{assign, assign_cases};
use super::{Options, Study, Watch, clock_for};
use crate::check::{self, Effect, Evaluation};
use crate::engine::Clock;
use crate::model::number::{percent, rounded, same, show};
use crate::model::{Allocations, Objective, Outcome, Placement, Problem, Rule, Simulation, Status};

#[derive(Clone, Debug)]
pub struct Appraisal {
    /// It has a value even if it breaks rules, but is `feasible` only if it keeps them all.
    pub outcome: Outcome,
    pub broken: Vec<String>,
    /// Where there is no value, by how much the placement falls short of having one.
    pub lack: Option<String>,
    /// A caveat on the value.
    pub note: Option<String>,
}

impl Appraisal {
    /// Without an `evaluation`, nothing is known but the sites and the rules that those break.
    pub(super) fn of(problem: &Problem, placement: Placement, evaluation: Option<Evaluation>) -> Self {
        let ids = placement.sites.iter().map(|&site| problem.instance.site_id(site).into_owned());
        let mut outcome = Outcome { site_ids: ids.collect(), ..Outcome::bare(Status::Unknown, "") };
        let broken = match evaluation {
            Some(Evaluation { value, then_value, broken, effect, course, .. }) => {
                let futures =
                    (problem.futures.is_some() && value.is_some()).then(|| (problem.clone(), course));
                outcome.simulation = Some(Arc::new(Simulation { problem: problem.shown(), effect, futures }));
                (outcome.value, outcome.then_value) = (value, value.and(then_value));
                outcome.status =
                    if value.is_some() && broken.is_empty() { Status::Feasible } else { Status::Unknown };
                broken
            }
            None => check::broken_site_rules(problem, &placement),
        };
        Self { outcome: Outcome { placement: Some(placement), ..outcome }, broken, lack: None, note: None }
    }

    /// Of the placement that a solve has proved best.
    pub fn found(best: &Outcome) -> Self {
        let outcome = Outcome { status: Status::Feasible, ..best.clone() };
        Self { outcome, broken: Vec::new(), lack: None, note: None }
    }

    /// Its outcome, with what a solve of the same problem has proved.
    pub fn beside(&self, best: Option<&Outcome>) -> Outcome {
        let (own, remarks) = (&self.outcome, self.lack.iter().chain(&self.broken).chain(&self.note));
        let mut outcome = Outcome { message: remarks.cloned().collect::<Vec<_>>().join("; "), ..own.clone() };
        if let Some(best) = best.filter(|_| own.status == Status::Feasible) {
            let pairs = [own.value.zip(best.value), own.then_value.zip(best.then_value)];
            let is_best = best.status == Status::Optimal
                && pairs.into_iter().flatten().all(|pair| same(pair.0, pair.1));
            outcome.status = if is_best { Status::Optimal } else { Status::Feasible };
            outcome.bound = if is_best { own.value } else { best.bound };
        }
        outcome
    }
}

impl Study {
    /// The same with what a given placement is measured by, which under `regret` is the scenarios' own optima.
    pub(crate) fn ready_to_appraise(&self, options: &Options, watch: &Watch) -> Self {
        let clock = clock_for(options, watch);
        self.with(self.on_bench(clock, options, |bench| bench.with_bests(self.problem(), &watch.aside())))
    }

    /// The same with those that a solve of its scenarios or periods has found.
    pub(crate) fn as_solved(&self, best: &Outcome) -> Option<Self> {
        Some(self.with(best.simulation.as_ref()?.futures.as_ref()?.0.clone()))
    }

    /// The same with this scenario as the first, which is the one that reports show.
    pub(crate) fn showing(&self, scenario: usize) -> Self {
        self.with(self.problem().with_futures(|futures| {
            futures.scenarios[..=scenario].rotate_right(1);
            futures.bests.get_mut(..=scenario).into_iter().for_each(|bests| bests.rotate_right(1));
        }))
    }

    /// `plan` has all the sites that are open. Where points are assigned, its value is that of the best assignment.
    pub(crate) fn appraise(&self, plan: &Placement, options: &Options, watch: &Watch) -> Appraisal {
        self.appraise_by(plan, &clock_for(options, watch), options, watch)
    }

    pub(super) fn appraise_by(
        &self,
        plan: &Placement,
        clock: &Clock,
        options: &Options,
        watch: &Watch,
    ) -> Appraisal {
        let (problem, options, aside) =
            (self.problem(), &Options { alternatives: 0, ..options.clone() }, &watch.aside());
        let solve = |variant: Problem| self.with(variant).solve_by(clock.clone(), options, aside);
        let evaluated = |placement: Placement| {
            let evaluation = check::evaluate(problem, &placement);
            Appraisal::of(problem, placement, Some(evaluation))
        };
        let unassigned = |status: Status| {
            let mut appraisal = Appraisal::of(problem, plan.clone(), None);
            appraisal.broken.extend((status == Status::Infeasible).then(|| overload(problem)));
            appraisal
        };
        if problem.futures.is_some() {
            let assigned = assign_cases(problem, plan, solve);
            let is_proved = matches!(assigned, Ok((_, true)) | Err(Status::Infeasible));
            let appraisal = assigned.map_or_else(unassigned, |(placement, _)| evaluated(placement));
            return Appraisal { note: (!is_proved).then(|| UNPROVED.to_owned()), ..appraisal };
        } else if !problem.assigns() {
            let appraisal = evaluated(plan.clone());
            let effect = appraisal.outcome.effect().filter(|_| appraisal.outcome.value.is_none());
            return Appraisal {
                lack: effect.and_then(|effect| lack_of_reach(problem, plan, effect)),
                ..appraisal
            };
        }
        let (fixed, assigned) = assign(problem.fixed_at(&plan.sites, Rule::binds_assignment), solve);
        let mut appraisal = match assigned.placement.filter(|own| own.allocations != Allocations::Nearest) {
            Some(placement) => evaluated(placement),
            None => unassigned(assigned.status),
        };
        if appraisal.outcome.simulation.is_none() && problem.objective() == Objective::SetCover {
            // The sites cost the same however the demand is assigned.
            appraisal.outcome.value = check::evaluate(problem, plan).value;
        }
        match assigned.status {
            Status::Optimal => appraisal,
            Status::Infeasible => Appraisal { lack: lack_of_room(&fixed, solve), ..appraisal },
            _ => Appraisal { note: Some(format!("{UNPROVED}: {}", assigned.message)), ..appraisal },
        }
    }
}

const UNPROVED: &str = "the best assignment to these sites is not proved";

fn overload(problem: &Problem) -> String {
    let case = if problem.futures.is_some() { "in some scenario or period, " } else { "" };
    let limits = if problem.has_min_loads() { "limits on their loads" } else { "capacities" };
    let plants = if problem.instance.plants.len() > 0 { ", from these plants" } else { "" };
    let nearest = if problem.goes_to_nearest { ", under `assign: nearest`" } else { "" };
    format!("{case}these sites cannot serve the demand within their {limits}{plants}{nearest}")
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
