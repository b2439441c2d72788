//! How the worth of a site to a point falls with their distance.

use std::fmt;

use super::number::{at_most, show};

/// A factor that never rises with distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decay {
    /// From 1 down to 0 at this distance, which is above 0.
    Linear(f64),
    /// e to the power of minus this times the distance.
    Exponential(f64),
    /// 1 over the distance, or over 1 if that is more, to this power.
    Power(f64),
    /// Rising distances, each with the factor up to there. There is at least one.
    Steps(Vec<(f64, f64)>),
}

impl Decay {
    /// The factor at a finite distance.
    #[inline]
    pub(crate) fn factor(&self, distance: f64) -> f64 {
        match self {
            Self::Linear(end) => (1.0 - distance / end).max(0.0),
            Self::Exponential(rate) => (-rate * distance).exp(),
            // The usual exponents need no call that takes twenty times as long.
            Self::Power(1.0) => distance.max(1.0).recip(),
            Self::Power(2.0) => distance.max(1.0).powi(2).recip(),
            Self::Power(exponent) => distance.max(1.0).powf(-exponent),
            Self::Steps(steps) => {
                steps.iter().find(|step| at_most(distance, step.0)).map_or(0.0, |step| step.1)
            }
        }
    }

    /// The distance beyond which the factor is 0; infinite if there is none.
    pub(crate) fn end(&self) -> f64 {
        match self {
            Self::Linear(end) => *end,
            Self::Exponential(_) | Self::Power(_) => f64::INFINITY,
            Self::Steps(steps) => steps.last().map_or(0.0, |step| step.0),
        }
    }
}

/// As a file states it.
impl fmt::Display for Decay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear(end) => write!(formatter, "{{linear: {}}}", show(*end)),
            Self::Exponential(rate) => write!(formatter, "{{exponential: {}}}", show(*rate)),
            Self::Power(exponent) => write!(formatter, "{{power: {}}}", show(*exponent)),
            Self::Steps(steps) => {
                let steps: Vec<String> =
                    steps.iter().map(|step| format!("[{}, {}]", show(step.0), show(step.1))).collect();
                write!(formatter, "{{steps: [{}]}}", steps.join(", "))
            }
        }
    }
}
