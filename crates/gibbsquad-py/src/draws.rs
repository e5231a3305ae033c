//! Reading draws.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use gibbsquad::io::{Array, BurnIn, Layout, split_patterns};
use gibbsquad::{ReadOptions, Sample, read_draws_with, read_gradients, with_gradients};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Copied, unwrapped};
use crate::error::exception;
use crate::settings::{Rounds, Settings};
use crate::worker::run;

/// The fields of the Python `Options`.
#[derive(FromPyObject)]
struct Options(Vec<String>, Option<String>, Option<String>, bool, Option<usize>);

impl Options {
    fn parse(self) -> PyResult<ReadOptions> {
        let Self(columns, weights, burn_in, independent, chain_axis) = self;
        let columns = columns.iter().flat_map(|patterns| split_patterns(patterns)).collect();
        let burn_in = burn_in.as_deref().map(BurnIn::from_str).transpose().map_err(exception)?;
        Ok(ReadOptions { columns, categories: Vec::new(), weights, burn_in, independent, chain_axis })
    }
}

fn layout_named(name: &str) -> PyResult<Layout> {
    match name {
        "matrix" => Ok(Layout::Matrix),
        "dict" => Ok(Layout::Dict),
        "posterior" => Ok(Layout::Posterior),
        _ => Err(PyValueError::new_err(format!("there is no layout {name:?}"))),
    }
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Draws(pub Arc<Sample>);

impl Draws {
    fn of(py: Python<'_>, arrays: Vec<Array>, layout: Layout, options: ReadOptions) -> PyResult<Self> {
        run(py, move |_| Ok(Self(Arc::new(gibbsquad::Draws::from_arrays(arrays, layout, &options)?.into_sample()?))))
    }
}

#[pymethods]
impl Draws {
    #[staticmethod]
    fn read(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        let options = options.parse()?;
        run(py, move |caller| Ok(Self(Arc::new(read_draws_with(&paths, &options, caller)?.into_sample()?))))
    }

    #[staticmethod]
    fn read_gradients(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        let options = options.parse()?;
        run(py, move |caller| Ok(Self(Arc::new(read_gradients(&paths, &options, caller)?.into_sample()?))))
    }

    fn with_gradients(&self, py: Python<'_>, table: &Self) -> PyResult<Self> {
        let draws = Arc::clone(&self.0);
        let table = Arc::clone(&table.0);
        run(py, move |_| Ok(Self(Arc::new(with_gradients(Sample::clone(&draws), &table)?))))
    }

    #[staticmethod]
    fn from_table(py: Python<'_>, columns: Vec<Copied>, levels: usize, options: Options) -> PyResult<Self> {
        Self::of(py, unwrapped(columns), Layout::Table(levels), options.parse()?)
    }

    #[staticmethod]
    fn from_arrays(py: Python<'_>, arrays: Vec<Copied>, layout: &str, options: Options) -> PyResult<Self> {
        let mut arrays = unwrapped(arrays);
        let layout = layout_named(layout)?;
        let options = options.parse()?;
        let names: Vec<String> = arrays.iter().map(|array| array.name.clone()).collect();
        let reasons = if layout == Layout::Matrix { Vec::new() } else { layout.unneeded(&names, &options) };
        for ((array, name), reason) in arrays.iter_mut().zip(names).zip(reasons) {
            if let Some(reason) = reason {
                *array = Array::left_out(name, reason);
            }
        }
        Self::of(py, arrays, layout, options)
    }

    /// Whether each variable's values are needed at all.
    #[staticmethod]
    fn needs(names: Vec<String>, layout: &str, options: Options) -> PyResult<Vec<bool>> {
        Ok(layout_named(layout)?.unneeded(&names, &options.parse()?).iter().map(Option::is_none).collect())
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.points().len()
    }

    #[getter]
    fn dropped(&self) -> Vec<String> {
        self.0.remarks.dropped.clone()
    }

    #[getter]
    fn left_out(&self) -> Vec<(String, String)> {
        self.0.remarks.left_out.clone()
    }

    fn check_settings(&self, rounds: Rounds, settings: Settings) -> PyResult<()> {
        rounds.with(settings)?.check(&self.0).map_err(exception)
    }
}
