//! The rules that concern the chosen sites alone.

use super::travel::Travel;
use crate::model::number::{TOLERANCE, at_most, is_whole, show};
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

/// A sentence for each of `place` and the constraints that `sites` break, capacities aside.
pub fn broken(problem: &Problem, sites: &[u32], travel: &Travel) -> Vec<String> {
    let mut broken = Vec::new();
    if !problem.place.allows(sites.len()) {
        broken.push(format!("`place: {}` is broken: the placement has {}", problem.place, sites.len()));
    }
    for rule in &problem.rules {
        if let Some(how) = breach(problem, rule, sites, travel) {
            broken.push(format!("`{}` is broken: {how}", rule.describe(&problem.instance)));
        }
    }
    broken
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
            let (first, second, distance) = travel.closest_pair(instance, sites)?;
            let (first, second) = (instance.site_id(first), instance.site_id(second));
            (!at_most(*spacing, distance))
                .then(|| format!("{first} and {second} are {} apart", show(distance)))
        }
        Rule::Among { sites: listed, at_least, at_most } => {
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
        Rule::Sum { terms, at_least, at_most } => {
            let factors = terms.iter().filter(|(site, _)| chosen(site)).map(|&(_, factor)| factor);
            let kept = at_most.is_none_or(|most| sum_at_most(factors.clone(), most))
                && at_least.is_none_or(|least| sum_at_most(factors.clone().map(|factor| -factor), -least));
            (!kept).then(|| format!("the sum is {}", show(factors.sum())))
        }
        Rule::Capacity(_) => None,
    }
}
