//! The Bayes classifier: logistic or softmax regression, averaged over its posterior.

mod coefficients;
mod columns;
mod data;
pub(crate) mod features;
mod fit;
mod inputs;
mod labels;
mod predict;
mod predictions;
mod probabilities;
mod scaling;
mod score;
mod tuning;

use std::path::Path;

use gibbsquad_core::Points;
use gibbsquad_sampler::BackgroundReport;

pub use self::coefficients::Coefficient;
pub use self::columns::{FeatureColumn, FeatureRows};
pub use self::data::{TableRoles, TrainingData};
use self::features::Encoding;
pub use self::fit::{FitSettings, Method, fit, fit_with};
pub use self::predictions::Predictions;
pub use self::score::Score;
use crate::{Result, saved};

/// A fitted classifier.
///
/// A node holds one coefficient vector for two classes, and one for each class otherwise. Each ends in its intercept.
#[derive(Debug, Clone, PartialEq)]
pub struct Classifier {
    pub(crate) label: String,
    pub(crate) classes: Vec<String>,
    pub(crate) features: Vec<String>,
    pub(crate) encoding: Encoding,
    pub(crate) method: Method,
    pub(crate) prior_sd: f64,
    pub(crate) radius: Option<f64>,
    pub(crate) acceptance_rate: f64,
    pub(crate) background: BackgroundReport,
    pub(crate) nodes: Points,
    /// Many more posterior draws, in chain order, from which the intervals come.
    pub(crate) check: Points,
}

/// The coefficient vectors in a node. With two classes, one probability gives the other.
fn logit_count(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

impl Classifier {
    /// Whether the parts fit together, so that using them cannot panic.
    pub(crate) fn is_consistent(&self) -> bool {
        let classes = self.classes.len();
        let features = self.features.len();
        let dim = (self.encoding.terms() + 1) * logit_count(classes);
        let has_points = [&self.nodes, &self.check].iter().all(|points| points.dim() == dim && !points.is_empty());
        classes >= 2 && features > 0 && self.encoding.features.len() == features && has_points
    }

    /// The classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The features' names.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The categories of the feature at this position, or none if it is a number.
    pub fn categories(&self, feature: usize) -> &[String] {
        self.encoding.features.get(feature).map_or(&[], |feature| &feature.categories)
    }

    /// The nodes, which apply to the standardised numbers and to an indicator for each category.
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
