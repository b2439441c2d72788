//! `median` and gradual cover: the Lagrangian relaxation of the rows that have each point served once.

mod coarse;
mod count;
mod program;
mod region;
mod regions;
mod sifting;
mod sparse;
pub mod start;
pub mod table;

use std::borrow::Cow;
use std::sync::Arc;

use super::balls::{self, Ball};
use super::domain::{Domain, State};
use super::fractional::Fractional;
use super::lagrange::{self, Duals, Relaxation, Smooth};
use super::swap::{Costs, Swaps};
use super::tolerance::ROUNDING;
use super::{branch_and_cut, covering, greedy, reach, spread};
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Lists, Rules, Scratch, Serving, Table as Side, Unserved};
use coarse::{Block, Coarse};
use program::MedianProgram;
use table::Table;

/// The first local search only has to give the multipliers a start, so it looks at a sample of sites.
const FIRST_CANDIDATES_PER_SITE: usize = 10;
/// A cap that a multiplier has reached grows by this factor, raised to the number of rebuilds to keep those few.
const CAP_GROWTH: f64 = 1.4;
/// A mean of multipliers is at its cap if it is within this share of its range.
const NEAR_CAP: f64 = 1e-3;
/// About how many Benders cuts a point comes to have.
const CUTS_PER_POINT: usize = 4;
/// With more sites than this in the mean cut, pivots are far dearer than subgradient steps.
const LONGEST_CUT: usize = 10;
/// The coarse table serves while a unit for each point comes to at most this share of the gap.
const COARSEST: f64 = 0.02;
/// The same where it holds every cost exactly, and only multipliers are rounded.
const COARSEST_IF_EXACT: f64 = 1.0;
/// A cutoff within this share of the incumbent is the tolerance on decimals, and no step of cost.
const LEAST_STEP: f64 = 1e-8;

#[derive(Clone)]
struct Median<'a> {
    total: &'a Serving<'a>,
    rules: &'a Rules,
    limits: Limits,
    order: &'a [u32],
    /// The table, and the ascending sites that it lists.
    table: Arc<Table>,
    listed: Arc<[u32]>,
    /// More than any placement worth finding costs.
    greatest_cost: f64,
    /// By point, the least that it can pay, and the highest cap that it needs.
    floors: Arc<[f64]>,
    ceilings: &'a [f64],
    /// Where some weight may go unserved for nothing: how much, and by point its weight.
    spare: Option<(f64, &'a [f64])>,
    waived: Fractional,
    /// By point, its cap or what a chosen site asks, if that is less. A higher multiplier gives no better bound.
    upper_bounds: Vec<f64>,
    /// The unit that a coarse table would have, known once the root has had its bound at full precision; and that
    /// table, while the gap calls for it.
    unit: Option<f64>,
    coarse: Option<Arc<Coarse>>,
    levels: Vec<Block>,
    incumbent: &'a Incumbent,
    rebuilds: i32,
    first_multipliers: Arc<(Vec<f64>, Vec<f64>)>,
}

