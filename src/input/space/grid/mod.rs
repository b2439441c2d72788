//! `grid`: rows of symbols, from the problem file or a file of their own.

pub mod legend;
mod movingai;
mod sgf;
pub mod symbols;

use super::Placed;
use super::join::{Joined, Listed};
use crate::input::context::Context;
use crate::input::description::{GridKeys, GridValue, Key, Keys, Moves};
use crate::input::file::DataFile;
use crate::input::ids::Locator;
use crate::input::table::Table;
use crate::model::{Demand, Grid, Instance, Objective, Roles, Sites, Space};
use legend::Legend;

pub fn read(
    context: &mut Context,
    key: &Key<GridValue>,
    objective: Objective,
    listed: &Listed,
) -> Option<Placed> {
    let keys = &key.get()?.0;
    let file = match keys.one_of(context, key.line, &["rows", "file"], "`grid`")? {
        "file" => Some(keys.source.open(context)?),
        _ => None,
    };
    let extension = file.as_ref().map_or("", |file| &file.extension);
    if extension != "sgf" {
        keys.refuse(context, &["move"], "goes with a `.sgf` file only; did you mean `moves`?");
        keys.refuse(context, &["player"], "goes with a `.sgf` file only");
    }
    let mut legend = match extension {
        "map" => Legend::for_movingai(),
        "sgf" => Legend::for_sgf(objective),
        _ => Legend::default_for(objective),
    };
    if let Some(entries) = keys.legend.get() {
        legend.amend(context, entries);
    }
    let grid = match file {
        Some(file) => from_file(context, file, keys, &legend),
        None => {
            keys.source.refuse_all(context);
            symbols::written(context, keys.rows.get()?, &legend)
        }
    };
    instance(
        context,
        Grid { diagonal: keys.moves.choice() == Some(Moves::AlsoDiagonal), ..grid? },
        objective,
        listed,
    )
}

fn from_file(context: &mut Context, mut file: DataFile, keys: &GridKeys, legend: &Legend) -> Option<Grid> {
    /// The cells, in a vector that doubles.
    const GROWTH: usize = 2;
    let extension = std::mem::take(&mut file.extension);
    keys.source.refuse_columns(context, &file.label, "a grid");
    if extension == "sgf" {
        sgf::use_its_charset(&mut file);
    }
    let file = file.text(context)?;
    match &*extension {
        "map" => {
            file.read_as(context, "a MovingAI map", GROWTH)?;
            movingai::read(context, &file, legend)
        }
        "sgf" => {
            context.need(&file.label, file.text.len(), sgf::GROWTH)?;
            let moves = keys.r#move.count(context, 0);
            let position =
                context.accept(&file.label, sgf::replay(&file.text, moves, keys.player.choice()))?;
            file.read_as(context, &position.summary, 0)?;
            let grid = symbols::parse(
                context,
                &file.label,
                position.rows.iter().map(|row| (0, row.as_str())),
                legend,
            )?;
            Some(Grid { plays_white: position.plays_white, ..grid })
        }
        _ => {
            file.read_as(context, "a grid of symbols", GROWTH)?;
            symbols::parse(context, &file.label, (1..).zip(file.text.lines()), legend)
        }
    }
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

pub fn instance<'t>(
    context: &mut Context,
    mut grid: Grid,
    objective: Objective,
    listed: &'t Listed,
) -> Option<Placed> {
    // A cell may be a site and a demand point, and rules find a site by its cell.
    context.need(&context.label.clone(), grid.cells.len(), 3 * size_of::<u32>())?;
    let (outline, locator) = (Space::Grid(Grid { cells: Vec::new(), ..grid }), Locator::of_grid(&grid));
    for source in listed.sources(context, &locator) {
        let cell = &mut grid.cells[source as usize];
        if let (true, Some(key)) = (cell.has(Roles::WALL), listed.sources) {
            context.error(key.line, format!("the source `{}` is a wall", outline.id(source)));
        }
        *cell = cell.with(Roles::SOURCE);
    }
    // The roles that keep a cell from being a site, though to other objectives it is open floor.
    let (stones, source) = match objective {
        Objective::Capture => (Roles::OWN.with(Roles::ENEMY), Roles::OPEN),
        Objective::Contain => (Roles::OPEN, Roles::SOURCE),
        _ => (Roles::OPEN, Roles::OPEN),
    };
    let mut join = |table: &'t Table, barred: Roles, what: &str| {
        let mut joined = Joined::by_place(context, table, &locator);
        joined.retain(|row, location| {
            let roles = grid.cells[location as usize];
            if roles.has(barred) {
                let (id, is) = (
                    outline.id(location),
                    if roles.has(Roles::WALL) { "is a wall" } else { "holds a stone" },
                );
                table.error(context, row, format!("`{id}` {is}, so it cannot be {what}"));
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
    let others = listed.others(|table| join(table, Roles::WALL, listed.noun_of(table)));
    let sources = cells_where(&grid, |roles| roles.has(source));
    Some((Instance { sources, ..Instance::new(Space::Grid(grid), sites, demand) }, others))
}
