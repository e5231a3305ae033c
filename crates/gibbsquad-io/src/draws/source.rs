//! What every format offers, so that one set of rules turns any of them into draws.

use std::borrow::Cow;

use gibbsquad_core::Column;

use crate::error::{Error, Result};
use crate::reason::Reason;
use crate::text::number::{Cell, Decimal, classify, is_decorated_number};

/// How many rows decide whether a column holds text, counts or other numbers.
pub(super) const PREVIEW_ROWS: usize = 100;

pub(super) trait Source {
    /// The input's name in messages.
    fn file(&self) -> &str;

    fn names(&self) -> &[String];

    fn origin(&self) -> Origin;

    /// The array and labels behind a column, where more is known than its name.
    fn element(&self, _column: usize) -> Option<Column> {
        None
    }

    /// Whether the column is part of a pandas index.
    fn is_index_level(&self, _column: usize) -> bool {
        false
    }

    /// Whether it looks like a GetDist chain that came without its names.
    fn may_start_with_weights(&self) -> bool {
        false
    }

    /// Whether its type says that it is text, whatever it looks like.
    fn is_typed_text(&self, _column: usize) -> bool {
        false
    }

    fn content(&self, column: usize) -> Content;

    fn numbers(&self, columns: &[usize]) -> Result<Block<'_>>;

    /// The values that a [`Block`] borrowed, if it is a source that lends them.
    fn into_lent(self: Box<Self>) -> Vec<f64> {
        Vec::new()
    }

    /// One column as it is written.
    fn labels(&self, column: usize) -> Result<Vec<String>>;

    fn error_at(&self, row: usize, column: usize, message: &str) -> Error;

    /// What the file says about its own rows, of which there are `rows`.
    fn provenance(&self, _rows: usize) -> Result<Provenance> {
        Ok(Provenance::default())
    }
}

/// How sure it is that every column is a variable of the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Any tool or user may have added columns.
    Table,
    /// A dict of variables.
    Dict,
    /// Stan's own file, or ArviZ's posterior group.
    Model,
}

/// Some columns.
pub(super) struct Block<'a> {
    /// Row-major, with NaN for a missing value.
    pub values: Cow<'a, [f64]>,
    /// For each column, whether its type or spelling is that of integers.
    pub may_be_whole: Vec<bool>,
}

pub(super) fn not_finite(value: f64) -> String {
    if value.is_nan() { "the value is missing or NaN".to_owned() } else { format!("the value is infinite ({value})") }
}

/// What a column's first rows hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    WholeNumbers,
    Numbers,
    Text,
    Empty,
    LeftOut(Reason),
}

#[derive(Default)]
pub(super) struct Provenance {
    /// The first rows, if they are not draws.
    pub leading: Option<(Reason, usize)>,
    pub title_lines: usize,
    pub is_one_chain: bool,
    pub notes: Vec<String>,
}

/// Counts the kinds of cell in a column's first rows.
#[derive(Default, Clone)]
pub(super) struct Tally {
    numbers: usize,
    fractions: usize,
    texts: usize,
}

impl Tally {
    pub fn add_number(&mut self, value: f64) {
        self.numbers += usize::from(!value.is_nan());
        self.fractions += usize::from(value.is_finite() && value.fract() != 0.0);
    }

    pub fn add_cell(&mut self, cell: &str) {
        match classify(cell, Decimal::Comma) {
            Cell::Number(value) => self.add_number(value),
            Cell::Ambiguous => self.add_number(cell.parse().unwrap_or(0.5)),
            Cell::Missing => {}
            // `12%` must be reported when the column is read, not dropped as text.
            Cell::Text if is_decorated_number(cell) => self.numbers += 1,
            Cell::Text => self.texts += 1,
        }
    }

    /// A few identifiers that happen to read as numbers leave a column text, and stray text leaves it numeric.
    pub fn content(&self) -> Content {
        match (self.texts > 9 * self.numbers, self.fractions) {
            (true, _) => Content::Text,
            _ if self.numbers == 0 => Content::Empty,
            (false, 0) => Content::WholeNumbers,
            (false, _) => Content::Numbers,
        }
    }
}
