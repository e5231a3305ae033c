//! Intervals that hold for all outputs at once, from one set of equally weighted nodes.

use std::collections::HashMap;

use gibbsquad_kernel::linalg::{Mat, Standardiser, dot};
use rayon::prelude::*;
use serde::Serialize;

use crate::critical::{Maxima, reach};
use crate::quantiles::Sorted;
use crate::surrogate::{Fit, Smoother};
use crate::{BatchLayout, EvalError, KernelSummary, Quantile, check_level, student_critical};

/// Means and indicators fitted together. It bounds the memory, and keeps the matrix products efficient.
const COLUMNS_AT_ONCE: usize = 256;

/// Leaving a node out makes a hole wider than any in the full set, so the residuals overstate what lies between nodes.
/// Measured on light-tailed posteriors, 0.15 to 0.45 of it is real.
const BETWEEN_NODES: f64 = 0.55;

/// The nodes that have results, and the draws that they stand for.
#[derive(Debug, Clone)]
pub struct Design {
    /// Kernels for the surrogates. Each output takes the one that predicts it best.
    pub kernels: Vec<KernelSummary>,
    /// The batches of the draws.
    pub layout: BatchLayout,
    /// The number of draws that the nodes are a subset of. `None` if the nodes are not draws.
    pub subset_of: Option<usize>,
    /// The draws' effective sample size for a typical function.
    pub effective_draws: f64,
    /// The nodes that were chosen along with these but have no result.
    pub missing: usize,
}

/// One output's mean.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Interval {
    /// The average over the nodes, corrected by the surrogate if some are missing.
    pub estimate: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// The standard error from using the nodes in place of all draws.
    pub node_se: f64,
    /// The draws' own Monte Carlo standard error.
    pub draws_se: f64,
    /// Whether the output was the same at every node, so that its interval rests on a guess of its scale.
    #[serde(skip)]
    pub is_flat: bool,
    /// The quantiles that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<Quantile>,
}

/// Intervals for the mean and the `quantiles` of each output, which all hold at once with probability about `level`.
///
/// Each output has one value for each node. The coverage is measured, not proved.
///
/// # Errors
///
/// If there are fewer than three nodes, a value is not finite, the sizes don't match, or a probability is out of range.
pub fn intervals(
    design: &Design,
    outputs: &[Vec<f64>],
    level: f64,
    quantiles: &[f64],
) -> Result<Vec<Interval>, EvalError> {
    check_level(level)?;
    let count = design.check(outputs, quantiles)?;
    let smoothers = design.kernels.par_iter().map(|kernel| Smoother::new(kernel, &design.layout));
    let smoothers = smoothers.collect::<Result<Vec<_>, _>>()?;
    let maxima = Maxima::new(count + design.layout.weights.len() + 1);
    let per_output = 1 + quantiles.len();
    let assess = |outputs: &[Vec<f64>]| {
        let columns: Vec<Vec<f64>> = outputs.iter().flat_map(|values| columns_of(values, quantiles)).collect();
        let fits = Smoother::best_fits(&smoothers, Mat::from_fn(count, columns.len(), |i, j| columns[j][i]).as_ref());
        let (budgets, loadings): (Vec<_>, Vec<_>) =
            fits.iter().zip(&columns).map(|(fit, column)| Budget::new(design, fit, column)).unzip();
        (budgets, maxima.simulate(Mat::from_fn(loadings[0].len(), loadings.len(), |i, j| loadings[j][i]).as_ref()))
    };
    let (budgets, largest): (Vec<_>, Vec<_>) =
        outputs.par_chunks(COLUMNS_AT_ONCE.div_ceil(per_output)).map(assess).unzip();
    let (budgets, mut largest) = (budgets.concat(), largest.into_iter());
    let Some(mut overall) = largest.next() else { return Ok(Vec::new()) };
    largest.for_each(|part| Maxima::merge(&mut overall, &part));

    // Flat columns take no part in the simulation, so they get Bonferroni's share of the risk.
    let flat_tail = (1.0 - level) / budgets.len() as f64;
    let varying = budgets.iter().filter(|budget| budget.variance() > 0.0).count().max(1);
    let tail = Maxima::tail_of_each(overall, flat_tail * varying as f64, varying);
    // The largest probability that all nodes could have missed.
    let unseen = -libm::expm1(libm::log(0.5 * flat_tail) / (count as f64).min(design.effective_draws));
    let mut known = HashMap::new();
    let mut critical = |budget: &Budget| {
        // The value depends on the key alone, so that no output's interval depends on those before it.
        let freedom = budget.freedom.min(1000.0) as u32;
        *known.entry(freedom).or_insert_with(|| student_critical(tail, freedom.into()))
    };
    let interval = |(values, budgets): (&Vec<f64>, &[Budget])| {
        let mut interval = budgets[0].interval(values, critical(&budgets[0]), unseen);
        let sorted = Sorted::new(if quantiles.is_empty() { &[] } else { values });
        for (&p, budget) in quantiles.iter().zip(&budgets[1..]) {
            interval.quantiles.push(sorted.quantile(
                p,
                p - budget.correction,
                budget.margins(critical(budget), p, count),
            ));
        }
        interval
    };
    Ok(outputs.iter().zip(budgets.chunks(per_output)).map(interval).collect())
}

