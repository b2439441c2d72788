//! Scores a plan in each scenario and period by itself, and combines the values.

use super::rules::{self, sum_at_most};
use super::travel::Travel;
use super::{Effect, Evaluation, serve};
use crate::model::number::{same, show};
use crate::model::{Across, Course, Futures, Objective, Placement, Problem, Rule, Served};

/// The effect is that of the first scenario, in the last period.
pub fn evaluate(problem: &Problem, futures: &Futures, placement: &Placement) -> Evaluation {
    let mut broken = broken_on_sites(problem, futures, placement);
    let spent: Vec<f64> = (0..futures.period_count())
        .map(|period| costs(problem, placement, period..period + 1).sum::<f64>() + 0.0)
        .collect();
    let mut values = vec![Vec::new(); futures.scenarios.len()];
    let (mut last, mut effect): (Option<(_, Served)>, _) = (None, Effect::Closest(None));
    for (scenario, period) in futures.cases() {
        let (case, mut faults) = (problem.case(scenario, period), Vec::new());
        let (own, travel) = (placement.in_case(futures, scenario, period), Travel::new(&case.instance.space));
        // Who goes where does not depend on the weights, unless they are loads.
        let geography = (futures.scenarios[scenario].geography(), period);
        let served = match last.take().filter(|last| last.0 == geography && !case.assigns()) {
            Some((_, served)) => served,
            None => serve(&case, &own, &travel, &mut faults),
        };
        // What the sites cost is added once, and for closed sites too.
        let value = super::value(&case, &own, (&served, &travel), &mut faults)
            .map(|value| if case.objective() == Objective::SetCover { 0.0 } else { value });
        let opening = if problem.aim.counts_site_costs() { spent[period] } else { 0.0 };
        values[scenario].push(value.map(|value| value + opening));
        faults.extend(rules::breaches(&case, |rule| matches!(rule, Rule::Cover { .. }), &own.sites, &travel));
        if period + 1 == futures.period_count() {
            faults.extend(rules::breaches(
                &case,
                |rule| matches!(rule, Rule::Spacing(_)),
                &placement.sites,
                &travel,
            ));
        }
        broken.extend(
            faults.into_iter().map(|fault| format!("in {}, {fault}", name(futures, scenario, period))),
        );
        if scenario == 0 {
            effect = Effect::Served(served.clone());
        }
        last = Some((geography, served));
    }
    let sum = |values: &Vec<Option<f64>>| {
        values.iter().enumerate().map(|(period, value)| Some(futures.factor(period) * (*value)?)).sum()
    };
    let sums: Vec<Option<f64>> = values.iter().map(sum).collect();
    let value =
        sums.iter().copied().collect::<Option<Vec<f64>>>().and_then(|sums| combine(problem, futures, &sums));
    let then_value = problem.then.map(|_| spent.iter().sum());
    Evaluation { value, then_value, broken, effect, course: Course { values, sums, spent } }
}

/// `None` for a regret, if the scenarios' own optima have not been looked for.
fn combine(problem: &Problem, futures: &Futures, sums: &[f64]) -> Option<f64> {
    let sign = if problem.objective().maximises() { -1.0 } else { 1.0 };
    let chances = futures.scenarios.iter().map(|scenario| scenario.chance);
    let value = match futures.across {
        // Equal values keep their last digit.
        Across::Mean if sums.iter().all(|&sum| sum == sums[0]) => sums[0],
        Across::Mean => {
            chances.clone().zip(sums).map(|(chance, sum)| chance * sum).sum::<f64>() / chances.sum::<f64>()
        }
        Across::Worst => sign * sums.iter().map(|sum| sign * sum).reduce(f64::max)?,
        Across::Regret => {
            let regret = |(&sum, best): (&f64, f64)| {
                if same(sum, best) { 0.0 } else { (sign * (sum - best)).max(0.0) }
            };
            sums.iter().zip(futures.bests.iter().map(|best| best.bound)).map(regret).reduce(f64::max)?
        }
    };
    Some(value + 0.0)
}

/// Those of the sites that open in `periods`.
fn costs<'a>(
    problem: &'a Problem,
    placement: &'a Placement,
    periods: std::ops::Range<usize>,
) -> impl Iterator<Item = f64> + Clone + 'a {
    placement.opening_in(periods).map(|site| problem.instance.sites.cost.get(site as usize))
}

/// The rules that no scenario changes, and the limits of the periods.
pub fn broken_on_sites(problem: &Problem, futures: &Futures, placement: &Placement) -> Vec<String> {
    let mut on_sites = problem.clone();
    on_sites.rules.retain(|rule| !matches!(rule, Rule::Cover { .. } | Rule::Spacing(_)));
    let mut broken = rules::broken(&on_sites, &placement.sites, &Travel::new(&problem.instance.space));
    let is_scheduled = placement.opening_in(0..futures.period_count()).count() == placement.sites.len();
    if !is_scheduled || placement.opening_in(1..usize::MAX).any(|site| problem.is_existing(site)) {
        broken.push("the placement opens a site in a period in which it cannot".to_owned());
    }
    for (at, period) in futures.periods.iter().enumerate() {
        if at + 1 < futures.periods.len() {
            let early = rules::stray_unit(problem, &placement.opening_in(0..at + 1).collect::<Vec<_>>());
            broken.extend(early.map(|fault| format!("in the period `{}`, {fault}", period.name)));
        }
        let (name, place) = (&period.name, period.place);
        let count = placement.opening_in(at..at + 1).filter(|&site| !problem.is_existing(site)).count();
        if !place.allows(count) {
            broken.push(format!(
                "`place: {place}` of the period `{name}` is broken: the placement opens {count}"
            ));
        }
        let (spent, budget) = (costs(problem, placement, 0..at + 1), futures.budget_until(at));
        if !sum_at_most(spent.clone(), budget) {
            let (spent, budget) = (show(spent.sum()), show(budget));
            broken.push(format!("the `budget` of the period `{name}` is broken: by then the sites cost {spent}, out of {budget}"));
        }
    }
    broken
}

fn name(futures: &Futures, scenario: usize, period: usize) -> String {
    let scenario =
        futures.has_scenarios().then(|| format!("the scenario `{}`", futures.scenarios[scenario].name));
    let period = futures.periods.get(period).map(|period| format!("the period `{}`", period.name));
    scenario.into_iter().chain(period).collect::<Vec<_>>().join(" and ")
}
