//! `inside` and `groups` by polygons: which rows a layer holds.

use super::context::Context;
use super::description::{Key, LayerValue, Text};
use super::error::{counted, quote};
use super::table::{Crs, Layer, Table, grouping};
use crate::model::{Grouping, Instance};

/// The sites or the demand of an instance.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Sites(&'a Instance),
    Demand(&'a Instance),
}

impl Rows<'_> {
    fn holders(self, context: &mut Context, layer: &Layer, key: &str, line: usize) -> Option<Vec<u32>> {
        let (Self::Sites(instance) | Self::Demand(instance)) = self;
        let (count, position, id): (_, fn(_, _) -> _, fn(_, _) -> _) = match self {
            Self::Sites(_) => (instance.sites.len(), Instance::site_position, Instance::site_id),
            Self::Demand(_) => (instance.demand.len(), Instance::demand_position, Instance::demand_id),
        };
        let positions = (0..count).map(|row| position(instance, row));
        if let Some(row) = positions.clone().position(|at| at.is_none()) {
            return context.refuse(line, unplaced(key, &id(instance, row as u32)));
        }
        let (crs, are_converted) = Crs::of_instance(instance);
        layer.holders(context, positions.flatten(), crs.as_ref(), are_converted)
    }

    /// Whether each row lies in or on a polygon of the layer.
    pub fn inside(self, context: &mut Context, key: &Key<LayerValue>) -> Option<Vec<bool>> {
        let layer = Layer::read(context, key.get()?)?;
        let marks = are_held(self.holders(context, &layer, key.name, key.line)?);
        if !marks.contains(&true) {
            let cause = format!("no row lies inside a polygon of {}", layer.frame.origin.label());
            context.warn(&context.label.clone(), key.line, cause);
        }
        Some(marks)
    }

    /// Each row's group is the cell, in the column `by`, of the first polygon that holds it.
    pub fn groups(self, context: &mut Context, layer: &LayerValue, by: &Key<Text>) -> Option<Grouping> {
        let layer = Layer::read(context, layer)?;
        let label = layer.frame.origin.label();
        let column = layer.frame.named(context, by.name, by.line, &by.get()?.0, label)?;
        let of_features =
            grouping(context, &[(&layer.frame, column)], (0..layer.frame.len()).map(|row| Some((0, row))));
        let mut of_row = self.holders(context, &layer, "groups", by.line)?;
        match of_row.iter().filter(|&&feature| feature == Grouping::NONE).count() {
            0 => {}
            count if count == of_row.len() => {
                return context.refuse(by.line, format!("no demand point lies inside a polygon of {label}"));
            }
            count => context
                .reading(label, format!("the polygons leave {} in no group", counted(count, "demand point"))),
        }
        for group in of_row.iter_mut().filter(|feature| **feature != Grouping::NONE) {
            *group = of_features.of_row[*group as usize];
        }
        Some(Grouping { of_row, ..of_features })
    }
}

/// `table` with only the rows that the layer holds, if `key` gives one.
pub fn keep_inside(context: &mut Context, mut table: Table, key: &Key<LayerValue>) -> Option<Table> {
    if !key.has() {
        return Some(table);
    }
    let layer = Layer::read(context, key.get()?)?;
    if let Some(row) = table.positions().position(|at| at.is_none()) {
        table.error(context, row, unplaced(key.name, &table.id(row)));
        return None;
    }
    let marks = are_held(layer.holders(context, table.positions().flatten(), table.crs.as_ref(), false)?);
    table.retain(&marks);
    context.note(table.label(), format!("`inside` keeps {} of {}", table.len(), counted(marks.len(), "row")));
    if table.len() == 0 {
        let cause =
            format!("no row of {} lies inside a polygon of {}", table.label(), layer.frame.origin.label());
        return context.refuse(key.line, cause);
    }
    Some(table)
}

fn are_held(holders: Vec<u32>) -> Vec<bool> {
    holders.into_iter().map(|feature| feature != Grouping::NONE).collect()
}

fn unplaced(key: &str, id: &str) -> String {
    format!("`{key}` needs the coordinates of every row, but {} has no `x` and `y`", quote(id))
}
