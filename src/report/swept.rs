//! The lines that the settings of a sweep lie on, which its curve and its gains both follow.

use std::collections::HashMap;

use super::entry::Entry;
use super::record::{Row, SweepStep};
use crate::model::number::{same, show};

/// A swept key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Place,
    Budget,
    Radius,
    Weight,
}

impl Key {
    /// Those that differ among `steps`. The first runs along the curve, and each setting of the others has a line.
    pub fn varying<'a>(steps: impl Iterator<Item = &'a SweepStep> + Clone) -> Vec<Self> {
        let varies = |key: &Self| {
            steps.clone().zip(steps.clone().skip(1)).any(|(one, next)| key.text(one) != key.text(next))
        };
        [Self::Place, Self::Budget, Self::Radius, Self::Weight].into_iter().filter(varies).collect()
    }

    /// Like "radius 5, budget 20".
    pub fn line(others: &[Self], step: &SweepStep) -> String {
        let setting = |key: &Self| format!("{} {}", key.title(), key.text(step).unwrap_or_default());
        others.iter().map(setting).collect::<Vec<_>>().join(", ")
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Place => "sites placed",
            Self::Budget => "budget",
            Self::Radius => "radius",
            Self::Weight => "weight",
        }
    }

    pub fn number(self, step: &SweepStep) -> Option<f64> {
        match self {
            Self::Place => Some(step.place? as f64),
            Self::Budget => Some(step.budget?.0),
            Self::Radius => Some(step.radius?.0),
            Self::Weight => None,
        }
    }

    pub fn text(self, step: &SweepStep) -> Option<String> {
        if self == Self::Weight { step.weight.clone() } else { self.number(step).map(show) }
    }
}

/// Gives each of the entries of one file its gain over the setting before it on its line.
pub fn add_gains(entries: &mut [Entry]) {
    let keys = Key::varying(entries.iter().filter_map(|entry| entry.row.sweep.as_ref()));
    let (Some((_, others)), mut last) = (keys.split_first(), HashMap::new()) else { return };
    for at in 0..entries.len() {
        let row = &entries[at].row;
        let earlier =
            row.sweep.as_ref().and_then(|step| last.insert((row.engine, Key::line(others, step)), at));
        entries[at].gain = earlier.and_then(|earlier| gain(&entries[earlier].row, row));
    }
}

fn gain(earlier: &Row, later: &Row) -> Option<f64> {
    let (old, new) = (earlier.value?.0, later.value?.0);
    let rise = if same(old, new) { 0.0 } else { new - old };
    Some(if later.maximises() { rise } else { -rise })
}
