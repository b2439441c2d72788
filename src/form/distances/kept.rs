//! Distances that outlast one form, so that the variants of a problem and its scenarios share them.

use std::sync::{Arc, Mutex, PoisonError};

use super::Distances;
use crate::model::{Instance, Problem};

#[derive(Default)]
pub struct KeptDistances(Mutex<Vec<(Arc<Instance>, Arc<Distances>)>>);

impl KeptDistances {
    pub fn of(&self, problem: &Problem) -> Arc<Distances> {
        let (mut kept, instance) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), &problem.instance);
        let is_alike =
            |known: &Arc<Instance>| Arc::ptr_eq(known, instance) || known.has_distances_of(instance);
        let at = kept.iter().position(|known| is_alike(&known.0)).unwrap_or_else(|| {
            kept.push((Arc::clone(instance), Arc::new(Distances::new(instance))));
            kept.len() - 1
        });
        Arc::clone(&kept[at].1)
    }
}
