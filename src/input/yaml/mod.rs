//! YAML text to a tree that keeps each scalar's exact text and line. Only this module knows the two YAML libraries.
//!
//! serde_yaml reads the values, but it tells no positions, and gives a scalar's exact text only to a caller that
//! knows a scalar comes next: otherwise the id `1.10` arrives as 1.1. So an event parser first draws an outline
//! for it to follow. Both are ports of libyaml, so they accept the same text.

mod outline;
mod tree;

use super::error::Fault;
use super::room::Room;

#[derive(Clone)]
pub struct Node {
    /// From 1, or 0 for a value made in code.
    pub line: usize,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Scalar(String, Style),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// How a scalar was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Bare, after this many characters of its line.
    Plain(u32),
    Quoted,
    /// A `|` block, whose text starts on the next line.
    Block,
    /// Over several lines, which YAML has joined.
    Folded,
}

impl Node {
    pub fn scalar(&self) -> Option<&str> {
        if let Value::Scalar(text, _) = &self.value { Some(text) } else { None }
    }

    /// The value under `key`, if this is a map that has it.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name.scalar() == Some(key)).map(|(_, value)| value)
    }

    /// The text of a scalar without quotes.
    pub fn bare(&self) -> Option<&str> {
        if let Value::Scalar(text, Style::Plain(_)) = &self.value { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.bare(), Some("" | "~" | "null" | "Null" | "NULL"))
    }
}

pub fn parse(source: &str, room: Room) -> Result<Node, Fault> {
    let marks = outline::draw(source, room)?;
    let root = tree::read(source, &marks).map_err(|error| explain(&error, source))?;
    root.ok_or_else(|| Fault::new(0, "the file is empty; `emplace new spread` prints one to start from"))
}

fn explain(error: &serde_yaml::Error, source: &str) -> Fault {
    let line = error.location().map_or(0, |location| location.line());
    let text = source.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let cause = if source.contains(":\u{a0}") || source.contains("\n\u{a0}") {
        "not valid YAML: the file has no-break spaces, perhaps pasted from a web page; use plain ones"
            .to_owned()
    } else if text.trim_start_matches(' ').starts_with('\t') {
        "not valid YAML: indent with spaces, not tabs".to_owned()
    } else {
        format!("not valid YAML: {}", error.to_string().replace(char::is_control, " "))
    };
    Fault::new(line, cause)
}
