//! An objective with its own parameters, so that no problem can hold one that means nothing to it.

use super::number::show;
use super::{Decay, Objective};

/// What a problem seeks.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    Capture,
    Spread {
        /// Whether each distance is multiplied by its point's weight.
        weighted: bool,
        /// The fraction of the weight that the distance is for, if not every point.
        share: Option<f64>,
    },
    Median(Prices),
    MaxCover(Coverage),
    SetCover {
        /// How many chosen sites must reach a point.
        times: usize,
        /// The fraction of the weight to cover, if not every point.
        share: Option<f64>,
    },
    Contain,
    Disperse,
    /// How the pull of a site falls with distance.
    MarketShare(Decay),
    Equity {
        /// Above 0, for each unit of distance.
        aversion: f64,
        /// If not, it follows from the trips to the existing sites.
        is_stated: bool,
    },
    Refuel {
        range: f64,
        /// By what share a route may be longer than the shortest.
        detour: f64,
    },
}

/// What a `median` pays for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// The cost of a unit of weight over a unit of distance.
    pub rate: f64,
    /// The cost of a unit of weight that goes unserved, if any may.
    pub penalty: Option<f64>,
    /// Whether the chosen sites' costs count.
    pub opening_costs: bool,
    /// Whether any site has a cost of `handling`.
    pub handling: bool,
    /// Under `supply`, the cost of a unit of weight over a unit of distance from a plant.
    pub supply_rate: Option<f64>,
}

impl Prices {
    pub const TRAVEL_ALONE: Self =
        Self { rate: 1.0, penalty: None, opening_costs: false, handling: false, supply_rate: None };

    /// Whether the site that serves a point matters beyond its distance.
    pub fn handles(self) -> bool {
        self.handling || self.supply_rate.is_some()
    }
}

/// What a point counts for under `max-cover`.
#[derive(Clone, Debug, PartialEq)]
pub enum Coverage {
    /// Its weight, once this many chosen sites reach it.
    Times(usize),
    /// Its weight, times the factor at the distance of its site.
    Gradual(Decay),
    /// Its weight, times the chance that a chosen site in reach is free, when each is out with this chance.
    Busy(f64),
}

impl Aim {
    /// With every parameter at its default.
    pub fn plain(objective: Objective) -> Self {
        match objective {
            Objective::Capture => Self::Capture,
            Objective::Spread => Self::Spread { weighted: false, share: None },
            Objective::Median => Self::Median(Prices::TRAVEL_ALONE),
            Objective::MaxCover => Self::MaxCover(Coverage::Times(1)),
            Objective::SetCover => Self::SetCover { times: 1, share: None },
            Objective::Contain => Self::Contain,
            Objective::Disperse => Self::Disperse,
            Objective::MarketShare => Self::MarketShare(Decay::Power(0.0)),
            Objective::Equity => Self::Equity { aversion: 1.0, is_stated: true },
            Objective::Refuel => Self::Refuel { range: 0.0, detour: 0.0 },
        }
    }

    pub fn objective(&self) -> Objective {
        match self {
            Self::Capture => Objective::Capture,
            Self::Spread { .. } => Objective::Spread,
            Self::Median(_) => Objective::Median,
            Self::MaxCover(_) => Objective::MaxCover,
            Self::SetCover { .. } => Objective::SetCover,
            Self::Contain => Objective::Contain,
            Self::Disperse => Objective::Disperse,
            Self::MarketShare(_) => Objective::MarketShare,
            Self::Equity { .. } => Objective::Equity,
            Self::Refuel { .. } => Objective::Refuel,
        }
    }

    /// How many chosen sites must reach a point to serve it.
    pub fn times(&self) -> usize {
        match *self {
            Self::MaxCover(Coverage::Times(times)) | Self::SetCover { times, .. } => times,
            _ => 1,
        }
    }

    /// The fraction of the weight that must be served, where that takes the place of serving all.
    pub fn share(&self) -> Option<f64> {
        if let Self::SetCover { share, .. } | Self::Spread { share, .. } = *self { share } else { None }
    }

