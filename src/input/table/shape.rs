//! What a feature's geometry comes to: a position, a polygon, or lines.

use geo::{Centroid, LineString, MultiPolygon, Polygon};

pub type Position = [f64; 2];

const NO_GEOMETRY: &str = "has no geometry";
const SEVERAL_POINTS: &str = "is a `MultiPoint`, not a `Point`; export centroids instead";

/// In the coordinates of the file, without heights.
#[derive(Clone, Debug)]
pub enum Shape {
    Point(Position),
    /// Its centre, and its boundaries.
    Area(Box<(Position, Vec<Ring>)>),
    /// The vertices of each part.
    Lines(Vec<Vec<Position>>),
    /// Completes "feature 3 …".
    Unusable(&'static str),
}

/// The parts of a geometry, as any format gives them.
#[derive(Default)]
pub struct Geometry {
    pub points: Vec<Position>,
    pub lines: Vec<Vec<Position>>,
    pub rings: Vec<Ring>,
}

/// A boundary of a polygon, which may run either way round.
#[derive(Clone, Debug)]
pub struct Ring {
    pub vertices: Vec<Position>,
    pub is_hole: bool,
}

impl Geometry {
    /// Of a collection, only the parts of the highest dimension count.
    pub fn shape(mut self) -> Shape {
        self.lines.retain(|line| !line.is_empty());
        self.rings.retain(|ring| !ring.vertices.is_empty());
        let point = match self.points[..] {
            _ if self
                .rings
                .iter()
                .flat_map(|ring| ring.vertices.as_flattened())
                .any(|at| !at.is_finite()) =>
            {
                [f64::NAN; 2]
            }
            _ if !self.rings.is_empty() => centre_of_area(&self.rings),
            _ if !self.lines.is_empty() => return Shape::Lines(self.lines),
            // Binary formats write an empty point as NaN.
            [only] if !only[0].is_nan() => only,
            [] | [_] => return Shape::Unusable(NO_GEOMETRY),
            _ => return Shape::Unusable(SEVERAL_POINTS),
        };
        match point.iter().all(|coordinate| coordinate.is_finite()) {
            true if self.rings.is_empty() => Shape::Point(point),
            true => Shape::Area(Box::new((point, self.rings))),
            false => Shape::Unusable("has coordinates that are not numbers"),
        }
    }
}

impl Shape {
    /// Where a row of this shape stands.
    pub fn position(&self) -> Option<Position> {
        match self {
            Self::Point(point) => Some(*point),
            Self::Area(area) => Some(area.0),
            Self::Lines(_) | Self::Unusable(_) => None,
        }
    }

    /// Whether it may have been a line or a polygon, had it been readable.
    pub fn is_faulty(&self) -> bool {
        matches!(self, Self::Unusable(cause) if ![NO_GEOMETRY, SEVERAL_POINTS].contains(cause))
    }
}

/// One with no area stands at the centre of its outline.
fn centre_of_area(rings: &[Ring]) -> Position {
    let turn = turn_across_the_date_line(rings);
    let mut polygons: Vec<Polygon> = Vec::new();
    // A Shapefile may have a hole before its boundary, or wind every ring as a hole.
    let first_outer = rings.iter().position(|ring| !ring.is_hole);
    let (before, after) = rings.split_at(first_outer.unwrap_or(0));
    for Ring { vertices, is_hole } in after.iter().chain(before) {
        let ring: LineString =
            vertices.iter().map(|&[x, y]| [if x < 0.0 { x + turn } else { x }, y]).collect();
        match polygons.last_mut().filter(|_| *is_hole && first_outer.is_some()) {
            Some(polygon) => polygon.interiors_push(ring),
            None => polygons.push(Polygon::new(ring, Vec::new())),
        }
    }
    let [x, y] = MultiPolygon(polygons).centroid().map_or([f64::NAN; 2], Position::from);
    [if x > turn / 2.0 { x - turn } else { x }, y]
}

/// The width of the world, if the rings lie on both sides of longitude 180, in degrees or in Web Mercator. Otherwise 0.
/// No polygon in another system comes near both of those edges and passes neither.
pub fn turn_across_the_date_line(rings: &[Ring]) -> f64 {
    /// Half the width and half the height of each.
    const WORLDS: [(f64, f64); 2] = [(180.0, 90.0), (20_037_508.342_789_244, 2.1e7)];
    const NEAR: f64 = 5.0 / 6.0;
    const EDGE: f64 = 1.0 + 1e-6;
    let vertices = || rings.iter().flat_map(|ring| &ring.vertices);
    let straddles = |&(half, height): &(f64, f64)| {
        let mut sides = rings.iter().flat_map(|ring| ring.vertices.windows(2));
        vertices().all(|[x, y]| x.abs() <= EDGE * half && y.abs() <= height)
            && [1.0, -1.0].iter().all(|sign| vertices().any(|[x, _]| sign * x >= NEAR * half))
            // Such a side goes round the world, as Antarctica's does.
            && sides.all(|side| (side[0][0] - side[1][0]).abs() * EDGE < 2.0 * half)
    };
    WORLDS.into_iter().find(straddles).map_or(0.0, |(half, _)| 2.0 * half)
}

#[cfg(feature = "gis")]
pub fn centre_of_length(lines: &[Vec<Position>]) -> Option<Position> {
    lines
        .iter()
        .map(|line| LineString::from(line.clone()))
        .collect::<geo::MultiLineString>()
        .centroid()
        .map(Position::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rings_may_come_in_any_order_or_all_as_holes() {
        let square = |low: f64, high: f64, is_hole| Ring {
            vertices: vec![[low, low], [high, low], [high, high], [low, high], [low, low]],
            is_hole,
        };
        assert_eq!(centre_of_area(&[square(1.0, 3.0, true), square(0.0, 6.0, false)]), [3.125; 2]);
        assert_eq!(centre_of_area(&[square(0.0, 2.0, true), square(4.0, 6.0, true)]), [3.0; 2]);
    }
}
