//! Joins the tables to a matrix as it was read, and keeps and completes the part that they use.

use std::collections::{HashMap, HashSet};

use crate::input::context::Context;
use crate::input::description::{Absent, MatrixKeys};
use crate::input::error::quote;
use crate::input::ids::{Locator, Names, loosely, unguarded};
use crate::input::space::Placed;
use crate::input::space::join::{Joined, Listed};
use crate::input::table::Table;
use crate::model::number::is_formula;
use crate::model::{Demand, Instance, Matrix, MatrixRow, Sites, Space};

/// The origins or the destinations.
struct Side {
    names: Names,
    /// Those that a table would have by default come first.
    default_count: usize,
    is_used: Vec<bool>,
}

impl Side {
    fn new(own: &[String], mirrored: &[String], is_listed: bool) -> Self {
        let mut names = Names::of(own);
        mirrored.iter().for_each(|id| _ = names.number(id));
        Self { default_count: names.ids.len(), is_used: vec![!is_listed; names.ids.len()], names }
    }

    /// Marks `id` as used, if the side has it or it `may_join`.
    fn admit(&mut self, id: &str, may_join: bool) -> bool {
        let Some(number) = self.names.find(id).or_else(|| may_join.then(|| self.names.number(id))) else {
            return false;
        };
        self.is_used.resize(self.names.ids.len(), false);
        self.is_used[number as usize] = true;
        true
    }

    fn used(&self) -> Names {
        let mut used = Names::default();
        self.names
            .ids
            .iter()
            .zip(&self.is_used)
            .filter(|(_, is_used)| **is_used)
            .for_each(|(id, _)| _ = used.number(id));
        used
    }

    /// Admits the places of a table's rows. `other` is what the matrix has on its other side.
    fn admit_all(
        &mut self,
        context: &mut Context,
        table: &Table,
        other: &Names,
        keys: &MatrixKeys,
        noun: &str,
    ) {
        let allows_absent = keys.absent.choice() == Some(Absent::Unreachable);
        let mut is_missing = |&row: &usize| {
            let id = table.place(row);
            !self.admit(id, allows_absent || (keys.diagonal.has() && other.find(id).is_some()))
        };
        let missing: Vec<usize> = (0..table.len()).filter(&mut is_missing).collect();
        let (named, among) = (&self.names.ids[..self.default_count], format!("a {noun} in the matrix"));
        let locator = Locator::of_ids(if missing.is_empty() { &[] } else { named }, &among);
        let is_turned =
            missing.len() == table.len() && missing.iter().all(|&row| other.find(table.place(row)).is_some());
        for row in missing {
            table.unmatched(context, row, || match locator.explain(table.place(row)) {
                cause if is_turned => {
                    format!("{cause}, but on its other side; turn it with `rows` or `columns`")
                }
                cause if cause.ends_with('?') => cause,
                cause => format!("{cause}; if the router wrote nothing for it, add `absent: unreachable`"),
            });
        }
        let absent = &self.names.ids[self.default_count..];
        let unused = named.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used && !absent.is_empty());
        let unused: HashMap<String, &String> = unused.map(|(id, _)| (loosely(id), id)).collect();
        if let Some((id, alike)) = absent.iter().find_map(|id| Some((id, unused.get(&loosely(id))?))) {
            let cause = format!("{} has no route, since the matrix spells it {}", quote(id), quote(alike));
            context.doubt(
                table.label(),
                0,
                id,
                format!("{cause}; if they are one place, write its id one way"),
            );
        }
    }
}

/// Takes off the guards that `distances` puts on ids, unless the file does not guard them all, or the tables do too.
fn unguard(read: &mut Matrix, listed: &Listed) {
    let formulas = || read.ids.iter().map(String::as_str).filter(|id| is_formula(id));
    if formulas().next().is_none() || formulas().any(|id| unguarded(id) == id) {
        return;
    }
    let places: HashSet<&str> =
        listed.tables().flat_map(|table| (0..table.len()).map(|row| table.place(row))).collect();
    let matches = |spell: fn(&str) -> &str| formulas().filter(|id| places.contains(spell(id))).count();
    if matches(unguarded) >= matches(|id| id) {
        read.ids = read.ids.iter().map(|id| unguarded(id).to_owned()).collect();
    }
}

