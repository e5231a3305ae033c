//! Random-walk Metropolis and the Metropolis-adjusted Langevin algorithm.

use gibbsquad_core::Error;
use gibbsquad_core::linalg::dot;
use gibbsquad_model::LogDensity;
use rand::RngExt;

use crate::{State, Stream, Transition, fill_normal};

/// The Metropolis–Hastings decision, and the one place where anything non-finite becomes a rejection.
fn decide(log_ratio: f64, rng: &mut Stream) -> (f64, bool) {
    let probability = if log_ratio.is_finite() { libm::exp(log_ratio.min(0.0)) } else { 0.0 };
    (probability, rng.random::<f64>() < probability)
}

fn first_state(
    dim: usize,
    position: Vec<f64>,
    step: f64,
    log_density: impl FnOnce(&[f64]) -> f64,
) -> Result<State, Error> {
    if position.len() != dim || !(step.is_finite() && step > 0.0) {
        return Err(Error::Settings(format!("a chain needs a start of {dim} coordinates and a positive step")));
    }
    let log_density = log_density(&position);
    if !log_density.is_finite() {
        return Err(Error::Settings(format!("the log density at the start is {log_density}")));
    }
    Ok(State { position, log_density, step })
}

/// Proposes x′ ~ N(x, σ²I), where σ is the step.
pub struct Metropolis<'a> {
    target: &'a dyn LogDensity,
    state: State,
    proposal: Vec<f64>,
}

impl<'a> Metropolis<'a> {
    /// A chain at `start`.
    ///
    /// # Errors
    ///
    /// If `start` has the wrong length or no finite log density, or `step` is not positive.
    pub fn new(target: &'a dyn LogDensity, start: Vec<f64>, step: f64) -> Result<Self, Error> {
        let state = first_state(target.dim(), start, step, |point| target.log_density(point))?;
        Ok(Self { target, proposal: state.position.clone(), state })
    }
}

impl Transition for Metropolis<'_> {
    fn state(&self) -> &State {
        &self.state
    }

    fn set_step(&mut self, step: f64) {
        self.state.step = step;
    }

    fn propose(&mut self, rng: &mut Stream) -> (f64, bool) {
        fill_normal(rng, &mut self.proposal);
        for (slot, x) in self.proposal.iter_mut().zip(&self.state.position) {
            *slot = x + self.state.step * *slot;
        }
        let log_density = self.target.log_density(&self.proposal);
        let (probability, accepted) = decide(log_density - self.state.log_density, rng);
        if accepted {
            std::mem::swap(&mut self.state.position, &mut self.proposal);
            self.state.log_density = log_density;
        }
        (probability, accepted)
    }
}

/// How [`Mala`] turns the gradient g of the log density into a drift.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drift {
    /// g.
    Plain,
    /// g/(1 + ‖g‖), which stays bounded near a singularity.
    Tamed,
}

impl Drift {
    fn evaluate(self, target: &dyn LogDensity, point: &[f64], drift: &mut [f64]) -> f64 {
        let log_density = target.log_density_and_gradient(point, drift);
        if self == Self::Tamed {
            let factor = 1.0 / (1.0 + dot(drift, drift).sqrt());
            for slot in drift.iter_mut() {
                *slot *= factor;
            }
        }
        log_density
    }
}

/// Proposes x′ ~ N(x + α·drift(x), 2αI), where α is the step, and accepts with the exact ratio.
pub struct Mala<'a> {
    target: &'a dyn LogDensity,
    kind: Drift,
    state: State,
    drift: Vec<f64>,
    proposal: Vec<f64>,
    proposal_drift: Vec<f64>,
}

impl<'a> Mala<'a> {
    /// A chain at `start`.
    ///
    /// # Errors
    ///
    /// If `start` has the wrong length or no finite log density, or `step` is not positive.
    pub fn new(target: &'a dyn LogDensity, start: Vec<f64>, step: f64, kind: Drift) -> Result<Self, Error> {
        let mut drift = vec![0.0; target.dim()];
        let state = first_state(target.dim(), start, step, |point| kind.evaluate(target, point, &mut drift))?;
        Ok(Self { target, kind, proposal: drift.clone(), proposal_drift: drift.clone(), state, drift })
    }
}

impl Transition for Mala<'_> {
    fn state(&self) -> &State {
        &self.state
    }

    fn set_step(&mut self, step: f64) {
        self.state.step = step;
    }

    fn propose(&mut self, rng: &mut Stream) -> (f64, bool) {
        let State { position, step, .. } = &self.state;
        fill_normal(rng, &mut self.proposal);
        let forward = 0.5 * dot(&self.proposal, &self.proposal);
        let spread = (2.0 * step).sqrt();
        for ((slot, x), drift) in self.proposal.iter_mut().zip(position).zip(&self.drift) {
            *slot = x + step * drift + spread * *slot;
        }
        let log_density = self.kind.evaluate(self.target, &self.proposal, &mut self.proposal_drift);
        let gaps = position.iter().zip(&self.proposal).zip(&self.proposal_drift).map(|((x, to), d)| x - to - step * d);
        let backward = gaps.map(|gap| gap * gap).sum::<f64>() / (4.0 * step);
        let (probability, accepted) = decide(log_density - self.state.log_density + (forward - backward), rng);
        if accepted {
            std::mem::swap(&mut self.state.position, &mut self.proposal);
            std::mem::swap(&mut self.drift, &mut self.proposal_drift);
            self.state.log_density = log_density;
        }
        (probability, accepted)
    }
}
