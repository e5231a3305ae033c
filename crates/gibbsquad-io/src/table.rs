//! Tables whose cells stay text until a column is asked for.

use std::fmt::Display;
use std::path::Path;

use crate::csv_writer::unguarded;
use crate::error::{Error, Place, Result, quoted};
use crate::input::{Format, Input, check_shape};
use crate::names::{self, Lookup};
use crate::text::number::{self, Decimal};
use crate::text::{Delimited, line_ends};

/// A delimited text file: training or test data, nodes, or a simulator's results.
///
/// Rows and columns count from 0, and methods panic on one that is out of range.
#[derive(Debug, Clone)]
pub struct Table {
    file: String,
    names: Vec<String>,
    lookup: Lookup,
    decimal: Decimal,
    /// Every cell, row by row, with nothing between them.
    cells: String,
    /// Where each cell starts in `cells`, and where the last ends.
    bounds: Vec<u32>,
    /// Each row's line in the file.
    lines: Vec<usize>,
}

impl Table {
    /// Reads a file. If it has no header, its columns are named `x1`, `x2`, ….
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is not text, has no rows, has rows of different lengths, names two columns alike,
    /// or is beyond the limits of size.
    pub fn read(path: &Path) -> Result<Self> {
        let input = Input::read(path)?;
        if input.format != Format::Text {
            return Err(Error::in_file(
                input.name,
                "this table must be CSV or other delimited text, not a binary file",
            ));
        }
        let source = Delimited::parse(input.name, input.bytes)?;
        let mut cells = String::with_capacity(source.text.len());
        let mut bounds = vec![0];
        let mut lines = Vec::new();
        let (mut line, mut counted_to) = (1, 0);
        let mut rows = source.rows();
        while let Some((offset, row)) = rows.next()? {
            line += line_ends(&source.text[counted_to..offset]);
            counted_to = offset;
            lines.push(line);
            check_shape(&source.file, lines.len(), row.len())?;
            for cell in row {
                cells.push_str(cell);
                bounds.push(u32::try_from(cells.len()).map_err(|_| Error::in_file(&source.file, "over 4 GB of text"))?);
            }
        }
        let Delimited { file, names, decimal, .. } = source;
        names::check_distinct(&file, &names)?;
        Ok(Self { lookup: Lookup::new(&names), file, names, decimal, cells, bounds, lines })
    }

    /// The column names, trimmed. A row index may have an empty one.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of data rows, at least 1.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The column with exactly this name; else the only one that differs in letter case or surrounding space; else
    /// the only one that R's `make.names` would spell alike (`theta[1]` and `theta.1.`).
    pub fn find(&self, name: &str) -> Option<usize> {
        self.lookup.find(name)
    }

    /// Like [`find`](Self::find), for a column that must be there.
    ///
    /// # Errors
    ///
    /// If it is not. The message lists the columns that are.
    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| self.error_at(None, None, names::no_such_column(name, &self.names)))
    }

    /// Whether the column is a row index as pandas or R writes it.
    pub fn is_index(&self, column: usize) -> bool {
        names::is_index(&self.names[column], || self.numbers(column).ok())
    }

    /// A column of finite numbers. `TRUE` and `FALSE` are 1 and 0.
    ///
    /// # Errors
    ///
    /// At the first cell that is missing, infinite, ambiguous or text.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        self.convert(column, |cell| match number::value(cell, self.decimal)? {
            value if value.is_finite() => Ok(value),
            value if value.is_nan() => Err(missing(cell)),
            _ => Err(format!("{} is not a finite number", quoted(cell))),
        })
    }

    /// A column of numbers, with NaN for each missing one (empty, `NA`, `NaN`, `#N/A`, `null`, …). Infinities stay.
    ///
    /// # Errors
    ///
    /// At the first cell that is ambiguous or other text.
    pub fn numbers_with_gaps(&self, column: usize) -> Result<Vec<f64>> {
        self.convert(column, |cell| number::value(cell, self.decimal))
    }

    /// A column of labels, without the formula guard of [`CsvWriter`](crate::CsvWriter).
    ///
    /// # Errors
    ///
    /// At the first cell that is empty or marked as missing.
    pub fn texts(&self, column: usize) -> Result<Vec<String>> {
        self.convert(column, |cell| {
            if number::is_missing_label(cell) { Err(missing(cell)) } else { Ok(unguarded(cell).to_owned()) }
        })
    }

    /// One cell, unquoted and trimmed.
    pub fn text(&self, row: usize, column: usize) -> &str {
        assert!(column < self.names.len(), "column {column} is out of range");
        let cell = row * self.names.len() + column;
        &self.cells[self.bounds[cell] as usize..self.bounds[cell + 1] as usize]
    }

    /// An error that names this file and, where given, the row's line and the column.
    pub fn error_at(&self, row: Option<usize>, column: Option<usize>, message: impl Display) -> Error {
        let place = row.map(|row| Place::Line(self.lines[row]));
        Error::at(&self.file, place, column.map(|column| self.names[column].as_str()), message)
    }

    fn convert<T>(&self, column: usize, read: impl Fn(&str) -> std::result::Result<T, String>) -> Result<Vec<T>> {
        let read_row =
            |row| read(self.text(row, column)).map_err(|message| self.error_at(Some(row), Some(column), message));
        (0..self.rows()).map(read_row).collect()
    }
}

fn missing(cell: &str) -> String {
    if cell.is_empty() { "the cell is empty".to_owned() } else { format!("the value is missing ({})", quoted(cell)) }
}
