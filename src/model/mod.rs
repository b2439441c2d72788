//! The validated, immutable problem in the user's terms, and what solving it can return.

mod aim;
mod attribute;
mod decay;
mod futures;
mod ids;
mod matrix;
pub(crate) mod number;
mod objective;
mod outcome;
mod placement;
mod problem;
mod rule;
mod space;
pub(crate) mod sphere;
mod streets;
mod tables;

pub(crate) use aim::{Aim, Coverage, Prices};
pub(crate) use attribute::{Attribute, AttributeKind};
pub use decay::Decay;
pub(crate) use futures::{Across, Best, Course, Futures, Period, Scenario, Weights};
pub(crate) use ids::{Ids, Numbering, Raster, row_and_column};
pub(crate) use matrix::{Matrix, Row as MatrixRow};
pub(crate) use objective::DemandUse;
pub use objective::{Objective, Then};
pub(crate) use outcome::{Alternative, Alternatives, Effort, Simulation};
pub use outcome::{Engine, Outcome, Status};
pub(crate) use placement::{Allocation, Allocations, Effect, Flow, Part, Placement, Served, Service};
pub use problem::Problem;
pub(crate) use problem::{Expect, Instance, Place, Setting, Skipped, System};
pub(crate) use rule::{Picked, Rule, short_list};
pub(crate) use space::{Graph, Grid, Metric, Points, Readout, Roles, Rounding, Space, SpaceKind};
pub(crate) use streets::{Measure, Network, Streets, Transit};
pub(crate) use tables::{Column, Demand, Grouping, Positions, Sites};
