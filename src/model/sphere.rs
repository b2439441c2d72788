//! The haversine formula, in arithmetic that vectorises. A library's sines would take most of the time of a large
//! problem, and differ in their last digit from one system to the next.

/// The mean radius of the Earth in metres.
pub const EARTH_RADIUS: f64 = 6_371_008.8;

/// Up to this half chord, or about 2,000 km, the series of the arcsine is right to the last digit.
pub const SHORT: f64 = 0.16;

/// The coefficients of x³, x⁵ and so on in Taylor's series.
const SINE: [f64; 10] = series(false);
const ARCSINE: [f64; 10] = series(true);

const fn series(is_inverse: bool) -> [f64; 10] {
    let (mut terms, mut term, mut at) = ([0.0; 10], 1.0, 0);
    while at < terms.len() {
        let odd = (2 * at + 1) as f64;
        term *= if is_inverse { odd * odd } else { -1.0 } / ((odd + 1.0) * (odd + 2.0));
        (terms[at], at) = (term, at + 1);
    }
    terms
}

#[inline(always)]
fn summed(terms: &[f64; 10], x: f64) -> f64 {
    let (square, mut sum) = (x * x, 0.0);
    for at in (0..terms.len()).rev() {
        sum = (sum + terms[at]) * square;
    }
    x + x * sum
}

/// Half the straight line between two longitudes and latitudes, on the unit sphere.
#[inline(always)]
pub fn half_chord([x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> f64 {
    // Longitudes lie within ±360, and latitudes within ±90, so every angle below is at most a right one.
    let across = (x1 - x2).abs();
    let across = if across > 360.0 { across - 360.0 } else { across };
    let across = if across > 180.0 { 360.0 - across } else { across };
    let (east, north) = (sine(across / 2.0), sine((y1 - y2).abs() / 2.0));
    (north * north + sine(90.0 - y1.abs()) * sine(90.0 - y2.abs()) * (east * east)).sqrt()
}

#[inline(always)]
fn sine(degrees: f64) -> f64 {
    summed(&SINE, degrees.to_radians())
}

/// The metres along the arc of a half chord that is [`SHORT`].
#[inline(always)]
pub fn short_arc(half_chord: f64) -> f64 {
    2.0 * EARTH_RADIUS * summed(&ARCSINE, half_chord)
}

#[inline]
pub fn arc(half_chord: f64) -> f64 {
    if half_chord <= SHORT { short_arc(half_chord) } else { 2.0 * EARTH_RADIUS * half_chord.min(1.0).asin() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_give_the_distances_of_the_library_functions() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            let width = 120.0 / f64::from(1 << (round % 24));
            let from = [random.f64() * 360.0 - 180.0, random.f64() * 170.0 - 85.0];
            let to = [from[0] + random.f64() * width, (from[1] * (1.0 - random.f64() * width / 120.0))];
            let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
            let cosines = from[1].to_radians().cos() * to[1].to_radians().cos();
            let plain = 2.0
                * EARTH_RADIUS
                * (haversine(from[1] - to[1]) + cosines * haversine(from[0] - to[0])).sqrt().asin();
            assert!((arc(half_chord(from, to)) - plain).abs() <= 1e-14 * plain, "{from:?} to {to:?}");
        }
        assert_eq!(half_chord([-180.0, 10.0], [180.0, 10.0]), 0.0);
        assert_eq!(half_chord([-350.0, 10.0], [350.0, 10.0]), half_chord([10.0, 10.0], [-10.0, 10.0]));
    }
}
