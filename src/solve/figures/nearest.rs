//! The nearest of some sites to each demand point, whatever the radii.

use crate::check::{Travel, nearest_of_all};
use crate::model::{Instance, Problem, Served, Service};

/// By demand point. It takes one search, however many the sites.
pub fn nearest(instance: &Instance, sites: &[u32], travel: &Travel) -> Vec<Option<Service>> {
    nearest_of_all(instance, sites, f64::INFINITY, travel)
}

/// The same for the `sites` of a placement. Of sites equally near, a point has the one that serves it.
pub fn nearest_open(
    problem: &Problem,
    sites: &[u32],
    served: &Served,
    travel: &Travel,
) -> Vec<Option<Service>> {
    let serves_nearest = !problem.assigns()
        && !problem.instance.sites.radius.limits_any()
        && problem.objective().takes_loads();
    if serves_nearest && served.iter().all(Option::is_some) {
        return served.to_vec();
    }
    let settle = |(nearest, own): (Option<Service>, &Option<Service>)| {
        own.filter(|own| nearest.is_none_or(|nearest| own.distance <= nearest.distance)).or(nearest)
    };
    let open: Vec<u32> =
        sites.iter().copied().filter(|site| problem.closed.binary_search(site).is_err()).collect();
    nearest(&problem.instance, &open, travel).into_iter().zip(served.iter()).map(settle).collect()
}
