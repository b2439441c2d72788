//! `max-cover` and `set-cover` under any rules. A set cover under plain rules goes on to `set_cover`.

mod components;
mod greedy;
mod instance;
mod intervals;
mod local;
mod odd_sets;
mod presolve;
mod program;
mod relaxation;
mod simulated_annealing;
mod tightened;

use super::bisect::Effort;
use super::bits::{BitMatrix, Bits};
use super::domain::{Domain, State};
use super::set_cover::{self, Matrix};
use super::{branch_and_cut, dominance, lagrange};
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::{NONE, Rules, Serving, Table, Unserved, ZEROS};
use crate::model::number::rank;
pub use instance::Covering;
pub use intervals::Intervals;
use program::CoverProgram;
pub use relaxation::CoverRelaxation;
use tightened::Tightened;

/// The mean number of sites to a point, past which branch and cut must show that it beats the Lagrangian tree.
const LONG_ROW: usize = 60;
/// Within this share of the bound, what a large set cover lacks is the proof, and local search has little to add.
const SMALL_GAP: f64 = 0.005;
/// With more pairs than this, lists of them take gigabytes and hold up the first bound.
const MOST_LISTED: usize = 20_000_000;

struct Job<'a> {
    covering: &'a Covering<'a>,
    rules: &'a Rules,
    root: &'a Domain,
    incumbent: &'a Incumbent,
}

pub fn solve(total: &Serving, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    let covering = &Covering::new(total, incumbent, limits)?;
    incumbent.raise_bound(total.least_cost());
    let is_set_cover = total.unserved() == Unserved::Forbidden && total.times() == 1;
    if is_set_cover && total.assumptions().allow_padding(rules) {
        let entries = covering.intervals.entry_count();
        let is_sparse =
            entries <= MOST_LISTED && covering.bit_count() > limits.tuning.bits_per_entry * entries;
        if is_sparse && rules.at_least == 0 && rules.at_most == rules.site_count {
            return components::solve(covering, root, incumbent, limits, plain_set_cover);
        }
        return plain_set_cover(covering, rules, root, incumbent, limits);
    }
    let job = Job { covering, rules, root, incumbent };
    job.by_trees(job.without_dominated_sites(total, limits)?, limits)
}

fn plain_set_cover(
    covering: &Covering,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    let job = Job { covering, rules, root, incumbent };
    if covering.fits_in_bits(limits) {
        let Some((matrix, unit)) = job.reduced_matrix() else { return Ok(()) };
        if matrix.live_rows.count() > limits.tuning.rows_for_an_early_bound {
            match job.by_trees(rules.clone(), limits.with_nodes(1)) {
                Err(Halt::Declined(_)) => {}
                run => return run,
            }
            if incumbent.cost() <= (1.0 + SMALL_GAP) * incumbent.bound() {
                return job.by_trees(rules.clone(), limits);
            }
        }
        match job.as_set_cover(matrix, unit, limits) {
            Err(Halt::Declined(_)) => {}
            run if run.is_err() || incumbent.is_closed() => return run,
            _ => {}
        }
    }
    job.by_trees(rules.clone(), limits)
}

