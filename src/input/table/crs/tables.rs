//! Bringing the tables of a problem to one coordinate system.

use super::{Crs, Kind};
use crate::input::context::Context;
use crate::input::error::{Fault, quote};
use crate::input::table::Table;
use crate::input::unit::Unit;

/// What the coordinates of a problem's tables are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Drawing,
    /// With a stated metric of the plane.
    Plane,
    /// With no stated metric.
    Measuring,
    Haversine,
    Streets,
}

/// Leaves `tables` in the system that they share, or brings them all to longitude and latitude.
/// Gives the unit that their projections have, if distances are to be in it.
pub fn to_one_system<'a>(
    context: &mut Context,
    tables: impl Iterator<Item = &'a mut Table>,
    purpose: Purpose,
) -> Option<Option<Unit>> {
    let errors_before = context.error_count();
    let first_position = |table: &Table| table.positions().flatten().next();
    let mut tables: Vec<_> = tables.filter_map(|table| Some((first_position(table)?, table))).collect();
    let mut systems: Vec<Crs> = Vec::new();
    for (sample, table) in &tables {
        let new = table.crs.clone().filter(|crs| !systems.iter().any(|seen| seen.is_same(crs, *sample)));
        systems.extend(new);
    }
    let keeps_its_system = match (&systems[..], purpose) {
        ([], _) => true,
        (_, Purpose::Streets) | ([_, _, ..], _) => false,
        ([_], Purpose::Drawing | Purpose::Plane) => true,
        ([only], Purpose::Measuring) => is_measured_as_it_is(context, only, &tables)?,
        ([only], Purpose::Haversine) => only.is_geographic(),
    };
    // Within one system, no shift of its datum changes a distance.
    let needs_shift = systems.len() > 1 || purpose == Purpose::Streets;
    for (_, table) in tables.iter_mut().filter(|_| !keeps_its_system) {
        let converted = match (table.crs.clone(), &systems[..]) {
            (Some(crs), _) => table.convert(context, &crs, needs_shift),
            (None, _) if purpose == Purpose::Streets => Ok(()),
            (None, [only]) => table.convert(context, only, needs_shift),
            (None, _) if systems.iter().all(Crs::is_geographic) => Ok(()),
            (None, _) => {
                let cause = "the coordinates have no declared system, and the other tables differ in theirs";
                Err(Fault::new(0, format!("{cause}; give `crs` beside `file`")))
            }
        };
        match converted {
            Ok(()) => table.geographic |= purpose != Purpose::Streets,
            Err(fault) if purpose == Purpose::Drawing => context.warn(table.label(), fault.line, fault.cause),
            Err(fault) => context.error_in(table.label(), fault.line, fault.cause),
        }
    }
    // Whoever has every table in feet means feet, even if they must then be measured on the globe.
    let name = |crs: &Crs| crs.unit().map(|unit| unit.name);
    let unit = systems.first().filter(|first| systems.iter().all(|crs| name(crs) == name(first)));
    let unit = unit.filter(|_| purpose == Purpose::Measuring || keeps_its_system).and_then(Crs::unit);
    (context.error_count() == errors_before).then_some(unit)
}

fn is_measured_as_it_is(context: &mut Context, crs: &Crs, tables: &[([f64; 2], &mut Table)]) -> Option<bool> {
    /// The share by which a plane's scale may be off.
    const MOST_ERROR: f64 = 0.01;
    let Kind::Projected(_) = crs.kind else { return Some(crs.unknown().is_none()) };
    let label = tables.iter().find(|table| table.1.crs.is_some())?.1.label();
    let positions = tables.iter().flat_map(|(_, table)| table.positions().flatten());
    match crs.scale_error(positions) {
        Ok(error) if error <= MOST_ERROR => return Some(true),
        Ok(error) => {
            let off = format!("its plane is up to {:.0}% off here", 100.0 * error);
            context.reading(label, format!("{} is measured by `haversine`, since {off}", quote(&crs.name)));
            return Some(false);
        }
        Err(cause) => {
            context.error_in(label, 0, format!("{cause}; or add `metric: euclidean` to measure in its plane"))
        }
    }
    None
}

impl Table {
    fn convert(&mut self, context: &mut Context, crs: &Crs, needs_shift: bool) -> Result<(), Fault> {
        let convert = crs
            .conversion(true)
            .or_else(|cause| if needs_shift { Err(cause) } else { crs.conversion(false) });
        let convert = convert.map_err(|cause| Fault::new(0, cause))?;
        let mut positions: Vec<_> = self.positions().collect();
        for (row, position) in positions.iter_mut().enumerate() {
            let Some(position) = position else { continue };
            let line = self.origin.place(self.frame_rows[row] as usize).1;
            *position = convert(*position).ok_or_else(|| Fault::new(line, crs.outside(*position)))?;
        }
        for (name, column) in &mut self.number_columns {
            let Some(axis) = ["x", "y"].iter().position(|axis| axis == name) else { continue };
            for (number, position) in column.iter_mut().zip(&positions) {
                *number = position.map_or(*number, |position| position[axis]);
            }
        }
        crs.report(context, self.label());
        (self.geographic, self.is_converted, self.crs) = (true, true, Some(crs.clone()));
        Ok(())
    }
}
