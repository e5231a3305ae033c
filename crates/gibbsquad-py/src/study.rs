//! The rounds of `gibbsquad.run`.

use std::sync::Arc;

use gibbsquad::Sample;
use gibbsquad::study::{self, StudySettings};
use pyo3::prelude::*;

use crate::analysis::Analysis;
use crate::draws::Draws;
use crate::error::exception;
use crate::estimates::Estimates;
use crate::ledger::Ledger;
use crate::nodes::{Nodes, Settings};
use crate::worker::{Caller, run};

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Study {
    sample: Arc<Sample>,
    settings: StudySettings,
}

impl Study {
    fn step<T: Send + 'static>(
        &self,
        py: Python<'_>,
        ledger: Ledger,
        work: impl FnOnce(&study::Study<'_>, &mut study::Ledger, &Caller) -> gibbsquad::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let sample = Arc::clone(&self.sample);
        let settings = self.settings.clone();
        run(py, move |caller| work(&study::Study::new(&sample, &settings)?, &mut ledger.lock(), caller))
    }
}

#[pymethods]
impl Study {
    #[new]
    fn new(
        draws: &Draws,
        budget: usize,
        rounds: Option<usize>,
        tolerance: Option<f64>,
        seed: u64,
        estimate: Settings,
    ) -> PyResult<Self> {
        let settings = StudySettings { budget, rounds, tolerance, seed, estimate: estimate.parse()? };
        study::Study::new(&draws.0, &settings).map_err(exception)?;
        Ok(Self { sample: Arc::clone(&draws.0), settings })
    }

    fn begin(&self, py: Python<'_>, ledger: Ledger) -> PyResult<Nodes> {
        self.step(py, ledger, |study, ledger, caller| study.begin(ledger, caller).map(Nodes::from))
    }

    fn next(&self, py: Python<'_>, nodes: &Nodes, ledger: Ledger) -> PyResult<Option<Nodes>> {
        let nodes = Arc::clone(&nodes.0);
        self.step(py, ledger, move |study, ledger, caller| Ok(study.next(&nodes, ledger, caller)?.map(Nodes::from)))
    }

    /// The estimates, what they rest on, and whether the tolerance was reached.
    fn report(&self, py: Python<'_>, nodes: &Nodes, ledger: Ledger) -> PyResult<(Estimates, Analysis, Option<bool>)> {
        let nodes = Arc::clone(&nodes.0);
        let report = self.step(py, ledger, move |study, ledger, caller| study.report(&nodes, ledger, caller))?;
        let nodes = report.nodes.into();
        let runs = report.results.into();
        let settings = self.settings.estimate.clone();
        Ok((report.estimates.into(), Analysis { nodes, runs, settings }, report.tolerance_reached))
    }
}
