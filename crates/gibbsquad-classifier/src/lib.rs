//! The Bayes classifier: logistic or softmax regression, averaged over its posterior.
//!
//! [`fit`] makes a [`Classifier`] of [`TrainingData`], and [`Classifier::predict`] gives probabilities with intervals.

mod classifier;
mod coefficients;
mod columns;
mod data;
mod features;
mod fit;
mod inputs;
mod labels;
mod method;
pub mod paper;
mod predict;
mod predictions;
mod probabilities;
mod saved;
mod scaling;
mod score;
mod tuning;

pub use classifier::Classifier;
pub use coefficients::Coefficient;
pub use columns::{FeatureColumn, FeatureRows};
pub use data::{TableRoles, TrainingData};
pub use fit::{FitSettings, fit, fit_with};
pub use gibbsquad_core::{Monitor, Points, Silent};
pub use gibbsquad_quadrature::{Error, Result};
pub use method::Method;
pub use predictions::Predictions;
pub use score::Score;
