//! A figure that saves itself and shows itself in a notebook.

use std::path::{Path, PathBuf};

use gibbsquad::figure;
use gibbsquad::io::write_all;
use pyo3::prelude::*;

use crate::error::exception;

/// A figure. A notebook shows it, and `save` writes it.
#[pyclass(frozen, module = "gibbsquad")]
pub struct Figure(pub figure::Figure);

#[pymethods]
impl Figure {
    /// Writes a PNG or SVG file, as the extension asks.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| Ok::<_, gibbsquad::Error>(write_all(&[(&path, &self.0.render(&path)?)])?)).map_err(exception)
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.render(Path::new("figure.png"))).map_err(exception)
    }

    fn __repr__(&self) -> &'static str {
        "<gibbsquad.Figure: write it with .save('name.png')>"
    }
}
