//! Points at which runs are simulated, with the standard normal deviations that those runs take.

use std::str::FromStr;
use std::sync::LazyLock;

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::{Error, normal_quantile};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::forecast::Forecast;
use crate::simd::vectorised;

/// The outputs whose scattered deviations are unrelated. Further ones take the same again.
pub(crate) const STREAMS: usize = 379;

/// The pairs of passes in an even grid.
const EVEN_PAIRS: usize = 8;

/// The positive half of sixteen equally likely deviations, with a variance of exactly 1.
static MAGNITUDES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let middle = |k: usize| normal_quantile(0.5 + 0.5 * (k as f64 + 0.5) / EVEN_PAIRS as f64);
    let sd = ((0..EVEN_PAIRS).map(|k| middle(k).powi(2)).sum::<f64>() / EVEN_PAIRS as f64).sqrt();
    (0..EVEN_PAIRS).map(|k| middle(k) / sd).collect()
});

/// Whether simulated runs have the simulator's noise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Noise {
    /// They are like real runs.
    #[default]
    Include,
    /// Each is the average of many real runs at its point.
    Exclude,
}

/// Some points, gone over in several passes. Every second pass mirrors the one before, which evens out its errors.
pub struct Grid {
    pub(crate) features: Mat<f64>,
    pairs: usize,
    /// One for each point in each pair. Empty if all points take the same.
    scattered: Vec<f64>,
}

impl FromStr for Noise {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "include" => Ok(Self::Include),
            "exclude" => Ok(Self::Exclude),
            _ => Err(Error::Settings(format!("the noise is include or exclude, not {name:?}"))),
        }
    }
}

impl Noise {
    /// The simulated runs that one value is the average of.
    pub fn repeats(self) -> usize {
        match self {
            Self::Include => 1,
            Self::Exclude => 2 * EVEN_PAIRS,
        }
    }
}

impl Grid {
    /// For a distribution over all points, of at `least` so many runs. Each point has its own random deviations.
    pub fn scattered(features: Mat<f64>, least: usize) -> Self {
        let pairs = least.max(2 * STREAMS).div_ceil(2 * features.nrows().max(1));
        let count = pairs * features.nrows();
        let mut scattered: Vec<f64> = (0..count).map(|k| normal_quantile((k as f64 + 0.5) / count as f64)).collect();
        scattered.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        Self { features, pairs, scattered }
    }

    /// For the distribution at each point. All take the same evenly spread deviations.
    pub fn even(features: Mat<f64>) -> Self {
        Self { features, pairs: EVEN_PAIRS, scattered: Vec::new() }
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.features.nrows()
    }

    /// The number of values over all passes.
    pub fn values(&self) -> usize {
        2 * self.pairs * self.points()
    }

    /// δ, pass after pass, for the output that takes this `stream` of deviations. Without noise the whole is repeated,
    /// each time with other noise, to be averaged over.
    pub(crate) fn deltas(&self, forecast: &Forecast, stream: usize, noise: Noise) -> Vec<f64> {
        if noise == Noise::Include {
            return self.passes(&forecast.means, &forecast.sds, stream);
        }
        let doubt = |sd: &f64| (sd * sd - forecast.noise * forecast.noise).max(0.0).sqrt();
        let once = self.passes(&forecast.means, &forecast.sds.iter().map(doubt).collect::<Vec<_>>(), stream);
        let shifts =
            (0..EVEN_PAIRS).flat_map(|pair| [1.0, -1.0].map(|sign| sign * even(stream, pair) * forecast.noise));
        shifts.flat_map(|shift| once.iter().map(move |delta| delta + shift)).collect()
    }

    fn passes(&self, means: &[f64], sds: &[f64], stream: usize) -> Vec<f64> {
        let mut deviations = self.scattered.clone();
        deviations.rotate_left(stream % STREAMS * (self.scattered.len() / STREAMS));
        if deviations.is_empty() {
            deviations =
                (0..self.pairs).flat_map(|pair| std::iter::repeat_n(even(stream, pair), means.len())).collect();
        }
        let mut deltas = Vec::with_capacity(self.values());
        for deviations in deviations.chunks(means.len().max(1)) {
            for sign in [1.0, -1.0] {
                let points = means.iter().zip(sds).zip(deviations);
                vectorised!(deltas.extend(points.map(|((mean, sd), deviation)| mean + sign * sd * deviation)));
            }
        }
        deltas
    }
}

/// The signs are the rows of a Hadamard matrix, so that eight streams in a row are nearly uncorrelated.
fn even(stream: usize, pair: usize) -> f64 {
    let is_negative = (stream & pair).count_ones() % 2 == 1;
    MAGNITUDES[(pair + 3 * stream) % EVEN_PAIRS] * if is_negative { -1.0 } else { 1.0 }
}
