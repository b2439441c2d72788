//! Where certificates and GIS files lie in an output folder. Workers write them; here they are named, gathered and tidied.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::file_names::file_stem;
use super::folder::{FileError, Folder};
use super::naming::without_extension;
use super::record::Row;
use super::results::Report;
use super::text::counted;
use crate::verify::SIGNATURE;

pub const CERTIFICATES: &str = "certificates";
pub const GIS: &str = "gis";
/// The extension of one that is still being written.
const PARTIAL: &str = "emplace-partial";

/// Where a worker leaves a file, until the batch saves its row and puts it in its place.
pub fn partial(target: &Path) -> PathBuf {
    let mut name = target.as_os_str().to_owned();
    name.push(format!(".{PARTIAL}"));
    name.into()
}

pub fn certificate_name(row: &Row) -> String {
    name(row, CERTIFICATES, row.inputs.as_ref().map_or("", |inputs| &inputs.hash), "jsonl")
}

/// It stays the same when the input changes, so that a map which shows the file follows.
#[cfg(feature = "gis")]
pub fn gis_name(row: &Row, extension: &str) -> String {
    name(row, GIS, "", extension)
}

/// The path below the output folder. A worker knows nothing of other problems, other shards or earlier runs, so a
/// hash keeps the name apart from theirs.
fn name(row: &Row, directory: &str, inputs: &str, extension: &str) -> String {
    let hash = xxh3_64(format!("{}\n{}\n{}\n{inputs}", row.file, row.step(), row.engine).as_bytes());
    let stem = file_stem(&format!("{}{}", without_extension(&row.relative), row.suffix()));
    format!("{directory}/{stem}-{:08x}.{extension}", hash as u32)
}

/// Those in `directory`. Records can be edited, so a path that leaves it is passed over.
fn named<'a>(report: &'a Report, directory: &'a str) -> impl Iterator<Item = &'a str> {
    let is_there = move |name: &&str| match Path::new(name).components().collect::<Vec<_>>()[..] {
        [first, Component::Normal(_)] => first.as_os_str() == directory,
        _ => false,
    };
    report.entries.iter().flat_map(|entry| entry.row.attachments()).filter(is_there)
}

fn is_ours(folder: &Folder, name: &str) -> bool {
    if name.starts_with(GIS) { folder.is_intact(name) } else { folder.resembles(name, SIGNATURE) }
}

/// Copies the report's files from beside the records that it was merged from.
pub fn gather(report: &Report, records: &[PathBuf], folder: &Folder) -> Result<Vec<String>, FileError> {
    let mut notices = Vec::new();
    // A certificate's name tells what it proves, but a GIS file of that name may be of other input.
    let absent = named(report, CERTIFICATES).filter(|name| !is_ours(folder, name));
    for name in absent.chain(named(report, GIS)) {
        let (mut places, own) = (
            records.iter().rev().map(|records| records.with_file_name(name)),
            folder.join(name).canonicalize().ok(),
        );
        if let Some(source) =
            places.find(|path| path.is_file()).filter(|path| path.canonicalize().ok() != own)
        {
            let copy = |out: &mut _| io::copy(&mut File::open(source)?, out).map(drop);
            notices.extend(folder.replace_unsynced(name, copy)?);
        }
    }
    Ok(notices)
}

/// Removes what a killed worker left half written, and says if the folder and the report disagree.
pub fn tidy(report: &Report, folder: &Folder) -> Vec<String> {
    let mut notices = Vec::new();
    for own in [CERTIFICATES, GIS] {
        let (mut missing, mut stale): (HashSet<&str>, _) = (named(report, own).collect(), 0);
        let directory = folder.join(own);
        for file in directory.read_dir().into_iter().flatten().flatten() {
            let name = format!("{own}/{}", file.file_name().to_string_lossy());
            if name.ends_with(PARTIAL) {
                let _ = fs::remove_file(file.path());
            } else if !missing.remove(&*name) && is_ours(folder, &name) {
                stale += 1;
            }
        }
        let (directory, lacking) = (directory.display(), counted(missing.len(), "file"));
        notices.extend(
            (stale > 0).then(|| format!("{directory} holds {} from an earlier run", counted(stale, "file"))),
        );
        notices.extend(
            (!missing.is_empty()).then(|| format!("{directory} lacks {lacking} that results.csv names")),
        );
    }
    notices
}
