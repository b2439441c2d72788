//! Sums over who is served.

use std::collections::BTreeMap;

use crate::model::number::TOLERANCE;
use crate::model::{Problem, Served, Service};

/// A share of a demand point, and the site that serves it if one does.
#[derive(Clone, Copy)]
pub struct Portion {
    pub point: usize,
    pub service: Option<Service>,
    pub share: f64,
}

/// All of every point, in the order of the points: what each site serves of it, and then what none does.
pub fn portions(served: &Served) -> impl Iterator<Item = Portion> {
    let (mut parts, mut point, mut left) = (served.parts().peekable(), 0, 1.0);
    std::iter::from_fn(move || {
        while point < served.len() {
            if let Some(part) = parts.next_if(|part| part.point as usize == point) {
                left -= part.share;
                let service = Some(Service { site: part.site, distance: part.distance });
                return Some(Portion { point, service, share: part.share });
            }
            let rest = Portion { point, service: None, share: left };
            (point, left) = (point + 1, 1.0);
            // Shares that sum to 1 but for rounding leave nothing.
            if rest.share > TOLERANCE {
                return Some(rest);
            }
        }
        None
    })
}

/// How some of the demand is served. It counts `people`, where a table has those.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub served_weight: f64,
    pub unserved_weight: f64,
    /// The sum of weight × distance.
    pub travelled: f64,
    /// The same, and what goes unserved, by the weights that the value goes by.
    priced: [f64; 2],
    /// Over the trips that count.
    pub worst_distance: Option<f64>,
}

impl Tally {
    pub fn of(problem: &Problem, served: &Served) -> Self {
        let mut tally = Self::default();
        portions(served).for_each(|portion| tally.add(problem, portion));
        tally
    }

    fn add(&mut self, problem: &Problem, Portion { point, service, share }: Portion) {
        let [weight, priority] = [problem.instance.demand.people(), &problem.instance.demand.weight]
            .map(|column| share * column.get(point));
        self.priced[usize::from(service.is_none())] +=
            priority * service.map_or(1.0, |service| service.distance);
        let Some(Service { distance, .. }) = service else { return self.unserved_weight += weight };
        self.served_weight += weight;
        self.travelled += weight * distance;
        if problem.counts_trip(point) {
            self.worst_distance = Some(self.worst_distance.map_or(distance, |worst| worst.max(distance)));
        }
    }

    pub fn mean_distance(&self) -> Option<f64> {
        (self.served_weight > 0.0).then(|| self.travelled / self.served_weight)
    }
}

/// By the value in the `groups` column. A point whose cell is empty belongs to none.
pub fn tally_groups<'a>(problem: &'a Problem, served: &Served) -> BTreeMap<&'a str, Tally> {
    let demand = &problem.instance.demand;
    let mut groups: BTreeMap<&str, Tally> = BTreeMap::new();
    for portion in portions(served).take_while(|_| !demand.groups.of_row.is_empty()) {
        if let Some(group) = demand.groups.of(portion.point) {
            groups.entry(group).or_default().add(problem, portion);
        }
    }
    groups
}

/// What a `median` pays for travel, for opening `sites` and in penalties.
pub fn cost_parts(problem: &Problem, sites: &[u32], tally: &Tally) -> Option<[f64; 3]> {
    let prices = problem.aim.prices()?;
    let opened = sites.iter().filter(|_| prices.opening_costs);
    let opening: f64 = opened.map(|&site| problem.instance.sites.cost.get(site as usize)).sum();
    Some([prices.rate * tally.priced[0], opening + 0.0, prices.penalty.unwrap_or(0.0) * tally.priced[1]])
}
