//! What the type of an objective cannot rule out: keys that it does not take, and what it needs of the tables.

use super::aim::objectives_taking;
use super::context::Context;
use super::description::{Description, Keys, SweepKeys};
use crate::model::{DemandUse, Objective, Problem, Rule, Then};

pub fn refuse_unusable_keys(context: &mut Context, description: &Description, objective: Objective) {
    let mut given = description.given();
    for (key, _) in description.sweep.get().map(Keys::given).unwrap_or_default() {
        given.extend(given.iter().all(|own| own.0 != key).then_some((key, description.sweep.line)));
    }
    let is_weighed = objective.descriptor().demand != DemandUse::Ignored
        || description.rules().any(|rule| rule.cover.has());
    for (key, line) in given {
        let cause = match (key, objectives_taking(key)) {
            (_, Some(users)) if !objective.takes(key) => {
                format!("has no meaning for `{objective}`; it is for {users}")
            }
            ("weight", _) if !is_weighed => {
                format!("has no meaning for `{objective}`, which weighs no demand")
            }
            ("relocate", _) if !description.existing.has() => {
                "needs `existing`, the sites that may close".to_owned()
            }
            _ => continue,
        };
        context.error(line, format!("`{key}` {cause}"));
    }
}

pub fn check(context: &mut Context, description: &Description, problem: &Problem) {
    let (sites, objective) = (&problem.instance.sites, problem.objective());
    // A sweep with a fault of its own might have set the key.
    let is_swept =
        |sets: fn(&SweepKeys) -> bool| description.sweep.has() && description.sweep.get().is_none_or(sets);
    let is_limited = description.place.has()
        || is_swept(|sweep| sweep.place.has() || sweep.budget.has())
        || description.periods.has()
        || problem.aim.counts_site_costs()
        || problem.rules.iter().any(|rule| matches!(rule, Rule::Budget(_)));
    let has_radius = description.radius.has()
        || description.decay.has()
        || is_swept(|sweep| sweep.radius.has())
        || sites.radius.limits_any()
        || problem.instance.demand.radius.limits_any();
    let line = description.objective.line;
    if !is_limited {
        context.error(
            line,
            format!("`{objective}` needs `place`, the number of sites to choose, or a `budget`"),
        );
    }
    if objective.descriptor().needs_radius && !has_radius {
        context.error(
            line,
            format!("`{objective}` needs `radius`, the distance within which a site covers demand"),
        );
    }
    let has_radii = sites.radius.limits_any() || problem.instance.demand.radius.limits_any();
    for (field, is_misplaced) in [
        ("handling", objective != Objective::Median && sites.has_handling()),
        ("units", objective.descriptor().sites_fill_their_place && sites.later_units().next().is_some()),
        ("radius", objective == Objective::Refuel && has_radii),
    ] {
        if is_misplaced {
            context.error(line, format!("the field `{field}` has no meaning for `{objective}`; remove it"));
        }
    }
    for (field, column, binds) in [
        ("capacity", &sites.capacity, problem.has_capacities()),
        ("min_load", &sites.min_load, problem.has_min_loads()),
    ] {
        let against = format!("does not go with a `{field}`, under which each point has one site");
        if objective.serves_demand() && !objective.takes_loads() && column.limits_any() {
            let cause = format!(
                "a site's `{field}` has no meaning for `{objective}`, where each point chooses for itself"
            );
            context.error(line, format!("{cause}; remove or rename that field"));
        } else if binds && problem.aim.times() > 1 {
            context.error(description.times.line, format!("`times` above 1 {against}"));
        } else if binds && problem.aim.busy().is_some() {
            context.error(description.busy.line, format!("`busy` {against}"));
        } else if binds && problem.then == Some(Then::Backup) {
            context.error(description.then.line, format!("`then: backup` {against}"));
        }
    }
}
