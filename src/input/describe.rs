//! How a problem file was understood, in words, for `emplace check`.

use std::sync::Arc;

use super::Loaded;
use super::description::Choice;
use super::error::counted;
use crate::model::number::show;
use crate::model::{
    Column, DemandUse, Futures, Objective, Place, Problem, Roles, Rounding, Rule, Space, Weights, short_list,
};

/// A line for each fact about the input. Warnings are not among them.
pub fn describe(loaded: &Loaded) -> String {
    let Some(problem) = loaded.problems.first() else { return String::new() };
    let instance = &problem.instance;
    let mut facts = vec![("objective", objective(problem)), ("space", space(&instance.space))];
    let (sites, demand) = (instance.sites.len(), instance.demand.len());
    facts.push(("sites", format!("{sites}, of total cost {}", total(&instance.sites.cost, sites))));
    if uses_demand(problem.objective()) {
        facts.push((
            "demand",
            format!(
                "{}, of total weight {}",
                counted(demand, if instance.demand.are_trips() { "trip" } else { "point" }),
                total(&instance.demand.weight, demand)
            ),
        ));
    }
    facts.extend(problem.skips_told().into_iter().map(|skipped| ("skipped", skipped)));
    if problem.objective().takes("sources") {
        facts.push(("sources", instance.sources.len().to_string()));
    }
    if !problem.existing.is_empty() {
        let ids = short_list(problem.existing.iter().map(|&site| instance.site_id(site).into_owned()));
        let relocate = (problem.relocate > 0).then(|| format!("; {} may close", problem.relocate));
        facts.push((
            "existing",
            format!("{}, at no cost: {ids}{}", problem.existing.len(), relocate.unwrap_or_default()),
        ));
    }
    if problem.objective().competes() {
        let rivals = &instance.rivals;
        facts.push((
            "rivals",
            format!("{}, of total attraction {}", rivals.len(), total(&rivals.attraction, rivals.len())),
        ));
    }
    if instance.plants.len() > 0 {
        let plants = &instance.plants;
        facts.push((
            "plants",
            format!("{}, of total capacity {}", plants.len(), total(&plants.capacity, plants.len())),
        ));
    }
    if problem.setting.place.is_none() {
        let is_free = problem.place == Place { at_least: 0, at_most: None };
        facts.push(("place", if is_free { "any number".to_owned() } else { problem.place.to_string() }));
    }
    if let Some(radius) = problem.radius.filter(|_| problem.setting.radius.is_none()) {
        facts.push(("radius", show(radius)));
    }
    if problem.setting != Default::default() {
        let settings =
            short_list(loaded.problems.iter().map(|problem| super::setting_suffix(&problem.setting)));
        facts.push(("sweep", format!("{}: {settings}", counted(loaded.problems.len(), "problem"))));
    }
    facts.extend(problem.futures.iter().flat_map(|own| futures(problem, own)));
    facts.extend(problem.aim.decay().map(|decay| ("decay", decay.to_string())));
    facts.extend(rules(problem).map(|rule| ("rule", rule)));
    for (label, wanted) in [("in use", true), ("unused", false)] {
        let fields: Vec<&str> =
            given_fields(loaded, problem).filter(|&(_, used)| used == wanted).map(|(name, _)| name).collect();
        if !fields.is_empty() {
            facts.push((label, fields.join(", ")));
        }
    }
    facts.extend(problem.readings.iter().map(|reading| ("taken", reading.clone())));
    // A scenario with a space of its own reads the same files again.
    let mut seen = std::collections::HashSet::new();
    for notes in
        loaded.notes.chunk_by(|first, second| first.0 == second.0).filter(|&notes| seen.insert(notes))
    {
        facts.push((
            "file",
            notes.iter().fold(notes[0].0.clone(), |text, (_, fact)| format!("{text}\n{:13}{fact}", "")),
        ));
    }
    facts.iter().map(|(label, fact)| format!("{:<11}{fact}\n", format!("{label}:"))).collect()
}

fn total(column: &Column, rows: usize) -> String {
    show((0..rows).map(|row| column.get(row)).sum())
}

/// The first few scenarios and periods, each with what it changes.
fn futures(problem: &Problem, futures: &Futures) -> Vec<(&'static str, String)> {
    const SHOWN: usize = 10;
    let weights = |own: &Arc<Weights>| {
        format!("weights `{}` of total {}", own.name, total(&own.weight, problem.instance.demand.len()))
    };
    let line = |name: &str, facts: Vec<Option<String>>| {
        facts.into_iter().flatten().fold(name.to_owned(), |line, fact| format!("{line}; {fact}"))
    };
    let scenarios = futures.scenarios.iter().filter(|_| futures.has_scenarios()).take(SHOWN).map(|own| {
        let closed = short_list(own.closed.iter().map(|&site| problem.instance.site_id(site).into_owned()));
        let facts = [
            (own.chance != 1.0).then(|| format!("chance {}", show(own.chance))),
            (!own.closed.is_empty()).then(|| format!("closes {closed}")),
            own.space.as_ref().map(|_| "its own distances".to_owned()),
        ];
        (
            "scenario",
            line(&own.name, facts.into_iter().chain(own.weights.iter().map(weights).map(Some)).collect()),
        )
    });
    let periods = futures.periods.iter().take(SHOWN).map(|own| {
        let place =
            (own.place != Place { at_least: 0, at_most: None }).then(|| format!("place {}", own.place));
        let [budget, factor] = [("budget", own.budget, f64::INFINITY), ("factor", own.factor, 1.0)]
            .map(|(key, number, unstated)| (number != unstated).then(|| format!("{key} {}", show(number))));
        ("period", line(&own.name, vec![place, budget, factor, own.weights.as_ref().map(weights)]))
    });
    let across = futures.has_scenarios().then(|| {
        (
            "across",
            format!("{}, of {}", name_of(futures.across), counted(futures.scenarios.len(), "scenario")),
        )
    });
    let later =
        futures.periods.len().checked_sub(SHOWN + 1).map(|more| ("period", format!("and {} more", more + 1)));
    across.into_iter().chain(scenarios).chain(periods).chain(later).collect()
}

