//! What a solve returns.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Course, Effect, Placement, Problem};

/// A way of solving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// The default, which is always `Search`.
    #[default]
    Auto,
    /// Direct combinatorial branch and bound.
    Search,
    /// An integer program.
    Ilp,
    /// Plain enumeration, for small problems only.
    Brute,
}

impl Engine {
    pub(crate) const ALL: [Self; 4] = [Self::Auto, Self::Search, Self::Ilp, Self::Brute];

    /// The name used on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Search => "search",
            Self::Ilp => "ilp",
            Self::Brute => "brute",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What an outcome claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Proved best: exactly for whole numbers, else to a relative 1e-9.
    Optimal,
    /// Proved that no placement exists.
    Infeasible,
    /// Stopped with a checked placement; the optimum lies between the value and the bound.
    Feasible,
    /// Stopped, or declined as too large, with no placement.
    #[default]
    Unknown,
    /// Something failed.
    Error,
}

impl Status {
    /// The name used in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Infeasible => "infeasible",
            Self::Feasible => "feasible",
            Self::Unknown => "unknown",
            Self::Error => "error",
        }
    }

    /// Whether the status is `Optimal` or `Infeasible`.
    pub fn is_proof(self) -> bool {
        matches!(self, Self::Optimal | Self::Infeasible)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What the checker saw a placement do, with the problem that gives its rows a meaning.
pub struct Simulation {
    /// Under scenarios and periods, the case of the first scenario in the last period.
    pub problem: Problem,
    pub effect: Effect,
    /// Under those, the whole problem and what happens in all of its cases.
    pub futures: Option<(Problem, Course)>,
}

/// An outcome is printed without the whole of its problem.
impl fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Simulation").finish_non_exhaustive()
    }
}

/// One of the best placements.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    pub value: f64,
    pub then_value: Option<f64>,
    pub sites: Vec<u32>,
    /// As in a placement.
    pub periods: Vec<u32>,
}

/// The best distinct placements.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alternatives {
    /// Best first. Each rank is proved; the list is short if placements or time ran out.
    pub ranked: Vec<Alternative>,
    /// How many optimal placements exist, when `ranked` is proved to hold them all.
    pub optimal_count: Option<usize>,
    /// The sites in every optimal placement, when `optimal_count` is known.
    pub common_sites: Vec<u32>,
}

/// What it took to reach an outcome. Explanations and alternatives are no part of it.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    /// Of all trees together.
    pub nodes: Option<u64>,
    /// The bound before the first branch.
    pub root_bound: Option<f64>,
    pub seconds_to_best: Option<f64>,
    /// On request, the seconds, the value and the bound at each improvement of either.
    pub trace: Vec<(f64, Option<f64>, Option<f64>)>,
}

/// The result of solving one problem with one engine.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) status: Status,
    pub(crate) value: Option<f64>,
    pub(crate) then_value: Option<f64>,
    pub(crate) bound: Option<f64>,
    /// Has passed the checker.
    pub(crate) placement: Option<Placement>,
    pub(crate) simulation: Option<Arc<Simulation>>,
    pub(crate) site_ids: Vec<String>,
    pub(crate) answered_by: Option<Engine>,
    pub(crate) message: String,
    pub(crate) alternatives: Option<Alternatives>,
    pub(crate) effort: Effort,
}

impl Outcome {
    /// An outcome with no placement and no bound.
    pub(crate) fn bare(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            value: None,
            then_value: None,
            bound: None,
            placement: None,
            simulation: None,
            site_ids: Vec::new(),
            answered_by: None,
            message: message.into(),
            alternatives: None,
            effort: Effort::default(),
        }
    }

    /// Puts `news`, which may be empty, at the head of the message.
    pub(crate) fn tell_first(&mut self, news: &str) {
        let separator = if news.is_empty() || self.message.is_empty() { "" } else { "; " };
        self.message = format!("{news}{separator}{}", self.message);
    }

    /// What the outcome claims.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The value of the placement, as the checker scored it.
    pub fn value(&self) -> Option<f64> {
        self.value
    }

    /// The placement's second measure, if the problem breaks ties with `then`.
    pub fn then_value(&self) -> Option<f64> {
        self.then_value
    }

    /// A proved limit that no placement's value betters.
    pub fn bound(&self) -> Option<f64> {
        self.bound
    }

    /// |value − bound| over the larger of the two; 0 when they are equal.
    pub fn gap(&self) -> Option<f64> {
        Some(super::number::gap(self.value?, self.bound?))
    }

    /// The ids of the chosen sites, in the order of the sites table.
    pub fn sites(&self) -> &[String] {
        &self.site_ids
    }

    /// The engine that gave the answer; never [`Engine::Auto`].
    pub fn answered_by(&self) -> Option<Engine> {
        self.answered_by
    }

    /// Why the problem is infeasible, why the run stopped, how the input was read, and what demand was skipped.
    /// Empty if there is nothing to tell.
    pub fn message(&self) -> &str {
        &self.message
    }
}
