//! Writes a problem as one integer program, for any other solver.

mod lp;
mod mps;
mod sheet;

pub use sheet::Direction;

use std::io::{self, Write};

use crate::engine::ilp;
use crate::form::{KeptDistances, Lowering};
use crate::model::Problem;
use crate::solve;
use sheet::Sheet;

/// About a gigabyte of text.
const MOST_ENTRIES: usize = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Lp,
    Mps,
}

impl Format {
    pub fn ending(self) -> &'static str {
        match self {
            Self::Lp => ".lp",
            Self::Mps => ".mps",
        }
    }
}

pub fn write(problem: &Problem, format: Format, direction: Direction, out: &mut dyn Write) -> io::Result<()> {
    let problem =
        &solve::for_export(problem).map_err(|cause| io::Error::new(io::ErrorKind::InvalidInput, cause))?;
    let (lowering, distances) = (Lowering::new(problem), KeptDistances::default());
    let form = lowering.form(|case| distances.of(case));
    let too_large = |_| {
        let message = format!(
            "the integer program would have over {MOST_ENTRIES} entries, which is too many to export"
        );
        io::Error::new(io::ErrorKind::InvalidInput, message)
    };
    let sheet =
        Sheet::new(problem, ilp::complete_program(&form, MOST_ENTRIES).map_err(too_large)?, direction);
    let mut out = io::BufWriter::new(out);
    match format {
        Format::Lp => lp::write(&sheet, &mut out)?,
        Format::Mps => mps::write(&sheet, &mut out)?,
    }
    out.flush()
}
