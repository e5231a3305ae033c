//! Estimates as plain dictionaries, with the keys of `estimate --json`, so that Python can select from and pickle them.

use gibbsquad::eval::{Interval, Quantile};
use gibbsquad::{Column, EstimatorKind, EventProbability, Label, Output, plots};
use pyo3::prelude::*;

use crate::figure::Figure;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Estimates {
    level: f64,
    is_emulated: bool,
    pointwise: bool,
    outputs: Vec<OutputItems>,
    /// The event, its estimate and its two ends.
    probabilities: Vec<(String, f64, f64, f64)>,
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
}

impl From<gibbsquad::Estimates> for Estimates {
    fn from(estimates: gibbsquad::Estimates) -> Self {
        let gibbsquad::Estimates { level, pointwise, estimator, outputs, probabilities, missing, advice, notes } =
            estimates;
        let items = |EventProbability { event, probability: p }| (event, p.estimate, p.lower, p.upper);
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
    fn from(Output { name, column, interval }: Output) -> Self {
        let Interval { estimate, lower, upper, node_se, draws_se, fit, noise, quantiles, .. } = interval;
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
        }
    }
}

impl From<OutputItems> for Output {
    fn from(items: OutputItems) -> Self {
        let OutputItems { name, variable, index, estimate, lower, upper, node_se, draws_se, fit, noise, quantiles } =
            items;
        let index = index.into_iter().map(|(text, position)| Label { text, position }).collect();
        let column = Column { variable, index, is_whole: false };
        let quantile = |(p, estimate, lower, upper)| Quantile { p, estimate, lower, upper };
        let quantiles = quantiles.into_iter().map(quantile).collect();
        let interval =
            Interval { estimate, lower, upper, node_se, draws_se, fit, noise, quantiles, ..Interval::default() };
        Self { name, column, interval }
    }
}

#[pyfunction]
pub fn plot_estimates(estimates: Estimates) -> Figure {
    let Estimates { level, pointwise, is_emulated, outputs, missing, advice, notes, .. } = estimates;
    let estimator = if is_emulated { EstimatorKind::Emulator } else { EstimatorKind::Average };
    let outputs = outputs.into_iter().map(Output::from).collect();
    let probabilities = Vec::new();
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
