//! An accurate weighted sample of a density, from which the nodes take their potential.

mod modes;
mod nuts;
mod rqmc;

use std::fmt;

use gibbsquad_core::{Dependence, Sample, Standardiser, WeightedPoints, median};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{LogDensity, Support, Unconstrained};

pub use self::modes::{Mode, Whitened};
use self::nuts::Chains;
use self::rqmc::Importance;
use crate::{Monitor, SamplerError, Stream, fill_normal, tuning};

/// Chains confirm a proposal if none of this many draws would get more than [`MAX_PILOT_WEIGHT`] times the mean.
const PILOT_DRAWS: usize = 4000;
const MAX_PILOT_WEIGHT: f64 = 10.0;

/// A way to make a background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BackgroundKind {
    /// Eight dispersed NUTS chains.
    Nuts,
    /// Importance sampling on scrambled Sobol points.
    Rqmc,
}

/// How to make a background. The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BackgroundSettings {
    /// By default RQMC where it is healthy, and otherwise NUTS. RQMC that is asked for and unhealthy is an error.
    pub kind: Option<BackgroundKind>,
    /// The number of points, from 128 to 2²⁰. RQMC rounds it up to a power of two.
    pub size: Option<usize>,
    /// A point of positive density, for when a search around the origin would find none.
    pub start: Option<Vec<f64>>,
}

/// How a background was made, and how accurate it is.
#[derive(Debug, Clone, PartialEq)]
pub struct BackgroundReport {
    /// The method used.
    pub kind: BackgroundKind,
    /// The number of points.
    pub size: usize,
    /// How many independent draws would be as accurate, for a typical coordinate's mean and variance.
    pub effective_draws: f64,
    /// For RQMC, Kish's effective sample size as a share of the points.
    pub efficiency: Option<f64>,
    /// The largest R-hat of the chains, if any were run.
    pub rhat: Option<f64>,
    /// Their divergent steps.
    pub divergences: usize,
}

impl fmt::Display for BackgroundReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.kind == BackgroundKind::Nuts { "NUTS draws" } else { "RQMC points" };
        write!(f, "{} {what}, worth about {:.0} independent draws", self.size, self.effective_draws)?;
        if let Some(efficiency) = self.efficiency {
            write!(f, "; weights {:.0}% efficient", 100.0 * efficiency)?;
        }
        self.rhat.map_or(Ok(()), |rhat| write!(f, "; R-hat {rhat:.3}, {} divergences", self.divergences))
    }
}

/// A weighted sample of a density, in the density's own coordinates.
#[derive(Debug, Clone)]
pub struct Background {
    /// The points, as chains or as a Sobol sequence.
    pub sample: Sample,
    /// How it was made.
    pub report: BackgroundReport,
}

