//! Every rule but those on loads, lowered to a count, fixed sites, linear rows, conflicts between two sites and standards.

use std::sync::{Arc, OnceLock};

use super::{Distances, Scratch, Standard};
use crate::model::number::{TOLERANCE, at_most, is_whole, rank};
use crate::model::{Column, Futures, Problem, Rule};

/// A hair under the checker's tolerance, so that whatever an engine accepts, the checker does too.
pub const FORGIVENESS: f64 = TOLERANCE * 0.999;
/// What is forgiven in all stays under this wherever whole numbers, which are compared exactly, might meet.
const UNDER_A_UNIT: f64 = 0.45;

/// By how much a sum of decimals may miss `limit`.
pub fn forgiven(limit: f64) -> f64 {
    let share = FORGIVENESS * limit.abs();
    if is_whole(limit) { share.min(UNDER_A_UNIT) } else { share }
}

/// The factors of the chosen sites sum to at most `limit`.
#[derive(Clone, Debug)]
pub struct Row {
    /// Sites with their factors, smallest factor first; none is zero.
    pub terms: Vec<(u32, f64)>,
    pub limit: f64,
}

impl Row {
    pub fn new(terms: impl Iterator<Item = (u32, f64)>, limit: f64) -> Self {
        let mut terms: Vec<_> = terms.filter(|term| term.1 != 0.0).collect();
        let size: f64 = terms.iter().map(|term| term.1.abs()).sum();
        if !is_whole(limit) || !terms.iter().all(|term| is_whole(term.1)) {
            let of_whole = if is_whole(limit) { FORGIVENESS.min(UNDER_A_UNIT / size) } else { FORGIVENESS };
            for (_, factor) in &mut terms {
                *factor -= factor.abs() * if is_whole(*factor) { of_whole } else { FORGIVENESS };
            }
        }
        terms.sort_by_cached_key(|one| rank(one.1));
        Self { terms, limit }
    }
}

/// Which sites stand too close together, found for each site when first asked.
pub struct Spacing {
    distances: Arc<Distances>,
    /// Sites conflict when closer than this, tolerance forgiven.
    least: f64,
    /// They also conflict when closer than this by any amount.
    strictly: f64,
    /// Two of these, which are ascending, never conflict.
    existing: Vec<u32>,
    conflicts: Vec<OnceLock<Vec<u32>>>,
}

impl Spacing {
    fn new(
        distances: Arc<Distances>,
        least: f64,
        strictly: f64,
        existing: &[u32],
        site_count: usize,
    ) -> Arc<Self> {
        Arc::new(Self {
            distances,
            least,
            strictly,
            existing: existing.to_vec(),
            conflicts: vec![OnceLock::new(); site_count],
        })
    }

    /// The sites that cannot be chosen with `site`, ascending.
    pub fn conflicts(&self, site: u32) -> &[u32] {
        self.conflicts[site as usize].get_or_init(|| {
            let mut around = Vec::new();
            self.distances.sites_around(
                site,
                self.least.max(self.strictly),
                &mut Scratch::default(),
                &mut around,
            );
            let close = around
                .iter()
                .filter(|near| !at_most(self.least, near.distance) || near.distance < self.strictly);
            let mut conflicts: Vec<u32> = close.map(|near| near.row).collect();
            if self.existing.binary_search(&site).is_ok() {
                conflicts.retain(|other| self.existing.binary_search(other).is_err());
            }
            conflicts.sort_unstable();
            conflicts
        })
    }
}

#[derive(Clone)]
pub struct Rules {
    pub site_count: usize,
    pub at_least: usize,
    /// Never above `site_count`.
    pub at_most: usize,
    /// Ascending.
    pub required: Vec<u32>,
    /// Ascending.
    pub forbidden: Vec<u32>,
    pub rows: Vec<Row>,
    pub spacing: Option<Arc<Spacing>>,
    pub standards: Vec<Arc<Standard>>,
    /// The sites here are *choices* if there are several: each of the problem's sites in each period in turn.
    pub period_count: usize,
}

impl Rules {
    /// Rules that say only how many sites to choose.
    pub fn counting(site_count: usize, at_least: usize, at_most: usize) -> Self {
        let (required, forbidden, rows) = Default::default();
        Self {
            site_count,
            at_least,
            at_most: at_most.min(site_count),
            required,
            forbidden,
            rows,
            spacing: None,
            standards: Vec::new(),
            period_count: 1,
        }
    }

