//! Runs on a floor or a ceiling say only that the latent value lies beyond it. Expectation propagation replaces each
//! by a noisy stand-in (Minka, 2001).

use std::f64::consts::{SQRT_2, TAU};

use gibbsquad_core::Error;
use gibbsquad_core::linalg::Mat;

use crate::factor::Factor;
use crate::parents::Latent;
use crate::{Limits, Observations};

/// A stand-in with less precision than this says nothing.
const LEAST_PRECISION: f64 = 1e-4;

/// The stand-ins for some runs.
#[derive(Debug, Clone, Default)]
pub(crate) struct Censoring(Vec<StandIn>);

#[derive(Debug, Clone)]
struct StandIn {
    /// Its site's place among the observed.
    place: usize,
    /// −1 on the floor and 1 on the ceiling.
    side: f64,
    /// How far beyond the edge it lies.
    depth: f64,
    precision: f64,
}

impl Censoring {
    /// Replicated runs are averaged instead, so they have none.
    pub fn new(runs: &Observations, limits: &Limits) -> Self {
        let (depth, precision) = if limits.is_two_valued { (1.0, 2.0) } else { (0.3, 5.0) };
        let stand_in =
            |(place, &value): (usize, &f64)| Some(StandIn { place, side: limits.side_of(value)?, depth, precision });
        let values = if runs.has_replicates() { &[] } else { &runs.values[..] };
        Self(values.iter().enumerate().filter_map(stand_in).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts the stand-ins in the place of their runs.
    pub fn replace(&self, latent: &mut Latent) {
        if self.is_empty() {
            return;
        }
        let edges = latent.warp.edges();
        for StandIn { place, side, depth, .. } in &self.0 {
            let edge = (edges[usize::from(*side > 0.0)] - latent.offsets[*place]) / latent.unit;
            latent.means[*place] = edge + side * depth;
        }
    }

    /// Adds their variances to a covariance between the sites.
    pub fn blur(&self, covariance: &mut Mat<f64>) {
        for stand_in in &self.0 {
            covariance[(stand_in.place, stand_in.place)] += 1.0 / stand_in.precision;
        }
    }

    /// Refines the stand-ins, puts them into `latent`, and factors the `covariance` with their variances.
    pub fn settle(&mut self, covariance: &Mat<f64>, latent: &mut Latent, sweeps: usize) -> Result<Factor, Error> {
        let factor_with = |censoring: &Self, latent: &mut Latent| {
            let mut blurred = covariance.clone();
            censoring.replace(latent);
            censoring.blur(&mut blurred);
            Factor::with_jitter(blurred)
        };
        let sweeps = if self.is_empty() { 0 } else { sweeps };
        for _ in 0..sweeps {
            let factor = factor_with(self, latent)?;
            self.refine(&factor, &latent.means);
        }
        factor_with(self, latent)
    }

    /// One damped sweep.
    fn refine(&mut self, factor: &Factor, means: &[f64]) {
        const DAMPING: f64 = 0.6;
        let coefficients = factor.solve(means);
        let precisions = factor.precisions();
        for stand_in in &mut self.0 {
            // What the other sites say of this one's depth.
            let left_out = 1.0 / precisions[stand_in.place];
            let depth = stand_in.depth - stand_in.side * coefficients[stand_in.place] * left_out;
            let variance = left_out - 1.0 / stand_in.precision;
            let (cut_depth, cut_variance) = positive_part(depth, variance);
            let precision = (1.0 / cut_variance - 1.0 / variance).max(LEAST_PRECISION);
            let pull = cut_depth * precision + (cut_depth - depth) / variance;
            if variance > 0.0 && precision.is_finite() && pull.is_finite() {
                let pull = DAMPING * pull + (1.0 - DAMPING) * stand_in.depth * stand_in.precision;
                stand_in.precision = DAMPING * precision + (1.0 - DAMPING) * stand_in.precision;
                stand_in.depth = pull / stand_in.precision;
            }
        }
    }
}

/// The mean and the variance of a normal variable, given that it is positive.
fn positive_part(mean: f64, variance: f64) -> (f64, f64) {
    let score = (mean / variance.sqrt()).max(-30.0);
    let mills = (-0.5 * score * score).exp() / TAU.sqrt() / (0.5 * libm::erfc(-score / SQRT_2));
    (variance.sqrt() * (score + mills), variance * (1.0 - mills * (score + mills)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_normal_has_the_moments_that_a_sum_gives() {
        for (mean, variance) in [(0.0, 1.0), (-3.0, 0.5), (2.0, 4.0)] {
            let grid = || (0..200_000).map(|k| (f64::from(k) + 0.5) * 1e-4);
            let moment = |order| grid().map(|x| x.powi(order) * (-0.5 * (x - mean).powi(2) / variance).exp()).sum();
            let [mass, first, second]: [f64; 3] = [0, 1, 2].map(moment);
            let (cut_mean, cut_variance) = positive_part(mean, variance);
            assert!((cut_mean - first / mass).abs() < 1e-6);
            assert!((cut_variance - (second / mass - (first / mass).powi(2))).abs() < 1e-6);
        }
    }
}
