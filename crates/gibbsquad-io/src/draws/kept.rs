//! The draws that reading has kept, and how they become a sample.

use std::borrow::Cow;

use gibbsquad_core::{Column, Dependence, LongIntegers, Points, Remarks, Sample, WeightedPoints};

use super::dropped::Dropped;
use crate::error::Result;

/// The kept draws of all files, in file order: the parts of a [`Sample`], open to change and not yet checked.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Draws {
    /// The model columns, as the input spells them.
    pub names: Vec<String>,
    /// What each name stands for. Draws that are made by hand may leave it empty.
    pub columns: Vec<Column>,
    /// Row-major and finite, exactly as in the file.
    pub values: Vec<f64>,
    /// The digits that those values have lost.
    pub long_integers: LongIntegers,
    /// Each row's chain, where known: a chain column's own values, or the file's number from 1. No two files share a
    /// label. Chains may be interleaved.
    pub chains: Option<Vec<i64>>,
    /// Each row's place in its chain, if the rows are not in that order.
    pub iterations: Option<Vec<i64>>,
    /// How the rows depend on each other.
    pub dependence: Dependence,
    /// Each row's weight: non-negative, with a finite and positive sum, and not normalised.
    pub weights: Option<Vec<f64>>,
    /// What was left out, and why.
    pub dropped: Vec<Dropped>,
    /// What else the user should know, such as that the draws are an approximation.
    pub notes: Vec<String>,
    /// Whether the format keeps its burn-in without marking it, and none was given.
    pub unmarked_burn_in: bool,
}

impl Draws {
    /// The number of draws.
    pub fn rows(&self) -> usize {
        self.values.len().checked_div(self.dim()).unwrap_or(0)
    }

    /// The number of model columns.
    pub fn dim(&self) -> usize {
        self.names.len()
    }

    /// One draw, counted from 0. Panics if there is no such row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim()..][..self.dim()]
    }

    /// The rows of each chain or walker, in the order in which they were drawn.
    ///
    /// # Panics
    ///
    /// If there are chains or iterations for fewer than all rows.
    pub fn chain_rows(&self) -> Vec<Vec<usize>> {
        self.dependence.chain_rows(self.chains.as_deref(), self.iterations.as_deref(), self.rows())
    }

    /// Checks the draws, which anyone may have built by hand, and keeps their memory.
    ///
    /// # Errors
    ///
    /// If they are empty or not finite, or their names, weights or chains do not fit them.
    pub fn into_sample(self) -> Result<Sample> {
        let weights = self.weights.clone().unwrap_or_else(|| vec![1.0; self.rows()]);
        let points = WeightedPoints::new(Points::new(self.names.len(), self.values)?, weights)?;
        let sample = Sample::named(points, self.names, &self.columns)?.with_long_integers(self.long_integers)?;
        let mut sample = sample.with_order(self.chains, self.iterations, self.dependence)?;
        let dropped = self.dropped.iter().map(ToString::to_string).collect();
        let left_out = self.dropped.iter().flat_map(Dropped::columns).collect();
        sample.remarks = Remarks { dropped, left_out, notes: self.notes, unmarked_burn_in: self.unmarked_burn_in };
        Ok(sample)
    }
}

/// A [`Sample`], or [`Draws`] that are copied into one.
pub trait ToSample {
    /// The checked sample.
    ///
    /// # Errors
    ///
    /// As [`Draws::into_sample`].
    fn to_sample(&self) -> Result<Cow<'_, Sample>>;
}

impl ToSample for Sample {
    fn to_sample(&self) -> Result<Cow<'_, Sample>> {
        Ok(Cow::Borrowed(self))
    }
}

impl ToSample for Draws {
    fn to_sample(&self) -> Result<Cow<'_, Sample>> {
        self.clone().into_sample().map(Cow::Owned)
    }
}
