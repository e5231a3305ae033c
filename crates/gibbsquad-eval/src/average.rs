//! The paper's estimator: the plain average over equally weighted nodes. A surrogate gives its error.

use gibbsquad_core::linalg::{Mat, dot};
use gibbsquad_core::{BatchLayout, Error, MeanError, Monitor, Standardiser};
use rayon::prelude::*;

use crate::surrogate::{Fit, Smoother};
use crate::{Assessment, AverageTuning, Budget, Estimand, Estimator, Sorted, Summary, check_request};

/// The average over the nodes that have results, corrected by the surrogate if some have none.
pub struct NodeAverage {
    smoothers: Vec<Smoother>,
    batches: BatchLayout,
    /// n, the nodes that have results.
    count: f64,
    missing: f64,
    /// 1 − n/N for nodes among N draws, as the draws that are nodes leave no doubt.
    unsampled: f64,
    effective_draws: f64,
    tuning: AverageTuning,
}

impl NodeAverage {
    /// For those of the summary's nodes that are `present`.
    ///
    /// # Errors
    ///
    /// If they are fewer than three, the summary is not sound, or `monitor` cancels.
    pub fn new(
        summary: &Summary,
        present: &[usize],
        tuning: &AverageTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        check_request(present.len(), 0.5, &[])?;
        let nodes = summary.nodes.len();
        if !summary.is_consistent() || present.len() > nodes || present.iter().any(|&node| node >= nodes) {
            return Err(Error::Settings("the nodes, kernels and batches do not fit together".into()));
        }
        monitor.begin("fitting surrogates", tuning.marginal_shares.len());
        let (smooth, marginal) = (summary.at(&summary.smooth, present), summary.at(&summary.marginal, present));
        let smoother = |&share: &f64| {
            monitor.advance(0)?;
            let gram = &smooth.gram + &marginal.gram * share;
            let batch_sums = &smooth.batch_sums + &marginal.batch_sums * share;
            let smoother = Smoother::new(&gram, &batch_sums, &summary.batches)?;
            monitor.advance(1).map(|()| smoother)
        };
        let count = present.len() as f64;
        Ok(Self {
            smoothers: tuning.marginal_shares.par_iter().map(smoother).collect::<Result<_, _>>()?,
            batches: summary.batches.clone(),
            count,
            missing: (nodes - present.len()) as f64,
            unsampled: summary.subset_of.map_or(1.0, |draws| (1.0 - count / draws as f64).max(0.0)),
            effective_draws: summary.effective_draws,
            tuning: *tuning,
        })
    }

    /// The mean of a standardised output or an indicator, less its node average.
    fn correction(&self, fit: &Fit, column: &[f64]) -> Estimand {
        let errors = Errors::new(self, fit, column);
        let total = errors.total();
        let mut loadings = errors.loadings(fit);
        // The third cumulant of a sum of independent terms, over its variance. The last source is not such a term.
        let seen_skew = loadings[..loadings.len() - 1].iter().map(|term| term.powi(3)).sum::<f64>() / total;
        let unseen_skew = self.unseen_tail(column) / self.count;
        rescale(&mut loadings, f64::from(total > 0.0));
        let budget = Budget {
            node_variance: errors.rough_nodes + errors.imbalance,
            draws_variance: errors.smooth_draws.variance + errors.rough_draws,
            freedom: errors.freedom(self.count),
            growth: (-seen_skew.min(unseen_skew), seen_skew.max(unseen_skew)),
        };
        Estimand { value: if self.missing > 0.0 { fit.gap } else { 0.0 }, budget, loadings }
    }

    /// The share of the nodes below the true `p` quantile, from the indicator of being below the nodes' own.
    fn share_below(&self, p: f64, fit: &Fit, indicator: &[f64]) -> Estimand {
        let Estimand { value: correction, mut budget, loadings } = self.correction(fit, indicator);
        // However well the surrogate does, about one node is in doubt.
        let least = (p * (1.0 - p) / self.count).min(0.5 / (self.count * self.count));
        budget.node_variance += (least - budget.variance()).max(0.0);
        // A count of rare events is skewed; a third of the binomial growth is Cornish and Fisher's correction.
        let growth = (1.0 - 2.0 * p) / self.count / 3.0;
        budget.growth = (-growth, growth);
        Estimand { value: p - correction, budget, loadings }
    }

    /// The skewness of a standardised output, as far as it hints at a tail that the nodes do not reach.
    ///
    /// The surrogate can fit such an output well at every node and still miss much of its mean. Mild skewness is no
    /// such hint, and nor is that of an output with only two values, whose kurtosis is its squared skewness plus 1.
    fn unseen_tail(&self, scores: &[f64]) -> f64 {
        let moment = |power: i32| scores.iter().map(|score| score.powi(power)).sum::<f64>() / self.count;
        let skewness = moment(3);
        let has_tail = moment(4) > skewness * skewness + 1.01;
        if has_tail { skewness * (skewness.abs() - self.tuning.mild_skewness).clamp(0.0, 1.0) } else { 0.0 }
    }
}

