//! The five kinds of space. Each numbers its *locations* from 0; sites, demand and sources point at them.

use std::borrow::Cow;
use std::sync::Arc;

use super::ids::cell_id;
use super::number::TOLERANCE;
use super::{Ids, Matrix, Streets, Transit, sphere};

/// Where a problem takes place.
#[derive(Clone, Debug)]
pub enum Space {
    Grid(Grid),
    Graph(Graph),
    Points(Points),
    Matrix(Matrix),
    Streets(Streets),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpaceKind {
    Grid,
    Graph,
    Points,
    Matrix,
    Streets,
}

impl SpaceKind {
    pub const ALL: [Self; 5] = [Self::Grid, Self::Graph, Self::Points, Self::Matrix, Self::Streets];

    /// The key of a problem file that states such a space.
    pub fn key(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Graph => "graph",
            Self::Points => "points",
            Self::Matrix => "matrix",
            Self::Streets => "streets",
        }
    }
}

impl Space {
    pub fn location_count(&self) -> usize {
        match self {
            Self::Grid(grid) => grid.cells.len(),
            Self::Graph(graph) => graph.ids.len(),
            Self::Matrix(matrix) => matrix.ids.len(),
            Self::Points(Points { ids, .. }) | Self::Streets(Streets { ids, .. }) => ids.len(),
        }
    }

    /// The ids and the coordinates by location, if the space is made of those.
    pub fn spots(&self) -> Option<(&Ids, &[[f64; 2]])> {
        match self {
            Self::Points(Points { ids, coordinates, .. })
            | Self::Streets(Streets { ids, coordinates, .. }) => Some((ids, coordinates)),
            Self::Grid(_) | Self::Graph(_) | Self::Matrix(_) => None,
        }
    }

    pub fn transit(&self) -> Option<&Arc<dyn Transit>> {
        if let Self::Streets(streets) = self { streets.transit.as_ref() } else { None }
    }

    /// Equal for locations that are one place.
    pub fn place_of(&self, location: u32) -> [u64; 2] {
        self.spots().map_or([location.into(), 0], |spots| spots.1[location as usize].map(f64::to_bits))
    }

    /// The name of the unit of distance, if the space knows it.
    pub fn unit(&self) -> Option<&'static str> {
        match self {
            Self::Points(points) => points.rounding.unit,
            Self::Streets(streets) => Some(streets.unit),
            Self::Grid(_) | Self::Graph(_) | Self::Matrix(_) => None,
        }
    }

    /// The user's name for a location.
    pub fn id(&self, location: u32) -> Cow<'_, str> {
        let location = location as usize;
        match self {
            Self::Grid(grid) => cell_id(location / grid.columns, location % grid.columns).into(),
            Self::Graph(graph) => graph.ids[location].as_str().into(),
            Self::Matrix(matrix) => matrix.ids[location].as_str().into(),
            Self::Points(Points { ids, .. }) | Self::Streets(Streets { ids, .. }) => ids.get(location),
        }
    }
}

/// What a grid's legend says about one cell. A cell with no role is open floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles(u8);

impl Roles {
    pub const OPEN: Self = Self(0);
    pub const WALL: Self = Self(1);
    pub const SITE: Self = Self(2);
    pub const DEMAND: Self = Self(4);
    pub const SOURCE: Self = Self(8);
    pub const OWN: Self = Self(16);
    pub const ENEMY: Self = Self(32);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the cell has any of the `wanted` roles.
    pub const fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    /// Whether the cell is an empty point of a Go board, and so a liberty.
    pub const fn is_empty_point(self) -> bool {
        !self.has(Self::WALL.with(Self::OWN).with(Self::ENEMY))
    }
}

/// A rectangle of cells, whose locations run row by row.
#[derive(Clone, Debug)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<Roles>,
    /// `moves: 8`.
    pub diagonal: bool,
    /// Whether the own stones of a game record are the white ones.
    pub plays_white: bool,
}

/// A network with a location per node.
#[derive(Clone, Debug)]
pub struct Graph {
    pub ids: Vec<String>,
    /// From, to and length. Loops and repeats may occur; the shortest repeat counts.
    pub edges: Vec<(u32, u32, f64)>,
    pub directed: bool,
}

/// Coordinates. A site and a demand point with one id may be two locations.
#[derive(Clone, Debug)]
pub struct Points {
    pub ids: Ids,
    /// `[x, y]`, which for haversine is longitude and latitude in degrees.
    pub coordinates: Vec<[f64; 2]>,
    pub metric: Metric,
    pub rounding: Readout,
}

/// How a length that the metric has measured becomes a distance: it is brought to the problem's unit, and rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Readout {
    /// The name of that unit, if the space knows it.
    pub unit: Option<&'static str>,
    /// How many of the metric's own units make one of it.
    pub divisor: f64,
    pub rule: Rounding,
}

impl Readout {
    #[inline]
    pub fn apply(self, length: f64) -> f64 {
        self.rule.apply(length / self.divisor)
    }
}

impl From<Rounding> for Readout {
    fn from(rule: Rounding) -> Self {
        Self { unit: None, divisor: 1.0, rule }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Euclidean,
    Manhattan,
    Haversine,
}

impl Metric {
    /// The mean radius of the Earth in metres.
    pub const EARTH_RADIUS: f64 = sphere::EARTH_RADIUS;

    /// In the unit of the coordinates, or in metres for haversine. A [`Readout`] makes a distance of it.
    #[inline]
    pub fn measure(self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> f64 {
        let (across, up) = ((x1 - x2).abs(), (y1 - y2).abs());
        match self {
            Self::Euclidean => (across * across + up * up).sqrt(),
            Self::Manhattan => across + up,
            Self::Haversine => sphere::arc(sphere::half_chord([x1, y1], [x2, y2])),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    None,
    Nearest,
    Down,
    Up,
    /// TSPLIB's `nint`, which forgives nothing.
    TsplibNearest,
    /// TSPLIB's ceiling, which forgives nothing.
    TsplibUp,
}

impl Rounding {
    #[inline]
    pub fn apply(self, distance: f64) -> f64 {
        // A whole number or a half is where a rounding jumps, so that is where an error in the last digit would show.
        let half = (2.0 * distance + 0.5).floor() / 2.0;
        let snapped = if (distance - half).abs() <= TOLERANCE * distance { half } else { distance };
        match self {
            Self::None => distance,
            Self::Nearest => (snapped + 0.5).floor(),
            Self::Down => snapped.floor(),
            Self::Up => snapped.ceil(),
            Self::TsplibNearest => (distance + 0.5).floor(),
            Self::TsplibUp => distance.ceil(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_or_a_whole_number_is_rounded_as_such_though_its_last_digit_is_off() {
        let half = Metric::Manhattan.measure([37.6, 56.7], [55.8, 57.0]);
        assert!(half < 18.5);
        assert_eq!([Rounding::Nearest.apply(half), Rounding::TsplibNearest.apply(half)], [19.0, 18.0]);
        let nearly_whole = Metric::Euclidean.measure([0.0, 0.0], [100_000.0, 1.0]);
        assert_eq!(
            [Rounding::Up, Rounding::TsplibUp].map(|up| up.apply(nearly_whole)),
            [100_000.0, 100_001.0]
        );
        assert_eq!([18.499_99, 4e12].map(|distance| Rounding::Nearest.apply(distance)), [18.0, 4e12]);
        assert_eq!(Rounding::Down.apply(4e12 + 0.5), 4e12);
    }
}
