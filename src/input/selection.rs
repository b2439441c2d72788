//! A placement that the user names, for scoring: a list of ids or labels, or a CSV file of them.

use std::collections::BTreeMap;
use std::path::Path;

use super::context::Context;
use super::error::{InputError, quote, quote_all};
use super::file::{DataFile, FileOptions};
use super::ids::{SiteFinder, normalise, unguarded};
use super::table::{Header, read_frame};
use super::{Room, setting_suffix};
use crate::model::{Placement, Problem};

/// Sites, ascending, each with the period that opens it if that is given.
pub type Planned = Vec<(u32, Option<u32>)>;

/// The rows of the sites with these ids, ascending.
pub fn site_rows(problem: &Problem, ids: &[&str]) -> Result<Vec<u32>, InputError> {
    Ok(planned(problem, ids)?.into_iter().map(|site| site.0).collect())
}

/// The sites with these ids. Under `periods` each may end in `@` and the name of a period.
pub fn planned(problem: &Problem, ids: &[&str]) -> Result<Planned, InputError> {
    let (mut context, finder) =
        (Context::new(Path::new(""), "", Room::Checked), SiteFinder::new(&problem.instance));
    let listed = ids.iter().map(|id| with_period(problem, &finder, id)).map(|(id, period)| (0, id, period));
    let rows = rows(&mut context, problem, &finder, "", listed);
    context.finish(Some(rows))
}

/// The sites that have this label. Of a site's units, the first stands for it.
fn labelled(problem: &Problem, label: &str) -> Vec<u32> {
    let (sites, label) = (&problem.instance.sites, normalise(label));
    let has_it =
        |&site: &u32| normalise(&sites.labels[site as usize]) == label && sites.first_unit(site) == site;
    (0..sites.labels.len() as u32).filter(|_| !label.is_empty()).filter(has_it).collect()
}

fn names_a_site(problem: &Problem, finder: &SiteFinder, name: &str) -> bool {
    finder.find(&normalise(name)).is_some() || !labelled(problem, name).is_empty()
}

/// The id and the period in `text`, either of which may itself hold an `@`.
fn with_period<'a>(problem: &Problem, finder: &SiteFinder, text: &'a str) -> (&'a str, &'a str) {
    let splits = text
        .match_indices('@')
        .filter(|_| problem.has_periods())
        .map(|(at, _)| (&text[..at], &text[at + 1..]));
    let mut readings = [(text, "")].into_iter().chain(splits);
    readings
        .clone()
        .find(|reading| names_a_site(problem, finder, reading.0))
        .or(readings.next_back())
        .unwrap_or_default()
}

/// The sites that are open once the `new` ones are built and the `closed` existing ones shut.
/// An existing site among the `new` changes nothing, since a saved placement lists them all.
pub fn open_sites(problem: &Problem, new: &Planned, closed: &[u32]) -> Result<Placement, InputError> {
    let mut context = Context::new(Path::new(""), "", Room::Checked);
    for &site in closed {
        let id = quote(&problem.instance.site_id(site));
        if !problem.is_existing(site) {
            context.error(0, format!("{id} cannot be closed, since it is not among the `existing` sites"));
        } else if new.iter().any(|own| own.0 == site) {
            context.error(0, format!("{id} is named both to open and to close"));
        }
    }
    let mut open: Vec<(u32, u32)> =
        problem.existing.iter().filter(|site| !closed.contains(site)).map(|&site| (site, 0)).collect();
    for &(site, period) in new.iter().filter(|own| !problem.is_existing(own.0)) {
        if let Some(first) =
            problem.futures.as_ref().and_then(|futures| futures.periods.first()).filter(|_| period.is_none())
        {
            let id = problem.instance.site_id(site);
            let example = quote(&format!("{id}@{}", first.name));
            context.error(
                0,
                format!("say in which period {} opens, as in {example}, or in a column `period`", quote(&id)),
            );
        }
        open.push((site, period.unwrap_or(0)));
    }
    open.sort_unstable();
    let (sites, periods) = open.into_iter().unzip();
    context.finish(Some(Placement {
        periods: if problem.has_periods() { periods } else { Vec::new() },
        ..Placement::of(sites)
    }))
}

/// The rows of the sites in a CSV file, or in a list separated by commas, ascending.
pub fn sites_named(problem: &Problem, list_or_csv: &str) -> Result<Planned, InputError> {
    let finder = SiteFinder::new(&problem.instance);
    let is_site = |id: &str| names_a_site(problem, &finder, with_period(problem, &finder, id).0);
    // An id or a period may itself hold a comma.
    let ids: Vec<&str> = match planned(problem, &[list_or_csv]).is_ok() {
        true => vec![list_or_csv],
        false => list_or_csv.split(',').filter(|id| !id.trim().is_empty()).collect(),
    };
    let names_file = Path::new(list_or_csv).exists() || list_or_csv.to_ascii_lowercase().ends_with(".csv");
    if !names_file || ids.iter().all(|id| is_site(id)) {
        return planned(problem, &ids);
    }
    let mut context = Context::new(Path::new(""), "", Room::Checked);
    let rows = from_csv(&mut context, problem, &finder, list_or_csv);
    context.finish(rows)
}

