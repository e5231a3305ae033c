//! A fitted classifier, and what it holds.

use gibbsquad_core::Points;
use gibbsquad_sampler::BackgroundReport;

use crate::Method;
use crate::features::Encoding;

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
pub(crate) fn logit_count(classes: usize) -> usize {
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
}
