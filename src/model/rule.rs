//! The entries of `constraints`.

use super::Instance;
use super::number::show;

/// One entry of `constraints`. Sites are rows of the sites table, and no list names one twice.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Require(Vec<u32>),
    Forbid(Vec<u32>),
    Budget(f64),
    Spacing(f64),
    Among {
        sites: Vec<u32>,
        at_least: Option<usize>,
        at_most: Option<usize>,
    },
    /// What `per` asks of the sites that have the value `group` in `column`.
    Per {
        column: String,
        group: String,
        sites: Vec<u32>,
        at_least: Option<usize>,
        at_most: Option<usize>,
    },
    IfThen {
        condition: u32,
        consequence: u32,
    },
    Sum {
        /// The column that gave the factors, if one did.
        column: Option<String>,
        terms: Vec<(u32, f64)>,
        at_least: Option<f64>,
        at_most: Option<f64>,
    },
    /// For each site that has none of its own.
    Capacity(f64),
    /// For each site that has none of its own.
    MinLoad(f64),
    /// This share of the weight has a chosen site so near.
    Cover {
        share: f64,
        within: f64,
        /// The demand that it is about, if not all.
        of: Option<Picked>,
    },
}

/// One group of one of the demand's `classes`.
#[derive(Clone, Debug, PartialEq)]
pub struct Picked {
    pub class: usize,
    pub group: u32,
    /// What follows `within` when the rule is described.
    pub words: String,
}

impl Rule {
    /// Whether it still asks something once the sites are chosen, where demand is assigned.
    pub fn binds_assignment(&self) -> bool {
        matches!(self, Self::Capacity(_) | Self::MinLoad(_) | Self::Cover { .. })
    }

    /// The rule much as a file would state it, with long lists cut short.
    pub fn describe(&self, instance: &Instance) -> String {
        let id = |site: &u32| instance.site_id(*site).into_owned();
        let ids = |sites: &[u32]| short_list(sites.iter().map(id));
        let limits = |at_least: Option<f64>, at_most: Option<f64>| {
            let part = |key: &str, limit: Option<f64>| limit.map(|limit| format!(", {key}: {}", show(limit)));
            part("at_least", at_least).unwrap_or_default() + &part("at_most", at_most).unwrap_or_default()
        };
        let counts = |at_least: &Option<usize>, at_most: &Option<usize>| {
            limits(at_least.map(|count| count as f64), at_most.map(|count| count as f64))
        };
        match self {
            Self::Require(sites) => format!("require: [{}]", ids(sites)),
            Self::Forbid(sites) => format!("forbid: [{}]", ids(sites)),
            Self::Budget(budget) => format!("budget: {}", show(*budget)),
            Self::Spacing(spacing) => format!("spacing: {}", show(*spacing)),
            Self::Capacity(capacity) => format!("capacity: {}", show(*capacity)),
            Self::Among { sites, at_least, at_most } => {
                format!("{{among: [{}]{}}}", ids(sites), counts(at_least, at_most))
            }
            Self::Per { column, group, at_least, at_most, .. } => {
                format!("{{per: {column}{}}} for {group}", counts(at_least, at_most))
            }
            Self::MinLoad(load) => format!("min_load: {}", show(*load)),
            Self::Cover { share, within, of } => {
                format!(
                    "{{cover: {}, within: {}{}",
                    show(*share),
                    show(*within),
                    of.as_ref().map_or("}", |of| &of.words)
                )
            }
            Self::IfThen { condition, consequence } => {
                format!("{{if: {}, then: {}}}", id(condition), id(consequence))
            }
            Self::Sum { column: Some(column), at_least, at_most, .. } => {
                format!("{{sum: {column}{}}}", limits(*at_least, *at_most))
            }
            Self::Sum { column: None, terms, at_least, at_most } => {
                let terms = terms.iter().map(|(site, factor)| format!("{}: {}", id(site), show(*factor)));
                format!("{{sum: {{{}}}{}}}", short_list(terms), limits(*at_least, *at_most))
            }
        }
    }
}

/// The first ten items joined by commas, and a count of the rest.
pub fn short_list(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let hidden = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more") }
}
