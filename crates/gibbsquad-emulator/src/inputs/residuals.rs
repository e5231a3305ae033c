//! What is left of a column once the others have explained what they can.
//!
//! Data often pin down a combination of correlated parameters, and a forecast often turns on that same narrow
//! direction. As a feature of its own it is as wide as any other.

use gibbsquad_core::linalg::{Eigen, Mat, second_moments};

/// A column gets a residual if that has less than 1 over this of its variance.
const LEAST_INFLATION: f64 = 1.3;

/// With more columns, a few runs could not tell their residuals apart.
const MOST_COLUMNS: usize = 200;

/// Directions with less variance are exact constraints, up to rounding.
const LEAST_VARIANCE: f64 = 1e-6;

/// The matrix that takes standard `scores` to each such column's standardised residual.
///
/// With P the inverse of the correlations, column j's residual is (P·z)ⱼ/Pⱼⱼ, and has the variance 1/Pⱼⱼ.
pub(super) fn map(scores: &Mat<f64>, weights: &[f64]) -> Mat<f64> {
    let draws = scores.nrows();
    let columns = scores.ncols();
    if !(2..=MOST_COLUMNS).contains(&columns) {
        return Mat::zeros(columns, 0);
    }
    let Ok(eigen) = Eigen::of(second_moments(scores, weights).as_ref()) else { return Mat::zeros(columns, 0) };
    let precision = eigen.apply(|variance| if variance > LEAST_VARIANCE { 1.0 / variance } else { 0.0 });
    // Few draws inflate even independent columns.
    let by_chance = draws as f64 / (draws as f64 - columns as f64).max(0.0);
    let chosen: Vec<usize> = (0..columns).filter(|&j| precision[(j, j)] > LEAST_INFLATION * by_chance).collect();
    Mat::from_fn(columns, chosen.len(), |k, j| precision[(k, chosen[j])] / precision[(chosen[j], chosen[j])].sqrt())
}
