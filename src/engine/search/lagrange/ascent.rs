//! Tunes multipliers by subgradient steps along a running average of slopes, fixing sites as the bound rises.

use super::Relaxation;
use super::gains::Doubt;
use super::rows::{PricedRows, Tolls};
use crate::engine::search::domain::Domain;
use crate::engine::search::selection::Selection;
use crate::engine::{Ledger, Run};
use crate::form::Rules;
use crate::form::vector::{dot, greater, lesser, vectorised};

/// How patient a climb is.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Steps between two looks at progress.
    window: usize,
    /// The share of the gap that a window must close for the climb to go on.
    least_progress: f64,
    /// Steps without a better bound after which steps shrink.
    patience: usize,
    first_length: f64,
    /// A slow climb goes on until its steps are this short, or this many.
    last_length: f64,
    patient_steps: usize,
    /// The weight of the newest slope in the direction.
    freshness: f64,
}

impl Pace {
    pub const ROOT: Self = Self {
        window: 40,
        least_progress: 0.05,
        patience: 30,
        first_length: 2.0,
        last_length: 0.4,
        patient_steps: 2000,
        freshness: 0.1,
    };
    pub const BRANCH: Self = Self {
        window: 40,
        least_progress: 0.4,
        patience: 20,
        first_length: 2.5,
        last_length: 1.3,
        patient_steps: 120,
        freshness: 0.3,
    };
}

/// The weight of the newest step in a site's popularity, and in a multiplier's energy.
const POPULARITY_FRESHNESS: f64 = 0.05;
const ENERGY_FRESHNESS: f64 = 0.02;
/// Keeps a multiplier that has long been still from taking a huge step.
const LEAST_ENERGY: f64 = 0.1;

#[derive(Clone)]
pub struct Ascent<'a> {
    rules: &'a Rules,
    rows: &'a PricedRows,
    scales: &'a [f64],
    ledger: &'a Ledger,
    worst: f64,
    pace: Pace,
    length: f64,
    steps: usize,
    idle_steps: usize,
    finished: bool,
    best_bound: f64,
    current: Vec<f64>,
    slope: Vec<f64>,
    direction: Vec<f64>,
    step: Vec<f64>,
    ceilings: Vec<f64>,
    /// The recent mean square of each slope. Multipliers that swing much take shorter steps.
    energy: Vec<f64>,
    /// The chosen sites, then the free ones.
    sites: Vec<u32>,
    prices: Vec<f64>,
    picks: Vec<u32>,
    selection: Selection,
    /// By site: how often it was picked of late, and its price at the best multipliers.
    popularity: Vec<f64>,
    best_prices: Vec<f64>,
    tolls: Tolls,
}

impl<'a> Ascent<'a> {
    pub fn new(
        rules: &'a Rules,
        rows: &'a PricedRows,
        scales: &'a [f64],
        ledger: &'a Ledger,
        worst: f64,
    ) -> Self {
        let (by_multiplier, by_site) = (vec![0.0; scales.len()], vec![0.0; rules.site_count]);
        Self {
            rules,
            rows,
            scales,
            ledger,
            worst,
            pace: Pace::ROOT,
            length: 0.0,
            steps: 0,
            idle_steps: 0,
            finished: false,
            best_bound: f64::NEG_INFINITY,
            current: by_multiplier.clone(),
            slope: by_multiplier.clone(),
            direction: by_multiplier.clone(),
            step: by_multiplier,
            ceilings: vec![f64::INFINITY; scales.len()],
            energy: vec![1.0; scales.len()],
            sites: Vec::new(),
            prices: Vec::new(),
            picks: Vec::new(),
            selection: Selection::default(),
            popularity: by_site.clone(),
            best_prices: by_site,
            tolls: Tolls::none(rules.site_count),
        }
    }

    pub fn restart(&mut self, pace: Pace) {
        (self.pace, self.length, self.steps, self.idle_steps) = (pace, pace.first_length, 0, 0);
        (self.finished, self.best_bound) = (false, f64::NEG_INFINITY);
    }

