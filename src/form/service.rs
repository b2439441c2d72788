//! Who can serve whom, for the objectives in which sites serve demand.

use std::borrow::Cow;
use std::sync::Arc;

use super::rules::forgiven;
use super::{Distances, NONE, Near, Quota, Scratch, Supply, Table, Unserved, common_step};
use crate::model::number::{TOLERANCE, at_most, is_whole, rank};
use crate::model::{Column, Decay, Problem, Rule};

/// Loads come in some grain, and so do the parts of a best split. Missing a limit by this share of it is rounding.
const SHARE_OF_GRAIN: f64 = 1e-4;
/// A few units in the last place.
const LAST_DIGITS: f64 = 1e-15;

/// Distances cut off at the radii, with the numbers that go with sites and demand points.
#[derive(Clone)]
pub struct Service<'a> {
    /// Engines see only what the methods make of these.
    pub(super) distances: Arc<Distances>,
    pub site_count: usize,
    pub point_count: usize,
    /// What each point counts for in a limit on the weight that goes unserved.
    pub weight: Cow<'a, Column>,
    /// The weight that must be served under such a limit; otherwise 0.
    pub needed: f64,
    pub load: &'a Column,
    /// By site, forgiveness included unless `split`; infinite for a site that has none. `None` when points are not assigned.
    pub capacity: Option<Vec<f64>>,
    /// By site, forgiveness included unless `split`; `None` when no site has one.
    pub min_load: Option<Vec<f64>>,
    /// Whether points are assigned, and may be divided among sites.
    pub split: bool,
    /// Whether points are assigned, and only to a nearest of the chosen sites in their reach.
    pub goes_to_nearest: bool,
    /// Under `handling` and `supply`, where points are assigned.
    pub supply: Option<Arc<Supply>>,
    /// The `cover` rules, where points are assigned: the quota goes to sites within the distance. Nearest first.
    pub levels: Vec<(f64, Quota)>,
    /// Under `split`, a share of the smallest amount by which loads can differ, and whether that is known for sure.
    fineness: (f64, bool),
    radius: f64,
    site_radius: &'a Column,
    point_radius: Cow<'a, Column>,
}

impl<'a> Service<'a> {
    pub fn new(problem: &'a Problem, distances: Arc<Distances>) -> Self {
        let (sites, demand) = (&problem.instance.sites, &problem.instance.demand);
        let whole_loads = demand.load.is_whole();
        let split = problem.split && problem.assigns();
        // `side` is 1 for an upper limit, and -1 for a lower one.
        let forgiving = |limit: f64, side: f64| {
            let exact = split || !limit.is_finite();
            let limit = if exact { limit } else { limit + side * forgiven(limit) };
            if whole_loads && !split { side * (side * limit).floor() + 0.0 } else { limit }
        };
        let all = || 0..sites.len() as u32;
        let capacities = || all().map(|site| forgiving(problem.capacity(site), 1.0)).collect();
        let min_loads = || all().map(|site| forgiving(problem.min_load(site), -1.0)).collect();
        let quota = if split { Quota::of_parts } else { Quota::new };
        let level = |rule: &Rule| match rule {
            Rule::Cover { share, within, of } if *share > 0.0 && problem.assigns() => {
                let (weight, total) = demand.weight_of(of.as_ref());
                Some((*within, quota(&weight, demand.len(), share * total)))
            }
            _ => None,
        };
        let mut levels: Vec<_> = problem.rules.iter().filter_map(level).collect();
        levels.sort_by_cached_key(|one| rank(one.0));
        // Where the decay has ended a point is of no use, unless as load or to a `cover` rule.
        let is_of_use = problem.has_min_loads() || !levels.is_empty();
        let useful = problem.aim.decay().filter(|_| !is_of_use).map_or(f64::INFINITY, Decay::end);
        Self {
            distances,
            site_count: sites.len(),
            point_count: demand.len(),
            weight: Cow::Borrowed(&demand.weight),
            needed: 0.0,
            load: &demand.load,
            capacity: problem.assigns().then(capacities),
            min_load: problem.has_min_loads().then(min_loads),
            split,
            goes_to_nearest: problem.goes_to_nearest && problem.assigns(),
            supply: Supply::of(problem).map(Arc::new),
            levels,
            fineness: if split { fineness(problem) } else { (0.0, true) },
            radius: problem.radius.unwrap_or(f64::INFINITY).min(useful),
            site_radius: &sites.radius,
            point_radius: Cow::Borrowed(&demand.radius),
        }
    }

