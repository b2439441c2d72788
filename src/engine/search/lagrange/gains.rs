//! Learns how much the bound rises when a site is excluded or chosen, so that the tree branches where it pays.
//!
//! Many doubtful sites merely tie with a neighbour. Branching on one doubles the tree and gains nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A free site, and how often it was picked of late.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub site: u32,
    pub popularity: f64,
}

/// One way to settle a doubt, at a node with a known bound.
#[derive(Clone, Copy)]
pub struct Turn {
    pub doubt: Doubt,
    pub chosen: bool,
    pub bound_before: f64,
}

/// By site and whether it was chosen: the sum of the gains for a whole change of popularity, and their number.
type Seen = HashMap<(u32, bool), (f64, f64)>;

/// Clones share what they learn, so that no thread repeats another's trials.
#[derive(Clone, Default)]
pub struct Gains {
    seen: Arc<Mutex<Seen>>,
}

impl Doubt {
    /// Greatest for a site picked half the time, leaning to those picked more.
    pub fn size(&self) -> f64 {
        self.popularity * (1.001 - self.popularity)
    }

    fn change(&self, chosen: bool) -> f64 {
        if chosen { 1.0 - self.popularity } else { self.popularity }.max(0.05)
    }
}

impl Gains {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&self, Turn { doubt, chosen, bound_before }: Turn, bound: f64) {
        let gain = (bound - bound_before).max(0.0) / doubt.change(chosen);
        if gain.is_finite() {
            let mut seen = self.seen();
            let (sum, count) = seen.entry((doubt.site, chosen)).or_default();
            (*sum, *count) = (*sum + gain, *count + 1.0);
        }
    }

    /// The product of the gains expected both ways, if both have been seen.
    pub fn promise(&self, doubt: &Doubt, gap: f64) -> Option<f64> {
        let seen = self.seen();
        let expected = |chosen| {
            let (sum, count) = seen.get(&(doubt.site, chosen))?;
            Some((sum / count * doubt.change(chosen)).max(0.01 * gap).min(gap))
        };
        Some(expected(false)? * expected(true)?)
    }
}
