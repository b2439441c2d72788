//! An exact solver for one question: where do I put k things?
//!
//! A [`Problem`] has an [`Objective`], a space (a grid, a graph, points or a table of distances) and
//! rules. Read one with [`Problem::load`] or [`Problem::from_yaml`], or build one with
//! [`Problem::builder`]. [`solve`] returns an [`Outcome`], whose [`Status`] says what is proved.
//! An independent checker rescores every placement before it is returned.
//! A [`Study`] keeps a problem's distances and answers, so that it can be edited and solved again quickly.
//!
//! ```
//! use std::time::Duration;
//! use emplace::{Options, Problem, Status, solve};
//!
//! let problem = Problem::from_yaml(
//!     "
//!     objective: spread
//!     place: 1
//!     grid: |
//!       S.#..
//!       ..S.S
//!     ",
//! )?;
//! let outcome = solve(&problem, &Options::default().time_limit(Duration::from_secs(10)));
//! assert_eq!(outcome.status(), Status::Optimal);
//! assert_eq!(outcome.value(), Some(3.0));
//! assert_eq!(outcome.sites(), ["r2c3"]);
//! # Ok::<(), emplace::InputError>(())
//! ```
//!
//! # Limits
//!
//! The library runs in the caller's process and stops cooperatively: engines look at the clock as they
//! work, so a large integer program can overrun its time limit. Hard limits on time and memory belong
//! to the `emplace` command, which solves in worker processes.
//!
//! # Features
//!
//! The default feature `cli` builds that command. A program that wants only the library turns it off
//! with `default-features = false`. The default feature `gis` reads street maps.

// The lower layers have items that only the command line or the readers of maps use. The default build finds what is truly unused.
#![cfg_attr(not(all(feature = "cli", feature = "gis")), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod batch;
#[cfg(feature = "cli")]
mod certify;
mod check;
#[cfg(feature = "cli")]
mod cli;
#[cfg(all(feature = "cli", feature = "gis"))]
#[doc(hidden)]
pub mod embed;
mod engine;
#[cfg(feature = "cli")]
mod export;
mod form;
mod input;
#[cfg(feature = "serve")]
mod live;
mod model;
#[cfg(feature = "cli")]
mod report;
mod solve;
#[cfg(feature = "cli")]
mod verify;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use input::{Edit, InputError, ProblemBuilder};
pub use model::{Decay, Engine, Objective, Outcome, Problem, Status, Then};
pub use solve::{
    Assignment, Load, Options, PeriodValue, PlantFlow, ScenarioValue, Score, Study, score, solve,
};

/// Runs the example on the library page with the doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
