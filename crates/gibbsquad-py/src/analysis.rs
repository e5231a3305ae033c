//! The nodes, runs and settings behind a result, for the questions that are asked of it later.

use std::collections::HashSet;
use std::sync::Arc;

use gibbsquad::{EstimateSettings, Nodes, Runs, checks, estimate_with, plots, predict_draws};
use pyo3::prelude::*;

use crate::arrays::to_bytes;
use crate::draws::Draws;
use crate::estimates::Estimates;
use crate::figure::Figure;
use crate::worker::run;

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Analysis {
    pub nodes: Arc<Nodes>,
    pub runs: Arc<Runs>,
    pub settings: EstimateSettings,
}

/// Each column's name and its native doubles.
type Columns = Vec<(String, Vec<u8>)>;

impl Analysis {
    fn parts(&self) -> (Arc<Nodes>, Arc<Runs>, EstimateSettings) {
        (Arc::clone(&self.nodes), Arc::clone(&self.runs), self.settings.clone())
    }
}

#[pymethods]
impl Analysis {
    /// Only the outputs' drivers are of use.
    fn with_drivers(&self, py: Python<'_>) -> PyResult<Estimates> {
        let (nodes, runs, mut settings) = self.parts();
        settings.drivers = true;
        settings.quantiles.clear();
        settings.probabilities.clear();
        run(py, move |caller| estimate_with(&nodes, &runs, &settings, caller).map(Estimates::from))
    }

    /// The draws' positions, and the other columns for the outputs of these names.
    fn predictions(
        &self,
        py: Python<'_>,
        names: HashSet<String>,
        draws: Option<&Draws>,
    ) -> PyResult<(Vec<usize>, Columns)> {
        let (nodes, runs, settings) = self.parts();
        let draws = draws.map(|draws| Arc::clone(&draws.0));
        let mut all = run(py, move |caller| predict_draws(&nodes, &runs, &settings, draws.as_deref(), caller))?;
        all.outputs.retain(|(name, _)| names.contains(name));
        let columns = all.columns().into_iter().map(|(name, values)| (name, to_bytes(values))).collect();
        Ok((all.draws, columns))
    }

    fn plot_checks(&self, py: Python<'_>, names: HashSet<String>) -> PyResult<Figure> {
        let (nodes, runs, settings) = self.parts();
        let mut all = run(py, move |caller| checks(&nodes, &runs, &settings, caller))?;
        all.retain(|check| names.contains(&check.name));
        Ok(Figure(plots::checks(&all, self.settings.level)))
    }
}
