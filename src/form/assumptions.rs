//! What pruning may assume of a form. Padding, dominance and the bounds that a sweep carries over all ask here,
//! so a cost or a rule that breaks an assumption is declared once.

use super::{Aggregate, Goal, PairCost, Response, Rules, Serving, Unserved};

/// What one more chosen site can do to a placement, the rules on sites aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ExtraSite {
    NeverHurts,
    /// All stay served, but the site may add to the cost.
    AddsItsCost,
    MayHurt,
}

#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    extra_site: ExtraSite,
    /// Whether a site that serves all that another does, and no worse, can take its place at no cost.
    substitution: bool,
}

impl Assumptions {
    /// Whether sites may be added to a placement, up to the count, without making it infeasible.
    pub fn allow_padding(self, rules: &Rules) -> bool {
        self.extra_site != ExtraSite::MayHurt && rules.are_plain()
    }

    /// Whether sites may be added in that way at no cost either.
    pub fn allow_free_padding(self, rules: &Rules) -> bool {
        self.extra_site == ExtraSite::NeverHurts && rules.are_plain()
    }

    /// By site, whether it is one of those that may replace each other: no rule tells them apart.
    pub fn interchangeable(self, rules: &Rules) -> Vec<bool> {
        let mut alike = vec![
            self.substitution && rules.spacing.is_none() && rules.standards.is_empty();
            rules.site_count
        ];
        let in_rows = rules.rows.iter().flat_map(|row| &row.terms).map(|term| &term.0);
        let named = rules.required.iter().chain(&rules.forbidden).chain(in_rows);
        named.for_each(|&site| alike[site as usize] = false);
        alike
    }

    /// Of `capture`: a stone never frees a group, and each liberty is its own.
    pub const CAPTURE: Self = Self { extra_site: ExtraSite::NeverHurts, substitution: false };
}

impl Serving<'_> {
    pub fn assumptions(&self) -> Assumptions {
        let costs = self.site_cost.values();
        let is_free = costs.iter().all(|&cost| cost == 0.0);
        let same_costs = costs.windows(2).all(|pair| pair[0] == pair[1]);
        // Where travel is paid for and need not be made, a point that comes into reach adds to the cost.
        let draws_travel = self.aggregate == Aggregate::Sum
            && self.point_cost.pair == PairCost::Travel
            && matches!(self.unserved(), Unserved::UpTo(_));
        Assumptions {
            extra_site: match is_free {
                // A site with a least load may find too little to serve, and a nearest one too much.
                _ if self.service.min_load.is_some() || self.service.goes_to_nearest => ExtraSite::MayHurt,
                true if !draws_travel => ExtraSite::NeverHurts,
                _ => ExtraSite::AddsItsCost,
            },
            // Under capacities, or a response to several sites, a point may need the other site as well.
            substitution: same_costs
                && matches!(self.response, Response::Cheapest)
                && self.service.capacity.is_none()
                && !draws_travel,
        }
    }
}

impl Goal<'_> {
    pub fn assumptions(&self) -> Assumptions {
        match self {
            Self::Capture(_) => Assumptions::CAPTURE,
            Self::Serve(serving) => serving.assumptions(),
            // A wall loses the weight under it, and a new site may stand closer than any two did.
            // Of sums over cases, nothing is assumed.
            Self::Contain(_) | Self::Disperse(_) | Self::Sums(_) => {
                Assumptions { extra_site: ExtraSite::MayHurt, substitution: false }
            }
        }
    }
}
