//! The coordinates in which draws are compared.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::KernelError;
use crate::linalg::{Eigen, Mat, MatRef, Standardiser, product};

/// The most principal directions, and the most columns with ranks. It bounds the cost of a kernel value.
const MAX_COORDINATES: usize = 128;

/// Whitening only in part keeps weight on the directions in which the columns themselves vary most.
const RIDGE: f64 = 3.0;

/// Rows are handled in blocks of about this many values, whose results are added in order.
const BLOCK_VALUES: usize = 1 << 19;

/// Each draw as the point (y, u) that a [`DrawKernel`](crate::DrawKernel) compares.
///
/// y is the standardised draw on the principal axes of the correlation matrix, each divided by √(λ + 3), and scaled
/// so that E‖y‖² = 1. u holds each column's mid-rank, between 0 and 1. Constant columns play no part. Beyond 128
/// columns, y keeps a sketch of the leading 128 axes and u keeps 128 evenly spaced columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    axes: usize,
    ranks: usize,
    coordinates: Vec<f32>,
}

impl Embedding {
    /// Embeds `values`, given as rows of `dim` finite numbers, under `weights` that sum to 1.
    ///
    /// A row of weight zero gets coordinates and has no effect on the others'. Also returns, for each row, the
    /// weighted mean of |uₖ − u′ₖ| over all rows and columns, which the sort yields for free.
    ///
    /// # Errors
    ///
    /// If there is not one weight for each row, or a value is not finite.
    pub fn new(values: &[f64], dim: usize, weights: &[f64]) -> Result<(Self, Vec<f64>), KernelError> {
        if dim == 0 || values.len() != dim * weights.len() || !values.iter().all(|value| value.is_finite()) {
            return Err(KernelError("the draws must be rows of finite numbers, with one weight each".into()));
        }
        let scores = Scores::new(values, dim, weights);
        let map = scores.map_to_axes()?;
        let (axes, ranks) = (map.ncols(), scores.columns.len().min(MAX_COORDINATES));
        // One idle coordinate gives rows a width even when every column is constant.
        let mut embedding = Self { axes: axes.max(1), ranks, coordinates: Vec::new() };
        let width = embedding.width();
        embedding.coordinates = vec![0.0; weights.len() * width];
        embedding.coordinates.par_chunks_mut(scores.block_rows() * width).enumerate().for_each(|(block, slots)| {
            let projected = product(scores.block(block, false).as_ref(), map.as_ref());
            for (i, slot) in slots.chunks_exact_mut(width).enumerate() {
                (0..axes).for_each(|k| slot[k] = projected[(i, k)] as f32);
            }
        });
        let mut mean_gaps = vec![0.0; weights.len()];
        let picks: Vec<usize> = (0..ranks).collect();
        // A few columns at a time, to bound the memory of the sorts.
        for picks in picks.chunks(4) {
            let column = |k: usize| scores.columns[k * scores.columns.len() / ranks].0;
            let ranked: Vec<_> = picks.par_iter().map(|&k| mid_ranks(&values[column(k)..], dim, weights)).collect();
            for (k, ranked) in picks.iter().zip(ranked) {
                for (i, (rank, gap)) in ranked.into_iter().enumerate() {
                    embedding.coordinates[i * width + embedding.axes + k] = rank as f32;
                    mean_gaps[i] += gap / ranks as f64;
                }
            }
        }
        Ok((embedding, mean_gaps))
    }

    /// The rows at these positions.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { coordinates: rows.iter().flat_map(|&row| self.row(row)).copied().collect(), ..*self }
    }

    /// The number of rows, or `None` if a deserialised embedding is not a whole number of finite rows.
    pub fn checked_len(&self) -> Option<usize> {
        let is_whole = self.axes > 0
            && self.axes.max(self.ranks) <= MAX_COORDINATES
            && self.coordinates.len().is_multiple_of(self.width())
            && self.coordinates.iter().all(|value| value.is_finite());
        is_whole.then(|| self.coordinates.len() / self.width())
    }

    /// The number of coordinates in y and u together.
    pub fn width(&self) -> usize {
        self.axes + self.ranks
    }

    /// The y and u of one row.
    pub fn point(&self, row: usize) -> (&[f32], &[f32]) {
        self.row(row).split_at(self.axes)
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.coordinates[row * self.width()..][..self.width()]
    }
}

/// The standardised columns that vary, computed block by block.
struct Scores<'a> {
    values: &'a [f64],
    dim: usize,
    weights: &'a [f64],
    columns: Vec<(usize, Standardiser)>,
}

impl<'a> Scores<'a> {
    fn new(values: &'a [f64], dim: usize, weights: &'a [f64]) -> Self {
        let summarise = |k: usize| {
            let column: Vec<f64> = values[k..].iter().step_by(dim).copied().collect();
            (k, Standardiser::of(column.iter().copied().zip(weights.iter().copied())))
        };
        let columns = (0..dim).into_par_iter().map(summarise).filter(|(_, column)| !column.is_constant()).collect();
        Self { values, dim, weights, columns }
    }

