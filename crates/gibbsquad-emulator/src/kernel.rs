//! The covariance: v₀·a·a′ + v₁·(a·a′)² + v₂·(1 + s‖a − a′‖²)^(−1/2) + a constant, where a is a point's features,
//! each under its power and scaled by its relevance, and one learnt combination of those.

use gibbsquad_core::linalg::{Mat, MatRef, product};

use crate::Observations;
use crate::inputs::Feature;
use crate::simd::{box_cox_of_logs, vectorised};

/// The prior variance of the mean of a standardised output.
const CONSTANT: f64 = 10.0;

/// A coordinate is cut off here, so that a wild draw cannot overflow.
const FARTHEST: f64 = 1e4;

#[derive(Debug, Clone)]
pub(crate) struct Kernel {
    pub linear: f64,
    pub quadratic: f64,
    pub smooth: f64,
    pub sharpness: f64,
    /// The variance of each site's own term.
    pub nugget: f64,
    /// For each feature. They sum to 1.
    pub relevances: Vec<f64>,
    /// For each feature, of which only the logarithms use theirs.
    pub powers: Vec<f64>,
    /// The weights of one more coordinate, a combination of the others. Empty if there is none.
    pub direction: Vec<f64>,
}

/// Points as a kernel sees them.
pub(crate) struct Coordinates {
    /// a, in rows.
    pub values: Mat<f64>,
    /// ‖a‖².
    pub squares: Vec<f64>,
}

impl Kernel {
    /// What a feature is multiplied by, after its power.
    pub fn factor(&self, k: usize, feature: &Feature) -> f64 {
        self.relevances[k].sqrt() / feature.spread
    }

    pub fn coordinates(&self, features: &[Feature], points: MatRef<'_, f64>) -> Coordinates {
        let count = features.len();
        let mut values = Mat::zeros(points.nrows(), count + usize::from(!self.direction.is_empty()));
        values.subcols_mut(0, count).copy_from(points);
        let mut squares = vec![0.0; points.nrows()];
        for (k, feature) in features.iter().enumerate() {
            let column = values.col_as_slice_mut(k);
            let factor = self.factor(k, feature);
            if feature.power.is_some() {
                box_cox_of_logs(column, self.powers[k]);
            }
            vectorised!({
                for (value, square) in column.iter_mut().zip(&mut squares) {
                    *value = (*value * factor).clamp(-FARTHEST, FARTHEST);
                    *square += *value * *value;
                }
            });
        }
        if !self.direction.is_empty() {
            let along = product(values.subcols(0, count), MatRef::from_column_major_slice(&self.direction, count, 1));
            for (square, value) in squares.iter_mut().zip(along.col_as_slice(0)) {
                *square += value * value;
            }
            values.subcols_mut(count, 1).copy_from(along);
        }
        Coordinates { values, squares }
    }

    /// (1 + s‖a − a′‖²)^(−1/2), from a·a′ and ‖a‖² + ‖a′‖².
    #[inline(always)]
    pub fn profile(&self, inner: f64, squares: f64) -> f64 {
        1.0 / (1.0 + self.sharpness * (squares - 2.0 * inner).max(0.0)).sqrt()
    }

    /// The covariance of two different sites.
    #[inline(always)]
    pub fn value(&self, inner: f64, profile: f64) -> f64 {
        CONSTANT + (self.linear + self.quadratic * inner) * inner + self.smooth * profile
    }

    /// The variance at a point with this ‖a‖².
    pub fn variance(&self, square: f64) -> f64 {
        self.value(square, 1.0) + self.nugget
    }

    /// Adds to each site's variance the nugget, and the `noise` that is left in the mean of its replicates.
    pub fn add_noise(&self, covariance: &mut Mat<f64>, noise: f64, runs: &Observations) {
        for (i, &count) in runs.counts.iter().enumerate() {
            covariance[(i, i)] += self.nugget + noise / count as f64;
        }
    }

    /// The covariance of each of `rows` with each of `columns`, without the nugget.
    pub fn between(&self, rows: &Coordinates, columns: &Coordinates) -> Mat<f64> {
        let mut matrix = product(rows.values.as_ref(), columns.values.transpose());
        for (j, &other) in columns.squares.iter().enumerate() {
            let column = matrix.col_as_slice_mut(j);
            vectorised!({
                for (inner, square) in column.iter_mut().zip(&rows.squares) {
                    *inner = self.value(*inner, self.profile(*inner, square + other));
                }
            });
        }
        matrix
    }
}
