//! Who serves whom in an outcome, and what each site carries, from the checker's own simulation.

use super::figures::{Portion, losses_if_closed, nearest, nearest_open, portions};
use crate::check::{self, Travel};
use crate::model::{Effect, Outcome, Part, Placement, Problem, Served, Service};

/// How one demand point, or one part of a split point, is served: a row of `assignments.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assignment {
    /// The id of the demand point.
    pub demand: String,
    /// The id of the site that serves it, if one does. Under `times` it is the nearest of them.
    pub site: Option<String>,
    /// The distance from that site.
    pub distance: Option<f64>,
    /// The weight of the demand point, or its `people` if the table has those.
    pub weight: f64,
    /// The part of the point that this row is about: 1, unless the point is split or sites compete for it.
    pub share: f64,
    /// The id of the nearest open site, whether or not it serves the point.
    pub nearest_site: Option<String>,
    /// The distance from that site.
    pub nearest_distance: Option<f64>,
    /// The distance from the nearest existing site.
    pub before_distance: Option<f64>,
}

/// What one chosen site serves: a row of `loads.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Load {
    /// The id of the site.
    pub site: String,
    /// How many demand points it serves.
    pub points: usize,
    /// The sum of their weights.
    pub weight: f64,
    /// The sum of their loads.
    pub load: f64,
    /// The site's capacity, if it has one.
    pub capacity: Option<f64>,
    /// The distance to the farthest of them. A point of no weight counts only under a `spread` that is not `weighted`.
    pub farthest: Option<f64>,
    /// How much worse the value gets if this site alone closes, whatever the rules on sites.
    /// `None` if the demand could then not be served, if points are assigned, under scenarios or periods, and for
    /// large problems with `equity`, `refuel`, `busy` or a `spread` with `share`.
    pub loss_if_closed: Option<f64>,
}

/// What one plant sends to one site: a row of `flows.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlantFlow {
    /// The id of the plant.
    pub plant: String,
    /// The id of the site.
    pub site: String,
    /// The weight that is sent.
    pub weight: f64,
    /// The distance from the plant to the site.
    pub distance: f64,
    /// The plant's `handling` and the cost of the way, for all that weight.
    pub cost: f64,
}

impl Outcome {
    /// The placement's assignment in the case that is shown.
    pub(crate) fn shown_placement(&self) -> Option<&Placement> {
        let placement = self.placement.as_ref()?;
        let futures = self.simulation.as_ref()?.futures.as_ref().and_then(|all| all.0.futures.as_ref());
        futures.map_or(Some(placement), |futures| {
            placement.cases.get((futures.period_count() - 1) * futures.scenarios.len())
        })
    }

    /// Plant by plant. Empty without `supply`, or without a placement.
    pub fn flows(&self) -> Vec<PlantFlow> {
        let Some(((problem, ..), placement)) =
            self.services().zip(self.shown_placement()).filter(|shown| !shown.1.flows.is_empty())
        else {
            return Vec::new();
        };
        let (instance, flows) = (&problem.instance, placement.flows.iter());
        let prices = check::priced_flows(problem, &placement.flows, &Travel::new(&instance.space));
        let named = flows.zip(prices).map(|(flow, (distance, cost))| PlantFlow {
            plant: instance.plant_id(flow.plant).into_owned(),
            site: instance.site_id(flow.site).into_owned(),
            weight: flow.weight,
            distance,
            cost,
        });
        named.collect()
    }

    /// What the checker saw the placement do.
    pub(crate) fn effect(&self) -> Option<&Effect> {
        self.simulation.as_ref().map(|simulation| &simulation.effect)
    }

    fn services(&self) -> Option<(&Problem, &[u32], &Served)> {
        let (simulation, placement) = self.simulation.as_ref().zip(self.placement.as_ref())?;
        match &simulation.effect {
            Effect::Served(served) => Some((&simulation.problem, &placement.sites, served)),
            Effect::Captured(_) | Effect::Flooded(_) | Effect::Closest(_) => None,
        }
    }

    /// The demand points in the order of their table, each with its site. A split point comes once for each part,
    /// and one that `unreachable: skip` leaves out has no site.
    /// Empty without a placement, and for the objectives in which sites serve no demand.
    pub fn assignments(&self) -> Vec<Assignment> {
        let Some((problem, sites, served)) = self.services() else { return Vec::new() };
        let (problem, served) = (&problem.of_everyone(), &*problem.among_everyone(served));
        let (instance, travel) = (&problem.instance, &Travel::new(&problem.instance.space));
        let (nearest, before) =
            (nearest_open(problem, sites, served, travel), nearest(instance, &problem.existing, travel));
        let site =
            |service: Option<Service>| service.map(|service| instance.site_id(service.site).into_owned());
        let distance = |service: Option<Service>| service.map(|service| service.distance);
        let assignment = |Portion { point, service, share }| Assignment {
            demand: instance.demand_id(point as u32).into_owned(),
            site: site(service),
            distance: distance(service),
            weight: instance.demand.people().get(point),
            share,
            nearest_site: site(nearest[point]),
            nearest_distance: distance(nearest[point]),
            before_distance: distance(before[point]),
        };
        portions(served).map(assignment).collect()
    }

    /// What each of [`Self::sites`] serves.
    /// Empty without a placement, and for the objectives in which sites serve no demand.
    pub fn loads(&self) -> Vec<Load> {
        self.services()
            .map(|(problem, ..)| self.loads_with(&Travel::new(&problem.instance.space)))
            .unwrap_or_default()
    }

    pub(crate) fn loads_with(&self, travel: &Travel) -> Vec<Load> {
        let Some(((problem, sites, served), value)) = self.services().zip(self.value) else {
            return Vec::new();
        };
        let idle = |((&site, id), loss_if_closed): ((&u32, &String), _)| Load {
            site: id.clone(),
            points: 0,
            weight: 0.0,
            load: 0.0,
            capacity: Some(problem.capacity(site)).filter(|capacity| capacity.is_finite()),
            farthest: None,
            loss_if_closed,
        };
        let losses = match self.simulation.as_ref().is_some_and(|simulation| simulation.futures.is_some()) {
            true => vec![None; sites.len()],
            false => losses_if_closed(problem, sites, served, value, travel),
        };
        let mut loads: Vec<Load> = sites.iter().zip(&self.site_ids).zip(losses).map(idle).collect();
        for Part { point, site, distance, share } in served.parts() {
            let load = &mut loads[sites.partition_point(|&other| other < site)];
            load.points += 1;
            load.weight += share * problem.instance.demand.people().get(point as usize);
            load.load += share * problem.instance.demand.load.get(point as usize);
            if problem.counts_trip(point as usize) {
                load.farthest = Some(load.farthest.map_or(distance, |farthest| farthest.max(distance)));
            }
        }
        loads
    }
}
