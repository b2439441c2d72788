//! Rows of symbols to cells.

use super::legend::{Legend, Symbol};
use crate::input::context::Context;
use crate::input::description::GridRows;
use crate::input::error::{counted, quote};
use crate::input::limits;
use crate::model::{Grid, Roles};

/// The rows that the problem itself holds, refusing those that YAML has spoilt.
pub fn written(context: &mut Context, written: &GridRows, legend: &Legend) -> Option<Grid> {
    let (label, errors_before) = (context.label.clone(), context.error_count());
    // What follows a `#` is more cells, and no remark in words, if its first word is all symbols.
    let is_cells = |remark: &str| {
        let first_word = remark.split_whitespace().next().unwrap_or_default();
        first_word.chars().all(|symbol| symbol == '#' || legend.get(symbol) != Symbol::Unknown)
    };
    for (index, (line, row)) in written.rows.iter().enumerate().filter(|_| written.are_listed) {
        let cause = match written.remarks.binary_search_by_key(&index, |remark| remark.0) {
            Ok(at) if is_cells(&written.remarks[at].1) => {
                "is cut short at `#`, which starts a comment in YAML; put quotes around it, or use a `|` block"
            }
            _ if row.trim().is_empty() => "is empty; put quotes around a row that starts with `#`",
            _ => continue,
        };
        context.error(*line, format!("row {} {cause}", index + 1));
    }
    if context.error_count() > errors_before {
        return None;
    }
    let grid = parse(context, &label, written.rows.iter().map(|(line, row)| (*line, row.as_str())), legend)?;
    let is_a_row = |comment: &str| {
        let text = comment.split(',').next().unwrap_or_default();
        let mut cells = text.chars().map(|symbol| legend.get(symbol)).filter(|symbol| *symbol != Symbol::Gap);
        cells.clone().count() == grid.columns && cells.all(|symbol| symbol != Symbol::Unknown)
    };
    if let Some(&(line, _)) = written.comments.iter().find(|comment| is_a_row(&comment.1)) {
        let cause =
            "a row is lost at `#`, which starts a comment in YAML; put quotes around it, or use a `|` block";
        context.error(line, cause);
    }
    Some(grid)
}

/// Turns numbered lines of symbols into cells. Lines with no cells are passed over.
pub fn parse<'t>(
    context: &mut Context,
    file: &str,
    lines: impl Iterator<Item = (usize, &'t str)>,
    legend: &Legend,
) -> Option<Grid> {
    let mut grid = Grid { rows: 0, columns: 0, cells: Vec::new(), diagonal: false, plays_white: false };
    let (mut strangers, mut ragged, mut first_blanks) = (Vec::new(), false, Vec::new());
    for (line, text) in lines {
        if text.len() > limits::GRID_ROW_BYTES {
            return context.refuse_in(
                file,
                line,
                format!("the row is longer than the limit of {} MiB", limits::GRID_ROW_BYTES >> 20),
            );
        }
        let start = grid.cells.len();
        let unread = if legend.read_dense_row(text, &mut grid.cells) { "" } else { text };
        for symbol in unread.chars() {
            match legend.get(symbol) {
                Symbol::Cell(roles) => grid.cells.push(roles),
                Symbol::Gap => {}
                Symbol::Unknown => {
                    grid.cells.push(Roles::OPEN);
                    if strangers.len() < limits::ERRORS_SHOWN && !strangers.contains(&symbol) {
                        strangers.push(symbol);
                        let place = format!("row {}, column {}", grid.rows + 1, grid.cells.len() - start);
                        let remedy = format!("use one of {}, or add it to `legend`", legend.symbols());
                        context.error_in(
                            file,
                            line,
                            format!("unknown symbol {} in {place}; {remedy}", quote(&symbol.to_string())),
                        );
                    }
                }
            }
        }
        if grid.cells.len() > limits::GRID_CELLS {
            return context.refuse_in(
                file,
                line,
                format!("the grid has more cells than the limit of {}", limits::GRID_CELLS),
            );
        }
        let width = grid.cells.len() - start;
        let blanks = blank_cells(unread, legend);
        if grid.rows == 0 {
            (grid.columns, first_blanks) = (width, blanks);
        } else if width == grid.columns && blanks != first_blanks {
            ragged = true;
            let cause =
                format!("rows 1 and {} leave different cells empty; give each cell a symbol", grid.rows + 1);
            context.error_in(file, line, cause);
        } else if width != 0 && width != grid.columns {
            ragged = true;
            let (row, cells) = (grid.rows + 1, counted(width, "cell"));
            context.error_in(file, line, format!("row {row} has {cells}, but row 1 has {}", grid.columns));
        }
        grid.rows += usize::from(width > 0);
    }
    if grid.rows == 0 {
        context.error_in(file, 0, "the grid has no rows");
    }
    (grid.rows > 0 && !ragged && strangers.is_empty()).then_some(grid)
}

/// Where a row saved from a spreadsheet has nothing between two delimiters. Dropping those would shift its other cells.
fn blank_cells(row: &str, legend: &Legend) -> Vec<usize> {
    let delimiter = [',', ';', '\t']
        .into_iter()
        .find(|&mark| legend.get(mark) == Symbol::Gap && row.trim().contains(mark));
    let cells = delimiter.into_iter().flat_map(|mark| row.trim_end_matches([mark, ' ']).split(mark));
    cells.enumerate().filter(|(_, cell)| cell.trim().is_empty()).map(|(at, _)| at).collect()
}