    pub fn lower(problem: &Problem, distances: impl Fn() -> Arc<Distances>) -> Self {
        let sites = &problem.instance.sites;
        let (place, existing) = (problem.place, &problem.existing);
        let most = place.at_most.map_or(usize::MAX, |most| most.saturating_add(existing.len()));
        let mut rules = Self::counting(sites.len(), place.at_least + existing.len(), most);
        match existing.len().saturating_sub(problem.relocate) {
            0 => {}
            kept if kept == existing.len() => rules.required.extend(existing),
            kept => rules.add_range(existing.iter().map(|&site| (site, 1.0)), Some(kept as f64), None),
        }
        for unit in sites.later_units() {
            rules.add_range([(unit, 1.0), (unit - 1, -1.0)].into_iter(), None, Some(0.0));
        }
        let mut spacing = 0.0_f64;
        for rule in &problem.rules {
            match rule {
                Rule::Require(listed) => rules.required.extend(listed),
                Rule::Forbid(listed) => rules.forbidden.extend(listed),
                Rule::Budget(budget) => rules = rules.with_budget(&sites.cost, *budget),
                Rule::Spacing(least) => spacing = spacing.max(*least),
                Rule::Among { sites: listed, at_least, at_most }
                | Rule::Per { sites: listed, at_least, at_most, .. } => {
                    let (at_least, at_most) =
                        (at_least.map(|count| count as f64), at_most.map(|count| count as f64));
                    rules.add_range(listed.iter().map(|&site| (site, 1.0)), at_least, at_most);
                }
                Rule::IfThen { condition, consequence } if condition != consequence => {
                    rules.add_range([(*condition, 1.0), (*consequence, -1.0)].into_iter(), None, Some(0.0));
                }
                Rule::Sum { terms, at_least, at_most, .. } => {
                    rules.add_range(terms.iter().copied(), *at_least, *at_most)
                }
                Rule::Cover { .. } => {
                    rules.standards.extend(Standard::of_rule(problem, &distances, rule).map(Arc::new))
                }
                Rule::IfThen { .. } | Rule::Capacity(_) | Rule::MinLoad(_) => {}
            }
        }
        for listed in [&mut rules.required, &mut rules.forbidden] {
            listed.sort_unstable();
            listed.dedup();
        }
        rules.spacing =
            (spacing > 0.0).then(|| Spacing::new(distances(), spacing, 0.0, existing, sites.len()));
        rules
    }

    /// The same rules on the choices to open each site in each period, and the limits of the periods.
    /// The distances of `spacing` must be those of the choices already.
    pub fn over_periods(self, problem: &Problem, futures: &Futures) -> Self {
        if futures.periods.is_empty() {
            return self;
        }
        let (count, periods) = (self.site_count as u32, futures.periods.len() as u32);
        let choices = move |site: u32| (0..periods).map(move |period| period * count + site);
        let at_most = futures
            .periods
            .iter()
            .try_fold(problem.existing.len(), |sum, period| Some(sum + period.place.at_most?));
        let at_least = futures.periods.iter().map(|period| period.place.at_least).sum::<usize>()
            + problem.existing.len();
        let mut rules = Self::counting(
            (count * periods) as usize,
            self.at_least.max(at_least),
            self.at_most.min(at_most.unwrap_or(usize::MAX)),
        );
        rules.period_count = periods as usize;
        rules.required.clone_from(&problem.existing);
        let are_built = problem.existing.iter().flat_map(|&site| choices(site).skip(1));
        rules.forbidden = self.forbidden.iter().flat_map(|&site| choices(site)).chain(are_built).collect();
        rules.forbidden.sort_unstable();
        rules.forbidden.dedup();
        rules.spacing = self.spacing.map(|own| {
            Spacing::new(Arc::clone(&own.distances), own.least, 0.0, &own.existing, rules.site_count)
        });
        for Row { terms, limit } in self.rows {
            let terms =
                terms.iter().flat_map(|&(site, factor)| choices(site).map(move |choice| (choice, factor)));
            rules.rows.push(Row { terms: terms.collect(), limit });
        }
        let new = || (0..count).filter(|&site| !problem.is_existing(site));
        for (at, period) in futures.periods.iter().enumerate() {
            let (least, most) =
                (Some(period.place.at_least).filter(|&least| least > 0), period.place.at_most);
            let opened = new().map(|site| (at as u32 * count + site, 1.0));
            rules.add_range(opened, least.map(|least| least as f64), most.map(|most| most as f64));
            let spent = (0..count * (at as u32 + 1))
                .map(|choice| (choice, problem.instance.sites.cost.get((choice % count) as usize)));
            rules.add_range(spent, None, Some(futures.budget_until(at)).filter(|budget| budget.is_finite()));
            // The last period has these rows already.
            for unit in problem.instance.sites.later_units().filter(|_| at + 1 < futures.periods.len()) {
                let so_far =
                    choices(unit).take(at + 1).flat_map(|choice| [(choice, 1.0), (choice - 1, -1.0)]);
                rules.add_range(so_far, None, Some(0.0));
            }
        }
        for site in new() {
            let least = self.required.binary_search(&site).is_ok().then_some(1.0);
            rules.add_range(choices(site).map(|choice| (choice, 1.0)), least, Some(1.0));
        }
        rules
    }

