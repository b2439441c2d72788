//! The linear relaxation of a node: solve, cut, round, and fix by reduced cost.

use super::cliques::Conflicts;
use super::program::{Formulation, Program};
use super::{rounding, zero_half};
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::simplex::{Ending, Row, Simplex};
use crate::engine::search::tolerance::{ROUNDING, beyond};
use crate::engine::{Incumbent, Run};
use crate::form::Rules;
use crate::model::number::rank;

/// Values this close to 0 or 1 count as whole.
pub const FRACTION: f64 = 1e-6;
/// The share by which costs are perturbed.
const PERTURBATION: f64 = 1e-6;
/// Pivots between two looks at the clock.
const PIVOTS_PER_POLL: usize = 200;
/// A solve that takes more pivots than this for each row is going in circles.
const MOST_PIVOTS_PER_ROW: usize = 30;
/// Rounds of cuts end once this many in a row have each closed under `LEAST_PROGRESS` of the gap.
const IDLE_ROUNDS_AT_ROOT: usize = 4;
const LEAST_PROGRESS: f64 = 0.02;
/// A cut with more slack than this is not needed where it is.
const SLACK: f64 = 1e-3;
/// {0, ½}-cuts: how many are added in a round, and how many terms one may have beyond a tenth of the variables.
const CUTS_PER_ROUND: usize = 50;
const MOST_CUT_TERMS: usize = 100;
/// Finding them takes the square of the rows in bits.
const MOST_ROWS_FOR_CUTS: usize = 20_000;

/// One side of a branch.
#[derive(Clone, Copy)]
pub enum Decision {
    Fix(usize, bool),
    AtLeast(usize),
    AtMost(usize),
}

/// What a node has decided.
#[derive(Clone)]
pub struct Fixings {
    pub domain: Domain,
    /// By variable after those of the sites.
    others: Vec<Option<bool>>,
}

impl Fixings {
    pub fn new(program: &Program, domain: Domain) -> Self {
        Self { domain, others: vec![None; program.costs.len() - program.sites.len()] }
    }
}

#[derive(Clone)]
pub struct Relaxation<'a, F> {
    pub program: &'a Program,
    formulation: F,
    conflicts: Option<&'a Conflicts>,
    pub rules: &'a Rules,
    pub incumbent: &'a Incumbent,
    pub simplex: Simplex,
    /// The last solution, and the reduced costs of the last bound.
    pub values: Vec<f64>,
    reduced: Vec<f64>,
}

impl<'a, F: Formulation> Relaxation<'a, F> {
    pub fn new(
        program: &'a Program,
        formulation: F,
        conflicts: Option<&'a Conflicts>,
        rules: &'a Rules,
        incumbent: &'a Incumbent,
    ) -> Self {
        let mut simplex = Simplex::new(&program.costs, &program.upper);
        simplex.add_rows(program.rows.iter().cloned().chain(formulation.first_cuts()));
        simplex.perturb(PERTURBATION);
        Self {
            program,
            formulation,
            conflicts,
            rules,
            incumbent,
            simplex,
            values: Vec::new(),
            reduced: Vec::new(),
        }
    }

    /// The least bound that prunes a node.
    pub fn cutoff(&self) -> f64 {
        let cutoff = if self.program.bounds_cost() { self.incumbent.cutoff() } else { f64::INFINITY };
        cutoff.min(beyond(self.program.greatest_cost))
    }

    /// What a bound on the program says of the cost of placements. Those of a program that only steers cost nothing.
    pub fn as_cost(&self, bound: f64) -> f64 {
        if self.program.bounds_cost() { bound } else { 0.0 }
    }

    pub fn fixed_value(&self, fixings: &Fixings, variable: usize) -> Option<bool> {
        match self.program.sites.get(variable).map(|&site| fixings.domain.state(site)) {
            Some(State::Free) => None,
            Some(state) => Some(state == State::Chosen),
            None => fixings.others[variable - self.program.sites.len()],
        }
    }

