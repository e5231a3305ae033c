//! Bulk and tail effective sample sizes, after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).

use crate::linalg::dot;
use crate::{Batches, Ranking, normal_quantile};

/// The quantiles whose indicators give the tail size.
const TAILS: [f64; 2] = [0.05, 0.95];

/// Longer half chains are averaged in blocks, since summing autocorrelations takes time quadratic in their length.
const LONGEST_HALF: usize = 4096;

/// How many independent draws would locate a column's centre and its tails as precisely.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RankSizes {
    /// For the normal scores of the ranks.
    pub bulk: f64,
    /// The smaller of those for the 5% and 95% quantiles.
    pub tail: f64,
}

impl RankSizes {
    /// For weighted or independent draws, from their batch means. `None` for a constant column.
    pub fn of_batches(batches: &Batches, weights: &[f64], column: &[f64]) -> Option<Self> {
        let mut below = 0.0;
        let of_rows = Ranking::of(column).by_row(|pile| {
            let weight = pile.weight(weights);
            let score = normal_quantile((below + 0.5 * weight).clamp(1e-12, 1.0 - 1e-12));
            let share_below = below;
            below += weight;
            (score, share_below)
        });
        let (scores, shares_below): (Vec<f64>, Vec<f64>) = of_rows.into_iter().unzip();
        let bulk = batches.effective_size(weights, &scores)?;
        let of_quantile = |p: f64| {
            let indicator: Vec<f64> = shares_below.iter().map(|&share| f64::from(share < p)).collect();
            batches.effective_size(weights, &indicator)
        };
        Some(Self { bulk, tail: TAILS.into_iter().filter_map(of_quantile).reduce(f64::min).unwrap_or(bulk) })
    }
}

/// Equally weighted chains, each cut in two, ready for any of their columns. The sizes are those of ArviZ and Stan.
#[derive(Debug, Clone)]
pub struct SplitChains {
    /// The rows, half after half.
    rows: Vec<usize>,
    lengths: Vec<usize>,
    /// The normal score of each rank, in steps of a half for the sake of ties.
    scores: Vec<f64>,
}

impl SplitChains {
    /// From each chain's rows, in order. `None` if no chain has eight draws.
    pub fn new(chains: &[Vec<usize>]) -> Option<Self> {
        let mut rows = Vec::new();
        let mut lengths = Vec::new();
        for chain in chains.iter().filter(|chain| chain.len() >= 8) {
            let half = chain.len() / 2;
            rows.extend(chain[..half].iter().chain(&chain[chain.len() - half..]));
            lengths.extend([half; 2]);
        }
        // Blom's (rank − 3/8)/(n + 1/4).
        let score = |step: usize| normal_quantile((0.5 * step as f64 + 0.625) / (rows.len() as f64 + 0.25));
        let scores = (0..(2 * rows.len()).checked_sub(1)?).map(score).collect();
        Some(Self { rows, lengths, scores })
    }

    /// `None` for a constant column.
    pub fn sizes(&self, column: &[f64]) -> Option<RankSizes> {
        let values: Vec<f64> = self.rows.iter().map(|&row| column[row]).collect();
        let scores = Ranking::of(&values).by_row(|pile| self.scores[2 * pile.below + pile.count() - 1]);
        let bulk = self.effective_size(&scores)?;
        let of_quantile = |p: f64| {
            let rank = (p * (column.len() - 1) as f64) as usize;
            let quantile = *column.to_vec().select_nth_unstable_by(rank, f64::total_cmp).1;
            let indicator: Vec<f64> = values.iter().map(|&value| f64::from(value <= quantile)).collect();
            self.effective_size(&indicator).unwrap_or(values.len() as f64)
        };
        Some(RankSizes { bulk, tail: TAILS.map(of_quantile).into_iter().fold(f64::INFINITY, f64::min) })
    }

    fn effective_size(&self, values: &[f64]) -> Option<f64> {
        if values.iter().all(|&value| value == values[0]) {
            return None;
        }
        let halves = |block: usize| {
            let mut rest = values;
            let block_means = |half: &[f64]| half.chunks_exact(block).map(mean).collect::<Vec<f64>>();
            let halves = self.lengths.iter().filter_map(|&length| rest.split_off(..length)).map(block_means);
            Halves::new(halves.filter(|half| half.len() >= 4).collect())
        };
        let block = self.lengths.iter().max()?.div_ceil(LONGEST_HALF);
        let blocks = halves(block);
        let variance_ratio = if block == 1 { 1.0 } else { halves(1).variance / blocks.variance };
        let count = values.len() as f64;
        // Antithetic chains beat independent draws, but an estimate far beyond that is noise.
        let most = count * libm::log10(count);
        Some((variance_ratio * blocks.count / blocks.autocorrelation_time().max(0.0)).min(most))
    }
}

/// Half chains, each less its own mean.
struct Halves {
    centred: Vec<Vec<f64>>,
    count: f64,
    /// W, the mean variance within a half.
    within: f64,
    /// var⁺ = W·(n − 1)/n + the variance of the halves' means.
    variance: f64,
}

impl Halves {
    fn new(mut halves: Vec<Vec<f64>>) -> Self {
        let means: Vec<f64> = halves.iter().map(|half| mean(half)).collect();
        for (half, mean) in halves.iter_mut().zip(&means) {
            for value in half.iter_mut() {
                *value -= mean;
            }
        }
        let grand_mean = mean(&means);
        let between = means.iter().map(|mean| (mean - grand_mean).powi(2)).sum::<f64>() / (means.len() - 1) as f64;
        let count = halves.iter().map(Vec::len).sum::<usize>() as f64;
        let squares: f64 = halves.iter().map(|half| dot(half, half)).sum();
        let within = squares / (count - halves.len() as f64);
        Self { centred: halves, count, within, variance: squares / count + between }
    }

    /// ρ(t) = 1 − (W − the mean autocovariance at lag t)/var⁺.
    fn correlation(&self, lag: usize) -> f64 {
        let products = self.centred.iter().filter(|half| half.len() > lag).map(|half| dot(&half[lag..], half));
        if lag == 0 { 1.0 } else { 1.0 - (self.within - products.sum::<f64>() / self.count) / self.variance }
    }

    /// τ = −1 + 2·Σρ(t), over Geyer's initial monotone sequence of pairs, and the next term if it is positive.
    fn autocorrelation_time(&self) -> f64 {
        let longest = self.centred.iter().map(Vec::len).max().unwrap_or(0);
        let mut time = -1.0;
        let mut ceiling = f64::INFINITY;
        let mut lag = 0;
        loop {
            let even = self.correlation(lag);
            let pair = even + self.correlation(lag + 1);
            if pair <= 0.0 || lag + 4 >= longest {
                return time + even.max(0.0);
            }
            ceiling = ceiling.min(pair);
            time += 2.0 * ceiling;
            lag += 2;
        }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
