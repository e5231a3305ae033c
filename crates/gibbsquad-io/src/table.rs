//! Tables whose cells stay text until a column is asked for.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use gibbsquad_core::{Column, Monitor, Silent};

use crate::csv_writer::unguarded;
use crate::error::{Error, Place, Result, quoted};
use crate::input::{Format, Input, check_shape};
use crate::names::{self, Lookup};
use crate::tabular::Tabular;
use crate::text::Delimited;
use crate::text::number::{self, Decimal};
use crate::text::split::line_ends;
use crate::watch::Watch;

const BYTES_PER_REPORT: usize = 1 << 20;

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
    /// Reads a file. If it has no header, its columns are named `x1`, `x2`, …. The header may come again, as in
    /// files that were joined, and then in another order too.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is not text, has no rows, has rows of different lengths, names two columns alike,
    /// or is beyond the limits of size.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, &Silent)
    }

    /// As [`read`](Self::read), reporting to a `monitor`.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), and if `monitor` cancels.
    pub fn read_with(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        Watch::over(monitor, |watch| Self::of(Input::open(path, watch)?))
    }

    fn of(input: Input) -> Result<Self> {
        let watch = input.watch;
        match input.format {
            Format::Text => {}
            Format::Npz => return Err(Error::in_file(input.name, "this is a workbook or zip archive; save it as CSV")),
            _ => return Err(Error::in_file(input.name, "this table must be CSV or other text, not a binary file")),
        }
        let source = Delimited::parse(input.name.clone(), input.bytes()?)?;
        names::check_distinct(&source.file, &source.names)?;
        let lookup = Lookup::new(&source.names);
        let mut order: Vec<usize> = (0..source.names.len()).collect();
        let mut cells = String::with_capacity(source.text.len());
        let mut bounds = vec![0];
        let mut lines = Vec::new();
        let mut line = 1;
        let mut counted_to = 0;
        let mut rows = source.rows();
        let mut section = 0;
        let mut reported = 0;
        watch.begin("parsing", source.text.len());
        while let Some((offset, row)) = rows.next()? {
            // Below a header in a comment, `rows` has restored the first order itself.
            if source.commented_headers_above(offset) > section {
                section = source.commented_headers_above(offset);
                order = (0..source.names.len()).collect();
            }
            if let Some(new_order) = repeated_header(row, &source.names, &lookup) {
                order = new_order;
                continue;
            }
            if offset - reported > BYTES_PER_REPORT {
                watch.advance(offset - reported)?;
                reported = offset;
            }
            line += line_ends(&source.text[counted_to..offset]);
            counted_to = offset;
            lines.push(line);
            check_shape(&source.file, lines.len(), row.len())?;
            for &column in &order {
                cells.push_str(&row[column]);
                bounds.push(u32::try_from(cells.len()).map_err(|_| Error::in_file(&source.file, "over 4 GB of text"))?);
            }
        }
        let Delimited { file, names, decimal, .. } = source;
        if lines.is_empty() {
            return Err(Error::empty(&file, "there is a header but no rows"));
        }
        Ok(Self { lookup, file, names, decimal, cells, bounds, lines })
    }

    /// The column names, trimmed. A row index may have an empty one.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of data rows, at least 1.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// As [`Tabular::find`].
    pub fn find(&self, name: &str) -> Option<usize> {
        self.lookup.find(name)
    }

    /// Like [`find`](Self::find), for a column that must be there.
    ///
    /// # Errors
    ///
    /// If it is not. The message lists the columns that are.
    pub fn require(&self, name: &str) -> Result<usize> {
        Tabular::require(self, name)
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

    /// As [`texts`](Self::texts), with `None` for each that is missing.
    pub fn texts_with_gaps(&self, column: usize) -> Vec<Option<String>> {
        let cells = (0..self.rows()).map(|row| self.text(row, column));
        cells.map(|cell| (!number::is_missing_label(cell)).then(|| unguarded(cell).to_owned())).collect()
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

impl Tabular for Table {
    fn file(&self) -> &str {
        &self.file
    }

    fn names(&self) -> &[String] {
        self.names()
    }

    fn rows(&self) -> usize {
        self.rows()
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.find(name)
    }

    fn element(&self, _: usize) -> Option<Column> {
        None
    }

    fn numbers_with_gaps(&self, column: usize) -> Result<Vec<f64>> {
        self.numbers_with_gaps(column)
    }

    fn spelling(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.text(row, column).into()
    }

    fn error(&self, row: Option<usize>, column: Option<usize>, message: &str) -> Error {
        self.error_at(row, column, message)
    }
}

/// If the row holds exactly the names again, the cell that holds each.
fn repeated_header(row: &[Cow<str>], names: &[String], lookup: &Lookup) -> Option<Vec<usize>> {
    // A row of data nearly always fails here, at its first cell.
    if !row.iter().all(|cell| cell.is_empty() || number::kind(cell) == number::Cell::Text) {
        return None;
    }
    let mut order = vec![None; names.len()];
    for (at, cell) in row.iter().enumerate() {
        let column = if *cell == names[at] { at } else { lookup.find(unguarded(cell))? };
        order[column] = Some(at);
    }
    order.into_iter().collect()
}

fn missing(cell: &str) -> String {
    if cell.is_empty() { "the cell is empty".to_owned() } else { format!("the value is missing ({})", quoted(cell)) }
}
