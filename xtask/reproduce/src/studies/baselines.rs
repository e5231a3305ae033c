//! The samplers that Gibbs nodes are built on and compared with, each tuned to its target.

use std::ops::Deref;

use anyhow::Result;
use gibbsquad::Silent;
use gibbsquad::core::linalg::dot;
use gibbsquad::core::{Points, WeightedPoints};
use gibbsquad::kernel::Whitening;
use gibbsquad::model::LogDensity;
use gibbsquad::sampler::{
    Background, BackgroundKind, BackgroundSettings, Metropolis, Mode, Stream, Transition, Whitened,
};

use super::hammersley;

/// Metropolis steps for each dimension that are discarded: several times the chain's memory.
const BURN_IN: usize = 20;

/// The library's NUTS draws, chain after chain, or its importance-weighted Sobol points.
pub fn background(
    target: &dyn LogDensity,
    kind: BackgroundKind,
    size: usize,
    rng: &mut Stream,
) -> Result<WeightedPoints> {
    let settings = BackgroundSettings { kind: Some(kind), size: Some(size), start: None };
    Ok(Background::build(target, &settings, rng, &Silent)?.sample.deref().clone())
}

/// The first `count` points, or all if there are fewer.
pub fn prefix(sample: &WeightedPoints, count: usize) -> Result<WeightedPoints> {
    let count = count.min(sample.weights().len());
    Ok(WeightedPoints::new(sample.points().select(0..count), sample.weights()[..count].to_vec())?)
}

/// A density in the coordinates that make its Laplace approximation the standard normal.
pub struct Rounded<'a> {
    target: &'a dyn LogDensity,
    frame: Whitening,
}

impl<'a> Rounded<'a> {
    pub fn new(target: &'a dyn LogDensity) -> Result<Self> {
        Ok(Self { target, frame: Mode::climb(target, &vec![0.0; target.dim()], &Silent)?.frame })
    }

    /// `count` consecutive Metropolis states, with the step that is optimal for a Gaussian: 2.38/√d.
    pub fn metropolis(&self, count: usize, rng: &mut Stream) -> Result<WeightedPoints> {
        let dim = self.target.dim();
        let round = Whitened { target: self.target, frame: &self.frame };
        let mut chain = Metropolis::new(&round, vec![0.0; dim], 2.38 / (dim as f64).sqrt())?;
        let states = std::iter::repeat_with(|| {
            chain.propose(rng);
            self.frame.colour(&chain.state().position)
        });
        Ok(WeightedPoints::uniform(Points::from_rows(dim, states.skip(BURN_IN * dim).take(count))))
    }

    /// Importance sampling on a Hammersley set, from the Laplace approximation with its sds times `widening`.
    pub fn importance(&self, count: usize, widening: f64, rng: &mut Stream) -> Result<WeightedPoints> {
        let normal = hammersley::normal(count, self.target.dim(), rng);
        let points = normal.map(|z| self.frame.colour(&z.iter().map(|z| widening * z).collect::<Vec<_>>()));
        let peak = self.target.log_density(&self.frame.colour(&vec![0.0; self.target.dim()]));
        let weight = |(point, z)| libm::exp(self.target.log_density(point) - peak + 0.5 * dot(z, z));
        let weights = points.rows().zip(normal.rows()).map(weight).collect();
        Ok(WeightedPoints::new(points, weights)?)
    }
}
