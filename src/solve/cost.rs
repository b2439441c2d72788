//! Between a problem's value and the cost that engines minimise.

use crate::model::{Aim, Coverage, Problem, Then};

/// A problem's value for an engine's cost, and the other way round.
pub fn value_of(problem: &Problem, cost: f64) -> f64 {
    if problem.maximises() { 0.0 - cost } else { cost + 0.0 }
}

/// The same for the second measure.
pub fn then_value_of(then: Then, cost: f64) -> f64 {
    if then.maximises() { 0.0 - cost } else { cost + 0.0 }
}

/// A bound that needs no search.
pub fn least_conceivable_cost(problem: &Problem) -> f64 {
    if !problem.maximises() {
        return 0.0;
    }
    let demand = &problem.instance.demand;
    let mut totals = vec![demand.total_weight()];
    if let Some(futures) = &problem.futures {
        totals = vec![0.0; futures.scenarios.len()];
        for (scenario, period) in futures.cases() {
            let weights = problem.weights_in(scenario, period);
            totals[scenario] +=
                futures.factor(period) * (0..demand.len()).map(|point| weights.get(point)).sum::<f64>();
        }
    }
    let weight = totals.into_iter().fold(0.0, f64::max);
    match &problem.aim {
        Aim::Capture => -(problem.instance.space.location_count() as f64),
        Aim::Disperse => f64::NEG_INFINITY,
        Aim::MaxCover(Coverage::Gradual(decay)) => -weight * decay.factor(0.0),
        _ => -weight,
    }
}
