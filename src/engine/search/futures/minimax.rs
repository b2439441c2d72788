//! The Lagrangian relaxation of the largest of several sums. Any mix of the sums is at most the largest, so with a
//! multiplier for each sum the problem is a mean one, whose points are dualized as in `median` and `market-share`.
//!
//! Limits on loads are left out, which can only lower a cost. Placements are priced exactly, case by case.
//!
//! The Kolm-Pollak distance is convex in the trips, so under `equity` a case is at least its tangent at any of them.

use std::sync::Arc;

use super::interchange::interchange;
use crate::engine::search::domain::Domain;
use crate::engine::search::lagrange::{self, Relaxation};
use crate::engine::search::market::Tangent;
use crate::engine::search::median::start;
use crate::engine::search::median::table::{self, LANES, Table};
use crate::engine::search::reach;
use crate::engine::search::swap::{Costs, Swaps};
use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::engine::{Incumbent, Limits, Run};
use crate::form::vector::{add_multiple, dot, sum};
use crate::form::{Aggregate, Lists, Near, PairCost, Response, Rules, Sums, Table as Side, kolm_pollak};
use crate::model::number::rank;

/// A multiplier is at its cap if it is within this share of its range. All caps' ranges then grow by this factor.
const NEAR_CAP: f64 = 1e-3;
const CAP_GROWTH: f64 = 1.6;
/// The table's costs may be above the true ones by this share, through rounding.
const ESTIMATE_ERROR: f64 = 1e-10;
/// The weight of the newest step in what the points usually pay.
const SMOOTHING: f64 = 0.05;
/// The multipliers of the sums start by adding up to this share of the points' scales, over the root of the count.
const SIZE_OF_MIX: f64 = 0.3;
/// The points of a sum that has left the mix still move at this share of the pace, or nothing would show that it has
/// come to bind again.
const LEAST_PACE: f64 = 0.2;
/// Few sums bind. So the mix starts with this many, and the others are looked at once in this many steps.
const FIRST_SUMS: usize = 8;
const STEPS_PER_LOOK: usize = 8;

/// The points of one case: their first position, and the weight of each in the case's sum over its stacked weight.
#[derive(Clone)]
pub struct Part {
    pub sum: usize,
    pub start: usize,
    pub ratios: Vec<f64>,
}

/// Sums that are linear in what the points pay, and no more than the true ones.
#[derive(Clone)]
pub struct Linear {
    /// In the order of their sums.
    pub parts: Vec<Part>,
    offsets: Vec<f64>,
}

/// What does not change in the tree. Points go by their position in `order`, padded as in the table.
pub struct Shared<'a> {
    pub sums: &'a Sums<'a>,
    /// Under `equity` it has the mean trips.
    pub linear: Arc<Linear>,
    pub weights: Vec<f64>,
    order: Vec<u32>,
    /// By point, the least that it can pay, and the highest cap that it needs.
    floors: Vec<f64>,
    ceilings: Vec<f64>,
    first_multipliers: (Vec<f64>, Vec<f64>),
    greatest_cost: f64,
    limits: Limits,
}

/// The multipliers are those of the points, and then those of the sums.
#[derive(Clone)]
struct Minimax<'a> {
    shared: &'a Shared<'a>,
    rules: &'a Rules,
    incumbent: &'a Incumbent,
    /// What each point pays a site that is alone, at its stacked weight.
    table: Arc<Table>,
    lower_bounds: Vec<f64>,
    upper_bounds: Vec<f64>,
    /// At the last multipliers: by sum its share of the mix, and by point its weight in the mix over its stacked one.
    shares: Vec<f64>,
    mix: Vec<f64>,
    tangents: Vec<Tangent>,
    paid: Vec<f64>,
    linear: Arc<Linear>,
    /// Under `equity`, the recent mean of what the points have paid, where the tangent touches.
    usual: Vec<f64>,
    steps: usize,
}

