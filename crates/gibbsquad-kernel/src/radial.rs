//! The built-in kernels: functions of the distance r between two points.

use gibbsquad_core::{Error, Points, WeightedPoints};

use crate::kernel::field_pair_by_pair;
use crate::simd::{pairs, profiles};
use crate::{Field, Kernel, Pairs};

/// A kernel that depends only on r = ‖x − y‖.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RadialKernel {
    /// r^−(d−2), for d ≥ 3: the kernel of Theorem 2.
    Coulomb,
    /// (r² + ε²)^(−s/2). Whole exponents up to 64 run on the SIMD path.
    Riesz {
        /// s.
        exponent: f64,
        /// ε.
        epsilon: f64,
    },
    /// exp(−r²/2ℓ²).
    Gaussian {
        /// ℓ.
        length: f64,
    },
    /// The Matérn kernel.
    Matern {
        /// ν.
        smoothness: Smoothness,
        /// ℓ.
        length: f64,
    },
    /// −√(r² + c). It is unbounded and only conditionally positive definite, so Theorem 3 does not cover it.
    SmoothedDistance {
        /// c.
        offset: f64,
    },
}

/// The Matérn kernel's ν.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Smoothness {
    /// e⁻ᵗ with t = r/ℓ. Its gradient at r = 0 is taken as 0.
    Half,
    /// (1 + t)e⁻ᵗ with t = √3·r/ℓ.
    ThreeHalves,
    /// (1 + t + t²/3)e⁻ᵗ with t = √5·r/ℓ.
    FiveHalves,
}

impl Smoothness {
    /// t/r.
    pub(crate) fn rate(self, length: f64) -> f64 {
        let twice: f64 = match self {
            Self::Half => 1.0,
            Self::ThreeHalves => 3.0,
            Self::FiveHalves => 5.0,
        };
        twice.sqrt() / length
    }
}

impl RadialKernel {
    /// Checks the parameters for use in `dim` dimensions.
    ///
    /// # Errors
    ///
    /// If a parameter is not positive and finite, or the Coulomb kernel has fewer than three dimensions.
    pub fn validate(&self, dim: usize) -> Result<(), Error> {
        let parameters: &[f64] = match *self {
            Self::Coulomb if dim < 3 => {
                return Err(Error::Settings(format!("the Coulomb kernel needs at least 3 dimensions, not {dim}")));
            }
            Self::Coulomb => &[],
            Self::Riesz { exponent, epsilon } => &[exponent, epsilon],
            Self::Gaussian { length } | Self::Matern { length, .. } => &[length],
            Self::SmoothedDistance { offset } => &[offset],
        };
        if parameters.iter().all(|value| value.is_finite() && *value > 0.0) {
            Ok(())
        } else {
            Err(Error::Settings(format!("the kernel's parameters must be positive and finite: {self:?}")))
        }
    }

    /// K and (dK/dr)/r, from r².
    fn profile(&self, squared: f64, dim: usize) -> (f64, f64) {
        let power = |base: f64, exponent: f64| {
            let value = libm::pow(base, -0.5 * exponent);
            (value, -exponent * value / base)
        };
        match *self {
            Self::Coulomb => power(squared, dim as f64 - 2.0),
            Self::Riesz { exponent, epsilon } => power(squared + epsilon * epsilon, exponent),
            Self::Gaussian { length } => {
                let value = libm::exp(-0.5 * squared / (length * length));
                (value, -value / (length * length))
            }
            Self::Matern { smoothness, length } => {
                let rate = smoothness.rate(length);
                let t = rate * squared.sqrt();
                let (value, slope) = match smoothness {
                    Smoothness::Half => (1.0, if t > 0.0 { 1.0 / t } else { 0.0 }),
                    Smoothness::ThreeHalves => (1.0 + t, 1.0),
                    Smoothness::FiveHalves => (1.0 + t + t * t / 3.0, (1.0 + t) / 3.0),
                };
                (value * libm::exp(-t), -rate * rate * slope * libm::exp(-t))
            }
            Self::SmoothedDistance { offset } => {
                let root = (squared + offset).sqrt();
                (-root, -1.0 / root)
            }
        }
    }
}

impl Kernel for RadialKernel {
    fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64 {
        for (slot, (x, y)) in gradient.iter_mut().zip(x.iter().zip(y)) {
            *slot = x - y;
        }
        let (value, slope) = self.profile(gradient.iter().map(|gap| gap * gap).sum(), x.len());
        for slot in gradient.iter_mut() {
            *slot *= slope;
        }
        value
    }

    fn has_constant_diagonal(&self) -> bool {
        true
    }

    fn field(&self, nodes: &Points, sources: &WeightedPoints, pairs: Pairs) -> Field {
        let (exponent, offset) = match *self {
            Self::Coulomb => (nodes.dim() as f64 - 2.0, 0.0),
            Self::Riesz { exponent, epsilon } => (exponent, epsilon * epsilon),
            Self::Gaussian { length } => {
                return pairs::field(profiles::Gaussian { precision: 1.0 / (length * length) }, nodes, sources, pairs);
            }
            Self::Matern { smoothness, length } => {
                let profile = profiles::Matern { smoothness, rate: smoothness.rate(length) };
                return pairs::field(profile, nodes, sources, pairs);
            }
            Self::SmoothedDistance { offset } => {
                return pairs::field(profiles::Distance { offset }, nodes, sources, pairs);
            }
        };
        if exponent == 1.0 {
            pairs::field(profiles::InverseDistance { offset }, nodes, sources, pairs)
        } else if exponent.fract() == 0.0 && (2.0..=64.0).contains(&exponent) {
            pairs::field(profiles::InversePower { exponent: exponent as u32, offset }, nodes, sources, pairs)
        } else {
            field_pair_by_pair(self, nodes, sources, pairs)
        }
    }
}
