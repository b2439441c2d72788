//! An exact solver for one question: where do I put k things?

mod check;
mod model;

pub use model::{Engine, Objective, Outcome, Problem, Status};
