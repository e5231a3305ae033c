//! The Python package's settings as the library's.

use gibbsquad::study::StudySettings;
use gibbsquad::{Constant, Definition, EstimateSettings, Event, Group, Objective, OutputBounds};
use pyo3::prelude::*;

use crate::error::exception;
use crate::function::Rule;

/// The fields of the Python `Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    level: f64,
    quantiles: Vec<f64>,
    allow_missing: bool,
    estimator: Option<String>,
    questions: Questions,
    differences: Vec<(String, String)>,
    pointwise: bool,
    missing: Option<String>,
    bounds: Vec<(String, f64, f64)>,
    noise: Option<String>,
}

/// The fields of the Python `Questions`.
#[derive(FromPyObject)]
struct Questions {
    probabilities: Vec<(Option<String>, Rule)>,
    definitions: Vec<(Option<String>, Rule)>,
    constants: Vec<(String, Vec<f64>)>,
    given: Option<Rule>,
    best: Option<Rule>,
    groups: Vec<(String, Vec<String>)>,
    undefined: Vec<String>,
    scatters: Vec<(Rule, Rule)>,
}

impl Questions {
    /// With the defaults for all else.
    fn parse(self) -> gibbsquad::Result<EstimateSettings> {
        let definition = |(name, rule): (Option<String>, Rule)| match (name, rule) {
            (None, Rule::Text(text)) => text.parse(),
            (name, rule) => Ok(Definition { name: name.unwrap_or_default(), expression: rule.into_expression()? }),
        };
        let event = |(name, rule): (Option<String>, Rule)| match name {
            Some(name) => Ok(Event::named(&name, rule.into_expression()?)),
            None => rule.parse(Event::from),
        };
        let constant = |(name, values): (String, Vec<f64>)| Constant::new(&name, values);
        let pair = |(across, up): (Rule, Rule)| Ok([across.into_expression()?, up.into_expression()?]);
        Ok(EstimateSettings {
            probabilities: self.probabilities.into_iter().map(event).collect::<Result<_, _>>()?,
            definitions: self.definitions.into_iter().map(definition).collect::<Result<_, _>>()?,
            constants: self.constants.into_iter().map(constant).collect::<Result<_, _>>()?,
            given: self.given.map(Rule::into_expression).transpose()?,
            best: self
                .best
                .map(|rule| rule.parse(|expression| Objective { expression, is_loss: false }))
                .transpose()?,
            groups: self.groups.into_iter().map(|(name, patterns)| Group { name, patterns }).collect(),
            undefined: self.undefined,
            scatters: self.scatters.into_iter().map(pair).collect::<gibbsquad::Result<_>>()?,
            ..EstimateSettings::default()
        })
    }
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
            differences: self.differences,
            bounds: bounds.collect::<Result<_, _>>()?,
            noise: self.noise.as_deref().map(str::parse).transpose()?,
            pointwise: self.pointwise,
            ..self.questions.parse()?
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
