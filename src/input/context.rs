//! What reading one problem gathers on the way: errors, warnings, notes and the files opened.
//!
//! A reader records a fault here and carries on, so that one run reports them all.
//! It returns `None` only after recording why.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;

use super::data::Data;
use super::error::{Fault, InputError, quote};
use super::limits;
use super::opened::Opened;
use super::room::Room;
use super::stated::{Stated, typed};

pub struct Context<'a> {
    /// How messages name the problem file.
    pub label: String,
    pub folder: PathBuf,
    /// The text of the problem file.
    pub source: &'a str,
    /// Where the problem's keys start.
    pub first_line: usize,
    pub room: Room,
    pub warnings: Vec<String>,
    /// What was taken to be meant where the letter of a file says otherwise. Every result repeats these.
    pub readings: Vec<String>,
    /// Each file with a fact about how it was understood, for `emplace check`.
    pub notes: Vec<(String, String)>,
    /// The header keys of the columns that keys such as `per` name.
    pub named_columns: Vec<String>,
    /// Whether the problem is to keep every column of its tables.
    pub keeps_columns: bool,
    pub stated: Stated,
    pub data_files: Vec<Opened>,
    /// What is in memory, by the name that stands for it as a `file`.
    pub data: Arc<HashMap<String, Data>>,
    /// Each file whose code page had to be guessed, with what to tell the user about it.
    guesses: Vec<(String, String)>,
    errors: Vec<String>,
    error_count: usize,
}

impl<'a> Context<'a> {
    pub fn new(label: &Path, source: &'a str, room: Room) -> Self {
        Self {
            label: label.display().to_string(),
            folder: label.parent().unwrap_or(Path::new("")).to_owned(),
            source,
            first_line: 0,
            room,
            warnings: Vec::new(),
            readings: Vec::new(),
            notes: Vec::new(),
            named_columns: Vec::new(),
            keeps_columns: false,
            stated: Stated::default(),
            data_files: Vec::new(),
            data: Arc::default(),
            guesses: Vec::new(),
            errors: Vec::new(),
            error_count: 0,
        }
    }

    /// Refuses `file` unless there is memory for `count` things of `size` bytes.
    pub fn need(&mut self, file: &str, count: usize, size: usize) -> Option<()> {
        self.room.ask(count, size).map_err(|cause| self.error_in(file, 0, cause)).ok()
    }

    /// Records an error whose cause is worked out only if it will be shown.
    pub fn error_with(&mut self, file: &str, line: usize, cause: impl FnOnce() -> String) {
        self.error_count += 1;
        if self.error_count <= limits::ERRORS_SHOWN {
            self.errors.push(located(file, line, cause()));
        }
    }

    pub fn error_in(&mut self, file: &str, line: usize, cause: impl Display) {
        self.error_with(file, line, || cause.to_string());
    }

    /// Records an error at a line of the problem file.
    pub fn error(&mut self, line: usize, cause: impl Display) {
        self.error_in(&self.label.clone(), line, cause);
    }

    /// Records an error and gives up on the value.
    pub fn refuse<T>(&mut self, line: usize, cause: impl Display) -> Option<T> {
        self.refuse_in(&self.label.clone(), line, cause)
    }

    pub fn refuse_in<T>(&mut self, file: &str, line: usize, cause: impl Display) -> Option<T> {
        self.error_in(file, line, cause);
        None
    }

    /// The result of parsing `file`, or `None` with the fault recorded.
    pub fn accept<T>(&mut self, file: &str, parsed: Result<T, Fault>) -> Option<T> {
        parsed.map_err(|fault| self.error_in(file, fault.line, fault.cause)).ok()
    }

    /// Says that `file` was taken to be in a code page, and shows a word of its `text` by which to judge that.
    pub fn guessed(&mut self, file: &str, code_page: &'static Encoding, text: &str) {
        let mut words = text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic());
        let Some(word) = words.find(|word| !word.is_ascii()) else { return };
        let (name, word) = (code_page.name(), quote(word));
        let remedy = match file == self.label {
            true => "save the problem file as UTF-8".to_owned(),
            false => {
                format!("add `encoding: {name}` beside its `file`, with the right name if that is garbled")
            }
        };
        let guess = format!("the text is not UTF-8 and was read as {name}, which gives {word}; {remedy}");
        self.reading(file, &guess);
        if self.guesses.iter().all(|known| known.0 != file) {
            self.guesses.push((file.to_owned(), guess));
        }
    }

    pub fn has_guessed(&self) -> bool {
        !self.guesses.is_empty()
    }

    /// Refuses what looks like a mistake, unless `literal` lists its `subject`. The `cause` ends with its remedy.
    pub fn doubt(&mut self, file: &str, line: usize, subject: &str, cause: impl Display) {
        if !self.stated.is_literal(subject) {
            let literal = format!("if it is meant as it stands, add `literal: [{}]`", typed(subject));
            self.error_in(file, line, format!("{cause}; {literal}"));
        }
    }

    /// For a remark on an answer that is right however the input was meant.
    pub fn warn(&mut self, file: &str, line: usize, cause: impl Display) {
        self.warnings.push(located(file, line, cause));
    }

    /// Says in `check` and in each result's message that `file` was read as it was plainly meant.
    pub fn reading(&mut self, file: &str, fact: impl Display) {
        let name = Path::new(file).file_name().filter(|_| file != self.label);
        let reading = name.map_or(fact.to_string(), |name| format!("in {}, {fact}", name.display()));
        if !self.readings.contains(&reading) {
            self.readings.push(reading);
        }
    }

    pub fn note(&mut self, file: &str, fact: impl Into<String>) {
        self.notes.push((file.to_owned(), fact.into()));
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// `value`, unless an error has been recorded.
    pub fn finish<T>(&mut self, value: Option<T>) -> Result<T, InputError> {
        if let (Some(value), 0) = (value, self.error_count) {
            return Ok(value);
        }
        debug_assert!(self.error_count > 0, "a reader gave up without saying why");
        let mut messages = std::mem::take(&mut self.errors);
        if self.error_count > messages.len() {
            messages.push(located(&self.label, 0, format!("and {} more", self.error_count - messages.len())));
        }
        // A wrong guess shows as an error about some text outside ASCII, in whatever file.
        if !messages.iter().all(|message| message.is_ascii()) {
            messages.extend(
                self.guesses.iter().take(limits::ERRORS_SHOWN).map(|(file, guess)| located(file, 0, guess)),
            );
        }
        Err(InputError { messages, name: None, objective: None, data_files: Vec::new() })
    }
}

pub fn located(file: &str, line: usize, cause: impl Display) -> String {
    match (file, line) {
        ("", 0) => cause.to_string(),
        ("", _) => format!("line {line}: {cause}"),
        (_, 0) => format!("{file}: {cause}"),
        _ => format!("{file}, line {line}: {cause}"),
    }
}
