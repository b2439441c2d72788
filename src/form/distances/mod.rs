//! Distances between sites and demand, computed when asked for. This is where the spaces end:
//! what lies beyond sees only rows of numbers.

mod detours;
mod kept;
mod lattice;
mod lookup;
mod network;
mod plane;
mod routes;
mod stack;
mod timed;

use std::sync::{Arc, OnceLock};

use super::Journeys;
use super::step::{common_step, step_of_sum};
use crate::model::number::is_whole;
use crate::model::{Instance, Rounding, Space, Streets, Transit};
pub use detours::{Detours, by_row};
pub use kept::KeptDistances;
use lattice::Lattice;
use lookup::Lookup;
pub use network::{Network, Scratch as NetworkScratch};
use plane::Plane;
use routes::Routes;
pub use routes::Routing;
pub use stack::{Layer, Stack, server};

/// Stands for "no row" in a table of rows.
pub const NONE: u32 = u32::MAX;

/// The relative error of a distance. The haversine formula loses half its digits across the globe.
const DISTANCE_ERROR: f64 = 1e-7;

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
pub enum Heading {
    Forward,
    Backward,
}

/// Working memory for one thread's searches.
#[derive(Clone, Default)]
pub struct Scratch {
    lattice: lattice::Scratch,
    network: NetworkScratch,
    /// By box of a plane's demand points, the largest key that is of interest; empty if all are.
    horizons: Vec<f64>,
    /// For a stack, or the two halves of a detour: that of each layer, and what one of them has found.
    layers: Vec<Scratch>,
    of_layer: Vec<Near>,
}

/// The rows of one table as nodes of a lattice, a network or a matrix, and the way back.
struct Nodes {
    node_of: Vec<u32>,
    first_at: Vec<u32>,
    /// The next row at the same node; empty when no two share one.
    next: Vec<u32>,
}

impl Nodes {
    fn new(node_of: Vec<u32>, node_count: usize) -> Self {
        let (mut first_at, mut next) = (vec![NONE; node_count], Vec::new());
        for (row, &node) in node_of.iter().enumerate().rev() {
            let later = std::mem::replace(&mut first_at[node as usize], row as u32);
            if later != NONE {
                next.resize(node_of.len(), NONE);
                next[row] = later;
            }
        }
        Self { node_of, first_at, next }
    }

    /// Lists the rows whose node has a length of at most `limit`, with no branch on each.
    fn list_within(&self, lengths: &[f32], limit: f64, found: &mut Vec<Near>) {
        let (limit, mut count) = (limit.min(f64::MAX), 0);
        found.resize(self.node_of.len(), Near::default());
        for (row, &node) in (0..).zip(&self.node_of) {
            let distance = f64::from(lengths[node as usize]);
            found[count] = Near { row, distance };
            count += usize::from(distance <= limit);
        }
        found.truncate(count);
    }

    #[inline(always)]
    fn each_at(&self, node: u32, mut visit: impl FnMut(u32)) {
        let mut row = self.first_at[node as usize];
        while row != NONE {
            visit(row);
            row = self.next.get(row as usize).copied().unwrap_or(NONE);
        }
    }
}

enum Geometry {
    Lookup(Lookup),
    Lattice(Lattice, [Nodes; 2]),
    Network(Network, [Nodes; 2]),
    Plane(Plane),
    Stack(Stack),
    Detours(Box<Detours>, OnceLock<Arc<Journeys>>),
}

pub struct Distances {
    geometry: Geometry,
    site_count: usize,
    point_count: usize,
    whole: bool,
    grain: f64,
    /// Of each whole trip on streets. A plane does its own.
    rounding: Rounding,
    on_streets: bool,
    /// Has the trips in place of the network, whose walks are never shorter.
    transit: Option<Arc<dyn Transit>>,
    /// By the table where the trips end.
    routes: [OnceLock<Routes>; 2],
}

/// A row that joins no street gets a node to itself, so that it reaches nothing.
fn street_network(streets: &Streets, tables: [&Vec<u32>; 2]) -> Geometry {
    let (network, mut count) = (&streets.network, streets.network.node_count);
    let mut node = |&location: &u32| {
        streets.nodes[location as usize].unwrap_or_else(|| {
            count += 1;
            count as u32 - 1
        })
    };
    let nodes = tables.map(|locations| locations.iter().map(&mut node).collect());
    let nodes = nodes.map(|nodes| Nodes::new(nodes, count));
    Geometry::Network(Network::new(count, &network.edges, network.directed), nodes)
}

