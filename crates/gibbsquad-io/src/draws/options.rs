//! What the user can say about how draws are read.

use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::names::mangled;
use crate::patterns::{is_named, stem};

/// Which columns and rows to keep. The default keeps every model column, and every row that is not marked as warm-up.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct ReadOptions {
    /// Patterns as in [`select_columns`](crate::select_columns). A diagnostic is selected only by its name, and so is
    /// text, which is then a category.
    pub columns: Vec<String>,
    /// Further names under which a selected column of text is a category. Those of no such column are passed over.
    pub categories: Vec<String>,
    /// The column of weights, or `none`. If `log` or `ln` is a word of its name, it holds their logarithms.
    pub weights: Option<String>,
    /// What to drop from the start of each chain, after any marked warm-up.
    pub burn_in: Option<BurnIn>,
    /// Says that the draws are independent, so that their order means nothing.
    pub independent: bool,
    /// The axis, from 0, along which an array or each of several has its chains. The first other one has the draws.
    pub chain_axis: Option<usize>,
}

impl ReadOptions {
    /// Whether a column of this name, if it holds text, is a category.
    pub(super) fn names_category(&self, name: &str) -> bool {
        let asks_for_it = |asked: &String| asked == name || asked == stem(name) || mangled(asked) == mangled(name);
        is_named(&self.columns, name) || self.categories.iter().any(asks_for_it)
    }

    /// Those for gradients that go with the draws: the same rows, with every column and no weights.
    pub fn for_gradients(&self) -> Self {
        Self { columns: Vec::new(), categories: Vec::new(), weights: Some("none".into()), ..self.clone() }
    }
}

/// How much to drop from the start of each chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BurnIn {
    /// This many rows.
    Rows(usize),
    /// This share of the rows, from 0 to below 1, rounded down.
    Fraction(f64),
}

impl BurnIn {
    /// A whole number is rows, and a number between 0 and 1 is a fraction.
    ///
    /// # Errors
    ///
    /// For any other number.
    pub fn from_number(number: f64) -> Result<Self> {
        if number >= 0.0 && number.fract() == 0.0 {
            Ok(Self::Rows(number as usize))
        } else if number > 0.0 && number < 1.0 {
            Ok(Self::Fraction(number))
        } else {
            Err(invalid(&number.to_string()))
        }
    }

    pub(super) fn rows_of(self, chain_length: usize) -> Result<usize> {
        match self {
            Self::Rows(rows) => Ok(rows),
            // The nudge keeps 0.29 of 100 rows from being 28.
            Self::Fraction(share) if (0.0..1.0).contains(&share) => Ok((share * chain_length as f64 + 1e-7) as usize),
            Self::Fraction(share) => Err(invalid(&share.to_string())),
        }
    }
}

impl FromStr for BurnIn {
    type Err = Error;

    /// Reads `500`, `0.3` or `30%`.
    fn from_str(text: &str) -> Result<Self> {
        let number = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().filter(|&p: &f64| p < 100.0).map(|p| p / 100.0),
            None => text.trim().parse().ok(),
        };
        Self::from_number(number.ok_or_else(|| invalid(text))?)
    }
}

fn invalid(text: &str) -> Error {
    Error::new(format!("the burn-in must be a whole number of rows or a fraction below 1, not {}", quoted(text)))
}
