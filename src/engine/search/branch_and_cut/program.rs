//! What an objective supplies to branch and cut: a program, the rows to add lazily, and placements.

use super::cover::Cover;
use crate::engine::search::domain::{Domain, State};
use crate::engine::search::simplex::{Entry, Row};
use crate::engine::{Incumbent, Run};
use crate::form::{NONE, Rules, Unserved};

pub trait Formulation: Clone + Send {
    /// Rows that hold for every placement, and are likely to bind.
    fn first_cuts(&self) -> Vec<Row> {
        Vec::new()
    }

    /// Adds rows that hold for every placement and that `values` break.
    fn separate(&mut self, _values: &[f64], _rows: &mut Vec<Row>) {}

    /// Offers ascending `sites`, which keep the rules, or what local search makes of them and the `spares`.
    fn offer(&mut self, sites: &[u32], spares: &[u32], incumbent: &Incumbent) -> Run;
}

/// What the program does with the number of sites.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Limited,
    /// A fractional count is branched on first.
    Branched,
    /// Where any placement will do, the count is the objective, and its other limit is left out.
    Minimised,
    Maximised,
    /// The same where the rules may not allow spare sites: only sites of some use are counted, under both limits.
    UsefulMinimised,
}

/// Minimise `offset` plus the variables' costs. Each placement has a solution that costs no more than it does.
#[derive(Clone)]
pub struct Program {
    pub costs: Vec<f64>,
    /// Every variable lies between 0 and this.
    pub upper: Vec<f64>,
    /// Whether the variable is 0 or 1 in that solution.
    pub binary: Vec<bool>,
    pub offset: f64,
    pub count: Count,
    /// No such solution costs more than this, so a higher bound shows that a node has none.
    pub greatest_cost: f64,
    /// What a cheaper method has reached. It takes the problem back unless this program's root does much better.
    pub rival_bound: f64,
    /// The first row counts the sites, and those of the rules follow.
    pub rows: Vec<Row>,
    /// The first variables choose these sites, which are those not excluded.
    pub sites: Vec<u32>,
    variable_of: Vec<u32>,
}

impl Program {
    /// A program that chooses sites by the count, the rows and the standards of `rules`. `spacing` is left to cuts.
    pub fn choosing(rules: &Rules, root: &Domain, cost: impl Fn(u32) -> f64) -> Self {
        let sites: Vec<u32> =
            (0..rules.site_count as u32).filter(|&site| root.state(site) != State::Excluded).collect();
        let mut variable_of = vec![NONE; rules.site_count];
        (0..).zip(&sites).for_each(|(variable, &site)| variable_of[site as usize] = variable);
        let everyone = (0..sites.len() as u32).map(|variable| (variable, 1.0)).collect();
        let mut program = Self {
            costs: sites.iter().map(|&site| cost(site)).collect(),
            upper: vec![1.0; sites.len()],
            binary: vec![true; sites.len()],
            offset: 0.0,
            count: Count::Limited,
            greatest_cost: f64::INFINITY,
            rival_bound: f64::NEG_INFINITY,
            rows: vec![Row { terms: everyone, lower: 0.0, upper: sites.len() as f64 }],
            sites,
            variable_of,
        };
        for row in &rules.rows {
            let terms = row.terms.iter().filter_map(|&(site, factor)| Some((program.chooses(site)?, factor)));
            program.add_knapsack(terms.collect(), row.limit);
        }
        for standard in &rules.standards {
            let points_of = |site: u32| standard.points[site as usize].iter().map(|&point| point as usize);
            Cover::new(&program, root, points_of, &standard.weight, 1)
                .add_to(&mut program, Unserved::UpTo(standard.spare));
        }
        program
    }

    /// The same with a variable that says that a site is open by a period. It stands for the choices up to then
    /// wherever a row has them all alike, which shortens the rows, and makes better cuts and branches.
    pub fn with_open_sites(&self, rules: &Rules) -> Self {
        let (mut program, count) = (self.clone(), (rules.site_count / rules.period_count) as u32);
        // By site, each of its choices with the variable for the sum up to that one.
        let mut sums = vec![Vec::<(u32, u32)>::new(); count as usize];
        for (variable, choice) in (0..).zip(&self.sites) {
            let own = &mut sums[(choice % count) as usize];
            let sum = own.last().map_or(variable, |&(_, earlier)| {
                let sum = program.add_binary(0.0);
                program.rows.push(Row {
                    terms: vec![(earlier, 1.0), (variable, 1.0), (sum, -1.0)],
                    lower: 0.0,
                    upper: 0.0,
                });
                sum
            });
            own.push((variable, sum));
        }
        let site = |term: &Entry| self.sites.get(term.0 as usize).map(|choice| choice % count);
        for row in &mut program.rows[1..self.rows.len()] {
            row.terms.sort_unstable_by_key(|term| (site(term), term.0));
            let shortened = row.terms.chunk_by(|a, b| site(a) == site(b)).flat_map(|terms| {
                let own = site(&terms[0]).and_then(|site| sums[site as usize].get(..terms.len()));
                match own.filter(|own| own.iter().zip(terms).all(|(own, term)| (own.0, terms[0].1) == *term))
                {
                    Some(own) => vec![(own[own.len() - 1].1, terms[0].1)],
                    None => terms.to_vec(),
                }
            });
            row.terms = shortened.collect();
        }
        program
    }

    /// Gives a program with no costs the count as its objective, so that branching has gains to go by.
    /// Its bounds then say nothing of a placement's cost.
    pub fn steer_by_count(&mut self, count: Count, rules: &Rules) {
        let (cost, greatest) = if count == Count::Maximised {
            (-1.0, -(rules.at_least as f64))
        } else {
            (1.0, rules.at_most as f64)
        };
        self.costs[..self.sites.len()].fill(cost);
        self.greatest_cost = greatest;
        self.count = count;
    }

    /// Whether a bound on the program is one on the cost of placements.
    pub fn bounds_cost(&self) -> bool {
        matches!(self.count, Count::Limited | Count::Branched)
    }

    /// The limits of the first row, at a node that allows from `least` to `most` sites.
    pub fn count_limits(&self, least: usize, most: usize) -> (usize, usize) {
        match self.count {
            Count::Limited | Count::Branched | Count::UsefulMinimised => (least, most),
            Count::Minimised => (0, most),
            Count::Maximised => (least, self.sites.len()),
        }
    }

    /// The variable that chooses `site`, if it has one.
    pub fn chooses(&self, site: u32) -> Option<u32> {
        Some(self.variable_of[site as usize]).filter(|&variable| variable != NONE)
    }

    pub fn add_binary(&mut self, cost: f64) -> u32 {
        let variable = self.add_continuous(cost, 1.0);
        self.binary[variable as usize] = true;
        variable
    }

    pub fn add_continuous(&mut self, cost: f64, upper: f64) -> u32 {
        self.costs.push(cost);
        self.upper.push(upper);
        self.binary.push(false);
        self.costs.len() as u32 - 1
    }

    /// Adds an upper limit on terms in the user's units, scaled by a power of two, which is exact.
    pub fn add_knapsack(&mut self, mut terms: Vec<Entry>, limit: f64) {
        let largest = terms.iter().map(|term| term.1.abs()).fold(0.0, f64::max);
        let scale = if largest == 0.0 || (1.0..=64.0).contains(&largest) {
            1.0
        } else {
            (3.0 - largest.log2().round()).exp2()
        };
        terms.iter_mut().for_each(|term| term.1 *= scale);
        self.rows.push(Row::at_most(terms, limit * scale));
    }
}
