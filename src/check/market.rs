//! `market-share`: each point divides its weight by the pulls of our sites and of the rivals.

use super::Service;
use super::serving::pairs;
use super::travel::Travel;
use crate::model::{Part, Problem, Served, Sites};

pub fn serve(problem: &Problem, sites: &[u32], travel: &Travel) -> Served {
    let (instance, demand) = (&problem.instance, &problem.instance.demand);
    let (mut parts, mut whole_pull) = (Vec::new(), rivals_pull(problem, travel));
    pairs(problem, &instance.sites, sites, travel, |point, service| {
        let share = pull(problem, &instance.sites, service);
        if share > 0.0 {
            whole_pull[point] += share;
            parts.push(Part { point: point as u32, site: service.site, distance: service.distance, share });
        }
    });
    parts.iter_mut().for_each(|part| part.share /= whole_pull[part.point as usize]);
    Served::divided(demand.len(), parts)
}

pub fn won(problem: &Problem, served: &Served) -> f64 {
    served
        .parts()
        .map(|part| part.share * problem.instance.demand.weight.get(part.point as usize))
        .sum::<f64>()
        + 0.0
}

fn pull(problem: &Problem, table: &Sites, Service { site, distance }: Service) -> f64 {
    table.attraction.get(site as usize) * problem.aim.factor(distance)
}

/// By demand point, that of all rivals together.
pub fn rivals_pull(problem: &Problem, travel: &Travel) -> Vec<f64> {
    let (rivals, mut pulls) = (&problem.instance.rivals, vec![0.0; problem.instance.demand.len()]);
    let all: Vec<u32> = (0..rivals.len() as u32).collect();
    pairs(problem, rivals, &all, travel, |point, service| pulls[point] += pull(problem, rivals, service));
    pulls
}
