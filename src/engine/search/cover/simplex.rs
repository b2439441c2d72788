//! Row prices for a cover, from a dual simplex that keeps only the square core of its basis, inverted and dense.
//!
//! The core pairs the *basic* columns with the *tight* rows. It is small enough to copy into each child of a node.
//! Nothing rests on its accuracy: [`Simplex::bound`] derives a true bound from whatever prices it ends with.

use super::matrix::{Kept, Matrix};
use crate::engine::search::bits::{BitMatrix, Bits};
use crate::engine::search::reach::positions_among;
use crate::form::vector::{dot, greater, vectorised};

const INFEASIBILITY: f64 = 1e-7;
const LEAST_PIVOT: f64 = 1e-6;

/// Each byte's bits as numbers, so that eight entries of the matrix are one vector.
static BYTE_LANES: [[f64; 8]; 256] = {
    let mut table = [[0.0; 8]; 256];
    let mut bit = 0;
    while bit < 256 * 8 {
        table[bit / 8][bit % 8] = ((bit / 8) >> (bit % 8) & 1) as f64;
        bit += 1;
    }
    table
};

#[derive(Clone, Default)]
pub struct Simplex {
    pub basic: Vec<usize>,
    pub tight: Vec<usize>,
    /// How each basic column's value moves with each tight row's surplus, `stride` numbers to a column.
    inverse: Vec<f64>,
    stride: usize,
    /// By basic column.
    pub values: Vec<f64>,
    /// By tight row.
    pub prices: Vec<f64>,
    /// Steepest-edge weights, by basic column and by row.
    value_weights: Vec<f64>,
    row_weights: Vec<f64>,
}

/// Vectors by row and by column of the matrix, which no node needs to keep.
#[derive(Clone, Default)]
pub struct Workspace {
    surplus: Vec<f64>,
    /// 1 for a live row that is not tight, and for a live column that is not basic; else 0.
    may_leave: Vec<f64>,
    may_enter: Vec<f64>,
    /// Each column's cost less the prices of its rows.
    pub reduced: Vec<f64>,
    along_columns: Vec<f64>,
    along_rows: [Vec<f64>; 2],
    core: [Vec<f64>; 3],
    pub pivots: usize,
}

/// Writes the sum of the sets numbered `lines`, each times its factor.
#[inline(always)]
fn combine(sets: &BitMatrix, lines: &[usize], factors: &[f64], sum: &mut Vec<f64>) {
    sum.clear();
    sum.resize(sets.width() * 64, 0.0);
    let blocks = sum.as_chunks_mut::<8>().0.as_chunks_mut::<8>().0;
    for (&line, &factor) in lines.iter().zip(factors).filter(|(_, factor)| factor.abs() > 1e-100) {
        for (&word, block) in sets[line].iter().zip(&mut *blocks).filter(|(word, _)| **word != 0) {
            for (byte, lanes) in word.to_le_bytes().into_iter().zip(block) {
                let (bits, mut sums) = (BYTE_LANES[usize::from(byte)], *lanes);
                for lane in 0..8 {
                    sums[lane] += factor * bits[lane];
                }
                *lanes = sums;
                // Without this barrier the compiler may vectorise across bytes, with gathers four times as slow.
                std::hint::black_box(());
            }
        }
    }
}

/// A cost lowered by a little that differs from site to site, which breaks the ties that stall a simplex.
fn perturbed(matrix: &Matrix, column: usize) -> f64 {
    let scatter = f64::from(matrix.sites[column].wrapping_mul(0x9E37_79B1) >> 8) / f64::from(1 << 24);
    matrix.costs[column] * (1.0 - 2e-6 * scatter)
}

impl Simplex {
    /// Follows the matrix through a compaction that kept the basic columns and the tight rows.
    pub fn renumber(&mut self, kept: &Kept) {
        positions_among(&kept.columns, &mut self.basic);
        positions_among(&kept.rows, &mut self.tight);
        self.row_weights =
            kept.rows.iter().map(|&old| self.row_weights.get(old).copied().unwrap_or(1.0)).collect();
    }

    /// Pivots until the prices are optimal, promise `enough`, or `most_pivots` are used. Returns what they promise,
    /// which is an estimate and no proof.
    pub fn optimise(
        &mut self,
        matrix: &Matrix,
        work: &mut Workspace,
        enough: f64,
        most_pivots: usize,
    ) -> f64 {
        optimise(self, matrix, work, enough, most_pivots)
    }

