//! A problem restated in whole numbers, as sites, clients and rows.

use super::format::Row;
use crate::check::{Travel, grid_steps};
use crate::model::number::{LARGEST_EXACT, at_most, is_whole, show};
use crate::model::{Aim, Objective, Problem, Roles, Rule, Space};

/// The most sites times places between which distances are worked out, and the most pairs in reach that are kept.
const MOST_DISTANCES: usize = 2_000_000_000;
const MOST_PAIRS: usize = 30_000_000;

/// A demand point or, under `capture`, a liberty of an enemy group.
#[derive(Clone)]
pub struct Client {
    pub name: String,
    /// The sites that can serve it, each with what it then pays.
    pub servers: Vec<(usize, i64)>,
    pub group: usize,
}

/// A placement costs its sites' costs, what each client pays its cheapest chosen server, and the loss of each group
/// in which a client has none. No number in that is negative.
#[derive(Clone)]
pub struct Statement {
    pub objective: Objective,
    pub site_ids: Vec<String>,
    pub site_costs: Vec<i64>,
    pub clients: Vec<Client>,
    /// By group; `None` where every client must be served.
    pub losses: Vec<Option<i64>>,
    /// A placement keeps all of these. Their terms are ascending by site, and none is 0.
    pub rows: Vec<Row>,
}

fn whole(number: f64, what: &str) -> Result<i64, String> {
    match is_whole(number) && number.abs() <= LARGEST_EXACT {
        true => Ok(number as i64),
        false => Err(format!("{what} is {}, and certificates take whole numbers below 2^53", show(number))),
    }
}

impl Statement {
    /// `Err` says why the problem has no certificate.
    pub fn of(problem: &Problem) -> Result<Self, String> {
        let keys = [
            ("`times`", problem.aim.times() > 1),
            ("`share`", problem.aim.share().is_some()),
            ("`decay`", problem.aim.decay().is_some()),
            ("`penalty`", problem.aim.prices().is_some_and(|prices| prices.penalty.is_some())),
            ("`busy`", problem.aim.busy().is_some()),
            ("`units`", problem.instance.sites.later_units().next().is_some()),
            ("`trips`", problem.instance.demand.are_trips()),
            ("`handling` and `supply`", problem.aim.prices().is_some_and(|prices| prices.handles())),
            ("`then`", problem.then.is_some()),
            ("`scenarios` and `periods`", problem.futures.is_some()),
            ("capacities and least loads", problem.assigns()),
        ];
        if let Some((key, _)) = keys.iter().find(|key| key.1) {
            return Err(format!("certificates do not cover {key}"));
        }
        let (objective, sites) = (problem.objective(), &problem.instance.sites);
        let is_costed = problem.aim.counts_site_costs();
        let cost = |site| if is_costed { whole(sites.cost.get(site), "a site's cost") } else { Ok(0) };
        let (site_costs, rows) = ((0..sites.len()).map(cost).collect::<Result<_, _>>()?, rows(problem)?);
        let (clients, losses) = match objective {
            Objective::Capture => liberties(problem),
            Objective::Spread | Objective::Median | Objective::MaxCover | Objective::SetCover => {
                demand(problem)?
            }
            _ => return Err(format!("certificates do not cover `{objective}`")),
        };
        let site_ids =
            (0..sites.len() as u32).map(|site| problem.instance.site_id(site).into_owned()).collect();
        Ok(Self { objective, site_ids, site_costs, clients, losses, rows })
    }

