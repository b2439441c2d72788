//! `existing` as a table of its own. A row whose id is a site's is that site, and the others are added to the sites.
//! So are all those of `more_sites`.

use super::Listed;
use crate::input::context::Context;
use crate::input::error::{counted, quote};
use crate::input::ids::SiteFinder;
use crate::input::table::Table;
use crate::model::{Column, Instance, Metric, Sites};

/// What goes before the numbers of rows that have no ids, where those would pass for other sites.
const PREFIX: &str = "existing ";

/// Lets a row that names a site, and does not say where it stands, stand where the site does.
pub fn place_by_sites(existing: &mut Table, sites: &Table) {
    let is_open = |row: &usize| !existing.has_made_ids && !existing.stands_elsewhere(*row);
    let site = |row: usize| Some((row, sites.row_named(&existing.id(row))?));
    let rows: Vec<_> = (0..existing.len()).filter(is_open).filter_map(site).collect();
    for (row, site) in rows.into_iter().filter(|&(_, site)| sites.stands_elsewhere(site)) {
        existing.put_at(row, sites.place(site));
    }
}

/// Brings the rows of the table, as the space has `joined` them, among the sites. Gives their rows there,
/// each with the number of its units.
pub fn add(
    context: &mut Context,
    instance: &mut Instance,
    listed: &mut Listed,
    mut joined: Sites,
) -> Vec<(u32, f64)> {
    let Some(table) = listed.existing.as_ref().filter(|table| table.len() == joined.len()) else {
        return Vec::new();
    };
    let are_apart = table.has_made_ids || listed.site_tables().next().is_some_and(|sites| sites.has_made_ids);
    let finder = SiteFinder::new(instance);
    let mut named: Vec<Option<u32>> = (0..table.len()).map(|row| finder.find(&table.id(row))).collect();
    let is_taken = |row: usize| listed.site_tables().any(|sites| sites.row_of(&table.id(row)).is_some());
    if are_apart && (named.iter().any(Option::is_some) || (0..table.len()).any(is_taken)) {
        named.fill(None);
        listed.existing.iter_mut().for_each(|table| table.spell_ids(PREFIX));
        joined.ids = listed.existing.iter().flat_map(|table| table.names.ids.clone()).collect();
        if let Some(id) = joined.ids.iter().find(|id| finder.find(id).is_some()) {
            context.error(
                0,
                format!("{} is the id of a site, so give the `existing` table an `id` column", quote(id)),
            );
        }
    }
    let Some(table) = &listed.existing else { return Vec::new() };
    let first_added = instance.sites.len();
    let added: Vec<usize> = (0..table.len()).filter(|&row| named[row].is_none()).collect();
    let pairs = || named.iter().enumerate().filter_map(|(row, site)| Some((row, (*site)? as usize)));
    pairs().for_each(|(row, site)| doubt_namesake(context, instance, table, &joined, row, site));
    append(instance, joined.only(&added));
    let Sites { capacity, radius, min_load, attraction, handling, labels, locations, .. } =
        &mut instance.sites;
    for (field, column) in [
        ("capacity", capacity),
        ("radius", radius),
        ("min_load", min_load),
        ("attraction", attraction),
        ("handling", handling),
    ] {
        let Some(given) = table.numbers(field) else { continue };
        let mut numbers: Vec<f64> = (0..locations.len()).map(|site| column.get(site)).collect();
        pairs().filter(|&(row, _)| !given[row].is_nan()).for_each(|(row, site)| numbers[site] = given[row]);
        *column = Column::of(numbers);
    }
    for (row, site) in
        pairs().filter(|&(row, _)| table.labels.get(row).is_some_and(|label| !label.is_empty()))
    {
        labels.resize(locations.len(), String::new());
        labels[site].clone_from(&table.labels[row]);
    }
    context.note(
        table.label(),
        format!("{} among the sites, and {} added to them", counted(pairs().count(), "row"), added.len()),
    );
    pairs()
        .chain(added.into_iter().zip(first_added..))
        .map(|(row, site)| (site as u32, joined.units.get(row)))
        .collect()
}

/// Brings the rows of `more_sites`, as the space has `joined` them, among the sites.
pub fn add_more(context: &mut Context, instance: &mut Instance, listed: &Listed, joined: Sites) {
    let Some(table) = listed.more_sites.as_ref().filter(|table| table.len() == joined.len()) else { return };
    let finder = SiteFinder::new(instance);
    for row in (0..table.len()).filter(|&row| finder.find(&table.id(row)).is_some()) {
        table.error(
            context,
            row,
            format!("{} is a site already; give it another `id`", quote(&table.id(row))),
        );
    }
    append(instance, joined);
}

/// Two files that each count their rows have ids in common by chance.
fn doubt_namesake(
    context: &mut Context,
    instance: &Instance,
    table: &Table,
    joined: &Sites,
    row: usize,
    site: usize,
) {
    let own = instance.space.spots().map(|spots| spots.1[joined.locations[row] as usize]);
    let metric = if instance.is_geographic() { Metric::Haversine } else { Metric::Euclidean };
    let away = |site: usize| Some(metric.measure(own?, instance.site_position(site)?));
    let is_elsewhere = match away(site) {
        Some(gap) => {
            gap > 0.0
                && (0..instance.sites.len()).any(|other| away(other).is_some_and(|near| near < gap / 2.0))
        }
        None => joined.locations[row] != instance.sites.locations[site],
    };
    if is_elsewhere {
        let id = table.id(row);
        let cause = format!(
            "{} is also the id of a site that stands elsewhere; if they are two, give one another id",
            quote(&id)
        );
        context.doubt(table.label(), 0, &id, cause);
    }
}

fn append(instance: &mut Instance, mut more: Sites) {
    let Instance { sites, space, .. } = instance;
    let counts = [sites.len(), more.len()];
    if !sites.ids.is_empty() || !more.ids.is_empty() {
        for table in [&mut *sites, &mut more].into_iter().filter(|table| table.ids.is_empty()) {
            table.ids = table.locations.iter().map(|&location| space.id(location).into_owned()).collect();
        }
    }
    // A list that is empty has nothing to say of any row.
    fn join<T: Clone + Default>(first: &mut Vec<T>, second: Vec<T>, [before, after]: [usize; 2]) {
        if !first.is_empty() || !second.is_empty() {
            first.resize(before, T::default());
            first.extend(second);
            first.resize(before + after, T::default());
        }
    }
    sites.locations.append(&mut more.locations);
    join(&mut sites.ids, more.ids, counts);
    join(&mut sites.labels, more.labels, counts);
    join(&mut sites.positions.rows, more.positions.rows, counts);
    sites.positions.geographic |= more.positions.geographic;
    for (own, other) in [
        (&mut sites.cost, more.cost),
        (&mut sites.attraction, more.attraction),
        (&mut sites.handling, more.handling),
        (&mut sites.units, more.units),
        (&mut sites.min_load, more.min_load),
        (&mut sites.capacity, more.capacity),
        (&mut sites.radius, more.radius),
    ] {
        let all = (0..counts[0]).map(|row| own.get(row)).chain((0..counts[1]).map(|row| other.get(row)));
        *own = Column::of(all.collect());
    }
}
