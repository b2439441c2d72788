//! The input of six Baekjoon Online Judge problems: a line of two numbers, then a grid of 0, 1 and 2.

use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use super::error::{InputError, quote};
use super::file::{DataFile, FileOptions};
use super::opened::Opened;
use super::room::{Room, bytes_per_cell};
use super::space::grid::legend::{Legend, Symbol};
use super::space::{Listed, grid};
use super::{Loaded, decoded, encoding};
use crate::model::{Expect, Objective, Place, Problem, Roles};

pub const NUMBERS: &[u32] = &[14502, 15686, 16988, 16989, 17141, 17142];

const LABEL: &str = "input";

/// The problem that `text` states as input to the judge's problem `number`.
pub fn problem(number: u32, text: &str) -> Result<Problem, InputError> {
    let text = encoding::tidy(text.to_owned());
    let mut context = Context::new(Path::new(LABEL), "", Room::Checked);
    let problem = read(&mut context, number, &text);
    context.finish(problem)
}

/// The same of a file. An `.out` file beside it has the answer to expect.
pub fn load(number: u32, path: &Path) -> Result<Loaded, InputError> {
    let (text, hash, _) = decoded(path, Room::Unchecked)?;
    let (mut context, answer) = (Context::new(path, "", Room::Unchecked), path.with_extension("out"));
    let mut problem = read(&mut context, number, &text);
    if !answer.exists() {
        context.data_files.push(Opened { path: answer, hash: Some(Opened::ABSENT) });
    } else if let Some(file) = DataFile::open(&mut context, answer, 0, FileOptions::default())
        .and_then(|file| file.text(&mut context))
    {
        let expect = match file.text.trim().parse::<i32>() {
            Ok(-1) => Some(Expect::Infeasible),
            Ok(value @ 0..) => Some(Expect::Value(value.into())),
            _ => context.refuse_in(
                &file.label,
                1,
                format!("the answer must be one whole number, but is {}", quote(file.text.trim())),
            ),
        };
        problem.iter_mut().for_each(|problem| problem.expect = expect);
    }
    let (problems, data_files) = (vec![context.finish(problem)?], context.data_files);
    Ok(Loaded { problems, hash: Some(hash), data_files, ..Loaded::default() })
}

/// The same problem as a problem file.
pub fn yaml(number: u32, text: &str) -> Result<String, InputError> {
    let read = problem(number, text)?;
    let (objective, place) = (read.objective(), read.place);
    let legend = rules(number)
        .and_then(|rules| rules.legend)
        .map(|[zero, one, two]| format!("  legend: {{0: {}, 1: {}, 2: {}}}\n", zero.0, one.0, two.0));
    let text = encoding::tidy(text.to_owned());
    let lines = text.lines().skip_while(|line| line.trim().is_empty()).skip(1);
    let symbols = Legend::default_for(objective);
    let is_cell = |symbol| matches!(symbols.get(symbol), Symbol::Cell(_));
    let cells = lines.map(|line| line.matches(is_cell).collect::<Vec<_>>().join(" "));
    let rows: String = cells.filter(|row| !row.is_empty()).map(|row| format!("    {row}\n")).collect();
    Ok(format!(
        "# Baekjoon Online Judge {number}. Where this is infeasible, the judge's answer is -1.\n\
         objective: {objective}\nplace: {}\ngrid:\n{}  rows: |\n{rows}",
        place.at_least,
        legend.unwrap_or_default()
    ))
}

/// A role, with its name in a problem file.
type Role = (&'static str, Roles);

/// What one of the judge's problems asks.
struct Rules {
    objective: Objective,
    /// Where the number of sites is fixed, the first line gives rows and columns; otherwise the side and that number.
    fixed_place: Option<usize>,
    /// The roles of 0, 1 and 2, unless they are the objective's own.
    legend: Option<[Role; 3]>,
}

fn rules(number: u32) -> Option<Rules> {
    let [open, wall, site, demand] =
        [("open", Roles::OPEN), ("wall", Roles::WALL), ("site", Roles::SITE), ("demand", Roles::DEMAND)];
    let (objective, fixed_place, legend) = match number {
        14502 => (Objective::Contain, Some(3), None),
        15686 => (Objective::Median, None, Some([open, demand, site])),
        16988 | 16989 => (Objective::Capture, Some(2), None),
        17141 => (Objective::Spread, None, None),
        17142 => (Objective::Spread, None, Some([demand, wall, site])),
        _ => return None,
    };
    Some(Rules { objective, fixed_place, legend })
}

fn read(context: &mut Context, number: u32, text: &str) -> Option<Problem> {
    let label = &context.label.clone();
    let Some(Rules { objective, fixed_place, legend }) = rules(number) else {
        let known = NUMBERS.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        return context.refuse_in("", 0, format!("unknown judge problem {number}; the choices are {known}"));
    };
    let legend = match legend {
        Some([zero, one, two]) => Legend::of(&[("0", zero.1), ("1", one.1), ("2", two.1)]),
        None => Legend::default_for(objective),
    };
    let mut lines = (1..).zip(text.lines()).skip_while(|(_, text)| text.trim().is_empty());
    let (line, header) = lines.next().unwrap_or((1, ""));
    let numbers: Vec<Option<u32>> = header.split_whitespace().take(3).map(|word| word.parse().ok()).collect();
    let [Some(first), Some(second)] = numbers[..] else {
        return context.refuse_in(
            label,
            line,
            format!("the first line must be two whole numbers, but is {}", quote(header)),
        );
    };
    let (rows, second) = (first as usize, second as usize);
    let (columns, place) = fixed_place.map_or((rows, second), |place| (second, place));
    let grid = grid::symbols::parse(context, label, lines, &legend)?;
    if (grid.rows, grid.columns) != (rows, columns) {
        let found = format!("{} rows of {} follow", grid.rows, grid.columns);
        return context.refuse_in(
            label,
            line,
            format!("the first line promises {rows} rows of {columns} cells, but {found}"),
        );
    }
    context.need(label, grid.cells.len(), bytes_per_cell(objective))?;
    let (instance, _) = grid::instance(context, grid, objective, &Listed::default())?;
    // The chicken problem keeps at most that many shops, and one more never hurts.
    let place = if objective == Objective::Median { place.min(instance.sites.len()) } else { place };
    Some(Problem::plain(objective, Arc::new(instance), Place::exactly(place)))
}
