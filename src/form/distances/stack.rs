//! The distances of several scenarios and periods as one table. Its sites are *choices*: each site in each period
//! in which it may open. Its points are those of each *layer* in turn.

use std::ops::Range;
use std::sync::Arc;

use super::{Distances, NONE, Near, Scratch, Table};

/// The demand of some cases, which the sites serve that have opened by its period and are not closed in it.
pub struct Layer {
    pub distances: Arc<Distances>,
    pub points: Range<usize>,
    pub period: u32,
    /// Ascending.
    pub closed: Vec<u32>,
}

pub struct Stack {
    pub layers: Vec<Layer>,
    /// The choice to open a site in a period is `period × site_count + site`.
    pub site_count: u32,
    pub period_count: u32,
}

/// The site of `choice`, if it has opened by `period` and is not among the ascending `closed`.
#[inline]
pub fn server(choice: u32, site_count: u32, period: u32, closed: &[u32]) -> Option<u32> {
    Some(choice % site_count)
        .filter(|site| choice / site_count <= period && closed.binary_search(site).is_err())
}

impl Stack {
    fn server(&self, choice: u32, layer: &Layer) -> Option<u32> {
        server(choice, self.site_count, layer.period, &layer.closed)
    }

    /// Adds the choices that open the site `near` in the first so many `periods`.
    fn push_choices(&self, near: Near, periods: u32, found: &mut Vec<Near>) {
        found.extend((0..periods).map(|period| Near { row: period * self.site_count + near.row, ..near }));
    }

    pub fn scan(
        &self,
        (table, row): (Table, u32),
        targets: Table,
        limit: f64,
        scratch: &mut Scratch,
        found: &mut Vec<Near>,
    ) {
        scratch.layers.resize_with(self.layers.len(), Scratch::default);
        let (layers, own) = (self.layers.iter().zip(&mut scratch.layers), &mut scratch.of_layer);
        match (table, targets) {
            (Table::Sites, Table::Demand) => {
                for (layer, scratch) in layers {
                    let Some(site) = self.server(row, layer) else { continue };
                    layer.distances.points_near(site, limit, scratch, own);
                    found.extend(
                        own.iter().map(|near| Near { row: near.row + layer.points.start as u32, ..*near }),
                    );
                }
            }
            (Table::Demand, Table::Sites) => {
                let at = self.layers.partition_point(|layer| layer.points.end <= row as usize);
                let layer = &self.layers[at];
                layer.distances.sites_near(
                    row - layer.points.start as u32,
                    limit,
                    &mut scratch.layers[at],
                    own,
                );
                own.retain(|near| layer.closed.binary_search(&near.row).is_err());
                own.iter().for_each(|&near| self.push_choices(near, layer.period + 1, found));
            }
            // A pair may come several times. The caller keeps its shortest distance.
            (Table::Sites, Table::Sites) => {
                for (layer, scratch) in layers.filter(|(layer, _)| layer.period == 0) {
                    layer.distances.sites_around(row % self.site_count, limit, scratch, own);
                    own.iter().for_each(|&near| self.push_choices(near, self.period_count, found));
                }
            }
            (Table::Demand, Table::Demand) => {}
        }
    }

    pub fn nearest(&self, choices: &[u32], limit: f64, scratch: &mut Scratch, nearest: &mut [Near]) {
        scratch.layers.resize_with(self.layers.len(), Scratch::default);
        for (layer, own_scratch) in self.layers.iter().zip(&mut scratch.layers) {
            let serving =
                (0_u32..).zip(choices).filter_map(|(at, &choice)| Some((at, self.server(choice, layer)?)));
            let (positions, sites): (Vec<u32>, Vec<u32>) = serving.unzip();
            layer.distances.nearest(&sites, limit, own_scratch, &mut scratch.of_layer);
            for (near, own) in nearest[layer.points.clone()].iter_mut().zip(&scratch.of_layer) {
                *near = Near { row: positions.get(own.row as usize).copied().unwrap_or(NONE), ..*own };
            }
        }
    }

    pub fn scratch_within(&self, limits: &[f64]) -> Scratch {
        let layers =
            self.layers.iter().map(|layer| layer.distances.scratch_within(&limits[layer.points.clone()]));
        Scratch { layers: layers.collect(), ..Scratch::default() }
    }

    /// The points of a layer stay together.
    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        let shifted = |layer: &Layer, by: u32| {
            layer.distances.locality_order(table).into_iter().map(move |row| row + by)
        };
        match table {
            Table::Sites => (0..self.period_count)
                .flat_map(|period| shifted(&self.layers[0], period * self.site_count))
                .collect(),
            Table::Demand => {
                self.layers.iter().flat_map(|layer| shifted(layer, layer.points.start as u32)).collect()
            }
        }
    }
}
