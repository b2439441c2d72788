//! Problems with capacities, in which each point goes whole into one *bin*: a site, or the sink of the unserved.

mod assign;
mod knapsack;
mod relaxation;

use super::bisect::{self, Answer, Effort};
use super::domain::Domain;
use super::{lagrange, reach, spread};
use crate::engine::{Halt, Ledger, Means, Run};
use crate::form::{Lists, Near, Rules, Service, Total, Unserved, Worst};
use crate::model::Placement;
use relaxation::Packer;

#[derive(Clone, Copy)]
struct Pair {
    point: u32,
    /// Never negative, so that serving a point twice never helps and bids need no sign.
    cost: f64,
}

struct Bins {
    /// By bin, ascending by point. The sink comes last, and is always open.
    pairs: Lists<Pair>,
    capacities: Vec<f64>,
    site_costs: Vec<f64>,
    loads: Vec<f64>,
    /// What each point takes up in the sink.
    weights: Vec<f64>,
    /// Whether a served point takes its weight off the cost; pairs then charge the unserved, and `offset` makes up.
    earns: bool,
    offset: f64,
    worst: f64,
}

impl Bins {
    /// Bins for the pairs to which `cost` gives one.
    fn new(
        service: &Service,
        reach: &Lists<Near>,
        site_costs: Vec<f64>,
        unserved: Unserved,
        cost: impl Fn(usize, f64) -> Option<f64>,
    ) -> Self {
        let points = 0..service.point_count;
        let weights: Vec<f64> = points.clone().map(|point| service.weight.get(point)).collect();
        let pair =
            |near: &Near| Some(Pair { point: near.row, cost: cost(near.row as usize, near.distance)? });
        let mut pairs: Lists<Pair> = reach.iter().map(|points| points.iter().filter_map(pair)).collect();
        let earns = unserved == Unserved::Forgone;
        let sunk = points.clone().filter(|_| unserved != Unserved::Forbidden);
        pairs.push(
            sunk.map(|point| Pair { point: point as u32, cost: if earns { weights[point] } else { 0.0 } }),
        );
        let mut capacities = service.capacity.clone().unwrap_or_default();
        capacities.push(if let Unserved::UpTo(spare) = unserved { spare } else { f64::INFINITY });
        let mut dearest = vec![0.0_f64; weights.len()];
        pairs
            .items()
            .iter()
            .for_each(|pair| dearest[pair.point as usize] = dearest[pair.point as usize].max(pair.cost));
        let offset = if earns { -weights.iter().sum::<f64>() } else { 0.0 };
        let worst = offset + dearest.iter().sum::<f64>() + site_costs.iter().sum::<f64>();
        let loads = points.map(|point| service.load.get(point)).collect();
        Self { pairs, capacities, site_costs, loads, weights, earns, offset, worst }
    }

    fn sink(&self) -> u32 {
        self.site_costs.len() as u32
    }

    #[inline]
    fn size(&self, point: usize, bin: u32) -> f64 {
        if bin == self.sink() { self.weights[point] } else { self.loads[point] }
    }

    fn cost(&self, point: u32, bin: u32) -> f64 {
        let pairs = &self.pairs[bin as usize];
        pairs.binary_search_by_key(&point, |pair| pair.point).map_or(f64::INFINITY, |at| pairs[at].cost)
    }

    /// Offers `sites` with each point in the bin that `homes` gives it.
    fn offer(&self, sites: &[u32], homes: &[u32], ledger: &Ledger) {
        let served = (0..).zip(homes).filter(|&(_, &bin)| bin != self.sink());
        let point_cost = |(point, &bin): (u32, &u32)| {
            if self.earns { -self.weights[point as usize] } else { self.cost(point, bin) }
        };
        let cost = served.map(point_cost).sum::<f64>()
            + sites.iter().map(|&site| self.site_costs[site as usize]).sum::<f64>();
        let assignment = || Some(homes.iter().map(|&bin| (bin != self.sink()).then_some(bin)).collect());
        ledger.offer(cost, || Placement { sites: sites.to_vec(), assignment: assignment() });
    }