impl Background {
    /// Samples `target`.
    ///
    /// Unless the target is declared log-concave, dispersed climbs look for other modes, and chains start from each.
    ///
    /// # Errors
    ///
    /// If the settings or the support are invalid, no point of positive density is found, the gradient is wrong, the
    /// chains disagree, diverge or miss a mode, or `monitor` cancels.
    pub fn build(
        target: &dyn LogDensity,
        settings: &BackgroundSettings,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, SamplerError> {
        let (dim, support, free) = (target.dim(), target.support(), Unconstrained::new(target));
        support.validate(dim)?;
        let size = settings.size.unwrap_or(tuning::nuts_size(dim));
        if dim == 0 || !(128..=1 << 20).contains(&size) {
            return Err(SamplerError::Settings("a background needs a dimension, and 128 to 1,048,576 points".into()));
        }
        let rqmc_size = settings.size.map_or(tuning::rqmc_size(dim), usize::next_power_of_two);
        monitor.begin("finding the mode", 0);
        let first = Mode::climb(&free, &find_start(&free, &support, settings.start.as_deref(), rng)?, monitor)?;
        first.check_gradient(&free, rng)?;
        let modes = if target.is_log_concave() { vec![first] } else { first.search(&free, rng, monitor)? };

        if settings.kind != Some(BackgroundKind::Nuts)
            && dim <= rqmc::MAX_DIM
            && let Some(background) = Self::by_rqmc(target, &modes, rqmc_size, rng, monitor)?
        {
            return Ok(background);
        }
        if settings.kind == Some(BackgroundKind::Rqmc) {
            return Err(SamplerError::Unreliable(
                "RQMC's weights are unhealthy or miss part of this target: use NUTS".into(),
            ));
        }
        let chains = Chains::run(&free, &modes, size, rng, monitor)?;
        chains.check(&modes)?;
        Self::new(constrained(&WeightedPoints::uniform(chains.draws.clone()), &support), None, Some(&chains))
    }

    /// `None` unless the weights are healthy, and the target is log-concave or chains confirm the proposal.
    fn by_rqmc(
        target: &dyn LogDensity,
        modes: &[Mode],
        size: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, SamplerError> {
        let ([mode], support, free) = (modes, target.support(), Unconstrained::new(target)) else { return Ok(None) };

        let Some(trial) = Importance::pilot(&free, mode.frame.clone(), rng, monitor)? else { return Ok(None) };
        // The map onto a ball fattens the tails, which is all cost where the ball cuts little.
        if matches!(support, Support::Ball(_))
            && target.is_log_concave()
            && let Some(direct) =
                Importance::pilot(target, Whitening::of(&constrained(&trial.sample, &support))?, rng, monitor)?
            && (direct.share_inside() > 0.9 || direct.efficiency() > trial.efficiency())
            && let Some(direct) = direct.enlarge(target, size, rng, monitor)?
        {
            let efficiency = direct.efficiency();
            return Self::new(direct.sample, Some(efficiency), None).map(Some);
        }
        let Some(mapped) = trial.enlarge(&free, size, rng, monitor)? else { return Ok(None) };
        let pilot =
            (!target.is_log_concave()).then(|| Chains::run(&free, modes, PILOT_DRAWS, rng, monitor)).transpose()?;
        let is_covered = |draw: &[f64]| mapped.relative_weight(&free, draw) <= MAX_PILOT_WEIGHT;
        let is_confirmed =
            pilot.as_ref().is_none_or(|pilot| pilot.check(modes).is_ok() && pilot.draws.rows().all(is_covered));
        let background = || Self::new(constrained(&mapped.sample, &support), Some(mapped.efficiency()), pilot.as_ref());
        is_confirmed.then(background).transpose()
    }

    fn new(points: WeightedPoints, efficiency: Option<f64>, chains: Option<&Chains>) -> Result<Self, SamplerError> {
        let (kind, labels, dependence) = match (efficiency, chains) {
            (None, Some(chains)) => (BackgroundKind::Nuts, Some(chains.labels.clone()), Dependence::Chains),
            _ => (BackgroundKind::Rqmc, None, Dependence::Sobol),
        };
        let sample = Sample::new(points)?.with_order(labels, None, dependence)?;
        let report = BackgroundReport {
            kind,
            size: sample.weights().len(),
            effective_draws: effective_draws(&sample),
            efficiency,
            rhat: chains.map(|chains| chains.rhat),
            divergences: chains.map_or(0, |chains| chains.divergences),
        };
        Ok(Self { sample, report })
    }
}

fn constrained(free: &WeightedPoints, support: &Support) -> WeightedPoints {
    free.map(|free| {
        let mut point = vec![0.0; free.len()];
        support.constrain(free, &mut point);
        point
    })
}

/// The lower of the median effective sizes of the coordinates and of their squared deviations.
fn effective_draws(sample: &Sample) -> f64 {
    let (points, weights) = (sample.points(), sample.weights());
    let batches = sample.batches(256);
    let sizes = |k: usize| {
        let column = points.column(k);
        let scale = Standardiser::of(column.iter().copied().zip(weights.iter().copied()));
        let squares: Vec<f64> = column.iter().map(|&value| scale.score(value).powi(2)).collect();
        [column, squares].map(|values| batches.effective_size(weights, &values).unwrap_or(1.0)).into()
    };
    let (first, second): (Vec<f64>, Vec<f64>) = (0..points.dim().min(64)).map(sizes).unzip();
    median(&first).min(median(&second))
}

/// A point, in unconstrained coordinates, where the log density and its gradient are finite.
fn find_start(
    free: &dyn LogDensity,
    support: &Support,
    given: Option<&[f64]>,
    rng: &mut Stream,
) -> Result<Vec<f64>, SamplerError> {
    let dim = free.dim();
    let is_usable = |point: &Vec<f64>| {
        let mut gradient = vec![0.0; dim];
        free.log_density_and_gradient(point, &mut gradient).is_finite()
            && gradient.iter().all(|slope| slope.is_finite())
    };
    let start = if let Some(given) = given {
        (given.len() == dim && support.contains(given)).then(|| support.unconstrain(given)).filter(is_usable)
    } else {
        let candidate = |attempt: usize| {
            let mut point = vec![0.0; dim];
            fill_normal(rng, &mut point);
            // Undeclared constraints are mostly that parameters are positive.
            let (spread, positive) = ([0.1, 1.0, 10.0, 100.0][attempt / 2 % 4], attempt % 2 == 1);
            point.iter().map(|x| spread * if positive { x.abs() } else { *x }).collect()
        };
        (0..400).map(candidate).find(is_usable)
    };
    let fault = if given.is_some() { "at the start" } else { "anywhere near the origin" };
    start.ok_or_else(|| {
        SamplerError::Settings(format!("the log density and its gradient are not finite {fault}: give a start of {dim} coordinates inside the support"))
    })
}
