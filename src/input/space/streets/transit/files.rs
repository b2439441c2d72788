//! The tables of one feed, in a zip or a folder. GTFS fixes their format, so nothing about them is detected.

use std::collections::HashMap;
use std::path::PathBuf;

use csv::{ByteRecord, ReaderBuilder};

use crate::input::context::Context;
use crate::input::description::{Key, Text};
use crate::input::error::{Fault, quote};
use crate::input::file::{DataFile, FileOptions, locate, refuse_unreadable};
use crate::input::opened::Opened;
use crate::input::table::Archive;

/// Ids are only compared, so they stay bytes, whatever their encoding.
pub type ById<T> = HashMap<Box<[u8]>, T>;

pub struct Source {
    path: PathBuf,
    label: String,
    named_on: usize,
    /// `None` for a folder.
    zip: Option<Vec<u8>>,
}

impl Source {
    pub fn open(context: &mut Context, name: &Key<Text>) -> Option<Self> {
        let path = locate(context, &name.get()?.0);
        let zip = match path.is_dir() {
            true => None,
            false => Some(DataFile::open(context, path.clone(), name.line, FileOptions::default())?.bytes),
        };
        Some(Self { label: path.display().to_string(), path, named_on: name.line, zip })
    }
}

pub struct Files<'a> {
    source: &'a Source,
    /// With the members that lie beside the stops, which may be in a folder of the zip.
    archive: Option<(Archive<'a>, HashMap<String, usize>)>,
}

/// A cell, without the spaces around it.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    column: &'static str,
    pub bytes: &'a [u8],
}

impl Cell<'_> {
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    /// The column and the text, for a message.
    pub fn shown(self) -> String {
        format!("the `{}` {}", self.column, quote(&String::from_utf8_lossy(self.bytes)))
    }

    pub fn read<T>(self, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        str::from_utf8(self.bytes).ok().and_then(parse).ok_or_else(|| match self.is_empty() {
            true => format!("`{}` is empty, but must be {wanted}", self.column),
            false => format!("{} is not {wanted}", self.shown()),
        })
    }

    pub fn optional<T>(self, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        (!self.is_empty()).then(|| self.read(wanted, parse)).transpose()
    }

    /// A code up to `most`, which is 0 if the cell is empty.
    pub fn code(self, most: u8) -> Result<u8, String> {
        let parse = |text: &str| whole(text).filter(|&code| code <= most.into()).map(|code| code as u8);
        if self.is_empty() { Ok(0) } else { self.read("one of the codes of GTFS", parse) }
    }

    /// What it stands for in another `file`.
    pub fn among<T: Copy>(self, known: &ById<T>, file: &str) -> Result<T, String> {
        known.get(self.bytes).copied().ok_or_else(|| format!("{} is not in {file}", self.shown()))
    }

    /// Enters it as an id. A row may be repeated, but not contradicted. Says whether it is new.
    pub fn enter<T: PartialEq>(self, known: &mut ById<T>, value: T) -> Result<bool, String> {
        match known.get(self.bytes) {
            None => Ok(known.insert(self.bytes.into(), value).is_none()),
            Some(earlier) if *earlier == value => Ok(false),
            Some(_) => Err(format!("{} has an earlier row that says otherwise", self.shown())),
        }
    }
}

/// pandas writes `1.0` in a column with empty cells.
pub fn whole(text: &str) -> Option<u32> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

