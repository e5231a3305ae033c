//! The paper's own recipes for nodes, step for step. [`sample`](gibbsquad_quadrature::sample) is far more accurate.

use std::collections::BTreeMap;

use gibbsquad_core::{Monitor, Points, WeightedPoints, bits_of};
use gibbsquad_kernel::{BackgroundPotential, Energy, RadialKernel};
use gibbsquad_model::LogDensity;
use gibbsquad_quadrature::Result;
use gibbsquad_sampler::{Drift, GibbsMeasure, Mala, Metropolis, Run, Schedule, Stream, Transition, run};
use rand::RngExt;

const BURN_IN: usize = 500;
const CHAIN_LENGTH: usize = 10_000;
const BACKGROUND_SIZE: usize = 1000;

/// `count` consecutive Metropolis states, after 500 steps from `start` that tune the proposal to 50% acceptance.
///
/// # Errors
///
/// If `start` has no positive density, the chain never moves, or `monitor` cancels.
pub fn metropolis(
    target: &dyn LogDensity,
    start: &[f64],
    count: usize,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Run> {
    // A handful of steps could all be rejected by chance.
    let schedule = Schedule { tune: BURN_IN, acceptance: 0.5, steps: count.max(100), keep_every: 1 };
    monitor.begin("Metropolis", schedule.tune + schedule.steps);
    let chain = run(&mut Metropolis::new(target, start.to_vec(), 0.1)?, &schedule, rng, monitor)?;
    Ok(Run { states: chain.states.select(0..count), ..chain })
}

/// The settings of MALA on the Gibbs measure with K = (r² + ε²)^(−1/2).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recipe {
    /// ε.
    pub epsilon: f64,
    /// β/n².
    pub beta_factor: f64,
    /// All steps, tuning included.
    pub steps: usize,
    /// αβ. With `None`, the first half of the steps tunes α to 50% acceptance.
    pub fixed_step: Option<f64>,
    /// The drift.
    pub drift: Drift,
}

impl Recipe {
    /// As printed in the paper.
    pub const PAPER: Self =
        Self { epsilon: 0.01, beta_factor: 1.0, steps: 10_000, fixed_step: None, drift: Drift::Plain };

    /// As in the authors' notebook.
    pub const NOTEBOOK: Self =
        Self { epsilon: 0.1, beta_factor: 2.0, steps: 50_000, fixed_step: Some(0.1), drift: Drift::Tamed };

    /// Draws `count` nodes confined to the ball of `radius`, and reports MALA's run. The background is 1,000 states
    /// drawn with replacement from a Metropolis chain that begins at `start`, and the nodes start from another's.
    ///
    /// # Errors
    ///
    /// If `start` has no positive density, a chain never moves, or `monitor` cancels.
    pub fn nodes(
        &self,
        target: &dyn LogDensity,
        start: &[f64],
        radius: f64,
        count: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<(Points, Run)> {
        let mut redraw = |count: usize| -> Result<Points> {
            let states = metropolis(target, start, CHAIN_LENGTH, rng, monitor)?.states;
            Ok(states.select((0..count).map(|_| rng.random_range(0..CHAIN_LENGTH as u32) as usize)))
        };
        let background = merge_repeats(&redraw(BACKGROUND_SIZE)?)?;
        let nodes = redraw(count)?;
        let kernel = RadialKernel::Riesz { exponent: 1.0, epsilon: self.epsilon };
        let potential = BackgroundPotential { kernel: &kernel, background: &background };
        let beta = self.beta_factor * (count * count) as f64;
        let energy = Energy::new(&kernel, &potential).confined_to(radius);
        let measure = GibbsMeasure { energy, beta, nodes: count, node_dim: nodes.dim() };
        let mut mala =
            Mala::new(&measure, nodes.values().to_vec(), self.fixed_step.unwrap_or(0.01) / beta, self.drift)?;
        let tune = if self.fixed_step.is_some() { 0 } else { self.steps / 2 };
        monitor.begin("MALA", self.steps);
        let chain =
            run(&mut mala, &Schedule { tune, acceptance: 0.5, steps: self.steps - tune, keep_every: 0 }, rng, monitor)?;
        Ok((Points::new(nodes.dim(), mala.state().position.clone())?, chain))
    }
}

/// The same measure on fewer points, which makes each step cheaper.
fn merge_repeats(points: &Points) -> Result<WeightedPoints> {
    let mut distinct = BTreeMap::new();
    for point in points.rows() {
        distinct.entry(bits_of(point)).or_insert((point, 0.0)).1 += 1.0;
    }
    let (rows, counts): (Vec<&[f64]>, Vec<f64>) = distinct.into_values().unzip();
    Ok(WeightedPoints::new(Points::from_rows(points.dim(), rows), counts)?)
}
