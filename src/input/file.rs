//! Opening the problem file and the data files that it names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use xxhash_rust::xxh3::xxh3_128;

use super::context::Context;
use super::data::Data;
use super::error::suggestion;
use super::number::Decimal;
use super::opened::Opened;
use super::room::Room;
use super::table::{Condition, Crs};
use super::{encoding, limits};

/// What the problem says about a file, in place of detection.
#[derive(Clone, Default)]
pub struct FileOptions {
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<&'static Encoding>,
    pub sheet: Option<String>,
    pub layer: Option<String>,
    /// Without `layer`, the one layer whose name has one of these words is taken.
    #[cfg_attr(not(feature = "gis"), expect(dead_code, reason = "no file has layers"))]
    pub layer_words: &'static [&'static str],
    /// From 1.
    pub band: Option<usize>,
    pub crs: Option<Crs>,
    pub condition: Option<Condition>,
}

/// The bytes of a data file.
pub struct DataFile {
    /// How messages name it.
    pub label: String,
    /// In lower case.
    pub extension: String,
    pub bytes: Vec<u8>,
    /// In place of bytes, what another language holds in memory.
    pub data: Option<Data>,
    pub options: FileOptions,
    /// The line of the problem file that names it.
    pub named_on: usize,
    #[cfg(feature = "gis")]
    pub path: PathBuf,
}

/// A data file, decoded.
pub struct TextFile {
    pub label: String,
    pub text: String,
    pub encoding: &'static str,
}

/// The path that the problem file means by `written`, which may have been typed on Windows.
pub fn locate(context: &Context, written: &str) -> PathBuf {
    if context.data.contains_key(written) {
        return written.into();
    }
    let path = context.folder.join(written);
    if written.contains('\\') && !path.exists() {
        context.folder.join(written.replace('\\', "/"))
    } else {
        path
    }
}

pub fn refuse_unreadable<T>(
    context: &mut Context,
    line: usize,
    label: &str,
    cause: impl Display,
) -> Option<T> {
    context.refuse(line, format!("cannot read {}: {cause}", label.escape_debug()))
}

impl DataFile {
    /// Reads the file that the problem names on line `named_on`.
    pub fn open(context: &mut Context, path: PathBuf, named_on: usize, options: FileOptions) -> Option<Self> {
        let label = path.display().to_string();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (data, mut bytes) = (context.data.get(&label).cloned(), Ok(Vec::new()));
        if data.is_none() {
            bytes = read(&path, limits::DATA_FILE_BYTES, context.room);
            context.data_files.push(Opened { path: path.clone(), hash: bytes.as_deref().ok().map(xxh3_128) });
        }
        match bytes {
            Ok(bytes) => Some(Self {
                label,
                extension,
                bytes,
                data,
                options,
                named_on,
                #[cfg(feature = "gis")]
                path,
            }),
            Err(cause) => refuse_unreadable(context, named_on, &label, cause),
        }
    }

    /// The bytes of the file beside it with this extension, in either letter case, if there is one.
    #[cfg(feature = "gis")]
    pub fn side_file(&self, context: &mut Context, extension: &str) -> Option<Option<Vec<u8>>> {
        let paths =
            [extension, &extension.to_uppercase()].map(|extension| self.path.with_extension(extension));
        let Some(path) = paths.iter().find(|path| path.exists()) else {
            // If it turns up later, the answer may change.
            context.data_files.push(Opened { path: paths[0].clone(), hash: Some(Opened::ABSENT) });
            return Some(None);
        };
        Self::open(context, path.clone(), self.named_on, FileOptions::default()).map(|file| Some(file.bytes))
    }

    /// Whether it starts like a zip, or like the container of old Office files.
    pub fn is_packed(&self) -> bool {
        encoding::is_packed(&self.bytes)
    }

    /// Whether it starts like a JSON object or table, in whatever encoding.
    pub fn is_json(&self) -> bool {
        let mut start = self.bytes.iter().filter(|byte| byte.is_ascii_graphic());
        matches!((start.next(), start.next()), (Some(b'{'), _) | (Some(b'['), Some(b'[' | b'{')))
    }

    pub fn text(self, context: &mut Context) -> Option<TextFile> {
        let Self { label, bytes, .. } = self;
        if self.data.is_some() {
            return refuse_unreadable(context, self.named_on, &label, "it is a table, but text is needed");
        }
        let declared = encoding::declared(&bytes, self.options.encoding);
        let encoding = declared.unwrap_or_else(|| encoding::likeliest(&bytes));
        // A byte of a code page may become three, and mending line endings takes a copy.
        let copies = if encoding == UTF_8 { usize::from(bytes.contains(&b'\r')) * 2 } else { 5 };
        context.need(&label, bytes.len(), copies)?;
        let remedy = "save it as UTF-8, or add its `encoding` beside `file`, such as `encoding: utf-16le`";
        match encoding::decode(bytes, encoding, remedy) {
            Ok(text) => {
                if declared.is_none() {
                    context.guessed(&label, encoding, &text);
                }
                Some(TextFile { label, text, encoding: encoding.name() })
            }
            Err(cause) => refuse_unreadable(context, self.named_on, &label, cause),
        }
    }
}

impl TextFile {
    /// Notes the format of a file that is no table, and makes sure of this much memory for each of its bytes.
    pub fn read_as(&self, context: &mut Context, format: &str, growth: usize) -> Option<()> {
        context.note(&self.label, format!("{format}; {}", self.encoding));
        context.need(&self.label, self.text.len(), growth)
    }
}

pub fn read(path: &Path, limit: u64, room: Room) -> Result<Vec<u8>, String> {
    let explain = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => format!("there is no such file{}", similar_file(path).unwrap_or_default()),
        _ => error.to_string(),
    };
    let too_large = || format!("the file is larger than the limit of {} MiB", limit >> 20);
    // Opening a pipe would wait for a writer, so look first.
    let metadata = fs::metadata(path).map_err(explain)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a directory" } else { "a pipe or a device" };
        return Err(format!("it is {kind}, not a regular file"));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    room.ask(metadata.len() as usize, 1)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(explain)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn similar_file(path: &Path) -> Option<String> {
    const MOST_LISTED: usize = 1_000;
    let entries = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?.flatten().take(MOST_LISTED);
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let wanted = path.file_name()?.to_str()?;
    // A link that leads nowhere is listed under the very name that cannot be opened.
    suggestion(wanted, names.iter().map(String::as_str).filter(|&name| name != wanted))
}
