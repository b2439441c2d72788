//! Reduces a solved problem to the little that its picture needs.

mod bars;
mod grid;
mod map;

use crate::check::{Effect, Service};
use crate::model::{Metric, Positions, Problem, Space};
use crate::report::drawing::Drawing;
use crate::report::record::Detail;

/// A problem with its placement, if it has one.
pub struct Scene<'a> {
    pub problem: &'a Problem,
    /// Ascending.
    pub chosen: &'a [u32],
    pub effect: Option<&'a Effect>,
}

/// `None` when there are neither coordinates nor a placement to show.
pub fn draw(scene: &Scene, detail: &Detail) -> Option<Drawing> {
    match &scene.problem.instance.space {
        Space::Grid(grid) => Some(Drawing::Grid(grid::draw(scene, grid))),
        _ => map::draw(scene).map(Drawing::Map).or_else(|| bars::draw(scene, detail).map(Drawing::Bars)),
    }
}

impl Scene<'_> {
    /// The serving site's position among the chosen, and its distance.
    pub fn ranked(&self, service: Option<Service>) -> Option<(usize, f64)> {
        let Service { site, distance } = service?;
        Some((self.chosen.binary_search(&site).ok()?, distance))
    }

    pub fn is_geographic(&self) -> bool {
        let instance = &self.problem.instance;
        match &instance.space {
            Space::Points(points) if points.metric == Metric::Haversine => true,
            _ => instance.sites.positions.geographic || instance.demand.positions.geographic,
        }
    }

    pub fn site_position(&self, site: usize) -> Option<[f64; 2]> {
        let sites = &self.problem.instance.sites;
        self.position(&sites.locations, &sites.positions, site)
    }

    pub fn demand_position(&self, point: usize) -> Option<[f64; 2]> {
        let demand = &self.problem.instance.demand;
        self.position(&demand.locations, &demand.positions, point)
    }

    fn position(&self, locations: &[u32], positions: &Positions, row: usize) -> Option<[f64; 2]> {
        match &self.problem.instance.space {
            Space::Points(points) => Some(points.coordinates[locations[row] as usize]),
            _ => positions.rows.get(row).copied().flatten(),
        }
    }

    fn site_location(&self, site: u32) -> u32 {
        self.problem.instance.sites.locations[site as usize]
    }

    fn chosen_locations(&self) -> impl Iterator<Item = u32> {
        self.chosen.iter().map(|&site| self.site_location(site))
    }
}

/// At most `most` of the numbers below `count`, evenly spaced.
fn sample(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(most).max(1))
}
