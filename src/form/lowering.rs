//! From a problem to its form. A scenario adds clients, and a period adds choices and rows.
//!
//! Most such problems then are one [`Serving`], and no engine hears of scenarios or periods. The others are [`Sums`].

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::distances::{Layer, Stack};
use super::futures::{Case, Sums};
use super::{Distances, Form, Goal, Response, Rules, Serving, Standard, ZEROS};
use crate::model::{
    Across, Aim, Column, Demand, Futures, Graph, Instance, Objective, Placement, Prices, Problem, Rule,
    Sites, Space,
};

/// The tables that a form borrows.
pub struct Lowering<'a> {
    problem: &'a Problem,
    /// The cases whose points are one, by the first of them, and where those points lie in `stacked`.
    layers: Vec<(Problem, usize, Range<usize>)>,
    /// Each with its layer, unless `stacked` says it all.
    cases: Vec<(Problem, usize)>,
    /// The choices as sites, and the layers as demand. It has no space and no rules.
    stacked: Option<Problem>,
}

impl<'a> Lowering<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut lowering = Self { problem, layers: Vec::new(), cases: Vec::new(), stacked: None };
        let Some(futures) = problem.futures.as_deref() else { return lowering };
        // Points that differ only in weight are one, as long as what they pay adds up.
        let adds_up = problem.objective() != Objective::Spread;
        let weights_tell = !adds_up && (problem.aim.counts_weights() || problem.assigns());
        let (mut known, mut layer_of, mut weights, mut radii) =
            (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        for (scenario, period) in futures.cases() {
            let own = &futures.scenarios[scenario];
            let key = (
                own.geography(),
                period,
                futures.weights(scenario, period).filter(|_| weights_tell).map(Arc::as_ptr),
            );
            let layer = *known.entry(key).or_insert_with(|| {
                let case = problem.case(scenario, period);
                let demand = &case.instance.demand;
                radii.extend((0..demand.len()).map(|point| demand.radius.get(point)));
                let points = weights.len()..radii.len();
                weights.resize(radii.len(), 0.0);
                lowering.layers.push((case, period, points));
                lowering.layers.len() - 1
            });
            let (column, factor) =
                (problem.weights_in(scenario, period), own.chance * futures.factor(period));
            for (point, sum) in weights[lowering.layers[layer].2.clone()].iter_mut().enumerate() {
                let weight = column.get(own.kept.as_ref().map_or(point, |kept| kept[point]));
                *sum = if adds_up { *sum + factor * weight } else { weight };
            }
            layer_of.push(layer);
        }
        let divisor = if adds_up { futures.total_chance() } else { 1.0 };
        weights.iter_mut().for_each(|weight| *weight /= divisor);
        let demand = Demand {
            weight: Column::of(weights),
            radius: Column::of(radii.clone()),
            ..Demand::at(vec![0; radii.len()])
        };
        let nowhere = Space::Graph(Graph { ids: Vec::new(), edges: Vec::new(), directed: false });
        let instance = Arc::new(Instance::new(nowhere, choices(&problem.instance.sites, futures), demand));
        let plain = Problem::plain(problem.objective(), instance, problem.place);
        // Where one serving cannot say it all, the stacked one is a relaxation, by distances alone.
        let aim = match problem.aim {
            Aim::Median(prices) => Aim::Median(Prices { handling: false, supply_rate: None, ..prices }),
            Aim::Equity { .. } => Aim::plain(Objective::Median),
            _ => problem.aim.clone(),
        };
        lowering.stacked = Some(Problem { aim, radius: problem.radius, ..plain });
        let is_one_sum = futures.across == Across::Mean || futures.scenarios.len() == 1;
        let is_one_serving = match problem.aim {
            _ if problem.assigns() || futures.across == Across::Regret => false,
            Aim::SetCover { share, .. } => share.is_none(),
            Aim::Equity { .. } | Aim::Refuel { .. } | Aim::Spread { share: Some(_), .. } => false,
            Aim::Spread { .. } => futures.periods.is_empty() && (!is_one_sum || lowering.layers.len() == 1),
            _ => is_one_sum,
        };
        if !is_one_serving {
            lowering.cases = futures
                .cases()
                .map(|(scenario, period)| problem.case(scenario, period))
                .zip(layer_of)
                .collect();
        }
        lowering
    }

    /// The problems whose distances the form reads.
    pub fn places(&self) -> impl Iterator<Item = &Problem> {
        self.layers.iter().map(|layer| &layer.0).chain(self.stacked.is_none().then_some(self.problem))
    }

    /// `distances` is called only for what needs them.
    pub fn form(&self, distances: impl Fn(&Problem) -> Arc<Distances>) -> Form<'_> {
        let problem = self.problem;
        let (Some(futures), Some(stacked)) = (&problem.futures, &self.stacked) else {
            return Form::new(problem, || distances(problem));
        };
        let by_layer: Vec<Arc<Distances>> = self.places().map(&distances).collect();
        let all = self.stack(futures, &by_layer);
        let rules = self.rules(futures, &all, &distances);
        let lower = |problem, distances: &Arc<Distances>| {
            let Some(serving) = Serving::lower(problem, || Arc::clone(distances)) else {
                unreachable!("validation keeps scenarios and periods to the objectives that serve demand")
            };
            serving
        };
        let mut serving = lower(stacked, &all);
        if let Response::Share(rivalry) = &mut serving.response {
            let rivals = |(case, distances)| match lower(case, distances).response {
                Response::Share(own) => own.rivals,
                Response::Cheapest | Response::Count(_) | Response::Route(_) => Vec::new(),
            };
            rivalry.rivals = self.places().zip(&by_layer).flat_map(rivals).collect();
        }
        if self.cases.is_empty() {
            return Form::of(Goal::Serve(serving), rules, &ZEROS);
        }
        let (is_mean, total_chance) = (futures.across == Across::Mean, futures.total_chance());
        let cases = self.cases.iter().zip(futures.cases()).map(|((case, layer), (scenario, period))| Case {
            serving: Serving { site_cost: &ZEROS, ..lower(case, &by_layer[*layer]) },
            period,
            closed: &case.closed,
            sum: if is_mean { 0 } else { scenario },
            factor: futures.factor(period)
                * if is_mean { futures.scenarios[scenario].chance / total_chance } else { 1.0 },
            points: self.layers[*layer].2.clone(),
        });
        let sign = if problem.objective().maximises() { -1.0 } else { 1.0 };
        let mut offsets: Vec<f64> = futures.bests.iter().map(|best| sign * best.bound).collect();
        let is_regret = !offsets.is_empty();
        offsets.resize(if is_mean { 1 } else { futures.scenarios.len() }, 0.0);
        Form::of(
            Goal::Sums(Sums { stacked: serving, cases: cases.collect(), offsets, is_regret }),
            rules,
            &ZEROS,
        )
    }

    fn stack(&self, futures: &Futures, by_layer: &[Arc<Distances>]) -> Arc<Distances> {
        if let [(only, ..)] = &self.layers[..]
            && only.closed.is_empty()
        {
            return Arc::clone(&by_layer[0]);
        }
        let layers = self.layers.iter().zip(by_layer).map(|((case, period, points), distances)| Layer {
            distances: Arc::clone(distances),
            points: points.clone(),
            period: *period as u32,
            closed: case.closed.clone(),
        });
        let (site_count, period_count) =
            (self.problem.instance.sites.len() as u32, futures.period_count() as u32);
        Arc::new(Distances::stacked(Stack { layers: layers.collect(), site_count, period_count }))
    }

    /// `spacing` holds in the space of every scenario, and `cover` for the demand of each.
    fn rules(
        &self,
        futures: &Futures,
        all: &Arc<Distances>,
        distances: impl Fn(&Problem) -> Arc<Distances>,
    ) -> Rules {
        let (problem, last) = (self.problem, futures.period_count() - 1);
        let mut on_sites = problem.clone();
        on_sites.rules.retain(|rule| !matches!(rule, Rule::Cover { .. }));
        let mut rules = Rules::lower(&on_sites, || Arc::clone(all)).over_periods(problem, futures);
        for rule in problem.rules.iter().filter(|rule| matches!(rule, Rule::Cover { .. })) {
            for case in (0..futures.scenarios.len()).map(|scenario| problem.case(scenario, last)) {
                let standard = Standard::of_rule(&case, || distances(&case), rule);
                rules
                    .standards
                    .extend(standard.map(|own| Arc::new(own.over_choices(&case.closed, last, last + 1))));
            }
        }
        rules
    }
}

