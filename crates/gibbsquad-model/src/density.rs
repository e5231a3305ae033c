//! What a sampler needs to know about a distribution.

use crate::Support;

/// A differentiable log density on ℝᵈ, known up to a constant.
///
/// Outside the support, return `f64::NEG_INFINITY`; the gradient is ignored there. NaN is taken for the same only where
/// the density has faded already, and is otherwise an error.
pub trait LogDensity: Sync {
    /// The number of coordinates, d.
    fn dim(&self) -> usize;

    /// The log density at `point`. Overwrites `gradient` with its gradient.
    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64;

    /// The log density alone. Override it where that is cheaper.
    fn log_density(&self, point: &[f64]) -> f64 {
        self.log_density_and_gradient(point, &mut vec![0.0; point.len()])
    }

    /// Whether the density is positive at `point`. Override it where that is cheaper.
    fn is_positive(&self, point: &[f64]) -> bool {
        self.log_density(point).is_finite()
    }

    /// Where the density is positive, if that is known. Samplers do better when they are told.
    fn support(&self) -> Support {
        Support::Everywhere
    }

    /// A promise that the density is log-concave, so that nobody needs to search for a second mode.
    fn is_log_concave(&self) -> bool {
        false
    }
}

/// A density given by a closure that fills the gradient and returns the log density.
///
/// ```
/// use gibbsquad_model::{FnDensity, LogDensity, Support};
///
/// let exponential = FnDensity::new(1, |x: &[f64], gradient: &mut [f64]| {
///     gradient[0] = -1.0;
///     -x[0]
/// })
/// .within(Support::Bounds(vec![(0.0, f64::INFINITY)]));
/// assert_eq!(exponential.log_density(&[2.0]), -2.0);
/// assert_eq!(exponential.log_density(&[-2.0]), f64::NEG_INFINITY);
/// ```
pub struct FnDensity<F> {
    dim: usize,
    function: F,
    support: Support,
    log_concave: bool,
}

impl<F: Fn(&[f64], &mut [f64]) -> f64 + Sync> FnDensity<F> {
    /// A density on all of ℝᵈ.
    pub fn new(dim: usize, function: F) -> Self {
        Self { dim, function, support: Support::Everywhere, log_concave: false }
    }

    /// Restricts the density. The closure is never called outside `support`.
    pub fn within(self, support: Support) -> Self {
        Self { support, ..self }
    }

    /// Sets [`LogDensity::is_log_concave`].
    pub fn log_concave(self, log_concave: bool) -> Self {
        Self { log_concave, ..self }
    }
}

impl<F: Fn(&[f64], &mut [f64]) -> f64 + Sync> LogDensity for FnDensity<F> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        if self.support.contains(point) { (self.function)(point, gradient) } else { f64::NEG_INFINITY }
    }

    fn support(&self) -> Support {
        self.support.clone()
    }

    fn is_log_concave(&self) -> bool {
        self.log_concave
    }
}
