//! `handling` and `supply`: what the sites pay for the weight that they serve.

use super::rules::sum_at_most;
use super::travel::Travel;
use crate::model::number::{TOLERANCE, rounded, show};
use crate::model::{Flow, Placement, Problem, Served};

/// The distance that each of `flows` goes, and what it costs.
pub fn priced(problem: &Problem, flows: &[Flow], travel: &Travel) -> Vec<(f64, f64)> {
    let (instance, rate) =
        (&problem.instance, problem.aim.prices().and_then(|prices| prices.supply_rate).unwrap_or(0.0));
    let of_plant = |own: &[Flow]| {
        let (plant, ends): (_, Vec<u32>) = (
            own[0].plant as usize,
            own.iter().map(|flow| instance.sites.locations[flow.site as usize]).collect(),
        );
        let price = |(flow, distance): (&Flow, f64)| {
            (distance, flow.weight * (instance.plants.handling.get(plant) + rate * distance))
        };
        own.iter().zip(travel.between(instance.plants.locations[plant], &ends)).map(price).collect::<Vec<_>>()
    };
    flows.chunk_by(|first, second| first.plant == second.plant).flat_map(of_plant).collect()
}

/// What handling and supply cost. What goes wrong is added to `broken`.
pub fn costs(
    problem: &Problem,
    placement: &Placement,
    served: &Served,
    travel: &Travel,
    broken: &mut Vec<String>,
) -> [f64; 2] {
    let (instance, flows, mut needs) =
        (&problem.instance, &placement.flows, vec![0.0; problem.instance.sites.len()]);
    served.parts().for_each(|part| {
        needs[part.site as usize] += part.share * instance.demand.weight.get(part.point as usize)
    });
    let handling =
        needs.iter().enumerate().map(|(site, need)| need * instance.sites.handling.get(site)).sum::<f64>()
            + 0.0;
    let is_sound = |flow: &Flow| {
        flow.weight > 0.0
            && (flow.plant as usize) < instance.plants.len()
            && (flow.site as usize) < needs.len()
    };
    if problem.aim.prices().is_none_or(|prices| prices.supply_rate.is_none()) {
        return [handling, 0.0];
    } else if !flows.iter().all(is_sound) || !flows.is_sorted_by_key(|flow| flow.plant) {
        broken.push("a flow has no weight, or names a plant or a site that does not exist".to_owned());
        return [handling, 0.0];
    }
    let mut received = vec![0.0; needs.len()];
    flows.iter().for_each(|flow| received[flow.site as usize] += flow.weight);
    for site in
        (0..needs.len()).filter(|&site| (received[site] - needs[site]).abs() > TOLERANCE * needs[site])
    {
        let id = instance.site_id(site as u32);
        broken.push(format!(
            "{id} serves a weight of {}, but gets {} from the plants",
            rounded(needs[site]),
            rounded(received[site])
        ));
    }
    for own in flows.chunk_by(|first, second| first.plant == second.plant) {
        let (sent, capacity) =
            (own.iter().map(|flow| flow.weight), instance.plants.capacity.get(own[0].plant as usize));
        if !sum_at_most(sent.clone(), capacity) {
            let id = instance.plant_id(own[0].plant);
            broken.push(format!(
                "{id} supplies {}, above its capacity of {}",
                show(sent.sum()),
                show(capacity)
            ));
        }
    }
    let prices = priced(problem, flows, travel);
    if prices.iter().any(|price| price.0.is_infinite()) {
        broken.push("a plant supplies a site that it has no route to".to_owned());
        return [handling, 0.0];
    }
    [handling, prices.iter().map(|price| price.1).sum::<f64>() + 0.0]
}
