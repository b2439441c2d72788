//! Shifts, exchanges and ejections: local search for an assignment of points to a given set of bins.

use super::bins::Bins;
use crate::engine::{Incumbent, Run, Tuning};
use crate::model::number::rank;

/// Later passes over the points gain little.
const MOST_PASSES: usize = 20;

struct Packing<'a> {
    bins: &'a Bins<'a>,
    open: &'a [u32],
    /// By point, then by position in `open`; infinite where the bin cannot take the point.
    costs: Vec<f64>,
    homes: Vec<Option<usize>>,
    /// By position, the room left, and the load above the least.
    rooms: Vec<f64>,
    surpluses: Vec<f64>,
}

/// The bin of each point, starting from `seeds`, which are pairs of a point and a position in `open`.
/// Each pair's cost is taken less its price.
pub fn assign(
    bins: &Bins,
    open: &[u32],
    seeds: &[(usize, usize)],
    prices: &[f64],
    incumbent: &Incumbent,
    tuning: &Tuning,
) -> Run<Option<Vec<u32>>> {
    let point_count = bins.loads.len();
    let mut costs = vec![f64::INFINITY; point_count * open.len()];
    let farthest = bins.farthest(open);
    for (position, &bin) in open.iter().enumerate() {
        bins.pairs_within(bin, &farthest).for_each(|pair| {
            costs[pair.point as usize * open.len() + position] = pair.cost - prices[pair.price as usize]
        });
    }
    let rooms = open.iter().map(|&bin| bins.capacities[bin as usize]).collect();
    let surpluses = open.iter().map(|&bin| -bins.min_loads[bin as usize]).collect();
    let mut packing = Packing { bins, open, costs, homes: vec![None; point_count], rooms, surpluses };
    for &(point, position) in seeds {
        if packing.cost(point, position) < packing.current_cost(point) && packing.fits(point, position, 0.0) {
            packing.put(point, position);
        }
    }
    let mut unassigned: Vec<usize> =
        (0..point_count).filter(|&point| packing.homes[point].is_none()).collect();
    unassigned.sort_by_cached_key(|&one| rank(-bins.loads[one]));
    for point in unassigned {
        incumbent.poll()?;
        if !packing.shift(point) && !packing.make_room_for(point) {
            return Ok(None);
        }
    }
    while let Some(short) = packing.surpluses.iter().position(|&surplus| surplus < 0.0) {
        incumbent.poll()?;
        if !packing.draw_to(short) {
            return Ok(None);
        }
    }
    for _ in 0..MOST_PASSES {
        incumbent.poll()?;
        let mut improved = (0..point_count).fold(false, |improved, point| improved | packing.shift(point));
        if point_count <= tuning.most_points_to_exchange {
            improved |= (0..point_count).fold(false, |improved, point| improved | packing.exchange(point));
        }
        if !improved {
            break;
        }
    }
    Ok(packing.homes.iter().map(|home| home.map(|position| open[position])).collect())
}

impl Packing<'_> {
    fn cost(&self, point: usize, position: usize) -> f64 {
        self.costs[point * self.open.len() + position]
    }

    fn current_cost(&self, point: usize) -> f64 {
        self.homes[point].map_or(f64::INFINITY, |home| self.cost(point, home))
    }

    fn size(&self, point: usize, position: usize) -> f64 {
        self.bins.sizes(self.open[position])[point]
    }

    fn fits(&self, point: usize, position: usize, freed: f64) -> bool {
        self.size(point, position) <= self.rooms[position] + freed
    }

    fn put(&mut self, point: usize, position: usize) {
        if let Some(home) = self.homes[point].replace(position) {
            self.rooms[home] += self.size(point, home);
            self.surpluses[home] -= self.size(point, home);
        }
        self.rooms[position] -= self.size(point, position);
        self.surpluses[position] += self.size(point, position);
    }

    /// Whether the bin of `point` keeps its least load without it, given a load that it has `gained`.
    fn may_leave(&self, point: usize, gained: f64) -> bool {
        self.homes[point].is_none_or(|home| {
            self.bins.min_loads[self.open[home] as usize] == 0.0
                || self.size(point, home) <= self.surpluses[home] + gained
        })
    }

    /// Moves to a bin that is `short` of its least load the point that adds least cost for what it makes up.
    fn draw_to(&mut self, short: usize) -> bool {
        let is_movable = |&point: &usize| {
            self.homes[point] != Some(short)
                && self.size(point, short) > 0.0
                && self.cost(point, short).is_finite()
                && self.fits(point, short, 0.0)
                && self.may_leave(point, 0.0)
        };
        let rate = |point: usize| {
            (self.cost(point, short) - self.current_cost(point))
                / self.size(point, short).min(-self.surpluses[short])
        };
        let best = (0..self.homes.len()).filter(is_movable).min_by(|&a, &b| rate(a).total_cmp(&rate(b)));
        best.map(|point| self.put(point, short)).is_some()
    }

    /// The cheapest other bin with room for `point`.
    fn other_bin(&self, point: usize) -> Option<usize> {
        let usable = |&position: &usize| {
            Some(position) != self.homes[point]
                && self.cost(point, position).is_finite()
                && self.fits(point, position, 0.0)
        };
        (0..self.open.len())
            .filter(usable)
            .min_by(|&a, &b| self.cost(point, a).total_cmp(&self.cost(point, b)))
    }

    fn shift(&mut self, point: usize) -> bool {
        let helps = |&position: &usize| self.cost(point, position) < self.current_cost(point);
        let cheaper = self.other_bin(point).filter(helps).filter(|_| self.may_leave(point, 0.0));
        cheaper.map(|position| self.put(point, position)).is_some()
    }

    /// Moves another point elsewhere so that `point` fits in its place.
    fn make_room_for(&mut self, point: usize) -> bool {
        let ejection = |other: usize| {
            let home = self.homes[other].filter(|&home| self.fits(point, home, self.size(other, home)))?;
            let other_bin = self.other_bin(other)?;
            let added = self.cost(point, home) + self.cost(other, other_bin) - self.cost(other, home);
            added.is_finite().then_some((added, other, home, other_bin))
        };
        let best = (0..self.homes.len()).filter_map(ejection).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, other, home, other_bin)) = best else { return false };
        self.put(other, other_bin);
        self.put(point, home);
        true
    }

    fn exchange(&mut self, point: usize) -> bool {
        let Some(mine) = self.homes[point] else { return false };
        let helps = |other: usize| {
            let theirs = self.homes[other]?;
            (self.cost(point, theirs) + self.cost(other, mine)
                < self.cost(point, mine) + self.cost(other, theirs)
                && self.fits(point, theirs, self.size(other, theirs))
                && self.fits(other, mine, self.size(point, mine))
                && self.may_leave(point, self.size(other, mine))
                && self.may_leave(other, self.size(point, theirs)))
            .then_some((other, theirs))
        };
        let Some((other, theirs)) = (0..point).find_map(helps) else { return false };
        self.put(point, theirs);
        self.put(other, mine);
        true
    }
}
