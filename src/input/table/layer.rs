//! A layer of polygons, and what lies in or on them.

use geo::kernels::{Kernel, Orientation, RobustKernel};
use geo::{Intersects, Line};
use rstar::primitives::{GeomWithData, Line as Side, Rectangle};
use rstar::{AABB, Envelope, RTree};

use super::crs::Conversion;
use super::shape::{Position, turn_across_the_date_line};
use super::{Crs, Frame, Header, Shape, read_frame};
use crate::input::context::Context;
use crate::input::description::LayerValue;
use crate::input::error::quote;
use crate::model::Grouping;

/// A side in its tree, roughly.
const BYTES_PER_VERTEX: usize = 100;

struct Boundary {
    /// The row of the layer that it belongs to.
    feature: u32,
    is_hole: bool,
    sides: RTree<Side<Position>>,
}

pub struct Layer {
    /// The columns of its features.
    pub frame: Frame,
    crs: Option<Crs>,
    boundaries: RTree<GeomWithData<Rectangle<Position>, Boundary>>,
}

impl Layer {
    pub fn read(context: &mut Context, LayerValue(keys): &LayerValue) -> Option<Self> {
        let file = keys.open(context)?;
        let mut frame =
            read_frame(context, file, Header::Naming(&["wkt".to_owned(), "geometry".to_owned()]))?;
        let (shapes, label) = (frame.shapes.take().unwrap_or_default(), frame.origin.label());
        let mut boundaries = Vec::new();
        for (feature, shape) in (0..).zip(shapes) {
            let rings = match shape {
                Shape::Area(area) => area.1,
                Shape::Unusable(cause) if shape.is_faulty() => {
                    frame.origin.error(context, feature as usize, format!("it {cause}"));
                    return None;
                }
                // OpenStreetMap gives an area's tags to a node where nobody has drawn its outline.
                Shape::Point(_) | Shape::Lines(_) if !frame.is_of_tags => {
                    let cause = "it is no polygon, so nothing lies inside it; give it a buffer, or leave it out with `where`";
                    frame.origin.error(context, feature as usize, cause);
                    return None;
                }
                _ => continue,
            };
            context.need(label, rings.iter().map(|ring| ring.vertices.len()).sum(), BYTES_PER_VERTEX)?;
            // A Shapefile may wind every ring as a hole.
            let has_outer = rings.iter().any(|ring| !ring.is_hole);
            let turn = Some(turn_across_the_date_line(&rings)).filter(|&turn| turn == TURN).unwrap_or(0.0);
            for ring in rings {
                let corners = ring.vertices.iter().map(|&[x, y]| [if x < 0.0 { x + turn } else { x }, y]);
                let sides =
                    corners.clone().zip(corners.cycle().skip(1)).map(|(from, to)| Side::new(from, to));
                let (sides, is_hole) = (RTree::bulk_load(sides.collect()), ring.is_hole && has_outer);
                let bounds = Rectangle::from_aabb(sides.root().envelope());
                boundaries.push(GeomWithData::new(bounds, Boundary { feature, is_hole, sides }));
            }
        }
        if boundaries.is_empty() && !frame.is_filtered {
            return context.refuse_in(label, 0, "the file has no polygons");
        }
        let crs = frame.stated_crs.take().or(frame.declared_crs.take());
        Some(Self { frame, crs, boundaries: RTree::bulk_load(boundaries) })
    }

    /// For each position, the first feature that has it in or on it, else [`Grouping::NONE`].
    /// The positions are in `system` or, if `are_converted`, in its longitude and latitude.
    pub fn holders(
        &self,
        context: &mut Context,
        positions: impl Iterator<Item = Position> + Clone,
        system: Option<&Crs>,
        are_converted: bool,
    ) -> Option<Vec<u32>> {
        let bring = self.bringing(context, positions.clone(), system, are_converted)?;
        let holder = |at: Position| self.turns().filter_map(|turn| self.holder([at[0] + turn, at[1]])).min();
        Some(positions.map(|at| bring(at).and_then(holder).unwrap_or(Grouping::NONE)).collect())
    }

