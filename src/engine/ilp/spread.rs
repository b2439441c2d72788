//! `spread` as a bisection over covering programs with no objective, which microlp solves far faster.

use std::collections::BTreeMap;

use super::assignment::Pairs;
use super::job::Job;
use super::program::{Program, Sense};
use crate::engine::{Halt, Run};
use crate::form::{Near, Reach, Scratch, Serving, Unserved};

pub fn solve(job: &Job, worst: &Serving) -> Run {
    let incumbent = job.incumbent;
    let mut hard_points: Vec<(usize, Vec<Near>)> = Vec::new();
    incumbent.raise_bound(0.0);
    while !incumbent.is_closed() {
        let (low, high) = (incumbent.bound(), incumbent.cost());
        let limit = if high.is_finite() { low + (high - low) / 2.0 } else { f64::MAX };
        let allowed = |point, distance| worst.point_cost.at(point, distance) <= limit;
        let is_for_all = worst.unserved() == Unserved::Forbidden;
        let possible = if worst.service.capacity.is_some() || !is_for_all {
            let mut program = Program::choosing(&job.form.rules, None, job.entries)?;
            let pairs =
                Pairs::add(&mut program, worst, |point, near| allowed(point, near.distance).then_some(0.0))?;
            hard_points.extend(
                (hard_points.len()..worst.service.point_count).map(|point| (point, sites_of(worst, point))),
            );

            // With shares, rounded rows may let in sites whose exact price is above the limit.
            loop {
                let Some(sites) = job.decide(program.clone(), Some(&pairs))? else { break false };
                if (!program.has_shares && (is_for_all || worst.service.capacity.is_some()))
                    || incumbent.cost() <= limit
                {
                    break true;
                }
                program.exclude_sites(&sites)?;
            }
        } else {
            cover_all(job, worst, limit, &mut hard_points)?
        };
        if !possible {
            // The answer stays no until some point of the program gains a site.
            let costs = hard_points.iter().flat_map(|(point, sites)| {
                sites
                    .iter()
                    .map(|near| worst.point_cost.at(*point, near.distance))
                    .filter(|&cost| cost > limit)
            });
            incumbent.raise_bound(costs.fold(f64::INFINITY, f64::min));
        }
    }
    Ok(())
}

fn sites_of(worst: &Serving, point: usize) -> Vec<Near> {
    Reach::of_points(&worst.service).of(point as u32).to_vec()
}

/// Whether some placement costs at most `limit`, to the last digit but one. Only the points that an answer missed enter the program.
fn cover_all(job: &Job, worst: &Serving, limit: f64, hard_points: &mut Vec<(usize, Vec<Near>)>) -> Run<bool> {
    let mut nearest = Vec::new();
    loop {
        let reaching = |(point, sites): &(usize, Vec<Near>)| -> Vec<u32> {
            sites
                .iter()
                .filter(|near| worst.point_cost.at(*point, near.distance) <= limit)
                .map(|near| near.row)
                .collect()
        };
        let rows: Vec<Vec<u32>> = hard_points.iter().map(reaching).collect();
        let rules = &job.form.rules;
        let useful =
            worst.assumptions().allow_free_padding(rules).then(|| undominated(&rows, &rules.forbidden));
        let mut program = Program::choosing(rules, useful, job.entries)?;
        for row in rows {
            program.add(program.site_terms(row, 1.0), Sense::AtLeast, 1.0)?;
        }
        let Some(sites) = job.decide(program, None)? else { return Ok(false) };
        worst.service.nearest(&sites, &mut Scratch::default(), &mut nearest);
        let mut worst_by_site = BTreeMap::new();
        for (point, near) in nearest.iter().enumerate() {
            let cost = worst.point_cost.at(point, near.distance);
            if cost > worst_by_site.get(&near.row).map_or(limit, |&(_, cost)| cost) {
                worst_by_site.insert(near.row, (point, cost));
            }
        }
        let known = hard_points.len();
        for &(point, _) in worst_by_site.values() {
            if hard_points.iter().all(|(other, _)| *other != point) {
                hard_points.push((point, sites_of(worst, point)));
            }
        }
        if hard_points.len() == known {
            // Any point still missed is covered in the program. A path summed from its other end can differ in
            // the last digit, and such a miss is within tolerance.
            return Ok(true);
        }
        if hard_points.len() * worst.service.site_count > job.entries.saturating_mul(16) {
            return Err(Halt::Declined("the covering programs are too large".to_owned()));
        }
    }
}

/// The allowed sites, less each whose rows another covers too; under plain rules the other can take its place.
fn undominated(rows: &[Vec<u32>], forbidden: &[u32]) -> Vec<u32> {
    let site_count = rows.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    let words = rows.len().div_ceil(64).max(1);
    let mut masks = vec![0_u64; site_count * words];
    for (row, sites) in rows.iter().enumerate() {
        sites.iter().for_each(|&site| masks[site as usize * words + row / 64] |= 1 << (row % 64));
    }
    let allowed = (0..).zip(masks.chunks(words)).filter(|(site, _)| forbidden.binary_search(site).is_err());
    let distinct: BTreeMap<&[u64], u32> = allowed.map(|(site, mask)| (mask, site)).collect();
    let mut kept: Vec<(&[u64], u32)> = Vec::new();
    // In descending order a set comes before all its subsets.
    for (mask, site) in distinct.into_iter().rev() {
        if !kept.iter().any(|(other, _)| mask.iter().zip(*other).all(|(mine, theirs)| mine & !theirs == 0)) {
            kept.push((mask, site));
        }
    }
    kept.into_iter().map(|(_, site)| site).collect()
}
