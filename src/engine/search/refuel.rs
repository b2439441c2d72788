//! `refuel`, by Benders cuts on barriers (Arslan and others 2019). The share of a journey that is driven is at most 1,
//! and at most the sum of the sites of any one barrier. A cut adds up such limits over a group of journeys.
//!
//! It takes sums over cases, of which a problem without scenarios or periods has one.

use std::collections::HashMap;
use std::ops::Range;

use super::branch_and_cut::{self, Formulation, Program};
use super::domain::Domain;
use super::simplex::Row;
use super::tolerance::{LEAST_GAIN, ROUNDING};
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Case, Journeys, Lists, Response, Rules, Stop, Sums};
use crate::model::number::rank;

/// Looking for new barriers takes far longer than trying the known ones, so after the first rounds it is done once
/// in so many.
const FIRST_ROUNDS: usize = 16;
const ROUNDS_PER_LOOK: usize = 4;
/// A cut or a barrier that is broken by less than this is not worth adding.
const LEAST_VIOLATION: f64 = 1e-6;

/// One journey in one case, or in several that differ only in weight.
struct Client<'a> {
    case: &'a Case<'a>,
    journeys: &'a Journeys,
    journey: usize,
    weight: f64,
}

/// Clients of one sum, and the variable for the share of their weight that is driven.
struct Group {
    clients: Range<usize>,
    weight: f64,
    variable: u32,
}

/// The barriers that are known, as variables of the program.
#[derive(Clone, Default)]
struct Pool {
    barriers: Lists<u32>,
    numbers: HashMap<Vec<u32>, u32>,
    /// By client: its barriers, and whether it needs no others.
    of_client: Vec<(Vec<u32>, bool)>,
}

#[derive(Clone)]
struct Benders<'a> {
    sums: &'a Sums<'a>,
    rules: &'a Rules,
    program: &'a Program,
    clients: &'a [Client<'a>],
    groups: &'a [Group],
    pool: Pool,
    rounds: usize,
}

pub fn solve(sums: &Sums, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    incumbent.raise_bound(sums.least_cost());
    let (clients, mut program) = (&clients(sums), Program::choosing(rules, root, |_| 0.0));
    limits.afford(clients.len() * 200 * limits.threads, "the barriers of the trips")?;
    let mut pool = Pool::default();
    for (at, client) in clients.iter().enumerate() {
        incumbent.poll()?;
        let (barriers, is_one_road) = client.journeys.arc_cover(client.journey);
        pool.of_client.push((Vec::new(), is_one_road));
        barriers.iter().for_each(|sites| _ = pool.add(at, client.variables(sites, &program)));
    }
    let groups = &groups(clients, limits.tuning.groups_of_trips, &mut program);
    add_goal(sums, clients, groups, &mut program);
    let benders = Benders { sums, rules, program: &program, clients, groups, pool, rounds: 0 };
    if let Some(sites) =
        root.completed(rules, &root.free().collect::<Vec<_>>(), 0).filter(|_| limits.tuning.heuristics)
    {
        benders.clone().offer(&sites, &root.free().collect::<Vec<_>>(), incumbent)?;
    }
    branch_and_cut::solve(&program, benders, rules, root, incumbent, limits)
}

/// In the order of their sums.
fn clients<'a>(sums: &'a Sums<'a>) -> Vec<Client<'a>> {
    let (mut clients, mut firsts) = (Vec::new(), HashMap::new());
    for case in &sums.cases {
        let Response::Route(journeys) = &case.serving.response else {
            unreachable!("all cases have one objective")
        };
        let first = *firsts.entry((case.sum, case.points.clone(), case.period)).or_insert_with(|| {
            let first = clients.len();
            clients.extend((0..journeys.longest.len()).map(|journey| Client {
                case,
                journeys,
                journey,
                weight: 0.0,
            }));
            first
        });
        for (trip, &journey) in journeys.of_trip.iter().enumerate() {
            clients[first + journey as usize].weight += case.factor * case.serving.service.weight.get(trip);
        }
    }
    clients.retain(|client| client.weight > 0.0 && !client.stops().is_empty());
    // Journeys with the same first stop meet many of the same barriers.
    clients.sort_by_key(|client| (client.case.sum, client.case.period, client.stops()[0].site));
    clients
}

