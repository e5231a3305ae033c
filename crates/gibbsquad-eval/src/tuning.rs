//! The constants of the estimators' intervals, each with its reason.

use gibbsquad_emulator::ProcessTuning;

/// The constants of [`Emulated`](crate::Emulated).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EmulatorTuning {
    /// The Gaussian process's priors and sizes.
    pub process: ProcessTuning,
    /// How far its folds are trusted.
    pub calibration: Calibration,
    /// How far it chooses further runs.
    pub steering: SteeringTuning,
}

/// The constants of [`Steering`](crate::Steering). They are heuristic, and accuracy changes slowly with each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SteeringTuning {
    /// The most of a round that is steered. A few runs settle the outlying draws, and the rest keep the balance that a
    /// poor fit falls back on.
    pub share: f64,
    /// An output counts in full if the folds miss less than the first share of its variance, and not at all from the
    /// second on. There its runs would only drift to the outskirts.
    pub misfits: (f64, f64),
    /// An extreme has been probed once no more than this share of the draws is predicted to lie beyond the runs.
    pub probed: f64,
}

impl Default for EmulatorTuning {
    fn default() -> Self {
        Self {
            process: ProcessTuning::default(),
            calibration: Calibration::default(),
            steering: SteeringTuning { share: 0.4, misfits: (0.05, 0.3), probed: 0.002 },
        }
    }
}

/// The calibrated constants of [`Emulated`](crate::Emulated). The study `emulator` regenerates each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calibration {
    /// With n runs that leave a share u of the variance unexplained, the node average has the weight n·u/(n·u + this).
    /// It is the least that gives means within 3% of the most accurate.
    pub trust: f64,
    /// The weight of the folds' evidence in the variance from the misfit. It is the least with which the intervals hold.
    pub error_weight: f64,
    /// Where failures cluster, the emulator's error there over how far it strays from the usual result. It is the least
    /// with which the intervals hold then.
    pub extrapolation: f64,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { trust: 40.0, error_weight: 0.25, extrapolation: 0.5 }
    }
}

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
