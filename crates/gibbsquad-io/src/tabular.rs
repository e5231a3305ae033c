//! What a table in a file and a frame in memory have in common.

use std::borrow::Cow;

use gibbsquad_core::Column;

use crate::error::{Error, Result};
use crate::names;

/// Named columns of cells. Rows and columns count from 0, and methods panic on one that is out of range.
pub trait Tabular {
    /// What messages call it.
    fn file(&self) -> &str;

    /// The column names.
    fn names(&self) -> &[String];

    /// The number of rows.
    fn rows(&self) -> usize;

    /// The column with exactly this name; else the only one that differs in letter case or surrounding space; else
    /// the only one that R's `make.names` would spell alike (`theta[1]` and `theta.1.`).
    fn find(&self, name: &str) -> Option<usize>;

    /// The array and labels behind a column, where more is known than its name.
    fn element(&self, column: usize) -> Option<Column>;

    /// A column of numbers, with NaN for each missing one. Infinities stay.
    ///
    /// # Errors
    ///
    /// At the first cell that is ambiguous or other text.
    fn numbers_with_gaps(&self, column: usize) -> Result<Vec<f64>>;

    /// One cell as it is written, or a number's shortest spelling.
    fn spelling(&self, row: usize, column: usize) -> Cow<'_, str>;

    /// An error that names this table and, where given, the row and the column.
    fn error(&self, row: Option<usize>, column: Option<usize>, message: &str) -> Error;

    /// Like [`find`](Self::find), for a column that must be there.
    ///
    /// # Errors
    ///
    /// If it is not. The message lists the columns that are.
    fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| self.error(None, None, &names::no_such_column(name, self.names())))
    }

    /// Whether no cell of the column is a number, however it is spelled.
    fn is_text(&self, column: usize) -> bool {
        !(0..self.rows()).any(|row| crate::text::number::looks_numeric(&self.spelling(row, column)))
    }
}