    /// Any placement, or `None` as a proof that there is none.
    fn any_placement(
        &self,
        rules: &Rules,
        ledger: &Ledger,
        means: Means,
        most_nodes: usize,
    ) -> Run<Option<Placement>> {
        let own = ledger.child(true, f64::INFINITY).content_with_any();
        let run = lagrange::solve(Packer::new(self), rules, &own, means.with_at_most(most_nodes));
        Ok(own.verdict(run)?.map(|(_, placement)| placement))
    }
}

/// By site, the points that it may serve, ascending.
fn reach_of_sites(service: &Service, ledger: &Ledger, means: Means) -> Run<Lists<Near>> {
    let mut reach = Lists::default();
    reach::each_site(service, &vec![f64::INFINITY; service.point_count], ledger, means, |site, points| {
        reach.push(points.iter().copied());
        reach.list_mut(site as usize).sort_unstable_by_key(|near| near.row);
        means.afford(reach.items().len() * (48 + 16 * means.threads), "the table of distances")
    })?;
    Ok(reach)
}

pub fn solve_total(total: &Total, rules: &Rules, ledger: &Ledger, means: Means) -> Run {
    let service = &total.service;
    let site_costs = (0..service.site_count).map(|site| total.site_cost.get(site)).collect();
    let cost = |point, distance| Some(total.point_cost(point, distance).max(0.0));
    let bins = Bins::new(service, &reach_of_sites(service, ledger, means)?, site_costs, total.unserved, cost);
    ledger.raise(bins.offset);
    lagrange::solve(Packer::new(&bins), rules, ledger, means)
}

pub fn solve_worst(worst: &Worst, rules: &Rules, root: &Domain, ledger: &Ledger, means: Means) -> Run {
    let service = &worst.service;
    let reach = reach_of_sites(service, ledger, means)?;
    let decide = |limit: f64, effort| {
        let allowed = |point, distance| (worst.point_cost(point, distance) <= limit).then_some(0.0);
        let bins = Bins::new(service, &reach, vec![0.0; service.site_count], Unserved::Forbidden, allowed);
        let placement = match bins.any_placement(
            rules,
            ledger,
            means,
            if effort == Effort::Quick { 50 } else { usize::MAX },
        ) {
            Ok(Some(placement)) => placement,
            Ok(None) => {
                let costs =
                    reach.items().iter().map(|near| worst.point_cost(near.row as usize, near.distance));
                return Ok(Answer::No(costs.filter(|&cost| cost > limit).fold(f64::INFINITY, f64::min)));
            }
            Err(Halt::Declined(_)) if effort == Effort::Quick => return Ok(Answer::Unsure),
            Err(halt) => return Err(halt),
        };
        let way = |(point, site): (u32, &u32)| {
            let points = &reach[*site as usize];
            points[points.partition_point(|near| near.row < point)]
        };
        let served: Vec<Near> = (0..).zip(placement.assignment.iter().flatten().flatten()).map(way).collect();
        ledger.offer(worst.largest(&served), || placement);
        Ok(Answer::Yes)
    };
    ledger.raise(0.0);
    if ledger.sites().is_none() && decide(f64::MAX, Effort::Full)? != Answer::Yes {
        return Ok(());
    }
    ledger.poll()?;
    // Capacities only raise the cost, and the search without them is much the faster.
    let unlimited = ledger.child(ledger.is_whole(), f64::INFINITY);
    spread::solve(worst, rules, root, &unlimited, means)?;
    ledger.raise(unlimited.bound());
    if !ledger.is_closed() {
        decide(unlimited.cost(), Effort::Quick)?;
    }
    bisect::close_gap(ledger, 0.0, decide)
}
