//! The extensive form of scenarios and periods: a copy of the program for each case, over one set of choices.

use super::program::{Program, Sense, Term};
use super::{assignment, complete_program};
use crate::engine::Run;
use crate::form::{Aggregate, Case, Rules, Sums};

pub fn program(sums: &Sums, rules: &Rules, entries: usize) -> Run<Program> {
    let mut program = Program::choosing_with_costs(&sums.stacked, rules, entries)?;
    // Rounded rows may gain a little in any case, so the choices are priced exactly.
    program.has_shares = true;
    let mut totals: Vec<(Vec<Term>, f64)> = sums.offsets.iter().map(|offset| (Vec::new(), -offset)).collect();
    for case in &sums.cases {
        let (costs, constant) = add_case(&mut program, case)?;
        totals[case.sum].0.extend(costs.into_iter().map(|(variable, cost)| (variable, case.factor * cost)));
        totals[case.sum].1 += case.factor * constant;
    }
    if let [(costs, constant)] = &totals[..] {
        costs.iter().for_each(|&(variable, cost)| program.variables[variable as usize].cost = cost);
        program.offset = *constant;
        return Ok(program);
    }
    // One variable is at least every sum. It counts from the least that the largest can be, in units of about the
    // largest cost, so that rounding the rows keeps both it and the costs.
    let least = |(costs, constant): &(Vec<Term>, f64)| {
        constant + costs.iter().map(|term| term.1.min(0.0)).sum::<f64>()
    };
    program.offset = totals.iter().map(least).fold(f64::NEG_INFINITY, f64::max);
    let unit = assignment::unit_for(totals.iter().flat_map(|total| &total.0).map(|term| term.1.abs()));
    let largest = program.add_variable(f64::INFINITY, false, unit);
    for (mut costs, constant) in totals {
        costs.push((largest, -unit));
        program.add(costs, Sense::AtMost, program.offset - constant)?;
    }
    Ok(program)
}

/// Adds the variables and rows of a case, in which a site is the sum of the choices that have it open.
/// Returns the costs of those variables, and the constant.
fn add_case(program: &mut Program, case: &Case) -> Run<(Vec<Term>, f64)> {
    let form = case.form(None);
    let own = match case.serving.aggregate {
        Aggregate::Largest => assignment::worst(&case.serving, &form.rules, program.largest_size, true)?,
        Aggregate::Sum | Aggregate::Exponential(_) => complete_program(&form, program.largest_size)?,
    };
    let (sites, first) = (own.sites.len() as u32, program.variables.len() as u32);
    let add = |one: &super::program::Variable| (program.add_variable(one.upper, one.integer, 0.0), one.cost);
    let costs = own.variables[sites as usize..].iter().map(add).collect();
    for row in own.constraints {
        let mut terms = Vec::new();
        for (variable, factor) in row.terms {
            match variable.checked_sub(sites) {
                Some(later) => terms.push((first + later, factor)),
                None => terms.extend(case.choices(variable).map(|choice| (choice, factor))),
            }
        }
        program.add(terms, row.sense, row.limit)?;
    }
    Ok((costs, own.offset))
}
