//! Distances between sites and demand, computed when asked for. This is where the spaces end:
//! what lies beyond sees only rows of numbers.

mod lattice;
mod network;
mod plane;

use super::grain::grain;
use crate::model::number::is_whole;
use crate::model::{Graph, Instance, Matrix, Rounding, Space};
use lattice::Lattice;
use network::Network;
use plane::Plane;

/// Stands for "no row" in a table of rows.
pub const NONE: u32 = u32::MAX;

/// A row of the sites or demand table, and how far away it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Near {
    pub row: u32,
    pub distance: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Sites,
    Demand,
}

/// Along the arrows of a directed graph, or against them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    Forward,
    Backward,
}

/// Working memory for one thread's searches.
#[derive(Clone, Default)]
pub struct Scratch {
    lattice: lattice::Scratch,
    network: network::Scratch,
}

/// The rows of one table as nodes of a lattice or a network, and the way back.
struct Nodes {
    node_of: Vec<u32>,
    row_at: Vec<u32>,
}

impl Nodes {
    fn new(node_of: Vec<u32>, node_count: usize) -> Self {
        let mut row_at = vec![NONE; node_count];
        (0..).zip(&node_of).for_each(|(row, &node)| row_at[node as usize] = row);
        Self { node_of, row_at }
    }
}

enum Geometry {
    Lattice(Lattice, [Nodes; 2]),
    Network(Network, [Nodes; 2]),
    Plane(Plane),
}

pub struct Distances {
    geometry: Geometry,
    point_count: usize,
    whole: bool,
    grain: f64,
}

impl Distances {
    pub fn new(instance: &Instance) -> Self {
        let tables = [&instance.sites.locations, &instance.demand.locations];
        let network = |arcs: &[(u32, u32, f64)], directed| {
            let count = instance.space.location_count();
            let nodes = tables.map(|locations| Nodes::new(locations.clone(), count));
            let whole = arcs.iter().all(|arc| is_whole(arc.2));
            let bipartite = matches!(instance.space, Space::Matrix(_));
            (Geometry::Network(Network::new(count, arcs, directed, bipartite), nodes), whole)
        };
        let (geometry, whole) = match &instance.space {
            Space::Grid(grid) => {
                let lattice = Lattice::new(grid);
                let nodes = tables.map(|locations| {
                    Nodes::new(
                        locations.iter().map(|&cell| lattice.node(cell)).collect(),
                        lattice.node_count(),
                    )
                });
                (Geometry::Lattice(lattice, nodes), true)
            }
            Space::Graph(graph) => network(&graph.edges, graph.directed),
            Space::Matrix(matrix) => network(&matrix.pairs, true),
            Space::Points(points) => {
                let plane = Plane::new(points, tables);
                let whole = points.rounding != Rounding::None || plane.is_whole_by_nature();
                (Geometry::Plane(plane), whole)
            }
        };
        let grain = match &instance.space {
            _ if whole => 1.0,
            Space::Graph(Graph { edges: arcs, .. }) | Space::Matrix(Matrix { pairs: arcs, .. }) => {
                grain(arcs.iter().map(|arc| arc.2))
            }
            Space::Grid(_) | Space::Points(_) => 0.0,
        };
        Self { geometry, point_count: instance.demand.len(), whole, grain }
    }

    /// Whether every distance is sure to be a whole number.
    pub fn are_whole(&self) -> bool {
        self.whole
    }

    /// A step of which every distance is a multiple, or 0.
    pub fn grain(&self) -> f64 {
        self.grain
    }

    /// Whether a path one way always means a path back.
    pub fn are_symmetric(&self) -> bool {
        !matches!(&self.geometry, Geometry::Network(network, _) if network.is_directed())
    }

    /// How far apart two sites can be that are each within `reach` of a third.
    pub fn span(&self, reach: f64) -> f64 {
        match self.geometry {
            _ if !self.are_symmetric() => f64::INFINITY,
            // Rounding may shorten each leg by up to 1.
            Geometry::Plane(_) if self.whole => 2.0 * reach + 2.0,
            _ if self.whole => 2.0 * reach,
            // Distances across the globe lose half their digits.
            _ => 2.0 * reach * (1.0 + 1e-7),
        }
    }

