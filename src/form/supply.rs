//! What it costs a site to handle a unit of weight, and to get it from the plants.

use super::step::common_step;
use super::{Distances, Lists, Scratch};
use crate::model::Problem;
use crate::model::number::{is_whole, rank};

/// By this share, flows may pass a plant's capacity where they cannot keep to it exactly. It is for rounding alone.
pub const PLANT_SLACK: f64 = 1e-13;

pub struct Supply {
    /// By site, the cost of a unit from its cheapest plant, handling included. Infinite if no plant reaches it.
    pub least: Vec<f64>,
    /// By site, the plants that it may need, cheapest first, each with what a unit costs beyond the least.
    pub plants: Lists<(u32, f64)>,
    /// By plant; infinite for one that could supply everyone.
    pub capacity: Vec<f64>,
    /// Every flow of a best plan is a multiple of the first, and every cost of a unit is one of the second.
    grains: [f64; 2],
}

impl Supply {
    /// `None` for a problem with neither `handling` nor `supply`.
    pub fn of(problem: &Problem) -> Option<Self> {
        let (prices, instance) = (problem.aim.prices().filter(|prices| prices.handles())?, &problem.instance);
        let (sites, total) = (&instance.sites, instance.demand.total_weight());
        let limit = |plant| {
            Some(instance.plants.capacity.get(plant)).filter(|&most| most < total).unwrap_or(f64::INFINITY)
        };
        let capacity: Vec<f64> = (0..instance.plants.len()).map(limit).collect();
        let mut offers = vec![Vec::new(); sites.len()];
        if let Some(rate) = prices.supply_rate {
            let (distances, mut scratch, mut found) =
                (Distances::to_sites(instance, &instance.plants.locations), Scratch::default(), Vec::new());
            for plant in (0..capacity.len()).filter(|&plant| capacity[plant] > 0.0) {
                distances.points_near(plant as u32, f64::INFINITY, &mut scratch, &mut found);
                let unit = |distance: f64| instance.plants.handling.get(plant) + rate * distance;
                found
                    .iter()
                    .for_each(|near| offers[near.row as usize].push((plant as u32, unit(near.distance))));
            }
        }
        let units =
            offers.iter().flatten().map(|offer| offer.1).chain(sites.handling.values().iter().copied());
        let amounts = instance
            .demand
            .weight
            .values()
            .iter()
            .chain(&capacity)
            .copied()
            .filter(|amount| amount.is_finite());
        let (grains, mut least, mut plants) =
            ([common_step(amounts), common_step(units)], Vec::new(), Lists::default());
        for (site, mut own) in offers.into_iter().enumerate() {
            own.sort_by_cached_key(|offer| rank(offer.1));
            // A plant with no limit leaves no use for a dearer one.
            own.truncate(
                own.iter()
                    .position(|offer| capacity[offer.0 as usize].is_infinite())
                    .map_or(own.len(), |at| at + 1),
            );
            let cheapest = own
                .first()
                .map_or(if prices.supply_rate.is_some() { f64::INFINITY } else { 0.0 }, |offer| offer.1);
            least.push(sites.handling.get(site) + cheapest);
            plants.push(own.into_iter().map(|(plant, unit)| (plant, unit - cheapest)));
        }
        Some(Self { least, plants, capacity, grains })
    }

    pub fn is_limited(&self) -> bool {
        self.plants.items().iter().any(|offer| self.capacity[offer.0 as usize].is_finite())
    }

    /// The most that a unit can cost beyond the least.
    pub fn greatest_extra(&self) -> f64 {
        self.plants.items().iter().map(|offer| offer.1).fold(0.0, f64::max)
    }

    /// The most that a unit can cost.
    pub fn greatest(&self) -> f64 {
        self.least.iter().copied().filter(|least| least.is_finite()).fold(0.0, f64::max)
            + self.greatest_extra()
    }

    /// Of whole points; 0 if there is none, and infinite if all is free.
    pub fn step(&self) -> f64 {
        (self.grains[0] * self.grains[1]).max(0.0)
    }

    pub fn is_whole(&self) -> bool {
        self.grains.iter().all(|&grain| grain.is_infinite() || (grain > 0.0 && is_whole(grain)))
    }
}
