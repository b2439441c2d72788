//! Places on a street map, as a graph into which they are already spliced.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::{Ids, MatrixRow, Rounding};

#[derive(Clone, Debug)]
pub struct Streets {
    pub ids: Ids,
    /// By location: longitude and latitude.
    pub coordinates: Vec<[f64; 2]>,
    /// By location: the node at the end of its leg, which locations with the same coordinates share.
    /// One that is too far from any street has none, and reaches nothing, not even itself.
    pub nodes: Vec<Option<u32>>,
    pub network: Arc<Network>,
    /// If people also ride, this has the distances, and the network only those on foot.
    pub transit: Option<Arc<dyn Transit>>,
    /// The name of the unit that the network's lengths are in.
    pub unit: &'static str,
    /// Of each whole trip.
    pub rounding: Rounding,
    /// The ends of each straight piece of street in use, for drawing.
    pub segments: Arc<[[[f32; 2]; 2]]>,
}

/// Trips by a timetable, between the nodes of places and before rounding. Like those of a matrix they are never
/// chained. They are found when asked for, since most pairs are beyond the radius.
pub trait Transit: Debug + Send + Sync + RefUnwindSafe {
    /// Those of at most `limit` that have `node` as their site, or else as their demand point.
    fn trips(&self, node: u32, is_site: bool, limit: f64) -> Vec<(u32, f64)>;

    /// All those that have `node` as their site. They may be remembered.
    fn trips_of_site(&self, node: u32) -> Arc<MatrixRow>;

    /// Whether people travel to the sites.
    fn is_inward(&self) -> bool;

    /// The ends of each hop between two stops, for drawing.
    fn hops(&self) -> &[[[f32; 2]; 2]];
}

/// Has the distances between places that the streets have, with few other nodes.
#[derive(Clone, Debug)]
pub struct Network {
    pub node_count: usize,
    /// From, to and length. They lead from sites to demand, whichever way the trips run.
    pub edges: Vec<(u32, u32, f64)>,
    pub directed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Minutes,
    Metres,
}
