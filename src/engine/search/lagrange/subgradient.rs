//! Deflected subgradient steps of Polyak's length, with reduced-cost fixing as the bound rises.
//! As in the volume algorithm, an average of the subproblem's solutions estimates the primal solution.

use super::anneal::{Annealing, Frame};
use super::cooling::Cooling;
use super::primal_dual;
use super::pseudocosts::Candidate;
use super::relaxation::Relaxation;
use super::rows::{DualizedRows, RowCosts};
use super::subproblem::Subproblem;
use crate::engine::search::domain::Domain;
use crate::engine::search::tolerance::beyond;
use crate::engine::{Incumbent, Run, Tuning};
use crate::form::Rules;
use crate::form::vector::{dot, greater, lesser, vectorised};
use crate::model::number::rank;

/// The weight of the newest step in a site's average value, and in a subgradient's mean square.
const VALUE_SMOOTHING: f64 = 0.05;
const SQUARE_SMOOTHING: f64 = 0.02;
/// Keeps a multiplier that has long been still from taking a huge step.
const LEAST_MEAN_SQUARE: f64 = 0.1;
/// Average values are ranked in this many grades, and reduced costs break the ties.
const VALUE_GRADES: f64 = 64.0;

/// How step sizes shrink, and when to stop.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// Steps between two looks at progress.
    window: usize,
    /// The share of the gap that a window must close for the ascent to go on.
    least_progress: f64,
    /// Steps without a better bound after which the step size halves.
    patience: usize,
    first_step_size: f64,
    /// A slow ascent goes on until its step size is this small, or its steps this many.
    last_step_size: f64,
    most_slow_steps: usize,
    /// The weight of the newest subgradient in the direction.
    deflection: f64,
    /// Whether a halving also goes back to the best multipliers, which first steps that were too long have left.
    returns_to_best: bool,
    /// What takes the place of all this for a smooth relaxation.
    cooling: Cooling,
    /// For primal-dual steps: those of a window, the fewest of an ascent, and the share of the gap that a window must close.
    primal_dual: (usize, usize, f64),
}

impl Schedule {
    pub const ROOT: Self = Self {
        window: 40,
        least_progress: 0.05,
        patience: 30,
        first_step_size: 2.0,
        last_step_size: 0.4,
        most_slow_steps: 2000,
        deflection: 0.1,
        returns_to_best: true,
        cooling: Cooling::ROOT,
        primal_dual: (100, 500, 0.01),
    };
    pub const NODE: Self = Self {
        window: 40,
        least_progress: 0.8,
        patience: 20,
        first_step_size: 2.5,
        last_step_size: 1.3,
        most_slow_steps: 120,
        deflection: 0.3,
        returns_to_best: false,
        cooling: Cooling::NODE,
        primal_dual: (50, 200, 0.04),
    };
}

#[derive(Clone)]
pub struct Ascent<'a> {
    rules: &'a Rules,
    scales: &'a [f64],
    incumbent: &'a Incumbent,
    greatest_cost: f64,
    subproblem: Subproblem<'a>,
    fixes: bool,
    schedule: Schedule,
    step_size: f64,
    steps: usize,
    idle_steps: usize,
    finished: bool,
    best_bound: f64,
    /// The relaxation's own multipliers, then those of the dualized rows.
    multipliers: Vec<f64>,
    lower_bounds: Vec<f64>,
    upper_bounds: Vec<f64>,
    subgradient: Vec<f64>,
    direction: Vec<f64>,
    /// The recent mean square of each subgradient. Multipliers that swing much take shorter steps.
    mean_squares: Vec<f64>,
    /// How fast each multiplier moves, and the subgradient times that.
    rates: Vec<f64>,
    scaled_subgradient: Vec<f64>,
    /// By site: its average over the recent solutions, and its reduced cost at the best multipliers.
    values: Vec<f64>,
    best_reduced: Vec<f64>,
    annealing: Annealing,
    count_price: f64,
}

impl<'a> Ascent<'a> {
    pub fn new(
        rules: &'a Rules,
        rows: &'a DualizedRows,
        scales: &'a [f64],
        incumbent: &'a Incumbent,
        greatest_cost: f64,
        tuning: &Tuning,
    ) -> Self {
        let (by_multiplier, by_site) = (vec![0.0; scales.len()], vec![0.0; rules.site_count]);
        Self {
            rules,
            scales,
            incumbent,
            greatest_cost,
            subproblem: Subproblem::new(rules, rows, tuning),
            fixes: true,
            schedule: Schedule::ROOT,
            step_size: 0.0,
            steps: 0,
            idle_steps: 0,
            finished: false,
            best_bound: f64::NEG_INFINITY,
            multipliers: by_multiplier.clone(),
            lower_bounds: by_multiplier.clone(),
            upper_bounds: vec![f64::INFINITY; scales.len()],
            subgradient: by_multiplier.clone(),
            direction: by_multiplier.clone(),
            mean_squares: vec![1.0; scales.len()],
            rates: by_multiplier.clone(),
            scaled_subgradient: by_multiplier,
            values: by_site.clone(),
            best_reduced: by_site,
            annealing: Annealing::default(),
            count_price: 0.0,
        }
    }

