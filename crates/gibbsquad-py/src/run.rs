//! One run's outputs, on their way between the simulator and a study.

use gibbsquad::study::{self, NamedValues};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{AxisFields, to_axes, to_bytes, to_fields};
use crate::error::exception;

/// An output's name, its shape, its flat values, its variable and axes if it has labels, and whether it is logical.
type Fields<Values> = (String, Vec<usize>, Values, Option<(String, Vec<AxisFields>)>, bool);

#[pyclass(frozen, from_py_object, module = "gibbsquad._native")]
#[derive(Clone)]
pub struct Run(pub study::Run);

#[pymethods]
impl Run {
    #[new]
    fn new(
        py: Python<'_>,
        outputs: Vec<Fields<PyBuffer<f64>>>,
        has_labels: bool,
        notes: Vec<String>,
    ) -> PyResult<Self> {
        let mut copies = Vec::new();
        for (name, shape, buffer, labels, is_logical) in outputs {
            let labels = labels.map(|(variable, axes)| (variable, to_axes(axes)));
            copies.push(NamedValues { name, shape, values: buffer.to_vec(py)?, labels, is_logical });
        }
        let mut run = study::Run::of_values(copies, has_labels).map_err(exception)?;
        run.notes = notes;
        Ok(Self(run))
    }

    #[getter]
    fn has_labels(&self) -> bool {
        self.0.has_labels()
    }

    fn outputs(&self) -> Vec<Fields<Vec<u8>>> {
        let fields = |NamedValues { name, shape, values, labels, is_logical }| {
            let labels = labels.map(|(variable, axes)| (variable, to_fields(axes)));
            (name, shape, to_bytes(&values), labels, is_logical)
        };
        self.0.named_values().iter().cloned().map(fields).collect()
    }

    /// For the task that has this `ticket`.
    fn checkpoint_line(&self, ticket: &str) -> PyResult<String> {
        let ticket: study::Ticket =
            serde_json::from_str(ticket).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        Ok(ticket.line_for(&self.0))
    }
}
