//! Estimates as pickles hold them: plain dicts, lists and tuples, which no change to the types in memory can alter.
//!
//! To change the form, raise the version in `_pickles.py`, and migrate this one there.

use gibbsquad::eval::{Interval, Probability, Quantile, Sorted};
use gibbsquad::{Column, Driver, Drivers, Estimates, EstimatorKind, EventProbability, Label, Output};
use pyo3::prelude::*;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Record {
    level: f64,
    is_emulated: bool,
    pointwise: bool,
    outputs: Vec<OutputRecord>,
    /// The event, its output and threshold, its estimate and its two ends.
    probabilities: Vec<(String, String, f64, f64, f64, f64)>,
    missing: Vec<usize>,
    advice: String,
    notes: Vec<String>,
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
    outline: Vec<f64>,
    /// By column, by variable, and whether they are reliable.
    drivers: Option<(Shares, Shares, bool)>,
}

type Shares = Vec<(String, f64)>;

impl From<Estimates> for Record {
    fn from(estimates: Estimates) -> Self {
        let Estimates { level, pointwise, estimator, outputs, probabilities, missing, advice, notes } = estimates;
        let items = |EventProbability { event, output, threshold, probability: p }| {
            (event, output, threshold, p.estimate, p.lower, p.upper)
        };
        let is_emulated = estimator == EstimatorKind::Emulator;
        Self {
            level,
            is_emulated,
            pointwise,
            probabilities: probabilities.into_iter().map(items).collect(),
            outputs: outputs.into_iter().map(OutputRecord::from).collect(),
            missing,
            advice,
            notes,
        }
    }
}

impl From<Record> for Estimates {
    fn from(record: Record) -> Self {
        let Record { level, pointwise, is_emulated, outputs, probabilities, missing, advice, notes } = record;
        let estimator = if is_emulated { EstimatorKind::Emulator } else { EstimatorKind::Average };
        let outputs = outputs.into_iter().map(Output::from).collect();
        let event = |(event, output, threshold, estimate, lower, upper)| EventProbability {
            event,
            output,
            threshold,
            probability: Probability { estimate, lower, upper },
        };
        let probabilities = probabilities.into_iter().map(event).collect();
        Self { level, pointwise, estimator, outputs, probabilities, missing, advice, notes }
    }
}

impl From<Output> for OutputRecord {
    fn from(Output { name, column, axis_names, interval, drivers }: Output) -> Self {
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
        Self { name: items.name, column, axis_names: items.axis_names, interval, drivers }
    }
}
