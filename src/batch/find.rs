//! From the paths on the command line to problem files.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

/// A problem file, or something in its place that cannot be read.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// The path as reports show it. No two sources share one.
    pub file: String,
    /// The path below the directory given.
    pub relative: String,
    /// Why there is nothing to read.
    pub fault: Option<String>,
}

pub struct Found {
    /// In the order of their paths.
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
}

/// The path with forward slashes and no `./`, and with any bytes that are not UTF-8 spelled out.
fn shown(path: &Path) -> String {
    let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let mut text = String::new();
    for chunk in tidy.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += &chunk.valid().replace(std::path::MAIN_SEPARATOR, "/");
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}

/// Each file once, however many of the paths or links lead to its directory.
pub fn find(paths: &[PathBuf], extensions: &[&str]) -> Found {
    let mut found = Found { sources: Vec::new(), warnings: Vec::new() };
    let mut seen = HashSet::new();
    for root in paths {
        let before = found.sources.len();
        if root.is_dir() {
            walk(root, extensions, &mut found);
        } else {
            let fault = root.metadata().err().map(|cause| cause.to_string());
            found.sources.push(source(root, root.parent().unwrap_or(root), fault));
        }
        if found.sources.len() == before {
            found.warnings.push(format!("{} holds no .{} files", root.display(), extensions.join(" or .")));
        }
    }
    if paths.len() > 1 {
        found.sources.retain(|source| seen.insert(identity(&source.path)));
    }
    found.sources.sort_by(|first, second| first.file.cmp(&second.file));
    found.sources.dedup_by(|later, earlier| later.file == earlier.file);
    found
}

/// The deepest folder that holds all the sources, as their `file` spells it.
pub fn common_folder(sources: &[Source]) -> String {
    let first = Path::new(sources.first().map_or("", |source| &source.file));
    let holds_all = |folder: &&Path| sources.iter().all(|source| Path::new(&source.file).starts_with(folder));
    first.ancestors().skip(1).find(holds_all).map(shown).unwrap_or_default()
}

/// A link to a file is a problem of its own, since the data files beside it may differ.
fn identity(path: &Path) -> PathBuf {
    let resolved =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    resolved().unwrap_or_else(|| path.to_owned())
}

fn source(path: &Path, root: &Path, fault: Option<String>) -> Source {
    let file = shown(path);
    let relative = path.strip_prefix(root).map(shown).ok().filter(|below| !below.is_empty());
    Source {
        path: path.to_owned(),
        relative: relative.unwrap_or_else(|| file.clone()),
        fault: fault.map(|cause| format!("{file}: cannot be read: {cause}")),
        file,
    }
}

/// Follows links to directories only after the real ones, so that a file goes by its own path where it can.
fn walk(root: &Path, extensions: &[&str], found: &mut Found) {
    let is_problem_file = |path: &Path| {
        path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
    };
    let mut entered = HashSet::new();
    let mut starts = VecDeque::from([root.to_owned()]);
    while let Some(start) = starts.pop_front() {
        let mut is_new = |entry: &walkdir::DirEntry| {
            let is_directory = entry.depth() == 0 || entry.file_type().is_dir();
            !is_directory || entry.path().canonicalize().map_or(true, |real| entered.insert(real))
        };
        let mut walker = WalkDir::new(&start)
            .sort_by(|first, second| first.path().as_os_str().cmp(second.path().as_os_str()))
            .into_iter();
        while let Some(step) = walker.next() {
            match step {
                Ok(entry) if !is_new(&entry) => walker.skip_current_dir(),
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {}
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    starts.push_back(entry.into_path())
                }
                Ok(entry) if is_problem_file(entry.path()) => {
                    found.sources.push(source(entry.path(), root, None))
                }
                Ok(_) => {}
                Err(failure) => {
                    let cause = failure.io_error().map_or_else(|| failure.to_string(), ToString::to_string);
                    found.sources.push(source(failure.path().unwrap_or(&start), root, Some(cause)));
                }
            }
        }
    }
}
