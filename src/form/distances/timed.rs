//! Which end of a trip by transit to search from.

use std::collections::HashMap;

use super::{Distances, Heading, Near, Nodes};
use crate::model::Transit;

/// A search towards a place tries every arrival, and takes about so many times as long as one from a place.
const INWARD_EFFORT: usize = 4;

impl Distances {
    /// Whether searches from so many sites take less than those from so many rows at the other end.
    pub(super) fn starts_at_sites(&self, site_count: usize, end_count: usize) -> bool {
        match self.transit.as_ref().map(|transit| transit.is_inward()) {
            Some(true) => site_count * INWARD_EFFORT <= end_count,
            Some(false) => site_count <= end_count * INWARD_EFFORT,
            None => site_count <= end_count,
        }
    }

    /// Calls `visit` with each node that may be within `limit` of `start` once it is rounded, and its trip before that.
    pub(super) fn each_trip(
        &self,
        transit: &dyn Transit,
        (start, heading): (u32, Heading),
        limit: f64,
        visit: &mut dyn FnMut(u32, f64),
    ) {
        let is_site = heading == Heading::Forward;
        match is_site && limit == f64::INFINITY {
            true => transit.trips_of_site(start).routes().for_each(|trip| visit(trip.0, trip.1)),
            false => transit
                .trips(start, is_site, self.unrounded(limit))
                .iter()
                .for_each(|trip| visit(trip.0, trip.1)),
        }
    }

    /// Lowers each of `nearest`, which are the walks between the `points` and the nodes of some `sites`, to the best
    /// ride within `limit`. A walk that is short `enough` may stay.
    pub(super) fn shorten_by(
        &self,
        transit: &dyn Transit,
        (sites, points): (&[u32], &Nodes),
        [enough, limit]: [f64; 2],
        nearest: &mut [Near],
    ) {
        let lower = |known: &mut Near, row: u32, distance: f64| {
            let distance = self.rounding.apply(distance);
            if (distance, row) < (known.distance, known.row) {
                *known = Near { row, distance };
            }
        };
        let far: Vec<usize> = (0..nearest.len()).filter(|&point| nearest[point].distance > enough).collect();
        if self.starts_at_sites(sites.len(), far.len()) {
            for (row, &site) in (0..).zip(sites) {
                self.each_trip(transit, (site, Heading::Forward), limit, &mut |node, distance| {
                    points.each_at(node, |point| lower(&mut nearest[point as usize], row, distance));
                });
            }
            return;
        }
        let rows: HashMap<u32, u32> = sites.iter().copied().zip(0..sites.len() as u32).rev().collect();
        for point in far {
            let (start, known) = ((points.node_of[point], Heading::Backward), &mut nearest[point]);
            self.each_trip(transit, start, limit.min(known.distance), &mut |node, distance| {
                rows.get(&node).into_iter().for_each(|&row| lower(known, row, distance));
            });
        }
    }
}
