//! Totals over all coordinates: the means of z², z³ and z⁴ within one point.
//!
//! In many dimensions a kernel of distance hardly tells a point with extreme coordinates from one without, and the
//! energy prefers the one without. Each coordinate's bias is tiny, but in a sum over coordinates they add up. So the
//! nodes are made to balance these totals too.

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::{Points, Standardiser, WeightedPoints};
use rayon::prelude::*;

use crate::Balance;

/// Only rows of next to no weight lie further out, and their powers must stay finite, also in single precision.
pub(crate) const FURTHEST: f64 = 1e4;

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

/// How much the totals count among draws in `dim` dimensions, rising smoothly from 0 to 1.
///
/// In a few dimensions a total is a smooth function like any other, which the kernel balances anyway. Calibrated: a
/// faster rise costs accuracy on other functions.
pub(crate) fn share_of_totals(dim: usize) -> f64 {
    const FEWEST: usize = 4;
    const HALF_WAY: f64 = 10.0;
    let excess = dim.saturating_sub(FEWEST) as f64;
    excess * excess / (excess * excess + HALF_WAY * HALF_WAY)
}

/// Smooth steps along each total, at equal shares of the sample. Calibrated: fewer let the nodes form layers.
const STEPS: usize = 24;

/// A step is as wide as the share of this many nodes, since nodes cannot follow a sharper one. Calibrated likewise.
const NODES_PER_STEP: f64 = 2.5;

/// The weight of a total's mean, beside 1 for all steps together. Calibrated: with more, one far node matches the mean.
const OWN_WEIGHT: f64 = 0.3;

/// The variances of z², z³ and z⁴ for a standard normal.
const NORMAL_VARIANCES: [f64; TOTALS] = [2.0, 15.0, 96.0];

/// The features of one total: the total itself, and the steps.
const PER_TOTAL: usize = 1 + STEPS;
const FEATURES: usize = TOTALS * PER_TOTAL;

/// height·t/√(1 + t²), where t = (total − centre)/width.
#[derive(Debug, Clone, Copy)]
struct Step {
    centre: f64,
    width: f64,
    height: f64,
}

impl Step {
    /// Steps at the quantiles of some weighted `values`, for so many `nodes`. They leave no gaps, however many those are.
    ///
    /// Where values crowd into less than the `narrowest` width, steps would only make H stiff, so they fade.
    fn along(mut values: Vec<(f64, f64)>, nodes: usize, narrowest: f64) -> [Self; STEPS] {
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut passed = 0.0;
        for (_, weight) in &mut values {
            passed += *weight;
            *weight = passed;
        }
        let quantile =
            |steps: f64| values[values.partition_point(|&(_, below)| below < passed * steps / STEPS as f64)].0;
        let shares = (NODES_PER_STEP * STEPS as f64 / nodes as f64).max(0.6);
        std::array::from_fn(|step| {
            let middle = step as f64 + 0.5;
            let spread = 2.0 * shares * (quantile(middle + 0.25) - quantile(middle - 0.25));
            let width = spread.max(narrowest);
            Self { centre: quantile(middle), width, height: spread / width / ((TOTALS * STEPS) as f64).sqrt() }
        })
    }

    fn value_and_slope(&self, total: f64) -> (f64, f64) {
        let t = (total - self.centre) / self.width;
        let inverse = 1.0 / (1.0 + t * t).sqrt();
        (self.height * t * inverse, self.height / self.width * inverse.powi(3))
    }
}

/// Balances the mean and the whole distribution of each total, for free nodes in whitened coordinates.
#[derive(Debug, Clone)]
pub struct TotalsBalance {
    dim: usize,
    /// For each total, its standard deviation, or that under a normal distribution if that is larger.
    units: [f64; TOTALS],
    steps: [[Step; STEPS]; TOTALS],
    /// What the nodes' mean features should be.
    targets: [f64; FEATURES],
}

impl TotalsBalance {
    /// For so many `nodes` and a whitened `sample`, whose first rows must be a fair sample too.
    pub fn of(sample: &WeightedPoints, nodes: usize) -> Self {
        /// Enough to place the steps.
        const FIRST_ROWS: usize = 4096;
        /// The narrowest step, in a normal distribution's standard deviations of the total.
        const NARROWEST: f64 = 0.05;
        let dim = sample.points().dim();
        let rows = sample.points().values().par_chunks(dim);
        let all: Vec<[f64; TOTALS]> =
            rows.map(|point| totals(point.iter().map(|z| z.clamp(-FURTHEST, FURTHEST)))).collect();
        let weighted = |k: usize| all.iter().map(move |totals| totals[k]).zip(sample.weights().iter().copied());
        let normal_sds = NORMAL_VARIANCES.map(|variance| (variance / dim as f64).sqrt());
        let units = std::array::from_fn(|k| Standardiser::of(weighted(k)).sd().max(normal_sds[k]));
        let steps = std::array::from_fn(|k| {
            Step::along(weighted(k).take(FIRST_ROWS).collect(), nodes, NARROWEST * normal_sds[k])
        });
        let mut balance = Self { dim, units, steps, targets: [0.0; FEATURES] };
        balance.targets = balance.mean_features(&all, sample.weights());
        balance
    }

    fn mean_features(&self, totals: &[[f64; TOTALS]], weights: &[f64]) -> [f64; FEATURES] {
        const ROWS_AT_ONCE: usize = 4096;
        let part = |(totals, weights): (&[[f64; TOTALS]], &[f64])| {
            let mut sums = [0.0; FEATURES];
            for (totals, &weight) in totals.iter().zip(weights) {
                add_scaled(&mut sums, weight, &self.features(totals).0);
            }
            sums
        };
        let parts: Vec<_> = totals.par_chunks(ROWS_AT_ONCE).zip(weights.par_chunks(ROWS_AT_ONCE)).map(part).collect();
        let mut means = [0.0; FEATURES];
        for part in parts {
            add_scaled(&mut means, 1.0, &part);
        }
        means
    }

    /// The same for `moving` nodes that must make up for what some `fixed` ones leave.
    pub fn beside(&self, fixed: &Points, moving: usize) -> Self {
        let mut targets = self.targets.map(|target| target * (fixed.len() + moving) as f64 / moving as f64);
        for node in fixed.rows() {
            add_scaled(&mut targets, -1.0 / moving as f64, &self.features(&totals(node.iter().copied())).0);
        }
        Self { targets, ..self.clone() }
    }

    /// The features, and the derivative of each in its own total.
    fn features(&self, totals: &[f64; TOTALS]) -> ([f64; FEATURES], [f64; FEATURES]) {
        let mut values = [0.0; FEATURES];
        let mut slopes = [0.0; FEATURES];
        for (k, &total) in totals.iter().enumerate() {
            let first = k * PER_TOTAL;
            slopes[first] = OWN_WEIGHT / self.units[k];
            values[first] = slopes[first] * total;
            for (at, step) in (first + 1..).zip(&self.steps[k]) {
                (values[at], slopes[at]) = step.value_and_slope(total);
            }
        }
        (values, slopes)
    }
}

impl Balance for TotalsBalance {
    fn value_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let share = self.dim as f64 / nodes.len() as f64;
        let features = |node: &[f64]| self.features(&totals(node.iter().copied()));
        let features: Vec<_> = nodes.chunks(self.dim).map(features).collect();
        let mut excess = self.targets.map(|target| -target);
        for (values, _) in &features {
            add_scaled(&mut excess, share, values);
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
