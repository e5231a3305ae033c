//! Dispersed NUTS chains, through nuts-rs, and the checks on them.

use std::cell::Cell;
use std::collections::HashMap;

use gibbsquad_core::{Error, Monitor, Points, Rhat};
use gibbsquad_model::LogDensity;
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};
use rayon::prelude::*;

use super::modes::{Mode, Whitened};
use crate::{Stream, fill_normal, fork};

/// Enough for R-hat to show a chain that is stuck, and to keep a few cores busy.
pub const CHAINS: usize = 8;
/// The fewest and the most steps of tuning: few, as the chains start where the Laplace approximation is round.
const TUNE: (usize, usize) = (150, 400);
/// The draws of a second attempt. Fewer can fail the checks by chance.
const SURE_DRAWS: usize = 8000;
const MAX_DEPTH: u64 = 10;
const MAX_RHAT: f64 = Rhat::DISAGREEMENT;
/// A stray divergence is harmless, but more mean that a region is missed. Heuristic.
const MAX_DIVERGENT_SHARE: f64 = 0.005;
/// Careful steps hide most of a funnel's divergences, but its chains still mix slowly.
const MAX_RHAT_IF_DIVERGENT: f64 = 1.01;

/// The draws of all chains, one chain after another.
pub struct Chains {
    pub draws: Points,
    pub labels: Vec<i64>,
    pub counts: Counts,
    pub rhat: f64,
}

/// The transitions after tuning, and those of them that went wrong.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub steps: usize,
    pub divergences: usize,
    /// Trees that reached their maximum depth.
    pub deepest: usize,
    /// Trajectories that ended at an edge of the support.
    pub walls: usize,
}

impl Chains {
    /// Runs chains from around the `mode`. If they fail their checks or diverge often, longer ones with more careful
    /// steps follow, and are thinned to the `size`.
    ///
    /// # Errors
    ///
    /// If those too disagree or diverge.
    pub fn run(
        target: &dyn LogDensity,
        mode: &Mode,
        size: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        // Without a funnel to fear, longer steps are safe.
        let acceptance = if target.is_log_concave() { 0.8 } else { 0.9 };
        let first = Self::attempt(target, mode, &Plan { size, thinning: 1, acceptance }, rng, monitor)?;
        if first.check().is_ok() && first.counts.divergences * 400 <= size {
            return Ok(first);
        }
        let plan = Plan { size, thinning: SURE_DRAWS.div_ceil(size), acceptance: 0.97 };
        let second = Self::attempt(target, mode, &plan, rng, monitor)?;
        second.check().map(|()| second)
    }

    fn check(&self) -> Result<(), Error> {
        let rhat = self.rhat;
        let Counts { steps, divergences, deepest, .. } = self.counts;
        let mut fault = if rhat > MAX_RHAT {
            format!("the chains disagree (R-hat {rhat:.2}, above {MAX_RHAT})")
        } else if divergences as f64 > MAX_DIVERGENT_SHARE * steps as f64
            || (divergences > 0 && rhat > MAX_RHAT_IF_DIVERGENT)
        {
            format!("{divergences} of {steps} NUTS steps diverged, so part of the distribution is missed")
        } else {
            return Ok(());
        };
        if deepest > 0 {
            fault += &format!(", and {deepest} trees reached their maximum depth");
        }
        let advice = "check the gradient, reparametrise, or thin the draws of a sampler that suits this target";
        Err(Error::Unreliable(format!("{fault}: {advice}")))
    }

    fn attempt(
        target: &dyn LogDensity,
        mode: &Mode,
        plan: &Plan,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let dim = target.dim();
        let length = plan.size.div_ceil(CHAINS) * plan.thinning;
        let tune = (length / 5).clamp(TUNE.0, TUNE.1);
        monitor.begin("NUTS", CHAINS * (tune + length));
        let mut settings = DiagNutsSettings {
            num_tune: tune as u64,
            num_draws: length as u64,
            maxdepth: MAX_DEPTH,
            ..Default::default()
        };
        settings.adapt_options.step_size_settings.target_accept = plan.acceptance;
        let one = |mut rng: Stream| chain(target, mode, &settings, &mut rng, monitor);
        let chains = fork(rng, CHAINS).into_par_iter().map(one).collect::<Result<Vec<_>, _>>()?;
        let draws = Points::new(dim, chains.iter().flat_map(|(draws, _)| draws).copied().collect())?;
        let labels: Vec<i64> = (0..draws.len()).map(|row| (row / length) as i64 + 1).collect();
        // A coordinate that never changed, or too few draws to tell, counts as disagreement.
        let test = Rhat::new(Some(&labels), &vec![1.0; draws.len()]);
        let rhat_of =
            |k: usize| test.as_ref().and_then(|test| test.of(|row| draws.row(row)[k])).unwrap_or(f64::INFINITY);
        let total = |count: fn(&Counts) -> usize| chains.iter().map(|(_, counts)| count(counts)).sum();
        Ok(Self {
            rhat: (0..dim).into_par_iter().map(rhat_of).reduce(|| 0.0, f64::max),
            draws: draws.select((0..draws.len()).step_by(plan.thinning)),
            labels: labels.into_iter().step_by(plan.thinning).collect(),
            counts: Counts {
                steps: draws.len(),
                divergences: total(|counts| counts.divergences),
                deepest: total(|counts| counts.deepest),
                walls: total(|counts| counts.walls),
            },
        })
    }
}

struct Plan {
    size: usize,
    thinning: usize,
    acceptance: f64,
}

fn chain(
    target: &dyn LogDensity,
    mode: &Mode,
    settings: &DiagNutsSettings,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<(Vec<f64>, Counts), Error> {
    let failed = |error: &dyn std::fmt::Display| Error::Unreliable(format!("NUTS failed: {error:#}"));
    let whitened = Whitened { target, frame: &mode.frame };
    let hit_wall = Cell::new(false);
    let density = Density { target: &whitened, hit_wall: &hit_wall };
    let mut sampler = settings.new_chain(0, CpuMath::new(density), rng).map_err(|error| failed(&error))?;
    let mut start = vec![0.0; target.dim()];
    fill_normal(rng, &mut start);
    let start = mode.approach(target, start.iter().map(|x| 2.0 * x).collect(), 4.0 * start.len() as f64 + 10.0);
    sampler.set_position(&start).map_err(|error| failed(&error))?;
    let mut draws = Vec::new();
    let mut counts = Counts::default();
    for done in 0..settings.num_tune + settings.num_draws {
        hit_wall.set(false);
        let (draw, progress) = sampler.draw().map_err(|error| failed(&error))?;
        if done >= settings.num_tune {
            draws.extend(mode.frame.colour(&draw));
            // Ending a trajectory at the edge of the support loses no mass.
            counts.divergences += usize::from(progress.diverging && !hit_wall.get());
            counts.walls += usize::from(hit_wall.get());
            counts.deepest += usize::from(progress.num_steps + 1 >= 1 << MAX_DEPTH);
        }
        monitor.advance(1)?;
    }
    Ok((draws, counts))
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
        for slope in gradient.iter_mut().filter(|slope| **slope == 0.0) {
            *slope = 1e-10;
        }
        let is_finite = log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        is_finite.then_some(log_density).ok_or(NotFinite)
    }

    fn expand_vector<R: rand::Rng + ?Sized>(&mut self, _: &mut R, position: &[f64]) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}
