//! Searches over a network that are run ahead of the engines, on all threads, and remembered.

use std::sync::OnceLock;
use std::sync::atomic::{
    AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};
use std::thread;

use super::{Distances, Geometry, Heading, Near, Scratch, Table};
use crate::model::number::TOLERANCE;
use crate::model::{MatrixRow, Objective, Problem};

/// The searches times nodes, a few seconds' worth, up to which it pays to route pairs that may never be asked for.
const SPECULATIVE_WORK: usize = 30_000_000;
/// A graph is routed ahead if it has this many nodes for each search, as roads with some places on them do.
/// Where most nodes are places, the engines' own searches stop far short of the whole graph.
const NODES_PER_SEARCH: usize = 8;

/// What routing may use.
pub struct Routing<'a> {
    /// The widest `radius` that these distances will serve; infinite if there is none.
    pub radius: f64,
    pub threads: usize,
    pub bytes: usize,
    /// Is told the searches done and their total, and says whether to go on.
    pub proceed: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

/// The trips from the sites to the rows of one table.
pub struct Routes {
    /// Forward if the searches start at the sites.
    heading: Heading,
    /// No longer trip is remembered.
    horizon: f64,
    /// What each search found. A stopped run leaves gaps, which the next setting of a sweep fills.
    rows: Vec<OnceLock<MatrixRow>>,
    width: usize,
    bytes: AtomicUsize,
    done: AtomicUsize,
    /// The same trips from their other end.
    columns: OnceLock<Vec<MatrixRow>>,
}

impl Distances {
    /// Whether all trips are found sooner from the demand than from the sites.
    pub fn starts_at_demand(&self) -> bool {
        !self.starts_at_sites(self.site_count, self.point_count)
    }

    /// Runs the searches that `problem` will need, unless they are too many to hold or most would be wasted.
    /// Whatever is not remembered is searched for on demand, so this changes no distance.
    pub fn route(&self, problem: &Problem, routing: &Routing) {
        let Geometry::Network(network, nodes) = &self.geometry else { return };
        let ends = if problem.objective() == Objective::Disperse { Table::Sites } else { Table::Demand };
        let (site_count, end_count) = (nodes[0].node_of.len(), nodes[ends as usize].node_of.len());
        let (heading, [starts, targets], count, width) = match self.starts_at_sites(site_count, end_count) {
            true => (Heading::Forward, [Table::Sites, ends], site_count, end_count),
            false => (Heading::Backward, [ends, Table::Sites], end_count, site_count),
        };
        let horizon = routing.radius * (1.0 + TOLERANCE);
        // The search for a worst case asks only about the few rows that decide it.
        let needs_all =
            !matches!(problem.objective(), Objective::Spread | Objective::Disperse) || problem.assigns();
        let pays = needs_all || self.transit.is_some() || count * network.node_count() <= SPECULATIVE_WORK;
        let suits =
            self.on_streets || (!network.remembers() && count * NODES_PER_SEARCH <= network.node_count());
        // Half of the memory is for the columns.
        let most_bytes = routing.bytes / 2;
        let may_fit = horizon.is_finite() || count * width * size_of::<f64>() <= most_bytes;
        if !(pays && suits && may_fit) {
            return;
        }
        let routes = self.routes[ends as usize].get_or_init(|| Routes::new(heading, horizon, count, width));
        let missing: Vec<u32> =
            (0..count as u32).filter(|&row| routes.rows[row as usize].get().is_none()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let (mut scratch, mut found) = (Scratch::default(), Vec::new());
            while routes.bytes.load(Relaxed) < most_bytes
                && let Some(&row) = missing.get(next.fetch_add(1, Relaxed))
                && (routing.proceed)(routes.done.load(Relaxed), count)
            {
                self.search((starts, row), targets, heading, routes.horizon, &mut scratch, &mut found);
                routes.remember(row, &found);
            }
        };
        thread::scope(|scope| {
            // A thread that the system refuses leaves its share to the others.
            (1..routing.threads.min(missing.len()))
                .for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
    }
}

impl Routes {
    fn new(heading: Heading, horizon: f64, count: usize, width: usize) -> Self {
        let (bytes, done, columns) = Default::default();
        Self { heading, horizon, rows: vec![OnceLock::new(); count], width, bytes, done, columns }
    }

    fn remember(&self, row: u32, found: &[Near]) {
        let trips = MatrixRow::of(found.iter().map(|near| (near.row, near.distance)).collect(), self.width);
        let bytes = match &trips {
            MatrixRow::Dense(distances) => size_of_val(&**distances),
            MatrixRow::Sparse(routes) => size_of_val(&**routes),
        };
        if self.rows[row as usize].set(trips).is_ok() {
            self.bytes.fetch_add(bytes, Relaxed);
            self.done.fetch_add(1, Release);
        }
    }

    /// The trips that start or end at `row`, if all those up to `limit` are remembered.
    pub(super) fn of(&self, row: u32, heading: Heading, limit: f64) -> Option<&MatrixRow> {
        if limit > self.horizon {
            None
        } else if heading == self.heading {
            self.rows[row as usize].get()
        } else if self.done.load(Acquire) == self.rows.len() {
            Some(&self.columns.get_or_init(|| self.transposed())[row as usize])
        } else {
            None
        }
    }

    /// Lowers each of `nearest` to its nearest of `sites`, and says whether it could: all their trips must be known.
    pub(super) fn nearest(&self, sites: &[u32], limit: f64, nearest: &mut [Near]) -> bool {
        let rows = sites.iter().map(|&site| self.of(site, Heading::Forward, limit));
        let Some(rows) = rows.collect::<Option<Vec<_>>>() else { return false };
        for (position, row) in (0..).zip(rows) {
            row.routes().for_each(|(point, distance)| {
                if distance < nearest[point as usize].distance {
                    nearest[point as usize] = Near { row: position, distance };
                }
            });
        }
        true
    }

    fn transposed(&self) -> Vec<MatrixRow> {
        let rows = || self.rows.iter().filter_map(OnceLock::get);
        let mut counts = vec![0; self.width];
        rows().flat_map(MatrixRow::routes).for_each(|(to, _)| counts[to as usize] += 1);
        // Each column is filled in its final form, so that no third copy of the trips is ever held.
        let empty = |&count: &usize| match 2 * count < self.rows.len() {
            true => MatrixRow::Sparse(vec![(0, 0.0); count].into()),
            false => MatrixRow::Dense(vec![f64::INFINITY; self.rows.len()].into()),
        };
        let (mut columns, mut filled): (Vec<_>, _) =
            (counts.iter().map(empty).collect(), vec![0; self.width]);
        for (from, row) in (0..).zip(rows()) {
            for (to, distance) in row.routes() {
                match &mut columns[to as usize] {
                    MatrixRow::Dense(distances) => distances[from as usize] = distance,
                    MatrixRow::Sparse(routes) => routes[filled[to as usize]] = (from, distance),
                }
                filled[to as usize] += 1;
            }
        }
        columns
    }
}
