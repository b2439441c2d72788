//! The columns of the tables that follow the entries. `results/README.md` explains each.

use super::detail::{Assignment, Group, SiteLoad, Step, Trip};
use super::entry::Entry;
use super::outlook::{PERIOD_COLUMNS, SCENARIO_COLUMNS};
use super::record::{Expected, Number, Row, Served};
use super::results::Report;
use super::table::{Cell, Table};
use super::verdict::{Verdict, meets_expectation};
use crate::model::number::show;
use crate::model::{Engine, Objective};

type Column = (&'static str, for<'a> fn(&'a Entry) -> Cell<'a>);

/// The columns of `results.csv`. New ones go at the end.
const RESULTS: &[Column] = &[
    ("problem", |entry| Cell::text(&entry.name)),
    ("file", |entry| Cell::text(&entry.row.file)),
    ("objective", |entry| Cell::word(entry.row.objective.map(Objective::name))),
    ("engine", |entry| Cell::text(entry.row.engine.name())),
    ("answered_by", |entry| Cell::word(entry.row.answered_by.map(Engine::name))),
    ("status", |entry| Cell::text(entry.row.status.name())),
    ("value", |entry| Cell::number(entry.row.value)),
    ("bound", |entry| Cell::number(entry.row.bound)),
    ("gap", |entry| entry.row.gap.map_or(Cell::Empty, |gap| Cell::Share(gap.0))),
    ("seconds", |entry| Cell::Seconds(entry.row.seconds)),
    ("expected", |entry| expected(&entry.row)),
    ("check", |entry| Cell::word(meets_expectation(&entry.row).map(|met| if met { "pass" } else { "fail" }))),
    ("message", |entry| Cell::text(&entry.row.message)),
    ("place", |entry| {
        entry.row.sweep.as_ref().and_then(|sweep| sweep.place).map_or(Cell::Empty, Cell::count)
    }),
    ("radius", |entry| Cell::number(entry.row.sweep.as_ref().and_then(|sweep| sweep.radius))),
    ("gain", |entry| entry.gain.map_or(Cell::Empty, Cell::Number)),
    ("served_share_by_weight", |entry| share(entry, Served::share_by_weight)),
    ("served_share_by_count", |entry| share(entry, Served::share_by_count)),
    ("optimal_placements", |entry| {
        entry.row.alternatives.as_ref().and_then(|all| all.optimal_count).map_or(Cell::Empty, Cell::count)
    }),
    ("common_sites", |entry| {
        entry.row.alternatives.as_ref().map_or(Cell::Empty, |all| Cell::text(all.common_sites.join("; ")))
    }),
    ("warnings", |entry| Cell::text(entry.row.warnings.join("; "))),
    ("then_value", |entry| Cell::number(entry.row.then_value)),
    ("before", |entry| Cell::number(entry.row.change.as_ref().and_then(|change| change.before))),
    ("mean_distance", |entry| Cell::number(entry.row.served.and_then(|served| served.mean_distance))),
    ("worst_distance", |entry| Cell::number(entry.row.served.and_then(|served| served.worst_distance))),
    ("unit", |entry| Cell::word(entry.row.unit.as_deref())),
    ("travel_cost", |entry| Cell::number(entry.row.costs.map(|costs| costs[0]))),
    ("opening_cost", |entry| Cell::number(entry.row.costs.map(|costs| costs[1]))),
    ("penalty_cost", |entry| Cell::number(entry.row.costs.map(|costs| costs[2]))),
    ("budget", |entry| Cell::number(entry.row.sweep.as_ref().and_then(|sweep| sweep.budget))),
    ("weight", |entry| Cell::word(entry.row.sweep.as_ref().and_then(|sweep| sweep.weight.as_deref()))),
    ("nodes", |entry| entry.row.nodes.map_or(Cell::Empty, |nodes| Cell::Number(nodes as f64))),
    ("root_bound", |entry| Cell::number(entry.row.root_bound)),
    ("seconds_to_best", |entry| entry.row.seconds_to_best.map_or(Cell::Empty, Cell::Seconds)),
    ("certificate", |entry| Cell::word(entry.row.certificate.as_deref())),
    ("geopackage", |entry| Cell::word(entry.row.gis.first().map(String::as_str))),
    ("handling_cost", |entry| Cell::number(entry.row.supply_costs().map(|costs| costs[0]))),
    ("supply_cost", |entry| Cell::number(entry.row.supply_costs().map(|costs| costs[1]))),
    ("past_nearest", |entry| Cell::number(entry.row.past_nearest)),
];

pub fn expected(row: &Row) -> Cell<'static> {
    match (row.expected, row.expected_then) {
        (None, _) => Cell::Empty,
        (Some(Expected::Infeasible), _) => Cell::text("infeasible"),
        (Some(Expected::Value(value)), None) => Cell::Number(value.0),
        (Some(Expected::Value(value)), Some(then)) => {
            Cell::text(format!("{}; {}", show(value.0), show(then.0)))
        }
    }
}

