//! What to estimate, and how.

use std::str::FromStr;

use gibbsquad_eval::{Noise, Outcome, check_request};
use serde::Serialize;

use super::asked::Asked;
use super::requests::sets_of_parameters;
use super::usable::Usable;
use super::{Definition, Event, Group, Objective, OutputBounds};
use crate::language::Scope;
use crate::{Constant, Error, Expression, NoData, NodeRows, Nodes, Result, Runs};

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
    /// Outputs or arrays that are undefined, and have not failed, in the finished runs that lack them. They get the
    /// chance of being defined, and answers for where they are. Unless missing runs are allowed, that is the default.
    pub undefined: Vec<String>,
    /// Names that the expressions can use.
    pub constants: Vec<Constant>,
    /// Further outputs. Each can use those before it.
    pub definitions: Vec<Definition>,
    /// A condition under which everything is answered.
    pub given: Option<Expression>,
    /// Options among which to choose.
    pub best: Option<Objective>,
    /// Parameters for which the value of knowing them together is wanted.
    pub groups: Vec<Group>,
    /// Pairs to draw against each other: the first across, and the second up.
    pub scatters: Vec<[Expression; 2]>,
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
            undefined: Vec::new(),
            constants: Vec::new(),
            definitions: Vec::new(),
            given: None,
            best: None,
            groups: Vec::new(),
            scatters: Vec::new(),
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
        sets_of_parameters(&self.groups, nodes.rows())?;
        let mut scope = Scope::new(nodes.rows(), Vec::new(), self.noise);
        self.constants.iter().try_for_each(|constant| scope.set(constant))?;
        self.check_for(nodes.points().len())
    }

    /// The part of [`check`](Self::check) that needs only the number of `nodes`.
    ///
    /// # Errors
    ///
    /// If a probability is out of range, there are fewer than three, or the average is asked for what it cannot give.
    pub fn check_for(&self, nodes: usize) -> Result<()> {
        if let Some(answers) = self.emulated_answers() {
            self.check_emulator(answers)?;
        }
        if self.best.is_none() && !self.groups.is_empty() {
            return Err(Error::Input("a group's value of information needs options to choose the best of".into()));
        }
        Ok(check_request(nodes, self.level, &self.quantiles)?)
    }

    /// Something that is asked for, and that only the emulator gives.
    fn emulated_answers(&self) -> Option<&'static str> {
        let all = [
            (self.drivers, "drivers"),
            (self.noise == Some(Noise::Exclude), "results without their noise"),
            (self.given.is_some() || !self.undefined.is_empty(), "answers under a condition"),
            (self.best.is_some(), "decisions"),
            (!self.scatters.is_empty(), "joint samples"),
        ];
        all.into_iter().find_map(|(is_asked, answers)| is_asked.then_some(answers))
    }

    pub(super) fn needs_emulator(&self) -> bool {
        self.emulated_answers().is_some() || self.estimator == Some(EstimatorKind::Emulator)
    }

    /// What choosing another round needs of the `runs` so far, whatever their gaps.
    ///
    /// # Errors
    ///
    /// If those lack an output that is said to be undefined.
    pub fn for_steering(&self, runs: &Runs) -> Result<Self> {
        let are_undefined = runs.are_undefined(self)?;
        let is_emulated = self.estimator != Some(EstimatorKind::Average);
        let undefined = runs.names.iter().zip(are_undefined).filter(|&(_, is_undefined)| is_undefined && is_emulated);
        Ok(Self {
            undefined: undefined.map(|(name, _)| name.clone()).collect(),
            allow_missing: true,
            drivers: false,
            no_data: NoData::Codes(Vec::new()),
            ..self.clone()
        })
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

    /// Checks that some runs at these `rows` have the outputs that are named here, within any bounds.
    ///
    /// # Errors
    ///
    /// If they lack one, or pass a bound.
    pub fn check_runs(&self, runs: &Runs, rows: &NodeRows) -> Result<()> {
        let lenient = self.for_steering(runs)?;
        Asked::new(runs, &mut Usable::of(runs, &lenient, rows)?, rows, &lenient).map(drop)
    }

    /// Each output of some runs, with its bounds.
    pub(super) fn outcomes_of(&self, runs: &Runs) -> Result<Vec<Outcome>> {
        let mut outcomes = runs.outcomes();
        for bounds in &self.bounds {
            let name = &bounds.output;
            let variable = name.split('[').next().unwrap_or(name);
            let is_difference = self.differences.iter().any(|(first, second)| variable == format!("{first}-{second}"));
            if is_difference || self.definitions.iter().any(|definition| definition.name == variable) {
                let kind = if is_difference { "a difference" } else { "a definition" };
                return Err(Error::Input(format!("{name:?} is {kind}: give the bounds of its outputs")));
            }
            for output in runs.select(name)? {
                bounds.apply(&runs.names[output], &mut outcomes[output])?;
            }
        }
        Ok(outcomes)
    }
}
