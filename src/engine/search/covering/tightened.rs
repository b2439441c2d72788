//! The relaxation of a large `max-cover`, with [odd-set cuts](super::odd_sets) dualized beside the points' rows.
//!
//! A point of weight `w` whose row and cuts have the multipliers `λ` and `μ` is covered in the subproblem just if
//! `w > λ + Σμ`. Each cut has a *slot* among the multipliers, and the root refills the slots whose cuts are idle.

use std::sync::Arc;

use super::instance::Covering;
use super::local;
use super::odd_sets::{self, Cut, Solution};
use super::relaxation::CoverRelaxation;
use super::simulated_annealing::Landscape;
use crate::engine::search::balls::{self, Ball};
use crate::engine::search::domain::Domain;
use crate::engine::search::lagrange::{Relaxation, Saddle};
use crate::engine::search::threads;
use crate::engine::search::tolerance::{ROUNDING, TINY};
use crate::engine::{Incumbent, Limits, Run};
use crate::form::vector::{greater, lesser, prefix_sums, vectorised};
use crate::form::{Lists, Rules};

/// There is a slot for each this many points.
const POINTS_PER_SLOT: usize = 2;
/// Cuts are sought while this many rounds of them close this share of the gap.
const ROUNDS_WATCHED: usize = 12;
const LEAST_PROGRESS: f64 = 0.005;
/// Once the root has only this share of the sites left, the search starts again on those.
const SHRUNK: f64 = 0.6;
/// Simulated annealing runs at every offer whose number is a power of two, from this one on. Its work for each offer and
/// point makes it about as long as the steps since it last ran.
const FIRST_ANNEALED_OFFER: usize = 4;
const WORK: usize = 250;

#[derive(Clone)]
pub struct Tightened<'a> {
    plain: CoverRelaxation<'a>,
    covering: &'a Covering<'a>,
    sites_of: &'a Lists<u32>,
    rules: &'a Rules,
    incumbent: &'a Incumbent,
    /// Those that simulated annealing may use, and how often local search has run.
    threads: usize,
    offers: usize,
    /// By slot, as far as any have been used. An empty slot has a cut of no points.
    cuts: Arc<Vec<Cut>>,
    /// By site, its slots with what it counts as in each.
    slots_of: Arc<Lists<(u32, f32)>>,
    /// The points' weights, or 0 where the node leaves them no site; and then the slots'.
    upper_bounds: Vec<f64>,
    /// The lengths of the steps: of each multiplier, and of `covered`.
    rates: Vec<f64>,
    cover_rates: Vec<f64>,
    /// By point: how far it is covered, the same as it is about to be, and what its cuts charge.
    covered: Vec<f64>,
    ahead: Vec<f64>,
    charges: Vec<f64>,
    /// By slot, its multiplier after the last step, and what the sites count as in it.
    last_of_cuts: Vec<f64>,
    counted: Vec<f64>,
    sums: Vec<f64>,
    /// The bound before each round of cuts.
    bounds: Vec<f64>,
    random: fastrand::Rng,
}

impl<'a> Tightened<'a> {
    /// `sites_of` lists the sites of each point.
    pub fn new(
        covering: &'a Covering<'a>,
        sites_of: &'a Lists<u32>,
        rules: &'a Rules,
        incumbent: &'a Incumbent,
        limits: Limits,
    ) -> Self {
        let points = covering.weights.len();
        let (by_point, by_multiplier) =
            (vec![0.0; points], vec![0.0; points + points.div_ceil(POINTS_PER_SLOT)]);
        Self {
            plain: CoverRelaxation::new(covering, rules),
            covering,
            sites_of,
            rules,
            incumbent,
            threads: limits.threads,
            offers: 0,
            cuts: Arc::default(),
            slots_of: Arc::new(Lists::grouped(rules.site_count, std::iter::empty())),
            upper_bounds: by_multiplier.clone(),
            rates: by_multiplier,
            cover_rates: by_point.clone(),
            covered: by_point.clone(),
            ahead: by_point.clone(),
            charges: by_point,
            last_of_cuts: Vec::new(),
            counted: Vec::new(),
            sums: Vec::new(),
            bounds: Vec::new(),
            random: fastrand::Rng::with_seed(6),
        }
    }

    /// Writes what the cuts charge each point. Returns what they add to the constant.
    fn charge_points(&mut self, of_cuts: &[f64]) -> f64 {
        self.charges.fill(0.0);
        let mut constant = 0.0;
        for (cut, &price) in self.cuts.iter().zip(of_cuts).filter(|(_, price)| **price > 0.0) {
            cut.points.iter().for_each(|&point| self.charges[point as usize] += price);
            constant += price * (cut.points.len() as f64 - cut.limit());
        }
        constant
    }

    fn has_shrunk(&self, root: &Domain) -> bool {
        (root.open().count() as f64) < SHRUNK * (self.rules.site_count - self.rules.forbidden.len()) as f64
    }