fn share(entry: &Entry, by: fn(&Served) -> Option<f64>) -> Cell<'static> {
    entry.row.served.as_ref().and_then(by).map_or(Cell::Empty, Cell::Share)
}

fn tabulate<'a>(entries: impl Iterator<Item = &'a Entry> + 'a, columns: Vec<Column>) -> Table<'a> {
    let names: Vec<&str> = columns.iter().map(|column| column.0).collect();
    Table::new(names, entries.map(move |entry| columns.iter().map(|(_, cell)| cell(entry)).collect()))
}

pub fn results(report: &Report) -> Table<'_> {
    tabulate(report.entries.iter(), RESULTS.to_vec())
}

/// Some columns of `results.csv`, for some entries.
pub fn selected<'a>(entries: impl Iterator<Item = &'a Entry> + 'a, names: &[&str]) -> Table<'a> {
    tabulate(entries, named(names))
}

fn named(names: &[&str]) -> Vec<Column> {
    names.iter().filter_map(|name| RESULTS.iter().find(|column| column.0 == *name).copied()).collect()
}

/// The few columns that fit a terminal or a ticket.
pub fn overview(report: &Report) -> Table<'_> {
    let all_proved = report.entries.iter().all(|entry| entry.row.status.is_proof());
    if report.compares_engines() {
        let bound = if all_proved { &[][..] } else { &["bound"] };
        return side_by_side(report, &[&["status", "value"], bound, &["seconds"]].concat(), &[]);
    }
    let mut names = vec!["problem", "objective", "status", "value"];
    names.extend(if all_proved { &[][..] } else { &["bound", "gap"] });
    names.extend(["then_value", "before", "gain", "optimal_placements", "answered_by", "seconds", "check"]);
    selected(report.entries.iter(), &names)
}

pub fn comparison(report: &Report) -> Table<'_> {
    side_by_side(
        report,
        &["status", "value", "seconds"],
        &["bound", "nodes", "root_bound", "seconds_to_best"],
    )
}

/// A row for each problem, with some of each engine's results `before` the verdict, and some `after` it.
fn side_by_side<'a>(report: &'a Report, before: &[&str], after: &[&str]) -> Table<'a> {
    let [before, after] = [before, after].map(|names| {
        let of_engine = |&engine| named(names).into_iter().map(move |column| (engine, column));
        report.engines.iter().flat_map(of_engine).collect::<Vec<(Engine, Column)>>()
    });
    let title = |(engine, (name, _)): &(Engine, Column)| format!("{engine}_{name}");
    let mut columns = vec!["problem".to_owned()];
    columns.extend(before.iter().map(title).chain(["verdict".to_owned()]).chain(after.iter().map(title)));
    let rows = report.problems().map(move |entries| {
        let cell = |(engine, (_, cell)): &(Engine, Column)| {
            entries.iter().find(|entry| entry.row.engine == *engine).map_or(Cell::Empty, cell)
        };
        let (name, verdict) = (Cell::text(&entries[0].name), Cell::text(Verdict::of(entries).name()));
        [name]
            .into_iter()
            .chain(before.iter().map(cell))
            .chain([verdict])
            .chain(after.iter().map(cell))
            .collect()
    });
    Table::new(columns, rows)
}

