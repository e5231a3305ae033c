//! How often all estimates of a run are close at once.

use gibbsquad_core::normal_quantile;

/// The largest distance between an estimate and its reference. It is NaN if an estimate is.
pub fn worst_error(estimates: &[f64], reference: &[f64]) -> f64 {
    estimates.iter().zip(reference).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// A count of successes among independent runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Coverage {
    /// The runs that succeeded.
    pub hits: usize,
    /// All runs.
    pub runs: usize,
}

impl Coverage {
    /// Counts the runs whose [`worst_error`] is at most `delta`.
    pub fn of(worst_errors: &[f64], delta: f64) -> Self {
        Self { hits: worst_errors.iter().filter(|&&error| error <= delta).count(), runs: worst_errors.len() }
    }

    /// The share of successes.
    pub fn proportion(&self) -> f64 {
        self.hits as f64 / self.runs as f64
    }

    /// p ± z·√(p(1−p)/runs) within [0, 1], with Bonferroni's z for this many `comparisons`. It collapses at 0 and 1.
    pub fn gaussian_band(&self, level: f64, comparisons: usize) -> (f64, f64) {
        let p = self.proportion();
        let half = bonferroni(level, comparisons) * (p * (1.0 - p) / self.runs as f64).sqrt();
        ((p - half).max(0.0), (p + half).min(1.0))
    }

    /// Wilson's score interval with Bonferroni's z, which keeps a width at 0 and 1.
    pub fn wilson_band(&self, level: f64, comparisons: usize) -> (f64, f64) {
        let p = self.proportion();
        let z = bonferroni(level, comparisons);
        let pull = z * z / self.runs as f64;
        let centre = p + 0.5 * pull;
        let half = (pull * p * (1.0 - p) + 0.25 * pull * pull).sqrt();
        (((centre - half) / (1.0 + pull)).clamp(0.0, p), ((centre + half) / (1.0 + pull)).clamp(p, 1.0))
    }
}

fn bonferroni(level: f64, comparisons: usize) -> f64 {
    -normal_quantile(0.5 * (1.0 - level) / comparisons as f64)
}
