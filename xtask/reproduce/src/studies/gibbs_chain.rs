//! The Gibbs measure of a given energy, sampled with no whitening and no balance terms.

use anyhow::Result;
use gibbsquad::Silent;
use gibbsquad::core::Points;
use gibbsquad::kernel::Energy;
use gibbsquad::sampler::{Drift, GibbsMeasure, Mala, Schedule, Stream, Transition, maximise, run};

/// L-BFGS, without which a cold chain is stuck, and then MALA.
#[derive(Clone, Copy)]
pub struct GibbsChain {
    /// The L-BFGS evaluations.
    pub warm_start: usize,
    /// The MALA steps, of which the first half tunes the step size.
    pub steps: usize,
}

impl GibbsChain {
    /// The last state of a chain that begins at `start`.
    pub fn nodes(self, energy: Energy<'_>, beta: f64, start: &Points, rng: &mut Stream) -> Result<Points> {
        let measure = GibbsMeasure { energy, beta, nodes: start.len(), node_dim: start.dim() };
        let mut position = start.values().to_vec();
        maximise(&measure, &mut position, self.warm_start, &Silent)?;
        // The curvature of βH is of the order of β/n.
        let mut mala = Mala::new(&measure, position, 0.1 * start.len() as f64 / beta, Drift::Plain)?;
        let schedule = Schedule { tune: self.steps / 2, acceptance: 0.57, steps: self.steps / 2, keep_every: 0 };
        run(&mut mala, &schedule, rng, &Silent)?;
        Ok(Points::new(start.dim(), mala.state().position.clone())?)
    }
}
