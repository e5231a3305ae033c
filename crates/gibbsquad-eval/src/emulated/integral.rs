//! The integral of any function of a quantity, and what the folds say of its error.

use gibbsquad_core::linalg::dot;
use gibbsquad_emulator::Noise;

use super::comparison::Comparison;
use super::moments::{expected, mirrored_square};

pub(super) struct Integral<'a> {
    pub comparison: &'a Comparison<'a>,
    /// At each site that has results, the function's mean over them, and that less what its fold expected.
    pub observed: Vec<f64>,
    pub residuals: Vec<f64>,
    /// What the whole emulator expects.
    pub at_sites: Vec<f64>,
    pub at_draws: Vec<f64>,
    /// What the first half of the runs expects at the sites that it is tested on.
    pub of_half: Vec<f64>,
    /// Each fold's integral, less the whole's.
    pub shifts: Vec<f64>,
    /// What the integral would gain if trends went on undamped beyond the runs.
    pub damped: f64,
    /// The squared residual that the folds themselves expect at a draw.
    pub doubt: f64,
    pub evidence: Evidence,
}

/// What a real run shows of the function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// Its value, or that with noise that averages out.
    Direct,
    /// Its value at noisy outputs, where it is wanted at the expected ones. That bounds its error, but corrects nothing.
    Blurred,
    /// Nothing, as of a far threshold on a result without its noise.
    None,
}

impl<'a> Integral<'a> {
    /// Of the quantity's standard score.
    pub fn of_scores(comparison: &'a Comparison<'a>) -> Self {
        let is_shown = comparison.is_linear || comparison.estimator.noise == Noise::Include;
        let evidence = if is_shown { Evidence::Direct } else { Evidence::Blurred };
        let [unit, mean, sd] = comparison.scale.parts();
        let (inverse_unit, inverse_sd) = (unit.recip().min(f64::MAX), sd.recip());
        Self::where_defined(comparison, |value| (value * inverse_unit - mean) * inverse_sd, evidence)
    }

    /// Of its being at most a `threshold`. Without the noise, the runs give this `evidence` of that.
    pub fn of_being_at_most(comparison: &'a Comparison<'a>, threshold: f64, evidence: Evidence) -> Self {
        let evidence = if comparison.estimator.noise == Noise::Include { Evidence::Direct } else { evidence };
        Self::where_defined(comparison, |value| f64::from(value <= threshold), evidence)
    }

    /// Of its being defined.
    pub fn of_being_defined(comparison: &'a Comparison<'a>) -> Self {
        Self::new(comparison, |value| f64::from(!value.is_nan()), Evidence::Direct)
    }

    /// The mean m of a `function` f where the quantity is defined, which it is with the chance P. To first order, that
    /// ratio has the error of the integral of m + (f − m)/P there, and of m elsewhere.
    fn where_defined(comparison: &'a Comparison<'a>, function: impl Fn(f64) -> f64 + Copy, evidence: Evidence) -> Self {
        let Some(chance) = comparison.defined else { return Self::new(comparison, function, evidence) };
        let weights = &comparison.estimator.draws.weights;
        let or_zero = |value: f64| if value.is_nan() { 0.0 } else { function(value) };
        let mean = dot(weights, &expected(&comparison.whole.at_draws, weights.len(), or_zero)) / chance;
        let linearised = |value: f64| if value.is_nan() { mean } else { mean + (function(value) - mean) / chance };
        Self::new(comparison, linearised, evidence)
    }

    fn new(comparison: &'a Comparison<'a>, function: impl Fn(f64) -> f64 + Copy, evidence: Evidence) -> Self {
        let Comparison { estimator, results, whole, half, folds, .. } = comparison;
        let at_sites = expected(&whole.at_sites, results.len(), function);
        let mut observed = at_sites.clone();
        let mut residuals = vec![0.0; results.len()];
        let held_out = comparison.held_out(|values, sites| expected(values, sites, function));
        for site in (0..results.len()).filter(|&site| evidence != Evidence::None && !results[site].is_empty()) {
            observed[site] = expected(&results[site], 1, function)[0];
            residuals[site] = observed[site] - held_out[site];
        }

        let weights = &estimator.probes.weights;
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
            of_half: expected(&half.at_sites, half.sites.len(), function),
            shifts,
            damped,
            doubt: doubt / folds.len() as f64,
            evidence,
        }
    }

    /// The emulator's integral over the draws.
    pub fn emulated(&self) -> f64 {
        dot(&self.comparison.estimator.draws.weights, &self.at_draws)
    }

    /// By how much the runs that stand for the draws exceed what the emulator expects at them, from this site on.
    pub fn bias_from(&self, first: usize) -> f64 {
        let Comparison { balanced, is_balanced, .. } = self.comparison;
        if self.evidence != Evidence::Direct {
            return 0.0;
        }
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
