//! The entries of `constraints`.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::context::Context;
use super::error::quote;
use super::fields::{Fields, one_or_more};
use super::ids::SiteFinder;
use super::number::Range;
use super::yaml::{Node, Value};
use crate::model::{Instance, Objective, Rule, Space};

/// The key that starts each kind of rule.
pub const KINDS: [&str; 8] = ["require", "forbid", "budget", "spacing", "among", "if", "sum", "capacity"];
/// The other keys, and the kinds that take them.
pub const COMPANIONS: [(&str, &[&str]); 3] =
    [("then", &["if"]), ("at_least", &["among", "sum"]), ("at_most", &["among", "sum"])];

/// Reads the rules. Without an instance their ids cannot be looked up, but their form is still checked.
pub fn read(
    context: &mut Context,
    node: &Node,
    objective: Option<Objective>,
    instance: Option<&Instance>,
) -> Vec<Rule> {
    let entries = context.list(node, "constraints").unwrap_or_default();
    let mut reader = RuleReader { context, objective, instance, finder: OnceCell::new() };
    entries.iter().filter_map(|entry| reader.rule(entry)).collect()
}

struct RuleReader<'a, 'c> {
    context: &'a mut Context<'c>,
    objective: Option<Objective>,
    instance: Option<&'a Instance>,
    finder: OnceCell<SiteFinder<'a>>,
}

impl RuleReader<'_, '_> {
    fn rule(&mut self, entry: &Node) -> Option<Rule> {
        let known: Vec<&str> = KINDS.into_iter().chain(COMPANIONS.map(|(key, _)| key)).collect();
        let errors_before = self.context.error_count();
        let fields = self.context.fields(entry, "constraints", &known)?;
        if self.context.error_count() > errors_before {
            return None;
        }
        let (kind, node) = self.context.one_of(entry, &fields, &KINDS, "each entry of `constraints`")?;
        for (key, kinds) in COMPANIONS {
            if let Some(stray) = fields.written(key).filter(|_| !kinds.contains(&kind)) {
                self.context
                    .error(stray, format!("`{key}` goes with `{}`, not with `{kind}`", kinds.join("` or `")));
            }
        }
        if matches!(kind, "among" | "sum") && !fields.has("at_least") && !fields.has("at_most") {
            self.context.error(entry, format!("`{kind}` needs `at_least`, `at_most` or both"));
        }
        match kind {
            "require" => Some(Rule::Require(self.sites(node, kind))),
            "forbid" => Some(Rule::Forbid(self.sites(node, kind))),
            "among" => {
                let mut limit = |key| fields.read(key, |node| self.context.count(node, key, 0));
                let (at_least, at_most) = (limit("at_least"), limit("at_most"));
                Some(Rule::Among { sites: self.sites(node, kind), at_least, at_most })
            }
            "if" => {
                let condition = self.site(node, "if");
                let Some(then) = fields.written("then") else {
                    return self.context.refuse(entry, "`if` needs `then`");
                };
                let consequence = self.site(then, "then")?;
                Some(Rule::IfThen { condition: condition?, consequence })
            }
            "sum" => self.sum(node, &fields),
            _ => self.limit(node, kind),
        }
    }

    /// `budget`, `spacing` or `capacity`.
    fn limit(&mut self, node: &Node, kind: &str) -> Option<Rule> {
        let number = self.context.number(node, kind, Range::NotNegative)?;
        match (kind, self.objective) {
            ("budget", _) => Some(Rule::Budget(number)),
            ("spacing", _)
                if self.instance.is_some_and(|instance| matches!(instance.space, Space::Matrix(_))) =>
            {
                self.context
                    .refuse(node, "`spacing` needs distances between sites, which a `matrix` does not have")
            }
            ("spacing", _) => Some(Rule::Spacing(number)),
            (_, Some(objective)) if !objective.serves_demand() => self.context.refuse(
                node,
                format!("`capacity` has no meaning for `{objective}`, where sites serve no demand"),
            ),
            _ => Some(Rule::Capacity(number)),
        }
    }

    fn sum(&mut self, node: &Node, fields: &Fields) -> Option<Rule> {
        let mut limit = |key| fields.read(key, |node| self.context.number(node, key, Range::Signed));
        let (at_least, at_most) = (limit("at_least"), limit("at_most"));
        let Value::Map(entries) = &node.value else {
            return self.context.mismatch(node, "sum", "a map from sites to factors, like `{a: 2, d: -1}`");
        };
        let (mut terms, mut seen) = (Vec::new(), HashSet::new());
        for (id, factor) in entries {
            match (self.site(id, "sum"), self.context.number(factor, "sum", Range::Signed)) {
                (Some(site), _) if !seen.insert(site) => {
                    self.context.error(
                        id,
                        format!("`sum` gives {} twice; keep one", quote(id.scalar().unwrap_or_default())),
                    );
                }
                (site, factor) => terms.extend(site.zip(factor)),
            }
        }
        Some(Rule::Sum { terms, at_least, at_most })
    }

    fn sites(&mut self, node: &Node, key: &str) -> Vec<u32> {
        let mut seen = HashSet::new();
        one_or_more(node)
            .iter()
            .filter_map(|id| self.site(id, key))
            .filter(|&site| seen.insert(site))
            .collect()
    }

    fn site(&mut self, node: &Node, key: &str) -> Option<u32> {
        let id = self.context.id(node, key)?;
        let instance = self.instance?;
        let finder = self.finder.get_or_init(|| SiteFinder::new(instance));
        let site = finder.find(&id);
        if site.is_none() {
            let label = self.context.label.clone();
            self.context
                .unmatched_id(&label, node.line, &id, || format!("in `{key}`, {}", finder.explain(&id)));
        }
        site
    }
}
