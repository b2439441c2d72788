//! The one form of the objectives in which sites serve demand: clients, each with its servers and its response to
//! those that are chosen, and an aggregate of what they pay. Each such objective is lowered here.

use std::sync::Arc;

use super::step::{common_step, step_of_sum};
use super::{
    Distances, Journeys, NONE, Near, ONES, PairCost, Reach, Scratch, Service, ServiceCost, Unserved, ZEROS,
    kolm_pollak,
};
use crate::model::number::rank;
use crate::model::{Aim, Column, Coverage, Decay, Problem};

#[derive(Clone)]
pub struct Serving<'a> {
    /// The clients, and the servers of each.
    pub service: Service<'a>,
    /// What choosing each site adds.
    pub site_cost: &'a Column,
    /// What a client pays for a server, or for having none.
    pub point_cost: ServiceCost<'a>,
    pub response: Response<'a>,
    pub aggregate: Aggregate,
}

/// What a client makes of its servers that are chosen.
#[derive(Clone)]
pub enum Response<'a> {
    /// It takes the cheapest or, under limits on loads, the one that it is assigned to.
    Cheapest,
    /// It is served once this many are chosen, which is at least 2.
    Count(usize),
    /// It yields a share of its weight that is concave in their pull.
    Share(Rivalry<'a>),
    /// It is a trip, which counts if they let it be driven.
    Route(Arc<Journeys>),
}

/// How what the clients pay becomes one cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    Sum,
    /// Here sites cost nothing, and every client must be served, even one that pays nothing. Under a limit on the
    /// weight that goes unserved, the dearest clients are the ones left out.
    Largest,
    /// The Kolm-Pollak distance, at this aversion.
    Exponential(f64),
}

/// The share of its weight that a client yields to a pull.
#[derive(Clone, Copy, PartialEq)]
pub enum Yield {
    /// A / (A + R), with the pull A of the chosen sites and R of the rivals.
    Huff,
    /// Daskin's 1 − q^A, where each site has a pull of 1, and is out with this chance q.
    Busy(f64),
}

impl Yield {
    /// What a pull of `ours` wins against one of `theirs`.
    #[inline]
    pub fn share(self, ours: f64, theirs: f64) -> f64 {
        match self {
            _ if ours <= 0.0 => 0.0,
            Self::Huff => ours / (ours + theirs),
            // Here a power would lose the digits that tell it from 1.
            Self::Busy(chance) if chance > 0.99 => -(ours * chance.ln()).exp_m1(),
            Self::Busy(chance) => 1.0 - chance.powi(ours as i32),
        }
    }

    /// What it leaves.
    #[inline]
    pub fn rest(self, ours: f64, theirs: f64) -> f64 {
        match self {
            _ if ours <= 0.0 => 1.0,
            Self::Huff => theirs / (ours + theirs),
            Self::Busy(chance) => chance.powi(ours as i32),
        }
    }
}

#[derive(Clone)]
pub struct Rivalry<'a> {
    pub curve: Yield,
    attraction: &'a Column,
    decay: Option<&'a Decay>,
    /// By client, the pull of all rivals. It may be 0, and then any pull wins the whole client.
    pub rivals: Vec<f64>,
}

impl<'a> Rivalry<'a> {
    fn new(problem: &'a Problem, decay: &'a Decay) -> Self {
        let instance = &problem.instance;
        let mut rivals = vec![0.0; instance.demand.len()];
        if instance.rivals.len() > 0 {
            let service = Service::of_rivals(problem);
            let mut reach = Reach::of_sites(&service);
            for rival in 0..instance.rivals.len() {
                let attraction = instance.rivals.attraction.get(rival);
                for near in reach.of(rival as u32) {
                    rivals[near.row as usize] += attraction * decay.factor(near.distance);
                }
            }
        }
        Self { curve: Yield::Huff, attraction: &instance.sites.attraction, decay: Some(decay), rivals }
    }

    #[inline]
    pub fn pull(&self, site: u32, distance: f64) -> f64 {
        self.attraction.get(site as usize) * self.decay.map_or(1.0, |decay| decay.factor(distance))
    }
}

impl Response<'_> {
    pub fn of_count(times: usize) -> Self {
        if times > 1 { Self::Count(times) } else { Self::Cheapest }
    }
}

