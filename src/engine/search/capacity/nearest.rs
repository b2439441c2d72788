//! A first assignment, found without a table of distances: each point goes to its nearest site that has room.

use crate::engine::search::domain::Domain;
use crate::engine::search::greedy;
use crate::engine::{Incumbent, Run, transport};
use crate::form::{NONE, Near, Row, Rules, Scratch, Serving};
use crate::model::number::rank;

/// The sites are chosen as if they had no limits, but for having room for all the load together.
pub fn offer_nearest_with_room(serving: &Serving, rules: &Rules, incumbent: &Incumbent) -> Run {
    let (service, mut rules) = (&serving.service, rules.clone());
    let load = |point: &usize| service.load.get(*point);
    let needed: f64 =
        (0..service.point_count).filter(|&point| serving.must_serve(point)).map(|point| load(&point)).sum();
    let Some(capacities) = &service.capacity else { return Ok(()) };
    rules.rows.push(Row::new((0..).zip(capacities.iter().map(|capacity| -capacity.min(needed))), -needed));
    let Some(root) = Domain::root(&rules) else { return Ok(()) };
    let Some(sites) = greedy::first_placement(serving, &rules, &root, incumbent)? else { return Ok(()) };
    let mut served = vec![Near { row: NONE, distance: f64::INFINITY }; service.point_count];
    let (mut waiting, mut loads): (Vec<usize>, _) =
        ((0..served.len()).collect(), vec![0.0; service.site_count]);
    let (mut open, mut nearest, mut scratch) = (sites.clone(), Vec::new(), Scratch::default());
    loop {
        incumbent.poll()?;
        service.nearest(&open, &mut scratch, &mut nearest);
        waiting.retain(|&point| nearest[point].distance.is_finite());
        if waiting.is_empty() {
            break;
        }
        waiting.sort_by_cached_key(|&point| rank(nearest[point].distance));
        let mut is_full = vec![false; open.len()];
        waiting.retain(|point| {
            let Near { row: position, distance } = nearest[*point];
            let site = open[position as usize];
            let fits = loads[site as usize] + load(point) <= capacities[site as usize];
            if fits {
                loads[site as usize] += load(point);
                served[*point] = Near { row: site, distance };
            }
            is_full[position as usize] |= !fits;
            !fits
        });
        open = open
            .into_iter()
            .zip(is_full)
            .filter(|(_, is_full)| !is_full && !service.goes_to_nearest)
            .map(|(site, _)| site)
            .collect();
    }
    let missed = served.iter().map(|near| service.levels_missed(near.distance));
    if sites.iter().all(|&site| service.bears(site, loads[site as usize]))
        && service.meets_levels(missed)
        && let Some((cost, placement)) = transport::whole(serving, &sites, &served, &incumbent.clock)?
    {
        incumbent.offer(cost, || placement);
    }
    Ok(())
}