    /// The chance that a site is out.
    pub fn busy(&self) -> Option<f64> {
        if let Self::MaxCover(Coverage::Busy(chance)) = *self { Some(chance) } else { None }
    }

    pub fn prices(&self) -> Option<Prices> {
        if let Self::Median(prices) = *self { Some(prices) } else { None }
    }

    pub fn decay(&self) -> Option<&Decay> {
        match self {
            Self::MaxCover(Coverage::Gradual(decay)) | Self::MarketShare(decay) => Some(decay),
            _ => None,
        }
    }

    /// What the decay leaves at a finite distance; 1 without one.
    pub fn factor(&self, distance: f64) -> f64 {
        self.decay().map_or(1.0, |decay| decay.factor(distance))
    }

    /// Whether a point goes unserved sooner than travel so far, when it may choose.
    pub fn is_too_far(&self, distance: f64) -> bool {
        match self.prices() {
            Some(Prices { rate, penalty: Some(penalty), .. }) => rate * distance > penalty,
            _ => self.factor(distance) <= 0.0,
        }
    }

    /// Whether a placement that leaves a demand point unserved is no placement.
    pub fn must_serve_all(&self) -> bool {
        matches!(
            self,
            Self::Spread { share: None, .. }
                | Self::Equity { .. }
                | Self::Median(Prices { penalty: None, .. })
                | Self::SetCover { share: None, .. }
        )
    }

    /// Whether the value depends on the weights of the demand.
    pub fn counts_weights(&self) -> bool {
        !matches!(
            self,
            Self::Spread { weighted: false, share: None }
                | Self::SetCover { share: None, .. }
                | Self::Capture
                | Self::Disperse
        )
    }

    /// Whether the value charges for the chosen sites, so that their number needs no limit.
    pub fn counts_site_costs(&self) -> bool {
        matches!(self, Self::SetCover { .. } | Self::Median(Prices { opening_costs: true, .. }))
    }

    /// What the value measures, where the parameters make that other than the objective's own caption.
    pub fn caption(&self) -> Option<&'static str> {
        match self {
            Self::Spread { weighted: true, .. } => Some("largest weight × distance"),
            Self::Spread { share: Some(_), .. } => Some("distance that holds the share"),
            Self::MaxCover(Coverage::Busy(_)) => Some("expected weight covered"),
            Self::Median(prices) if *prices != Prices::TRAVEL_ALONE => Some("total cost"),
            Self::MaxCover(Coverage::Gradual(_)) => Some("weight covered, after decay"),
            _ => None,
        }
    }

    /// The parameters that are not at their defaults, in words. A decay is left to its own line.
    pub fn options(&self) -> impl Iterator<Item = String> {
        let Prices { rate, penalty, opening_costs, handling, supply_rate } =
            self.prices().unwrap_or(Prices::TRAVEL_ALONE);
        let options = [
            matches!(self, Self::Spread { weighted: true, .. }).then(|| "weighted".to_owned()),
            opening_costs.then(|| "with opening costs".to_owned()),
            (self.times() > 1).then(|| format!("covering {} times", self.times())),
            self.share().map(|share| format!("for a share of {}", show(share))),
            (rate != 1.0).then(|| format!("at a rate of {}", show(rate))),
            penalty.map(|penalty| format!("with a penalty of {}", show(penalty))),
            handling.then(|| "with handling costs".to_owned()),
            supply_rate.map(|rate| format!("supplied at a rate of {}", show(rate))),
            self.busy().map(|chance| format!("with sites busy by a chance of {}", show(chance))),
            match *self {
                Self::Equity { aversion, is_stated } => {
                    let source = if is_stated { "" } else { " from today's trips" };
                    Some(format!("with an aversion of {}{source}", show(aversion)))
                }
                Self::Refuel { range, detour } => {
                    Some(format!("on a range of {} and a detour of {}", show(range), show(detour)))
                }
                _ => None,
            },
        ];
        options.into_iter().flatten()
    }
}