pub fn solve(total: &Serving, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    let mut scratch = Scratch::default();
    // Says whether the sites serve enough. They need not be kept, since the incumbent may be a mere ceiling.
    let mut offer = |sites: &[u32]| {
        let cost = total.cost(sites, &mut scratch);
        incumbent.offer_sites(cost, sites);
        cost.is_finite()
    };
    incumbent.raise_bound(total.least_cost());
    if let Some(sites) = sparse::cheapest(total, rules, root, incumbent, limits)? {
        offer(&sites);
        return Ok(());
    }
    let mut first = None;
    if limits.tuning.heuristics {
        first = greedy::first_placement(total, rules, root, incumbent)?.filter(|sites| offer(sites));
    }
    if first.is_none() && incumbent.sites().is_none() {
        first = match total.unserved() {
            Unserved::Forbidden => spread::any_placement(&total.service, rules, root, incumbent, limits)?,
            _ => covering::any_placement(total, rules, incumbent, limits)?,
        }
        .filter(|sites| offer(sites));
    }
    let Some(sites) = incumbent.sites().or(first).filter(|_| !incumbent.is_closed()) else { return Ok(()) };
    incumbent.poll()?;
    if root.need_and_room(rules).1 <= 1 && root.free_count() <= total.service.point_count {
        // Trying each site in turn reads every distance once, which is what a table would cost to build.
        return root.free().map(Some).chain([None]).try_for_each(|site| {
            let mut sites: Vec<u32> = root.chosen().iter().copied().chain(site).collect();
            sites.sort_unstable();
            if rules.allow(&sites) {
                offer(&sites);
            }
            incumbent.poll()
        });
    }
    let highest_cap = (incumbent.cost() - total.least_cost()) * 1.01 + 1.0;
    let order = total.service.locality_order(Side::Demand);
    let (ceilings, waivable) = start::ceilings(total, &order, root, &sites, highest_cap);
    let spare =
        if let Unserved::UpTo(spare) = total.unserved() { Some((spare, &waivable[..])) } else { None };
    let mut caps = ceilings.clone();
    // With few sites to a point, first caps would save little and hide that a point needs a site.
    let pairs = total.service.most_pairs();
    if pairs > limits.tuning.small_table.max(limits.tuning.few_sites_per_point * order.len())
        && spare.is_none()
    {
        caps = start::caps(total, &order, &sites, sites.len() < rules.at_most, incumbent)?;
        caps.iter_mut().zip(&ceilings).for_each(|(cap, &ceiling)| *cap = cap.min(ceiling));
    }
    let sample = sifting::sample(total, root, &sites, limits).filter(|_| anneals(total, rules, limits));
    let listed: Arc<[u32]> = sample.as_ref().map_or_else(|| root.open().collect(), |core| core[..].into());
    let table = Arc::new(Table::build(total, (&listed, &order), caps, incumbent, limits)?);
    let mut swaps = Swaps::new(&*table, &sites);
    let mut candidates: Vec<u32> =
        listed.iter().copied().filter(|&site| limits.tuning.heuristics && root.is_free(site)).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut candidates);
    candidates.truncate(FIRST_CANDIDATES_PER_SITE * sites.len() + 50);
    let descent = swaps.descend(&candidates, rules, incumbent);
    offer(&swaps.sites);
    descent?;
    let floors: Arc<[f64]> = table.floors().into();
    let first_multipliers = Arc::new(start::multipliers(total, &order, &swaps, &floors));
    let best = swaps.sites;
    let mut median = Median {
        total,
        rules,
        limits,
        order: &order,
        upper_bounds: table.caps.clone(),
        table,
        listed,
        greatest_cost: total.least_cost() + highest_cap,
        floors,
        ceilings: &ceilings,
        spare,
        waived: Fractional::default(),
        unit: None,
        coarse: None,
        levels: Vec::new(),
        incumbent,
        rebuilds: 0,
        first_multipliers,
    };
    let mut rules = Cow::Borrowed(rules);
    if let Some(sample) = sample {
        let Some(left) = sifting::sift(&mut median, root, &sample, best)? else { return Ok(()) };
        rules.to_mut().forbidden = (0..total.service.site_count as u32)
            .filter(|&site| left.state(site) == State::Excluded)
            .collect();
    }
    let (rules, table) = (&*rules, Arc::clone(&median.table));
    lagrange::solve_or_hand_over(Median { rules, ..median }, rules, incumbent, limits, |root, reached| {
        let multipliers: Vec<f64> =
            reach::positions(&order).iter().map(|&at| root.multipliers[at as usize]).collect();
        let mut median = MedianProgram::new(total, rules, &root.domain, &multipliers, incumbent, limits)?;
        // Benders cuts add nothing to the Lagrangian bound but precision, so the simplex must show that this was lacking.
        median.program.rival_bound = reached;
        let formulation = median.formulation(total, rules, &table);
        branch_and_cut::solve(&median.program, formulation, rules, &root.domain, incumbent, limits)
    })
}

/// Annealing has no steps for the points that may be waived.
fn anneals(total: &Serving, rules: &Rules, limits: Limits) -> bool {
    let waives = matches!(total.unserved(), Unserved::UpTo(_)) || !rules.standards.is_empty();
    !waives && rules.site_count.max(total.service.point_count) > limits.tuning.rows_for_annealing
}

impl Median<'_> {
    /// Builds the table again, for the ascending `sites`.
    fn list(&mut self, sites: Arc<[u32]>, caps: Vec<f64>) -> Run {
        // The old table goes first, so that the two are not held at once.
        self.table = Arc::new(Table::of(&Lists::default(), Vec::new(), Vec::new()));
        self.table =
            Arc::new(Table::build(self.total, (&sites, self.order), caps, self.incumbent, self.limits)?);
        (self.listed, self.coarse) = (sites, None);
        Ok(())
    }
}

