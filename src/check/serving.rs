//! Who serves whom: each point its nearest site, or the sites that a placement assigns to it.

use super::Service;
use super::rules::{sum_at_least, sum_at_most};
use super::travel::Travel;
use super::trips;
use crate::model::number::{TOLERANCE, at_most, show};
use crate::model::{Allocation, Allocations, Instance, Part, Placement, Problem, Served, Sites};

/// Serves the demand, and adds what goes wrong to `broken`.
pub fn serve(problem: &Problem, placement: &Placement, travel: &Travel, broken: &mut Vec<String>) -> Served {
    let point_count = problem.instance.demand.len();
    if !problem.assigns() {
        let is_worthwhile = |service: &Service| !problem.aim.is_too_far(service.distance);
        let nearest = nearest(problem, &placement.sites, problem.aim.times(), travel);
        return Served::whole(nearest.into_iter().map(|service| service.filter(is_worthwhile)).collect());
    }
    let is_sound = match &placement.allocations {
        Allocations::Whole(listed) => are_whole(listed, point_count),
        Allocations::Split(listed) => problem.split && are_shares(listed, point_count),
        Allocations::Nearest => false,
    };
    if !is_sound {
        let limits = match (problem.has_capacities(), problem.has_min_loads()) {
            (true, _) => "capacities",
            (_, true) => "least loads",
            _ => "costs of handling",
        };
        let how = if problem.split { "in shares of at most the whole" } else { "whole" };
        broken.push(format!("there are {limits}, but the placement does not assign each point {how}"));
        return Served::whole(vec![None; point_count]);
    }
    let parts = as_assigned(problem, placement, travel, broken);
    if problem.goes_to_nearest {
        let nearest = nearest(problem, &placement.sites, 1, travel);
        let passes_by = |part: &&Part| {
            nearest[part.point as usize].is_some_and(|near| !at_most(part.distance, near.distance))
        };
        let id = parts.iter().find(passes_by).map(|part| problem.instance.demand_id(part.point));
        broken.extend(id.map(|id| format!("`assign: nearest` is broken: {id} goes past its nearest site")));
    }
    Served::divided(point_count, parts)
}

/// By demand point, the nearest of `sites`, whatever the radii. One that is clearly past `limit` may be left out.
pub fn nearest_of_all(
    instance: &Instance,
    sites: &[u32],
    limit: f64,
    travel: &Travel,
) -> Vec<Option<Service>> {
    let starts: Vec<u32> = sites.iter().map(|&site| instance.sites.locations[site as usize]).collect();
    if !instance.demand.are_trips() {
        let arrivals = travel.nearest(&starts, instance.demand.locations.iter().copied(), limit).into_iter();
        return arrivals
            .map(|[one]| Some(Service { site: *sites.get(one.start)?, distance: one.distance }))
            .collect();
    }
    let detours = trips::detours(instance, &starts, travel);
    let of_trip = |trip: usize| {
        let all = sites.iter().zip(&detours).map(|(&site, own)| Service { site, distance: own[trip] });
        all.filter(|one| one.distance.is_finite())
            .min_by(|first, second| first.distance.total_cmp(&second.distance))
    };
    (0..instance.demand.len()).map(of_trip).collect()
}

/// Whether each of `listed` is all of a point that exists, and no point comes twice.
fn are_whole(listed: &[Allocation], point_count: usize) -> bool {
    listed.is_sorted_by(|first, second| first.point < second.point)
        && listed.iter().all(|part| part.share == 1.0 && (part.point as usize) < point_count)
}

/// Whether each of `listed` is some of a point that exists, no pair comes twice, and no point more than whole.
fn are_shares(listed: &[Allocation], point_count: usize) -> bool {
    let mut by_point = listed.chunk_by(|first, second| first.point == second.point);
    listed.is_sorted_by(|first, second| (first.point, first.site) < (second.point, second.site))
        && listed.iter().all(|part| part.share > 0.0 && (part.point as usize) < point_count)
        && by_point.all(|own| own.iter().map(|part| part.share).sum::<f64>() <= 1.0 + TOLERANCE)
}

/// The farthest that a row of `table` serves.
fn reach(problem: &Problem, table: &Sites, site: u32) -> f64 {
    table.radius.get(site as usize).min(problem.radius.unwrap_or(f64::INFINITY))
}

fn in_reach(problem: &Problem, reach: f64, point: usize, distance: f64) -> bool {
    distance.is_finite() && at_most(distance, reach.min(problem.instance.demand.radius.get(point)))
}

