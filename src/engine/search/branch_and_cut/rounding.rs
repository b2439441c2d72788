//! Mixed-integer rounding cuts of budgets (Marchand and Wolsey 2001).
//!
//! With some variables complemented and the row divided by any number, Σ a x ≤ b holds in whole numbers of at least 0.
//! Then so does Σ (⌊a⌋ + max(0, f(a) − f(b)) / (1 − f(b))) x ≤ ⌊b⌋, where f is the fractional part.

use super::relaxation::FRACTION;
use crate::engine::search::simplex::Row;

/// Nearer to a whole number than this, the limit's rounding could matter.
const LEAST_FRACTION: f64 = 0.01;
/// A factor is continuous in `a`, so it is off by rounding alone. The limit gives this much for each unit of the row.
const MARGIN: f64 = 1e-11;
/// How far a cut must lie from the solution.
const LEAST_DEPTH: f64 = 0.01;
const MOST_DIVISORS: usize = 8;
/// A variable is complemented if its value is above one of these.
const HIGH_VALUES: [f64; 3] = [1.0 - FRACTION, 0.5, FRACTION];

/// Whether `row` limits a sum of `binary` variables whose factors are above 0, and not all alike.
pub fn is_a_budget(row: &Row, binary: &[bool]) -> bool {
    row.lower == f64::NEG_INFINITY
        && row.terms.iter().all(|&(variable, factor)| binary[variable as usize] && factor > 0.0)
        && row.terms.windows(2).any(|pair| pair[0].1 != pair[1].1)
}

/// The deepest cut of a budget that `values` break, if there is one.
pub fn separate(row: &Row, values: &[f64]) -> Option<Row> {
    let is_fractional = |term: &&(u32, f64)| (FRACTION..1.0 - FRACTION).contains(&values[term.0 as usize]);
    let divisors = row.terms.iter().filter(is_fractional).take(MOST_DIVISORS).map(|term| term.1);
    let used = Row::at_most(
        row.terms.iter().copied().filter(|term| values[term.0 as usize] > FRACTION).collect(),
        row.upper,
    );
    let tries = divisors
        .flat_map(|divisor| [divisor, divisor / 2.0])
        .flat_map(|divisor| HIGH_VALUES.map(|high| (divisor, high)));
    let depth = |way| {
        let cut = rounded(&used, values, way)?;
        let length = cut.terms.iter().map(|term| term.1 * term.1).sum::<f64>().sqrt();
        Some(((cut.activity(values) - cut.upper) / length, way)).filter(|found| found.0 > LEAST_DEPTH)
    };
    rounded(row, values, tries.filter_map(depth).max_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

fn rounded(row: &Row, values: &[f64], (divisor, high): (f64, f64)) -> Option<Row> {
    let is_high = |variable: u32| values[variable as usize] > high;
    let limit = (row.upper - row.terms.iter().filter(|term| is_high(term.0)).map(|term| term.1).sum::<f64>())
        / divisor;
    let part =
        Some(limit - limit.floor()).filter(|part| (LEAST_FRACTION..1.0 - LEAST_FRACTION).contains(part))?;
    let round = |factor: f64| factor.floor() + (factor - factor.floor() - part).max(0.0) / (1.0 - part);
    let size = (row.upper.abs() + row.terms.iter().map(|term| term.1).sum::<f64>()) / divisor;
    let mut cut = Row::at_most(Vec::new(), limit.floor() + MARGIN * size * row.terms.len() as f64);
    for &(variable, factor) in &row.terms {
        let factor = if is_high(variable) { -round(-factor / divisor) } else { round(factor / divisor) };
        cut.upper += if is_high(variable) { factor } else { 0.0 };
        cut.terms.extend((factor != 0.0).then_some((variable, factor)));
    }
    Some(cut).filter(|_| MARGIN * size < LEAST_FRACTION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_every_whole_solution() {
        let (mut random, mut cuts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let terms = (0..7).map(|variable| (variable, f64::from(random.u32(1..60)) / 10.0)).collect();
            let row = Row::at_most(terms, f64::from(random.u32(10..150)) / 10.0);
            let values: Vec<f64> = (0..7).map(|_| (random.f64() * 2.0 - 0.5).clamp(0.0, 1.0)).collect();
            let Some(cut) = separate(&row, &values) else { continue };
            cuts += 1;
            assert!(cut.activity(&values) > cut.upper);
            for subset in 0..128 {
                let whole: Vec<f64> = (0..7).map(|at| f64::from(subset >> at & 1)).collect();
                assert!(row.activity(&whole) > row.upper || cut.activity(&whole) <= cut.upper);
            }
        }
        assert!(cuts > 500, "{cuts}");
    }
}
