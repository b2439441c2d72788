//! An exact solver for one question: where do I put k things?

mod check;
mod engine;
mod export;
mod form;
mod input;
mod model;
mod solve;

pub use input::{InputError, ProblemBuilder};
pub use model::{Engine, Objective, Outcome, Problem, Status};
pub use solve::{Options, solve};
