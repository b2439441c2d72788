//! The objective's own keys, and which measures may break its ties.

use std::sync::Arc;

use super::context::Context;
use super::description::Description;
use crate::form::{Distances, Scratch, Service};
use crate::model::{Aim, Coverage, Objective, Prices, Problem, Then};

/// Times any distance, it is then far from what rounds to 0.
const LEAST_AVERSION: f64 = 1e-15;

/// Each objective reads only the keys that it takes.
pub fn read(context: &mut Context, keys: &Description, objective: Objective) -> Option<Aim> {
    let times = |context: &mut Context| keys.times.count(context, 1).unwrap_or(1);
    let aim = match objective {
        Objective::Spread if keys.weighted.or(false) && keys.share.has() => {
            return context.refuse(
                keys.share.line,
                "`share` does not go with `weighted`, under which the value is no distance",
            );
        }
        Objective::Spread => {
            Aim::Spread { weighted: keys.weighted.or(false), share: keys.share.number(context) }
        }
        Objective::Median => {
            let rate = keys.rate.number(context).unwrap_or(1.0);
            Aim::Median(Prices {
                rate,
                penalty: keys.penalty.number(context),
                opening_costs: keys.opening_costs.or(false),
                handling: false,
                supply_rate: keys.supply.get().map(|supply| supply.rate.number(context).unwrap_or(rate)),
            })
        }
        Objective::Equity => match keys.aversion.number(context) {
            Some(0.0) => {
                return context.refuse(
                    keys.aversion.line,
                    "`aversion` must be above 0; with none, the objective is `median`",
                );
            }
            Some(..LEAST_AVERSION) => {
                return context.refuse(keys.aversion.line, "`aversion` is below the limit of 1e-15");
            }
            aversion => Aim::Equity { aversion: aversion.unwrap_or(1.0), is_stated: keys.aversion.has() },
        },
        Objective::Refuel if keys.range.has() && keys.trips.has() => Aim::Refuel {
            detour: keys.detour.number(context).unwrap_or(0.0),
            range: keys.range.number(context)?,
        },
        Objective::Refuel => {
            return context.refuse(
                keys.objective.line,
                "`refuel` needs `trips`, and the `range` of a vehicle between two stops",
            );
        }
        Objective::MaxCover if keys.busy.has() => {
            Aim::MaxCover(match keys.busy.number(context)? {
                1.0 => {
                    return context
                        .refuse(keys.busy.line, "`busy` must be below 1, or no site would ever be free");
                }
                _ if times(context) > 1 || keys.decay.has() => {
                    return context.refuse(keys.busy.line, "`busy` does not go with `times` or `decay`, which count a point's sites in other ways");
                }
                0.0 => Coverage::Times(1),
                chance => Coverage::Busy(chance),
            })
        }
        Objective::MaxCover => Aim::MaxCover(match (times(context), keys.decay.decay(context)) {
            (times, None) => Coverage::Times(times),
            (1, Some(decay)) => Coverage::Gradual(decay),
            _ => {
                let cause = "`times` above 1 does not go with `decay`, under which a point counts by its one nearest site";
                return context.refuse(keys.times.line, cause);
            }
        }),
        Objective::SetCover => Aim::SetCover { times: times(context), share: keys.share.number(context) },
        Objective::MarketShare if keys.decay.has() => Aim::MarketShare(keys.decay.decay(context)?),
        Objective::MarketShare => {
            let cause = "`market-share` needs `decay`, which says how a site's pull falls with distance, like `{power: 2}`";
            return context.refuse(keys.objective.line, cause);
        }
        Objective::Capture | Objective::Contain | Objective::Disperse => Aim::plain(objective),
    };
    Some(aim)
}

pub fn then(context: &mut Context, keys: &Description, aim: &Aim) -> Option<Then> {
    let (then, objective) = (keys.then.choice()?, aim.objective());
    let suits = |objective: Objective| objective.descriptor().ties.contains(&then);
    let cause = match then {
        _ if !suits(objective) => format!("has no meaning for `{objective}`; it is for {}", those(suits)),
        Then::Median | Then::Backup if aim.times() > 1 => "does not go with `times` above 1".to_owned(),
        Then::Median | Then::Backup if aim.decay().is_some() => "does not go with `decay`".to_owned(),
        Then::Median | Then::Backup if aim.busy().is_some() => "does not go with `busy`".to_owned(),
        Then::Median if aim.share().is_some() => "does not go with `share`".to_owned(),
        _ => return Some(then),
    };
    context.refuse(keys.then.line, format!("`then: {}` {cause}", then.name()))
}

/// Gives an `equity` that states no `aversion` that of the trips to its existing sites: Σ w d / Σ w d².
pub fn settle_aversion(context: &mut Context, line: usize, problem: &mut Problem) -> Option<()> {
    let Aim::Equity { is_stated: false, .. } = problem.aim else { return Some(()) };
    let (service, mut nearest) =
        (Service::new(problem, Arc::new(Distances::new(&problem.instance))), Vec::new());
    service.nearest(&problem.existing, &mut Scratch::default(), &mut nearest);
    let trips = nearest.iter().enumerate().filter(|trip| trip.1.distance.is_finite());
    let [sum, squares] = [1, 2].map(|power| {
        trips.clone().map(|(point, near)| service.weight.get(point) * near.distance.powi(power)).sum::<f64>()
    });
    let cause = match () {
        _ if problem.futures.is_some() => "under scenarios or periods",
        _ if problem.existing.is_empty() => "since there are no `existing` sites to take it from",
        _ if squares == 0.0 => "since nobody travels to the `existing` sites",
        _ => {
            problem.aim = Aim::Equity { aversion: sum / squares, is_stated: false };
            return Some(());
        }
    };
    context.refuse(
        line,
        format!("`equity` needs `aversion` {cause}; 1 over a usual trip's distance is a fair start"),
    )
}

/// The objectives that take a top-level key, in words, unless it is one that they all take.
pub fn objectives_taking(key: &str) -> Option<String> {
    Some(those(|objective| objective.takes(key))).filter(|names| !names.is_empty())
}

fn those(suits: impl Fn(Objective) -> bool) -> String {
    let all = Objective::ALL.into_iter().filter(|&objective| suits(objective));
    all.map(|objective| format!("`{objective}`")).collect::<Vec<_>>().join(", ")
}
