//! The integral of any function of a quantity, and what the folds say of its error.

use gibbsquad_core::linalg::dot;
use gibbsquad_emulator::Noise;

use super::comparison::{Comparison, expected};

pub(super) struct Integral<'a> {
    pub comparison: &'a Comparison<'a>,
    /// At each site that has results, the function's mean over them, and that less what its fold expected.
    pub observed: Vec<f64>,
    pub residuals: Vec<f64>,
    /// What the whole emulator expects.
    pub at_sites: Vec<f64>,
    pub at_draws: Vec<f64>,
    /// Each fold's integral, less the whole's.
    pub shifts: Vec<f64>,
    /// What the integral would gain if trends went on undamped beyond the runs.
    pub damped: f64,
    /// The squared residual that the folds themselves expect at a draw.
    pub doubt: f64,
    /// Whether a run shows the function's value. It does not if that is a threshold on the result without its noise.
    pub is_observed: bool,
}

impl<'a> Integral<'a> {
    /// Of the quantity's standard score.
    pub fn of_scores(comparison: &'a Comparison<'a>) -> Self {
        let [unit, mean, sd] = comparison.scale.parts();
        let (inverse_unit, inverse_sd) = (unit.recip().min(f64::MAX), sd.recip());
        Self::new(comparison, |value| (value * inverse_unit - mean) * inverse_sd, true)
    }

    /// Of its being at most a `threshold`.
    pub fn of_being_at_most(comparison: &'a Comparison<'a>, threshold: f64) -> Self {
        Self::new(comparison, |value| f64::from(value <= threshold), comparison.estimator.noise == Noise::Include)
    }

    fn new(comparison: &'a Comparison<'a>, function: impl Fn(f64) -> f64 + Copy, is_observed: bool) -> Self {
        let Comparison { estimator, results, whole, folds, .. } = comparison;
        let at_sites = expected(&whole.at_sites, results.len(), function);
        let mut observed = at_sites.clone();
        let mut residuals = vec![0.0; results.len()];
        for (site, held_out) in comparison.held_out(function).into_iter().enumerate() {
            if is_observed && !results[site].is_empty() {
                observed[site] = expected(&results[site], 1, function)[0];
                residuals[site] = observed[site] - held_out;
            }
        }

        let weights = &estimator.probe_weights;
        let over_probes = |values: &[f64]| dot(weights, &expected(values, weights.len(), function));
        let of_whole = over_probes(&whole.at_probes);
        let shifts = folds.iter().map(|fold| over_probes(&fold.at_probes) - of_whole).collect();
        let damped = over_probes(&comparison.undamped.at_probes) - of_whole;
        let doubt = folds.iter().map(|fold| mirrored_square(&fold.at_probes, weights, function)).sum::<f64>();
        let at_draws = expected(&whole.at_draws, estimator.draws.weights.len(), function);
        Self {
            comparison,
            observed,
            residuals,
            at_sites,
            at_draws,
            shifts,
            damped,
            doubt: doubt / folds.len() as f64,
            is_observed,
        }
    }

    /// The emulator's integral over the draws.
    pub fn emulated(&self) -> f64 {
        dot(&self.comparison.estimator.draws.weights, &self.at_draws)
    }

    /// By how much the runs that stand for the draws exceed what the emulator expects at them, from this site on.
    pub fn bias_from(&self, first: usize) -> f64 {
        let Comparison { balanced, is_balanced, .. } = self.comparison;
        let with_results = || balanced.iter().copied().filter(|&site| is_balanced[site]);
        let misses = with_results().filter(|&site| site >= first).map(|site| self.observed[site] - self.at_sites[site]);
        self.comparison.unsampled() * misses.sum::<f64>() / with_results().count() as f64
    }

    /// The mean squared error of the folds at a draw.
    pub fn held_out_square(&self) -> f64 {
        let weights = &self.comparison.weights;
        let squares = self.residuals.iter().zip(weights).map(|(residual, weight)| weight * residual * residual);
        squares.sum::<f64>() / weights.iter().sum::<f64>()
    }
}

/// The mean square of half the gap between a function's values in passes that mirror each other.
fn mirrored_square(values: &[f64], weights: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    let mut squares = vec![0.0; weights.len()];
    gibbsquad_core::vectorised!(for pair in values.chunks(2 * weights.len()) {
        let (first, second) = pair.split_at(weights.len());
        for ((square, &first), &second) in squares.iter_mut().zip(first).zip(second) {
            *square += (function(first) - function(second)).powi(2);
        }
    });
    dot(&squares, weights) * weights.len() as f64 / (2 * values.len()) as f64
}
