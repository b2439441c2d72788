//! `grid`: rows of symbols, from the problem file or a file of their own.

use super::legend::{Legend, Symbol};
use super::{Joined, Listed, movingai, sgf};
use crate::input::context::Context;
use crate::input::error::{counted, quote};
use crate::input::fields::Fields;
use crate::input::file::{self, DataFile};
use crate::input::ids::Locator;
use crate::input::limits;
use crate::input::yaml::{Node, Style, Value};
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
            inline(context, source, &legend)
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

fn inline(context: &mut Context, node: &Node, legend: &Legend) -> Option<Grid> {
    let label = context.label.clone();
    let starts_its_line = |start: u32| context.source[..start as usize].trim_end_matches(' ').ends_with('\n');
    let items = match &node.value {
        Value::Scalar(text, Style::Block) => {
            return parse(context, &label, (node.line + 1..).zip(text.lines()), legend);
        }
        Value::Scalar(text, Style::Quoted) => {
            return parse(context, &label, text.lines().map(|row| (node.line, row)), legend);
        }
        Value::Scalar(text, Style::Plain(start)) if !text.is_empty() && !starts_its_line(*start) => {
            std::slice::from_ref(node)
        }
        Value::List(items) => items,
        Value::Scalar(..) => {
            let cause = "write `|` after the colon and the rows below it; otherwise YAML joins the rows into one line and drops those that start with `#`";
            return context.refuse(node, cause);
        }
        Value::Map(_) => return context.mismatch(node, "rows", "a `|` block or a list"),
    };
    let rows: Vec<_> = (1..)
        .zip(items)
        .map(|(number, item)| Some((item.line, listed_row(context, item, number, legend)?)))
        .collect();
    let rows: Vec<(usize, String)> = rows.into_iter().collect::<Option<_>>()?;
    parse(context, &label, rows.iter().map(|(line, row)| (*line, row.as_str())), legend)
}

fn listed_row(context: &mut Context, node: &Node, number: usize, legend: &Legend) -> Option<String> {
    let cause = match &node.value {
        Value::Scalar(text, Style::Plain(start))
            if is_cut_short(&context.source[*start as usize + text.len()..], legend) =>
        {
            "is cut short at `#`, which starts a comment in YAML; put quotes around it, or use a `|` block"
        }
        Value::Scalar(text, _) if text.trim().is_empty() => {
            "is empty; put quotes around a row that starts with `#`"
        }
        Value::Scalar(text, style) if *style != Style::Folded => return Some(text.to_string()),
        Value::List(cells)
            if !cells.is_empty()
                && cells.iter().all(|cell| cell.scalar().is_some_and(|text| text.chars().count() == 1)) =>
        {
            return cells.iter().map(Node::scalar).collect();
        }
        _ => "must be one line of symbols",
    };
    context.refuse(node, format!("row {number} {cause}"))
}

/// Whether what follows a bare row on its line is more cells behind a `#`, and not a remark in words.
fn is_cut_short(after: &str, legend: &Legend) -> bool {
    let rest = after
        .trim_start_matches([' ', '\t'])
        .strip_prefix('#')
        .map(|rest| rest.lines().next().unwrap_or_default());
    let first_word = rest.map(|rest| rest.split_whitespace().next().unwrap_or_default());
    first_word
        .is_some_and(|word| word.chars().all(|symbol| symbol == '#' || legend.get(symbol) != Symbol::Unknown))
}

/// Turns numbered lines of symbols into cells. Lines with no cells are passed over.
pub fn parse<'t>(
    context: &mut Context,
    file: &str,
    lines: impl Iterator<Item = (usize, &'t str)>,
    legend: &Legend,
) -> Option<Grid> {
    let mut grid = Grid { rows: 0, columns: 0, cells: Vec::new(), diagonal: false };
    let (mut strangers, mut ragged) = (Vec::new(), false);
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
        if grid.rows == 0 {
            grid.columns = width;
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
