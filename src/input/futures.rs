//! `scenarios`, `across` and `periods`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::context::Context;
use super::description::{Description, Key, Keys, PeriodKeys, ScenarioKeys, Text};
use super::error::quote;
use super::limits::{CASES, PERIODS};
use super::space::{self, Listed};
use super::{doubts, rules, sweep, validate};
use crate::model::{Across, Futures, Instance, Period, Place, Problem, Scenario, SpaceKind, Then, Weights};

/// What a solve holds for each demand point in each case, and for each site in each period, roughly.
const BYTES_PER_ROW: usize = 100;

struct Reader<'a, 'c> {
    context: &'a mut Context<'c>,
    description: &'a Description,
    problem: &'a Problem,
    listed: &'a Listed<'a>,
    /// By column. Cases with the same weights share them.
    weights: HashMap<String, Option<Arc<Weights>>>,
}

/// `None` for a problem that has neither key, or a fault in them.
pub fn read(
    context: &mut Context,
    description: &Description,
    problem: &Problem,
    listed: &Listed,
) -> Option<Futures> {
    let Description { scenarios, periods, across, .. } = description;
    if across.has() && !scenarios.has() {
        context.error(across.line, "`across` needs `scenarios`, whose values it combines");
    }
    let (key, line) =
        if scenarios.has() { (scenarios.name, scenarios.line) } else { (periods.name, periods.line) };
    if !(scenarios.has() || periods.has()) || !problem.objective().takes(key) {
        return None;
    }
    if let Some(then @ (Then::Median | Then::Backup)) = problem.then {
        let cause = format!("`then: {}` does not go with `{key}`, which give it several values", then.name());
        context.error(description.then.line, format!("{cause}; only `then: cost` does"));
    }
    if periods.has() && problem.relocate > 0 {
        context.error(
            description.relocate.line,
            "`relocate` does not go with `periods`, in which an open site stays open",
        );
    }
    let counts = [scenarios.get().map(|all| all.0.len()), periods.get().map(|all| all.0.len())];
    for (key, line, _) in [(scenarios.name, scenarios.line, 0), (periods.name, periods.line, 1)]
        .into_iter()
        .filter(|key| counts[key.2] == Some(0))
    {
        context.error(line, format!("`{key}` lists none; add one, or delete the key"));
    }
    let [scenario_count, period_count] = counts.map(|count| count.unwrap_or(1));
    if period_count > PERIODS {
        return context.refuse(periods.line, format!("there are more `periods` than the limit of {PERIODS}"));
    } else if scenario_count * period_count > CASES {
        return context.refuse(line, format!("the scenarios, times the periods, pass the limit of {CASES}"));
    }
    let rows = (scenario_count * problem.instance.demand.len() + problem.instance.sites.len()) * period_count;
    context.need(&context.label.clone(), rows, BYTES_PER_ROW)?;

    let mut reader = Reader { context, description, problem, listed, weights: HashMap::new() };
    let has_budgets = description.period_keys().any(|keys| keys.budget.has());
    let (mut names, entries) = (HashSet::new(), periods.get().into_iter().flat_map(|all| &all.0));
    let periods: Vec<_> = entries.map(|entry| reader.period(entry, has_budgets, &mut names)).collect();
    let closed = rules::site_sets(
        reader.context,
        problem,
        listed,
        description.scenario_keys().map(|keys| &keys.closed),
    );
    let (mut names, entries) = (HashSet::new(), scenarios.get().into_iter().flat_map(|all| &all.0));
    let entries = entries.filter(|entry| entry.get().is_some()).zip(closed);
    let scenarios: Vec<_> =
        entries.map(|(entry, closed)| reader.scenario(entry, closed, periods.len(), &mut names)).collect();
    let mut scenarios: Vec<Scenario> = scenarios.into_iter().collect::<Option<_>>()?;
    if scenarios.is_empty() {
        scenarios.push(Scenario::named(String::new()));
    }
    let periods = periods.into_iter().collect::<Option<_>>()?;
    Some(Futures { scenarios, periods, across: across.choice().unwrap_or_default(), bests: Vec::new() })
}

impl Reader<'_, '_> {
    fn name(
        &mut self,
        key: &Key<Text>,
        (what, line): (&str, usize),
        taken: &mut HashSet<String>,
    ) -> Option<String> {
        match key.get().map(|name| name.0.trim()).filter(|name| !name.is_empty()) {
            Some(name) if taken.insert(name.to_owned()) => Some(name.to_owned()),
            Some(name) => {
                self.context.refuse(key.line, format!("two {what}s are called {}; rename one", quote(name)))
            }
            None => self.context.refuse(line, format!("each {what} needs a `name`")),
        }
    }

    fn weights(&mut self, key: &Key<Text>) -> Option<Arc<Weights>> {
        let (column, Self { context, problem, listed, weights, .. }) = (&key.get()?.0, &mut *self);
        let read = || sweep::weights(context, key.line, &problem.instance, listed, column).map(Arc::new);
        weights.entry(column.clone()).or_insert_with(read).clone()
    }

