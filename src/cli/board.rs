//! A small grid in characters, with the placement on it.

use std::io::{self, Write};

use console::Style;

use crate::report::drawing::{GridDrawing, cell};

const MOST_A_SIDE: u32 = 40;
const CHOSEN: u8 = b'@';

/// Prints nothing for a grid too large for a terminal.
pub fn print(grid: &GridDrawing, out: &mut dyn Write) -> io::Result<()> {
    if grid.rows.max(grid.columns) > MOST_A_SIDE {
        return Ok(());
    }
    let steps = match grid.band {
        1 => "steps from a site".to_owned(),
        band => format!("steps from a site, in {band}s"),
    };
    let legend = [
        (CHOSEN, "@", if grid.go_board { "new stone" } else { "placed" }, Style::new().red().bold()),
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
    for (row, cells) in (0..).zip(&grid.cells) {
        write!(out, " ")?;
        for (column, symbol) in (0..).zip(cells.bytes()) {
            let symbol = if grid.chosen.contains(&(row, column)) { CHOSEN } else { symbol };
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
