//! A placement that the user names, for scoring: a list of ids, or a CSV file of them.

use std::path::Path;

use super::context::Context;
use super::error::{InputError, quote, quote_all};
use super::fields::Fields;
use super::file::DataFile;
use super::ids::{SiteFinder, normalise};
use super::setting_suffix;
use super::table::{Sheet, header_key};
use super::yaml::Node;
use crate::model::Problem;

/// The rows of the sites with these ids, ascending.
pub fn site_rows(problem: &Problem, ids: &[&str]) -> Result<Vec<u32>, InputError> {
    let mut context = Context::new(Path::new(""), "");
    let rows = rows(&mut context, &SiteFinder::new(&problem.instance), "", ids.iter().map(|&id| (0, id)));
    context.finish(Some(rows))
}

/// The rows of the sites in a CSV file, or in a list separated by commas, ascending.
pub fn sites_named(problem: &Problem, list_or_csv: &str) -> Result<Vec<u32>, InputError> {
    let finder = SiteFinder::new(&problem.instance);
    let is_site = |id: &str| finder.find(&normalise(id)).is_some();
    // An id may itself hold a comma.
    let ids: Vec<&str> = match is_site(list_or_csv) {
        true => vec![list_or_csv],
        false => list_or_csv.split(',').filter(|id| !id.trim().is_empty()).collect(),
    };
    let names_file = Path::new(list_or_csv).exists() || list_or_csv.to_ascii_lowercase().ends_with(".csv");
    if !names_file || ids.iter().all(|id| is_site(id)) {
        return site_rows(problem, &ids);
    }
    let mut context = Context::new(Path::new(""), "");
    let rows = from_csv(&mut context, problem, &finder, list_or_csv);
    context.finish(rows)
}

fn from_csv(context: &mut Context, problem: &Problem, finder: &SiteFinder, path: &str) -> Option<Vec<u32>> {
    let file = DataFile::open(context, &Node::text(path), &Fields::default())?;
    let wanted = ["site", "id", "problem", "engine"].map(str::to_owned);
    let sheet = Sheet::from_csv(context, &file, &wanted)?;
    let header = sheet.header();
    let column = |name: &str| header.cells().position(|cell| header_key(cell) == name);
    let mut listed: Vec<_> = sheet.body().collect();
    let site_column = match column("site").or_else(|| column("id")) {
        Some(column) => column,
        None if listed.iter().chain([&header]).all(|row| row.filled_width() == 1) => {
            if find(finder, header.cell(0)).is_some() {
                listed.insert(0, header);
            } else if listed.is_empty() {
                context.error_in(&file.label, header.line, finder.explain(header.cell(0)));
            }
            0
        }
        None => {
            sheet.error(
                context,
                header,
                format!("no column `site` or `id` among {}", quote_all(header.cells())),
            );
            return None;
        }
    };
    if let Some(name_column) = column("problem") {
        let mut names: Vec<&str> = listed.iter().map(|row| row.cell(name_column)).collect();
        names.sort_unstable();
        names.dedup();
        if names.len() > 1 {
            let own = problem.name().map(|name| format!("{name}{}", setting_suffix(&problem.setting)));
            let Some(own) = own.filter(|own| names.contains(&own.as_str())) else {
                let cause = format!("the file has placements for {}; keep the rows of one", quote_all(names));
                context.error_in(&file.label, 0, cause);
                return None;
            };
            listed.retain(|row| row.cell(name_column) == own);
        }
    }
    // A comparison has a placement from each engine; any of them will do.
    if let (Some(engine_column), Some(&first)) = (column("engine"), listed.first()) {
        listed.retain(|row| row.cell(engine_column) == first.cell(engine_column));
    }
    Some(rows(context, finder, &file.label, listed.iter().map(|row| (row.line, row.cell(site_column)))))
}

/// Reports put a `'` before an id that a spreadsheet would run as a formula.
fn find(finder: &SiteFinder, id: &str) -> Option<u32> {
    let exact = |id: &str| finder.find(&normalise(id));
    let guarded =
        id.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']));
    guarded.and_then(exact).or_else(|| exact(id)).or_else(|| exact(id.strip_prefix('\'')?))
}

fn rows<'a>(
    context: &mut Context,
    finder: &SiteFinder,
    file: &str,
    ids: impl Iterator<Item = (usize, &'a str)>,
) -> Vec<u32> {
    let mut rows = std::collections::BTreeSet::new();
    for (line, id) in ids {
        // Only ids from a file can have been guarded.
        match if file.is_empty() { finder.find(&normalise(id)) } else { find(finder, id) } {
            Some(row) if rows.insert(row) => {}
            Some(_) => context.error_in(file, line, format!("{} is named twice", quote(id))),
            None => context.unmatched_id(file, line, id, || finder.explain(&normalise(id))),
        }
    }
    rows.into_iter().collect()
}
