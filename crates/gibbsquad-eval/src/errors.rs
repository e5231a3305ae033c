//! The arithmetic of error budgets that all estimators share.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{BatchLayout, MeanError};

/// The draws' own error in a mean.
pub(crate) struct DrawsError {
    pub variance: f64,
    pub freedom: f64,
}

impl DrawsError {
    /// From centred batch sums, which it scales into that error's loadings.
    ///
    /// A heavy batch pulls the mean towards itself and so hides its own error; the jackknife undoes that. And where a
    /// few batches carry the variance, it has no more degrees of freedom than they give.
    pub fn new(layout: &BatchLayout, sums: &mut [f64]) -> Self {
        let heavy = 2.0 / sums.len() as f64;
        for (sum, weight) in sums.iter_mut().zip(&layout.weights) {
            *sum /= (1.0 - (weight - heavy).max(0.0)).max(0.01);
        }
        let MeanError { variance, freedom } = layout.error(sums);
        rescale(sums, 1.0);
        // Normal sums have Σs⁴ = 3/count, when Σs² = 1.
        let carriers = 3.0 / sums.iter().map(|sum| sum.powi(4)).sum::<f64>();
        rescale(sums, variance);
        Self { variance, freedom: freedom.min(carriers) }
    }
}

/// The degrees of freedom (Σvᵢ)²/Σ(vᵢ²/νᵢ) of a sum of variances vᵢ, each with νᵢ of its own.
pub(crate) fn satterthwaite(parts: &[(f64, f64)]) -> f64 {
    let total: f64 = parts.iter().map(|(variance, _)| variance).sum();
    let uncertainty: f64 = parts.iter().map(|(variance, freedom)| (variance / total).powi(2) / freedom).sum();
    if uncertainty > 0.0 { 1.0 / uncertainty } else { parts[0].1 }
}

/// Scales the terms so that their squares sum to `variance`, unless all are zero.
pub(crate) fn rescale(terms: &mut [f64], variance: f64) {
    let factor = (variance / dot(terms, terms)).sqrt();
    for term in terms {
        *term = if factor.is_finite() { *term * factor } else { 0.0 };
    }
}

/// The [growth](crate::Budget::growth) of a variance with this `slope` in the truth. The other side is not shortened.
pub(crate) fn towards(slope: f64) -> (f64, f64) {
    ((-slope).max(0.0), slope.max(0.0))
}
