//! `scenarios` and `periods`. One scenario in one period is a *case*, which is an ordinary problem of serving demand.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Aim, Column, Demand, Instance, Place, Placement, Prices, Problem, Rule, Sites, Skipped};

/// How the values of the scenarios become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Across {
    /// Their mean, by chance.
    #[default]
    Mean,
    /// The worst of them.
    Worst,
    /// The largest shortfall from a scenario's own optimum.
    Regret,
}

/// A column of the demand in place of its weights, with the loads that follow.
#[derive(Debug)]
pub struct Weights {
    pub name: String,
    pub weight: Column,
    pub load: Column,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Empty for the only scenario of a problem that states none.
    pub name: String,
    /// As stated, so the chances need not add up to 1.
    pub chance: f64,
    /// Ascending.
    pub closed: Vec<u32>,
    /// The problem's rows, in their order, in a space of the scenario's own.
    pub space: Option<Arc<Instance>>,
    /// None, one for all periods, or one for each.
    pub weights: Vec<Arc<Weights>>,
    /// The rows of the demand that `unreachable: skip` keeps, if it leaves any out.
    pub kept: Option<Arc<[usize]>>,
}

impl Scenario {
    /// One that changes nothing.
    pub fn named(name: String) -> Self {
        Self { name, chance: 1.0, closed: Vec::new(), space: None, weights: Vec::new(), kept: None }
    }

    /// Equal for scenarios in which the same sites reach the same points from as far.
    pub fn geography(&self) -> (Option<*const Instance>, &[u32]) {
        (self.space.as_ref().map(Arc::as_ptr), &self.closed)
    }
}

#[derive(Clone, Debug)]
pub struct Period {
    pub name: String,
    /// How many sites open in it.
    pub place: Place,
    /// The money that arrives in it; infinite if no period has a budget.
    pub budget: f64,
    pub factor: f64,
    pub weights: Option<Arc<Weights>>,
}

/// What is known of a scenario's own optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    /// No plan does better in the scenario. Regret is measured from this.
    pub bound: f64,
    /// By how much the optimum may be worse than that; 0 if it is proved.
    pub doubt: f64,
}

#[derive(Clone, Debug)]
pub struct Futures {
    /// At least one.
    pub scenarios: Vec<Scenario>,
    pub periods: Vec<Period>,
    pub across: Across,
    /// By scenario, once a solve under `regret` has looked for them.
    pub bests: Vec<Best>,
}

impl Futures {
    pub fn has_scenarios(&self) -> bool {
        !self.scenarios[0].name.is_empty()
    }

    pub fn total_chance(&self) -> f64 {
        self.scenarios.iter().map(|scenario| scenario.chance).sum()
    }

    /// A problem without periods has one.
    pub fn period_count(&self) -> usize {
        self.periods.len().max(1)
    }

    pub fn factor(&self, period: usize) -> f64 {
        self.periods.get(period).map_or(1.0, |period| period.factor)
    }

    /// The scenario and the period of each case, period by period.
    pub fn cases(&self) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let scenarios = self.scenarios.len();
        (0..self.period_count())
            .flat_map(move |period| (0..scenarios).map(move |scenario| (scenario, period)))
    }

    /// Those of a case, unless it has the problem's own.
    pub fn weights(&self, scenario: usize, period: usize) -> Option<&Arc<Weights>> {
        let own = &self.scenarios[scenario].weights;
        own.get(period).or(own.first()).or_else(|| self.periods.get(period)?.weights.as_ref())
    }

    /// The money that has arrived by the end of `period`.
    pub fn budget_until(&self, period: usize) -> f64 {
        self.periods[..=period].iter().map(|period| period.budget).sum()
    }

    /// By how much the regrets may be too high, since some scenario's optimum is not proved.
    pub fn doubt(&self) -> f64 {
        self.bests.iter().map(|best| best.doubt).fold(0.0, f64::max)
    }
}

impl Instance {
    /// As if `columns` had named that column for the weights.
    pub fn weighed(self, weights: &Weights) -> Self {
        let (weight, load) = (weights.weight.clone(), weights.load.clone());
        Self {
            demand: Demand { weight, load, weight_name: Some(weights.name.clone()), ..self.demand },
            ..self
        }
    }

