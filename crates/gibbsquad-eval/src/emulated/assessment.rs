//! From a quantity's real and simulated runs to its mean, quantiles and chances.

use gibbsquad_core::{Standardiser, extent};
use gibbsquad_emulator::Noise;

use super::comparison::Comparison;
use super::integral::{Evidence, Integral};
use super::moments;
use crate::errors::towards;
use crate::interval::MANY_OUTPUTS;
use crate::question::Wanted;
use crate::{Assessment, Chance, Detail, Ends, Estimand, Estimator, Fit, Outlier, Sorted};

/// The weight of the folds' means. Each has learnt another kernel, which evens out the luck of the whole's. Heuristic.
const OF_FOLDS: f64 = 0.2;

/// An outlier misses its prediction by this many times the range of the middle four fifths of the results.
const OUTLYING: f64 = 5.0;

/// The values that are kept of a distribution that will not be shown.
const ROUGH: usize = 1 << 10;

impl Assessment {
    /// Of a function of the parameters alone, which all so many effective `draws` show.
    pub(super) fn take_as_known(&mut self, draws: f64) {
        self.ends.checked = extent(self.distribution.values());
        self.trials = draws;
        self.is_observed = true;
        if let Some(fit) = &mut self.fit {
            fit.unprobed = 0.0;
        }
    }
}