/// `fair` is a placement that suits the mean, if one is known. No trip is longer than `longest`.
pub fn solve(
    sums: &Sums,
    (rules, root): (&Rules, &Domain),
    (fair, longest): (&[u32], f64),
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    let (stacked, order) = (&sums.stacked, sums.stacked.service.locality_order(Side::Demand));
    let padded = |mut numbers: Vec<f64>| {
        numbers.resize(order.len().next_multiple_of(LANES), 0.0);
        numbers
    };
    let by_position =
        |number: &dyn Fn(usize) -> f64| padded(order.iter().map(|&point| number(point as usize)).collect());
    let weights = by_position(&|point| stacked.service.weight.get(point));
    let ceilings = match stacked.response {
        Response::Cheapest => {
            let fallbacks = start::fallbacks(stacked, root);
            by_position(&|point| {
                if fallbacks[point].is_finite() {
                    fallbacks[point]
                } else {
                    stacked.point_cost.at(point, longest)
                }
            })
        }
        _ => by_position(&|_| 0.0),
    };
    let mut caps = ceilings.clone();
    if stacked.point_cost.pair == PairCost::Travel
        && !fair.is_empty()
        && stacked.service.most_pairs() > limits.tuning.small_table
    {
        let first = start::caps(stacked, &order, fair, fair.len() < rules.at_most, incumbent)?;
        caps.iter_mut().zip(first).for_each(|(cap, first)| *cap = cap.min(first));
    }
    let table = Arc::new(build(sums, &order, &root.open().collect::<Vec<_>>(), caps, incumbent, limits)?);
    let is_cheapest = matches!(stacked.response, Response::Cheapest);
    let floors = if is_cheapest { table.floors() } else { weights.iter().map(|weight| -weight).collect() };
    let (mut multipliers, mut scales) = match stacked.point_cost.pair {
        PairCost::Free => (floors.clone(), vec![1.0; floors.len()]),
        PairCost::Reward => (floors.iter().map(|floor| floor / 2.0).collect(), weights.clone()),
        PairCost::Travel | PairCost::Gradual => {
            start::multipliers(stacked, &order, &Swaps::new(&*table, fair), &floors)
        }
    };
    let whole_mix = (SIZE_OF_MIX * sum(&scales) / (fair.len().max(1) as f64).sqrt()).max(TINY);
    let (at_first, mut ranked): (_, Vec<usize>) =
        (sums.each(0.0, &sums.unlimited_costs(fair)), (0..sums.offsets.len()).collect());
    ranked.sort_by_key(|&sum| rank(-at_first[sum]));
    ranked.truncate(FIRST_SUMS);
    multipliers.resize(floors.len() + sums.offsets.len(), 0.0);
    ranked.iter().for_each(|sum| multipliers[floors.len() + sum] = whole_mix / ranked.len() as f64);
    scales.resize(multipliers.len(), whole_mix);
    let (linear, greatest_cost) =
        (Arc::new(Linear::new(sums, &order, &weights, None)), greatest_cost(sums, rules, longest));
    let (lower_bounds, mut upper_bounds) = (floors.clone(), table.caps.clone());
    upper_bounds.resize(multipliers.len(), whole_mix);
    let first_multipliers = (multipliers, scales);
    let shared = &Shared {
        sums,
        linear: Arc::clone(&linear),
        weights,
        order,
        floors,
        ceilings,
        first_multipliers,
        greatest_cost,
        limits,
    };
    let (shares, mix, tangents, paid, usual, steps) = Default::default();
    let minimax = Minimax {
        shared,
        rules,
        incumbent,
        table,
        lower_bounds,
        upper_bounds,
        shares,
        mix,
        tangents,
        paid,
        linear,
        usual,
        steps,
    };
    lagrange::solve(minimax, rules, incumbent, limits)
}