    /// With the rivals in place of the sites.
    pub fn of_rivals(problem: &'a Problem) -> Self {
        let rivals = &problem.instance.rivals;
        let distances = Arc::new(Distances::from_places(&problem.instance, &rivals.locations));
        Self { site_count: rivals.len(), site_radius: &rivals.radius, ..Self::new(problem, distances) }
    }

    /// The same service with no limit on what a site serves.
    pub fn uncapacitated(&self) -> Self {
        Self {
            capacity: None,
            min_load: None,
            split: false,
            goes_to_nearest: false,
            supply: None,
            levels: Vec::new(),
            ..self.clone()
        }
    }

    /// The same service, of which this much weight must be served, and what that leaves for the rest.
    pub fn needing(self, needed: f64) -> (Self, Unserved) {
        let quota = if self.split { Quota::of_parts } else { Quota::new };
        let Quota { weight, needed, spare } = quota(&self.weight, self.point_count, needed);
        (Self { weight: Cow::Owned(weight), needed, ..self }, Unserved::UpTo(spare))
    }

    /// The same service, in which no point is served from beyond its `limit`.
    pub fn within(&self, limit: impl Fn(usize) -> f64) -> Self {
        let limits = (0..self.point_count).map(|point| limit(point).min(self.point_radius.get(point)));
        match Column::of(limits.collect()) {
            Column::Same(limit) => Self { radius: self.radius.min(limit), ..self.clone() },
            each => Self { point_radius: Cow::Owned(each), ..self.clone() },
        }
    }

    /// The same service with `radius` in place of every radius.
    pub fn at_radius(self, radius: f64) -> Self {
        Self { radius, site_radius: &Column::UNLIMITED, point_radius: Cow::Owned(Column::UNLIMITED), ..self }
    }

