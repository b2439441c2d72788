//! What serving demand costs. Engines ask here, and assume nothing about the formula.

use super::Distances;
use super::equity::Steep;
use super::step::{common_step, step_of_sum};
use super::vector::lesser;
use crate::model::number::{TOLERANCE, is_whole};
use crate::model::{Column, Decay};

/// Dividing a cost by a factor rounds, so a reach is widened by this share to keep every pair of that cost.
const DIVISION_MARGIN: f64 = 1e-12;

/// What serving a point adds to the cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairCost {
    /// Its factor times the rate times the distance.
    Travel,
    /// Minus its factor, at any distance in reach.
    Reward,
    /// Minus its factor times the decay at that distance.
    Gradual,
    /// Nothing.
    Free,
}

/// What becomes of a demand point that no site serves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unserved {
    /// There may be none.
    Forbidden,
    /// It costs nothing, and earns no reward.
    Free,
    /// It costs nothing, but the weights of such points may sum to at most this.
    UpTo(f64),
    /// It costs its factor times this.
    Penalty(f64),
}

/// The cost of serving a point never falls with distance.
#[derive(Clone, Copy)]
pub struct ServiceCost<'a> {
    pub pair: PairCost,
    pub unserved: Unserved,
    factor: &'a Column,
    rate: f64,
    decay: Option<&'a Decay>,
    /// The most that a unit of factor pays: the penalty where points choose for themselves, else infinity.
    cap: f64,
    /// In the proxy of `equity`, what takes the place of the distance.
    steep: Option<Steep>,
}

impl<'a> ServiceCost<'a> {
    pub fn new(pair: PairCost, factor: &'a Column, unserved: Unserved) -> Self {
        Self { pair, unserved, factor, rate: 1.0, decay: None, cap: f64::INFINITY, steep: None }
    }

    /// A point that is not `assigned` pays a penalty sooner than a dearer trip.
    pub fn travel(factor: &'a Column, rate: f64, unserved: Unserved, assigned: bool) -> Self {
        let cap = match unserved {
            Unserved::Penalty(penalty) if !assigned => penalty,
            _ => f64::INFINITY,
        };
        Self { rate, cap, ..Self::new(PairCost::Travel, factor, unserved) }
    }

    pub fn gradual(factor: &'a Column, decay: &'a Decay) -> Self {
        Self { decay: Some(decay), ..Self::new(PairCost::Gradual, factor, Unserved::Free) }
    }

    pub(super) fn steep(self, steep: Steep) -> Self {
        Self { steep: Some(steep), ..self }
    }

    /// What `point` adds when it is served from `distance` away or, if that is infinite, not at all.
    #[inline]
    pub fn at(&self, point: usize, distance: f64) -> f64 {
        match self.pair {
            _ if distance == f64::INFINITY => self.of_unserved(point),
            PairCost::Travel => match &self.steep {
                None => self.factor.get(point) * lesser(self.rate * distance, self.cap),
                Some(steep) => lesser(self.factor.get(point) * steep.at(distance), steep.most),
            },
            PairCost::Reward => -self.factor.get(point),
            PairCost::Gradual => {
                -self.factor.get(point) * self.decay.map_or(1.0, |decay| decay.factor(distance))
            }
            PairCost::Free => 0.0,
        }
    }

    #[inline]
    pub fn of_unserved(&self, point: usize) -> f64 {
        match self.unserved {
            Unserved::Forbidden => f64::INFINITY,
            Unserved::Free | Unserved::UpTo(_) => 0.0,
            Unserved::Penalty(penalty) => self.factor.get(point) * penalty,
        }
    }

    /// The least that `point` can add.
    pub fn least(&self, point: usize) -> f64 {
        self.at(point, 0.0)
    }

    /// A distance beyond which serving `point` costs more than `cost`.
    pub fn reach(&self, point: usize, cost: f64) -> f64 {
        let factor = self.factor.get(point);
        if let Some(steep) = self.steep {
            let is_reached = factor > 0.0 && cost < steep.most;
            return if is_reached {
                steep.distance(cost / factor * (1.0 + DIVISION_MARGIN)) * (1.0 + TOLERANCE)
            } else {
                f64::INFINITY
            };
        }
        match (self.pair, self.decay) {
            (PairCost::Travel, _) if factor * self.rate > 0.0 && cost < factor * self.cap => {
                cost / (factor * self.rate) * (1.0 + DIVISION_MARGIN)
            }
            (PairCost::Gradual, Some(decay)) if factor > 0.0 && cost < 0.0 => {
                last_distance_with(decay, -cost / factor * (1.0 - DIVISION_MARGIN)) * (1.0 + 2.0 * TOLERANCE)
            }
            (PairCost::Travel | PairCost::Reward | PairCost::Gradual | PairCost::Free, _) => f64::INFINITY,
        }
    }

    pub fn is_whole(&self, distances: &Distances) -> bool {
        let of_pairs = match self.pair {
            PairCost::Travel if self.steep.is_some() => false,
            PairCost::Travel => distances.are_whole() && self.factor.is_whole() && is_whole(self.rate),
            PairCost::Reward => self.factor.is_whole(),
            PairCost::Gradual => false,
            PairCost::Free => true,
        };
        of_pairs && !matches!(self.unserved, Unserved::Penalty(penalty) if !is_whole(penalty))
    }

    /// A step of which every point's cost is a multiple; 0 if there is none, and infinite if all are 0.
    pub fn step(&self, distances: &Distances) -> f64 {
        let of_units = match (self.pair, self.decay) {
            (PairCost::Travel, _) if self.steep.is_some() => 0.0,
            (PairCost::Travel, _) => {
                // Infinity times 0 is no number, and then no step is promised.
                let of_trips = (self.rate * distances.grain()).max(0.0);
                match self.unserved {
                    Unserved::Penalty(penalty) => step_of_sum(of_trips, common_step([penalty])),
                    Unserved::Forbidden | Unserved::Free | Unserved::UpTo(_) => of_trips,
                }
            }
            (PairCost::Reward, _) => 1.0,
            (PairCost::Gradual, Some(Decay::Steps(steps))) => common_step(steps.iter().map(|step| step.1)),
            (PairCost::Gradual, _) => 0.0,
            (PairCost::Free, _) => return f64::INFINITY,
        };
        (common_step(self.factor.values().iter().copied()) * of_units).max(0.0)
    }
}

/// A distance beyond which `decay` is below `factor`, which is above 0.
fn last_distance_with(decay: &Decay, factor: f64) -> f64 {
    match decay {
        _ if factor > decay.factor(0.0) => 0.0,
        Decay::Linear(end) => end * (1.0 - factor + DIVISION_MARGIN),
        Decay::Exponential(0.0) | Decay::Power(0.0) => f64::INFINITY,
        Decay::Exponential(rate) => (DIVISION_MARGIN - factor.ln()) / rate,
        Decay::Power(exponent) => factor.powf(-1.0 / exponent),
        Decay::Steps(steps) => steps.iter().rfind(|step| step.1 >= factor).map_or(0.0, |step| step.0),
    }
}
