//! A Python function in place of an expression. `_functions.py` does the calling.

use std::sync::Arc;

use gibbsquad::{Argument, Axis, Expression, Prepared, RunFunction, core, eval};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::to_bytes;

/// An axis's name and its labels.
type AxisFields = (Option<String>, Vec<String>);

#[derive(FromPyObject)]
pub enum Rule {
    Text(String),
    /// Its name, those of its arguments, and what prepares it.
    Function(String, Vec<String>, Py<PyAny>),
}

#[derive(Debug)]
struct Unprepared {
    arguments: Vec<String>,
    prepare: Py<PyAny>,
}

/// From the bytes of a matrix with a row for each element and a column for each run, to those of another.
#[derive(Debug)]
struct Flat(Py<PyAny>);

impl Rule {
    pub fn into_expression(self) -> gibbsquad::Result<Expression> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Function(name, arguments, prepare) => {
                Ok(Expression::of_function(&name, Arc::new(Unprepared { arguments, prepare })))
            }
        }
    }

    /// Text is parsed, and a function is `wrapped`.
    pub fn parse<T: std::str::FromStr<Err = gibbsquad::Error>>(
        self,
        wrapped: fn(Expression) -> T,
    ) -> gibbsquad::Result<T> {
        match self {
            Self::Text(text) => text.parse(),
            function => function.into_expression().map(wrapped),
        }
    }
}

/// Work may outlast the interpreter after a Ctrl-C.
fn in_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, core::Error> {
    let done = Python::try_attach(|py| work(py).map_err(|error| core::Error::Settings(error.value(py).to_string())));
    done.unwrap_or(Err(core::Error::Cancelled))
}

impl RunFunction for Unprepared {
    fn arguments(&self) -> &[String] {
        &self.arguments
    }

    fn prepare(&self, arguments: &[Argument]) -> gibbsquad::Result<Prepared> {
        let fields = |Argument { axes, levels, is_logical, .. }: &Argument| {
            let axes: Vec<AxisFields> = axes.iter().map(|axis| (axis.name.clone(), axis.labels.clone())).collect();
            (axes, levels.as_deref().map(<[String]>::to_vec), *is_logical)
        };
        let shapes: Vec<_> = arguments.iter().map(fields).collect();
        let values: Vec<f64> = arguments.iter().flat_map(|argument| &argument.elements).flatten().copied().collect();
        let (axes, is_logical, flat): (Vec<AxisFields>, bool, Py<PyAny>) =
            in_python(|py| self.prepare.call1(py, (shapes, to_bytes(&values)))?.extract(py))?;
        let axes = axes.into_iter().map(|(name, labels)| Axis { name, labels, is_swept: false }).collect();
        Ok(Prepared { axes, is_logical, function: Arc::new(Flat(flat)) })
    }
}

impl eval::Function for Flat {
    fn call(&self, arguments: &[&[f64]]) -> Result<Vec<Vec<f64>>, core::Error> {
        let given = to_bytes(&arguments.concat());
        let bytes: PyBackedBytes = in_python(|py| Ok(self.0.call1(py, (given,))?.extract(py)?))?;
        let doubles = bytes.as_chunks().0;
        Ok(doubles
            .chunks(arguments[0].len())
            .map(|row| row.iter().copied().map(f64::from_ne_bytes).collect())
            .collect())
    }
}
