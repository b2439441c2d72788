//! A problem that another language states as keywords, alone or over those of a file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::context::Context;
use super::data::Data;
use super::description::Description;
use super::yaml::{Node, Style, Value};
use super::{InputError, Loaded, Room, load_description, load_file};

/// The value of a keyword, in the shapes that YAML has.
pub enum Keyword {
    Nothing,
    Text(String),
    List(Vec<Self>),
    Map(Vec<(String, Self)>),
}

impl Keyword {
    fn node(&self) -> Node {
        let value = match self {
            Self::Nothing => Value::Scalar(String::new(), Style::Plain(0)),
            Self::Text(text) => return quoted(text),
            Self::List(items) => Value::List(items.iter().map(Self::node).collect()),
            Self::Map(all) => Value::Map(all.iter().map(|(key, one)| (quoted(key), one.node())).collect()),
        };
        Node { line: 0, value }
    }
}

fn quoted(text: &str) -> Node {
    Node { line: 0, value: Value::Scalar(text.to_owned(), Style::Quoted) }
}

/// Keys of a problem, and the data that stands in for files.
#[derive(Default)]
pub struct Keywords {
    keys: Vec<(String, Keyword)>,
    pub(super) data: Arc<HashMap<String, Data>>,
    pub(super) keeps_columns: bool,
}

impl Keywords {
    /// A `file` that is one of the names in `data` means that data.
    pub fn new(keys: Vec<(String, Keyword)>, data: HashMap<String, Data>) -> Self {
        Self { keys, data: Arc::new(data), keeps_columns: true }
    }

    pub(crate) fn load(&self, path: Option<&Path>) -> Result<Loaded, InputError> {
        let Some(path) = path else {
            let mut context = Context::new(Path::new(""), "", Room::Checked);
            (context.data, context.keeps_columns) = (Arc::clone(&self.data), self.keeps_columns);
            let root = self.over(&Node { line: 0, value: Value::Map(Vec::new()) });
            return match Description::from_root(&mut context, &root) {
                Some(description) => load_description(&description, context),
                None => context.finish(None),
            };
        };
        load_file(path, Room::Checked, self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The `root` of a file with these keys in place of its own. Its `expect` is dropped, since that answers
    /// another question, and so is its sweep over a key that is given, which would replace that key in turn.
    pub(super) fn over(&self, root: &Node) -> Node {
        let Value::Map(written) = &root.value else { return root.clone() };
        let is_given = |name: &Node| self.keys.iter().any(|(key, _)| name.scalar() == Some(key));
        let kept = |(name, node): &(Node, Node)| match (name.scalar(), &node.value) {
            _ if is_given(name) => None,
            (Some("expect"), _) => None,
            (Some("sweep"), Value::Map(swept)) => {
                let rest: Vec<_> = swept.iter().filter(|entry| !is_given(&entry.0)).cloned().collect();
                (!rest.is_empty()).then(|| (name.clone(), Node { line: node.line, value: Value::Map(rest) }))
            }
            _ => Some((name.clone(), node.clone())),
        };
        let given = self.keys.iter().filter(|(_, keyword)| !matches!(keyword, Keyword::Nothing));
        let given = given.map(|(key, keyword)| (quoted(key), keyword.node()));
        Node { line: root.line, value: Value::Map(written.iter().filter_map(kept).chain(given).collect()) }
    }
}
