//! Simulating the largest of many correlated standard normal errors, to learn how much of Bonferroni's is needed.

use gibbsquad_core::linalg::{Mat, product};
use gibbsquad_core::normal_quantile;
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::Band;

/// At the 95% level, a hundred of them lie beyond the critical value.
const TRIALS: usize = 2000;

/// A value of each independent source of error in each trial.
pub(crate) struct Noise(Mat<f64>);

/// In each trial, the largest error among some estimates.
pub(crate) struct Maxima {
    largest: Vec<f64>,
    /// The estimates that have an error at all.
    varying: usize,
}

impl Noise {
    /// The seed is fixed, so that the same results always give the same intervals.
    pub fn new(sources: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        Self(Mat::from_fn(TRIALS, sources, |_, _| normal_quantile(rng.sample(Open01))))
    }

    /// For errors with these loadings on the sources, each of length 1 or 0.
    pub fn maxima(&self, loadings: &[&[f64]]) -> Maxima {
        let by_source = Mat::from_fn(self.0.ncols(), loadings.len(), |source, estimate| loadings[estimate][source]);
        let errors = product(self.0.as_ref(), by_source.as_ref());
        let varying = loadings.iter().filter(|loadings| loadings.iter().any(|&loading| loading != 0.0)).count();
        let mut maxima = Maxima { varying, ..Maxima::none() };
        for estimate in 0..errors.ncols() {
            maxima.raise_to(errors.col_as_slice(estimate));
        }
        maxima
    }
}

impl Maxima {
    pub fn none() -> Self {
        Self { largest: vec![0.0; TRIALS], varying: 0 }
    }

    pub fn merge(&mut self, other: &Self) {
        self.raise_to(&other.largest);
        self.varying += other.varying;
    }

    fn raise_to(&mut self, errors: &[f64]) {
        for (largest, error) in self.largest.iter_mut().zip(errors) {
            *largest = largest.max(error.abs());
        }
    }

    /// The band in which the varying estimates together take the risk that they had in `bonferroni`'s.
    pub fn band(mut self, bonferroni: &Band) -> Band {
        let together = bonferroni.tail() * self.varying.max(1) as f64;
        // One standard error to the safe side of the simulated quantile.
        let expected = together * TRIALS as f64;
        let beyond = (expected - expected.sqrt()).floor();
        if beyond < 5.0 {
            return Band::with_tail(bonferroni.tail());
        }
        let (_, critical, _) = self.largest.select_nth_unstable_by(beyond as usize - 1, |a, b| b.total_cmp(a));
        Band::with_tail((2.0 * Normal::standard().sf(*critical)).clamp(bonferroni.tail(), together))
    }
}
