//! Estimates as plain dictionaries, with the keys of `estimate --json`, so that Python can select from and pickle them.

use gibbsquad::eval::{Interval, Quantile};
use gibbsquad::{Output, plots};
use pyo3::prelude::*;

use crate::figure::Figure;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Estimates {
    level: f64,
    outputs: Vec<OutputItems>,
    missing: Vec<usize>,
    advice: String,
    notes: Vec<String>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct OutputItems {
    name: String,
    estimate: f64,
    lower: f64,
    upper: f64,
    node_se: f64,
    draws_se: f64,
    /// The probability, the estimate and its two ends.
    quantiles: Vec<(f64, f64, Option<f64>, Option<f64>)>,
}

impl From<gibbsquad::Estimates> for Estimates {
    fn from(estimates: gibbsquad::Estimates) -> Self {
        let gibbsquad::Estimates { level, outputs, missing, advice, notes } = estimates;
        Self { level, outputs: outputs.into_iter().map(OutputItems::from).collect(), missing, advice, notes }
    }
}

impl From<Output> for OutputItems {
    fn from(Output { name, interval }: Output) -> Self {
        let Interval { estimate, lower, upper, node_se, draws_se, quantiles, .. } = interval;
        let quantiles = quantiles.iter().map(|q| (q.p, q.estimate, q.lower, q.upper)).collect();
        Self { name, estimate, lower, upper, node_se, draws_se, quantiles }
    }
}

impl From<OutputItems> for Output {
    fn from(OutputItems { name, estimate, lower, upper, node_se, draws_se, quantiles }: OutputItems) -> Self {
        let quantile = |(p, estimate, lower, upper)| Quantile { p, estimate, lower, upper };
        let quantiles = quantiles.into_iter().map(quantile).collect();
        Self { name, interval: Interval { estimate, lower, upper, node_se, draws_se, is_flat: false, quantiles } }
    }
}

#[pyfunction]
pub fn plot_estimates(estimates: Estimates) -> Figure {
    let Estimates { level, outputs, missing, advice, notes } = estimates;
    let outputs = outputs.into_iter().map(Output::from).collect();
    Figure(plots::estimates(&gibbsquad::Estimates { level, outputs, missing, advice, notes }))
}
