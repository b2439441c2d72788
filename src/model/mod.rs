//! The validated, immutable problem in the user's terms, and what solving it can return.

pub(crate) mod number;
mod objective;
mod outcome;
mod problem;
mod rule;
mod space;
mod tables;

pub use objective::Objective;
pub(crate) use outcome::{Alternative, Alternatives, Placement};
pub use outcome::{Engine, Outcome, Status};
pub use problem::Problem;
pub(crate) use problem::{Expect, Instance, Place, Setting};
pub(crate) use rule::{Rule, short_list};
pub(crate) use space::{Graph, Grid, Matrix, Metric, Points, Roles, Rounding, Space};
pub(crate) use tables::{Column, Demand, Positions, Sites};