    /// `None` if that leaves no placement.
    pub fn decide(&self, fixings: &mut Fixings, decision: Decision) -> Option<()> {
        match decision {
            Decision::Fix(variable, value) => match self.program.sites.get(variable) {
                Some(&site) if value => fixings.domain.choose(self.rules, site)?,
                Some(&site) => fixings.domain.exclude(site),
                None => fixings.others[variable - self.program.sites.len()] = Some(value),
            },
            Decision::AtLeast(count) => fixings.domain.limit_count(count, usize::MAX),
            Decision::AtMost(count) => fixings.domain.limit_count(0, count),
        }
        Some(())
    }

    fn load_bounds(&mut self, fixings: &Fixings) {
        for (variable, &upper) in self.program.upper.iter().enumerate() {
            let fixed = self.fixed_value(fixings, variable).map(f64::from);
            self.simplex.set_bounds(variable, fixed.unwrap_or(0.0), fixed.unwrap_or(upper));
        }
        let (chosen, (need, room)) =
            (fixings.domain.chosen().len(), fixings.domain.need_and_room(self.rules));
        let (least, most) = self.program.count_limits(chosen + need, chosen + room);
        self.simplex.set_limits(0, least as f64, most as f64);
    }

    /// The true bound of the present duals.
    pub fn safe_bound(program: &Program, simplex: &Simplex, reduced: &mut Vec<f64>) -> f64 {
        simplex.bound(reduced) + program.offset - ROUNDING * program.offset.abs()
    }

    /// Solves the program as it stands and returns its bound; `None` if that prunes the node.
    fn solve(&mut self, at_root: bool) -> Run<Option<f64>> {
        let mut enough = self.cutoff() - self.program.offset;
        let (mut is_perturbed, mut bound) = (true, f64::MIN);
        let most_pivots = MOST_PIVOTS_PER_ROW * self.simplex.rows().len();
        for _ in 0..=2 + most_pivots / PIVOTS_PER_POLL {
            self.incumbent.poll()?;
            let ending = self.simplex.solve(enough, PIVOTS_PER_POLL);
            bound = Self::safe_bound(self.program, &self.simplex, &mut self.reduced);
            if bound >= self.cutoff() || (ending == Ending::Infeasible && self.simplex.is_refuted()) {
                bound = f64::INFINITY;
                break;
            }
            if at_root {
                self.incumbent.raise_bound(self.as_cost(bound));
            }
            let promises_enough = self.simplex.objective() + self.program.offset >= self.cutoff();
            match ending {
                Ending::OutOfPivots => {}
                Ending::Enough => enough = f64::INFINITY,
                // The perturbation may be all that keeps the bound from the cutoff.
                Ending::Optimal if promises_enough && is_perturbed => {
                    self.simplex.perturb(0.0);
                    is_perturbed = false;
                }
                Ending::Optimal | Ending::Infeasible => break,
            }
        }
        if !is_perturbed {
            self.simplex.perturb(PERTURBATION);
        }
        self.simplex.solution(&mut self.values);
        Ok(Some(bound).filter(|bound| bound.is_finite()))
    }

    /// Bounds the node by rounds of solving and cutting; `None` if it is pruned.
    pub fn bound(&mut self, fixings: &mut Fixings, depth: usize) -> Run<Option<f64>> {
        if fixings.domain.propagate(self.rules).is_none() {
            return Ok(None);
        }
        if fixings.domain.free_count() == 0 {
            if let Some(sites) = fixings.domain.completed(self.rules, &[], 0) {
                self.formulation.offer(&sites, &[], self.incumbent)?;
            }
            return Ok(None);
        }
        let (mut before, mut idle_rounds) = (f64::MIN, 0);
        loop {
            self.load_bounds(fixings);
            let Some(bound) = self.solve(depth == 0)? else { return Ok(None) };
            let gap = (self.cutoff() - bound).min(bound.abs() + 1.0);
            idle_rounds = if bound - before > LEAST_PROGRESS * gap { 0 } else { idle_rounds + 1 };
            before = before.max(bound);
            if idle_rounds >= if depth == 0 { IDLE_ROUNDS_AT_ROOT } else { 1 } {
                return Ok(Some(bound));
            }
            let cuts = self.separate(depth);
            if cuts.is_empty() {
                return Ok(Some(bound));
            }
            self.drop_slack_cuts(depth);
            self.simplex.add_rows(cuts);
        }
    }