/// The table of the ascending `sites`.
fn build(
    sums: &Sums,
    order: &[u32],
    sites: &[u32],
    caps: Vec<f64>,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Table> {
    let (stacked, positions, mut served) = (&sums.stacked, reach::positions(order), Lists::default());
    let Response::Share(rivalry) = &stacked.response else {
        return Table::build(stacked, (sites, order), caps, incumbent, limits);
    };
    reach::each_of(
        sites,
        &stacked.service,
        &vec![f64::INFINITY; order.len()],
        incumbent,
        limits,
        |points| {
            let site = served.len() as u32;
            served.push(points.iter().map(|&Near { row, distance }| {
                let share = rivalry.curve.share(rivalry.pull(site, distance), rivalry.rivals[row as usize]);
                (positions[row as usize], -stacked.service.weight.get(row as usize) * share)
            }));
            limits.afford(served.items().len() * 64, "the pulls of the sites")
        },
    )?;
    Ok(Table::of(&served, caps, vec![0.0; served.len()]))
}

/// Every point makes the longest trip or goes unserved, and every site is paid for.
fn greatest_cost(sums: &Sums, rules: &Rules, longest: f64) -> f64 {
    let costs = sums.cases.iter().map(|case| {
        let cost = &case.serving.point_cost;
        let unserved = |point| Some(cost.of_unserved(point)).filter(|cost| cost.is_finite()).unwrap_or(0.0);
        let service = &case.serving.service;
        let supply = service.supply.as_ref().map_or(0.0, |supply| supply.greatest() * service.total_weight());
        match case.serving.aggregate {
            Aggregate::Exponential(_) => longest,
            _ => {
                supply
                    + (0..case.points.len())
                        .map(|point| cost.at(point, longest).max(unserved(point)))
                        .sum::<f64>()
            }
        }
    });
    sums.cost(&(0..rules.site_count as u32).collect::<Vec<_>>(), &costs.collect::<Vec<f64>>())
}

impl Linear {
    /// Under `equity` it touches where the points have `paid` so much, or else where all trips are alike.
    fn new(sums: &Sums, order: &[u32], weights: &[f64], paid: Option<&[f64]>) -> Self {
        let mut linear = Self { parts: Vec::new(), offsets: sums.offsets.clone() };
        for case in sums.cases.iter().filter(|_| sums.stacked.point_cost.pair != PairCost::Free) {
            let weight = |at: usize| case.serving.service.weight.get(order[at] as usize - case.points.start);
            let mut own: Vec<f64> = case.points.clone().map(weight).collect();
            if let Aggregate::Exponential(aversion) = case.serving.aggregate {
                let trip = |at: usize| {
                    paid.filter(|_| weights[at] > 0.0).map_or(0.0, |paid| (paid[at] / weights[at]).max(0.0))
                };
                let trips: Vec<f64> = case.points.clone().map(trip).collect();
                linear.offsets[case.sum] -= case.factor * tilt(aversion, &mut own, &trips);
            }
            let ratios = case
                .points
                .clone()
                .zip(own)
                .map(|(at, own)| if weights[at] > 0.0 { case.factor * own / weights[at] } else { 0.0 });
            linear.parts.push(Part { sum: case.sum, start: case.points.start, ratios: ratios.collect() });
        }
        linear.parts.sort_by_key(|part| part.sum);
        linear
    }

    /// Each sum less its offset, when the points have `paid` so much at their stacked weights. One that is not
    /// `wanted` is the least of all numbers.
    pub fn totals(&self, paid: &[f64], of_sites: f64, wanted: impl Fn(usize) -> bool) -> Vec<f64> {
        let start = |(sum, offset): (usize, &f64)| if wanted(sum) { of_sites - offset } else { f64::MIN };
        let mut totals: Vec<f64> = self.offsets.iter().enumerate().map(start).collect();
        for Part { sum, start, ratios } in self.parts.iter().filter(|part| wanted(part.sum)) {
            totals[*sum] += dot(ratios, &paid[*start..*start + ratios.len()]);
        }
        totals
    }
}

/// Turns `weights` into the slopes of the Kolm-Pollak distance at `trips`, and gives its tangent's constant.
fn tilt(aversion: f64, weights: &mut [f64], trips: &[f64]) -> f64 {
    let value = kolm_pollak(aversion, weights.iter().copied().zip(trips.iter().copied()));
    for (weight, trip) in weights.iter_mut().zip(trips).filter(|point| *point.0 > 0.0) {
        *weight *= (aversion * (trip - value)).exp();
    }
    let (total, longest) = (sum(weights).max(TINY), trips.iter().copied().fold(0.0, f64::max));
    weights.iter_mut().for_each(|weight| *weight /= total);
    // A slope is off by the rounding of its exponent.
    value - dot(weights, trips) - ROUNDING * longest * (1.0 + aversion * longest)
}

impl Minimax<'_> {
    /// Calls `visit` with each point whose bound `site` lowers, by how much, and the share of a server that it is there.
    #[inline]
    fn each_saving(&self, site: u32, multipliers: &[f64], mut visit: impl FnMut(usize, f64, f64)) {
        let (table, stacked) = (&self.table, &self.shared.sums.stacked);
        if let Response::Share(rivalry) = &stacked.response {
            return table.each_cheaper(site, &table.caps, |point, cost| {
                let (adds, share) = self.tangents[point].beside(rivalry.curve, -cost);
                visit(point, adds, share);
            });
        }
        // A point that needs several sites earns nothing with fewer, so each of them earns at most its part.
        let share = 1.0 / stacked.times() as f64;
        table.each_cheaper(site, multipliers, |point, cost| {
            visit(point, share * (multipliers[point] - cost), share)
        });
    }
}

