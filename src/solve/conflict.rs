//! A minimal set of a problem's rules that cannot all hold.

use std::sync::Arc;

use super::attempt::Bench;
use crate::engine::Run;
use crate::model::number::show;
use crate::model::{Aim, Column, Coverage, Place, Problem, short_list};

/// Something that a file asks for, and could stop asking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    /// An entry of `constraints`, by position.
    Rule(usize),
    OwnCapacities,
    OwnMinLoads,
    OwnRadii,
    Nearest,
    PlantCapacities,
    /// That the existing sites stay open, all but those that `relocate` frees.
    Existing,
    Times,
    Radius,
    Place,
    /// The `place` and the `budget` of the period at this position.
    PeriodPlace(usize),
    PeriodBudget(usize),
}

impl Clause {
    pub fn all_of(problem: &Problem) -> Vec<Self> {
        let (sites, demand) = (&problem.instance.sites, &problem.instance.demand);
        let serves = problem.objective().serves_demand();
        let stated = [
            (Self::OwnCapacities, serves && sites.capacity.limits_any()),
            (Self::OwnMinLoads, serves && sites.min_load.values().iter().any(|&load| load > 0.0)),
            (Self::Existing, problem.relocate < problem.existing.len()),
            (Self::OwnRadii, serves && (sites.radius.limits_any() || demand.radius.limits_any())),
            (Self::Nearest, problem.goes_to_nearest && problem.assigns()),
            (Self::PlantCapacities, problem.instance.plants.capacity.limits_any()),
            (Self::Times, problem.aim.times() > 1),
            (Self::Radius, problem.radius.is_some()),
            (Self::Place, problem.place != Place::unstated(problem.objective())),
        ];
        let stated = stated.into_iter().filter(|(_, stated)| *stated).map(|(clause, _)| clause);
        let periods = problem.futures.iter().flat_map(|futures| &futures.periods).enumerate().flat_map(
            |(at, period)| {
                let place =
                    (period.place != Place::unstated(problem.objective())).then_some(Self::PeriodPlace(at));
                place.into_iter().chain(period.budget.is_finite().then_some(Self::PeriodBudget(at)))
            },
        );
        (0..problem.rules.len()).map(Self::Rule).chain(stated).chain(periods).collect()
    }

    pub fn describe(self, problem: &Problem) -> String {
        match self {
            Self::Rule(at) => format!("`{}`", problem.rules[at].describe(&problem.instance)),
            Self::OwnCapacities => "the sites' own `capacity`".to_owned(),
            Self::OwnMinLoads => "the sites' own `min_load`".to_owned(),
            Self::Existing => {
                let ids = short_list(
                    problem.existing.iter().map(|&site| problem.instance.site_id(site).into_owned()),
                );
                let relocate =
                    (problem.relocate > 0).then(|| format!(" with `relocate: {}`", problem.relocate));
                format!("`existing: [{ids}]`{}", relocate.unwrap_or_default())
            }
            Self::OwnRadii => "the tables' own `radius`".to_owned(),
            Self::Nearest => "`assign: nearest`".to_owned(),
            Self::PlantCapacities => "the plants' `capacity`".to_owned(),
            Self::Times => format!("`times: {}`", problem.aim.times()),
            Self::Radius => format!("`radius: {}`", show(problem.radius.unwrap_or(f64::INFINITY))),
            Self::Place => format!("`place: {}`", problem.place),
            Self::PeriodPlace(at) | Self::PeriodBudget(at) => {
                let Some(period) = problem.futures.as_ref().map(|futures| &futures.periods[at]) else {
                    return String::new();
                };
                let key = match self {
                    Self::PeriodPlace(_) => format!("place: {}", period.place),
                    _ => format!("budget: {}", show(period.budget)),
                };
                format!("`{key}` of the period `{}`", period.name)
            }
        }
    }
}

/// `problem` with only the `kept` clauses.
pub fn keeping(problem: &Problem, kept: &[Clause]) -> Problem {
    let mut relaxed = problem.clone();
    let rules = problem.rules.iter().enumerate().filter(|(at, _)| kept.contains(&Clause::Rule(*at)));
    relaxed.rules = rules.map(|(_, rule)| rule.clone()).collect();
    for dropped in Clause::all_of(problem).into_iter().filter(|clause| !kept.contains(clause)) {
        match dropped {
            Clause::Rule(_) => {}
            Clause::OwnCapacities => {
                // An infinite capacity would let a `capacity` rule take over, and so tighten the problem.
                let instance = Arc::make_mut(&mut relaxed.instance);
                let total = |load: &Column| {
                    (0..instance.demand.len()).map(|point| 2.0 * load.get(point)).sum::<f64>()
                };
                let of_cases = problem.futures.iter().flat_map(|all| {
                    all.cases().filter_map(|(scenario, period)| all.weights(scenario, period))
                });
                let ample = of_cases.map(|own| total(&own.load)).fold(total(&instance.demand.load), f64::max);
                let lifted =
                    |site| if instance.sites.capacity.get(site).is_finite() { ample } else { f64::INFINITY };
                instance.sites.capacity = Column::Each((0..instance.sites.len()).map(lifted).collect());
            }
            Clause::OwnMinLoads => {
                // With no number of its own, a site would come under a `min_load` rule.
                let sites = &mut Arc::make_mut(&mut relaxed.instance).sites;
                sites.min_load =
                    Column::Each((0..sites.len()).map(|site| sites.min_load.get(site).min(0.0)).collect());
            }
            Clause::Existing => relaxed.relocate = problem.existing.len(),
            Clause::OwnRadii => {
                let instance = Arc::make_mut(&mut relaxed.instance);
                (instance.sites.radius, instance.demand.radius) = (Column::UNLIMITED, Column::UNLIMITED);
            }
            Clause::Times => {
                if let Aim::MaxCover(Coverage::Times(times)) | Aim::SetCover { times, .. } = &mut relaxed.aim
                {
                    *times = 1;
                }
            }
            Clause::Nearest => relaxed.goes_to_nearest = false,
            Clause::PlantCapacities => {
                Arc::make_mut(&mut relaxed.instance).plants.capacity = Column::UNLIMITED
            }
            Clause::Radius => relaxed.radius = None,
            Clause::Place => relaxed.place = Place::unstated(problem.objective()),
            Clause::PeriodPlace(at) => {
                relaxed =
                    relaxed.with_futures(|all| all.periods[at].place = Place::unstated(problem.objective()))
            }
            Clause::PeriodBudget(at) => {
                relaxed = relaxed.with_futures(|all| all.periods[at].budget = f64::INFINITY)
            }
        }
    }
    relaxed
}

/// Clauses of an infeasible problem that conflict, and of which any one less does not.
pub fn minimal(bench: &Bench, problem: &Problem) -> Run<Vec<Clause>> {
    let mut conflict = Clause::all_of(problem);
    // Dropping whole blocks first needs few solves when most rules are innocent.
    let mut block = conflict.len().div_ceil(4).max(1);
    loop {
        let mut start = 0;
        while start < conflict.len() {
            let end = (start + block).min(conflict.len());
            let rest = [&conflict[..start], &conflict[end..]].concat();
            match bench.any_placement(&keeping(problem, &rest))? {
                None => conflict = rest,
                Some(_) => start = end,
            }
        }
        if block == 1 {
            return Ok(conflict);
        }
        block /= 2;
    }
}