    fn separate(&mut self, depth: usize) -> Vec<Row> {
        let mut cuts = Vec::new();
        self.formulation.separate(&self.values, &mut cuts);
        if let Some(conflicts) = self.conflicts {
            conflicts.separate(&self.values, &mut cuts);
        }
        let of_rules = self.program.rows[1..=self.rules.rows.len()].iter();
        let budgets = of_rules.filter(|row| rounding::is_a_budget(row, &self.program.binary));
        cuts.extend(budgets.filter_map(|row| rounding::separate(row, &self.values)));
        if depth == 0 && self.simplex.rows().len() <= MOST_ROWS_FOR_CUTS {
            let most_terms = MOST_CUT_TERMS + self.values.len() / 10;
            let found =
                zero_half::separate(self.simplex.rows(), &self.program.binary, &self.values, most_terms);
            cuts.extend(found.into_iter().take(CUTS_PER_ROUND.max(self.program.rows.len() / 20)));
        }
        cuts
    }

    /// Drops the cuts that do not bind, once they are enough to be worth factoring afresh.
    pub fn drop_slack_cuts(&mut self, depth: usize) {
        let (first, values) = (self.program.rows.len(), &self.values);
        let is_slack = |row: &Row| {
            let activity = row.activity(values);
            (row.upper - activity).min(activity - row.lower) > SLACK
        };
        let slack = self.simplex.rows().skip(first).filter(|row| is_slack(row)).count();
        if slack > if depth == 0 { 0 } else { 10 + self.simplex.rows().len() / 8 } {
            self.simplex.drop_slack_rows(first, is_slack);
        }
    }

    /// Rounds the last solution to a placement, which local search improves if `searches`.
    pub fn round(&mut self, Fixings { domain, .. }: &Fixings, searches: bool) -> Run {
        let sites = &self.program.sites;
        let mut free: Vec<usize> = (0..sites.len()).filter(|&at| domain.is_free(sites[at])).collect();
        let value = |at: usize| (self.values[at] / FRACTION).round();
        free.sort_by_cached_key(|&at| (rank(-value(at)), rank(self.reduced[at])));
        let (need, room) = domain.need_and_room(self.rules);
        let wanted = (free.iter().map(|&at| self.values[at]).sum::<f64>().round() as usize).clamp(need, room);
        let ranked: Vec<u32> = free.into_iter().map(|at| sites[at]).collect();
        let spares = if searches { &ranked[..ranked.len().min(4 * wanted + 30)] } else { &[] };
        let rounded = domain.completed(self.rules, &ranked, wanted);
        rounded.map_or(Ok(()), |sites| self.formulation.offer(&sites, spares, self.incumbent))
    }

    /// Fixes each binary variable whose other value would lift `bound` to the cutoff: the bound counts each reduced
    /// cost at its cheaper end, and rises by that cost at the other. `None` if that leaves no placement.
    pub fn fix_by_reduced_cost(&self, fixings: &mut Fixings, bound: f64) -> Option<()> {
        let gap = self.cutoff() - bound;
        debug_assert!(gap > 0.0, "with no gap, every variable would be fixed");
        for (variable, reduced) in self.reduced.iter().enumerate() {
            let (lower, upper) = self.simplex.bounds(variable);
            if reduced.abs() >= gap && lower < upper && self.program.binary[variable] {
                self.decide(fixings, Decision::Fix(variable, *reduced < 0.0))?;
            }
        }
        Some(())
    }
}
