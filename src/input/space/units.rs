//! The site field `units`: a row stands for so many, alike in all but their ids.

use std::collections::HashSet;

use crate::input::context::Context;
use crate::input::error::quote;
use crate::input::limits::UNITS;
use crate::model::number::{is_whole, show};
use crate::model::{Column, Instance};

/// A site's row with its id, roughly.
const BYTES_PER_UNIT: usize = 200;

/// `existing` are sites, each with how many of its units are open. Gives the rows of those units.
pub fn expand(context: &mut Context, instance: &mut Instance, existing: &[(u32, f64)]) -> Option<Vec<u32>> {
    let sites = &instance.sites;
    if sites.units == Column::Same(1.0) && existing.iter().all(|open| open.1 == 1.0) {
        return Some(existing.iter().map(|open| open.0).collect());
    }
    let mut counts: Vec<f64> = (0..sites.len()).map(|site| sites.units.get(site)).collect();
    for (site, count) in (0..).zip(counts.iter().copied()).chain(existing.iter().copied()) {
        if !is_whole(count) || count > UNITS as f64 {
            let id = quote(&instance.site_id(site));
            return context.refuse(
                0,
                format!(
                    "`units` must be a whole number up to the limit of {UNITS}, but is {} for {id}",
                    show(count)
                ),
            );
        }
    }
    existing.iter().for_each(|&(site, open)| counts[site as usize] = counts[site as usize].max(open));
    context.need(&context.label.clone(), counts.iter().sum::<f64>() as usize, BYTES_PER_UNIT)?;
    let (rows, numbers): (Vec<usize>, Vec<u32>) = counts
        .iter()
        .enumerate()
        .flat_map(|(site, &count)| (0..count as u32).map(move |unit| (site, unit)))
        .unzip();
    let numbered = |name: &str, unit: u32| {
        if unit == 0 || name.is_empty() { name.to_owned() } else { format!("{name}#{}", unit + 1) }
    };
    let mut units = sites.only(&rows);
    units.ids = rows
        .iter()
        .zip(&numbers)
        .map(|(&site, &unit)| numbered(&instance.site_id(site as u32), unit))
        .collect();
    units.labels.iter_mut().zip(&numbers).for_each(|(label, &unit)| *label = numbered(label, unit));
    let mut seen = HashSet::new();
    if let Some(id) = units.ids.iter().find(|&id| !seen.insert(id)) {
        return context.refuse(
            0,
            format!(
                "{} is the id of a site, and also of one of the `units` of another; rename it",
                quote(id)
            ),
        );
    }
    (units.units, units.earlier_units) = (Column::Same(1.0), numbers);
    instance.sites = units;
    let open = |&(site, count): &(u32, f64)| {
        (rows.partition_point(|&row| row < site as usize) as u32..).take(count as usize)
    };
    Some(existing.iter().flat_map(open).collect())
}
