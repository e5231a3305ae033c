//! Estimates with simultaneous intervals, and what would narrow them.

mod advice;
mod events;
mod gaps;
mod table;
mod usable;

use std::collections::BTreeMap;
use std::str::FromStr;

use gibbsquad_core::{Column, Points, Remedy};
use gibbsquad_eval::{
    AverageTuning, Emulated, EmulatorTuning, Interval, NodeAverage, Outcome, check_request, intervals,
    pointwise_intervals,
};
use serde::Serialize;

use self::advice::{Effort, advise};
use self::events::Events;
pub use self::events::{Event, EventProbability};
pub(crate) use self::usable::Usable;
use crate::error::listed;
use crate::{Error, MAX_NODES, Monitor, Nodes, Result, Runs, Silent};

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
    /// By default the emulator, or the average for nodes that do not [hold their draws](Nodes::with_draws).
    pub estimator: Option<EstimatorKind>,
    /// Events whose chances to estimate. One about an array is one for each element.
    pub probabilities: Vec<Event>,
    /// Pairs of outputs or of arrays. The first less the second, run by run, is one more output: `first-second`.
    pub differences: Vec<(String, String)>,
    /// Makes each interval hold at the level by itself, and not all at once.
    pub pointwise: bool,
}

impl Default for EstimateSettings {
    fn default() -> Self {
        Self {
            level: 0.95,
            quantiles: Vec::new(),
            allow_missing: false,
            estimator: None,
            probabilities: Vec::new(),
            differences: Vec::new(),
            pointwise: false,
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
        if self.estimator == Some(EstimatorKind::Emulator) && nodes.population.is_none() {
            return Err(Error::Undecided(
                "the emulator needs the draws, which this record lacks".into(),
                Remedy::Draws,
            ));
        }
        if self.estimator == Some(EstimatorKind::Average) && !nodes.rows.steered.is_empty() {
            let steered = nodes.rows.steered.len();
            return Err(Error::Input(format!(
                "the plain average needs equally weighted nodes, but {steered} of these were sent to where the \
                 emulator was unsure; use the emulator"
            )));
        }
        Ok(check_request(nodes.points().len(), self.level, &self.quantiles)?)
    }

    /// Checks that some runs have the outputs that are named here.
    pub(crate) fn check_names(&self, runs: &Runs) -> Result<()> {
        Events::find(&self.probabilities, &*runs.with_differences(&self.differences)?).map(drop)
    }
}

/// What [`estimate`] returns.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Estimates {
    /// The level of the intervals.
    pub level: f64,
    /// Whether each holds at that level by itself, and not all at once.
    pub pointwise: bool,
    /// The estimator that was used.
    pub estimator: EstimatorKind,
    /// The outputs, in the order given.
    pub outputs: Vec<Output>,
    /// The chances of the events that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<EventProbability>,
    /// The numbers, from 1, of the nodes whose run failed or is missing.
    pub missing: Vec<usize>,
    /// Whether more runs or longer chains would help, and what the runs can have missed.
    pub advice: String,
    /// What else the user should know.
    pub notes: Vec<String>,
}

/// One output.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Output {
    /// Its name.
    pub name: String,
    /// What that name stands for.
    #[serde(skip)]
    pub column: Column,
    /// Its mean and quantiles.
    #[serde(flatten)]
    pub interval: Interval,
}

