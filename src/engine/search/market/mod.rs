//! `market-share`: what a point gives is concave in the pull on it, so it lies under each lifted tangent.
//!
//! Beyond what the chosen sites have won, a point gives `f(A) = w A / (A + R)` for a further pull `A`, where `R` is
//! the pull on it so far and `w` what is still to win. Take the tangent to `f` at `T`, with intercept `b` and slope
//! `s`. A site of pull `a` adds at most `s a` to `b`; and if `a` passes `T`, at most `f(a) - b`, since beside other
//! sites it works where `f` is flatter. A point's multiplier is its intercept, and the bound is concave in that.
//!
//! Under `busy` all pulls are 1, and the line from an intercept touches `f` at a whole number of sites.

mod sifting;

use super::domain::{Domain, State};
use super::lagrange::{self, Relaxation};
use super::reach;
use super::tolerance::{LEAST_GAIN, ROUNDING};
use super::turns::Turns;
use crate::engine::{Incumbent, Limits, Run};
use crate::form::vector::sum;
use crate::form::{Near, Rivalry, Rules, Serving, Yield};

/// The first intercepts lie this far from what is won to all that there is.
const FIRST_INTERCEPT: f64 = 0.25;
/// A line that touches the curve of `busy` beyond so many sites is all but level.
const MOST_COUNTED: f64 = 1000.0;

struct Market {
    curve: Yield,
    weight: Vec<f64>,
    rivals: Vec<f64>,
    /// By site, the points that it pulls, ascending, each with its pull, which is above 0.
    pulls: Vec<Vec<(u32, f64)>>,
}

impl Market {
    fn cost(&self, sites: &[u32]) -> f64 {
        let by_point = pull_of(self, sites.iter().copied()).into_iter().zip(&self.rivals).zip(&self.weight);
        0.0 - by_point.map(|((ours, &theirs), weight)| weight * self.curve.share(ours, theirs)).sum::<f64>()
    }
}

/// A free site's pull on a point, as a node sees it.
#[derive(Clone, Copy)]
struct Pull {
    point: u32,
    /// `a / R`, which is infinite where nothing else pulls.
    ratio: f64,
    /// `f(a) / w`.
    share: f64,
}

impl Pull {
    fn new(curve: Yield, point: u32, pull: f64, others: f64) -> Self {
        match curve {
            Yield::Huff => Self { point, ratio: pull / others, share: curve.share(pull, others) },
            // It adds the tangent's slope, wherever that touches.
            Yield::Busy(_) => Self { point, ratio: 1.0, share: 0.0 },
        }
    }
}

/// A point's tangent.
#[derive(Clone, Copy, Default)]
pub struct Tangent {
    /// `T / (T + R)`, which for Huff's model is `f(T) / w`. Under `busy`, `R` is 1.
    share: f64,
    /// `w`, `b` and `s R`.
    open_weight: f64,
    intercept: f64,
    slope: f64,
}

impl Tangent {
    fn at(share: f64, weight: f64) -> Self {
        Self {
            share,
            open_weight: weight,
            intercept: weight * share * share,
            slope: weight * (1.0 - share) * (1.0 - share),
        }
    }

    /// The one with this intercept, where this much `weight` is still to win.
    #[inline]
    pub fn with_intercept(curve: Yield, intercept: f64, weight: f64) -> Self {
        let Yield::Busy(chance) = curve else {
            return Self::at(
                if weight > 0.0 { (intercept / weight).clamp(0.0, 1.0).sqrt() } else { 0.0 },
                weight,
            );
        };
        // What so many sites win, and what one more would add. The slope to them rises as long as that is steeper.
        let (mut count, mut won, mut next) = (1.0, weight * (1.0 - chance), weight * (1.0 - chance) * chance);
        let intercept = intercept.clamp(0.0, weight);
        while won - intercept < count * next && count < MOST_COUNTED && next > ROUNDING * weight {
            (count, won, next) = (count + 1.0, won + next, next * chance);
        }
        Self {
            share: count / (count + 1.0),
            open_weight: weight,
            intercept,
            slope: next.max((won - intercept) / count),
        }
    }

