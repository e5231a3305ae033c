//! The two-class likelihood.

use crate::design::{Design, LogProduct, logit};
use crate::{Likelihood, ModelError};

/// 1/(1 + e⁻ᶻ), without overflow.
pub fn sigmoid(logit: f64) -> f64 {
    let small = libm::exp(-logit.abs());
    (if logit >= 0.0 { 1.0 } else { small }) / (1.0 + small)
}

/// p(y = 1 | x, θ) = sigmoid(θ·[x, 1]).
#[derive(Debug, Clone)]
pub struct Logistic {
    design: Design,
    /// +1 for class 1 and −1 for class 0.
    signs: Vec<f64>,
}

impl Logistic {
    /// `features` is row-major, with one row for each label and no intercept column.
    ///
    /// # Errors
    ///
    /// If there are no rows, the lengths don't match, or a feature is not finite.
    pub fn new(features: &[f64], labels: &[bool]) -> Result<Self, ModelError> {
        let signs = labels.iter().map(|&label| if label { 1.0 } else { -1.0 }).collect();
        Ok(Self { design: Design::new(features, labels.len())?, signs })
    }

    /// p(y = 1 | x, θ) for one row of features.
    pub fn probability(coefficients: &[f64], features: &[f64]) -> f64 {
        sigmoid(logit(coefficients, features))
    }
}

impl Likelihood for Logistic {
    fn dim(&self) -> usize {
        self.design.width()
    }

    fn classes(&self) -> usize {
        2
    }

    fn log_likelihood(&self, coefficients: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let mut logits = vec![0.0; self.signs.len()];
        self.design.add_logits(coefficients, &mut logits);
        // log sigmoid(m) = min(m, 0) − log(1 + e^−|m|), which cannot overflow.
        let (mut linear, mut normaliser) = (0.0, LogProduct::new());
        for (slot, sign) in logits.iter_mut().zip(&self.signs) {
            let margin = *slot * sign;
            let small = libm::exp(-margin.abs());
            linear += margin.min(0.0);
            normaliser.include(1.0 + small);
            *slot = sign * (if margin >= 0.0 { small } else { 1.0 }) / (1.0 + small);
        }
        if let Some(gradient) = gradient {
            self.design.pull_back(&logits, gradient);
        }
        linear - normaliser.total()
    }
}
