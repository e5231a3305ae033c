//! Totals over all coordinates: the means of z², z³ and z⁴ within one point.
//!
//! In many dimensions a kernel of distance hardly tells a point with extreme coordinates from one without, and the
//! energy prefers the one without. Each coordinate's bias is tiny, but in a sum over coordinates they add up. So the
//! nodes are made to balance these totals too.

use gibbsquad_core::{Points, Standardiser, WeightedPoints, normal_quantile};
use rayon::prelude::*;

use crate::Balance;

/// The number of totals.
pub const TOTALS: usize = 3;

/// The means of z², z³ and z⁴.
pub(crate) fn totals(scores: impl ExactSizeIterator<Item = f64>) -> [f64; TOTALS] {
    let count = scores.len().max(1) as f64;
    let mut sums = [0.0; TOTALS];
    for z in scores {
        let square = z * z;
        sums[0] += square;
        sums[1] += square * z;
        sums[2] += square * square;
    }
    sums.map(|sum| sum / count)
}

/// How much the totals count in `dim` dimensions, rising smoothly from 0 to 1.
///
/// In a few dimensions a total is a smooth function like any other, which the kernel balances anyway. Calibrated: a
/// faster rise costs accuracy on other functions.
pub fn share_of_totals(dim: usize) -> f64 {
    const FEWEST: usize = 4;
    const HALF_WAY: f64 = 10.0;
    let excess = dim.saturating_sub(FEWEST) as f64;
    excess * excess / (excess * excess + HALF_WAY * HALF_WAY)
}

/// Smooth steps along each total, at equal shares of a normal distribution.
const STEPS: usize = 12;

/// A step rises over about 1/`SHARPNESS` standard deviations. Calibrated: blunter steps let the nodes form layers.
const SHARPNESS: f64 = 4.0;

/// The weight of a total's mean, beside 1 for all steps together. Calibrated: with more, one far node matches the mean.
const OWN_WEIGHT: f64 = 0.3;

/// The features of one total: the total itself, and the steps.
const PER_TOTAL: usize = 1 + STEPS;
const FEATURES: usize = TOTALS * PER_TOTAL;

/// Balances the mean and the whole distribution of each total, for free nodes in whitened coordinates.
#[derive(Debug, Clone)]
pub struct TotalsBalance {
    dim: usize,
    /// For each total.
    scales: [Standardiser; TOTALS],
    /// For each total after [`evened`], on which the steps are placed.
    even_scales: [Standardiser; TOTALS],
    centres: [f64; STEPS],
    /// What the nodes' mean features should be.
    targets: [f64; FEATURES],
}

impl TotalsBalance {
    /// For the totals of a whitened `sample`.
    pub fn of(sample: &WeightedPoints) -> Self {
        let dim = sample.points().dim();
        let rows = sample.points().values().par_chunks(dim);
        let all: Vec<[f64; TOTALS]> = rows.map(|point| totals(point.iter().copied())).collect();
        let standardise =
            |values: Vec<f64>| Standardiser::of(values.iter().copied().zip(sample.weights().iter().copied()));
        let scales = std::array::from_fn(|k| standardise(all.iter().map(|totals| totals[k]).collect()));
        let even = |k: usize, total: f64| evened(scales[k].score(total)).0;
        let even_scales = std::array::from_fn(|k| standardise(all.iter().map(|totals| even(k, totals[k])).collect()));
        let centres = std::array::from_fn(|step| normal_quantile((step as f64 + 0.5) / STEPS as f64));
        let mut balance = Self { dim, scales, even_scales, centres, targets: [0.0; FEATURES] };

        const ROWS_AT_ONCE: usize = 4096;
        let part = |(totals, weights): (&[[f64; TOTALS]], &[f64])| {
            let mut sums = [0.0; FEATURES];
            for (totals, &weight) in totals.iter().zip(weights) {
                add(&mut sums, weight, &balance.features(totals).0);
            }
            sums
        };
        let parts: Vec<_> =
            all.par_chunks(ROWS_AT_ONCE).zip(sample.weights().par_chunks(ROWS_AT_ONCE)).map(part).collect();
        for part in parts {
            add(&mut balance.targets, 1.0, &part);
        }
        balance
    }

    /// The same for `moving` nodes that must make up for what some `fixed` ones leave.
    pub fn beside(&self, fixed: &Points, moving: usize) -> Self {
        let mut targets = self.targets.map(|target| target * (fixed.len() + moving) as f64 / moving as f64);
        for node in fixed.rows() {
            add(&mut targets, -1.0 / moving as f64, &self.features(&totals(node.iter().copied())).0);
        }
        Self { targets, ..self.clone() }
    }

    /// The features, and the derivative of each in its own total.
    fn features(&self, totals: &[f64; TOTALS]) -> ([f64; FEATURES], [f64; FEATURES]) {
        let (mut values, mut slopes) = ([0.0; FEATURES], [0.0; FEATURES]);
        let step_size = (1.0 / (TOTALS * STEPS) as f64).sqrt();
        for (k, &total) in totals.iter().enumerate().filter(|&(k, _)| !self.even_scales[k].is_constant()) {
            let first = k * PER_TOTAL;
            let score = self.scales[k].score(total);
            values[first] = OWN_WEIGHT * score;
            slopes[first] = OWN_WEIGHT / self.scales[k].sd();

            let (even, stretch) = evened(score);
            let place = self.even_scales[k].score(even);
            let rate = SHARPNESS * stretch / (self.scales[k].sd() * self.even_scales[k].sd());
            for (at, centre) in (first + 1..).zip(self.centres) {
                // The step t/√(1 + t²) has the derivative (1 + t²)^(−3/2).
                let t = SHARPNESS * (place - centre);
                let inverse = 1.0 / (1.0 + t * t).sqrt();
                values[at] = step_size * t * inverse;
                slopes[at] = step_size * rate * inverse * inverse * inverse;
            }
        }
        (values, slopes)
    }
}

/// s/(1 + s²)^¼ and its derivative. It draws in a long tail, so that the steps are not wasted on it.
fn evened(score: f64) -> (f64, f64) {
    let base = 1.0 + score * score;
    let inverse = 1.0 / base.sqrt().sqrt();
    (score * inverse, inverse * (1.0 - 0.5 * score * score / base))
}

impl Balance for TotalsBalance {
    fn value_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let share = self.dim as f64 / nodes.len() as f64;
        let features = |node: &[f64]| self.features(&totals(node.iter().copied()));
        let features: Vec<_> = nodes.chunks(self.dim).map(features).collect();
        let mut excess = self.targets.map(|target| -target);
        for (values, _) in &features {
            add(&mut excess, share, values);
        }
        for ((node, slot), (_, slopes)) in nodes.chunks(self.dim).zip(gradient.chunks_mut(self.dim)).zip(&features) {
            let by_total = |k: usize| (k * PER_TOTAL..(k + 1) * PER_TOTAL).map(|at| excess[at] * slopes[at]).sum();
            let [second, third, fourth]: [f64; TOTALS] = std::array::from_fn(by_total);
            for (slot, z) in slot.iter_mut().zip(node) {
                *slot = share / self.dim as f64 * z * (2.0 * second + z * (3.0 * third + z * 4.0 * fourth));
            }
        }
        0.5 * excess.iter().map(|excess| excess * excess).sum::<f64>()
    }
}

fn add(sums: &mut [f64; FEATURES], factor: f64, values: &[f64; FEATURES]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}