pub fn instance(
    context: &mut Context,
    mut read: Matrix,
    keys: &MatrixKeys,
    measuring: Option<(&str, usize)>,
    listed: &Listed,
) -> Option<Placed> {
    unguard(&mut read, listed);
    let (symmetric, diagonal) = (keys.symmetric.or(false), keys.diagonal.number(context));
    let (origins, destinations) = read.ids.split_at(read.rows().len());
    let mut sites = Side::new(origins, if symmetric { destinations } else { &[] }, listed.sites.is_some());
    let mut points = Side::new(destinations, if symmetric { origins } else { &[] }, listed.demand.is_some());
    let errors_before = context.error_count();
    for table in listed.sites.iter().chain(&listed.existing) {
        sites.admit_all(context, table, &points.names, keys, "site");
    }
    let mut candidates = sites.used().ids;
    for table in listed.rivals.iter().chain(&listed.plants) {
        sites.admit_all(context, table, &points.names, keys, "site");
        let theirs: HashSet<&str> = (0..table.len()).map(|row| table.place(row)).collect();
        candidates.retain(|id| listed.sites.is_some() || !theirs.contains(&**id));
    }
    if let Some(table) = &listed.demand {
        points.admit_all(context, table, &sites.names, keys, "demand point");
    }
    let from = sites.used();
    if let Some((key, line)) = measuring {
        let allows_absent = keys.absent.choice() == Some(Absent::Unreachable);
        if let Some(id) = candidates.iter().find(|id| !points.admit(id, allows_absent)) {
            let cause = format!(
                "`{key}` needs distances {}, but {} is not a demand id of the `matrix`",
                if key == "supply" { "from the plants to the sites" } else { "between sites" },
                quote(id)
            );
            context.error(line, format!("{cause}; if the file has each pair once, add `symmetric: true`"));
        }
    }
    if context.error_count() > errors_before {
        return None;
    }
    let to = points.used();
    let is_as_read = from.ids == origins && to.ids == destinations && !symmetric && diagonal.is_none();
    let matrix = if is_as_read {
        read.clone()
    } else {
        // The distances once more, and for a symmetric matrix also their reverses.
        context.need(&context.label.clone(), read.distances().count(), if symmetric { 48 } else { 16 })?;
        completed(&read, &from, &to, symmetric, diagonal)
    };
    let first = from.ids.len() as u32;
    let sites = match &listed.sites {
        Some(table) => Joined::placed(table, |id| from.find(id)).sites(),
        None => Sites::at(candidates.iter().filter_map(|id| from.find(id)).collect()),
    };
    let demand = match &listed.demand {
        Some(table) => Joined::placed(table, |id| Some(first + to.find(id)?)).demand(),
        None => Demand::at((first..).take(points.default_count).collect()),
    };
    let others = listed.others(|table| Joined::placed(table, |id| from.find(id)));
    Some((Instance::new(Space::Matrix(matrix), sites, demand), others))
}

/// The distances between these ids: those that the file gives, else those of the reverse pairs, else the diagonal.
pub fn completed(read: &Matrix, from: &Names, to: &Names, symmetric: bool, diagonal: Option<f64>) -> Matrix {
    let (origins, destinations) = read.ids.split_at(read.rows().len());
    let numbers = |ids: &[String], among: &Names| ids.iter().map(|id| among.find(id)).collect::<Vec<_>>();
    let mut reverses = vec![Vec::new(); from.ids.len()];
    if symmetric {
        let as_origin = numbers(destinations, from);
        for (row, end) in read.rows().iter().zip(numbers(origins, to)) {
            for (destination, distance) in row.routes() {
                if let (Some(start), Some(end)) = (as_origin[destination as usize], end) {
                    reverses[start as usize].push((end, distance));
                }
            }
        }
    }
    let (read_rows, ends) = (Names::of(origins), numbers(destinations, to));
    let row = |(id, reverses): (&String, Vec<(u32, f64)>)| {
        let given = read_rows.find(id).into_iter().flat_map(|origin| read.rows()[origin as usize].routes());
        let given = given.filter_map(|(destination, distance)| Some((ends[destination as usize]?, distance)));
        MatrixRow::of(given.chain(reverses).chain(to.find(id).zip(diagonal)).collect(), to.ids.len())
    };
    Matrix::new([&from.ids[..], &to.ids].concat(), from.ids.iter().zip(reverses).map(row).collect::<Vec<_>>())
}
