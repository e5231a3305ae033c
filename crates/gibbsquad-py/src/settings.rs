//! The Python package's settings as the library's.

use gibbsquad::study::StudySettings;
use gibbsquad::{EstimateSettings, OutputBounds};
use pyo3::prelude::*;

use crate::error::exception;

/// The fields of the Python `Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    level: f64,
    quantiles: Vec<f64>,
    allow_missing: bool,
    estimator: Option<String>,
    probabilities: Vec<String>,
    differences: Vec<(String, String)>,
    pointwise: bool,
    missing: Option<String>,
    bounds: Vec<(String, f64, f64)>,
    noise: Option<String>,
}

impl Settings {
    pub fn parse(self) -> PyResult<EstimateSettings> {
        self.try_parse().map_err(exception)
    }

    fn try_parse(self) -> gibbsquad::Result<EstimateSettings> {
        let bounds = self.bounds.iter().map(|(output, lower, upper)| OutputBounds::new(output, *lower, *upper));
        Ok(EstimateSettings {
            level: self.level,
            quantiles: self.quantiles,
            allow_missing: self.allow_missing,
            no_data: self.missing.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            estimator: self.estimator.as_deref().map(str::parse).transpose()?,
            probabilities: self.probabilities.iter().map(|event| event.parse()).collect::<Result<_, _>>()?,
            differences: self.differences,
            bounds: bounds.collect::<Result<_, _>>()?,
            noise: self.noise.as_deref().map(str::parse).transpose()?,
            pointwise: self.pointwise,
            drivers: false,
        })
    }
}

/// The settings of `run` beyond those of the estimates: its budget, rounds, tolerance and seed.
#[derive(FromPyObject)]
pub struct Rounds(usize, Option<usize>, Option<f64>, u64);

impl Rounds {
    pub fn with(self, estimate: Settings) -> PyResult<StudySettings> {
        let Self(budget, rounds, tolerance, seed) = self;
        Ok(StudySettings { budget, rounds, tolerance, seed, estimate: estimate.parse()? })
    }
}