    /// The one that touches at the pull `ours`.
    fn touching(curve: Yield, (ours, theirs): (f64, f64), weight: f64) -> Self {
        let Yield::Busy(chance) = curve else { return Self::at(curve.share(ours, theirs), weight) };
        let (count, rest) = (ours.floor(), curve.rest(ours.floor(), 0.0));
        Self::with_intercept(curve, weight * (1.0 - rest - count * rest * (1.0 - chance)), weight)
    }

    /// For a site that alone would win `won` of a point of which nothing is won yet: what it adds, and how fast that
    /// falls with the intercept.
    #[inline]
    pub fn beside(&self, curve: Yield, won: f64) -> (f64, f64) {
        let pull = Pull::new(curve, 0, won, self.open_weight - won);
        (self.adds(&pull), self.relief(&pull))
    }

    /// A higher intercept takes `min(1, a / T)` as much off each site.
    #[inline]
    fn relief(&self, pull: &Pull) -> f64 {
        if pull.share < self.share { pull.ratio * (1.0 - self.share) / self.share } else { 1.0 }
    }

    /// The most that a site adds to the intercept.
    #[inline]
    fn adds(&self, pull: &Pull) -> f64 {
        debug_assert!((0.0..=1.0).contains(&pull.share), "the tangent bounds only a share");
        if pull.share < self.share {
            self.slope * pull.ratio
        } else {
            self.open_weight * pull.share - self.intercept
        }
    }
}

#[derive(Clone)]
struct Tangents<'a> {
    market: &'a Market,
    rules: &'a Rules,
    /// By site; empty for one that is fixed.
    pulls: Vec<Vec<Pull>>,
    /// By point, the weight that the chosen sites have won.
    won: Vec<f64>,
    tangents: Vec<Tangent>,
}

impl<'a> Tangents<'a> {
    fn new(market: &'a Market, rules: &'a Rules) -> Self {
        let (pulls, points) = (vec![Vec::new(); rules.site_count], market.weight.len());
        Self { market, rules, pulls, won: vec![0.0; points], tangents: vec![Tangent::default(); points] }
    }
}

