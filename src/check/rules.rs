//! The rules that concern the chosen sites alone.

use super::serving::nearest_of_all;
use super::travel::Travel;
use crate::model::number::{TOLERANCE, at_most, is_whole, percent, rounded, show};
use crate::model::{Problem, Rule, short_list};

/// Whether the sum of `terms` is at most `limit`, forgiving rounding unless all are whole.
pub fn sum_at_most(terms: impl Iterator<Item = f64>, limit: f64) -> bool {
    let (mut sum, mut size, mut whole) = (0.0, 0.0, is_whole(limit));
    for term in terms {
        sum += term;
        size += term.abs();
        whole &= is_whole(term);
    }
    sum <= limit || (!whole && sum - limit <= TOLERANCE * size.max(limit.abs()))
}

pub fn sum_at_least(terms: impl Iterator<Item = f64>, limit: f64) -> bool {
    sum_at_most(terms.map(|term| -term), -limit)
}

/// A sentence for each of `place` and the constraints that `sites` break, loads aside.
pub fn broken(problem: &Problem, sites: &[u32], travel: &Travel) -> Vec<String> {
    let mut broken = Vec::new();
    let existing = problem.existing.len();
    if !sites.len().checked_sub(existing).is_some_and(|added| problem.place.allows(added)) {
        let beside = if existing > 0 { format!(" open, where {existing} exist") } else { String::new() };
        broken.push(format!(
            "`place: {}` is broken: the placement has {}{beside}",
            problem.place,
            sites.len()
        ));
    }
    let closed: Vec<u32> =
        problem.existing.iter().copied().filter(|site| sites.binary_search(site).is_err()).collect();
    if closed.len() > problem.relocate {
        let ids = short_list(closed.iter().map(|&site| problem.instance.site_id(site).into_owned()));
        broken.push(format!("`relocate: {}` is broken: the placement closes {ids}", problem.relocate));
    }
    broken.extend(stray_unit(problem, sites));
    broken.extend(breaches(problem, |_| true, sites, travel));
    broken
}

/// A sentence for the first of ascending `sites` that is one of a site's `units`, and lacks the one before.
pub fn stray_unit(problem: &Problem, sites: &[u32]) -> Option<String> {
    let (instance, lacks) = (&problem.instance, |site: u32| sites.binary_search(&site).is_err());
    let &stray = sites.iter().find(|&&site| instance.sites.first_unit(site) < site && lacks(site - 1))?;
    Some(format!(
        "the placement has {} without {}, the unit before it",
        instance.site_id(stray),
        instance.site_id(stray - 1)
    ))
}

/// The same for those of the constraints that are `picked`.
pub fn breaches(problem: &Problem, picked: fn(&Rule) -> bool, sites: &[u32], travel: &Travel) -> Vec<String> {
    let tell = |rule: &Rule| {
        let how = breach(problem, rule, sites, travel)?;
        Some(format!("`{}` is broken: {how}", rule.describe(&problem.instance)))
    };
    problem.rules.iter().filter(|rule| picked(rule)).filter_map(tell).collect()
}

fn breach(problem: &Problem, rule: &Rule, sites: &[u32], travel: &Travel) -> Option<String> {
    let instance = &problem.instance;
    let chosen = |site: &u32| sites.binary_search(site).is_ok();
    let offenders = |listed: &[u32], offends_if_chosen: bool| {
        let found: Vec<_> = listed.iter().filter(|site| chosen(site) == offends_if_chosen).collect();
        (!found.is_empty())
            .then(|| short_list(found.iter().map(|&&site| instance.site_id(site).into_owned())))
    };
    match rule {
        Rule::Require(listed) => offenders(listed, false).map(|ids| format!("the placement lacks {ids}")),
        Rule::Forbid(listed) => offenders(listed, true).map(|ids| format!("the placement has {ids}")),
        Rule::Budget(budget) => {
            let costs = sites.iter().map(|&site| instance.sites.cost.get(site as usize));
            (!sum_at_most(costs.clone(), *budget)).then(|| format!("the sites cost {}", show(costs.sum())))
        }
        Rule::Spacing(spacing) => {
            let (first, second, distance) = travel.closest_pair(instance, sites, &problem.existing)?;
            let (first, second) = (instance.site_id(first), instance.site_id(second));
            (!at_most(*spacing, distance))
                .then(|| format!("{first} and {second} are {} apart", show(distance)))
        }
        Rule::Among { sites: listed, at_least, at_most }
        | Rule::Per { sites: listed, at_least, at_most, .. } => {
            let count = listed.iter().filter(|site| chosen(site)).count();
            (count < at_least.unwrap_or(0) || count > at_most.unwrap_or(usize::MAX))
                .then(|| format!("the placement has {count} of them"))
        }
        Rule::IfThen { condition, consequence } => (chosen(condition) && !chosen(consequence)).then(|| {
            format!(
                "the placement has {} without {}",
                instance.site_id(*condition),
                instance.site_id(*consequence)
            )
        }),
        Rule::Sum { terms, at_least, at_most, .. } => {
            let factors = terms.iter().filter(|(site, _)| chosen(site)).map(|&(_, factor)| factor);
            let kept = at_most.is_none_or(|most| sum_at_most(factors.clone(), most))
                && at_least.is_none_or(|least| sum_at_least(factors.clone(), least));
            (!kept).then(|| format!("the sum is {}", show(factors.sum())))
        }
        Rule::Cover { share, within, of } => {
            let ((weight, total), nearest) =
                (instance.demand.weight_of(of.as_ref()), nearest_of_all(instance, sites, *within, travel));
            let is_near =
                |point: &usize| nearest[*point].is_some_and(|service| at_most(service.distance, *within));
            falls_short_of(
                *share,
                (0..nearest.len()).filter(is_near).map(|point| weight.get(point)).sum(),
                total,
                "is so near",
            )
        }
        Rule::Capacity(_) | Rule::MinLoad(_) => None,
    }
}

/// How the `covered` weight, of which `fact` is true, falls short of a `share` of the `total`, if it does.
pub fn falls_short_of(share: f64, covered: f64, total: f64, fact: &str) -> Option<String> {
    (!at_most(share * total, covered)).then(|| {
        let reached = percent(covered / total);
        format!("a weight of {} out of {} {fact}, which is {reached}", rounded(covered + 0.0), rounded(total))
    })
}
