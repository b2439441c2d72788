//! A Go board. Of a large one only the part where most happens is kept, since a sample of stones shows nothing.

use std::ops::Range;

use super::grid::terrain;
use super::solved::{self, Solved, sample};
use crate::check::Effect;
use crate::model::Grid;
use crate::report::drawing::{BoardDrawing, Square, cell};

const MOST_A_SIDE: usize = 40;
const CLOSE_UP: usize = 25;
/// What the page keeps, where the board can be moved.
const WIDEST: usize = 160;
const MOST_CENTRES_TRIED: usize = 16;

/// The lines to show of `count`, around `centre`.
fn window(count: usize, centre: u32, most: usize) -> Range<u32> {
    let length = if count <= MOST_A_SIDE { count } else { count.min(most) };
    let start = (centre as usize).saturating_sub(length / 2).min(count - length) as u32;
    start..start + length as u32
}

pub fn draw(solved: &Solved, grid: &Grid) -> BoardDrawing {
    let square = |location: u32| solved::square(grid, location);
    let captured = if let Some(Effect::Captured(stones)) = solved.effect { &stones[..] } else { &[] };
    let around =
        |(row, column): Square| (window(grid.rows, row, CLOSE_UP), window(grid.columns, column, CLOSE_UP));
    let within = |(rows, columns): &(Range<u32>, Range<u32>), location: u32| {
        let (row, column) = square(location);
        (rows.contains(&row) && columns.contains(&column)).then(|| (row - rows.start, column - columns.start))
    };
    let views = sample(solved.chosen.len(), MOST_CENTRES_TRIED)
        .map(|at| around(square(solved.site_location(solved.chosen[at]))));
    let captures_in = |view: &_| captured.iter().filter_map(|&stone| within(view, stone)).count();
    let view = views.max_by_key(captures_in).unwrap_or_else(|| around((0, 0)));

    let part = |view: &(Range<u32>, Range<u32>), wider| {
        let line = |row: u32| {
            let cells = &grid.cells[row as usize * grid.columns..];
            view.1.clone().map(|column| terrain(cells[column as usize])).collect()
        };
        let mut points: Vec<Vec<u8>> = view.0.clone().map(line).collect();
        let taken = captured.iter().map(|&stone| (stone, cell::CAPTURED));
        for (location, symbol) in taken.chain(solved.chosen_locations().map(|stone| (stone, cell::PLACED))) {
            if let Some((row, column)) = within(view, location) {
                points[row as usize][column as usize] = symbol;
            }
        }
        let (rows, columns, corner) = (grid.rows as u32, grid.columns as u32, (view.0.start, view.1.start));
        BoardDrawing {
            rows,
            columns,
            corner,
            cells: solved::as_text(points),
            is_white: grid.plays_white,
            wider,
        }
    };
    let middle = |lines: &Range<u32>| lines.start.midpoint(lines.end);
    let wider = (window(grid.rows, middle(&view.0), WIDEST), window(grid.columns, middle(&view.1), WIDEST));
    part(&view, (wider != view).then(|| Box::new(part(&wider, None))))
}
