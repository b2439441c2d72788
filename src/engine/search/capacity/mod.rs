//! Problems in which points are assigned to sites, whole or split, under capacities and least loads.

mod bins;
mod levels;
mod local;
mod nearest;
mod plants;
mod relaxation;
mod split;
mod transport;

use super::bisect::{self, Answer, Effort};
use super::domain::Domain;
use super::{lagrange, reach, spread};
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::{Lists, Near, Rules, Service, Serving, Unserved};
use crate::model::{Allocation, Placement};
use bins::Bins;
pub use nearest::offer_nearest_with_room;
use relaxation::Knapsacks;
use split::ContinuousKnapsacks;

/// The first ceiling lies above the bound by this share of it.
const FIRST_STRIDE: f64 = 0.0005;
/// A tree grows much faster than its ceiling, so a stride that grows by this factor multiplies the work by several.
const STRIDE_GROWTH: f64 = 1.4;

/// Any placement, or `None` as a proof that there is none.
fn any_placement(
    bins: &Bins,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Option<Placement>> {
    let own = incumbent.child(true, f64::INFINITY).for_feasibility();
    let rules = &bins.rules_with_supply(rules);
    let run = if bins.split {
        lagrange::solve(ContinuousKnapsacks::new(bins, rules), rules, &own, limits)
    } else {
        lagrange::solve(Knapsacks::new(bins, rules, limits.tuning, &own), rules, &own, limits)
    };
    Ok(own.verdict(run)?.map(|(_, placement)| placement))
}

/// By site, the points that it may serve, ascending.
fn reach_of_sites(service: &Service, incumbent: &Incumbent, limits: Limits) -> Run<Lists<Near>> {
    let mut reach = Lists::default();
    reach::each_site(service, None, incumbent, limits, |site, points| {
        reach.push(points.iter().copied());
        reach.list_mut(site as usize).sort_unstable_by_key(|near| near.row);
        limits.afford(reach.items().len() * (48 + 16 * limits.threads), "the table of distances")
    })?;
    Ok(reach)
}

/// Raises the bound to that of the root without limits on loads, which needs far fewer pairs than any with them.
pub fn bound_without_limits(
    serving: &Serving,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    // Serving just a part of a point can cost less than any plan of whole points.
    if serving.service.split && matches!(serving.unserved(), Unserved::UpTo(_)) {
        return Ok(());
    }
    let own = incumbent.child(false, f64::INFINITY);
    let unlimited = Serving { service: serving.service.uncapacitated(), ..serving.clone() };
    let run = super::serve(&unlimited, rules, root, &own, limits.with_nodes(1));
    incumbent.raise_bound(own.bound().min(own.cutoff()));
    run.or_else(|halt| if let Halt::Declined(_) = halt { Ok(()) } else { Err(halt) })
}

pub fn solve_total(total: &Serving, rules: &Rules, incumbent: &Incumbent, limits: Limits) -> Run {
    let service = &total.service;
    let site_costs = (0..service.site_count).map(|site| total.site_cost.get(site)).collect();
    let cost = |point, distance| Some(total.point_cost.at(point, distance)).filter(|cost| cost.is_finite());
    let reach = reach_of_sites(service, incumbent, limits)?;
    let bins = Bins::new(service, &reach, site_costs, total.unserved(), cost);
    incumbent.raise_bound(bins.least_cost);
    let rules = &bins.rules_with_supply(rules);
    if bins.split {
        return lagrange::solve(ContinuousKnapsacks::new(&bins, rules), rules, incumbent, limits);
    }
    let knapsacks = Knapsacks::new(&bins, rules, limits.tuning, incumbent);
    // A level often asks no more than its rule on the sites does, and then its multiplier only unsettles the others.
    if !service.levels.is_empty() {
        let brief = limits.with_nodes(limits.tuning.unpriced_level_nodes);
        match under_rising_ceilings(&knapsacks.clone().with_levels_unpriced(), &bins, rules, incumbent, brief)
        {
            Err(Halt::Declined(_)) => {}
            run => return run,
        }
    }
    under_rising_ceilings(&knapsacks, &bins, rules, incumbent, limits)
}

fn under_rising_ceilings(
    knapsacks: &Knapsacks,
    bins: &Bins,
    rules: &Rules,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    let search = |own: &Incumbent, limits: Limits| lagrange::solve(knapsacks.clone(), rules, own, limits);
    match search(incumbent, limits.with_nodes(1)) {
        Err(Halt::Declined(_)) if limits.nodes > 1 => {}
        run => return run,
    }
    // Subgradient steps aim at the ceiling, and penalties rule out far more pairs under one near the bound. So the
    // ceiling rises only as it is refuted: fast while the root alone does that, and then slowly.
    let first_stride = (incumbent.bound() - bins.least_cost).abs() * FIRST_STRIDE;
    for (nodes, growth) in [(1, 2.0), (limits.nodes, STRIDE_GROWTH)] {
        let mut stride = first_stride;
        while !incumbent.is_closed() && !incumbent.seeks_feasibility() && stride > 0.0 {
            let ceiling = incumbent.bound() + stride;
            let ceiling = if incumbent.is_whole() { ceiling.ceil() } else { ceiling };
            if ceiling + stride >= incumbent.cost().min(bins.greatest_cost) {
                break;
            }
            let own = incumbent.under(ceiling);
            let run = search(&own, limits.with_nodes(nodes)).map(|()| own.close());
            incumbent.raise_bound(own.bound());
            match run {
                Err(Halt::Declined(_)) if nodes == 1 => break,
                run => run?,
            }
            stride *= growth;
        }
    }
    if incumbent.is_closed() { Ok(()) } else { search(incumbent, limits) }
}

pub fn solve_worst(
    worst: &Serving,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    let service = &worst.service;
    let reach = reach_of_sites(service, incumbent, limits)?;
    let decide = |limit: f64, effort| {
        let allowed = |point, distance| (worst.point_cost.at(point, distance) <= limit).then_some(0.0);
        let bins = Bins::new(service, &reach, vec![0.0; service.site_count], worst.unserved(), allowed);
        let nodes = if effort == Effort::Quick { limits.tuning.quick_assignment_nodes } else { usize::MAX };
        let placement = match any_placement(&bins, rules, incumbent, limits.with_nodes(nodes)) {
            Ok(Some(placement)) => placement,
            // The answer stays no until some point gains a site.
            Ok(None) => {
                let costs =
                    reach.items().iter().map(|near| worst.point_cost.at(near.row as usize, near.distance));
                return Ok(Answer::No(costs.filter(|&cost| cost > limit).fold(f64::INFINITY, f64::min)));
            }
            Err(Halt::Declined(_)) if effort == Effort::Quick => return Ok(Answer::Unsure),
            Err(halt) => return Err(halt),
        };
        let cost = |part: &Allocation| {
            let points = &reach[part.site as usize];
            let near = points[points.partition_point(|near| near.row < part.point)];
            worst.point_cost.at(part.point as usize, near.distance)
        };
        incumbent.offer(placement.allocations.listed().iter().map(cost).fold(0.0, f64::max), || placement);
        Ok(Answer::Yes)
    };
    incumbent.raise_bound(0.0);
    if incumbent.sites().is_none() && decide(f64::MAX, Effort::Full)? != Answer::Yes {
        return Ok(());
    }
    incumbent.poll()?;
    // Limits on loads only raise the cost, and the search without them is much the faster.
    let unlimited = incumbent.child(incumbent.is_whole(), f64::INFINITY);
    spread::solve(
        &Serving { service: service.uncapacitated(), ..worst.clone() },
        rules,
        root,
        &unlimited,
        limits,
    )?;
    incumbent.raise_bound(unlimited.bound());
    if !incumbent.is_closed() {
        decide(unlimited.cost(), Effort::Quick)?;
    }
    bisect::close_gap(incumbent, 0.0, decide)
}