impl Distances {
    pub fn new(instance: &Instance) -> Self {
        Self::from_places(instance, &instance.sites.locations)
    }

    /// With the rows at `locations` in place of the sites.
    pub fn from_places(instance: &Instance, locations: &Vec<u32>) -> Self {
        if !instance.demand.are_trips() {
            return Self::between(&instance.space, [locations, &instance.demand.locations]);
        }
        let detours = Box::new(Detours::new(instance, locations));
        let (whole, grain) =
            (detours.inward.whole && detours.outward.whole, detours.outward.grain.min(detours.inward.grain));
        Self::over(
            Geometry::Detours(detours, OnceLock::new()),
            [locations.len(), instance.demand.len()],
            whole,
            grain,
        )
    }

    /// From the rows at `locations` to the sites, which take the place of the demand.
    pub fn to_sites(instance: &Instance, locations: &Vec<u32>) -> Self {
        let mut ends = instance.sites.locations.clone();
        if let Space::Matrix(matrix) = &instance.space {
            // Validation has made each site a destination too.
            ends.iter_mut()
                .for_each(|end| *end = matrix.rows().len() as u32 + matrix.destination_at(*end).unwrap_or(0));
        }
        Self::between(&instance.space, [locations, &ends])
    }

    /// With the first of `tables` as the sites, and the second as the demand.
    fn between(space: &Space, tables: [&Vec<u32>; 2]) -> Self {
        let (geometry, whole) = match space {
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
            Space::Graph(graph) => {
                let count = graph.ids.len();
                let nodes = tables.map(|locations| Nodes::new(locations.clone(), count));
                let whole = graph.edges.iter().all(|edge| is_whole(edge.2));
                (Geometry::Network(Network::new(count, &graph.edges, graph.directed), nodes), whole)
            }
            Space::Matrix(matrix) => {
                (Geometry::Lookup(Lookup::new(matrix, tables)), matrix.distances().all(is_whole))
            }
            Space::Points(points) => {
                let plane = Plane::new(points, tables);
                let whole = points.rounding.rule != Rounding::None || plane.is_whole_by_nature();
                (Geometry::Plane(plane), whole)
            }
            Space::Streets(streets) => (street_network(streets, tables), streets.rounding != Rounding::None),
        };
        let grain = match space {
            _ if whole => 1.0,
            Space::Graph(graph) => common_step(graph.edges.iter().map(|edge| edge.2)),
            Space::Matrix(matrix) => common_step(matrix.distances()),
            Space::Grid(_) | Space::Points(_) | Space::Streets(_) => 0.0,
        };
        let (rounding, on_streets) = match space {
            Space::Streets(streets) => (streets.rounding, true),
            _ => (Rounding::None, false),
        };
        let transit = space.transit().cloned();
        Self { rounding, on_streets, transit, ..Self::over(geometry, tables.map(Vec::len), whole, grain) }
    }

    fn over(geometry: Geometry, [site_count, point_count]: [usize; 2], whole: bool, grain: f64) -> Self {
        Self {
            geometry,
            site_count,
            point_count,
            whole,
            grain,
            rounding: Rounding::None,
            on_streets: false,
            transit: None,
            routes: Default::default(),
        }
    }

    pub fn stacked(stack: Stack) -> Self {
        let own = || stack.layers.iter().map(|layer| &layer.distances);
        let counts =
            [(stack.site_count * stack.period_count) as usize, own().map(|own| own.point_count).sum()];
        let (whole, grain) =
            (own().all(|own| own.whole), own().map(|own| own.grain).fold(f64::INFINITY, step_of_sum));
        Self::over(Geometry::Stack(stack), counts, whole, grain)
    }

    /// If the demand is trips.
    pub fn detours(&self) -> Option<&Detours> {
        if let Geometry::Detours(detours, _) = &self.geometry { Some(detours) } else { None }
    }

    /// Those of the trips of `instance`. No variant of a problem changes `range` or `detour`, so they are kept.
    pub fn journeys(&self, instance: &Instance, range: f64, detour: f64) -> Arc<Journeys> {
        let Geometry::Detours(detours, known) = &self.geometry else { return Arc::default() };
        match instance.demand.are_trips() {
            true => {
                Arc::clone(known.get_or_init(|| Arc::new(Journeys::new(instance, detours, range, detour))))
            }
            false => Arc::default(),
        }
    }

    /// Whether every distance is sure to be a whole number.
    pub fn are_whole(&self) -> bool {
        self.whole
    }

