//! `unreachable: skip`: leaving out the demand that no site could serve.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::context::Context;
use crate::form::{Distances, Scratch};
use crate::model::number::{TOLERANCE, at_most};
use crate::model::{Instance, Problem, Skipped};

/// A copy of an instance, or the distances on it, for each location: roughly.
pub const BYTES_PER_LOCATION: usize = 100;

/// Gives each setting of a sweep the demand within its own radius. Their instances differ only in weights and loads.
pub fn skip(context: &mut Context, problems: &mut [Problem]) -> Option<()> {
    let (first, label) = (Arc::clone(&problems.first()?.instance), context.label.clone());
    context.need(&label, first.space.location_count(), BYTES_PER_LOCATION)?;
    let radii = problems.iter().map(|problem| problem.radius.unwrap_or(f64::INFINITY));
    let radii = [radii.clone().fold(f64::MAX, f64::min), radii.fold(0.0, f64::max)];
    // By the space and the closed sites.
    let mut known = HashMap::new();
    let mut kept_in = |problem: &Problem, space: Option<&Arc<Instance>>, closed: &[u32]| {
        let find = || match space {
            Some(space) => nearest_in_reach(space, closed, radii),
            None => nearest_in_reach(&first, closed, radii),
        };
        let nearest = known.entry((space.map(Arc::as_ptr), closed.to_vec())).or_insert_with(find);
        let radius = problem.radius.unwrap_or(f64::INFINITY);
        let is_kept = |&point: &usize| nearest[point].is_finite() && at_most(nearest[point], radius);
        Some((0..nearest.len()).filter(is_kept).collect::<Vec<usize>>())
            .filter(|kept| kept.len() < nearest.len())
    };
    // A larger radius keeps all that a smaller one does, so the count tells which points are kept.
    let mut by_count = HashMap::new();
    for problem in problems {
        problem.skips = true;
        if problem.futures.is_some() {
            *problem = problem.with_futures(|futures| {
                for scenario in &mut futures.scenarios {
                    scenario.kept =
                        kept_in(problem, scenario.space.as_ref(), &scenario.closed).map(Arc::from);
                }
            });
            continue;
        }
        let (whole, Some(kept)) = (Arc::clone(&problem.instance), kept_in(problem, None, &[])) else {
            continue;
        };
        problem.skipped = Some(Skipped::of(&whole.demand, &kept));
        let alike = match by_count.entry((kept.len(), problem.setting.weight.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(fresh) => {
                context.need(&label, whole.space.location_count(), BYTES_PER_LOCATION)?;
                fresh.insert(problem.keeping(kept))
            }
        };
        (problem.instance, problem.whole) = (Arc::clone(&alike.instance), alike.whole.clone());
    }
    Some(())
}

/// For each demand point, the distance of the nearest site that the tables' own radii let serve it.
/// It is exact only between the least and the greatest of the problems' radii.
fn nearest_in_reach(instance: &Instance, closed: &[u32], [least, most]: [f64; 2]) -> Vec<f64> {
    let (distances, mut scratch, mut found) = (Distances::new(instance), Scratch::default(), Vec::new());
    let radius = |site: u32| instance.sites.radius.get(site as usize);
    let (limited, unlimited): (Vec<u32>, Vec<u32>) = (0..instance.sites.len() as u32)
        .filter(|site| closed.binary_search(site).is_err())
        .partition(|&site| radius(site).is_finite());
    let enough = instance.demand.radius.values().iter().copied().fold(least, f64::min);
    distances.near_enough(&unlimited, [enough, most * (1.0 + TOLERANCE)], &mut scratch, &mut found);
    let mut nearest: Vec<f64> = found.iter().map(|near| near.distance).collect();
    for site in limited {
        // The search compares plainly, so it goes a little past all that `at_most` forgives.
        distances.points_near(site, radius(site) * (1.0 + 2.0 * TOLERANCE), &mut scratch, &mut found);
        for near in found.iter().filter(|near| at_most(near.distance, radius(site))) {
            nearest[near.row as usize] = nearest[near.row as usize].min(near.distance);
        }
    }
    for (point, distance) in nearest.iter_mut().enumerate() {
        if !at_most(*distance, instance.demand.radius.get(point)) {
            *distance = f64::INFINITY;
        }
    }
    nearest
}
