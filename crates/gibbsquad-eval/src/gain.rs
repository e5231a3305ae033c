//! What nodes are worth, measured on functions that played no part in choosing them.

use gibbsquad_core::{Points, Standardiser, WeightedPoints};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

/// Enough to know the mean squared error to about an eighth.
const PROBES: usize = 128;
/// Real outputs depend on a few columns each.
const COLUMNS_PER_PROBE: usize = 8;
const ROWS_AT_ONCE: usize = 1024;

/// A smooth step along a random direction: t/√(1 + t²).
struct Probe {
    /// Positions among the columns in use, each with its coefficient.
    terms: Vec<(usize, f32)>,
    offset: f32,
}

/// How many times smaller the nodes' squared error is than that of as many independent draws, on average over random
/// smooth steps.
///
/// `None` if every column is constant. It is infinite if the nodes are exact.
pub fn gain_over_random(sample: &WeightedPoints, nodes: &Points, rng: &mut impl Rng) -> Option<f64> {
    let all: Vec<usize> = (0..nodes.dim()).collect();
    let summarise = |&k: &usize| (k, sample.standardiser(k));
    let picked: Vec<usize> = all.sample(rng, 2 * PROBES).copied().collect();
    let columns: Vec<_> = picked.par_iter().map(summarise).filter(|(_, column)| !column.is_constant()).collect();
    let positions: Vec<usize> = (0..columns.len()).collect();
    let probe = |_| {
        let chosen: Vec<usize> = positions.sample(rng, COLUMNS_PER_PROBE).copied().collect();
        let spread = (3.0 / chosen.len() as f32).sqrt();
        let terms = chosen.into_iter().map(|k| (k, spread * rng.random_range(-1.0..1.0))).collect();
        Probe { terms, offset: rng.random_range(-1.0..1.0) }
    };
    let probes: Vec<Probe> = (0..PROBES).map(probe).collect();
    let count = nodes.len();
    let truth = moments(&probes, &columns, sample.points().values(), sample.weights());
    let estimates = moments(&probes, &columns, nodes.values(), &vec![1.0 / count as f64; count]);
    let relative = truth.iter().zip(estimates).filter_map(|(&(mean, square), (estimate, _))| {
        let variance = square - mean * mean;
        (variance > 1e-9).then(|| (estimate - mean).powi(2) / variance)
    });
    let (probes, total) = relative.fold((0.0, 0.0), |(probes, total), error| (probes + 1.0, total + error));
    (probes > 0.0).then(|| probes / total / count as f64)
}

/// Each probe's weighted mean and mean square.
fn moments(probes: &[Probe], columns: &[(usize, Standardiser)], rows: &[f64], weights: &[f64]) -> Vec<(f64, f64)> {
    let dim = rows.len() / weights.len();
    let part = |(rows, weights): (&[f64], &[f64])| -> Vec<(f64, f64)> {
        let score = |&(k, column): &(usize, Standardiser)| -> Vec<f32> {
            rows[k..].iter().step_by(dim).map(|&value| column.score(value).clamp(-1e6, 1e6) as f32).collect()
        };
        let scores = columns.iter().map(score).collect::<Vec<_>>();
        let mut values = vec![0.0; weights.len()];
        let sums = |probe: &Probe| {
            values.fill(probe.offset);
            for &(k, coefficient) in &probe.terms {
                for (value, score) in values.iter_mut().zip(&scores[k]) {
                    *value += coefficient * score;
                }
            }
            for t in &mut values {
                *t /= (1.0 + *t * *t).sqrt();
            }
            let terms = values.iter().zip(weights).map(|(&value, weight)| (f64::from(value), weight));
            terms.fold((0.0, 0.0), |(sum, square), (value, w)| (sum + w * value, square + w * value * value))
        };
        probes.iter().map(sums).collect()
    };
    let parts: Vec<_> = rows.par_chunks(ROWS_AT_ONCE * dim).zip(weights.par_chunks(ROWS_AT_ONCE)).map(part).collect();
    (0..probes.len())
        .map(|p| parts.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part[p].0, sum.1 + part[p].1)))
        .collect()
}
