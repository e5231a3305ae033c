//! The arrays that the Python package makes of users' objects.

use std::borrow::Cow;

use gibbsquad::io::{Array, Axis, Cells, Frame, Printed, Reason, align, has_keys, has_text_key, stack};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::error::exception;

/// What messages call results that are in memory.
const RESULTS: &str = "the results";

/// The fields of the Python `Axis`: its length, name and labels.
pub type AxisFields = (usize, Option<String>, Option<Vec<String>>);

pub fn to_axes(fields: Vec<AxisFields>) -> Vec<Axis> {
    fields.into_iter().map(|(length, name, labels)| Axis { length, name, labels }).collect()
}

pub fn to_fields(axes: Vec<Axis>) -> Vec<AxisFields> {
    axes.into_iter().map(|Axis { length, name, labels }| (length, name, labels)).collect()
}

/// The fields of the Python `Array`: a name, each axis's length, name and labels, the cells, and whether they are whole
/// and logical.
#[derive(FromPyObject)]
struct Fields(String, Vec<AxisFields>, Option<PyCells>, bool, bool);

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
        Ok(Self(Array { name, axes: to_axes(axes), cells }))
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
    /// What messages call a row, each row's own arrays, and the doubts in reading those.
    Rows(String, Vec<Option<Vec<Copied>>>, Vec<String>),
    /// An array whose first axis is the rows.
    Stacked(Copied),
}

pub fn results_frame(entries: Vec<Entry>, notes: &mut Vec<String>) -> gibbsquad::Result<Frame> {
    let mut arrays = Vec::new();
    for entry in entries {
        match entry {
            Entry::Stacked(Copied(array)) => arrays.push(array),
            Entry::Rows(noun, rows, mut doubts) => {
                doubts.retain(|doubt| !notes.contains(doubt));
                notes.append(&mut doubts);
                let mut rows: Vec<_> = rows.into_iter().map(|row| row.map(unwrapped).map(Cow::Owned)).collect();
                notes.extend(align(&mut rows)?);
                let rows: Vec<_> = rows.into_iter().map(|row| row.map(Cow::into_owned)).collect();
                arrays.extend(stack(RESULTS, &noun, &rows)?);
            }
        }
    }
    Ok(Frame::new(RESULTS, arrays)?)
}

/// A name, its axes, its values, and whether those are logical.
type Curve = (String, Vec<AxisFields>, Vec<f64>, bool);

/// A table's curves, the names of its other text, and the doubts in reading it.
type Table = (Vec<Curve>, Vec<String>, Vec<String>);

/// Reads a table if it has a key, or perhaps only if one that is text.
#[pyfunction]
pub fn curves(columns: Vec<Copied>, needs_text_key: bool) -> PyResult<Option<Table>> {
    let columns: Vec<_> = unwrapped(columns).into_iter().map(|array| (array.name, array.cells)).collect();
    if !(if needs_text_key { has_text_key(&columns) } else { has_keys(&columns) }) {
        return Ok(None);
    }
    let Printed { arrays, left_out, doubts, .. } = Printed::of_table("the table", columns).map_err(exception)?;
    let curve = |Array { name, axes, cells }| {
        (name, to_fields(axes), cells.numbers().unwrap_or_default().to_vec(), matches!(cells, Cells::Logical(_)))
    };
    Ok(Some((arrays.into_iter().map(curve).collect(), left_out, doubts)))
}
