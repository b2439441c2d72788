//! A problem file as a tree that can be changed and written out again. The file itself is never touched.

use std::path::{Path, PathBuf};

use serde_yaml::{Mapping, Value as Yaml};

use super::error::InputError;
use super::yaml::{self, Node, Value};
use super::{Loaded, Room, decoded, load_text, load_to_solve};
use crate::model::number::show;

/// Its paths are absolute, so it is the same problem wherever it is saved.
#[derive(Clone)]
pub struct Document {
    path: PathBuf,
    keys: Mapping,
}

/// Whole, where it can be.
fn number(number: f64) -> Yaml {
    scalar(&show(number))
}

/// Every reader takes a number or a truth value in quotes too, so only one that would be written the same goes bare.
fn scalar(text: &str) -> Yaml {
    let bare = serde_yaml::from_str(text).ok().filter(|_| text.len() < 32);
    match bare {
        Some(Yaml::Number(number)) if number.to_string() == text => Yaml::Number(number),
        Some(Yaml::Bool(truth)) if truth.to_string() == text => Yaml::Bool(truth),
        _ => text.into(),
    }
}

/// `node` stands under `key`, or in a list if that is `None`. `absolute` gives a path that the problem reads.
fn converted(node: &Node, key: Option<&str>, absolute: &dyn Fn(&str) -> Option<String>) -> Yaml {
    const WORDS: [&str; 7] = ["name", "description", "id", "label", "at", "layer", "sheet"];
    match &node.value {
        Value::Scalar(..) if node.is_null() && key.is_some() => Yaml::Null,
        Value::Scalar(text, _) => {
            let path = key.filter(|key| !WORDS.contains(key)).and_then(|_| absolute(text.trim()));
            path.map_or_else(|| scalar(text), Yaml::String)
        }
        Value::List(items) => {
            items.iter().map(|item| converted(item, key.filter(|&key| key == "file"), absolute)).collect()
        }
        Value::Map(entries) => {
            let entry = |(name, value): &(Node, Node)| {
                (name.scalar().unwrap_or_default().into(), converted(value, name.scalar(), absolute))
            };
            Yaml::Mapping(entries.iter().map(entry).collect())
        }
    }
}

impl Document {
    /// The file at `path`, without its `expect` and its `sweep`; and what it holds with them.
    pub fn read(path: &Path) -> Result<(Self, Loaded), InputError> {
        let (loaded, text) = (load_to_solve(path)?, decoded(path, Room::Checked)?.0);
        let root = yaml::parse(&text, Room::Checked).map_err(|fault| InputError::new(fault.cause))?;
        let absolute = |written: &str| {
            let folder = path.parent().unwrap_or(path);
            let meant = [folder.join(written), folder.join(written.replace('\\', "/"))];
            // A feed is a folder of the files that were read.
            let is_read = |meant: &PathBuf| {
                loaded
                    .data_files
                    .iter()
                    .any(|file| file.path == *meant || file.path == meant.join("stops.txt"))
            };
            let meant = meant.into_iter().find(|meant| !written.is_empty() && is_read(meant))?;
            Some(std::path::absolute(meant).ok()?.to_string_lossy().into_owned())
        };
        let Yaml::Mapping(mut keys) = converted(&root, None, &absolute) else {
            unreachable!("a problem that loads is a map")
        };
        keys.retain(|key, value| !value.is_null() && !matches!(key.as_str(), Some("expect" | "sweep")));
        Ok((Self { path: path.to_owned(), keys }, loaded))
    }

    pub fn set(&mut self, key: &str, value: f64) {
        self.keys.insert(key.into(), number(value));
    }

    fn list(&mut self, key: &str) -> &mut Vec<Yaml> {
        let list = self.keys.entry(key.into()).or_insert(Yaml::Sequence(Vec::new()));
        list.as_sequence_mut().unwrap_or_else(|| unreachable!("`{key}` is a list in any problem that loads"))
    }

    fn add_rule(&mut self, kind: &str, value: Yaml) {
        self.list("constraints").push(Yaml::Mapping(Mapping::from_iter([(kind.into(), value)])));
    }

    /// In place of every other.
    pub fn set_budget(&mut self, budget: f64) {
        self.list("constraints").retain(|rule| rule.get("budget").is_none());
        self.add_rule("budget", number(budget));
    }

    /// `kind` is `require` or `forbid`.
    pub fn add_sites(&mut self, kind: &str, ids: impl Iterator<Item = String>) {
        let ids: Vec<Yaml> = ids.map(Yaml::String).collect();
        if !ids.is_empty() {
            self.add_rule(kind, ids.into());
        }
    }

    /// Lifts each rule of that `kind`. One with a condition stays as a rule that binds nothing, since a column that
    /// no rule names may be refused as a mistake.
    pub fn lift(&mut self, kind: &str) {
        self.list("constraints").retain_mut(|rule| {
            let Some(sites) = rule.get(kind).cloned() else { return true };
            let stays = sites.is_mapping();
            *rule =
                Yaml::Mapping(Mapping::from_iter([("among".into(), sites), ("at_least".into(), 0.into())]));
            stays
        });
    }

    pub fn add_candidate(&mut self, id: &str, fields: &[(&str, f64)]) {
        let fields = fields.iter().map(|&(field, value)| (field.into(), number(value)));
        self.list("more_sites")
            .push(Yaml::Mapping([("id".into(), id.into())].into_iter().chain(fields).collect()));
    }

    pub fn text(&self) -> String {
        serde_yaml::to_string(&self.keys).unwrap_or_else(|_| unreachable!("every key is text"))
    }

    pub fn load(&self) -> Result<Loaded, InputError> {
        load_text(&self.text(), &self.path)
    }
}
