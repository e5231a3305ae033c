//! The potential U(x) = ∫K(x, y) dπ(y), by which a distribution attracts the nodes.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Error, Points, WeightedPoints};

use crate::{Field, Kernel, Pairs, RadialKernel};

/// The potential of a distribution under some kernel.
pub trait Potential: Sync {
    /// U and its gradient at each node.
    fn field(&self, nodes: &Points) -> Field;

    /// ∫U dπ in `dim` dimensions: the constant that turns an energy into an MMD.
    fn self_energy(&self, dim: usize) -> f64;
}

/// The potential of a weighted sample of π.
#[derive(Clone, Copy)]
pub struct BackgroundPotential<'a> {
    /// K.
    pub kernel: &'a dyn Kernel,
    /// The sample.
    pub background: &'a WeightedPoints,
}

impl Potential for BackgroundPotential<'_> {
    fn field(&self, nodes: &Points) -> Field {
        self.kernel.field(nodes, self.background, Pairs::All)
    }

    /// This takes time quadratic in the background's size.
    fn self_energy(&self, _: usize) -> f64 {
        dot(&self.field(self.background.points()).values, self.background.weights())
    }
}

/// The exact potential of the uniform distribution on the unit ball, under [`RadialKernel::Coulomb`].
#[derive(Debug, Clone, Copy)]
pub struct BallPotential;

impl Potential for BallPotential {
    /// By Newton's theorem, (d − (d−2)r²)/2 inside the ball and r^−(d−2) outside.
    fn field(&self, nodes: &Points) -> Field {
        let order = nodes.dim() as f64 - 2.0;
        Field::of(nodes, |_, node, gradient| {
            let squared = dot(node, node);
            let (value, slope) = if squared <= 1.0 {
                (1.0 + 0.5 * order * (1.0 - squared), -order)
            } else {
                let value = libm::pow(squared, -0.5 * order);
                (value, -order * value / squared)
            };
            for (slot, x) in gradient.iter_mut().zip(node) {
                *slot = slope * x;
            }
            value
        })
    }

    fn self_energy(&self, dim: usize) -> f64 {
        2.0 * dim as f64 / (dim as f64 + 2.0)
    }
}

/// The exact potential of the standard normal distribution, under [`RadialKernel::Gaussian`].
#[derive(Debug, Clone, Copy)]
pub struct GaussianPotential {
    length: f64,
}

impl GaussianPotential {
    /// For the kernel of this length scale.
    ///
    /// # Errors
    ///
    /// Unless `length` is positive and finite.
    pub fn new(length: f64) -> Result<Self, Error> {
        RadialKernel::Gaussian { length }.validate(1).map(|()| Self { length })
    }

    /// The kernel that this potential belongs to.
    pub fn kernel(&self) -> RadialKernel {
        RadialKernel::Gaussian { length: self.length }
    }

    /// The kernel's height after smoothing by a normal distribution of this variance.
    fn height(&self, variance: f64, dim: usize) -> f64 {
        libm::pow(1.0 + variance / (self.length * self.length), -0.5 * dim as f64)
    }
}

impl Potential for GaussianPotential {
    fn field(&self, nodes: &Points) -> Field {
        let height = self.height(1.0, nodes.dim());
        let variance = self.length * self.length + 1.0;
        Field::of(nodes, |_, node, gradient| {
            let value = height * libm::exp(-0.5 * dot(node, node) / variance);
            for (slot, x) in gradient.iter_mut().zip(node) {
                *slot = -value * x / variance;
            }
            value
        })
    }

    fn self_energy(&self, dim: usize) -> f64 {
        self.height(2.0, dim)
    }
}
