//! What every kind of sketch asks of a solved problem.

use crate::check::{self, Effect, Service};
use crate::model::{Flow, Grid, Placement, Problem, Served};
use crate::report::detail::Trip;
use crate::report::drawing::Square;
use crate::report::record::Number;

/// A problem with its placement, if it has one.
pub struct Solved<'a> {
    pub problem: &'a Problem,
    /// Ascending.
    pub chosen: &'a [u32],
    pub effect: Option<&'a Effect>,
    pub flows: &'a [Flow],
    pub infeasible: bool,
    /// By demand point, the nearest chosen site; empty unless they serve demand.
    pub nearest: Vec<Option<Service>>,
    /// The same for the existing sites; empty if there are none.
    pub nearest_before: Vec<Option<Service>>,
    pub served_before: Option<&'a Served>,
    /// The demand points in the table of those left out.
    pub listed_left_out: Vec<usize>,
}

fn label(labels: &[String], row: usize) -> Option<String> {
    labels.get(row).filter(|label| !label.is_empty()).cloned()
}

impl Solved<'_> {
    pub fn trip(&self, service: Option<Service>) -> Option<Trip> {
        let Service { site, distance } = service?;
        Some((self.chosen.binary_search(&site).ok()?, Number(distance)))
    }

    pub fn distance_before(&self, point: usize) -> Option<f64> {
        Some(self.nearest_before.get(point)?.as_ref()?.distance)
    }

    /// Whether the placement serves a point that the existing sites alone do not.
    pub fn is_newly_reached(&self, point: usize) -> bool {
        matches!(self.effect, Some(Effect::Served(served)) if served[point].is_some())
            && self.served_before.is_some_and(|before| before[point].is_none())
    }

    pub fn site_name(&self, site: u32) -> String {
        self.problem.instance.site_name(site)
    }

    pub fn demand_name(&self, point: usize) -> String {
        self.problem.instance.demand_name(point as u32)
    }

    pub fn rival_name(&self, rival: usize) -> String {
        let (rivals, space) = (&self.problem.instance.rivals, &self.problem.instance.space);
        let own = label(&rivals.labels, rival).or_else(|| label(&rivals.ids, rival));
        own.unwrap_or_else(|| space.id(rivals.locations[rival]).into_owned())
    }

    pub(super) fn closed(&self) -> impl Iterator<Item = u32> {
        crate::batch::describe::closed(self.problem, self.chosen).filter(|_| self.effect.is_some())
    }

    /// In an infeasible problem, the demand points that all the sites together do not reach, if that is quick to see.
    pub(super) fn out_of_reach(&self) -> Vec<usize> {
        const MOST_STEPS: usize = 2_000_000;
        const MOST_TIMED_SEARCHES: usize = 100;
        let (problem, sites) = (self.problem, self.problem.instance.sites.len());
        let quick = sites
            .saturating_mul(problem.instance.space.location_count().max(problem.instance.demand.len()))
            <= MOST_STEPS;
        let quick = quick && (problem.instance.space.transit().is_none() || sites <= MOST_TIMED_SEARCHES);
        if !(self.infeasible && quick && problem.aim.must_serve_all()) || problem.assigns() {
            return Vec::new();
        }
        match check::evaluate(problem, &Placement::of((0..sites as u32).collect())).effect {
            Effect::Served(services) => {
                (0..services.len()).filter(|&point| services[point].is_none()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn site_location(&self, site: u32) -> u32 {
        self.problem.instance.sites.locations[site as usize]
    }

    pub(super) fn chosen_locations(&self) -> impl Iterator<Item = u32> {
        self.chosen.iter().map(|&site| self.site_location(site))
    }
}

pub(super) fn square(grid: &Grid, location: u32) -> Square {
    (location / grid.columns as u32, location % grid.columns as u32)
}

pub(super) fn as_text(rows: Vec<Vec<u8>>) -> Vec<String> {
    rows.into_iter().map(|row| row.into_iter().map(char::from).collect()).collect()
}

/// At most `most` of the numbers below `count`, evenly spaced.
pub(super) fn sample(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(most).max(1))
}
