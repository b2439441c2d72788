//! Where a board or a grid lies on the canvas.

use super::canvas::{Canvas, INNER, LETTER, MARGIN, WIDTH, colour};
use crate::report::drawing::Square;
use crate::report::text::round_step;

const LARGEST_SIDE: f64 = 48.0;

pub struct Frame {
    pub left: f64,
    pub top: f64,
    /// The side of a block.
    pub side: f64,
    /// In blocks.
    pub rows: usize,
    pub columns: usize,
    /// The cells along the side of a block.
    scale: f64,
}

impl Frame {
    /// Takes room for `blocks`, the first of which is at `corner`, and numbers rows and columns as ids do.
    pub fn place(canvas: &mut Canvas, blocks: &[String], corner: Square, scale: u32) -> Self {
        let (rows, columns) = (blocks.len().max(1), blocks.first().map_or(1, |row| row.len().max(1)));
        let scale = scale.max(1) as usize;
        let (last_row, last_column) = (corner.0 as usize + rows * scale, corner.1 as usize + columns * scale);
        let room_for = |number: usize| 6.0 + number.to_string().len() as f64 * LETTER;
        let gutter = room_for(last_row);
        let side = ((INNER - gutter - 4.0) / rows.max(columns) as f64).min(LARGEST_SIDE);
        let side = if side > 8.0 { side.floor() } else { side };
        let left = (MARGIN + gutter).max((WIDTH - side * columns as f64) / 2.0).round();
        let frame = Self { left, top: canvas.top + 14.0, side, rows, columns, scale: scale as f64 };
        canvas.top = frame.top + side * rows as f64 + 4.0;

        let every = round_step(room_for(last_row.max(last_column)) * frame.scale / side).max(1.0) as usize;
        let numbered = |skipped: u32, last: usize| {
            let numbers = ((skipped as usize + 1).next_multiple_of(every)..=last).step_by(every);
            numbers.map(move |number| ((number - 1 - skipped as usize) as u32, number.to_string()))
        };
        write!(canvas, r#"<g font-size="11" fill="{}" text-anchor="middle">"#, colour::GREY);
        for (column, number) in numbered(corner.1, last_column) {
            canvas.text((frame.centre((0, column)).0, frame.top - 5.0), "", &number);
        }
        for (row, number) in numbered(corner.0, last_row) {
            canvas.text((left - gutter / 2.0, frame.centre((row, 0)).1 + 4.0), "", &number);
        }
        write!(canvas, "</g>");
        frame
    }

    /// Of a cell, counted from the corner.
    pub fn centre(&self, square: Square) -> (f64, f64) {
        self.centre_at(square, self.side / self.scale)
    }

    pub fn centre_of_block(&self, block: Square) -> (f64, f64) {
        self.centre_at(block, self.side)
    }

    fn centre_at(&self, (row, column): Square, pitch: f64) -> (f64, f64) {
        (self.left + (f64::from(column) + 0.5) * pitch, self.top + (f64::from(row) + 0.5) * pitch)
    }

    pub fn fill(&self, canvas: &mut Canvas, colour: &str, outline: Option<&str>) {
        let size = (self.side * self.columns as f64, self.side * self.rows as f64);
        canvas.rectangle((self.left, self.top), size, colour, outline);
    }
}

/// The blocks that hold `symbol`.
pub fn squares_of(blocks: &[String], symbol: u8) -> impl Iterator<Item = Square> {
    (0..).zip(blocks).flat_map(move |(row, cells)| {
        (0..)
            .zip(cells.bytes())
            .filter(move |&(_, found)| found == symbol)
            .map(move |(column, _)| (row, column))
    })
}
