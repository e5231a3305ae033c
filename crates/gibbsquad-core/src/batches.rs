//! The Monte Carlo error of a weighted mean over Markov chains, from batches of consecutive draws.

use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::linalg::{add_scaled, dot};
use crate::{Standardiser, split_chains};

/// More chains than this are joined end to end, so that each keeps several batches.
const MAX_CHAINS: usize = 32;

/// The draws in chain order, cut into batches.
#[derive(Debug, Clone)]
pub struct Batches {
    /// The draws' positions, chain after chain.
    pub order: Vec<usize>,
    /// Each batch, as a range of `order`.
    pub ranges: Vec<Range<usize>>,
    /// What is left to know once the batches' means are taken.
    pub layout: BatchLayout,
}

/// The weight and the chain of each batch.
#[derive(Debug, Clone, PartialEq)]
pub struct BatchLayout {
    /// Each batch's share of the total weight.
    pub weights: Vec<f64>,
    /// The number of batches in each chain.
    pub per_chain: Vec<usize>,
}

/// The sampling error of a mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeanError {
    /// Its variance.
    pub variance: f64,
    /// The degrees of freedom behind that variance.
    pub freedom: f64,
}

impl Batches {
    /// The number that gives a sample's own error: enough for an autocorrelation sum, and few enough to save.
    pub const USUAL: usize = 256;

    /// About `wanted` batches, for draws with these chain labels and with weights that sum to 1.
    pub fn new(labels: Option<&[i64]>, weights: &[f64], wanted: usize) -> Self {
        Self::of_chains(&split_chains(labels, weights.len()), weights, wanted)
    }

    /// Batches of independent draws, in a fixed random order, since the draws may come sorted.
    pub fn independent(weights: &[f64], wanted: usize) -> Self {
        let mut rows: Vec<usize> = (0..weights.len()).collect();
        rows.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let mut batches = Self::of_chains(&[rows], weights, wanted);
        // Each batch is a chain of its own, so that no chance correlation is counted.
        batches.layout.per_chain = vec![1; batches.ranges.len()];
        batches
    }

    /// As [`new`](Self::new), from each chain's rows in the order in which they were drawn.
    pub fn of_chains(chains: &[Vec<usize>], weights: &[f64], wanted: usize) -> Self {
        let mut order = Vec::new();
        let mut ranges = Vec::new();
        let mut per_chain = Vec::new();
        for chains in chains.chunks(chains.len().div_ceil(MAX_CHAINS).max(1)) {
            let start = order.len();
            order.extend(chains.iter().flatten());
            let length = order.len() - start;
            let count = (wanted * length / weights.len()).clamp(1, length);
            ranges.extend((0..count).map(|k| start + k * length / count..start + (k + 1) * length / count));
            per_chain.push(count);
        }
        let weight = |range: &Range<usize>| order[range.clone()].iter().map(|&row: &usize| weights[row]).sum();
        Self { layout: BatchLayout { weights: ranges.iter().map(weight).collect(), per_chain }, order, ranges }
    }

    /// The rows of one batch.
    pub fn rows(&self, batch: usize) -> &[usize] {
        &self.order[self.ranges[batch].clone()]
    }

    /// The weighted mean of `value` over the draws, and its error.
    pub fn mean(&self, weights: &[f64], value: impl Fn(usize) -> f64) -> (f64, MeanError) {
        let sum = |batch: usize| self.rows(batch).iter().map(|&row| weights[row] * value(row)).sum();
        let mut sums: Vec<f64> = (0..self.ranges.len()).map(sum).collect();
        let mean = self.layout.centre(&mut sums);
        (mean, self.layout.error(&sums))
    }

