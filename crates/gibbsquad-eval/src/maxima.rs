//! Simulating the largest of many correlated standard normal errors, to learn how much of Bonferroni's is needed.

use std::sync::{Mutex, PoisonError};

use gibbsquad_core::linalg::{Mat, product};
use gibbsquad_core::{Error, normal_quantile};
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::band::HIGHEST_LEVEL;
use crate::{Assessment, Band, Detail, Level, check_level};

/// At the 95% level, a hundred of them lie beyond the critical value.
const TRIALS: usize = 2000;

/// The risk that an interval misses, and the estimates that share it so far.
pub(crate) struct Risk {
    level: f64,
    /// `None` if each interval has the whole risk.
    noise: Option<Noise>,
    maxima: Mutex<Maxima>,
}

/// What [`Risk`] comes to.
pub(crate) struct Bands {
    bonferroni: Band,
    of_varying: Band,
}

/// A value of each independent source of error in each trial.
struct Noise(Mat<f64>);

/// In each trial, the largest error among some estimates.
struct Maxima {
    largest: Vec<f64>,
    /// The estimates, and those among them that have an error at all.
    count: usize,
    varying: usize,
}

impl Risk {
    /// This `share` of the risk that a `level` leaves, for errors that load on so many `sources`.
    pub fn new(level: Level, share: f64, sources: usize) -> Result<Self, Error> {
        let (Level::Simultaneous(given) | Level::Pointwise(given)) = level;
        check_level(given)?;
        let (level, noise) = match level {
            Level::Simultaneous(_) => {
                ((given + (1.0 - share) * (1.0 - given)).min(HIGHEST_LEVEL), Some(Noise::new(sources)))
            }
            Level::Pointwise(_) => (given, None),
        };
        Ok(Self { level, noise, maxima: Mutex::new(Maxima::none()) })
    }

    pub fn level(&self) -> f64 {
        self.level
    }

    /// Counts in what will be shown of some `assessments`, and takes their loadings.
    pub fn share<'a>(&self, assessments: impl Iterator<Item = (Detail, &'a mut Assessment)>) {
        let mut loadings = Vec::new();
        for (detail, Assessment { mean, shares, chances, .. }) in assessments {
            let chances = chances.iter_mut().map(|chance| &mut chance.estimand);
            let own = [mean].into_iter().chain(shares).chain(chances).map(|it| std::mem::take(&mut it.loadings));
            loadings.extend(own.skip(usize::from(detail == Detail::Chances)));
        }
        if let Some(noise) = &self.noise {
            let of_these = noise.maxima(&loadings);
            self.maxima.lock().unwrap_or_else(PoisonError::into_inner).merge(&of_these);
        }
    }

    pub fn bands(self) -> Result<Bands, Error> {
        let maxima = self.maxima.into_inner().unwrap_or_else(PoisonError::into_inner);
        let bonferroni = Band::new(self.level, maxima.count)?;
        Ok(Bands { of_varying: maxima.band(&bonferroni), bonferroni })
    }
}

impl Bands {
    /// Flat outputs take no part in the simulation, so they keep Bonferroni's share of the risk.
    pub fn of(&self, assessment: &Assessment) -> &Band {
        if assessment.scale.is_constant() { &self.bonferroni } else { &self.of_varying }
    }
}

impl Noise {
    /// The seed is fixed, so that the same results always give the same intervals.
    fn new(sources: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let quantiles = NormalQuantiles::new();
        Self(Mat::from_fn(TRIALS, sources, |_, _| quantiles.at(rng.sample(Open01))))
    }

    /// For errors with these loadings on the sources, each of length 1 or 0.
    fn maxima(&self, loadings: &[Vec<f64>]) -> Maxima {
        let by_source = Mat::from_fn(self.0.ncols(), loadings.len(), |source, estimate| loadings[estimate][source]);
        let errors = product(self.0.as_ref(), by_source.as_ref());
        let varying = loadings.iter().filter(|loadings| loadings.iter().any(|&loading| loading != 0.0)).count();
        let mut maxima = Maxima { count: loadings.len(), varying, ..Maxima::none() };
        for estimate in 0..errors.ncols() {
            maxima.raise_to(errors.col_as_slice(estimate));
        }
        maxima
    }
}

impl Maxima {
    fn none() -> Self {
        Self { largest: vec![0.0; TRIALS], count: 0, varying: 0 }
    }

    fn merge(&mut self, other: &Self) {
        self.raise_to(&other.largest);
        self.count += other.count;
        self.varying += other.varying;
    }

    fn raise_to(&mut self, errors: &[f64]) {
        for (largest, error) in self.largest.iter_mut().zip(errors) {
            *largest = largest.max(error.abs());
        }
    }

    /// The band in which the varying estimates together take the risk that they had in `bonferroni`'s.
    fn band(mut self, bonferroni: &Band) -> Band {
        let together = bonferroni.tail() * self.varying.max(1) as f64;
        // One standard error to the safe side of the simulated quantile.
        let expected = together * TRIALS as f64;
        let beyond = (expected - expected.sqrt()).floor();
        if beyond < 5.0 {
            return bonferroni.with_tail(bonferroni.tail());
        }
        let (_, critical, _) = self.largest.select_nth_unstable_by(beyond as usize - 1, |a, b| b.total_cmp(a));
        bonferroni.with_tail((2.0 * Normal::standard().sf(*critical)).clamp(bonferroni.tail(), together))
    }
}

/// The normal quantile z at the middle of equal cells, with its slope 1/φ(z). The exact function would take most of the
/// time of a small job.
struct NormalQuantiles(Vec<(f64, f64)>);

impl NormalQuantiles {
    const CELLS: usize = 4096;

    fn new() -> Self {
        let knot = |cell: usize| {
            let z = normal_quantile((cell as f64 + 0.5) / Self::CELLS as f64);
            (z, std::f64::consts::TAU.sqrt() * libm::exp(0.5 * z * z))
        };
        Self((0..Self::CELLS).map(knot).collect())
    }

    /// To within 10⁻⁷, by Taylor's series everywhere but in the far tails.
    fn at(&self, p: f64) -> f64 {
        if !(0.005..0.995).contains(&p) {
            return normal_quantile(p);
        }
        let cell = (p * Self::CELLS as f64) as usize;
        let (z, slope) = self.0[cell];
        let step = slope * (p - (cell as f64 + 0.5) / Self::CELLS as f64);
        z + step * (1.0 + step * (0.5 * z + step * (z * z + 0.5) * (1.0 / 3.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_gives_the_exact_quantiles() {
        let quantiles = NormalQuantiles::new();
        for p in (1..10_007).map(|k| f64::from(k) / 10_007.0) {
            assert!((quantiles.at(p) - normal_quantile(p)).abs() < 1e-7, "{p}");
        }
    }
}
