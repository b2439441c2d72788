//! The goal of scenarios and periods that do not come to one [`Serving`]: the largest of several sums over cases.

use std::ops::Range;

use super::distances::server;
use super::{Aggregate, Form, Goal, Rules, Scratch, Serving, ZEROS};
use crate::model::number::same;

/// One scenario in one period. Given the sites, each case finds its best assignment by itself.
#[derive(Clone)]
pub struct Case<'a> {
    /// Over the sites themselves, which cost nothing in it.
    pub serving: Serving<'a>,
    pub period: usize,
    /// Ascending.
    pub closed: &'a [u32],
    /// The sum that its cost goes into, times `factor`.
    pub sum: usize,
    pub factor: f64,
    /// Where its points lie among the stacked ones. Other cases may have the same.
    pub points: Range<usize>,
}

pub struct Sums<'a> {
    /// The points of all cases, served by the choices with no limit on loads. It has the choices' costs, which are
    /// in every sum. Where points add up, each has its mean weight over the sums.
    pub stacked: Serving<'a>,
    pub cases: Vec<Case<'a>>,
    /// What is taken off each sum.
    pub offsets: Vec<f64>,
    /// Whether no sum is below its offset, but for rounding.
    pub is_regret: bool,
}

impl Case<'_> {
    /// The site of `choice`, if it serves in this case.
    pub fn server(&self, choice: u32) -> Option<u32> {
        server(choice, self.serving.service.site_count as u32, self.period as u32, self.closed)
    }

    /// Those that have `site` serve in this case.
    pub fn choices(&self, site: u32) -> impl Iterator<Item = u32> + use<> {
        let (count, periods) = (
            self.serving.service.site_count as u32,
            if self.closed.binary_search(&site).is_ok() { 0 } else { self.period + 1 },
        );
        (0..periods as u32).map(move |period| period * count + site)
    }

    /// Ascending.
    pub fn servers(&self, choices: &[u32]) -> Vec<u32> {
        let mut sites: Vec<u32> = choices.iter().filter_map(|&choice| self.server(choice)).collect();
        sites.sort_unstable();
        sites
    }

    /// The case as a problem of its own, in which just `sites` are open if those are given.
    pub fn form(&self, sites: Option<Vec<u32>>) -> Form<'_> {
        let count = self.serving.service.site_count;
        let rules = match sites {
            Some(sites) => {
                Rules { required: sites.clone(), ..Rules::counting(count, sites.len(), sites.len()) }
            }
            None => Rules::counting(count, 0, count),
        };
        Form::of(Goal::Serve(self.serving.clone()), rules, &ZEROS)
    }
}

impl<'a> Sums<'a> {
    /// A problem without scenarios or periods, as its own case.
    pub fn of_one(serving: &Serving<'a>) -> Self {
        let only = Case {
            serving: serving.clone(),
            period: 0,
            closed: &[],
            sum: 0,
            factor: 1.0,
            points: 0..serving.service.point_count,
        };
        Self { stacked: serving.clone(), cases: vec![only], offsets: vec![0.0], is_regret: false }
    }

    /// Each sum, less its offset, when the sites cost `of_sites` and the cases have these `costs`.
    pub fn each(&self, of_sites: f64, costs: &[f64]) -> Vec<f64> {
        let mut sums = vec![of_sites; self.offsets.len()];
        for (case, &cost) in self.cases.iter().zip(costs) {
            sums[case.sum] += if cost.is_finite() { case.factor * cost } else { cost };
        }
        for (sum, &offset) in sums.iter_mut().zip(&self.offsets) {
            *sum = if self.is_regret && (*sum < offset || same(*sum, offset)) { 0.0 } else { *sum - offset };
        }
        sums
    }

    /// The cost of `choices`, at which the cases have these `costs`.
    pub fn cost(&self, choices: &[u32], costs: &[f64]) -> f64 {
        let of_sites = choices.iter().map(|&choice| self.stacked.site_cost.get(choice as usize)).sum();
        self.each(of_sites, costs).into_iter().fold(f64::NEG_INFINITY, f64::max) + 0.0
    }

    /// What each case costs when no load is limited. Each may have its own space, so they share no working memory.
    pub fn unlimited_costs(&self, choices: &[u32]) -> Vec<f64> {
        self.cases
            .iter()
            .map(|case| case.serving.cost(&case.servers(choices), &mut Scratch::default()))
            .collect()
    }

    /// No placement costs less than this.
    pub fn least_cost(&self) -> f64 {
        self.cost(&[], &self.cases.iter().map(|case| case.serving.least_cost()).collect::<Vec<_>>())
    }

    pub fn is_assigned(&self) -> bool {
        self.cases[0].serving.service.capacity.is_some()
    }

    pub fn is_whole(&self) -> bool {
        let is_whole = crate::model::number::is_whole;
        self.cases.iter().all(|case| case.serving.is_whole() && is_whole(case.factor))
            && self.stacked.site_cost.is_whole()
            && self.offsets.iter().all(|&offset| is_whole(offset))
    }

    /// Where each case costs as much as its dearest point: the problem of keeping each to its limit, at no cost.
    pub fn within(&self, limits: &[f64]) -> Self {
        let mut by_point = vec![f64::INFINITY; self.stacked.service.point_count];
        for (case, &limit) in self.cases.iter().zip(limits) {
            by_point[case.points.clone()].iter_mut().for_each(|own| *own = own.min(limit));
        }
        let cover = |serving: &Serving<'a>, limits: &[f64]| {
            debug_assert_eq!(serving.aggregate, Aggregate::Largest);
            serving.cover_within(|point| serving.exact_radius(point, limits[point]))
        };
        let case = |case: &Case<'a>| Case {
            serving: cover(&case.serving, &by_point[case.points.clone()]),
            sum: 0,
            ..case.clone()
        };
        let cases = self.cases.iter().map(case).collect();
        Self { stacked: cover(&self.stacked, &by_point), cases, offsets: vec![0.0], is_regret: false }
    }
}