    /// For a caller whose bounds must hold for the domain that it gave.
    pub fn without_fixing(self) -> Self {
        Self { fixes: false, ..self }
    }

    pub fn restart(&mut self, schedule: Schedule) {
        self.schedule = schedule;
        self.step_size = schedule.first_step_size;
        self.steps = 0;
        self.idle_steps = 0;
        self.finished = false;
        self.best_bound = f64::NEG_INFINITY;
    }

    /// How many multipliers there are before those of the balls.
    pub fn multiplier_count(&self) -> usize {
        self.scales.len()
    }

    /// Whether the last window made too little progress to go on.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The least bound that prunes a node. With no placement known, that is one above what any could cost.
    fn cutoff(&self) -> f64 {
        self.incumbent.cutoff().min(beyond(self.greatest_cost))
    }

    /// Entering a node again may have narrowed the bounds, and only multipliers within them give a true bound.
    fn clamp(&self, multipliers: &[f64]) -> Vec<f64> {
        let bounds = self.lower_bounds.iter().zip(&self.upper_bounds);
        multipliers.iter().zip(bounds).map(|(value, (lower, upper))| value.max(*lower).min(*upper)).collect()
    }

    /// Takes one window of steps, leaving the best multipliers in `best`. `None` if the bound prunes the node.
    pub fn climb(
        &mut self,
        relaxation: &mut impl Relaxation,
        domain: &mut Domain,
        best: &mut [f64],
    ) -> Run<Option<f64>> {
        let (own, lower) = (relaxation.upper_bounds().len(), relaxation.lower_bounds());
        self.lower_bounds[..lower.len()].copy_from_slice(lower);
        self.upper_bounds[..own].copy_from_slice(relaxation.upper_bounds());
        self.subproblem.list_sites(domain);
        if relaxation.smooth().is_some() {
            return self.anneal(relaxation, domain, best);
        } else if relaxation.saddle().is_some() {
            return self.seek_saddle(relaxation, domain, best);
        }
        self.multipliers = self.clamp(if self.steps == 0 { best } else { &self.multipliers });
        let mut bound_before = self.best_bound;
        for _ in 0..self.schedule.window {
            self.incumbent.poll()?;
            let bound = self.subproblem.solve(relaxation, domain, &self.multipliers);
            let gap = self.cutoff() - bound;
            if gap <= 0.0 {
                best.copy_from_slice(&self.multipliers);
                return Ok(None);
            }
            let (picks, (of_own, of_rows)) = (&self.subproblem.picks, self.subgradient.split_at_mut(own));
            relaxation.subgradient(&self.multipliers[..own], picks, of_own);
            self.subproblem.violations(of_rows);
            self.average_in_picks();
            if self.steps == 0 {
                bound_before = bound;
            }
            self.steps += 1;
            if self.keep_if_best(bound, best)
                && self.fixes
                && self.subproblem.fix_by_reduced_cost(domain, gap).is_none()
            {
                return Ok(None);
            }
            if self.halve_if_idle() && self.schedule.returns_to_best {
                self.multipliers = self.clamp(best);
            } else if !self.step_from(bound) || (domain.free_count() == 0 && !relaxation.is_undecided()) {
                self.finished = true;
                return Ok(Some(self.best_bound));
            }
        }
        let Schedule { least_progress, last_step_size, most_slow_steps, .. } = self.schedule;
        let slow = self.best_bound - bound_before <= least_progress * (self.cutoff() - self.best_bound);
        // Steps that are still long may be what holds the bound back.
        self.finished = slow && (self.step_size <= last_step_size || self.steps >= most_slow_steps);
        Ok(Some(self.best_bound))
    }

    fn start_with_balls(&mut self, domain: &Domain, best: &[f64]) {
        self.lower_bounds.resize(best.len(), 0.0);
        self.upper_bounds.resize(best.len(), f64::INFINITY);
        self.subproblem.list_rows(domain);
        self.multipliers = self.clamp(best);
    }

