//! The two objectives in which a placement changes the space: `capture` and `contain`.

use super::Effect;
use super::travel::{Travel, grid_steps};
use crate::model::{Instance, Roles, Space};

fn built_on(instance: &Instance, sites: &[u32]) -> Vec<bool> {
    let mut built = vec![false; instance.space.location_count()];
    for &site in sites {
        built[instance.sites.locations[site as usize] as usize] = true;
    }
    built
}

/// Lands the stones, then takes each enemy group that no empty point touches.
pub fn capture(instance: &Instance, sites: &[u32]) -> (Option<f64>, Effect) {
    let Space::Grid(grid) = &instance.space else { return (None, Effect::Captured(Vec::new())) };
    let played = built_on(instance, sites);
    let mut seen = vec![false; grid.cells.len()];
    let (mut captured, mut group) = (Vec::new(), Vec::new());
    for first in 0..grid.cells.len() {
        if seen[first] || !grid.cells[first].has(Roles::ENEMY) {
            continue;
        }
        seen[first] = true;
        group.clear();
        group.push(first as u32);
        let (mut breathes, mut visited) = (false, 0);
        while let Some(&stone) = group.get(visited) {
            visited += 1;
            grid_steps(grid, false, stone, |next| {
                let (roles, cell) = (grid.cells[next as usize], next as usize);
                breathes |= roles.is_empty_point() & !played[cell];
                if roles.has(Roles::ENEMY) & !seen[cell] {
                    seen[cell] = true;
                    group.push(next);
                }
            });
        }
        if !breathes {
            captured.extend(&group);
        }
    }
    (Some(captured.len() as f64), Effect::Captured(captured))
}

/// Builds the walls, floods from the sources, and weighs what is neither flooded nor built on.
pub fn contain(instance: &Instance, sites: &[u32], travel: &Travel) -> (Option<f64>, Effect) {
    let walled = built_on(instance, sites);
    let mut flooded = vec![false; walled.len()];
    let mut pending = instance.sources.clone();
    while let Some(location) = pending.pop() {
        if !flooded[location as usize] && !walled[location as usize] {
            flooded[location as usize] = true;
            travel.steps(location, |next, _| pending.push(next));
        }
    }
    let safe = |location: u32| !flooded[location as usize] && !walled[location as usize];
    let points = instance.demand.locations.iter().enumerate();
    let weight =
        points.filter(|&(_, &location)| safe(location)).map(|(point, _)| instance.demand.weight.get(point));
    (Some(weight.sum::<f64>() + 0.0), Effect::Flooded(flooded))
}
