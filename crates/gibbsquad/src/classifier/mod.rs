//! The Bayes classifier: logistic or softmax regression, averaged over its posterior.

mod data;
mod fit;
mod inputs;
mod labels;
mod predict;
mod scaling;
mod tuning;

use std::path::Path;

use gibbsquad_core::{Points, Standardiser};
use gibbsquad_model::{Logistic, Softmax};
use gibbsquad_sampler::BackgroundReport;

pub use self::data::TrainingData;
pub use self::fit::{FitSettings, Method, fit, fit_with};
pub use self::predict::{Predictions, Score};
use crate::{Result, saved};

/// A fitted classifier.
///
/// A node holds one coefficient vector for two classes, and one for each class otherwise. Each ends in its intercept.
#[derive(Debug, Clone, PartialEq)]
pub struct Classifier {
    pub(crate) label: String,
    pub(crate) classes: Vec<String>,
    pub(crate) features: Vec<String>,
    /// `None` where the features are used as they stand.
    pub(crate) scaling: Option<Vec<Standardiser>>,
    pub(crate) method: Method,
    pub(crate) prior_sd: f64,
    pub(crate) radius: Option<f64>,
    pub(crate) acceptance_rate: f64,
    pub(crate) background: BackgroundReport,
    pub(crate) nodes: Points,
    /// Many more posterior draws, in chain order, from which the intervals come.
    pub(crate) check: Points,
}

impl Classifier {
    /// Whether the parts fit together, so that using them cannot panic.
    pub(crate) fn is_consistent(&self) -> bool {
        let (classes, features) = (self.classes.len(), self.features.len());
        let dim = (features + 1) * if classes == 2 { 1 } else { classes };
        let has_scales = self.scaling.as_ref().is_none_or(|scaling| scaling.len() == features);
        classes >= 2 && features > 0 && has_scales && self.nodes.dim() == dim && self.check.dim() == dim
    }

    /// The classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The features' names.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The nodes, which apply to the standardised features.
    pub fn nodes(&self) -> &Points {
        &self.nodes
    }

    /// The acceptance rate of the chain that ended in the nodes.
    pub fn acceptance_rate(&self) -> f64 {
        self.acceptance_rate
    }

    /// The posterior sample behind the intervals, and behind the nodes of [`Method::Gibbs`].
    pub fn background(&self) -> &BackgroundReport {
        &self.background
    }

    /// The model file.
    pub fn to_json(&self) -> Vec<u8> {
        saved::write_classifier(self)
    }

    /// Reads a model file's contents.
    ///
    /// # Errors
    ///
    /// If they are damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        saved::read_classifier(json)
    }

    /// Reads a model file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, and as [`from_json`](Self::from_json).
    pub fn load(path: &Path) -> Result<Self> {
        saved::load(path, saved::read_classifier)
    }
}

/// A row of features as the coefficients expect it.
fn scaled(scaling: Option<&[Standardiser]>, row: &[f64]) -> Vec<f64> {
    let score = |(k, &value): (usize, &f64)| scaling.map_or(value, |scaling| scaling[k].score(value));
    // Far beyond where every probability is 0 or 1, and still short of overflow.
    row.iter().enumerate().map(score).map(|score| score.clamp(-1e150, 1e150)).collect()
}

/// Each class's probability under one set of coefficients.
fn class_probabilities(coefficients: &[f64], features: &[f64], probabilities: &mut [f64]) {
    if let [first, second] = probabilities {
        *second = Logistic::probability(coefficients, features);
        *first = 1.0 - *second;
    } else {
        Softmax::probabilities(coefficients, features, probabilities);
    }
}
