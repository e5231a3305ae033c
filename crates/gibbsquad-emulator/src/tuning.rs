//! The emulator's priors and sizes, each with its reason.

/// A normal prior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    /// Its mean, where the search starts.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
}

/// The constants of an [`Emulator`](crate::Emulator). All are heuristic, and accuracy changes slowly with each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProcessTuning {
    /// The logarithm of the linear term's variance.
    pub linear: Prior,
    /// The logarithm of the quadratic term's variance. It starts small, as that term is the wildest far out.
    pub quadratic: Prior,
    /// The logarithm of the smooth term's variance, times its sharpness.
    pub smooth: Prior,
    /// The logarithm of the smooth term's sharpness, an inverse squared length.
    pub sharpness: Prior,
    /// The logarithm of the variance that no input explains.
    pub nugget: Prior,
    /// The prior sd of each feature's log relevance. It is large, as few inputs usually matter.
    pub relevance_sd: f64,
    /// The prior mean of the log relevance of a moment of all columns, where a column's is 0.
    pub relevance_of_totals: f64,
    /// The same for a column's residual.
    pub relevance_of_residuals: f64,
    /// The prior mean of a positive input's power if its logarithms have no skew, and if its values have none.
    pub input_powers: (f64, f64),
    /// The prior sd of each input's power about that.
    pub input_power_sd: f64,
    /// The prior sd of a shift in all those powers, as a simulator tends to multiply or to add throughout.
    pub common_power_sd: f64,
    /// An output's power.
    pub output_power: Prior,
    /// The prior sd of each weight in the learnt direction.
    pub direction_sd: f64,
    /// The evaluations of the posterior before that direction is added, and after.
    pub evaluations: (usize, usize),
    /// A prediction goes at most this over its sd beyond the runs: first where the output's power steepens the way
    /// out as an exponential does, and then where it does not.
    pub reach: (f64, f64),
    /// The folds that are held out in turn.
    pub folds: usize,
    /// Kernels are learnt from the first so many sites. Each evaluation takes time cubic in their number.
    pub sites_to_learn: usize,
    /// Predictions rest on the first so many sites. The others test and correct them.
    pub sites_to_predict: usize,
    /// Up to so many outputs each learn a kernel.
    pub own_kernels: usize,
    /// More outputs share at most so many.
    pub most_kernels: usize,
    /// Then an output may borrow the kernel of one with which it has this correlation.
    pub alike: f64,
}

impl Default for ProcessTuning {
    fn default() -> Self {
        Self {
            linear: Prior { mean: -1.0, sd: 2.0 },
            quadratic: Prior { mean: -4.0, sd: 2.5 },
            smooth: Prior { mean: -1.0, sd: 3.0 },
            sharpness: Prior { mean: -1.0, sd: 1.8 },
            nugget: Prior { mean: -8.0, sd: 4.0 },
            relevance_sd: 3.2,
            relevance_of_totals: -2.0,
            relevance_of_residuals: -1.0,
            input_powers: (0.2, 0.8),
            input_power_sd: 0.4,
            common_power_sd: 0.5,
            output_power: Prior { mean: 0.6, sd: 0.6 },
            direction_sd: 0.7,
            evaluations: (15, 25),
            reach: (0.045, 0.3),
            folds: 5,
            sites_to_learn: 200,
            sites_to_predict: 500,
            own_kernels: 16,
            most_kernels: 128,
            alike: 0.98,
        }
    }
}
