//! The little dense linear algebra that the workspace needs, compiled once and always on one thread.

pub use faer::{Mat, MatRef};

use crate::Error;

/// Σ aᵢbᵢ over the length of `a`, in a fixed order that gives the same bits on every CPU.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_whole, a_rest) = a.as_chunks::<4>();
    let (b_whole, b_rest) = b[..a.len()].as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a_whole.iter().zip(b_whole) {
        sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (a, b)| sum + a * b)
}

/// Adds `factor` times `values` to `sums`, as far as both go. No multiply-add is fused, so all CPUs agree.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// A·B.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(result.as_mut(), faer::Accum::Replace, left, right, 1.0, faer::Par::Seq);
    result
}

/// Σ wᵢ·qᵢ·qᵢᵀ over the `rows` q.
pub fn second_moments(rows: &Mat<f64>, weights: &[f64]) -> Mat<f64> {
    let weighted = Mat::from_fn(rows.nrows(), rows.ncols(), |i, k| weights[i] * rows[(i, k)]);
    product(weighted.transpose(), rows.as_ref())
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
    pub fn of(matrix: MatRef<'_, f64>) -> Result<Self, Error> {
        let eigen = matrix.is_all_finite().then(|| matrix.self_adjoint_eigen(faer::Side::Lower).ok()).flatten();
        let eigen =
            eigen.ok_or_else(|| Error::Settings("a matrix has no eigendecomposition: it is not finite".into()))?;
        Ok(Self { values: eigen.S().column_vector().iter().copied().collect(), vectors: eigen.U().to_owned() })
    }

    /// U·diag(f(λ))·Uᵀ.
    pub fn apply(&self, function: impl Fn(f64) -> f64) -> Mat<f64> {
        let mapped: Vec<f64> = self.values.iter().map(|&value| function(value)).collect();
        let scaled = Mat::from_fn(mapped.len(), mapped.len(), |i, j| self.vectors[(i, j)] * mapped[j]);
        product(scaled.as_ref(), self.vectors.transpose())
    }
}
