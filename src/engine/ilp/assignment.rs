//! Programs with a variable for each site and point, which capacities and least loads need.

use super::program::{Program, Sense, Term};
use super::servers;
use crate::engine::Run;
use crate::form::{Lists, NONE, Near, Rules, Service, Serving, Unserved};

/// For each demand point, the sites that may serve it and the variables that say so.
pub struct Pairs(Lists<(Near, u32)>);

impl Pairs {
    /// Adds the variables, for the pairs to which `cost` gives one, and the rows that tie them to the sites.
    pub fn add(
        program: &mut Program,
        service: &Service,
        must_serve: impl Fn(usize) -> bool,
        cost: impl Fn(usize, f64) -> Option<f64>,
    ) -> Run<Self> {
        let (mut servers, mut found, mut pairs) =
            (servers(service, program.largest_size), Vec::new(), Lists::default());
        program.has_shares |= service.split;
        let mut loads: Vec<Vec<Term>> = vec![Vec::new(); service.site_count];
        for point in 0..service.point_count {
            servers.of(point as u32).clone_into(&mut found);
            // The site's row would say so too, but not for loads that are within a solver's tolerance of 0.
            let fits = |capacity: &Vec<f64>, site: u32| match service.split {
                true => service.load.get(point) == 0.0 || capacity[site as usize] > 0.0,
                false => service.load.get(point) <= capacity[site as usize],
            };
            found.retain(|near| service.capacity.as_ref().is_none_or(|capacity| fits(capacity, near.row)));
            let mut variable =
                |cost| program.add_variable(1.0, service.capacity.is_some() && !service.split, cost);
            pairs.push(found.iter().filter_map(|&near| Some((near, variable(cost(point, near.distance)?)))));
            for &(near, serves) in &pairs[point] {
                program.add(vec![(serves, 1.0), (near.row, -1.0)], Sense::AtMost, 0.0)?;
                loads[near.row as usize].push((serves, service.load.get(point)));
            }
            let once = pairs[point].iter().map(|&(_, serves)| (serves, 1.0)).collect();
            program.add(once, if must_serve(point) { Sense::Equal } else { Sense::AtMost }, 1.0)?;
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
        Ok(Self(pairs))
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
    let cost = |point, distance| Some(total.point_cost.at(point, distance) - unserved(point));
    let pairs = Pairs::add(&mut program, service, |point| total.must_serve(point), cost)?;
    if let Unserved::UpTo(spare) = total.unserved() {
        let by_point = pairs.0.iter().enumerate().filter(|(point, _)| !total.must_serve(*point));
        let weights = by_point
            .flat_map(|(point, pairs)| pairs.iter().map(move |pair| (pair.1, service.weight.get(point))));
        program.add(weights.collect(), Sense::AtLeast, total.optional_weight() - spare)?;
    }
    Ok((program, pairs))
}

/// The textbook p-center program: one variable is at least every point's cost.
/// If it `is_scaled` that variable is at most 1, as rounding the rows needs.
pub fn worst(worst: &Serving, rules: &Rules, entries: usize, is_scaled: bool) -> Run<Program> {
    let mut program = Program::choosing(rules, None, entries)?;
    let pairs = Pairs::add(&mut program, &worst.service, |_| true, |_, _| Some(0.0))?;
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
