//! Distances and floods, straight from their definitions. A question costs what its answer spans, not all pairs.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use super::cloud::Cloud;
use super::lookup::Lookup;
use crate::model::number::TOLERANCE;
use crate::model::{Grid, Instance, MatrixRow, Points, Roles, Space, Streets};

/// The shortest way to one location from one of several starts. Of two that are as short, the earlier start comes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Arrival {
    pub distance: f64,
    /// The position of the start in the list of starts.
    pub start: usize,
}

impl Arrival {
    const NEVER: Self = Self { distance: f64::INFINITY, start: usize::MAX };

    /// Enters the `best` arrivals, which are in order and from different starts, if it belongs there.
    fn enter(self, best: &mut [Self]) -> bool {
        let rival = best.iter().position(|other| other.start == self.start).unwrap_or(best.len() - 1);
        let is_better = self < best[rival];
        if is_better {
            let rank = best.partition_point(|other| *other < self);
            best.copy_within(rank..rival, rank + 1);
            best[rank] = self;
        }
        is_better
    }
}

/// The nodes that a flood has yet to leave, nearest first.
enum Frontier {
    /// Where all steps are alike, that is the order in which they came.
    Even(VecDeque<(Arrival, u32)>),
    /// Numbers that are not negative sort like their bits.
    Uneven(BinaryHeap<Reverse<(u64, u32, u32)>>),
}

impl Frontier {
    fn of(space: &Space) -> Self {
        if let Space::Grid(_) = space { Self::Even(VecDeque::new()) } else { Self::Uneven(BinaryHeap::new()) }
    }

    fn push(&mut self, arrival: Arrival, node: u32) {
        match self {
            Self::Even(queue) => queue.push_back((arrival, node)),
            Self::Uneven(heap) => {
                heap.push(Reverse((arrival.distance.to_bits(), arrival.start as u32, node)))
            }
        }
    }

    fn pop(&mut self) -> Option<(Arrival, u32)> {
        match self {
            Self::Even(queue) => queue.pop_front(),
            Self::Uneven(heap) => heap.pop().map(|Reverse((bits, start, node))| {
                (Arrival { distance: f64::from_bits(bits), start: start as usize }, node)
            }),
        }
    }
}

/// Leaves room for the forgiveness of decimals.
fn generous(limit: f64) -> f64 {
    limit * (1.0 + 2.0 * TOLERANCE)
}

/// Trips end at *nodes*, which are the locations themselves except on streets and in a matrix.
pub struct Travel<'a> {
    space: &'a Space,
    /// The ways out of each node of a graph or of streets.
    links: Vec<Vec<(u32, f64)>>,
    /// By node, all infinite. A small flood borrows it, and so costs nothing for the nodes that it misses.
    unvisited: Cell<Vec<f64>>,
}

/// Some locations, arranged for finding those near a start.
pub struct Targets<'a> {
    travel: &'a Travel<'a>,
    locations: &'a [u32],
    cloud: OnceCell<Cloud>,
    by_node: OnceCell<Lookup>,
}

impl<'a> Travel<'a> {
    pub fn new(space: &'a Space) -> Self {
        let (count, edges, directed) = match space {
            Space::Graph(graph) => (graph.ids.len(), &graph.edges[..], graph.directed),
            Space::Streets(Streets { network, .. }) => {
                (network.node_count, &network.edges[..], network.directed)
            }
            Space::Grid(_) | Space::Points(_) | Space::Matrix(_) => (0, &[][..], true),
        };
        let mut links = vec![Vec::new(); count];
        for &(from, to, length) in edges {
            links[from as usize].push((to, length));
            if !directed {
                links[to as usize].push((from, length));
            }
        }
        Self { space, links, unvisited: Cell::default() }
    }

    fn node_count(&self) -> usize {
        match self.space {
            Space::Streets(_) => self.links.len(),
            Space::Matrix(matrix) => matrix.destination_count(),
            space => space.location_count(),
        }
    }

    fn node(&self, location: u32) -> Option<u32> {
        match self.space {
            Space::Streets(streets) => streets.nodes[location as usize],
            Space::Matrix(matrix) => matrix.destination_at(location),
            _ => Some(location),
        }
    }

    /// Calls `read` with the trips from `start` by node and before rounding, where those are looked up: nothing is
    /// chained, and a place is as far from itself as they say.
    fn looked_up<T>(&self, start: u32, read: impl FnOnce(&MatrixRow) -> T) -> Option<T> {
        match self.space {
            Space::Matrix(matrix) => Some(read(&matrix.rows()[start as usize])),
            space => Some(read(&space.transit()?.trips_of_site(self.node(start)?))),
        }
    }

    /// The distance of a whole trip of this length.
    fn rounded(&self, length: f64) -> f64 {
        match self.space {
            Space::Points(points) if length.is_finite() => points.rounding.apply(length),
            Space::Streets(streets) if length.is_finite() => streets.rounding.apply(length),
            _ => length,
        }
    }

