//! `spread`: can some placement serve everyone within a limit? That is a cover, first of a few witnesses.
//! If they cannot be covered the answer is no. If they can, the points that the cover misses join them.

mod centre;
mod witnesses;

use super::bisect::{self, Answer, Effort};
use super::bits::Bits;
use super::covering::{self, CoverRelaxation, Covering, Intervals};
use super::domain::Domain;
use super::set_cover::{self, Matrix};
use super::tolerance::ROUNDING;
use super::{dominance, greedy, lagrange};
use crate::engine::{Halt, Incumbent, Limits, Run};
use crate::form::{Near, ONES, Rules, Scratch, Service, Serving, Unserved, ZEROS};
use crate::model::Column;
use witnesses::Witnesses;

/// Bisection steps each time the bound is brought up to date.
const BOUNDING_STEPS: usize = 6;
/// With this many points for each site, no site stands near the centre of a cluster, so centring gains nothing.
const SPARSE_SITES: usize = 16;

struct Spread<'a> {
    worst: &'a Serving<'a>,
    rules: &'a Rules,
    root: &'a Domain,
    incumbent: &'a Incumbent,
    limits: Limits,
    witnesses: Witnesses<'a>,
    /// The free sites that no row or spacing tells apart, of which one can stand in for another.
    interchangeable: Vec<bool>,
    last_cover: Vec<u32>,
    rounds: usize,
    /// At this many witnesses, the lower bound is next brought up to date.
    next_bounding: usize,
    scratch: Scratch,
    nearest: Vec<Near>,
}

pub fn solve(worst: &Serving, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    if worst.unserved() != Unserved::Forbidden {
        return for_a_share(worst, rules, root, incumbent, limits);
    }
    let interchangeable = dominance::interchangeable(worst.assumptions(), rules, root);
    let (last_cover, scratch, nearest) = Default::default();
    let (witnesses, next_bounding) = (Witnesses::new(worst), limits.tuning.many_witnesses);
    let mut spread = Spread {
        worst,
        rules,
        root,
        incumbent,
        limits,
        witnesses,
        interchangeable,
        last_cover,
        rounds: 0,
        next_bounding,
        scratch,
        nearest,
    };
    incumbent.raise_bound(0.0);
    if limits.tuning.heuristics {
        spread.farthest_first()?;
    }
    if incumbent.sites().is_none() && spread.decide(f64::MAX, Effort::Full)? != Answer::Yes {
        return Ok(());
    }
    bisect::close_gap(incumbent, incumbent.cost() * 0.4, |limit, effort| spread.decide(limit, effort))
}

/// Where some weight may go unserved, no point is a witness. So each question is a cover of all the demand.
fn for_a_share(worst: &Serving, rules: &Rules, root: &Domain, incumbent: &Incumbent, limits: Limits) -> Run {
    let decide = |limit: f64, effort| {
        let cover = worst.cover_within(|point| worst.exact_radius(point, limit));
        let nodes = if effort == Effort::Quick { limits.tuning.quick_cover_nodes } else { usize::MAX };
        match covering::any_placement(&cover, rules, incumbent, limits.with_nodes(nodes)) {
            Ok(Some(sites)) => _ = incumbent.offer_sites(worst.cost(&sites, &mut Scratch::default()), &sites),
            Ok(None) => return Ok(Answer::No(limit)),
            Err(Halt::Declined(_)) if effort == Effort::Quick => return Ok(Answer::Unsure),
            Err(halt) => return Err(halt),
        }
        match effort {
            _ if incumbent.cost() <= limit * (1.0 + ROUNDING) => Ok(Answer::Yes),
            Effort::Quick => Ok(Answer::Unsure),
            Effort::Full => Err(Halt::Declined(
                "the weights are too far apart for the tolerances of floating point".to_owned(),
            )),
        }
    };
    incumbent.raise_bound(0.0);
    if limits.tuning.heuristics {
        greedy::offer(worst, rules, root, incumbent)?;
    }
    if incumbent.sites().is_none() && decide(f64::INFINITY, Effort::Full)? != Answer::Yes {
        return Ok(());
    }
    bisect::close_gap(incumbent, 0.0, decide)
}

/// Any placement that serves every point, or `None` as a proof that there is none.
pub fn any_placement(
    service: &Service,
    rules: &Rules,
    root: &Domain,
    incumbent: &Incumbent,
    limits: Limits,
) -> Run<Option<Vec<u32>>> {
    let own = incumbent.child(true, f64::INFINITY).for_feasibility();
    let run = solve(&Serving::largest(service.clone(), &ZEROS), rules, root, &own, limits);
    Ok(own.verdict(run)?.map(|(_, placement)| placement.sites))
}

