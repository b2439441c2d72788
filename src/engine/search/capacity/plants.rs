//! The plants' capacities, dualized: each site then buys all from the plant that is cheapest at their multipliers.
//!
//! Those follow the multipliers of the points and of the levels.

use std::borrow::Cow;

use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::form::{PLANT_SLACK, Service, Supply};

pub struct Plants<'a> {
    service: &'a Service<'a>,
    /// Present if some capacity can bind.
    supply: Option<&'a Supply>,
    first: usize,
    /// The mean weight. In this unit a subgradient counts points.
    unit: f64,
    /// By plant, in that unit.
    rooms: Vec<f64>,
}

impl<'a> Plants<'a> {
    pub fn new(service: &'a Service<'a>) -> Self {
        let (supply, total) =
            (service.supply.as_deref().filter(|supply| supply.is_limited()), service.total_weight());
        let unit = (total / service.point_count as f64).max(TINY);
        let room = |capacity: &f64| (capacity.min(total) * (1.0 + PLANT_SLACK) + ROUNDING * total) / unit;
        let rooms = supply.iter().flat_map(|supply| &supply.capacity).map(room).collect();
        Self { service, supply, first: service.point_count + service.levels.len(), unit, rooms }
    }

    pub fn count(&self) -> usize {
        self.rooms.len()
    }

    /// The plant of `bin`, and what a unit of weight pays there beyond the cost of its pair. The sink has none.
    fn cheapest(&self, bin: u32, multipliers: &[f64]) -> Option<(usize, f64)> {
        let offers =
            self.supply.filter(|_| (bin as usize) < self.service.site_count)?.plants[bin as usize].iter();
        let charged = offers.map(|&(plant, extra)| {
            (plant as usize, extra + multipliers[self.first + plant as usize] / self.unit)
        });
        charged.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// What this much `weight` pays in `bin`.
    pub fn charge(&self, bin: u32, multipliers: &[f64], weight: f64) -> f64 {
        self.cheapest(bin, multipliers).map_or(0.0, |(_, charge)| charge * weight * (1.0 - ROUNDING))
    }

    /// The `prices` of the points, less what each pays in `bin`.
    #[inline]
    pub fn prices<'p>(&self, bin: u32, multipliers: &[f64], prices: &'p [f64]) -> Cow<'p, [f64]> {
        let charge = self.charge(bin, multipliers, 1.0);
        if charge == 0.0 {
            return Cow::Borrowed(prices);
        }
        let weights = (0..self.service.point_count).map(|point| self.service.weight.get(point)).cycle();
        prices.iter().zip(weights).map(|(price, weight)| price - charge * weight).collect()
    }

    pub fn constant(&self, multipliers: &[f64]) -> f64 {
        -self
            .rooms
            .iter()
            .zip(&multipliers[self.first..])
            .map(|(room, multiplier)| room * multiplier)
            .sum::<f64>()
    }

    /// Writes their subgradient, when each of the `chosen` sites serves this `weight`.
    pub fn subgradient(
        &self,
        multipliers: &[f64],
        chosen: &[u32],
        weight: impl Fn(u32) -> f64,
        subgradient: &mut [f64],
    ) {
        let slopes = &mut subgradient[self.first..];
        slopes.iter_mut().zip(&self.rooms).for_each(|(slope, room)| *slope = -room);
        for (site, (plant, _)) in
            chosen.iter().filter_map(|&site| Some((site, self.cheapest(site, multipliers)?)))
        {
            slopes[plant] += weight(site) / self.unit;
        }
    }
}