    /// Calls `visit` with each node one step from `node`, and the length of that step.
    pub fn steps(&self, node: u32, mut visit: impl FnMut(u32, f64)) {
        match self.space {
            Space::Grid(grid) => grid_steps(grid, grid.diagonal, node, |next| visit(next, 1.0)),
            Space::Graph(_) | Space::Streets(_) => {
                self.links[node as usize].iter().for_each(|&(next, length)| visit(next, length))
            }
            Space::Points(_) | Space::Matrix(_) => {}
        }
    }

    /// The arrival at every location. One that is clearly past `limit` may be given as infinitely far.
    pub fn arrivals(&self, starts: &[u32], limit: f64) -> Vec<Arrival> {
        self.nearest::<1>(starts, 0..self.space.location_count() as u32, limit).into_flattened()
    }

    /// For each of the locations `ends`, the arrivals from its `N` nearest starts, with `limit` as above.
    pub fn nearest<const N: usize>(
        &self,
        starts: &[u32],
        ends: impl Iterator<Item = u32>,
        limit: f64,
    ) -> Vec<[Arrival; N]> {
        let rounded =
            |best: [Arrival; N]| best.map(|one| Arrival { distance: self.rounded(one.distance), ..one });
        if let Space::Points(points) = self.space {
            let starts = self.targets(starts);
            let at = |end: u32| {
                let mut best = [Arrival::NEVER; N];
                starts.cloud(points).search(points.coordinates[end as usize], |start, distance| {
                    Arrival { distance, start }.enter(&mut best);
                    let longest = best[N - 1].distance;
                    move |length| length <= longest
                });
                rounded(best)
            };
            return ends.map(at).collect();
        }
        let by_node = self.flood(starts, limit);
        ends.map(|end| self.node(end).map_or([Arrival::NEVER; N], |node| rounded(by_node[node as usize])))
            .collect()
    }

    /// By node, before rounding.
    fn flood<const N: usize>(&self, starts: &[u32], limit: f64) -> Vec<[Arrival; N]> {
        let (mut best, mut frontier) =
            (vec![[Arrival::NEVER; N]; self.node_count()], Frontier::of(self.space));
        for (start, &location) in starts.iter().enumerate() {
            let at_once = Arrival { distance: 0.0, start };
            let enter = |row: &MatrixRow| {
                row.routes()
                    .for_each(|(to, distance)| _ = Arrival { distance, start }.enter(&mut best[to as usize]))
            };
            if self.looked_up(location, enter).is_none()
                && let Some(node) =
                    self.node(location).filter(|&node| at_once.enter(&mut best[node as usize]))
            {
                frontier.push(at_once, node);
            }
        }
        while let Some((arrival, from)) = frontier.pop()
            && self.rounded(arrival.distance) <= generous(limit)
        {
            if best[from as usize].contains(&arrival) {
                self.steps(from, |to, length| {
                    let onward = Arrival { distance: arrival.distance + length, ..arrival };
                    if onward.enter(&mut best[to as usize]) {
                        frontier.push(onward, to);
                    }
                });
            }
        }
        // What was found past the limit need not be the shortest way.
        let unsure =
            best.as_flattened_mut().iter_mut().filter(|one| self.rounded(one.distance) > generous(limit));
        unsure.for_each(|one| *one = Arrival::NEVER);
        best
    }

    /// Calls `visit` with each node of a grid, a graph or streets and its distance, nearest first, until it returns false.
    fn spread(&self, start: u32, mut visit: impl FnMut(u32, f64) -> bool) {
        let Some(start) = self.node(start) else { return };
        let (mut lengths, mut frontier) = (self.unvisited.take(), Frontier::of(self.space));
        lengths.resize(self.node_count(), f64::INFINITY);
        let mut touched = vec![start];
        lengths[start as usize] = 0.0;
        frontier.push(Arrival { distance: 0.0, start: 0 }, start);
        while let Some((Arrival { distance, start }, from)) = frontier.pop() {
            if distance > lengths[from as usize] {
                continue;
            } else if !visit(from, self.rounded(distance)) {
                break;
            }
            self.steps(from, |to, length| {
                if distance + length < lengths[to as usize] {
                    lengths[to as usize] = distance + length;
                    touched.push(to);
                    frontier.push(Arrival { distance: distance + length, start }, to);
                }
            });
        }
        touched.into_iter().for_each(|node| lengths[node as usize] = f64::INFINITY);
        self.unvisited.set(lengths);
    }

