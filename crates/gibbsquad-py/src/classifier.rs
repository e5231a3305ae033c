//! The Bayes classifier, on features that scikit-learn has validated.

use std::sync::Arc;

use gibbsquad::kernel::Points;
use gibbsquad::{Error, FitSettings, Monitor, TrainingData};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::exception;
use crate::worker::run;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    nodes: usize,
    seed: u64,
    method: String,
    standardize: bool,
    prior_sd: f64,
    radius: Option<f64>,
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Classifier(Arc<gibbsquad::Classifier>);

#[pymethods]
impl Classifier {
    #[new]
    fn from_json(json: &[u8]) -> PyResult<Self> {
        gibbsquad::Classifier::from_json(json).map(Arc::new).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        features: PyBuffer<f64>,
        labels: Vec<usize>,
        classes: Vec<String>,
        settings: Settings,
    ) -> PyResult<Self> {
        let Settings { nodes, seed, method, standardize, prior_sd, radius } = settings;
        let method = method.parse::<gibbsquad::Method>().map_err(exception)?;
        let settings = FitSettings { nodes, seed, method, standardize, prior_sd, radius };
        let features = points(py, &features)?;
        let names = (1..=features.dim()).map(|k| format!("x{k}")).collect();
        let data = TrainingData { label: "y".into(), classes, labels, names, features };
        run(py, move |caller| gibbsquad::fit(&data, &settings, caller).map(Arc::new).map(Self))
    }

    /// Row-major, with one column for each class.
    fn probabilities(&self, py: Python<'_>, rows: PyBuffer<f64>) -> PyResult<Vec<f64>> {
        let (classifier, rows) = (Arc::clone(&self.0), points(py, &rows)?);
        run(py, move |caller| {
            if rows.dim() != classifier.features().len() {
                return Err(Error::Input(format!("each row needs {} features", classifier.features().len())));
            }
            let predict = |row| caller.advance(1).map(|()| classifier.probabilities(row));
            Ok(rows.values().par_chunks_exact(rows.dim()).map(predict).collect::<Result<Vec<_>, _>>()?.concat())
        })
    }

    /// The lower and the upper ends, laid out as the probabilities are.
    fn intervals(&self, py: Python<'_>, rows: PyBuffer<f64>, level: f64) -> PyResult<(Vec<f64>, Vec<f64>)> {
        let (classifier, rows) = (Arc::clone(&self.0), points(py, &rows)?);
        let predictions = run(py, move |caller| classifier.predict(&rows, level, caller))?;
        Ok((predictions.lower.values().to_vec(), predictions.upper.values().to_vec()))
    }
}

fn points(py: Python<'_>, matrix: &PyBuffer<f64>) -> PyResult<Points> {
    Points::new(matrix.shape().last().copied().unwrap_or(0), matrix.to_vec(py)?).map_err(exception)
}
