//! The part of a record that grows with the problem.

use serde::{Deserialize, Serialize};

use super::drawing::Drawing;
use super::number::Number;

/// A position in [`super::record::Row::sites`], and the distance from that site.
pub type Trip = (usize, Number);

/// What one chosen site serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteLoad {
    pub points: usize,
    pub weight: Number,
    pub load: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Number>,
    pub farthest: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_if_closed: Option<Number>,
}

impl SiteLoad {
    pub fn utilisation(&self) -> Option<f64> {
        self.capacity.filter(|capacity| capacity.0 > 0.0).map(|capacity| self.load.0 / capacity.0)
    }
}

/// A demand point's id and weight, its trip unless it is left out, and what else is known of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment(pub String, pub Number, pub Option<Trip>, pub Circumstances);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Circumstances {
    /// Absent for a whole point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<Trip>,
    /// The distance from the nearest existing site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// A longitude and a latitude.
pub type Position = [f64; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geography {
    /// In the order of the row's sites.
    pub sites: Vec<Option<Position>>,
    /// In the order of [`Detail::assignments`].
    pub demand: Vec<Option<Position>>,
    pub closed: Vec<(String, Position)>,
    pub rivals: Vec<(String, Position)>,
}

/// How the demand with one value in the `groups` column fares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub group: String,
    pub weight: Number,
    pub served_weight: Number,
    pub mean_distance: Option<Number>,
    pub before_served_weight: Option<Number>,
    pub before_mean_distance: Option<Number>,
}

/// A point's name, the weight of it that no site serves, and its nearest open site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut(pub String, pub Number, pub Option<Trip>);

/// Rising distances, each with the weight that has a site so near.
pub type Curve = Vec<(Number, Number)>;

/// The seconds, the value and the bound when either improved.
pub type Step = (f64, Option<Number>, Option<Number>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawing: Option<Drawing>,
    /// In the order of the row's sites.
    pub loads: Vec<SiteLoad>,
    /// A split point has one for each part.
    pub assignments: Vec<Assignment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geography: Option<Geography>,
    pub groups: Vec<Group>,
    /// The heaviest, heaviest first.
    pub left_out: Vec<LeftOut>,
    /// How many more than those there are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_left_out: Option<usize>,
    /// Where no map has them, the first demand points by name, each with its trip unless it is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub homes: Vec<(String, Option<Trip>)>,
    pub curve: Curve,
    pub curve_before: Curve,
    /// Whether the curves count trips to the site that serves, and not to the nearest.
    pub curve_is_of_served: bool,
    /// With `--regret`: steps of the sweep, each with the value that this row's sites have there.
    pub scored: Vec<(usize, Option<Number>)>,
    pub trace: Vec<Step>,
    /// Periods before the last, each with the drawing of the sites that are open then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<(usize, Drawing)>,
}
