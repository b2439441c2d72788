//! Tables written out in the problem file.

use super::{BLANK, Field, Table};
use crate::input::context::Context;
use crate::input::error::quote_all;
use crate::input::yaml::{Node, Value};

impl Table {
    /// Reads rows that are maps, bare ids or, where a row has two ids, lists in the order of `fields`.
    pub fn from_list(context: &mut Context, rows: &[Node], key: &str, fields: &[Field]) -> Self {
        let mut table = Self::empty(&context.label, fields.iter().copied());
        let names: Vec<&str> = fields.iter().map(|field| field.name).collect();
        let id_count = table.id_columns.len();
        let (mut cells, mut ids, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            cells.clear();
            match &row.value {
                Value::Scalar(..) if id_count == 1 => cells.push(Some(row)),
                Value::List(items) if id_count == 2 && items.len() <= fields.len() => {
                    cells.extend(items.iter().map(Some));
                }
                Value::Map(_) => {
                    let map = context.fields(row, key, &names).unwrap_or_default();
                    // `null` is an id like any other.
                    let cell = |field: &Field| {
                        if field.required { map.written(field.name) } else { map.get(field.name) }
                    };
                    cells.extend(fields.iter().map(cell));
                }
                _ => {
                    let (shape, names) =
                        (if id_count == 1 { "an id" } else { "a list" }, names.iter().copied());
                    context.error(
                        row,
                        format!("each row of `{key}` must be {shape} or a map of {}", quote_all(names)),
                    );
                    continue;
                }
            }
            cells.resize(fields.len(), None);
            ids.clear();
            numbers.clear();
            for (field, &cell) in fields.iter().zip(&cells) {
                if field.required && cell.is_none() {
                    context.error(row, format!("a row of `{key}` lacks `{}`", field.name));
                }
                match (field.range, cell) {
                    (None, _) => {
                        ids.extend(
                            cell.and_then(|cell| context.id(cell, field.name))
                                .map(|id| table.names.number(&id)),
                        );
                    }
                    (Some(range), Some(cell)) => {
                        numbers.push(context.number(cell, field.name, range).unwrap_or(0.0))
                    }
                    (Some(_), None) => numbers.push(BLANK),
                }
            }
            if ids.len() == id_count {
                table.push(context, row.line, &ids, &numbers);
            }
        }
        table
    }
}