/// Any placement that covers enough of `covering`, or `None` as a proof that there is none.
pub fn any_cover(
    covering: &Covering,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Option<Vec<u32>>> {
    let own = incumbent.child(true, f64::INFINITY).for_feasibility();
    let run = search(covering, rules, &own, limits);
    Ok(own.verdict(run)?.map(|(_, cover)| cover.sites))
}

/// Any placement that keeps `rules` and serves enough of `total`, which need not be all, or `None` as a proof that
/// there is none.
pub fn any_placement(
    total: &Serving,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Option<Vec<u32>>> {
    let covering = match total.unserved() {
        Unserved::UpTo(_) => Covering { site_cost: &ZEROS, ..Covering::new(total, incumbent, limits)? },
        _ => Covering::of_nothing(rules.site_count),
    };
    any_cover(&covering, rules, incumbent, limits)
}

/// The Lagrangian tree, and branch and cut if that stalls.
fn search(covering: &Covering, rules: &Rules, incumbent: &Incumbent, limits: Limits) -> Run {
    let (points, are_few_rows) =
        (covering.weights.len(), rules.spacing.is_none() && rules.standards.is_empty());
    let is_large =
        points > limits.tuning.points_for_odd_sets && covering.intervals.entry_count() <= MOST_LISTED;
    if covering.unserved == Unserved::Free && covering.times == 1 && is_large && are_few_rows {
        let sites_of = covering.intervals.transposed(points);
        let relaxation = Tightened::new(covering, &sites_of, rules, incumbent, limits);
        // Fewer sites tell fewer points apart, which makes steps cheaper and cuts stronger.
        return lagrange::solve_or_hand_over(relaxation, rules, incumbent, limits, |root, _| {
            let is_excluded = |site: &u32| root.domain.state(*site) == State::Excluded;
            let rules = &Rules {
                forbidden: (0..rules.site_count as u32).filter(is_excluded).collect(),
                ..rules.clone()
            };
            let mut intervals = covering.intervals.without(&rules.forbidden);
            let weights = intervals.merge_alike(&covering.weights, || incumbent.poll())?;
            search(&Covering { intervals, weights, ..*covering }, rules, incumbent, limits)
        });
    }
    let relaxation = CoverRelaxation::new(covering, rules);
    lagrange::solve_or_hand_over(relaxation, rules, incumbent, limits, |root, reached| {
        let mut cover = CoverProgram::new(covering, rules, &root.domain);
        // Long rows make pivots dear and cuts weak.
        let rows = &cover.program.rows;
        if cover.program.bounds_cost()
            && rows.iter().map(|row| row.terms.len()).sum::<usize>() > LONG_ROW * rows.len()
        {
            cover.program.rival_bound = reached;
        }
        branch_and_cut::solve(
            &cover.program,
            cover.formulation(covering, rules),
            rules,
            &root.domain,
            incumbent,
            limits,
        )
    })
}

impl Job<'_> {
    fn by_trees(&self, mut rules: Rules, limits: Limits) -> Run {
        let Self { covering, root, incumbent, .. } = self;
        if covering.unserved != Unserved::Free {
            if limits.tuning.heuristics {
                greedy::offer(covering, &rules, root, incumbent)?;
            }
            // No better cover has more sites than its cost would buy of the cheapest. Saying so steadies the multipliers.
            let mut costs: Vec<f64> =
                (0..rules.site_count).map(|site| covering.site_cost.get(site)).collect();
            costs.sort_by_cached_key(|&one| rank(one));
            let mut spent = 0.0;
            let affordable = costs.iter().take_while(|&cost| {
                spent += cost;
                !incumbent.prunes(spent)
            });
            rules.at_most = rules.at_most.min(affordable.count());
        }
        search(covering, &rules, incumbent, limits)
    }

    fn without_dominated_sites(&self, total: &Serving, limits: Limits) -> Run<Rules> {
        let interchangeable = dominance::interchangeable(total.assumptions(), self.rules, self.root);
        if !self.covering.fits_in_bits(limits) || !interchangeable.contains(&true) {
            return Ok(self.rules.clone());
        }
        let order = total.service.locality_order(Table::Sites);
        let mut serves = BitMatrix::new(order.len(), self.covering.weights.len().max(1));
        for (slot, &site) in order.iter().enumerate() {
            self.incumbent.poll()?;
            self.covering.intervals.points(site).for_each(|point| serves[slot].set(point));
        }
        let slots = dominance::undominated(&serves, &order, &interchangeable, &mut vec![NONE; order.len()]);
        let useful: Vec<u32> = slots.into_iter().map(|slot| order[slot as usize]).collect();
        Ok(dominance::narrowed(self.rules, &interchangeable, &useful))
    }

    /// The cover as a reduced matrix, and the cost of a site if all cost the same. `None` if a point is out of reach.
    fn reduced_matrix(&self) -> Option<(Matrix, Option<f64>)> {
        let Self { covering, root, .. } = self;
        let cost = |site: &u32| covering.site_cost.get(*site as usize);
        let sites: Vec<u32> = root.chosen().iter().copied().chain(root.free()).collect();
        // With equal costs, counting sites is the same problem in whole numbers, and `at_most` is a ceiling on it.
        let unit = sites.first().map(cost).filter(|&first| sites.iter().all(|site| cost(site) == first));
        let costs = sites.iter().map(|site| if unit.is_some() { 1.0 } else { cost(site) }).collect();
        let rows_of = |column: usize| covering.intervals.points(sites[column]);
        let mut matrix = Matrix::new(covering.weights.len(), sites.clone(), costs, rows_of);
        (0..root.chosen().len()).for_each(|column| matrix.take(column));
        matrix.reduce().map(|()| (matrix, unit))
    }

    /// Solves the problem without its limits on the count. That bounds it, and answers it if the cover keeps to them.
    fn as_set_cover(&self, matrix: Matrix, unit: Option<f64>, limits: Limits) -> Run {
        let Self { covering, rules, incumbent, .. } = self;
        let start = incumbent.sites().unwrap_or_default();
        if rules.at_least == 0 && rules.at_most == rules.site_count && unit.is_none_or(|unit| unit == 1.0) {
            set_cover::cheapest(matrix, &start, incumbent, Effort::Full, limits)?;
            incumbent.raise_bound(incumbent.cost());
            return Ok(());
        }
        let mut own = match unit {
            Some(_) => incumbent.child(true, rules.at_most as f64 + 1.0),
            None => incumbent.child(incumbent.is_whole(), f64::INFINITY),
        };
        if unit.is_some() {
            // Any cover this small is as good as the best, once padded.
            own.raise_bound(rules.at_least as f64);
        }
        if incumbent.seeks_feasibility() {
            own = own.for_feasibility();
        }
        let run = set_cover::cheapest(matrix, &start, &own, Effort::Full, limits);
        if let Some(sites) = own.sites().map(|sites| rules.padded(sites)).filter(|sites| rules.allow(sites)) {
            incumbent
                .offer_sites(sites.iter().map(|&site| covering.site_cost.get(site as usize)).sum(), &sites);
        }
        let least = if run.is_ok() { own.cost() } else { own.bound().max(0.0) };
        match (unit, own.sites()) {
            (_, None) if run.is_ok() => incumbent.raise_bound(f64::INFINITY),
            (Some(unit), _) => incumbent.raise_bound(least.max(rules.at_least as f64) * unit),
            (None, _) => incumbent.raise_bound(least),
        }
        // Having found a cover of the wrong size is no reason to stop.
        own.verdict(run).map(drop)
    }
}