    /// The same by primal-dual steps.
    fn seek_saddle(
        &mut self,
        relaxation: &mut impl Relaxation,
        domain: &mut Domain,
        best: &mut [f64],
    ) -> Run<Option<f64>> {
        let (steps, fewest_steps, least_progress) = self.schedule.primal_dual;
        if self.steps == 0 {
            self.start_with_balls(domain, best);
        }
        self.multipliers = self.clamp(&self.multipliers);
        if self.subproblem.solve(relaxation, domain, &self.multipliers) >= self.cutoff() {
            return Ok(None);
        }
        let Some(saddle) = relaxation.saddle() else { unreachable!("only a saddle takes these steps") };
        let state = (&mut self.multipliers[..], &mut self.values[..], &mut self.count_price);
        primal_dual::window(
            (saddle, &self.subproblem, domain),
            (steps, domain.need_and_room(self.rules)),
            state,
            self.incumbent,
        )?;
        self.steps += steps;
        self.multipliers = self.clamp(&self.multipliers);
        let (before, bound) = (self.best_bound, self.subproblem.solve(relaxation, domain, &self.multipliers));
        let gap = self.cutoff() - bound;
        self.keep_if_best(bound, best);
        if gap <= 0.0 || (self.fixes && self.subproblem.fix_by_reduced_cost(domain, gap).is_none()) {
            return Ok(None);
        }
        self.finished = self.steps >= fewest_steps && self.best_bound - before <= least_progress * gap;
        Ok(Some(self.best_bound))
    }

    /// The same by annealing.
    fn anneal(
        &mut self,
        relaxation: &mut impl Relaxation,
        domain: &mut Domain,
        best: &mut [f64],
    ) -> Run<Option<f64>> {
        if self.steps == 0 {
            self.start_with_balls(domain, best);
            let bound = self.subproblem.solve(relaxation, domain, &self.multipliers);
            let Some(gap) = Some(self.cutoff() - bound).filter(|&gap| gap > 0.0) else { return Ok(None) };
            self.annealing.start(self.schedule.cooling, &self.multipliers, &self.subproblem, domain, gap);
            self.annealing.note(&self.subproblem, self.rules.site_count);
            self.keep_if_best(bound, best);
        }
        let (scales, need_and_room) = (self.scales, domain.need_and_room(self.rules));
        let frame = Frame {
            scales,
            lower_bounds: &self.lower_bounds,
            upper_bounds: &self.upper_bounds,
            need_and_room,
        };
        let means = (&mut self.multipliers[..], &mut self.values[..]);
        self.steps =
            self.annealing.window((relaxation, &self.subproblem, domain), &frame, means, self.incumbent)?;
        self.multipliers = self.clamp(&self.multipliers);
        let bound = self.subproblem.solve(relaxation, domain, &self.multipliers);
        self.annealing.note(&self.subproblem, self.rules.site_count);
        let gap = self.cutoff() - bound;
        self.keep_if_best(bound, best);
        if gap <= 0.0 || (self.fixes && self.subproblem.fix_by_reduced_cost(domain, gap).is_none()) {
            return Ok(None);
        }
        self.finished = !self.annealing.cool(&self.values, domain, bound, gap);
        Ok(Some(self.best_bound))
    }

    /// Bounds `domain` and fixes its sites, by reduced costs and a `constant` that the caller has worked out. Adds to
    /// those costs, which are by site, what the multipliers `of_rows` charge. `None` if the bound prunes it.
    pub fn price(
        &mut self,
        relaxation: &impl Relaxation,
        domain: &mut Domain,
        (constant, reduced): (f64, &mut [f64]),
        of_rows: &[f64],
    ) -> Option<f64> {
        let subproblem = &mut self.subproblem;
        subproblem.list_sites(domain);
        subproblem.reduced = subproblem.sites.iter().map(|&site| reduced[site as usize]).collect();
        let bound = subproblem.pick(relaxation, domain, constant, of_rows);
        subproblem
            .sites
            .iter()
            .zip(&subproblem.reduced)
            .for_each(|(&site, &cost)| reduced[site as usize] = cost);
        let gap = Some(self.cutoff() - bound).filter(|&gap| gap > 0.0)?;
        self.subproblem.fix_by_reduced_cost(domain, gap).map(|()| bound)
    }

    /// Whether the multipliers have changed enough since it last said so for a new placement, or a wider table.
    pub fn passes_milestone(&mut self) -> bool {
        self.annealing.passes_milestone() || self.finished
    }

    /// By site, its average over the recent solutions.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Fixes what the penalties at the `best` multipliers rule out, sites and decisions alike. Returns the share
    /// of the decisions that this was, or `None` if the node is pruned.
    pub fn fix_by_penalties<R: Relaxation>(
        &mut self,
        relaxation: &mut R,
        node: (&mut Domain, &mut R::Decisions),
        best: &[f64],
    ) -> Option<f64> {
        let multipliers = self.clamp(best);
        let bound = self.subproblem.solve(relaxation, node.0, &multipliers);
        let gap = Some(self.cutoff() - bound).filter(|&gap| gap > 0.0)?;
        self.subproblem.fix_by_penalties(relaxation, node, &multipliers, gap)
    }