/// As the file states them: `per` once for all its values, and no `budget` that a sweep has set.
fn rules(problem: &Problem) -> impl Iterator<Item = String> {
    let stem = |rule: &Rule| match rule {
        Rule::Per { group, .. } => rule.describe(&problem.instance).strip_suffix(group).map(str::to_owned),
        _ => None,
    };
    let entries =
        problem.rules.chunk_by(move |first, second| stem(first).is_some() && stem(first) == stem(second));
    entries.filter_map(move |entry| match &entry[0] {
        Rule::Budget(_) if problem.setting.budget.is_some() => None,
        first @ Rule::Per { .. } => {
            let group =
                |rule: &Rule| if let Rule::Per { group, .. } = rule { group.clone() } else { String::new() };
            Some(stem(first)? + &short_list(entry.iter().map(group)))
        }
        only => Some(only.describe(&problem.instance)),
    })
}

fn uses_demand(objective: Objective) -> bool {
    objective.descriptor().demand != DemandUse::Ignored
}

fn objective(problem: &Problem) -> String {
    let split = (problem.split && problem.assigns()).then(|| "splitting demand".to_owned());
    let nearest =
        (problem.goes_to_nearest && problem.assigns()).then(|| "each point to its nearest site".to_owned());
    let options = problem
        .aim
        .options()
        .chain(split)
        .chain(nearest)
        .chain(problem.then.map(|then| format!("then {}", then.name())));
    options.fold(problem.objective().to_string(), |text, option| format!("{text}, {option}"))
}

fn name_of<T: Choice + PartialEq>(value: T) -> &'static str {
    T::NAMES.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
}

fn space(space: &Space) -> String {
    let rounded = |rounding| match rounding {
        Rounding::None => "not rounded".to_owned(),
        Rounding::TsplibUp => "rounded up".to_owned(),
        Rounding::Nearest | Rounding::TsplibNearest => "rounded to the nearest whole number".to_owned(),
        other => format!("rounded {}", name_of(other)),
    };
    match space {
        Space::Grid(grid) => {
            let (rows, columns) = (counted(grid.rows, "row"), counted(grid.columns, "column"));
            let mut text =
                format!("grid of {rows} and {columns}, {} moves", if grid.diagonal { 8 } else { 4 });
            for (noun, role) in
                [("wall", Roles::WALL), ("own stone", Roles::OWN), ("enemy stone", Roles::ENEMY)]
            {
                let count = grid.cells.iter().filter(|roles| roles.has(role)).count();
                if count > 0 {
                    text += &format!(", {}", counted(count, noun));
                }
            }
            text
        }
        Space::Graph(graph) => {
            let kind = if graph.directed { "directed" } else { "undirected" };
            format!(
                "{kind} graph of {} and {}",
                counted(graph.ids.len(), "node"),
                counted(graph.edges.len(), "edge")
            )
        }
        Space::Points(points) => {
            let unit = space.unit().map(|unit| format!(" in {unit}")).unwrap_or_default();
            format!("points, {} distance{unit}, {}", name_of(points.metric), rounded(points.rounding.rule))
        }
        Space::Streets(streets) => {
            let transit = if streets.transit.is_some() { " and transit" } else { "" };
            format!("streets{transit}, in {}, {}", streets.unit, rounded(streets.rounding))
        }
        Space::Matrix(matrix) => format!("matrix of {}", counted(matrix.distances().count(), "distance")),
    }
}

/// Each table or field that the input gives, and whether the problem uses it.
fn given_fields(loaded: &Loaded, problem: &Problem) -> impl Iterator<Item = (&'static str, bool)> {
    let (sites, demand, objective) = (&problem.instance.sites, &problem.instance.demand, problem.objective());
    let has_cover = problem.rules.iter().any(|rule| matches!(rule, Rule::Cover { .. }));
    let loads_are_weights = demand.load == demand.weight;
    let fields = [
        ("the demand table", loaded.lists_demand && !uses_demand(objective) && !has_cover, false),
        ("the rivals table", problem.instance.rivals.len() > 0 && !objective.competes(), false),
        ("split", problem.split && !problem.assigns(), false),
        ("assign", problem.goes_to_nearest && !problem.assigns(), false),
        ("site handling", sites.has_handling(), true),
        ("site units", sites.later_units().next().is_some(), true),
        ("site cost", sites.cost != Column::Same(1.0), problem.uses_costs()),
        ("site capacity", sites.capacity.limits_any(), objective.serves_demand()),
        ("site min_load", sites.min_load.limits_any(), objective.takes_loads()),
        ("site attraction", sites.attraction != Column::Same(1.0), objective.competes()),
        ("site radius", sites.radius.limits_any(), objective.serves_demand()),
        ("demand weight", demand.weight != Column::Same(1.0), problem.uses_weights()),
        ("demand load", !loads_are_weights, problem.assigns()),
        ("demand radius", demand.radius.limits_any(), objective.serves_demand()),
    ];
    fields.into_iter().filter(|&(_, given, _)| given).map(|(name, _, used)| (name, used))
}
