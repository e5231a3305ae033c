//! The inverse Cholesky factor of a covariance matrix.

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Par, Side};
use gibbsquad_core::Error;
use gibbsquad_core::linalg::{Mat, MatRef, add_scaled, dot, product};

use crate::simd::vectorised;

/// L⁻¹, where C = L·Lᵀ. At these sizes full products are quicker than triangular ones.
pub(crate) struct Factor(Mat<f64>);

impl Factor {
    /// `None` unless the `covariance`, of which it reads the lower triangle, is positive definite.
    pub fn new(covariance: &Mat<f64>) -> Option<Self> {
        let cholesky = covariance.llt(Side::Lower).ok()?;
        let mut inverse = Mat::zeros(covariance.nrows(), covariance.ncols());
        invert_lower_triangular(inverse.as_mut(), cholesky.L(), Par::Seq);
        Some(Self(inverse))
    }

    /// A kernel can be singular at sites that it was not learnt from, until the diagonal outweighs the rounding.
    pub fn with_jitter(mut covariance: Mat<f64>) -> Result<Self, Error> {
        let factor = [0.0, 1e-12, 1e-9, 1e-6, 1e-3].into_iter().find_map(|jitter| {
            for i in 0..covariance.nrows() {
                covariance[(i, i)] *= 1.0 + jitter;
            }
            Self::new(&covariance)
        });
        factor.ok_or_else(|| Error::Unreliable("the emulator cannot be fitted to these runs".into()))
    }

    /// ln det C.
    pub fn log_determinant(&self) -> f64 {
        -2.0 * (0..self.0.nrows()).map(|i| self.0[(i, i)].ln()).sum::<f64>()
    }

    /// C⁻¹·z.
    pub fn solve(&self, z: &[f64]) -> Vec<f64> {
        let mut half = vec![0.0; z.len()];
        vectorised!({
            for (j, z) in z.iter().enumerate() {
                add_scaled(&mut half[j..], *z, self.column(j));
            }
        });
        (0..z.len()).map(|j| dot(self.column(j), &half[j..])).collect()
    }

    /// The diagonal of C⁻¹.
    pub fn precisions(&self) -> Vec<f64> {
        (0..self.0.ncols()).map(|j| dot(self.column(j), self.column(j))).collect()
    }

    /// C⁻¹.
    pub fn inverse(&self) -> Mat<f64> {
        product(self.0.transpose(), self.0.as_ref())
    }

    /// L⁻¹·k for each row k.
    pub fn whiten(&self, rows: MatRef<'_, f64>) -> Mat<f64> {
        product(rows, self.0.transpose())
    }

    /// kᵀ·C⁻¹·k for each row k.
    pub fn explained(&self, rows: MatRef<'_, f64>) -> Vec<f64> {
        let whitened = self.whiten(rows);
        let mut sums = vec![0.0; rows.nrows()];
        vectorised!({
            for j in 0..rows.ncols() {
                for (sum, entry) in sums.iter_mut().zip(whitened.col_as_slice(j)) {
                    *sum += entry * entry;
                }
            }
        });
        sums
    }

    /// A column from the diagonal down.
    fn column(&self, j: usize) -> &[f64] {
        &self.0.col_as_slice(j)[j..]
    }
}
