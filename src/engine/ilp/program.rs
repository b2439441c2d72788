//! An integer program as plain data, with the part that every formulation shares: choosing sites by the rules.

use std::collections::HashSet;

use crate::engine::{Halt, Run};
use crate::form::{NONE, Rules, Serving, Standard};

pub type Term = (u32, f64);

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Every variable is at least 0.
    pub upper: f64,
    pub integer: bool,
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    AtMost,
    Equal,
    AtLeast,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub terms: Vec<Term>,
    pub sense: Sense,
    pub limit: f64,
}

/// Minimise `offset` plus the variables' costs.
#[derive(Clone, Debug)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub constraints: Vec<Constraint>,
    pub offset: f64,
    /// Whether a placement may need continuous variables strictly between 0 and 1.
    pub has_shares: bool,
    /// Whether those are only flows from plants, and sites alone do not say who goes where.
    pub has_only_flows: bool,
    /// The first variables choose these sites.
    pub sites: Vec<u32>,
    variable_of: Vec<u32>,
    size: usize,
    pub largest_size: usize,
}

impl Program {
    /// A program that chooses sites by the rules, and declines to grow past `largest_size` entries.
    ///
    /// Where padding is free it may be given only the `useful` sites.
    /// It then leaves reaching `at_least` to [`Rules::padded`].
    pub fn choosing(rules: &Rules, useful: Option<Vec<u32>>, largest_size: usize) -> Run<Self> {
        debug_assert!(useful.is_none() || rules.are_plain());
        let padded_later = useful.is_some();
        let mut sites = useful.unwrap_or_else(|| (0..rules.site_count as u32).collect());
        sites.extend(&rules.required);
        sites.sort_unstable();
        sites.dedup();
        let mut variable_of = vec![NONE; rules.site_count];
        (0..).zip(&sites).for_each(|(variable, &site)| variable_of[site as usize] = variable);
        let variables = vec![Variable { upper: 1.0, integer: true, cost: 0.0 }; sites.len()];
        let size = sites.len();
        let mut program = Self {
            variables,
            constraints: Vec::new(),
            offset: 0.0,
            has_shares: false,
            has_only_flows: false,
            sites,
            variable_of,
            size,
            largest_size,
        };
        let everyone: Vec<Term> = (0..size as u32).map(|variable| (variable, 1.0)).collect();
        if !padded_later && rules.at_least == rules.at_most {
            program.add(everyone, Sense::Equal, rules.at_most as f64)?;
        } else {
            if rules.at_least > 0 && !padded_later {
                program.add(everyone.clone(), Sense::AtLeast, rules.at_least as f64)?;
            }
            program.add(everyone, Sense::AtMost, rules.at_most as f64)?;
        }
        if padded_later && rules.at_least > rules.at_most.min(rules.site_count - rules.forbidden.len()) {
            program.add(Vec::new(), Sense::AtLeast, 1.0)?;
        }
        for (listed, value) in [(&rules.required, 1.0), (&rules.forbidden, 0.0)] {
            for variable in listed.iter().filter_map(|&site| program.chooses(site)).collect::<Vec<_>>() {
                program.add(vec![(variable, 1.0)], Sense::Equal, value)?;
            }
        }
        // Under these rules every site has a variable, so a site's number is its variable's.
        for row in &rules.rows {
            program.add(row.terms.clone(), Sense::AtMost, row.limit)?;
        }
        if let Some(spacing) = &rules.spacing {
            program.keep_apart(|site| spacing.conflicts(site))?;
        }
        rules.standards.iter().try_for_each(|standard| program.meet(standard))?;
        Ok(program)
    }

    /// A variable for each point that may go uncovered is 1 unless one of its sites is chosen.
    fn meet(&mut self, standard: &Standard) -> Run {
        let mut missed = Vec::new();
        for (sites, &weight) in standard.sites.iter().zip(&standard.weight).filter(|point| *point.1 > 0.0) {
            let mut terms = self.site_terms(sites.iter().copied(), 1.0);
            if weight <= standard.spare {
                let is_missed = self.add_variable(1.0, false, 0.0);
                terms.push((is_missed, 1.0));
                missed.push((is_missed, weight));
            }
            self.add(terms, Sense::AtLeast, 1.0)?;
        }
        self.add(missed, Sense::AtMost, standard.spare)
    }

