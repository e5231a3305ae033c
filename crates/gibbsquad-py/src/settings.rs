//! The Python package's settings as the library's.

use gibbsquad::EstimateSettings;
use gibbsquad::study::StudySettings;
use pyo3::prelude::*;

use crate::error::exception;

/// The fields of the Python `Settings`.
#[derive(FromPyObject)]
pub struct Settings(f64, Vec<f64>, bool, Option<String>, Vec<String>, Vec<(String, String)>, bool, Option<String>);

impl Settings {
    pub fn parse(self) -> PyResult<EstimateSettings> {
        let Self(level, quantiles, allow_missing, estimator, events, differences, pointwise, missing) = self;
        let probabilities = events.iter().map(|event| event.parse().map_err(exception)).collect::<PyResult<_>>()?;
        let estimator = estimator.as_deref().map(str::parse).transpose().map_err(exception)?;
        Ok(EstimateSettings {
            level,
            quantiles,
            allow_missing,
            no_data: missing.as_deref().map(str::parse).transpose().map_err(exception)?.unwrap_or_default(),
            estimator,
            probabilities,
            differences,
            pointwise,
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
