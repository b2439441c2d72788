//! `grid`: rows of symbols, from the problem file or a file of their own.

use super::legend::{Legend, Symbol};
use super::{Joined, Listed, movingai, rows, sgf};
use crate::input::context::Context;
use crate::input::error::{counted, quote};
use crate::input::fields::Fields;
use crate::input::file::{self, DataFile};
use crate::input::ids::Locator;
use crate::input::limits;
use crate::input::yaml::{Node, Value};
use crate::model::{Demand, Grid, Instance, Objective, Roles, Sites, Space};

pub const KEYS: [&str; 5] = ["rows", "legend", "moves", "move", "player"];
pub const MOVES: [(&str, bool); 2] = [("4", false), ("8", true)];
pub const PLAYERS: [(&str, sgf::Colour); 2] = [("black", sgf::Colour::Black), ("white", sgf::Colour::White)];

pub fn read(context: &mut Context, node: &Node, objective: Objective, listed: &Listed) -> Option<Instance> {
    let (fields, (key, source)) = match node.value {
        Value::Map(_) => {
            let fields = context.fields(node, "grid", &[KEYS, file::KEYS].concat())?;
            (fields, context.one_of(node, &fields, &["rows", "file"], "`grid`")?)
        }
        _ => (Fields::default(), ("rows", node)),
    };
    let diagonal = fields.read("moves", |node| context.choice(node, "moves", &MOVES)).unwrap_or(false);
    let file = if key == "file" { Some(DataFile::open(context, source, &fields)?) } else { None };
    let extension = file.as_ref().map_or("", |file| &file.extension);
    for key in ["move", "player"] {
        if let Some(node) = fields.get(key).filter(|_| extension != "sgf") {
            let hint = if key == "move" { "; did you mean `moves`?" } else { "" };
            context.error(node, format!("`{key}` goes with a `.sgf` file only{hint}"));
        }
    }
    let mut legend = match extension {
        "map" => Legend::for_movingai(),
        "sgf" => Legend::for_sgf(objective),
        _ => Legend::default_for(objective),
    };
    if let Some(node) = fields.get("legend") {
        legend.amend(context, node);
    }
    let grid = match &file {
        Some(file) => from_file(context, file, &fields, &legend),
        None => {
            file::refuse_options(context, &fields);
            rows::read(context, source, &legend)
        }
    };
    Some(instance(context, Grid { diagonal, ..grid? }, objective, listed))
}

fn from_file(context: &mut Context, file: &DataFile, fields: &Fields, legend: &Legend) -> Option<Grid> {
    match &*file.extension {
        "map" => {
            file.read_as(context, "a MovingAI map");
            movingai::read(context, file, legend)
        }
        "sgf" => {
            let moves = fields.read("move", |node| context.count(node, "move", 0));
            let player = fields.read("player", |node| context.choice(node, "player", &PLAYERS));
            let position = context.accept(&file.label, sgf::replay(&file.text, moves, player))?;
            file.read_as(context, &position.summary);
            parse(context, &file.label, position.rows.iter().map(|row| (0, row.as_str())), legend)
        }
        _ => {
            file.read_as(context, "a grid of symbols");
            parse(context, &file.label, (1..).zip(file.text.lines()), legend)
        }
    }
}

/// Turns numbered lines of symbols into cells. Lines with no cells are passed over.
pub fn parse<'t>(
    context: &mut Context,
    file: &str,
    lines: impl Iterator<Item = (usize, &'t str)>,
    legend: &Legend,
) -> Option<Grid> {
    let mut grid = Grid { rows: 0, columns: 0, cells: Vec::new(), diagonal: false };
    let (mut strangers, mut ragged, mut first_blanks) = (Vec::new(), false, Vec::new());
    for (line, text) in lines {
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
            context.error_in(
                file,
                line,
                format!("the grid has more cells than the limit of {}", limits::GRID_CELLS),
            );
            return None;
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

/// The cells that pass `test`, found without a branch that a random board would mispredict.
fn cells_where(grid: &Grid, test: impl Fn(Roles) -> bool) -> Vec<u32> {
    // Counting in bytes lets the compiler test many cells at once.
    let count_in =
        |block: &[Roles]| block.iter().fold(0u8, |count, &roles| count.wrapping_add(test(roles).into()));
    let count: usize = grid.cells.chunks(128).map(|block| usize::from(count_in(block))).sum();
    if count == 0 {
        return Vec::new();
    }
    let (mut found, mut next) = (vec![0; count + 1], 0);
    for (location, &roles) in grid.cells.iter().enumerate() {
        found[next] = location as u32;
        next += usize::from(test(roles));
    }
    found.truncate(count);
    found
}

pub fn instance(context: &mut Context, grid: Grid, objective: Objective, listed: &Listed) -> Instance {
    let outline = Space::Grid(Grid { cells: Vec::new(), ..grid });
    let locator = Locator::new(&outline, 0..0, "a cell");
    let mut grid = grid;
    for source in listed.sources(context, &locator) {
        let cell = &mut grid.cells[source as usize];
        if let (true, Some(node)) = (cell.has(Roles::WALL), listed.sources) {
            context.error(node, format!("the source `{}` is a wall", outline.id(source)));
        }
        *cell = cell.with(Roles::SOURCE);
    }
    let stones = if objective == Objective::Capture { Roles::OWN.with(Roles::ENEMY) } else { Roles::OPEN };
    let source = if objective == Objective::Contain { Roles::SOURCE } else { Roles::OPEN };
    let mut join = |table, barred: Roles, what: &str| {
        let mut joined = Joined::by_id(context, table, &locator);
        joined.retain(|row, location| {
            let roles = grid.cells[location as usize];
            if roles.has(barred) {
                let (id, is) = (
                    outline.id(location),
                    if roles.has(Roles::WALL) { "is a wall" } else { "holds a stone" },
                );
                context.error_in(
                    &table.file,
                    table.lines[row],
                    format!("`{id}` {is}, so it cannot be {what}"),
                );
            }
            !roles.has(barred)
        });
        joined
    };
    let sites = match &listed.sites {
        Some(table) => {
            let mut joined = join(table, Roles::WALL.with(stones), "a site");
            joined.retain(|_, location| !grid.cells[location as usize].has(source));
            joined.sites()
        }
        None => {
            Sites::at(cells_where(&grid, |roles| roles.has(Roles::SITE) & !roles.has(stones.with(source))))
        }
    };
    let demand = match &listed.demand {
        Some(table) => join(table, Roles::WALL, "demand").demand(),
        None => Demand::at(cells_where(&grid, |roles| roles.has(Roles::DEMAND))),
    };
    let sources = cells_where(&grid, |roles| roles.has(source));
    Instance { space: Space::Grid(grid), sites, demand, sources }
}
