//! The standard normal distribution on ℝ³ under a Gaussian kernel, whose potential has a closed form.

use anyhow::Result;
use gibbsquad::core::Points;
use gibbsquad::kernel::GaussianPotential;
use gibbsquad::sampler::{Stream, fill_normal};

pub const DIM: usize = 3;

/// The kernel's length scale.
pub const LENGTH: f64 = 1.0;

/// Confinement makes the Gibbs measure of a bounded kernel proper. This ball holds all but 2·10⁻⁵ of the mass.
pub const RADIUS: f64 = 5.0;

pub fn potential() -> Result<GaussianPotential> {
    Ok(GaussianPotential::new(LENGTH)?)
}

pub fn draws(count: usize, rng: &mut Stream) -> Points {
    let mut values = vec![0.0; count * DIM];
    fill_normal(rng, &mut values);
    Points::from_rows(DIM, values.chunks(DIM))
}
