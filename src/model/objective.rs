//! The objectives, each with one descriptor of all that does not depend on solving it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::SpaceKind;

/// What a placement is judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objective {
    /// Most enemy Go stones taken.
    Capture,
    /// Least largest distance from demand to its site: the p-center problem.
    Spread,
    /// Least sum of weight × distance: the p-median problem.
    Median,
    /// Most weight within the radius of a chosen site.
    MaxCover,
    /// Least site cost that covers the demand.
    SetCover,
    /// Most weight kept from a flood by walls.
    Contain,
    /// Largest distance between the closest two chosen sites.
    Disperse,
    /// Most weight won from rivals, when each point divides its custom by the pull of the sites: the Huff model.
    MarketShare,
    /// Least Kolm-Pollak distance: a mean of the trips in which long ones count for more.
    Equity,
    /// Most weight of trips that can be driven there and back, refuelling at chosen sites.
    Refuel,
}

/// A second measure, which breaks ties among the placements of the best value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Then {
    /// Least weight × distance over the points served.
    Median,
    /// Least cost of the chosen sites.
    Cost,
    /// Most weight within the radius of two chosen sites.
    Backup,
}

impl Then {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Median => "median",
            Self::Cost => "cost",
            Self::Backup => "backup",
        }
    }

    pub(crate) fn maximises(self) -> bool {
        self == Self::Backup
    }
}

/// What validation, the schema, `emplace new` and the reports know of an objective.
pub(crate) struct Descriptor {
    pub name: &'static str,
    /// Its name in the literature, which files may use too.
    pub alias: Option<&'static str>,
    pub sense: Sense,
    pub spaces: &'static [SpaceKind],
    /// The top-level keys of its own parameters.
    keys: &'static [&'static str],
    /// The measures that may break its ties.
    pub ties: &'static [Then],
    pub demand: DemandUse,
    /// The fewest sites for which the value has a meaning.
    pub least_place: usize,
    pub needs_radius: bool,
    pub measures_between_sites: bool,
    /// Whether a chosen site changes its place, as a stone or a wall does, so that two cannot share one.
    pub sites_fill_their_place: bool,
    /// What the value measures, as an axis is labelled.
    pub value_caption: &'static str,
    /// What a chosen site is called in a drawing's legend.
    pub site_caption: &'static str,
    /// A commented problem that solves as it is.
    pub starter: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    Minimise,
    Maximise,
}

/// What the demand table is to an objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DemandUse {
    /// Chosen sites serve it, and a point can be assigned to one, so that capacities and least loads have a meaning.
    Served,
    /// Each point divides its custom among the sites by itself.
    Attracted,
    /// Each trip stops at as many sites as it needs.
    Driven,
    /// It is weighed, but no site serves it.
    Protected,
    Ignored,
}

/// What the objectives in which sites serve demand have in common, and so what the others are stated against.
const SERVING: Descriptor = Descriptor {
    name: "",
    alias: None,
    sense: Sense::Minimise,
    spaces: &SpaceKind::ALL,
    keys: &[],
    ties: &[Then::Cost],
    demand: DemandUse::Served,
    least_place: 0,
    needs_radius: false,
    measures_between_sites: false,
    sites_fill_their_place: false,
    value_caption: "",
    site_caption: "chosen site",
    starter: "",
};

impl Objective {
    pub(crate) const ALL: [Self; 10] = [
        Self::Capture,
        Self::Spread,
        Self::Median,
        Self::MaxCover,
        Self::SetCover,
        Self::Contain,
        Self::Disperse,
        Self::MarketShare,
        Self::Equity,
        Self::Refuel,
    ];

    /// The name used in problem files and reports.
    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    /// Whether a larger value is a better one.
    pub fn maximises(self) -> bool {
        self.descriptor().sense == Sense::Maximise
    }

    /// Whether sites serve demand, so that radii and existing sites have a meaning.
    pub(crate) fn serves_demand(self) -> bool {
        matches!(self.descriptor().demand, DemandUse::Served | DemandUse::Attracted | DemandUse::Driven)
    }

    /// Whether a point can be assigned to one site, so that capacities and least loads have a meaning.
    pub(crate) fn takes_loads(self) -> bool {
        self.descriptor().demand == DemandUse::Served
    }

