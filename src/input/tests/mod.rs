//! Tests of the readers, through whole problem files.

mod commands;
mod conditions;
mod documents;
mod doubts;
mod examples;
mod existing;
mod exports;
#[cfg(feature = "gis")]
mod fixtures;
mod futures;
mod grids;
#[cfg(feature = "gis")]
mod layers;
#[cfg(feature = "gis")]
mod lines;
mod mutation;
#[cfg(feature = "gis")]
mod networks;
mod planning;
mod polygons;
mod practice;
#[cfg(feature = "gis")]
mod rasters;
mod routers;
mod saved_files;
mod spaces;
#[cfg(feature = "gis")]
mod streets;
#[cfg(feature = "gis")]
mod timetables;
#[cfg(feature = "gis")]
mod transit;
#[cfg(feature = "gis")]
mod workbooks;

use std::fs;

use super::{InputError, Loaded, load};
use crate::model::{Engine, Problem};
use crate::{Options, solve};

/// Data files by name.
type Files<'a> = &'a [(&'a str, &'a [u8])];

fn try_load(yaml: &str, files: Files) -> Result<Loaded, InputError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain(&[("problem.yaml", yaml.as_bytes())]) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    load(&folder.path().join("problem.yaml"))
}

#[track_caller]
fn loaded(yaml: &str, files: Files) -> Loaded {
    try_load(yaml, files).unwrap_or_else(|error| panic!("refused: {error}\n{yaml}"))
}

#[track_caller]
fn problem(yaml: &str, files: Files) -> Problem {
    loaded(yaml, files).problems.remove(0)
}

/// The optimum, by enumeration.
#[track_caller]
fn value(yaml: &str, files: Files) -> Option<f64> {
    let outcome = solve(&problem(yaml, files), &Options::default().engine(Engine::Brute));
    assert!(outcome.status().is_proof(), "{}", outcome.message());
    outcome.value()
}

#[track_caller]
fn assert_refused(yaml: &str, files: Files, phrase: &str) {
    match try_load(yaml, files) {
        Ok(_) => panic!("accepted, but should say {phrase:?}:\n{yaml}"),
        Err(error) => assert!(error.to_string().contains(phrase), "{phrase:?} is not in: {error}"),
    }
}

fn median(keys: &str) -> String {
    format!("objective: median\nplace: 1\n{keys}\n")
}

fn starter(objective: crate::Objective) -> &'static str {
    objective.descriptor().starter
}

fn site_ids(problem: &Problem) -> Vec<String> {
    (0..problem.instance.sites.len() as u32).map(|site| problem.instance.site_id(site).into_owned()).collect()
}

fn weights(problem: &Problem) -> Vec<f64> {
    (0..problem.instance.demand.len()).map(|point| problem.instance.demand.weight.get(point)).collect()
}
