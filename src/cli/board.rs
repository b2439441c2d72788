//! A small grid in characters, with the placement on it.

use std::io::{self, Write};

use console::Style;

use crate::report::drawing::{Drawing, cell};

const MOST_A_SIDE: u32 = 40;

/// Prints nothing unless the drawing is of a grid that fits a terminal.
pub fn print(drawing: &Drawing, out: &mut dyn Write) -> io::Result<()> {
    let (longer_side, lines, chosen, band) = match drawing {
        Drawing::Board(board) => (board.rows.max(board.columns), &board.cells, &[][..], 1),
        Drawing::Grid(grid) => (grid.rows.max(grid.columns), &grid.cells, &grid.chosen[..], grid.band),
        _ => return Ok(()),
    };
    if longer_side > MOST_A_SIDE {
        return Ok(());
    }
    let steps = match band {
        1 => "steps from a site".to_owned(),
        _ => format!("steps from a site, in {band}s"),
    };
    let legend = [
        (cell::PLACED, "@", "placed", Style::new().red().bold()),
        (cell::CAPTURED, "c", "captured", Style::new().yellow().bold()),
        (cell::OWN, "X", "own", Style::new().bold()),
        (cell::ENEMY, "O", "enemy", Style::new()),
        (cell::SOURCE, "V", "source", Style::new().blue().bold()),
        (cell::FLOODED, "~", "flooded", Style::new().blue()),
        (cell::PROTECTED, "+", "protected", Style::new().green()),
        (cell::LEFT_OUT, "!", "left out", Style::new().yellow().bold()),
        (b'0', "0-9", steps.as_str(), Style::new().cyan()),
        (cell::WALL, "#", "wall", Style::new().dim()),
    ];
    let mut used = legend.each_ref().map(|_| false);
    for (row, cells) in (0..).zip(lines) {
        write!(out, " ")?;
        for (column, symbol) in (0..).zip(cells.bytes()) {
            let symbol = if chosen.contains(&(row, column)) { cell::PLACED } else { symbol };
            let kind = if symbol.is_ascii_digit() { b'0' } else { symbol };
            match legend.iter().position(|entry| entry.0 == kind) {
                Some(at) => {
                    used[at] = true;
                    write!(out, " {}", legend[at].3.apply_to(char::from(symbol)))?;
                }
                None => write!(out, " .")?,
            }
        }
        writeln!(out)?;
    }
    writeln!(out)?;
    for ((_, symbol, meaning, style), _) in legend.iter().zip(used).filter(|(_, used)| *used) {
        write!(out, "  {} {meaning}", style.apply_to(symbol))?;
    }
    writeln!(out, "\n")
}
