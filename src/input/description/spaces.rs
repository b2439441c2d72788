//! The keys of `graph`, `points` and `matrix`.

use super::exactly_one;
use super::key::{Key, Keys, keys};
use super::layers::LayerValue;
use super::tables::{FileKeys, Rows};
use super::values::{Choice, Distance, Flag, Named, OneOrMore, Verbatim, choice};
use crate::input::context::Context;
use crate::input::table::{EdgeFields, PairFields, PointFields};
use crate::input::yaml::Node;
use crate::model::{Metric, Rounding};

keys! {
    #[schema("oneOf": exactly_one(&["edges", "file"]))]
    pub struct GraphKeys {
        /// Each [from, to] or [from, to, length].
        edges: Rows<EdgeFields>,
        /// Whether travel follows the arrows.
        directed: Flag,
        /// The format of the file.
        format: Named<GraphFormat>,
        /// `largest` keeps only the largest piece in which every node reaches every other.
        keep: Named<Keep>,
        ..source: FileKeys<EdgeFields>,
    }
}

choice!(GraphFormat { Csv = "csv", OrLibrary = "orlib" });
choice!(Keep { All = "all", Largest = "largest" });

keys! {
    pub struct PointsKeys {
        /// How distance is measured.
        metric: Named<Metric>,
        /// How each distance is rounded.
        round: Named<Rounding>,
        /// Keeps only the rows of `file` in or on a polygon of this layer.
        inside: LayerValue,
        ..source: FileKeys<PointFields>,
    }
}

impl Choice for Metric {
    const NAMES: &[(&str, Self)] =
        &[("euclidean", Self::Euclidean), ("manhattan", Self::Manhattan), ("haversine", Self::Haversine)];
}

impl Choice for Rounding {
    const NAMES: &[(&str, Self)] =
        &[("none", Self::None), ("nearest", Self::Nearest), ("down", Self::Down), ("up", Self::Up)];
}

keys! {
    #[schema("oneOf": exactly_one(&["pairs", "file"]))]
    pub struct MatrixKeys {
        /// The distance of each pair that has one.
        pairs: Rows<PairFields>,
        /// A row per pair, or a table with ids along two sides.
        layout: Named<Layout>,
        /// More values that mean no route.
        missing: OneOrMore<Verbatim>,
        /// What a row of a wide file is.
        rows: Named<RowsAre>,
        /// `false` for a file with neither a header nor a column of ids.
        ids: Flag,
        /// The distance from an id to itself, where the file gives none.
        diagonal: Distance,
        /// Whether a pair that the file lacks takes the distance of its reverse.
        symmetric: Flag,
        /// What a listed id means that the matrix never names.
        absent: Named<Absent>,
        ..source: FileKeys<PairFields>,
    }
}

choice!(Layout { Long = "long", Wide = "wide" });
choice!(RowsAre { Demand = "demand", Sites = "sites" });
choice!(Absent { Error = "error", Unreachable = "unreachable" });