    fn period(
        &mut self,
        entry: &Key<PeriodKeys>,
        has_budgets: bool,
        names: &mut HashSet<String>,
    ) -> Option<Period> {
        let (keys, objective) = (entry.get()?, self.problem.objective());
        let name = self.name(&keys.name, ("period", entry.line), names);
        Some(Period {
            place: validate::place(self.context, &keys.place, Some(objective))
                .unwrap_or(Place::unstated(objective)),
            budget: keys.budget.number(self.context).unwrap_or(if has_budgets { 0.0 } else { f64::INFINITY }),
            factor: keys.factor.number(self.context).unwrap_or(1.0),
            weights: self.weights(&keys.weight),
            name: name?,
        })
    }

    fn scenario(
        &mut self,
        entry: &Key<ScenarioKeys>,
        closed: Vec<u32>,
        periods: usize,
        names: &mut HashSet<String>,
    ) -> Option<Scenario> {
        let keys = entry.get()?;
        let name = self.name(&keys.name, ("scenario", entry.line), names);
        let chance = keys.chance.number(self.context).unwrap_or(1.0);
        if self.description.across.choice().is_some_and(|across| across != Across::Mean) {
            keys.refuse(
                self.context,
                &["chance"],
                "goes with `across: mean`, since the others count every scenario alike",
            );
        } else if chance == 0.0 {
            self.context.error(keys.chance.line, "`chance` must be above 0, but is 0");
        }
        let columns = keys.weight.get().map_or(&[][..], |columns| &columns.0);
        if keys.weight.get().is_some() && columns.len() != 1 && columns.len() != periods.max(1) {
            let cause = format!(
                "`weight` lists {} columns, but takes one, or one for each of the `periods`",
                columns.len()
            );
            self.context.error(keys.weight.line, cause);
        }
        let weights: Vec<_> = columns.iter().map(|column| self.weights(column)).collect();
        let mut spaces =
            keys.given().into_iter().filter(|given| SpaceKind::ALL.map(SpaceKind::key).contains(&given.0));
        let own = self.description.given();
        if let Some((key, line)) = spaces.clone().find(|given| own.iter().all(|own| own.0 != given.0)) {
            return self.context.refuse(
                line,
                format!("a scenario changes keys of the problem's space, and the problem has no `{key}`"),
            );
        }
        let space = match spaces.next() {
            Some((_, line)) => Some(Arc::new(self.space(keys, line)?)),
            None => None,
        };
        let weights = weights.into_iter().collect::<Option<_>>()?;
        Some(Scenario { chance, closed, space, weights, ..Scenario::named(name?) })
    }

    /// Reads the problem again with the scenario's space, and finds each of its rows there.
    fn space(&mut self, keys: &ScenarioKeys, line: usize) -> Option<Instance> {
        let (context, problem, description) =
            (&mut *self.context, self.problem, self.description.in_scenario(keys));
        let (errors_before, base) = (context.error_count(), &*problem.instance);
        let (mut moved, _) = space::instance(context, &description, Some(problem.objective()))?;
        if context.error_count() > errors_before {
            return None;
        } else if moved.space.unit() != base.space.unit() {
            return context.refuse(line, "a scenario must measure in the problem's unit");
        }
        let sites = rows(
            context,
            line,
            "site",
            [base, &moved]
                .map(|all| (0..all.sites.len() as u32).map(|row| all.site_id(row).into_owned()).collect()),
        );
        let points = rows(
            context,
            line,
            "demand point",
            [base, &moved]
                .map(|all| (0..all.demand.len() as u32).map(|row| all.demand_id(row).into_owned()).collect()),
        );
        (moved.sites, moved.demand) = (moved.sites.only(&sites?), moved.demand.only(&points?));
        validate::make_free(&mut moved.sites, &problem.existing);
        let [before, after] = [base, &moved].map(|Instance { sites, demand, .. }| {
            let of_sites = [
                &sites.cost,
                &sites.capacity,
                &sites.min_load,
                &sites.radius,
                &sites.attraction,
                &sites.handling,
            ];
            let of_sites =
                of_sites.into_iter().flat_map(|column| (0..sites.len()).map(|row| column.get(row)));
            let of_demand = [&demand.weight, &demand.load, &demand.radius];
            of_sites
                .chain(of_demand.into_iter().flat_map(|column| (0..demand.len()).map(|row| column.get(row))))
                .collect::<Vec<f64>>()
        });
        if before != after {
            return context.refuse(line, "a scenario's space may change only distances, but this one changes weights, costs or limits too");
        }
        let moved = base.moved_to(&Instance { attributes: base.attributes.clone(), ..moved });
        doubts::raise(
            context,
            &description,
            &Problem { instance: Arc::new(moved.clone()), ..problem.clone() },
        );
        Some(moved)
    }
}

/// For each of the problem's ids, its position among the scenario's.
fn rows(
    context: &mut Context,
    line: usize,
    what: &str,
    [own, other]: [Vec<String>; 2],
) -> Option<Vec<usize>> {
    let mut positions: HashMap<&String, usize> = other.iter().zip(0..).collect();
    let found: Vec<Option<usize>> = own.iter().map(|id| positions.remove(id)).collect();
    let (id, fact) = match (found.iter().position(Option::is_none), positions.into_values().min()) {
        (Some(row), _) => (&own[row], "lacks"),
        (None, Some(row)) => (&other[row], "adds"),
        (None, None) => return found.into_iter().collect(),
    };
    context.refuse(
        line,
        format!(
            "the scenario's space {fact} the {what} {}; every scenario needs the same `sites` and `demand`",
            quote(id)
        ),
    )
}
