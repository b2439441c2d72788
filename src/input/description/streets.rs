//! The keys of `streets`.

use serde_json::{Value as Json, json};

use super::key::{FromYaml, Key, Keys, keys};
use super::layers::LayerValue;
use super::tables::FileKeys;
use super::values::{Amount, Choice, Count, FreeMap, Id, Mapped, Named, OneOrMore, Text, choice};
use crate::input::context::Context;
use crate::input::table::LineFields;
use crate::input::yaml::{Node, Value};
use crate::model::{Measure, Rounding};

keys! {
    #[schema("required": ["file"])]
    pub struct StreetsKeys {
        /// Which ways may be used, in which direction and how fast.
        travel: Named<Travel>,
        /// Minutes along the fastest route, or metres along the shortest.
        measure: Named<Measure>,
        /// In km/h: on every street, or for each `highway` class.
        speed: SpeedValue,
        /// How many metres a point may lie from a street. 500 by default.
        snap: Amount,
        /// In km/h, between a point and its street.
        off_street: Amount,
        /// Whether trips run from the sites or to them.
        direction: Named<Direction>,
        /// How each whole trip is rounded.
        round: Named<Rounding>,
        /// The codes in a layer's `oneway` column that mean "only along the line", in place of the usual ones.
        along: OneOrMore<Id>,
        /// The same for "only against the line".
        against: OneOrMore<Id>,
        /// Whether lines of a layer that cross without a common vertex meet there.
        crossings: Named<Crossings>,
        /// A layer of polygons. A segment of street that touches one is closed.
        avoid: LayerValue,
        /// A timetable, by which people ride as well as walk.
        transit: TransitKeys,
        ..source: FileKeys<LineFields>,
    }
}

keys! {
    #[schema("required": ["file", "date", "from"])]
    pub struct TransitKeys {
        /// A GTFS feed, as a zip or a folder, or a list of them.
        file: OneOrMore<Text>,
        /// The day, like 2027-03-01.
        date: Text,
        /// The first minute at which people leave, like 07:00.
        from: Text,
        /// They leave each minute until just before this. An hour later by default.
        to: Text,
        /// A trip's time is the least that this percentage of the departures meet. 50 by default.
        percentile: Amount,
        /// The most vehicles in a trip. 4 by default.
        rides: Count,
        /// The most minutes for one walk to, between or from stops. 20 by default.
        walk: Amount,
    }
}

impl StreetsKeys {
    /// The keys of `transit` with those that `own` gives in their place, if it gives any.
    pub fn transit_with(&self, own: &Self) -> Option<TransitKeys> {
        let (mut keys, own) = (self.transit.get()?.clone(), own.transit.get()?);
        if own.from.has() {
            keys.to = Key::absent(keys.to.name);
        }
        keys.replace(own);
        Some(keys)
    }
}

choice!(Travel { Walk = "walk", Bike = "bike", Drive = "drive" });
choice!(Crossings { Meet = "meet", Pass = "pass" });
choice!(Direction { Outward = "outward", Inward = "inward" });

impl Choice for Measure {
    const NAMES: &[(&str, Self)] =
        &[("minutes", Self::Minutes), ("metres", Self::Metres), ("meters", Self::Metres)];
}

#[derive(Clone, Debug)]
pub enum SpeedValue {
    Everywhere(Key<Amount>),
    ByClass(FreeMap<Amount>),
}

impl Mapped for Amount {
    const MAP: &str = "a number, or a map from `highway` classes to numbers";
}

impl FromYaml for SpeedValue {
    fn from_yaml(context: &mut Context, node: &Node, key: &'static str) -> Option<Self> {
        match node.value {
            Value::Scalar(..) => Some(Self::Everywhere(Key::read(context, node, key))),
            Value::Map(_) | Value::List(_) => FreeMap::from_yaml(context, node, key).map(Self::ByClass),
        }
    }

    fn schema() -> Json {
        json!({"anyOf": [Key::<Amount>::schema(), FreeMap::<Amount>::schema()]})
    }
}
