//! Dispersed NUTS chains, through nuts-rs, and the checks on them.

use std::cell::Cell;
use std::collections::HashMap;

use gibbsquad_core::Rhat;
use gibbsquad_kernel::Points;
use gibbsquad_model::LogDensity;
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};
use rayon::prelude::*;

use super::modes::{Mode, Whitened};
use crate::{Monitor, SamplerError, Stream, fill_normal, fork};

/// Enough for R-hat to show a chain that is stuck, and to keep a few cores busy.
pub const CHAINS: usize = 8;
/// Short, as the chains start in coordinates that the Laplace approximation has made round.
const TUNE: usize = 400;
const MAX_RHAT: f64 = Rhat::DISAGREEMENT;
/// A stray divergence is harmless, but more mean that a region is missed. Heuristic.
const MAX_DIVERGENT_SHARE: f64 = 0.005;

/// The draws of all chains, one chain after another.
pub struct Chains {
    pub draws: Points,
    pub labels: Vec<i64>,
    pub divergences: usize,
    pub rhat: f64,
}

impl Chains {
    /// Runs chains from around each of the `modes` in turn, with more careful steps if the first attempt diverges.
    pub fn run(
        target: &dyn LogDensity,
        modes: &[Mode],
        size: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, SamplerError> {
        let chains = Self::attempt(target, modes, size, 0.8, rng, monitor)?;
        if chains.divergences * 2000 <= size {
            Ok(chains)
        } else {
            Self::attempt(target, modes, size, 0.97, rng, monitor)
        }
    }

    /// Refuses chains that diverge, disagree or leave a mode out.
    pub fn check(&self, modes: &[Mode]) -> Result<(), SamplerError> {
        let is_missed =
            |mode: &Mode| mode.log_mass > modes[0].log_mass - 7.0 && !self.draws.rows().any(|x| mode.surrounds(x));
        let (rhat, divergences, draws) = (self.rhat, self.divergences, self.draws.len());
        let fault = if modes.len() > 1 && (rhat > MAX_RHAT || modes.iter().any(is_missed)) {
            format!(
                "the density has at least {} separate modes, and the chains disagree on their weights (R-hat {rhat:.2})",
                modes.len()
            )
        } else if rhat > MAX_RHAT {
            format!("the chains disagree (R-hat {rhat:.2}, above {MAX_RHAT})")
        } else if divergences as f64 > MAX_DIVERGENT_SHARE * draws as f64 {
            format!("{divergences} of {draws} NUTS steps diverged, so part of the distribution is missed")
        } else {
            return Ok(());
        };
        let advice = "check the gradient, reparametrise, or thin the draws of a sampler that suits this target";
        Err(SamplerError::Unreliable(format!("{fault}: {advice}")))
    }

    fn attempt(
        target: &dyn LogDensity,
        modes: &[Mode],
        size: usize,
        acceptance: f64,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, SamplerError> {
        let (dim, length) = (target.dim(), size.div_ceil(CHAINS));
        monitor.begin("NUTS", CHAINS * (TUNE + length));
        let mut settings = DiagNutsSettings { num_tune: TUNE as u64, num_draws: length as u64, ..Default::default() };
        settings.adapt_options.step_size_settings.target_accept = acceptance;
        let one = |(index, mut rng): (usize, Stream)| {
            chain(target, &modes[index % modes.len()], &settings, &mut rng, monitor)
        };
        let chains = fork(rng, CHAINS).into_par_iter().enumerate().map(one).collect::<Result<Vec<_>, _>>()?;
        let draws = Points::new(dim, chains.iter().flat_map(|(draws, _)| draws).copied().collect())?;
        let labels: Vec<i64> = (0..draws.len()).map(|row| (row / length) as i64 + 1).collect();
        // A coordinate that never changed, or too few draws to tell, counts as disagreement.
        let test = Rhat::new(Some(&labels), &vec![1.0; draws.len()]);
        let rhat_of =
            |k: usize| test.as_ref().and_then(|test| test.of(|row| draws.row(row)[k])).unwrap_or(f64::INFINITY);
        let rhat = (0..dim).into_par_iter().map(rhat_of).reduce(|| 0.0, f64::max);
        Ok(Self { draws, labels, divergences: chains.iter().map(|(_, divergences)| divergences).sum(), rhat })
    }
}

/// One chain's draws and its number of divergences.
fn chain(
    target: &dyn LogDensity,
    mode: &Mode,
    settings: &DiagNutsSettings,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<(Vec<f64>, usize), SamplerError> {
    let failed = |error: &dyn std::fmt::Display| SamplerError::Unreliable(format!("NUTS failed: {error:#}"));
    let (whitened, hit_wall) = (Whitened { target, frame: &mode.frame }, Cell::new(false));
    let density = Density { target: &whitened, hit_wall: &hit_wall };
    let mut sampler = settings.new_chain(0, CpuMath::new(density), rng).map_err(|error| failed(&error))?;
    let mut start = vec![0.0; target.dim()];
    fill_normal(rng, &mut start);
    let start = mode.approach(target, start.iter().map(|x| 2.0 * x).collect(), 4.0 * start.len() as f64 + 10.0);
    sampler.set_position(&start).map_err(|error| failed(&error))?;
    let (mut draws, mut divergences) = (Vec::new(), 0);
    for done in 0..settings.num_tune + settings.num_draws {
        hit_wall.set(false);
        let (draw, progress) = sampler.draw().map_err(|error| failed(&error))?;
        if done >= settings.num_tune {
            draws.extend(mode.frame.colour(&draw));
            // Ending a trajectory at the edge of the support loses no mass.
            divergences += usize::from(progress.diverging && !hit_wall.get());
        }
        monitor.advance(1)?;
    }
    Ok((draws, divergences))
}

struct Density<'a> {
    target: &'a dyn LogDensity,
    hit_wall: &'a Cell<bool>,
}

#[derive(Debug, thiserror::Error)]
#[error("the log density or its gradient is not finite")]
struct NotFinite;

impl LogpError for NotFinite {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl HasDims for Density<'_> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".into(), self.target.dim() as u64)])
    }
}

impl CpuLogpFunc for Density<'_> {
    type LogpError = NotFinite;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        self.target.dim()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, NotFinite> {
        let log_density = self.target.log_density_and_gradient(position, gradient);
        self.hit_wall.set(self.hit_wall.get() || !log_density.is_finite());
        // nuts-rs refuses to start where a slope is exactly zero, as it is everywhere along a uniform coordinate.
        gradient.iter_mut().filter(|slope| **slope == 0.0).for_each(|slope| *slope = 1e-10);
        let is_finite = log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        is_finite.then_some(log_density).ok_or(NotFinite)
    }

    fn expand_vector<R: rand::Rng + ?Sized>(&mut self, _: &mut R, position: &[f64]) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}
