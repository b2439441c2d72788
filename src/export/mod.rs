//! Writes a problem as one integer program, for any other solver.

mod lp;
mod mps;
mod sheet;

pub use sheet::Direction;

use std::io::{self, Write};
use std::time::Duration;

use crate::engine::ilp;
use crate::form::{Form, KeptDistances, Lowering};
use crate::model::Problem;
use crate::solve::{self, Options};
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

/// Under `equity` its proxy, and how the value follows from that one's optimum.
fn linear<'a>(problem: &Problem, form: Form<'a>) -> (Form<'a>, Option<String>) {
    /// A solver's tolerances need costs that are near the optimum in size. A plan of so many seconds tells that.
    const SECONDS: u64 = 1;
    let Some((serving, aversion)) = form.equity() else { return (form, None) };
    let options = Options { time_limit: Some(Duration::from_secs(SECONDS)), ..Options::default() };
    let scale = solve::solve(problem, &options).value.filter(|&value| value > 0.0).unwrap_or(1.0 / aversion);
    let size = serving.service.total_weight().max(f64::MIN_POSITIVE) * scale;
    let [a, d, s, e] = [aversion, scale, size, (-aversion * scale).exp()].map(sheet::number);
    let formula = format!("Its value is {d} + ln({e} + (1 - {e}) * optimum / {s}) / {a}.");
    (form.serving_instead(serving.proxy(aversion, scale).0), Some(formula))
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
    if !ilp::is_linear(&form) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, ilp::NOT_LINEAR));
    }
    let (form, formula) = linear(problem, form);
    let sheet = Sheet::new(
        problem,
        ilp::complete_program(&form, MOST_ENTRIES).map_err(too_large)?,
        direction,
        formula,
    );
    let mut out = io::BufWriter::new(out);
    match format {
        Format::Lp => lp::write(&sheet, &mut out)?,
        Format::Mps => mps::write(&sheet, &mut out)?,
    }
    out.flush()
}
