//! The emulator's priors and sizes, each with its reason.

/// A normal prior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    /// Its mean, where the search starts.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
}

/// What is expected of the kernel before any run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KernelPrior {
    /// The logarithm of the linear term's variance.
    pub linear: Prior,
    /// The logarithm of the quadratic term's variance. It starts small, as that term is the wildest far out.
    pub quadratic: Prior,
    /// The logarithm of the smooth term's variance, times its sharpness.
    pub smooth: Prior,
    /// The logarithm of the variance that no input explains.
    pub nugget: Prior,
    /// The prior sd of each feature's log relevance. Where it is large, few inputs matter.
    pub relevance_sd: f64,
    /// The evaluations of the posterior before a learnt direction is added, and after. With none there is none.
    pub evaluations: (usize, usize),
}

/// The constants of an [`Emulator`](crate::Emulator). All are heuristic, and accuracy changes slowly with each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ProcessTuning {
    /// For a simulator without noise.
    pub exact: KernelPrior,
    /// For one whose results are largely noise, or too rough to be told from it.
    pub noisy: KernelPrior,
    /// The second is tried if the folds miss more than this share of the variance under the first.
    pub least_noise: f64,
    /// The logarithm of the smooth term's sharpness, an inverse squared length.
    pub sharpness: Prior,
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
    /// The most outputs that one is regressed on.
    pub most_parents: usize,
    /// Each must take this share off the variance that is left.
    pub least_explained: f64,
    /// Together they must divide its error by e to this power. A child inherits its parents' errors, which a loose link
    /// does not pay for.
    pub least_link: f64,
    /// The log odds, before any run, that an output which lies between 0 and 1 is a share.
    pub log_odds_of_share: f64,
    /// A prediction goes at most this over its variance beyond the runs: first where the output's power steepens the way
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
    /// Then an output may take the kernel of one with which it has this correlation.
    pub alike: f64,
}

impl ProcessTuning {
    /// For outputs whose gaps matter more than they themselves do. Looser links then pay. Steep trends go as far as
    /// straight ones, since each output's would be cut short at another place.
    pub fn for_choices(self) -> Self {
        Self { least_explained: 0.2, least_link: 0.2, reach: (self.reach.1, self.reach.1), ..self }
    }
}

impl Default for ProcessTuning {
    fn default() -> Self {
        Self {
            exact: KernelPrior {
                linear: Prior { mean: -1.0, sd: 2.0 },
                quadratic: Prior { mean: -4.0, sd: 2.5 },
                smooth: Prior { mean: -1.0, sd: 3.0 },
                nugget: Prior { mean: -8.0, sd: 4.0 },
                relevance_sd: 3.2,
                evaluations: (15, 25),
            },
            noisy: KernelPrior {
                linear: Prior { mean: -1.0, sd: 1.5 },
                quadratic: Prior { mean: -4.0, sd: 2.0 },
                smooth: Prior { mean: -3.0, sd: 2.0 },
                nugget: Prior { mean: -1.0, sd: 1.5 },
                relevance_sd: 1.5,
                evaluations: (15, 0),
            },
            least_noise: 0.3,
            sharpness: Prior { mean: -1.0, sd: 1.8 },
            relevance_of_totals: -2.0,
            relevance_of_residuals: -1.0,
            input_powers: (0.2, 0.8),
            input_power_sd: 0.4,
            common_power_sd: 0.5,
            output_power: Prior { mean: 0.6, sd: 0.6 },
            direction_sd: 0.7,
            most_parents: 3,
            least_explained: 0.4,
            least_link: 0.5,
            log_odds_of_share: 3.0,
            reach: (0.0005, 0.6),
            folds: 5,
            sites_to_learn: 200,
            sites_to_predict: 500,
            own_kernels: 16,
            most_kernels: 128,
            alike: 0.98,
        }
    }
}
