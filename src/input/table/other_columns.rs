//! The columns of a table that are no fields, as `where`, `per`, `sum`, `groups` and a sweep name them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::condition::Value;
use super::{BLANK, Column, Condition, Field, Frame, Notation, NumberReader, Table};
use crate::input::context::Context;
use crate::input::description::{Key, Text};
use crate::input::error::quote;
use crate::input::ids::normalise;
use crate::input::number::{Decimal, Range};
use crate::model::{Attribute, Grouping};

type Source<'a> = (&'a Table, &'a Frame);
type Framed<'a> = (&'a Frame, &'a Column);

/// A position among some sources, and a row of its frame.
type Address = Option<(usize, usize)>;

/// Gives the cells of the sites or the demand points, in the order of the model's rows.
pub struct OtherColumns<'a> {
    /// `sites` or `demand`.
    name: &'static str,
    /// The first that has a column gives it.
    tables: Vec<Source<'a>>,
    /// The tables of existing and further sites, which give it for the rows that the first lacks.
    added: Vec<Source<'a>>,
    row_count: usize,
    id: Box<dyn Fn(u32) -> Cow<'a, str> + 'a>,
}

impl<'a> OtherColumns<'a> {
    pub fn new(
        name: &'static str,
        tables: impl Iterator<Item = &'a Table>,
        added: impl Iterator<Item = &'a Table>,
        row_count: usize,
        id: impl Fn(u32) -> Cow<'a, str> + 'a,
    ) -> Self {
        let source = |table: &'a Table| Some((table, table.frame.as_ref()?));
        Self {
            name,
            tables: tables.filter_map(source).collect(),
            added: added.filter_map(source).collect(),
            row_count,
            id: Box::new(id),
        }
    }

    /// For each of the model's rows, where the first of `sources` that has it holds it.
    fn addresses(&self, sources: &[Source]) -> impl Iterator<Item = Address> {
        // The demand has the rows of its first table, in their order.
        let is_the_list = |table: &&Table| {
            self.name == "demand" && table.len() == self.row_count && std::ptr::eq(*table, self.tables[0].0)
        };
        let list = sources.first().map(|source| source.0).filter(is_the_list);
        (0..self.row_count as u32).map(move |row| {
            if let Some(table) = list {
                return Some((0, table.frame_rows[row as usize] as usize));
            }
            let id = (self.id)(row);
            sources
                .iter()
                .enumerate()
                .find_map(|(at, (table, _))| Some((at, table.frame_rows[table.row_of(&id)?] as usize)))
        })
    }

