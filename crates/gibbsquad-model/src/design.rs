//! The design matrix of a linear classifier.

use crate::{ModelError, dot};

/// The features with a last column of ones, stored by column so that loops run along the rows.
#[derive(Debug, Clone)]
pub(crate) struct Design {
    rows: usize,
    columns: Vec<f64>,
}

impl Design {
    pub fn new(features: &[f64], rows: usize) -> Result<Self, ModelError> {
        if rows == 0 || !features.len().is_multiple_of(rows) {
            return Err(ModelError::Settings(format!("{} feature values do not fill {rows} rows", features.len())));
        }
        if !features.iter().all(|value| value.is_finite()) {
            return Err(ModelError::Settings("every feature value must be finite".into()));
        }
        let width = features.len() / rows;
        let by_column = (0..width).flat_map(|column| features[column..].iter().step_by(width).copied());
        Ok(Self { rows, columns: by_column.chain(std::iter::repeat_n(1.0, rows)).collect() })
    }

    /// Coefficients per logit, the intercept included.
    pub fn width(&self) -> usize {
        self.columns.len() / self.rows
    }

    /// Adds Xθ to `logits`.
    pub fn add_logits(&self, coefficients: &[f64], logits: &mut [f64]) {
        for (column, coefficient) in self.columns.chunks_exact(self.rows).zip(coefficients) {
            for (logit, value) in logits.iter_mut().zip(column) {
                *logit += coefficient * value;
            }
        }
    }

    /// Sets `gradient` to Xᵀ·`residuals`.
    pub fn pull_back(&self, residuals: &[f64], gradient: &mut [f64]) {
        for (column, slot) in self.columns.chunks_exact(self.rows).zip(gradient) {
            *slot = dot(column, residuals);
        }
    }
}

/// θ·[x, 1].
pub(crate) fn logit(coefficients: &[f64], features: &[f64]) -> f64 {
    dot(&coefficients[..features.len()], features) + coefficients[features.len()]
}

/// Σ log fᵢ for factors of at least 1, with one logarithm for hundreds of them.
pub(crate) struct LogProduct {
    logarithm: f64,
    product: f64,
}

impl LogProduct {
    pub fn new() -> Self {
        Self { logarithm: 0.0, product: 1.0 }
    }

    pub fn include(&mut self, factor: f64) {
        self.product *= factor;
        if self.product > 1e200 {
            *self = Self { logarithm: self.total(), product: 1.0 };
        }
    }

    pub fn total(&self) -> f64 {
        self.logarithm + libm::log(self.product)
    }
}
