//! How a description gives a layer of polygons, and the groups of the demand.

use serde_json::{Value as Json, json};

use super::key::{FromYaml, Key, Keys, keys};
use super::tables::FileKeys;
use super::values::{Text, scalar_schema};
use crate::input::context::Context;
use crate::input::table::NoFields;
use crate::input::yaml::{Node, Value};

#[derive(Clone, Debug)]
pub struct LayerValue(pub FileKeys<NoFields>);

impl LayerValue {
    fn of(context: &mut Context, keys: FileKeys<NoFields>, line: usize, key: &str) -> Option<Self> {
        keys.refuse(context, &["columns", "band"], "has no meaning for a layer of polygons");
        match keys.file.has() {
            true => Some(Self(keys)),
            false => context.refuse(
                line,
                format!("`{key}` must be the path of a layer of polygons, or a map with `file`"),
            ),
        }
    }
}

impl FromYaml for LayerValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let keys = match node.value {
            Value::Scalar(..) => FileKeys::at(context, node),
            Value::Map(_) => FileKeys::from_yaml(context, node, key)?,
            Value::List(_) => FileKeys::default(),
        };
        Self::of(context, keys, node.line, key)
    }

    fn schema() -> Json {
        let mut filed = FileKeys::<NoFields>::schema();
        filed["required"] = json!(["file"]);
        json!({"anyOf": [scalar_schema(), filed]})
    }
}

#[derive(Clone, Debug)]
pub enum GroupsValue {
    Column(Key<Text>),
    Polygons(Box<LayerValue>, Key<Text>),
}

keys! {
    #[schema("required": ["file", "by"])]
    pub struct GroupKeys {
        /// The column of the layer that names each polygon's group.
        by: Text,
        ..source: FileKeys<NoFields>,
    }
}

keys! {
    #[schema("required": ["file", "by"])]
    pub struct NestedGroupKeys {
        /// The column of the layer that names each polygon's group.
        by: Text,
        /// A layer of polygons.
        file: LayerValue,
    }
}

impl FromYaml for GroupsValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let (layer, by) = match node.entry("file").map(|file| &file.value) {
            _ if !matches!(node.value, Value::Map(_)) => {
                return Some(Self::Column(Key::read(context, node, key)));
            }
            Some(Value::Map(_)) => {
                let NestedGroupKeys { by, file } = NestedGroupKeys::from_yaml(context, node, key)?;
                (file.get()?.clone(), by)
            }
            _ => {
                let GroupKeys { by, source } = GroupKeys::from_yaml(context, node, key)?;
                (LayerValue::of(context, source, node.line, key)?, by)
            }
        };
        match by.has() {
            true => Some(Self::Polygons(Box::new(layer), by)),
            false => {
                context.refuse(node.line, "`groups` needs `by`, the column that names each polygon's group")
            }
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [Text::schema(), GroupKeys::schema(), NestedGroupKeys::schema()]})
    }
}