impl<'a> Serving<'a> {
    /// `None` for an objective that has a form of its own.
    pub fn lower(problem: &'a Problem, distances: impl FnOnce() -> Arc<Distances>) -> Option<Self> {
        let (weight, cost) = (&problem.instance.demand.weight, &problem.instance.sites.cost);
        let service = || Service::new(problem, distances());
        let needing = |service: Service<'a>| match problem.aim.share() {
            Some(share) => service.needing(share * problem.instance.demand.total_weight()),
            None => (service, Unserved::Forbidden),
        };
        let reward = ServiceCost::new(PairCost::Reward, weight, Unserved::Free);
        let mut serving = match &problem.aim {
            Aim::Spread { weighted, .. } => {
                let (service, unserved) = needing(service());
                let mut largest = Self::largest(service, if *weighted { weight } else { &ONES });
                largest.point_cost.unserved = unserved;
                largest
            }
            &Aim::Equity { aversion, .. } => {
                Self { aggregate: Aggregate::Exponential(aversion), ..Self::largest(service(), weight) }
            }
            &Aim::Refuel { range, detour } => {
                let service = service();
                let journeys = service.distances.journeys(&problem.instance, range, detour);
                Self { response: Response::Route(journeys), ..Self::sum(service, reward) }
            }
            &Aim::MaxCover(Coverage::Busy(chance)) => {
                let rivals = vec![0.0; problem.instance.demand.len()];
                let units = Rivalry { curve: Yield::Busy(chance), attraction: &ONES, decay: None, rivals };
                Self { response: Response::Share(units), ..Self::sum(service(), reward) }
            }
            Aim::Median(prices) => {
                let unserved = prices.penalty.map_or(Unserved::Forbidden, Unserved::Penalty);
                Self::sum(service(), ServiceCost::travel(weight, prices.rate, unserved, problem.assigns()))
            }
            Aim::MaxCover(Coverage::Gradual(decay)) => {
                Self::sum(service(), ServiceCost::gradual(weight, decay))
            }
            &Aim::MaxCover(Coverage::Times(times)) => {
                Self { response: Response::of_count(times), ..Self::sum(service(), reward) }
            }
            &Aim::SetCover { times, .. } => {
                let (service, unserved) = needing(service());
                let free = ServiceCost::new(PairCost::Free, weight, unserved);
                Self { response: Response::of_count(times), ..Self::sum(service, free) }
            }
            Aim::MarketShare(decay) => Self {
                response: Response::Share(Rivalry::new(problem, decay)),
                ..Self::sum(service(), reward)
            },
            Aim::Capture | Aim::Contain | Aim::Disperse => return None,
        };
        if problem.aim.counts_site_costs() {
            serving.site_cost = cost;
        }
        Some(serving)
    }

    /// The sum of what each client pays its cheapest server.
    pub fn sum(service: Service<'a>, point_cost: ServiceCost<'a>) -> Self {
        Self {
            service,
            site_cost: &ZEROS,
            point_cost,
            response: Response::Cheapest,
            aggregate: Aggregate::Sum,
        }
    }

    /// The largest distance, each times its client's `factor`.
    pub fn largest(service: Service<'a>, factor: &'a Column) -> Self {
        let travel = ServiceCost::new(PairCost::Travel, factor, Unserved::Forbidden);
        Self { aggregate: Aggregate::Largest, ..Self::sum(service, travel) }
    }

    pub fn unserved(&self) -> Unserved {
        self.point_cost.unserved
    }

    /// How many chosen sites must reach a client to serve it.
    pub fn times(&self) -> usize {
        if let Response::Count(times) = self.response { times } else { 1 }
    }

    /// Whether no placement may leave any of `point` unserved.
    pub fn must_serve(&self, point: usize) -> bool {
        match self.unserved() {
            Unserved::Forbidden => true,
            Unserved::Free | Unserved::Penalty(_) => false,
            Unserved::UpTo(spare) => !self.service.split && self.service.weight.get(point) > spare,
        }
    }

    /// The weight of the points that some placement may leave unserved.
    pub fn optional_weight(&self) -> f64 {
        let optional = (0..self.service.point_count).filter(|&point| !self.must_serve(point));
        optional.map(|point| self.service.weight.get(point)).sum()
    }

    /// No placement costs less than this.
    pub fn least_cost(&self) -> f64 {
        (0..self.service.point_count).map(|point| self.point_cost.least(point)).sum::<f64>() + 0.0
    }

    /// Whether each point that lowers the cost at all lowers it past `bound`.
    pub fn has_no_gain_above(&self, bound: f64) -> bool {
        let (is_past, mut reach) = (|cost: f64| cost >= 0.0 || cost < bound, Reach::of_sites(&self.service));
        let is_past_from = |site: u32| {
            reach.of(site).iter().all(|near| is_past(self.point_cost.at(near.row as usize, near.distance)))
        };
        (0..self.service.point_count).all(|point| is_past(self.point_cost.least(point)))
            && match self.point_cost.pair {
                // A part of a point gains any amount, however small.
                PairCost::Reward | PairCost::Gradual if self.is_continuous() => false,
                PairCost::Gradual => (0..self.service.site_count as u32).all(is_past_from),
                PairCost::Reward | PairCost::Travel | PairCost::Free => true,
            }
    }

    /// Whether the cost depends on shares of points, which come in no steps.
    fn is_continuous(&self) -> bool {
        let sums_parts = self.aggregate == Aggregate::Sum && self.point_cost.pair != PairCost::Free;
        (self.service.split && sums_parts)
            || matches!(self.response, Response::Share(_))
            || matches!(self.aggregate, Aggregate::Exponential(_))
    }

    pub fn is_whole(&self) -> bool {
        !self.is_continuous()
            && self.point_cost.is_whole(&self.service.distances)
            && self.site_cost.is_whole()
            && self.service.supply.as_ref().is_none_or(|supply| supply.is_whole())
    }

    /// A step of which every sum is a multiple; 0 if there is none, and infinite if all are 0.
    pub fn step(&self) -> f64 {
        if self.is_continuous() || self.aggregate == Aggregate::Largest {
            return 0.0;
        }
        let of_sites = common_step(self.site_cost.values().iter().copied());
        let of_supply = self.service.supply.as_ref().map_or(f64::INFINITY, |supply| supply.step());
        [of_sites, of_supply].into_iter().fold(self.point_cost.step(&self.service.distances), step_of_sum)
    }

    /// What `point` adds when it goes to the site `near`, whose cheapest plant supplies it.
    #[inline]
    pub fn pair_cost(&self, point: usize, near: Near) -> f64 {
        self.point_cost.at(point, near.distance) + self.service.handling(point, near.row)
    }

    /// The cost of `sites` when each point goes to the given one, or to none. No plant's capacity counts.
    pub fn assigned_cost(&self, sites: &[u32], served: &[Near]) -> f64 {
        let handling = served.iter().enumerate().map(|(point, near)| self.service.handling(point, near.row));
        self.cost_at(sites, served) + handling.sum::<f64>()
    }

    /// The same by the distances alone.
    fn cost_at(&self, sites: &[u32], served: &[Near]) -> f64 {
        let costs = served.iter().enumerate().map(|(point, near)| self.point_cost.at(point, near.distance));
        if let Unserved::UpTo(spare) = self.unserved() {
            let missed = (0..served.len()).filter(|&point| served[point].distance.is_infinite());
            if missed.map(|point| self.service.weight.get(point)).sum::<f64>() > spare {
                return f64::INFINITY;
            }
        }
        match self.aggregate {
            Aggregate::Largest => costs.fold(0.0, f64::max),
            Aggregate::Exponential(_) if served.iter().any(|near| near.distance.is_infinite()) => {
                f64::INFINITY
            }
            Aggregate::Exponential(aversion) => kolm_pollak(
                aversion,
                served
                    .iter()
                    .enumerate()
                    .map(|(point, near)| (self.service.weight.get(point), near.distance)),
            ),
            Aggregate::Sum => {
                costs.sum::<f64>()
                    + 0.0
                    + sites.iter().map(|&site| self.site_cost.get(site as usize)).sum::<f64>()
            }
        }
    }

    /// Leaves unserved the farthest points, for as long as they have no more than the `spare` weight.
    fn leave_farthest(&self, served: &mut [Near], spare: f64) {
        let (mut points, mut missed): (Vec<usize>, _) = ((0..served.len()).collect(), 0.0);
        points.sort_by_cached_key(|&point| rank(-served[point].distance));
        for point in points {
            missed += self.service.weight.get(point);
            if missed > spare {
                break;
            }
            served[point].distance = f64::INFINITY;
        }
    }

    /// The problem of serving each point within its radius, at no cost.
    pub fn cover_within(&self, radius: impl Fn(usize) -> f64) -> Self {
        Self::sum(self.service.within(radius), ServiceCost::new(PairCost::Free, &ZEROS, self.unserved()))
    }

    /// The cost of `sites` when no load is limited, and handling and supply are free.
    pub fn cost(&self, sites: &[u32], scratch: &mut Scratch) -> f64 {
        let mut served = Vec::new();
        let mut by_point = |of_pair: &dyn Fn(u32, f64) -> f64| {
            let (mut sums, mut found) = (vec![0.0; self.service.point_count], Vec::new());
            for &site in sites {
                self.service.points_near(site, f64::INFINITY, scratch, &mut found);
                found.iter().for_each(|near| sums[near.row as usize] += of_pair(site, near.distance));
            }
            sums.into_iter()
        };
        match &self.response {
            Response::Share(rivalry) => {
                let pulls = by_point(&|site, distance| rivalry.pull(site, distance)).zip(&rivalry.rivals);
                let won = |(point, (ours, &theirs))| {
                    self.service.weight.get(point) * rivalry.curve.share(ours, theirs)
                };
                return 0.0 - pulls.enumerate().map(won).sum::<f64>();
            }
            &Response::Count(times) => {
                let distance = |count| if count >= times as f64 { 0.0 } else { f64::INFINITY };
                served
                    .extend(by_point(&|_, _| 1.0).map(|count| Near { row: NONE, distance: distance(count) }));
            }
            Response::Route(journeys) => {
                let driven = journeys.driven(sites);
                let distance = |journey: &u32| if driven[*journey as usize] { 0.0 } else { f64::INFINITY };
                served.extend(
                    journeys.of_trip.iter().map(|journey| Near { row: NONE, distance: distance(journey) }),
                );
            }
            Response::Cheapest => self.service.nearest(sites, scratch, &mut served),
        }
        if let (Aggregate::Largest, Unserved::UpTo(spare)) = (self.aggregate, self.unserved()) {
            self.leave_farthest(&mut served, spare);
        }
        if let Unserved::Penalty(_) = self.unserved() {
            for (point, near) in served.iter_mut().enumerate() {
                if self.point_cost.at(point, near.distance) > self.point_cost.of_unserved(point) {
                    near.distance = f64::INFINITY;
                }
            }
        }
        self.cost_at(sites, &served)
    }
}
