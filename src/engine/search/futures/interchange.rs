//! Local search on the largest of several sums, by the costs in the table.

use super::minimax::{Part, Shared};
use crate::engine::search::median::table::Table;
use crate::engine::search::swap::Costs;
use crate::engine::search::tolerance::LEAST_GAIN;
use crate::engine::search::turns::Turns;
use crate::engine::{Incumbent, Run};
use crate::form::{Response, Rivalry, Rules, Yield};

/// What the points have of some sites: their least cost, their count, or their pull over that of the rivals.
struct State<'a> {
    shared: &'a Shared<'a>,
    table: &'a Table,
    present: Vec<f64>,
    paid: Vec<f64>,
    totals: Vec<f64>,
}

impl<'a> State<'a> {
    fn new(shared: &'a Shared, table: &'a Table, sites: &[u32]) -> Self {
        let mut state =
            Self { shared, table, present: table.caps.clone(), paid: table.caps.clone(), totals: Vec::new() };
        for &site in sites {
            table.each_cheaper(site, &table.caps, |point, cost| {
                (state.present[point], state.paid[point]) = state.joined(point, cost)
            });
        }
        state.totals =
            shared
                .linear
                .totals(&state.paid, sites.iter().map(|&site| table.site_cost(site)).sum(), |_| true);
        state
    }

    /// What `point` has and pays with one more site, for which alone it would pay `cost`.
    #[inline]
    fn joined(&self, point: usize, cost: f64) -> (f64, f64) {
        let (present, weight) = (self.present[point], self.shared.weights[point]);
        match self.shared.sums.stacked.response {
            Response::Cheapest => (present.min(cost), present.min(cost)),
            Response::Count(times) => (present + 1.0, if present + 1.0 >= times as f64 { cost } else { 0.0 }),
            Response::Route(_) => unreachable!("routes have a search of their own"),
            Response::Share(Rivalry { curve: curve @ Yield::Busy(_), .. }) => {
                (present + 1.0, -weight * curve.share(present + 1.0, 0.0))
            }
            Response::Share(_) => {
                let pull = present - cost / (weight + cost);
                (pull, -weight / (1.0 + 1.0 / pull))
            }
        }
    }

    fn cost(&self) -> f64 {
        self.totals.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    }

    /// The cost with one more `site`, or anything of at least `enough`.
    fn with(&self, site: u32, enough: f64, changes: &mut Vec<(usize, f64)>) -> f64 {
        let is_cheapest = matches!(self.shared.sums.stacked.response, Response::Cheapest);
        changes.clear();
        self.table.each_cheaper(
            site,
            if is_cheapest { &self.present } else { &self.table.caps },
            |point, cost| {
                changes.push((point, self.joined(point, cost).1 - self.paid[point]));
            },
        );
        let mut largest = f64::NEG_INFINITY;
        for parts in self.shared.linear.parts.chunk_by(|a, b| a.sum == b.sum) {
            let change = |Part { start, ratios, .. }: &Part| {
                changes
                    .iter()
                    .map(|(point, change)| {
                        ratios.get(point.wrapping_sub(*start)).map_or(0.0, |ratio| ratio * change)
                    })
                    .sum::<f64>()
            };
            largest = largest.max(
                self.totals[parts[0].sum]
                    + self.table.site_cost(site)
                    + parts.iter().map(change).sum::<f64>(),
            );
            if largest >= enough {
                break;
            }
        }
        if self.shared.linear.parts.is_empty() { self.cost() + self.table.site_cost(site) } else { largest }
    }
}

/// Moves each of ascending `sites` in turn to the best of `spares` that the rules allow, or drops it, or adds a spare,
/// until no move helps. Returns the sites and their cost.
pub fn interchange(
    shared: &Shared,
    table: &Table,
    rules: &Rules,
    (sites, spares): (&[u32], &[u32]),
    incumbent: &Incumbent,
) -> Run<(Vec<u32>, f64)> {
    let (mut sites, mut cost) = (sites.to_vec(), State::new(shared, table, sites).cost());
    let least_gain =
        LEAST_GAIN * (cost.abs() + shared.sums.offsets.iter().map(|offset| offset.abs()).sum::<f64>());
    let (mut turns, mut changes) = (Turns::default(), Vec::new());
    while !spares.is_empty()
        && let Some((_, others)) = turns.next(&sites, rules, incumbent)?
    {
        let state = State::new(shared, table, &others);
        if state.cost() < cost - least_gain && rules.allow(&others) {
            (sites, cost) = (others.clone(), state.cost());
            turns.note_move();
        }
        for &spare in spares {
            let Err(at) = others.binary_search(&spare) else { continue };
            let own = state.with(spare, cost, &mut changes);
            if own < cost - least_gain {
                let moved = [&others[..at], &[spare], &others[at..]].concat();
                if rules.allow(&moved) {
                    (sites, cost) = (moved, own);
                    turns.note_move();
                }
            }
        }
    }
    Ok((sites, cost))
}
