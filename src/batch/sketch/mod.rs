//! Reduces a solved problem to the little that its picture needs.

mod bars;
mod board;
mod grid;
mod image;
mod map;
mod solved;
mod streets;

pub use solved::Solved;

use crate::model::{Objective, Space};
use crate::report::detail::Detail;
use crate::report::drawing::Drawing;

/// `None` when there are neither coordinates nor a placement to show.
pub fn draw(solved: &Solved, detail: &Detail) -> Option<Drawing> {
    match &solved.problem.instance.space {
        Space::Grid(grid) => Some(match solved.problem.objective() {
            Objective::Capture => Drawing::Board(board::draw(solved, grid)),
            _ => Drawing::Grid(grid::draw(solved, grid)),
        }),
        _ => map::draw(solved)
            .map(Box::new)
            .map(Drawing::Map)
            .or_else(|| bars::draw(solved, detail).map(Drawing::Bars)),
    }
}