impl<'a> Files<'a> {
    pub fn of(context: &mut Context, source: &'a Source) -> Option<Self> {
        let open = |bytes: &'a [u8]| {
            let archive =
                Archive::open(bytes).map_err(|cause| format!("it must be a zip or a folder; {cause}"))?;
            let names = archive.names()?;
            let folders = names.iter().filter_map(|name| name.strip_suffix("stops.txt"));
            let mut folders = folders.filter(|folder| folder.is_empty() || folder.ends_with('/'));
            let folder = folders.next().unwrap_or_default();
            if folders.next().is_some() {
                return Err("it holds several feeds; unpack it, and list those that you want".to_owned());
            }
            let members =
                names.iter().zip(0..).filter_map(|(name, at)| Some((name.strip_prefix(folder)?.into(), at)));
            Ok((archive, members.collect()))
        };
        match source.zip.as_deref().map(open).transpose() {
            Ok(archive) => Some(Self { source, archive }),
            Err(cause) => refuse_unreadable(context, source.named_on, &source.label, cause),
        }
    }

    pub fn label(&self) -> &str {
        &self.source.label
    }

    pub fn label_of(&self, name: &str) -> String {
        format!("{}/{name}", self.label().trim_end_matches('/'))
    }

    fn bytes(&mut self, context: &mut Context, name: &str) -> Option<Option<Vec<u8>>> {
        let (label, Source { path, named_on, .. }) = (self.label_of(name), self.source);
        let Some((archive, members)) = &mut self.archive else {
            let path = path.join(name);
            if path.exists() {
                return DataFile::open(context, path, *named_on, FileOptions::default())
                    .map(|file| Some(file.bytes));
            }
            context.data_files.push(Opened { path, hash: Some(Opened::ABSENT) });
            return Some(None);
        };
        match members.get(name).map(|&at| archive.member(at, context.room)).transpose() {
            Ok(bytes) => Some(bytes),
            Err(cause) => refuse_unreadable(context, *named_on, &label, cause),
        }
    }

    /// As [`Self::any_rows`], of a table that every feed has.
    pub fn rows<const N: usize>(
        &mut self,
        context: &mut Context,
        name: &str,
        columns: [&'static str; N],
        visit: impl FnMut(usize, [Cell; N]) -> Result<(), String>,
    ) -> Option<()> {
        match self.any_rows(context, name, columns, visit)? {
            true => Some(()),
            false => {
                context.refuse_in(self.label(), 0, format!("there is no {name}, which every GTFS feed has"))
            }
        }
    }

    /// Calls `visit` with the line and the `columns` of each row, and says whether there is such a table.
    /// A column whose name ends in `?` may be missing. The first fault ends the reading.
    pub fn any_rows<const N: usize>(
        &mut self,
        context: &mut Context,
        name: &str,
        columns: [&'static str; N],
        visit: impl FnMut(usize, [Cell; N]) -> Result<(), String>,
    ) -> Option<bool> {
        /// What the rows take in memory for each of their bytes, roughly.
        const GROWTH: usize = 3;
        let bytes = self.bytes(context, name)?.unwrap_or_default();
        let label = self.label_of(name);
        context.need(&label, bytes.len(), GROWTH)?;
        context.accept(&label, each_row(&bytes, columns, visit))
    }
}

fn each_row<const N: usize>(
    bytes: &[u8],
    columns: [&'static str; N],
    mut visit: impl FnMut(usize, [Cell; N]) -> Result<(), String>,
) -> Result<bool, Fault> {
    let mut reader = ReaderBuilder::new().flexible(true).has_headers(false).from_reader(bytes);
    let mut record = ByteRecord::new();
    let mut next = |record: &mut ByteRecord| {
        reader.read_byte_record(record).map_err(|error| Fault::new(0, error.to_string()))
    };
    if !next(&mut record)? {
        return Ok(false);
    }
    let names = columns.map(|column| column.trim_end_matches('?'));
    let positions = names.map(|name| {
        record.iter().position(|header| header.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
    });
    if let Some(at) = (0..N).find(|&at| positions[at].is_none() && names[at] == columns[at]) {
        return Err(Fault::new(1, format!("there is no column `{}`", names[at])));
    }
    while next(&mut record)? {
        // A record's position is that of the line endings before it.
        let line = record.position().map_or(0, |position| {
            let endings = bytes[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
            position.line() as usize + endings.filter(|&&byte| byte == b'\n').count()
        });
        let cell = |at: usize| positions[at].and_then(|at| record.get(at)).unwrap_or_default().trim_ascii();
        if record.iter().any(|cell| !cell.trim_ascii().is_empty()) {
            let cells = std::array::from_fn(|at| Cell { column: names[at], bytes: cell(at) });
            visit(line, cells).map_err(|cause| Fault::new(line, cause))?;
        }
    }
    Ok(true)
}
