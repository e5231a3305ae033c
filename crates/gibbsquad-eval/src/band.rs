//! The band: from each estimate's error budget to intervals that hold all at once.

use std::sync::OnceLock;

use gibbsquad_core::{Error, normal_quantile};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// With more degrees of freedom, Student's t is as good as normal.
const MOST_FREEDOM: usize = 1000;

pub(crate) const HIGHEST_LEVEL: f64 = 0.999_999;

/// The error from a misfit is taken for Student's t with two degrees of freedom, scaled to the first share of its
/// variance. Far out in the tail, it counts no more than a normal error with the second would. Heuristic: with normal
/// errors, intervals that hold at 95% hold four times in five at 50%.
const USUAL_MISFIT: f64 = 0.075;
const WORST_MISFIT: f64 = 2.0;

/// The error of one estimate, by source.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Budget {
    /// The variance from using the nodes in place of all draws.
    pub node_variance: f64,
    /// The part of it that is due to nodes without a result.
    pub gap_variance: f64,
    /// The part of it that is due to an emulator's misfit. That error is mostly far smaller than its variance says,
    /// and now and then larger.
    pub misfit_variance: f64,
    /// The draws' own Monte Carlo variance.
    pub draws_variance: f64,
    /// The degrees of freedom behind their sum.
    pub freedom: f64,
    /// How much the variance grows for each unit by which the truth is below the estimate, and above it. A negative
    /// growth shortens that side.
    pub growth: (f64, f64),
    /// If the estimate is a ratio, the variance of its divisor over that one's square.
    pub divisor_variance: f64,
}

impl Budget {
    /// The whole variance.
    pub fn variance(&self) -> f64 {
        self.node_variance + self.draws_variance
    }

    /// The same with the misfit at its usual size.
    pub(crate) fn usual_variance(&self) -> f64 {
        self.variance() - (1.0 - USUAL_MISFIT) * self.misfit_variance
    }
}

/// Shares out the risk that any of many intervals misses.
#[derive(Debug)]
pub struct Band {
    /// The chance that any interval misses, and the chance of missing that each may have.
    risk: f64,
    tail: f64,
    /// The critical value for each number of degrees of freedom.
    criticals: Vec<OnceLock<f64>>,
}

impl Band {
    /// Bonferroni's band for `count` estimates, which holds however their errors are related.
    ///
    /// # Errors
    ///
    /// As [`check_level`].
    pub fn new(level: f64, count: usize) -> Result<Self, Error> {
        check_level(level)?;
        let risk = 1.0 - level;
        Ok(Self { risk, tail: risk / count.max(1) as f64, criticals: vec![OnceLock::new(); MOST_FREEDOM + 1] })
    }

    /// The same, where each interval may miss with this chance.
    pub(crate) fn with_tail(&self, tail: f64) -> Self {
        Self { risk: self.risk, tail, criticals: vec![OnceLock::new(); MOST_FREEDOM + 1] }
    }

    pub(crate) fn tail(&self) -> f64 {
        self.tail
    }

    /// How far an interval reaches below its estimate, and above it.
    ///
    /// A sample that missed a rare large value understates both the mean and the variance. So, as in Wilson's interval,
    /// the variance is taken at the hypothesised truth: each reach is the δ > 0 with δ² = c²·(variance + δ·growth).
    /// A ratio adds δ² times its divisor's variance, as in Fieller's, and has no end if the divisor may be zero.
    pub fn reach(&self, budget: &Budget) -> (f64, f64) {
        let freedom = (budget.freedom as usize).min(MOST_FREEDOM);
        let critical = *self.criticals[freedom].get_or_init(|| student_critical(self.tail, freedom as f64));
        let variance = budget.variance() + (self.misfit_weight() - 1.0) * budget.misfit_variance;
        let room = 1.0 - critical * critical * budget.divisor_variance;
        if room <= 0.0 {
            return (f64::INFINITY, f64::INFINITY);
        }
        let square = critical * critical / room;
        let towards = |growth: f64| {
            let shift = 0.5 * square * growth;
            shift + (shift * shift + square * variance).sqrt()
        };
        (towards(budget.growth.0), towards(budget.growth.1))
    }

    /// The multiple of a misfit's variance with which a normal error reaches as far. A poor fit tends to spoil many
    /// estimates at once, so the chance that counts lies between that for one interval and that for all.
    fn misfit_weight(&self) -> f64 {
        let tail = (self.risk * self.tail).sqrt();
        let student = (1.0 - tail) * (2.0 / (tail * (2.0 - tail))).sqrt();
        (USUAL_MISFIT * (student / normal_quantile(0.5 * tail)).powi(2)).min(WORST_MISFIT)
    }

    /// The largest probability of an event that this many independent `trials` could all have missed.
    pub fn unseen(&self, trials: f64) -> f64 {
        -libm::expm1(libm::log(0.5 * self.tail) / trials)
    }
}

/// Checks a confidence level.
///
/// # Errors
///
/// Unless it is from 0.5 to 0.999999.
pub fn check_level(level: f64) -> Result<(), Error> {
    if (0.5..=HIGHEST_LEVEL).contains(&level) {
        Ok(())
    } else {
        Err(Error::Settings(format!("the level must be from 0.5 to 0.999999, such as 0.95, not {level}")))
    }
}

/// The c with P(|T| > c) = `tail` for Student's t. The degrees of freedom are rounded down, into 1 to 1,000.
pub fn student_critical(tail: f64, freedom: f64) -> f64 {
    let freedom = if freedom >= 1.0 { freedom.min(MOST_FREEDOM as f64).floor() } else { 1.0 };
    let Ok(student) = StudentsT::new(0.0, 1.0, freedom) else { return f64::INFINITY };
    // Bisection on a log scale, as the library's inverse loses its accuracy far out in the tail.
    let mut too_small: f64 = 1e-3;
    let mut large_enough = 1e20;
    for _ in 0..48 {
        let middle = (too_small * large_enough).sqrt();
        if 2.0 * student.sf(middle) <= tail {
            large_enough = middle;
        } else {
            too_small = middle;
        }
    }
    large_enough
}
