//! The figures of a placement, and its drawing.

use super::{closed, curve, saved_tally};
use crate::batch::sketch::{self, Solved};
use crate::check::Travel;
use crate::model::number::{at_most, rank};
use crate::model::{self, Effect, Outcome, Part, Problem, Service, Status};
use crate::report::detail::{Assignment, Circumstances, Detail, Geography, Group, LeftOut, SiteLoad};
use crate::report::drawing::Drawing;
use crate::report::record::{Number, Row};
use crate::report::table::to_microsecond;
use crate::solve::Load;
use crate::solve::figures::{Before, Portion, Tally, nearest, nearest_open, portions, tally_groups};

const MOST_LEFT_OUT: usize = 200;
const MOST_HOMES: usize = 10_000;

/// Also adds to `row` what the existing sites do alone.
pub fn detail(
    row: &mut Row,
    posed: &Problem,
    outcome: &Outcome,
    before: &Before,
    keeps_assignments: bool,
) -> Detail {
    let problem = &posed.of_everyone();
    let widened = match outcome.effect() {
        Some(Effect::Served(served)) if posed.whole.is_some() => {
            Some(Effect::Served(posed.among_everyone(served).into_owned()))
        }
        _ => None,
    };
    let effect = widened.as_ref().or(outcome.effect());
    let served_before = before.served.as_ref().map(|served| posed.among_everyone(served));
    let mut solved = Solved {
        problem,
        chosen: outcome.placement.as_ref().map_or(&[][..], |placement| &placement.sites),
        effect,
        flows: outcome.shown_placement().map_or(&[], |placement| &placement.flows),
        infeasible: outcome.status == Status::Infeasible,
        nearest: Vec::new(),
        nearest_before: Vec::new(),
        served_before: served_before.as_deref(),
        listed_left_out: Vec::new(),
    };
    let step = |&(seconds, value, bound): &(_, Option<f64>, Option<f64>)| {
        (to_microsecond(seconds), value.map(Number), bound.map(Number))
    };
    let trace = outcome.effort.trace.iter().map(step).collect();
    let mut detail = Detail { description: problem.description.clone(), trace, ..Detail::default() };
    let mut listed = Vec::new();
    row.change.iter_mut().for_each(|change| change.before = before.value.map(Number));
    if let Some(Effect::Served(served)) = effect {
        let travel = &Travel::new(&problem.instance.space);
        if let Some(change) = &mut row.change {
            change.served =
                before.served.as_ref().map(|served| saved_tally(posed, served, &Tally::of(posed, served)));
            solved.nearest_before =
                nearest(&problem.instance, before.sites.as_ref().unwrap_or(&problem.existing), travel);
        }
        solved.nearest = nearest_open(problem, solved.chosen, served, travel);
        row.past_nearest = past_nearest(problem, served, &solved.nearest).map(Number);
        curve::add(&mut detail, &solved, served);
        detail.loads = outcome.loads_with(travel).into_iter().map(saved_load).collect();
        detail.groups = groups(problem, served, solved.served_before);
        list_left_out(&mut detail, &mut solved, served);
        if keeps_assignments {
            listed = portions(served).collect();
            detail.assignments = listed.iter().map(|portion| assignment(&solved, portion)).collect();
        }
    }
    if keeps_assignments && effect.is_some() && problem.instance.is_geographic() {
        detail.geography = Some(geography(&solved, &listed));
    }
    detail.drawing = sketch::draw(&solved, &detail);
    if let (Some(Drawing::Bars(_)), Some(Effect::Served(served))) = (&detail.drawing, effect) {
        let home = |point: usize| (solved.demand_name(point), solved.trip(served[point]));
        detail.homes = (0..served.len().min(MOST_HOMES)).map(home).collect();
    }
    detail
}

