//! The engines' fast distances equal the checker's plain ones.

use std::sync::Arc;

use super::random::{Shape, problem};
use super::seeds;
use crate::check;
use crate::form::{Distances, Scratch};
use crate::model::number::same;
use crate::model::{Objective, Space};

#[test]
fn from_either_end_and_within_any_limit() {
    for seed in seeds(120) {
        let mut problem =
            problem(seed, Shape { size: 300, most_sites: 300, ..Shape::small(Objective::Median) });
        if let Space::Graph(graph) = &mut Arc::make_mut(&mut problem.instance).space {
            // Paths on both sides of what 16 bits hold.
            graph.edges.iter_mut().for_each(|edge| edge.2 *= [1.0, 2000.0, 11_000.0][seed as usize % 3]);
        }
        let (distances, mut scratch, mut found) =
            (Distances::new(&problem.instance), Scratch::default(), Vec::new());
        for site in (0..problem.instance.sites.len() as u32).step_by(23) {
            let plain = check::distances_from(&problem, site);
            for limit in [f64::INFINITY, plain[0] * 1.0000123] {
                distances.points_near(site, limit, &mut scratch, &mut found);
                let within =
                    plain.iter().filter(|distance| distance.is_finite() && **distance <= limit).count();
                assert_eq!(found.len(), within, "seed {seed}");
                assert!(
                    found.iter().all(|near| same(near.distance, plain[near.row as usize])),
                    "seed {seed}"
                );
            }
            distances.sites_near(1, f64::INFINITY, &mut scratch, &mut found);
            let back = found.iter().find(|near| near.row == site).map_or(f64::INFINITY, |near| near.distance);
            assert!(same(back, plain[1]), "seed {seed}");
        }
    }
}
