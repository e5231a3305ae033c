//! The error of a node average, from its surrogate.

use gibbsquad_core::Standardiser;
use gibbsquad_core::linalg::dot;

use super::Average;
use super::surrogate::Fit;
use crate::errors::{DrawsError, rescale, satterthwaite};

/// The variances in the error of one column's mean. The column is its surrogate plus a rough rest.
pub(super) struct Variances {
    /// The rest, averaged over the nodes and not over all draws.
    pub rough_nodes: f64,
    /// The surrogate, likewise. It is known, so this is its square, with an allowance for missing nodes.
    pub imbalance: f64,
    /// The rest, averaged over the draws and not over the posterior.
    pub rough_draws: f64,
    /// The surrogate, likewise.
    pub smooth_draws: DrawsError,
    /// Its loadings.
    by_batch: Vec<f64>,
}

impl Variances {
    pub fn new(average: &Average<'_>, fit: &Fit, column: &[f64], has_clustered_gaps: bool) -> Self {
        let Average { count, missing, .. } = *average;
        let mean_square = dot(&fit.residuals, &fit.residuals) / count;
        // Noise does not average out between nodes, and a flexible kernel takes part of it for structure.
        let real_share = (average.tuning.between_nodes + fit.noise_share).min(1.0);
        // The correction for missing nodes is trusted no further than its own usual size: m·(sd/(n + m))².
        // Gaps that lie together share their error, so then m counts twice.
        let shared = if has_clustered_gaps { missing } else { 1.0 };
        let mut by_batch = fit.batch_sums.clone();
        let holes = shared * missing * (Standardiser::uniform(column).sd() / (count + missing)).powi(2);
        Self {
            rough_nodes: mean_square * real_share * average.unsampled / count,
            imbalance: fit.gap * fit.gap + holes,
            rough_draws: mean_square / average.summary.effective_draws,
            smooth_draws: DrawsError::new(&average.summary.batches, &mut by_batch),
            by_batch,
        }
    }

    pub fn total(&self) -> f64 {
        self.rough_nodes + self.imbalance + self.rough_draws + self.smooth_draws.variance
    }

    /// All but the batches' variance rests on the nodes.
    pub fn freedom(&self, nodes: f64) -> f64 {
        let DrawsError { variance, freedom } = self.smooth_draws;
        satterthwaite(&[(self.total() - variance, nodes - 1.0), (variance, freedom)])
    }

    /// The error as a sum of independent terms, one for each of the estimator's sources.
    pub fn loadings(&self, average: &Average<'_>, fit: &Fit) -> Vec<f64> {
        let mut by_node = vec![0.0; average.summary.nodes.len()];
        for (&node, &residual) in average.present.iter().zip(&fit.residuals) {
            by_node[node] = residual;
        }
        rescale(&mut by_node, self.rough_nodes + self.rough_draws);
        [&by_node[..], &self.by_batch, &[self.imbalance.sqrt().copysign(fit.gap)]].concat()
    }
}