/// The weight that limits on loads send past the nearest open site in its reach, if there is any.
fn past_nearest(problem: &Problem, served: &model::Served, nearest: &[Option<Service>]) -> Option<f64> {
    let (sites, people) = (&problem.instance.sites, problem.instance.demand.people());
    let passes_by = |part: &Part| {
        let is_nearer = |near: Service| {
            !at_most(part.distance, near.distance)
                && at_most(near.distance, sites.radius.get(near.site as usize))
        };
        nearest[part.point as usize].is_some_and(is_nearer)
    };
    let weight =
        || served.parts().filter(passes_by).map(|part| part.share * people.get(part.point as usize)).sum();
    (problem.has_capacities() || problem.has_min_loads()).then(weight).filter(|&weight| weight > 0.0)
}

fn saved_load(Load { points, weight, load, capacity, farthest, loss_if_closed, .. }: Load) -> SiteLoad {
    SiteLoad {
        points,
        weight: Number(weight),
        load: Number(load),
        capacity: capacity.map(Number),
        farthest: farthest.map(Number),
        loss_if_closed: loss_if_closed.map(Number),
    }
}

fn groups(problem: &Problem, served: &model::Served, before: Option<&model::Served>) -> Vec<Group> {
    let before = before.map(|before| tally_groups(problem, before)).unwrap_or_default();
    let group = |(group, tally): (&str, Tally)| Group {
        group: group.to_owned(),
        weight: Number(tally.served_weight + tally.unserved_weight),
        served_weight: Number(tally.served_weight),
        mean_distance: tally.mean_distance().map(Number),
        before_served_weight: before.get(group).map(|before| Number(before.served_weight)),
        before_mean_distance: before.get(group).and_then(Tally::mean_distance).map(Number),
    };
    tally_groups(problem, served).into_iter().map(group).collect()
}

/// The heaviest, and how many more there are.
fn list_left_out(detail: &mut Detail, solved: &mut Solved, served: &model::Served) {
    let weight =
        |portion: &Portion| portion.share * solved.problem.instance.demand.people().get(portion.point);
    // What rivals win of a point is not left out.
    let contested = |point: usize| solved.problem.objective().competes() && served[point].is_some();
    let mut all: Vec<Portion> =
        portions(served).filter(|portion| portion.service.is_none() && !contested(portion.point)).collect();
    all.sort_by_cached_key(|one| rank(-weight(one)));
    let listed = all.iter().take(MOST_LEFT_OUT).map(|portion| {
        LeftOut(
            solved.demand_name(portion.point),
            Number(weight(portion)),
            solved.trip(solved.nearest[portion.point]),
        )
    });
    detail.left_out = listed.collect();
    detail.more_left_out = all.len().checked_sub(MOST_LEFT_OUT).filter(|&more| more > 0);
    solved.listed_left_out = all.iter().take(MOST_LEFT_OUT).map(|portion| portion.point).collect();
}

fn assignment(solved: &Solved, &Portion { point, service, share }: &Portion) -> Assignment {
    let instance = &solved.problem.instance;
    let circumstances = Circumstances {
        share: (share != 1.0).then_some(Number(share)),
        nearest: solved.trip(solved.nearest[point]),
        before: solved.distance_before(point).map(Number),
        label: instance.demand.labels.get(point).filter(|label| !label.is_empty()).cloned(),
        group: instance.demand.groups.of(point).map(str::to_owned),
    };
    let (id, weight) = (instance.demand_id(point as u32).into_owned(), instance.demand.people().get(point));
    Assignment(id, Number(weight), solved.trip(service), circumstances)
}

fn geography(solved: &Solved, listed: &[Portion]) -> Geography {
    let instance = &solved.problem.instance;
    let shut =
        |site: u32| Some((instance.site_id(site).into_owned(), instance.site_position(site as usize)?));
    let rival = |rival: usize| Some((solved.rival_name(rival), instance.rival_position(rival)?));
    Geography {
        sites: solved.chosen.iter().map(|&site| instance.site_position(site as usize)).collect(),
        demand: listed.iter().map(|portion| instance.demand_position(portion.point)).collect(),
        closed: closed(solved.problem, solved.chosen).filter_map(shut).collect(),
        rivals: (0..instance.rivals.len()).filter_map(rival).collect(),
    }
}
