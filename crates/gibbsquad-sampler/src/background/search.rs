//! Looking for a density's other modes.

use gibbsquad_core::{Error, Monitor};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::LogDensity;
use rayon::prelude::*;

use super::modes::Mode;
use super::nuts::Chains;
use crate::{Stream, fill_normal};

/// Each evaluation of the folded density costs one for each mode.
const MAX_MODES: usize = 16;
/// So many tops may be points along one curved ridge, such as a ring.
const RIDGE_TOPS: usize = 4;
const RIDGE_DRAWS: usize = 4000;
/// Modes with less of the heaviest one's log mass are left out.
const NEGLIGIBLE: f64 = 12.0;

/// The opposite pairs of climbs that start at each distance.
const STARTS_PER_SPREAD: usize = 6;
/// At each of these distances, in the mode's sds, so many points are probed, and climbs start from the best few.
const PROBE_SPREADS: [f64; 6] = [2.0, 3.0, 4.5, 7.0, 10.0, 15.0];
const PROBES: usize = 500;
const BEST_PROBES: usize = 3;

/// The separate modes that matter, heaviest first. Each that is found is searched from in turn.
pub(super) fn all_modes(
    target: &dyn LogDensity,
    first: Mode,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Vec<Mode>, Error> {
    let mut modes = vec![first];
    let mut searched = 0;
    let least = |modes: &[Mode]| modes.iter().map(|mode| mode.log_mass).fold(f64::MIN, f64::max) - NEGLIGIBLE;
    let has_room = |modes: &[Mode]| modes.iter().filter(|mode| mode.log_mass >= least(modes)).count() <= MAX_MODES;
    while searched < modes.len().min(4 * MAX_MODES) && has_room(&modes) {
        if modes[searched].log_mass >= least(&modes) {
            let tops = tops_around(target, &modes[searched], &modes, rng, monitor)?;
            add_new(target, &tops, &mut modes, monitor)?;
        }
        searched += 1;
    }
    let least = least(&modes);
    modes.retain(|mode| mode.log_mass >= least);
    modes.sort_by(|a, b| b.log_mass.total_cmp(&a.log_mass));
    if modes.len() >= RIDGE_TOPS && are_connected(target, &modes, rng, monitor)? {
        modes.truncate(1);
    }
    if modes.len() > MAX_MODES {
        return Err(Error::Unreliable(format!(
            "the density has more than {MAX_MODES} separate modes: remove any symmetry, such as the order of a \
             mixture's components, or thin the draws of a sampler that suits this target"
        )));
    }
    Ok(modes)
}

fn add_new(
    target: &dyn LogDensity,
    tops: &[Vec<f64>],
    modes: &mut Vec<Mode>,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    let is_new = |modes: &[Mode], top: &[f64]| modes.iter().all(|mode| has_valley(target, mode, top));
    let mut tries = 0;
    for top in tops {
        if tries < 2 * MAX_MODES && is_new(modes, top) {
            tries += 1;
            match Mode::climb(target, top, monitor) {
                Ok(mode) if is_new(modes, &mode.point) => modes.push(mode),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // A climb that stalls far out on a plateau has found no mode.
                Ok(_) | Err(_) => {}
            }
        }
    }
    Ok(())
}

/// Where climbs end that start around the origin and around a `mode`, from the highest down.
fn tops_around(
    target: &dyn LogDensity,
    mode: &Mode,
    known: &[Mode],
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Vec<Vec<f64>>, Error> {
    let dim = mode.point.len();
    let plain = Whitening::diagonal(vec![0.0; dim], vec![1.0; dim]);
    let mut starts = Vec::new();
    for (frame, spreads) in [(&plain, [1.0, 5.0, 25.0]), (&mode.frame, [4.0, 20.0, 150.0])] {
        for spread in spreads {
            starts.extend(scatter(frame, dim, spread, STARTS_PER_SPREAD, rng));
        }
    }
    // Most climbs from afar end in the widest mode. A narrower one shows where the density is above what is known.
    let explained = |point: &[f64]| known.iter().map(|mode| mode.log_gaussian(point)).fold(f64::MIN, f64::max);
    for spread in PROBE_SPREADS {
        let excess =
            |point: Vec<f64>| monitor.advance(0).map(|()| (target.log_density(&point) - explained(&point), point));
        let probes = scatter(&mode.frame, dim, spread, PROBES / 2, rng).into_par_iter().map(excess);
        let mut probes = probes.collect::<Result<Vec<_>, _>>()?;
        probes.retain(|(excess, _)| *excess > 1.0);
        probes.sort_by(|a, b| b.0.total_cmp(&a.0));
        starts.extend(probes.into_iter().take(BEST_PROBES).map(|(_, point)| point));
    }
    let climb = |start: &Vec<f64>| {
        mode.climb_in_frame(target, mode.approach(target, mode.frame.whiten(start), f64::MAX), monitor)
    };
    let mut tops = starts.par_iter().map(climb).collect::<Result<Vec<_>, _>>()?;
    tops.retain(|(_, log_density)| log_density.is_finite());
    tops.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(tops.into_iter().map(|(top, _)| top).collect())
}

/// In opposite pairs, so that no side of any direction is left out.
fn scatter(frame: &Whitening, dim: usize, spread: f64, pairs: usize, rng: &mut Stream) -> Vec<Vec<f64>> {
    let mut points = Vec::new();
    let mut offset = vec![0.0; dim];
    for _ in 0..pairs {
        fill_normal(rng, &mut offset);
        points.extend([spread, -spread].map(|s| frame.colour(&offset.iter().map(|x| s * x).collect::<Vec<_>>())));
    }
    points
}

/// Whether a valley lies on the line between a mode and an `other` point.
fn has_valley(target: &dyn LogDensity, mode: &Mode, other: &[f64]) -> bool {
    let floor = mode.log_density.min(target.log_density(other)) - 0.5;
    [0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98].into_iter().any(|share| {
        let between: Vec<f64> = mode.point.iter().zip(other).map(|(a, b)| a + share * (b - a)).collect();
        target.log_density(&between).partial_cmp(&floor).is_none_or(std::cmp::Ordering::is_lt)
    })
}

/// Whether chains from the first mode agree, and come near all the others.
fn are_connected(
    target: &dyn LogDensity,
    modes: &[Mode],
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<bool, Error> {
    let draws = match Chains::run(target, &modes[0], RIDGE_DRAWS, rng, monitor) {
        Ok(chains) => chains.draws,
        Err(Error::Unreliable(_)) => return Ok(false),
        Err(other) => return Err(other),
    };
    let reach = 1.5 * draws.dim() as f64 + 3.0;
    Ok(modes.iter().all(|mode| draws.rows().any(|draw| mode.log_gaussian(draw) > mode.log_density - reach)))
}
