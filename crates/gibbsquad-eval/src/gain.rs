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

/// How many times smaller some nodes' squared error is than that of as many independent draws. It is infinite if they
/// are exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gain {
    /// On average over smooth steps in random directions. That is about the most that an output can gain.
    pub on_smooth: f64,
    /// The same where those steps are sudden. Events, and outputs with kinks or noise, gain about this or less.
    pub on_jumps: f64,
}

/// The gain of some `nodes`, on functions that played no part in choosing them. `None` if every column is constant.
pub fn gain_over_random(sample: &WeightedPoints, nodes: &Points, rng: &mut impl Rng) -> Option<Gain> {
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
    let gain = |error: fn(&Moments, &Moments) -> (f64, f64)| {
        let errors = truth.iter().zip(&estimates).map(|(truth, estimate)| error(truth, estimate));
        let relative: Vec<f64> =
            errors.filter(|&(_, variance)| variance > 1e-9).map(|(miss, variance)| miss * miss / variance).collect();
        (!relative.is_empty()).then(|| relative.len() as f64 / relative.iter().sum::<f64>() / count as f64)
    };
    let on_smooth = gain(|[mean, square, _], [estimate, ..]| (estimate - mean, square - mean * mean))?;
    let on_jumps = gain(|[.., share], [.., estimate]| (estimate - share, share * (1.0 - share)));
    Some(Gain { on_smooth, on_jumps: on_jumps.unwrap_or(on_smooth) })
}

/// A probe's mean, its mean square, and the share of the points where it is positive.
type Moments = [f64; 3];

fn moments(probes: &[Probe], columns: &[(usize, Standardiser)], rows: &[f64], weights: &[f64]) -> Vec<Moments> {
    let dim = rows.len() / weights.len();
    let part = |(rows, weights): (&[f64], &[f64])| -> Vec<Moments> {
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
            let terms = values.iter().zip(weights).map(|(&value, &weight)| (f64::from(value), weight));
            let add = |[sum, square, share]: Moments, (value, w): (f64, f64)| {
                [sum + w * value, square + w * value * value, share + w * f64::from(value > 0.0)]
            };
            terms.fold([0.0; 3], add)
        };
        probes.iter().map(sums).collect()
    };
    let parts: Vec<_> = rows.par_chunks(ROWS_AT_ONCE * dim).zip(weights.par_chunks(ROWS_AT_ONCE)).map(part).collect();
    (0..probes.len()).map(|p| std::array::from_fn(|k| parts.iter().map(|part| part[p][k]).sum())).collect()
}