impl Estimator for NodeAverage {
    fn nodes(&self) -> usize {
        self.count as usize
    }

    /// Each node's residual, each batch of draws, and the imbalance.
    fn sources(&self) -> usize {
        self.nodes() + self.batches.weights.len() + 1
    }

    fn assess(&self, outputs: &[Vec<f64>], quantiles: &[f64]) -> Vec<Assessment> {
        // The functions whose means are needed: each output standardised, and then an indicator for each quantile.
        let mut columns: Vec<Vec<f64>> = Vec::new();
        let mut descriptions = Vec::new();
        for values in outputs {
            let scale = Standardiser::uniform(values);
            let sorted = Sorted::new(if quantiles.is_empty() { &[] } else { values });
            columns.push(values.iter().map(|&value| scale.score(value)).collect());
            columns.extend(quantiles.iter().map(|&p| sorted.indicator(values, p)));
            let is_event = values.iter().all(|&value| value == 0.0 || value == 1.0);
            descriptions.push((scale, sorted, if is_event { (0.0, 1.0) } else { (f64::NEG_INFINITY, f64::INFINITY) }));
        }
        let matrix = Mat::from_fn(self.nodes(), columns.len(), |node, column| columns[column][node]);
        let fits = Smoother::best_fits(&self.smoothers, matrix.as_ref(), &self.tuning.ridges);

        let per_output = 1 + quantiles.len();
        let mut assessments = Vec::with_capacity(outputs.len());
        for (output, (scale, distribution, range)) in descriptions.into_iter().enumerate() {
            let first = output * per_output;
            let share = |(&p, at): (&f64, usize)| self.share_below(p, &fits[at], &columns[at]);
            assessments.push(Assessment {
                mean: self.correction(&fits[first], &columns[first]),
                scale,
                range,
                trials: self.count.min(self.effective_draws),
                distribution,
                shares: quantiles.iter().zip(first + 1..).map(share).collect(),
            });
        }
        assessments
    }
}

/// The variances in the error of one column's mean. The column is its surrogate plus a rough rest.
struct Errors {
    /// The rest, averaged over the nodes and not over all draws.
    rough_nodes: f64,
    /// The surrogate, likewise. It is known, so this is its square, with an allowance for missing nodes.
    imbalance: f64,
    /// The rest, averaged over the draws and not over the posterior.
    rough_draws: f64,
    /// The surrogate, likewise.
    smooth_draws: MeanError,
}

impl Errors {
    fn new(average: &NodeAverage, fit: &Fit, column: &[f64]) -> Self {
        let NodeAverage { count, missing, .. } = *average;
        let mean_square = dot(&fit.residuals, &fit.residuals) / count;
        // Noise does not average out between nodes, and a flexible kernel takes part of it for structure.
        let real_share = (average.tuning.between_nodes + fit.noise_share).min(1.0);
        // The correction for missing nodes is trusted no further than its own usual size: m·(sd/(n + m))².
        let holes = missing * (Standardiser::uniform(column).sd() / (count + missing)).powi(2);
        Self {
            rough_nodes: mean_square * real_share * average.unsampled / count,
            imbalance: fit.gap * fit.gap + holes,
            rough_draws: mean_square / average.effective_draws,
            smooth_draws: average.batches.error(&fit.batch_sums),
        }
    }

    fn total(&self) -> f64 {
        self.rough_nodes + self.imbalance + self.rough_draws + self.smooth_draws.variance
    }

    /// Satterthwaite's (Σvᵢ)²/Σ(vᵢ²/νᵢ), where all but the batches' variance rests on the nodes.
    fn freedom(&self, nodes: f64) -> f64 {
        let MeanError { variance: of_batches, freedom: batch_freedom } = self.smooth_draws;
        let of_nodes = self.total() - of_batches;
        let uncertainty = of_nodes.powi(2) / (nodes - 1.0) + of_batches.powi(2) / batch_freedom;
        if uncertainty > 0.0 { self.total().powi(2) / uncertainty } else { nodes - 1.0 }
    }

    /// The error as a sum of independent terms, one for each of the estimator's sources.
    fn loadings(&self, fit: &Fit) -> Vec<f64> {
        let mut by_node = fit.residuals.clone();
        rescale(&mut by_node, self.rough_nodes + self.rough_draws);
        let mut by_batch = fit.batch_sums.clone();
        rescale(&mut by_batch, self.smooth_draws.variance);
        [by_node, by_batch, vec![self.imbalance.sqrt().copysign(fit.gap)]].concat()
    }
}

/// Scales the terms so that their squares sum to `variance`.
fn rescale(terms: &mut [f64], variance: f64) {
    let factor = if variance > 0.0 { (variance / dot(terms, terms)).sqrt() } else { 0.0 };
    for term in terms {
        *term *= factor;
    }
}
