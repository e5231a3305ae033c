//! Estimates as pickles hold them: plain dicts, lists and tuples, which no change to the types in memory can alter.
//!
//! To change the form, raise the version in `_pickles.py`, and migrate this one there.

use gibbsquad::eval::{Interval, Probability, Quantile, Sorted};
use gibbsquad::{
    Alternative, Cloud, Column, Decision, Driver, Drivers, Estimate, Estimates, EstimatorKind, EventProbability,
    Information, Label, Output, Scatter,
};
use pyo3::prelude::*;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Record {
    level: f64,
    is_emulated: bool,
    pointwise: bool,
    outputs: Vec<OutputRecord>,
    probabilities: Vec<EventRecord>,
    decisions: Vec<DecisionRecord>,
    scatters: Vec<([String; 2], Vec<CloudRecord>)>,
    missing: Vec<usize>,
    advice: String,
    notes: Vec<String>,
}

/// The event, its output and threshold, its estimate and its two ends, and any conditions.
type EventRecord = (String, String, f64, f64, f64, f64, Option<String>);

/// A label, and the points across and up.
type CloudRecord = (String, Vec<f64>, Vec<f64>);

/// An estimate and its two ends.
type Ends = [f64; 3];

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct DecisionRecord {
    at: Vec<(String, String)>,
    objective: String,
    is_loss: bool,
    given: Option<String>,
    best: String,
    is_decided: bool,
    /// The label, the mean, the gap and the chance.
    options: Vec<(String, Ends, Ends, Ends)>,
    evpi: Ends,
    evppi: Vec<(String, Ends)>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct OutputRecord {
    name: String,
    variable: String,
    /// For each axis, a label and its position.
    index: Vec<(String, usize)>,
    estimate: f64,
    lower: f64,
    upper: f64,
    node_se: f64,
    draws_se: f64,
    fit: Option<f64>,
    noise: Option<f64>,
    /// The probability, the estimate and its two ends.
    quantiles: Vec<(f64, f64, Option<f64>, Option<f64>)>,
    axis_names: Vec<Option<String>>,
    given: Option<String>,
    outline: Vec<f64>,
    /// By column, by variable, and whether they are reliable.
    drivers: Option<(Shares, Shares, bool)>,
}

type Shares = Vec<(String, f64)>;

impl From<Estimates> for Record {
    fn from(estimates: Estimates) -> Self {
        let Estimates {
            level,
            pointwise,
            estimator,
            outputs,
            probabilities,
            decisions,
            scatters,
            missing,
            advice,
            notes,
        } = estimates;
        let items = |EventProbability { event, output, threshold, given, probability: p, .. }| {
            (event, output, threshold, p.estimate, p.lower, p.upper, given)
        };
        let clouds = |all: Vec<Cloud>| all.into_iter().map(|Cloud { label, x, y }| (label, x, y)).collect();
        let is_emulated = estimator == EstimatorKind::Emulator;
        Self {
            level,
            is_emulated,
            pointwise,
            probabilities: probabilities.into_iter().map(items).collect(),
            outputs: outputs.into_iter().map(OutputRecord::from).collect(),
            decisions: decisions.into_iter().map(DecisionRecord::from).collect(),
            scatters: scatters.into_iter().map(|scatter| (scatter.names, clouds(scatter.clouds))).collect(),
            missing,
            advice,
            notes,
        }
    }
}

impl From<Record> for Estimates {
    fn from(record: Record) -> Self {
        let Record {
            level,
            pointwise,
            is_emulated,
            outputs,
            probabilities,
            decisions,
            scatters,
            missing,
            advice,
            notes,
        } = record;
        let estimator = if is_emulated { EstimatorKind::Emulator } else { EstimatorKind::Average };
        let outputs = outputs.into_iter().map(Output::from).collect();
        let event = |(event, output, threshold, estimate, lower, upper, given)| EventProbability {
            event,
            output,
            threshold,
            given,
            imprecision: None,
            probability: Probability { estimate, lower, upper },
        };
        let probabilities = probabilities.into_iter().map(event).collect();
        let decisions = decisions.into_iter().map(Decision::from).collect();
        let clouds = |all: Vec<CloudRecord>| all.into_iter().map(|(label, x, y)| Cloud { label, x, y }).collect();
        let scatters = scatters.into_iter().map(|(names, all)| Scatter { names, clouds: clouds(all) }).collect();
        Self { level, pointwise, estimator, outputs, probabilities, decisions, scatters, missing, advice, notes }
    }
}

impl From<Output> for OutputRecord {
    fn from(Output { name, column, axis_names, given, interval, drivers }: Output) -> Self {
        let Interval { estimate, lower, upper, node_se, draws_se, fit, noise, quantiles, outline, .. } = interval;
        let shares = |all: Vec<Driver>| all.into_iter().map(|Driver { name, share }| (name, share)).collect();
        let quantiles = quantiles.iter().map(|q| (q.p, q.estimate, q.lower, q.upper)).collect();
        let index = column.index.into_iter().map(|label| (label.text, label.position)).collect();
        Self {
            name,
            variable: column.variable,
            index,
            estimate,
            lower,
            upper,
            node_se,
            draws_se,
            fit,
            noise,
            quantiles,
            axis_names,
            given,
            outline: outline.values().to_vec(),
            drivers: drivers.map(|it| (shares(it.columns), shares(it.variables), it.are_reliable)),
        }
    }
}

impl From<OutputRecord> for Output {
    fn from(items: OutputRecord) -> Self {
        let index = items.index.into_iter().map(|(text, position)| Label { text, position }).collect();
        let column = Column { index, ..Column::scalar(items.variable) };
        let quantile = |(p, estimate, lower, upper)| Quantile { p, estimate, lower, upper };
        let quantiles = items.quantiles.into_iter().map(quantile).collect();
        let OutputRecord { estimate, lower, upper, node_se, draws_se, fit, noise, .. } = items;
        let interval = Interval {
            estimate,
            lower,
            upper,
            node_se,
            draws_se,
            fit,
            noise,
            quantiles,
            outline: Sorted::new(&items.outline),
            ..Interval::default()
        };
        let named = |all: Shares| all.into_iter().map(|(name, share)| Driver { name, share }).collect();
        let drivers = items.drivers.map(|(columns, variables, are_reliable)| Drivers {
            columns: named(columns),
            variables: named(variables),
            are_reliable,
        });
        Self { name: items.name, column, axis_names: items.axis_names, given: items.given, interval, drivers }
    }
}

impl From<Decision> for DecisionRecord {
    fn from(Decision { at, objective, is_loss, given, best, is_decided, options, evpi, evppi, .. }: Decision) -> Self {
        let ends = |Estimate { estimate, lower, upper }: Estimate| [estimate, lower, upper];
        let option = |Alternative { label, mean, gap, chance }| (label, ends(mean), ends(gap), ends(chance.into()));
        let options = options.into_iter().map(option).collect();
        let evppi = evppi.into_iter().map(|Information { name, value }| (name, ends(value))).collect();
        Self { at, objective, is_loss, given, best, is_decided, options, evpi: ends(evpi), evppi }
    }
}

impl From<DecisionRecord> for Decision {
    fn from(
        DecisionRecord { at, objective, is_loss, given, best, is_decided, options, evpi, evppi }: DecisionRecord,
    ) -> Self {
        let of = |[estimate, lower, upper]: Ends| Estimate { estimate, lower, upper };
        let option = |(label, mean, gap, [estimate, lower, upper]): (String, Ends, Ends, Ends)| Alternative {
            label,
            mean: of(mean),
            gap: of(gap),
            chance: Probability { estimate, lower, upper },
        };
        let options = options.into_iter().map(option).collect();
        let evppi = evppi.into_iter().map(|(name, value)| Information { name, value: of(value) }).collect();
        Self { at, objective, is_loss, given, best, is_decided, options, evpi: of(evpi), evppi, imprecision: None }
    }
}
