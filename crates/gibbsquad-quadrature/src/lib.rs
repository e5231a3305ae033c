//! Nodes that stand for some draws, a simulator's results at them, and estimates with simultaneous intervals.
//!
//! ```
//! use gibbsquad_quadrature::{Draws, EstimateSettings, Runs, Silent, ThinSettings, estimate, thin};
//!
//! let draws = Draws { names: vec!["x".into()], values: (1..=999).map(f64::from).collect(), ..Draws::default() };
//! let nodes = thin(&draws, &ThinSettings::new(20), &Silent)?.nodes;
//! let runs = Runs::new(vec![("root".into(), nodes.points().rows().map(|x| x[0].sqrt()).collect())]);
//! let root = &estimate(&nodes, &runs, &EstimateSettings::default())?.outputs[0].interval;
//! assert!((root.estimate - 21.087).abs() < 0.05);
//! # Ok::<(), gibbsquad_quadrature::Error>(())
//! ```

mod error;
mod estimate;
mod inspect;
mod language;
mod mixing;
mod nodes;
mod runs;
mod sample;
pub mod saved;
mod thin;
pub mod wording;

pub use error::{Error, Result};
pub use estimate::{
    Alternative, Analysis, Check, Cloud, Decision, Definition, DrawPredictions, DrawSamples, Driver, Drivers, Estimate,
    EstimateSettings, Estimates, EstimatorKind, Event, EventProbability, Group, Information, MAX_PREDICTIONS,
    Objective, Output, OutputBounds, Scatter, estimate, estimate_with,
};
pub use gibbsquad_core::{Monitor, Sample, Silent};
pub use gibbsquad_eval::{Gain, Noise};
pub use gibbsquad_io::{Draws, ToSample};
pub use inspect::{ColumnSummary, Inspection, inspect};
pub use language::{Argument, Axis, Constant, Expression, Prepared, RunFunction};
pub use nodes::{CHAIN, DRAW, MAX_NODES, NODE, NodeRows, Nodes, REPLICATE, check_count};
pub use runs::{NoData, Runs};
pub use sample::{SampleSettings, Sampled, sample, sample_with};
pub use thin::{LearntRound, ThinSettings, Thinned, steer, thin, thin_with};

/// The seed of everything random, unless another is given.
pub const DEFAULT_SEED: u64 = 1;