    /// Whether each straight line between two of `vertices`, which are in degrees, touches a polygon.
    #[cfg(feature = "gis")]
    pub fn touches(
        &self,
        context: &mut Context,
        vertices: &[Position],
        lines: impl Iterator<Item = [u32; 2]>,
    ) -> Option<Vec<bool>> {
        let bring = self.bringing(context, vertices.iter().copied(), Some(&Crs::degrees()), false)?;
        let vertices: Vec<_> = vertices.iter().map(|&vertex| bring(vertex)).collect();
        let meets = |[from, to]: [Position; 2]| {
            let bounds = AABB::from_corners(from, to);
            let near = self.boundaries.locate_in_envelope_intersecting(bounds);
            let mut sides =
                near.flat_map(|boundary| boundary.data.sides.locate_in_envelope_intersecting(bounds));
            sides.any(|side| Line::new(side.from, side.to).intersects(&Line::new(from, to)))
                || self.holder(from).is_some()
        };
        let touches = |ends: [u32; 2]| {
            let [Some(from), Some(mut to)] = ends.map(|end| vertices[end as usize]) else { return false };
            if self.is_geographic() {
                // A street across the date line goes the short way.
                to[0] -= TURN * ((to[0] - from[0]) / TURN).round();
            }
            self.turns().any(|turn| meets([from, to].map(|[x, y]| [x + turn, y])))
        };
        Some(lines.map(touches).collect())
    }

    fn is_geographic(&self) -> bool {
        let bounds = self.boundaries.root().envelope();
        let is_on_the_globe =
            |[x, y]: Position| x.abs() <= TURN && y.abs() <= TURN / 4.0 + f64::from(f32::EPSILON);
        self.crs.as_ref().is_some_and(Crs::is_geographic)
            && is_on_the_globe(bounds.lower())
            && is_on_the_globe(bounds.upper())
    }

    /// Some sources count longitudes up to 360.
    fn turns(&self) -> impl Iterator<Item = f64> {
        [0.0, TURN, -TURN].into_iter().take(if self.is_geographic() { 3 } else { 1 })
    }

    /// What brings positions into the layer's system, in which its sides are straight.
    fn bringing(
        &self,
        context: &mut Context,
        mut positions: impl Iterator<Item = Position> + Clone,
        system: Option<&Crs>,
        are_converted: bool,
    ) -> Option<Conversion> {
        let (label, bounds) = (self.frame.origin.label(), self.boundaries.root().envelope());
        let sample = positions.clone().next().filter(|_| self.boundaries.size() > 0);
        let conversion = match (sample, system, &self.crs) {
            (None, ..) => return Some(Box::new(Some)),
            (_, Some(_), Some(own)) if own.is_geographic() && !self.is_geographic() => Err(format!(
                "the polygons are no longitudes and latitudes, as {} has them; give their `crs`",
                quote(&own.name)
            )),
            (_, Some(system), Some(own)) => system.transfer(are_converted, own, bounds.center()),
            (_, Some(system), None) => system.transfer(are_converted, system, bounds.center()),
            (_, None, _) => Ok(Box::new(Some) as Conversion),
        };
        let conversion = conversion.map_err(|cause| context.error_in(label, 0, cause)).ok()?;
        if system.is_none() || self.crs.is_none() {
            // Only the numbers can tell that the two are in one system.
            let all = positions.by_ref().filter_map(&conversion).map(AABB::from_point);
            let all = all.fold(AABB::new_empty(), |all, one| all.merged(&one));
            let [own, theirs] = [bounds, all]
                .map(|one| [one.lower(), one.upper()].as_flattened().iter().all(|at| at.abs() <= TURN));
            if own != theirs && !all.intersects(&bounds) {
                let cause =
                    "the polygons lie far from all the rows, and one of the two has no declared system";
                return context.refuse_in(label, 0, format!("{cause}; give `crs` beside its `file`"));
            }
        }
        Some(conversion)
    }

    fn holder(&self, at: Position) -> Option<u32> {
        let around = self.boundaries.locate_all_at_point(at).map(|boundary| &boundary.data);
        let mut depths: Vec<(u32, i64)> =
            around.map(|boundary| (boundary.feature, boundary.depth(at))).filter(|one| one.1 != 0).collect();
        depths.sort_unstable();
        // Counting rings, and not crossings, is right even where the parts of a feature overlap.
        let mut features = depths.chunk_by(|first, second| first.0 == second.0);
        features.find(|own| own.iter().map(|one| one.1).sum::<i64>() > 0).map(|own| own[0].0)
    }
}

const TURN: f64 = 360.0;

impl Boundary {
    /// 1 within an outer ring, -1 within a hole, 0 outside either, and on the ring more than all holes take away.
    fn depth(&self, at: Position) -> i64 {
        let mut is_within = false;
        for side in self.sides.locate_in_envelope_intersecting(AABB::from_corners(at, [f64::MAX, at[1]])) {
            let [low, high] =
                if side.from[1] <= side.to[1] { [side.from, side.to] } else { [side.to, side.from] };
            match RobustKernel::orient2d(low.into(), high.into(), at.into()) {
                Orientation::Collinear if low[0].min(high[0]) <= at[0] => return u32::MAX.into(),
                // A vertex on the ray counts for the side above it alone.
                Orientation::CounterClockwise if at[1] < high[1] => is_within = !is_within,
                _ => {}
            }
        }
        i64::from(is_within) * if self.is_hole { -1 } else { 1 }
    }
}