impl Comparison<'_> {
    /// A `question` that is one `among` so many. A sum's mean moves by the `fallback` of its terms, and any other by
    /// its own.
    pub fn assess(&self, question: &Wanted<'_>, fallback: Option<f64>, among: usize) -> Assessment {
        let estimator = self.estimator;
        if self.scale.is_constant() {
            return Assessment::flat(&self.outcome, question, estimator.target.effective_draws, estimator.sources());
        }
        let mean = &Integral::of_scores(self);
        let sketch = self.sketch();
        let mut ends = Ends::of(&self.outcome, &self.observations, |site| self.is_balanced[site], Some(&sketch));
        let is_event = self.is_formula() && self.outcome.is_logical;
        if estimator.noise == Noise::Exclude {
            ends.checked = extent(&self.expected_at_runs());
        }
        let unexplained = self.unexplained(mean);
        let misfit = self.misfit_where_defined().unwrap_or(unexplained);
        let is_mean_alone = question.quantiles.is_empty() && question.thresholds.is_empty();
        let (distribution, evidence) = match question.detail {
            detail if is_mean_alone && (among > MANY_OUTPUTS || detail == Detail::Mean) => (sketch, Evidence::None),
            // A misfit far from the threshold is no reason to give way to the nodes.
            Detail::Chances => (self.distribution(0.0, among), Evidence::Blurred),
            // The few nodes that meet a condition are not balanced, so only a misfit among them counts.
            Detail::Full | Detail::Mean => (self.distribution(misfit, among), Evidence::None),
        };
        let of_quantile = |&p: &f64| {
            let share = self.share_below(&distribution, p, unexplained, evidence);
            Estimand { value: distribution.snap(share.value), ..share }
        };
        let chance = |&threshold: &f64| self.chance(&distribution, threshold, unexplained, evidence);
        let mut assessment = Assessment {
            mean: self.mean(mean, fallback.unwrap_or_else(|| self.fallback(mean))),
            scale: self.scale,
            ends,
            unexplored: self.outcome.unexplored(),
            trials: self.trials(),
            shares: question.quantiles.iter().map(of_quantile).collect(),
            chances: question.thresholds.iter().map(chance).collect(),
            distribution: if question.detail == Detail::Full { distribution } else { distribution.outline(ROUGH) },
            is_observed: estimator.noise == Noise::Include,
            is_event,
            fit: Some(self.fit(mean, misfit)),
        };
        if is_event {
            self.treat_as_chance(&mut assessment.mean);
        }
        self.allow_for_condition(&mut assessment);
        assessment
    }

    /// As in Wilson's interval, the variance of a `mean` that is a chance p goes with p·(1 − p).
    fn treat_as_chance(&self, mean: &mut Estimand) {
        let (p, sd) = (self.scale.value(mean.value).clamp(1e-6, 1.0 - 1e-6), self.scale.sd());
        let growth = mean.budget.usual_variance() * sd * (1.0 - 2.0 * p) / (p * (1.0 - p));
        let most = 1.0 / (self.trials() * sd);
        mean.budget.growth = towards(growth.clamp(-most, most));
    }

    /// Where it is not always defined, each answer is a ratio over the chance that it is.
    fn allow_for_condition(&self, Assessment { mean, shares, chances, .. }: &mut Assessment) {
        let Some(chance) = self.defined.filter(|&chance| chance < 1.0 - 1e-9) else { return };
        let integral = Integral::of_being_defined(self);
        let divisor = integral.estimand(chance, integral.held_out_square() / (chance * (1.0 - chance)), 0.0);
        for estimand in [mean].into_iter().chain(shares).chain(chances.iter_mut().map(|it| &mut it.estimand)) {
            estimand.allow_for(&divisor, chance.recip());
        }
    }

    /// The share of its variance that the folds miss, where it is defined.
    fn unexplained(&self, mean: &Integral<'_>) -> f64 {
        mean.held_out_square() * self.defined.unwrap_or(1.0)
    }

    /// What the emulator expects at each site that has results.
    fn expected_at_runs(&self) -> Vec<f64> {
        let means = moments::means(&self.whole.at_sites, self.results.len());
        self.observations.sites().iter().map(|&site| means[site]).collect()
    }

    /// The [`fallback`](Self::fallback) of its own mean.
    pub fn own_fallback(&self) -> f64 {
        if self.scale.is_constant() { 0.0 } else { self.fallback(&Integral::of_scores(self)) }
    }

    /// The way from the emulator's mean to the node average, in the quantity's unit, as far as the fit is poor.
    fn fallback(&self, mean: &Integral<'_>) -> f64 {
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
    fn share_below(&self, distribution: &Sorted, p: f64, unexplained: f64, evidence: Evidence) -> Estimand {
        let threshold = distribution.edge_near(p);
        let integral = Integral::of_being_at_most(self, threshold, evidence);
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

    fn chance(&self, distribution: &Sorted, threshold: f64, unexplained: f64, evidence: Evidence) -> Chance {
        let count = self.trials();
        let [_, through] = distribution.ranks_of(threshold);
        let value = through as f64 / distribution.values().len() as f64;
        if value == 0.0 || value == 1.0 {
            return Chance::never_seen(value, count, self.estimator.sources());
        }
        let Estimand { value: share, mut budget, loadings } =
            self.share_below(distribution, value, unexplained, evidence);
        // However rare the event, its variance grows no faster than that of random runs.
        budget.growth = (budget.growth.0.min(1.0 / count), budget.growth.1.min(1.0 / count));
        // A good fit vouches for the draws that were not run, and a poor one for no more than the runs.
        let trials = count.max(unexplained.recip()).min(self.estimator.target.effective_draws);
        Chance { estimand: Estimand { value: (2.0 * value - share).clamp(0.0, 1.0), budget, loadings }, trials }
    }

    /// The folds miss this share of its variance: the `misfit`.
    fn fit(&self, mean: &Integral<'_>, misfit: f64) -> Fit {
        let (squares, freedom) = self.scatter();
        let of_single_runs = misfit + squares / self.observations.values().len() as f64;
        let has_replicates = !self.outcome.replicates.is_empty();
        Fit {
            explained: (1.0 - of_single_runs).max(0.0),
            noise: if freedom > 0.0 { Some((squares / freedom).min(1.0)) } else { has_replicates.then_some(0.0) },
            noise_in_error: self.noise_in_error(mean),
            decay: self.decay(mean),
            unprobed: self.unprobed(mean),
            outlier: self.outlier(mean),
        }
    }

    /// Under a condition, the folds' squared error in the runs that meet it. It leaves out their errors about the condition.
    fn misfit_where_defined(&self) -> Option<f64> {
        let predicted = self.defined.map(|_| self.held_out(moments::means))?;
        let (mut squares, mut total) = (0.0, 0.0);
        for (site, values) in self.observations.iter().filter(|&(site, _)| !predicted[site].is_nan()) {
            let miss = (Standardiser::uniform(values).mean() - predicted[site]) / self.scale.sd();
            squares += self.weights[site] * miss * miss;
            total += self.weights[site];
        }
        Some(if total > 0.0 { squares / total } else { 1.0 })
    }

    /// A linear smoother's residuals with a run and without it have the noise's variance as their mean product.
    fn noise_in_error(&self, mean: &Integral<'_>) -> f64 {
        let product = |site: usize| (mean.observed[site] - mean.at_sites[site]) * mean.residuals[site];
        let noise: f64 = self.weights.iter().enumerate().map(|(site, weight)| weight * product(site)).sum();
        let all = mean.held_out_square() * self.weights.iter().sum::<f64>();
        if noise > 0.0 { (noise / all).min(1.0) } else { 0.0 }
    }

    /// The sum of the replicates' squared scores about their sites' means, and its degrees of freedom.
    fn scatter(&self) -> (f64, f64) {
        let of_site = |values: &[f64]| {
            let count = values.len() as f64;
            (count * (Standardiser::uniform(values).sd() / self.scale.sd()).powi(2), count - 1.0)
        };
        self.observations
            .iter()
            .map(|(_, values)| values)
            .filter(|values| values.len() > 1)
            .map(of_site)
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
    }

    /// The b for which the held-out squared error falls as n⁻ᵇ, from the half against the folds on the same runs.
    fn decay(&self, mean: &Integral<'_>) -> f64 {
        /// Two points on a curve show little, and a steep fall does not last.
        const STEEPEST: f64 = 1.5;
        let mut of_half = 0.0;
        let mut of_folds = 0.0;
        for (&site, predicted) in self.half.sites.iter().zip(&mean.of_half).filter(|&(&site, _)| self.is_balanced[site])
        {
            of_half += (mean.observed[site] - predicted).powi(2);
            of_folds += mean.residuals[site].powi(2);
        }
        let growth = 2.0 * (1.0 - 1.0 / self.folds.len() as f64);
        let decay = (of_half / of_folds).ln() / growth.ln();
        if decay > 0.0 { decay.min(STEEPEST) } else { 0.0 }
    }

    /// The larger share of the draws at which less is expected than at any run, or more.
    fn unprobed(&self, mean: &Integral<'_>) -> f64 {
        let observations = &self.observations;
        if self.defined.is_none() {
            let at_runs = observations.sites().iter().flat_map(|&site| [mean.at_sites[site], mean.observed[site]]);
            return self.share_beyond(&at_runs.collect::<Vec<_>>(), &mean.at_draws);
        }
        let at_runs = [self.expected_at_runs(), observations.values().to_vec()].concat();
        let at_draws = moments::likely_means(&self.whole.at_draws, self.estimator.draws.weights.len());
        self.share_beyond(&self.scale.scores(at_runs), &self.scale.scores(at_draws))
    }

    /// The share of the scores `at_draws` that lie beyond all those `at_runs`, on the side where that is larger.
    fn share_beyond(&self, at_runs: &[f64], at_draws: &[f64]) -> f64 {
        let (least, most) = extent(at_runs);
        let (mut below, mut above) = (0.0, 0.0);
        for (&score, weight) in at_draws.iter().zip(&self.estimator.draws.weights) {
            below += weight * f64::from(score < least - 1e-9);
            above += weight * f64::from(score > most + 1e-9);
        }
        f64::max(below, above)
    }

    fn outlier(&self, mean: &Integral<'_>) -> Option<Outlier> {
        // Under a condition, a residual is large wherever the condition was misjudged.
        if self.defined.is_some() {
            return None;
        }
        let sorted = Sorted::new(self.observations.values());
        let range = sorted.at(0.9) - sorted.at(0.1);
        let miss = |site: usize| mean.residuals[site].abs() * self.scale.sd();
        let site = (0..self.results.len()).max_by(|&a, &b| miss(a).total_cmp(&miss(b)))?;
        let result = self.scale.value(mean.observed[site]);
        let is_unforeseen = miss(site) > 0.8 * (result - sorted.at(0.5)).abs();
        let predicted = || self.held_out(moments::means)[site];
        let node = self.estimator.sites.nodes[site][0];
        (range > 0.0 && miss(site) > OUTLYING * range && is_unforeseen).then(|| Outlier {
            node,
            result,
            predicted: predicted(),
        })
    }
}
