//! Coordinates in the wrong system, the wrong order, or from a geocoder that failed.

use crate::input::context::Context;
use crate::input::error::quote;
use crate::model::{Instance, Metric, Points};

/// The box around some points.
#[derive(Clone, Copy)]
struct Bounds([f64; 2], [f64; 2]);

impl Bounds {
    fn of(mut points: impl Iterator<Item = [f64; 2]>) -> Option<Self> {
        let first = points.next()?;
        Some(points.fold(Self(first, first), |Self(low, high), [x, y]| {
            Self([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)])
        }))
    }

    fn span(self) -> f64 {
        Metric::Euclidean.measure(self.0, self.1)
    }

    fn gap(self, other: Self) -> f64 {
        let along = |axis: usize| (self.0[axis] - other.1[axis]).max(other.0[axis] - self.1[axis]).max(0.0);
        along(0).hypot(along(1))
    }

    fn swapped(self) -> Self {
        Self([self.0[1], self.0[0]], [self.1[1], self.1[0]])
    }
}

const ORIGIN: Bounds = Bounds([0.0; 2], [0.0; 2]);
/// Something is out of place when it is this many times as far from the rest as they are wide.
const FAR: f64 = 20.0;

pub fn raise(context: &mut Context, instance: &Instance, points: &Points, is_metric_stated: bool) {
    let (all, label) = (&points.coordinates, context.label.clone());
    if all.len() > 2 && all.iter().all(|&point| point == all[0]) {
        let cause = "every distance is 0, as all points have the same coordinates; check the geocoder's run";
        return context.doubt(&label, 0, &points.ids.get(0), cause);
    }
    let found = || all.iter().copied().filter(|&point| point != [0.0; 2]);
    let Some(bounds) = Bounds::of(found()) else { return };
    if !is_metric_stated && points.metric != Metric::Haversine && look_like_degrees(found(), bounds) {
        let remedy = "if they are, add `metric: haversine` to `points`, and if not, `metric: euclidean`";
        context.error(0, format!("`x` and `y` look like longitude and latitude; {remedy}"));
    }
    let table = |locations: &[u32]| {
        Bounds::of(locations.iter().map(|&at| all[at as usize]).filter(|&point| point != [0.0; 2]))
    };
    let apart = table(&instance.sites.locations)
        .zip(table(&instance.demand.locations))
        .and_then(|(sites, demand)| apart(sites, demand, points.metric));
    match apart {
        Some(cause) => context.doubt(&label, 0, &instance.site_id(0), cause),
        None => strays(context, points, bounds),
    }
}

/// Within the globe's range, with many decimals, and away from the origin, around which made-up points lie.
fn look_like_degrees(points: impl Iterator<Item = [f64; 2]>, bounds: Bounds) -> bool {
    const SAMPLE: usize = 100;
    /// So many points that are drawn from 0 upwards leave no wide margin.
    const MANY: usize = 20;
    let Bounds(low, high) = bounds;
    let fits = |x: usize, y: usize| low[x].min(-high[x]) >= -180.0 && low[y].min(-high[y]) >= -90.0;
    let distance = bounds.gap(ORIGIN);
    let fewest_decimals = if distance > FAR * bounds.span() { 2 } else { 3 };
    let decimals = |number: f64| number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let sample: Vec<f64> = points.take(SAMPLE).flatten().collect();
    let precise = sample.iter().filter(|&&number| decimals(number) >= fewest_decimals).count();
    let has_margin = |axis: usize| low[axis].max(-high[axis]) > ((high[axis] - low[axis]) / 2.0).max(1.0);
    (fits(0, 1) || fits(1, 0))
        && (distance > bounds.span().max(1.0)
            || (sample.len() >= 2 * MANY && (has_margin(0) || has_margin(1))))
        && 2 * precise >= sample.len()
        && sample.len() > 2
}

fn apart(sites: Bounds, demand: Bounds, metric: Metric) -> Option<String> {
    let (gap, span) = (sites.gap(demand), sites.span().max(demand.span()));
    let swapped_gap = sites.swapped().gap(demand);
    if gap > 3.0 * span && FAR * swapped_gap < gap && (metric == Metric::Haversine || span > 0.0) {
        let axes = if metric == Metric::Haversine {
            "longitude and latitude"
        } else {
            "`x` and `y`, or longitude and latitude,"
        };
        return Some(format!(
            "the sites lie far from the demand, but among it with {axes} exchanged; swap the two headers in the table that has them wrong"
        ));
    }
    let are_spread = sites.span() > 0.0 && demand.span() > 0.0;
    (are_spread && gap > FAR * span)
        .then(|| "the sites lie far from all the demand; give both tables one system of coordinates, with the same signs".to_owned())
}

/// A geocoder puts what it cannot find at 0, 0, or at a namesake across the world.
fn strays(context: &mut Context, points: &Points, bounds: Bounds) {
    /// In degrees: about 500 km, within which an outlying depot is no surprise.
    const NEARBY: f64 = 5.0;
    let (all, is_geographic) = (&points.coordinates, points.metric == Metric::Haversine);
    let mut doubt = |test: &dyn Fn([f64; 2]) -> bool, fault: &str| {
        // No geocoder has placed the cells of a raster.
        let is_stray = |&at: &usize| test(all[at]) && points.ids.cell(at).is_none();
        let mut ids: Vec<_> = (0..all.len()).filter(is_stray).map(|at| points.ids.get(at)).collect();
        ids.sort_unstable();
        ids.dedup();
        for id in ids.iter().filter(|_| 2 * ids.len() < all.len()) {
            context.doubt(
                &context.label.clone(),
                0,
                id,
                format!("the coordinates of {} are {fault}", quote(id)),
            );
        }
    };
    let is_off = match is_geographic {
        true => bounds.gap(ORIGIN) > NEARBY,
        false => bounds.span() > 0.0 && bounds.gap(ORIGIN) > FAR * bounds.span(),
    };
    let fault = "0, 0, far from the rest; if the address was not found, mend or delete the row";
    doubt(&|point| is_off && point == [0.0; 2], fault);
    if !is_geographic || all.len() < 4 {
        return;
    }
    // The box of the middle of the points, which a few strays cannot stretch.
    let middle = |axis: usize| {
        let mut values: Vec<f64> = all.iter().map(|point| point[axis]).collect();
        let cut = all.len() / 4;
        [cut, all.len() - 1 - cut].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
    };
    let ([west, east], [south, north]) = (middle(0), middle(1));
    let core = Bounds([west, south], [east, north]);
    let gap = |[x, y]: [f64; 2]| {
        [-360.0, 0.0, 360.0]
            .map(|turn| core.gap(Bounds([x + turn, y], [x + turn, y])))
            .into_iter()
            .fold(f64::MAX, f64::min)
    };
    let fault = "far from the rest; check their signs, and the order of longitude and latitude";
    doubt(&|point| !(is_off && point == [0.0; 2]) && gap(point) > NEARBY.max(FAR * core.span()), fault);
}
