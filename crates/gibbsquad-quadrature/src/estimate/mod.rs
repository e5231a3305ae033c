//! Estimates with simultaneous intervals, and what would narrow them.

mod advice;
mod checks;
mod drivers;
mod events;
mod gaps;
mod levels;
mod predictions;
mod settings;
mod table;
mod usable;

use std::borrow::Cow;
use std::collections::BTreeMap;

use gibbsquad_core::{Column, Points};
use gibbsquad_eval::{
    AverageTuning, Emulated, EmulatorTuning, Interval, NodeAverage, Outcome, intervals, pointwise_intervals,
};
use serde::Serialize;

use self::advice::{Effort, advise};
pub use self::checks::{Check, checks, held_out};
pub use self::drivers::{Driver, Drivers};
use self::events::Events;
pub use self::events::{Event, EventProbability};
pub use self::predictions::{DrawPredictions, MAX_PREDICTIONS, predict_draws};
pub use self::settings::{EstimateSettings, EstimatorKind};
pub(crate) use self::usable::Usable;
use crate::wording::listed;
use crate::{Monitor, Nodes, Result, Runs, Silent};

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
    /// The names of its array's axes, if it has any.
    #[serde(skip)]
    pub axis_names: Vec<Option<String>>,
    /// Its mean and quantiles.
    #[serde(flatten)]
    pub interval: Interval,
    /// What its variance comes from, if that was asked for.
    #[serde(flatten)]
    pub drivers: Option<Drivers>,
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
    let given = runs.names.len();
    let runs = &*with_differences(nodes, runs, settings)?;
    let events = Events::find(&settings.probabilities, runs)?;
    let mut usable = Usable::of(runs, nodes.rows(), settings.allow_missing)?.with_differences_from(given);
    for (outcome, &output) in usable.outcomes.iter_mut().zip(&usable.outputs) {
        outcome.thresholds = &events.thresholds[output];
    }
    let Answers { estimator, intervals, drivers } = answer(nodes, &usable.outcomes, settings, monitor)?;
    let probabilities = events.probabilities(runs, &usable.outputs, &intervals);
    let columns = runs.all_columns();
    let mut drivers = drivers.into_iter();
    let output = |(&k, interval): (&usize, Interval)| Output {
        name: runs.names[k].clone(),
        column: columns[k].clone(),
        axis_names: runs.axis_names.get(&columns[k].variable).cloned().unwrap_or_default(),
        interval,
        drivers: drivers.next(),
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
    notes.extend(levels::unseen(nodes, runs));
    notes.extend(unbounded_notes(&outputs));
    notes.extend(drivers::caveat(&outputs));
    let effort = Effort::of(nodes, &outcomes);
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

/// The runs without no-data codes and with their differences, once they and the settings are seen to suit the nodes.
fn with_differences<'a>(nodes: &Nodes, runs: &'a Runs, settings: &EstimateSettings) -> Result<Cow<'a, Runs>> {
    settings.check(nodes)?;
    runs.check(nodes.points().len(), settings.allow_missing)?;
    match runs.without_codes(&settings.no_data)? {
        Cow::Borrowed(runs) => runs.with_differences(&settings.differences),
        Cow::Owned(runs) => Ok(Cow::Owned(runs.with_differences(&settings.differences)?.into_owned())),
    }
}

/// Gives `ask` the emulator that [`estimate`] learns, and the names of its outputs.
fn ask_emulator<T>(
    nodes: &Nodes,
    runs: &Runs,
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
    ask: impl FnOnce(&Emulated<'_>, Vec<String>) -> Result<T>,
) -> Result<T> {
    let all = with_differences(nodes, runs, settings)?;
    let usable = Usable::of(&all, nodes.rows(), settings.allow_missing)?.with_differences_from(runs.names.len());
    let emulated = Emulated::new(&nodes.require_quadrature()?, &usable.outcomes, &EmulatorTuning::default(), monitor)?;
    ask(&emulated, usable.outputs.iter().map(|&output| all.names[output].clone()).collect())
}

struct Answers {
    estimator: EstimatorKind,
    intervals: Vec<Interval>,
    /// Empty unless they were asked for.
    drivers: Vec<Drivers>,
}

fn answer(
    nodes: &Nodes,
    outcomes: &[Outcome<'_>],
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
) -> Result<Answers> {
    let EstimateSettings { level, quantiles, estimator, .. } = settings;
    let intervals = if settings.pointwise { pointwise_intervals } else { intervals };
    let can_learn = || settings.drivers || outcomes.iter().all(|outcome| has_three_points(nodes.points(), outcome));
    let is_emulated = estimator.map_or_else(can_learn, |kind| kind == EstimatorKind::Emulator);
    let Some(quadrature) = nodes.quadrature().filter(|_| is_emulated) else {
        let average = NodeAverage::new(&nodes.summary, outcomes, &AverageTuning::default(), monitor)?;
        let intervals = intervals(&average, *level, quantiles, monitor)?;
        return Ok(Answers { estimator: EstimatorKind::Average, intervals, drivers: Vec::new() });
    };
    let emulated = Emulated::new(&quadrature, outcomes, &EmulatorTuning::default(), monitor)?;
    let intervals = intervals(&emulated, *level, quantiles, monitor)?;
    let shares = if settings.drivers { emulated.drivers(&quadrature, monitor)? } else { Vec::new() };
    let drivers = Drivers::all_of(shares, &intervals, nodes.rows());
    Ok(Answers { estimator: EstimatorKind::Emulator, intervals, drivers })
}

/// Under very heavy weights all nodes can be copies of one or two draws, from which nothing can be learnt.
pub(crate) fn has_three_points(nodes: &Points, outcome: &Outcome<'_>) -> bool {
    let mut seen = Vec::new();
    for point in outcome.present().into_iter().map(|node| nodes.row(node)) {
        if !seen.contains(&point) {
            seen.push(point);
        }
        if seen.len() == 3 {
            return true;
        }
    }
    false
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
