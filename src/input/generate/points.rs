//! Random points in a square, each a site and a demand point.

use std::fmt::Write;

use fastrand::Rng;

use super::{Recipe, Space};
use crate::model::{Aim, Objective};

/// The side of the square.
const EXTENT: u32 = 10_000;

pub(super) fn scatter(recipe: Recipe, keys: &mut String, random: &mut Rng) -> Space {
    let Recipe { objective, size, count, .. } = recipe;
    *keys += &recipe.reach(f64::from(EXTENT) / (std::f64::consts::PI * count as f64).sqrt(), 0.0);
    *keys += "points: {round: nearest}\n";
    let has_trips = objective == Objective::Refuel;
    let (mut sites, mut demand) = (Vec::new(), if has_trips { "trips:\n" } else { "demand:\n" }.to_owned());
    for point in 1..=size {
        let common = format!("  - {{id: p{point}, x: {}, y: {}", random.u32(..EXTENT), random.u32(..EXTENT));
        let weighs = Aim::plain(objective).counts_weights();
        let weight = if weighs { format!(", weight: {}", random.u32(1..=100)) } else { String::new() };
        sites.push(format!("{common}}}\n"));
        let row = match has_trips {
            true => format!(
                "{}, to_x: {}, to_y: {}",
                common.replace(" x:", " from_x:").replace(" y:", " from_y:"),
                random.u32(..EXTENT),
                random.u32(..EXTENT)
            ),
            false => common,
        };
        _ = writeln!(demand, "{row}{weight}}}");
    }
    if objective.competes() {
        *keys += "rivals:\n";
        for rival in 1..=count {
            let (x, y) = (random.u32(..EXTENT), random.u32(..EXTENT));
            _ = writeln!(keys, "  - {{id: r{rival}, x: {x}, y: {y}}}");
        }
    }
    Space::Points(sites, if objective.serves_demand() { demand } else { String::new() })
}
