//! Trips as demand. The distance from a site to a trip is what stopping there adds to it.

use std::collections::HashMap;

use super::{Distances, NONE, Near, Scratch, Table};
use crate::model::number::at_most;
use crate::model::{Instance, Space};

pub struct Detours {
    /// From the distinct origins to the sites, and from the sites to the distinct destinations.
    pub inward: Distances,
    pub outward: Distances,
    /// By trip, its origin and its destination among those, and the length of its shortest route.
    pub ends: Vec<[u32; 2]>,
    pub direct: Vec<f64>,
    pub site_count: usize,
}

/// One of `locations` for each place among them, and the position of each in that list.
fn distinct(space: &Space, locations: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (mut places, mut positions) = (Vec::new(), HashMap::new());
    let position = |&location: &u32| {
        *positions.entry(space.place_of(location)).or_insert_with(|| {
            places.push(location);
            places.len() as u32 - 1
        })
    };
    let all = locations.iter().map(position).collect();
    (places, all)
}

/// By row, infinite for one that is not `found`.
pub fn by_row(found: &[Near], count: usize) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; count];
    found.iter().for_each(|near| distances[near.row as usize] = near.distance);
    distances
}

/// Rounded distances can make a way round the shorter, and a sum of decimals can miss its last digit.
fn detour(via: f64, direct: f64) -> f64 {
    match () {
        _ if direct.is_infinite() => direct,
        _ if at_most(via, direct) => 0.0,
        _ => via - direct,
    }
}

impl Detours {
    pub fn new(Instance { space, demand, .. }: &Instance, sites: &Vec<u32>) -> Self {
        let [(origins, starts), (destinations, finishes)] =
            [&demand.locations, &demand.ends].map(|all| distinct(space, all));
        let ends: Vec<[u32; 2]> = starts.into_iter().zip(finishes).map(<[u32; 2]>::from).collect();
        let mut direct = vec![0.0; ends.len()];
        if let Space::Points(points) = space {
            for (trip, direct) in direct.iter_mut().enumerate() {
                let [from, to] =
                    [&demand.locations, &demand.ends].map(|all| points.coordinates[all[trip] as usize]);
                *direct = points.rounding.apply(points.metric.measure(from, to));
            }
        } else {
            let (across, mut scratch, mut found) =
                (Distances::between(space, [&origins, &destinations]), Scratch::default(), Vec::new());
            let mut trips: Vec<usize> = (0..ends.len()).collect();
            trips.sort_by_key(|&trip| ends[trip][0]);
            for own in trips.chunk_by(|&a, &b| ends[a][0] == ends[b][0]) {
                across.points_near(ends[own[0]][0], f64::INFINITY, &mut scratch, &mut found);
                let lengths = by_row(&found, destinations.len());
                own.iter().for_each(|&trip| direct[trip] = lengths[ends[trip][1] as usize]);
            }
        }
        let [inward, outward] =
            [[&origins, sites], [sites, &destinations]].map(|tables| Distances::between(space, tables));
        Self { inward, outward, ends, direct, site_count: sites.len() }
    }

    pub fn scan(
        &self,
        (table, row): (Table, u32),
        targets: Table,
        limit: f64,
        scratch: &mut Scratch,
        found: &mut Vec<Near>,
    ) {
        scratch.layers.resize_with(2, Scratch::default);
        let ([before, after], own) = (&mut scratch.layers[..], &mut scratch.of_layer) else { return };
        let mut keep = |row, distance: f64| {
            found.extend((distance <= limit.min(f64::MAX)).then_some(Near { row, distance }))
        };
        match (table, targets) {
            (Table::Sites, Table::Demand) => {
                self.inward.sites_near(row, f64::INFINITY, before, own);
                let firsts = by_row(own, self.inward.site_count);
                self.outward.points_near(row, f64::INFINITY, after, own);
                let lasts = by_row(own, self.outward.point_count);
                for (trip, (&[from, to], &direct)) in (0..).zip(self.ends.iter().zip(&self.direct)) {
                    keep(trip, detour(firsts[from as usize] + lasts[to as usize], direct));
                }
            }
            (Table::Demand, Table::Sites) => {
                let [from, to] = self.ends[row as usize];
                self.inward.points_near(from, f64::INFINITY, before, own);
                let firsts = by_row(own, self.site_count);
                self.outward.sites_near(to, f64::INFINITY, after, own);
                own.iter().for_each(|near| {
                    keep(
                        near.row,
                        detour(firsts[near.row as usize] + near.distance, self.direct[row as usize]),
                    )
                });
            }
            (Table::Sites, Table::Sites) => self.outward.sites_around(row, limit, after, found),
            (Table::Demand, Table::Demand) => {}
        }
    }

    pub fn nearest(&self, sites: &[u32], scratch: &mut Scratch, nearest: &mut [Near]) {
        debug_assert!(nearest.iter().all(|near| near.row == NONE));
        let mut found = Vec::new();
        for (position, &site) in (0..).zip(sites) {
            found.clear();
            self.scan((Table::Sites, site), Table::Demand, f64::INFINITY, scratch, &mut found);
            for &Near { row, distance } in &found {
                if distance < nearest[row as usize].distance {
                    nearest[row as usize] = Near { row: position, distance };
                }
            }
        }
    }

    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        if table == Table::Sites {
            return self.outward.locality_order(table);
        }
        let mut order: Vec<u32> = (0..self.ends.len() as u32).collect();
        order.sort_by_key(|&trip| self.ends[trip as usize]);
        order
    }
}
