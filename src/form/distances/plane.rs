//! Distances between coordinates.
//!
//! Each table is kept in small boxes of neighbours, and those in groups. A query skips the ones that are too far
//! away, ranks the rest by a cheap vectorised *key* that grows with distance, and measures only what it keeps.

use super::{NONE, Near, Table};
use crate::form::vector::{greater, lesser, vectorised};
use crate::model::number::{TOLERANCE, is_whole};
use crate::model::{Metric, Points, Readout, Rounding, sphere};

const BOX_SIZE: usize = 64;
const BOXES_IN_A_GROUP: usize = 32;
/// The share by which a key may pass a limit and still be measured: well above what a rounding forgives.
const KEY_SLACK: f64 = 10.0 * TOLERANCE;
/// The absolute error of a chord, which is a difference of positions on the unit sphere: some tens of last digits.
const CHORD_ERROR: f64 = 1e-14;

/// A point of the plane, or of the unit sphere for haversine.
type Position = [f64; 3];

pub struct Plane {
    metric: Metric,
    divisor: f64,
    rounding: Rounding,
    tables: [Cloud; 2],
}

struct Cloud {
    coordinates: Vec<[f64; 2]>,
    /// The rows, box by box.
    order: Vec<u32>,
    boxes: Vec<Bundle>,
    groups: Vec<Hull>,
}

struct Bundle {
    axes: [[f64; BOX_SIZE]; 3],
    hull: Hull,
}

/// A bounding box.
#[derive(Clone, Copy)]
struct Hull {
    low: Position,
    high: Position,
}

fn position(metric: Metric, [x, y]: [f64; 2]) -> Position {
    if metric != Metric::Haversine {
        return [x, y, 0.0];
    }
    let (longitude, latitude) = (x.to_radians(), y.to_radians());
    [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
}

#[inline(always)]
fn key(metric: Metric, [x, y, z]: Position) -> f64 {
    match metric {
        Metric::Euclidean => x * x + y * y,
        Metric::Manhattan => x.abs() + y.abs(),
        Metric::Haversine => x * x + y * y + z * z,
    }
}

impl Bundle {
    fn new(positions: &[Position], rows: &[u32]) -> Self {
        let axes: [[f64; BOX_SIZE]; 3] = std::array::from_fn(|axis| {
            std::array::from_fn(|slot| positions[rows[slot.min(rows.len() - 1)] as usize][axis])
        });
        let corner = |pick: fn(f64, f64) -> f64| axes.map(|axis| axis.into_iter().fold(axis[0], pick));
        Self { hull: Hull { low: corner(lesser), high: corner(greater) }, axes }
    }

    #[inline(always)]
    fn key_at(&self, metric: Metric, origin: Position, slot: usize) -> f64 {
        let [x, y, z] = &self.axes;
        key(metric, [x[slot] - origin[0], y[slot] - origin[1], z[slot] - origin[2]])
    }
}

impl Hull {
    fn around(boxes: &[Bundle]) -> Self {
        boxes.iter().fold(boxes[0].hull, |all, Bundle { hull, .. }| Self {
            low: std::array::from_fn(|axis| lesser(all.low[axis], hull.low[axis])),
            high: std::array::from_fn(|axis| greater(all.high[axis], hull.high[axis])),
        })
    }

    #[inline(always)]
    fn least_key(&self, metric: Metric, origin: Position) -> f64 {
        let gap = |axis: usize| {
            greater(greater(self.low[axis] - origin[axis], origin[axis] - self.high[axis]), 0.0)
        };
        key(metric, [gap(0), gap(1), gap(2)])
    }

    #[inline(always)]
    fn greatest_key(&self, metric: Metric, origin: Position) -> f64 {
        let span = |axis: usize| greater(origin[axis] - self.low[axis], self.high[axis] - origin[axis]);
        key(metric, [span(0), span(1), span(2)])
    }
}

impl Cloud {
    /// The boxes of a group, each with its rows.
    #[inline(always)]
    fn boxes_of(&self, group: usize) -> impl Iterator<Item = (&Bundle, &[u32])> {
        let first = group * BOXES_IN_A_GROUP;
        self.boxes[first..].iter().zip(self.order[first * BOX_SIZE..].chunks(BOX_SIZE)).take(BOXES_IN_A_GROUP)
    }
}

/// Splits `rows` along their widest axis again and again, at multiples of the box size while that is possible.
fn sort_by_locality(positions: &[Position], rows: &mut [u32]) {
    if rows.len() <= 2 {
        return;
    }
    let width = |axis: usize| {
        let values = rows.iter().map(|&row| positions[row as usize][axis]);
        values.clone().fold(f64::MIN, greater) - values.fold(f64::MAX, lesser)
    };
    let widths = [width(0), width(1), width(2)];
    let axis = (0..3).max_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0);
    let middle = rows.len().next_power_of_two() / 2;
    rows.select_nth_unstable_by(middle, |&a, &b| {
        positions[a as usize][axis].total_cmp(&positions[b as usize][axis])
    });
    let (low, high) = rows.split_at_mut(middle);
    sort_by_locality(positions, low);
    sort_by_locality(positions, high);
}

