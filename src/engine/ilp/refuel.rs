//! The program of `refuel`: the arc cover, and a flow over the legs of each journey that has a choice of roads.

use super::program::{Program, Sense, Term};
use crate::engine::Run;
use crate::form::{Journeys, Rules, Service};
use crate::model::number::TOLERANCE;

pub fn program(service: &Service, journeys: &Journeys, rules: &Rules, entries: usize) -> Run<Program> {
    let (mut program, mut weights) =
        (Program::choosing(rules, None, entries)?, vec![0.0; journeys.longest.len()]);
    journeys
        .of_trip
        .iter()
        .enumerate()
        .for_each(|(trip, &journey)| weights[journey as usize] += service.weight.get(trip));
    for (journey, &weight) in
        weights.iter().enumerate().filter(|&(at, &weight)| weight > 0.0 && !journeys.stops[at].is_empty())
    {
        let (driven, (barriers, is_one_road)) =
            (program.add_variable(1.0, false, -weight), journeys.arc_cover(journey));
        for barrier in barriers {
            program.add(
                [program.site_terms(barrier, -1.0), vec![(driven, 1.0)]].concat(),
                Sense::AtMost,
                0.0,
            )?;
        }
        if !is_one_road {
            add_flow(&mut program, journeys, journey, driven)?;
        }
    }
    Ok(program)
}

/// As much as is `driven` flows through chosen sites. If its routes are short enough on average, one of them is.
fn add_flow(program: &mut Program, journeys: &Journeys, journey: usize, driven: u32) -> Run {
    let stops = &journeys.stops[journey];
    // The origin and the destination come last, and as one.
    let (mut inflows, mut outflows): (Vec<Vec<Term>>, Vec<Vec<Term>>) =
        (vec![Vec::new(); stops.len() + 1], vec![Vec::new(); stops.len() + 1]);
    let mut lengths = vec![(driven, -journeys.longest[journey] * (1.0 + TOLERANCE))];
    for (from, to) in (0..=stops.len()).flat_map(|from| (0..=stops.len()).map(move |to| (from, to))) {
        if from != to && journeys.is_of_use(journey, stops.get(from), stops.get(to)) {
            let flow = program.add_variable(1.0, false, 0.0);
            let length = match (stops.get(from), stops.get(to)) {
                (Some(from), Some(to)) => journeys.leg(from, to),
                (Some(from), None) => from.last,
                (None, to) => to.map_or(0.0, |to| to.first),
            };
            inflows[to].push((flow, 1.0));
            outflows[from].push((flow, -1.0));
            lengths.push((flow, length));
        }
    }
    for (at, (inflow, outflow)) in inflows.into_iter().zip(outflows).enumerate() {
        program.add([&inflow[..], &outflow].concat(), Sense::Equal, 0.0)?;
        let (limit, sense) = stops.get(at).map_or((driven, Sense::Equal), |stop| (stop.site, Sense::AtMost));
        program.add([inflow, vec![(limit, -1.0)]].concat(), sense, 0.0)?;
    }
    program.has_shares = true;
    program.add(lengths, Sense::AtMost, 0.0)
}
