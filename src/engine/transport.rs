//! The best way to divide the demand among given sites, and to supply those from the plants, in exact fractions.
//!
//! `brute` and `ilp` price each choice of sites with it. The search has its own way, and comes here only with
//! numbers that are too far apart for that.

use std::collections::BTreeMap;

use super::rational::{Linear, Rational, exactly, minimise};
use super::{Clock, Run};
use crate::form::{Aggregate, NONE, Near, PLANT_SLACK, Reach, Service, Serving, quota_slack};
use crate::model::{Allocation, Flow, Placement};

/// One way for a point to go.
#[derive(Clone, Copy)]
pub struct Route {
    pub point: u32,
    /// [`NONE`] for going unserved.
    pub site: u32,
    /// [`NONE`] where nothing is supplied.
    pub plant: u32,
    /// Of the whole point.
    pub cost: f64,
    pub levels_missed: usize,
}

impl Route {
    /// This route by way of each plant that may supply its `weight`, where it has the cost of the cheapest.
    pub fn by_plants(self, service: &Service, weight: f64) -> impl Iterator<Item = Self> {
        let supply = service.supply.as_ref().filter(|_| self.site != NONE && weight > 0.0);
        let plants = supply.map_or(&[][..], |supply| &supply.plants[self.site as usize]);
        let supplied = plants.iter().map(move |&(plant, extra)| Self {
            plant,
            cost: self.cost + weight * extra,
            ..self
        });
        supplied.chain(plants.is_empty().then_some(self))
    }
}

/// The routes, each times its share, count for at least `least`, or as little as `slack` less if nothing else will do.
struct Limit<'a> {
    amount: Box<dyn Fn(&Route) -> f64 + 'a>,
    least: f64,
    slack: f64,
}

fn limit<'a>(amount: impl Fn(&Route) -> f64 + 'a, least: f64, slack: f64) -> Limit<'a> {
    Limit { amount: Box::new(amount), least, slack }
}

/// The cost and the placement of `sites` when each point goes whole to the given one, if the plants can supply that.
pub fn whole(
    serving: &Serving,
    sites: &[u32],
    served: &[Near],
    clock: &Clock,
) -> Run<Option<(f64, Placement)>> {
    let cost = serving.assigned_cost(sites, served);
    let placement = Placement::assigning_whole(
        sites.to_vec(),
        served.iter().map(|near| Some(near.row).filter(|&site| site != NONE)),
    );
    if cost.is_finite() { supplied(&serving.service, cost, placement, clock) } else { Ok(None) }
}

/// Adds its best flows to a `placement` of whole points, whose `cost` counts each site's cheapest plant.
pub fn supplied(
    service: &Service,
    cost: f64,
    placement: Placement,
    clock: &Clock,
) -> Run<Option<(f64, Placement)>> {
    if service.supply.as_ref().is_none_or(|supply| supply.plants.items().is_empty()) {
        return Ok(Some((cost, placement)));
    }
    // Each site takes the place of a point.
    let (sites, mut needs) = (&placement.sites, vec![0.0; placement.sites.len()]);
    for part in placement.allocations.listed() {
        needs[sites.partition_point(|&site| site < part.site)] += service.weight.get(part.point as usize);
    }
    let of_site = |(point, &site): (u32, &u32)| {
        Route { point, site, plant: NONE, cost: 0.0, levels_missed: 0 }
            .by_plants(service, needs[point as usize])
    };
    let (routes, weight): (Vec<Route>, _) =
        ((0..).zip(sites).flat_map(of_site).collect(), |route: &Route| needs[route.point as usize]);
    let Some(shares) = cheapest(&routes, sites.len(), plant_limits(service, &weight).collect(), clock)?
    else {
        return Ok(None);
    };
    Ok(Some((
        cost + self::cost(&routes, &shares),
        Placement { flows: flows(&routes, &shares, weight), ..placement },
    )))
}