    fn block_rows(&self) -> usize {
        (BLOCK_VALUES / self.dim).max(64)
    }

    /// Some rows of scores, times √weight if `weighted`.
    fn block(&self, block: usize, weighted: bool) -> Mat<f64> {
        // Only rows of next to no weight lie further out, and their kernel values must fit in an f32.
        const FURTHEST: f64 = 1e4;
        let first = block * self.block_rows();
        let rows = self.block_rows().min(self.weights.len() - first);
        let factor = |i: usize| if weighted { self.weights[first + i].sqrt() } else { 1.0 };
        Mat::from_fn(rows, self.columns.len(), |i, k| {
            let (index, column) = self.columns[k];
            column.score(self.values[(first + i) * self.dim + index]).clamp(-FURTHEST, FURTHEST) * factor(i)
        })
    }

    /// The correlation matrix times `basis`, or the matrix itself.
    fn correlation_times(&self, basis: Option<MatRef<'_, f64>>) -> Mat<f64> {
        let blocks: Vec<usize> = (0..self.weights.len().div_ceil(self.block_rows())).collect();
        let mut total = Mat::zeros(self.columns.len(), basis.map_or(self.columns.len(), |basis| basis.ncols()));
        for blocks in blocks.chunks(8) {
            let part = |&block: &usize| {
                let scores = self.block(block, true);
                let projected = basis.map(|basis| product(scores.as_ref(), basis));
                product(scores.transpose(), projected.as_ref().unwrap_or(&scores).as_ref())
            };
            blocks.par_iter().map(part).collect::<Vec<_>>().iter().for_each(|part| total += part);
        }
        total
    }

    /// The matrix that takes scores to y.
    fn map_to_axes(&self) -> Result<Mat<f64>, KernelError> {
        let count = self.columns.len();
        if count == 0 {
            return Ok(Mat::zeros(0, 0));
        }
        let partly_whitened = |covariance: Mat<f64>| {
            let eigen = Eigen::of(covariance.as_ref())?;
            let total: f64 = eigen.values.iter().map(|value| value.max(0.0) / (value.max(0.0) + RIDGE)).sum();
            Ok(scaled_axes(&eigen, |value| 1.0 / ((value + RIDGE) * total).sqrt()))
        };
        if count <= MAX_COORDINATES {
            return partly_whitened(self.correlation_times(None));
        }
        // One power iteration from a fixed matrix of signs finds the leading axes (Halko, Martinsson and Tropp).
        let signs = Mat::from_fn(count, MAX_COORDINATES, |i, j| scrambled_sign((i * MAX_COORDINATES + j) as u64));
        let range = self.correlation_times(Some(signs.as_ref()));
        let gram = Eigen::of(product(range.transpose(), range.as_ref()).as_ref())?;
        let basis = product(range.as_ref(), scaled_axes(&gram, |value| 1.0 / value.sqrt()).as_ref());
        let map = partly_whitened(product(basis.transpose(), self.correlation_times(Some(basis.as_ref())).as_ref()))?;
        Ok(product(basis.as_ref(), map.as_ref()))
    }
}

/// The eigenvectors outside the null space, each times a function of its eigenvalue.
fn scaled_axes(eigen: &Eigen, scale: impl Fn(f64) -> f64) -> Mat<f64> {
    let size = eigen.values.len();
    let null = eigen.values.iter().filter(|&&value| value <= 1e-12 * eigen.values[size - 1]).count();
    Mat::from_fn(size, size - null, |i, k| eigen.vectors[(i, null + k)] * scale(eigen.values[null + k]))
}

/// ±1 from a multiplicative hash of `index`.
fn scrambled_sign(index: u64) -> f64 {
    let hash = (0..3).fold(index + 1, |hash, _| (hash ^ (hash >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    if hash >> 63 == 0 { 1.0 } else { -1.0 }
}

/// For each row, the mid-rank u of every `stride`-th value, and the weighted mean of |u − u′|.
fn mid_ranks(values: &[f64], stride: usize, weights: &[f64]) -> Vec<(f64, f64)> {
    // Adding zero turns −0 into 0.
    let mut order: Vec<(f64, usize)> = values.iter().step_by(stride).map(|value| value + 0.0).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranked, mut below, mut moment_below) = (vec![(0.0, 0.0); weights.len()], 0.0, 0.0);
    for ties in order.chunk_by(|a, b| a.0 == b.0) {
        let weight: f64 = ties.iter().map(|&(_, row)| weights[row]).sum();
        let rank = below + 0.5 * weight;
        // |u − u′| = u′ − u + 2(u − u′)₊, and mid-ranks have mean ½.
        let gap = 0.5 - rank + 2.0 * (rank * below - moment_below);
        ties.iter().for_each(|&(_, row)| ranked[row] = (rank, gap));
        (below, moment_below) = (below + weight, moment_below + weight * rank);
    }
    ranked
}
