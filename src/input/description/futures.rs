//! How a description writes `scenarios` and `periods`.

use serde_json::Value as Json;

use super::key::{FromYaml, Key, Keys, keys};
use super::values::{Amount, Choice, OneOrMore, Text};
use super::{Description, GraphKeys, GridValue, MatrixKeys, PlaceValue, PointsKeys, SiteSet, StreetsKeys};
use crate::input::context::Context;
use crate::input::yaml::Node;
use crate::model::Across;

keys! {
    #[schema("required": ["name"])]
    pub struct ScenarioKeys {
        /// What reports call it.
        name: Text,
        /// How likely it is, under `mean`. 1 by default; the chances are scaled to add up to 1.
        chance: Amount,
        /// The column of the demand that gives its weights, or one for each period.
        weight: OneOrMore<Text>,
        /// Sites that serve nobody in it. They still count and cost.
        closed: SiteSet,
        /// Keys that replace those of the problem's `grid`.
        grid: Changes<GridValue>,
        /// Keys that replace those of the problem's `graph`.
        graph: Changes<GraphKeys>,
        /// Keys that replace those of the problem's `points`.
        points: Changes<PointsKeys>,
        /// Keys that replace those of the problem's `matrix`.
        matrix: Changes<MatrixKeys>,
        /// Keys that replace those of the problem's `streets`.
        streets: Changes<StreetsKeys>,
    }
}

keys! {
    #[schema("required": ["name"])]
    pub struct PeriodKeys {
        /// What reports call it.
        name: Text,
        /// How many sites open in it; any number by default.
        place: PlaceValue,
        /// The money that arrives in it. What is not spent carries over.
        budget: Amount,
        /// The column of the demand that gives its weights.
        weight: Text,
        /// What its value is multiplied by; 1 by default.
        factor: Amount,
    }
}

impl Choice for Across {
    const NAMES: &[(&str, Self)] = &[("mean", Self::Mean), ("worst", Self::Worst), ("regret", Self::Regret)];
}

/// Any of the keys of a space, even without those that the space needs.
#[derive(Clone, Debug, Default)]
pub struct Changes<T>(pub T);

impl<T: FromYaml> FromYaml for Changes<T> {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        T::from_yaml(context, node, key).map(Self)
    }

    fn schema() -> Json {
        fn without_demands(schema: &mut Json) {
            let Some(map) = schema.as_object_mut() else { return };
            map.retain(|name, _| name != "required" && name != "oneOf");
            map.get_mut("anyOf").and_then(Json::as_array_mut).into_iter().flatten().for_each(without_demands);
            // Its keys are replaced one by one too.
            schema.pointer_mut("/properties/transit").into_iter().for_each(without_demands);
        }
        let mut schema = T::schema();
        without_demands(&mut schema);
        schema
    }
}

impl Description {
    pub fn scenario_keys(&self) -> impl Iterator<Item = &ScenarioKeys> {
        self.scenarios.get().into_iter().flat_map(|all| &all.0).filter_map(Key::get)
    }

    pub fn period_keys(&self) -> impl Iterator<Item = &PeriodKeys> {
        self.periods.get().into_iter().flat_map(|all| &all.0).filter_map(Key::get)
    }

    /// With the space of `scenario`. Rows that it lists replace a file, and its file replaces listed rows.
    pub fn in_scenario(&self, scenario: &ScenarioKeys) -> Self {
        let mut changed = self.clone();
        macro_rules! change {
            ($keys:expr, $own:expr $(, $rows:ident)?) => {
                if let Some(own) = $own {
                    let keys = $keys;
                    $(if own.$rows.has() {
                        keys.source = Default::default();
                    } else if own.source.file.has() {
                        keys.$rows = Key::absent(own.$rows.name);
                    })?
                    keys.replace(own);
                }
            };
        }
        change!(&mut changed.grid.fill().0, scenario.grid.get().map(|own| &own.0.0), rows);
        change!(changed.graph.fill(), scenario.graph.get().map(|own| &own.0), edges);
        change!(changed.matrix.fill(), scenario.matrix.get().map(|own| &own.0), pairs);
        change!(changed.points.fill(), scenario.points.get().map(|own| &own.0));
        change!(changed.streets.fill(), scenario.streets.get().map(|own| &own.0));
        let streets = self.streets.get().zip(scenario.streets.get());
        if let Some(transit) = streets.and_then(|(keys, own)| keys.transit_with(&own.0)) {
            changed.streets.fill().transit.set(transit);
        }
        changed
    }
}
