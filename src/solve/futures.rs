//! How a plan does in each scenario and period, from the checker's own simulation.

use crate::model::{Across, Best, Course, Futures, Outcome, Placement, Problem, Rule, Status};

/// How a plan does in one scenario: a row of `scenarios.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScenarioValue {
    /// The scenario's `name`.
    pub scenario: String,
    /// The plan's value in it, summed over any periods.
    pub value: f64,
    /// The scenario's own optimum, if the solve has proved it, as one under `across: regret` does.
    pub best: Option<f64>,
}

/// How a plan does in one period: a row of `periods.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PeriodValue {
    /// The period's `name`.
    pub period: String,
    /// The ids of the sites that open in it.
    pub opens: Vec<String>,
    /// The value of the sites that are open then, before its `factor`. It is the mean over the scenarios under
    /// `across: mean`, and otherwise that of the scenario which sets the plan's value.
    pub value: f64,
    /// What the sites that open in it cost.
    pub spent: f64,
}

impl Best {
    pub(crate) fn proved(&self) -> Option<f64> {
        (self.doubt == 0.0).then_some(self.bound)
    }
}

impl Outcome {
    fn course(&self) -> Option<(&Problem, &Futures, &Course)> {
        let (problem, course) = self.simulation.as_ref()?.futures.as_ref()?;
        Some((problem, problem.futures.as_ref()?, course))
    }

    /// Each of the problem's `scenarios` in turn. Empty without them, or without a placement.
    pub fn scenarios(&self) -> Vec<ScenarioValue> {
        let Some((_, futures, course)) = self.course().filter(|all| all.1.has_scenarios()) else {
            return Vec::new();
        };
        let one = |(at, sum): (usize, &Option<f64>)| {
            let (scenario, best) =
                (futures.scenarios[at].name.clone(), futures.bests.get(at).and_then(Best::proved));
            Some(ScenarioValue { scenario, value: (*sum)?, best })
        };
        course.sums.iter().enumerate().filter_map(one).collect()
    }

    /// The position of the first scenario that sets the value, under `worst` and `regret`.
    pub(crate) fn deciding_scenario(&self) -> Option<usize> {
        let (problem, futures, course) = self.course().filter(|all| all.1.across != Across::Mean)?;
        let sign = if problem.objective().maximises() { -1.0 } else { 1.0 };
        let harm = |at: usize| {
            sign * (course.sums[at].unwrap_or_default()
                - futures.bests.get(at).map_or(0.0, |best| best.bound))
        };
        (0..course.sums.len()).rev().max_by(|&first, &second| harm(first).total_cmp(&harm(second)))
    }

    /// Each of the problem's `periods` in turn. Empty without them, or without a placement.
    pub fn periods(&self) -> Vec<PeriodValue> {
        let Some(((problem, futures, course), placement)) = self.course().zip(self.placement.as_ref()) else {
            return Vec::new();
        };
        let (deciding, chances) =
            (self.deciding_scenario(), futures.scenarios.iter().map(|scenario| scenario.chance));
        let one = |at: usize| {
            let value = |scenario: usize| course.values[scenario][at].unwrap_or_default();
            let total = || {
                chances.clone().enumerate().map(|(scenario, chance)| chance * value(scenario)).sum::<f64>()
            };
            let opens = placement.opening_in(at..at + 1).filter(|&site| !problem.is_existing(site));
            PeriodValue {
                period: futures.periods[at].name.clone(),
                opens: opens.map(|site| problem.instance.site_id(site).into_owned()).collect(),
                value: deciding.map_or_else(|| total() / futures.total_chance(), value),
                spent: course.spent[at],
            }
        };
        (0..futures.periods.len()).map(one).collect()
    }
}

/// `plan` with the best assignment that `solve` finds for each case, and whether they are all proved.
/// A case that has none gives its status.
pub fn assign_cases(
    problem: &Problem,
    plan: &Placement,
    solve: impl Fn(Problem) -> Outcome,
) -> Result<(Placement, bool), Status> {
    let (mut cases, mut is_proved) = (Vec::new(), true);
    for futures in problem.futures.iter().filter(|_| problem.assigns()) {
        for (scenario, period) in futures.cases() {
            let sites = plan.in_case(futures, scenario, period).sites;
            let fixed = Problem {
                then: None,
                ..problem.case(scenario, period).fixed_at(&sites, Rule::binds_assignment)
            };
            let outcome = assign(fixed, &solve).1;
            is_proved &= outcome.status == Status::Optimal;
            cases.push(outcome.placement.ok_or(outcome.status)?);
        }
    }
    Ok((Placement { cases, ..plan.clone() }, is_proved))
}

/// Solves a problem whose sites are `fixed`. If they miss a standard they still have a value, so it is solved again
/// without the standards, which the checker will name. Also gives the problem that was solved last.
pub fn assign(mut fixed: Problem, solve: impl Fn(Problem) -> Outcome) -> (Problem, Outcome) {
    let (mut outcome, is_a_standard) =
        (solve(fixed.clone()), |rule: &Rule| matches!(rule, Rule::Cover { .. }));
    if outcome.status == Status::Infeasible && fixed.rules.iter().any(is_a_standard) {
        fixed.rules.retain(|rule| !is_a_standard(rule));
        outcome = solve(fixed.clone());
    }
    (fixed, outcome)
}
