//! The little dense linear algebra that the workspace needs, compiled once and always on one thread.

pub use faer::{Mat, MatRef};
pub use gibbsquad_core::dot;
use serde::{Deserialize, Serialize};

use crate::KernelError;
pub use crate::simd::profiles::exponentiate;

/// A·B.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(result.as_mut(), faer::Accum::Replace, left, right, 1.0, faer::Par::Seq);
    result
}

/// A symmetric matrix as U·diag(λ)·Uᵀ.
#[derive(Debug, Clone)]
pub struct Eigen {
    /// λ, from the smallest up.
    pub values: Vec<f64>,
    /// U: one eigenvector in each column.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Decomposes `matrix`, of which it reads the lower triangle.
    ///
    /// # Errors
    ///
    /// If the matrix is not finite.
    pub fn of(matrix: MatRef<'_, f64>) -> Result<Self, KernelError> {
        let eigen = matrix.is_all_finite().then(|| matrix.self_adjoint_eigen(faer::Side::Lower).ok()).flatten();
        let eigen = eigen.ok_or_else(|| KernelError("a matrix has no eigendecomposition: it is not finite".into()))?;
        Ok(Self { values: eigen.S().column_vector().iter().copied().collect(), vectors: eigen.U().to_owned() })
    }

    /// U·diag(f(λ))·Uᵀ.
    pub fn apply(&self, function: impl Fn(f64) -> f64) -> Mat<f64> {
        let mapped: Vec<f64> = self.values.iter().map(|&value| function(value)).collect();
        let scaled = Mat::from_fn(mapped.len(), mapped.len(), |i, j| self.vectors[(i, j)] * mapped[j]);
        product(scaled.as_ref(), self.vectors.transpose())
    }
}

/// The weighted mean and standard deviation of a column, kept in a form that neither overflows nor underflows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Standardiser {
    /// About the largest magnitude. The other two fields are in this unit.
    unit: f64,
    mean: f64,
    sd: f64,
}

impl Standardiser {
    /// From finite values with weights that sum to 1.
    pub fn of(column: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let column = column.filter(|&(_, weight)| weight > 0.0);
        let largest = column.clone().fold(0.0, |largest: f64, (value, _)| largest.max(value.abs()));
        // A power of two divides without rounding.
        let unit = if largest > 0.0 { libm::scalbn(1.0, libm::ilogb(largest)) } else { 1.0 };
        // Measuring from a member makes the spread of a constant column exactly zero.
        let origin = column.clone().next().map_or(0.0, |(value, _)| value / unit);
        let gaps = column.map(|(value, weight)| (value / unit - origin, weight));
        let shift: f64 = gaps.clone().map(|(gap, weight)| weight * gap).sum();
        let variance: f64 = gaps.map(|(gap, weight)| weight * (gap - shift) * (gap - shift)).sum();
        Self { unit, mean: origin + shift, sd: variance.sqrt() }
    }

    /// From finite values of equal weight.
    pub fn uniform(values: &[f64]) -> Self {
        Self::of(values.iter().map(|&value| (value, 1.0 / values.len() as f64)))
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.mean * self.unit
    }

    /// The population standard deviation.
    pub fn sd(&self) -> f64 {
        self.sd * self.unit
    }

    /// Whether all values are equal.
    pub fn is_constant(&self) -> bool {
        self.sd == 0.0
    }

    /// (value − mean)/sd, or 0 in a constant column.
    pub fn score(&self, value: f64) -> f64 {
        if self.is_constant() { 0.0 } else { (value / self.unit - self.mean) / self.sd }
    }

    /// The value that has this score.
    pub fn value(&self, score: f64) -> f64 {
        (self.mean + score * self.sd) * self.unit
    }
}
