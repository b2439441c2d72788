//! From a problem and its outcome to a record, which must hold all that any report will want.

mod curve;
mod detail;
mod outlook;
mod terms;

pub use detail::detail;
pub use outlook::stages;

use crate::check::{self, Travel};
use crate::input;
use crate::model::{self, Effect, Expect, Outcome, Problem, Setting};
use crate::report::record::{
    Change, Expected, Flow, Number, Ranking, Row, Served, Supplied, SweepStep, Terms,
};
use crate::report::table::to_microsecond;
use crate::solve::PlantFlow;
use crate::solve::figures::{Tally, cost_parts};

/// Adds what the problem says of itself. It is step `index` of the `count` in its file.
pub fn posed(row: Row, problem: &Problem, index: usize, count: usize) -> Row {
    let Setting { place, radius, budget, weight } = problem.setting.clone();
    let (suffix, radius, budget) =
        (input::setting_suffix(&problem.setting), radius.map(Number), budget.map(Number));
    let (expected, expected_then) = match problem.expect {
        None => (None, None),
        Some(Expect::Infeasible) => (Some(Expected::Infeasible), None),
        Some(Expect::Value(value)) => (Some(Expected::Value(Number(value))), None),
        Some(Expect::Pair(value, then)) => (Some(Expected::Value(Number(value))), Some(Number(then))),
    };
    Row {
        name: problem.name.clone(),
        objective: Some(problem.objective()),
        sweep: (!suffix.is_empty()).then_some(SweepStep {
            index,
            count,
            suffix,
            place,
            radius,
            budget,
            weight,
        }),
        expected,
        expected_then,
        ..row
    }
}

/// All that the sentence needs is here, since the rest of the record may be lost to a limit.
pub fn answered(row: Row, problem: &Problem, outcome: &Outcome) -> Row {
    let ids = |sites: &[u32]| sites.iter().map(|&site| problem.instance.site_id(site).into_owned()).collect();
    let among_existing = outcome.placement.as_ref().filter(|_| !problem.existing.is_empty());
    let change = among_existing.map(|placement| Change {
        existing: (0..placement.sites.len()).filter(|&at| problem.is_existing(placement.sites[at])).collect(),
        closed: ids(&closed(problem, &placement.sites).collect::<Vec<_>>()),
        ..Change::default()
    });
    let (mut served, mut costs, outlook, shown) =
        (None, None, outlook::of(problem, outcome), &problem.shown());
    if let (Some(Effect::Served(services)), Some(placement)) = (outcome.effect(), &outcome.placement) {
        let tally = Tally::of(shown, services);
        served = Some(saved_tally(shown, services, &tally));
        costs = cost_parts(problem, &placement.sites, &tally)
            .filter(|_| outlook.is_none())
            .map(|costs| costs.map(Number));
    }
    let (terms, sites) = (terms::of(shown), outcome.placement.iter().flat_map(|placement| &placement.sites));
    Row {
        supplied: supplied(shown, outcome, outlook.is_none()).map(Box::new),
        later_units: sites
            .enumerate()
            .filter(|&(_, &site)| problem.instance.sites.first_unit(site) < site)
            .map(|unit| unit.0)
            .collect(),
        served,
        costs,
        status: outcome.status,
        answered_by: outcome.answered_by,
        value: outcome.value.map(Number),
        then_value: outcome.then_value.map(Number),
        bound: outcome.bound.map(Number),
        gap: outcome.gap().map(Number),
        message: problem.qualify(outcome.message.clone()),
        sites: outcome.site_ids.clone(),
        positions: positions(problem, outcome),
        alternatives: outcome.alternatives.as_ref().map(|all| Ranking {
            ranked: all.ranked.iter().map(|one| (Number(one.value), ids(&one.sites))).collect(),
            optimal_count: all.optimal_count,
            common_sites: ids(&all.common_sites),
            then_values: all.ranked.iter().filter_map(|one| one.then_value.map(Number)).collect(),
        }),
        unit: terms::unit(problem),
        terms: Terms {
            caption: outlook.as_ref().map(|outlook| outlook.caption()).or(terms.caption),
            ..terms
        },
        outlook: outlook.map(Box::new),
        change: change.map(Box::new),
        labels: labels(problem, outcome),
        nodes: outcome.effort.nodes,
        root_bound: outcome.effort.root_bound.map(Number),
        seconds_to_best: outcome.effort.seconds_to_best.map(to_microsecond),
        ..row
    }
}

fn supplied(problem: &Problem, outcome: &Outcome, has_costs: bool) -> Option<Supplied> {
    problem.aim.prices().filter(|prices| prices.handles())?;
    let (Effect::Served(served), placement) = (outcome.effect()?, outcome.shown_placement()?) else {
        return None;
    };
    let costs = || {
        check::supply_costs(
            problem,
            placement,
            served,
            &Travel::new(&problem.instance.space),
            &mut Vec::new(),
        )
    };
    let saved = |PlantFlow { plant, site, weight, distance, cost }| Flow {
        plant,
        site,
        weight: Number(weight),
        distance: Number(distance),
        cost: Number(cost),
    };
    Some(Supplied {
        costs: has_costs.then(|| costs().map(Number)),
        flows: outcome.flows().into_iter().map(saved).collect(),
    })
}

/// The totals are of everyone, with the demand that is skipped.
fn saved_tally(problem: &Problem, served: &model::Served, tally: &Tally) -> Served {
    let everyone = &problem.whole_instance().demand;
    // Parts need not sum to the whole in floating point, and serving all must give a share of exactly 1.
    let weight = if tally.unserved_weight == 0.0 {
        problem.instance.demand.total_people()
    } else {
        tally.served_weight
    };
    Served {
        weight: Number(weight),
        total_weight: Number(everyone.total_people()),
        count: served.iter().flatten().count(),
        total_count: everyone.len(),
        mean_distance: tally.mean_distance().map(Number),
        worst_distance: tally.worst_distance.map(Number),
    }
}

/// The existing sites that ascending `chosen` lack.
pub fn closed(problem: &Problem, chosen: &[u32]) -> impl Iterator<Item = u32> {
    problem.existing.iter().copied().filter(|site| chosen.binary_search(site).is_err())
}

fn positions(problem: &Problem, outcome: &Outcome) -> Vec<Option<[f64; 2]>> {
    let (instance, sites) =
        (&problem.instance, outcome.placement.iter().flat_map(|placement| &placement.sites));
    let positions = sites.map(|&site| instance.site_position(site as usize));
    let placing = positions.clone().any(|position| position.is_some()).then(|| input::Placing::of(instance));
    placing.map(|placing| positions.map(|position| placing.place(position)).collect()).unwrap_or_default()
}

fn labels(problem: &Problem, outcome: &Outcome) -> Vec<(String, String)> {
    let (instance, Some(placement)) = (&problem.instance, &outcome.placement) else { return Vec::new() };
    let others = outcome.alternatives.iter().flat_map(|all| &all.ranked).flat_map(|one| &one.sites);
    let labelled = placement.sites.iter().chain(&problem.existing).chain(others).filter_map(|&site| {
        let label = instance.sites.labels.get(site as usize).filter(|label| !label.is_empty())?;
        Some((instance.site_id(site).into_owned(), label.clone()))
    });
    let mut labels: Vec<(String, String)> = labelled.collect();
    labels.sort_unstable();
    labels.dedup();
    labels
}
