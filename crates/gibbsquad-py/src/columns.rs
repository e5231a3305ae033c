//! How columns make up variables, for the Python `Node`.

use gibbsquad::{Column, Variable};
use pyo3::prelude::*;

/// Whether each column is whole, and each array's name, columns and shape.
pub type Description = (Vec<bool>, Vec<(String, Vec<usize>, Option<Vec<usize>>)>);

pub fn describe(columns: &[Column]) -> Description {
    let arrays = Variable::all_of(columns).into_iter().map(|Variable { name, columns, shape }| (name, columns, shape));
    (columns.iter().map(|column| column.is_whole).collect(), arrays.collect())
}

/// For a node that is made by hand, of which only the names are known.
#[pyfunction]
pub fn describe_names(names: Vec<String>) -> Description {
    describe(&Column::parse_all(&names))
}
