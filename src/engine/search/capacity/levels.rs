//! The `cover` rules on an assignment, dualized: a pair that is too far for a level pays for its point's weight.
//!
//! The multipliers are those of the points, and then one for each level.

use std::borrow::Cow;

use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::form::Service;
use crate::form::vector::sum;

/// A level's multiplier moves as fast as those of the points over this.
pub const POINTS_PER_STEP: f64 = 32.0;

pub struct Levels<'a> {
    service: &'a Service<'a>,
    /// By level, the mean weight. In this unit a subgradient counts points.
    units: Vec<f64>,
    /// By level, the weight that may miss it.
    pub spares: Vec<f64>,
}

impl<'a> Levels<'a> {
    pub fn new(service: &'a Service<'a>) -> Self {
        let quotas = service.levels.iter().map(|level| &level.1);
        let units = quotas.clone().map(|quota| (quota.needed + quota.spare) / service.point_count as f64);
        Self {
            service,
            units: units.map(|unit| unit.max(TINY)).collect(),
            spares: quotas.map(|quota| quota.spare).collect(),
        }
    }

    /// Where the price of serving `point` from `distance` stands among the prices.
    pub fn place(&self, point: u32, distance: f64) -> u32 {
        (self.service.levels_missed(distance) * self.service.point_count) as u32 + point
    }

    /// How many levels the pairs with this place miss.
    pub fn missed(&self, place: u32) -> usize {
        place as usize / self.service.point_count
    }

    /// What such a pair takes from the spare weight of each level that it misses.
    #[inline]
    pub fn uses(&self, place: u32) -> impl Iterator<Item = f64> {
        let (place, count) = (place as usize, self.service.point_count);
        let missed = if place < count { 0 } else { place / count };
        self.service.levels[..missed].iter().map(move |level| level.1.weight.get(place % count))
    }

    /// What serving each point earns if it misses no level, then if it misses one, and so on.
    pub fn prices<'m>(&self, multipliers: &'m [f64]) -> Cow<'m, [f64]> {
        let (of_points, of_levels) = multipliers.split_at(self.service.point_count);
        let mut prices = Cow::Borrowed(of_points);
        for (((_, quota), multiplier), unit) in self.service.levels.iter().zip(of_levels).zip(&self.units) {
            let last = prices.len() - of_points.len();
            for point in 0..of_points.len() {
                let price = prices[last + point] - multiplier * quota.weight.get(point) / unit;
                prices.to_mut().push(price);
            }
        }
        prices
    }

    /// The part of the bound that no bin decides, where these `spares` are left.
    pub fn constant(&self, multipliers: &[f64], spares: &[f64]) -> f64 {
        let (of_points, of_levels) = multipliers.split_at(self.service.point_count);
        let in_points = spares.iter().zip(&self.units).map(|(spare, unit)| spare / unit);
        let allowed = in_points.map(|spare| spare + ROUNDING * of_points.len() as f64);
        sum(of_points) - allowed.zip(of_levels).map(|(spare, multiplier)| spare * multiplier).sum::<f64>()
    }

    /// Writes the subgradient for when nothing is packed.
    pub fn start_subgradient(&self, spares: &[f64], subgradient: &mut [f64]) {
        let (of_points, of_levels) = subgradient.split_at_mut(self.service.point_count);
        of_points.fill(1.0);
        for ((slope, spare), unit) in of_levels.iter_mut().zip(spares).zip(&self.units) {
            *slope = -spare / unit;
        }
    }

    /// Enters that this `part` of a pair is packed.
    #[inline]
    pub fn pack(&self, place: u32, part: f64, subgradient: &mut [f64]) {
        let count = self.service.point_count;
        if (place as usize) < count {
            return subgradient[place as usize] -= part;
        }
        subgradient[place as usize % count] -= part;
        for ((slope, weight), unit) in subgradient[count..].iter_mut().zip(self.uses(place)).zip(&self.units)
        {
            *slope += part * weight / unit;
        }
    }
}
