//! Tests of the `emplace` program, which run it as a user would.

mod certificates;
mod commands;
mod documentation;
mod escaping;
mod evidence;
mod figures;
mod finding;
mod futures;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(feature = "serve")]
mod live;
mod meeting;
mod owning;
mod plans;
mod puzzles;
mod records;
mod reports;
mod resuming;
mod sandbox;
mod shards;
#[cfg(feature = "gis")]
mod streets;
mod truth;
