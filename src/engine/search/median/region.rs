//! One region: open any of its sites, at their costs; each point pays its cheapest one or its cap.

use super::regions::Regions;
use super::table::{self, Table};
use crate::engine::search::balls::{self, Ball};
use crate::engine::search::crossover;
use crate::engine::search::domain::Domain;
use crate::engine::search::elimination::Sparse;
use crate::engine::search::lagrange::{self, Ascent, Duals, Relaxation, Schedule, Smooth};
use crate::engine::search::swap::{Costs, Swaps};
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::{Lists, Rules};

/// What is known of a region.
pub struct Answer {
    pub bound: f64,
    /// The best sites found.
    pub sites: Vec<u32>,
    /// The nodes that were not enough to bring the bound within the slack of their cost, or to its ceiling.
    pub open_after: Option<usize>,
}

/// A Lagrangian solution for a table in which any number of sites may open.
pub struct Prices {
    /// By site, what opening it costs beyond its cost in the table; empty if nothing.
    pub opening: Vec<f64>,
    /// Those of the points, and then of the balls.
    pub multipliers: Vec<f64>,
    /// By site, its share in the solution.
    pub values: Vec<f64>,
    /// How far its bound is from the cutoff.
    pub gap: f64,
}

impl Prices {
    pub fn new(duals: &Duals, opening: Vec<f64>) -> Self {
        let multipliers = [duals.of_points, duals.of_balls].concat();
        Self { opening, multipliers, values: duals.values.to_vec(), gap: duals.gap }
    }

    /// Tunes the multipliers again, after a change to the opening costs. No solution need cost more than `ceiling`.
    pub fn tune(
        &mut self,
        table: &Table,
        domain: &Domain,
        scales: &[f64],
        ceiling: &Incumbent,
        limits: Limits,
    ) -> Run {
        let rules = Rules::counting(table.site_count(), 0, usize::MAX);
        let mut region =
            Region { table, opening: &self.opening, rules: &rules, multipliers: &table.caps, limits };
        let rows = lagrange::dualize(&region, &rules, domain, ceiling, limits.tuning)?.0;
        let mut ascent = Ascent::new(&rules, &rows, scales, ceiling, region.greatest_cost(), limits.tuning)
            .without_fixing();
        ascent.restart(Schedule::ROOT);
        while ascent.climb(&mut region, &mut domain.clone(), &mut self.multipliers)?.is_some()
            && !ascent.is_finished()
        {}
        ascent.values().clone_into(&mut self.values);
        Ok(())
    }
}

/// Searches within the nodes of `limits` from the placements of `starts`, until the bound is within `slack` of
/// the best of them or reaches `ceiling`.
pub fn solve(
    table: &Table,
    (mut multipliers, starts): (Vec<f64>, &[Vec<u32>]),
    (slack, ceiling): (f64, f64),
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Answer> {
    if let Some(sites) = by_elimination(table, incumbent, limits)? {
        return Ok(Answer { bound: Swaps::new(table, &sites).cost(), sites, open_after: None });
    }
    let own = incumbent.child(false, f64::INFINITY).with_step(slack).enough_at(ceiling);
    let rules = Rules::counting(table.site_count(), 0, usize::MAX);
    multipliers.resize(table.caps.len(), 0.0);
    // A small region is cheaper to finish than to start again.
    let is_small = table.site_count() <= limits.tuning.region_sites_for_annealing;
    let nodes = if is_small { limits.nodes.max(limits.tuning.nodes_per_region) } else { limits.nodes };
    let limits = Limits { nodes, ..limits };
    let mut region = Region { table, opening: &[], rules: &rules, multipliers: &multipliers, limits };
    let spares: Vec<u32> = (0..rules.site_count as u32).filter(|_| limits.tuning.heuristics).collect();
    starts.iter().try_for_each(|sites| region.offer(&[], sites, &spares, &own))?;
    let run = lagrange::solve(region, &rules, &own, limits);
    let sites = own.sites().unwrap_or_default();
    match run {
        Ok(()) => Ok(Answer { bound: own.cutoff(), sites, open_after: None }),
        Err(Halt::Declined(_)) => {
            Ok(Answer { bound: own.bound().min(own.cutoff()), sites, open_after: Some(nodes) })
        }
        Err(halt) => Err(halt),
    }
}

fn by_elimination(table: &Table, incumbent: &Incumbent, limits: Limits) -> Run<Option<Vec<u32>>> {
    let (sites, mut pairs) = (0..table.site_count() as u32, Vec::new());
    for site in sites.clone() {
        table.each_cheaper(site, &table.caps, |point, cost| pairs.push((point as u32, (site, cost))));
    }
    let site_costs: &Vec<f64> = &sites.map(|site| table.site_cost(site)).collect();
    let servers = &Lists::grouped(table.caps.len(), pairs.iter().copied());
    Sparse { site_costs, servers, fallbacks: &table.caps }.cheapest(incumbent, limits)
}

#[derive(Clone)]
struct Region<'a> {
    table: &'a Table,
    /// As in [`Prices`]. Local search leaves it out.
    opening: &'a [f64],
    rules: &'a Rules,
    multipliers: &'a [f64],
    limits: Limits,
}

impl Relaxation for Region<'_> {
    type Decisions = ();

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        (self.multipliers.to_vec(), self.table.caps.clone())
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.table.caps
    }

    fn greatest_cost(&self) -> f64 {
        f64::MAX / 2.0
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        (self.table.site_count() > self.limits.tuning.region_sites_for_annealing).then_some(self.table)
    }

    fn ball(&self, domain: &Domain, values: &[f64]) -> Option<Ball> {
        self.smooth().and_then(|_| balls::choose(self.table, domain, values))
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let constant = table::reduced_costs(self.table, multipliers, sites, reduced);
        if !self.opening.is_empty() {
            reduced.iter_mut().zip(sites).for_each(|(cost, &site)| *cost += self.opening[site as usize]);
        }
        constant
    }

    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        table::subgradient(self.table, multipliers, chosen, &[], subgradient);
    }

    fn offer(&mut self, _: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        let mut swaps = Swaps::new(self.table, sites);
        swaps.descend(spares, self.rules, incumbent)?;
        let before = incumbent.sites().filter(|_| !spares.is_empty());
        incumbent.offer_sites(swaps.cost(), &swaps.sites);
        if let Some(child) =
            before.and_then(|before| crossover::cross(self.table, &before, &swaps.sites, false))
        {
            incumbent.offer_sites(Swaps::new(self.table, &child).cost(), &child);
        }
        Ok(())
    }

    /// Branching often leaves a region's doubts in places that are far apart, and those are regions in turn.
    fn strengthen(&mut self, domain: &Domain, duals: &Duals, incumbent: &Incumbent) -> Run<Option<f64>> {
        if self.limits.nodes <= self.limits.tuning.nodes_per_region || self.smooth().is_none() {
            return Ok(None);
        }
        let (prices, limits) = (
            Prices::new(duals, Vec::new()),
            if duals.at_root { self.limits } else { self.limits.with_threads(1) },
        );
        let (mut regions, mut best) = (
            Regions::new(self.table, domain, &prices, limits.tuning.largest_region, incumbent, limits),
            None,
        );
        while let Some(round) = regions.next_round(incumbent.cutoff())? {
            best = Some(round.bound.max(best.unwrap_or(f64::MIN)));
            self.offer(&[], &round.open, &[], incumbent)?;
            if incumbent.prunes(round.bound) {
                break;
            }
        }
        Ok(best)
    }
}
