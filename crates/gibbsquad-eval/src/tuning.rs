//! The constants of the node average's intervals, each with its reason.

/// The constants of [`NodeAverage`](crate::NodeAverage). Those that are calibrated were set on the study `intervals`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AverageTuning {
    /// How much of the kernel's marginal part each surrogate has. Leave-one-out picks one for each output: smooth
    /// outputs want none, and thresholds much.
    pub marginal_shares: [f64; 3],
    /// The ridges that it picks from, relative to the mean eigenvalue. The largest leaves a constant surrogate.
    pub ridges: [f64; 8],
    /// The share of the squared residuals that counts. Calibrated: leaving a node out makes a hole wider than any in
    /// the full set, and on light-tailed posteriors 0.15 to 0.45 of the square is real.
    pub between_nodes: f64,
    /// The skewness from which an output hints at a tail that no node reaches. Calibrated on log-normal outputs.
    pub mild_skewness: f64,
}

impl Default for AverageTuning {
    fn default() -> Self {
        Self {
            marginal_shares: [0.0, 0.5, 8.0],
            ridges: [1e6, 10.0, 2.0, 0.5, 0.1, 0.02, 3e-3, 2e-4],
            between_nodes: 0.55,
            mild_skewness: 1.5,
        }
    }
}