    /// The cost and the value of the placement that has the sites flagged, or why it is none.
    pub fn score(&self, chosen: &[bool]) -> Result<(i128, i128), String> {
        let sum_of = |terms: &mut dyn Iterator<Item = (usize, i64)>| -> i128 {
            terms.filter(|term| chosen[term.0]).map(|term| i128::from(term.1)).sum()
        };
        if self.rows.iter().any(|row| sum_of(&mut row.terms.iter().copied()) > row.limit.into()) {
            return Err("the placement breaks a rule".to_owned());
        }
        let mut cost = sum_of(&mut self.site_costs.iter().copied().enumerate());
        let (mut worst, mut losses) = (0, self.losses.clone());
        for Client { name, servers, group } in &self.clients {
            match servers.iter().filter(|server| chosen[server.0]).map(|server| i128::from(server.1)).min() {
                Some(paid) => (cost, worst) = (cost + paid, worst.max(paid)),
                // A group is lost once, whatever the number of its clients that go unserved.
                None => {
                    cost +=
                        i128::from(losses[*group].replace(0).ok_or_else(|| format!("nothing serves {name}"))?)
                }
            }
        }
        Ok(match self.objective {
            Objective::Spread => (worst, worst),
            objective if objective.maximises() => {
                (cost, self.losses.iter().flatten().map(|&loss| i128::from(loss)).sum::<i128>() - cost)
            }
            _ => (cost, cost),
        })
    }

    /// Restates a claim as "no placement costs at most the limit", and returns that limit.
    /// The claim is that none costs less than `optimum` or, without one, that there is none.
    pub fn aim_at(&mut self, optimum: Option<i128>) -> i128 {
        match optimum {
            Some(cost) if self.objective != Objective::Spread || cost == 0 => return cost - 1,
            Some(worst) => self
                .clients
                .iter_mut()
                .for_each(|one| one.servers.retain(|server| i128::from(server.1) < worst)),
            None => {}
        }
        self.site_costs.fill(0);
        self.losses.iter_mut().flatten().for_each(|loss| *loss = 0);
        self.clients.iter_mut().flat_map(|client| &mut client.servers).for_each(|server| server.1 = 0);
        0
    }
}

type Clients = (Vec<Client>, Vec<Option<i64>>);

/// A client for each demand point, in a group of its own.
fn demand(problem: &Problem) -> Result<Clients, String> {
    let (instance, objective) = (&problem.instance, problem.objective());
    let (sites, demand, travel) = (&instance.sites, &instance.demand, Travel::new(&instance.space));
    if sites.len().saturating_mul(instance.space.location_count()) > MOST_DISTANCES {
        return Err(format!("sites times places is past the limit of {MOST_DISTANCES} for certificates"));
    }
    let weight = |point| whole(demand.weight.get(point), "a weight");
    let price = |point| match problem.aim {
        Aim::Median(prices) => Ok(weight(point)? as f64 * whole(prices.rate, "`rate`")? as f64),
        Aim::Spread { weighted: true, .. } => weight(point).map(|weight| weight as f64),
        _ => Ok(f64::from(objective == Objective::Spread)),
    };
    let loss = |point| (objective == Objective::MaxCover).then(|| weight(point)).transpose();
    let prices: Vec<f64> = (0..demand.len()).map(price).collect::<Result<_, _>>()?;
    let losses = (0..demand.len()).map(loss).collect::<Result<_, _>>()?;
    let client =
        |group| Client { name: instance.demand_id(group as u32).into_owned(), servers: Vec::new(), group };
    let (mut clients, mut pairs): (Vec<Client>, _) = ((0..demand.len()).map(client).collect(), 0);
    for (site, &location) in sites.locations.iter().enumerate() {
        let radius = problem.radius.unwrap_or(f64::INFINITY).min(sites.radius.get(site));
        let arrivals = travel.arrivals(&[location], radius);
        for (point, client) in clients.iter_mut().enumerate() {
            let distance = arrivals[demand.locations[point] as usize].distance;
            if distance.is_finite() && at_most(distance, radius.min(demand.radius.get(point))) {
                let length = if prices[point] > 0.0 { whole(distance, "a distance")? } else { 0 };
                client.servers.push((site, whole(prices[point] * length as f64, "the cost of a trip")?));
                pairs += 1;
            }
        }
        if pairs > MOST_PAIRS {
            return Err(format!("the pairs in reach are past the limit of {MOST_PAIRS} for certificates"));
        }
    }
    Ok((clients, losses))
}