    /// A true bound on the cost of a cover, by weak duality. Leaves in `work.reduced` what each column adds to it.
    pub fn bound(&self, matrix: &Matrix, work: &mut Workspace) -> f64 {
        let usable = |(&row, &price): (&usize, &f64)| {
            if matrix.unmet_rows.has(row) && price > 0.0 { price } else { 0.0 }
        };
        let prices: Vec<f64> = self.tight.iter().zip(&self.prices).map(usable).collect();
        combine_prices(matrix, &self.tight, &prices, &mut work.reduced);
        let (earned, mut overpaid) = (prices.iter().sum::<f64>(), 0.0);
        for column in matrix.live_columns.members() {
            let reduced = matrix.costs[column] - work.reduced[column];
            overpaid += reduced.min(0.0);
            work.reduced[column] = reduced.max(0.0);
        }
        let bound = matrix.spent + earned + overpaid - 1e-13 * (matrix.spent + earned - overpaid);
        if bound.is_finite() { bound } else { f64::MIN }
    }

    #[inline(always)]
    fn line(&self, position: usize) -> &[f64] {
        &self.inverse[position * self.stride..][..self.tight.len()]
    }

    /// A plain loop, because one inside `extend` may be compiled apart, without the wider vector instructions.
    #[inline(always)]
    fn apply_inverse(&self, vector: &[f64], product: &mut Vec<f64>) {
        product.clear();
        for position in 0..self.basic.len() {
            product.push(dot(self.line(position), vector));
        }
    }

    /// Recomputes values and reduced costs for the matrix as it now is; false if rounding has spoilt the inverse.
    #[inline(always)]
    fn load(&mut self, matrix: &Matrix, work: &mut Workspace) -> bool {
        let demands: Vec<f64> =
            self.tight.iter().map(|&row| f64::from(u8::from(matrix.unmet_rows.has(row)))).collect();
        let mut values = std::mem::take(&mut self.values);
        self.apply_inverse(&demands, &mut values);
        self.values = values;
        combine(&matrix.by_column, &self.basic, &self.values, &mut work.surplus);
        matrix.unmet_rows.members().for_each(|row| work.surplus[row] -= 1.0);
        combine(&matrix.by_row, &self.tight, &self.prices, &mut work.reduced);
        for (mask, live, held) in [
            (&mut work.may_leave, &matrix.live_rows, &self.tight),
            (&mut work.may_enter, &matrix.live_columns, &self.basic),
        ] {
            mask.clear();
            mask.extend(
                live.iter()
                    .flat_map(|word| word.to_le_bytes())
                    .flat_map(|byte| BYTE_LANES[usize::from(byte)]),
            );
            held.iter().for_each(|&at| mask[at] = 0.0);
        }
        for column in 0..matrix.sites.len() {
            work.reduced[column] = greater(perturbed(matrix, column) - work.reduced[column], 0.0);
        }
        self.row_weights.resize(matrix.row_room(), 1.0);
        self.tight.iter().all(|&row| work.surplus[row].abs() < 1e-6)
    }

    /// The variable furthest out of range for its weight, and its value.
    #[inline(always)]
    fn leaving(&self, matrix: &Matrix, work: &Workspace) -> Option<(Side, f64)> {
        let (mut worst, mut leaving) = (0.0, None);
        for (position, (&value, &weight)) in self.values.iter().zip(&self.value_weights).enumerate() {
            let excess = if matrix.live_columns.has(self.basic[position]) { -value } else { value.abs() };
            if (excess > INFEASIBILITY) & (excess * excess > worst * weight) {
                (worst, leaving) = (excess * excess / weight, Some((Side::Column(position), value)));
            }
        }
        for (row, ((&surplus, &mask), &weight)) in
            work.surplus.iter().zip(&work.may_leave).zip(&self.row_weights).enumerate()
        {
            let excess = -surplus * mask;
            if (excess > INFEASIBILITY) & (excess * excess > worst * weight) {
                (worst, leaving) = (excess * excess / weight, Some((Side::Row(row), surplus)));
            }
        }
        leaving
    }

