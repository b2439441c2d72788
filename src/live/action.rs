//! What the page may ask for. Sites go by their ids.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Action {
    /// The best plan under the edits so far.
    Solve,
    Undo,
    Redo,
    /// Whether this plan becomes the one that later plans are set beside, or none is.
    Keep(bool),
    /// The scenario to show, from 0.
    Show(usize),
    Place(usize),
    Radius(f64),
    Budget(f64),
    Require(String),
    Forbid(String),
    Free(String),
    /// Changes the plan and no rule. With both sites it is a swap.
    Move {
        close: Option<String>,
        open: Option<String>,
        period: Option<u32>,
    },
    /// A candidate at a position of the space.
    Add {
        x: f64,
        y: f64,
        cost: Option<f64>,
        capacity: Option<f64>,
    },
}
