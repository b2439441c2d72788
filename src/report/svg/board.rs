//! A Go board with the new and the captured stones.

use super::canvas::{Canvas, Mark, Short, colour};
use super::grid::{Frame, WOOD, squares_of};
use crate::report::drawing::{GridDrawing, cell};

/// Whether stones would be large enough to see as stones.
pub fn fits(grid: &GridDrawing) -> bool {
    grid.scale == 1 && grid.rows.max(grid.columns) <= 60
}

pub fn draw(canvas: &mut Canvas, grid: &GridDrawing) {
    let frame = Frame::place(canvas, grid);
    frame.fill(canvas, WOOD, None);
    let (last_row, last_column) = (frame.rows as u32 - 1, frame.columns as u32 - 1);
    let (first, last) = (frame.centre((0, 0)), frame.centre((last_row, last_column)));
    let [left, top, right, bottom] = [first.0, first.1, last.0, last.1].map(Short);
    write!(canvas, r##"<path stroke="#7a5a22" stroke-width=".8" d=""##);
    (0..=last_row).for_each(|row| write!(canvas, "M{left} {}H{right}", Short(frame.centre((row, 0)).1)));
    (0..=last_column)
        .for_each(|column| write!(canvas, "M{} {top}V{bottom}", Short(frame.centre((0, column)).0)));
    write!(canvas, r#""/>"#);

    let radius = frame.side * 0.46;
    let mut lay = |mark: Mark, meaning: &str, radius: f64, squares: &mut dyn Iterator<Item = (u32, u32)>| {
        if squares.map(|square| canvas.mark(mark, frame.centre(square), radius)).count() > 0
            && !meaning.is_empty()
        {
            canvas.explain(mark, meaning);
        }
    };
    let white = Mark::Disc(colour::WHITE, colour::INK);
    lay(Mark::Ringed(colour::INK, colour::YELLOW), "new stone", radius, &mut grid.chosen.iter().copied());
    lay(white, "", radius, &mut squares_of(grid, cell::CAPTURED));
    lay(Mark::Cross(colour::VERMILION), "captured", radius * 0.65, &mut squares_of(grid, cell::CAPTURED));
    lay(Mark::Disc(colour::INK, colour::INK), "own stone", radius, &mut squares_of(grid, cell::OWN));
    lay(white, "enemy stone", radius, &mut squares_of(grid, cell::ENEMY));
    lay(Mark::Square(colour::GREY), "wall", frame.side / 2.0, &mut squares_of(grid, cell::WALL));
}
