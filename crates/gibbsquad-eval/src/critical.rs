//! Critical values, and how far an interval reaches.

use gibbsquad_kernel::linalg::{Mat, MatRef, product};
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::{EvalError, MeanError};

/// Checks a confidence level.
///
/// # Errors
///
/// Unless it is from 0.5 to 0.999999.
pub fn check_level(level: f64) -> Result<(), EvalError> {
    if (0.5..=0.999_999).contains(&level) {
        Ok(())
    } else {
        Err(EvalError(format!("the level must be from 0.5 to 0.999999, such as 0.95, not {level}")))
    }
}

/// The standard normal quantile of `p`, which must lie in [0, 1].
pub fn normal_quantile(p: f64) -> f64 {
    Normal::standard().inverse_cdf(p)
}

/// The c with P(|T| > c) = `tail` for Student's t. The degrees of freedom are rounded down, into 1 to 1,000.
pub fn student_critical(tail: f64, freedom: f64) -> f64 {
    let freedom = if freedom >= 1.0 { freedom.min(1000.0).floor() } else { 1.0 };
    let Ok(student) = StudentsT::new(0.0, 1.0, freedom) else { return f64::INFINITY };
    // Bisection on a log scale, as the library's inverse loses its accuracy far out in the tail.
    let (_, high) = (0..48).fold((1e-3, 1e20), |(low, high): (f64, f64), _| {
        let middle = (low * high).sqrt();
        if 2.0 * student.sf(middle) > tail { (middle, high) } else { (low, middle) }
    });
    high
}

/// The δ > 0 with δ² = c²(variance + δ·growth).
///
/// A sample that missed a rare large value understates both the mean and the variance. So, as in Wilson's interval,
/// the variance is taken at the hypothesised mean.
pub(crate) fn reach(critical: f64, variance: f64, growth: f64) -> f64 {
    let shift = 0.5 * critical * critical * growth.max(0.0);
    shift + (shift * shift + critical * critical * variance).sqrt()
}

/// An interval for the mean of a quantity in [0, 1] that allows for unseen values at either end of that range.
///
/// `critical` is from [`student_critical`], and `draws` is the sample's effective size.
pub fn bounded_mean_interval(mean: f64, error: &MeanError, draws: f64, critical: f64) -> (f64, f64) {
    let towards = |room: f64| reach(critical, error.variance, room / draws).min(room);
    (mean - towards(mean), mean + towards(1.0 - mean))
}

/// Simulates the largest of many correlated standard normal errors, to learn how much of Bonferroni's is needed.
pub(crate) struct Maxima {
    noise: Mat<f64>,
}

impl Maxima {
    const TRIALS: usize = 2000;

    /// For errors that are combinations of this many independent `sources`. The seed is fixed, so that the same
    /// results always give the same intervals.
    pub fn new(sources: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        Self { noise: Mat::from_fn(Self::TRIALS, sources, |_, _| normal_quantile(rng.sample(Open01))) }
    }

    /// In each trial, the largest error among some outputs. Each column of `loadings` has length 1 or 0.
    pub fn simulate(&self, loadings: MatRef<'_, f64>) -> Vec<f64> {
        let (errors, mut largest) = (product(self.noise.as_ref(), loadings), vec![0.0; Self::TRIALS]);
        (0..errors.ncols()).for_each(|output| Self::merge(&mut largest, errors.col_as_slice(output)));
        largest
    }

    pub fn merge(largest: &mut [f64], errors: &[f64]) {
        largest.iter_mut().zip(errors).for_each(|(largest, error)| *largest = largest.max(error.abs()));
    }

    /// The chance of missing that each of `count` intervals may have, if all may miss with chance `tail`.
    pub fn tail_of_each(mut largest: Vec<f64>, tail: f64, count: usize) -> f64 {
        let bonferroni = tail / count as f64;
        // One standard error to the safe side of the simulated quantile.
        let beyond = tail * Self::TRIALS as f64;
        let beyond = (beyond - beyond.sqrt()).floor();
        if beyond < 5.0 {
            return bonferroni;
        }
        let (_, critical, _) = largest.select_nth_unstable_by(beyond as usize - 1, |a, b| b.total_cmp(a));
        (2.0 * Normal::standard().sf(*critical)).clamp(bonferroni, tail)
    }
}
