//! `max-cover` and `set-cover`: lists what each site covers, and hands that to the search that suits the rules.

use super::bisect::Effort;
use super::bits::{BitMatrix, Bits, words_for};
use super::cover::{self, Matrix};
use super::coverage::{Coverage, Covering};
use super::domain::Domain;
use super::runs::Runs;
use super::{dominance, lagrange, reach};
use crate::engine::{Halt, Ledger, Means, Run};
use crate::form::{NONE, Rules, Table, Total, Unserved};

/// Sites times points, above which matrices of bits give way to runs.
const MOST_BITS: usize = 400_000_000;
/// On more rows the simplex takes seconds, so prices first give a bound for a run that is stopped.
const ROWS_FOR_AN_EARLY_BOUND: usize = 1500;

pub fn solve(total: &Total, rules: &Rules, root: &Domain, ledger: &Ledger, means: Means) -> Run {
    let covering = covering(total, ledger, means)?;
    let fits = rules.site_count * covering.weights.len() <= MOST_BITS.min(means.bytes / 4);
    ledger.raise(if total.unserved == Unserved::Forgone {
        -covering.weights.iter().sum::<f64>()
    } else {
        0.0
    });
    let plain = total.unserved == Unserved::Forbidden && total.times == 1 && rules.are_plain();
    let by_prices = |means| by_prices(total, &covering, fits, rules, root, ledger, means);
    if plain && fits {
        let Some((matrix, unit)) = reduced_matrix(&covering, root) else { return Ok(()) };
        if matrix.live_rows.count() > ROWS_FOR_AN_EARLY_BOUND {
            match by_prices(means.with_at_most(1)) {
                Err(Halt::Declined(_)) => {}
                run => return run,
            }
        }
        match cheapest_cover(matrix, unit, total, rules, ledger, means) {
            Err(Halt::Declined(_)) => {}
            run if run.is_err() || ledger.is_closed() => return run,
            _ => {}
        }
    }
    by_prices(means)
}

/// The Lagrangian tree, which takes any rules. `fits` says that there is room for a matrix of bits.
fn by_prices(
    total: &Total,
    covering: &Covering,
    fits: bool,
    rules: &Rules,
    root: &Domain,
    ledger: &Ledger,
    means: Means,
) -> Run {
    let same_costs = total.site_cost.values().windows(2).all(|pair| pair[0] == pair[1]);
    let mut rules = if total.times == 1 && same_costs && fits {
        without_dominated_sites(total, covering, rules, root, ledger)?
    } else {
        rules.clone()
    };
    if total.unserved != Unserved::Forgone {
        Coverage::new(covering, &rules).offer_greedy(root, ledger)?;
        // No better cover has more sites than its cost would buy of the cheapest. Saying so steadies the bids.
        let mut costs: Vec<f64> = (0..rules.site_count).map(|site| total.site_cost.get(site)).collect();
        costs.sort_by(f64::total_cmp);
        let running = costs.iter().scan(0.0, |sum, cost| Some((*sum += cost, *sum).1));
        rules.at_most = rules.at_most.min(running.take_while(|&sum| !ledger.prunes(sum)).count());
    }
    lagrange::solve(Coverage::new(covering, &rules), &rules, ledger, means)
}

fn covering<'a>(total: &Total<'a>, ledger: &Ledger, means: Means) -> Run<Covering<'a>> {
    let service = &total.service;
    let order = service.distances.locality_order(Table::Demand);
    let positions = reach::positions(&order);
    let (mut runs, mut covered) = (Runs::default(), Vec::new());
    let mut marks = vec![0_u64; words_for(order.len())];
    reach::each_site(service, &vec![f64::INFINITY; order.len()], ledger, means, |_, points| {
        covered.clear();
        covered.extend(points.iter().map(|near| positions[near.row as usize]));
        if covered.len() * 4 < marks.len() {
            covered.sort_unstable();
        } else if !covered.is_sorted() {
            covered.drain(..).for_each(|position| marks.set(position as usize));
            covered.extend(marks.members().map(|position| position as u32));
            marks.fill(0);
        }
        runs.push(&covered);
        means.afford(runs.bytes() * 2, "the lists of what each site covers")
    })?;
    // Where every point must be covered, weights only guide local search, and none may count for nothing.
    let weight = |&point: &u32| {
        if total.unserved == Unserved::Forbidden { 1.0 } else { service.weight.get(point as usize) }
    };
    let weights = order.iter().map(weight).collect();
    Ok(Covering { runs, weights, site_cost: total.site_cost, unserved: total.unserved, times: total.times })
}

