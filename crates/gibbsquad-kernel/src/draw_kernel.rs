//! The kernel between draws, and its rows over a pool of candidates.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Embedding;
use crate::simd::rows::{self, Line, WIDTH};

/// K = −a·√(‖y − y′‖² + c) + b·(1 + y·y′)² − g·meanₖ|uₖ − u′ₖ|, on the coordinates of an [`Embedding`].
///
/// The first term spreads nodes, the second balances means and covariances, and the third balances every marginal.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DrawKernel {
    /// a.
    pub distance: f32,
    /// c.
    pub offset: f32,
    /// b.
    pub moments: f32,
    /// g.
    pub marginals: f32,
}

impl DrawKernel {
    /// K between two rows, in double precision.
    pub fn between(&self, embedding: &Embedding, first: usize, second: usize) -> f64 {
        let ((y, u), (other_y, other_u)) = (embedding.point(first), embedding.point(second));
        let sum = |a: &[f32], b: &[f32], term: fn(f64, f64) -> f64| -> f64 {
            a.iter().zip(b).map(|(&a, &b)| term(a.into(), b.into())).sum()
        };
        let distance = (sum(y, other_y, |a, b| (a - b) * (a - b)) + f64::from(self.offset)).sqrt();
        let base = 1.0 + sum(y, other_y, |a, b| a * b);
        let rank_gap = sum(u, other_u, |a, b| (a - b).abs()) / u.len().max(1) as f64;
        f64::from(self.moments) * base * base
            - f64::from(self.distance) * distance
            - f64::from(self.marginals) * rank_gap
    }
}

/// One single-precision number for each of some [`Candidates`], laid out for SIMD.
#[derive(Debug, Clone)]
pub struct Row(Vec<Line>);

impl Row {
    /// Takes the candidates' values, and fills the last lanes with `padding`: +∞ never looks like a minimum.
    pub fn new(values: &[f64], padding: f32) -> Self {
        let line = |values: &[f64]| Line::from_fn(|lane| values.get(lane).map_or(padding, |&value| value as f32));
        Self(values.chunks(WIDTH).map(line).collect())
    }

    /// One candidate's value.
    pub fn get(&self, candidate: usize) -> f32 {
        self.0[candidate / WIDTH].values()[candidate % WIDTH]
    }

    /// Sets one candidate's value.
    pub fn set(&mut self, candidate: usize, value: f32) {
        self.0[candidate / WIDTH].values_mut()[candidate % WIDTH] = value;
    }

    /// Adds `factor` times `other`.
    pub fn add(&mut self, factor: f32, other: &Self) {
        rows::add(&mut self.0, factor, &other.0);
    }

    /// Fills `lowest` with the candidates, in order, at which `self − other` is within `margin` of its minimum, each
    /// with its height above that minimum. `guess` is any candidate; the lower it is, the faster the search.
    pub fn lowest_without(&self, other: &Self, guess: usize, margin: f32, lowest: &mut Vec<(usize, f32)>) {
        rows::lowest_differences(&self.0, &other.0, self.get(guess) - other.get(guess), margin, lowest);
    }
}

/// Some rows of an [`Embedding`], laid out so that a kernel is evaluated against all of them at once.
pub struct Candidates<'a> {
    embedding: &'a Embedding,
    count: usize,
    /// For each group of candidates: ‖y‖², then y, then u.
    lines: Vec<Line>,
}

impl<'a> Candidates<'a> {
    /// The candidates are these rows of `embedding`.
    pub fn new(embedding: &'a Embedding, rows: &[usize]) -> Self {
        let mut lines = vec![Line::from_fn(|_| 0.0); rows.len().div_ceil(WIDTH) * (embedding.width() + 1)];
        for (group, rows) in lines.chunks_exact_mut(embedding.width() + 1).zip(rows.chunks(WIDTH)) {
            for (lane, &row) in rows.iter().enumerate() {
                let (y, u) = embedding.point(row);
                let squared_norm: f32 = y.iter().map(|y| y * y).sum();
                let values = [&squared_norm].into_iter().chain(y).chain(u);
                group.iter_mut().zip(values).for_each(|(line, &value)| line.values_mut()[lane] = value);
            }
        }
        Self { embedding, count: rows.len(), lines }
    }

    /// Sets `into` to K between each candidate and one row of the embedding.
    pub fn fill_row(&self, kernel: &DrawKernel, row: usize, into: &mut Row) {
        rows::fill(kernel, &self.lines, self.embedding.point(row), &mut into.0);
    }

    /// For each candidate, Σ wᵢ·K(candidate, i) over a range of the embedding's rows. `weights` covers all rows.
    pub fn weighted_sums(&self, kernel: &DrawKernel, range: Range<usize>, weights: &[f64]) -> Vec<f64> {
        let mut sums = rows::weighted_sums(kernel, &self.lines, self.embedding, range, weights);
        sums.truncate(self.count);
        sums
    }
}