/// About so many, of about equal weight.
fn groups(clients: &[Client], count: usize, program: &mut Program) -> Vec<Group> {
    let (even, mut groups) =
        (clients.iter().map(|client| client.weight).sum::<f64>() / count as f64, Vec::<Group>::new());
    for (at, client) in clients.iter().enumerate() {
        match groups
            .last_mut()
            .filter(|last| last.weight + client.weight <= even && clients[at - 1].case.sum == client.case.sum)
        {
            Some(last) => (last.clients.end, last.weight) = (at + 1, last.weight + client.weight),
            None => groups.push(Group {
                clients: at..at + 1,
                weight: client.weight,
                variable: program.add_continuous(0.0, 1.0),
            }),
        }
    }
    groups
}

/// The costs of the groups if there is one sum. Otherwise, a variable that is at least every sum.
fn add_goal(sums: &Sums, clients: &[Client], groups: &[Group], program: &mut Program) {
    let mut terms = vec![Vec::new(); sums.offsets.len()];
    groups
        .iter()
        .for_each(|group| terms[clients[group.clients.start].case.sum].push((group.variable, -group.weight)));
    let totals = || terms.iter().map(|own| own.iter().map(|term| term.1).sum::<f64>());
    let margin = ROUNDING
        * totals().zip(&sums.offsets).map(|(total, offset)| offset.abs() - total).fold(0.0, f64::max);
    program.greatest_cost = sums.offsets.iter().map(|offset| -offset).fold(f64::MIN, f64::max);
    if let [only] = &terms[..] {
        only.iter().for_each(|&(variable, cost)| program.costs[variable as usize] = cost);
        return program.offset = -sums.offsets[0] - margin;
    }
    let least = totals().zip(&sums.offsets).map(|(total, offset)| total - offset).fold(f64::MIN, f64::max);
    let span = program.greatest_cost - least;
    let largest = program.add_continuous(span, 1.0);
    program.offset = least - 2.0 * margin;
    for (own, offset) in terms.iter().zip(&sums.offsets) {
        program.add_knapsack([&own[..], &[(largest, -span)]].concat(), least + offset + margin);
    }
}

impl Client<'_> {
    fn stops(&self) -> &[Stop] {
        &self.journeys.stops[self.journey]
    }

    /// Those that have any of `sites` open in the client's case.
    fn variables(&self, sites: &[u32], program: &Program) -> Vec<u32> {
        sites
            .iter()
            .flat_map(|&site| self.case.choices(site))
            .filter_map(|choice| program.chooses(choice))
            .collect()
    }
}

impl Pool {
    /// Gives its number.
    fn add(&mut self, client: usize, mut barrier: Vec<u32>) -> u32 {
        barrier.sort_unstable();
        let number = *self.numbers.entry(barrier).or_insert_with_key(|barrier| {
            self.barriers.push(barrier.iter().copied());
            self.barriers.len() as u32 - 1
        });
        self.of_client[client].0.push(number);
        number
    }

    fn sum(&self, barrier: u32, values: &[f64]) -> f64 {
        self.barriers[barrier as usize].iter().map(|&variable| values[variable as usize]).sum()
    }
}

impl Benders<'_> {
    /// A barrier of a client that has little of `values`: its stops are opened in the order of theirs.
    fn weak_barrier(&self, client: &Client, values: &[f64]) -> Vec<u32> {
        let value = |site: u32| {
            client
                .case
                .choices(site)
                .filter_map(|choice| self.program.chooses(choice))
                .map(|at| values[at as usize])
                .sum::<f64>()
        };
        let mut stops = client.stops().to_vec();
        stops.sort_by_cached_key(|stop| rank(-value(stop.site)));
        client.variables(&client.journeys.barrier(client.journey, &stops), self.program)
    }

    /// By the barriers that are known: the cost of `sites`, and by variable their cost with that one more.
    fn estimates(&self, sites: &[u32]) -> (f64, Vec<f64>) {
        let (count, pool) = (self.program.sites.len(), &self.pool);
        let mut values = vec![0.0; count];
        sites.iter().filter_map(|&site| self.program.chooses(site)).for_each(|at| values[at as usize] = 1.0);
        let is_met: Vec<bool> =
            (0..pool.barriers.len() as u32).map(|barrier| pool.sum(barrier, &values) > 0.0).collect();
        let (mut costs, mut gains): (Vec<f64>, _) = (
            self.sums.offsets.iter().map(|offset| -offset).collect(),
            vec![0.0; self.sums.offsets.len() * count],
        );
        for (client, (barriers, _)) in self.clients.iter().zip(&pool.of_client) {
            let mut unmet =
                barriers.iter().filter(|&&at| !is_met[at as usize]).map(|&at| &pool.barriers[at as usize]);
            let Some(first) = unmet.next() else {
                costs[client.case.sum] -= client.weight;
                continue;
            };
            for variable in first
                .iter()
                .filter(|variable| unmet.clone().all(|other| other.binary_search(variable).is_ok()))
            {
                gains[client.case.sum * count + *variable as usize] += client.weight;
            }
        }
        let largest = |gain: &dyn Fn(usize) -> f64| {
            costs.iter().enumerate().map(|(sum, cost)| cost - gain(sum)).fold(f64::MIN, f64::max)
        };
        (largest(&|_| 0.0), (0..count).map(|at| largest(&|sum| gains[sum * count + at])).collect())
    }
}