impl Relaxation for Minimax<'_> {
    type Decisions = ();

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        self.shared.first_multipliers.clone()
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.upper_bounds
    }

    fn lower_bounds(&self) -> &[f64] {
        &self.lower_bounds
    }

    fn greatest_cost(&self) -> f64 {
        self.shared.greatest_cost
    }

    /// A point pays no more than a chosen site asks, so a higher multiplier gives no better bound.
    fn enter(&mut self, domain: &mut Domain, (): &mut ()) -> Option<()> {
        let (table, upper_bounds) = (&self.table, &mut self.upper_bounds);
        upper_bounds[..table.caps.len()].copy_from_slice(&table.caps);
        for &site in
            domain.chosen().iter().filter(|_| matches!(self.shared.sums.stacked.response, Response::Cheapest))
        {
            table.each_cheaper(site, &table.caps, |point, cost| {
                upper_bounds[point] = upper_bounds[point].min(cost)
            });
        }
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let (Shared { sums, weights, .. }, Linear { parts, offsets }) = (self.shared, &*self.linear);
        let (of_points, of_sums) = multipliers.split_at(weights.len());
        let total = sum(of_sums);
        self.shares.clear();
        self.shares.extend(
            of_sums.iter().map(|own| if total > 0.0 { own / total } else { 1.0 / of_sums.len() as f64 }),
        );
        self.mix.clear();
        self.mix.resize(weights.len(), 0.0);
        for part in parts.iter().filter(|part| self.shares[part.sum] > 0.0) {
            add_multiple(&mut self.mix[part.start..], self.shares[part.sum], &part.ratios);
        }
        if let Response::Share(rivalry) = &sums.stacked.response {
            self.tangents.clear();
            self.tangents.extend(
                of_points
                    .iter()
                    .zip(weights)
                    .map(|(own, &weight)| Tangent::with_intercept(rivalry.curve, -own, weight)),
            );
            for (&site, reduced) in sites.iter().zip(&mut *reduced) {
                *reduced = 0.0;
                self.each_saving(site, of_points, |point, saving, _| *reduced -= self.mix[point] * saving);
            }
        } else {
            table::scaled_savings(&self.table, of_points, &self.mix, sites, reduced);
            let times = sums.stacked.times() as f64;
            sites
                .iter()
                .zip(reduced)
                .for_each(|(&site, reduced)| *reduced = self.table.site_cost(site) - *reduced / times);
        }
        let (paid, offset) = (dot(&self.mix, of_points), dot(&self.shares, offsets));
        // Each site's savings are rounded at the size of the multipliers.
        paid - offset - ROUNDING * (paid.abs() * (1 + self.rules.at_most) as f64 + offset.abs())
    }

    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        let (of_points, of_sums) = multipliers.split_at(self.mix.len());
        let (lacks, leads) = subgradient.split_at_mut(self.mix.len());
        let mut paid = std::mem::take(&mut self.paid);
        of_points.clone_into(&mut paid);
        lacks.fill(1.0);
        for &site in chosen {
            self.each_saving(site, of_points, |point, saving, share| {
                paid[point] -= saving;
                lacks[point] -= share;
            });
        }
        lacks.iter_mut().zip(&self.mix).for_each(|(lack, mix)| *lack *= mix.max(LEAST_PACE));
        self.steps += 1;
        let looks = self.steps.is_multiple_of(STEPS_PER_LOOK) || of_sums.len() <= FIRST_SUMS;
        let totals = self.linear.totals(&paid, 0.0, |sum| looks || self.shares[sum] > 0.0);
        let (mean, size) =
            (dot(&self.shares, &totals), sum(of_sums).max(self.upper_bounds[lacks.len()] / 16.0));
        let largest = totals.iter().copied().fold(mean, f64::max);
        for ((lead, &total), &share) in leads.iter_mut().zip(&totals).zip(&self.shares) {
            let counts = share > 0.0 || total == largest || of_sums.len() <= FIRST_SUMS;
            *lead = if counts { (total - mean) / size } else { 0.0 };
        }
        let Shared { sums, order, weights, .. } = self.shared;
        if let Aggregate::Exponential(_) = sums.cases[0].serving.aggregate {
            self.usual.extend_from_slice(&paid[self.usual.len()..]);
            self.usual.iter_mut().zip(&paid).for_each(|(usual, paid)| *usual += SMOOTHING * (paid - *usual));
            self.linear = Arc::new(Linear::new(sums, order, weights, Some(&self.usual)));
        }
        self.paid = paid;
    }

    fn offer(&mut self, _: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        let Shared { sums, limits, .. } = *self.shared;
        // Moves that shorten the mean trip would undo what `equity` asks.
        let spares = if self.usual.is_empty() { spares } else { &[] };
        let (moved, estimate) =
            interchange(self.shared, &self.table, self.rules, (sites, spares), incumbent)?;
        let size = estimate.abs() + sums.offsets.iter().fold(0.0, |size, offset| offset.abs().max(size));
        // The table never makes a placement dearer than it is, and exact prices take long.
        if estimate - ESTIMATE_ERROR * size < incumbent.cost() {
            super::offer(sums, &moved, (incumbent, incumbent.cost()), limits)?;
        }
        Ok(())
    }

    fn widen(&mut self, multipliers: &[f64], _: (&[f64], f64), root: Option<&Domain>) -> Run<bool> {
        let (Shared { sums, order, floors, ceilings, limits, .. }, caps) = (self.shared, &self.table.caps);
        let is_held_back = |at: usize| {
            caps[at] < ceilings[at] && caps[at] - multipliers[at] <= NEAR_CAP * (caps[at] - floors[at])
        };
        if !(0..order.len()).any(is_held_back) {
            return Ok(false);
        }
        let raise = |at: usize| match floors[at] + CAP_GROWTH * (caps[at] - floors[at]) {
            raised if raised > caps[at] => raised.min(ceilings[at]),
            _ => ceilings[at],
        };
        let sites: Vec<u32> =
            root.map_or_else(|| (0..self.rules.site_count as u32).collect(), |root| root.open().collect());
        self.table = Arc::new(build(
            sums,
            order,
            &sites,
            (0..order.len()).map(raise).collect(),
            self.incumbent,
            *limits,
        )?);
        Ok(true)
    }
}
