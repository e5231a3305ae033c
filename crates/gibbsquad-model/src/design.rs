//! The design matrix of a linear classifier, in blocks that stay in the cache.
//!
//! Rows lie in the SIMD lanes and no multiply-add is fused, so every CPU gives the same bits.

use gibbsquad_core::linalg::{add_scaled, dot};
use gibbsquad_core::tiles::LANES;
use gibbsquad_core::{Error, vectorised};

/// The rows in a block.
pub(crate) const ROWS: usize = 64;

/// One number for each row of a block.
pub(crate) type Line = [f64; ROWS];

/// Keeps a SIMD load within one cache line.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Aligned<T>(T);

/// The features with a last column of ones. The last block is filled up with rows of no weight.
#[derive(Debug, Clone)]
pub(crate) struct Design {
    rows: usize,
    /// Block after block, column after column.
    columns: Vec<Aligned<Line>>,
    weights: Vec<Line>,
}

impl Design {
    pub fn new(features: &[f64], rows: usize) -> Result<Self, Error> {
        if rows == 0 || !features.len().is_multiple_of(rows) {
            return Err(Error::Settings(format!("{} feature values do not fill {rows} rows", features.len())));
        }
        if !features.iter().all(|value| value.is_finite()) {
            return Err(Error::Settings("every feature value must be finite".into()));
        }
        let count = features.len() / rows;
        let mut columns = vec![Aligned([1.0; ROWS]); rows.div_ceil(ROWS) * (count + 1)];
        for (at, &value) in features.iter().enumerate() {
            let row = at / count;
            let column = at % count;
            columns[row / ROWS * (count + 1) + column].0[row % ROWS] = value;
        }
        Ok(Self { rows, columns, weights: lines_of(&vec![1.0; rows]) })
    }

    pub fn weighted(self, weights: &[f64]) -> Result<Self, Error> {
        if weights.len() != self.rows || !weights.iter().all(|&weight| weight >= 0.0 && weight.is_finite()) {
            return Err(Error::Settings("each row needs a finite weight that is not negative".into()));
        }
        Ok(Self { weights: lines_of(weights), ..self })
    }

    /// Coefficients per logit, the intercept included.
    pub fn width(&self) -> usize {
        self.columns.len() / self.weights.len()
    }

    /// The weighted sum of the rows' log likelihoods, for one vector of `coefficients` after another.
    ///
    /// `link` gets a block's number and logits. It returns each row's log likelihood, and leaves its slope in each logit.
    pub fn log_likelihood(
        &self,
        coefficients: &[f64],
        gradient: Option<&mut [f64]>,
        link: impl Fn(usize, &mut [Line]) -> Line,
    ) -> f64 {
        let width = self.width();
        let mut logits = vec![[0.0; ROWS]; coefficients.len() / width];
        let mut residuals = vec![Aligned([0.0; ROWS]); logits.len()];
        let mut slopes = vec![Aligned([0.0; LANES]); if gradient.is_some() { coefficients.len() } else { 0 }];
        let mut total = [0.0; LANES];
        for (number, (block, weights)) in self.columns.chunks_exact(width).zip(&self.weights).enumerate() {
            vectorised!(fill_logits(block, coefficients, &mut logits));
            let terms = link(number, &mut logits);
            vectorised!({
                add_products(&mut total, &terms, weights);
                for (Aligned(weighted), plain) in residuals.iter_mut().zip(&logits) {
                    *weighted = *plain;
                    for (residual, weight) in weighted.iter_mut().zip(weights) {
                        *residual *= weight;
                    }
                }
                add_slopes(block, &residuals, &mut slopes);
            });
        }
        for (at, slot) in gradient.into_iter().flatten().enumerate() {
            *slot = slopes[at % width * logits.len() + at / width].0.iter().sum();
        }
        total.iter().sum()
    }
}

#[inline(always)]
fn fill_logits(block: &[Aligned<Line>], coefficients: &[f64], logits: &mut [Line]) {
    for (slot, coefficients) in logits.iter_mut().zip(coefficients.chunks_exact(block.len())) {
        let mut sums = [0.0; ROWS];
        for (Aligned(column), coefficient) in block.iter().zip(coefficients) {
            add_scaled(&mut sums, *coefficient, column);
        }
        *slot = sums;
    }
}

/// `slopes` has each class's sums for one column after another, so that a column is fetched once.
#[inline(always)]
fn add_slopes(block: &[Aligned<Line>], residuals: &[Aligned<Line>], slopes: &mut [Aligned<[f64; LANES]>]) {
    for (&Aligned(column), slopes) in block.iter().zip(slopes.chunks_exact_mut(residuals.len())) {
        for (Aligned(sums), Aligned(residuals)) in slopes.iter_mut().zip(residuals) {
            add_products(sums, &column, residuals);
            // Otherwise the compiler vectorises this loop in place of the lanes, with gathers that take four times as long.
            std::hint::black_box(());
        }
    }
}

#[inline(always)]
fn add_products(sums: &mut [f64; LANES], left: &Line, right: &Line) {
    let mut own = *sums;
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            own[lane] += left[lane] * right[lane];
        }
    }
    *sums = own;
}

/// With zeros after the last.
pub(crate) fn lines_of(values: &[f64]) -> Vec<Line> {
    values.chunks(ROWS).map(|part| std::array::from_fn(|row| part.get(row).copied().unwrap_or(0.0))).collect()
}

/// θ·[x, 1].
pub(crate) fn logit(coefficients: &[f64], features: &[f64]) -> f64 {
    dot(&coefficients[..features.len()], features) + coefficients[features.len()]
}
