//! The primal-dual hybrid gradient method, with a step length of its own for each site and each multiplier.
//!
//! Each site has a share from 0 to 1, which moves against its reduced cost. The multipliers then move by what the
//! shares lack, as those are about to be. This reaches the LP bound where subgradient steps stall, and it takes cuts as
//! they come. It only steers: the bound is that of the plain subproblem.

use super::relaxation::Saddle;
use super::subproblem::Subproblem;
use crate::engine::search::domain::Domain;
use crate::engine::search::tolerance::TINY;
use crate::engine::{Incumbent, Run};
use crate::form::NONE;

/// A row's multiplier is expected to come to this share of what pays its sites.
const ROW_SCALE: f64 = 0.3;
/// A window works on as many sites without a share as with one, and this many more.
const LEAST_SPARES: usize = 50;
/// The count's multiplier takes up to this many steps, until the shares add up to within this of the count.
const MOST_COUNT_STEPS: usize = 40;
const COUNT_TOLERANCE: f64 = 1e-4;

/// A dualized row over the positions of the free sites, with what the chosen sites leave of its limit.
struct Row {
    terms: Vec<(u32, f64)>,
    limit: f64,
    rate: f64,
}

/// Takes `steps` from the `multipliers` and the `values`, which are by site. `count_price` carries over too.
/// `subproblem` must have been solved at those multipliers.
pub fn window(
    (saddle, subproblem, domain): (&mut dyn Saddle, &Subproblem, &Domain),
    (steps, need_and_room): (usize, (usize, usize)),
    (multipliers, values, count_price): (&mut [f64], &mut [f64], &mut f64),
    incumbent: &Incumbent,
) -> Run {
    let (sites, first_free) = (&active(subproblem, domain, values), domain.chosen().len());
    let (free, own) = (&sites[first_free..], multipliers.len() - subproblem.rows().each().len());
    let (of_points, of_rows) = multipliers.split_at_mut(own);
    let (mut sizes, mut reduced) = (vec![0.0; free.len()], vec![0.0; free.len()]);
    saddle.sizes(free, &mut sizes);
    let rows = rows(subproblem, (sites, first_free as u32), values.len(), &mut sizes);
    let rates: Vec<f64> = sizes.iter().map(|size| (size + TINY).recip()).collect();
    let (mut shares, mut ahead): (Vec<f64>, _) =
        (free.iter().map(|&site| values[site as usize]).collect(), vec![1.0; sites.len()]);
    for _ in 0..steps {
        incumbent.poll()?;
        saddle.charge(of_points, free, &mut reduced);
        for (row, price) in rows.iter().zip(&*of_rows) {
            row.terms.iter().for_each(|&(at, factor)| reduced[at as usize] += price * factor);
        }
        let moved = |at: usize, price: f64| shares[at] - rates[at] * (reduced[at] + price);
        *count_price = price_of_count(moved, &rates, need_and_room, *count_price);
        for (at, ahead) in ahead[first_free..].iter_mut().enumerate() {
            *ahead = moved(at, *count_price).clamp(0.0, 1.0);
        }
        for (share, ahead) in shares.iter_mut().zip(&mut ahead[first_free..]) {
            (*share, *ahead) = (*ahead, 2.0 * *ahead - *share);
        }
        saddle.step(of_points, sites, &ahead);
        for (row, price) in rows.iter().zip(&mut *of_rows) {
            let used: f64 =
                row.terms.iter().map(|&(at, factor)| factor * ahead[first_free + at as usize]).sum();
            *price = (*price + row.rate * (used - row.limit)).max(0.0);
        }
    }
    values.fill(0.0);
    domain.chosen().iter().for_each(|&site| values[site as usize] = 1.0);
    free.iter().zip(shares).for_each(|(&site, share)| values[site as usize] = share);
    Ok(())
}

/// The chosen sites, and then the free ones that a window works on: those that have a share, and the cheapest others.
/// Fewer sites make for cheaper and longer steps.
fn active(subproblem: &Subproblem, domain: &Domain, values: &[f64]) -> Vec<u32> {
    let is_in_a_ball =
        |site: &u32| domain.balls().last().is_some_and(|ball| ball.binary_search(site).is_ok());
    let free = subproblem.sites.iter().zip(&subproblem.reduced).skip(domain.chosen().len());
    let (mut sites, mut others): (Vec<_>, Vec<_>) =
        free.partition(|(site, _)| values[**site as usize] > 0.0 || is_in_a_ball(site));
    let spares = if sites.is_empty() { others.len() } else { sites.len() + LEAST_SPARES };
    if spares < others.len() {
        others.select_nth_unstable_by(spares, |a, b| a.1.total_cmp(b.1));
    }
    sites.extend(others.into_iter().take(spares));
    sites.sort_unstable_by_key(|site| site.0);
    domain.chosen().iter().chain(sites.into_iter().map(|site| site.0)).copied().collect()
}

/// Adds the rows' part to the `sizes` of the free sites. Steps of these lengths are stable.
fn rows(
    subproblem: &Subproblem,
    (sites, first_free): (&[u32], u32),
    site_count: usize,
    sizes: &mut [f64],
) -> Vec<Row> {
    let mut positions = vec![NONE; site_count];
    (0..).zip(sites).for_each(|(at, &site)| positions[site as usize] = at);
    let own = sizes.to_vec();
    let row = |(all, mut limit): (&[(u32, f64)], f64)| {
        let mut terms = Vec::new();
        for &(site, factor) in all.iter().filter(|term| positions[term.0 as usize] != NONE) {
            match positions[site as usize].checked_sub(first_free) {
                Some(at) => terms.push((at, factor)),
                None => limit -= factor,
            }
        }
        let length = terms.iter().map(|term| term.1.abs()).sum::<f64>() + TINY;
        let scale = ROW_SCALE * terms.iter().map(|term| own[term.0 as usize]).sum::<f64>() / length;
        terms.iter().for_each(|&(at, factor)| sizes[at as usize] += scale * factor.abs());
        Row { terms, limit, rate: scale / length }
    };
    subproblem.rows().each().map(row).collect()
}

/// The multiplier at which the `moved` shares, cut to 0 and 1, keep to the count. Newton's steps find it, and
/// bisection where they fail.
fn price_of_count(
    moved: impl Fn(usize, f64) -> f64,
    rates: &[f64],
    (need, room): (usize, usize),
    mut price: f64,
) -> f64 {
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    for _ in 0..MOST_COUNT_STEPS {
        let (mut count, mut slope, mut slowest) = (0.0, 0.0, f64::INFINITY);
        for (at, &rate) in rates.iter().enumerate() {
            let share = moved(at, price);
            count += share.clamp(0.0, 1.0);
            slope += if share > 0.0 && share < 1.0 { rate } else { 0.0 };
            slowest = if rate < slowest { rate } else { slowest };
        }
        let (least, most) = (if price > 0.0 { room } else { need }, if price < 0.0 { need } else { room });
        let excess = count - count.clamp(least as f64, most as f64);
        if excess.abs() < COUNT_TOLERANCE {
            break;
        }
        *(if excess > 0.0 { &mut low } else { &mut high }) = price;
        let next = price + excess / slope.max(slowest);
        let next = if low < next && next < high { next } else { f64::midpoint(low, high) };
        price = if !next.is_finite() || (need < room && next * price < 0.0) { 0.0 } else { next };
    }
    price
}