    /// The tables that give `columns`. If none has them all, the first, for its message.
    fn sources(
        &self,
        context: &mut Context,
        key: &str,
        line: usize,
        columns: &[&str],
    ) -> Option<Vec<Source<'a>>> {
        let has_all = |table: &&Source| columns.iter().all(|name| table.1.column(name).is_some());
        let found: Vec<_> = self
            .tables
            .iter()
            .find(has_all)
            .into_iter()
            .chain(self.added.iter().filter(has_all))
            .copied()
            .collect();
        match self.tables.first().or(self.added.first()) {
            Some(&first) => Some(if found.is_empty() { vec![first] } else { found }),
            None => {
                context.refuse(line, format!("`{key}` needs a `{}` table, whose columns it names", self.name))
            }
        }
    }

    /// The tables that give the column `name`, and that column in each.
    fn column(
        &self,
        context: &mut Context,
        key: &str,
        line: usize,
        name: &str,
    ) -> Option<(Vec<Source<'a>>, Vec<Framed<'a>>)> {
        let (sources, called) = (self.sources(context, key, line, &[name])?, format!("`{}`", self.name));
        let column =
            |&(_, frame): &Source<'a>| Some((frame, frame.named(context, key, line, name, &called)?));
        let columns = sources.iter().map(column).collect::<Option<_>>()?;
        Some((sources, columns))
    }

    /// Whether `condition` holds for each row.
    pub fn matching(&self, context: &mut Context, condition: &Condition) -> Option<Vec<bool>> {
        let columns: Vec<&str> = condition.clauses.iter().map(|clause| &*clause.column).collect();
        let sources = self.sources(context, "where", condition.line, &columns)?;
        let passes: Vec<_> =
            sources.iter().map(|source| condition.passes(context, source.1)).collect::<Option<_>>()?;
        let marks: Vec<bool> =
            self.addresses(&sources).map(|at| at.is_some_and(|(source, row)| passes[source][row])).collect();
        if !marks.contains(&true) {
            condition.warn_of_no_match(context, sources[0].0.label());
        }
        Some(marks)
    }

    /// The rows by their cells in the column that `key` names.
    pub fn grouping(&self, context: &mut Context, key: &Key<Text>) -> Option<Grouping> {
        let (sources, columns) = self.column(context, key.name, key.line, &key.get()?.0)?;
        Some(grouping(context, &columns, self.addresses(&sources)))
    }

    /// Each row's number in the column `name`, or `BLANK`.
    pub fn numbers(
        &self,
        context: &mut Context,
        key: &'static str,
        line: usize,
        name: &str,
        range: Range,
    ) -> Option<Vec<f64>> {
        let (sources, columns) = self.column(context, key, line, name)?;
        let reader = |(&(table, _), &(frame, column)): (&Source<'a>, &Framed<'a>)| {
            let find = || frame.columns.iter().position(|column| column.decimal_shown().is_some());
            let telling = std::iter::once_with(|| *table.telling_column.get_or_init(find)).flatten();
            let evidence = [column].into_iter().chain(telling.map(|at| &frame.columns[at]));
            let reader = NumberReader::new(Field::number(key, range), frame.notation, evidence);
            (
                reader.called(format!("the column {}", quote(&column.name))),
                &frame.origin,
                column.cells().collect::<Vec<_>>(),
            )
        };
        let mut readers: Vec<_> = sources.iter().zip(&columns).map(reader).collect();
        let mut number = |(source, row): (usize, usize)| {
            let (reader, origin, cells) = &mut readers[source];
            reader.read(context, origin, row, cells[row])
        };
        Some(self.addresses(&sources).map(|at| at.map_or(BLANK, &mut number)).collect())
    }

    /// Every column, but for the shapes and for what reports give under the same name.
    pub fn attributes(&self) -> Vec<Attribute> {
        let sources: Vec<Source> = self.tables.first().into_iter().chain(&self.added).copied().collect();
        let (addresses, mut attributes): (Vec<Address>, Vec<Attribute>) =
            (self.addresses(&sources).take_while(|_| !sources.is_empty()).collect(), Vec::new());
        for (table, frame) in &sources {
            for (at, Column { name, .. }) in frame.columns.iter().enumerate() {
                let is_reported = |field: &str| {
                    name.eq_ignore_ascii_case(field) && table.header(field).unwrap_or(field) == name
                };
                let is_known = ["id", "label", "capacity"].into_iter().any(is_reported)
                    || (is_reported("weight") && table.column("people").is_none() && self.name == "demand");
                if name.is_empty()
                    || frame.wkt_column == Some(at)
                    || is_known
                    || attributes.iter().any(|known| known.name == *name)
                {
                    continue;
                }
                let cells = |(_, frame): &Source<'a>| {
                    let column = frame.columns.iter().find(|column| column.name == *name)?;
                    Some((decimal(frame, column) == Decimal::Comma, column.cells().collect::<Vec<_>>()))
                };
                let cells: Vec<_> = sources.iter().map(cells).collect();
                let text = |&address: &Address| {
                    let (has_commas, cells) = cells[address?.0].as_ref()?;
                    Some((cells[address?.1].text(), *has_commas))
                };
                attributes.push(Attribute::new(
                    name,
                    addresses.iter().map(|address| text(address).unwrap_or_default()),
                ));
            }
        }
        attributes
    }

    /// Whether the column `name` is the one that gives `field`.
    pub fn is_field(&self, name: &str, field: &str) -> bool {
        self.tables.iter().any(|(table, frame)| {
            frame.column(name).is_some_and(|column| column.name == table.header(field).unwrap_or(field))
        })
    }

    /// Whether each row gives `field` a number of its own.
    pub fn gives(&self, field: &str) -> Vec<bool> {
        let columns: Vec<_> =
            self.tables.iter().filter_map(|(table, _)| Some((table, table.column(field)?))).collect();
        let gives = |row: u32| {
            columns
                .iter()
                .any(|(table, column)| table.row_of(&(self.id)(row)).is_some_and(|at| !column[at].is_nan()))
        };
        (0..self.row_count as u32).map(gives).collect()
    }
}

fn decimal(frame: &Frame, column: &Column) -> Decimal {
    match frame.notation {
        Notation::Stated(decimal) => decimal,
        _ => column.decimal_shown().unwrap_or(Decimal::Point),
    }
}

/// Groups rows by their cells in `columns`. Cells that `where` takes for one value are one group, spelt as the first.
pub fn grouping(
    context: &mut Context,
    columns: &[(&Frame, &Column)],
    rows: impl Iterator<Item = Address>,
) -> Grouping {
    let cells: Vec<(_, Vec<_>)> =
        columns.iter().map(|one| (decimal(one.0, one.1), one.1.cells().collect())).collect();
    let (mut names, mut numbers, mut merged) = (Vec::<String>::new(), HashMap::new(), None);
    let mut group = |(source, row): (usize, usize)| {
        let text = cells[source].1[row].text();
        let text = Some(normalise(&text)).filter(|text| !text.is_empty())?;
        let group = *numbers.entry(Value::of(&text, cells[source].0)).or_insert_with(|| {
            names.push(text.to_string());
            names.len() - 1
        });
        if names[group] != text {
            merged.get_or_insert_with(|| format!("{} and {}", quote(&names[group]), quote(&text)));
        }
        Some(group as u32)
    };
    let of_row = rows.map(|at| at.and_then(&mut group).unwrap_or(Grouping::NONE)).collect();
    if let Some(both) = merged {
        context.reading(
            columns[0].0.origin.label(),
            format!("{both} are taken for one {}", quote(&columns[0].1.name)),
        );
    }
    Grouping { names, of_row }
}
