//! The arrays that the Python package makes of users' objects.

use gibbsquad::io::{Array, Axis, Cells, Frame, Reason, stack};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

/// What messages call results that are in memory.
const RESULTS: &str = "the results";

/// The fields of the Python `Array`: a name, each axis's length, name and labels, the cells, and whether they are whole
/// and logical.
#[derive(FromPyObject)]
struct Fields(String, Vec<(usize, Option<String>, Option<Vec<String>>)>, Option<PyCells>, bool, bool);

#[derive(FromPyObject)]
enum PyCells {
    Numbers(PyBuffer<f64>),
    Text(Vec<String>),
}

/// A copy, which other threads can use.
pub struct Copied(pub Array);

impl FromPyObject<'_, '_> for Copied {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Fields(name, axes, cells, is_whole, is_logical) = object.extract()?;
        let cells = match cells {
            None => return Ok(Self(Array::left_out(name, Reason::Unselected))),
            Some(PyCells::Numbers(buffer)) if is_logical => Cells::Logical(buffer.to_vec(object.py())?),
            Some(PyCells::Numbers(buffer)) if is_whole => Cells::Whole(buffer.to_vec(object.py())?),
            Some(PyCells::Numbers(buffer)) => Cells::Numbers(buffer.to_vec(object.py())?),
            Some(PyCells::Text(cells)) => Cells::Text(cells),
        };
        let axes = axes.into_iter().map(|(length, name, labels)| Axis { length, name, labels }).collect();
        Ok(Self(Array { name, axes, cells }))
    }
}

pub fn unwrapped(arrays: Vec<Copied>) -> Vec<Array> {
    arrays.into_iter().map(|Copied(array)| array).collect()
}

/// As `numpy.frombuffer` takes them.
pub fn to_bytes(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

/// Part of a table of results.
#[derive(FromPyObject)]
pub enum Entry {
    /// What messages call a row, and each row's own arrays.
    Rows(String, Vec<Option<Vec<Copied>>>),
    /// An array whose first axis is the rows.
    Stacked(Copied),
}

pub fn results_frame(entries: Vec<Entry>) -> gibbsquad::Result<Frame> {
    let mut arrays = Vec::new();
    for entry in entries {
        match entry {
            Entry::Stacked(Copied(array)) => arrays.push(array),
            Entry::Rows(noun, rows) => {
                let rows: Vec<_> = rows.into_iter().map(|row| row.map(unwrapped)).collect();
                arrays.extend(stack(RESULTS, &noun, &rows)?);
            }
        }
    }
    Ok(Frame::new(RESULTS, arrays)?)
}
