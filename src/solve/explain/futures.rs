//! Which scenario and which period leave a problem no placement.

use super::{Bench, DIRECT_REASONS, Reason, counts, reach};
use crate::engine::Run;
use crate::model::{Futures, Period, Place, Problem, Rule, short_list};

pub fn reason(bench: &Bench, problem: &Problem, futures: &Futures) -> Run<Reason> {
    let fails = |problem: &Problem| Ok(bench.any_placement(problem)?.is_none());
    let (all, mut culprits) = ((0..futures.scenarios.len()).collect::<Vec<usize>>(), Vec::new());
    for &scenario in &all {
        culprits.extend(fails(&problem.among_scenarios(&[scenario]))?.then_some(scenario));
    }
    let names = |scenarios: &[usize]| {
        short_list(scenarios.iter().map(|&at| format!("`{}`", futures.scenarios[at].name)))
    };
    let (narrowed, mut place) = match &culprits[..] {
        _ if !futures.has_scenarios() => (problem.clone(), String::new()),
        [] => {
            let mut needed = all.clone();
            for scenario in all {
                let others: Vec<usize> = needed.iter().copied().filter(|&other| other != scenario).collect();
                if others.len() > 1 && fails(&problem.among_scenarios(&others))? {
                    needed = others;
                }
            }
            (
                problem.among_scenarios(&needed),
                format!("each scenario has a plan, but none suits {} at once: ", names(&needed)),
            )
        }
        [only] => (problem.among_scenarios(&[*only]), format!("in the scenario {}, ", names(&culprits))),
        [first, ..] => {
            let which = if culprits == all {
                "every scenario".to_owned()
            } else {
                format!("the scenarios {}", names(&culprits))
            };
            (
                problem.among_scenarios(&[*first]),
                format!("there is no plan in {which}; in {}, ", names(&[*first])),
            )
        }
    };
    for (at, period) in futures.periods.iter().enumerate() {
        if fails(&during(&narrowed, at))? {
            place += &format!("in the period `{}`, ", period.name);
            break;
        }
    }
    let mut reason = match narrowed.futures {
        None => super::reason(bench, &narrowed, &DIRECT_REASONS)?,
        Some(_) => match reach::out_of_reach(bench, &narrowed.shown())? {
            Some(reason) => reason,
            None => super::reason(bench, &narrowed, &[counts::too_few_sites, counts::group_without_sites])?,
        },
    };
    // What would repair one scenario need not repair them all.
    reason.repair = None;
    Ok(Reason { text: place + &reason.text, ..reason })
}

/// What must hold at the end of one period, whatever the others need.
fn during(problem: &Problem, at: usize) -> Problem {
    let mut is_last = true;
    let mut during = problem.with_futures(|futures| {
        let (until, own) = (&futures.periods[..=at], futures.periods[at].clone());
        let at_least = until.iter().map(|period| period.place.at_least).sum();
        let place = Place { at_least, at_most: until.iter().map(|period| period.place.at_most).sum() };
        is_last = at + 1 == futures.periods.len();
        futures.periods = vec![Period { place, budget: futures.budget_until(at), ..own }];
        for weights in
            futures.scenarios.iter_mut().map(|scenario| &mut scenario.weights).filter(|all| all.len() > 1)
        {
            *weights = vec![weights[at].clone()];
        }
    });
    if !is_last {
        // A site that opens stays open, so these bind every period.
        let binds = |rule: &Rule| {
            matches!(
                rule,
                Rule::Forbid(_) | Rule::Budget(_) | Rule::Spacing(_) | Rule::Capacity(_) | Rule::MinLoad(_)
            )
        };
        during.rules.retain(binds);
        during.place.at_least = 0;
    }
    during
}
