//! The constants of the samplers, each with its reason.

/// The constants of [`Subset`](crate::Subset). Those that are calibrated were set on the thinning benchmark in
/// `docs/results.md`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SubsetTuning {
    /// With more distinct draws, the candidates are a weighted sample of this many. It bounds the time of a sweep;
    /// their μ still comes from all draws.
    pub pool: usize,
    /// The fewest sweeps, however large the job.
    pub fewest_sweeps: usize,
    /// The most. Calibrated: several times as many gain only a few per cent.
    pub most_sweeps: usize,
    /// Between those, the coordinate pairs that all sweeps may visit. It bounds the time.
    pub work: f64,
    /// The share of nodes that should move in the last sweep. Calibrated.
    pub last_mobility: f32,
    /// How much more should move in the first. Calibrated.
    pub mobility_fall: f32,
    /// The first temperature, for a kernel whose values differ by about 1. From there it follows the mobility.
    pub first_temperature: f32,
    /// Its lower limit, which only keeps it positive.
    pub coldest: f32,
    /// Its upper limit, which only keeps it finite.
    pub hottest: f32,
    /// The last sweeps, which leave the nodes in a local minimum.
    pub quench_sweeps: usize,
    /// The factor by which each of those cools.
    pub quench_cooling: f32,
}

impl Default for SubsetTuning {
    fn default() -> Self {
        Self {
            pool: 16_384,
            fewest_sweeps: 12,
            most_sweeps: 400,
            work: 3e11,
            last_mobility: 0.02,
            mobility_fall: 0.35,
            first_temperature: 0.01,
            coldest: 1e-6,
            hottest: 0.1,
            quench_sweeps: 4,
            quench_cooling: 0.3,
        }
    }
}

/// The constants of [`FreeNodes`](crate::FreeNodes). Those that are calibrated were set on the studies `figure1` and
/// `equal-cost`, unless another is named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FreeTuning {
    /// c/d in K = −√(r² + c). Calibrated, against the mean squared distance of 2d.
    pub offset: f64,
    /// The weight of a balance, over √d. The √d is derived, as the distance kernel's own variance grows so.
    pub balance: f64,
    /// The weight of the totals, relative to that of a balance. Calibrated on totals of normal draws.
    pub totals: f64,
    /// β/n². Calibrated: cold enough that MALA adds nothing to the error of the warm start.
    pub beta: f64,
    /// MALA's steps. A few suffice, as they start at a minimiser.
    pub steps: usize,
    /// Draws with no density behind them are resampled to at most this many. It bounds the time.
    pub most_draws: usize,
    /// The points of the coarse stage of the warm start.
    pub coarse_points: usize,
    /// The coordinate pairs that the fine stage may visit. It bounds the time.
    pub work: f64,
}

impl Default for FreeTuning {
    fn default() -> Self {
        Self {
            offset: 0.5,
            balance: 2.0,
            totals: 0.03,
            beta: 1e6,
            steps: 24,
            most_draws: 65_536,
            coarse_points: 4096,
            work: 2e11,
        }
    }
}

impl FreeTuning {
    /// L-BFGS evaluations on all `size` points: six for each dimension, from 50 to 120, as far as the work allows.
    pub(crate) fn fine_evaluations(&self, nodes: usize, size: usize, dim: usize) -> usize {
        let affordable = (self.work / (nodes * size * (dim + 8)) as f64).max(30.0) as usize;
        (6 * dim).clamp(50, 120).min(affordable)
    }

    /// Evaluations on the coarse points, from 150 down to 20.
    ///
    /// Those points get each of the d(d + 3)/2 first and second moments wrong by chance, and a long descent learns
    /// these errors. So the evaluations fall with the points for each moment.
    pub(crate) fn coarse_evaluations(&self, dim: usize) -> usize {
        let points_per_moment = 2 * self.coarse_points / (dim * (dim + 3));
        (4 * points_per_moment).clamp(20, 150)
    }
}

/// The NUTS draws in a background: 32,768, but within 2²³ numbers, and at least 2,048.
pub(crate) fn nuts_size(dim: usize) -> usize {
    ((1 << 23) / dim.max(1)).clamp(2048, 32_768)
}

/// The draws that do as well once control variates are balanced: a quarter where those reach the second degree, and
/// otherwise half. Calibrated on eight schools and on the classifier's data sets.
pub(crate) fn balanced_nuts_size(dim: usize) -> usize {
    (nuts_size(dim) / if dim <= 20 { 4 } else { 2 }).max(2048)
}

/// The Sobol points in a background: no fewer than NUTS would draw, and at most 2¹⁸.
///
/// Their error falls almost as 1/N in a few dimensions, and ever more slowly in more. So each dimension gets four times
/// the points, to stay below the nodes' own error, until whitening them (N·d²) would cost more than 2²⁵ products.
pub(crate) fn rqmc_size(dim: usize) -> usize {
    let needed = 1_usize << (9 + 2 * dim).min(18);
    let affordable = 1 << ((1_usize << 25) / (dim * dim).max(1)).max(1).ilog2();
    needed.min(affordable).max(nuts_size(dim).next_power_of_two())
}
