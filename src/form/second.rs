//! The second stage of a problem with `then`: the best by the second measure, of the placements that tie on the first.

use std::sync::Arc;

use super::rules::{FORGIVENESS, forgiven};
use super::{Aggregate, Form, Goal, PairCost, Response, Rules, ServiceCost, Serving, Standard, Unserved};
use crate::model::number::{TOLERANCE, is_whole};
use crate::model::{Column, Problem, Then};

impl<'a> Form<'a> {
    /// A form whose placements are those of this one that cost `optimum`, and whose cost is the second measure.
    /// `None` where no form can say that: a total of distances, say, is no rule on sites.
    pub fn second(&self, problem: &'a Problem, optimum: f64) -> Option<Self> {
        let (weight, site_cost) = (&problem.instance.demand.weight, &problem.instance.sites.cost);
        let (ties, rules) = self.ties(weight, optimum).filter(|_| problem.futures.is_none())?;
        let unserved = ties.unserved();
        let (total, rules) = match problem.then? {
            Then::Median => {
                (Serving { point_cost: ServiceCost::new(PairCost::Travel, weight, unserved), ..ties }, rules)
            }
            Then::Cost => (Serving { site_cost, ..ties }, rules),
            Then::Backup => {
                let mut rules = rules;
                rules.standards.push(Arc::new(ties.as_standard()));
                let point_cost = ServiceCost::new(PairCost::Reward, weight, Unserved::Free);
                (Serving { point_cost, response: Response::Count(2), ..ties }, rules)
            }
        };
        Some(Self::of(Goal::Serve(total), rules, weight))
    }

    /// A cover at no cost, and rules, that hold for just the placements that cost `optimum`.
    fn ties(&self, weight: &'a Column, optimum: f64) -> Option<(Serving<'a>, Rules)> {
        let (first, mut rules) = (self.serving()?, self.rules.clone());
        let (service, unserved) = match (first.aggregate, first.point_cost.pair) {
            _ if matches!(first.response, Response::Share(_) | Response::Route(_)) => return None,
            (Aggregate::Exponential(_), _) => return None,
            (Aggregate::Largest, _) => {
                (first.service.within(|point| first.radius_at(point, optimum)), first.unserved())
            }
            (Aggregate::Sum, PairCost::Free) => {
                rules = rules.with_budget(first.site_cost, optimum);
                (first.service.clone(), first.unserved())
            }
            (Aggregate::Sum, PairCost::Reward) => first.service.clone().needing(-optimum),
            (Aggregate::Sum, PairCost::Travel | PairCost::Gradual) => return None,
        };
        let free = Serving::sum(service, ServiceCost::new(PairCost::Free, weight, unserved));
        Some((Serving { response: first.response.clone(), ..free }, rules))
    }
}

impl Serving<'_> {
    /// The radius within which `point` costs at most `cost`. Radii forgive rounding by themselves.
    fn radius_at(&self, point: usize, cost: f64) -> f64 {
        let radius = cost / self.point_cost.at(point, 1.0);
        match radius.is_finite() {
            // A whole radius forgives no whole distance.
            true if self.point_cost.is_whole(&self.service.distances) => radius.floor(),
            // Nor may a large whole cost be forgiven a unit, so the radius gives up what it would forgive beyond that.
            true if forgiven(cost) < FORGIVENESS * cost => {
                unforgiving(radius * (1.0 + forgiven(cost) / cost))
            }
            true => radius,
            false => f64::INFINITY,
        }
    }

    /// The same with nothing forgiven but the rounding of this division.
    pub fn exact_radius(&self, point: usize, cost: f64) -> f64 {
        match cost / self.point_cost.at(point, 1.0) * (1.0 + 4.0 * f64::EPSILON) {
            radius if !radius.is_finite() => f64::INFINITY,
            radius if self.service.distances.are_whole() => radius.floor(),
            radius if radius > 0.0 => unforgiving(radius),
            _ => 0.0,
        }
    }

    /// What this cover asks, as a rule on the sites.
    fn as_standard(&self) -> Standard {
        let service = &self.service;
        let (weight, spare) = match self.unserved() {
            Unserved::UpTo(spare) => {
                ((0..service.point_count).map(|point| service.weight.get(point)).collect(), spare)
            }
            _ => (vec![f64::INFINITY; service.point_count], 0.0),
        };
        Standard::new(service, weight, spare)
    }
}

/// The radius that reaches as far as `distance` once rounding is forgiven.
fn unforgiving(distance: f64) -> f64 {
    let less = distance / (1.0 + TOLERANCE);
    if is_whole(less) { less.next_up() } else { less }
}