/// Each site in each period, with no limit on its load, at what it adds to the value by opening then.
fn choices(sites: &Sites, futures: &Futures) -> Sites {
    let all = 0..sites.len() * futures.period_count();
    let repeated =
        |column: &Column| Column::of(all.clone().map(|choice| column.get(choice % sites.len())).collect());
    let cost = |choice: usize| futures.factor(choice / sites.len()) * sites.cost.get(choice % sites.len());
    Sites {
        cost: Column::of(all.clone().map(cost).collect()),
        attraction: repeated(&sites.attraction),
        radius: repeated(&sites.radius),
        ..Sites::at(vec![0; all.len()])
    }
}

/// An engine's placement, which lists choices, as sites with their periods.
pub fn as_sites(problem: &Problem, mut placement: Placement) -> Placement {
    if problem.has_periods() {
        let count = problem.instance.sites.len() as u32;
        placement.sites.sort_unstable_by_key(|choice| choice % count);
        (placement.sites, placement.periods) =
            placement.sites.iter().map(|choice| (choice % count, choice / count)).unzip();
    }
    placement
}

/// The other way round.
pub fn as_choices(problem: &Problem, mut placement: Placement) -> Placement {
    let (count, periods) = (problem.instance.sites.len() as u32, std::mem::take(&mut placement.periods));
    placement.sites.iter_mut().zip(periods).for_each(|(site, period)| *site += period * count);
    placement.sites.sort_unstable();
    placement
}
