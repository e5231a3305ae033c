//! Standardised columns, and their partly whitened principal axes.

use gibbsquad_core::linalg::{Eigen, Mat, MatRef, product};
use gibbsquad_core::{Error, Points, Sample, Standardiser, Term, WeightedPoints};
use rayon::prelude::*;

use crate::SpaceTuning;
use crate::totals::FURTHEST;

/// Rows are handled in blocks of about this many values, whose results are added in order.
const BLOCK_VALUES: usize = 1 << 19;

/// The terms that vary, each with its scale.
#[derive(Debug, Clone)]
pub struct Scores {
    pub columns: Vec<(Term, Standardiser)>,
    dim: usize,
}

impl Scores {
    pub fn of(sample: &Sample) -> Self {
        let terms = Term::all_of(sample, sample.columns()).into_par_iter();
        let scaled = terms.map(|term| (term, term.standardiser(sample)));
        Self { columns: scaled.filter(|(_, scale)| !scale.is_constant()).collect(), dim: sample.points().dim() }
    }

    /// The values in one block of rows.
    pub fn block_length(&self) -> usize {
        (BLOCK_VALUES / self.dim).max(64) * self.dim
    }

    /// The scores of some rows, each times a `factor`.
    pub fn of_block(&self, values: &[f64], factor: impl Fn(usize) -> f64) -> Mat<f64> {
        Mat::from_fn(values.len() / self.dim, self.columns.len(), |i, k| {
            let (term, scale) = self.columns[k];
            scale.score(term.at(&values[i * self.dim..])).clamp(-FURTHEST, FURTHEST) * factor(i)
        })
    }

    /// The matrix that takes scores to y: each principal axis over √(λ + ridge), all scaled so that E‖y‖² = 1.
    pub fn map_to_axes(&self, sample: &WeightedPoints, tuning: &SpaceTuning) -> Result<Mat<f64>, Error> {
        let count = self.columns.len();
        let most = tuning.most_coordinates;
        let ridge = tuning.ridge;
        if count == 0 {
            return Ok(Mat::zeros(0, 0));
        }
        let correlation_times = |basis: Option<MatRef<'_, f64>>| self.correlation_times(sample, basis);
        let partly_whitened = |covariance: Mat<f64>| {
            let eigen = Eigen::of(covariance.as_ref())?;
            let total: f64 = eigen.values.iter().map(|value| value.max(0.0) / (value.max(0.0) + ridge)).sum();
            Ok::<_, Error>(scaled_axes(&eigen, |value| 1.0 / ((value + ridge) * total).sqrt()))
        };
        if count <= most {
            return partly_whitened(correlation_times(None));
        }
        // One power iteration from a fixed matrix of signs finds the leading axes (Halko, Martinsson and Tropp).
        let signs = Mat::from_fn(count, most, |i, j| scrambled_sign((i * most + j) as u64));
        let range = correlation_times(Some(signs.as_ref()));
        let gram = Eigen::of(product(range.transpose(), range.as_ref()).as_ref())?;
        let basis = product(range.as_ref(), scaled_axes(&gram, |value| 1.0 / value.sqrt()).as_ref());
        let map = partly_whitened(product(basis.transpose(), correlation_times(Some(basis.as_ref())).as_ref()))?;
        Ok(product(basis.as_ref(), map.as_ref()))
    }

    /// The correlation matrix times `basis`, or the matrix itself.
    fn correlation_times(&self, sample: &WeightedPoints, basis: Option<MatRef<'_, f64>>) -> Mat<f64> {
        // A few blocks at a time, to bound the memory of their products.
        const BLOCKS_AT_ONCE: usize = 8;
        let points: &Points = sample.points();
        let weights = sample.weights().chunks(self.block_length() / self.dim);
        let blocks: Vec<(&[f64], &[f64])> = points.values().chunks(self.block_length()).zip(weights).collect();
        let part = |&(values, weights): &(&[f64], &[f64])| {
            let scores = self.of_block(values, |i| weights[i].sqrt());
            let projected = basis.map(|basis| product(scores.as_ref(), basis));
            product(scores.transpose(), projected.as_ref().unwrap_or(&scores).as_ref())
        };
        let mut total = Mat::zeros(self.columns.len(), basis.map_or(self.columns.len(), |basis| basis.ncols()));
        for blocks in blocks.chunks(BLOCKS_AT_ONCE) {
            for part in blocks.par_iter().map(part).collect::<Vec<_>>() {
                total += part;
            }
        }
        total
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
