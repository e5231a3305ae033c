//! What to estimate, and how.

use std::str::FromStr;

use gibbsquad_eval::{Noise, Outcome, check_request};
use serde::Serialize;

use super::asked::Asked;
use super::{Event, OutputBounds};
use crate::{Error, NoData, Nodes, Result, Runs};

/// How the runs become estimates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EstimatorKind {
    /// A Gaussian process that is fitted to the runs, and averaged over all draws.
    Emulator,
    /// The paper's plain average over the nodes.
    Average,
}

impl FromStr for EstimatorKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "emulator" => Ok(Self::Emulator),
            "average" => Ok(Self::Average),
            _ => Err(Error::Input(format!("the estimator is emulator or average, not {name:?}"))),
        }
    }
}

/// What to estimate.
#[derive(Debug, Clone, PartialEq)]
pub struct EstimateSettings {
    /// The chance that all intervals hold at once. By default 0.95.
    pub level: f64,
    /// The probabilities of the quantiles to estimate, besides the means.
    pub quantiles: Vec<f64>,
    /// Corrects for failed runs, which are otherwise an error.
    pub allow_missing: bool,
    /// The numbers that stand for a missing result.
    pub no_data: NoData,
    /// By default the emulator, or the average for nodes that do not [hold their draws](Nodes::with_draws).
    pub estimator: Option<EstimatorKind>,
    /// Events whose chances to estimate. One about an array is one for each element.
    pub probabilities: Vec<Event>,
    /// Pairs of outputs or of arrays. The first less the second, run by run, is one more output: `first-second`.
    pub differences: Vec<(String, String)>,
    /// What some outputs are known never to leave.
    pub bounds: Vec<OutputBounds>,
    /// Says that the simulator is stochastic, and whether its noise counts in quantiles, chances and drivers. By default
    /// the runs show whether it is, and the noise counts.
    pub noise: Option<Noise>,
    /// Makes each interval hold at the level by itself, and not all at once.
    pub pointwise: bool,
    /// Also finds the share of each output's variance that each parameter explains.
    pub drivers: bool,
}

impl Default for EstimateSettings {
    fn default() -> Self {
        Self {
            level: 0.95,
            quantiles: Vec::new(),
            allow_missing: false,
            no_data: NoData::Undecided,
            estimator: None,
            probabilities: Vec::new(),
            differences: Vec::new(),
            bounds: Vec::new(),
            noise: None,
            pointwise: false,
            drivers: false,
        }
    }
}

impl EstimateSettings {
    /// Checks that these nodes could give such estimates, before any run is paid for.
    ///
    /// # Errors
    ///
    /// If a probability is out of range, there are fewer than three nodes, the emulator is asked for without draws,
    /// or the average for nodes that are not equally weighted.
    pub fn check(&self, nodes: &Nodes) -> Result<()> {
        if self.needs_emulator() {
            nodes.target()?;
        }
        if self.estimator == Some(EstimatorKind::Average) && !nodes.rows.steered.is_empty() {
            let steered = nodes.rows.steered.len();
            return Err(Error::Input(format!(
                "the plain average needs equally weighted nodes, but {steered} of these were sent to where the \
                 emulator was unsure; use the emulator"
            )));
        }
        self.check_for(nodes.points().len())
    }

    /// The part of [`check`](Self::check) that needs only the number of `nodes`.
    ///
    /// # Errors
    ///
    /// If a probability is out of range, there are fewer than three, or the average is asked for what it cannot give.
    pub fn check_for(&self, nodes: usize) -> Result<()> {
        if self.drivers {
            self.check_emulator("drivers")?;
        }
        if self.noise == Some(Noise::Exclude) {
            self.check_emulator("results without their noise")?;
        }
        Ok(check_request(nodes, self.level, &self.quantiles)?)
    }

    pub(super) fn needs_emulator(&self) -> bool {
        self.drivers || self.noise == Some(Noise::Exclude) || self.estimator == Some(EstimatorKind::Emulator)
    }

    /// Checks that these settings allow the emulator, which is what gives the `answers`.
    ///
    /// # Errors
    ///
    /// If they ask for the average.
    pub fn check_emulator(&self, answers: &str) -> Result<()> {
        if self.estimator == Some(EstimatorKind::Average) {
            return Err(Error::Input(format!("{answers} come from the emulator, not from the plain average")));
        }
        Ok(())
    }

    /// Checks that some runs have the outputs that are named here, within any bounds.
    ///
    /// # Errors
    ///
    /// If they lack one, or pass a bound.
    pub fn check_runs(&self, runs: &Runs) -> Result<()> {
        self.read(runs).map(drop)
    }

    /// What they ask of some runs, and each output with its bounds.
    pub(super) fn read(&self, runs: &Runs) -> Result<(Asked, Vec<Outcome>)> {
        let asked = Asked::new(runs, self)?;
        let mut outcomes = runs.outcomes();
        for bounds in &self.bounds {
            for output in asked.select(&bounds.output)? {
                let name = &asked.names[output];
                let of_difference =
                    || Error::Input(format!("{name:?} is a difference: give the bounds of its outputs"));
                bounds.apply(name, outcomes.get_mut(output).ok_or_else(of_difference)?)?;
            }
        }
        Ok((asked, outcomes))
    }
}