    /// Brings `leaving` from `value` to 0, and returns the gain in the objective; `None` if nothing can.
    #[inline(always)]
    fn pivot(&mut self, matrix: &Matrix, work: &mut Workspace, leaving: Side, value: f64) -> Option<f64> {
        let Workspace { surplus, may_leave, may_enter, reduced, along_columns, along_rows, core, .. } = work;
        let ([on_tight, moves, overlaps], [row_moves, row_overlaps], size) =
            (core, along_rows, self.basic.len());
        // The leaving variable moves by `on_tight` with the tight rows, and by minus `along_columns` with the columns.
        on_tight.clear();
        match leaving {
            Side::Column(position) => on_tight.extend(self.line(position)),
            Side::Row(row) => {
                on_tight.resize(size, 0.0);
                for position in (0..size).filter(|&position| matrix.by_row[row].has(self.basic[position])) {
                    on_tight.iter_mut().zip(self.line(position)).for_each(|(sum, entry)| *sum += entry);
                }
            }
        }
        on_tight.iter_mut().for_each(|entry| *entry = if entry.abs() < 1e-11 { 0.0 } else { *entry });
        combine(&matrix.by_row, &self.tight, on_tight, along_columns);
        if let Side::Row(row) = leaving {
            matrix.by_row[row].members().for_each(|column| along_columns[column] -= 1.0);
        }
        let sign = -value.signum();
        // Padding each cost by a trifle favours large pivots among near ties.
        let (trifle, mut ratio, mut entering) = (1e-9 * matrix.costs.first()?, f64::MAX, None);
        for (position, (&entry, &price)) in on_tight.iter().zip(&self.prices).enumerate() {
            if (entry * sign > LEAST_PIVOT) & (price + trifle < ratio * entry * sign) {
                (ratio, entering) =
                    ((price + trifle) / (entry * sign), Some((Side::Row(position), price, entry)));
            }
        }
        let blocks = along_columns
            .as_chunks::<8>()
            .0
            .iter()
            .zip(may_enter.as_chunks::<8>().0)
            .zip(reduced.as_chunks::<8>().0);
        for (block, ((entries, masks), costs)) in blocks.enumerate() {
            let better = |lane: usize, ratio: f64| {
                let entry = -entries[lane] * sign * masks[lane];
                (entry > LEAST_PIVOT) & (costs[lane] + trifle < ratio * entry)
            };
            if (0..8).fold(false, |any, lane| any | better(lane, ratio)) {
                for lane in 0..8 {
                    if better(lane, ratio) {
                        ratio = (costs[lane] + trifle) / (-entries[lane] * sign);
                        entering = Some((Side::Column(block * 8 + lane), costs[lane], -entries[lane]));
                    }
                }
            }
        }
        let (entering, cost, pivot) = entering?;
        let (price_step, step) = (cost / pivot, -value / pivot);
        reduced
            .iter_mut()
            .zip(&*along_columns)
            .for_each(|(cost, entry)| *cost = greater(*cost + price_step * entry, 0.0));
        self.prices
            .iter_mut()
            .zip(&*on_tight)
            .for_each(|(price, entry)| *price = greater(*price - price_step * entry, 0.0));
        // How the basic columns, then the rows, move with the entering variable.
        moves.clear();
        match entering {
            Side::Row(at) => moves.extend((0..size).map(|position| self.line(position)[at])),
            Side::Column(column) => {
                let hit: Vec<usize> =
                    (0..size).filter(|&at| matrix.by_column[column].has(self.tight[at])).collect();
                moves.extend(
                    (0..size).map(|position| -hit.iter().map(|&at| self.line(position)[at]).sum::<f64>()),
                );
            }
        }
        self.apply_inverse(on_tight, overlaps);
        moves
            .iter_mut()
            .chain(&mut *overlaps)
            .for_each(|entry| *entry = if entry.abs() < 1e-11 { 0.0 } else { *entry });
        combine(&matrix.by_column, &self.basic, moves, row_moves);
        combine(&matrix.by_column, &self.basic, overlaps, row_overlaps);
        if let Side::Column(column) = entering {
            matrix.by_column[column].members().for_each(|row| row_moves[row] += 1.0);
        }
        let weight = dot(on_tight, on_tight) + f64::from(u8::from(matches!(leaving, Side::Row(_))));
        let per_pivot = 1.0 / pivot;
        let follow = |values: &mut [f64],
                      weights: &mut [f64],
                      moves: &[f64],
                      overlaps: &[f64],
                      least: f64| {
            for (((value, own), moved), overlap) in values.iter_mut().zip(weights).zip(moves).zip(overlaps) {
                *value += step * moved;
                *own =
                    greater(*own + moved * per_pivot * (moved * per_pivot * weight - 2.0 * overlap), least);
            }
        };
        follow(&mut self.values, &mut self.value_weights, moves, overlaps, 1e-4);
        follow(surplus, &mut self.row_weights, row_moves, row_overlaps, 1.0);
        self.exchange(leaving, entering, on_tight, moves, per_pivot);
        let entering_weight = weight * per_pivot * per_pivot;
        let freed_row = if let Side::Row(at) = entering { Some(self.tight[at]) } else { None };
        if let Some(row) = freed_row {
            (surplus[row], self.row_weights[row]) = (step, entering_weight.max(1.0));
            may_leave[row] = f64::from(u8::from(matrix.live_rows.has(row)));
        }
        match leaving {
            Side::Row(row) => {
                (surplus[row], may_leave[row]) = (0.0, 0.0);
                self.tight.push(row);
                self.prices.push(price_step);
            }
            Side::Column(position) => {
                let column = self.basic[position];
                (reduced[column], may_enter[column]) =
                    (price_step.max(0.0), f64::from(u8::from(matrix.live_columns.has(column))));
            }
        }
        match entering {
            Side::Row(at) => (_, _) = (self.tight.swap_remove(at), self.prices.swap_remove(at)),
            Side::Column(column) => {
                may_enter[column] = 0.0;
                self.basic.push(column);
                self.values.push(step);
                self.value_weights.push(entering_weight);
            }
        }
        if let Side::Column(position) = leaving {
            (_, _, _) = (
                self.basic.swap_remove(position),
                self.values.swap_remove(position),
                self.value_weights.swap_remove(position),
            );
        }
        Some(cost * step)
    }

