//! Reading and thinning draws.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use gibbsquad::io::{BurnIn, Column, split_patterns};
use gibbsquad::{ReadOptions, ThinSettings, plots, read_draws};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::error::exception;
use crate::figure::Figure;
use crate::nodes::Nodes;
use crate::worker::run;

/// Column patterns, the weights' column and the burn-in, as the binary takes them.
#[derive(FromPyObject)]
struct Options(Vec<String>, Option<String>, Option<String>);

impl Options {
    fn parse(self) -> PyResult<ReadOptions> {
        let Self(columns, weights, burn_in) = self;
        let columns = columns.iter().flat_map(|patterns| split_patterns(patterns)).collect();
        Ok(ReadOptions {
            columns,
            weights,
            burn_in: burn_in.as_deref().map(BurnIn::from_str).transpose().map_err(exception)?,
        })
    }
}

#[derive(FromPyObject)]
enum Cells {
    Numbers(PyBuffer<f64>),
    Text(Vec<String>),
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Draws(Arc<gibbsquad::Draws>);

#[pymethods]
impl Draws {
    #[staticmethod]
    fn read(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        let options = options.parse()?;
        run(py, move |_| Ok(Self(Arc::new(read_draws(&paths, &options)?))))
    }

    #[staticmethod]
    fn from_columns(py: Python<'_>, columns: Vec<(String, Cells)>, options: Options) -> PyResult<Self> {
        let copy = |(name, cells)| match cells {
            Cells::Numbers(buffer) => Ok((name, Column::Numbers(buffer.to_vec(py)?))),
            Cells::Text(cells) => Ok((name, Column::Text(cells))),
        };
        let (columns, options) = (columns.into_iter().map(copy).collect::<PyResult<_>>()?, options.parse()?);
        run(py, move |_| Ok(Self(Arc::new(gibbsquad::Draws::from_columns(columns, &options)?))))
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    #[getter]
    fn dropped(&self) -> Vec<String> {
        self.0.dropped.iter().map(ToString::to_string).collect()
    }

    /// The nodes, their gain and the notes.
    fn thin(
        &self,
        py: Python<'_>,
        count: usize,
        seed: u64,
        free: bool,
        earlier: Option<PyRef<'_, Nodes>>,
    ) -> PyResult<(Nodes, Option<f64>, Vec<String>)> {
        let settings = ThinSettings { nodes: count, seed, free, earlier: earlier.map(|nodes| nodes.0.rows().clone()) };
        let draws = Arc::clone(&self.0);
        let thinned = run(py, move |caller| gibbsquad::thin(&draws, &settings, caller))?;
        Ok((thinned.nodes.into(), thinned.gain, thinned.notes))
    }

    fn plot(&self, py: Python<'_>, nodes: &Nodes) -> PyResult<Figure> {
        py.detach(|| plots::nodes(&self.0, &nodes.0)).map(Figure).map_err(exception)
    }
}
