//! The best split of demand among given sites, as a linear program. With a limit on the weight unserved it is no
//! network flow, so the simplex solves it. Its bound is recomputed from the duals, and its shares are checked.
//! What floating point cannot settle is solved in exact fractions.

use super::bins::{Bins, Pair};
use crate::engine::search::simplex::{Ending, Entry, Row, Simplex};
use crate::engine::search::tolerance::ROUNDING;
use crate::engine::transport::{self, Route};
use crate::engine::{Incumbent, Run};
use crate::form::{Lists, NONE, PLANT_SLACK, quota_slack};
use crate::model::number::TOLERANCE;

/// What a whole point comes to in the program, so that the simplex's tolerance is well within ours.
const WHOLE: f64 = 256.0;
/// A smaller share is the simplex's rounding.
const LEAST_SHARE: f64 = 1e-11;
/// The share by which costs are perturbed at first.
const PERTURBATION: f64 = 1e-7;
const PIVOTS_PER_POLL: usize = 500;
/// A solve that takes more pivots than this for each row is going in circles.
const MOST_PIVOTS_PER_ROW: usize = 50;
/// With more routes than this, exact fractions are too slow for sites that the tree has not yet settled on.
const MOST_EXACT_ROUTES: usize = 2_000;

/// Offers the best placement on ascending `sites`, and returns a bound on all of them. If they are a leaf of the
/// tree, that bound prunes it.
pub fn offer(
    bins: &Bins,
    sites: &[u32],
    multipliers: &[f64],
    is_leaf: bool,
    incumbent: &Incumbent,
) -> Run<f64> {
    let (routes, opening) = (routes(bins, sites), bins.opening_cost(sites));
    let offer = |shares: &[f64]| {
        let cost = opening + transport::cost(&routes, shares);
        incumbent.offer(cost, || transport::placement(bins.service, sites, &routes, shares));
        cost
    };
    let (bound, shares) = by_simplex(bins, sites, &routes, &multipliers[..bins.loads.len()], incumbent)?;
    let may_be_exact = is_leaf || routes.len() <= MOST_EXACT_ROUTES;
    // Far from its bound, a cost may owe more to rounding than to the shares.
    let is_sure = |shares: &Vec<f64>| {
        let cost = opening + transport::cost(&routes, shares);
        (cost - bound).abs() <= TOLERANCE / 2.0 * cost.abs()
    };
    if let Some(shares) = shares.filter(|shares| !may_be_exact || is_sure(shares)) {
        offer(&shares);
    }
    if incumbent.prunes(bound) || !may_be_exact {
        return Ok(bound);
    }
    let shares = transport::shares(bins.service, sites, &routes, &incumbent.clock)?;
    Ok(shares.map_or(f64::INFINITY, |shares| offer(&shares)))
}

/// Bin by bin.
fn routes(bins: &Bins, sites: &[u32]) -> Vec<Route> {
    let (service, farthest, mut routes) = (bins.service, bins.farthest(sites), Vec::new());
    for &bin in sites.iter().chain([&bins.sink()]) {
        let (site, sizes) = (if bin == bins.sink() { NONE } else { bin }, bins.sizes(bin));
        let has_room = bins.capacities[bin as usize] > 0.0;
        let usable =
            bins.pairs_within(bin, &farthest).filter(|pair| has_room || sizes[pair.point as usize] == 0.0);
        for &Pair { point, price, cost } in usable {
            let route = Route { point, site, plant: NONE, cost, levels_missed: bins.levels.missed(price) };
            routes.extend(route.by_plants(service, service.weight.get(point as usize)));
        }
    }
    routes
}

