//! Densities with known moments, for tests and studies.

use gibbsquad_core::linalg::dot;

use crate::{LogDensity, Support};

/// A centred Gaussian whose principal axes are not the coordinate axes.
///
/// The axes are the coordinate axes reflected in the plane normal to (1, 2, …, d).
#[derive(Debug, Clone)]
pub struct Gaussian {
    /// The standard deviation along each principal axis.
    pub sds: Vec<f64>,
}

impl Gaussian {
    /// N(0, I).
    pub fn standard(dim: usize) -> Self {
        Self { sds: vec![1.0; dim] }
    }

    /// Coordinates along the principal axes, which are independent. The map is its own inverse.
    pub fn principal(&self, point: &[f64]) -> Vec<f64> {
        let normal: Vec<f64> = (1..=point.len()).map(|k| k as f64).collect();
        let along = 2.0 * dot(point, &normal) / dot(&normal, &normal);
        point.iter().zip(&normal).map(|(x, n)| x - along * n).collect()
    }
}

impl LogDensity for Gaussian {
    fn dim(&self) -> usize {
        self.sds.len()
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let principal = self.principal(point);
        let pull: Vec<f64> = principal.iter().zip(&self.sds).map(|(x, sd)| -x / (sd * sd)).collect();
        gradient.copy_from_slice(&self.principal(&pull));
        0.5 * dot(&principal, &pull)
    }

    fn is_log_concave(&self) -> bool {
        true
    }
}

/// x ~ N(0, 1) and y | x ~ N(b(x² − 1), 1). Both means are 0, and y has variance 1 + 2b².
#[derive(Debug, Clone, Copy)]
pub struct Banana {
    /// b.
    pub bend: f64,
}

impl LogDensity for Banana {
    fn dim(&self) -> usize {
        2
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let x = point[0];
        let residual = point[1] - self.bend * (x * x - 1.0);
        gradient.copy_from_slice(&[2.0 * self.bend * x * residual - x, -residual]);
        -0.5 * (x * x + residual * residual)
    }
}

/// The multivariate Student t with unit scale. Each coordinate has variance ν/(ν − 2).
#[derive(Debug, Clone, Copy)]
pub struct StudentT {
    /// The number of coordinates.
    pub dim: usize,
    /// ν.
    pub freedom: f64,
}

impl LogDensity for StudentT {
    fn dim(&self) -> usize {
        self.dim
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let power = self.freedom + self.dim as f64;
        let spread = self.freedom + dot(point, point);
        for (slot, x) in gradient.iter_mut().zip(point) {
            *slot = -power * x / spread;
        }
        -0.5 * power * libm::log(spread)
    }
}

/// The Gamma density with unit rate, on the half-line. Its mean and variance both equal the shape.
#[derive(Debug, Clone, Copy)]
pub struct Gamma {
    /// The shape; 1 gives the exponential density.
    pub shape: f64,
}

impl LogDensity for Gamma {
    fn dim(&self) -> usize {
        1
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let x = point[0];
        gradient[0] = (self.shape - 1.0) / x - 1.0;
        if x > 0.0 { (self.shape - 1.0) * libm::log(x) - x } else { f64::NEG_INFINITY }
    }

    fn support(&self) -> Support {
        Support::Bounds(vec![(0.0, f64::INFINITY)])
    }
}

/// A mixture of two Gaussians with unit covariance.
#[derive(Debug, Clone)]
pub struct TwoModes {
    /// Their means.
    pub centres: [Vec<f64>; 2],
    /// The first one's share of the mass.
    pub first_share: f64,
}

impl LogDensity for TwoModes {
    fn dim(&self) -> usize {
        self.centres[0].len()
    }

    fn log_density_and_gradient(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let component = |index: usize, share: f64| {
            libm::log(share) - 0.5 * point.iter().zip(&self.centres[index]).map(|(x, c)| (x - c) * (x - c)).sum::<f64>()
        };
        let first = component(0, self.first_share);
        let second = component(1, 1.0 - self.first_share);
        let responsibility = crate::sigmoid(first - second);
        for (k, slot) in gradient.iter_mut().enumerate() {
            *slot = responsibility * self.centres[0][k] + (1.0 - responsibility) * self.centres[1][k] - point[k];
        }
        first.max(second) + libm::log1p(libm::exp(-(first - second).abs()))
    }
}
