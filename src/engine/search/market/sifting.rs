//! A placement and a bound for a market whose table of pulls would take long to build, or not fit.
//!
//! A sample of the points gives a placement, and a share for each site. The tangents at those shares hold for every
//! point, so one search from each site, of which nothing is kept, gives a true bound and rules sites out.

use super::{Market, Pull, Tangent, Tangents};
use crate::engine::search::domain::Domain;
use crate::engine::search::lagrange::{self, Ascent, Relaxation, Schedule};
use crate::engine::search::threads;
use crate::engine::search::tolerance::ROUNDING;
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::{Near, Reach, Rivalry, Rules, Scratch, Serving, Table};

/// So many sites tell how many pairs there are.
const SITES_COUNTED: usize = 8;
/// A sample has this share of the pairs at which sifting starts.
const SAMPLE_SHARE: usize = 8;
/// Sites of a smaller share are left out of the tangents.
const LEAST_SHARE: f64 = 0.02;

/// `root` less the sites that are ruled out; `None` if nothing betters the incumbent.
pub fn sift(
    serving: &Serving,
    rivalry: &Rivalry,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Option<Domain>> {
    let (service, most) = (&serving.service, limits.tuning.pairs_for_a_sample);
    let (mut reach, step) = (Reach::of_sites(service), service.site_count.div_ceil(SITES_COUNTED).max(1));
    let counted = (0..service.site_count as u32).step_by(step).take_while(|_| service.most_pairs() > most);
    let pairs = counted.map(|site| reach.of(site).len()).sum::<usize>() * step;
    if pairs <= most {
        return Ok(Some(root.clone()));
    }
    let sample = &sample(serving, rivalry, (pairs * SAMPLE_SHARE).div_ceil(most.max(1)), incumbent)?;
    let (mut tangents, own) = (Tangents::new(sample, rules), incumbent.child(false, f64::INFINITY));
    let (rows, mut multipliers, scales) =
        lagrange::dualize(&tangents, rules, root, incumbent, limits.tuning)?;
    let mut ascent = Ascent::new(rules, &rows, &scales, &own, 0.0, limits.tuning).without_fixing();
    incumbent.sites().into_iter().try_for_each(|sites| tangents.offer(&[], &sites, &[], &own))?;
    tangents.enter(&mut root.clone(), &mut ());
    ascent.restart(Schedule::ROOT);
    let mut is_finished = false;
    while !is_finished {
        is_finished = ascent.climb(&mut tangents, &mut root.clone(), &mut multipliers)?.is_none()
            || ascent.is_finished();
        let (ranked, wanted) = ascent.ranked(root);
        if let Some(sites) = root.completed(rules, &ranked, wanted).filter(|_| limits.tuning.heuristics) {
            tangents.offer(&[], &sites, &ranked[..ranked.len().min(4 * wanted + 30)], &own)?;
        }
    }
    own.sites()
        .inspect(|sites| _ = incumbent.offer_sites(serving.cost(sites, &mut Scratch::default()), sites));
    let shares: Vec<(u32, f64)> = root.open().map(|site| (site, ascent.values()[site as usize])).collect();
    let (intercepts, mut reduced) = price(serving, rivalry, &shares, incumbent, limits)?;
    let (constant, mut domain) = (-intercepts * (1.0 + ROUNDING * (rules.at_most + 1) as f64), root.clone());
    let mut ascent = Ascent::new(rules, &rows, &scales, incumbent, 0.0, limits.tuning);
    let bound =
        ascent.price(&tangents, &mut domain, (constant, &mut reduced), &multipliers[sample.weight.len()..]);
    Ok(bound.inspect(|&bound| incumbent.raise_bound(bound)).map(|_| domain))
}

/// One point of each run of `stride` neighbours, drawn by weight, with the weight of them all.
fn sample(serving: &Serving, rivalry: &Rivalry, stride: usize, incumbent: &Incumbent) -> Run<Market> {
    let (service, mut random) = (&serving.service, fastrand::Rng::with_seed(7));
    let mut market = Market {
        curve: rivalry.curve,
        weight: Vec::new(),
        rivals: Vec::new(),
        pulls: vec![Vec::new(); service.site_count],
    };
    let (mut reach, weight) = (Reach::of_points(service), |point: &u32| service.weight.get(*point as usize));
    for (number, run) in (0..).zip(service.locality_order(Table::Demand).chunks(stride)) {
        incumbent.clock.poll()?;
        let total: f64 = run.iter().map(weight).sum();
        let mut left = random.f64() * total;
        let is_drawn = |point: &&u32| {
            left -= weight(point);
            left <= 0.0
        };
        let point = *run.iter().find(is_drawn).unwrap_or(&run[0]);
        market.weight.push(total);
        market.rivals.push(rivalry.rivals[point as usize]);
        for &Near { row: site, distance } in reach.of(point) {
            market.pulls[site as usize]
                .extend(Some((number, rivalry.pull(site, distance))).filter(|pull| pull.1 > 0.0));
        }
    }
    Ok(market)
}

/// The sum of the intercepts of the tangents at the pull of the sites' `shares`, and by site its reduced cost.
fn price(
    serving: &Serving,
    rivalry: &Rivalry,
    shares: &[(u32, f64)],
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<(f64, Vec<f64>)> {
    let (service, rivals) = (&serving.service, &rivalry.rivals);
    let (mut reach, mut pulls) = (Reach::of_sites(service), vec![0.0; service.point_count]);
    for &(site, share) in shares.iter().filter(|site| site.1 >= LEAST_SHARE) {
        incumbent.clock.poll()?;
        reach
            .of(site)
            .iter()
            .for_each(|near| pulls[near.row as usize] += share * rivalry.pull(site, near.distance));
    }
    let tangent = |(point, ours): (usize, f64)| {
        (Tangent::touching(rivalry.curve, (ours, rivals[point]), service.weight.get(point)), rivals[point])
    };
    let tangents: Vec<(Tangent, f64)> = pulls.into_iter().enumerate().map(tangent).collect();
    let of_share = |first: usize| {
        let mut reach = Reach::of_sites(service);
        let of_site = |&(site, _): &(u32, f64)| {
            incumbent.clock.poll()?;
            let adds = |near: &Near| {
                let pull = Some(rivalry.pull(site, near.distance)).filter(|&pull| pull > 0.0)?;
                let (tangent, theirs) = &tangents[near.row as usize];
                Some(tangent.adds(&Pull::new(rivalry.curve, near.row, pull, *theirs)))
            };
            let points = reach.of(site);
            // Each addition may round the sum by a last digit.
            Ok((
                site,
                -points.iter().filter_map(adds).sum::<f64>() * (1.0 + f64::EPSILON * points.len() as f64),
            ))
        };
        shares.iter().skip(first).step_by(limits.threads).map(of_site).collect::<Result<Vec<_>, Halt>>()
    };
    let mut reduced = vec![0.0; service.site_count];
    for share in threads::each(limits.threads, of_share) {
        share?.into_iter().for_each(|(site, cost)| reduced[site as usize] = cost);
    }
    let intercepts: f64 = tangents.iter().map(|tangent| tangent.0.intercept).sum();
    Ok((intercepts * (1.0 + f64::EPSILON * tangents.len() as f64), reduced))
}
