//! Each sampler's stationary law against known moments, numerical integration or enumeration.

use std::collections::HashMap;

use gibbsquad_kernel::{DrawKernel, Embedding, Energy, GaussianPotential, Kernel};
use gibbsquad_model::targets::{Gamma, Gaussian};
use gibbsquad_model::{FnDensity, LogDensity};
use gibbsquad_sampler::*;

fn chain(sampler: &mut dyn Transition, acceptance: f64, steps: usize) -> Run {
    run(sampler, &Schedule { tune: 2000, acceptance, steps, keep_every: 1 }, &mut stream(1, 0), &Silent).unwrap()
}

/// Metropolis and both kinds of MALA, at steps large enough that a wrong ratio shows.
fn all_samplers(target: &dyn LogDensity, start: &[f64], steps: usize) -> [Run; 3] {
    let mala = |drift| chain(&mut Mala::new(target, start.to_vec(), 1e-6, drift).unwrap(), 0.5, steps);
    [
        chain(&mut Metropolis::new(target, start.to_vec(), 1e3).unwrap(), 0.5, steps),
        mala(Drift::Plain),
        mala(Drift::Tamed),
    ]
}

fn close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

#[test]
fn chains_match_known_moments_and_tune_from_far_off() {
    for run in all_samplers(&Gaussian::standard(2), &[3.0, 0.0], 300_000) {
        close(run.acceptance_rate, 0.5, 0.05);
        close(run.states.average(|x| x[0]), 0.0, 0.02);
        close(run.states.average(|x| x[1] * x[1]), 1.0, 0.025);
        close(run.states.average(|x| x[0].powi(4)), 3.0, 0.15);
        close(run.energies.iter().sum::<f64>() / run.energies.len() as f64, 1.0, 0.04);
    }
    for run in all_samplers(&Gamma { shape: 3.0 }, &[1.0], 300_000) {
        close(run.states.average(|x| x[0]), 3.0, 0.04);
        close(run.states.average(|x| (x[0] - 3.0).powi(2)), 3.0, 0.15);
    }
}

/// Checks the chains that `sample` makes on two nodes, with the kernel exp(−r²/2) and the standard normal's potential.
fn assert_two_node_law(beta: f64, radius: f64, sample: impl Fn(&dyn LogDensity) -> Vec<Run>) {
    let outer = |x: f64| -(-x * x / 4.0).exp() / 2.0_f64.sqrt() + (x * x - radius * radius).max(0.0);
    let weight = |x: f64, y: f64| (-beta * ((-0.5 * (x - y).powi(2)).exp() / 4.0 + (outer(x) + outer(y)) / 2.0)).exp();
    let grid = || (0..400).map(|k| (f64::from(k) - 199.5) / 60.0);
    let integral =
        |f: fn(f64, f64) -> f64| grid().flat_map(|x| grid().map(move |y| f(x, y) * weight(x, y))).sum::<f64>();

    let normal = GaussianPotential::new(1.0).unwrap();
    let kernel = normal.kernel();
    let energy = Energy::new(&kernel, &normal).confined_to(radius);
    for run in sample(&GibbsMeasure { energy, beta, nodes: 2, node_dim: 1 }) {
        for f in [|x: f64, y: f64| (x - y).abs(), |x: f64, y: f64| x * x + y * y] {
            close(run.states.average(|x| f(x[0], x[1])), integral(f) / integral(|_, _| 1.0), 0.02);
        }
    }
}

#[test]
fn a_two_node_gibbs_measure_matches_numerical_integration() {
    assert_two_node_law(3.0, 0.5, |measure| all_samplers(measure, &[0.1, 0.2], 200_000).into());
}

/// Just past a steep wall, plain MALA's drift overshoots, so that it can neither enter nor leave at a step that suits
/// the inside. Its law is right, but it gets there in rare visits of thousands of steps. So here it takes small steps.
#[test]
fn it_does_so_at_a_steep_wall_too() {
    assert_two_node_law(8.0, 1.5, |measure| {
        let mala = |drift| Mala::new(measure, vec![0.1, 0.2], 1e-6, drift).unwrap();
        vec![
            chain(&mut Metropolis::new(measure, vec![0.1, 0.2], 1e3).unwrap(), 0.5, 400_000),
            chain(&mut mala(Drift::Tamed), 0.5, 400_000),
            chain(&mut mala(Drift::Plain), 0.9, 400_000),
        ]
    });
}

