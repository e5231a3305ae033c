//! Bands against published values, and diagnostics and intervals against processes with known answers.

use gibbsquad_eval::*;
use gibbsquad_kernel::linalg::Mat;
use rand::{RngExt, SeedableRng, distr::Open01};
use rand_chacha::ChaCha8Rng;

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    normal_quantile(rng.sample(Open01))
}

fn close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

#[test]
fn bands_match_their_formulas() {
    // Newcombe (1998), 81 of 263 and 0 of 20.
    let (lower, upper) = Coverage { hits: 81, runs: 263 }.wilson_band(0.95, 1);
    close(lower, 0.2553, 1e-4);
    close(upper, 0.3662, 1e-4);
    let none = Coverage { hits: 0, runs: 20 };
    close(none.wilson_band(0.95, 1).1, 0.1611, 1e-4);
    assert_eq!(none.gaussian_band(0.95, 5), (0.0, 0.0));
    close(Coverage { hits: 25, runs: 50 }.gaussian_band(0.95, 5).1, 0.5 + 2.575_829 * 0.005_f64.sqrt(), 1e-6);
    assert_eq!(Coverage::of(&[worst_error(&[f64::NAN, 0.0], &[0.0, 0.0]), 0.1], 0.1).hits, 1);
    close(student_critical(0.05, 10.0), 2.228_139, 1e-5);
    close(student_critical(1e-9, 1.0) * 1e-9, 2.0 / std::f64::consts::PI, 1e-3);
    close(student_critical(1e-12, 1e9), 7.2, 0.1);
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
fn random_nodes_gain_nothing_and_stratified_ones_much() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let draws: Vec<f64> = (0..4000 * 300).map(|_| normal(rng)).collect();
    close(gain_over_random(&draws, &[1.0 / 4000.0; 4000], &draws[..50 * 300], 300, rng).unwrap(), 1.0, 0.4);
    let grid = |count: usize| (0..count).map(|i| (i as f64 + 0.5) / count as f64).collect::<Vec<_>>();
    assert!(gain_over_random(&grid(1000), &[0.001; 1000], &grid(20), 1, rng).unwrap() > 1000.0);
}

/// A design that knows nothing about its nodes, so that its intervals should be Student's.
fn blind(count: usize) -> Design {
    Design {
        kernels: vec![KernelSummary { gram: Mat::zeros(count, count), batch_sums: Mat::zeros(2, count) }],
        layout: BatchLayout { weights: vec![0.5; 2], per_chain: vec![2] },
        subset_of: None,
        effective_draws: 1e12,
        missing: 0,
    }
}

#[test]
fn copies_of_an_output_cost_no_width_and_independent_ones_cost_bonferroni() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let symmetric = |rng: &mut ChaCha8Rng| (0..100).map(|_| normal(rng)).flat_map(|x| [x, -x]).collect::<Vec<_>>();
    let critical = |outputs: &[Vec<f64>]| {
        let first = &intervals(&blind(200), outputs, 0.95, &[]).unwrap()[0];
        (first.upper - first.estimate) / first.node_se
    };
    close(critical(&vec![symmetric(rng); 300]), student_critical(0.05, 199.0), 0.1);
    close(critical(&(0..30).map(|_| symmetric(rng)).collect::<Vec<_>>()), student_critical(0.05 / 30.0, 199.0), 0.08);
}

#[test]
fn skewed_means_and_quantiles_are_covered() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let outputs: Vec<Vec<f64>> = (0..400).map(|_| (0..100).map(|_| normal(rng).exp()).collect()).collect();
    let held = outputs.chunks(5).filter(|outputs| {
        intervals(&blind(100), outputs, 0.9, &[0.25, 0.99]).unwrap().iter().all(|interval| {
            assert_eq!(interval.quantiles[1].upper, None);
            let holds =
                |q: &Quantile| (q.lower.unwrap()..=q.upper.unwrap_or(f64::MAX)).contains(&normal_quantile(q.p).exp());

            (interval.lower..=interval.upper).contains(&0.5_f64.exp()) && interval.quantiles.iter().all(holds)
        })
    });
    let held = held.count();
    assert!(held >= 68, "{held} of 80");
}

#[test]
fn an_event_that_never_happened_gets_the_exact_binomial_bound() {
    let never = &intervals(&blind(100), &[vec![0.0; 100]], 0.95, &[]).unwrap()[0];
    assert_eq!((never.lower, never.estimate), (0.0, 0.0));
    close((1.0 - never.upper).powi(100), 0.025, 1e-12);
}

#[test]
fn an_interval_does_not_depend_on_the_order_of_the_outputs() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    // Above 1,000 nodes, an output has as many degrees of freedom as the critical values are tabled for.
    let (design, varying) = (blind(1050), (0..1050).map(|_| normal(rng)).collect::<Vec<_>>());
    let before = intervals(&design, &[vec![7.0; 1050], varying.clone()], 0.95, &[]).unwrap();
    let after = intervals(&design, &[varying, vec![7.0; 1050]], 0.95, &[]).unwrap();
    close(before[1].upper, after[0].upper, 1e-12);
    close(before[0].upper, after[1].upper, 1e-12);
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
