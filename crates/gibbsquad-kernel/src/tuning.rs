//! The constants of the default kernels.

/// The constants of the [`DrawSpace`](crate::DrawSpace) and its kernel.
///
/// Those that are calibrated were set on the thinning benchmark in `docs/results.md`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpaceTuning {
    /// Added to each eigenvalue of the correlation matrix. Calibrated: whitening only in part keeps weight on the
    /// directions in which the columns themselves vary most.
    pub ridge: f64,
    /// The most principal axes, and the most columns with ranks. It bounds the cost of a kernel value.
    pub most_coordinates: usize,
    /// c, which smooths the distance at 0. Calibrated, against the mean squared distance of 2.
    pub offset: f32,
    /// b, the weight of means and covariances. Calibrated.
    pub moments: f32,
    /// g, the weight of the marginals together. Calibrated.
    pub marginals: f32,
    /// The weight of each total's rank, in many dimensions. Calibrated on totals of normal draws in 10 to 100 dimensions.
    pub total_rank: f64,
    /// The variance of each total's score as a coordinate, in many dimensions. Calibrated likewise.
    pub total_score: f64,
}

impl Default for SpaceTuning {
    fn default() -> Self {
        Self {
            ridge: 3.0,
            most_coordinates: 128,
            offset: 0.3,
            moments: 0.1,
            marginals: 1.0,
            total_rank: 0.1,
            total_score: 0.012,
        }
    }
}