/// Each output's mean under the distribution behind the nodes, with intervals that hold for all outputs at once.
///
/// The intervals cover the error of the nodes and of the draws. Their coverage is measured, not proved.
///
/// # Errors
///
/// If the settings are out of range, there is not one value for each node, runs are missing and that is not allowed,
/// or fewer than three are left.
pub fn estimate(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Result<Estimates> {
    estimate_with(nodes, runs, settings, &Silent)
}

/// As [`estimate`], reporting to a `monitor`.
///
/// # Errors
///
/// As [`estimate`], and if `monitor` cancels.
pub fn estimate_with(
    nodes: &Nodes,
    runs: &Runs,
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
) -> Result<Estimates> {
    let count = nodes.points().len();
    settings.check(nodes)?;
    runs.check(count, settings.allow_missing)?;
    let given = runs.names.len();
    let runs = &*runs.with_differences(&settings.differences)?;
    let events = Events::find(&settings.probabilities, runs)?;
    let mut usable = Usable::of(runs, nodes.rows(), settings.allow_missing)?;
    for (outcome, &output) in usable.outcomes.iter_mut().zip(&usable.outputs) {
        outcome.may_change_sign = output >= given;
        outcome.thresholds = &events.thresholds[output];
    }
    let (estimator, intervals) = intervals_of(nodes, &usable.outcomes, settings, monitor)?;
    let probabilities = events.probabilities(runs, &usable.outputs, &intervals);
    let columns = runs.all_columns();
    let output = |(&k, interval): (&usize, Interval)| Output {
        name: runs.names[k].clone(),
        column: columns[k].clone(),
        interval,
    };
    let outputs: Vec<Output> = usable.outputs.iter().zip(intervals).map(output).collect();

    let mut notes = [&runs.notes[..], &nodes.warnings].concat();
    if settings.estimator.is_none() && nodes.population.is_none() {
        notes.push(
            "this record holds no draws, so these are plain averages; with its draws, the emulator does better".into(),
        );
    }
    let Usable { outcomes, missing, .. } = usable;
    notes.extend(usable.notes);
    notes.extend(unbounded_notes(&outputs));
    let design = outcomes.iter().map(Outcome::design_size).max().unwrap_or(count);
    let effort = Effort {
        design,
        gaps: missing.iter().filter(|&&number| number <= design).count(),
        fewest: outcomes.iter().map(|outcome| outcome.present().len()).min().unwrap_or(count),
        most: nodes.summary.subset_of.unwrap_or(MAX_NODES).min(MAX_NODES),
    };
    let EstimateSettings { level, pointwise, .. } = *settings;
    Ok(Estimates {
        level,
        pointwise,
        estimator,
        advice: advise(&outputs, &effort),
        outputs,
        probabilities,
        missing,
        notes,
    })
}

fn intervals_of(
    nodes: &Nodes,
    outcomes: &[Outcome<'_>],
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
) -> Result<(EstimatorKind, Vec<Interval>)> {
    let EstimateSettings { level, quantiles, estimator, .. } = settings;
    let intervals = if settings.pointwise { pointwise_intervals } else { intervals };
    let can_learn = || outcomes.iter().all(|outcome| has_three_points(nodes.points(), outcome));
    let is_emulated = estimator.map_or_else(can_learn, |kind| kind == EstimatorKind::Emulator);
    let Some(quadrature) = nodes.quadrature().filter(|_| is_emulated) else {
        let average = NodeAverage::new(&nodes.summary, outcomes, &AverageTuning::default(), monitor)?;
        return Ok((EstimatorKind::Average, intervals(&average, *level, quantiles, monitor)?));
    };
    let emulated = Emulated::new(&quadrature, outcomes, &EmulatorTuning::default(), monitor)?;
    Ok((EstimatorKind::Emulator, intervals(&emulated, *level, quantiles, monitor)?))
}

/// Under very heavy weights all nodes can be copies of one or two draws, from which nothing can be learnt.
pub(crate) fn has_three_points(nodes: &Points, outcome: &Outcome<'_>) -> bool {
    let mut seen = Vec::new();
    outcome.present().into_iter().map(|node| nodes.row(node)).any(|point| {
        if !seen.contains(&point) {
            seen.push(point);
        }
        seen.len() == 3
    })
}

fn unbounded_notes(outputs: &[Output]) -> Vec<String> {
    let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Output { name, interval, .. } in outputs {
        if let Some(reason) = interval.unbounded {
            names.entry(reason).or_default().push(name.escape_debug());
        }
    }
    names
        .iter()
        .map(|(reason, names)| format!("{}: the runs cannot bound the mean, as {reason}", listed(names)))
        .collect()
}
