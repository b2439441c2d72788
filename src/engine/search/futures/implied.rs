//! What the cases ask of the choices, as rules. They cut off no placement, and they tell the tree what the costs
//! alone do not: who must be reached, and how much room there must be.

use std::sync::Arc;

use crate::engine::search::reach;
use crate::engine::{Incumbent, Limits, Run};
use crate::form::{Case, Lists, NONE, Row, Rules, Standard, Sums, Unserved};
use crate::model::number::TOLERANCE;

/// Also gives the longest distance from which any point may be served.
pub fn rules(sums: &Sums, rules: &Rules, incumbent: &Incumbent, limits: Limits) -> Run<(Rules, f64)> {
    let (stacked, mut rules, mut longest) = (&sums.stacked, rules.clone(), 0.0_f64);
    if stacked.unserved() == Unserved::Free {
        return Ok((rules, longest));
    }
    let mut reached_by = vec![0; stacked.service.point_count];
    reach::each_site(&stacked.service, None, incumbent, limits, |_, points| {
        for near in points {
            reached_by[near.row as usize] += 1;
            longest = longest.max(near.distance);
        }
        Ok(())
    })?;
    let (mut binding, mut is_seen) = (Vec::new(), vec![false; reached_by.len()]);
    for case in &sums.cases {
        let service = &case.serving.service;
        match case.serving.unserved() {
            Unserved::UpTo(spare) => {
                let weights = (0..service.point_count).map(|point| service.weight.get(point)).collect();
                let standard = Standard::new(service, weights, spare);
                rules.standards.push(Arc::new(standard.over_choices(
                    case.closed,
                    case.period,
                    rules.period_count,
                )));
            }
            Unserved::Forbidden if !case.points.is_empty() => {
                rules.rows.extend(room(case, rules.site_count));
                if !std::mem::replace(&mut is_seen[case.points.start], true) {
                    // One point stands for all those that every server reaches.
                    let everyone = (service.site_count - case.closed.len()) * (case.period + 1);
                    binding.extend(
                        case.points
                            .clone()
                            .filter(|&point| point == case.points.start || reached_by[point] < everyone),
                    );
                }
            }
            Unserved::Forbidden | Unserved::Free | Unserved::Penalty(_) => {}
        }
    }
    if !binding.is_empty() {
        let (mut positions, mut points) = (vec![NONE; reached_by.len()], Lists::default());
        (0..).zip(&binding).for_each(|(position, &point)| positions[point] = position);
        reach::each_site(&stacked.service, None, incumbent, limits, |site, reached| {
            points.push(
                reached.iter().map(|near| positions[near.row as usize]).filter(|&position| position != NONE),
            );
            points.list_mut(site as usize).sort_unstable();
            limits.afford(points.items().len() * 64, "the lists of who must be served")
        })?;
        rules.standards.push(Arc::new(Standard::of_lists(points, vec![f64::INFINITY; binding.len()], 0.0)));
    }
    Ok((rules, longest))
}

/// The servers of a case that must serve everyone have room for its whole load, but for what rounding forgives.
fn room(case: &Case, choices: usize) -> Option<Row> {
    let service = &case.serving.service;
    let (capacity, load) = (
        service.capacity.as_ref()?,
        (0..service.point_count).map(|point| service.load.get(point)).sum::<f64>(),
    );
    let term = |choice: u32| Some((choice, -capacity[case.server(choice)? as usize].min(load)));
    Some(Row::new((0..choices as u32).filter_map(term), -load * (1.0 - 2.0 * TOLERANCE)))
}
