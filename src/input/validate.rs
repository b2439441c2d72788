//! The one validation: from a description to problems that keep every invariant of the model.

use std::sync::Arc;

use super::context::Context;
use super::description::{Assign, Description, GroupsValue, Key, Keys, PlaceValue, Unreachable};
use super::error::remedy;
use super::inside::Rows;
use super::stated::Stated;
use super::{aim, combinations, doubts, futures, rules, space, sweep, trips, unreachable};
use crate::model::{Aim, Column, Expect, Objective, Place, Problem, Sites};

/// The description's problem, or one for each setting of its sweep. It goes on after a fault, to report them all.
pub fn problems(context: &mut Context, description: &Description) -> Option<Vec<Problem>> {
    let objective = description.objective.get().map(|name| name.0);
    if !description.objective.has() {
        let remedy = remedy("", Objective::ALL.map(Objective::name));
        context.error(context.first_line, format!("`objective` is missing{remedy}"));
    }
    let least_place = objective.map_or(0, |objective| objective.descriptor().least_place);
    let place = place(context, &description.place, objective);
    let radius = description.radius.number(context);
    let aim = objective.and_then(|objective| aim::read(context, description, objective));
    let then = aim.as_ref().and_then(|aim| aim::then(context, description, aim));
    let expect = expect(context, description, objective);
    let settings = sweep::settings(context, &description.sweep, least_place);
    let relocate = description.relocate.count(context, 0);
    context.stated = Stated::read(context, description);
    let read = space::instance(context, description, objective);
    let (existing, rules, classes) = rules::lower(context, description, objective, read.as_ref());
    let objective = objective?;
    combinations::refuse_unusable_keys(context, description, objective);
    let (mut aim, (mut instance, listed)) = (aim?, read?);
    if let Aim::Median(prices) = &mut aim {
        prices.handling = instance.sites.has_handling();
    }
    instance.demand.classes = classes;
    let groups = match description.groups.get() {
        Some(GroupsValue::Column(key)) => listed.demand_columns(&instance).grouping(context, key),
        Some(GroupsValue::Polygons(layer, by)) => Rows::Demand(&instance).groups(context, layer, by),
        None => None,
    };
    instance.demand.groups = groups.unwrap_or_default();
    if context.keeps_columns {
        let attributes =
            [listed.site_columns(&instance).attributes(), listed.demand_columns(&instance).attributes()];
        instance.attributes = Some(Arc::new(attributes));
    }
    make_free(&mut instance.sites, &existing);
    let mut problem = Problem {
        name: description.name.get().map(|name| name.0.clone()),
        description: description.description.get().map(|text| text.0.trim().to_owned()),
        unit: description.unit.get().map(|unit| &*unit.0).or(instance.space.unit()).map(str::to_owned),
        radius,
        aim,
        existing,
        relocate: relocate.unwrap_or(0),
        split: description.split.or(false),
        goes_to_nearest: description.assign.choice() == Some(Assign::Nearest),
        then,
        rules,
        expect,
        ..Problem::plain(objective, Arc::new(instance), place.unwrap_or(Place::unstated(objective)))
    };
    problem.futures = futures::read(context, description, &problem, &listed).map(Arc::new);
    combinations::check(context, description, &problem);
    let mut problems = sweep::settle(context, description.sweep.line, &problem, &listed, settings?)?;
    if context.error_count() == 0 {
        doubts::of_columns(context, description, problems.first()?, &listed);
    }
    drop(listed);
    if context.error_count() == 0 {
        doubts::raise(context, description, problems.first()?);
        doubts::of_radius(context, description, &problems);
        if description.unreachable.choice() == Some(Unreachable::Skip) {
            unreachable::skip(context, &mut problems)?;
        } else if problem.instance.demand.are_trips() {
            trips::refuse_routeless(context, description.trips.line, &problem.instance, "")?;
            for scenario in problem.futures.iter().flat_map(|futures| &futures.scenarios) {
                scenario.space.iter().try_for_each(|own| {
                    trips::refuse_routeless(context, description.trips.line, own, &scenario.name)
                })?;
            }
        }
        problems
            .iter_mut()
            .try_for_each(|problem| aim::settle_aversion(context, description.objective.line, problem))?;
    }
    let readings: Arc<[String]> = context.readings.as_slice().into();
    problems.iter_mut().for_each(|problem| problem.readings = Arc::clone(&readings));
    Some(problems)
}

/// What is built is paid for.
pub fn make_free(sites: &mut Sites, existing: &[u32]) {
    if !existing.is_empty() {
        let mut costs: Vec<f64> = (0..sites.len()).map(|site| sites.cost.get(site)).collect();
        existing.iter().for_each(|&site| costs[site as usize] = 0.0);
        sites.cost = Column::of(costs);
    }
}

pub fn place(context: &mut Context, key: &Key<PlaceValue>, objective: Option<Objective>) -> Option<Place> {
    let least = objective.map_or(0, |objective| objective.descriptor().least_place);
    let place = match key.get()? {
        PlaceValue::Exactly(count) => Place::exactly(count.count(context, 0)?),
        PlaceValue::Between(limits) if limits.given().is_empty() => {
            return context.refuse(key.line, "`place` needs `at_least`, `at_most` or both");
        }
        PlaceValue::Between(limits) => Place {
            at_least: limits.at_least.count(context, 0).unwrap_or(least),
            at_most: limits.at_most.count(context, 0),
        },
    };
    match (place.at_most, objective) {
        (most, Some(objective)) if place.at_least.min(most.unwrap_or(least)) < least => {
            let cause =
                format!("`place` must be at least {least} for `{objective}`, which measures between sites");
            context.refuse(key.line, cause)
        }
        (Some(most), _) if most < place.at_least => {
            let cause = format!("in `place`, `at_least` is {}, above `at_most` of {most}", place.at_least);
            context.refuse(key.line, cause)
        }
        _ => Some(place),
    }
}

fn expect(context: &mut Context, description: &Description, objective: Option<Objective>) -> Option<Expect> {
    let (expect, line) = (description.expect.get()?.0, description.expect.line);
    if description.sweep.has() {
        context.error(line, "`expect` does not go with `sweep`, whose problems have different answers");
    }
    if matches!(expect, Expect::Pair(..)) && !description.then.has() {
        context.error(line, "`expect` is a pair, but there is no `then` to give the second number");
    }
    // Only a distance between sites can be infinite.
    let is_finite = objective.is_some_and(|objective| !objective.descriptor().measures_between_sites);
    let (value, then) = match expect {
        Expect::Value(value) => (value, 0.0),
        Expect::Pair(value, then) => (value, then),
        Expect::Infeasible => (0.0, 0.0),
    };
    if (is_finite && value == f64::INFINITY) || then == f64::INFINITY {
        context.error(line, "`expect` must be a finite number or `infeasible`, but is `inf`");
    }
    Some(expect)
}
