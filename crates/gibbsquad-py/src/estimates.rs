//! Estimates as plain dictionaries, with the keys of `estimate --json`, so that Python can select from and pickle them.

use gibbsquad::eval::{Interval, Probability, Quantile, Sorted};
use gibbsquad::{Column, Driver, Drivers, EstimatorKind, EventProbability, Label, Output, plots};
use pyo3::prelude::*;

use crate::figure::Figure;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Estimates {
    level: f64,
    is_emulated: bool,
    pointwise: bool,
    outputs: Vec<OutputItems>,
    /// The event, its output and threshold, its estimate and its two ends.
    probabilities: Vec<(String, String, f64, f64, f64, f64)>,
    missing: Vec<usize>,
    advice: String,
    notes: Vec<String>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct OutputItems {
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

impl From<gibbsquad::Estimates> for Estimates {
    fn from(estimates: gibbsquad::Estimates) -> Self {
        let gibbsquad::Estimates { level, pointwise, estimator, outputs, probabilities, missing, advice, notes } =
            estimates;
        let items = |EventProbability { event, output, threshold, probability: p }| {
            (event, output, threshold, p.estimate, p.lower, p.upper)
        };
        let is_emulated = estimator == EstimatorKind::Emulator;
        Self {
            level,
            is_emulated,
            pointwise,
            probabilities: probabilities.into_iter().map(items).collect(),
            outputs: outputs.into_iter().map(OutputItems::from).collect(),
            missing,
            advice,
            notes,
        }
    }
}

impl From<Output> for OutputItems {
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

impl From<OutputItems> for Output {
    fn from(items: OutputItems) -> Self {
        let index = items.index.into_iter().map(|(text, position)| Label { text, position }).collect();
        let column = Column { index, ..Column::scalar(items.variable) };
        let quantile = |(p, estimate, lower, upper)| Quantile { p, estimate, lower, upper };
        let quantiles = items.quantiles.into_iter().map(quantile).collect();
        let OutputItems { estimate, lower, upper, node_se, draws_se, fit, noise, .. } = items;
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

#[pyfunction]
pub fn plot_estimates(estimates: Estimates) -> Figure {
    let Estimates { level, pointwise, is_emulated, outputs, probabilities, missing, advice, notes } = estimates;
    let estimator = if is_emulated { EstimatorKind::Emulator } else { EstimatorKind::Average };
    let outputs = outputs.into_iter().map(Output::from).collect();
    let event = |(event, output, threshold, estimate, lower, upper)| EventProbability {
        event,
        output,
        threshold,
        probability: Probability { estimate, lower, upper },
    };
    let probabilities = probabilities.into_iter().map(event).collect();
    Figure(plots::estimates(&gibbsquad::Estimates {
        level,
        pointwise,
        probabilities,
        estimator,
        outputs,
        missing,
        advice,
        notes,
    }))
}
