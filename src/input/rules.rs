//! The one place where `existing` and the entries of `constraints` are lowered to the model's rows of sites.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::context::Context;
use super::description::{Description, ExistingValue, Factors, Id, Key, Keys, RuleKeys, SiteSet, WhereKeys};
use super::error::quote;
use super::ids::SiteFinder;
use super::inside::Rows;
use super::number::Range;
use super::space::Listed;
use super::table::OtherColumns;
use crate::model::{DemandUse, Grouping, Instance, Objective, Picked, Problem, Rule};

/// The kinds of rule that take `at_least` and `at_most`.
const LIMITED: &[&str] = &["among", "per", "sum"];
/// The keys that start no rule, and the kinds that take them.
const COMPANIONS: [(&str, &[&str]); 6] = [
    ("then", &["if"]),
    ("within", &["cover"]),
    ("where", &["cover"]),
    ("inside", &["cover"]),
    ("at_least", LIMITED),
    ("at_most", LIMITED),
];

/// The existing sites, ascending, the rules, and the classes of the demand that they pick from.
/// Without an instance the ids cannot be looked up, but the form of each rule is still checked.
pub fn lower(
    context: &mut Context,
    description: &Description,
    objective: Option<Objective>,
    read: Option<&(Instance, Listed)>,
) -> (Vec<u32>, Vec<Rule>, Vec<Grouping>) {
    let mut lowering = Lowering {
        context,
        objective,
        instance: read.map(|read| &read.0),
        columns: read.map(|(instance, listed)| listed.site_columns(instance)),
        of_demand: read.map(|(instance, listed)| listed.demand_columns(instance)),
        classes: Vec::new(),
        finder: OnceCell::new(),
        existing: Vec::new(),
    };
    lowering.existing = match description.existing.get() {
        Some(ExistingValue::Among(set)) => lowering.sites(set),
        _ => read.map(|read| read.1.existing_sites.clone()).unwrap_or_default(),
    };
    lowering.existing.sort_unstable();
    let entries = description.constraints.get().into_iter().flat_map(|constraints| &constraints.0);
    let rules = entries.filter_map(|entry| lowering.rules(entry.get()?, entry.line)).flatten().collect();
    (lowering.existing, rules, lowering.classes)
}

/// The sites of each of `sets`, ascending, with all the units of each.
pub fn site_sets<'a>(
    context: &mut Context,
    problem: &Problem,
    listed: &Listed,
    sets: impl Iterator<Item = &'a Key<SiteSet>>,
) -> Vec<Vec<u32>> {
    let (instance, columns) = (Some(&*problem.instance), Some(listed.site_columns(&problem.instance)));
    let mut lowering = Lowering {
        context,
        objective: None,
        instance,
        columns,
        of_demand: None,
        classes: Vec::new(),
        finder: OnceCell::new(),
        existing: Vec::new(),
    };
    let table = &problem.instance.sites;
    let with_units = |named: Vec<u32>| {
        let firsts: BTreeSet<u32> = named.into_iter().map(|site| table.first_unit(site)).collect();
        firsts
            .into_iter()
            .flat_map(|first| {
                (first..table.len() as u32).take_while(move |&unit| table.first_unit(unit) == first)
            })
            .collect()
    };
    sets.map(|set| with_units(lowering.sites(set))).collect()
}

struct Lowering<'a, 'c> {
    context: &'a mut Context<'c>,
    objective: Option<Objective>,
    instance: Option<&'a Instance>,
    columns: Option<OtherColumns<'a>>,
    of_demand: Option<OtherColumns<'a>>,
    classes: Vec<Grouping>,
    finder: OnceCell<SiteFinder<'a>>,
    existing: Vec<u32>,
}

