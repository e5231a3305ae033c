//! Many integrals against one distribution, from about a hundred evaluations.
//!
//! The nodes come from a Gibbs measure, so they repel each other and are worth thousands of independent draws.
//!
//! | You have | Call | Then |
//! |---|---|---|
//! | draws from Stan, PyMC or any other sampler, and a simulator | [`study`] | |
//! | draws, with the runs made elsewhere | [`thin`] | [`estimate`] |
//! | a differentiable log density | [`sample`] | [`estimate`] |
//! | labelled data | [`fit`] | [`Classifier::predict`] |
//!
//! ```
//! use gibbsquad::model::FnDensity;
//! use gibbsquad::{EstimateSettings, Runs, SampleSettings, Silent, estimate, sample};
//!
//! let normal = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
//!     gradient.copy_from_slice(&[-x[0], -x[1]]);
//!     -0.5 * (x[0] * x[0] + x[1] * x[1])
//! });
//! let nodes = sample(&normal, &SampleSettings::new(50), &Silent)?.nodes;
//!
//! let costly = nodes.points().rows().map(|x| (x[0] + x[1]).cos()).collect();
//! let runs = Runs::new(vec![("wave".into(), costly)]);
//! let wave = &estimate(&nodes, &runs, &EstimateSettings::default())?.outputs[0].interval;
//! let exact = (-1.0_f64).exp();
//! assert!(wave.lower < exact && exact < wave.upper && (wave.estimate - exact).abs() < 0.01);
//! # Ok::<(), gibbsquad::Error>(())
//! ```
//!
//! [`thin_with`], [`sample_with`] and [`fit_with`] take your own [selector](sampler::Selector) or
//! [kernel](kernel::Kernel). The features `parquet` and `netcdf` read those draw files, and `plot` adds figures.

pub use gibbsquad_classifier::{
    Classifier, Coefficient, FeatureColumn, FeatureRows, FitSettings, Method, Predictions, Score, TableRoles,
    TrainingData, fit, fit_with, paper,
};
pub use gibbsquad_core::{Column, Dependence, Label, Monitor, Remedy, Sample, Silent, Variable};
pub use gibbsquad_io::{Draws, ReadOptions, ToSample, read_draws, read_draws_with, read_gradients, with_gradients};
#[cfg(feature = "plot")]
pub use gibbsquad_plot::{figure, plots};
pub use gibbsquad_quadrature::{
    Alternative, Analysis, Argument, Axis, Check, Cloud, ColumnSummary, Constant, DEFAULT_SEED, Decision, Definition,
    DrawPredictions, DrawSamples, Driver, Drivers, Error, Estimate, EstimateSettings, Estimates, EstimatorKind, Event,
    EventProbability, Expression, Gain, Group, Information, Inspection, LearntRound, MAX_NODES, MAX_PREDICTIONS,
    NoData, NodeRows, Nodes, Noise, Objective, Output, OutputBounds, Prepared, Result, RunFunction, Runs,
    SampleSettings, Sampled, Scatter, ThinSettings, Thinned, estimate, estimate_with, inspect, sample, sample_with,
    steer, thin, thin_with, wording,
};
pub use {
    gibbsquad_core as core, gibbsquad_emulator as emulator, gibbsquad_eval as eval, gibbsquad_io as io,
    gibbsquad_kernel as kernel, gibbsquad_model as model, gibbsquad_sampler as sampler, gibbsquad_study as study,
};
