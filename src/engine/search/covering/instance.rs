//! What each site covers, and what covering is worth.

use super::intervals::Intervals;
use crate::engine::search::bits::{Bits, words_for};
use crate::engine::search::reach;
use crate::engine::search::swap::Costs;
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Serving, Table, Unserved, ZEROS};
use crate::model::Column;

/// In local search, site costs count for so little that they only break ties in the weight left uncovered.
const TIE_BREAK: f64 = 1e-9;

/// Points are numbered so that neighbours lie together.
pub struct Covering<'a> {
    pub intervals: Intervals,
    /// Each point's reward if it may go unserved for free, and else its weight.
    pub weights: Vec<f64>,
    pub site_cost: &'a Column,
    pub unserved: Unserved,
    pub times: usize,
}

impl<'a> Covering<'a> {
    pub fn new(total: &Serving<'a>, incumbent: &Incumbent, limits: Limits) -> Run<Self> {
        let service = &total.service;
        let order = service.locality_order(Table::Demand);
        let positions = reach::positions(&order);
        let (mut intervals, mut covered) = (Intervals::default(), Vec::new());
        let mut marks = vec![0_u64; words_for(order.len())];
        reach::each_site(service, None, incumbent, limits, |_, points| {
            covered.clear();
            covered.extend(points.iter().map(|near| positions[near.row as usize]));
            if covered.len() * 4 < marks.len() {
                covered.sort_unstable();
            } else if !covered.is_sorted() {
                covered.drain(..).for_each(|position| marks.set(position as usize));
                covered.extend(marks.members().map(|position| position as u32));
                marks.fill(0);
            }
            intervals.push(&covered);
            limits.afford(intervals.bytes() * 2, "the lists of what each site covers")
        })?;
        let weight = |&point: &u32| match total.unserved() {
            // Here weights only guide local search, and none may count for nothing.
            Unserved::Forbidden => 1.0,
            Unserved::Free | Unserved::Penalty(_) => -total.point_cost.least(point as usize),
            Unserved::UpTo(_) => service.weight.get(point as usize),
        };
        let mut weights: Vec<f64> = order.iter().map(weight).collect();
        // Points with the same sites are covered together or not at all. A limit on the weight left out is kept to the
        // last digit, which sums in another order would not do.
        if order.len() > limits.tuning.points_for_merging && !matches!(total.unserved(), Unserved::UpTo(_)) {
            let sums = intervals.merge_alike(&weights, || incumbent.clock.poll())?;
            weights = if total.unserved() == Unserved::Forbidden { vec![1.0; sums.len()] } else { sums };
        }
        Ok(Self {
            intervals,
            weights,
            site_cost: total.site_cost,
            unserved: total.unserved(),
            times: total.times(),
        })
    }

    /// The problem of covering each of `point_count` points once.
    pub fn of_all(intervals: Intervals, point_count: usize, site_cost: &'a Column) -> Self {
        Self {
            intervals,
            weights: vec![1.0; point_count],
            site_cost,
            unserved: Unserved::Forbidden,
            times: 1,
        }
    }

    /// The problem of keeping the rules alone.
    pub fn of_nothing(site_count: usize) -> Self {
        let mut intervals = Intervals::default();
        (0..site_count).for_each(|_| intervals.push(&[]));
        Self::of_all(intervals, 0, &ZEROS)
    }

    /// The size of a matrix with a bit for each site and point.
    pub fn bit_count(&self) -> usize {
        self.intervals.len() * self.weights.len()
    }

    pub fn fits_in_bits(&self, limits: Limits) -> bool {
        self.bit_count() <= limits.tuning.most_bits.min(limits.bytes / 4)
    }

    /// The cost of `sites`, infinite if they cover too little. Leaves in `counts` how many cover each point.
    pub fn cost(&self, sites: &[u32], counts: &mut Vec<i32>) -> f64 {
        self.intervals.count(sites.iter().copied(), counts, self.weights.len());
        let weights_where = |covered: bool| {
            let points = self.weights.iter().zip(&*counts);
            points.filter(move |(_, count)| (**count as usize >= self.times) == covered).map(|pair| pair.0)
        };
        let cost: f64 = sites.iter().map(|&site| self.site_cost.get(site as usize)).sum();
        match self.unserved {
            Unserved::Free | Unserved::Penalty(_) => cost - weights_where(true).sum::<f64>(),
            Unserved::UpTo(spare) if weights_where(false).sum::<f64>() <= spare => cost,
            Unserved::Forbidden if weights_where(false).next().is_none() => cost,
            Unserved::UpTo(_) | Unserved::Forbidden => f64::INFINITY,
        }
    }
}

/// Local search sees each point as covered by one site, and weighs only what is left uncovered.
impl Costs for Covering<'_> {
    fn fallbacks(&self) -> &[f64] {
        &self.weights
    }

    fn site_cost(&self, site: u32) -> f64 {
        self.site_cost.get(site as usize) * TIE_BREAK
    }

    #[inline]
    fn each_cheaper(&self, site: u32, limits: &[f64], mut visit: impl FnMut(usize, f64)) {
        self.intervals.points(site).filter(|&point| limits[point] > 0.0).for_each(|point| visit(point, 0.0));
    }
}