impl Lowering<'_, '_> {
    fn rules(&mut self, keys: &RuleKeys, line: usize) -> Option<Vec<Rule>> {
        let kinds: Vec<&str> =
            RuleKeys::KINDS.into_iter().filter(|&kind| kind != "per" || !keys.cover.has()).collect();
        let kind = keys.one_of(self.context, line, &kinds, "each entry of `constraints`")?;
        self.check_companions(keys, kind, line);
        self.check_meaning(kind, line)?;
        let rule = match kind {
            "require" => Rule::Require(self.sites(&keys.require)),
            "forbid" => Rule::Forbid(self.sites(&keys.forbid)),
            "budget" => Rule::Budget(keys.budget.number(self.context)?),
            "spacing" => Rule::Spacing(keys.spacing.number(self.context)?),
            "among" => Rule::Among {
                at_least: keys.at_least.count(self.context, 0),
                at_most: keys.at_most.count(self.context, 0),
                sites: self.sites(&keys.among),
            },
            "per" => return self.per(keys),
            "if" => {
                let (condition, consequence) = (self.site(&keys.r#if), self.site(&keys.then));
                Rule::IfThen { condition: condition?, consequence: consequence? }
            }
            "sum" => self.sum(keys)?,
            "cover" => return self.covers(keys),
            "capacity" => Rule::Capacity(keys.capacity.number(self.context)?),
            "min_load" => Rule::MinLoad(keys.min_load.number(self.context)?),
            _ => unreachable!("`{kind}` is among the kinds of rule, but is not lowered"),
        };
        Some(vec![rule])
    }

    fn check_companions(&mut self, keys: &RuleKeys, kind: &str, line: usize) {
        for (key, kinds) in COMPANIONS.into_iter().filter(|(_, kinds)| !kinds.contains(&kind)) {
            keys.refuse(
                self.context,
                &[key],
                &format!("goes with `{}`, not with `{kind}`", kinds.join("` or `")),
            );
        }
        if LIMITED.contains(&kind) && !keys.at_least.has() && !keys.at_most.has() {
            self.context.error(line, format!("`{kind}` needs `at_least`, `at_most` or both"));
        }
        if kind == "if" && !keys.then.has() {
            self.context.error(line, "`if` needs `then`");
        }
        if kind == "cover" && !keys.within.has() {
            self.context.error(line, "`cover` needs `within`, the distance that it allows");
        }
    }

    fn check_meaning(&mut self, kind: &str, line: usize) -> Option<()> {
        let Some(objective) = self.objective else { return Some(()) };
        let why = match kind {
            "capacity" | "min_load" if !objective.serves_demand() => "sites serve no demand",
            "capacity" | "min_load" if objective == Objective::Refuel => "each trip chooses its own stops",
            "capacity" | "min_load" if !objective.takes_loads() => "each point chooses for itself",
            "cover" if objective.descriptor().sites_fill_their_place => "sites serve no demand",
            "cover"
                if objective.descriptor().demand == DemandUse::Ignored
                    && self.instance.is_some_and(|instance| instance.demand.len() == 0) =>
            {
                return self.context.refuse(line, "`cover` needs a `demand` table");
            }
            _ => return Some(()),
        };
        self.context.refuse(line, format!("`{kind}` has no meaning for `{objective}`, where {why}"))
    }

    /// One rule for the demand that is picked, or under `per` one for each value of the column among that.
    fn covers(&mut self, keys: &RuleKeys) -> Option<Vec<Rule>> {
        let (share, within) = (keys.cover.number(self.context), keys.within.number(self.context));
        let (share, within) = (share?, within?);
        if !(keys.per.has() || keys.r#where.has() || keys.inside.has()) {
            return Some(vec![Rule::Cover { share, within, of: None }]);
        }
        let (columns, instance, mut words) = (self.of_demand.as_ref()?, self.instance?, String::new());
        let mut class = match keys.per.has() {
            true => columns.grouping(self.context, &keys.per)?,
            false => Grouping { names: vec![String::new()], of_row: vec![0; instance.demand.len()] },
        };
        let passes = keys.r#where.get().map(|condition| {
            let names: Vec<String> =
                condition.clauses.iter().map(|clause| format!("{}: …", clause.column)).collect();
            words += &format!(", where: {{{}}}", names.join(", "));
            columns.matching(self.context, condition)
        });
        let inside = keys.inside.get().map(|_| {
            words += ", inside: …";
            Rows::Demand(instance).inside(self.context, &keys.inside)
        });
        for marks in passes.into_iter().chain(inside) {
            class
                .of_row
                .iter_mut()
                .zip(marks?)
                .filter(|point| !point.1)
                .for_each(|point| *point.0 = Grouping::NONE);
        }
        if class.names.is_empty() {
            let cause = format!(
                "`per` asks nothing, since {} is empty for every demand point",
                quote(&keys.per.get()?.0)
            );
            return self.context.refuse(keys.per.line, format!("{cause}; fill that column, or delete `per`"));
        }
        let rule = |(group, name): (u32, &String)| {
            let words = keys
                .per
                .get()
                .map_or(format!("{words}}}"), |column| format!("{words}, per: {}}} for {name}", column.0));
            Rule::Cover { share, within, of: Some(Picked { class: self.classes.len(), group, words }) }
        };
        let rules = (0..).zip(&class.names).map(rule).collect();
        self.classes.push(class);
        Some(rules)
    }

