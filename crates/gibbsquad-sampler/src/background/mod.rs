//! An accurate weighted sample of a density, from which the nodes take their potential.

mod drawn;
mod folded;
mod holes;
mod modes;
mod nuts;
mod report;
mod routes;
mod rqmc;
mod search;
mod start;

use gibbsquad_core::{Error, Monitor, Sample};
use gibbsquad_model::{LogDensity, Unconstrained};

use self::folded::Folded;
use self::holes::Watched;
pub use self::modes::{Mode, Whitened};
pub use self::report::BackgroundReport;
use self::routes::Routes;
use crate::Stream;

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
        let dim = target.dim();
        let support = target.support();
        let free = Unconstrained::new(target);
        support.validate(dim)?;
        if dim == 0 || settings.size.is_some_and(|size| !(128..=1 << 20).contains(&size)) {
            return Err(Error::Settings("a background needs a dimension, and 128 to 1,048,576 points".into()));
        }
        monitor.begin("finding the mode", 0);
        let first = Mode::climb(&free, &start::find(&free, &support, settings.start.as_deref(), rng)?, monitor)?;
        first.check_gradient(&free, rng)?;
        let routes = Routes { target, settings, monitor };
        if let Some(direct) = routes.within_ball(&first, rng)? {
            return Ok(direct);
        }
        let modes = if target.is_log_concave() { vec![first] } else { search::all_modes(&free, first, rng, monitor)? };
        let watched = Watched::new(&free, &modes);
        let background = match &modes[..] {
            [mode] => routes.around_one_mode(&watched, mode, rng),
            _ => routes.folded(&Folded { target: &watched, modes: &modes }, rng),
        };
        // A hole also makes chains fail, and explains that better.
        watched.check(&support).and(background)
    }
}