impl Design {
    /// Returns the number of nodes.
    fn check(&self, outputs: &[Vec<f64>], quantiles: &[f64]) -> Result<usize, EvalError> {
        let count = self.kernels.first().map_or(0, |kernel| kernel.gram.nrows());
        if count < 3 {
            return Err(EvalError(format!("an interval needs results from at least 3 nodes, not {count}")));
        }
        if let Some(p) = quantiles.iter().find(|&&p| !(p > 0.0 && p < 1.0)) {
            return Err(EvalError(format!("a quantile is a probability between 0 and 1, such as 0.05, not {p}")));
        }
        let fits = |kernel: &KernelSummary| {
            kernel.gram.shape() == (count, count) && kernel.batch_sums.shape() == (self.layout.weights.len(), count)
        };
        if !self.layout.is_consistent() || !self.kernels.iter().all(fits) {
            return Err(EvalError("the kernels and batches do not fit together".into()));
        }
        if !outputs.iter().all(|values| values.len() == count && values.iter().all(|value| value.is_finite())) {
            return Err(EvalError(format!("each output needs a finite value at each of the {count} nodes")));
        }
        Ok(count)
    }
}

/// The functions whose means are needed: the standardised output, then an indicator for each quantile.
fn columns_of(values: &[f64], quantiles: &[f64]) -> Vec<Vec<f64>> {
    let scale = Standardiser::uniform(values);
    let mut columns = vec![values.iter().map(|&value| scale.score(value)).collect()];
    if !quantiles.is_empty() {
        let sorted = Sorted::new(values);
        columns.extend(quantiles.iter().map(|&p| sorted.indicator(values, p)));
    }
    columns
}

/// The skewness of a standardised output, as far as it hints at a tail that the nodes do not reach.
///
/// The surrogate can fit such an output well at every node and still miss much of its mean. Mild skewness is no such
/// hint, and nor is that of an output with only two values, whose kurtosis is its squared skewness plus 1.
fn unseen_tail(scores: &[f64]) -> f64 {
    let [skewness, kurtosis] =
        [3, 4].map(|power| scores.iter().map(|score| score.powi(power)).sum::<f64>() / scores.len() as f64);
    let has_tail = kurtosis > skewness * skewness + 1.01;
    if has_tail { skewness * (skewness.abs() - 1.5).clamp(0.0, 1.0) } else { 0.0 }
}

/// The error of one column's mean, by source.
#[derive(Debug, Clone)]
struct Budget {
    correction: f64,
    node_variance: f64,
    draws_variance: f64,
    /// How the variance grows as the hypothesised mean falls, and as it rises.
    growth: (f64, f64),
    freedom: f64,
}