    /// The same tables, standing where the rows of `other` do.
    pub fn moved_to(&self, other: &Self) -> Self {
        Self {
            sites: Sites { locations: other.sites.locations.clone(), ..self.sites.clone() },
            demand: Demand {
                locations: other.demand.locations.clone(),
                ends: other.demand.ends.clone(),
                ..self.demand.clone()
            },
            ..other.clone()
        }
    }
}

impl Problem {
    /// Whether a larger value is a better one. A regret never is.
    pub(crate) fn maximises(&self) -> bool {
        self.objective().maximises() && !self.seeks_least_regret()
    }

    pub(crate) fn seeks_least_regret(&self) -> bool {
        self.futures.as_ref().is_some_and(|futures| futures.across == Across::Regret)
    }

    /// The same with its scenarios and periods changed, if it has any.
    pub(crate) fn with_futures(&self, change: impl FnOnce(&mut Futures)) -> Self {
        let mut changed = self.clone();
        if let Some(futures) = &mut changed.futures {
            change(Arc::make_mut(futures));
        }
        changed
    }

    /// The weight of each demand point in a case, with those that are skipped.
    pub(crate) fn weights_in(&self, scenario: usize, period: usize) -> &Column {
        let own = self.futures.as_ref().and_then(|futures| futures.weights(scenario, period));
        own.map_or(&self.instance.demand.weight, |own| &own.weight)
    }

    /// What the open sites face in a case. It has no opening costs, which fall only once.
    /// A problem without scenarios or periods is its own case.
    pub(crate) fn case(&self, scenario: usize, period: usize) -> Self {
        let Some(futures) = &self.futures else { return self.clone() };
        let (own, mut case) = (&futures.scenarios[scenario], Self { futures: None, ..self.clone() });
        case.closed.clone_from(&own.closed);
        if let Some(space) = &own.space {
            case.instance = Arc::new(self.instance.moved_to(space));
        }
        if let Some(weights) = futures.weights(scenario, period) {
            case.instance = Arc::new(Arc::unwrap_or_clone(case.instance).weighed(weights));
        }
        if let Aim::Median(prices) = case.aim {
            case.aim = Aim::Median(Prices { opening_costs: false, ..prices });
        }
        if period + 1 < futures.period_count() {
            case.rules.retain(|rule| !matches!(rule, Rule::Cover { .. }));
        }
        match &own.kept {
            Some(kept) => Self {
                skipped: Some(Skipped::of(&case.instance.demand, kept)),
                ..case.keeping(kept.to_vec())
            },
            None => case,
        }
    }

    /// The ids of the sites of `plan`, each new one with `@` and its period if there are any.
    pub(crate) fn schedule_of(&self, plan: &Placement) -> Vec<String> {
        let one = |(at, &site): (usize, &u32)| {
            let period = self.futures.as_ref().zip(plan.periods.get(at)).filter(|_| !self.is_existing(site));
            let when = period.map(|(futures, &period)| format!("@{}", futures.periods[period as usize].name));
            format!("{}{}", self.instance.site_id(site), when.unwrap_or_default())
        };
        plan.sites.iter().enumerate().map(one).collect()
    }

    /// The case that reports draw and count: the first scenario, in the last period.
    pub(crate) fn shown(&self) -> Self {
        self.case(0, self.futures.as_ref().map_or(0, |futures| futures.period_count() - 1))
    }

    /// The same file with only these scenarios, under `mean`.
    pub(crate) fn among_scenarios(&self, scenarios: &[usize]) -> Self {
        let Some(futures) = &self.futures else { return self.clone() };
        if let (&[only], true) = (scenarios, futures.periods.is_empty())
            && futures.scenarios[only].closed.is_empty()
        {
            return Self { aim: self.aim.clone(), ..self.case(only, 0) };
        }
        let scenarios =
            scenarios.iter().map(|&at| Scenario { chance: 1.0, ..futures.scenarios[at].clone() }).collect();
        let periods = futures.periods.clone();
        let futures = Futures { scenarios, periods, across: Across::Mean, bests: Vec::new() };
        Self { futures: Some(Arc::new(futures)), ..self.clone() }
    }
}

/// What the checker saw a plan do in each case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// By scenario and period, before the period's factor. `None` where demand that must be served is not.
    pub values: Vec<Vec<Option<f64>>>,
    /// By scenario, the sum over the periods.
    pub sums: Vec<Option<f64>>,
    /// By period, what the sites that open in it cost.
    pub spent: Vec<f64>,
}
