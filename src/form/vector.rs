//! Run-time choice of vector instructions.

/// Compiles each function once per instruction set, and picks among them when the program runs.
/// Code inlined into such a function shares its instruction set.
macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+fma+bmi1+bmi2+popcnt+lzcnt",
            "x86_64+avx2+fma+bmi1+bmi2+popcnt+lzcnt",
        ))]
        $function
    )*};
}

pub(crate) use vectorised;

/// The smaller of two numbers that are not NaN, in the one instruction that `f64::min` cannot use.
#[inline(always)]
pub fn lesser<T: PartialOrd>(first: T, second: T) -> T {
    if first < second { first } else { second }
}

/// The larger of two numbers that are not NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(first: T, second: T) -> T {
    if first > second { first } else { second }
}

/// The dot product, summed in an order that vectorises and is the same on every processor.
#[inline(always)]
pub fn dot(first: &[f64], second: &[f64]) -> f64 {
    let (first_blocks, first_rest) = first.as_chunks::<8>();
    let (second_blocks, second_rest) = second[..first.len()].as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (first, second) in first_blocks.iter().zip(second_blocks) {
        for lane in 0..8 {
            lanes[lane] += first[lane] * second[lane];
        }
    }
    sum_lanes(lanes) + first_rest.iter().zip(second_rest).map(|(first, second)| first * second).sum::<f64>()
}

vectorised! {
    /// Adds `factor` times each of `terms` to the first of `sums`.
    pub fn add_multiple(sums: &mut [f64], factor: f64, terms: &[f64]) {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
    }
}

#[inline(always)]
pub fn sum(numbers: &[f64]) -> f64 {
    let (blocks, rest) = numbers.as_chunks::<8>();
    let lanes =
        blocks.iter().fold([0.0; 8], |lanes, block| std::array::from_fn(|lane| lanes[lane] + block[lane]));
    sum_lanes(lanes) + rest.iter().sum::<f64>()
}

#[inline(always)]
pub fn sum_lanes(lanes: [f64; 8]) -> f64 {
    // If the compiler sees this sum, it narrows the vectors of the loop before it to match.
    let lanes = std::hint::black_box(lanes);
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// Writes the sum of the `numbers` before each position, and of them all, which it also returns.
#[inline]
pub fn prefix_sums(numbers: impl Iterator<Item = f64>, sums: &mut Vec<f64>) -> f64 {
    let mut total = 0.0;
    sums.clear();
    sums.push(0.0);
    sums.extend(numbers.map(|number| {
        total += number;
        total
    }));
    total
}