fn plant_limits<'a>(
    service: &'a Service,
    weight: &'a dyn Fn(&Route) -> f64,
) -> impl Iterator<Item = Limit<'a>> {
    let limited = (0..)
        .zip(service.supply.iter().flat_map(|supply| &supply.capacity))
        .filter(|plant| plant.1.is_finite());
    limited.map(move |(plant, most)| {
        limit(move |route| if route.plant == plant { -weight(route) } else { 0.0 }, -most, PLANT_SLACK * most)
    })
}

fn flows(routes: &[Route], shares: &[f64], weight: impl Fn(&Route) -> f64) -> Vec<Flow> {
    let mut sums = BTreeMap::new();
    for (route, share) in
        routes.iter().zip(shares).filter(|(route, share)| route.plant != NONE && **share > 0.0)
    {
        *sums.entry((route.plant, route.site)).or_insert(0.0) += share * weight(route);
    }
    // Shares of whole weights leave dust on flows that are whole.
    let tidy = |sum: f64| if (sum - sum.round()).abs() <= PLANT_SLACK * sum { sum.round() } else { sum };
    sums.into_iter().map(|((plant, site), sum)| Flow { plant, site, weight: tidy(sum) }).collect()
}

/// The cheapest placement that has these ascending `sites`, and its cost, if they can serve the demand.
pub fn best_split(serving: &Serving, sites: &[u32], clock: &Clock) -> Run<Option<(f64, Placement)>> {
    let (service, mut routes, mut best) = (&serving.service, routes(serving, sites), None);
    while let Some(shares) = shares(service, sites, &routes, clock)? {
        let placement = placement(service, sites, &routes, &shares);
        if serving.aggregate == Aggregate::Sum {
            let opening: f64 = sites.iter().map(|&site| serving.site_cost.get(site as usize)).sum();
            return Ok(Some((opening + cost(&routes, &shares), placement)));
        }
        // Each answer bars its own dearest routes, until there is none. A route counts however small its share.
        let used = routes.iter().zip(&shares).filter(|route| *route.1 > 0.0);
        let dearest = used.map(|route| route.0.cost).fold(0.0, f64::max);
        best = Some((dearest, placement));
        if dearest == 0.0 {
            break;
        }
        routes.retain(|route| route.cost < dearest);
    }
    Ok(best)
}

fn routes(serving: &Serving, sites: &[u32]) -> Vec<Route> {
    let (service, farthest) = (&serving.service, serving.service.farthest(sites));
    let (mut reach, mut routes) = (Reach::of_sites(service), Vec::new());
    let mut add = |point: u32, site: u32, distance: f64| {
        let cost = serving.pair_cost(point as usize, Near { row: site, distance });
        if cost.is_finite() && !Service::passes_by(&farthest, point, distance) {
            let route =
                Route { point, site, plant: NONE, cost, levels_missed: service.levels_missed(distance) };
            routes.extend(route.by_plants(service, service.weight.get(point as usize)));
        }
    };
    for &site in sites {
        reach.of(site).iter().for_each(|near| add(near.row, site, near.distance));
    }
    (0..service.point_count as u32).for_each(|point| add(point, NONE, f64::INFINITY));
    routes
}

pub fn cost(routes: &[Route], shares: &[f64]) -> f64 {
    routes.iter().zip(shares).map(|(route, share)| route.cost * share).sum()
}

pub fn placement(service: &Service, sites: &[u32], routes: &[Route], shares: &[f64]) -> Placement {
    let part = |(&Route { point, site, .. }, &share)| Allocation { point, site, share };
    let used = routes.iter().zip(shares).map(part).filter(|part| part.share > 0.0);
    let (served, unserved): (Vec<_>, Vec<_>) = used.partition(|part| part.site != NONE);
    let unserved = unserved.into_iter().map(|part| (part.point, part.share)).collect();
    let flows = flows(routes, shares, |route| service.weight.get(route.point as usize));
    Placement { unserved, flows, ..Placement::splitting(sites.to_vec(), served) }
}

