//! Plain enumeration: the oracle that the other engines are tested against.

use super::{Halt, Incumbent, Run, cases, equity, transport};
use crate::form::{Form, Goal, NONE, Near, Reach, Response, Scratch, Service, Serving, Unserved};

/// About how many elementary steps run in a second.
const STEPS_PER_SECOND: f64 = 1e8;

/// Tries every placement, unless that would take more than about `seconds`.
pub fn solve(form: &Form, incumbent: &Incumbent, seconds: f64) -> Run {
    incumbent.clock.log.leave_uncounted();
    // Only a linear cost has its best shares at a corner.
    if let Some(own) = form.equity().filter(|own| own.0.service.split) {
        return equity::solve(form, own, incumbent, |proxy, own| solve(proxy, own, seconds));
    }
    let rules = &form.rules;
    let fixed = |site: &u32| {
        rules.required.binary_search(site).is_ok() || rules.forbidden.binary_search(site).is_ok()
    };
    let (periods, sites) = (rules.period_count as u32, (rules.site_count / rules.period_count) as u32);
    let free: Vec<u32> = (0..sites).filter(|site| !fixed(site)).collect();
    let Some(most) = rules.at_most.checked_sub(rules.required.len()) else { return Ok(()) };
    let counts = rules.at_least.saturating_sub(rules.required.len())..=most.min(free.len());
    let (mut placements, mut steps) = (0.0, 0.0);
    for count in counts.clone() {
        let ways = binomial(free.len(), count) * f64::from(periods).powf(count as f64);
        placements += ways;
        steps += ways * steps_per_placement(&form.goal, rules.site_count, count + rules.required.len());
        if steps > seconds.max(1.0) * STEPS_PER_SECOND {
            let what = if form.assigned().is_some()
                || matches!(&form.goal, Goal::Sums(sums) if sums.is_assigned())
            {
                "placements, each with its assignments,"
            } else {
                "placements"
            };
            return Err(Halt::Declined(format!("{placements:.1e} or more {what} are too many to enumerate")));
        }
    }
    let mut scratch = Scratch::default();
    for count in counts {
        let (mut picks, mut opens): (Vec<usize>, _) = ((0..count).collect(), vec![0; count]);
        loop {
            incumbent.poll()?;
            let picked = picks.iter().zip(&opens).map(|(&pick, period)| period * sites + free[pick]);
            let mut choices: Vec<u32> = picked.chain(rules.required.iter().copied()).collect();
            choices.sort_unstable();
            if rules.allow(&choices) {
                offer(form, &choices, incumbent, &mut scratch)?;
            }
            if let Some(slot) = opens.iter().position(|period| period + 1 < periods) {
                opens[slot] += 1;
                opens[..slot].fill(0);
                continue;
            }
            opens.fill(0);
            let Some(slot) = (0..count).rfind(|&slot| picks[slot] + count - slot < free.len()) else { break };
            let next = picks[slot] + 1;
            picks[slot..].iter_mut().zip(next..).for_each(|(pick, value)| *pick = value);
        }
    }
    Ok(())
}

fn offer(form: &Form, sites: &[u32], incumbent: &Incumbent, scratch: &mut Scratch) -> Run {
    match (&form.goal, form.assigned()) {
        (Goal::Sums(sums), _) => {
            _ = cases::offer(sums, sites, (incumbent, incumbent.cost()), |case, own| {
                solve(case, own, f64::INFINITY)
            })?
        }
        (_, Some(serving)) if serving.service.split => {
            if let Some((cost, placement)) = transport::best_split(serving, sites, &incumbent.clock)? {
                incumbent.offer(cost, || placement);
            }
        }
        (_, Some(serving)) => try_assignments(serving, sites, incumbent)?,
        (_, None) => _ = incumbent.offer_sites(form.cost(sites, scratch), sites),
    }
    Ok(())
}

fn binomial(from: usize, count: usize) -> f64 {
    (0..count.min(from - count)).fold(1.0, |ways, taken| ways * (from - taken) as f64 / (taken + 1) as f64)
}

fn steps_per_placement(goal: &Goal, site_count: usize, count: usize) -> f64 {
    let size = match goal {
        Goal::Capture(groups) => groups.stones.len(),
        Goal::Contain(flood) => flood.weight.len(),
        Goal::Disperse(_) => site_count * count,
        Goal::Serve(serving) => return steps_of_serving(serving, count),
        Goal::Sums(sums) => {
            return sums.cases.iter().map(|case| steps_of_serving(&case.serving, count)).sum();
        }
    };
    (size + count + 20) as f64
}

fn steps_of_serving(serving: &Serving, count: usize) -> f64 {
    let size = serving.service.point_count
        * if let Response::Share(_) | Response::Route(_) = serving.response { count + 2 } else { 2 };
    let assignments = serving.service.capacity.as_ref().map_or(1.0, |_| {
        let choices = if serving.service.goes_to_nearest { 1.0 } else { count as f64 }
            + f64::from(u8::from(serving.unserved() != Unserved::Forbidden));
        let points = serving.service.point_count as f64;
        // Under `split`, a pivot for each point, on a row of fractions.
        if serving.service.split { 100.0 * choices * points } else { choices.powf(points) }
    });
    (size + count + 20) as f64 * assignments.max(1.0)
}

fn try_assignments(serving: &Serving, sites: &[u32], incumbent: &Incumbent) -> Run {
    let service = &serving.service;
    let skip =
        (serving.unserved() != Unserved::Forbidden).then_some(Near { row: NONE, distance: f64::INFINITY });
    let (mut choices, mut reach) =
        (vec![Vec::from_iter(skip); service.point_count], Reach::of_sites(service));
    let farthest = service.farthest(sites);
    for &site in sites {
        let allowed =
            reach.of(site).iter().filter(|near| !Service::passes_by(&farthest, near.row, near.distance));
        allowed.for_each(|near| choices[near.row as usize].push(Near { row: site, ..*near }));
    }
    if choices.iter().any(Vec::is_empty) {
        return Ok(());
    }
    let mut picks = vec![0; choices.len()];
    loop {
        incumbent.poll()?;
        let served: Vec<Near> = choices.iter().zip(&picks).map(|(choices, &pick)| choices[pick]).collect();
        let load = |site: u32| -> f64 {
            (0..served.len())
                .filter(|&point| served[point].row == site)
                .map(|point| service.load.get(point))
                .sum()
        };
        let missed = served.iter().map(|near| service.levels_missed(near.distance));
        if sites.iter().all(|&site| service.bears(site, load(site)))
            && service.meets_levels(missed)
            && serving.assigned_cost(sites, &served) < incumbent.cost()
            && let Some((cost, placement)) = transport::whole(serving, sites, &served, &incumbent.clock)?
        {
            incumbent.offer(cost, || placement);
        }
        let Some(point) = (0..picks.len()).find(|&point| picks[point] + 1 < choices[point].len()) else {
            return Ok(());
        };
        picks[point] += 1;
        picks[..point].fill(0);
    }
}