    /// A step of which every distance is a multiple, or 0.
    pub fn grain(&self) -> f64 {
        self.grain
    }

    /// Whether a path one way always means a path back, and paths join. Neither holds in a matrix or by transit.
    pub fn are_symmetric(&self) -> bool {
        match &self.geometry {
            Geometry::Lattice(..) | Geometry::Plane(_) => true,
            Geometry::Network(network, _) => !network.is_directed() && self.transit.is_none(),
            Geometry::Lookup(_) | Geometry::Stack(_) | Geometry::Detours(..) => false,
        }
    }

    /// No more pairs of a site and a demand point than this have a route, unless rows share a place.
    pub fn most_pairs(&self) -> usize {
        match &self.geometry {
            Geometry::Lookup(lookup) => lookup.entry_count(),
            _ => usize::MAX,
        }
    }

    /// How far apart two sites can be that are each within `reach` of a third.
    pub fn span(&self, reach: f64) -> f64 {
        match self.geometry {
            _ if !self.are_symmetric() => f64::INFINITY,
            // Rounding may shorten each leg by up to 1.
            Geometry::Plane(_) if self.whole => 2.0 * reach + 2.0,
            _ if self.rounding != Rounding::None => 2.0 * reach + 2.0,
            _ if self.whole => 2.0 * reach,
            _ => 2.0 * reach * (1.0 + DISTANCE_ERROR),
        }
    }

    /// Working memory with which a search may pass over demand points that are beyond their own `limits`.
    pub fn scratch_within(&self, limits: &[f64]) -> Scratch {
        match &self.geometry {
            Geometry::Plane(plane) => Scratch { horizons: plane.horizons(limits), ..Scratch::default() },
            Geometry::Stack(stack) => stack.scratch_within(limits),
            Geometry::Lookup(_) | Geometry::Lattice(..) | Geometry::Network(..) | Geometry::Detours(..) => {
                Scratch::default()
            }
        }
    }