impl Relaxation for Median<'_> {
    type Decisions = ();

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        (*self.first_multipliers).clone()
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.upper_bounds
    }

    fn lower_bounds(&self) -> &[f64] {
        &self.floors
    }

    fn greatest_cost(&self) -> f64 {
        self.greatest_cost
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        anneals(self.total, self.rules, self.limits).then_some(&*self.table)
    }

    fn ball(&self, domain: &Domain, values: &[f64]) -> Option<Ball> {
        self.smooth().and_then(|_| balls::choose(&*self.table, domain, values))
    }

    fn enter(&mut self, domain: &mut Domain, (): &mut ()) -> Option<()> {
        let (table, upper_bounds) = (&self.table, &mut self.upper_bounds);
        upper_bounds.copy_from_slice(&table.caps);
        for &site in domain.chosen() {
            table.each_cheaper(site, &table.caps, |point, cost| {
                upper_bounds[point] = upper_bounds[point].min(cost)
            });
        }
        let gap = self.incumbent.cutoff() - self.incumbent.bound();
        let is_fine_enough = |&unit: &f64| {
            let share = if self.incumbent.is_whole() && unit <= 1.0 { COARSEST_IF_EXACT } else { COARSEST };
            unit * self.order.len() as f64 <= share * gap
        };
        let unit = self.unit.filter(is_fine_enough).filter(|_| self.spare.is_none());
        let known = self.coarse.take();
        self.coarse =
            unit.map(|unit| known.unwrap_or_else(|| Arc::new(Coarse::new(table, &self.floors, unit))));
        self.coarse.iter().for_each(|coarse| coarse.limit(upper_bounds, &self.floors));
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        if let Some(table) = &self.coarse {
            let total = coarse::round(table, multipliers, &self.floors, &mut self.levels);
            coarse::reduced_costs(table, &self.levels, sites, reduced);
            return total;
        }
        let waived =
            self.spare.map_or(0.0, |(spare, weights)| self.waived.waive(multipliers, weights, spare));
        let total = table::reduced_costs(&self.table, multipliers, sites, reduced);
        total - waived * (1.0 + ROUNDING)
    }

    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        if let Some(table) = &self.coarse {
            return coarse::subgradient(table, &self.levels, chosen, subgradient);
        }
        table::subgradient(&self.table, multipliers, chosen, &[], subgradient);
        self.waived.packed().for_each(|(point, part)| subgradient[point as usize] -= part);
    }

    fn offer(&mut self, _: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        program::offer_improved(self.total, self.rules, &self.table, sites, spares, incumbent)
    }

    fn program_entries(&self, root: &Domain, multipliers: &[f64]) -> Option<usize> {
        let mut entries = 0;
        root.free().for_each(|site| self.table.each_cheaper(site, multipliers, |_, _| entries += 1));
        Some(entries * CUTS_PER_POINT).filter(|_| entries <= LONGEST_CUT * multipliers.len())
    }

    fn strengthen(&mut self, domain: &Domain, duals: &Duals, incumbent: &Incumbent) -> Run<Option<f64>> {
        let (rules, at_root) = (self.rules, duals.at_root);
        let need = domain.need_and_room(rules).0;
        if at_root && self.smooth().is_none() {
            self.unit = Coarse::unit_for(&self.table, &self.floors, duals.of_points);
        }
        // Regions are solved to within a share of one step of cost, so there must be such a step.
        let has_step = incumbent.cost() - incumbent.cutoff() > LEAST_STEP * incumbent.cost();
        let chosen = incumbent.sites().map_or(0, |sites| sites.len());
        let is_uncounted = at_root && rules.at_least < chosen && chosen < rules.at_most;
        let is_counted = rules.at_least == rules.at_most && (1..domain.free_count()).contains(&need);
        let is_dispersed = chosen >= rules.required.len() + self.limits.tuning.sites_for_regions;
        // They also take it that no point earns a reward or is waived.
        let all_pay = self.spare.is_none() && self.floors.iter().all(|&floor| floor >= 0.0);
        if !(has_step && all_pay && is_dispersed && (is_counted || is_uncounted)) {
            return Ok(None);
        }
        // Below the root, the other threads have nodes of their own.
        let limits = if at_root {
            self.limits
        } else {
            self.limits.with_threads(1).with_nodes(self.limits.tuning.nodes_per_region)
        };
        count::bound(self, domain, duals, is_counted.then_some(rules.at_most), limits)
    }

    fn widen(&mut self, multipliers: &[f64], _: (&[f64], f64), root: Option<&Domain>) -> Run<bool> {
        let (caps, points) = (&self.table.caps, 0..self.order.len());
        let is_held_back = |at: usize| {
            caps[at] - multipliers[at] <= NEAR_CAP * (caps[at] - self.floors[at])
                && caps[at] < self.ceilings[at]
        };
        if !points.clone().any(is_held_back) {
            return Ok(false);
        }
        let growth = CAP_GROWTH.powi(self.rebuilds + 1);
        let raise = |at: usize| {
            let least = self.total.point_cost.least(self.order[at] as usize);
            let floor = if self.floors[at] < multipliers[at] { self.floors[at] } else { least };
            let growth = if is_held_back(at) || self.smooth().is_none() { growth } else { CAP_GROWTH };
            let raised = caps[at].max(floor + (multipliers[at] - floor) * growth);
            if is_held_back(at) && raised == caps[at] {
                self.ceilings[at]
            } else {
                raised.min(self.ceilings[at])
            }
        };
        let raised = points.map(raise).collect();
        self.list(root.map_or_else(|| Arc::clone(&self.listed), |root| root.open().collect()), raised)?;
        self.unit = self.unit.and_then(|_| Coarse::unit_for(&self.table, &self.floors, multipliers));
        self.rebuilds += 1;
        Ok(true)
    }
}
