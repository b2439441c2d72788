//! Typed reading of the YAML tree, with a message for each way a value can be wrong.

use std::borrow::Cow;

use super::context::Context;
use super::error::{quote, quote_all, remedy};
use super::number::{Range, parse_plain};
use super::yaml::{Node, Value};
use super::{ids, limits};

/// A map whose keys have been checked.
#[derive(Clone, Copy, Default)]
pub struct Fields<'a>(&'a [(Node<'a>, Node<'a>)]);

impl<'a> Fields<'a> {
    /// The value at `key`, even if it is empty or `null`.
    pub fn written(&self, key: &str) -> Option<&'a Node<'a>> {
        self.0.iter().find(|(name, _)| name.scalar() == Some(key)).map(|(_, value)| value)
    }

    /// The value at `key`; an empty one counts as left out.
    pub fn get(&self, key: &str) -> Option<&'a Node<'a>> {
        self.written(key).filter(|node| !node.is_null())
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// What `reader` makes of the value at `key`, if there is one.
    pub fn read<T>(&self, key: &str, reader: impl FnOnce(&'a Node<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(reader)
    }
}

/// A value as a message shows it.
pub fn shown(node: &Node) -> String {
    match &node.value {
        Value::Scalar(text, _) if text.is_empty() => "empty".to_owned(),
        Value::Scalar(text, _) => quote(text),
        Value::List(_) => "a list".to_owned(),
        Value::Map(_) => "a map".to_owned(),
    }
}

impl Context<'_> {
    pub fn mismatch<T>(&mut self, node: &Node, key: &str, wanted: &str) -> Option<T> {
        self.refuse(node, format!("`{key}` must be {wanted}, but is {}", shown(node)))
    }

    /// The map under `key`, each of whose keys must be among `known`, once.
    pub fn fields<'n>(&mut self, node: &'n Node<'n>, key: &str, known: &[&str]) -> Option<Fields<'n>> {
        let Value::Map(entries) = &node.value else {
            return self.mismatch(
                node,
                key,
                &format!("a map with keys among {}", quote_all(known.iter().copied())),
            );
        };
        let mut seen = 0u64;
        for (name, _) in entries {
            let text = name.scalar().unwrap_or_default();
            match known.iter().position(|&known| known == text) {
                Some(position) if seen & (1 << position) == 0 => seen |= 1 << position,
                Some(_) => self.error(name, format!("`{text}` is given twice; keep one")),
                None => {
                    let within = if key.is_empty() { String::new() } else { format!(" in `{key}`") };
                    let remedy = if text.contains(':') {
                        "; put a space after the colon".to_owned()
                    } else {
                        remedy(text, known.iter().copied())
                    };
                    self.error(name, format!("unknown key {}{within}{remedy}", shown(name)));
                }
            }
        }
        Some(Fields(entries))
    }

    /// The one key among `choices` that `fields` has, with its value.
    pub fn one_of<'n>(
        &mut self,
        node: &Node,
        fields: &Fields<'n>,
        choices: &[&'static str],
        what: &str,
    ) -> Option<(&'static str, &'n Node<'n>)> {
        let mut present = choices.iter().filter_map(|&key| Some((key, fields.written(key)?)));
        match (present.next(), present.next()) {
            (Some(only), None) => Some(only),
            (Some((first, _)), Some((second, at))) => {
                self.refuse(at, format!("{what} has both `{first}` and `{second}`, but takes only one"))
            }
            _ => self.refuse(node, format!("{what} needs one of {}", quote_all(choices.iter().copied()))),
        }
    }

    pub fn list<'n>(&mut self, node: &'n Node<'n>, key: &str) -> Option<&'n [Node<'n>]> {
        if let Value::List(items) = &node.value { Some(items) } else { self.mismatch(node, key, "a list") }
    }

    pub fn text<'n>(&mut self, node: &'n Node, key: &str) -> Option<&'n str> {
        let text = node.scalar().map(str::trim).filter(|text| !text.is_empty());
        text.or_else(|| self.mismatch(node, key, "text"))
    }

    pub fn id<'n>(&mut self, node: &'n Node, key: &str) -> Option<Cow<'n, str>> {
        let id = node.scalar().map(ids::normalise).filter(|id| !id.is_empty());
        id.or_else(|| self.mismatch(node, key, "an id"))
    }

    pub fn number(&mut self, node: &Node, key: &str, range: Range) -> Option<f64> {
        let Some(number) = node.scalar().and_then(parse_plain) else {
            return self.mismatch(node, key, "a number");
        };
        range.check(number).map_err(|wanted| self.mismatch::<()>(node, key, wanted)).ok()
    }

    pub fn count(&mut self, node: &Node, key: &str, least: usize) -> Option<usize> {
        let fits =
            |number: &f64| number.fract() == 0.0 && (least as f64..=limits::COUNT as f64).contains(number);
        let count = node.scalar().and_then(parse_plain).filter(fits).map(|number| number as usize);
        count.or_else(|| {
            self.mismatch(node, key, &format!("a whole number from {least} to {}", limits::COUNT))
        })
    }

    pub fn flag(&mut self, node: &Node, key: &str) -> Option<bool> {
        match node.scalar().map(str::to_ascii_lowercase).as_deref() {
            Some("true" | "yes") => Some(true),
            Some("false" | "no") => Some(false),
            _ => self.mismatch(node, key, "`true` or `false`"),
        }
    }

    pub fn choice<T: Copy>(&mut self, node: &Node, key: &str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text(node, key)?;
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| value);
        found.or_else(|| {
            let remedy = remedy(text, choices.iter().map(|&(name, _)| name));
            self.refuse(node, format!("`{key}` cannot be {}{remedy}", quote(text)))
        })
    }
}

/// The items of a list, or a lone value as a list of one.
pub fn one_or_more<'n>(node: &'n Node<'n>) -> &'n [Node<'n>] {
    if let Value::List(items) = &node.value { items } else { std::slice::from_ref(node) }
}
