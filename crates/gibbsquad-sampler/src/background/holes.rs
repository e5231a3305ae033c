//! Watching for NaN, which every sampler takes for a wall.

use std::sync::{Mutex, PoisonError};

use gibbsquad_core::Error;
use gibbsquad_core::linalg::dot;
use gibbsquad_model::{LogDensity, Support};

use super::modes::Mode;

/// A density that remembers the NaN nearest to each mode.
pub(super) struct Watched<'a> {
    target: &'a dyn LogDensity,
    modes: &'a [Mode],
    /// For each mode, a squared distance and the point.
    nearest: Mutex<Vec<(f64, Vec<f64>)>>,
}

impl<'a> Watched<'a> {
    pub fn new(target: &'a dyn LogDensity, modes: &'a [Mode]) -> Self {
        Self { target, modes, nearest: Mutex::new(vec![(f64::INFINITY, Vec::new()); modes.len()]) }
    }

    fn note(&self, point: &[f64]) {
        let mut nearest = self.nearest.lock().unwrap_or_else(PoisonError::into_inner);
        for (mode, nearest) in self.modes.iter().zip(nearest.iter_mut()) {
            let whitened = mode.frame.whiten(point);
            if dot(&whitened, &whitened) < nearest.0 {
                *nearest = (dot(&whitened, &whitened), point.to_vec());
            }
        }
    }

    /// Refuses a NaN that begins where the density still has mass. Overflow far out, and the logarithm of a negative
    /// number where the density has fallen to zero, cut off nothing.
    pub fn check(&self, support: &Support) -> Result<(), Error> {
        let nearest = self.nearest.lock().unwrap_or_else(PoisonError::into_inner);
        for (mode, (_, hole)) in self.modes.iter().zip(nearest.iter()).filter(|(_, (_, hole))| !hole.is_empty()) {
            let mut inside = mode.point.clone();
            let mut outside = hole.clone();
            let mut gradient = inside.clone();
            for _ in 0..50 {
                let middle: Vec<f64> = inside.iter().zip(&outside).map(|(a, b)| a.midpoint(*b)).collect();
                let value = self.target.log_density_and_gradient(&middle, &mut gradient);
                if is_hole(value, &gradient) {
                    outside = middle;
                } else {
                    inside = middle;
                }
            }
            // A Gaussian's log density is within this of its top on all but about a millionth of its mass.
            let dim = inside.len() as f64;
            if self.target.log_density(&inside) > mode.log_density - (0.5 * dim + 4.0 * dim.sqrt() + 8.0) {
                let mut point = hole.clone();
                support.constrain(hole, &mut point);
                point.truncate(10);
                return Err(Error::Settings(format!(
                    "the log density or its gradient is NaN at {point:.4?}, beside points of high density: mend it, \
                     or if that is outside the support, declare the bounds or return −inf there"
                )));
            }
        }
        Ok(())
    }
}

fn is_hole(log_density: f64, gradient: &[f64]) -> bool {
    log_density.is_nan() || (log_density.is_finite() && gradient.iter().any(|slope| slope.is_nan()))
}

impl LogDensity for Watched<'_> {
    fn dim(&self) -> usize {
        self.target.dim()
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let log_density = self.target.log_density_and_gradient(point, gradient);
        if is_hole(log_density, gradient) {
            self.note(point);
        }
        log_density
    }

    fn log_density(&self, point: &[f64]) -> f64 {
        let log_density = self.target.log_density(point);
        if log_density.is_nan() {
            self.note(point);
        }
        log_density
    }

    fn is_log_concave(&self) -> bool {
        self.target.is_log_concave()
    }
}
