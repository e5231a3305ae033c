//! How good an estimate is: estimators with their error budgets, the band that makes simultaneous intervals of those,
//! and measured coverage.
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

mod average;
mod band;
mod coverage;
mod decision;
mod drivers;
mod emulated;
mod ends;
mod errors;
mod estimator;
mod gain;
mod interval;
mod intervals;
mod maxima;
mod outcome;
mod population;
mod quantiles;
mod quantity;
mod question;
mod ratio;
mod sites;
mod summary;
mod tuning;

pub use average::NodeAverage;
pub use band::{Band, Budget, check_level, student_critical};
pub use coverage::{Coverage, worst_error};
pub use decision::{Decision, Judge, Options, Weighed};
pub use drivers::Explained;
pub use emulated::{Assumptions, Emulated, HeldOutRun, Predicted, Steering, Target};
pub use ends::{Ends, Unbounded};
pub use estimator::{Assessment, Chance, Estimand, Estimator, Fit, Outlier};
pub use gain::{Gain, gain_over_random};
pub use gibbsquad_emulator::{Bounds, Noise};
pub use interval::{Interval, Outlook, Probability};
pub use intervals::{Answers, Level, answer, check_nodes, check_request, intervals};
pub use outcome::{Outcome, RunSet};
pub use population::Population;
pub use quantiles::{Quantile, Sorted};
pub use quantity::{Formula, Function, Identity, Operation, Quantity, RealRuns};
pub use question::{Choice, Detail, Inquiry, Question};
pub use summary::{KernelSums, Summary};
pub use tuning::{AverageTuning, Calibration, EmulatorTuning, SteeringTuning};