    /// Whether rivals and the attraction of sites have a meaning.
    pub(crate) fn competes(self) -> bool {
        self.descriptor().demand == DemandUse::Attracted
    }

    /// Whether it takes a top-level key that some objective does not.
    pub(crate) fn takes(self, key: &str) -> bool {
        match key {
            "radius" => self.serves_demand() && self != Self::Refuel,
            "unreachable" | "existing" | "relocate" | "groups" | "trips" => self.serves_demand(),
            "scenarios" | "across" => self.serves_demand(),
            "periods" => self.serves_demand() && self != Self::SetCover,
            "split" | "assign" => self.takes_loads(),
            _ => self.descriptor().keys.contains(&key),
        }
    }

    pub(crate) fn descriptor(self) -> &'static Descriptor {
        match self {
            Self::Capture => &Descriptor {
                name: "capture",
                sense: Sense::Maximise,
                spaces: &[SpaceKind::Grid],
                demand: DemandUse::Ignored,
                sites_fill_their_place: true,
                value_caption: "stones captured",
                starter: include_str!("starters/capture.yaml"),
                ..SERVING
            },
            Self::Spread => &Descriptor {
                name: "spread",
                alias: Some("p-center"),
                keys: &["weighted", "share"],
                ties: &[Then::Median, Then::Cost],
                value_caption: "largest distance",
                starter: include_str!("starters/spread.yaml"),
                ..SERVING
            },
            Self::Median => &Descriptor {
                name: "median",
                alias: Some("p-median"),
                keys: &["opening_costs", "rate", "penalty", "supply"],
                value_caption: "total of weight × distance",
                starter: include_str!("starters/median.yaml"),
                ..SERVING
            },
            Self::MaxCover => &Descriptor {
                name: "max-cover",
                alias: Some("mclp"),
                sense: Sense::Maximise,
                keys: &["times", "decay", "busy"],
                ties: &[Then::Median, Then::Cost, Then::Backup],
                needs_radius: true,
                value_caption: "weight covered",
                starter: include_str!("starters/max-cover.yaml"),
                ..SERVING
            },
            Self::SetCover => &Descriptor {
                name: "set-cover",
                alias: Some("lscp"),
                keys: &["times", "share"],
                ties: &[Then::Median, Then::Backup],
                needs_radius: true,
                value_caption: "cost of the sites",
                starter: include_str!("starters/set-cover.yaml"),
                ..SERVING
            },
            Self::Contain => &Descriptor {
                name: "contain",
                sense: Sense::Maximise,
                spaces: &[SpaceKind::Grid, SpaceKind::Graph],
                keys: &["sources"],
                demand: DemandUse::Protected,
                sites_fill_their_place: true,
                value_caption: "weight protected",
                site_caption: "new wall",
                starter: include_str!("starters/contain.yaml"),
                ..SERVING
            },
            Self::Disperse => &Descriptor {
                name: "disperse",
                alias: Some("p-dispersion"),
                sense: Sense::Maximise,
                demand: DemandUse::Ignored,
                least_place: 2,
                measures_between_sites: true,
                value_caption: "distance of the closest two sites",
                starter: include_str!("starters/disperse.yaml"),
                ..SERVING
            },
            Self::MarketShare => &Descriptor {
                name: "market-share",
                alias: Some("huff"),
                sense: Sense::Maximise,
                keys: &["decay"],
                demand: DemandUse::Attracted,
                value_caption: "weight won",
                starter: include_str!("starters/market-share.yaml"),
                ..SERVING
            },
            Self::Equity => &Descriptor {
                name: "equity",
                alias: Some("kolm-pollak"),
                keys: &["aversion"],
                value_caption: "Kolm-Pollak distance",
                starter: include_str!("starters/equity.yaml"),
                ..SERVING
            },
            Self::Refuel => &Descriptor {
                name: "refuel",
                alias: Some("frlm"),
                sense: Sense::Maximise,
                keys: &["range", "detour"],
                demand: DemandUse::Driven,
                value_caption: "weight driven",
                starter: include_str!("starters/refuel.yaml"),
                ..SERVING
            },
        }
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
