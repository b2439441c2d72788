//! Scores a placement by plain simulation on the model. It shares no code with the engines,
//! so that a fault in one of them cannot hide itself.

mod board;
mod cloud;
mod futures;
mod lookup;
mod market;
mod rules;
mod service;
mod serving;
mod supply;
#[cfg(test)]
mod tests;
mod travel;
mod trips;

use crate::model::{Aim, Course, Objective, Placement, Problem, Served, Then};
pub(crate) use crate::model::{Effect, Service};
pub(crate) use market::rivals_pull;
pub(crate) use serving::{nearest_in_reach, nearest_of_all, pairs};
pub(crate) use supply::{costs as supply_costs, priced as priced_flows};
pub(crate) use travel::{Travel, grid_steps};
pub(crate) use trips::routes;

/// The checker's verdict on a placement.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// `None` when there is no value, because demand that must be reached is not.
    pub value: Option<f64>,
    /// The measure that `then` names, if it names one.
    pub then_value: Option<f64>,
    /// A sentence for each rule that the placement breaks.
    pub broken: Vec<String>,
    pub effect: Effect,
    /// Empty without scenarios and periods.
    pub course: Course,
}

/// Scores `placement` and lists the rules that it breaks.
pub fn evaluate(problem: &Problem, placement: &Placement) -> Evaluation {
    let sites = &placement.sites;
    let known = sites.last().is_none_or(|&last| (last as usize) < problem.instance.sites.len());
    if !known || !sites.is_sorted_by(|first, second| first < second) {
        let broken = vec!["the placement repeats a site or names one that does not exist".to_owned()];
        return Evaluation {
            value: None,
            then_value: None,
            broken,
            effect: Effect::Closest(None),
            course: Course::default(),
        };
    } else if let Some(own) = &problem.futures {
        return futures::evaluate(problem, own, placement);
    }
    let travel = Travel::new(&problem.instance.space);
    let mut broken = rules::broken(problem, sites, &travel);
    let (value, effect) = match problem.objective() {
        Objective::Capture => board::capture(&problem.instance, sites),
        Objective::Contain => board::contain(&problem.instance, sites, &travel),
        Objective::Disperse => match travel.closest_pair(&problem.instance, sites, &[]) {
            Some((first, second, distance)) => (Some(distance), Effect::Closest(Some((first, second)))),
            None => (Some(f64::INFINITY), Effect::Closest(None)),
        },
        _ => {
            let served = serve(problem, placement, &travel, &mut broken);
            (value(problem, placement, (&served, &travel), &mut broken), Effect::Served(served))
        }
    };
    let then_value = problem.then.map(|then| second_measure(problem, then, sites, &effect, &travel) + 0.0);
    Evaluation { value, then_value, broken, effect, course: Course::default() }
}

/// Who serves whom, where sites serve demand. What goes wrong is added to `broken`.
pub fn serve(problem: &Problem, placement: &Placement, travel: &Travel, broken: &mut Vec<String>) -> Served {
    match problem.aim {
        Aim::MarketShare(_) => market::serve(problem, &placement.sites, travel),
        Aim::Refuel { range, detour } => trips::refuel(problem, (range, detour), &placement.sites, travel),
        _ => serving::serve(problem, placement, travel, broken),
    }
}

fn value(
    problem: &Problem,
    placement: &Placement,
    (served, travel): (&Served, &Travel),
    broken: &mut Vec<String>,
) -> Option<f64> {
    match problem.objective() {
        Objective::MarketShare => Some(market::won(problem, served)),
        _ => service::value(problem, placement, (served, travel), broken),
    }
}

fn second_measure(problem: &Problem, then: Then, sites: &[u32], effect: &Effect, travel: &Travel) -> f64 {
    let (instance, weight) = (&problem.instance, &problem.instance.demand.weight);
    match (then, effect) {
        (Then::Cost, _) => sites.iter().map(|&site| instance.sites.cost.get(site as usize)).sum(),
        (Then::Median, Effect::Served(served)) => {
            served.parts().map(|part| part.share * weight.get(part.point as usize) * part.distance).sum()
        }
        (Then::Median, _) => 0.0,
        (Then::Backup, _) => {
            let twice = serving::nearest(problem, sites, 2, travel);
            (0..twice.len()).filter(|&point| twice[point].is_some()).map(|point| weight.get(point)).sum()
        }
    }
}

/// A sentence for each rule that the sites of `placement` break whatever demand they serve.
pub fn broken_site_rules(problem: &Problem, placement: &Placement) -> Vec<String> {
    match &problem.futures {
        Some(own) => futures::broken_on_sites(problem, own, placement),
        None => rules::broken(problem, &placement.sites, &Travel::new(&problem.instance.space)),
    }
}

/// The distance from one site to each demand point, radii aside; infinite without a path.
pub fn distances_from(problem: &Problem, site: u32) -> Vec<f64> {
    let instance = &problem.instance;
    let (travel, start) = (Travel::new(&instance.space), instance.sites.locations[site as usize]);
    match instance.demand.are_trips() {
        true => trips::detours(instance, &[start], &travel).concat(),
        false => travel.between(start, &instance.demand.locations),
    }
}
