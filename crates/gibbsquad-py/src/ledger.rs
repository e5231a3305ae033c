//! Finished runs and their journal. Nodes go by their numbers from 1, and runs as the JSON of a journal's line.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gibbsquad::study::{self, Run, Signature};
use pyo3::prelude::*;

use crate::error::exception;
use crate::nodes::Nodes;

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

    /// The runs of these nodes that need not be repeated.
    fn finished(&self, py: Python<'_>, nodes: &Nodes) -> PyResult<BTreeMap<usize, String>> {
        self.with(py, |ledger| {
            let waiting: HashSet<usize> = ledger.waiting(nodes.0.rows())?.into_iter().collect();
            let finished = (0..nodes.0.points().len()).filter(|node| !waiting.contains(node));
            Ok(finished.filter_map(|node| Some((node + 1, ledger.run(node)?.json().to_owned()))).collect())
        })
    }

    fn keep(&self, py: Python<'_>, nodes: &Nodes, number: usize, run: String) -> PyResult<()> {
        self.with(py, |ledger| ledger.keep(nodes.0.rows(), number - 1, Run::from_json(run)?))
    }

    fn resume(&self, py: Python<'_>, nodes: &Nodes, number: usize, run: String) -> PyResult<()> {
        self.with(py, |ledger| ledger.resume(nodes.0.rows(), number - 1, Run::from_json(run)?))
    }

    fn sign(&self, py: Python<'_>, signature: Signature) -> PyResult<()> {
        self.with(py, |ledger| ledger.sign(signature))
    }

    fn plan(&self, py: Python<'_>) -> Option<String> {
        py.detach(|| self.lock().plan_json())
    }

    fn resume_plan(&self, py: Python<'_>, plan: &str) -> PyResult<()> {
        self.with(py, |ledger| ledger.resume_plan(plan))
    }

    fn begin_round(&self, py: Python<'_>, count: usize, allow_missing: bool) {
        py.detach(|| self.lock().begin_round(count, allow_missing));
    }

    fn gives_up(&self, py: Python<'_>, failed: Vec<usize>, is_first_unusable: bool) -> bool {
        py.detach(|| self.lock().gives_up(|node| failed.contains(&(node + 1)), is_first_unusable).is_some())
    }

    fn misfits(&self, py: Python<'_>, count: usize) -> BTreeMap<usize, String> {
        py.detach(|| self.lock().misfits(count)).into_iter().map(|(node, how)| (node + 1, how)).collect()
    }

    fn recheck(&self, py: Python<'_>, count: usize, signature: Signature) -> PyResult<Option<Recheck>> {
        self.with(py, |ledger| Ok(ledger.recheck(count, &signature)?.map(Recheck)))
    }
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Recheck(study::Recheck);

#[pymethods]
impl Recheck {
    #[getter]
    fn numbers(&self) -> Vec<usize> {
        self.0.nodes.iter().map(|node| node + 1).collect()
    }

    /// From each repeat's run, or else why it failed.
    fn judge(&self, repeats: Vec<(Option<String>, String)>) -> PyResult<(String, bool)> {
        let repeat = |(run, cause): (Option<String>, String)| {
            Run::from_json(run.ok_or(cause)?).map_err(|error| error.to_string())
        };
        self.0.judge(&repeats.into_iter().map(repeat).collect::<Vec<_>>()).map_err(exception)
    }
}

#[pyfunction]
pub fn is_script(path: PathBuf) -> bool {
    study::is_script(&path)
}
