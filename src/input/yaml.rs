//! YAML text to a tree that keeps each scalar's exact text and line. Only this file uses serde_yaml.
//!
//! serde_yaml gives a scalar's text only to a caller that knows a scalar comes next; otherwise the id
//! `1.10` arrives as the number 1.1. So a first pass records the shape and enforces the limits, and a
//! second follows that shape. Text borrowed from the source tells where in it the scalar stands.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::error::Fault;
use super::limits;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    /// From 1; 0 for a value made in code.
    pub line: usize,
    pub value: Value<'a>,
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Scalar(Cow<'a, str>, Style),
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
}

/// How a scalar was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Bare, from this offset in the source.
    Plain(u32),
    Quoted,
    /// A `|` block, whose text starts on the next line.
    Block,
    /// Over several lines, which YAML has joined.
    Folded,
}

impl Node<'_> {
    /// A scalar made in code.
    pub fn text(text: impl ToString) -> Self {
        Self { line: 0, value: Value::Scalar(text.to_string().into(), Style::Quoted) }
    }

    pub fn scalar(&self) -> Option<&str> {
        if let Value::Scalar(text, _) = &self.value { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Scalar(text, Style::Plain(_)) if matches!(&**text, "" | "~" | "null"))
    }
}

pub fn parse(source: &str) -> Result<Node<'_>, Fault> {
    refuse_deep_brackets(source)?;
    let mut survey = Survey {
        shapes: Vec::new(),
        depth: 0,
        most_values: source.len() + limits::ALIAS_VALUES,
        bytes_left: 2 * source.len() + limits::ALIAS_BYTES,
    };
    survey
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(|error| explain(&error, source))?;
    let line_ends = source.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut reader = Reader { source, shapes: survey.shapes.into_iter(), line_ends, cursor: 0 };
    if reader.shapes.len() == 0 {
        return Err(Fault::new(0, "the file is empty; `emplace new spread` prints one to start from"));
    }
    reader.deserialize(serde_yaml::Deserializer::from_str(source)).map_err(|error| explain(&error, source))
}

/// The parser takes time quadratic in the depth of brackets, before any limit of ours can act.
fn refuse_deep_brackets(source: &str) -> Result<(), Fault> {
    // Brackets in comments and quotes are counted too, so leave room for them.
    const MOST_OPEN: usize = 1_000;
    let mut open = 0usize;
    for (line, text) in (1..).zip(source.lines()) {
        for byte in text.bytes() {
            open = (open + usize::from(matches!(byte, b'[' | b'{')))
                .saturating_sub(matches!(byte, b']' | b'}').into());
            if open > MOST_OPEN {
                return Err(Fault::new(line, too_deep()));
            }
        }
    }
    Ok(())
}

fn too_deep() -> String {
    format!("nesting is deeper than the limit of {} levels", limits::YAML_DEPTH)
}

const TOO_MANY_ALIASES: &str = "aliases expand beyond the limit; put large tables in CSV files";

fn explain(error: &serde_yaml::Error, source: &str) -> Fault {
    let line = error.location().map_or(0, |location| location.line());
    let message = error.to_string();
    let text = source.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let cause = if message.contains("repetition limit") || message.contains(TOO_MANY_ALIASES) {
        TOO_MANY_ALIASES.to_owned()
    } else if message.contains(&too_deep()) {
        too_deep()
    } else if source.contains(":\u{a0}") || source.contains("\n\u{a0}") {
        "not valid YAML: the file has no-break spaces, perhaps pasted from a web page; use plain ones"
            .to_owned()
    } else if message.contains("more than one document") && source.contains("\n---") {
        "a file holds one problem, but `---` starts a second".to_owned()
    } else if text.trim_start_matches(' ').starts_with('\t') {
        "not valid YAML: indent with spaces, not tabs".to_owned()
    } else {
        format!("not valid YAML: {}", message.replace(char::is_control, " "))
    };
    Fault::new(line, cause)
}

#[derive(Clone, Copy)]
enum Shape {
    Scalar,
    Collection,
}

/// The first pass: the shape of each value in document order.
struct Survey {
    shapes: Vec<Shape>,
    depth: usize,
    most_values: usize,
    bytes_left: usize,
}

impl Survey {
    fn record<E: de::Error>(&mut self, shape: Shape, bytes: usize) -> Result<(), E> {
        self.shapes.push(shape);
        if self.shapes.len() > self.most_values || bytes > self.bytes_left {
            return Err(E::custom(TOO_MANY_ALIASES));
        }
        self.bytes_left -= bytes;
        Ok(())
    }