    fn average_in_picks(&mut self) {
        let weight = VALUE_SMOOTHING.max(2.0 / (self.steps + 2) as f64);
        self.subproblem.sites.iter().for_each(|&site| self.values[site as usize] *= 1.0 - weight);
        self.subproblem.picks.iter().for_each(|&site| self.values[site as usize] += weight);
    }

    /// Says whether `bound` is the best so far.
    fn keep_if_best(&mut self, bound: f64, best: &mut [f64]) -> bool {
        let improved = bound > self.best_bound;
        self.idle_steps = if improved { 0 } else { self.idle_steps + 1 };
        if improved {
            self.best_bound = bound;
            best.copy_from_slice(&self.multipliers);
            for (&site, &reduced) in self.subproblem.sites.iter().zip(&self.subproblem.reduced) {
                self.best_reduced[site as usize] = reduced;
            }
        }
        improved
    }

    /// Halves the step size after too many steps without a better bound, and says whether it did.
    fn halve_if_idle(&mut self) -> bool {
        let is_idle = self.idle_steps >= self.schedule.patience;
        if is_idle {
            self.step_size /= 2.0;
            self.idle_steps = 0;
        }
        is_idle
    }

    /// Steps towards the incumbent's cost, or past any cost if there is none. False if there is nowhere to go.
    fn step_from(&mut self, bound: f64) -> bool {
        let target = match self.incumbent.cost() {
            f64::INFINITY => self.greatest_cost + 1.0 + self.best_bound.abs(),
            cost => cost,
        };
        let deflection = self.schedule.deflection.max(1.0 / self.steps as f64);
        step(self, deflection, self.step_size * (target - bound))
    }

    /// The free sites, largest average value first, and how many of them a placement should take.
    pub fn ranked(&self, domain: &Domain) -> (Vec<u32>, usize) {
        let mut ranked: Vec<u32> = domain.free().collect();
        let grade = |site: &u32| (self.values[*site as usize] * VALUE_GRADES).round();
        let reduced = |site: &u32| self.best_reduced[*site as usize];
        ranked.sort_by_cached_key(|site| (rank(-grade(site)), rank(reduced(site))));
        let expected: f64 = ranked.iter().map(|&site| self.values[site as usize]).sum();
        let (need, room) = domain.need_and_room(self.rules);
        (ranked, (expected.round() as usize).clamp(need, room))
    }

    /// What the rules' rows add at the multipliers `of_rows`, and [`Self::values`].
    pub fn row_costs_and_values(&mut self, of_rows: &[f64]) -> (&RowCosts, &[f64]) {
        (self.subproblem.row_costs(of_rows), &self.values)
    }

    pub fn candidates(&self, domain: &Domain) -> impl Iterator<Item = Candidate> {
        domain.free().map(|site| Candidate { site, value: self.values[site as usize] })
    }
}

vectorised! {
    /// Blends the subgradient into the direction, and moves along that by Polyak's rule for a rise of `gain`.
    fn step(ascent: &mut Ascent, deflection: f64, gain: f64) -> bool {
        let count = ascent.multipliers.len();
        let (multipliers, uppers, scales) = (&mut ascent.multipliers[..count], &ascent.upper_bounds[..count], &ascent.scales[..count]);
        let (subgradient, direction) = (&mut ascent.subgradient[..count], &mut ascent.direction[..count]);
        let (scaled, squares) = (&mut ascent.scaled_subgradient[..count], &mut ascent.mean_squares[..count]);
        let (rates, lowers) = (&mut ascent.rates[..count], &ascent.lower_bounds[..count]);
        for at in 0..count {
            let at_its_bound = ((subgradient[at] < 0.0) & (multipliers[at] <= lowers[at])) | ((subgradient[at] > 0.0) & (multipliers[at] >= uppers[at]));
            direction[at] += deflection * (subgradient[at] - direction[at]);
            subgradient[at] = if at_its_bound { 0.0 } else { subgradient[at] };
            squares[at] += SQUARE_SMOOTHING * (subgradient[at] * subgradient[at] - squares[at]);
            rates[at] = scales[at] / (squares[at] + LEAST_MEAN_SQUARE);
            scaled[at] = subgradient[at] * rates[at];
        }
        let length = gain / dot(scaled, subgradient);
        if !length.is_finite() {
            return false;
        }
        for at in 0..count {
            let moved = multipliers[at] + length * rates[at] * direction[at];
            multipliers[at] = lesser(greater(moved, lowers[at]), uppers[at]);
        }
        true
    }
}