    /// Updates the inverse. What joins the core goes last, and what quits it is replaced by the last.
    #[inline(always)]
    fn exchange(&mut self, leaving: Side, entering: Side, on_tight: &[f64], moves: &[f64], per_pivot: f64) {
        let size = self.basic.len();
        if size + 1 > self.stride {
            let stride = (size + 1 + size / 8).next_multiple_of(8);
            let mut wider = vec![0.0; stride * stride];
            (0..size)
                .for_each(|position| wider[position * stride..][..size].copy_from_slice(self.line(position)));
            (self.inverse, self.stride) = (wider, stride);
        }
        // The entering variable's own line is that of a variable that moves with it one for one.
        self.inverse[size * self.stride..][..size].fill(0.0);
        let last = size - usize::from(size > 0 && matches!(leaving, Side::Column(_)));
        for (line, moved) in self.inverse.chunks_mut(self.stride).zip(moves.iter().chain([&1.0])) {
            let factor = moved * per_pivot;
            if factor != 0.0 {
                line.iter_mut().zip(on_tight).for_each(|(entry, tight)| *entry -= factor * tight);
            }
            line[size] = factor;
            if let Side::Row(at) = entering {
                line[at] = line[last];
            }
        }
        if let Side::Column(position) = leaving {
            let last = (size - usize::from(matches!(entering, Side::Row(_)))) * self.stride;
            self.inverse.copy_within(last..last + self.stride, position * self.stride);
        }
    }
}

/// A variable of the program. One in the core is named by its position there, any other by its number in the matrix.
#[derive(Clone, Copy)]
enum Side {
    Column(usize),
    Row(usize),
}

vectorised! {
    fn combine_prices(matrix: &Matrix, rows: &[usize], prices: &[f64], sum: &mut Vec<f64>) {
        combine(&matrix.by_row, rows, prices, sum);
    }

    fn optimise(simplex: &mut Simplex, matrix: &Matrix, work: &mut Workspace, enough: f64, most_pivots: usize) -> f64 {
        if !simplex.load(matrix, work) {
            *simplex = Simplex::default();
            simplex.load(matrix, work);
        }
        let cost_of = |(&column, value): (&usize, &f64)| perturbed(matrix, column) * value;
        let mut promise = matrix.spent + simplex.basic.iter().zip(&simplex.values).map(cost_of).sum::<f64>();
        for _ in 0..most_pivots {
            let Some((leaving, value)) = simplex.leaving(matrix, work).filter(|_| promise < enough) else { break };
            work.pivots += 1;
            promise += simplex.pivot(matrix, work, leaving, value).unwrap_or(f64::INFINITY);
        }
        promise
    }
}