    /// Whether the last window made too little progress to go on.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The least bound that settles a node. With no placement known, that is one above what any could cost.
    fn cutoff(&self) -> f64 {
        self.ledger.cutoff().min(self.worst + 1e-6 * (self.worst.abs() + 1.0))
    }

    /// Climbs for one window, leaving the best multipliers in `best`. `None` if the bound settles the node.
    pub fn climb(
        &mut self,
        relaxation: &mut impl Relaxation,
        domain: &mut Domain,
        best: &mut [f64],
    ) -> Run<Option<f64>> {
        let own = relaxation.ceilings().len();
        if self.steps == 0 {
            self.current.copy_from_slice(best);
        }
        // Entering the node again may have lowered the ceilings, and only multipliers under them give a true bound.
        self.current
            .iter_mut()
            .zip(relaxation.ceilings())
            .for_each(|(value, &ceiling)| *value = value.min(ceiling));
        self.list_sites(domain);
        let mut bound_before = self.best_bound;
        for _ in 0..self.pace.window {
            self.ledger.poll()?;
            let bound = self.evaluate(relaxation, domain);
            if bound >= self.cutoff() {
                return Ok(None);
            }
            relaxation.slope(&self.current[..own], &self.picks, &mut self.slope[..own]);
            let freshness = self.pace.freshness.max(1.0 / (self.steps + 1) as f64);
            let memory = POPULARITY_FRESHNESS.max(2.0 / (self.steps + 2) as f64);
            self.sites.iter().for_each(|&site| self.popularity[site as usize] *= 1.0 - memory);
            self.picks.iter().for_each(|&site| self.popularity[site as usize] += memory);
            if self.steps == 0 {
                bound_before = bound;
            }
            self.steps += 1;
            self.idle_steps += 1;
            if bound > self.best_bound {
                (self.best_bound, self.idle_steps) = (bound, 0);
                best.copy_from_slice(&self.current);
                self.sites
                    .iter()
                    .zip(&self.prices)
                    .for_each(|(&site, &price)| self.best_prices[site as usize] = price);
                if self.fix_sites(domain, bound).is_none() {
                    return Ok(None);
                }
            } else if self.idle_steps >= self.pace.patience {
                (self.length, self.idle_steps) = (self.length / 2.0, 0);
            }
            let target = if self.ledger.cost().is_finite() {
                self.ledger.cost()
            } else {
                self.worst + 1.0 + self.best_bound.abs()
            };
            let reach = self.length * (target - bound);
            let moved = advance(self, relaxation.ceilings(), freshness, reach);
            if !moved || (domain.free_count() == 0 && !relaxation.is_undecided()) {
                self.finished = true;
                return Ok(Some(self.best_bound));
            }
        }
        let progress = self.best_bound - bound_before;
        let slow = progress <= self.pace.least_progress * (self.cutoff() - self.best_bound);
        // Steps that are still long may be what holds the bound back.
        self.finished =
            slow && (self.length <= self.pace.last_length || self.steps >= self.pace.patient_steps);
        Ok(Some(self.best_bound))
    }

    fn list_sites(&mut self, domain: &Domain) {
        self.sites.clear();
        self.sites.extend(domain.chosen().iter().copied().chain(domain.free()));
    }

    /// Prices the sites at the current multipliers, picks the cheapest, and returns the bound that this gives.
    fn evaluate(&mut self, relaxation: &mut impl Relaxation, domain: &Domain) -> f64 {
        let (own, of_rows) = self.current.split_at(relaxation.ceilings().len());
        self.prices.resize(self.sites.len(), 0.0);
        let constant = relaxation.price(own, &self.sites, &mut self.prices);
        if !of_rows.is_empty() {
            self.rows.charge(of_rows, &mut self.tolls);
            self.sites
                .iter()
                .zip(&mut self.prices)
                .for_each(|(&site, price)| *price += self.tolls.by_site[site as usize]);
        }
        let (need, room) = domain.need_and_room(self.rules);
        let (fixed_prices, free_prices) = self.prices.split_at(domain.chosen().len());
        self.selection.pick(free_prices, need, room);
        let fixed: f64 = fixed_prices.iter().sum();
        self.picks.clear();
        self.picks.extend(domain.chosen());
        self.picks
            .extend(self.selection.picked().iter().map(|&at| self.sites[fixed_prices.len() + at as usize]));
        let row_slopes = &mut self.slope[own.len()..];
        row_slopes.iter_mut().zip(&self.rows.limits).for_each(|(slope, limit)| *slope = -limit);
        for &(row, factor) in self.picks.iter().flat_map(|&site| &self.rows.by_site[site as usize]) {
            row_slopes[row as usize] += factor;
        }
        // What rounding could have added to sums of this size.
        let noise = 1e-13 * (constant.abs() + fixed.abs() + self.selection.total.abs());
        let bound = constant - self.tolls.refund + fixed + self.selection.total - noise;
        if bound.is_finite() { bound } else { f64::MIN }
    }