impl Formulation for Benders<'_> {
    fn separate(&mut self, values: &[f64], rows: &mut Vec<Row>) {
        let of_sites = &values[..self.program.sites.len()];
        self.rounds += 1;
        let looks = self.rounds < FIRST_ROUNDS
            || self.rounds.is_multiple_of(ROUNDS_PER_LOOK)
            || of_sites.iter().all(|value| value.min(1.0 - value) < LEAST_VIOLATION);
        let known: Vec<f64> =
            (0..self.pool.barriers.len() as u32).map(|barrier| self.pool.sum(barrier, values)).collect();
        let mut factors = vec![0.0; of_sites.len()];
        for group in self.groups {
            let (mut limit, mut allowed) = (ROUNDING * group.clients.len() as f64, 0.0);
            let mut binding = Vec::new();
            for (at, client) in group.clients.clone().zip(&self.clients[group.clients.clone()]) {
                let (barriers, is_complete) = &self.pool.of_client[at];
                let sums = barriers.iter().map(|&barrier| (known[barrier as usize], Some(barrier)));
                let mut least =
                    sums.fold(
                        (1.0 - LEAST_VIOLATION, None),
                        |least, own| if own.0 < least.0 { own } else { least },
                    );
                if looks && !is_complete && least.0 > LEAST_VIOLATION {
                    let barrier = self.weak_barrier(client, values);
                    let sum: f64 = barrier.iter().map(|&variable| values[variable as usize]).sum();
                    if sum < least.0 - LEAST_VIOLATION {
                        least = (sum, Some(self.pool.add(at, barrier)));
                    }
                }
                let share = client.weight / group.weight;
                allowed += share * if least.1.is_some() { least.0 } else { 1.0 };
                match least.1 {
                    Some(barrier) => binding.push((barrier, share)),
                    None => limit += share,
                }
            }
            if values[group.variable as usize] > allowed + LEAST_VIOLATION {
                for (barrier, share) in binding {
                    self.pool.barriers[barrier as usize]
                        .iter()
                        .for_each(|&variable| factors[variable as usize] -= share);
                }
                let terms = (0..).zip(factors.iter_mut().map(std::mem::take)).filter(|term| term.1 != 0.0);
                rows.push(Row::at_most(terms.chain([(group.variable, 1.0)]).collect(), limit));
            }
        }
    }

    /// Moves each site in turn to the best of `spares` that the rules allow, or adds that, until no move seems to help.
    fn offer(&mut self, sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        let offer = |sites: &[u32], estimate: f64| {
            // With fewer barriers than there are, a placement can only seem better than it is.
            if estimate
                < incumbent.cost()
                    + LEAST_GAIN
                        * self.sums.offsets.iter().fold(estimate.abs(), |size, offset| size + offset.abs())
            {
                incumbent.offer_sites(self.sums.cost(sites, &self.sums.unlimited_costs(sites)), sites);
            }
        };
        let (mut sites, mut cost, mut turn, mut idle) = (sites.to_vec(), self.estimates(sites).0, 0, 0);
        offer(&sites, cost);
        while !spares.is_empty() && idle <= sites.len() {
            incumbent.clock.poll()?;
            turn = if idle == 0 && sites.len() < self.rules.at_most {
                sites.len()
            } else {
                (turn + 1) % (sites.len() + 1)
            };
            idle += 1;
            if turn == sites.len() && turn >= self.rules.at_most {
                continue;
            }
            let others: Vec<u32> =
                sites.iter().copied().filter(|site| Some(site) != sites.get(turn)).collect();
            let estimates = self.estimates(&others).1;
            for (spare, variable) in
                spares.iter().filter_map(|&spare| Some((spare, self.program.chooses(spare)?)))
            {
                let (Err(at), own) = (others.binary_search(&spare), estimates[variable as usize]) else {
                    continue;
                };
                let moved = (own < cost - LEAST_GAIN * cost.abs())
                    .then(|| [&others[..at], &[spare], &others[at..]].concat());
                if let Some(moved) = moved.filter(|moved| self.rules.allow(moved)) {
                    (sites, cost, idle) = (moved, own, 0);
                }
            }
            if idle == 0 {
                offer(&sites, cost);
            }
        }
        Ok(())
    }
}