fn from_csv(context: &mut Context, problem: &Problem, finder: &SiteFinder, path: &str) -> Option<Planned> {
    let file = DataFile::open(context, path.into(), 0, FileOptions::default())?;
    let wanted = ["site", "id", "problem", "engine"].map(str::to_owned);
    let frame = read_frame(context, file, Header::Naming(&wanted))?;
    let (label, header_line) = (frame.origin.label(), frame.header.line as usize);
    context.need(label, frame.len(), 100)?;
    let cells = |name: &str| frame.column(name).map(|column| column.texts().collect::<Vec<_>>());
    let (mut listed, mut first) = ((0..frame.len()).collect::<Vec<usize>>(), None);
    let ids = match (cells("site").or_else(|| cells("id")), &frame.columns[..]) {
        (Some(ids), _) => ids,
        // A single column may have no header.
        (None, [only]) => {
            first = find(finder, &only.name).map(|_| (header_line, &*only.name, ""));
            if first.is_none() && listed.is_empty() {
                frame.header_error(context, finder.explain(&only.name));
            }
            only.texts().collect()
        }
        (None, _) => {
            return frame.refuse_header(
                context,
                format!("no column `site` or `id` among {}", quote_all(frame.names())),
            );
        }
    };
    if let Some(problems) = cells("problem") {
        let mut names = problems.clone();
        names.sort_unstable();
        names.dedup();
        if names.len() > 1 {
            let own = problem.name().map(|name| format!("{name}{}", setting_suffix(&problem.setting)));
            let Some(own) = own.filter(|own| names.contains(&own.as_str())) else {
                let cause = format!("the file has placements for {}; keep the rows of one", quote_all(names));
                return context.refuse_in(label, 0, cause);
            };
            listed.retain(|&row| problems[row] == own);
        }
    }
    // A comparison has a placement from each engine; any of them will do.
    if let (Some(engines), Some(&first)) = (cells("engine"), listed.first()) {
        listed.retain(|&row| engines[row] == engines[first]);
    }
    let periods = cells("period").filter(|_| problem.has_periods());
    let listed = listed
        .into_iter()
        .map(|row| (frame.origin.place(row).1, ids[row], periods.as_ref().map_or("", |all| all[row])));
    Some(rows(context, problem, finder, label, first.into_iter().chain(listed)))
}

/// Reports put a `'` before an id that a spreadsheet would run as a formula.
fn find(finder: &SiteFinder, id: &str) -> Option<u32> {
    let exact = |id: &str| finder.find(&normalise(id));
    exact(unguarded(id)).or_else(|| exact(id)).or_else(|| exact(id.strip_prefix('\'')?))
}

/// Each of `listed` is a line, an id, and the name of a period or nothing.
fn rows<'a>(
    context: &mut Context,
    problem: &Problem,
    finder: &SiteFinder,
    file: &str,
    listed: impl Iterator<Item = (usize, &'a str, &'a str)>,
) -> Planned {
    let (mut rows, periods) =
        (BTreeMap::new(), problem.futures.as_ref().map_or(&[][..], |futures| &futures.periods));
    for (line, id, name) in listed {
        let period =
            periods.iter().position(|period| [name.trim(), unguarded(name)].contains(&&*period.name));
        if period.is_none() && !name.trim().is_empty() {
            let names = quote_all(periods.iter().map(|period| &*period.name));
            context.error_in(file, line, format!("{} is not a period; they are {names}", quote(name)));
        }
        // Only ids from a file can have been guarded.
        let found = if file.is_empty() { finder.find(&normalise(id)) } else { find(finder, id) };
        let labelled = if found.is_none() { labelled(problem, id) } else { Vec::new() };
        match found.or(labelled.first().copied()) {
            _ if labelled.len() > 1 => {
                let ids: Vec<_> = labelled.iter().map(|&site| problem.instance.site_id(site)).collect();
                let ids = quote_all(ids.iter().map(|id| &**id));
                context.error_in(
                    file,
                    line,
                    format!("{} is the label of {ids}; name one by its id", quote(id)),
                );
            }
            Some(row) if rows.insert(row, period.map(|period| period as u32)).is_none() => {}
            Some(_) => context.error_in(file, line, format!("{} is named twice", quote(id))),
            None => context.error_with(file, line, || finder.explain(&normalise(id))),
        }
    }
    rows.into_iter().collect()
}
