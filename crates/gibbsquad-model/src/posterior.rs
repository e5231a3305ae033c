//! A classifier's prior and posterior.

use gibbsquad_core::Error;
use gibbsquad_core::linalg::{add_scaled, dot};

use crate::{LogDensity, Support};

/// A log-concave likelihood of class labels.
pub trait Likelihood: Sync {
    /// The number of parameters.
    fn dim(&self) -> usize;

    /// The number of classes.
    fn classes(&self) -> usize;

    /// The log likelihood of the training data. Overwrites `gradient`, if there is one.
    fn log_likelihood(&self, parameters: &[f64], gradient: Option<&mut [f64]>) -> f64;
}

/// N(0, σ²I) cut to the ball B(0, R).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TruncatedGaussian {
    sd: f64,
    radius: f64,
}

impl TruncatedGaussian {
    /// An infinite `radius` cuts nothing.
    ///
    /// # Errors
    ///
    /// Unless `sd` is between 10⁻¹⁰⁰ and 10¹⁰⁰ and `radius` is above 10⁻¹⁰⁰.
    pub fn new(sd: f64, radius: f64) -> Result<Self, Error> {
        if !(1e-100..=1e100).contains(&sd) {
            return Err(Error::Settings(format!("the prior's sd must be positive (1e-100 to 1e100), not {sd}")));
        }
        if radius.is_nan() || radius < 1e-100 {
            return Err(Error::Settings(format!("the radius must be positive (at least 1e-100), not {radius}")));
        }
        Ok(Self { sd, radius })
    }

    /// σ.
    pub fn sd(&self) -> f64 {
        self.sd
    }

    /// R.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    fn log_density(&self, point: &[f64]) -> f64 {
        let squared_norm = dot(point, point);
        if squared_norm <= self.radius * self.radius {
            -0.5 * squared_norm / (self.sd * self.sd)
        } else {
            f64::NEG_INFINITY
        }
    }
}

/// Likelihood times prior.
#[derive(Debug, Clone)]
pub struct Posterior<L> {
    /// The training data's likelihood.
    pub likelihood: L,
    /// The prior on all parameters, intercepts included.
    pub prior: TruncatedGaussian,
}

impl<L: Likelihood> LogDensity for Posterior<L> {
    fn dim(&self) -> usize {
        self.likelihood.dim()
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let log_likelihood = self.likelihood.log_likelihood(point, Some(gradient));
        let precision = 1.0 / (self.prior.sd * self.prior.sd);
        add_scaled(gradient, -precision, point);
        log_likelihood + self.prior.log_density(point)
    }

    fn log_density(&self, point: &[f64]) -> f64 {
        self.likelihood.log_likelihood(point, None) + self.prior.log_density(point)
    }

    fn is_positive(&self, point: &[f64]) -> bool {
        self.prior.log_density(point).is_finite()
    }

    fn support(&self) -> Support {
        if self.prior.radius.is_finite() { Support::Ball(self.prior.radius) } else { Support::Everywhere }
    }

    fn is_log_concave(&self) -> bool {
        true
    }
}
