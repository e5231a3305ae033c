//! How good an estimate is: coverage and its bands, chain diagnostics, and simultaneous intervals.
//!
//! Nothing here knows how the nodes were chosen.
//!
//! ```
//! use gibbsquad_eval::Coverage;
//!
//! // The worst error of each of four runs. Three are within 0.02.
//! let coverage = Coverage::of(&[0.010, 0.015, 0.030, 0.005], 0.02);
//! assert_eq!(coverage.proportion(), 0.75);
//! let (lower, upper) = coverage.wilson_band(0.95, 1);
//! assert!(0.3 < lower && upper < 0.96);
//! ```

mod batches;
mod coverage;
mod critical;
mod ess;
mod gain;
mod intervals;
mod quantiles;
mod rhat;
mod surrogate;

pub use batches::{BatchLayout, Batches, MeanError};
pub use coverage::{Coverage, worst_error};
pub use critical::{bounded_mean_interval, check_level, normal_quantile, student_critical};
pub use ess::{RankSizes, SplitChains};
pub use gain::gain_over_random;
pub use intervals::{Design, Interval, intervals};
pub use quantiles::{Quantile, median};
pub use rhat::Rhat;
pub use surrogate::KernelSummary;

/// Inputs from which no interval can be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EvalError(String);