    /// The demand points that have a path from `point`.
    pub fn points_around(&self, point: u32, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Demand, point), Table::Demand, Heading::Forward, f64::INFINITY, scratch, found);
    }

    /// On streets that are in several pieces, the sites that reach one demand point of each. Otherwise nothing.
    pub fn sites_by_piece(&self) -> Vec<Vec<u32>> {
        /// Each piece costs two searches.
        const MOST_PIECES: usize = 64;
        let (mut scratch, mut found, mut pieces) = (Scratch::default(), Vec::new(), Vec::new());
        let mut is_seen = vec![!self.on_streets || self.transit.is_some(); self.point_count];
        while let Some(point) = is_seen.iter().position(|&seen| !seen).filter(|_| pieces.len() < MOST_PIECES)
        {
            self.points_around(point as u32, &mut scratch, &mut found);
            found.iter().for_each(|near| is_seen[near.row as usize] = true);
            self.sites_near(point as u32, f64::INFINITY, &mut scratch, &mut found);
            pieces.push(found.iter().map(|near| near.row).collect());
        }
        if pieces.len() > 1 { pieces } else { Vec::new() }
    }

    /// The demand points at most `limit` from a site, in no set order.
    pub fn points_near(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Sites, site), Table::Demand, Heading::Forward, limit, scratch, found);
    }

    /// The sites at most `limit` from a demand point, in no set order.
    pub fn sites_near(&self, point: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Demand, point), Table::Sites, Heading::Backward, limit, scratch, found);
    }

    /// The sites at most `limit` from a site, going there.
    pub fn sites_from(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.scan((Table::Sites, site), Table::Sites, Heading::Forward, limit, scratch, found);
    }

    /// The other sites at most `limit` from a site, in the shorter direction.
    pub fn sites_around(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        self.sites_from(site, limit, scratch, found);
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
        let (starts, ends) = if heading == Heading::Forward { (table, targets) } else { (targets, table) };
        let routes = self.routes[ends as usize].get().filter(|_| starts == Table::Sites);
        let Some(trips) = routes.and_then(|routes| routes.of(row, heading, limit)) else {
            return self.search((table, row), targets, heading, limit, scratch, found);
        };
        found.clear();
        trips
            .routes()
            .filter(|trip| trip.1 <= limit)
            .for_each(|(row, distance)| found.push(Near { row, distance }));
    }

    fn search(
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
            nodes[targets as usize].each_at(node, |row| found.push(Near { row, distance }));
        };
        match &self.geometry {
            Geometry::Lattice(lattice, nodes) => {
                let visit = |node, distance, _| record(nodes, node, distance);
                lattice.flood(&[start(nodes)], limit, &mut scratch.lattice, visit);
            }
            Geometry::Network(network, nodes) => {
                if self.transit.is_none()
                    && let Some(lengths) = network.remembered_row(start(nodes), &mut scratch.network)
                {
                    // They are whole, so rounding would change nothing.
                    return nodes[targets as usize].list_within(lengths, limit, found);
                }
                let mut visit = |node, distance| record(nodes, node, distance);
                match &self.transit {
                    Some(transit) => self.each_trip(&**transit, (start(nodes), heading), limit, &mut visit),
                    None => network.scan(
                        start(nodes),
                        heading,
                        self.unrounded(limit),
                        &mut scratch.network,
                        visit,
                    ),
                }
                if self.rounding == Rounding::None {
                    return;
                }
                found.iter_mut().for_each(|near| near.distance = self.rounding.apply(near.distance));
                found.retain(|near| near.distance <= limit);
            }
            Geometry::Plane(plane) => plane.scan((table, row), targets, (limit, &scratch.horizons), found),
            Geometry::Lookup(lookup) => lookup.scan((table, row), targets, heading, limit, found),
            Geometry::Stack(stack) => stack.scan((table, row), targets, limit, scratch, found),
            Geometry::Detours(detours, _) => detours.scan((table, row), targets, limit, scratch, found),
        }
    }

    /// No longer trip on streets is rounded to `limit` or less.
    fn unrounded(&self, limit: f64) -> f64 {
        if self.rounding == Rounding::None { limit } else { limit + 1.0 }
    }

    /// For each demand point, the nearest of `sites` as a position in that list, or [`NONE`] at infinity.
    /// A site past `limit` may or may not be found.
    pub fn nearest(&self, sites: &[u32], limit: f64, scratch: &mut Scratch, nearest: &mut Vec<Near>) {
        self.near_enough(sites, [0.0, limit], scratch, nearest);
    }

    /// The same, but any site within the distance `enough` may stand for the nearest.
    pub fn near_enough(
        &self,
        sites: &[u32],
        [enough, limit]: [f64; 2],
        scratch: &mut Scratch,
        nearest: &mut Vec<Near>,
    ) {
        nearest.clear();
        nearest.resize(self.point_count, Near { row: NONE, distance: f64::INFINITY });
        if self.routes[Table::Demand as usize]
            .get()
            .is_some_and(|routes| routes.nearest(sites, limit, nearest))
        {
            return;
        }
        let starts = |nodes: &[Nodes; 2]| {
            sites.iter().map(|&site| nodes[0].node_of[site as usize]).collect::<Vec<_>>()
        };
        let mut record = |nodes: &[Nodes; 2], node: u32, distance, row| {
            nodes[1].each_at(node, |point| nearest[point as usize] = Near { row, distance });
        };
        match &self.geometry {
            Geometry::Lattice(lattice, nodes) => {
                let visit = |node, distance, start| record(nodes, node, distance, start);
                lattice.flood(&starts(nodes), f64::INFINITY, &mut scratch.lattice, visit);
            }
            Geometry::Network(network, nodes) => {
                let visit = |node, distance, start| record(nodes, node, self.rounding.apply(distance), start);
                network.nearest(&starts(nodes), &mut scratch.network, visit);
                if let Some(transit) = &self.transit {
                    self.shorten_by(&**transit, (&starts(nodes), &nodes[1]), [enough, limit], nearest);
                }
            }
            Geometry::Plane(plane) => plane.nearest(sites, nearest),
            Geometry::Lookup(lookup) => lookup.nearest(sites, nearest),
            Geometry::Stack(stack) => stack.nearest(sites, limit, scratch, nearest),
            Geometry::Detours(detours, _) => detours.nearest(sites, scratch, nearest),
        }
    }

    /// The rows of a table in an order that keeps neighbours together, as far as that is cheap to know.
    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        match &self.geometry {
            Geometry::Plane(plane) => plane.locality_order(table),
            Geometry::Stack(stack) => stack.locality_order(table),
            Geometry::Detours(detours, _) => detours.locality_order(table),
            Geometry::Lattice(_, nodes)
            | Geometry::Network(_, nodes)
            | Geometry::Lookup(Lookup { nodes, .. }) => {
                let (nodes, mut order) = (&nodes[table as usize], Vec::new());
                (0..nodes.first_at.len() as u32).for_each(|node| nodes.each_at(node, |row| order.push(row)));
                order
            }
        }
    }
}