fn without_dominated_sites(
    total: &Total,
    covering: &Covering,
    rules: &Rules,
    root: &Domain,
    ledger: &Ledger,
) -> Run<Rules> {
    let interchangeable = dominance::interchangeable(rules, root);
    if !interchangeable.contains(&true) {
        return Ok(rules.clone());
    }
    let order = total.service.distances.locality_order(Table::Sites);
    let mut serves = BitMatrix::new(order.len(), covering.weights.len().max(1));
    for (slot, &site) in order.iter().enumerate() {
        ledger.poll()?;
        covering.runs.points(site).for_each(|point| serves[slot].set(point));
    }
    let slots = dominance::undominated(&serves, &order, &interchangeable, &mut vec![NONE; order.len()]);
    let useful: Vec<u32> = slots.into_iter().map(|slot| order[slot as usize]).collect();
    Ok(dominance::narrowed(rules, &interchangeable, &useful))
}

/// The cover as a reduced matrix, and the cost of a site if all cost the same. `None` if a point is out of reach.
fn reduced_matrix(covering: &Covering, root: &Domain) -> Option<(Matrix, Option<f64>)> {
    let cost = |site: &u32| covering.site_cost.get(*site as usize);
    let sites: Vec<u32> = root.chosen().iter().copied().chain(root.free()).collect();
    // With equal costs, counting sites is the same problem in whole numbers, and `at_most` is a ceiling on it.
    let unit = sites.first().map(cost).filter(|&first| sites.iter().all(|site| cost(site) == first));
    let costs = sites.iter().map(|site| if unit.is_some() { 1.0 } else { cost(site) }).collect();
    let mut matrix = Matrix::new(covering.weights.len(), sites.clone(), costs, |column| {
        covering.runs.points(sites[column])
    });
    (0..root.chosen().len()).for_each(|column| matrix.take(column));
    matrix.reduce().map(|()| (matrix, unit))
}

/// Solves the problem without its limits on the count. That bounds it, and answers it if the cover keeps to them.
fn cheapest_cover(
    matrix: Matrix,
    unit: Option<f64>,
    total: &Total,
    rules: &Rules,
    ledger: &Ledger,
    means: Means,
) -> Run {
    let cost = |site: &u32| total.site_cost.get(*site as usize);
    let start = ledger.sites().unwrap_or_default();
    if rules.at_least == 0 && rules.at_most == rules.site_count && unit.is_none_or(|unit| unit == 1.0) {
        cover::cheapest(matrix, &start, ledger, Effort::Full, means.threads)?;
        ledger.raise(ledger.cost());
        return Ok(());
    }
    let mut own = match unit {
        Some(_) => ledger.child(true, rules.at_most as f64 + 1.0),
        None => ledger.child(ledger.is_whole(), f64::INFINITY),
    };
    if unit.is_some() {
        // Any cover this small is as good as the best, once padded.
        own.raise(rules.at_least as f64);
    }
    if ledger.is_content_with_any() {
        own = own.content_with_any();
    }
    let run = cover::cheapest(matrix, &start, &own, Effort::Full, means.threads);
    if let Some(sites) = own.sites().map(|sites| rules.padded(sites)).filter(|sites| rules.allow(sites)) {
        ledger.offer_sites(sites.iter().map(cost).sum(), &sites);
    }
    let least = if run.is_ok() { own.cost() } else { own.bound().max(0.0) };
    match (unit, own.sites()) {
        (_, None) if run.is_ok() => ledger.raise(f64::INFINITY),
        (Some(unit), _) => ledger.raise(least.max(rules.at_least as f64) * unit),
        (None, _) => ledger.raise(least),
    }
    // Being content with a cover of the wrong size is no reason to stop.
    own.verdict(run).map(drop)
}