    /// Fixes each site whose other state would lift the bound to the cutoff.
    fn fix_sites(&mut self, domain: &mut Domain, bound: f64) -> Option<()> {
        let (first_free, free_before, gap) =
            (domain.chosen().len(), domain.free_count(), self.cutoff() - bound);
        let mut vital = Vec::new();
        for (position, picked, regret) in self.selection.regrets(&self.prices[first_free..]) {
            if regret * (1.0 - 1e-12) >= gap {
                let site = self.sites[first_free + position];
                if picked { vital.push(site) } else { domain.exclude(site) }
            }
        }
        vital.into_iter().try_for_each(|site| domain.choose(self.rules, site))?;
        if domain.free_count() != free_before {
            domain.propagate(self.rules)?;
            self.list_sites(domain);
        }
        Some(())
    }

    /// The free sites, most often picked first, and how many of them a placement should take.
    pub fn ranked(&self, domain: &Domain) -> (Vec<u32>, usize) {
        let mut ranked: Vec<u32> = domain.free().collect();
        let key = |site: &u32| {
            (-(self.popularity[*site as usize] * 64.0).round(), self.best_prices[*site as usize])
        };
        ranked.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        let expected: f64 = ranked.iter().map(|&site| self.popularity[site as usize]).sum();
        let (need, room) = domain.need_and_room(self.rules);
        (ranked, ((expected + 0.5) as usize).clamp(need, room))
    }

    /// The tolls that multipliers `of_rows` come to.
    pub fn tolls(&mut self, of_rows: &[f64]) -> &Tolls {
        self.rows.charge(of_rows, &mut self.tolls);
        &self.tolls
    }

    /// The free sites, with how often each was picked of late.
    pub fn doubts(&self, domain: &Domain) -> impl Iterator<Item = Doubt> {
        domain.free().map(|site| Doubt { site, popularity: self.popularity[site as usize] })
    }
}

vectorised! {
    /// Blends the slope into the direction, and steps along that by Polyak's rule for a gain of `reach`.
    /// False if there is nowhere to go.
    fn advance(ascent: &mut Ascent, own_ceilings: &[f64], freshness: f64, reach: f64) -> bool {
        let Ascent { current, slope, direction, step, scales, ceilings, energy, .. } = ascent;
        ceilings[..own_ceilings.len()].copy_from_slice(own_ceilings);
        let count = current.len();
        let (slope, direction, step) = (&mut slope[..count], &mut direction[..count], &mut step[..count]);
        let (scales, ceilings, energy) = (&scales[..count], &ceilings[..count], &mut energy[..count]);
        for at in 0..count {
            let blocked = ((slope[at] < 0.0) & (current[at] <= 0.0)) | ((slope[at] > 0.0) & (current[at] >= ceilings[at]));
            direction[at] += freshness * (slope[at] - direction[at]);
            slope[at] = if blocked { 0.0 } else { slope[at] };
            energy[at] += ENERGY_FRESHNESS * (slope[at] * slope[at] - energy[at]);
            step[at] = slope[at] * scales[at] / (energy[at] + LEAST_ENERGY);
        }
        let length = reach / dot(step, slope);
        if !length.is_finite() {
            return false;
        }
        for at in 0..count {
            current[at] = lesser(greater(current[at] + length * scales[at] / (energy[at] + LEAST_ENERGY) * direction[at], 0.0), ceilings[at]);
        }
        true
    }
}