    /// The same rules, under which the sites cost at most `budget`.
    pub fn with_budget(&self, cost: &Column, budget: f64) -> Self {
        let mut rules = self.clone();
        rules.add_range((0..self.site_count).map(|site| (site as u32, cost.get(site))), None, Some(budget));
        rules
    }

    fn add_range(
        &mut self,
        terms: impl Iterator<Item = (u32, f64)> + Clone,
        least: Option<f64>,
        most: Option<f64>,
    ) {
        let negated =
            least.map(|least| Row::new(terms.clone().map(|(site, factor)| (site, -factor)), -least));
        negated.into_iter().chain(most.map(|most| Row::new(terms, most))).for_each(|row| self.add_row(row));
    }

    pub fn add_row(&mut self, row: Row) {
        let (Some(&(_, smallest)), Some(&(_, largest))) = (row.terms.first(), row.terms.last()) else {
            // An empty sum is 0, so the row holds always or never.
            return self.rows.extend((row.limit < 0.0).then_some(row));
        };
        let positive = row.terms.iter().rev().take(self.at_most).map(|term| term.1.max(0.0));
        if positive.sum::<f64>() <= row.limit {
            return;
        }
        if smallest == largest && smallest > 0.0 && row.limit >= 0.0 && row.terms.len() == self.site_count {
            self.at_most = self.at_most.min((row.limit / smallest) as usize);
        } else {
            self.rows.push(row);
        }
    }

    /// Whether the rules only count and fix sites.
    pub fn are_plain(&self) -> bool {
        self.rows.is_empty() && self.spacing.is_none() && self.standards.is_empty()
    }

    /// The same rules without their rows, spacing and standards.
    pub fn plain_part(&self) -> Self {
        Self { rows: Vec::new(), spacing: None, standards: Vec::new(), ..self.clone() }
    }

    /// The same rules, with chosen sites also at least `distance` apart.
    pub fn with_sites_apart(&self, distances: &Arc<Distances>, distance: f64) -> Self {
        let least = self.spacing.as_ref().map_or(0.0, |spacing| spacing.least);
        Self {
            spacing: Some(Spacing::new(Arc::clone(distances), least, distance, &[], self.site_count)),
            ..self.clone()
        }
    }

    /// Whether a placement of distinct sites, in ascending order, keeps every rule.
    pub fn allow(&self, sites: &[u32]) -> bool {
        let chosen = |site: &u32| sites.binary_search(site).is_ok();
        let holds = |row: &Row| {
            row.terms.iter().filter(|term| chosen(&term.0)).map(|term| term.1).sum::<f64>() <= row.limit
        };
        let apart =
            |spacing: &Arc<Spacing>| sites.iter().all(|&site| !spacing.conflicts(site).iter().any(chosen));
        (self.at_least..=self.at_most).contains(&sites.len())
            && self.required.iter().all(chosen)
            && !self.forbidden.iter().any(chosen)
            && self.rows.iter().all(holds)
            && self.spacing.as_ref().is_none_or(apart)
            && self.standards.iter().all(|standard| standard.is_met_by(sites))
    }

    /// `sites` with the required ones, then the first allowed others until there are enough; ascending.
    pub fn padded(&self, mut sites: Vec<u32>) -> Vec<u32> {
        sites.extend(&self.required);
        sites.sort_unstable();
        sites.dedup();
        let spare =
            |site: &u32| sites.binary_search(site).is_err() && self.forbidden.binary_search(site).is_err();
        let missing = self.at_least.saturating_sub(sites.len());
        let fillers: Vec<u32> = (0..self.site_count as u32).filter(spare).take(missing).collect();
        sites.extend(fillers);
        sites.sort_unstable();
        sites
    }
}
