//! Loads that do not fit the sites' capacities, or do not fill their least loads.

use super::{Bench, Clause, Reason, counted, most_open};
use crate::engine::Run;
use crate::form::{Reach, Service};
use crate::model::number::{at_most, rank, rounded};
use crate::model::{Problem, short_list};

/// Names the points that must be served whole, and fit no site in their reach.
pub fn point_too_large(bench: &Bench, problem: &Problem) -> Run<Option<Reason>> {
    if !problem.has_capacities() || !problem.aim.must_serve_all() || problem.split {
        return Ok(None);
    }
    let service = Service::new(problem, bench.distances(problem));
    let (mut reach, mut room) = (Reach::of_sites(&service), vec![0.0_f64; service.point_count]);
    for site in 0..service.site_count as u32 {
        bench.clock.poll()?;
        let capacity = problem.capacity(site);
        reach
            .of(site)
            .iter()
            .for_each(|near| room[near.row as usize] = room[near.row as usize].max(capacity));
    }
    let load = |point: usize| service.load.get(point);
    let mut large: Vec<usize> = (0..room.len()).filter(|&point| !at_most(load(point), room[point])).collect();
    large.sort_by_cached_key(|&one| rank(-load(one)));
    let Some((&largest, others)) = large.split_first() else { return Ok(None) };
    let id = |&point: &usize| problem.instance.demand_id(point as u32).into_owned();
    let mut text = format!(
        "{} has a load of {}, and the largest capacity of a site in its reach is {}",
        id(&largest),
        rounded(load(largest)),
        rounded(room[largest])
    );
    if !others.is_empty() {
        text += &format!("; also too large: {}", short_list(others.iter().map(id)));
    }
    Ok(Some(Reason::new(text + "; `split: true` lets several sites share a point", vec![Clause::Radius])))
}

/// The total load against the room in the largest sites, and against the least loads of the smallest.
pub fn against_the_total(_: &Bench, problem: &Problem) -> Run<Option<Reason>> {
    if !problem.assigns() {
        return Ok(None);
    }
    let demand = &problem.instance.demand;
    let load: f64 = (0..demand.len()).map(|point| demand.load.get(point)).sum();
    let ascending = |limit: fn(&Problem, u32) -> f64| {
        let mut limits: Vec<f64> =
            (0..problem.instance.sites.len() as u32).map(|site| limit(problem, site)).collect();
        limits.sort_by_cached_key(|&one| rank(one));
        limits
    };
    let (most, fewest) = (most_open(problem), problem.place.at_least + problem.existing.len());
    let room: f64 = ascending(Problem::capacity).iter().rev().take(most).sum();
    let needed: f64 = ascending(Problem::min_load).iter().take(fewest).sum();
    let supply: f64 =
        (0..problem.instance.plants.len()).map(|plant| problem.instance.plants.capacity.get(plant)).sum();
    let but = if problem.aim.must_serve_all() && !at_most(load, room) {
        format!("the room in {} is at most {}", counted(most, "site"), rounded(room))
    } else if problem.aim.must_serve_all()
        && problem.aim.prices().is_some_and(|prices| prices.supply_rate.is_some())
        && !at_most(demand.total_weight(), supply)
    {
        let text = format!(
            "the total weight is {}, but the plants can supply at most {}",
            rounded(demand.total_weight()),
            rounded(supply + 0.0)
        );
        return Ok(Some(Reason::new(text, Vec::new())));
    } else if !at_most(needed, load) {
        format!("the `min_load` of {} comes to at least {}", counted(fewest, "site"), rounded(needed))
    } else {
        return Ok(None);
    };
    Ok(Some(Reason::new(format!("the total load is {}, but {but}", rounded(load)), vec![Clause::Place])))
}