    /// The demand points that have a path from `point`.
    pub fn points_around(&self, point: u32, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Demand, point), Table::Demand, Heading::Forward, f64::INFINITY, scratch, found);
    }

    /// The demand points at most `limit` from a site, in no set order.
    pub fn points_near(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Sites, site), Table::Demand, Heading::Forward, limit, scratch, found);
    }

    /// The sites at most `limit` from a demand point, in no set order.
    pub fn sites_near(&self, point: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Demand, point), Table::Sites, Heading::Backward, limit, scratch, found);
    }

    /// The other sites at most `limit` from a site, in the shorter direction.
    pub fn sites_around(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Sites, site), Table::Sites, Heading::Forward, limit, scratch, found);
        if !self.are_symmetric() {
            let mut against = Vec::new();
            self.scan((Table::Sites, site), Table::Sites, Heading::Backward, limit, scratch, &mut against);
            found.append(&mut against);
            found.sort_unstable_by(|a, b| a.row.cmp(&b.row).then(a.distance.total_cmp(&b.distance)));
            found.dedup_by_key(|near| near.row);
        }
        found.retain(|near| near.row != site);
    }

    fn scan(
        &self,
        (table, row): (Table, u32),
        targets: Table,
        heading: Heading,
        limit: f64,
        scratch: &mut Scratch,
        found: &mut Vec<Near>,
    ) {
        found.clear();
        let start = |nodes: &[Nodes; 2]| nodes[table as usize].node_of[row as usize];
        let mut record = |nodes: &[Nodes; 2], node: u32, distance| {
            let row = nodes[targets as usize].row_at[node as usize];
            if row != NONE {
                found.push(Near { row, distance });
            }
        };
        match &self.geometry {
            Geometry::Lattice(lattice, nodes) => {
                let visit = |node, distance, _| record(nodes, node, distance);
                lattice.flood(&[start(nodes)], limit, &mut scratch.lattice, visit);
            }
            Geometry::Network(network, nodes) => {
                let visit = |node, distance| record(nodes, node, distance);
                network.scan(start(nodes), heading, limit, &mut scratch.network, visit);
            }
            Geometry::Plane(plane) => plane.scan((table, row), targets, limit, found),
        }
    }

    /// For each demand point, the nearest of `sites` as a position in that list, or [`NONE`] at infinity.
    pub fn nearest(&self, sites: &[u32], scratch: &mut Scratch, nearest: &mut Vec<Near>) {
        nearest.clear();
        nearest.resize(self.point_count, Near { row: NONE, distance: f64::INFINITY });
        let starts = |nodes: &[Nodes; 2]| {
            sites.iter().map(|&site| nodes[0].node_of[site as usize]).collect::<Vec<_>>()
        };
        let mut record = |nodes: &[Nodes; 2], node: u32, distance, row| {
            if let Some(known) = nearest.get_mut(nodes[1].row_at[node as usize] as usize) {
                *known = Near { row, distance };
            }
        };
        match &self.geometry {
            Geometry::Lattice(lattice, nodes) => {
                let visit = |node, distance, start| record(nodes, node, distance, start);
                lattice.flood(&starts(nodes), f64::INFINITY, &mut scratch.lattice, visit);
            }
            Geometry::Network(network, nodes) => {
                let visit = |node, distance, start| record(nodes, node, distance, start);
                network.nearest(&starts(nodes), &mut scratch.network, visit);
            }
            Geometry::Plane(plane) => plane.nearest(sites, nearest),
        }
    }

    /// The rows of a table in an order that keeps neighbours together, as far as that is cheap to know.
    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        match &self.geometry {
            Geometry::Plane(plane) => plane.locality_order(table),
            Geometry::Lattice(_, nodes) | Geometry::Network(_, nodes) => {
                let rows = nodes[table as usize].row_at.iter().copied();
                rows.filter(|&row| row != NONE).collect()
            }
        }
    }
}
