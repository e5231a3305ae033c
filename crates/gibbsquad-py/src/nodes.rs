//! A node set, its files and its estimates.

use std::path::PathBuf;
use std::sync::Arc;

use gibbsquad::{EstimateSettings, Results, estimate};
use pyo3::prelude::*;

use crate::error::exception;
use crate::estimates::Estimates;
use crate::worker::run;

/// A results file, or each output's name and values.
#[derive(FromPyObject)]
enum Outputs {
    File(PathBuf),
    Columns(Vec<(String, Vec<f64>)>),
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Nodes(pub Arc<gibbsquad::Nodes>);

impl From<gibbsquad::Nodes> for Nodes {
    fn from(nodes: gibbsquad::Nodes) -> Self {
        Self(Arc::new(nodes))
    }
}

#[pymethods]
impl Nodes {
    #[new]
    fn from_json(json: &[u8]) -> PyResult<Self> {
        gibbsquad::Nodes::from_json(json).map(Self::from).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, csv: PathBuf, record: Option<PathBuf>) -> PyResult<Self> {
        let record = record.unwrap_or_else(|| gibbsquad::Nodes::record_path(&csv));
        run(py, move |_| gibbsquad::Nodes::load(&csv, &record).map(Self::from))
    }

    fn save(&self, py: Python<'_>, csv: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&csv)).map_err(exception)
    }

    #[getter]
    fn names(&self) -> &[String] {
        &self.0.rows().names
    }

    #[getter]
    fn points(&self) -> Vec<&[f64]> {
        self.0.points().rows().collect()
    }

    #[getter]
    fn draws(&self) -> &[Option<usize>] {
        &self.0.rows().draws
    }

    #[getter]
    fn chains(&self) -> &[Option<i64>] {
        &self.0.rows().chains
    }

    fn estimate(
        &self,
        py: Python<'_>,
        outputs: Outputs,
        level: f64,
        quantiles: Vec<f64>,
        allow_missing: bool,
    ) -> PyResult<Estimates> {
        let (nodes, settings) = (Arc::clone(&self.0), EstimateSettings { level, quantiles, allow_missing });
        run(py, move |_| {
            let results = match outputs {
                Outputs::File(path) => Results::read(&path, &nodes)?,
                Outputs::Columns(columns) => Results::new(columns),
            };
            estimate(&nodes, &results, &settings).map(Estimates::from)
        })
    }
}