    /// A rule for each value of the column, in the order that they first occur.
    fn per(&mut self, keys: &RuleKeys) -> Option<Vec<Rule>> {
        let (at_least, at_most) = (keys.at_least.count(self.context, 0), keys.at_most.count(self.context, 0));
        let (groups, column) =
            (self.columns.as_ref()?.grouping(self.context, &keys.per)?, &keys.per.get()?.0);
        let mut members = vec![Vec::new(); groups.names.len()];
        for (site, &group) in (0..).zip(&groups.of_row).filter(|site| *site.1 != Grouping::NONE) {
            members[group as usize].push(site);
        }
        if members.is_empty() {
            let cause = format!("`per` asks nothing, since {} is empty for every site", quote(column));
            self.context.error(keys.per.line, format!("{cause}; fill that column, or delete the rule"));
        }
        let rule = |(group, sites)| Rule::Per { column: column.clone(), group, sites, at_least, at_most };
        Some(groups.names.into_iter().zip(members).map(rule).collect())
    }

    fn sum(&mut self, keys: &RuleKeys) -> Option<Rule> {
        let (at_least, at_most) = (keys.at_least.number(self.context), keys.at_most.number(self.context));
        let (column, terms) = match keys.sum.get()? {
            Factors::Column(column) => (Some(column.0.clone()), self.terms_in(&column.0, keys.sum.line)?),
            Factors::Listed(factors) => {
                let (mut terms, mut seen) = (Vec::new(), HashSet::new());
                for (id, factor) in &factors.0 {
                    match (self.site(id), factor.number(self.context)) {
                        (Some(site), _) if !seen.insert(site) => {
                            let cause = format!("`sum` gives {} twice; keep one", quote(&id.get()?.0));
                            self.context.error(id.line, cause);
                        }
                        (site, factor) => terms.extend(site.zip(factor)),
                    }
                }
                (None, terms)
            }
        };
        Some(Rule::Sum { column, terms, at_least, at_most })
    }

    /// An empty cell adds nothing. The column of costs gives what a `budget` would count.
    fn terms_in(&mut self, column: &str, line: usize) -> Option<Vec<(u32, f64)>> {
        let (columns, sites) = (self.columns.as_ref()?, &self.instance?.sites);
        if columns.is_field(column, "cost") {
            let new = (0..sites.len() as u32).filter(|site| self.existing.binary_search(site).is_err());
            return Some(new.map(|site| (site, sites.cost.get(site as usize))).collect());
        }
        let factors = columns.numbers(self.context, "sum", line, column, Range::Signed)?;
        Some((0..).zip(factors).filter(|term| !term.1.is_nan()).collect())
    }

    fn sites(&mut self, key: &Key<SiteSet>) -> Vec<u32> {
        let mut seen = HashSet::new();
        match key.get() {
            Some(SiteSet::Listed(ids)) => {
                ids.0.iter().filter_map(|id| self.site(id)).filter(|&site| seen.insert(site)).collect()
            }
            Some(SiteSet::Matching(keys)) => self.matching(keys).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    fn matching(&mut self, keys: &WhereKeys) -> Option<Vec<u32>> {
        let (columns, instance) = (self.columns.as_ref()?, self.instance?);
        let passes = keys.r#where.get().map(|condition| columns.matching(self.context, condition));
        let inside = keys.inside.get().map(|_| Rows::Sites(instance).inside(self.context, &keys.inside));
        let tests: Vec<Vec<bool>> = passes.into_iter().chain(inside).collect::<Option<_>>()?;
        Some(
            (0..instance.sites.len() as u32)
                .filter(|&site| tests.iter().all(|marks| marks[site as usize]))
                .collect(),
        )
    }

    fn site(&mut self, key: &Key<Id>) -> Option<u32> {
        let id = key.id(self.context)?;
        let instance = self.instance?;
        let finder = self.finder.get_or_init(|| SiteFinder::new(instance));
        let site = finder.find(&id);
        if site.is_none() {
            let cause = || format!("in `{}`, {}", key.name, finder.explain(&id));
            self.context.error_with(&self.context.label.clone(), key.line, cause);
        }
        site
    }
}
