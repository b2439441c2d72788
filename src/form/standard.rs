//! A standard of service: enough of the demand has a chosen site near it.

use std::sync::Arc;

use super::distances::server;
use super::{Distances, Lists, Quota, Reach, Service};
use crate::model::{Problem, Rule};

/// The weights of the points that have none of their sites chosen sum to at most `spare`.
pub struct Standard {
    /// By point, the sites near enough, ascending.
    pub sites: Lists<u32>,
    /// By site, the points near enough, ascending.
    pub points: Lists<u32>,
    /// Infinite for a point that must be covered.
    pub weight: Vec<f64>,
    /// Forgiveness included.
    pub spare: f64,
}

impl Standard {
    /// A site is near enough to the points that it may serve.
    pub fn new(service: &Service, weight: Vec<f64>, spare: f64) -> Self {
        let (mut reach, mut points) = (Reach::of_sites(service), Lists::default());
        for site in 0..service.site_count {
            points.push(reach.of(site as u32).iter().map(|near| near.row));
            points.list_mut(site).sort_unstable();
        }
        Self::of_lists(points, weight, spare)
    }

    pub fn of_lists(points: Lists<u32>, weight: Vec<f64>, spare: f64) -> Self {
        Self { sites: points.transposed(weight.len()), points, weight, spare }
    }

    /// The same in `period`, over the choices of so many `periods`. The ascending `closed` sites are near nobody.
    pub fn over_choices(self, closed: &[u32], period: usize, periods: usize) -> Self {
        let count = self.points.len();
        let points = |choice: usize| {
            let site = server(choice as u32, count as u32, period as u32, closed);
            site.map_or(&[][..], |site| &self.points[site as usize]).iter().copied()
        };
        Self::of_lists((0..count * periods).map(points).collect(), self.weight, self.spare)
    }

    /// Of a rule `cover`, unless it is another or asks nothing. It has only the points of some weight.
    pub fn of_rule(
        problem: &Problem,
        distances: impl FnOnce() -> Arc<Distances>,
        rule: &Rule,
    ) -> Option<Self> {
        let Rule::Cover { share, within, of } = rule else { return None };
        let ((weight, total), count) =
            (problem.instance.demand.weight_of(of.as_ref()), problem.instance.demand.len());
        let Quota { weight, spare, .. } =
            Quota::new(&weight, count, Some(share).filter(|&&share| share > 0.0)? * total);
        let kept: Vec<u32> = (0..count as u32).filter(|&point| weight.get(point as usize) > 0.0).collect();
        let all = Self::new(&Service::new(problem, distances()).at_radius(*within), vec![0.0; count], spare);
        let sites: Lists<u32> = kept.iter().map(|&point| all.sites[point as usize].iter().copied()).collect();
        let weight = kept.iter().map(|&point| weight.get(point as usize)).collect();
        Some(Self { points: sites.transposed(all.points.len()), sites, weight, spare })
    }

    /// The weight of the points that none of `sites` is near.
    pub fn missed(&self, sites: &[u32]) -> f64 {
        let mut is_covered = vec![false; self.weight.len()];
        for &site in sites {
            self.points[site as usize].iter().for_each(|&point| is_covered[point as usize] = true);
        }
        self.weight.iter().zip(is_covered).filter(|point| !point.1).map(|point| point.0).sum()
    }

    pub fn is_met_by(&self, sites: &[u32]) -> bool {
        self.missed(sites) <= self.spare
    }
}
