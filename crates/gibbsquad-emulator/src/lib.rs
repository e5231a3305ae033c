//! A Gaussian process that learns a simulator from a few dozen runs, with nothing to tune.
//!
//! It learns which inputs matter and in what combination, a power of each positive input and of the output, and how much
//! is noise. Runs that pile up on a floor or a ceiling count as censored. Everything is learnt again with each fold
//! held out, so that errors can be measured on runs that had no say in it.
//!
//! ```
//! use gibbsquad_core::{Column, Points, Silent, WeightedPoints};
//! use gibbsquad_emulator::{Emulator, Inputs, Observations, ProcessTuning, Split};
//!
//! let draws = Points::from_rows(2, (1..=400).map(|k| [1.0 + f64::from(k) / 100.0, 1.0 + f64::from(k * k % 23)]));
//! let sites = draws.select((0..400).step_by(21));
//! let mut runs = Observations::default();
//! for (site, x) in sites.rows().enumerate() {
//!     runs.push(site, &[x[0] * x[0] / x[1]]);
//! }
//!
//! let columns = Column::parse_all(&["a", "b"]);
//! let tuning = ProcessTuning::default();
//! let inputs = Inputs::new(&WeightedPoints::uniform(draws), &columns, &sites, &tuning);
//! let emulator = Emulator::learn(inputs, &sites, vec![runs], &tuning, &Silent)?;
//! let at = emulator.inputs().features_of(&Points::from_rows(2, [[3.0, 6.0]]));
//! let forecast = &emulator.fit(&[0], Split::Whole)?.forecast(at.as_ref())[0];
//! assert!((forecast.expected()[0] - 1.5).abs() < 0.02);
//! # Ok::<(), gibbsquad_core::Error>(())
//! ```

mod censoring;
mod emulator;
mod factor;
mod forecast;
mod inputs;
mod kernel;
mod learning;
mod lookahead;
mod observations;
mod pairs;
mod parameters;
mod posterior;
mod process;
mod sharing;
mod simd;
mod tuning;
mod warp;

pub use emulator::{Emulator, Fitted, Split};
pub use forecast::Forecast;
pub use inputs::Inputs;
pub use lookahead::Lookahead;
pub use observations::{Limits, Observations};
pub use tuning::{Prior, ProcessTuning};