pub fn solve(
    serving: &Serving,
    rivalry: &Rivalry,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run {
    let Some(left) = sifting::sift(serving, rivalry, rules, root, incumbent, limits)? else { return Ok(()) };
    let (service, mut rules, mut pulls, mut pairs) = (&serving.service, rules.clone(), Vec::new(), 0);
    rules.forbidden =
        (0..rules.site_count as u32).filter(|&site| left.state(site) == State::Excluded).collect();
    let (open, unlimited) = (
        (0..rules.site_count as u32).filter(|&site| left.state(site) != State::Excluded),
        vec![f64::INFINITY; service.point_count],
    );
    reach::each_of(&open.collect::<Vec<_>>(), service, &unlimited, incumbent, limits, |points| {
        let site = pulls.len() as u32;
        let pull = |near: &Near| (near.row, rivalry.pull(site, near.distance));
        let mut own: Vec<(u32, f64)> = points.iter().map(pull).filter(|pull| pull.1 > 0.0).collect();
        own.sort_unstable_by_key(|pull| pull.0);
        pairs += own.len();
        pulls.push(own);
        limits.afford(pairs * size_of::<Pull>() * limits.threads, "the pulls of the sites")
    })?;
    let weight = (0..service.point_count).map(|point| service.weight.get(point)).collect();
    let market = &Market { curve: rivalry.curve, weight, rivals: rivalry.rivals.clone(), pulls };
    lagrange::solve(Tangents::new(market, &rules), &rules, incumbent, limits)
}

/// By point, the pull of `sites`.
fn pull_of(market: &Market, sites: impl Iterator<Item = u32>) -> Vec<f64> {
    let mut pulls = vec![0.0; market.weight.len()];
    sites.flat_map(|site| &market.pulls[site as usize]).for_each(|&(at, pull)| pulls[at as usize] += pull);
    pulls
}

impl Relaxation for Tangents<'_> {
    type Decisions = ();

    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>) {
        let Market { curve, weight, rivals, .. } = self.market;
        let everyone = pull_of(self.market, 0..self.rules.site_count as u32);
        let most = |point: usize| weight[point] * curve.share(everyone[point], rivals[point]);
        (0..weight.len()).map(|point| (FIRST_INTERCEPT * most(point), most(point))).unzip()
    }

    fn upper_bounds(&self) -> &[f64] {
        &self.market.weight
    }

    fn lower_bounds(&self) -> &[f64] {
        &self.won
    }

    fn greatest_cost(&self) -> f64 {
        0.0
    }

    fn enter(&mut self, domain: &mut Domain, (): &mut ()) -> Option<()> {
        let Market { curve, weight, rivals, pulls } = self.market;
        let mut present = pull_of(self.market, domain.chosen().iter().copied());
        for (point, ours) in present.iter_mut().enumerate() {
            self.won[point] = weight[point] * curve.share(*ours, rivals[point]);
            self.tangents[point].open_weight = weight[point] * curve.rest(*ours, rivals[point]);
            *ours += rivals[point];
        }
        for ((site, own), all) in (0..).zip(&mut self.pulls).zip(pulls) {
            own.clear();
            if domain.state(site) == State::Free {
                own.extend(
                    all.iter().map(|&(point, pull)| Pull::new(*curve, point, pull, present[point as usize])),
                );
            }
        }
        Some(())
    }

    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64 {
        let mut intercepts = 0.0;
        for ((tangent, multiplier), won) in self.tangents.iter_mut().zip(multipliers).zip(&self.won) {
            *tangent = Tangent::with_intercept(self.market.curve, multiplier - won, tangent.open_weight);
            intercepts += tangent.intercept;
        }
        let adds = |pull: &Pull| self.tangents[pull.point as usize].adds(pull);
        for (&site, reduced) in sites.iter().zip(reduced) {
            *reduced = -self.pulls[site as usize].iter().map(adds).sum::<f64>();
        }
        // Each site's lifted terms are rounded at the size of the intercepts.
        -(sum(&self.won) + intercepts * (1.0 + ROUNDING * self.rules.at_most as f64))
    }

    fn subgradient(&mut self, _: &[f64], chosen: &[u32], subgradient: &mut [f64]) {
        subgradient.fill(-1.0);
        for pull in chosen.iter().flat_map(|&site| &self.pulls[site as usize]) {
            subgradient[pull.point as usize] += self.tangents[pull.point as usize].relief(pull);
        }
    }

    fn offer(&mut self, _: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run {
        let mut sites = sites.to_vec();
        let descent = interchange(self.market, self.rules, &mut sites, spares, incumbent);
        incumbent.offer_sites(self.market.cost(&sites), &sites);
        descent
    }
}

/// Moves each of ascending `sites` in turn to the best of `spares` that the rules allow, or adds that, until no
/// move helps.
fn interchange(
    market: &Market,
    rules: &Rules,
    sites: &mut Vec<u32>,
    spares: &[u32],
    incumbent: &Incumbent,
) -> Run {
    let (mut turns, least_gain) = (Turns::default(), -market.cost(sites) * LEAST_GAIN);
    while !spares.is_empty()
        && let Some((leaving, others)) = turns.next(sites, rules, incumbent)?
    {
        let present = pull_of(market, others.iter().copied());
        let gain = |site: u32| -> f64 {
            let of_point = |&(point, pull): &(u32, f64)| {
                let (ours, theirs) = (present[point as usize], market.rivals[point as usize]);
                market.weight[point as usize]
                    * (market.curve.share(ours + pull, theirs) - market.curve.share(ours, theirs))
            };
            market.pulls[site as usize].iter().map(of_point).sum()
        };
        let mut to_beat = leaving.map_or(0.0, gain) * (1.0 + LEAST_GAIN) + least_gain;
        for &spare in spares {
            let (Err(at), earned) = (others.binary_search(&spare), gain(spare)) else { continue };
            if earned > to_beat {
                let moved = [&others[..at], &[spare], &others[at..]].concat();
                if rules.allow(&moved) {
                    (*sites, to_beat) = (moved, earned);
                    turns.note_move();
                }
            }
        }
    }
    Ok(())
}
