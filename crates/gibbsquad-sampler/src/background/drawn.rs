//! Sampling a density that has one mode, by RQMC where that is healthy and otherwise by NUTS.

use gibbsquad_core::{Dependence, Error, Monitor, Points, Sample, WeightedPoints};
use gibbsquad_model::LogDensity;

use super::BackgroundKind;
use super::modes::Mode;
use super::nuts::Chains;
use super::rqmc::{self, Importance};
use crate::Stream;

/// Chains confirm a proposal if none of this many draws would get more than [`MAX_PILOT_WEIGHT`] times the mean.
const PILOT_DRAWS: usize = 2400;
const MAX_PILOT_WEIGHT: f64 = 10.0;

/// Points in the coordinates of the density that was sampled.
pub(super) struct Drawn {
    pub points: WeightedPoints,
    /// For RQMC.
    pub efficiency: Option<f64>,
    /// Those that made the points, or that confirmed RQMC's proposal.
    pub chains: Option<Chains>,
}

/// How to sample.
pub(super) struct Plan {
    pub kind: Option<BackgroundKind>,
    pub rqmc_size: usize,
    pub nuts_size: usize,
    /// If so, a healthy proposal needs no confirming.
    pub is_log_concave: bool,
}

impl Drawn {
    pub fn of(
        target: &dyn LogDensity,
        mode: &Mode,
        plan: &Plan,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        if plan.kind != Some(BackgroundKind::Nuts)
            && target.dim() <= rqmc::MAX_DIM
            && let Some(drawn) = Self::by_rqmc(target, mode, plan, rng, monitor)?
        {
            return Ok(drawn);
        }
        if plan.kind == Some(BackgroundKind::Rqmc) {
            let cause = "RQMC's weights are unhealthy or miss part of this target: use NUTS";
            return Err(Error::Unreliable(cause.into()));
        }
        let chains = Chains::run(target, mode, plan.nuts_size, rng, monitor)?;
        Ok(Self { points: WeightedPoints::uniform(chains.draws.clone()), efficiency: None, chains: Some(chains) })
    }

    /// `None` unless the weights are healthy, and the target is log-concave or chains confirm the proposal.
    fn by_rqmc(
        target: &dyn LogDensity,
        mode: &Mode,
        plan: &Plan,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        let trial = Importance::pilot(target, mode.frame.clone(), rng, monitor)?;
        let Some(trial) = trial.filter(Importance::is_healthy) else { return Ok(None) };
        let chains =
            (!plan.is_log_concave).then(|| Chains::run(target, mode, PILOT_DRAWS, rng, monitor)).transpose()?;
        let is_covered = |draw: &[f64]| trial.relative_weight(target, draw) <= MAX_PILOT_WEIGHT;
        if !chains.iter().flat_map(|chains| chains.draws.rows()).all(is_covered) {
            return Ok(None);
        }
        Ok(trial.enlarge(target, plan.rqmc_size, rng, monitor)?.map(|whole| Self { chains, ..whole.into() }))
    }

    /// Each row becomes its `unfolded` points, with their shares of its weight.
    pub fn sample(&self, unfolded: Vec<Vec<(Vec<f64>, f64)>>) -> Result<Sample, Error> {
        /// Points with less of a row's weight would only cost time.
        const LEAST_SHARE: f64 = 1e-9;
        let parts = unfolded.iter().enumerate().flat_map(|(row, parts)| parts.iter().map(move |part| (row, part)));
        let parts: Vec<_> = parts.filter(|(_, (_, share))| *share > LEAST_SHARE).collect();
        let points = Points::from_rows(self.points.points().dim(), parts.iter().map(|(_, part)| &part.0));
        let weights = parts.iter().map(|(row, (_, share))| share * self.points.weights()[*row]).collect();
        let sample = Sample::new(WeightedPoints::new(points, weights)?)?;
        match self.own_chains() {
            Some(chains) => {
                let labels = parts.iter().map(|&(row, _)| chains.labels[row]).collect();
                sample.with_order(Some(labels), None, Dependence::Chains)
            }
            None => sample.with_order(None, None, Dependence::Sobol),
        }
    }

    /// The chains, if the points are their draws.
    pub fn own_chains(&self) -> Option<&Chains> {
        self.chains.as_ref().filter(|_| self.efficiency.is_none())
    }
}

impl From<Importance> for Drawn {
    fn from(importance: Importance) -> Self {
        Self { efficiency: Some(importance.efficiency()), points: importance.sample, chains: None }
    }
}