/// The share of its point that each route carries at the least cost; `None` if the limits cannot be kept.
pub fn shares(service: &Service, sites: &[u32], routes: &[Route], clock: &Clock) -> Run<Option<Vec<f64>>> {
    let weight = |route: &Route| service.weight.get(route.point as usize);
    let mut limits: Vec<Limit> = plant_limits(service, &weight).collect();
    for &site in sites {
        let load = move |route: &Route| {
            if route.site == site { service.load.get(route.point as usize) } else { 0.0 }
        };
        let own = |limits: &Option<Vec<f64>>| limits.as_ref().map(|limits| limits[site as usize]);
        let most = own(&service.capacity).filter(|most| most.is_finite());
        limits.extend(most.map(|most| limit(move |route| -load(route), -most, service.load_slack(most))));
        limits.extend(
            own(&service.min_load)
                .filter(|&least| least > 0.0)
                .map(|least| limit(load, least, service.load_slack(least))),
        );
    }
    limits.extend(quotas(service).map(|(counts, needed)| limit(counts, needed, quota_slack(needed))));
    cheapest(routes, service.point_count, limits, clock)
}

fn cheapest(
    routes: &[Route],
    point_count: usize,
    limits: Vec<Limit>,
    clock: &Clock,
) -> Run<Option<Vec<f64>>> {
    // The variables are the routes, and then what is to spare under each limit. To start with every point takes
    // its cheapest route, which no other choice undercuts, as the dual simplex method requires.
    let mut cheapest: Vec<Option<usize>> = vec![None; point_count];
    for (at, route) in routes.iter().enumerate() {
        let best = &mut cheapest[route.point as usize];
        *best = best.filter(|&best| routes[best].cost <= route.cost).or(Some(at));
    }
    let Some(cheapest) = cheapest.into_iter().collect::<Option<Vec<usize>>>() else { return Ok(None) };
    let sum = |amount: &dyn Fn(&Route) -> f64| {
        let mut sum = Linear::default();
        for (at, route) in routes.iter().enumerate() {
            let first = cheapest[route.point as usize];
            match (amount(route), amount(&routes[first])) {
                (own, _) if at == first && own != 0.0 => sum.constant += exactly(own),
                (own, other) if own != other => _ = sum.terms.insert(at, exactly(own) - exactly(other)),
                _ => {}
            }
        }
        sum
    };
    let whole = Linear { constant: Rational::ONE, ..Linear::default() };
    let mut basic: BTreeMap<usize, Linear> = cheapest.iter().map(|&at| (at, whole.clone())).collect();
    for (at, route) in routes.iter().enumerate() {
        if let Some(rest) =
            basic.get_mut(&cheapest[route.point as usize]).filter(|_| at != cheapest[route.point as usize])
        {
            rest.terms.insert(at, Rational::NEG_ONE);
        }
    }
    for Limit { amount, least, slack } in limits {
        let Linear { constant, terms, .. } = sum(&amount);
        let row = Linear { constant: constant - exactly(least), terms, slack: exactly(slack) };
        basic.insert(routes.len() + basic.len(), row);
    }
    let Some(values) = minimise(sum(&|route| route.cost), basic, clock)? else { return Ok(None) };
    Ok(Some(
        (0..routes.len()).map(|at| values.get(&at).map_or(0.0, |share| share.to_f64().value())).collect(),
    ))
}

/// For each level, and for the weight that must be served: what a whole route counts, and what is needed.
pub fn quotas<'a>(service: &'a Service) -> impl Iterator<Item = (impl Fn(&Route) -> f64 + 'a, f64)> + 'a {
    let levels = service.levels.iter().map(|(_, quota)| (&quota.weight, quota.needed));
    let all = levels.chain([(&*service.weight, service.needed)]).enumerate();
    all.filter(|(_, quota)| quota.1 > 0.0).map(|(level, (weight, needed))| {
        let counts = move |route: &Route| route.site != NONE && route.levels_missed <= level;
        (move |route: &Route| if counts(route) { weight.get(route.point as usize) } else { 0.0 }, needed)
    })
}
