//! From a quantity's real and simulated runs to its mean, quantiles and chances.

use gibbsquad_core::{Standardiser, extent};
use gibbsquad_emulator::Noise;

use super::comparison::{Comparison, expected};
use super::integral::Integral;
use crate::errors::towards;
use crate::interval::MANY_OUTPUTS;
use crate::{Assessment, Chance, Ends, Estimand, Estimator, Fit, Outlier, Question, Sorted};

/// The weight of the folds' means. Each has learnt another kernel, which evens out the luck of the whole's. Heuristic.
const OF_FOLDS: f64 = 0.2;

/// An outlier misses its prediction by this many times the range of the middle four fifths of the results.
const OUTLYING: f64 = 5.0;

impl Comparison<'_> {
    /// The integral of its standard score, unless it never varied.
    pub fn mean_score(&self) -> Option<Integral<'_>> {
        (!self.scale.is_constant()).then(|| Integral::of_scores(self))
    }

    /// From its [`mean`](Self::mean_score), which moves by the `fallback` of its terms.
    pub fn assess(&self, question: &Question, mean: &Integral<'_>, fallback: f64) -> Assessment {
        let estimator = self.estimator;
        let sketch = self.sketch();
        let mut ends = Ends::of(&self.outcome, &self.observations, |site| self.is_balanced[site], Some(&sketch));
        if estimator.noise == Noise::Exclude {
            ends.checked = extent(&self.scale_of_runs(mean));
        }
        let unexplained = mean.held_out_square();
        let is_only_drawn = question.answers() == 1 && estimator.runs.outcomes.len() > MANY_OUTPUTS;
        let distribution = if is_only_drawn { sketch } else { self.distribution(unexplained) };
        let of_quantile = |&p: &f64| {
            let share = self.share_below(&distribution, p, unexplained);
            Estimand { value: distribution.snap(share.value), ..share }
        };
        Assessment {
            mean: self.mean(mean, fallback),
            scale: self.scale,
            ends,
            unexplored: self.outcome.unexplored(),
            trials: self.count(),
            shares: question.quantiles.iter().map(of_quantile).collect(),
            chances: question
                .thresholds
                .iter()
                .map(|&threshold| self.chance(&distribution, threshold, unexplained))
                .collect(),
            distribution,
            is_observed: estimator.noise == Noise::Include,
            fit: Some(self.fit(mean)),
        }
    }

    /// What the emulator expects at each site that has results.
    fn scale_of_runs(&self, mean: &Integral<'_>) -> Vec<f64> {
        self.observations.sites().iter().map(|&site| self.scale.value(mean.at_sites[site])).collect()
    }

    /// The way from the emulator's mean to the node average, in the quantity's unit, as far as the fit is poor.
    pub fn fallback(&self, mean: &Integral<'_>) -> f64 {
        let misfit = self.count() * mean.held_out_square();
        let at_nodes = self.balanced.iter().map(|&site| mean.at_sites[site]).sum::<f64>() / self.balanced.len() as f64;
        misfit / (misfit + self.estimator.tuning.calibration.trust) * (at_nodes - mean.emulated()) * self.scale.sd()
    }

    /// The emulator's own and its folds', plus its bias at the nodes that stand for the draws and the `fallback`. Its
    /// interval reaches further on the side where trends were damped.
    pub fn mean(&self, integral: &Integral<'_>, fallback: f64) -> Estimand {
        let of_folds =
            OF_FOLDS * integral.fold_share() * integral.shifts.iter().sum::<f64>() / integral.shifts.len() as f64;
        let value = integral.emulated() + of_folds + integral.bias_from(0) + fallback / self.scale.sd();
        let mut estimand = integral.estimand(value, integral.held_out_square(), 0.0);
        let (down, up) = towards(self.unsampled() * integral.damped);
        estimand.budget.growth.0 += down;
        estimand.budget.growth.1 += up;
        estimand
    }

    /// The share of a `distribution` that lies below the true `p` quantile.
    fn share_below(&self, distribution: &Sorted, p: f64, unexplained: f64) -> Estimand {
        let threshold = distribution.edge_near(p);
        let integral = Integral::of_being_at_most(self, threshold);
        // Runs that the emulator does not rest on correct it.
        let correction = integral.bias_from(self.estimator.tuning.process.sites_to_predict);
        let bias = integral.bias_from(0) - correction;
        // The distribution may have given way to the nodes already.
        let moved = distribution.share_up_to(threshold) - integral.emulated();
        let bias = bias.abs().min((bias - moved).abs());
        let mut estimand = integral.estimand((p - correction).clamp(0.5 * p, 0.5 + 0.5 * p), unexplained, bias);
        // As in Wilson's interval, the variance goes with p·(1 − p). It does not shrink into the tail, where the
        // emulator may have put too little.
        let growth = estimand.budget.usual_variance() * (1.0 - 2.0 * p) / (p * (1.0 - p));
        estimand.budget.growth = towards(growth);
        estimand
    }

    fn chance(&self, distribution: &Sorted, threshold: f64, unexplained: f64) -> Chance {
        let count = self.count();
        let [_, through] = distribution.ranks_of(threshold);
        let value = through as f64 / distribution.values().len() as f64;
        if value == 0.0 || value == 1.0 {
            return Chance::never_seen(value, count, self.estimator.sources());
        }
        let Estimand { value: share, mut budget, loadings } = self.share_below(distribution, value, unexplained);
        // However rare the event, its variance grows no faster than that of random runs.
        budget.growth = (budget.growth.0.min(1.0 / count), budget.growth.1.min(1.0 / count));
        // A good fit vouches for the draws that were not run, and a poor one for no more than the runs.
        let trials = count.max(unexplained.recip()).min(self.estimator.target.effective_draws);
        Chance { estimand: Estimand { value: (2.0 * value - share).clamp(0.0, 1.0), budget, loadings }, trials }
    }

    fn fit(&self, mean: &Integral<'_>) -> Fit {
        let (squares, freedom) = self.scatter();
        let of_single_runs = mean.held_out_square() + squares / self.observations.values().len() as f64;
        let has_replicates = !self.outcome.replicates.is_empty();
        Fit {
            explained: (1.0 - of_single_runs).max(0.0),
            noise: if freedom > 0.0 { Some((squares / freedom).min(1.0)) } else { has_replicates.then_some(0.0) },
            decay: self.decay(mean),
            unprobed: self.unprobed(mean),
            outlier: self.outlier(mean),
        }
    }

    /// The sum of the replicates' squared scores about their sites' means, and its degrees of freedom.
    fn scatter(&self) -> (f64, f64) {
        let of_site = |values: &Vec<f64>| {
            let count = values.len() as f64;
            (count * (Standardiser::uniform(values).sd() / self.scale.sd()).powi(2), count - 1.0)
        };
        self.results
            .iter()
            .filter(|values| values.len() > 1)
            .map(of_site)
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
    }

    /// The b for which the held-out squared error falls as n⁻ᵇ, from the half against the folds on the same runs.
    fn decay(&self, mean: &Integral<'_>) -> f64 {
        /// Two points on a curve show little, and a steep fall does not last.
        const STEEPEST: f64 = 1.5;
        let predicted = self.scale.scores(expected(&self.half.at_sites, self.half.sites.len(), |value| value));
        let mut of_half = 0.0;
        let mut of_folds = 0.0;
        for (&site, predicted) in self.half.sites.iter().zip(predicted).filter(|&(&site, _)| self.is_balanced[site]) {
            of_half += (mean.observed[site] - predicted).powi(2);
            of_folds += mean.residuals[site].powi(2);
        }
        let growth = 2.0 * (1.0 - 1.0 / self.folds.len() as f64);
        let decay = (of_half / of_folds).ln() / growth.ln();
        if decay > 0.0 { decay.min(STEEPEST) } else { 0.0 }
    }

    /// The larger share of the draws at which less is expected than at any run, or more.
    fn unprobed(&self, mean: &Integral<'_>) -> f64 {
        let Self { observations, estimator, .. } = self;
        let at_runs = observations.sites().iter().flat_map(|&site| [mean.at_sites[site], mean.observed[site]]);
        let (least, most) = extent(&at_runs.collect::<Vec<_>>());
        let (mut below, mut above) = (0.0, 0.0);
        for (&score, weight) in mean.at_draws.iter().zip(&estimator.draws.weights) {
            below += weight * f64::from(score < least - 1e-9);
            above += weight * f64::from(score > most + 1e-9);
        }
        f64::max(below, above)
    }

    fn outlier(&self, mean: &Integral<'_>) -> Option<Outlier> {
        let sorted = Sorted::new(self.observations.values());
        let range = sorted.at(0.9) - sorted.at(0.1);
        let miss = |site: usize| mean.residuals[site].abs() * self.scale.sd();
        let site = (0..self.results.len()).max_by(|&a, &b| miss(a).total_cmp(&miss(b)))?;
        let result = self.scale.value(mean.observed[site]);
        let is_unforeseen = miss(site) > 0.8 * (result - sorted.at(0.5)).abs();
        let predicted = || self.held_out(|value| value)[site];
        let node = self.estimator.sites.nodes[site][0];
        (range > 0.0 && miss(site) > OUTLYING * range && is_unforeseen).then(|| Outlier {
            node,
            result,
            predicted: predicted(),
        })
    }
}
