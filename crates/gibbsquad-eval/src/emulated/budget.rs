//! The error of an integral, by source.

use gibbsquad_core::linalg::dot;

use super::evidence::Evidence;
use super::functional::Integral;
use super::{BATCHES_IN_A_SOURCE, Emulated};
use crate::errors::{DrawsError, rescale, satterthwaite, towards};
use crate::{Budget, Estimand};

impl Integral<'_> {
    /// An estimate of it, in which the nodes' own average has the weight `of_nodes`.
    pub fn estimand(&self, value: f64, of_nodes: f64) -> Estimand {
        let Evidence { estimator, runs, .. } = self.evidence;
        let count = runs.len() as f64;
        let square = self.held_out_square();
        let weight = estimator.tuning.calibration.error_weight * self.unsampled();
        let holes = self.holes();
        let between_nodes = weight * square / count + holes;
        let of_folds = weight * self.fold_variance();
        let node_variance = between_nodes + of_folds;

        let mut by_batch = self.by_batch(of_nodes);
        let smooth_draws = DrawsError::new(&estimator.layout, &mut by_batch);
        let rough_draws = square / estimator.effective_draws;
        let draws_variance = smooth_draws.variance + rough_draws;

        let by_site = self.by_site(between_nodes + rough_draws);
        let third_cumulant: f64 = by_site.iter().chain(&by_batch).map(|term| term.powi(3)).sum();
        let mut by_batches: Vec<f64> = by_batch.chunks(BATCHES_IN_A_SOURCE).map(|sums| sums.iter().sum()).collect();
        rescale(&mut by_batches, smooth_draws.variance);
        let mut loadings = [by_site, by_batches, self.by_fold(of_folds)].concat();
        rescale(&mut loadings, 1.0);

        let parts = [(node_variance + rough_draws, count - 1.0), (smooth_draws.variance, smooth_draws.freedom)];
        let budget = Budget {
            node_variance,
            gap_variance: holes,
            draws_variance,
            margin: estimator.tuning.draws_margin * smooth_draws.variance,
            freedom: satterthwaite(&parts),
            growth: towards(third_cumulant / (node_variance + draws_variance).max(f64::MIN_POSITIVE)),
        };
        Estimand { value, budget, loadings }
    }

    /// Each site's part in an error of this `variance`.
    fn by_site(&self, variance: f64) -> Vec<f64> {
        let Evidence { estimator, runs, .. } = self.evidence;
        let mut by_site = vec![0.0; estimator.sites.points.len()];
        for (&(site, _), &residual) in runs.iter().zip(&self.residuals) {
            by_site[site] = residual;
        }
        rescale(&mut by_site, variance);
        by_site
    }

    /// Each fold's, likewise.
    fn by_fold(&self, variance: f64) -> Vec<f64> {
        let mut by_fold = self.shifts.clone();
        by_fold.resize(self.evidence.estimator.tuning.process.folds, 0.0);
        rescale(&mut by_fold, variance);
        by_fold
    }

    /// Each batch's part in the draws' own error. The nodes stand for the draws without any controls, so the share
    /// that they have in the estimate keeps its whole error.
    fn by_batch(&self, of_nodes: f64) -> Vec<f64> {
        let Emulated { draws, controls, layout, .. } = self.evidence.estimator;
        let mut sums = match controls {
            Some(controls) => {
                let left = controls.residuals(&self.at_draws).into_iter().zip(&self.at_draws);
                draws.batch_sums(&left.map(|(left, whole)| left + of_nodes * (whole - left)).collect::<Vec<_>>())
            }
            None => draws.batch_sums(&self.at_draws),
        };
        layout.centre(&mut sums);
        sums
    }

    fn fold_variance(&self) -> f64 {
        // Runs beyond those that a fold rests on correct it.
        let used =
            (self.evidence.estimator.tuning.process.sites_to_predict as f64 / self.observed.len() as f64).min(1.0);
        used * dot(&self.shifts, &self.shifts) / self.shifts.len() as f64
    }

    /// The variance from the nodes that have no run, where the emulator stands in.
    ///
    /// Scattered gaps err independently. Gaps that lie together share their error, which grows with how far the
    /// emulator strays there from the runs that it has.
    fn holes(&self) -> f64 {
        let Evidence { estimator, outcome, places, .. } = self.evidence;
        let sites = self.balanced_sites();
        let guesses: Vec<f64> =
            sites.iter().filter(|&&site| places[site].is_none()).map(|&site| self.at_sites[site]).collect();
        let missing = guesses.len() as f64;
        let square = self.held_out_square();
        let variance = if outcome.has_clustered_gaps {
            let usual = self.observed.iter().sum::<f64>() / self.observed.len() as f64;
            let stray: f64 = guesses.iter().map(|guess| guess - usual).sum();
            missing * missing * square + (estimator.tuning.calibration.extrapolation * stray).powi(2)
        } else {
            missing * square
        };
        variance / (sites.len() as f64).powi(2)
    }
}