    fn collection<E: de::Error>(
        &mut self,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        self.record(Shape::Collection, 0)?;
        self.depth += 1;
        if self.depth > limits::YAML_DEPTH {
            return Err(E::custom(too_deep()));
        }
        while next(self)? {}
        self.depth -= 1;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Survey {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_scalar {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method<E: de::Error>(self, _: $kind) -> Result<(), E> {
            self.record(Shape::Scalar, 0)
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Survey {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a list or a map")
    }

    visit_as_scalar!(visit_bool(bool), visit_f64(f64), visit_i64(i64), visit_u64(u64));
    visit_as_scalar!(visit_i128(i128), visit_u128(u128));

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.record(Shape::Scalar, 0)
    }

    /// A document with nothing in it.
    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.record(Shape::Scalar, text.len())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<(), A::Error> {
        Err(de::Error::custom("`!` starts a tag; put quotes around the text"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.collection(|survey| Ok(items.next_element_seed(survey)?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.collection(|survey| match entries.next_key_seed(&mut *survey)? {
            Some(()) => entries.next_value_seed(survey).map(|()| true),
            None => Ok(false),
        })
    }
}

/// The second pass.
struct Reader<'a> {
    source: &'a str,
    shapes: std::vec::IntoIter<Shape>,
    line_ends: Vec<usize>,
    /// Where the last scalar of known position ended.
    cursor: usize,
}

impl Reader<'_> {
    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    /// The source from the start of the value after the cursor.
    fn upcoming(&self) -> &str {
        let mut rest = self.source.get(self.cursor..).unwrap_or_default();
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\n', ':', ',', '-', '[']);
            rest = match rest.bytes().next() {
                Some(b'#') => rest.trim_start_matches(|character| character != '\n'),
                Some(b'&' | b'!') => rest.trim_start_matches(|character: char| !character.is_whitespace()),
                _ => return rest,
            };
        }
    }
}

impl<'a> DeserializeSeed<'a> for &mut Reader<'a> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        match self.shapes.next() {
            Some(Shape::Collection) => deserializer.deserialize_any(self),
            _ => deserializer.deserialize_str(self),
        }
    }
}

impl<'a> Visitor<'a> for &mut Reader<'a> {
    type Value = Node<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("what the first pass found")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Node<'a>, E> {
        let start = text.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr());
        let Some(before) = self.source.get(..start) else { return self.visit_str(text) };
        let quoted = before.ends_with(['"', '\'']);
        self.cursor = start + text.len() + usize::from(quoted);
        let style = if quoted { Style::Quoted } else { Style::Plain(start as u32) };
        Ok(Node { line: self.line_at(start), value: Value::Scalar(text.into(), style) })
    }

    /// A scalar whose text differs from its source.
    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node<'a>, E> {
        let upcoming = self.upcoming();
        let style = match upcoming.chars().next() {
            Some('|' | '*') => Style::Block,
            Some('"' | '\'') if text.contains('\n') || !text.contains(' ') => Style::Quoted,
            _ => Style::Folded,
        };
        let line = self.line_at(self.source.len() - upcoming.len());
        Ok(Node { line, value: Value::Scalar(text.to_owned().into(), style) })
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let mut items: Vec<Node> = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        let line = items.first().map_or_else(|| self.line_at(self.cursor), |item| item.line);
        Ok(Node { line, value: Value::List(items) })
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        while let Some(key) = access.next_key_seed(&mut *self)? {
            let node = access.next_value_seed(&mut *self)?;
            match (key.scalar(), node.value) {
                (Some("<<"), Value::List(maps)) => merged.extend(maps),
                (Some("<<"), value) => merged.push(Node { value, ..node }),
                (_, value) => entries.push((key, Node { value, ..node })),
            }
        }
        let line = entries.first().map_or_else(|| self.line_at(self.cursor), |(key, _)| key.line);
        merge(&mut entries, merged)?;
        Ok(Node { line, value: Value::Map(entries) })
    }
}

/// Applies `<<`: a key already present wins over one merged in.
fn merge<'a, E: de::Error>(entries: &mut Vec<(Node<'a>, Node<'a>)>, maps: Vec<Node<'a>>) -> Result<(), E> {
    if maps.is_empty() {
        return Ok(());
    }
    let name = |key: &Node| key.scalar().map(str::to_owned);
    let mut present: HashSet<_> = entries.iter().map(|(key, _)| name(key)).collect();
    for map in maps {
        let Value::Map(more) = map.value else { return Err(E::custom("`<<` merges maps only")) };
        entries.extend(more.into_iter().filter(|(key, _)| present.insert(name(key))));
    }
    Ok(())
}
