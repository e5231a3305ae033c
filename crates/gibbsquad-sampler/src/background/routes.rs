//! The three ways from a density's modes to its background.

use gibbsquad_core::stein::{Controls, Scores};
use gibbsquad_core::{Error, Monitor, Points, Sample};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{LogDensity, Support, Unconstrained};
use rayon::prelude::*;

use super::drawn::{Drawn, Plan};
use super::folded::Folded;
use super::report::effective_draws;
use super::rqmc::{self, Importance};
use super::{Background, BackgroundKind, BackgroundReport, BackgroundSettings, Mode};
use crate::{Stream, tuning};

pub(super) struct Routes<'a> {
    pub target: &'a dyn LogDensity,
    pub settings: &'a BackgroundSettings,
    pub monitor: &'a dyn Monitor,
}

impl Routes<'_> {
    /// RQMC in the target's own coordinates, if that suits it. The map onto a ball fattens the tails, which is all cost
    /// where the ball cuts little.
    pub fn within_ball(&self, mode: &Mode, rng: &mut Stream) -> Result<Option<Background>, Error> {
        let Self { target, settings, monitor } = *self;
        let support = target.support();
        let allows_rqmc = settings.kind != Some(BackgroundKind::Nuts) && target.dim() <= rqmc::MAX_DIM;
        if matches!(support, Support::Ball(_))
            && target.is_log_concave()
            && allows_rqmc
            && let Some(trial) = Importance::pilot(&Unconstrained::new(target), mode.frame.clone(), rng, monitor)?
            && let frame = Whitening::of(&trial.sample.map(|free| constrained(free, &support)))?
            && let Some(direct) = Importance::pilot(target, frame, rng, monitor)?
            && (direct.share_inside() > 0.9 || direct.efficiency() > trial.efficiency())
            && let Some(direct) = direct.enlarge(target, self.plan(target, settings.size).rqmc_size, rng, monitor)?
        {
            return Background::of_drawn(&direct.into(), &Support::Everywhere).map(Some);
        }
        Ok(None)
    }

    /// From the target's density in `free` coordinates. By default it tries fewer draws with control variates first.
    pub fn around_one_mode(&self, free: &dyn LogDensity, mode: &Mode, rng: &mut Stream) -> Result<Background, Error> {
        let Self { target, settings, monitor } = *self;
        let plan = self.plan(target, settings.size);
        let support = target.support();
        if settings.kind.is_some() {
            return Background::of_drawn(&Drawn::of(free, mode, &plan, rng, monitor)?, &support);
        }
        let nuts_size = settings.size.unwrap_or(tuning::balanced_nuts_size(free.dim()));
        let drawn = Drawn::of(free, mode, &Plan { nuts_size, ..plan }, rng, monitor)?;
        let mut background = Background::of_drawn(&drawn, &support)?;
        let Some(chains) = drawn.own_chains() else { return Ok(background) };
        // The identities fail at a wall.
        if chains.counts.walls == 0 {
            background = background.balanced(scores(free, &chains.draws, monitor)?)?;
        }
        if background.report.controls > 0 || nuts_size == plan.nuts_size || chains.counts.deepest > 0 {
            return Ok(background);
        }
        let plain = Plan { kind: Some(BackgroundKind::Nuts), ..plan };
        Background::of_drawn(&Drawn::of(free, mode, &plain, rng, monitor)?, &support)
    }

    /// For several modes.
    pub fn folded(&self, folded: &Folded<'_>, rng: &mut Stream) -> Result<Background, Error> {
        let Self { target, settings, monitor } = *self;
        // Each point becomes one for each mode.
        let size = settings.size.unwrap_or(tuning::nuts_size(target.dim()) / 2);
        let drawn = Drawn::of(folded, &folded.mode(), &self.plan(folded, Some(size)), rng, monitor)?;
        let support = target.support();
        let unfold = |point: &[f64]| {
            monitor.advance(0)?;
            Ok(folded.unfold(point).into_iter().map(|(free, share)| (constrained(&free, &support), share)).collect())
        };
        let unfolded = drawn.points.points().values().par_chunks(target.dim()).map(unfold);
        let sample = drawn.sample(unfolded.collect::<Result<_, Error>>()?)?;
        Ok(Background::new(sample, &drawn, folded.modes.len()))
    }

    fn plan(&self, sampled: &dyn LogDensity, size: Option<usize>) -> Plan {
        Plan {
            kind: self.settings.kind,
            rqmc_size: size.map_or(tuning::rqmc_size(sampled.dim()), usize::next_power_of_two),
            nuts_size: size.unwrap_or(tuning::nuts_size(sampled.dim())),
            is_log_concave: sampled.is_log_concave(),
        }
    }
}

impl Background {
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
        let Some(controls) = Controls::new(&scores, self.sample.weights(), self.report.effective_draws) else {
            return Ok(self);
        };
        let Ok(sample) = self.sample.clone().with_scores(scores, self.sample.names()) else { return Ok(self) };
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