/// Calls `visit` with each point in reach of each of `sites` in turn, which are rows of `table`.
/// Those that a decay makes worthless may be passed over.
pub fn pairs(
    problem: &Problem,
    table: &Sites,
    sites: &[u32],
    travel: &Travel,
    mut visit: impl FnMut(usize, Service),
) {
    let demand = &problem.instance.demand;
    if demand.are_trips() {
        let starts: Vec<u32> = sites.iter().map(|&site| table.locations[site as usize]).collect();
        for (&site, detours) in sites.iter().zip(trips::detours(&problem.instance, &starts, travel)) {
            let near = detours
                .into_iter()
                .enumerate()
                .filter(|&(trip, detour)| in_reach(problem, reach(problem, table, site), trip, detour));
            near.for_each(|(trip, distance)| visit(trip, Service { site, distance }));
        }
        return;
    }
    let own = demand.radius.values().iter().copied().fold(0.0, f64::max);
    let (targets, farthest) =
        (travel.targets(&demand.locations), problem.aim.decay().map_or(own, |decay| decay.end().min(own)));
    for &site in sites {
        let (start, reach) = (table.locations[site as usize], reach(problem, table, site));
        let limit = reach.min(farthest);
        targets.around(start, limit, |point, distance| {
            if in_reach(problem, reach, point, distance) {
                visit(point, Service { site, distance });
            }
            limit
        });
    }
}

/// Calls `visit` with points and sites in their reach, among which are the `N` nearest of each point.
pub fn nearest_in_reach<const N: usize>(
    problem: &Problem,
    sites: &[u32],
    travel: &Travel,
    mut visit: impl FnMut(usize, Service),
) {
    let (table, demand) = (&problem.instance.sites, &problem.instance.demand);
    let radius = problem.radius.unwrap_or(f64::INFINITY);
    // A far site may reach where a near one does not, so one flood serves only for those that reach equally far.
    let (alike, others): (Vec<u32>, Vec<u32>) =
        sites.iter().partition(|&&site| reach(problem, table, site) == radius && !demand.are_trips());
    let starts: Vec<u32> = alike.iter().map(|&site| table.locations[site as usize]).collect();
    for (point, arrivals) in
        travel.nearest::<N>(&starts, demand.locations.iter().copied(), radius).into_iter().enumerate()
    {
        for arrival in
            arrivals.into_iter().filter(|arrival| in_reach(problem, radius, point, arrival.distance))
        {
            visit(point, Service { site: alike[arrival.start], distance: arrival.distance });
        }
    }
    pairs(problem, table, &others, travel, visit);
}

/// The nearest site of each point that is in reach of at least `times` of `sites`.
pub fn nearest(problem: &Problem, sites: &[u32], times: usize, travel: &Travel) -> Vec<Option<Service>> {
    let mut served: Vec<Option<Service>> = vec![None; problem.instance.demand.len()];
    let mut reached_by = vec![0; served.len()];
    let count = |point: usize, service: Service| {
        reached_by[point] += 1;
        if served[point].is_none_or(|known| (service.distance, service.site) < (known.distance, known.site)) {
            served[point] = Some(service);
        }
    };
    match times {
        1 => nearest_in_reach::<1>(problem, sites, travel, count),
        2 => nearest_in_reach::<2>(problem, sites, travel, count),
        _ => pairs(problem, &problem.instance.sites, sites, travel, count),
    }
    served.into_iter().zip(reached_by).map(|(service, count)| service.filter(|_| count >= times)).collect()
}

fn as_assigned(
    problem: &Problem,
    placement: &Placement,
    travel: &Travel,
    broken: &mut Vec<String>,
) -> Vec<Part> {
    let (instance, listed) = (&problem.instance, placement.allocations.listed());
    let mut parts = vec![None; listed.len()];
    let mut by_site: Vec<usize> = (0..listed.len()).collect();
    by_site.sort_by_cached_key(|&at| i64::from(listed[at].site));
    let starts: Vec<u32> =
        placement.sites.iter().map(|&site| instance.sites.locations[site as usize]).collect();
    let detours = instance.demand.are_trips().then(|| trips::detours(instance, &starts, travel));
    for (position, &site) in placement.sites.iter().enumerate() {
        let own = &by_site[by_site.partition_point(|&at| listed[at].site < site)..];
        let own = &own[..own.partition_point(|&at| listed[at].site == site)];
        let points = own.iter().map(|&at| listed[at].point as usize);
        let distances = match &detours {
            Some(detours) => points.map(|trip| detours[position][trip]).collect(),
            None => travel.between(
                starts[position],
                &points.map(|point| instance.demand.locations[point]).collect::<Vec<_>>(),
            ),
        };
        let (reach, mut loads) = (reach(problem, &instance.sites, site), Vec::new());
        for (&at, distance) in own.iter().zip(distances) {
            let Allocation { point, share, .. } = listed[at];
            parts[at] = in_reach(problem, reach, point as usize, distance).then_some(Part {
                point,
                site,
                distance,
                share,
            });
            loads.push(share * instance.demand.load.get(point as usize));
        }
        let (capacity, least) = (problem.capacity(site), problem.min_load(site));
        let carries = || format!("{} has a load of {}", instance.site_id(site), show(loads.iter().sum()));
        if !sum_at_most(loads.iter().copied(), capacity) {
            broken.push(format!("{}, above its capacity of {}", carries(), show(capacity)));
        }
        if !sum_at_least(loads.iter().copied(), least) {
            broken.push(format!("{}, below its `min_load` of {}", carries(), show(least)));
        }
    }
    if let Some(stray) = parts.iter().position(Option::is_none) {
        let id = instance.demand_id(listed[stray].point);
        broken.push(format!("{id} is assigned to a site that is not chosen or does not reach it"));
    }
    parts.into_iter().flatten().collect()
}
