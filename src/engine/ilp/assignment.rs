//! Programs with a variable for each site and point, which capacities and least loads need.

use super::program::{Program, Sense, Term};
use super::servers;
use crate::engine::Run;
use crate::form::{Aggregate, Lists, NONE, Near, Rules, Service, Serving, Supply, Unserved};
use crate::model::number::at_most;

/// For each demand point, the sites that may serve it and the variables that say so.
pub struct Pairs(Lists<(Near, u32)>);

impl Pairs {
    /// Adds the variables, for the pairs to which `cost` gives one, and the rows that tie them to the sites.
    pub fn add(
        program: &mut Program,
        serving: &Serving,
        cost: impl Fn(usize, Near) -> Option<f64>,
    ) -> Run<Self> {
        let service = &serving.service;
        // A part of a point would pay only a part of its distance.
        let is_whole = !service.split
            && (service.capacity.is_some()
                || (serving.aggregate == Aggregate::Largest && serving.unserved() != Unserved::Forbidden));
        let (mut servers, mut found, mut pairs) =
            (servers(service, program.largest_size), Vec::new(), Lists::default());
        program.has_shares |= service.split;
        let mut loads: Vec<Vec<Term>> = vec![Vec::new(); service.site_count];
        for point in 0..service.point_count {
            servers.of(point as u32).clone_into(&mut found);
            let in_reach = if service.goes_to_nearest { found.clone() } else { Vec::new() };
            // The site's row would say so too, but not for loads that are within a solver's tolerance of 0.
            let fits = |capacity: &Vec<f64>, site: u32| match service.split {
                true => service.load.get(point) == 0.0 || capacity[site as usize] > 0.0,
                false => service.load.get(point) <= capacity[site as usize],
            };
            found.retain(|near| service.capacity.as_ref().is_none_or(|capacity| fits(capacity, near.row)));
            let mut variable = |cost| program.add_variable(1.0, is_whole, cost);
            pairs.push(found.iter().filter_map(|&near| Some((near, variable(cost(point, near)?)))));
            for &(near, serves) in &pairs[point] {
                program.add(vec![(serves, 1.0), (near.row, -1.0)], Sense::AtMost, 0.0)?;
                loads[near.row as usize].push((serves, service.load.get(point)));
            }
            // Wagner and Falkson's rows: with a site open, no point goes to a farther one.
            for site in in_reach {
                let farther = pairs[point].iter().filter(|pair| !at_most(pair.0.distance, site.distance));
                let terms: Vec<Term> = farther.map(|pair| (pair.1, 1.0)).chain([(site.row, 1.0)]).collect();
                if terms.len() > 1 {
                    program.add(terms, Sense::AtMost, 1.0)?;
                }
            }
            let once = pairs[point].iter().map(|&(_, serves)| (serves, 1.0)).collect();
            program.add(once, if serving.must_serve(point) { Sense::Equal } else { Sense::AtMost }, 1.0)?;
        }
        for (site, (mut terms, &capacity)) in
            (0..).zip(loads.into_iter().zip(service.capacity.iter().flatten()))
        {
            if let Some(least) =
                service.min_load.as_ref().map(|least| least[site as usize]).filter(|&least| least > 0.0)
            {
                program.add([&terms[..], &[(site, -least)]].concat(), Sense::AtLeast, 0.0)?;
            }
            if terms.iter().map(|term| term.1).sum::<f64>() > capacity {
                terms.push((site, -capacity));
                program.add(terms, Sense::AtMost, 0.0)?;
            }
        }
        for (level, (_, quota)) in service.levels.iter().enumerate() {
            let all =
                pairs.iter().enumerate().flat_map(|(point, own)| own.iter().map(move |pair| (point, pair)));
            let near = all.filter(|(_, pair)| service.levels_missed(pair.0.distance) <= level);
            let weights = near.map(|(point, pair)| (pair.1, quota.weight.get(point)));
            program.add(weights.collect(), Sense::AtLeast, quota.needed)?;
        }
        if let Unserved::UpTo(spare) = serving.unserved() {
            let by_point = pairs.iter().enumerate().filter(|(point, _)| !serving.must_serve(*point));
            let weights = by_point
                .flat_map(|(point, pairs)| pairs.iter().map(move |pair| (pair.1, service.weight.get(point))));
            program.add(weights.collect(), Sense::AtLeast, serving.optional_weight() - spare)?;
        }
        let pairs = Self(pairs);
        service
            .supply
            .iter()
            .filter(|supply| supply.is_limited())
            .try_for_each(|supply| pairs.add_flows(program, service, supply))?;
        Ok(pairs)
    }

