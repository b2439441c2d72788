//! How a description writes its constraints, and a set of sites.

use serde_json::{Value as Json, json};

use super::exactly_one;
use super::key::{FromYaml, Key, Keys, keys, mismatch};
use super::layers::LayerValue;
use super::tables::TableValue;
use super::values::{Amount, Factor, FreeMap, Id, Mapped, OneOrMore, Share, Text};
use crate::input::context::Context;
use crate::input::table::{Condition, SiteFields, is_table_path};
use crate::input::yaml::{Node, Value};

#[derive(Clone, Debug, Default)]
pub struct Constraints(pub Vec<Key<RuleKeys>>);

impl FromYaml for Constraints {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let Value::List(items) = &node.value else { return mismatch(context, node, key, "a list") };
        context.need(&context.label.clone(), items.len(), 2 * size_of::<RuleKeys>())?;
        let mut rules = Vec::new();
        for item in items {
            let errors_before = context.error_count();
            let rule = Key::read(context, item, key);
            // With a key misspelt, what else is wrong with the entry would only mislead.
            rules.extend((context.error_count() == errors_before).then_some(rule));
        }
        Some(Self(rules))
    }

    fn schema() -> Json {
        json!({"type": "array", "items": RuleKeys::schema()})
    }
}

keys! {
    #[schema("oneOf": one_kind(), "dependencies": {"if": ["then"]})]
    pub struct RuleKeys {
        /// Sites that must be chosen.
        require: SiteSet,
        /// Sites that must not be chosen.
        forbid: SiteSet,
        /// The most that the chosen sites may cost.
        budget: Amount,
        /// The least distance between chosen sites.
        spacing: Amount,
        /// Sites of which a limited number are chosen.
        among: SiteSet,
        /// A site that may be chosen only with another.
        r#if: Id,
        /// A factor for each site, added up over those chosen; or the column that holds them.
        sum: Factors,
        /// A column of the sites; a limited number are chosen for each of its values. With `cover`, a column of the demand.
        per: Text,
        /// The share of the weight that must have a chosen site `within` a distance.
        cover: Share,
        /// The least load for a chosen site with no `min_load` of its own.
        min_load: Amount,
        /// The most load for a site with no capacity of its own.
        capacity: Amount,
        /// The site that `if` needs.
        then: Id,
        /// The distance for `cover`.
        within: Amount,
        /// The demand that `cover` is about, by a test on each of these columns.
        r#where: Condition,
        /// The demand that `cover` is about, by a layer of polygons.
        inside: LayerValue,
        /// A lower limit for `among`, `per` or `sum`.
        at_least: Factor,
        /// An upper limit for `among`, `per` or `sum`.
        at_most: Factor,
    }
}

/// Beside `cover`, `per` starts no rule of its own.
fn one_kind() -> Json {
    let mut kinds = exactly_one(&RuleKeys::KINDS);
    if let Some(per) = RuleKeys::KINDS.iter().position(|&kind| kind == "per") {
        kinds[per]["not"] = exactly_one(&["cover"])[0].take();
    }
    kinds
}

impl RuleKeys {
    /// The key that starts each kind of rule.
    pub const KINDS: [&str; 11] = [
        "require", "forbid", "budget", "spacing", "among", "if", "sum", "per", "cover", "capacity",
        "min_load",
    ];
}

impl Mapped for Factor {
    const MAP: &str = "a map from sites to factors, like `{a: 2, d: -1}`, or a column";
}

/// Sites by their ids, or by a condition on their columns.
#[derive(Clone, Debug)]
pub enum SiteSet {
    Listed(OneOrMore<Id>),
    Matching(Box<WhereKeys>),
}

keys! {
    #[schema("minProperties": 1)]
    pub struct WhereKeys {
        /// The sites that pass a test on each of these columns.
        r#where: Condition,
        /// The sites in or on a polygon of this layer.
        inside: LayerValue,
    }
}

impl SiteSet {
    pub fn condition(&self) -> Option<&Condition> {
        if let Self::Matching(keys) = self { keys.r#where.get() } else { None }
    }
}

impl Default for SiteSet {
    fn default() -> Self {
        Self::Listed(OneOrMore::default())
    }
}

impl FromYaml for SiteSet {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let Value::Map(_) = node.value else {
            return OneOrMore::from_yaml(context, node, key).map(Self::Listed);
        };
        let keys = WhereKeys::from_yaml(context, node, key)?;
        match keys.r#where.has() || keys.inside.has() {
            true => Some(Self::Matching(Box::new(keys))),
            false => {
                mismatch(context, node, key, "a list of ids, `{where: {COLUMN: VALUE}}` or `{inside: LAYER}`")
            }
        }
    }

    fn is_left_out(node: &Node) -> bool {
        Id::is_left_out(node)
    }

    fn schema() -> Json {
        json!({"anyOf": [OneOrMore::<Id>::schema(), WhereKeys::schema()]})
    }
}

/// The sites that are open: some of the candidates, or a table of their own.
#[derive(Clone, Debug)]
pub enum ExistingValue {
    Among(Key<SiteSet>),
    Table(Box<TableValue<SiteFields>>),
}

impl Default for ExistingValue {
    fn default() -> Self {
        Self::Among(Key::absent("existing"))
    }
}

impl FromYaml for ExistingValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let is_a_table = match &node.value {
            Value::Scalar(text, _) => is_table_path(text),
            Value::List(items) => items.iter().any(|item| matches!(item.value, Value::Map(_))),
            Value::Map(_) => node.entry("file").is_some(),
        };
        match is_a_table {
            true => TableValue::from_yaml(context, node, key).map(Box::new).map(Self::Table),
            false => Some(Self::Among(Key::read(context, node, key))),
        }
    }

    /// A lone `null` is an id elsewhere, but here, as for most keys, it says nothing.
    fn is_left_out(node: &Node) -> bool {
        super::Sources::is_left_out(node)
    }

    fn schema() -> Json {
        json!({"anyOf": [SiteSet::schema(), TableValue::<SiteFields>::schema()]})
    }
}

/// The factors of a `sum`, or the column of the sites that holds them.
#[derive(Clone, Debug)]
pub enum Factors {
    Listed(FreeMap<Factor>),
    Column(Text),
}

impl FromYaml for Factors {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        match node.value {
            Value::Scalar(..) => Text::from_yaml(context, node, key).map(Self::Column),
            Value::List(_) | Value::Map(_) => FreeMap::from_yaml(context, node, key).map(Self::Listed),
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [FreeMap::<Factor>::schema(), Text::schema()]})
    }
}
