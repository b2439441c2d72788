//! A grid, coloured by arrival time or by what the walls protect, and a Go board.

use super::style::{self, Style, colour};
use super::{Grid, Ground, Labels, Mark, Picture, Ramp};
use crate::report::drawing::{BoardDrawing, GridDrawing, Square, cell};
use crate::report::record::Row;
use crate::report::text::{counted, figure};

/// The longest sides on which cells are large enough for lines between them, and for a digit in each.
const MOST_RULED: f64 = 64.0;
const MOST_NUMBERED: f64 = 24.0;
const FIRST_DARK_SHADE: usize = 6;
const MOST_SOURCE_MARKS: usize = 200;

impl Grid {
    /// The squares that hold `symbol`.
    pub fn squares_of(&self, symbol: u8) -> impl Iterator<Item = Square> {
        (0..).zip(&self.cells).flat_map(move |(row, cells)| {
            (0..).zip(cells.bytes()).filter(move |found| found.1 == symbol).map(move |found| (row, found.0))
        })
    }

    fn has(&self, symbol: u8) -> bool {
        self.cells.iter().any(|cells| cells.as_bytes().contains(&symbol))
    }

    fn blank(&self, style: Style) -> Picture {
        let (columns, rows) = (self.cells.first().map_or(1, String::len) as f64, self.cells.len() as f64);
        let ground = vec![Ground::Path(style, format!("M0 0h{columns}v{rows}H0z"))];
        Picture { size: (columns, rows), ground, ..Picture::default() }
    }

    fn paint(&self, styles: &[(u8, Style)]) -> impl Iterator<Item = Ground> {
        let present = styles.iter().filter(|(symbol, _)| self.has(*symbol));
        present.map(|&(symbol, style)| Ground::Cells(style, symbol.into(), style.meaning.to_owned(), None))
    }
}

/// Lines a unit apart, which stay `inset` from the edges.
fn rule(picture: &mut Picture, style: Style, inset: f64) {
    let (wide, high) = (picture.size.0 - 2.0 * inset, picture.size.1 - 2.0 * inset);
    let across = format!("h{wide}m-{wide} 1").repeat((high + 1.0) as usize);
    let down = format!("v{high}m1-{high}").repeat((wide + 1.0) as usize);
    picture.add_path(style, format!("M{inset} {inset}{across}M{inset} {inset}{down}"));
}

fn name((row, column): Square) -> String {
    format!("r{}c{}", u64::from(row) + 1, u64::from(column) + 1)
}

