//! The error of an integral, by source.

use gibbsquad_core::linalg::dot;

use super::comparison::Comparison;
use super::integral::{Evidence, Integral};
use super::{BATCHES_IN_A_SOURCE, Emulated};
use crate::errors::{DrawsError, rescale, satterthwaite, towards};
use crate::{Budget, Estimand};

/// As the fit fails, the error becomes that of a plain average. The misfit's variance has about half of that already.
const OF_PLAIN_AVERAGE: f64 = 0.5;

/// The folds can be almost exact while the process errs all one way beyond the outermost nodes. So its own doubt counts
/// in full up to this variance. It shows only where the draws have next to no error of their own.
const OUTSKIRTS: f64 = 4e-6;

/// No run checks a threshold on the expected result, so the folds' variance and their squared doubt have these weights
/// in its evidence. Heuristic.
const UNOBSERVED: (f64, f64) = (16.0, 8.0);

impl Integral<'_> {
    /// An estimate of it with its error, for a quantity of whose variance this share is `unexplained`. The nodes may
    /// show a `bias` that the estimate has not been corrected for.
    pub fn estimand(&self, value: f64, unexplained: f64, bias: f64) -> Estimand {
        let Comparison { estimator, weights, .. } = self.comparison;
        let unsampled = self.comparison.unsampled();
        let mut by_site: Vec<f64> =
            self.residuals.iter().zip(weights).map(|(residual, weight)| residual * weight).collect();
        let seen = dot(&by_site, &by_site);
        let of_folds = self.fold_variance();
        let misfit_variance = estimator.tuning.calibration.error_weight * unsampled * self.misfit(seen, of_folds, bias);
        let gap_variance = self.holes();
        let of_outskirts = (self.doubt / self.comparison.count()).min(OUTSKIRTS);
        let plain = unsampled * (OF_PLAIN_AVERAGE * unexplained.min(1.0) * seen + of_outskirts);
        let node_variance = misfit_variance + plain + gap_variance;

        let mut by_batch = self.by_batch();
        let smooth_draws = DrawsError::new(&estimator.layout, &mut by_batch);
        // Where a draw keeps its real result, that is in the batches already.
        let simulated = if self.comparison.are_alike() { unsampled } else { 1.0 };
        let rough_draws = simulated * self.held_out_square() / estimator.target.effective_draws;
        let of_sites = (plain + gap_variance + rough_draws, self.comparison.count() - 1.0);
        let mut budget = Budget {
            node_variance,
            gap_variance,
            misfit_variance,
            draws_variance: smooth_draws.variance + rough_draws,
            freedom: satterthwaite(&[
                (of_sites.0 + misfit_variance, of_sites.1),
                (smooth_draws.variance, smooth_draws.freedom),
            ]),
            ..Budget::default()
        };

        let of_nodes = budget.usual_variance() - smooth_draws.variance;
        let share_of_folds = of_folds / (of_folds + seen).max(f64::MIN_POSITIVE);
        rescale(&mut by_site, (1.0 - share_of_folds) * of_nodes);
        let third_cumulant: f64 = by_site.iter().chain(&by_batch).map(|term| term.powi(3)).sum();
        budget.growth = towards(third_cumulant / budget.usual_variance().max(f64::MIN_POSITIVE));

        let mut by_batches: Vec<f64> = by_batch.chunks(BATCHES_IN_A_SOURCE).map(|sums| sums.iter().sum()).collect();
        rescale(&mut by_batches, smooth_draws.variance);
        let mut by_fold = self.shifts.clone();
        rescale(&mut by_fold, share_of_folds * of_nodes);
        let mut loadings = [by_site, by_batches, by_fold].concat();
        rescale(&mut loadings, 1.0);
        Estimand { value, budget, loadings }
    }

    /// Four signs of a misfit, each of which some simulator shows alone: the residuals that were `seen` and those that
    /// the folds expect, the variance `of_folds`, and the `bias`.
    fn misfit(&self, seen: f64, of_folds: f64, bias: f64) -> f64 {
        let doubt = self.doubt.min(1.0);
        if self.evidence == Evidence::None {
            return UNOBSERVED.0 * of_folds + UNOBSERVED.1 * doubt * doubt;
        }
        let expected = if self.comparison.are_alike() { doubt / self.comparison.count() } else { seen };
        seen + expected + 2.0 * of_folds + 4.0 * bias * bias
    }

    /// Each batch's part in the draws' own error.
    fn by_batch(&self) -> Vec<f64> {
        let Emulated { draws, controls, layout, .. } = self.comparison.estimator;
        let mut sums = match controls {
            Some(controls) => draws.batch_sums(&controls.residuals(&self.at_draws)),
            None => draws.batch_sums(&self.at_draws),
        };
        layout.centre(&mut sums);
        sums
    }

    fn fold_variance(&self) -> f64 {
        self.fold_share() * dot(&self.shifts, &self.shifts) / self.shifts.len() as f64
    }

    /// How far the folds' shifts count. Runs beyond those that a fold rests on correct it.
    pub fn fold_share(&self) -> f64 {
        (self.comparison.estimator.tuning.process.sites_to_predict as f64 / self.comparison.count()).min(1.0)
    }

    /// The variance from the nodes that have no run, where the emulator stands in.
    ///
    /// Scattered gaps err independently. Gaps that lie together share their error, which grows with how far the
    /// emulator strays there from the runs that it has.
    fn holes(&self) -> f64 {
        let Comparison { estimator, outcome, balanced, results, weights, .. } = self.comparison;
        let gaps = balanced.iter().filter(|&&site| results[site].is_empty());
        let guesses: Vec<f64> = gaps.map(|&site| self.at_sites[site]).collect();
        let missing = guesses.len() as f64;
        let square = self.held_out_square();
        let variance = if outcome.has_clustered_gaps {
            let usual = dot(&self.observed, weights) / weights.iter().sum::<f64>();
            let stray: f64 = guesses.iter().map(|guess| guess - usual).sum();
            missing * missing * square + (estimator.tuning.calibration.extrapolation * stray).powi(2)
        } else {
            missing * square
        };
        variance / (balanced.len() as f64).powi(2)
    }
}
