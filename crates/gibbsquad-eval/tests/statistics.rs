//! Bands against published values, and intervals against processes with known answers.

use gibbsquad_core::{BatchLayout, Points, Sample, Silent, WeightedPoints, normal_quantile};
use gibbsquad_eval::*;
use gibbsquad_kernel::{DrawKernel, Embedding};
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

#[test]
fn random_nodes_gain_nothing_and_stratified_ones_much() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let draws: Vec<f64> = (0..4000 * 300).map(|_| normal(rng)).collect();
    let mut gain = |dim: usize, draws: &[f64], nodes: &[f64]| {
        let [draws, nodes] = [draws, nodes].map(|values| Points::new(dim, values.to_vec()).unwrap());
        gain_over_random(&Sample::new(WeightedPoints::uniform(draws)).unwrap(), &nodes, rng).unwrap()
    };
    let random = gain(300, &draws, &draws[..50 * 300]);
    close(random.on_smooth, 1.0, 0.4);
    close(random.on_jumps, 1.0, 0.4);
    let grid = |count: usize| (0..count).map(|i| (i as f64 + 0.5) / count as f64).collect::<Vec<_>>();
    let stratified = gain(1, &grid(1000), &grid(20));
    // A step's share errs by 1/(20·√12), against √(p·(1 − p)/20).
    assert!(stratified.on_smooth > 1000.0 && (25.0..70.0).contains(&stratified.on_jumps), "{stratified:?}");
}

/// An average that knows nothing about its nodes, so that its intervals should be Student's.
fn blind(outcomes: &[Outcome], level: f64, quantiles: &[f64]) -> Vec<Interval> {
    let count = outcomes[0].values.len();
    let kernel = DrawKernel { axes: 1, distance: 0.0, offset: 1.0, moments: 0.0, marginals: 0.0 };
    let nothing = KernelSums { kernel, batch_sums: vec![vec![0.0; count]; 2] };
    let summary = Summary {
        nodes: Embedding::new(2, (0..2 * count).map(|k| k as f32).collect()).unwrap(),
        smooth: nothing.clone(),
        marginal: nothing,
        batches: BatchLayout { weights: vec![0.5; 2], per_chain: vec![2] },
        subset_of: None,
        effective_draws: 1e12,
    };
    let points = summary.nodes.to_points();
    let runs = gibbsquad_eval::RunSet { points, columns: Vec::new(), steered: Vec::new(), outcomes: outcomes.to_vec() };
    let average = NodeAverage::new(&summary, &runs, &AverageTuning::default(), &Silent).unwrap();
    intervals(&average, &Question::of_each(outcomes.len(), quantiles), level, &Silent).unwrap()
}

fn outcomes(outputs: &[Vec<f64>]) -> Vec<Outcome> {
    outputs.iter().map(|values| Outcome::of(values)).collect()
}

#[test]
fn copies_of_an_output_cost_no_width_and_independent_ones_cost_bonferroni() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let symmetric = |rng: &mut ChaCha8Rng| (0..100).map(|_| normal(rng)).flat_map(|x| [x, -x]).collect::<Vec<_>>();
    let critical = |outputs: &[Vec<f64>]| {
        let first = &blind(&outcomes(outputs), 0.95, &[])[0];
        (first.upper - first.estimate) / first.node_se
    };
    close(critical(&vec![symmetric(rng); 300]), student_critical(0.05, 199.0), 0.1);
    close(critical(&(0..30).map(|_| symmetric(rng)).collect::<Vec<_>>()), student_critical(0.05 / 30.0, 199.0), 0.08);
}

#[test]
fn skewed_means_and_quantiles_are_covered() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let outputs: Vec<Vec<f64>> = (0..5000).map(|_| (0..100).map(|_| normal(rng).exp()).collect()).collect();
    let held = outputs.chunks(5).filter(|outputs| {
        blind(&outcomes(outputs), 0.9, &[0.25, 0.99]).iter().all(|interval| {
            assert_eq!(interval.quantiles[1].upper, None);
            let holds =
                |q: &Quantile| (q.lower.unwrap()..=q.upper.unwrap_or(f64::MAX)).contains(&normal_quantile(q.p).exp());

            (interval.lower..=interval.upper).contains(&0.5_f64.exp()) && interval.quantiles.iter().all(holds)
        })
    });
    // A true 90% passes 49 times in 50, and a true 86% once in 30.
    let held = held.count();
    assert!(held >= 880, "{held} of 1000");
}

#[test]
fn an_event_that_never_happened_gets_the_exact_binomial_bound() {
    let never = &blind(&[Outcome { is_logical: true, ..Outcome::of(&[0.0; 100]) }], 0.95, &[])[0];
    assert_eq!((never.lower, never.estimate), (0.0, 0.0));
    close((1.0 - never.upper).powi(100), 0.025, 1e-12);
}

#[test]
fn an_interval_does_not_depend_on_the_order_of_the_outputs() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    // Above 1,000 nodes, an output has as many degrees of freedom as the critical values are tabled for.
    let varying: Vec<f64> = (0..1050).map(|_| normal(rng)).collect();
    let never = Outcome { is_logical: true, ..Outcome::of(&[0.0; 1050]) };
    let before = blind(&[never.clone(), Outcome::of(&varying)], 0.95, &[]);
    let after = blind(&[Outcome::of(&varying), never], 0.95, &[]);
    close(before[1].upper, after[0].upper, 1e-12);
    close(before[0].upper, after[1].upper, 1e-12);
}

#[test]
fn a_misfit_has_heavy_tails_up_to_a_limit() {
    let plain = Budget { node_variance: 4.0, freedom: 1000.0, ..Budget::default() };
    let reach = |level: f64| Band::new(level, 1).unwrap().reach(&Budget { misfit_variance: 4.0, ..plain }).0;
    close(reach(0.95) / reach(0.5), student_critical(0.05, 2.0) / student_critical(0.5, 2.0), 0.01);
    close(reach(0.999_99), 2.0_f64.sqrt() * Band::new(0.999_99, 1).unwrap().reach(&plain).0, 1e-9);
}