pub fn floor(drawing: GridDrawing, row: &Row) -> Picture {
    let GridDrawing { rows, columns, scale, band, .. } = drawing;
    let grid = Grid { cells: drawing.cells, corner: (0, 0), scale: scale.max(1) };
    let mut picture = grid.blank(style::FLOOR);
    let longer = picture.size.0.max(picture.size.1);
    let bands = (0..cell::BANDS).rfind(|&at| grid.has(b'0' + at as u8)).map_or(0, |last| last + 1);
    let mut colours = Vec::new();
    for at in 0..bands {
        // A few bands are spread over the ramp, so that they differ.
        let shade = at * (cell::BANDS - 1) / (bands - 1).max(3);
        let (fill, from) = (colour::RAMP[shade], at.saturating_mul(band as usize));
        let steps = match band {
            ..=1 => counted(from, "step"),
            _ => format!("{from} to {} steps", from.saturating_add(band as usize - 1)),
        };
        let ink = if shade < FIRST_DARK_SHADE { colour::INK } else { colour::WHITE };
        let (digit, ink) =
            (char::from(b'0' + at as u8), (band == 1 && longer <= MOST_NUMBERED).then_some(ink));
        picture.ground.push(Ground::Cells(Style::block(fill), digit, steps + " from its site", ink));
        colours.push((fill, figure(from as f64, 1)));
    }
    picture.ramp =
        (bands > 0).then(|| Ramp { title: "steps from site".to_owned(), colours, exact: band == 1 });
    picture.ground.extend(grid.paint(&style::TERRAIN));
    if longer <= MOST_RULED {
        rule(&mut picture, style::FLOOR_LINES, 0.0);
    }

    let within = |(row, column): Square, right: f64, down: f64| {
        ((f64::from(column) + right) / f64::from(grid.scale), (f64::from(row) + down) / f64::from(grid.scale))
    };
    let centre = |square: Square| within(square, 0.5, 0.5);
    let mark = |&square: &Square| Mark::named(centre(square), name(square));
    picture.add_lines(style::CLOSEST, drawing.closest.map(|pair| pair.map(centre)));
    picture.add_marks(
        style::NEWLY_REACHED,
        Some(2.0),
        Labels::Never,
        drawing.newly_reached.iter().map(mark).collect(),
    );
    // In a corner, clear of the digit.
    let unused = drawing.candidates.iter().map(|&square| Mark::named(within(square, 0.8, 0.2), name(square)));
    picture.add_marks(style::UNUSED, Some(3.0), Labels::Never, unused.collect());
    // One cell of a large grid would be overlooked.
    let sources =
        grid.squares_of(cell::SOURCE).map(|(row, column)| (f64::from(column) + 0.5, f64::from(row) + 0.5));
    let sources: Vec<_> = sources.map(|spot| Mark::named(spot, "")).take(MOST_SOURCE_MARKS + 1).collect();
    if sources.len() <= MOST_SOURCE_MARKS {
        picture.add_marks(style::SOURCE, Some(7.0), Labels::Never, sources);
    }
    // A sample of the sites no longer lines up with the row's.
    let (chosen, is_sample) = (drawing.chosen.iter(), drawing.chosen.len() < row.sites.len());
    let site =
        |(at, square)| if is_sample { Some(mark(square)) } else { Mark::site(row, at, centre(*square)) };
    let [closed, rivals] = [drawing.closed, drawing.rivals]
        .map(|sites| sites.into_iter().map(|(square, name)| Mark::named(centre(square), name)).collect());
    picture.add_sites(row, chosen.enumerate().filter_map(site).collect(), closed, rivals);
    if scale > 1 {
        picture.notes.push(format!("{rows} × {columns} cells, drawn in blocks of {scale} × {scale}."));
    }
    if is_sample {
        picture.notes.push(format!("{} of the sites are shown.", figure(drawing.chosen.len() as f64, 1)));
    }
    Picture { grid: Some(grid), ..picture }
}

pub fn board(BoardDrawing { rows, columns, corner, cells, is_white, .. }: BoardDrawing) -> Picture {
    let grid = Grid { cells, corner, scale: 1 };
    let mut picture = grid.blank(style::WOOD);
    rule(&mut picture, style::WOOD_LINES, 0.5);
    picture.ground.extend(grid.paint(&style::stones(is_white)));
    if picture.size != (columns.into(), rows.into()) {
        let (from, shown) = (name(corner), grid.squares_of(cell::PLACED).count());
        picture.notes.push(format!(
            "A part of the {rows} × {columns} board from {from}, with {shown} of the new stones."
        ));
    }
    Picture { grid: Some(grid), ..picture }
}

/// As much of the board as is kept, at first with only its close-up in view.
pub fn movable_board(mut close: BoardDrawing) -> Picture {
    let Some(wider) = close.wider.take() else { return board(close) };
    let (down, across) =
        (close.corner.0.saturating_sub(wider.corner.0), close.corner.1.saturating_sub(wider.corner.1));
    let (near, whole) = (board(close).size, board(*wider));
    let centre = (f64::from(across) + near.0 / 2.0, f64::from(down) + near.1 / 2.0);
    Picture { start: Some((centre, (whole.size.0 / near.0).max(whole.size.1 / near.1))), ..whole }
}
