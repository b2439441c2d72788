//! The exact cost of given choices under [`Sums`]. Each engine finds the cases' assignments in its own way.

use super::{Incumbent, Run};
use crate::form::{Form, Sums};
use crate::model::Placement;

/// Offers `choices`, which keep the rules, and returns what each case costs. It gives up, with `None`, as soon as
/// those costs are sure to come to `enough`.
pub fn offer(
    sums: &Sums,
    choices: &[u32],
    (incumbent, enough): (&Incumbent, f64),
    solve: impl Fn(&Form, &Incumbent) -> Run,
) -> Run<Option<Vec<f64>>> {
    let (mut costs, mut cases) = (sums.unlimited_costs(choices), Vec::new());
    for (at, case) in sums.cases.iter().enumerate().filter(|_| sums.is_assigned()) {
        // Limits on loads never make a case cheaper.
        if sums.cost(choices, &costs) >= enough {
            return Ok(None);
        }
        let form = case.form(Some(case.servers(choices)));
        let own = incumbent.child(form.whole, f64::INFINITY).with_step(form.step);
        solve(&form, &own)?;
        let Some((cost, placement)) = own.best() else { return Ok(None) };
        costs[at] = cost;
        cases.push(placement);
    }
    let cost = sums.cost(choices, &costs);
    incumbent.offer(cost, || Placement { cases, ..Placement::of(choices.to_vec()) });
    Ok((cost < enough).then_some(costs))
}
