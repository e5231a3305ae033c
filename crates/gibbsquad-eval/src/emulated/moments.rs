//! Averages at each point over the passes of some simulated runs, in which NaN is undefined.

use gibbsquad_core::vectorised;

/// At each of so many `points`, the mean of a `function` over all passes of some simulated `values`.
pub(super) fn expected(values: &[f64], points: usize, function: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut means = vec![0.0; points];
    let share = points as f64 / values.len() as f64;
    vectorised!(for pass in values.chunks(points.max(1)) {
        for (mean, &value) in means.iter_mut().zip(pass) {
            *mean += share * function(value);
        }
    });
    means
}

pub(super) fn has_undefined(values: &[f64]) -> bool {
    vectorised!(values.iter().fold(false, |has, value| has | value.is_nan()))
}

pub(super) fn chances_of_being_defined(values: &[f64], points: usize) -> Vec<f64> {
    if has_undefined(values) { expected(values, points, |value| f64::from(!value.is_nan())) } else { vec![1.0; points] }
}

/// Over the passes in which they are defined. NaN at a point that has none.
pub(super) fn means(values: &[f64], points: usize) -> Vec<f64> {
    let sums = expected(values, points, |value| if value.is_nan() { 0.0 } else { value });
    sums.iter().zip(chances_of_being_defined(values, points)).map(|(sum, chance)| sum / chance).collect()
}

/// The same, with NaN wherever they are more likely undefined than not.
pub(super) fn likely_means(values: &[f64], points: usize) -> Vec<f64> {
    let chances = chances_of_being_defined(values, points);
    means(values, points)
        .into_iter()
        .zip(chances)
        .map(|(mean, chance)| if chance < 0.5 { f64::NAN } else { mean })
        .collect()
}

/// Multiplies each value's distance from its point's mean by a `factor`.
pub(super) fn narrow(values: &mut [f64], points: usize, factor: f64) {
    let means = means(values, points);
    for (value, mean) in values.iter_mut().zip(means.iter().cycle()) {
        *value = mean + factor * (*value - mean);
    }
}

/// About those `means`. Squares are taken in this `unit`, so as not to overflow.
pub(super) fn sds(values: &[f64], means: &[f64], unit: f64) -> Vec<f64> {
    let points = means.len();
    let inverse = unit.recip().min(f64::MAX);
    let mut squares = vec![0.0; points];
    vectorised!(for pass in values.chunks(points.max(1)) {
        for ((square, value), mean) in squares.iter_mut().zip(pass).zip(means) {
            *square += if value.is_nan() { 0.0 } else { ((value - mean) * inverse).powi(2) };
        }
    });
    let share = points as f64 / values.len() as f64;
    let sd = |(square, chance): (&f64, f64)| unit * (share * square / chance).sqrt();
    squares.iter().zip(chances_of_being_defined(values, points)).map(sd).collect()
}

/// The mean square of half the gap between a function's values in passes that mirror each other.
pub(super) fn mirrored_square(values: &[f64], weights: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    let mut squares = vec![0.0; weights.len()];
    vectorised!(for pair in values.chunks(2 * weights.len()) {
        let (first, second) = pair.split_at(weights.len());
        for ((square, &first), &second) in squares.iter_mut().zip(first).zip(second) {
            *square += (function(first) - function(second)).powi(2);
        }
    });
    gibbsquad_core::linalg::dot(&squares, weights) * weights.len() as f64 / (2 * values.len()) as f64
}