/// A bound, and unless that prunes, the share of each route if the simplex finds any that keep the limits.
fn by_simplex(
    bins: &Bins,
    sites: &[u32],
    routes: &[Route],
    multipliers: &[f64],
    incumbent: &Incumbent,
) -> Run<(f64, Option<Vec<f64>>)> {
    let (mut rows, mut first) = (Vec::new(), 0);
    for (&bin, site) in sites.iter().zip(sites.iter().copied()).chain([(&bins.sink(), NONE)]) {
        let own = first..first + routes[first..].partition_point(|route| route.site == site);
        let terms = own.clone().map(|at| (at as u32, bins.sizes(bin)[routes[at].point as usize]));
        rows.extend(load_row(terms, bins.min_loads[bin as usize], bins.capacities[bin as usize]));
        first = own.end;
    }
    for (counts, needed) in transport::quotas(bins.service).take(bins.levels.spares.len()) {
        rows.extend(load_row((0..).zip(routes.iter().map(counts)), needed * (1.0 - ROUNDING), f64::INFINITY));
    }
    for (sent, most) in plants(bins, routes) {
        rows.extend(load_row(sent, 0.0, most * (1.0 + PLANT_SLACK)));
    }
    let of_point = Lists::grouped(bins.loads.len(), (0..).zip(routes).map(|(at, route)| (route.point, at)));
    let cheapest = |own: &[u32]| own.iter().map(|&at| routes[at as usize].cost).fold(f64::INFINITY, f64::min);
    let (opening, least) = (bins.opening_cost(sites), of_point.iter().map(cheapest).sum::<f64>());
    if incumbent.prunes(opening + least) {
        return Ok((opening + least, None));
    }
    let served_once =
        |own: &[u32]| Row { terms: own.iter().map(|&at| (at, 1.0)).collect(), lower: WHOLE, upper: WHOLE };
    rows.extend(of_point.iter().map(served_once));
    // Each point is served once, so its multiplier may come off its costs, which starts the simplex near the end.
    let costs: Vec<f64> =
        routes.iter().map(|route| (route.cost - multipliers[route.point as usize]) / WHOLE).collect();
    let constant = opening + multipliers.iter().sum::<f64>() - bins.margin(multipliers) - ROUNDING * opening;
    let mut simplex = Simplex::new(&costs, &vec![WHOLE; costs.len()]);
    let most_pivots = MOST_PIVOTS_PER_ROW * rows.len();
    simplex.add_rows(rows);
    let (mut values, mut bound) = (Vec::new(), opening + least);
    for perturbation in [PERTURBATION, 0.0] {
        simplex.perturb(perturbation);
        let mut enough = incumbent.cutoff() - constant;
        for _ in 0..=2 + most_pivots / PIVOTS_PER_POLL {
            incumbent.poll()?;
            let ending = simplex.solve(enough, PIVOTS_PER_POLL);
            if ending == Ending::Infeasible && simplex.is_refuted() {
                return Ok((f64::INFINITY, None));
            }
            bound = bound.max(constant + simplex.bound(&mut values));
            match ending {
                _ if incumbent.prunes(bound) => return Ok((bound, None)),
                Ending::OutOfPivots => {}
                Ending::Enough => enough = f64::INFINITY,
                Ending::Optimal | Ending::Infeasible => break,
            }
        }
    }
    simplex.solution(&mut values);
    Ok((bound, shares(&of_point, &values).filter(|shares| keep_the_limits(bins, sites, routes, shares))))
}

/// For each plant that has a capacity: its routes with their weights, and that capacity.
fn plants<'a>(
    bins: &'a Bins,
    routes: &'a [Route],
) -> impl Iterator<Item = (impl Iterator<Item = Entry> + 'a, f64)> + 'a {
    let capacities = (0..).zip(bins.service.supply.iter().flat_map(|supply| &supply.capacity));
    capacities.filter(|plant| plant.1.is_finite()).map(move |(plant, &most)| {
        let own = (0..).zip(routes).filter(move |route| route.1.plant == plant);
        (own.map(|(at, route)| (at, bins.service.weight.get(route.point as usize))), most)
    })
}

/// The row that keeps a bin's load from `least` to `most`, if those can bind. It is scaled by a power of two.
fn load_row(terms: impl Iterator<Item = Entry>, least: f64, most: f64) -> Option<Row> {
    let mut terms: Vec<Entry> = terms.filter(|term| term.1 > 0.0).collect();
    let total: f64 = terms.iter().map(|term| term.1).sum();
    let limit = if least > 0.0 { least } else { Some(most).filter(|&most| total > most)? };
    let unit = limit.log2().round().exp2();
    terms.iter_mut().for_each(|term| term.1 /= unit);
    let lower = if least > 0.0 { least / unit * WHOLE } else { f64::NEG_INFINITY };
    Some(Row { terms, lower, upper: most / unit * WHOLE })
}

/// What `values` stand for, with each point's shares adding up to 1.
fn shares(of_point: &Lists<u32>, values: &[f64]) -> Option<Vec<f64>> {
    let mut shares = vec![0.0; values.len()];
    for own in of_point.iter() {
        let used = own.iter().map(|&at| at as usize).filter(|&at| values[at] > LEAST_SHARE * WHOLE);
        let total = Some(used.clone().map(|at| values[at]).sum::<f64>()).filter(|&total| total > 0.0)?;
        used.for_each(|at| shares[at] = values[at] / total);
    }
    Some(shares)
}

fn keep_the_limits(bins: &Bins, sites: &[u32], routes: &[Route], shares: &[f64]) -> bool {
    let (service, mut loads) = (bins.service, vec![0.0; bins.site_costs.len()]);
    let parts = routes.iter().zip(shares);
    for (route, share) in parts.clone().filter(|part| part.0.site != NONE) {
        loads[route.site as usize] += share * bins.loads[route.point as usize];
    }
    let is_borne = |&site: &u32| {
        let [load, least, most] = [&loads, &bins.min_loads, &bins.capacities].map(|all| all[site as usize]);
        least - load <= service.load_slack(least) && (load <= most || load - most <= service.load_slack(most))
    };
    let sent = |terms: &mut dyn Iterator<Item = Entry>| {
        terms.map(|(at, weight)| shares[at as usize] * weight).sum::<f64>()
    };
    sites.iter().all(is_borne)
        && plants(bins, routes).all(|(mut terms, most)| sent(&mut terms) <= most * (1.0 + TOLERANCE / 100.0))
        && transport::quotas(service).all(|(counts, needed)| {
            needed - parts.clone().map(|(route, share)| share * counts(route)).sum::<f64>()
                <= quota_slack(needed)
        })
}