impl Budget {
    /// Also returns how the error loads on independent sources: the nodes, the batches and the gap.
    fn new(design: &Design, fit: &Fit, column: &[f64]) -> (Self, Vec<f64>) {
        let (count, missing) = (column.len() as f64, design.missing as f64);
        let mean_square = dot(&fit.residuals, &fit.residuals) / count;
        // Noise does not average out between nodes, and a flexible kernel takes part of it for structure.
        let kept = (BETWEEN_NODES + fit.noise_share).min(1.0);
        let unsampled = design.subset_of.map_or(1.0, |draws| (1.0 - count / draws as f64).max(0.0));
        let (rough_nodes, rough_draws) = (mean_square * kept * unsampled / count, mean_square / design.effective_draws);
        // The correction for missing nodes is trusted no further than its own usual size.
        let holes = missing * (Standardiser::uniform(column).sd() / (count + missing)).powi(2);
        let smooth = design.layout.error(&fit.batch_sums);
        let (node_variance, draws_variance) = (rough_nodes + fit.gap * fit.gap + holes, smooth.variance + rough_draws);

        let scaled = |terms: &[f64], variance: f64| {
            let factor = if variance > 0.0 { (variance / dot(terms, terms)).sqrt() } else { 0.0 };
            terms.iter().map(|term| term * factor).collect::<Vec<f64>>()
        };
        let rough = rough_nodes + rough_draws;
        let mut loadings = [scaled(&fit.residuals, rough), scaled(&fit.batch_sums, smooth.variance)].concat();
        let third_cumulant: f64 = loadings.iter().map(|term| term.powi(3)).sum();
        loadings.push((fit.gap * fit.gap + holes).sqrt().copysign(fit.gap));
        let total = node_variance + draws_variance;
        // Satterthwaite's degrees of freedom.
        let uncertainty = (total - smooth.variance).powi(2) / (count - 1.0) + smooth.variance.powi(2) / smooth.freedom;
        let freedom = if uncertainty > 0.0 { total * total / uncertainty } else { count - 1.0 };
        let correction = if design.missing > 0 { fit.gap } else { 0.0 };
        let own = unseen_tail(column) / count;
        let seen = third_cumulant / total;
        let budget =
            Self { correction, node_variance, draws_variance, growth: (-seen.min(own), seen.max(own)), freedom };
        (budget, scaled(&loadings, f64::from(total > 0.0)))
    }

    fn variance(&self) -> f64 {
        self.node_variance + self.draws_variance
    }

    fn interval(&self, values: &[f64], critical: f64, unseen: f64) -> Interval {
        let scale = Standardiser::uniform(values);
        let (mut estimate, is_flat) = (scale.value(self.correction), scale.is_constant());
        let (mut lower, mut upper, node_se, draws_se);
        if is_flat {
            // Nothing shows the output's scale, so take its value, or 1 as for an event that never happened.
            let size = if estimate == 0.0 { 1.0 } else { estimate.abs() };
            (lower, upper) = (estimate - size * unseen, estimate + size * unseen);
            (node_se, draws_se) = (size / values.len() as f64, 0.0);
        } else {
            lower = scale.value(self.correction - reach(critical, self.variance(), self.growth.0));
            upper = scale.value(self.correction + reach(critical, self.variance(), self.growth.1));
            (node_se, draws_se) = (scale.sd() * self.node_variance.sqrt(), scale.sd() * self.draws_variance.sqrt());
        }
        if values.iter().all(|&value| value == 0.0 || value == 1.0) {
            [lower, estimate, upper] = [lower, estimate, upper].map(|end| end.clamp(0.0, 1.0));
        }
        Interval { estimate, lower, upper, node_se, draws_se, is_flat, quantiles: Vec::new() }
    }

    /// How far the share of nodes below the true `p` quantile may fall below `p`, and rise above it.
    fn margins(&self, critical: f64, p: f64, count: usize) -> (f64, f64) {
        let count = count as f64;
        // However well the surrogate does, about one node is in doubt.
        let least = (p * (1.0 - p) / count).min(0.5 / (count * count));
        // A count of rare events is skewed; a third of the binomial growth is Cornish and Fisher's correction.
        let (variance, growth) = (self.variance().max(least), (1.0 - 2.0 * p) / count / 3.0);
        (reach(critical, variance, -growth), reach(critical, variance, growth))
    }
}
