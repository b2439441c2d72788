//! What a problem says, typed but not yet validated. YAML and the builder both fill it, and the schema derives from it.
//!
//! The comment on a key is what an editor shows for it.

mod condition;
mod decay;
mod futures;
mod grid;
mod key;
mod layers;
mod rules;
mod spaces;
mod streets;
mod sweep;
mod tables;
mod values;

use serde_json::{Value as Json, json};

pub use decay::{DecayKeys, Steps};
pub use futures::{PeriodKeys, ScenarioKeys};
pub use grid::{Colour, GridKeys, GridRows, GridValue, LegendEntries, Moves};
pub use key::{FromYaml, Key, Keys};
pub use layers::{GroupsValue, LayerValue};
pub use rules::{Constraints, ExistingValue, Factors, RuleKeys, SiteSet, WhereKeys};
pub use spaces::{Absent, GraphFormat, GraphKeys, Keep, Layout, MatrixKeys, PointsKeys, RowsAre};
pub use streets::{Crossings, Direction, SpeedValue, StreetsKeys, TransitKeys, Travel};
pub use sweep::{SweepKeys, Swept};
pub use tables::{FileKeys, Rows, SitesValue, TableValue};
pub use values::{Amount, Choice, Flag, Id, Named, Number, OneOrMore, Text};

use super::context::Context;
use super::error::{quote, remedy};
use super::number::{Range, parse_plain};
use super::table::{DemandFields, PlantFields, RivalFields, SiteFields, TripFields};
use super::yaml::{Node, Value};
use crate::model::{Across, Expect, Objective, SpaceKind, Then};
use key::{keys, mismatch, shown};
use values::{Count, Share, Verbatim, choice, names_schema, number_schema};

keys! {
    #[schema("title": "An emplace problem", "required": ["objective"], "anyOf": one_space())]
    pub struct Description {
        /// What a placement is judged by.
        objective: ObjectiveName,
        /// How many sites to choose, beyond those that exist.
        place: PlaceValue,
        /// A rectangle of cells, one symbol each.
        grid: GridValue,
        /// A network of edges.
        graph: GraphKeys,
        /// Coordinates and a metric.
        points: PointsKeys,
        /// Distances from sites to demand.
        matrix: MatrixKeys,
        /// A street map, and how to travel on it.
        streets: StreetsKeys,
        /// The candidates.
        sites: SitesValue,
        /// Further candidates on `points` or `streets`, however the others are given.
        more_sites: TableValue<SiteFields>,
        /// The clients.
        demand: TableValue<DemandFields>,
        /// In place of `demand`: journeys, which a site serves at a detour.
        trips: TableValue<TripFields>,
        /// The competitors, under `market-share`.
        rivals: TableValue<RivalFields>,
        /// The sites that are open already, at no cost.
        existing: ExistingValue,
        /// How many existing sites may close, each for one more new site.
        relocate: Count,
        /// The ids where the flood starts.
        sources: Sources,
        /// How far a site serves.
        radius: Amount,
        /// How many chosen sites must reach a point.
        times: Count,
        /// The fraction of the weight to cover.
        share: Share,
        /// The chance that a site is out, from 0 to below 1.
        busy: Share,
        /// How much more long trips count, for each unit of distance.
        aversion: Amount,
        /// How far a vehicle goes between two stops.
        range: Amount,
        /// By what share a route may be longer than the shortest.
        detour: Amount,
        /// The plants from which the sites get what they serve.
        supply: SupplyKeys,
        /// `nearest` lets a point go only to a nearest chosen site.
        assign: Named<Assign>,
        /// Whether to multiply each distance by its weight.
        weighted: Flag,
        /// Whether to add the chosen sites' costs.
        opening_costs: Flag,
        /// The cost of one unit of weight over one unit of distance.
        rate: Amount,
        /// The cost of each unit of weight that goes unserved.
        penalty: Amount,
        /// A factor that falls with distance.
        decay: DecayKeys,
        /// Whether an assignment may divide a point among sites.
        split: Flag,
        /// A second measure, which breaks ties.
        then: Named<Then>,
        /// `skip` leaves out the demand that no site could serve.
        unreachable: Named<Unreachable>,
        /// Rules that every placement keeps.
        constraints: Constraints,
        /// Futures that the one plan must suit.
        scenarios: OneOrMore<ScenarioKeys>,
        /// How the values of the scenarios become one; `mean` by default.
        across: Named<Across>,
        /// The periods over which the sites open, in order.
        periods: OneOrMore<PeriodKeys>,
        /// Solve once for each combination of these values.
        sweep: SweepKeys,
        /// Columns of the data files that are not read.
        ignore: OneOrMore<Text>,
        /// Ids, headers and numbers in the data that look like mistakes, but are meant as written.
        literal: OneOrMore<Id>,
        /// What a row counts as where the data gives no number; 1 by default.
        defaults: DefaultKeys,
        /// The problem's name in reports.
        name: Text,
        /// Free text.
        description: Verbatim,
        /// The unit of distance. Where the space knows its own it converts, and otherwise it is a word for reports.
        unit: Text,
        /// A column of the demand, or of a layer of polygons; reports give figures for each of its values.
        groups: GroupsValue,
        /// The known answer; with `then`, it may be a pair.
        expect: Expected,
        /// The version of the format, which is 1.
        version: Count,
    }
}

