//! Appends each row to the records file as soon as it is known.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::{Mutex, OnceLock};

use serde_json::value::RawValue;

use super::mutex::lock;
use super::resume::Earlier;
use crate::report::record::{Row, Run};
use crate::report::saved::{Archive, RECORDS, SIGNATURE, Saved, Span, heading_line, row_line};
use crate::report::{FileError, Folder, Growing, Report, attachments, disk, keep_strongest};

/// Where the last run's records go when a run replaces them, in case `--resume` was forgotten.
const PREVIOUS: &str = "records.previous.jsonl";

pub struct Journal<'a> {
    folder: &'a Folder,
    records: Growing<'a>,
    written: Mutex<Written>,
    failure: OnceLock<io::Error>,
}

#[derive(Default)]
struct Written {
    rows: Vec<Saved>,
    bytes: u64,
    /// For the user, on files that were moved aside.
    notices: Vec<String>,
}

impl Written {
    fn add(&mut self, row: Row, length: usize) {
        self.rows.push(Saved { row, span: Span { file: 0, offset: self.bytes, length } });
        self.bytes += length as u64;
    }
}

impl<'a> Journal<'a> {
    /// Replaces the folder's records by the heading of `run` and the rows taken over.
    pub fn begin(folder: &'a Folder, run: &Run, earlier: Earlier) -> Result<Self, FileError> {
        let path = folder.join(RECORDS);
        let mut written = Written::default();
        if earlier.drops_answers && folder.resembles(RECORDS, SIGNATURE) {
            written
                .notices
                .extend(folder.replace(PREVIOUS, |out| io::copy(&mut File::open(&path)?, out).map(drop))?);
        }
        let notice = folder.replace(RECORDS, |out| {
            let line_of = |saved: &Saved| {
                row_line(&saved.row, earlier.archive.detail::<Box<RawValue>>(saved.span).as_deref())
            };
            // These go first, because new rows belong to the last heading.
            for section in &earlier.set_aside {
                out.write_all(&heading_line(&section.run)?)?;
                section.rows.iter().try_for_each(|saved| out.write_all(&line_of(saved)?))?;
            }
            out.write_all(&heading_line(run)?)?;
            written.bytes = out.stream_position()?;
            for saved in earlier.rows {
                let line = line_of(&saved)?;
                out.write_all(&line)?;
                written.add(saved.row, line.len());
            }
            Ok(())
        })?;
        written.notices.extend(notice);
        let records = folder.grow(RECORDS).map_err(FileError::at("write", &path))?;
        Ok(Self { folder, records, written: Mutex::new(written), failure: OnceLock::new() })
    }

    /// After a failure nothing more is written, but rows are still kept for the reports.
    pub fn append(&self, row: Row, detail: Option<&RawValue>) {
        let line = row_line(&row, detail);
        let mut written = lock(&self.written);
        let mut length = 0;
        if !self.has_failed() {
            let save = |line: Vec<u8>| {
                for name in row.attachments() {
                    written
                        .notices
                        .extend(self.folder.install(&attachments::partial(&self.folder.join(name)), name)?);
                }
                self.records.append(&line).map(|()| line.len())
            };
            match line.and_then(save) {
                Ok(whole) => length = whole,
                Err(cause) => {
                    // Readers pass over half a line, so it does no harm if this fails too.
                    let _ = self.records.file.set_len(written.bytes);
                    self.failure.get_or_init(|| cause);
                }
            }
        }
        written.add(row, length);
    }

    /// Makes what is written safe from a power cut. Some file systems report a full disk only now.
    pub fn sync(&self) {
        if let Err(cause) = disk::sync(&self.records.file) {
            self.failure.get_or_init(|| cause);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Also returns where files were moved aside to.
    pub fn finish(self, run: Run) -> (Report, Vec<String>, Option<FileError>) {
        let (Written { rows, notices, .. }, path) =
            (std::mem::take(&mut *lock(&self.written)), self.folder.join(RECORDS));
        let failure = self.failure.into_inner().map(FileError::at("save a record in", &path));
        (Report::new(vec![run], keep_strongest(rows.into_iter()).0, Archive::of(path)), notices, failure)
    }
}