    /// What the cuts pay a site.
    #[inline]
    fn paid(&self, site: u32, of_cuts: &[f64]) -> f64 {
        let term = |&(slot, factor): &(u32, f32)| of_cuts[slot as usize] * f64::from(factor);
        // Four sums, so that one addition need not wait for the last.
        let (blocks, rest) = self.slots_of[site as usize].as_chunks::<4>();
        let lanes = blocks
            .iter()
            .fold([0.0; 4], |lanes, block| std::array::from_fn(|lane| lanes[lane] + term(&block[lane])));
        lanes.iter().sum::<f64>() + rest.iter().map(term).sum::<f64>()
    }

    /// Writes the `shares` of `sites` on each point to `sums`, and what they count as in each cut.
    fn spread(&mut self, sites: &[u32], shares: &[f64]) {
        self.covering.intervals.spread(sites, shares, &mut self.sums, self.covered.len());
        self.counted.clear();
        self.counted.resize(self.cuts.len(), 0.0);
        for (&site, share) in sites.iter().zip(shares).filter(|(_, share)| **share != 0.0) {
            self.slots_of[site as usize]
                .iter()
                .for_each(|&(slot, factor)| self.counted[slot as usize] += share * f64::from(factor));
        }
    }
}

impl Relaxation for Tightened<'_> {
    type Decisions = ();

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut multipliers, mut scales) = self.plain.initial_multipliers();
        [&mut multipliers, &mut scales]
            .into_iter()
            .for_each(|list| list.resize(self.upper_bounds.len(), 0.0));
        (multipliers, scales)
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.upper_bounds
    }

    fn greatest_cost(&self) -> f64 {
        self.plain.greatest_cost()
    }

    /// A search on fewer points takes over at once, in place of a program.
    fn program_entries(&self, root: &Domain, _: &[f64]) -> Option<usize> {
        self.has_shrunk(root).then_some(0)
    }

    fn saddle(&mut self) -> Option<&mut dyn Saddle> {
        Some(self)
    }

    fn ball(&self, domain: &Domain, values: &[f64]) -> Option<Ball> {
        balls::choose(self.covering, domain, values)
    }

    fn enter(&mut self, domain: &mut Domain, (): &mut ()) -> Option<()> {
        self.plain.enter(domain, &mut ())?;
        let (of_points, of_cuts) = self.upper_bounds.split_at_mut(self.covered.len());
        of_points.copy_from_slice(self.plain.upper_bounds());
        of_cuts.fill(f64::INFINITY);
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let (of_points, of_cuts) = multipliers.split_at(self.covered.len());
        debug_assert!(of_cuts.iter().all(|&value| value >= 0.0), "weak duality needs their sign");
        let (plain, of_cuts) =
            (self.plain.reduced_costs(of_points, sites, reduced), self.charge_points(of_cuts));
        sites
            .iter()
            .zip(reduced)
            .for_each(|(&site, reduced)| *reduced -= self.paid(site, &multipliers[of_points.len()..]));
        // The plain constant takes each point for covered, but one that is charged more than its weight is not.
        let charged = of_points.iter().zip(&self.charges).zip(&self.upper_bounds);
        let excess: f64 = charged.map(|((own, cuts), weight)| (own + cuts - weight).max(0.0)).sum();
        plain + of_cuts - excess - (ROUNDING + f64::EPSILON * multipliers.len() as f64) * (of_cuts + excess)
    }

    fn subgradient(&mut self, _: &[f64], _: &[u32], _: &mut [f64]) {
        unreachable!("a saddle takes no subgradient steps")
    }

    fn offer(&mut self, multipliers: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        self.plain.offer(&multipliers[..self.covered.len()], sites, spares, incumbent)?;
        self.offers += usize::from(!spares.is_empty());
        let is_due =
            !spares.is_empty() && self.offers >= FIRST_ANNEALED_OFFER && self.offers.is_power_of_two();
        let Some(best) = incumbent.sites().filter(|_| is_due) else { return Ok(()) };
        let landscape = Landscape::new(self.covering, [&best, sites, spares].concat(), incumbent)?;
        let (work, seed) = (WORK * self.offers * self.covered.len(), self.random.u64(..));
        for sites in threads::each(self.threads, |thread| {
            landscape.anneal(&best, self.rules, (work, seed ^ thread as u64), incumbent)
        }) {
            let sites = sites?;
            local::offer_crossed(self.covering, self.rules, sites.clone(), incumbent);
            self.plain.offer(&[], &sites, spares, incumbent)?;
        }
        Ok(())
    }

    fn widen(
        &mut self,
        multipliers: &[f64],
        (values, bound): (&[f64], f64),
        root: Option<&Domain>,
    ) -> Run<bool> {
        // Below the root, the other threads have nodes of their own.
        self.threads = if root.is_some() { self.threads } else { 1 };
        if root.is_none_or(|root| self.has_shrunk(root)) {
            return Ok(false);
        }
        let points = self.covered.len();
        self.bounds.push(bound);
        let earlier = self.bounds.iter().rev().nth(ROUNDS_WATCHED);
        if earlier.is_some_and(|earlier| bound - earlier < LEAST_PROGRESS * (self.incumbent.cutoff() - bound))
        {
            return Ok(false);
        }
        let cuts = Arc::make_mut(&mut self.cuts);
        let is_idle = |slot: &usize| {
            self.last_of_cuts.get(*slot).is_none_or(|&price| price == 0.0)
                && multipliers[points + slot] == 0.0
        };
        let idle: Vec<usize> = (0..multipliers.len() - points).filter(is_idle).collect();
        idle.iter().for_each(|&slot| cuts.get_mut(slot).into_iter().for_each(|cut| *cut = Cut::default()));
        let known = cuts.iter().map(|cut| &cut.points[..]).collect();
        let solution = Solution { shares: values, covered: &self.covered, multipliers };
        let found = odd_sets::separate(self.sites_of, &solution, (&known, idle.len()), &mut self.random);
        let has_found = !found.is_empty();
        for (cut, slot) in found.into_iter().zip(idle) {
            cuts.resize_with(cuts.len().max(slot + 1), Cut::default);
            cuts[slot] = cut;
        }
        let terms = (0..)
            .zip(&*cuts)
            .flat_map(|(slot, cut)| cut.terms.iter().map(move |&(site, factor)| (site, (slot, factor))));
        self.slots_of = Arc::new(Lists::grouped(values.len(), terms));
        Ok(has_found)
    }
}