    /// The distance from `start` to each of the locations `ends`; infinite without a path.
    pub fn between(&self, start: u32, ends: &[u32]) -> Vec<f64> {
        let nodes = ends.iter().map(|&end| self.node(end));
        let each = |distance: &dyn Fn(u32) -> f64| {
            nodes.clone().map(|node| node.map_or(f64::INFINITY, distance)).collect()
        };
        match self.space {
            Space::Points(points) => each(&|end| {
                let [from, to] = [start, end].map(|location| points.coordinates[location as usize]);
                self.rounded(points.metric.measure(from, to))
            }),
            _ => self.looked_up(start, |row| each(&|end| self.rounded(row.get(end)))).unwrap_or_else(|| {
                let mut found: HashMap<u32, f64> =
                    nodes.clone().flatten().map(|node| (node, f64::INFINITY)).collect();
                let mut missing = found.len();
                self.spread(start, |node, distance| {
                    if let Some(known) = found.get_mut(&node) {
                        (*known, missing) = (distance, missing - 1);
                    }
                    missing > 0
                });
                each(&|end| found[&end])
            }),
        }
    }

    pub fn targets(&'a self, locations: &'a [u32]) -> Targets<'a> {
        Targets { travel: self, locations, cloud: OnceCell::new(), by_node: OnceCell::new() }
    }

    /// The closest two of `sites` and their distance, in the shorter direction. No two of ascending `exempt` are a pair.
    pub fn closest_pair(
        &self,
        instance: &Instance,
        sites: &[u32],
        exempt: &[u32],
    ) -> Option<(u32, u32, f64)> {
        let located = |sites: &[u32]| -> Vec<u32> {
            sites.iter().map(|&site| instance.sites.locations[site as usize]).collect()
        };
        let (exempt, bound): (Vec<u32>, Vec<u32>) =
            sites.iter().partition(|site| exempt.binary_search(site).is_ok());
        let (locations, mut closest) = (located(sites), (f64::INFINITY, 0, 0));
        let mut offer = |distance: f64, first: u32, second: u32| {
            if first != second && (distance, first, second) < closest {
                closest = (distance, first, second);
            }
            closest.0
        };
        let mut least = f64::INFINITY;
        if !exempt.is_empty() {
            let arrivals = self.nearest(&located(&exempt), located(&bound).into_iter(), least);
            for ([arrival], &second) in arrivals.into_iter().zip(&bound) {
                least =
                    exempt.get(arrival.start).map_or(least, |&first| offer(arrival.distance, first, second));
            }
        }
        let targets = self.targets(&locations);
        for (&first, location) in bound.iter().zip(located(&bound)) {
            targets.around(location, least, |at, distance| {
                least = offer(distance, first, sites[at]);
                least
            });
        }
        closest.0.is_finite().then_some((closest.1, closest.2, closest.0))
    }
}

impl Targets<'_> {
    fn cloud(&self, points: &Points) -> &Cloud {
        let coordinates =
            || self.locations.iter().map(|&location| points.coordinates[location as usize]).collect();
        self.cloud.get_or_init(|| Cloud::new(points.metric, coordinates()))
    }

    /// Calls `visit` with the position and the distance of each target within `limit` of `start`, and perhaps of
    /// some beyond. It returns the limit from then on, which may only shrink.
    pub fn around(&self, start: u32, mut limit: f64, mut visit: impl FnMut(usize, f64) -> f64) {
        let travel = self.travel;
        if let Space::Points(points) = travel.space {
            return self.cloud(points).search(points.coordinates[start as usize], |at, length| {
                let limit = generous(visit(at, travel.rounded(length)));
                move |length| travel.rounded(length) <= limit
            });
        }
        let nodes = self.locations.iter().map(|&location| travel.node(location));
        let by_node = self.by_node.get_or_init(|| Lookup::new(travel.node_count(), nodes));
        let mut reach = |node: u32, distance: f64| {
            let is_near = distance <= generous(limit);
            if is_near {
                by_node.positions(node).for_each(|at| limit = visit(at, distance));
            }
            is_near
        };
        let read =
            |row: &MatrixRow| row.routes().for_each(|(node, length)| _ = reach(node, travel.rounded(length)));
        if travel.looked_up(start, read).is_none() {
            travel.spread(start, reach);
        }
    }
}

/// Calls `visit` with each cell one step from `cell` that is not a wall.
pub fn grid_steps(grid: &Grid, diagonal: bool, cell: u32, mut visit: impl FnMut(u32)) {
    const STEPS: [(isize, isize); 8] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];
    let (row, column) = (cell as usize / grid.columns, cell as usize % grid.columns);
    let open = |down: isize, right: isize| {
        let (row, column) = (row.wrapping_add_signed(down), column.wrapping_add_signed(right));
        let cell = (row < grid.rows && column < grid.columns).then(|| row * grid.columns + column);
        cell.filter(|&cell| !grid.cells[cell].has(Roles::WALL))
    };
    for &(down, right) in &STEPS[..if diagonal { 8 } else { 4 }] {
        if let Some(next) = open(down, right)
            && (down == 0 || right == 0 || (open(down, 0).is_some() && open(0, right).is_some()))
        {
            visit(next as u32);
        }
    }
}
