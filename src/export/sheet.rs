//! What the two formats write: a program with names and comments.

use crate::engine::ilp::Program;
use crate::model::{Objective, Problem};

/// Which way the program optimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    AsProblem,
    /// A maximum becomes the minimum of its negative, which every reader of MPS understands.
    Minimise,
}

/// A program with no constant and no empty row, which some readers mishandle.
pub struct Sheet<'a> {
    problem: &'a Problem,
    pub program: Program,
    pub maximises: bool,
    /// Lines for the head of the file.
    pub comments: Vec<String>,
}

/// Users' text appears only in comments, quoted and in ASCII, so it can never be read as part of the program.
fn quoted(text: &str) -> String {
    /// Some readers refuse long lines.
    const MOST_CHARACTERS: usize = 60;
    format!("\"{}\"", text.chars().take(MOST_CHARACTERS).collect::<String>().escape_default())
}

/// Where the program's optimum is not simply the value.
fn caveat(objective: Objective) -> Option<&'static str> {
    match objective {
        Objective::Disperse => {
            Some("An optimum at the upper limit of the objective's variable stands for infinity.")
        }
        _ => None,
    }
}

impl<'a> Sheet<'a> {
    /// `formula` says how the value follows from the optimum, if they differ in more than their sign.
    pub fn new(
        problem: &'a Problem,
        mut program: Program,
        direction: Direction,
        formula: Option<String>,
    ) -> Self {
        let one = program.add_variable(1.0, false, program.offset);
        for row in program.constraints.iter_mut().filter(|row| row.terms.is_empty()) {
            row.terms.push((one, 1.0));
            row.limit += 1.0;
        }
        let maximises = problem.maximises() && direction == Direction::AsProblem;
        if maximises {
            program.variables.iter_mut().for_each(|variable| variable.cost = -variable.cost);
        }
        let name = problem.name().map_or(String::new(), |name| format!(" {}", quoted(name)));
        let sign = if maximises == problem.maximises() { "" } else { "minus " };
        let value = formula.unwrap_or(format!("Its value is {sign}this program's optimum."));
        let mut comments = vec![format!("The {} problem{name}. {value}", problem.objective())];
        comments.extend(caveat(problem.objective()).map(str::to_owned));
        Self { problem, program, maximises, comments }
    }

    /// For a variable that chooses a site, the comment that says which.
    pub fn legend(&self, variable: usize) -> Option<String> {
        let (choice, count) =
            (*self.program.sites.get(variable)? as usize, self.problem.instance.sites.len());
        let id = quoted(&self.problem.instance.site_id((choice % count) as u32));
        let period = self.problem.futures.as_ref().and_then(|futures| futures.periods.get(choice / count));
        let when = period.map(|period| format!(" in the period {}", quoted(&period.name)));
        Some(format!("{} is 1 to choose {id}{}", self.name(variable), when.unwrap_or_default()))
    }

    pub fn is_constant(&self, variable: usize) -> bool {
        variable + 1 == self.program.variables.len()
    }

    pub fn name(&self, variable: usize) -> String {
        match variable.checked_sub(self.program.sites.len()) {
            _ if self.is_constant(variable) => "one".to_owned(),
            None => format!("site{}", variable + 1),
            Some(other) => format!("x{}", other + 1),
        }
    }
}

/// The shortest text that reads back exactly, with an exponent where digits would run on.
pub fn number(value: f64) -> String {
    const WITHOUT_EXPONENT: std::ops::Range<f64> = 1e-5..1e16;
    let size = value.abs();
    if size != 0.0 && !WITHOUT_EXPONENT.contains(&size) {
        format!("{value:e}")
    } else {
        format!("{}", value + 0.0)
    }
}