    /// A flow from each plant to each site, which pays what the plant costs beyond the site's cheapest.
    fn add_flows(&self, program: &mut Program, service: &Service, supply: &Supply) -> Run {
        let (unit, mut needs) =
            (unit_for([service.total_weight()].into_iter()), vec![Vec::new(); service.site_count]);
        for (point, pairs) in self.0.iter().enumerate() {
            pairs.iter().for_each(|&(near, serves)| {
                needs[near.row as usize].push((serves, service.weight.get(point)))
            });
        }
        let mut sent = vec![Vec::new(); supply.capacity.len()];
        for (mut terms, plants) in needs.into_iter().zip(supply.plants.iter()) {
            for &(plant, extra) in plants {
                let flow = program.add_variable(1.0, false, unit * extra);
                terms.push((flow, -unit));
                sent[plant as usize].push((flow, 1.0));
            }
            program.add(terms, Sense::AtMost, 0.0)?;
        }
        (program.has_shares, program.has_only_flows) = (true, !service.split);
        let mut limited = sent.into_iter().zip(&supply.capacity).filter(|plant| plant.1.is_finite());
        limited.try_for_each(|(terms, capacity)| program.add(terms, Sense::AtMost, capacity / unit))
    }

    /// Who serves each point in a solution; `None` if one of its `sites` may not bear that load, or a level is missed.
    pub fn served(&self, service: &Service, sites: &[u32], values: &[f64]) -> Option<Vec<Near>> {
        let server = |pairs: &[(Near, u32)]| {
            pairs.iter().find(|pair| values[pair.1 as usize] > 0.5).map(|pair| pair.0)
        };
        let unserved = Near { row: NONE, distance: f64::INFINITY };
        let served: Vec<Near> = self.0.iter().map(|pairs| server(pairs).unwrap_or(unserved)).collect();
        let mut loads = vec![0.0; service.site_count];
        for (point, near) in served.iter().enumerate().filter(|(_, near)| near.row != NONE) {
            loads[near.row as usize] += service.load.get(point);
        }
        let holds = sites.iter().all(|&site| service.bears(site, loads[site as usize]))
            && service.meets_levels(served.iter().map(|near| service.levels_missed(near.distance)));
        holds.then_some(served)
    }
}

pub fn total(total: &Serving, rules: &Rules, entries: usize) -> Run<(Program, Pairs)> {
    let (mut program, service) = (Program::choosing_with_costs(total, rules, entries)?, &total.service);
    // Each point pays for going unserved, and a pair pays that back.
    let unserved = |point| if total.must_serve(point) { 0.0 } else { total.point_cost.of_unserved(point) };
    program.offset = (0..service.point_count).map(unserved).sum();
    let cost =
        |point, near| Some(total.pair_cost(point, near) - unserved(point)).filter(|cost| cost.is_finite());
    let pairs = Pairs::add(&mut program, total, cost)?;
    Ok((program, pairs))
}

/// The textbook p-center program: one variable is at least every point's cost.
/// If it `is_scaled` that variable is at most 1, as rounding the rows needs.
pub fn worst(worst: &Serving, rules: &Rules, entries: usize, is_scaled: bool) -> Run<Program> {
    let mut program = Program::choosing(rules, None, entries)?;
    let pairs = Pairs::add(&mut program, worst, |_, _| Some(0.0))?;
    let all = pairs
        .0
        .iter()
        .enumerate()
        .flat_map(|(point, own)| own.iter().map(move |pair| worst.point_cost.at(point, pair.0.distance)));
    let (upper, unit) = if is_scaled { (1.0, unit_for(all)) } else { (f64::INFINITY, 1.0) };
    let largest = program.add_variable(upper, false, unit);
    for (point, pairs) in pairs.0.iter().enumerate() {
        let costs = pairs.iter().map(|&(near, serves)| (serves, worst.point_cost.at(point, near.distance)));
        if worst.service.split {
            // A pair counts in full however small its part.
            for (serves, cost) in costs {
                let is_used = program.add_variable(1.0, true, 0.0);
                program.add(vec![(serves, 1.0), (is_used, -1.0)], Sense::AtMost, 0.0)?;
                program.add(vec![(is_used, cost), (largest, -unit)], Sense::AtMost, 0.0)?;
            }
            continue;
        }
        program.add(costs.chain([(largest, -unit)]).collect(), Sense::AtMost, 0.0)?;
    }
    Ok(program)
}

/// The least power of two that none of `sizes` passes.
pub fn unit_for(sizes: impl Iterator<Item = f64>) -> f64 {
    let largest = sizes.fold(0.0, f64::max);
    if largest > 0.0 { largest.next_up().log2().ceil().exp2().max(largest) } else { 1.0 }
}
