//! Nodes for a log density written in Python.

use std::sync::Arc;

use gibbsquad::SampleSettings;
use gibbsquad::model::{FnDensity, Support};
use pyo3::prelude::*;

use crate::error::exception;
use crate::nodes::Nodes;
use crate::worker::run;

/// The fields of the Python `Target`, whose `evaluate` has checked the shape of what it returns.
#[derive(FromPyObject)]
pub struct Target {
    evaluate: Py<PyAny>,
    dim: usize,
    names: Option<Vec<String>>,
    start: Option<Vec<f64>>,
    bounds: Option<Vec<(f64, f64)>>,
    log_concave: bool,
}

/// The nodes, and a description of their background.
#[pyfunction]
pub fn sample(
    py: Python<'_>,
    target: Target,
    count: usize,
    seed: u64,
    background_size: Option<usize>,
) -> PyResult<(Nodes, String)> {
    let Target { evaluate, dim, names, start, bounds, log_concave } = target;
    let (evaluate, support) = (Arc::new(evaluate), bounds.map_or(Support::Everywhere, Support::Bounds));
    support.validate(dim).map_err(exception)?;
    let mut settings = SampleSettings { seed, names, ..SampleSettings::new(count) };
    settings.background.start = start;
    settings.background.size = background_size;
    run(py, move |caller| {
        let density = FnDensity::new(dim, |point: &[f64], gradient: &mut [f64]| {
            let (evaluate, point) = (Arc::clone(&evaluate), point.to_vec());
            let answer = caller.ask(move |py| evaluate.call1(py, (point,))?.extract::<(f64, Vec<f64>)>(py));
            let Some((value, slopes)) = answer else { return f64::NEG_INFINITY };
            gradient.iter_mut().zip(slopes).for_each(|(slot, slope)| *slot = slope);
            value
        });
        let sampled = gibbsquad::sample(&density.within(support).log_concave(log_concave), &settings, caller)?;
        Ok((sampled.nodes.into(), sampled.background.report.to_string()))
    })
}
