//! The coefficients, in the features' own units.

use gibbsquad_core::Points;
use gibbsquad_eval::{Sorted, check_level};
use gibbsquad_quadrature::Result;

use crate::Classifier;

/// One coefficient's posterior mean and central credible interval.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// Whose logit it is in. With two classes that is the second's, against the first.
    pub class: String,
    /// Such as `mass`, `mass: missing`, `island: Dream` or `intercept`.
    pub term: String,
    /// The mean over the nodes.
    pub mean: f64,
    /// The interval's lower end.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

impl Classifier {
    /// Whether a feature had missing values in training, which then have a term after its others.
    pub fn has_gaps(&self, feature: usize) -> bool {
        self.encoding.features[feature].has_gaps
    }

    /// Class after class, each ending in its intercept. Each interval holds the share `level` of the posterior.
    ///
    /// # Errors
    ///
    /// If the level is out of range.
    pub fn coefficients(&self, level: f64) -> Result<Vec<Coefficient>> {
        check_level(level)?;
        let terms = [self.encoding.names(&self.features), vec!["intercept".into()]].concat();
        let in_own_units = |points: &Points| {
            points.map(|all| all.chunks(terms.len()).flat_map(|own| self.encoding.in_own_units(own)).collect())
        };
        let nodes = in_own_units(&self.nodes);
        let check = in_own_units(&self.check);
        let classes = &self.classes[usize::from(self.classes.len() == 2)..];
        let coefficient = |k: usize| {
            let draws = Sorted::new(&check.column(k));
            Coefficient {
                class: classes[k / terms.len()].clone(),
                term: terms[k % terms.len()].clone(),
                mean: nodes.average(|node| node[k]),
                lower: draws.at(0.5 - 0.5 * level),
                upper: draws.at(0.5 + 0.5 * level),
            }
        };
        Ok((0..nodes.dim()).map(coefficient).collect())
    }
}
