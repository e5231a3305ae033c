//! Chain diagnostics against processes with known answers.

use gibbsquad_core::{Batches, Rhat, normal_quantile};
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    normal_quantile(rng.sample(Open01))
}

fn close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

/// Four stationary AR(1) chains of unit variance, the last one shifted and stretched.
fn chains(seed: u64, rho: f64, shift: f64, stretch: f64) -> (Vec<i64>, Vec<f64>, Vec<f64>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut states: [f64; 4] = std::array::from_fn(|_| normal(rng));
    // Interleaved, as emcee writes them.
    let labels: Vec<i64> = (0..40_000).map(|row| row % 4).collect();
    let mut step = |&chain: &i64| {
        let state = &mut states[chain as usize];
        *state = rho * *state + (1.0 - rho * rho).sqrt() * normal(rng);
        if chain == 3 { shift + stretch * *state } else { *state }
    };
    let values = labels.iter().map(&mut step).collect();
    (labels, vec![1.0 / 40_000.0; 40_000], values)
}

#[test]
fn effective_size_matches_autoregressive_theory() {
    for rho in [0.0, 0.5, 0.95, -0.3] {
        let size = |seed| {
            let (labels, weights, values) = chains(seed, rho, 0.0, 1.0);
            Batches::new(Some(&labels), &weights, 8192).effective_size(&weights, &values).unwrap()
        };
        let size = (0..10).map(size).sum::<f64>() / 10.0;
        close(size / (40_000.0 * (1.0 - rho) / (1.0 + rho)), 1.0, 0.1);
    }
}

#[test]
fn effective_size_allows_for_weights_and_disagreement() {
    let (labels, _, values) = chains(1, 0.0, 0.0, 1.0);
    let weights: Vec<f64> = (0..40_000).map(|row| if row % 5 == 0 { 1.0 / 8000.0 } else { 0.0 }).collect();
    close(Batches::new(Some(&labels), &weights, 8192).effective_size(&weights, &values).unwrap(), 8000.0, 1200.0);
    let (labels, weights, values) = chains(1, 0.0, 0.2, 1.0);
    // The four chain means have a standard error of 0.05.
    close(Batches::new(Some(&labels), &weights, 256).effective_size(&weights, &values).unwrap(), 400.0, 200.0);
}

#[test]
fn rhat_sees_shifts_and_spreads() {
    let rhat = |shift, stretch| {
        let (labels, weights, values) = chains(1, 0.5, shift, stretch);
        Rhat::new(Some(&labels), &weights).unwrap().of(|row| values[row]).unwrap()
    };
    close(rhat(0.0, 1.0), 1.0, 0.003);
    // Two of the eight half chains are one sd away, so the means' variance is 3/14.
    close(rhat(1.0, 1.0), (1.0 + 3.0 / 14.0_f64).sqrt(), 0.015);
    assert!(rhat(0.0, 3.0) > 1.1);
    assert_eq!(Rhat::new(None, &[0.1; 10]).unwrap().of(|_| 2.0), None);
}

#[test]
fn rhat_raises_no_false_alarm_on_heavily_weighted_draws() {
    let labels: Vec<i64> = (0..2000).map(|row| row / 500).collect();
    for seed in 0..20 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let values: Vec<f64> = (0..2000).map(|_| normal(rng)).collect();
        let weights: Vec<f64> = values.iter().map(|value| (2.2 * value).exp()).collect();
        for labels in [None, Some(&labels[..])] {
            assert!(Rhat::new(labels, &weights).unwrap().of(|row| values[row]).unwrap() < 1.01);
        }
    }
}
