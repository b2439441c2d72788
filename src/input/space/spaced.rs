//! `sites: {every: D}`: candidates made from the demand, no two of them within D.

use rstar::RTree;

use crate::input::context::Context;
use crate::input::description::{Amount, Key};
use crate::input::error::{counted, quote};
use crate::model::number::{TOLERANCE, at_most, rank};
use crate::model::{Instance, Metric, Space};

/// Thins out sites that are the demand points, row for row.
pub fn thin(context: &mut Context, instance: &mut Instance, key: &Key<Amount>) -> Option<()> {
    let (spacing, demand) = (key.number(context)?, &instance.demand);
    let metric = if instance.is_geographic() { Metric::Haversine } else { Metric::Euclidean };
    let spacing = match &instance.space {
        Space::Points(points) => spacing * points.rounding.divisor,
        _ => spacing,
    };
    let position = |point: usize| match &instance.space {
        Space::Grid(grid) => {
            let cell = demand.locations[point] as usize;
            Some([(cell % grid.columns) as f64, (cell / grid.columns) as f64])
        }
        _ => instance.demand_position(point),
    };
    if let Some(point) = (0..demand.len()).find(|&point| position(point).is_none()) {
        let id = quote(&instance.demand_id(point as u32));
        return context
            .refuse(key.line, format!("`every` measures in a straight line, but {id} has no `x` and `y`"));
    }
    let mut order: Vec<(i64, u32)> =
        (0..demand.len()).map(|point| (rank(-demand.weight.get(point)), point as u32)).collect();
    order.sort_unstable();
    // A chord is never longer than its arc, so the tree finds all that are near enough, and the metric decides.
    let reach = (spacing * (1.0 + 2.0 * TOLERANCE)
        + if metric == Metric::Haversine { CHORD_ERROR } else { 0.0 })
    .powi(2);
    let (mut tree, mut picked) = (RTree::<Candidate>::new(), Vec::new());
    for (point, at) in
        order.into_iter().filter_map(|(_, point)| Some((point as usize, position(point as usize)?)))
    {
        let spot = in_space(metric, at);
        if !tree
            .locate_within_distance(spot, reach)
            .any(|near| at_most(metric.measure(at, near.data), spacing))
        {
            tree.insert(Candidate::new(spot, at));
            picked.push(point);
        }
    }
    picked.sort_unstable();
    context.note(
        &context.label.clone(),
        format!("`every` makes {} from the demand", counted(picked.len(), "candidate")),
    );
    instance.sites = instance.sites.only(&picked);
    Some(())
}

type Candidate = rstar::primitives::GeomWithData<[f64; 3], [f64; 2]>;

/// In metres: far more than rounding moves a point on the globe.
const CHORD_ERROR: f64 = 1e-6;

fn in_space(metric: Metric, [x, y]: [f64; 2]) -> [f64; 3] {
    if metric != Metric::Haversine {
        return [x, y, 0.0];
    }
    let ((east, prime), (north, level)) = (x.to_radians().sin_cos(), y.to_radians().sin_cos());
    [level * prime, level * east, north].map(|part| part * Metric::EARTH_RADIUS)
}