/// The tables that `table_of` gives for the entries as one, with each row led by `problem` and `engine`.
fn per_entry<'a>(
    report: &'a Report,
    columns: &[&str],
    table_of: impl Fn(&'a Entry) -> Table<'a> + 'a,
) -> Table<'a> {
    let rows = report.entries.iter().flat_map(move |entry| {
        let lead = move || [Cell::text(&entry.name), Cell::text(entry.row.engine.name())];
        table_of(entry).rows.map(move |cells| lead().into_iter().chain(cells).collect())
    });
    Table::new(["problem", "engine"].iter().chain(columns).copied(), rows)
}

/// Every batch writes this, so it makes no table for each entry.
pub fn placements(report: &Report) -> Table<'_> {
    let rows = report.entries.iter().flat_map(|Entry { name, row, .. }| {
        row.sites.iter().enumerate().map(move |(at, site)| {
            let words = [name, row.engine.name(), site, row.role(at), row.label_of(site).unwrap_or_default()];
            words.map(Cell::text).into_iter().chain(where_and_when(row, at)).collect()
        })
    });
    Table::new(["problem", "engine", "site", "role", "label", "x", "y", "period"], rows)
}

/// Of the site at this position in the row.
fn where_and_when(row: &Row, at: usize) -> [Cell<'_>; 3] {
    let position = row.positions.get(at).copied().flatten();
    let [x, y] = position.map_or([Cell::Empty, Cell::Empty], |position| position.map(Cell::Number));
    [x, y, Cell::word(row.period_of(at))]
}

pub fn scenarios(report: &Report) -> Table<'_> {
    per_entry(report, &SCENARIO_COLUMNS, |entry| entry.row.scenario_table())
}

pub fn periods(report: &Report) -> Table<'_> {
    per_entry(report, &PERIOD_COLUMNS, |entry| entry.row.period_table())
}

const FLOW_COLUMNS: [&str; 5] = ["plant", "site", "weight", "distance", "cost"];

pub fn flow_table(row: &Row) -> Table<'_> {
    let rows = row.flows().iter().map(|flow| {
        let numbers = [flow.weight, flow.distance, flow.cost].map(|number| Cell::Number(number.0));
        [Cell::text(&flow.plant), Cell::text(&flow.site)].into_iter().chain(numbers).collect()
    });
    Table::new(FLOW_COLUMNS, rows)
}

pub fn flows(report: &Report) -> Table<'_> {
    per_entry(report, &FLOW_COLUMNS, |entry| flow_table(&entry.row))
}

pub fn closed(report: &Report) -> Table<'_> {
    const COLUMNS: [&str; 2] = ["site", "label"];
    per_entry(report, &COLUMNS, |Entry { row, .. }| {
        Table::new(
            COLUMNS,
            row.closed().iter().map(|site| vec![Cell::text(site), Cell::word(row.label_of(site))]),
        )
    })
}

const ASSIGNMENT_COLUMNS: [&str; 10] = [
    "demand",
    "site",
    "distance",
    "weight",
    "share",
    "nearest_site",
    "nearest_distance",
    "before_distance",
    "label",
    "group",
];

pub fn assignment_table(row: &Row, assignments: Vec<Assignment>) -> Table<'_> {
    let site =
        |trip: Option<Trip>| trip.and_then(|(site, _)| row.sites.get(site)).map_or(Cell::Empty, Cell::text);
    let distance = |trip: Option<Trip>| Cell::number(trip.map(|(_, distance)| distance));
    let rows = assignments.into_iter().map(move |Assignment(demand, weight, trip, more)| {
        vec![
            Cell::text(demand),
            site(trip),
            distance(trip),
            Cell::Number(weight.0),
            Cell::Number(more.share.map_or(1.0, |share| share.0)),
            site(more.nearest),
            distance(more.nearest),
            Cell::number(more.before),
            Cell::text(more.label.unwrap_or_default()),
            Cell::text(more.group.unwrap_or_default()),
        ]
    });
    Table::new(ASSIGNMENT_COLUMNS, rows)
}

