//! A kernel and an output's power as one vector, and its prior.

use std::ops::Range;

use crate::inputs::Feature;
use crate::kernel::Kernel;
use crate::{KernelPrior, Prior, ProcessTuning};

/// The places of the scalars. Each feature's relevance follows them, then its power, and then its weight in the
/// direction, if there is one yet.
pub(crate) const LINEAR: usize = 0;
pub(crate) const QUADRATIC: usize = 1;
pub(crate) const SMOOTH: usize = 2;
pub(crate) const SHARPNESS: usize = 3;
pub(crate) const NUGGET: usize = 4;
pub(crate) const OUTPUT_POWER: usize = 5;
pub(crate) const COMMON_POWER: usize = 6;
const SCALARS: usize = 7;

/// It keeps the covariance positive definite in double precision.
pub(crate) const LEAST_NUGGET: f64 = 1e-8;

/// An output's power lies from 0 to this. A negative one has no inverse for large latent values.
const HIGHEST_POWER: f64 = 1.8;

/// The search sees each parameter as a distance from its prior mean, in a unit that makes the posterior about equally
/// wide in all.
pub(crate) struct Parameters {
    features: usize,
    priors: Vec<(Prior, f64)>,
}

impl Parameters {
    pub fn new(features: &[Feature], kernel: &KernelPrior, tuning: &ProcessTuning) -> Self {
        let prior = |mean: f64, sd: f64| Prior { mean, sd };
        let mut priors = vec![
            (kernel.linear, 1.0),
            (kernel.quadratic, 1.0),
            (kernel.smooth, 1.0),
            (tuning.sharpness, 1.0),
            (kernel.nugget, 2.0),
            (tuning.output_power, 0.5),
            (prior(0.0, tuning.common_power_sd), 0.2),
        ];
        priors.extend(features.iter().map(|feature| (prior(feature.relevance, kernel.relevance_sd), 1.5)));
        priors.extend(features.iter().map(|feature| (prior(feature.power.unwrap_or(0.0), tuning.input_power_sd), 0.4)));
        priors.extend(features.iter().map(|_| (prior(0.0, tuning.direction_sd), 1.0)));
        Self { features: features.len(), priors }
    }

    pub fn relevances(&self) -> Range<usize> {
        SCALARS..SCALARS + self.features
    }

    pub fn powers(&self) -> Range<usize> {
        SCALARS + self.features..SCALARS + 2 * self.features
    }

    /// The prior's mode, with no direction.
    pub fn start(&self) -> Vec<f64> {
        vec![0.0; self.powers().end]
    }

    /// One parameter, and its slope in the search's coordinate. A logistic curve keeps the output's power in range.
    fn value(&self, point: &[f64], k: usize) -> (f64, f64) {
        let (Prior { mean, .. }, unit) = self.priors[k];
        if k != OUTPUT_POWER {
            return (mean + unit * point[k], unit);
        }
        let share = 1.0 / (1.0 + (HIGHEST_POWER / mean - 1.0) * (-unit * point[k]).exp());
        (HIGHEST_POWER * share, HIGHEST_POWER * share * (1.0 - share) * unit)
    }

    pub fn output_power(&self, point: &[f64]) -> f64 {
        self.value(point, OUTPUT_POWER).0
    }

    pub fn kernel(&self, point: &[f64]) -> Kernel {
        let value = |k: usize| self.value(point, k).0;
        let mut relevances: Vec<f64> = self.relevances().map(|k| value(k).exp()).collect();
        let total: f64 = relevances.iter().sum();
        for relevance in &mut relevances {
            *relevance /= total;
        }
        Kernel {
            linear: value(LINEAR).exp(),
            quadratic: value(QUADRATIC).exp(),
            smooth: (value(SMOOTH) - value(SHARPNESS)).exp(),
            sharpness: value(SHARPNESS).exp(),
            nugget: LEAST_NUGGET + value(NUGGET).exp(),
            relevances,
            powers: self.powers().map(|k| value(k) + value(COMMON_POWER)).collect(),
            direction: (self.powers().end..point.len()).map(value).collect(),
        }
    }

    /// Returns the log prior, and turns the likelihood's slopes in the parameters into the posterior's in the point.
    pub fn add_prior(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let mut log_prior = 0.0;
        for (k, slope) in gradient.iter_mut().enumerate() {
            let (Prior { mean, sd }, _) = self.priors[k];
            let (value, chain) = self.value(point, k);
            log_prior -= 0.5 * ((value - mean) / sd).powi(2);
            *slope = (*slope - (value - mean) / (sd * sd)) * chain;
        }
        log_prior
    }
}
