//! Finished runs and their journal.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gibbsquad::study;
use pyo3::prelude::*;

use crate::error::exception;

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

    /// From a checkpoint's line that a worker saved. Anything else is passed over.
    fn recover(&self, py: Python<'_>, line: &str) -> PyResult<bool> {
        self.with(py, |ledger| ledger.recover_line(line))
    }

    fn resume_plan(&self, py: Python<'_>, plan: &str) -> PyResult<()> {
        self.with(py, |ledger| ledger.resume_plan(plan))
    }
}
