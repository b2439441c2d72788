//! Places on a street map, as a graph into which they are already spliced.

use std::sync::Arc;

use super::{Ids, Rounding};

#[derive(Clone, Debug)]
pub struct Streets {
    pub ids: Ids,
    /// By location: longitude and latitude.
    pub coordinates: Vec<[f64; 2]>,
    /// By location: the node at the end of its leg, which locations with the same coordinates share.
    /// One that is too far from any street has none, and reaches nothing, not even itself.
    pub nodes: Vec<Option<u32>>,
    pub network: Arc<Network>,
    /// The name of the unit that the network's lengths are in.
    pub unit: &'static str,
    /// Of each whole trip.
    pub rounding: Rounding,
    /// The ends of each straight piece of street in use, for drawing.
    pub segments: Arc<[[[f32; 2]; 2]]>,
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
