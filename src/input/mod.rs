//! Problem files and their data to the model. Every invariant of the model is enforced here.

mod aim;
mod builder;
mod combinations;
mod context;
mod data;
mod describe;
mod description;
#[cfg(feature = "serve")]
mod document;
mod doubts;
mod edit;
mod encoding;
mod error;
mod file;
mod futures;
mod generate;
mod ids;
mod inside;
pub mod judge;
mod keywords;
mod library;
mod limits;
mod number;
mod opened;
#[cfg(feature = "gis")]
mod osm;
mod placing;
mod room;
mod rules;
mod schema;
mod selection;
mod space;
mod stated;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod trips;
mod unit;
mod unreachable;
mod validate;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

pub use builder::ProblemBuilder;
pub use data::{Cells, Data};
pub use describe::describe;
pub use description::parse_objective;
pub use doubts::radius_warning;
pub use edit::{Edit, edited};
pub use error::InputError;
pub use generate::{Draft, Recipe};
pub use keywords::{Keyword, Keywords};
pub use opened::{Opened, folder_hash};
pub use placing::Placing;
pub use room::Room;
pub use schema::schema;
pub use selection::{open_sites, planned, site_rows, sites_named};
pub use sweep::setting_suffix;
#[cfg(feature = "serve")]
pub use {document::Document, ids::SiteFinder};

use crate::model::{Problem, Space};
use context::{Context, located};
use description::Description;

/// What a problem file holds.
#[derive(Debug, Default)]
pub struct Loaded {
    /// One problem, or one for each setting of a sweep. They share their instance, as far as they keep the same demand.
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// The xxh3-128 of the problem file's bytes, as they were read. `None` for a problem that has no file.
    pub hash: Option<u128>,
    /// Every other file or folder that was read, in order of path.
    pub data_files: Vec<Opened>,
    /// Each data file with a fact about how it was understood.
    notes: Vec<(String, String)>,
    lists_demand: bool,
    /// Whether the candidates are the rows of the demand table.
    pub demand_gives_sites: bool,
}

pub fn load(path: &Path) -> Result<Loaded, InputError> {
    load_with(path, Room::Checked, false)
}

/// For a command that solves in its own process, where no worker would die in its stead.
pub fn load_to_solve(path: &Path) -> Result<Loaded, InputError> {
    let loaded = load(path)?;
    ask_room_to_solve(&loaded, path).map(|()| loaded)
}

pub fn ask_room_to_solve(loaded: &Loaded, path: &Path) -> Result<(), InputError> {
    if let Some(problem) = loaded.problems.first()
        && let Space::Grid(grid) = &problem.instance.space
    {
        let asked = Room::Checked.ask(grid.cells.len(), room::bytes_per_cell(problem.objective()));
        asked.map_err(|cause| InputError::new(located(&path.display().to_string(), 0, cause)))?;
    }
    Ok(())
}

/// With `keeps_columns`, the problem has all the columns of its tables, for a GIS file.
pub fn load_with(path: &Path, room: Room, keeps_columns: bool) -> Result<Loaded, InputError> {
    let mut keywords = Keywords::default();
    keywords.keeps_columns = keeps_columns;
    load_file(path, room, &keywords)
}

/// The text of a problem file, the hash of its bytes, and its encoding if that had to be guessed.
fn decoded(
    path: &Path,
    room: Room,
) -> Result<(String, u128, Option<&'static encoding_rs::Encoding>), InputError> {
    let unreadable = |cause| InputError::new(located(&path.display().to_string(), 0, cause));
    let bytes = file::read(path, limits::PROBLEM_FILE_BYTES, room).map_err(unreadable)?;
    let (hash, declared) = (xxh3_128(&bytes), encoding::declared(&bytes, None));
    let encoding = declared.unwrap_or_else(|| encoding::likeliest(&bytes));
    let text = encoding::decode(bytes, encoding, "save it as UTF-8").map_err(unreadable)?;
    Ok((text, hash, declared.is_none().then_some(encoding)))
}

fn load_file(path: &Path, room: Room, keywords: &Keywords) -> Result<Loaded, InputError> {
    let (text, hash, guessed) = decoded(path, room)?;
    let (hash, mut context) = (keywords.is_empty().then_some(hash), Context::new(path, &text, room));
    if let Some(encoding) = guessed {
        context.guessed(&context.label.clone(), encoding, &text);
    }
    Ok(Loaded { hash, ..load_source(context, keywords)? })
}

/// Reads a problem from `text` as if it were the file at `label`.
pub fn load_text(text: &str, label: &Path) -> Result<Loaded, InputError> {
    if text.len() as u64 > limits::PROBLEM_FILE_BYTES {
        let cause = format!("the text is larger than the limit of {} MiB", limits::PROBLEM_FILE_BYTES >> 20);
        return Err(InputError::new(located(&label.display().to_string(), 0, cause)));
    }
    load_source(Context::new(label, &encoding::tidy(text.to_owned()), Room::Checked), &Keywords::default())
}

fn load_source(mut context: Context, keywords: &Keywords) -> Result<Loaded, InputError> {
    (context.data, context.keeps_columns) = (Arc::clone(&keywords.data), keywords.keeps_columns);
    let root = context.accept(&context.label.clone(), yaml::parse(context.source, context.room));
    let root = root.map(|root| if keywords.is_empty() { root } else { keywords.over(&root) });
    match root.and_then(|root| Description::from_root(&mut context, &root)) {
        Some(description) => load_description(&description, context),
        None => context.finish(None),
    }
}

/// Validates `description`, going on from what `context` has gathered.
fn load_description(description: &Description, mut context: Context) -> Result<Loaded, InputError> {
    let problems = validate::problems(&mut context, description);
    let problems = context.finish(problems);
    let Context { warnings, mut data_files, notes, .. } = context;
    data_files.sort_unstable();
    data_files.dedup();
    match problems {
        Ok(problems) => Ok(Loaded {
            problems,
            warnings,
            hash: None,
            data_files,
            notes,
            lists_demand: description.demand.has(),
            demand_gives_sites: description.streets.has() && !description.sites.has(),
        }),
        Err(error) => Err(InputError {
            name: description.name.get().map(|name| name.0.clone()),
            objective: description.objective.get().map(|name| name.0),
            data_files,
            ..error
        }),
    }
}
