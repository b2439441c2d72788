//! The seven objectives.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a placement is judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objective {
    /// Most enemy Go stones taken.
    Capture,
    /// Least largest distance from demand to its site: the p-center problem.
    Spread,
    /// Least sum of weight × distance: the p-median problem.
    Median,
    /// Most weight within the radius of a chosen site.
    MaxCover,
    /// Least site cost that covers the demand.
    SetCover,
    /// Most weight kept from a flood by walls.
    Contain,
    /// Largest distance between the closest two chosen sites.
    Disperse,
}

impl Objective {
    pub(crate) const ALL: [Self; 7] = [
        Self::Capture,
        Self::Spread,
        Self::Median,
        Self::MaxCover,
        Self::SetCover,
        Self::Contain,
        Self::Disperse,
    ];

    /// The name used in problem files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Capture => "capture",
            Self::Spread => "spread",
            Self::Median => "median",
            Self::MaxCover => "max-cover",
            Self::SetCover => "set-cover",
            Self::Contain => "contain",
            Self::Disperse => "disperse",
        }
    }

    /// Whether a larger value is a better one.
    pub fn maximises(self) -> bool {
        matches!(self, Self::Capture | Self::MaxCover | Self::Contain | Self::Disperse)
    }

    /// Whether sites serve demand, so that radii, capacities and assignments have a meaning.
    pub(crate) fn serves_demand(self) -> bool {
        matches!(self, Self::Spread | Self::Median | Self::MaxCover | Self::SetCover)
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