    /// The same for all sites, each at its cost.
    pub fn choosing_with_costs(total: &Serving, rules: &Rules, largest_size: usize) -> Run<Self> {
        let mut program = Self::choosing(rules, None, largest_size)?;
        for (site, variable) in program.variables[..rules.site_count].iter_mut().enumerate() {
            variable.cost = total.site_cost.get(site);
        }
        Ok(program)
    }

    /// The variable that chooses `site`, if it has one.
    pub fn chooses(&self, site: u32) -> Option<u32> {
        Some(self.variable_of[site as usize]).filter(|&variable| variable != NONE)
    }

    /// A term of `factor` for each of `sites` that has a variable.
    pub fn site_terms(&self, sites: impl IntoIterator<Item = u32>, factor: f64) -> Vec<Term> {
        sites.into_iter().filter_map(|site| Some((self.chooses(site)?, factor))).collect()
    }

    pub fn add_variable(&mut self, upper: f64, integer: bool, cost: f64) -> u32 {
        self.size += 1;
        self.variables.push(Variable { upper, integer, cost });
        self.variables.len() as u32 - 1
    }

    pub fn add(&mut self, mut terms: Vec<Term>, sense: Sense, limit: f64) -> Run {
        terms.retain(|term| term.1 != 0.0);
        self.size += terms.len() + 1;
        if self.size > self.largest_size {
            return Err(Halt::Declined(format!(
                "the integer program is too large, at over {} entries",
                self.largest_size
            )));
        }
        self.constraints.push(Constraint { terms, sense, limit });
        Ok(())
    }

    /// Forbids choosing two sites in conflict, by a row for each of a set of cliques that holds every conflict.
    /// `conflicts` gives ascending lists, and every site must have a variable.
    pub fn keep_apart<'a>(&mut self, conflicts: impl Fn(u32) -> &'a [u32]) -> Run {
        let mut settled: Vec<HashSet<u32>> = vec![HashSet::new(); self.sites.len()];
        for site in 0..self.sites.len() as u32 {
            for &other in conflicts(site).iter().filter(|&&other| other > site) {
                if settled[site as usize].contains(&other) {
                    continue;
                }
                let mut clique = vec![site, other];
                for &next in conflicts(site) {
                    if clique[1..].iter().all(|&member| conflicts(member).binary_search(&next).is_ok()) {
                        clique.push(next);
                    }
                }
                for &member in clique.iter().filter(|&&member| member >= site) {
                    settled[member as usize].extend(clique.iter().filter(|&&later| later > member));
                }
                self.add(self.site_terms(clique, 1.0), Sense::AtMost, 1.0)?;
            }
            settled[site as usize] = HashSet::new();
        }
        Ok(())
    }

    pub fn objective(&self, values: &[f64]) -> f64 {
        self.offset + self.variables.iter().zip(values).map(|(spec, value)| spec.cost * value).sum::<f64>()
    }

    /// The sites that a solution chooses, ascending.
    pub fn chosen(&self, values: &[f64]) -> Vec<u32> {
        self.sites.iter().zip(values).filter(|(_, value)| **value > 0.5).map(|(&site, _)| site).collect()
    }

    /// Rules out choosing just these ascending `sites`, of those that have a variable.
    pub fn exclude_sites(&mut self, sites: &[u32]) -> Run {
        let values: Vec<f64> =
            self.sites.iter().map(|site| f64::from(u8::from(sites.binary_search(site).is_ok()))).collect();
        self.exclude(&values)
    }

    /// Rules out one setting of the integer variables among the first, as many as there are `values`.
    pub fn exclude(&mut self, values: &[f64]) -> Run {
        let integers =
            (0..).zip(self.variables.iter().zip(values)).filter(|(_, (variable, _))| variable.integer);
        let terms: Vec<Term> =
            integers.map(|(at, (_, &value))| (at, if value > 0.5 { 1.0 } else { -1.0 })).collect();
        let ones = terms.iter().filter(|term| term.1 > 0.0).count();
        self.add(terms, Sense::AtMost, ones as f64 - 1.0)
    }
}