pub fn assignments(report: &Report) -> Table<'_> {
    per_entry(report, &ASSIGNMENT_COLUMNS, |entry| {
        assignment_table(&entry.row, report.detail(entry).assignments)
    })
}

pub const LOAD_FIGURES: [&str; 7] =
    ["points", "weight", "load", "capacity", "farthest", "utilisation", "loss_if_closed"];

impl SiteLoad {
    /// Under [`LOAD_FIGURES`].
    pub fn cells(&self) -> [Cell<'static>; 7] {
        [
            Cell::count(self.points),
            Cell::Number(self.weight.0),
            Cell::Number(self.load.0),
            Cell::number(self.capacity),
            Cell::number(self.farthest),
            self.utilisation().map_or(Cell::Empty, Cell::Share),
            Cell::number(self.loss_if_closed),
        ]
    }
}

fn load_columns() -> Vec<&'static str> {
    [&["site"][..], &LOAD_FIGURES, &["role", "label", "x", "y", "period"]].concat()
}

pub fn load_table(row: &Row, loads: Vec<SiteLoad>) -> Table<'_> {
    let rows = row.sites.iter().zip(loads).enumerate().map(|(at, (site, load))| {
        let words = [Cell::text(row.role(at)), Cell::word(row.label_of(site))];
        [Cell::text(site)]
            .into_iter()
            .chain(load.cells())
            .chain(words)
            .chain(where_and_when(row, at))
            .collect()
    });
    Table::new(load_columns(), rows)
}

pub fn loads(report: &Report) -> Table<'_> {
    per_entry(report, &load_columns(), |entry| load_table(&entry.row, report.detail(entry).loads))
}

const GROUP_COLUMNS: [&str; 6] =
    ["group", "weight", "served_weight", "mean_distance", "before_served_weight", "before_mean_distance"];

pub fn group_table<'a>(groups: Vec<Group>) -> Table<'a> {
    let rows = groups.into_iter().map(|group| {
        let figures: [Option<Number>; 5] = [
            Some(group.weight),
            Some(group.served_weight),
            group.mean_distance,
            group.before_served_weight,
            group.before_mean_distance,
        ];
        [Cell::text(group.group)].into_iter().chain(figures.map(Cell::number)).collect()
    });
    Table::new(GROUP_COLUMNS, rows)
}

pub fn groups(report: &Report) -> Table<'_> {
    per_entry(report, &GROUP_COLUMNS, |entry| group_table(report.groups(entry)))
}

pub fn alternatives(report: &Report) -> Table<'_> {
    const COLUMNS: [&str; 5] = ["rank", "value", "site", "then_value", "period"];
    per_entry(report, &COLUMNS, |Entry { row, .. }| {
        let ranked = row.alternatives.iter().flat_map(|all| all.placements());
        let rows = ranked.flat_map(move |(rank, value, then, sites)| {
            let period = move |at: usize| {
                row.outlook.as_ref().and_then(|all| all.name_of(*all.alternatives.get(rank - 1)?.get(at)?))
            };
            // The empty placement still gets a row.
            let sites = sites.iter().map(Cell::text).chain(sites.is_empty().then_some(Cell::Empty));
            sites.enumerate().map(move |(at, site)| {
                vec![
                    Cell::count(rank),
                    Cell::Number(value.0),
                    site,
                    Cell::number(then),
                    Cell::word(period(at)),
                ]
            })
        });
        Table::new(COLUMNS, rows)
    })
}

const TRACE_COLUMNS: [&str; 3] = ["seconds", "value", "bound"];

pub fn trace_table<'a>(trace: Vec<Step>) -> Table<'a> {
    let cells =
        |(seconds, value, bound)| vec![Cell::Seconds(seconds), Cell::number(value), Cell::number(bound)];
    Table::new(TRACE_COLUMNS, trace.into_iter().map(cells))
}

pub fn traces(report: &Report) -> Table<'_> {
    per_entry(report, &TRACE_COLUMNS, |entry| trace_table(report.detail(entry).trace))
}