impl Saddle for Tightened<'_> {
    fn sizes(&mut self, sites: &[u32], sizes: &mut [f64]) {
        let weights = &self.covering.weights;
        // A cut's typical multiplier is its part of the weight of its lightest point.
        self.charges.fill(1.0);
        self.cuts.iter().flat_map(|cut| &cut.points).for_each(|&point| self.charges[point as usize] += 1.0);
        let scale = |cut: &Cut| {
            cut.points
                .iter()
                .map(|&point| weights[point as usize] / self.charges[point as usize])
                .reduce(f64::min)
        };
        let scales: Vec<f64> = self.cuts.iter().map(|cut| scale(cut).unwrap_or(0.0)).collect();
        self.charge_points(&scales);
        self.spread(sites, &vec![1.0; sites.len()]);
        for (point, weight) in weights.iter().enumerate() {
            self.rates[point] = weight / (self.sums[point] + 1.0);
            self.cover_rates[point] = (weight + self.charges[point] + TINY).recip();
        }
        for (slot, cut) in self.cuts.iter().enumerate() {
            self.rates[weights.len() + slot] =
                scales[slot] / (cut.points.len() as f64 + self.counted[slot] + TINY);
        }
        prefix_sums(weights.iter().copied(), &mut self.sums);
        for (&site, size) in sites.iter().zip(sizes) {
            *size = self.covering.intervals.total(site, &self.sums) + self.paid(site, &scales);
        }
    }

    fn charge(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) {
        let (of_points, of_cuts) = multipliers.split_at(self.covered.len());
        self.charge_points(of_cuts);
        prefix_sums(of_points.iter().copied(), &mut self.sums);
        let Covering { intervals, site_cost, .. } = self.covering;
        for (&site, reduced) in sites.iter().zip(reduced) {
            *reduced =
                site_cost.get(site as usize) - intervals.total(site, &self.sums) - self.paid(site, of_cuts);
        }
    }

    fn step(&mut self, multipliers: &mut [f64], sites: &[u32], shares: &[f64]) {
        let (of_points, of_cuts) = multipliers.split_at_mut(self.covered.len());
        self.spread(sites, shares);
        step_points(self, of_points);
        let rates = self.rates[of_points.len()..].iter().zip(&self.counted);
        for ((cut, price), (rate, counted)) in self.cuts.iter().zip(&mut *of_cuts).zip(rates) {
            let covered: f64 = cut.points.iter().map(|&point| self.ahead[point as usize]).sum();
            *price = (*price + rate * (covered - counted - cut.limit())).max(0.0);
        }
        of_cuts[..self.cuts.len()].clone_into(&mut self.last_of_cuts);
    }
}

vectorised! {
    /// Moves how far each point is covered, and then its multiplier, given the shares on it in `sums`.
    fn step_points(all: &mut Tightened, multipliers: &mut [f64]) {
        let count = multipliers.len();
        let (covered, ahead, shares) = (&mut all.covered[..count], &mut all.ahead[..count], &all.sums[..count]);
        let (weights, charges) = (&all.upper_bounds[..count], &all.charges[..count]);
        let (rates, cover_rates) = (&all.rates[..count], &all.cover_rates[..count]);
        for at in 0..count {
            let moved = covered[at] + cover_rates[at] * (weights[at] - multipliers[at] - charges[at]);
            let moved = if weights[at] > 0.0 { lesser(greater(moved, 0.0), 1.0) } else { 0.0 };
            (ahead[at], covered[at]) = (2.0 * moved - covered[at], moved);
            multipliers[at] = lesser(greater(multipliers[at] + rates[at] * (ahead[at] - shares[at]), 0.0), weights[at]);
        }
    }
}
