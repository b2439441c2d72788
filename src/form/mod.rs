//! The model turned into numbers. Engines see a [`Form`] and nothing of the space it came from.
//!
//! Every engine minimises a *cost*: the problem's value, negated where the objective maximises.

mod assumptions;
mod cost;
mod distances;
mod equity;
mod flood;
mod futures;
mod groups;
mod lists;
mod lowering;
mod quota;
mod reach;
mod refuel;
mod rules;
mod second;
mod service;
mod serving;
mod standard;
mod step;
mod supply;
pub mod vector;

use std::sync::Arc;

use crate::model::{Aim, Column, Problem, Space};
pub use assumptions::Assumptions;
pub use cost::{PairCost, ServiceCost, Unserved};
pub use distances::{Distances, KeptDistances, NONE, Near, Routing, Scratch, Table};
#[cfg(feature = "gis")]
pub use distances::{Heading, Network, NetworkScratch};
pub use equity::kolm_pollak;
pub use flood::Flood;
pub use futures::{Case, Sums};
pub use groups::Groups;
pub use lists::Lists;
pub use lowering::{Lowering, as_choices, as_sites};
pub use quota::{Quota, quota_slack};
pub use reach::Reach;
pub use refuel::{Journeys, Stop};
pub use rules::{Row, Rules, Spacing};
pub use service::Service;
pub use serving::{Aggregate, Response, Rivalry, Serving, Yield};
pub use standard::Standard;
pub use step::common_step;
pub use supply::{PLANT_SLACK, Supply};

pub enum Goal<'a> {
    Serve(Serving<'a>),
    Sums(Sums<'a>),
    Capture(Groups),
    Contain(Flood),
    Disperse(Arc<Distances>),
}

pub struct Form<'a> {
    pub goal: Goal<'a>,
    /// The choices, and the rows over them.
    pub rules: Rules,
    /// Whether every placement's cost is a whole number.
    pub whole: bool,
    /// Two placements' costs are equal or at least this far apart, but for rounding.
    pub step: f64,
}

pub static ZEROS: Column = Column::Same(0.0);
pub static ONES: Column = Column::Same(1.0);

impl<'a> Form<'a> {
    /// Of a problem without scenarios or periods. `distances` is called only if the problem needs them.
    pub fn new(problem: &'a Problem, distances: impl Fn() -> Arc<Distances>) -> Self {
        debug_assert!(problem.futures.is_none(), "those need a `Lowering`");
        let instance = &*problem.instance;
        let rules = Rules::lower(problem, &distances);
        let goal = match (Serving::lower(problem, &distances), &problem.aim, &instance.space) {
            (Some(serving), ..) => Goal::Serve(serving),
            (_, Aim::Contain, _) => Goal::Contain(Flood::new(instance)),
            (_, Aim::Disperse, _) => Goal::Disperse(distances()),
            (_, Aim::Capture, Space::Grid(grid)) => {
                Goal::Capture(Groups::find(grid, &instance.sites.locations, rules.at_most))
            }
            _ => unreachable!("validation keeps `capture` to grids, and the other objectives serve demand"),
        };
        Self::of(goal, rules, &instance.demand.weight)
    }

    /// `weight` is that of the demand.
    fn of(goal: Goal<'a>, rules: Rules, weight: &Column) -> Self {
        let (whole, step) = match &goal {
            Goal::Capture(_) => (true, 0.0),
            Goal::Serve(serving) => (serving.is_whole(), serving.step()),
            Goal::Sums(sums) => (sums.is_whole(), 0.0),
            Goal::Contain(_) => (weight.is_whole(), step::common_step(weight.values().iter().copied())),
            Goal::Disperse(distances) => (distances.are_whole(), 0.0),
        };
        Self { goal, rules, whole, step: if step.is_finite() { step } else { 0.0 } }
    }

    /// The least cost of at least `bound` that a placement might have, as far as costs near 0 go.
    /// A tolerance relative to the cost allows nothing there, but no cost lies between 0 and its smallest term.
    pub fn attainable(&self, bound: f64) -> f64 {
        let is_above_every_gain = match &self.goal {
            Goal::Contain(flood) => flood.weight.iter().all(|&weight| weight == 0.0 || -weight < bound),
            Goal::Serve(serving) => serving.has_no_gain_above(bound),
            Goal::Sums(sums) => sums.least_cost() >= 0.0,
            Goal::Capture(_) | Goal::Disperse(_) => false,
        };
        if is_above_every_gain { bound.max(0.0) } else { bound }
    }

    pub fn serving(&self) -> Option<&Serving<'a>> {
        if let Goal::Serve(serving) = &self.goal { Some(serving) } else { None }
    }

    /// The same under capacities or least loads, where placements need an assignment.
    pub fn assigned(&self) -> Option<&Serving<'a>> {
        self.serving().filter(|serving| serving.service.capacity.is_some())
    }

    /// The cost of ascending `sites`, rules and capacities aside; infinite if they leave too much unserved.
    pub fn cost(&self, sites: &[u32], scratch: &mut Scratch) -> f64 {
        match &self.goal {
            Goal::Capture(groups) => -f64::from(groups.taken(sites)),
            Goal::Serve(serving) => serving.cost(sites, scratch),
            Goal::Sums(sums) => sums.cost(sites, &sums.unlimited_costs(sites)),
            Goal::Contain(flood) => -flood.saved(sites),
            Goal::Disperse(distances) => -closest_two(distances, sites, scratch),
        }
    }
}

/// The distance between the closest two of ascending `sites`.
pub fn closest_two(distances: &Distances, sites: &[u32], scratch: &mut Scratch) -> f64 {
    let mut around = Vec::new();
    sites.iter().fold(f64::INFINITY, |least, &site| {
        distances.sites_around(site, least, scratch, &mut around);
        let chosen = around.iter().filter(|near| sites.binary_search(&near.row).is_ok());
        chosen.fold(least, |least, near| least.min(near.distance))
    })
}
