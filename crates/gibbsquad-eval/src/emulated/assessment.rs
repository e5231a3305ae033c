//! From the evidence on one output to its mean, quantiles and chances.

use gibbsquad_core::Standardiser;

use super::distribution::{distribution, sketch};
use super::evidence::Evidence;
use super::functional::{Functional, Integral};
use crate::errors::towards;
use crate::interval::MANY_OUTPUTS;
use crate::{Assessment, Chance, Ends, Estimand, Estimator, Fit, Sorted};

/// An output's distribution, with what its errors follow from.
struct Shares<'a> {
    evidence: &'a Evidence<'a>,
    distribution: Sorted,
    /// The weight that the nodes' own distribution has in it.
    of_nodes: f64,
    /// n times the share of the variance that the emulator leaves.
    misfit: f64,
}

impl Shares<'_> {
    /// The share of the distribution that lies below the true `p` quantile.
    fn below(&self, p: f64) -> Estimand {
        let indicator = Functional::AtMost(self.distribution.edge_near(p));
        Integral::new(self.evidence, indicator).share(p, self.of_nodes, self.misfit)
    }

    fn of_quantile(&self, p: f64) -> Estimand {
        let share = self.below(p);
        Estimand { value: self.distribution.snap(share.value), ..share }
    }

    fn chance_of_at_most(&self, threshold: f64) -> Chance {
        let Evidence { estimator, runs, .. } = self.evidence;
        let count = runs.len() as f64;
        let [_, through] = self.distribution.ranks_of(threshold);
        let value = through as f64 / self.distribution.values().len() as f64;
        if value == 0.0 || value == 1.0 {
            return Chance::never_seen(value, count, estimator.sources());
        }
        let Estimand { value: share, mut budget, loadings } = self.below(value);
        // However rare the event, its variance grows no faster than that of random runs. It does not shrink towards
        // zero, since a poor fit can put far too much into a tail.
        let growth = budget.growth.1.clamp(-1.0 / count, 1.0 / count);
        budget.growth = towards(growth);
        // A good fit vouches for the draws that were not run, and a poor one for no more than the runs.
        let trials = (count / self.misfit.min(1.0)).min(estimator.effective_draws);
        Chance { estimand: Estimand { value: (2.0 * value - share).clamp(0.0, 1.0), budget, loadings }, trials }
    }
}

impl Evidence<'_> {
    pub fn assess(&self, quantiles: &[f64]) -> Assessment {
        let mean = Integral::new(self, Functional::Score);
        let count = self.runs.len() as f64;
        let misfit = count * mean.held_out_square();
        let fallback = misfit / (misfit + self.estimator.tuning.calibration.trust);
        let sketch = sketch(self);
        let is_only_drawn = quantiles.is_empty() && self.outcome.thresholds.is_empty();
        let (distribution, of_nodes) = if is_only_drawn && self.estimator.outcomes.len() > MANY_OUTPUTS {
            (sketch.clone(), 0.0)
        } else {
            distribution(self, misfit)
        };
        let shares = Shares { evidence: self, distribution, of_nodes, misfit };
        let explained = (1.0 - mean.run_square()).max(0.0);
        Assessment {
            mean: mean.mean(fallback),
            scale: self.scale,
            ends: Ends::of(self.outcome, self.observations, |site| self.is_typical[site], Some(&sketch)),
            unexplored: self.outcome.unexplored(),
            trials: count,
            shares: quantiles.iter().map(|&p| shares.of_quantile(p)).collect(),
            chances: self.outcome.thresholds.iter().map(|&threshold| shares.chance_of_at_most(threshold)).collect(),
            distribution: shares.distribution,
            fit: Some(Fit { explained, noise: self.noise_share(), decay: self.decay(&mean) }),
        }
    }

    /// The variance between replicates, as a share of the whole.
    fn noise_share(&self) -> Option<f64> {
        let scatter = |(_, values): &(usize, &[f64])| {
            let scores: Vec<f64> = values.iter().map(|&value| self.scale.score(value)).collect();
            (values.len() as f64 * Standardiser::uniform(&scores).sd().powi(2), values.len() as f64 - 1.0)
        };
        let (squares, freedom) = self.runs.iter().map(scatter).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        if freedom > 0.0 {
            Some((squares / freedom).min(1.0))
        } else {
            (!self.outcome.replicates.is_empty()).then_some(0.0)
        }
    }

    /// The b for which the held-out squared error falls as n⁻ᵇ, from the half against the folds on the same runs.
    fn decay(&self, mean: &Integral<'_>) -> f64 {
        /// Two points on a curve show little, and a steep fall does not last.
        const STEEPEST: f64 = 1.5;
        let mut of_half = 0.0;
        let mut of_folds = 0.0;
        for (&place, expected) in self.half.places.iter().zip(Functional::Score.expected(self, &self.half.at_places)) {
            if self.is_typical[self.runs[place].0] {
                of_half += (mean.observed[place] - expected).powi(2);
                of_folds += mean.residuals[place].powi(2);
            }
        }
        let growth = 2.0 * (1.0 - 1.0 / self.estimator.tuning.process.folds as f64);
        let decay = (of_half / of_folds).ln() / growth.ln();
        if decay > 0.0 { decay.min(STEEPEST) } else { 0.0 }
    }
}