keys! {
    #[schema("required": ["from"])]
    pub struct SupplyKeys {
        /// The plants.
        from: TableValue<PlantFields>,
        /// The cost of one unit of weight over one unit of distance from a plant; the problem's `rate` by default.
        rate: Amount,
    }
}

keys! {
    pub struct DefaultKeys {
        /// Of a demand point.
        weight: Amount,
        /// Of a site.
        cost: Amount,
        /// Of a site or a rival.
        attraction: Amount,
        /// Of an edge.
        length: Amount,
    }
}

impl Description {
    pub fn from_root(context: &mut Context, root: &Node) -> Option<Self> {
        let Value::Map(_) = &root.value else {
            let cause = format!(
                "a problem is a map with keys such as `objective: spread`, but this is {}",
                shown(root)
            );
            return context.refuse(root.line, cause);
        };
        // A later version may have any keys, so say nothing about them.
        if let Some(version) = root.entry("version").filter(|version| !version.is_null())
            && version.scalar().and_then(parse_plain) != Some(1.0)
        {
            let text = version.scalar().unwrap_or_default().escape_debug();
            return context.refuse(
                version.line,
                format!("`version: {text}` is not supported; this emplace reads version 1"),
            );
        }
        context.first_line = root.line;
        let mut description = Self::from_yaml(context, root, "")?;
        if description.given().iter().all(|(name, _)| !SpaceKind::ALL.map(SpaceKind::key).contains(name)) {
            // `points` needs no keys, and rows that all start with `#` look like no rows at all.
            match (root.entry("points"), root.entry("grid")) {
                (Some(points), _) => {
                    description.points.fill();
                    description.points.line = points.line;
                }
                (None, Some(grid)) => description.grid = Key::read(context, grid, "grid"),
                (None, None) => {}
            }
        }
        Some(description)
    }

    pub fn rules(&self) -> impl Iterator<Item = &RuleKeys> {
        self.constraints.get().into_iter().flat_map(|rules| &rules.0).filter_map(Key::get)
    }

    /// The key of `sites: {every: D}`.
    pub fn every(&self) -> Option<&Key<Amount>> {
        if let Some(SitesValue::Spaced(keys)) = self.sites.get() { Some(&keys.every) } else { None }
    }