/// A client for each liberty of each enemy group. It is served by the site there, if the group can be taken at all.
fn liberties(problem: &Problem) -> Clients {
    let (instance, mut clients, mut losses) = (&problem.instance, Vec::new(), Vec::new());
    let Space::Grid(grid) = &instance.space else { return (clients, losses) };
    let (mut site_at, mut seen) = (vec![None; grid.cells.len()], vec![false; grid.cells.len()]);
    instance.sites.locations.iter().enumerate().for_each(|(site, &cell)| site_at[cell as usize] = Some(site));
    for first in (0..grid.cells.len() as u32).filter(|&cell| grid.cells[cell as usize].has(Roles::ENEMY)) {
        let (mut pending, mut liberties, mut stones) = (vec![first], Vec::new(), 0);
        while let Some(cell) = pending.pop() {
            let roles = grid.cells[cell as usize];
            if roles.is_empty_point() {
                liberties.push(cell);
            } else if roles.has(Roles::ENEMY) && !std::mem::replace(&mut seen[cell as usize], true) {
                stones += 1;
                grid_steps(grid, false, cell, |next| pending.push(next));
            }
        }
        liberties.sort_unstable();
        liberties.dedup();
        let is_takeable = problem.place.at_most.is_none_or(|most| liberties.len() <= most);
        clients.extend(liberties.into_iter().map(|cell| Client {
            name: format!("{} {}", instance.space.id(first), instance.space.id(cell)),
            servers:
                site_at[cell as usize].filter(|_| is_takeable).map(|site| (site, 0)).into_iter().collect(),
            group: losses.len(),
        }));
        losses.extend((stones > 0).then_some(Some(stones)));
    }
    (clients, losses)
}

/// The least count, the greatest count, `relocate`, and then the rules. A lower limit gives a row with its signs changed.
fn rows(problem: &Problem) -> Result<Vec<Row>, String> {
    let (sites, mut rows) = (&problem.instance.sites, Vec::new());
    let mut add = |terms: Vec<(u32, f64)>, at_least: Option<f64>, at_most: Option<f64>| {
        for (sign, limit) in [(-1, at_least), (1, at_most)] {
            let Some(limit) = limit else { continue };
            let term =
                |&(site, factor): &(u32, f64)| Ok((site as usize, sign * whole(factor, "a rule's factor")?));
            let mut terms: Vec<_> = terms.iter().map(term).collect::<Result<_, String>>()?;
            terms.retain(|term| term.1 != 0);
            terms.sort_unstable();
            rows.push(Row { terms, limit: sign * whole(limit, "a rule's limit")? });
        }
        Ok::<_, String>(())
    };
    let ones = |sites: &[u32]| sites.iter().map(|&site| (site, 1.0)).collect::<Vec<_>>();
    let number = |count: Option<usize>| count.map(|count| count as f64);
    let (all, existing): (Vec<u32>, _) = ((0..sites.len() as u32).collect(), problem.existing.len());
    let open = |added: usize| added as f64 + existing as f64;
    add(ones(&all), Some(open(problem.place.at_least)), problem.place.at_most.map(open))?;
    add(
        ones(&problem.existing),
        number(existing.checked_sub(problem.relocate).filter(|&kept| kept > 0)),
        None,
    )?;
    for rule in &problem.rules {
        match rule {
            Rule::Require(listed) => add(ones(listed), number(Some(listed.len())), None)?,
            Rule::Forbid(listed) => add(ones(listed), None, Some(0.0))?,
            Rule::Budget(budget) => add(
                all.iter().map(|&site| (site, sites.cost.get(site as usize))).collect(),
                None,
                Some(*budget),
            )?,
            Rule::Among { sites, at_least, at_most } | Rule::Per { sites, at_least, at_most, .. } => {
                add(ones(sites), number(*at_least), number(*at_most))?
            }
            Rule::IfThen { condition, consequence } if condition != consequence => {
                add(vec![(*condition, 1.0), (*consequence, -1.0)], None, Some(0.0))?
            }
            Rule::Sum { terms, at_least, at_most, .. } => add(terms.clone(), *at_least, *at_most)?,
            Rule::Spacing(_) => return Err("certificates do not cover `spacing`".to_owned()),
            Rule::Cover { .. } => return Err("certificates do not cover the rule `cover`".to_owned()),
            // A load that binds has been refused already.
            Rule::IfThen { .. } | Rule::Capacity(_) | Rule::MinLoad(_) => {}
        }
    }
    Ok(rows)
}
