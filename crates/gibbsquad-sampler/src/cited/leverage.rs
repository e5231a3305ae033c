//! Leverage-score sampling (Bach): independent nodes, more of them where the kernel's functions differ most.

use gibbsquad_core::linalg::Eigen;
use gibbsquad_core::{Error, Monitor};
use gibbsquad_kernel::Kernel;

use super::Operator;
use crate::{Pick, Request, Selection, Selector, Stream, resample};

/// Draws each node from a pool of draws, in proportion to the diagonal of Σ·(Σ + λ)⁻¹ for the kernel's operator Σ.
#[derive(Clone, Copy)]
pub struct LeverageSampling<'a> {
    /// A positive definite kernel on whitened coordinates.
    pub kernel: &'a dyn Kernel,
    /// λ. The squared error is about this, given enough nodes.
    pub regularisation: f64,
    /// The most draws in the pool.
    pub pool: usize,
}

impl LeverageSampling<'_> {
    /// The new nodes' rows, each with the ridge n·λ·q of its [regularised weight](gibbsquad_kernel::optimal_weights).
    /// Here q is the density that it was drawn from, over the sample's.
    ///
    /// # Errors
    ///
    /// Unless λ is positive and the kernel is finite.
    pub fn draw(&self, request: &Request<'_>, rng: &mut Stream) -> Result<Vec<(usize, f64)>, Error> {
        if !(self.regularisation > 0.0 && self.regularisation.is_finite()) {
            return Err(Error::Settings("leverage scores need a positive regularisation".into()));
        }
        let Operator { rows, weights, matrix } = Operator::new(self.kernel, self.pool, request, rng)?;
        let Eigen { values, vectors } = Eigen::of(matrix.as_ref())?;
        let mut scores = vec![0.0; rows.len()];
        for (k, value) in values.iter().enumerate().filter(|(_, value)| **value > 0.0) {
            let kept = value / (value + self.regularisation);
            for (score, entry) in scores.iter_mut().zip(vectors.col_as_slice(k)) {
                *score += kept * entry * entry;
            }
        }
        let scale = request.count as f64 * self.regularisation / scores.iter().sum::<f64>();
        let places = (0..request.count).map(|_| resample(&scores, 1, rng)[0]);
        Ok(places.map(|place| (rows[place], scale * scores[place] / weights[place])).collect())
    }
}

impl Selector for LeverageSampling<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, _: &dyn Monitor) -> Result<Selection, Error> {
        Ok(self.draw(request, rng)?.into_iter().map(|(row, _)| Pick::Draw(row)).collect())
    }
}
