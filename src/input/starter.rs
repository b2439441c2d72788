//! A commented problem of each objective, to start from.

use crate::model::Objective;

pub fn starter(objective: Objective) -> &'static str {
    match objective {
        Objective::Capture => include_str!("starters/capture.yaml"),
        Objective::Spread => include_str!("starters/spread.yaml"),
        Objective::Median => include_str!("starters/median.yaml"),
        Objective::MaxCover => include_str!("starters/max-cover.yaml"),
        Objective::SetCover => include_str!("starters/set-cover.yaml"),
        Objective::Contain => include_str!("starters/contain.yaml"),
        Objective::Disperse => include_str!("starters/disperse.yaml"),
    }
}
