//! Trips: the detour to each site, and under `refuel` the route of each trip.

use super::travel::Travel;
use crate::model::number::at_most;
use crate::model::{Instance, Part, Problem, Served};

/// Calls `visit` with each trip that has a route, the length of the shortest, and by position in `stops`, which are
/// locations, the distance from its origin and that to its destination.
fn each_trip(
    instance: &Instance,
    stops: &[u32],
    travel: &Travel,
    mut visit: impl FnMut(usize, f64, &[f64], &[f64]),
) {
    let demand = &instance.demand;
    let onward: Vec<Vec<f64>> = stops.iter().map(|&stop| travel.between(stop, &demand.ends)).collect();
    let (mut trips, origin) = ((0..demand.len()).collect::<Vec<_>>(), |trip: &usize| {
        instance.space.place_of(demand.locations[*trip])
    });
    trips.sort_by_key(origin);
    for own in trips.chunk_by(|first, second| origin(first) == origin(second)) {
        let ends: Vec<u32> = stops.iter().copied().chain(own.iter().map(|&trip| demand.ends[trip])).collect();
        let lengths = travel.between(demand.locations[own[0]], &ends);
        let (firsts, directs) = lengths.split_at(stops.len());
        for (&trip, &direct) in own.iter().zip(directs).filter(|trip| trip.1.is_finite()) {
            visit(trip, direct, firsts, &onward.iter().map(|lengths| lengths[trip]).collect::<Vec<_>>());
        }
    }
}

fn extra(length: f64, direct: f64) -> f64 {
    if at_most(length, direct) { 0.0 } else { length - direct }
}

/// For each of `stops`, the detour that it takes of each trip; infinite without a route.
pub fn detours(instance: &Instance, stops: &[u32], travel: &Travel) -> Vec<Vec<f64>> {
    let mut detours = vec![vec![f64::INFINITY; instance.demand.len()]; stops.len()];
    each_trip(instance, stops, travel, |trip, direct, firsts, lasts| {
        (0..stops.len()).for_each(|at| detours[at][trip] = extra(firsts[at] + lasts[at], direct));
    });
    detours
}

/// Each trip that can be driven, with the sites of its shortest route in their order, and the detour that it makes.
pub fn routes(
    problem: &Problem,
    (range, detour): (f64, f64),
    sites: &[u32],
    travel: &Travel,
) -> Vec<(usize, Vec<u32>, f64)> {
    /// A way that is shorter by less than this is the same way with more stops.
    const SHORTER: f64 = 1.0 - 1e-13;
    let stops: Vec<u32> = sites.iter().map(|&site| problem.instance.sites.locations[site as usize]).collect();
    let (legs, mut routes): (Vec<_>, _) =
        (stops.iter().map(|&stop| travel.between(stop, &stops)).collect(), Vec::new());
    each_trip(&problem.instance, &stops, travel, |trip, direct, firsts, lasts| {
        let within = |length: f64, limit: f64| if at_most(length, limit) { length } else { f64::INFINITY };
        let (mut ways, mut previous): (Vec<f64>, _) =
            (firsts.iter().map(|&first| within(first, range / 2.0)).collect(), vec![None; stops.len()]);
        let (mut waiting, mut best): (Vec<usize>, _) = ((0..stops.len()).collect(), (f64::INFINITY, 0));
        while let Some(next) =
            (0..waiting.len()).min_by(|&a, &b| ways[waiting[a]].total_cmp(&ways[waiting[b]]))
        {
            let from = waiting.swap_remove(next);
            if !at_most(ways[from], (1.0 + detour) * direct) {
                break;
            }
            let whole = ways[from] + within(lasts[from], range / 2.0);
            best = if whole < best.0 * SHORTER { (whole, from) } else { best };
            for &to in &waiting {
                let way = ways[from] + within(legs[from][to], range);
                if way < ways[to] * SHORTER {
                    (ways[to], previous[to]) = (way, Some(from));
                }
            }
        }
        if at_most(best.0, (1.0 + detour) * direct) {
            let mut route: Vec<u32> =
                std::iter::successors(Some(best.1), |&at| previous[at]).map(|at| sites[at]).collect();
            route.reverse();
            routes.push((trip, route, extra(best.0, direct)));
        }
    });
    routes
}

/// A trip that is driven is shared equally among its stops.
pub fn refuel(problem: &Problem, limits: (f64, f64), sites: &[u32], travel: &Travel) -> Served {
    let parts = routes(problem, limits, sites, travel).into_iter().flat_map(|(trip, route, distance)| {
        let share = 1.0 / route.len() as f64;
        route.into_iter().map(move |site| Part { point: trip as u32, site, distance, share })
    });
    Served::divided(problem.instance.demand.len(), parts.collect())
}
