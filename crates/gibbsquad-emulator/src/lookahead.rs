//! How much one more run would teach about an output's mean.
//!
//! To first order the mean moves by Σᵢ hᵢ·δ(xᵢ), where δ is the change in the latent process, and hᵢ is a draw's
//! weight times the slope of the output there. With C the posterior covariance, a run at c removes the variance
//! (Σᵢ hᵢ·C(xᵢ, c))²/C(c, c).

use gibbsquad_core::linalg::{Mat, MatRef, add_scaled, product};

use crate::kernel::{Coordinates, Kernel};
use crate::process::{POINTS_AT_ONCE, Process};

/// A process's posterior at some candidates for further runs.
pub struct Lookahead<'a> {
    kernel: &'a Kernel,
    candidates: Coordinates,
    /// Columns u with C(c, c′) = K(c, c′) − Σ u(c)·u(c′): one for each run so far, and each that is planned.
    explained: Vec<Vec<f64>>,
    /// Of a run at each candidate: its variance, and its covariance with the mean.
    variances: Vec<f64>,
    covariances: Vec<f64>,
    /// What no other run can explain.
    least_variance: f64,
}

impl<'a> Lookahead<'a> {
    /// For `points` with the `influences` h.
    pub(crate) fn new(
        process: &Process<'a>,
        points: MatRef<'_, f64>,
        influences: &[f64],
        candidates: MatRef<'_, f64>,
    ) -> Self {
        let kernel = process.kernel;
        let candidates = process.coordinates(candidates);
        let mut with_candidates = Mat::zeros(1, candidates.squares.len());
        let mut with_sites = Mat::zeros(1, process.sites.squares.len());
        for (chunk, influences) in influences.chunks(POINTS_AT_ONCE).enumerate() {
            let points = process.coordinates(points.subrows(chunk * POINTS_AT_ONCE, influences.len()));
            let influences = MatRef::from_row_major_slice(influences, 1, influences.len());
            with_candidates += product(influences, kernel.between(&points, &candidates).as_ref());
            with_sites += product(influences, kernel.between(&points, &process.sites).as_ref());
        }
        let whitened = process.factor.whiten(kernel.between(&candidates, &process.sites).as_ref());
        let with_sites = process.factor.whiten(with_sites.as_ref());
        let mut lookahead = Self {
            kernel,
            explained: Vec::new(),
            variances: candidates.squares.iter().map(|&square| kernel.variance(square) + process.noise).collect(),
            covariances: with_candidates.row(0).iter().copied().collect(),
            least_variance: kernel.nugget + process.noise,
            candidates,
        };
        for site in 0..whitened.ncols() {
            lookahead.explain(whitened.col_as_slice(site).to_vec(), with_sites[(0, site)]);
        }
        lookahead
    }

    /// The variance of the mean that a run at this candidate would remove.
    pub fn gain(&self, candidate: usize) -> f64 {
        self.covariances[candidate].powi(2) / self.variances[candidate].max(self.least_variance)
    }

    /// Takes a run at this candidate as done. What it would teach does not depend on its result.
    pub fn plan(&mut self, candidate: usize) {
        let Coordinates { values, squares } = &self.candidates;
        let one = Coordinates { values: values.subrows(candidate, 1).to_owned(), squares: vec![squares[candidate]] };
        let prior = self.kernel.between(&self.candidates, &one);
        let mut column = prior.col_as_slice(0).to_vec();
        for earlier in &self.explained {
            add_scaled(&mut column, -earlier[candidate], earlier);
        }
        let sd = self.variances[candidate].max(self.least_variance).sqrt();
        for entry in &mut column {
            *entry /= sd;
        }
        self.explain(column, self.covariances[candidate] / sd);
    }

    /// Conditions on one more standard normal, given its covariances with the candidates and with the mean.
    fn explain(&mut self, column: Vec<f64>, with_mean: f64) {
        for ((variance, covariance), entry) in self.variances.iter_mut().zip(&mut self.covariances).zip(&column) {
            *variance -= entry * entry;
            *covariance -= entry * with_mean;
        }
        self.explained.push(column);
    }
}