    /// The columns of the tables that keys name, other than through `columns`.
    pub fn named_columns(&self) -> Vec<&str> {
        let existing =
            if let Some(ExistingValue::Among(set)) = self.existing.get() { Some(set) } else { None };
        let groups =
            if let Some(GroupsValue::Column(column)) = self.groups.get() { Some(column) } else { None };
        let sets = self.rules().flat_map(|rule| [&rule.require, &rule.forbid, &rule.among]).chain(existing);
        let sets = sets.chain(self.scenario_keys().map(|scenario| &scenario.closed));
        let of_covers = self.rules().filter_map(|rule| rule.r#where.get());
        let clauses = sets
            .filter_map(|set| set.get()?.condition())
            .chain(of_covers)
            .flat_map(|condition| &condition.clauses);
        let sums = self.rules().filter_map(|rule| match rule.sum.get()? {
            Factors::Column(column) => Some(column),
            Factors::Listed(_) => None,
        });
        let lists = self
            .sweep
            .get()
            .map(|sweep| &sweep.weight)
            .into_iter()
            .chain(self.scenario_keys().map(|keys| &keys.weight));
        let weights = lists
            .filter_map(Key::get)
            .flat_map(|all| &all.0)
            .chain(self.period_keys().map(|keys| &keys.weight));
        let others = self.rules().map(|rule| &rule.per).chain(weights).chain(groups).filter_map(Key::get);
        clauses.map(|clause| &*clause.column).chain(sums.chain(others).map(|text| &*text.0)).collect()
    }
}

/// For a schema: exactly one of `keys` has a value.
fn exactly_one(keys: &[&str]) -> Json {
    let is_id = |key: &str| ["require", "forbid", "among", "if"].contains(&key);
    let given = |&key: &&str| match is_id(key) {
        true => json!({"required": [key]}),
        false => json!({"required": [key], "properties": {key: {"not": {"type": "null"}}}}),
    };
    keys.iter().map(given).collect()
}

fn one_space() -> Json {
    let keys = SpaceKind::ALL.map(SpaceKind::key);
    let empty: serde_json::Map<_, _> =
        keys.iter().map(|&key| (key.to_owned(), json!({"type": "null"}))).collect();
    json!([{"oneOf": exactly_one(&keys)}, {"required": ["points"], "properties": empty}])
}

#[derive(Clone, Copy, Debug)]
pub struct ObjectiveName(pub Objective);

/// Each objective under its name, and then under its alias.
fn objective_names() -> impl Iterator<Item = (&'static str, Objective)> + Clone {
    let all = Objective::ALL.into_iter();
    let aliases = all.clone().filter_map(|objective| Some((objective.descriptor().alias?, objective)));
    all.map(|objective| (objective.name(), objective)).chain(aliases)
}

/// The objective with this name or alias.
pub fn parse_objective(text: &str) -> Result<Objective, String> {
    let found = objective_names().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    let names = objective_names().map(|(name, _)| name);
    found
        .map(|found| found.1)
        .ok_or_else(|| format!("unknown objective {}{}", quote(text), remedy(text, names)))
}

impl FromYaml for ObjectiveName {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        let Text(text) = Text::from_yaml(context, node, key)?;
        parse_objective(&text).map(Self).map_err(|cause| context.error(node.line, cause)).ok()
    }

    fn schema() -> Json {
        names_schema(objective_names().map(|(name, _)| name))
    }
}

#[derive(Clone, Debug)]
pub enum PlaceValue {
    Exactly(Key<Count>),
    Between(PlaceKeys),
}

keys! {
    pub struct PlaceKeys {
        /// The fewest sites to choose.
        at_least: Count,
        /// The most sites to choose.
        at_most: Count,
    }
}

impl FromYaml for PlaceValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        match node.value {
            Value::Scalar(..) => Some(Self::Exactly(Key::read(context, node, key))),
            Value::Map(_) => PlaceKeys::from_yaml(context, node, key).map(Self::Between),
            Value::List(_) => context.refuse(
                node.line,
                "`place` is one number or range; to try several, use `sweep: {place: [...]}`",
            ),
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [Key::<Count>::schema(), PlaceKeys::schema()]})
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources(pub OneOrMore<Id>);

impl FromYaml for Sources {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        OneOrMore::from_yaml(context, node, key).map(Self)
    }

    /// A lone `NULL` is an id here, as it is in a list.
    fn is_left_out(node: &Node) -> bool {
        matches!(node.bare(), Some("" | "~" | "null"))
    }

    fn schema() -> Json {
        OneOrMore::<Id>::schema()
    }
}

impl Choice for Then {
    const NAMES: &[(&str, Self)] =
        &[("median", Self::Median), ("cost", Self::Cost), ("backup", Self::Backup)];
}

choice!(Assign { Any = "any", Nearest = "nearest" });
choice!(Unreachable { Keep = "keep", Skip = "skip" });

#[derive(Clone, Debug)]
pub struct Expected(pub Expect);

impl FromYaml for Expected {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        if let Value::List(items) = &node.value {
            let number =
                |item: &Node| parse_plain(item.scalar()?).filter(|number| *number > f64::NEG_INFINITY);
            return match items.iter().take(3).map(number).collect::<Vec<_>>()[..] {
                [Some(value), Some(then)] => Some(Self(Expect::Pair(value + 0.0, then + 0.0))),
                _ => context.refuse(
                    node.line,
                    "as a list, `expect` must be two numbers: the value, and that of `then`",
                ),
            };
        }
        let text = node.scalar().unwrap_or_default();
        match parse_plain(text) {
            Some(value) if value > f64::NEG_INFINITY => Some(Self(Expect::Value(value + 0.0))),
            _ if text.eq_ignore_ascii_case("infeasible") => Some(Self(Expect::Infeasible)),
            _ => mismatch(context, node, key, "a finite number or `infeasible`"),
        }
    }

    fn schema() -> Json {
        let words = names_schema(["infeasible", "inf", "infinity"].into_iter());
        let one = json!({"anyOf": [number_schema(Range::Signed), words]});
        json!({"anyOf": [one, {"type": "array", "items": one, "minItems": 2, "maxItems": 2}]})
    }
}
