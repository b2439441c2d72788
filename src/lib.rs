//! An exact solver for one question: where do I put k things?

mod check;
mod engine;
mod export;
mod form;
mod model;
mod solve;

pub use model::{Engine, Objective, Outcome, Problem, Status};
pub use solve::{Options, solve};
