//! Estimates with simultaneous intervals, and what would narrow them.

mod advice;
mod analysis;
mod asked;
mod bounds;
mod caveats;
mod checks;
mod decision_advice;
mod decisions;
mod drivers;
mod events;
mod gaps;
mod levels;
mod predictions;
mod requests;
mod scatter;
mod settings;
mod table;
mod usable;

use gibbsquad_core::Column;
use gibbsquad_eval::Interval;
use serde::{Serialize, Serializer};

pub use self::analysis::Analysis;
pub(crate) use self::asked::select;
pub use self::bounds::OutputBounds;
pub use self::checks::Check;
pub use self::decisions::{Alternative, Decision, Estimate, Information};
pub use self::drivers::{Driver, Drivers};
pub use self::events::{Event, EventProbability};
pub use self::predictions::{DrawPredictions, DrawSamples, MAX_PREDICTIONS};
pub use self::requests::{Definition, Group, Objective};
pub use self::scatter::{Cloud, Scatter};
pub use self::settings::{EstimateSettings, EstimatorKind};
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
    /// The chances of the conditions that any answer is under, and of the events that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub probabilities: Vec<EventProbability>,
    /// The choice that was asked for. Along a sweep or another axis, there is one for each place.
    #[serde(flatten, serialize_with = "one_or_several")]
    pub decisions: Vec<Decision>,
    /// The pairs that were asked to be drawn against each other.
    #[serde(skip)]
    pub scatters: Vec<Scatter>,
    /// The numbers, from 1, of the nodes whose run failed or is missing.
    pub missing: Vec<usize>,
    /// Whether more runs or more draws would help, and what the runs can have missed.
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
    /// The conditions under which it is taken, if there are any, such as `peak>30` or `defined(day)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
    /// Its mean and quantiles. A function of means has no quantiles.
    #[serde(flatten)]
    pub interval: Interval,
    /// What its variance comes from, if that was asked for.
    #[serde(flatten)]
    pub drivers: Option<Drivers>,
}

impl Output {
    /// Its name with any conditions, such as `day | peak>30`.
    pub fn label(&self) -> String {
        self.given.as_ref().map_or_else(|| self.name.clone(), |given| format!("{} | {given}", self.name))
    }

    /// Whether it is a function of means, and so has no value in a run.
    pub fn is_of_means(&self) -> bool {
        self.interval.outline.values().is_empty() && self.interval.quantiles.is_empty()
    }
}

/// As `decision` if it has no place along an axis, and else as a list of `decisions`.
fn one_or_several<S: Serializer>(decisions: &[Decision], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    match decisions {
        [only] if only.at.is_empty() => serializer.collect_map([("decision", only)]),
        all => serializer.collect_map((!all.is_empty()).then_some(("decisions", all))),
    }
}

/// Each output's mean under the distribution behind the nodes, with intervals that hold for all outputs at once.
///
/// The intervals cover the error of the nodes and of the draws. Their coverage is measured, not proved. To ask more of
/// the same fit, keep an [`Analysis`].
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
    Analysis::new(nodes, runs, settings, monitor)?.estimates(monitor)
}
