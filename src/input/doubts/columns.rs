//! Columns that look as if they should count but that nothing reads, and cells that leave a number open.

use std::borrow::Cow;

use crate::input::context::Context;
use crate::input::description::Description;
use crate::input::error::{quote, quote_all};
use crate::input::ids::SiteFinder;
use crate::input::space::Listed;
use crate::input::stated::typed;
use crate::input::table::{Spare, Table, has_word, header_key};
use crate::model::{Futures, Problem, Rule};

const COST_WORDS: [&str; 8] = ["cost", "costs", "price", "rent", "capex", "fee", "investment", "fixedcost"];
/// Each key that picks sites, with the words that head a column of marks for it.
const MARKS: [(&str, &[&str]); 3] = [
    ("require", &["require", "required", "mandatory", "predefined"]),
    ("forbid", &["forbid", "forbidden", "exclude", "excluded"]),
    ("existing", &["existing", "exists", "built"]),
];

pub fn of_columns(context: &mut Context, description: &Description, problem: &Problem, listed: &Listed) {
    let (sites, demand): (Vec<_>, Vec<_>) =
        (listed.site_tables().collect(), listed.demand_tables().collect());
    let all = || listed.tables().chain(&listed.points);
    // One file may serve as several tables.
    let spare = |tables: &[&'_ Table]| -> Vec<(String, Spare)> {
        let is_read = |table: &Table, spare: &Spare| {
            all().any(|other| other.label() == table.label() && other.reads(&spare.header))
        };
        let spare = tables.iter().flat_map(|&table| table.spare.iter().map(move |spare| (table, spare)));
        spare
            .filter(|(table, spare)| !is_read(table, spare))
            .map(|(table, spare)| (table.label().to_owned(), spare.clone()))
            .collect()
    };
    let (of_sites, of_demand, errors_before) = (spare(&sites), spare(&demand), context.error_count());
    let (objective, rivals): (_, Vec<_>) = (problem.objective(), listed.rivals.iter().collect());
    let of_rivals = spare(&rivals);
    for (label, spare) in &of_sites {
        refuse_marks(context, label, spare, objective.serves_demand() && !description.existing.has());
    }
    let (competes, of_existing) = (objective.competes(), spare(&listed.existing.iter().collect::<Vec<_>>()));
    let of_plants = spare(&listed.plants.iter().collect::<Vec<_>>());
    let on_request = [
        (
            "handling",
            problem.aim.prices().is_some_and(|prices| prices.supply_rate.is_some()),
            [&of_sites[..], &of_existing, &of_plants],
        ),
        ("units", problem.aim.busy().is_some(), [&of_sites, &of_existing, &[]]),
        ("attraction", competes, [&of_sites[..], &of_existing, &of_rivals]),
        ("min_load", objective.takes_loads(), [&of_sites, &of_existing, &[]]),
        ("radius", objective.takes("radius"), [&of_sites, &of_existing, &of_demand]),
    ];
    for (field, _, spare) in on_request.into_iter().filter(|field| field.1) {
        let is_named = |spare: &&(String, Spare)| {
            header_key(&spare.1.header) == header_key(field) && spare.1.mark.is_some()
        };
        if let Some((label, spare)) = spare.into_iter().flatten().find(is_named) {
            refuse_unused(context, label, spare, &mapping(field, spare));
        }
    }
    if context.error_count() > errors_before {
        return;
    }
    let is_replaced =
        |all: &Futures| all.cases().all(|(scenario, period)| all.weights(scenario, period).is_some());
    if problem.uses_weights()
        && problem.setting.weight.is_none()
        && !problem.futures.as_deref().is_some_and(is_replaced)
    {
        refuse_open_numbers(context, "weight", &demand, of_demand.iter(), |_| true);
    }
    refuse_open_numbers(context, "people", &demand, [].iter(), |_| true);
    if problem.uses_costs() {
        let finder = std::cell::LazyCell::new(|| SiteFinder::new(&problem.instance));
        let is_forbidden = |site: u32| {
            problem.rules.iter().any(|rule| matches!(rule, Rule::Forbid(all) if all.contains(&site)))
        };
        let may_be_paid =
            |id: &str| finder.find(id).is_some_and(|site| !problem.is_existing(site) && !is_forbidden(site));
        let prices = of_sites.iter().filter(|spare| has_word(&spare.1.header, &COST_WORDS));
        refuse_open_numbers(context, "cost", &sites, prices, may_be_paid);
    }
    for tables in [sites, rivals, listed.existing.iter().collect()].iter().filter(|_| competes) {
        refuse_open_numbers(context, "attraction", tables, [].iter(), |_| true);
    }
}