impl Plane {
    pub fn new(points: &Points, tables: [&Vec<u32>; 2]) -> Self {
        let mut shared_order: Option<Vec<u32>> = None;
        let clouds = tables.map(|locations| {
            let coordinates: Vec<_> = locations.iter().map(|&at| points.coordinates[at as usize]).collect();
            let positions: Vec<_> = coordinates.iter().map(|&point| position(points.metric, point)).collect();
            let order = shared_order.take().unwrap_or_else(|| {
                let mut order: Vec<u32> = (0..locations.len() as u32).collect();
                sort_by_locality(&positions, &mut order);
                order
            });
            shared_order = (tables[0] == tables[1]).then(|| order.clone());
            let boxes: Vec<_> = order.chunks(BOX_SIZE).map(|rows| Bundle::new(&positions, rows)).collect();
            let groups = boxes.chunks(BOXES_IN_A_GROUP).map(Hull::around).collect();
            Cloud { coordinates, order, boxes, groups }
        });
        let Readout { divisor, rule: rounding, .. } = points.rounding;
        Self { metric: points.metric, divisor, rounding, tables: clouds }
    }

    /// Whether distances are whole without rounding.
    pub fn is_whole_by_nature(&self) -> bool {
        let mut numbers = self.tables.iter().flat_map(|cloud| cloud.coordinates.as_flattened());
        self.metric == Metric::Manhattan && self.divisor == 1.0 && numbers.all(|&number| is_whole(number))
    }

    pub fn locality_order(&self, table: Table) -> Vec<u32> {
        self.tables[table as usize].order.clone()
    }

    /// By box of the demand, a key that none of its points exceeds within its own limit.
    pub fn horizons(&self, limits: &[f64]) -> Vec<f64> {
        let boxes = self.tables[Table::Demand as usize].order.chunks(BOX_SIZE);
        boxes
            .map(|rows| self.largest_key(rows.iter().map(|&row| limits[row as usize]).fold(0.0, f64::max)))
            .collect()
    }

    pub fn scan(
        &self,
        (table, row): (Table, u32),
        targets: Table,
        (limit, horizons): (f64, &[f64]),
        found: &mut Vec<Near>,
    ) {
        scan(
            self,
            self.tables[table as usize].coordinates[row as usize],
            &self.tables[targets as usize],
            (limit, if targets == Table::Demand { horizons } else { &[] }),
            found,
        );
    }

    pub fn nearest(&self, sites: &[u32], nearest: &mut [Near]) {
        let origins: Vec<_> = sites.iter().map(|&site| self.tables[0].coordinates[site as usize]).collect();
        if !origins.is_empty() {
            find_nearest(self, &origins, nearest);
        }
    }

    /// A key that no distance of at most `limit` exceeds, with room for rounding.
    fn largest_key(&self, limit: f64) -> f64 {
        let limit = limit * (1.0 + KEY_SLACK) + if self.rounding == Rounding::None { 0.0 } else { 1.0 };
        let limit = limit * self.divisor;
        match self.metric {
            Metric::Euclidean => limit * limit,
            Metric::Manhattan => limit,
            // A chord is never longer than its arc.
            Metric::Haversine => (limit / Metric::EARTH_RADIUS + CHORD_ERROR).powi(2),
        }
    }

