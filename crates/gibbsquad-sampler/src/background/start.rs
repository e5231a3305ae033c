//! A point from which to climb a density.

use gibbsquad_core::Error;
use gibbsquad_model::{LogDensity, Support};

use crate::{Stream, fill_normal};

const ATTEMPTS: usize = 400;
/// The distances from the origin at which those are made in turn.
const SPREADS: [f64; 4] = [0.1, 1.0, 10.0, 100.0];

/// A point, in unconstrained coordinates, where the log density and its gradient are finite.
pub(super) fn find(
    free: &dyn LogDensity,
    support: &Support,
    given: Option<&[f64]>,
    rng: &mut Stream,
) -> Result<Vec<f64>, Error> {
    let dim = free.dim();
    let start = match given {
        Some(given) if given.len() != dim || !support.contains(given) => None,
        Some(given) => Some(support.unconstrain(given)).filter(|point| is_usable(free, point)),
        None => (0..ATTEMPTS).map(|attempt| guess(attempt, dim, rng)).find(|point| is_usable(free, point)),
    };
    let place = if given.is_some() { "at the start" } else { "anywhere near the origin" };
    let remedy = format!("give a start of {dim} coordinates inside the support");
    start.ok_or_else(|| Error::Settings(format!("the log density and its gradient are not finite {place}: {remedy}")))
}

fn guess(attempt: usize, dim: usize, rng: &mut Stream) -> Vec<f64> {
    let mut point = vec![0.0; dim];
    fill_normal(rng, &mut point);
    let spread = SPREADS[attempt / 2 % SPREADS.len()];
    // Undeclared constraints are mostly that parameters are positive.
    let is_positive = attempt % 2 == 1;
    point.iter().map(|x| spread * if is_positive { x.abs() } else { *x }).collect()
}

fn is_usable(free: &dyn LogDensity, point: &[f64]) -> bool {
    let mut gradient = vec![0.0; point.len()];
    let log_density = free.log_density_and_gradient(point, &mut gradient);
    log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite())
}