/// `directed` is what the problem says, if anything.
pub fn of_edges(context: &mut Context, table: &Table, directed: Option<bool>) {
    let has_directions = ["oneway", "reverse"].iter().any(|field| table.column(field).is_some());
    let is_spare = |name: &str| table.spare.iter().any(|spare| header_key(&spare.header) == name);
    // osmnx saves an undirected graph with `u` and `v` in any order, and the direction in two more columns.
    if (has_directions || directed == Some(true)) && is_spare("from") && is_spare("to") {
        let cause = "nothing reads the columns `from` and `to`, which may give the direction of travel";
        let remedy =
            "if they do, take `from` and `to` out of `columns`, and if not, add `ignore: [from, to]`";
        return context.error_in(table.label(), 0, format!("{cause}; {remedy}"));
    }
    for spare in
        table.spare.iter().filter(|spare| !has_directions && directed.is_none() && spare.mark.is_some())
    {
        let field = match &*header_key(&spare.header).replace('-', "") {
            "oneway" | "isoneway" => "oneway",
            "reverse" | "reversecost" | "reversecosts" | "reverselength" | "rcost" => "reverse",
            _ => continue,
        };
        return refuse_unused(context, table.label(), spare, &mapping(field, spare));
    }
    if context.stated.default_of("length").is_some() || table.column("reverse").is_some() {
        return;
    }
    let spare: Vec<_> = table.spare.iter().map(|spare| (table.label().to_owned(), spare.clone())).collect();
    match table.column("length").map(|lengths| lengths.iter().position(|length| length.is_nan())) {
        Some(None) => {}
        Some(Some(row)) => {
            let [from, to] = ["from", "to"].map(|end| &table.names.ids[table.ids(end)[row] as usize]);
            let header = table.header("length").unwrap_or_default();
            table.error(context, row, empty_cells(header, "length", &[format!("{from} to {to}").into()]));
        }
        None => refuse_unnamed(context, "length", spare.iter()),
    }
}

fn mapping(field: &str, spare: &Spare) -> String {
    format!("`columns: {{{field}: {}}}` beside `file`", typed(&spare.header))
}

fn refuse_unused(context: &mut Context, label: &str, spare: &Spare, line: &str) {
    let unused = format!("to pass it over, add `ignore: [{}]`", typed(&spare.header));
    context.error_in(
        label,
        0,
        format!("nothing reads the column {}; to use it, add {line}; {unused}", quote(&spare.header)),
    );
}

fn refuse_marks(context: &mut Context, label: &str, spare: &Spare, may_exist: bool) {
    let heads = |words: &[&str]| {
        words.contains(&&*header_key(&spare.header)) || (spare.is_a_flag && has_word(&spare.header, words))
    };
    let key = MARKS.iter().find(|(key, words)| heads(words) && (may_exist || *key != "existing"));
    if let Some(((key, _), mark)) = key.zip(spare.mark.as_ref()) {
        let kind = if *key == "existing" { "" } else { "the rule " };
        let line = format!("{kind}`{key}: {{where: {{{}: {}}}}}`", typed(&spare.header), typed(mark));
        refuse_unused(context, label, spare, &line);
    }
}

/// Refuses to count a row as 1 where its cell is empty, or where one of the `spare` columns may be meant for `field`.
/// The first of `tables` lists the rows, and any of them may give the number.
fn refuse_open_numbers<'a>(
    context: &mut Context,
    field: &str,
    tables: &[&Table],
    spare: impl Iterator<Item = &'a (String, Spare)>,
    matters: impl Fn(&str) -> bool,
) {
    let columns: Vec<_> = tables.iter().filter_map(|&table| Some((table, table.column(field)?))).collect();
    if context.stated.default_of(field).is_some() {
        return;
    } else if columns.is_empty() {
        return refuse_unnamed(context, field, spare);
    }
    let is_given = |id: &str| {
        columns.iter().any(|(table, column)| table.row_of(id).is_some_and(|row| !column[row].is_nan()))
    };
    for &(table, column) in columns.iter().filter(|column| column.0.is_filed) {
        let is_open = |&row: &usize| {
            let counts = |id: &str| tables[0].row_of(id).is_some() && !is_given(id) && matters(id);
            column[row].is_nan() && counts(&table.id(row))
        };
        let rows: Vec<usize> = (0..table.len()).filter(is_open).collect();
        if let Some(&first) = rows.first() {
            let ids: Vec<Cow<str>> = rows.iter().map(|&row| table.id(row)).collect();
            return table.error(
                context,
                first,
                empty_cells(table.header(field).unwrap_or(field), field, &ids),
            );
        }
    }
}

fn refuse_unnamed<'a>(context: &mut Context, field: &str, spare: impl Iterator<Item = &'a (String, Spare)>) {
    let amounts: Vec<_> = spare.filter(|spare| spare.1.holds_amounts).collect();
    let Some((label, first)) = amounts.first() else { return };
    let headers = quote_all(amounts.iter().map(|spare| &*spare.1.header));
    let cause = format!("no column is called `{field}`, and nothing reads the numbers under {headers}");
    let remedy = format!(
        "to use a column, add {}; to count each row as 1, add `defaults: {{{field}: 1}}`",
        mapping(field, first)
    );
    context.error_in(label, 0, format!("{cause}; {remedy}"));
}

/// Why the rows with these `ids` are refused.
pub fn empty_cells(header: &str, field: &str, ids: &[Cow<str>]) -> String {
    let cause = format!("{} is empty for {}", quote(header), quote_all(ids.iter().map(|id| &**id)));
    let dropped =
        format!("to leave such rows out, add `where: {{{}: {{at_least: 0}}}}` beside `file`", typed(header));
    format!(
        "{cause}; {dropped}; to give them a number, add `defaults: {{{field}: 0}}` or `defaults: {{{field}: 1}}`"
    )
}
