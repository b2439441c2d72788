//! The kinds of space. Each joins the `sites` and `demand` tables to its own places, which gives an instance.

mod existing;
mod graph;
pub mod grid;
mod join;
mod matrix;
mod points;
mod spaced;
#[cfg(feature = "gis")]
mod streets;
mod units;

pub use join::Listed;

use super::context::Context;
use super::description::{Description, Keys};
use super::table::{Purpose, header_key, to_one_system};
use crate::model::{Instance, Objective, SpaceKind, System};

/// What a space makes of the tables: an instance with its sites and demand, and the rows of the other tables.
type Placed = (Instance, join::Others);

/// Reads the space and its tables. Without an objective it still reports what faults it can.
pub fn instance<'a>(
    context: &mut Context,
    description: &'a Description,
    objective: Option<Objective>,
) -> Option<(Instance, Listed<'a>)> {
    context.named_columns = description.named_columns().into_iter().map(header_key).collect();
    let mut listed = Listed::read(context, description, objective);
    let key =
        description.one_of(context, context.first_line, &SpaceKind::ALL.map(SpaceKind::key), "a problem")?;
    let kind = SpaceKind::ALL.into_iter().find(|kind| kind.key() == key)?;
    if let Some(objective) = objective.filter(|objective| !objective.descriptor().spaces.contains(&kind)) {
        let line = description.given().into_iter().find(|given| given.0 == key)?.1;
        let kinds: Vec<&str> = objective.descriptor().spaces.iter().map(|kind| kind.key()).collect();
        return context.refuse(
            line,
            format!("`{objective}` has no meaning on `{key}`; it needs `{}`", kinds.join("` or `")),
        );
    }
    if let (Some(every), SpaceKind::Matrix) = (description.every(), kind) {
        return context.refuse(
            every.line,
            "`every` has no meaning on a `matrix`, which has no straight lines; list the `sites`",
        );
    }
    if description.more_sites.has() && !matches!(kind, SpaceKind::Points | SpaceKind::Streets) {
        return context.refuse(
            description.more_sites.line,
            "`more_sites` goes with `points` or `streets`; list them in `sites`",
        );
    }
    if description.trips.has() {
        refuse_beside_trips(context, description, kind)?;
    }
    if let (Some(existing), Some(sites)) = (&mut listed.existing, &listed.sites) {
        existing::place_by_sites(existing, sites);
    }
    if !matches!(kind, SpaceKind::Points | SpaceKind::Streets) {
        let goes_in_order = description.matrix.get().is_some_and(|keys| !keys.ids.or(true));
        listed.spell_ids(context, goes_in_order)?;
    }
    if kind == SpaceKind::Streets {
        to_one_system(context, listed.tables_mut(), Purpose::Streets)?;
    } else if kind != SpaceKind::Points {
        to_one_system(context, listed.tables_mut(), Purpose::Drawing)?;
        listed.tables_mut().for_each(|table| table.doubt_degrees(context));
    }
    let (mut instance, [rivals, existing, plants, destinations, more_sites]) = match kind {
        SpaceKind::Grid => grid::read(context, &description.grid, objective?, &listed),
        SpaceKind::Graph => graph::read(context, &description.graph, &listed),
        SpaceKind::Points => {
            points::read(context, &description.points, &description.unit, objective, &mut listed)
        }
        SpaceKind::Matrix => {
            matrix::read(context, &description.matrix, measuring_key(description, objective), &mut listed)
        }
        #[cfg(feature = "gis")]
        SpaceKind::Streets => {
            streets::read(context, &description.streets, &description.unit, objective, &listed)
        }
        #[cfg(not(feature = "gis"))]
        SpaceKind::Streets => context.refuse(
            description.streets.line,
            "this build cannot read `streets`; install emplace with its default feature `gis`",
        ),
    }?;
    (instance.rivals, instance.plants, instance.demand.ends) = (rivals, plants, destinations.locations);
    // A row that has no place has been reported, and the two ends of the others are out of step.
    listed.incomplete |= listed.destinations.is_some() && instance.demand.ends.len() != instance.demand.len();
    instance.system = system(&listed);
    if listed.demand_is_sites {
        instance.sites = listed.demand_as_sites(&instance.demand);
    }
    if let Some(every) = description.every() {
        spaced::thin(context, &mut instance, every)?;
    }
    listed.default_the_unlisted(context, &mut instance);
    existing::add_more(context, &mut instance, &listed, more_sites);
    let existing = existing::add(context, &mut instance, &mut listed, existing);
    listed.existing_sites = units::expand(context, &mut instance, &existing)?;
    if let Some(objective) = objective.filter(|objective| objective.descriptor().sites_fill_their_place) {
        listed.refuse_shared_sites(context, objective);
    }
    (!listed.incomplete).then_some((instance, listed))
}

fn refuse_beside_trips(context: &mut Context, description: &Description, kind: SpaceKind) -> Option<()> {
    let cause = match kind {
        _ if description.demand.has() => "takes the place of `demand`; keep one of them",
        SpaceKind::Matrix => "has no meaning on a `matrix`, which gives no way on from a site; use a `graph`",
        _ if description.every().is_some() => {
            "does not go with `every`, which makes candidates from `demand`"
        }
        SpaceKind::Streets if !description.sites.has() => "on `streets` needs a `sites` table",
        _ if description.streets.get().is_some_and(|keys| keys.transit.has()) => {
            "do not go with `transit`, on which a detour would depend on how long one stays"
        }
        _ if description.streets.get().is_some_and(|keys| keys.direction.has()) => {
            "go from `from` to `to`, so they do not go with `direction`"
        }
        _ => return Some(()),
    };
    context.refuse(description.trips.line, format!("`trips` {cause}"))
}

/// That of the sites, if the tables differ.
fn system(listed: &Listed) -> Option<System> {
    let mut tables = listed.site_tables().chain(listed.tables());
    tables.find_map(|table| {
        Some(System { text: table.crs.as_ref()?.text.clone(), is_converted: table.is_converted })
    })
}

/// What asks for distances between sites, if anything does, and its line.
fn measuring_key(description: &Description, objective: Option<Objective>) -> Option<(&'static str, usize)> {
    let spacing =
        description.rules().map(|rule| &rule.spacing).find(|key| key.has()).map(|key| (key.name, key.line));
    let measuring = objective.filter(|objective| objective.descriptor().measures_between_sites);
    measuring
        .map(|objective| (objective.name(), description.objective.line))
        .or(spacing)
        .or(description.supply.has().then_some(("supply", description.supply.line)))
}
