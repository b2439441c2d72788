//! A radius that reaches nothing or everything is usually in the wrong unit.

use crate::form::{Distances, Scratch};
use crate::input::Room;
use crate::input::context::Context;
use crate::input::description::Description;
use crate::input::unreachable::BYTES_PER_LOCATION;
use crate::model::number::{at_most, show};
use crate::model::{Problem, Space};

/// Sites times nodes or locations that a warning may cost. Past it, evenly spaced sites stand for the rest.
const MOST_WORK: usize = 2_000_000;

/// A radius up to this many times the longest distance is generous, but no slip of units: a metre is over three feet.
const LEAST_UNIT_RATIO: f64 = 3.0;

/// A radius in metres that falls short of the shortest trip by this factor may well be meant in kilometres or miles.
const OTHER_UNIT_RATIO: f64 = 20.0;

/// Refuses a radius in the space's own unit of length that is of use only in a larger one.
pub fn of_radius(context: &mut Context, description: &Description, problems: &[Problem]) {
    const LARGEST_SUSPECT: f64 = 500.0;
    let Some(radius) = problems.iter().filter_map(|problem| problem.radius).reduce(f64::max) else { return };
    let (instance, unit) = (&problems[0].instance, problems[0].instance.space.unit());
    let Some(unit @ ("metres" | "feet")) = unit.filter(|_| !description.unit.has()) else { return };
    if radius == 0.0
        || instance.demand.are_trips()
        || radius > LARGEST_SUSPECT
        || Room::Checked.ask(instance.space.location_count(), BYTES_PER_LOCATION).is_err()
    {
        return;
    }
    let (distances, mut scratch, mut found) = (Distances::new(instance), Scratch::default(), Vec::new());
    let mut reaches = |limit: f64| {
        (0..instance.sites.len() as u32).any(|site| {
            distances.points_near(site, limit, &mut scratch, &mut found);
            found.iter().any(|near| near.distance > 0.0)
        })
    };
    if !reaches(OTHER_UNIT_RATIO * radius) && reaches(f64::INFINITY) {
        let cause = format!("a `radius` of {} {unit} is far shorter than any trip", show(radius));
        context.error(
            description.radius.line,
            format!("{cause}; say which unit is meant with `unit: km`, `unit: mi` or `unit: {unit}`"),
        );
    }
}

pub fn radius_warning(problem: &Problem) -> Option<String> {
    let (radius, instance) = (problem.radius?, &problem.instance);
    Room::Checked.ask(instance.space.location_count(), BYTES_PER_LOCATION).ok()?;
    let distances = Distances::new(instance);
    let search_size = match &instance.space {
        // However large the map, a few sites are tried.
        Space::Streets(streets) if streets.transit.is_some() => MOST_WORK / 4,
        Space::Streets(streets) => {
            (streets.network.node_count + streets.network.edges.len()).min(MOST_WORK / 8)
        }
        space => space.location_count(),
    };
    let stride = (instance.sites.len() * search_size).div_ceil(MOST_WORK).max(1);
    let (mut scratch, mut found) = (Scratch::default(), Vec::new());
    let (mut shortest, mut longest) = (f64::INFINITY, 0.0_f64);
    let (mut all_have_routes, mut any_is_on_a_site) = (true, false);
    for site in (0..instance.sites.len() as u32).step_by(stride) {
        distances.points_near(site, f64::INFINITY, &mut scratch, &mut found);
        all_have_routes &= found.len() == instance.demand.len();
        any_is_on_a_site |= found.iter().any(|near| near.distance == 0.0);
        // A site on a demand point reaches it at any radius.
        for near in found.iter().filter(|near| near.distance > 0.0) {
            (shortest, longest) = (shortest.min(near.distance), longest.max(near.distance));
        }
        if at_most(shortest, radius) && !at_most(longest, radius) {
            return None;
        }
    }
    let sampled = if stride > 1 { " in a sample of sites" } else { "" };
    let (reach, end, distance) = match at_most(longest, radius) {
        _ if shortest.is_infinite() => return None,
        true if all_have_routes && radius > LEAST_UNIT_RATIO * longest => ("everything", "longest", longest),
        // A router that stops at the radius writes no longer distance.
        true => return None,
        // No unit turns 0 into anything else.
        false if any_is_on_a_site && radius == 0.0 => return None,
        false if any_is_on_a_site => ("only the demand at a site's own place", "shortest other", shortest),
        false => ("nothing", "shortest", shortest),
    };
    let (radius, distance) = (show(radius), show(format!("{distance:.5e}").parse().unwrap_or(distance)));
    Some(format!(
        "`radius: {radius}` reaches {reach}: the {end} distance{sampled} is {distance}; check its unit"
    ))
}
