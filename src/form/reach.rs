//! The table of which site may serve which client, and from how far. Every engine fills its own layout from this.

use super::{Lists, Near, Scratch, Service, Table};

/// A table is built for each site from a search for each point, if the points are fewer by this factor.
const FAR_FEWER: usize = 4;
/// The same if most of their limits are shorter than the longest by this factor.
const FAR_SHORTER: f64 = 10.0;
/// So few rows say little of the rest.
const FIRST_ROWS: usize = 100;

/// The table by site or by point, a row at a time. Rows are searched for as they are asked for.
pub struct Reach<'a> {
    service: &'a Service<'a>,
    by: Table,
    /// By point, the farthest that it is served from; empty if they are all `farthest`.
    limits: &'a [f64],
    farthest: f64,
    /// All the rows, if they were found from the other side.
    listed: Option<Lists<Near>>,
    scratch: Scratch,
    found: Vec<Near>,
}

impl<'a> Reach<'a> {
    /// Each row has the points that a site may serve.
    pub fn of_sites(service: &'a Service<'a>) -> Self {
        let (scratch, found) = Default::default();
        Self { service, by: Table::Sites, limits: &[], farthest: f64::INFINITY, listed: None, scratch, found }
    }

    /// Each row has the sites that may serve a point.
    pub fn of_points(service: &'a Service<'a>) -> Self {
        Self { by: Table::Demand, ..Self::of_sites(service) }
    }

    /// Without the pairs beyond each point's own limit.
    pub fn within(self, limits: &'a [f64]) -> Self {
        debug_assert_eq!(limits.len(), self.service.point_count);
        let farthest = limits.iter().copied().fold(0.0, f64::max);
        let are_alike = limits.iter().all(|&limit| limit == farthest);
        match are_alike {
            true => Self { farthest, ..self },
            false => {
                Self { limits, farthest, scratch: self.service.distances.scratch_within(limits), ..self }
            }
        }
    }

    /// For a caller that will ask for every row. If the other side is quicker, this searches from there at once,
    /// unless that finds more than `most` pairs or `go_on` says no.
    pub fn in_full(mut self, most: usize, go_on: impl Fn() -> bool) -> Self {
        let (sites, points) = (self.service.site_count, self.service.point_count);
        // A search from a site must go as far as the point with the longest limit asks.
        let short = self.limits.iter().filter(|&&limit| limit * FAR_SHORTER < self.farthest).count();
        let are_uneven = 2 * short > points && points <= FAR_FEWER * sites;
        let (other, others, rows) = match self.by {
            Table::Sites if points * FAR_FEWER < sites || are_uneven => (Table::Demand, points, sites),
            Table::Demand if sites < points => (Table::Sites, sites, points),
            _ => return self,
        };
        let mut pairs = Vec::new();
        for row in 0..others as u32 {
            // At the rate so far, with room for chance.
            let expected = pairs.len() / (2 * row as usize + FIRST_ROWS) * others;
            if pairs.len().max(expected) > most || !go_on() {
                return self;
            }
            self.search(other, row);
            pairs.extend(self.found.iter().map(|near| (near.row, Near { row, ..*near })));
        }
        Self { listed: Some(Lists::grouped(rows, pairs.iter().copied())), ..self }
    }

    /// One row, in no set order.
    pub fn of(&mut self, row: u32) -> &[Near] {
        if self.listed.is_none() {
            self.search(self.by, row);
        }
        self.listed.as_ref().map_or(&self.found, |listed| &listed[row as usize])
    }

    fn search(&mut self, from: Table, row: u32) {
        let Self { service, limits, farthest, scratch, found, .. } = self;
        if from == Table::Demand {
            return service.sites_near(row, *limits.get(row as usize).unwrap_or(farthest), scratch, found);
        }
        service.points_near(row, *farthest, scratch, found);
        if !limits.is_empty() {
            // No branch here, since no processor could predict it.
            let mut kept = 0;
            for at in 0..found.len() {
                let near = found[at];
                found[kept] = near;
                kept += usize::from(near.distance <= limits[near.row as usize]);
            }
            found.truncate(kept);
        }
    }
}
