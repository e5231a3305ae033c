//! Which chain each row is in, and in what order the rows were drawn.

use std::collections::HashMap;

use super::source::Source;
use crate::error::Result;
use crate::text::number::is_missing_label;

/// The rows of the first iteration that a chain has several times, with different values. Resampling makes only copies.
pub(super) fn first_repeat(
    chains: &[Vec<usize>],
    iterations: &[i64],
    are_alike: impl Fn(usize, usize) -> bool,
) -> Option<Vec<usize>> {
    let mut draws = chains.iter().flat_map(|rows| rows.chunk_by(|&a, &b| iterations[a] == iterations[b]));
    draws.find(|rows| rows[1..].iter().any(|&row| !are_alike(rows[0], row))).map(<[usize]>::to_vec)
}

/// The values as integers, or the first row at which one is not.
pub(super) fn whole_numbers(values: impl Iterator<Item = f64>) -> std::result::Result<Vec<i64>, usize> {
    let whole = |(row, value): (usize, f64)| {
        if value.fract() == 0.0 && value.abs() < 1e12 { Ok(value as i64) } else { Err(row) }
    };
    values.enumerate().map(whole).collect()
}

/// Numbers the chains from 1 as they first appear.
pub(super) fn named_chains(source: &dyn Source, column: usize) -> Result<Vec<i64>> {
    let mut numbers = HashMap::new();
    let number = |(row, label): (usize, String)| {
        if is_missing_label(&label) {
            return Err(source.error_at(row, column, "the chain is missing"));
        }
        let next = numbers.len() as i64 + 1;
        Ok(*numbers.entry(label).or_insert(next))
    };
    source.labels(column)?.into_iter().enumerate().map(number).collect()
}
