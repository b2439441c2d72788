//! A key of the description, and the macro that declares a map of them once for the reader and the schema.

use serde_json::{Value as Json, json};

use super::values::scalar_schema;
use crate::input::context::Context;
use crate::input::error::{quote, quote_all, remedy};
use crate::input::yaml::{Node, Value};

/// One key with its value, if it has one, and where it was written.
#[derive(Clone, Debug)]
pub struct Key<T> {
    pub name: &'static str,
    /// From 1; 0 for a value made in code.
    pub line: usize,
    /// Without a value, a key that is given had a fault, which has been reported.
    is_given: bool,
    value: Option<T>,
}

impl<T> Key<T> {
    pub fn absent(name: &'static str) -> Self {
        Self { name, line: 0, is_given: false, value: None }
    }

    pub fn given(name: &'static str, value: T) -> Self {
        Self { name, line: 0, is_given: true, value: Some(value) }
    }

    pub fn has(&self) -> bool {
        self.is_given
    }

    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }

    pub fn set(&mut self, value: T) {
        (self.is_given, self.value) = (true, Some(value));
    }

    /// The value, which is first made if there is none.
    pub fn fill(&mut self) -> &mut T
    where
        T: Default,
    {
        self.is_given = true;
        self.value.get_or_insert_default()
    }
}

impl<T: FromYaml> Key<T> {
    pub fn read(context: &mut Context, node: &Node, name: &'static str) -> Self {
        Self { name, line: node.line, is_given: true, value: T::from_yaml(context, node, name) }
    }

    /// Takes the value of a map's entry, unless that counts as left out.
    pub fn take(&mut self, context: &mut Context, node: &Node) {
        if !T::is_left_out(node) {
            *self = Self::read(context, node, self.name);
        }
    }

    pub fn schema() -> Json {
        or_empty(T::schema())
    }
}

fn or_empty(schema: Json) -> Json {
    json!({"anyOf": [schema, {"enum": [null]}]})
}

/// A value that a problem file can state.
pub trait FromYaml: Sized {
    /// Checks the value's shape and leaves its meaning to validation. `None` only after an error is recorded.
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self>;

    fn is_left_out(node: &Node) -> bool {
        node.is_null()
    }

    /// The JSON Schema of what it reads.
    fn schema() -> Json {
        scalar_schema()
    }
}

/// A map with fixed keys, as [`keys!`] declares it.
pub trait Keys: Default {
    fn names() -> Vec<&'static str>;

    /// The comment and the schema of each key, in the order of the names.
    fn described() -> Vec<(&'static str, Json)>;

    /// What the schema asks of the map as a whole.
    fn demands() -> Json;

    fn take(&mut self, context: &mut Context, name: &str, node: &Node);

    /// Takes the keys that `other` gives, in place of its own.
    fn replace(&mut self, other: &Self);

    /// The name and line of each key that is given.
    fn given(&self) -> Vec<(&'static str, usize)>;

    /// The one key among `choices` that is given. The map starts on `line`.
    fn one_of(
        &self,
        context: &mut Context,
        line: usize,
        choices: &[&str],
        what: &str,
    ) -> Option<&'static str> {
        let mut present = self.given().into_iter().filter(|(name, _)| choices.contains(name));
        match (present.next(), present.next()) {
            (Some((only, _)), None) => Some(only),
            (Some((first, _)), Some((second, line))) => {
                context.refuse(line, format!("{what} has both `{first}` and `{second}`, but takes only one"))
            }
            _ => context.refuse(line, format!("{what} needs one of {}", quote_all(choices.iter().copied()))),
        }
    }

    /// Refuses those of `names` that are given, each with a message that `cause` completes.
    fn refuse(&self, context: &mut Context, names: &[&str], cause: &str) {
        for (name, line) in self.given().into_iter().filter(|(name, _)| names.contains(name)) {
            context.error(line, format!("`{name}` {cause}"));
        }
    }
}

impl<T: Keys> FromYaml for T {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let (mut keys, names) = (Self::default(), Self::names());
        for (position, value) in entries(context, node, key, &names)? {
            keys.take(context, names[position], value);
        }
        Some(keys)
    }

    fn schema() -> Json {
        map_schema(Self::demands(), Self::names(), Self::described())
    }
}

