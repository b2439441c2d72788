//! `equity`, by its linear proxy. Each engine solves that in its own way.

use super::{Halt, Incumbent, Run};
use crate::form::{Aggregate, Form, Serving};
use crate::model::number::TOLERANCE;

/// Once a plan costs under this share of the one that the proxy was scaled to, the proxy is scaled anew. So no proof
/// rests on costs that are far apart in size.
const LEAST_SHARE: f64 = 1e-2;
/// What the logarithm of a bound may get wrong.
const ROUNDING: f64 = 1e-12;

pub fn solve(
    form: &Form,
    (serving, aversion): (&Serving, f64),
    incumbent: &Incumbent,
    solve: impl Fn(&Form, &Incumbent) -> Run,
) -> Run {
    incumbent.raise_bound(0.0);
    // No proxy has so large or so small a scale. But a plan's mean trip is finite, or 0, just when its value is.
    if incumbent.sites().is_none() && !incumbent.cost().is_normal() {
        let mean = Serving { aggregate: Aggregate::Sum, ..serving.clone() };
        let own = incumbent.child(false, incumbent.cost()).for_feasibility();
        own.raise_bound(0.0);
        let first = match (solve(&form.serving_instead(mean), &own), own.best()) {
            (run @ Err(Halt::Failed(_)), _) | (run, None) => return run,
            (_, Some((_, first))) => first,
        };
        incumbent.offer(serving.inequity(aversion, &first), || first);
    }
    while !incumbent.is_closed() {
        incumbent.poll()?;
        let (scale, total) = (incumbent.cost(), serving.service.total_weight());
        let ((proxy, steep), known) = (serving.proxy(aversion, scale), incumbent.best());
        let own = incumbent.child(false, if known.is_some() { f64::INFINITY } else { total * scale });
        known.into_iter().for_each(|(_, placement)| _ = own.offer(total * scale, || placement));
        // This is no true bound. It only ends the run at such a cost.
        let floor = LEAST_SHARE * total * scale;
        own.raise_bound(floor);
        let run = solve(&form.serving_instead(proxy), &own);
        if let Some((_, best)) = own.best().filter(|best| best.0 < total * scale) {
            incumbent.offer(serving.inequity(aversion, &best), || best);
        }
        let bound = if run.is_ok() { own.cutoff().max(own.bound()) } else { own.bound() };
        if bound > 2.0 * floor {
            // No point pays more in the proxy than it should, so its bound holds.
            incumbent.raise_bound(steep.distance(bound / total) * (1.0 - ROUNDING));
            if run.is_ok() && incumbent.cost() <= incumbent.bound() * (1.0 + 0.9 * TOLERANCE) {
                incumbent.close();
                return Ok(());
            }
        }
        match run {
            Ok(()) | Err(Halt::Declined(_)) if incumbent.cost() < scale => {}
            Ok(()) => {
                return Err(Halt::Declined(
                    "`aversion` is too steep for the tolerances of floating point".to_owned(),
                ));
            }
            Err(halt) => return Err(halt),
        }
    }
    Ok(())
}
