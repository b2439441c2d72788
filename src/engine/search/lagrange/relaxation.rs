//! What an objective supplies to the Lagrangian tree.

use super::rows::RowCosts;
use crate::engine::search::balls::Ball;
use crate::engine::search::domain::Domain;
use crate::engine::{Incumbent, Run};

/// How far a bound is from pruning its node.
pub struct Slack {
    pub gap: f64,
    /// By site, what choosing it adds to the bound.
    pub opening: Vec<f64>,
}

/// Where the ascent of a node has ended.
pub struct Duals<'a> {
    pub of_points: &'a [f64],
    pub of_balls: &'a [f64],
    /// What the rules' rows add.
    pub row_costs: &'a RowCosts,
    /// By site, its share in the solution.
    pub values: &'a [f64],
    /// How far the bound is from pruning the node.
    pub gap: f64,
    pub at_root: bool,
}

/// What annealing needs of a relaxation in which each point asks for a site, and pays those that serve it.
pub trait Smooth {
    /// Writes for each point 1, less the `shares` of those `sites` that it pays.
    fn lacks(&self, multipliers: &[f64], sites: &[u32], shares: &[f64], lacks: &mut [f64]);

    /// Writes for each of `sites` the sum of the `scales` of the points that pay it.
    fn sizes(&self, multipliers: &[f64], scales: &[f64], sites: &[u32], sizes: &mut [f64]);
}

/// What primal-dual steps need of a relaxation, which moves its own multipliers.
pub trait Saddle {
    /// Writes for each of `sites` what it is paid when every multiplier is of a typical size.
    fn sizes(&mut self, sites: &[u32], sizes: &mut [f64]);

    /// Writes the reduced cost of each of `sites`. It must come before each step.
    fn charge(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]);

    /// Moves the multipliers by what is lacking when `sites` have these `shares`.
    fn step(&mut self, multipliers: &mut [f64], sites: &[u32], shares: &[f64]);
}

/// For any multipliers within their bounds, a constant and a reduced cost for each site, such that no placement
/// costs less than the constant plus the reduced costs of its sites.
pub trait Relaxation: Clone + Send {
    /// What a node decides besides its sites.
    type Decisions: Clone + Default + Send;
    /// Whether [`Self::fix_decisions`] does anything.
    const FIXES_DECISIONS: bool = false;

    /// The first multipliers, and the size of a typical change to each.
    fn initial_multipliers(&self) -> (Vec<f64>, Vec<f64>);

    /// Multipliers lie under these.
    fn upper_bounds(&self) -> &[f64];

    /// Multipliers lie above these or, if there are none, above 0.
    fn lower_bounds(&self) -> &[f64] {
        &[]
    }

    /// No placement costs more than this, so a higher bound shows that a node has none.
    fn greatest_cost(&self) -> f64;

    /// Present if the multipliers are to be annealed.
    fn smooth(&self) -> Option<&dyn Smooth> {
        None
    }

    /// Present if the multipliers are to take primal-dual steps.
    fn saddle(&mut self) -> Option<&mut dyn Saddle> {
        None
    }

    /// A ball to branch on in place of a site, given each site's value.
    fn ball(&self, _domain: &Domain, _values: &[f64]) -> Option<Ball> {
        None
    }

    /// What a node's decisions take.
    fn node_bytes(&self) -> usize {
        0
    }

    /// By site its capacity, and the load that those of every placement must come to.
    fn supply(&self) -> Option<(&[f64], f64)> {
        None
    }

    /// About how many entries the program for branch and cut would have, if there is one.
    fn program_entries(&self, _root: &Domain, _multipliers: &[f64]) -> Option<usize> {
        None
    }

    /// Prepares for a node and may fix more of its sites; `None` if it holds no placement.
    fn enter(&mut self, _domain: &mut Domain, _decisions: &mut Self::Decisions) -> Option<()> {
        Some(())
    }

    /// Writes the reduced cost of each of `sites`, and returns the constant.
    fn reduced_costs(&mut self, multipliers: &[f64], sites: &[u32], reduced: &mut [f64]) -> f64;

    /// Writes the subgradient, when `chosen` are the sites picked at the last reduced costs.
    fn subgradient(&mut self, multipliers: &[f64], chosen: &[u32], subgradient: &mut [f64]);

    /// Rules out the decisions that would use up the slack of the last reduced costs. Returns the share that it did.
    fn fix_decisions(
        &mut self,
        _domain: &Domain,
        _decisions: &mut Self::Decisions,
        _multipliers: &[f64],
        _slack: &Slack,
    ) -> f64 {
        0.0
    }

    /// Offers ascending `sites`, which keep the rules, or what local search makes of them and the `spares`.
    fn offer(&mut self, multipliers: &[f64], sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run;

    /// Gives the multipliers more room, by higher upper bounds or by cuts, and says whether it did. It is told the
    /// sites' values and the bound. No node to come has a site that the `root` excludes, if that is given.
    fn widen(&mut self, _multipliers: &[f64], _state: (&[f64], f64), _root: Option<&Domain>) -> Run<bool> {
        Ok(false)
    }

    /// A dearer and stronger bound on a node, for when subgradient steps have done what they can. `None` if none
    /// was tried.
    fn strengthen(&mut self, _domain: &Domain, _duals: &Duals, _incumbent: &Incumbent) -> Run<Option<f64>> {
        Ok(None)
    }

    /// Whether a node whose sites are all fixed still has something to decide.
    fn is_undecided(&self) -> bool {
        false
    }

    /// Divides such a node, the more promising part last.
    fn split(&self, _decisions: &Self::Decisions) -> Vec<Self::Decisions> {
        Vec::new()
    }
}
