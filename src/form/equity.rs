//! `equity`. The Kolm-Pollak distance rises with Σ w (e^(κd) − 1), so its best plan is that of a `median` in which a
//! trip costs so much (Horton and others 2024). That *proxy* is scaled to a distance, and no cost in it overflows.

use super::{Aggregate, Form, Goal, Reach, Scratch, Serving, ZEROS};
use crate::model::{Allocations, Placement};

/// Below this exponent, a sum of powers times weights is finite.
const SAFE_EXPONENT: f64 = 600.0;
/// In the proxy, no point pays more than this many times what the plan to beat does. A part of a point may be tiny.
const MOST_OF_WHOLE: f64 = 4.0;
const MOST_OF_PART: f64 = 1e20;

/// The Kolm-Pollak distance of weights and their distances; 0 without any weight.
pub fn kolm_pollak(aversion: f64, trips: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let trips = trips.filter(|trip| trip.0 > 0.0);
    let (total, longest) =
        trips.clone().fold((0.0, 0.0_f64), |sum, trip| (sum.0 + trip.0, sum.1.max(trip.1)));
    let mean = |power: &dyn Fn(f64) -> f64| {
        trips.clone().map(|(weight, distance)| weight * power(distance)).sum::<f64>() / total
    };
    match aversion * longest {
        0.0 | f64::INFINITY => longest,
        ..SAFE_EXPONENT => mean(&|distance| (aversion * distance).exp_m1()).ln_1p() / aversion,
        _ => longest + mean(&|distance| (aversion * (distance - longest)).exp()).ln() / aversion,
    }
}

/// What a unit of weight pays in the proxy: e^(κd) − 1, scaled so that a trip as long as `scale` costs its length.
#[derive(Clone, Copy)]
pub struct Steep {
    aversion: f64,
    scale: f64,
    /// e^(κ scale) − 1, unless that is too large to be of use.
    at_scale: Option<f64>,
    /// The most that a point pays.
    pub most: f64,
}

impl Steep {
    #[inline]
    pub fn at(&self, distance: f64) -> f64 {
        let ratio = match self.at_scale {
            Some(at_scale) => (self.aversion * distance).exp_m1() / at_scale,
            None => (self.aversion * (distance - self.scale)).exp(),
        };
        (self.scale * ratio).min(f64::MAX)
    }

    /// The distance at which a unit of weight pays `cost`.
    pub fn distance(&self, cost: f64) -> f64 {
        match self.at_scale {
            Some(at_scale) => (cost / self.scale * at_scale).ln_1p() / self.aversion,
            None => (self.scale + (cost / self.scale).max(f64::MIN_POSITIVE).ln() / self.aversion).max(0.0),
        }
    }
}

impl<'a> Form<'a> {
    /// The serving and its aversion, if the goal is `equity`.
    pub fn equity(&self) -> Option<(&Serving<'a>, f64)> {
        let serving = self.serving()?;
        if let Aggregate::Exponential(aversion) = serving.aggregate {
            Some((serving, aversion))
        } else {
            None
        }
    }

    /// The same placements, under another goal.
    pub fn serving_instead(&self, serving: Serving<'a>) -> Self {
        Self::of(Goal::Serve(serving), self.rules.clone(), &ZEROS)
    }
}

impl Serving<'_> {
    /// The proxy for plans that do no worse than the Kolm-Pollak distance `scale`, which is above 0.
    pub fn proxy(&self, aversion: f64, scale: f64) -> (Self, Steep) {
        let at_scale = (aversion * scale < SAFE_EXPONENT / 2.0).then(|| (aversion * scale).exp_m1());
        let most = self.service.total_weight()
            * scale
            * if self.service.split { MOST_OF_PART } else { MOST_OF_WHOLE };
        let steep = Steep { aversion, scale, at_scale, most };
        (Self { point_cost: self.point_cost.steep(steep), aggregate: Aggregate::Sum, ..self.clone() }, steep)
    }

    /// The Kolm-Pollak distance of a placement that serves everyone.
    pub fn inequity(&self, aversion: f64, placement: &Placement) -> f64 {
        if placement.allocations == Allocations::Nearest {
            return self.cost(&placement.sites, &mut Scratch::default());
        }
        let (listed, mut reach, mut trips) =
            (placement.allocations.listed(), Reach::of_sites(&self.service), Vec::new());
        for &site in &placement.sites {
            for near in reach.of(site) {
                let part = listed.binary_search_by_key(&(near.row, site), |part| (part.point, part.site));
                trips.extend(part.map(|at| {
                    (listed[at].share * self.service.weight.get(near.row as usize), near.distance)
                }));
            }
        }
        kolm_pollak(aversion, trips.into_iter())
    }
}