fn map_schema(mut schema: Json, names: Vec<&str>, described: Vec<(&str, Json)>) -> Json {
    for (name, (comment, mut property)) in names.into_iter().zip(described) {
        property["description"] = comment.trim().into();
        schema["properties"][name] = property;
    }
    (schema["type"], schema["additionalProperties"]) = ("object".into(), false.into());
    schema
}

/// A field's name without the `r#` of a keyword. Finding that at run time took 4% of a small problem.
pub const fn bare(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

/// Declares a map of the description. Each field is a [`Key`] of that name, and its comment is the schema's
/// description of it. The keys of a last field after `..` stand among the others. `#[schema]` adds to the schema.
macro_rules! keys {
    (
        $(#[schema($($demand:tt)+)])?
        pub struct $name:ident $(<$kind:ident>)? {
            $($(#[doc = $comment:literal])+ $field:ident: $type:ty,)+
            $(..$inner:ident: $inner_type:ty,)?
        }
    ) => {
        #[derive(Clone, Debug)]
        pub struct $name $(<$kind: crate::input::table::Kind>)? {
            $($(#[doc = $comment])+ pub $field: Key<$type>,)+
            $(pub $inner: $inner_type,)?
        }

        impl $(<$kind: crate::input::table::Kind>)? Default for $name $(<$kind>)? {
            fn default() -> Self {
                Self {
                    $($field: Key::absent(const { crate::input::description::key::bare(stringify!($field)) }),)+
                    $($inner: Default::default(),)?
                }
            }
        }

        impl $(<$kind: crate::input::table::Kind>)? Keys for $name $(<$kind>)? {
            fn names() -> Vec<&'static str> {
                [vec![$(const { crate::input::description::key::bare(stringify!($field)) }),+] $(, <$inner_type>::names())?].concat()
            }

            fn described() -> Vec<(&'static str, serde_json::Value)> {
                [vec![$((concat!($($comment),+), Key::<$type>::schema())),+] $(, <$inner_type>::described())?].concat()
            }

            fn demands() -> serde_json::Value {
                serde_json::json!({$($($demand)+)?})
            }

            fn take(&mut self, context: &mut Context, name: &str, node: &Node) {
                $(if name == self.$field.name { self.$field.take(context, node) })+
                $(self.$inner.take(context, name, node);)?
            }

            fn replace(&mut self, other: &Self) {
                $(if other.$field.has() { self.$field = other.$field.clone() })+
                $(self.$inner.replace(&other.$inner);)?
            }

            fn given(&self) -> Vec<(&'static str, usize)> {
                let own = [$(self.$field.has().then_some((self.$field.name, self.$field.line))),+];
                own.into_iter().flatten() $(.chain(self.$inner.given()))? .collect()
            }
        }
    };
}
pub(super) use keys;

/// The entries of the map under `key`, each with the position of its name among `known`, where it must be, once.
pub fn entries<'n>(
    context: &mut Context,
    node: &'n Node,
    key: &str,
    known: &[&str],
) -> Option<Vec<(usize, &'n Node)>> {
    let Value::Map(entries) = &node.value else {
        return mismatch(
            context,
            node,
            key,
            &format!("a map with keys among {}", quote_all(known.iter().copied())),
        );
    };
    let mut found: Vec<(usize, &Node)> = Vec::with_capacity(entries.len().min(known.len()));
    for (name, value) in entries {
        let text = name.scalar().unwrap_or_default();
        match known.iter().position(|&known| known == text) {
            Some(position) if found.iter().all(|entry| entry.0 != position) => found.push((position, value)),
            Some(_) => context.error(name.line, format!("`{text}` is given twice; keep one")),
            None => context.error_with(&context.label.clone(), name.line, || {
                let within = if key.is_empty() { String::new() } else { format!(" in `{key}`") };
                let remedy = match text.contains(':') {
                    true => "; put a space after the colon".to_owned(),
                    false => remedy(text, known.iter().copied()),
                };
                format!("unknown key {}{within}{remedy}", shown(name))
            }),
        }
    }
    Some(found)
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

pub fn mismatch<T>(context: &mut Context, node: &Node, key: &str, wanted: &str) -> Option<T> {
    context.refuse(node.line, format!("`{key}` must be {wanted}, but is {}", shown(node)))
}
