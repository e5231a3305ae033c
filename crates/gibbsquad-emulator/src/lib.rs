//! A joint Gaussian process that learns all outputs of a simulator from a few dozen runs, with nothing to tune.
//!
//! It learns which inputs matter and in what combination, a power of each positive input and output, which outputs
//! move together or are exact sums, and how much is noise. Runs that pile up on a floor or a ceiling count as censored.
//! The kernels are learnt again with each fold held out, so that errors can be measured on runs that they never saw.
//!
//! ```
//! use std::sync::Arc;
//!
//! use gibbsquad_core::{Column, Points, Silent, WeightedPoints};
//! use gibbsquad_emulator::{Emulator, Evidence, Grid, Inputs, Noise, Observations, ProcessTuning, Simulation, Split, Trends};
//!
//! let draws = Points::from_rows(2, (1..=400).map(|k| [1.0 + f64::from(k) / 100.0, 1.0 + f64::from(k * k % 23)]));
//! let sites = draws.select((0..400).step_by(21));
//! let mut runs = Observations::default();
//! for (site, x) in sites.rows().enumerate() {
//!     runs.push(site, &[x[0] * x[0] / x[1]]);
//! }
//!
//! let tuning = ProcessTuning::default();
//! let inputs = Inputs::new(&WeightedPoints::uniform(draws), &Column::parse_all(&["a", "b"]), &sites, &tuning);
//! let grid = Grid::even(inputs.features_of(&Points::from_rows(2, [[3.0, 6.0]])));
//! let evidence = Evidence { sites, outputs: vec![runs], pairs: Vec::new(), linked: Vec::new(), is_noisy: false };
//! let emulator = Arc::new(Emulator::learn(inputs, evidence, &tuning, &Silent)?);
//! let simulation = Simulation::new(&emulator, Split::Whole, vec![grid.into()], Noise::Include, Trends::Damped)?;
//! assert!(simulation.samples(&[0], 1)?[0][0].iter().all(|value| (value - 1.5).abs() < 0.02));
//! # Ok::<(), gibbsquad_core::Error>(())
//! ```

mod censoring;
mod choice;
mod emulator;
mod factor;
mod forecast;
mod grid;
mod inputs;
mod kernel;
mod learning;
mod limits;
mod lookahead;
mod observations;
mod pairs;
mod parameters;
mod parents;
mod posterior;
mod process;
mod relations;
mod sharing;
mod simd;
mod simulation;
mod stepwise;
mod training;
mod tuning;
mod warp;

pub use emulator::{Emulator, Evidence, Leader};
pub use forecast::Trends;
pub use grid::{Grid, Noise};
pub use inputs::Inputs;
pub use limits::{Bounds, Limits};
pub use lookahead::Lookahead;
pub use observations::Observations;
pub use simulation::{Samples, Sensitivity, Simulation};
pub use training::Split;
pub use tuning::{KernelPrior, Prior, ProcessTuning};