    /// The sites or the points in an order that keeps neighbours together.
    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        self.distances.locality_order(table)
    }

    /// There are no more pairs in reach than this.
    pub fn most_pairs(&self) -> usize {
        (self.site_count * self.point_count).min(self.distances.most_pairs())
    }

    /// Sets of sites, of which each has all that can reach some point.
    pub fn sites_by_piece(&self) -> Vec<Vec<u32>> {
        self.distances.sites_by_piece()
    }

    /// Whether a chosen site may carry `load`.
    pub fn bears(&self, site: u32, load: f64) -> bool {
        self.capacity.as_ref().is_none_or(|capacity| load <= capacity[site as usize])
            && self.min_load.as_ref().is_none_or(|least| load >= least[site as usize])
    }

    /// What `site`, or [`NONE`], pays for the weight of `point` at the least.
    #[inline]
    pub fn handling(&self, point: usize, site: u32) -> f64 {
        let unit = self.supply.as_ref().and_then(|supply| supply.least.get(site as usize));
        unit.filter(|_| self.weight.get(point) > 0.0).map_or(0.0, |unit| unit * self.weight.get(point))
    }

    /// By point, the farthest that it may go when `sites` are chosen, but for rounding; empty if they set no limit.
    pub fn farthest(&self, sites: &[u32]) -> Vec<f64> {
        let mut nearest = Vec::new();
        if self.goes_to_nearest {
            self.nearest(sites, &mut Scratch::default(), &mut nearest);
        }
        nearest.iter().map(|near| near.distance).collect()
    }

    /// Whether a trip of this length, if it is made, takes `point` beyond the `farthest`.
    #[inline]
    pub fn passes_by(farthest: &[f64], point: u32, distance: f64) -> bool {
        farthest.get(point as usize).is_some_and(|&limit| distance.is_finite() && !at_most(distance, limit))
    }

    pub fn total_weight(&self) -> f64 {
        (0..self.point_count).map(|point| self.weight.get(point)).sum()
    }

    /// By how much split loads may miss `limit`, where they cannot meet it exactly.
    pub fn load_slack(&self, limit: f64) -> f64 {
        let (fineness, is_sure) = self.fineness;
        (forgiven(limit) / 2.0).min(fineness).max(if is_sure { 0.0 } else { LAST_DIGITS * limit })
    }

    /// How many of the levels a trip of this length misses, which are the first ones.
    pub fn levels_missed(&self, distance: f64) -> usize {
        self.levels.partition_point(|level| !at_most(distance, level.0))
    }

    /// Whether whole points meet every level, when each misses this many.
    pub fn meets_levels(&self, missed: impl Iterator<Item = usize> + Clone) -> bool {
        self.levels.iter().enumerate().all(|(level, (_, quota))| {
            let far = missed.clone().enumerate().filter(|&(_, missed)| level < missed);
            far.map(|(point, _)| quota.weight.get(point)).sum::<f64>() <= quota.spare
        })
    }

    /// The demand points that `site` may serve, as far as `limit`.
    pub fn points_near(&self, site: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        let radius = self.radius.min(self.site_radius.get(site as usize));
        self.distances.points_near(site, limit.min(radius * (1.0 + TOLERANCE)), scratch, found);
        keep_in_reach(found, radius, &self.point_radius);
    }

    /// The sites that may serve `point`, as far as `limit`.
    pub fn sites_near(&self, point: u32, limit: f64, scratch: &mut Scratch, found: &mut Vec<Near>) {
        let radius = self.radius.min(self.point_radius.get(point as usize));
        self.distances.sites_near(point, limit.min(radius * (1.0 + TOLERANCE)), scratch, found);
        keep_in_reach(found, radius, self.site_radius);
    }

    /// For each demand point, the nearest of `sites` that may serve it, as a position in that list.
    pub fn nearest(&self, sites: &[u32], scratch: &mut Scratch, nearest: &mut Vec<Near>) {
        const UNSERVED: Near = Near { row: NONE, distance: f64::INFINITY };
        if *self.site_radius == Column::UNLIMITED {
            self.distances.nearest(sites, self.radius * (1.0 + TOLERANCE), scratch, nearest);
            if self.radius.is_finite() || *self.point_radius != Column::UNLIMITED {
                for (point, near) in nearest.iter_mut().enumerate() {
                    if !at_most(near.distance, self.radius.min(self.point_radius.get(point))) {
                        *near = UNSERVED;
                    }
                }
            }
            return;
        }
        *nearest = vec![UNSERVED; self.point_count];
        let mut found = Vec::new();
        for (position, &site) in (0..).zip(sites) {
            self.points_near(site, f64::INFINITY, scratch, &mut found);
            for near in &found {
                if near.distance < nearest[near.row as usize].distance {
                    nearest[near.row as usize] = Near { row: position, distance: near.distance };
                }
            }
        }
    }
}

/// Short decimals have a grain. Of other numbers, the smallest load stands for it.
fn fineness(problem: &Problem) -> (f64, bool) {
    let (loads, sites) = (problem.instance.demand.load.values(), 0..problem.instance.sites.len() as u32);
    let limits = sites.flat_map(|site| [problem.capacity(site), problem.min_load(site)]);
    let all = loads.iter().copied().chain(limits).filter(|number| number.is_finite());
    match common_step(all.filter(|&number| !is_whole(number)).chain([1.0])) {
        0.0 => (SHARE_OF_GRAIN * loads.iter().copied().filter(|&load| load > 0.0).fold(1.0, f64::min), false),
        grain => (SHARE_OF_GRAIN * grain, true),
    }
}

fn keep_in_reach(found: &mut Vec<Near>, radius: f64, own_radius: &Column) {
    if radius.is_finite() || *own_radius != Column::UNLIMITED {
        found.retain(|near| at_most(near.distance, radius.min(own_radius.get(near.row as usize))));
    }
}
