//! Draws held as columns: a frame in memory, or a decoded binary file.

use super::source::{Content, PREVIEW_ROWS, Source, Tally};
use crate::error::{Error, Place, Result, counted, quoted};
use crate::input::check_shape;
use crate::text::number::{self, Decimal};

/// One column of a frame.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Text. As in a file, it is read as numbers if that is what it holds.
    Text(Vec<String>),
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(cells) => cells.len(),
        }
    }
}

pub(super) struct Frame {
    file: String,
    names: Vec<String>,
    columns: Vec<Column>,
    rows: usize,
}

impl Frame {
    pub fn new(file: &str, columns: Vec<(String, Column)>) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, column)| (name.trim().to_owned(), column)).unzip();
        let rows = columns.first().map_or(0, Column::len);
        check_shape(file, rows, columns.len())?;
        if let Some(other) = columns.iter().position(|column| column.len() != rows) {
            let found = counted(columns[other].len(), "value");
            return Err(Error::at(
                file,
                None,
                Some(&names[other]),
                format!("{found}, but {} has {rows}", quoted(&names[0])),
            ));
        }
        if rows == 0 {
            return Err(Error::in_file(file, "there are no rows"));
        }
        Ok(Self { file: file.to_owned(), names, columns, rows })
    }
}

impl Source for Frame {
    fn file(&self) -> &str {
        &self.file
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn content(&self, column: usize) -> Content {
        let mut tally = Tally::default();
        match &self.columns[column] {
            Column::Numbers(values) => values.iter().take(PREVIEW_ROWS).for_each(|&value| tally.add_number(value)),
            Column::Text(cells) => cells.iter().take(PREVIEW_ROWS).for_each(|cell| tally.add_cell(cell.trim())),
        }
        tally.content()
    }

    fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.rows * columns.len());
        for row in 0..self.rows {
            for &column in columns {
                values.push(match &self.columns[column] {
                    Column::Numbers(numbers) => numbers[row],
                    Column::Text(cells) => number::value(cells[row].trim(), Decimal::Point)
                        .map_err(|message| self.error_at(row, column, &message))?,
                });
            }
        }
        Ok(values)
    }

    fn labels(&self, column: usize) -> Result<Vec<String>> {
        Ok(match &self.columns[column] {
            Column::Numbers(values) => values.iter().map(f64::to_string).collect(),
            Column::Text(cells) => cells.iter().map(|cell| cell.trim().to_owned()).collect(),
        })
    }

    fn error_at(&self, row: usize, column: usize, message: &str) -> Error {
        Error::at(&self.file, Some(Place::Row(row + 1)), Some(&self.names[column]), message)
    }
}
