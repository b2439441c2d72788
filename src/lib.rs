//! An exact solver for one question: where do I put k things?

mod batch;
mod check;
mod cli;
mod engine;
mod export;
mod form;
mod input;
mod model;
mod report;
mod solve;

#[doc(hidden)]
pub use cli::run_command_line;
pub use input::{InputError, ProblemBuilder};
pub use model::{Engine, Objective, Outcome, Problem, Status};
pub use solve::{Options, solve};
