//! An accurate weighted sample of a density, from which the nodes take their potential.

mod drawn;
mod folded;
mod holes;
mod modes;
mod nuts;
mod report;
mod rqmc;
mod search;

use gibbsquad_core::stein::{Controls, Scores};
use gibbsquad_core::{Error, Monitor, Points, Sample};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{LogDensity, Support, Unconstrained};
use rayon::prelude::*;

use self::drawn::{Drawn, Plan};
use self::folded::Folded;
use self::holes::Watched;
pub use self::modes::{Mode, Whitened};
pub use self::report::BackgroundReport;
use self::report::effective_draws;
use self::rqmc::Importance;
use crate::{Stream, fill_normal, tuning};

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
    /// By default RQMC where it is healthy, and otherwise NUTS, weighted by control variates. RQMC that is asked for
    /// and unhealthy is an error, and NUTS that is asked for keeps equal weights.
    pub kind: Option<BackgroundKind>,
    /// The number of points, from 128 to 2²⁰. RQMC rounds it up to a power of two.
    pub size: Option<usize>,
    /// A point of positive density, for when a search around the origin would find none.
    pub start: Option<Vec<f64>>,
}

impl BackgroundSettings {
    fn plan(&self, target: &dyn LogDensity) -> Plan {
        Plan {
            kind: self.kind,
            rqmc_size: self.size.map_or(tuning::rqmc_size(target.dim()), usize::next_power_of_two),
            nuts_size: self.size.unwrap_or(tuning::nuts_size(target.dim())),
            is_log_concave: target.is_log_concave(),
        }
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
    /// Unless the target is declared log-concave, dispersed climbs look for other modes, and all are weighed.
    ///
    /// # Errors
    ///
    /// If the settings or the support are invalid, no point of positive density is found, the gradient is wrong, NaN
    /// cuts the density off, it has too many modes, the chains disagree or diverge, or `monitor` cancels.
    pub fn build(
        target: &dyn LogDensity,
        settings: &BackgroundSettings,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (dim, support, free) = (target.dim(), target.support(), Unconstrained::new(target));
        support.validate(dim)?;
        if dim == 0 || settings.size.is_some_and(|size| !(128..=1 << 20).contains(&size)) {
            return Err(Error::Settings("a background needs a dimension, and 128 to 1,048,576 points".into()));
        }
        monitor.begin("finding the mode", 0);
        let first = Mode::climb(&free, &find_start(&free, &support, settings.start.as_deref(), rng)?, monitor)?;
        first.check_gradient(&free, rng)?;
        if let Some(direct) = Self::within_ball(target, &first, settings, rng, monitor)? {
            return Ok(direct);
        }
        let modes = if target.is_log_concave() { vec![first] } else { search::all_modes(&free, first, rng, monitor)? };
        let watched = Watched::new(&free, &modes);
        let background = match &modes[..] {
            [mode] => Self::around(&watched, mode, (settings, target), rng, monitor),
            _ => Self::of_folded(&Folded { target: &watched, modes: &modes }, (settings, target), rng, monitor),
        };
        // A hole also makes chains fail, and explains that better.
        watched.check(&support).and(background)
    }

    /// The map onto a ball fattens the tails, which is all cost where the ball cuts little.
    fn within_ball(
        target: &dyn LogDensity,
        mode: &Mode,
        settings: &BackgroundSettings,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        let (dim, support) = (target.dim(), target.support());
        let allows_rqmc = settings.kind != Some(BackgroundKind::Nuts) && dim <= rqmc::MAX_DIM;
        if matches!(support, Support::Ball(_))
            && target.is_log_concave()
            && allows_rqmc
            && let Some(trial) = Importance::pilot(&Unconstrained::new(target), mode.frame.clone(), rng, monitor)?
            && let frame = Whitening::of(&trial.sample.map(|free| constrained(free, &support)))?
            && let Some(direct) = Importance::pilot(target, frame, rng, monitor)?
            && (direct.share_inside() > 0.9 || direct.efficiency() > trial.efficiency())
            && let Some(direct) = direct.enlarge(target, settings.plan(target).rqmc_size, rng, monitor)?
        {
            return Self::of_drawn(&direct.into(), &Support::Everywhere).map(Some);
        }
        Ok(None)
    }

    /// From the one `mode` of the target's density in `free` coordinates.
    fn around(
        free: &dyn LogDensity,
        mode: &Mode,
        (settings, target): (&BackgroundSettings, &dyn LogDensity),
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let (plan, support) = (settings.plan(target), target.support());
        if settings.kind.is_some() {
            return Self::of_drawn(&Drawn::of(free, mode, &plan, rng, monitor)?, &support);
        }
        let nuts_size = settings.size.unwrap_or(tuning::balanced_nuts_size(free.dim()));
        let drawn = Drawn::of(free, mode, &Plan { nuts_size, ..plan }, rng, monitor)?;
        let mut background = Self::of_drawn(&drawn, &support)?;
        let Some(chains) = drawn.own_chains() else { return Ok(background) };
        // The identities fail at a wall.
        if chains.counts.walls == 0 {
            background = background.balanced(scores(free, &chains.draws, monitor)?)?;
        }
        if background.report.controls > 0 || nuts_size == plan.nuts_size || chains.counts.deepest > 0 {
            return Ok(background);
        }
        let plain = Plan { kind: Some(BackgroundKind::Nuts), ..plan };
        Self::of_drawn(&Drawn::of(free, mode, &plain, rng, monitor)?, &support)
    }

    fn of_folded(
        folded: &Folded<'_>,
        (settings, target): (&BackgroundSettings, &dyn LogDensity),
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        // Each point becomes one for each mode.
        let size = settings.size.unwrap_or(tuning::nuts_size(target.dim()) / 2);
        let plan = BackgroundSettings { size: Some(size), ..settings.clone() }.plan(folded);
        let (drawn, support) = (Drawn::of(folded, &folded.mode(), &plan, rng, monitor)?, target.support());
        let unfold = |point: &[f64]| {
            monitor.advance(0)?;
            Ok(folded.unfold(point).into_iter().map(|(free, share)| (constrained(&free, &support), share)).collect())
        };
        let unfolded = drawn.points.points().values().par_chunks(target.dim()).map(unfold);
        Ok(Self::new(drawn.sample(unfolded.collect::<Result<_, Error>>()?)?, &drawn, folded.modes.len()))
    }

    /// From points that are free of this `support`.
    fn of_drawn(drawn: &Drawn, support: &Support) -> Result<Self, Error> {
        let points = drawn.points.points().rows().map(|free| vec![(constrained(free, support), 1.0)]);
        Ok(Self::new(drawn.sample(points.collect())?, drawn, 1))
    }

    fn new(sample: Sample, drawn: &Drawn, modes: usize) -> Self {
        let counts = drawn.chains.as_ref().map(|chains| chains.counts).unwrap_or_default();
        let report = BackgroundReport {
            kind: if drawn.efficiency.is_some() { BackgroundKind::Rqmc } else { BackgroundKind::Nuts },
            size: sample.weights().len(),
            effective_draws: effective_draws(&sample),
            efficiency: drawn.efficiency,
            rhat: drawn.chains.as_ref().map(|chains| chains.rhat),
            divergences: counts.divergences,
            deepest_trees: counts.deepest,
            modes,
            controls: 0,
        };
        Self { sample, report }
    }

    /// Under weights that give the control variates their true means, unless the identities fail, as at a jump.
    fn balanced(self, scores: Scores) -> Result<Self, Error> {
        let controls = Controls::new(&scores, self.sample.weights(), self.report.effective_draws);
        let (Some(controls), Ok(sample)) = (controls, self.sample.clone().with_scores(scores, self.sample.names()))
        else {
            return Ok(self);
        };
        let report = BackgroundReport { controls: controls.count(), ..self.report };
        Ok(Self { sample: sample.reweighted(controls.weights)?, report })
    }
}

fn constrained(free: &[f64], support: &Support) -> Vec<f64> {
    let mut point = vec![0.0; free.len()];
    support.constrain(free, &mut point);
    point
}

fn scores(free: &dyn LogDensity, draws: &Points, monitor: &dyn Monitor) -> Result<Scores, Error> {
    let score = |draw: &[f64]| {
        let mut gradient = vec![0.0; draw.len()];
        free.log_density_and_gradient(draw, &mut gradient);
        monitor.advance(0).map(|()| gradient)
    };
    let gradients = draws.values().par_chunks(draws.dim()).map(score).collect::<Result<Vec<_>, _>>()?;
    Ok(Scores { coordinates: draws.clone(), gradients: Points::from_rows(draws.dim(), gradients) })
}

/// A point, in unconstrained coordinates, where the log density and its gradient are finite.
fn find_start(
    free: &dyn LogDensity,
    support: &Support,
    given: Option<&[f64]>,
    rng: &mut Stream,
) -> Result<Vec<f64>, Error> {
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
        Error::Settings(format!("the log density and its gradient are not finite {fault}: give a start of {dim} coordinates inside the support"))
    })
}