    /// How many independent draws would give the mean of `column` as precisely. A constant column has no such number.
    pub fn effective_size(&self, weights: &[f64], column: &[f64]) -> Option<f64> {
        let scale = Standardiser::weighted(column, weights);
        let (_, error) = self.mean(weights, |row| scale.score(column[row]));
        // Antithetic chains beat independent draws, but an estimate far beyond that is noise.
        let most = weights.len() as f64 * libm::log10(weights.len() as f64).max(1.0);
        (!scale.is_constant()).then(|| (1.0 / error.variance).min(most))
    }
}

impl BatchLayout {
    /// Whether the two lists describe the same batches, with sound weights.
    pub fn is_consistent(&self) -> bool {
        let count = self.per_chain.iter().try_fold(0_usize, |count, &batches| count.checked_add(batches));
        count == Some(self.weights.len())
            && self.weights.iter().all(|&weight| weight >= 0.0)
            && (self.weights.iter().sum::<f64>() - 1.0).abs() < 1e-6
    }

    /// The chain of each draw, from 1, for batches of these `sizes`.
    pub fn chain_labels(&self, sizes: impl IntoIterator<Item = usize>) -> Vec<i64> {
        let chains = self.per_chain.iter().zip(1..).flat_map(|(&batches, chain)| vec![chain; batches]);
        chains.zip(sizes).flat_map(|(chain, size)| vec![chain; size]).collect()
    }

    /// Turns each batch's Σ wᵢfᵢ into Σ wᵢ(fᵢ − mean), and returns the mean.
    pub fn centre(&self, sums: &mut [f64]) -> f64 {
        let mean: f64 = sums.iter().sum();
        add_scaled(sums, -mean, &self.weights);
        mean
    }

    /// The error of the mean, from [centred](Self::centre) batch sums.
    ///
    /// Autocovariances are summed over Geyer's initial monotone sequence. They are taken about the mean of all chains,
    /// so a chain that sits apart counts as a correlation that never decays.
    pub fn error(&self, sums: &[f64]) -> MeanError {
        let mut rest = sums;
        let chains: Vec<&[f64]> = self.per_chain.iter().filter_map(|&count| rest.split_off(..count)).collect();
        let lagged = |lag: usize| chains.iter().filter(move |chain| chain.len() > lag).map(move |c| (&c[lag..], *c));
        let covariance = |lag: usize| lagged(lag).map(|(late, early)| dot(late, early)).sum::<f64>();
        let terms = |lag: usize| lagged(lag).map(|(late, _)| late.len()).sum::<usize>() as f64;
        let count = sums.len() as f64;
        let independent = covariance(0);
        let mut last = f64::INFINITY;
        let mut total = -independent;
        let mut window = -count;
        for lag in (0..).step_by(2) {
            last = last.min(covariance(lag) + covariance(lag + 1));
            if lag > 0 && (last.is_nan() || last <= 0.0) {
                break;
            }
            total += 2.0 * last;
            window += 2.0 * (terms(lag) + terms(lag + 1));
        }
        // Centring on the estimated mean removes this share of the variance.
        let lost = (window / (count * count)).min(0.5);
        let variance = total.max(independent / libm::log10(count).max(1.0)) / (1.0 - lost);
        let within = MeanError { variance, freedom: 1.0 / lost - 1.0 };
        between_chains(&chains).filter(|between| between.contradicts(&within)).unwrap_or(within)
    }
}

fn between_chains(chains: &[&[f64]]) -> Option<MeanError> {
    let squares: f64 = chains.iter().map(|chain| chain.iter().sum::<f64>().powi(2)).sum();
    let freedom = chains.len() as f64 - 1.0;
    (freedom > 0.0).then(|| MeanError { variance: squares * (freedom + 1.0) / freedom, freedom })
}

impl MeanError {
    /// Whether this variance is above the other beyond a chance of 1 in 1,000 (Wilson and Hilferty's χ² quantile).
    fn contradicts(&self, other: &Self) -> bool {
        let spread = 2.0 / (9.0 * self.freedom);
        self.variance > other.variance * (1.0 - spread + 3.09 * spread.sqrt()).powi(3)
    }
}