#[test]
fn non_finite_proposals_are_rejected() {
    let hostile = FnDensity::new(1, |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 0.0;
        if x[0] < 0.0 {
            f64::NAN
        } else if x[0] > 1.0 {
            f64::INFINITY
        } else {
            0.0
        }
    });
    for run in all_samplers(&hostile, &[0.5], 50_000) {
        assert!(run.states.rows().all(|x| (0.0..=1.0).contains(&x[0])));
        close(run.states.average(|x| x[0] * x[0]), 1.0 / 3.0, 0.015);
    }
    assert!(Metropolis::new(&hostile, vec![-1.0], 1.0).is_err());
}

#[test]
fn a_chain_that_never_moves_is_an_error() {
    let target = Gaussian::standard(3);
    for step in [1e9, 1e-300] {
        let schedule = Schedule { tune: 0, acceptance: 0.5, steps: 200, keep_every: 1 };
        let stuck = run(
            &mut Mala::new(&target, vec![1.0; 3], step, Drift::Plain).unwrap(),
            &schedule,
            &mut stream(1, 0),
            &Silent,
        );
        assert!(stuck.unwrap_err().to_string().contains("never moved"));
    }
}

#[test]
fn the_heat_bath_matches_enumeration() {
    let values = [0.0, 0.3, 1.0, -0.5, -1.2, 0.9, 0.4, 2.0, 2.2, -1.0, -0.3, -0.4, 0.7, 0.7, 1.5, 1.1];
    let weights = [0.1, 0.2, 0.1, 0.05, 0.15, 0.2, 0.1, 0.1];
    let embedding = Embedding::new(2, values.to_vec()).unwrap();
    let kernel = DrawKernel { axes: 1, distance: 1.0, offset: 0.3, moments: 0.1, marginals: 0.3 };
    let points = embedding.to_points();
    let between = |i, j| kernel.value(points.row(i), points.row(j));
    let pool = [0, 1, 2, 3, 4, 5, 6];
    let fixed = 7;
    let temperature = 0.6;
    let means = pool.map(|i| (0..8).map(|j| weights[j] * between(i, j)).sum::<f64>());

    let mut bath = HeatBath::new(&kernel, embedding.select(&pool), &means, &embedding.select(&[fixed]));
    for _ in 0..3 {
        bath.add_best();
    }
    let rng = &mut stream(1, 0);
    let sweeps = 100_000;
    let mut seen = HashMap::new();
    for sweep in 0..sweeps {
        bath.sweep(temperature as f32, rng);
        if sweep % 16 == 0 {
            bath.refresh();
        }
        *seen.entry(bath.nodes().iter().map(|node| 1_u32 << node).sum::<u32>()).or_insert(0.0) +=
            1.0 / f64::from(sweeps);
    }

    let weight = |subset: u32| {
        let nodes: Vec<usize> = pool.into_iter().filter(|node| subset >> node & 1 == 1).collect();
        let all = || nodes.iter().copied().chain([fixed]);
        let pairs: f64 = all().flat_map(|i| all().map(move |j| between(i, j))).sum();
        (-(0.5 * pairs - 4.0 * nodes.iter().map(|&i| means[i]).sum::<f64>()) / temperature).exp()
    };
    let subsets: Vec<u32> = (0..128_u32).filter(|subset| subset.count_ones() == 3).collect();
    let total: f64 = subsets.iter().map(|&subset| weight(subset)).sum();
    let distance: f64 =
        subsets.iter().map(|subset| (seen.get(subset).unwrap_or(&0.0) - weight(*subset) / total).abs()).sum();
    assert!(distance < 0.025, "total variation {}", distance / 2.0);
    assert!(seen.keys().all(|subset| subset.count_ones() == 3));
}

#[test]
fn lbfgs_climbs_rosenbrocks_valley() {
    let valley = FnDensity::new(2, |x: &[f64], gradient: &mut [f64]| {
        let bend = x[1] - x[0] * x[0];
        gradient.copy_from_slice(&[400.0 * x[0] * bend + 2.0 * (1.0 - x[0]), -200.0 * bend]);
        -100.0 * bend * bend - (1.0 - x[0]).powi(2)
    });
    let mut point = [-1.2, 1.0];
    maximise(&valley, &mut point, 150, &Silent).unwrap();
    for &x in &point {
        close(x, 1.0, 1e-5);
    }
}

#[test]
fn resampling_gives_each_weight_its_share() {
    let picks = resample(&[0.0, 3.0, 0.0, 1.0, 0.0], 8, &mut stream(1, 0));
    assert_eq!(picks, [1, 1, 1, 1, 1, 1, 3, 3]);
}
