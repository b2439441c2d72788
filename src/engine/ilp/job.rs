//! Solves one program, and passes on only what holds exactly.

use super::assignment::Pairs;
use super::backend::Solver;
use super::conditioning;
use super::program::Program;
use super::total::{has_rings, needs_pairs};
use crate::engine::{Incumbent, Run, cases, transport};
use crate::form::{Aggregate, Form, Goal, Scratch};
use crate::model::Placement;

pub struct Job<'a> {
    pub form: &'a Form<'a>,
    pub incumbent: &'a Incumbent,
    pub solver: Solver<'a>,
    pub entries: usize,
    pub bytes: usize,
}

impl Job<'_> {
    /// Solves a program whose optimum bounds the least cost, and returns the sites of an optimal solution.
    pub fn optimise(&self, mut program: Program, pairs: Option<&Pairs>) -> Run<Option<Vec<u32>>> {
        loop {
            let blind_spot = conditioning::blind_spot(&program);
            let raise_bound = |bound| self.incumbent.raise_bound(self.form.attainable(bound - blind_spot));
            let Some((sites, values)) = self.run(&mut program, pairs, &raise_bound)? else {
                self.incumbent.raise_bound(f64::INFINITY);
                return Ok(None);
            };
            if self.incumbent.is_closed() {
                return Ok(Some(sites));
            }
            if program.has_only_flows {
                program.exclude(&values)?;
            } else if program.has_shares {
                // Rounded rows let shares gain a little. These sites have had their exact price, so go on to the rest.
                program.exclude_sites(&sites)?;
            } else if !conditioning::cap_costs(&mut program, self.incumbent.cost()) {
                return Ok(Some(sites));
            }
        }
    }

    /// Finds the sites of any solution of a program with no objective.
    pub fn decide(&self, mut program: Program, pairs: Option<&Pairs>) -> Run<Option<Vec<u32>>> {
        Ok(self.run(&mut program, pairs, &|_| {})?.map(|found| found.0))
    }

    /// Solves `program`, and again with a cut for as long as its solution holds only by rounding.
    fn run(
        &self,
        program: &mut Program,
        pairs: Option<&Pairs>,
        raise_bound: &dyn Fn(f64),
    ) -> Run<Option<(Vec<u32>, Vec<f64>)>> {
        loop {
            self.incumbent.poll()?;
            let mut observe = |values: Option<&[f64]>, bound| {
                // A stop is seen again at the solver's next poll.
                _ = values.map(|values| self.record(program, pairs, values));
                raise_bound(bound);
            };
            let Some(values) = self.solver.solve(program, &mut observe)? else { return Ok(None) };
            let sites = self.record(program, pairs, &values)?;
            // The solver pruned by this number, which its tolerances may have put below the placement's cost.
            raise_bound(program.objective(&values));
            if let Some(sites) = sites {
                return Ok(Some((sites, values)));
            }
            if let Some(cut) = conditioning::cover_cut(program, &values) {
                program.add(cut.terms, cut.sense, cut.limit)?;
            }
            // If the sites alone break a rule, no other assignment to them is worth trying.
            let chosen = program.chosen(&values);
            match self.form.rules.allow(&self.form.rules.padded(chosen.clone())) {
                true => program.exclude(&values)?,
                false => program.exclude_sites(&chosen)?,
            }
        }
    }

    /// Offers a solution as the incumbent and returns its sites, unless it holds only by the solver's tolerances.
    fn record(&self, program: &Program, pairs: Option<&Pairs>, values: &[f64]) -> Run<Option<Vec<u32>>> {
        let sites = self.form.rules.padded(program.chosen(values));
        if !self.form.rules.allow(&sites) {
            return Ok(None);
        }
        if let Goal::Sums(sums) = &self.form.goal {
            let solve =
                |case: &Form, own: &Incumbent| super::solve(case, own, self.solver.backend, self.bytes);
            cases::offer(sums, &sites, (self.incumbent, self.incumbent.cost()), solve)?;
            return Ok(Some(sites));
        }
        let priced = match pairs.zip(self.form.assigned()) {
            // The solver's own shares hold only to its tolerances.
            Some((_, serving)) if serving.service.split => {
                transport::best_split(serving, &sites, &self.incumbent.clock)?
            }
            Some((pairs, serving)) => match pairs.served(&serving.service, &sites, values) {
                Some(served) => transport::whole(serving, &sites, &served, &self.incumbent.clock)?,
                None => None,
            },
            None => Some((self.form.cost(&sites, &mut Scratch::default()), Placement::of(sites.clone()))),
        };
        let Some((cost, placement)) = priced else { return Ok(None) };
        self.incumbent.offer(cost, || placement);
        // A covering program is complete, so its solutions must serve enough. Others may be relaxations.
        let complete = self.form.serving().is_some_and(|total| {
            total.aggregate == Aggregate::Sum && (needs_pairs(total) || !has_rings(total))
        });
        Ok((cost < f64::INFINITY || !complete).then_some(sites))
    }
}
