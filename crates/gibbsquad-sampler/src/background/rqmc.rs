//! Importance sampling on scrambled Sobol points.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Error, Monitor, Points, WeightedPoints};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::LogDensity;
use rand::RngExt;
use rayon::prelude::*;

use crate::Stream;

/// The limits of the Sobol tables. A larger sample joins several scramblings.
const MAX_POINTS: usize = 1 << 16;
pub const MAX_DIM: usize = sobol_burley::NUM_DIMENSIONS as usize;

/// Below this share of effective points, NUTS draws are as accurate for the same number. Heuristic.
const MIN_EFFICIENCY: f64 = 0.25;
/// Relative to the mean weight. A larger one hints at a tail that the proposal misses. Heuristic.
const MAX_WEIGHT: f64 = 250.0;

/// The logistic scale of unit variance, √3/π, widened. Weights that fade smoothly in the tails let Sobol points do
/// their best, but each coordinate's widening costs efficiency, so there is less of it in more dimensions.
fn scale(dim: usize) -> f64 {
    0.55 * (1.0 + 0.5 / dim as f64)
}

/// Weighted points from a proposal with independent logistic coordinates in some frame. Its tails are exponential,
/// which is as heavy as a log-concave density's can be.
pub struct Importance {
    pub sample: WeightedPoints,
    frame: Whitening,
    /// The points proposed, with those outside the support.
    size: usize,
    /// The log of the mean of target/proposal.
    log_mean_weight: f64,
}

impl Importance {
    /// A small sample, from the best of `frame` and two refits of it. `None` if no point has a positive density.
    pub fn pilot(
        target: &dyn LogDensity,
        frame: Whitening,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        let dim = target.dim();
        let size = (8 * dim * dim).next_power_of_two().clamp(1024, 8192);
        monitor.begin("fitting a proposal", 3 * size);
        let Some(mut best) = Self::draw(target, frame, size, rng, monitor)? else { return Ok(None) };
        for _ in 0..2 {
            // Fewer effective points than this cannot estimate a covariance.
            if best.efficiency() * (size as f64) < 3.0 * dim as f64 {
                break;
            }
            let refitted = Self::draw(target, Whitening::of(&best.sample)?, size, rng, monitor)?;
            best = refitted.filter(|refitted| refitted.efficiency() > best.efficiency()).unwrap_or(best);
        }
        Ok(Some(best))
    }

    /// `size` points from this pilot's proposal, if its weights and theirs are healthy.
    pub fn enlarge(
        self,
        target: &dyn LogDensity,
        size: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        if self.efficiency() < MIN_EFFICIENCY {
            return Ok(None);
        }
        monitor.begin("importance sampling", size);
        Ok(Self::draw(target, self.frame, size, rng, monitor)?.filter(Self::is_healthy))
    }

    /// The share of the proposed points that are in the support.
    pub fn share_inside(&self) -> f64 {
        self.sample.weights().len() as f64 / self.size as f64
    }

    /// Whether the weights are efficient, and none is far above the mean.
    pub fn is_healthy(&self) -> bool {
        let weights = self.sample.weights();
        self.efficiency() >= MIN_EFFICIENCY && weights.iter().all(|weight| weight * weights.len() as f64 <= MAX_WEIGHT)
    }

    /// Kish's effective sample size as a share of the points.
    pub fn efficiency(&self) -> f64 {
        let weights = self.sample.weights();
        1.0 / (dot(weights, weights) * self.size as f64)
    }

    /// The weight that `point` would get, relative to the mean weight.
    pub fn relative_weight(&self, target: &dyn LogDensity, point: &[f64]) -> f64 {
        libm::exp(target.log_density(point) - log_proposal(&self.frame.whiten(point)) - self.log_mean_weight)
    }

    /// `None` if no point has a positive density.
    fn draw(
        target: &dyn LogDensity,
        frame: Whitening,
        size: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>, Error> {
        let dim = target.dim();
        let seeds: Vec<u32> = (0..size.div_ceil(MAX_POINTS)).map(|_| rng.random()).collect();
        let weigh = |index: usize| {
            let whitened = proposal((index % MAX_POINTS) as u32, seeds[index / MAX_POINTS], dim);
            let point = frame.colour(&whitened);
            let log_weight = target.log_density(&point) - log_proposal(&whitened);
            if index % 64 == 63 {
                monitor.advance(64)?;
            }
            Ok((point, if log_weight.is_finite() { log_weight } else { f64::NEG_INFINITY }))
        };
        let mut weighed = (0..size).into_par_iter().map(weigh).collect::<Result<Vec<_>, Error>>()?;
        // Points outside the support must not reach the user.
        weighed.retain(|(_, log_weight)| log_weight.is_finite());
        let top = weighed.iter().map(|(_, log_weight)| *log_weight).fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = weighed.iter().map(|(_, log_weight)| libm::exp(log_weight - top)).collect();
        let log_mean_weight = top + libm::log(weights.iter().sum::<f64>() / size as f64);
        let sample = WeightedPoints::new(Points::from_rows(dim, weighed.iter().map(|(point, _)| point)), weights);
        Ok(sample.ok().map(|sample| Self { sample, frame, size, log_mean_weight }))
    }
}

/// The point at this `position` of the Sobol sequence that `seed` scrambles, in whitened coordinates.
fn proposal(position: u32, seed: u32, dim: usize) -> Vec<f64> {
    let uniforms = (0..dim.div_ceil(4)).flat_map(|set| sobol_burley::sample_4d(position, set as u32, seed));
    // The middle of each single-precision cell, which is never 0 or 1.
    let uniforms = uniforms.take(dim).map(|uniform| f64::from(uniform) + f64::from(f32::EPSILON) / 4.0);
    uniforms.map(|uniform| scale(dim) * libm::log(uniform / (1.0 - uniform))).collect()
}

fn log_proposal(whitened: &[f64]) -> f64 {
    let scaled = whitened.iter().map(|x| x.abs() / scale(whitened.len()));
    let (linear, product) = scaled.fold((0.0, 1.0), |(sum, product), x| (sum + x, product * (1.0 + libm::exp(-x))));
    -linear - 2.0 * libm::log(product)
}
