//! How much worse the value gets if one site alone closes, for all sites at once.

use crate::check::{self, Travel};
use crate::model::number::at_most;
use crate::model::{Aim, Coverage, Part, Placement, Prices, Problem, Served, Service};

/// What closing one site does to the demand.
#[derive(Clone, Copy, Default)]
struct Harm {
    /// Whether a point is then unserved.
    strands: bool,
    stranded_weight: f64,
    /// The value that is lost; under `spread`, the worst that its points then suffer.
    amount: f64,
}

/// For each of ascending `sites`; `None` where the others could not serve the demand, under assignments, and
/// where each would take a long simulation.
pub fn losses_if_closed(
    problem: &Problem,
    sites: &[u32],
    served: &Served,
    value: f64,
    travel: &Travel,
) -> Vec<Option<f64>> {
    let (instance, weight) = (&problem.instance, &problem.instance.demand.weight);
    let harms = match problem.aim {
        _ if problem.assigns() => return vec![None; sites.len()],
        Aim::Equity { .. }
        | Aim::Refuel { .. }
        | Aim::Spread { share: Some(_), .. }
        | Aim::MaxCover(Coverage::Busy(_)) => {
            return one_by_one(problem, sites, value);
        }
        Aim::MarketShare(_) => custom_lost(problem, sites, served, travel),
        _ if problem.aim.times() > 1 => cover_lost(problem, sites, travel),
        _ => detours(problem, sites, served, travel),
    };
    let share = problem.aim.share().map(|share| {
        let covered: f64 = served.parts().map(|part| weight.get(part.point as usize)).sum();
        (share * instance.demand.total_weight(), covered)
    });
    let loss = |(&site, harm): (&u32, Harm)| {
        let short = share.is_some_and(|(needed, covered)| !at_most(needed + harm.stranded_weight, covered));
        let saved = instance.sites.cost.get(site as usize);
        let loss = match &problem.aim {
            _ if short || (harm.strands && problem.aim.must_serve_all()) => return None,
            Aim::Spread { .. } => (harm.amount - value).max(0.0),
            Aim::SetCover { .. } => -saved,
            aim if aim.counts_site_costs() => harm.amount - saved,
            _ => harm.amount,
        };
        Some(loss + 0.0)
    };
    sites.iter().zip(harms).map(loss).collect()
}

/// Scores the other sites for each in turn, unless that would take long.
fn one_by_one(problem: &Problem, sites: &[u32], value: f64) -> Vec<Option<f64>> {
    const MOST_STEPS: usize = 20_000_000;
    let size = problem.instance.demand.len() + problem.instance.space.location_count();
    let without = |&closed: &u32| {
        let others = sites.iter().copied().filter(|&site| site != closed).collect();
        let other = (sites.len().pow(2).saturating_mul(size) <= MOST_STEPS)
            .then(|| check::evaluate(problem, &Placement::of(others)).value)??;
        Some(if problem.maximises() { value - other } else { other - value }.max(0.0))
    };
    sites.iter().map(without).collect()
}

fn rank(sites: &[u32], site: u32) -> usize {
    sites.partition_point(|&other| other < site)
}

/// Each point of a closed site goes to its second nearest.
fn detours(problem: &Problem, sites: &[u32], served: &Served, travel: &Travel) -> Vec<Harm> {
    let mut harms = vec![Harm::default(); sites.len()];
    let factor = |distance: f64| problem.aim.factor(distance);
    for (point, (own, second)) in
        served.iter().zip(second_nearest(problem, sites, served, travel)).enumerate()
    {
        let Some(Service { site, distance }) = *own else { continue };
        let (harm, weight) = (&mut harms[rank(sites, site)], problem.instance.demand.weight.get(point));
        if second.is_none() {
            (harm.strands, harm.stranded_weight) = (true, harm.stranded_weight + weight);
        }
        match problem.aim {
            Aim::Spread { weighted, .. } => {
                let scale = if weighted { weight } else { 1.0 };
                harm.amount = harm.amount.max(scale * second.unwrap_or(0.0));
            }
            Aim::Median(Prices { rate, penalty, .. }) => {
                let costs = second.map(|second| rate * second).into_iter().chain(penalty);
                harm.amount += costs.reduce(f64::min).map_or(0.0, |cost| weight * (cost - rate * distance));
            }
            _ => harm.amount += weight * (factor(distance) - second.map_or(0.0, factor)),
        }
    }
    harms
}

/// The distance from each point's nearest site in reach other than its own.
fn second_nearest(problem: &Problem, sites: &[u32], served: &Served, travel: &Travel) -> Vec<Option<f64>> {
    let mut second: Vec<Option<f64>> = vec![None; served.len()];
    check::nearest_in_reach::<2>(problem, sites, travel, |point, Service { site, distance }| {
        if served[point].is_some_and(|own| own.site != site)
            && second[point].is_none_or(|known| distance < known)
        {
            second[point] = Some(distance);
        }
    });
    second
}

/// Under `times`, a point with no site to spare is lost with any of its sites.
fn cover_lost(problem: &Problem, sites: &[u32], travel: &Travel) -> Vec<Harm> {
    let (table, demand) = (&problem.instance.sites, &problem.instance.demand);
    let (mut counts, mut harms) = (vec![0; demand.len()], vec![Harm::default(); sites.len()]);
    check::pairs(problem, table, sites, travel, |point, _| counts[point] += 1);
    check::pairs(problem, table, sites, travel, |point, Service { site, .. }| {
        if counts[point] == problem.aim.times() {
            let harm = &mut harms[rank(sites, site)];
            let amount = harm.amount + demand.weight.get(point);
            *harm = Harm { strands: true, stranded_weight: amount, amount };
        }
    });
    harms
}

/// Under `market-share`, what a closed site won is divided among our other sites and the rivals.
fn custom_lost(problem: &Problem, sites: &[u32], served: &Served, travel: &Travel) -> Vec<Harm> {
    let (instance, theirs) = (&problem.instance, check::rivals_pull(problem, travel));
    let pull =
        |part: &Part| instance.sites.attraction.get(part.site as usize) * problem.aim.factor(part.distance);
    let (mut harms, parts) = (vec![Harm::default(); sites.len()], served.parts().collect::<Vec<_>>());
    for own in parts.chunk_by(|first, second| first.point == second.point) {
        let (point, pulls) = (own[0].point as usize, own.iter().map(pull).collect::<Vec<_>>());
        let won = |ours: f64| if ours > 0.0 { ours / (ours + theirs[point]) } else { 0.0 };
        // Taking a strong pull from the total would lose the weak ones, so the others are summed from both ends.
        let mut later = vec![0.0; own.len() + 1];
        (0..own.len()).rev().for_each(|at| later[at] = later[at + 1] + pulls[at]);
        let mut earlier = 0.0;
        for (at, part) in own.iter().enumerate() {
            let lost = won(later[0]) - won(earlier + later[at + 1]);
            harms[rank(sites, part.site)].amount += instance.demand.weight.get(point) * lost;
            earlier += pulls[at];
        }
    }
    harms
}
