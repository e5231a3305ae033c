//! A table in memory, whose columns are the elements of arrays.

use std::borrow::Cow;
use std::sync::OnceLock;

use gibbsquad_core::Column;

use crate::array::{Array, Cells, size};
use crate::error::{Error, Place, Result, counted, quoted};
use crate::input::check_shape;
use crate::names::Lookup;
use crate::tabular::Tabular;
use crate::text::number::{self, Decimal};

/// Arrays whose first axis is the rows. Each element of the other axes is a column, such as `beta[Eton]`.
#[derive(Debug)]
pub struct Frame {
    file: String,
    names: Vec<String>,
    arrays: Vec<Array>,
    slots: Vec<Slot>,
    rows: usize,
    lookup: OnceLock<Lookup>,
}

/// Where a column is among the arrays.
#[derive(Debug, Clone, Copy)]
struct Slot {
    array: usize,
    element: usize,
    /// The elements in each row of that array.
    width: usize,
}

impl Frame {
    /// `file` is what messages call it.
    ///
    /// # Errors
    ///
    /// If there are no rows, the arrays have different numbers of them, or the frame is beyond the limits of size.
    pub fn new(file: &str, arrays: Vec<Array>) -> Result<Self> {
        let rows = common_rows(file, &arrays)?;
        let width_of = |array: &Array| size(&array.axes[1..]);
        let read = arrays.iter().filter(|array| !array.is_left_out());
        check_shape(file, rows, read.map(width_of).fold(0, usize::saturating_add))?;
        let mut names = Vec::new();
        let mut slots = Vec::new();
        for (position, array) in arrays.iter().enumerate() {
            let width = width_of(array);
            for element in 0..width {
                names.push(array.element(&array.axes[1..], element).to_string());
                slots.push(Slot { array: position, element, width });
            }
        }
        Ok(Self { file: file.to_owned(), names, arrays, slots, rows, lookup: OnceLock::new() })
    }

    /// The arrays that have a named axis beside the rows, each with the names of those axes.
    pub fn axis_names(&self) -> impl Iterator<Item = (String, Vec<Option<String>>)> {
        let names = |array: &Array| array.axes[1..].iter().map(|axis| axis.name.clone()).collect::<Vec<_>>();
        let all = self.arrays.iter().map(move |array| (array.name.trim().to_owned(), names(array)));
        all.filter(|(_, names)| names.iter().any(Option::is_some))
    }

    /// The values of the array that holds this column.
    pub(crate) fn cells(&self, column: usize) -> &Cells {
        &self.arrays[self.slots[column].array].cells
    }

    /// One cell's number, or NaN if it is missing.
    #[inline]
    pub(crate) fn number(&self, row: usize, column: usize) -> Result<f64> {
        match self.cells(column).numbers() {
            Some(values) => Ok(values[self.position(row, column)]),
            None => number::value(&self.spelling(row, column), Decimal::Point)
                .map_err(|message| self.error(Some(row), Some(column), &message)),
        }
    }

    /// Some columns' numbers, row by row.
    pub(crate) fn numbers_by_row(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.rows * columns.len());
        for row in 0..self.rows {
            for &column in columns {
                values.push(self.number(row, column)?);
            }
        }
        Ok(values)
    }

    /// All columns' numbers, row by row, if one array holds them so.
    pub(crate) fn matrix(&self) -> Option<&[f64]> {
        if let [array] = &self.arrays[..] { array.cells.numbers() } else { None }
    }

    /// The memory of that [matrix](Self::matrix).
    pub(crate) fn into_matrix(mut self) -> Vec<f64> {
        match self.arrays.pop().map(|array| array.cells) {
            Some(Cells::Numbers(values) | Cells::Whole(values) | Cells::Logical(values)) => values,
            _ => Vec::new(),
        }
    }

    fn position(&self, row: usize, column: usize) -> usize {
        let slot = self.slots[column];
        row * slot.width + slot.element
    }
}

fn common_rows(file: &str, arrays: &[Array]) -> Result<usize> {
    let mut first: Option<(&str, usize)> = None;
    for array in arrays {
        array.check(file)?;
        let refuse = |message: String| Err(Error::at(file, None, Some(&array.name), message));
        let Some(axis) = array.axes.first() else {
            return refuse("it holds a single value, not one for each row".to_owned());
        };
        if array.is_left_out() {
            continue;
        }
        let (other, rows) = *first.get_or_insert((&array.name, axis.length));
        if axis.length != rows {
            return refuse(format!("{}, but {} has {rows}", counted(axis.length, "value"), quoted(other)));
        }
    }
    match first {
        // All are left out, which the reader explains better.
        None if !arrays.is_empty() => Ok(0),
        Some((_, rows)) if rows > 0 => Ok(rows),
        _ => Err(Error::empty(file, "there are no rows")),
    }
}

impl Tabular for Frame {
    fn file(&self) -> &str {
        &self.file
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.lookup.get_or_init(|| Lookup::new(&self.names)).find(name)
    }

    fn element(&self, column: usize) -> Option<Column> {
        let slot = self.slots[column];
        let array = &self.arrays[slot.array];
        (array.axes.len() > 1).then(|| array.element(&array.axes[1..], slot.element))
    }

    fn numbers_with_gaps(&self, column: usize) -> Result<Vec<f64>> {
        (0..self.rows).map(|row| self.number(row, column)).collect()
    }

    fn spelling(&self, row: usize, column: usize) -> Cow<'_, str> {
        let position = self.position(row, column);
        match self.cells(column) {
            Cells::Numbers(values) => format!("{:?}", values[position]).into(),
            Cells::Logical(values) if values[position].is_finite() => (values[position] != 0.0).to_string().into(),
            Cells::Whole(values) | Cells::Logical(values) => values[position].to_string().into(),
            Cells::Text(cells) => cells[position].trim().into(),
            Cells::LeftOut(_) => "".into(),
        }
    }

    fn error(&self, row: Option<usize>, column: Option<usize>, message: &str) -> Error {
        let name = column.map(|column| self.names[column].as_str());
        Error::at(&self.file, row.map(|row| Place::Row(row + 1)), name, message)
    }
}
