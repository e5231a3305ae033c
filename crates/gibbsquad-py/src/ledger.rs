//! Finished runs and their journal. Nodes go by their numbers from 1, and runs as the JSON of a journal's line.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gibbsquad::Error;
use gibbsquad::study::{self, Run};
use pyo3::prelude::*;

use crate::error::exception;
use crate::nodes::Nodes;

/// It is empty once a study has taken it.
#[pyclass(frozen, from_py_object, module = "gibbsquad._native")]
#[derive(Clone)]
pub struct Ledger(Arc<Mutex<study::Ledger>>);

impl Ledger {
    pub fn lock(&self) -> MutexGuard<'_, study::Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Other threads go on while this one waits for the lock or the disk.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut study::Ledger) -> gibbsquad::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.lock())).map_err(exception)
    }
}

#[pymethods]
impl Ledger {
    #[new]
    fn new(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Self> {
        let ledger = py.detach(|| path.as_deref().map(study::Ledger::open).transpose()).map_err(exception)?;
        Ok(Self(Arc::new(Mutex::new(ledger.unwrap_or_default()))))
    }

    fn release(&self, py: Python<'_>) {
        py.detach(|| self.lock().release());
    }

    fn keep(&self, py: Python<'_>, nodes: &Nodes, number: usize, run: String) -> PyResult<()> {
        self.with(py, |ledger| ledger.keep(nodes.0.rows(), number - 1, Run::from_json(run)?))
    }

    /// From a task's ticket and its run, which a worker saved. Anything else is passed over.
    fn recover(&self, py: Python<'_>, ticket: &str, run: String) -> PyResult<bool> {
        let saved = serde_json::from_str(ticket).ok().zip(Run::from_json(run).ok());
        self.with(py, |ledger| saved.map_or(Ok::<_, Error>(false), |(ticket, run)| ledger.recover(ticket, run)))
    }

    fn resume_plan(&self, py: Python<'_>, plan: &str) -> PyResult<()> {
        self.with(py, |ledger| ledger.resume_plan(plan))
    }
}