    /// Turns the keys of a box into distances; `ends` gives a slot's two points, for where its key is not enough.
    #[inline(always)]
    fn finish(&self, keys: &mut [f64], ends: impl Fn(usize) -> [[f64; 2]; 2]) {
        match self.metric {
            Metric::Euclidean => keys.iter_mut().for_each(|key| *key = key.sqrt()),
            Metric::Manhattan => {}
            Metric::Haversine => {
                let mut degrees = [[0.0; BOX_SIZE]; 4];
                for (slot, [[x1, y1], [x2, y2]]) in (0..keys.len()).map(&ends).enumerate() {
                    (degrees[0][slot], degrees[1][slot], degrees[2][slot], degrees[3][slot]) =
                        (x1, y1, x2, y2);
                }
                let ([x1, y1, x2, y2], mut halves, mut arcs) = (degrees, [0.0; BOX_SIZE], [0.0; BOX_SIZE]);
                for slot in 0..BOX_SIZE {
                    halves[slot] = sphere::half_chord([x1[slot], y1[slot]], [x2[slot], y2[slot]]);
                    arcs[slot] = sphere::short_arc(halves[slot]);
                }
                for ((key, half), arc) in keys.iter_mut().zip(halves).zip(arcs) {
                    *key = if half <= sphere::SHORT { arc } else { sphere::arc(half) };
                }
            }
        }
        if self.divisor != 1.0 {
            keys.iter_mut().for_each(|key| *key /= self.divisor);
        }
        match self.rounding {
            Rounding::None => {}
            Rounding::Nearest => keys.iter_mut().for_each(|key| *key = Rounding::Nearest.apply(*key)),
            Rounding::Down => keys.iter_mut().for_each(|key| *key = Rounding::Down.apply(*key)),
            Rounding::Up => keys.iter_mut().for_each(|key| *key = Rounding::Up.apply(*key)),
            Rounding::TsplibNearest => {
                keys.iter_mut().for_each(|key| *key = Rounding::TsplibNearest.apply(*key))
            }
            Rounding::TsplibUp => keys.iter_mut().for_each(|key| *key = Rounding::TsplibUp.apply(*key)),
        }
    }
}

vectorised! {
    fn scan(plane: &Plane, from: [f64; 2], cloud: &Cloud, (limit, horizons): (f64, &[f64]), found: &mut Vec<Near>) {
        let (metric, origin, largest) = (plane.metric, position(plane.metric, from), plane.largest_key(limit));
        let mut kept = [Near::default(); BOX_SIZE];
        for (group, hull) in cloud.groups.iter().enumerate() {
            if hull.least_key(metric, origin) > largest {
                continue;
            }
            for (number, (bundle, rows)) in (group * BOXES_IN_A_GROUP..).zip(cloud.boxes_of(group)) {
                if bundle.hull.least_key(metric, origin) > horizons.get(number).map_or(largest, |&own| lesser(own, largest)) {
                    continue;
                }
                let mut distances = [0.0; BOX_SIZE];
                for (slot, distance) in distances.iter_mut().enumerate() {
                    *distance = bundle.key_at(metric, origin, slot);
                }
                plane.finish(&mut distances[..rows.len()], |slot| [from, cloud.coordinates[rows[slot] as usize]]);
                let mut count = 0;
                for (&row, &distance) in rows.iter().zip(&distances) {
                    kept[count % BOX_SIZE] = Near { row, distance };
                    count += usize::from(distance <= limit);
                }
                found.extend_from_slice(&kept[..count]);
            }
        }
    }

    fn find_nearest(plane: &Plane, origins: &[[f64; 2]], nearest: &mut [Near]) {
        let (metric, cloud) = (plane.metric, &plane.tables[1]);
        let positions: Vec<_> = origins.iter().map(|&origin| position(metric, origin)).collect();
        let (mut first, mut candidates) = (0, Vec::new());
        for (group, hull) in cloud.groups.iter().enumerate() {
            // One site is within this of the whole group, so a site that is farther from all of it serves none.
            let enough = positions.iter().fold(f64::INFINITY, |least, &origin| lesser(hull.greatest_key(metric, origin), least));
            candidates.clear();
            candidates.extend((0..origins.len()).filter(|&site| hull.least_key(metric, positions[site]) <= enough));
            for (bundle, rows) in cloud.boxes_of(group) {
                let (mut least, mut owner) = ([f64::INFINITY; BOX_SIZE], [u64::from(NONE); BOX_SIZE]);
                let mut worst = f64::INFINITY;
                // The site that served the last box is a good first guess, after which most others are too far.
                for site in std::iter::once(first).chain(candidates.iter().copied()) {
                    let origin = positions[site];
                    if bundle.hull.least_key(metric, origin) < worst {
                        for slot in 0..BOX_SIZE {
                            let key = bundle.key_at(metric, origin, slot);
                            owner[slot] = if key < least[slot] { site as u64 } else { owner[slot] };
                            least[slot] = lesser(key, least[slot]);
                        }
                        // Numbers that are not negative sort like their bits, and integer maxima vectorise.
                        worst = f64::from_bits(least.iter().map(|key| key.to_bits()).max().unwrap_or(0));
                    }
                }
                first = (owner[BOX_SIZE - 1] as usize).min(origins.len() - 1);
                plane.finish(&mut least[..rows.len()], |slot| {
                    [origins[(owner[slot] as usize).min(origins.len() - 1)], cloud.coordinates[rows[slot] as usize]]
                });
                for (slot, &row) in rows.iter().enumerate() {
                    nearest[row as usize] = Near { row: owner[slot] as u32, distance: least[slot] };
                }
            }
        }
    }
}