impl Spread<'_> {
    /// Again and again gives the worst-served point its nearest site. Those points become the first witnesses.
    fn farthest_first(&mut self) -> Run {
        let (worst, service) = (self.worst, &self.worst.service);
        let (mut domain, mut found, mut points) = (self.root.clone(), Vec::new(), Vec::new());
        service.nearest(domain.chosen(), &mut self.scratch, &mut self.nearest);
        let mut distances: Vec<f64> = self.nearest.iter().map(|near| near.distance).collect();
        loop {
            self.incumbent.poll()?;
            let (mut point, mut cost, mut farthest) = (0, 0.0, 0.0);
            for (other, &distance) in distances.iter().enumerate() {
                if worst.point_cost.at(other, distance) > cost {
                    (point, cost) = (other, worst.point_cost.at(other, distance));
                }
                farthest = if distance > farthest { distance } else { farthest };
            }
            if cost == 0.0 {
                break;
            }
            points.push(point);
            // A site on the point itself spares a search.
            let closest =
                [0.0, distances[point]].into_iter().filter(|_| domain.free_count() > 0).find_map(|limit| {
                    service.sites_near(point as u32, limit, &mut self.scratch, &mut found);
                    let nearer = found
                        .iter()
                        .filter(|near| domain.is_free(near.row) && near.distance < distances[point]);
                    nearer.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|near| near.row)
                });
            let Some(site) = closest.filter(|&site| domain.try_choosing(self.rules, site)) else { break };
            service.points_near(site, farthest, &mut self.scratch, &mut found);
            found.iter().for_each(|near| {
                distances[near.row as usize] = distances[near.row as usize].min(near.distance)
            });
        }
        if let Some(sites) = domain.completed(self.rules, &domain.free().collect::<Vec<_>>(), 0) {
            self.incumbent.offer_sites(worst.cost(&sites, &mut self.scratch), &sites);
        }
        points.into_iter().try_for_each(|point| self.add_witness(point))
    }

    fn add_witness(&mut self, point: usize) -> Run {
        self.incumbent.poll()?;
        self.witnesses.add(point, self.incumbent.cost(), &mut self.scratch);
        self.limits.afford(self.witnesses.bytes(), "the distances from the hardest demand points")
    }

    fn decide(&mut self, limit: f64, effort: Effort) -> Run<Answer> {
        loop {
            self.rounds += 1;
            if self.witnesses.len() >= self.next_bounding && self.incumbent.cost().is_finite() {
                self.next_bounding = self.witnesses.len() * 3 / 2;
                self.raise_bound()?;
            }
            if self.incumbent.bound() > limit {
                return Ok(Answer::No(self.incumbent.bound()));
            }
            debug_assert!(self.witnesses.are_known_to(limit), "a witness lacks some of its sites");
            self.witnesses.mark(limit);
            let sites = match self.cover_witnesses(effort) {
                Ok(Some(sites)) => sites,
                // The witnesses stay uncoverable until one of them gains a site.
                Ok(None) => return Ok(Answer::No(self.witnesses.next_cost(limit))),
                Err(Halt::Declined(_)) if effort == Effort::Quick => return Ok(Answer::Unsure),
                Err(halt) => return Err(halt),
            };
            let (cost, missed) = self.worst_missed(&sites, limit);
            self.incumbent.offer_sites(cost, &sites);
            let tuning = self.limits.tuning;
            let large = self.witnesses.len() > tuning.many_witnesses
                && self.nearest.len() > tuning.large_cluster * sites.len()
                && self.nearest.len() < SPARSE_SITES * self.rules.site_count;
            if tuning.heuristics && large && cost > limit && self.rounds.is_multiple_of(2) {
                centre::improve(self.worst, sites.clone(), self.rules, self.root, self.incumbent)?;
            }
            self.last_cover = sites;
            if self.incumbent.cost() <= limit {
                return Ok(Answer::Yes);
            }
            let known = self.witnesses.len();
            missed.into_iter().try_for_each(|point| self.add_witness(point))?;
            if self.witnesses.len() == known {
                // A path summed from its other end can differ in the last digit. The placement is within that of the limit.
                return Ok(if self.incumbent.prunes(limit) || effort == Effort::Full {
                    Answer::Yes
                } else {
                    Answer::Unsure
                });
            }
        }
    }

    /// The cost of `sites`, and beyond `limit` the worst point of each of them and one that none of them serves.
    fn worst_missed(&mut self, sites: &[u32], limit: f64) -> (f64, Vec<usize>) {
        self.worst.service.nearest(sites, &mut self.scratch, &mut self.nearest);
        let (mut cost, mut missed) = (0.0, vec![(limit, None); sites.len() + 1]);
        for (point, near) in self.nearest.iter().enumerate() {
            let own = self.worst.point_cost.at(point, near.distance);
            cost = if own > cost { own } else { cost };
            if own > limit {
                let slot = &mut missed[(near.row as usize).min(sites.len())];
                *slot = if own > slot.0 { (own, Some(point)) } else { *slot };
            }
        }
        (cost, missed.into_iter().filter_map(|slot| slot.1).collect())
    }

    /// Bisects for the largest limit at which a Lagrangian bound alone shows that the witnesses need too many sites.
    /// The proof does not need this; it is for a run that is stopped.
    fn raise_bound(&mut self) -> Run {
        let mut high = self.incumbent.cost();
        for _ in 0..BOUNDING_STEPS {
            let low = self.incumbent.bound().max(0.5 * high);
            let limit = low + (high - low) / 3.0;
            self.witnesses.mark(limit);
            let mut sites = self.witnesses.undominated(&self.interchangeable);
            sites.extend(self.root.free().filter(|&site| !self.interchangeable[site as usize]));
            let mut rules = Rules::counting(sites.len() + self.root.chosen().len(), 0, self.rules.at_most);
            rules.required.extend(sites.len() as u32..rules.site_count as u32);
            let covering = self.covering(sites.iter().chain(self.root.chosen()).copied().map(Some), &ONES);
            let own = self.incumbent.child(true, self.rules.at_most as f64 + 1.0).for_feasibility();
            match own.verdict(lagrange::solve(
                CoverRelaxation::new(&covering, &rules).without_local_search(),
                &rules,
                &own,
                self.limits.with_nodes(1),
            )) {
                Ok(None) => self.incumbent.raise_bound(self.witnesses.next_cost(limit)),
                Ok(Some(_)) | Err(Halt::Declined(_)) => high = limit,
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    /// The witnesses as marked, to be covered by `sites`, of which `None` covers nothing.
    fn covering(
        &self,
        sites: impl Iterator<Item = Option<u32>>,
        site_cost: &'static Column,
    ) -> Covering<'static> {
        let (mut intervals, mut served) = (Intervals::default(), Vec::new());
        for site in sites {
            served.clear();
            served.extend(
                site.iter().flat_map(|&site| self.witnesses.served_by(site).members()).map(|row| row as u32),
            );
            intervals.push(&served);
        }
        Covering::of_all(intervals, self.witnesses.len(), site_cost)
    }

    /// A placement that serves the witnesses as marked, or `None` as a proof that there is none.
    fn cover_witnesses(&mut self, effort: Effort) -> Run<Option<Vec<u32>>> {
        let useful = self.witnesses.undominated(&self.interchangeable);
        if self.worst.assumptions().allow_free_padding(self.rules) {
            let (witnesses, fixed) = (&self.witnesses, self.root.chosen());
            let sites = [fixed, &useful].concat();
            let rows_of = |column: usize| witnesses.served_by(sites[column]).members();
            let mut matrix = Matrix::new(witnesses.len(), sites.clone(), vec![1.0; sites.len()], rows_of)
                .without_dominated_columns();
            (0..fixed.len()).for_each(|column| matrix.take(column));
            let mut start: Vec<u32> =
                self.last_cover.iter().map(|&site| witnesses.substitute(site)).collect();
            start.sort_unstable();
            let own = self.incumbent.child(true, self.rules.at_most as f64 + 1.0).for_feasibility();
            match own.verdict(set_cover::cheapest(matrix, &start, &own, effort, self.limits)) {
                Err(Halt::Declined(_)) if effort == Effort::Full => {}
                result => return Ok(result?.map(|(_, cover)| self.rules.padded(cover.sites))),
            }
        }
        let rules = dominance::narrowed(self.rules, &self.interchangeable, &useful);
        let allowed = |site: u32| rules.forbidden.binary_search(&site).is_err().then_some(site);
        let covering = self.covering((0..rules.site_count as u32).map(allowed), &ZEROS);
        let nodes = if effort == Effort::Quick { self.limits.tuning.quick_cover_nodes } else { usize::MAX };
        covering::any_cover(&covering, &rules, self.incumbent, self.limits.with_nodes(nodes))
    }
}
