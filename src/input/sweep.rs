//! `sweep`: the settings of `place`, `radius`, `budget` and `weight` to solve for.

use std::collections::HashMap;
use std::sync::Arc;

use super::context::Context;
use super::description::{Amount, Key, Keys, SweepKeys, Swept};
use super::doubts;
use super::error::quote;
use super::limits::SWEEP_PROBLEMS;
use super::number::Range;
use super::space::Listed;
use super::unreachable::BYTES_PER_LOCATION;
use crate::model::number::{TOLERANCE, rank, show};
use crate::model::{Column, Instance, Place, Problem, Setting, Weights};

/// What a sweep adds to a problem's name: nothing, `[place=3]` or `[place=3,radius=500]`.
pub fn setting_suffix(setting: &Setting) -> String {
    let parts = [
        setting.place.map(|place| format!("place={place}")),
        setting.radius.map(|radius| format!("radius={}", show(radius))),
        setting.budget.map(|budget| format!("budget={}", show(budget))),
        setting.weight.as_ref().map(|column| format!("weight={column}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!("[{}]", parts.join(",")) }
}

/// Every combination, with the later keys of a name changing faster. Without a sweep there is one, which sets nothing.
pub fn settings(context: &mut Context, sweep: &Key<SweepKeys>, least_place: usize) -> Option<Vec<Setting>> {
    if !sweep.has() {
        return Some(vec![Setting::default()]);
    }
    let (keys, line) = (sweep.get()?, sweep.line);
    if keys.given().is_empty() {
        return context.refuse(line, "`sweep` needs `place`, `radius`, `budget` or `weight`");
    }
    let mut axis = |key: &Key<Swept>, least_count| match key.has() {
        true => Some(values(context, key, least_count)?.into_iter().map(Some).collect()),
        false => Some(vec![None]),
    };
    let (places, radii, budgets) =
        (axis(&keys.place, Some(least_place)), axis(&keys.radius, None), axis(&keys.budget, None));
    let (weights, places, radii, budgets) = (weight_columns(context, keys)?, places?, radii?, budgets?);
    if [places.len(), radii.len(), budgets.len(), weights.len()].into_iter().fold(1, usize::saturating_mul)
        > SWEEP_PROBLEMS
    {
        return too_long(context, line);
    }
    let mut settings = Vec::new();
    for place in places.iter().map(|place| place.map(|count| count as usize)) {
        for &radius in &radii {
            for &budget in &budgets {
                settings.extend(weights.iter().cloned().map(|weight| Setting {
                    place,
                    radius,
                    budget,
                    weight,
                }));
            }
        }
    }
    Some(settings)
}

fn weight_columns(context: &mut Context, keys: &SweepKeys) -> Option<Vec<Option<String>>> {
    if !keys.weight.has() {
        return Some(vec![None]);
    }
    let (names, line) = (keys.weight.get()?.0.iter(), keys.weight.line);
    let names: Vec<&String> = names.map(|name| Some(&name.get()?.0)).collect::<Option<_>>()?;
    let mut sorted = names.clone();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            context.refuse(line, format!("`sweep` gives `weight` the column {} twice", quote(pair[0])))
        }
        None if names.is_empty() => context.refuse(line, "`sweep` gives `weight` no values"),
        None => Some(names.into_iter().cloned().map(Some).collect()),
    }
}

/// `problem` under each of `settings`. Those with the same weights share an instance.
pub fn settle(
    context: &mut Context,
    line: usize,
    problem: &Problem,
    listed: &Listed,
    settings: Vec<Setting>,
) -> Option<Vec<Problem>> {
    let (mut weighed, mut problems) = (HashMap::new(), Vec::new());
    for setting in settings {
        let mut settled = problem.clone();
        settled.place = setting.place.map_or(problem.place, Place::exactly);
        settled.radius = setting.radius.or(problem.radius);
        setting.budget.into_iter().for_each(|budget| settled.set_budget(budget));
        if let Some(column) = &setting.weight {
            if !weighed.contains_key(column) {
                context.need(
                    &context.label.clone(),
                    problem.instance.space.location_count(),
                    BYTES_PER_LOCATION,
                )?;
                let weights = weights(context, line, &problem.instance, listed, column)?;
                weighed.insert(column.clone(), Arc::new((*problem.instance).clone().weighed(&weights)));
            }
            settled.instance = Arc::clone(&weighed[column]);
        }
        problems.push(Problem { setting, ..settled });
    }
    Some(problems)
}

/// Those in a `column` of the demand.
pub fn weights(
    context: &mut Context,
    line: usize,
    instance: &Instance,
    listed: &Listed,
    column: &str,
) -> Option<Weights> {
    let columns = listed.demand_columns(instance);
    let mut weights = columns.numbers(context, "weight", line, column, Range::NotNegative)?;
    let default = context.stated.default_of("weight");
    let blanks = (0..).zip(&mut weights).filter(|(_, weight)| weight.is_nan()).map(|(point, weight)| {
        *weight = default.unwrap_or(1.0);
        instance.demand_id(point)
    });
    let blanks: Vec<_> = blanks.collect();
    if !blanks.is_empty() && default.is_none() {
        context.error(line, doubts::empty_cells(column, "weight", &blanks));
    }
    let has_load = columns.gives("load");
    let load = |point: usize| if has_load[point] { instance.demand.load.get(point) } else { weights[point] };
    let load = Column::of((0..weights.len()).map(load).collect());
    Some(Weights { name: column.to_owned(), weight: Column::of(weights), load })
}

fn too_long<T>(context: &mut Context, line: usize) -> Option<T> {
    context.refuse(line, format!("`sweep` makes more problems than the limit of {SWEEP_PROBLEMS}"))
}

/// With `least_count`, the values are whole numbers from that on.
fn values(context: &mut Context, swept: &Key<Swept>, least_count: Option<usize>) -> Option<Vec<f64>> {
    let (key, line) = (swept.name, swept.line);
    let value = |context: &mut Context, number: &Key<Amount>, least: Option<usize>| match least {
        Some(least) => number.count(context, least).map(|count| count as f64),
        None => number.number(context),
    };
    let values: Vec<f64> = match swept.get()? {
        Swept::Range(range) => {
            if !range.from.has() || !range.to.has() {
                return context.refuse(line, format!("a range of `{key}` needs `from` and `to`"));
            }
            let (from, to) =
                (value(context, &range.from, least_count)?, value(context, &range.to, least_count)?);
            let step =
                if range.step.has() { value(context, &range.step, least_count.map(|_| 1))? } else { 1.0 };
            if from > to || step == 0.0 {
                return context.refuse(
                    line,
                    format!("a range of `{key}` needs `from` at most `to`, and a `step` above 0"),
                );
            }
            let steps = ((to - from) / step + TOLERANCE).floor();
            if steps >= SWEEP_PROBLEMS as f64 {
                return too_long(context, line);
            }
            (0..=steps as usize).map(|taken| without_dust(from + taken as f64 * step)).collect()
        }
        Swept::Listed(items) => {
            let read: Vec<_> = items.0.iter().map(|item| value(context, item, least_count)).collect();
            read.into_iter().collect::<Option<_>>()?
        }
    };
    let mut sorted = values.clone();
    sorted.sort_by_cached_key(|&one| rank(one));
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            context.refuse(line, format!("`sweep` gives `{key}` the value {} twice", show(pair[0])))
        }
        None if values.is_empty() => context.refuse(line, format!("`sweep` gives `{key}` no values")),
        None => Some(values),
    }
}

/// Rounds to 15 digits, so that three steps of 0.1 are named 0.3.
fn without_dust(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
