//! A Go board with the new and the captured stones.

use super::canvas::{Canvas, Mark, Short, colour};
use super::frame::{Frame, squares_of};
use crate::report::drawing::{BoardDrawing, cell};

const WOOD: &str = "#e3bf7c";
const WHITE_STONE: Mark = Mark::Disc(colour::WHITE, colour::INK);

/// A symbol, its mark, the mark's radius as a share of the space between lines, and its meaning.
const LAYERS: [(u8, Mark, f64, Option<&str>); 6] = [
    (cell::PLACED, Mark::Ringed(colour::INK, colour::YELLOW), 0.46, Some("new stone")),
    (cell::CAPTURED, WHITE_STONE, 0.46, None),
    (cell::CAPTURED, Mark::Cross(colour::VERMILION), 0.3, Some("captured")),
    (cell::OWN, Mark::Disc(colour::INK, colour::INK), 0.46, Some("own stone")),
    (cell::ENEMY, WHITE_STONE, 0.46, Some("enemy stone")),
    (cell::WALL, Mark::Square(colour::GREY), 0.5, Some("wall")),
];

pub fn draw(canvas: &mut Canvas, board: &BoardDrawing) {
    let frame = Frame::place(canvas, &board.cells, board.corner, 1);
    frame.fill(canvas, WOOD, None);
    let (last_row, last_column) = (frame.rows as u32 - 1, frame.columns as u32 - 1);
    let (first, last) = (frame.centre((0, 0)), frame.centre((last_row, last_column)));
    let [left, top, right, bottom] = [first.0, first.1, last.0, last.1].map(Short);
    write!(canvas, r##"<path stroke="#7a5a22" stroke-width=".8" d=""##);
    (0..=last_row).for_each(|row| write!(canvas, "M{left} {}H{right}", Short(frame.centre((row, 0)).1)));
    (0..=last_column)
        .for_each(|column| write!(canvas, "M{} {top}V{bottom}", Short(frame.centre((0, column)).0)));
    write!(canvas, r#""/>"#);

    for (symbol, mark, radius, meaning) in LAYERS {
        let centres: Vec<_> = squares_of(&board.cells, symbol).map(|square| frame.centre(square)).collect();
        centres.iter().for_each(|&centre| canvas.mark(mark, centre, radius * frame.side));
        if let Some(meaning) = meaning.filter(|_| !centres.is_empty()) {
            canvas.explain(mark, meaning);
        }
    }
    if (frame.rows, frame.columns) != (board.rows as usize, board.columns as usize) {
        let shown = squares_of(&board.cells, cell::PLACED).count();
        canvas.note(format!(
            "A part of the {} × {} board, with {shown} of the new stones.",
            board.rows, board.columns
        ));
    }
}
