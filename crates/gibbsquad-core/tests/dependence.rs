//! Telling chains, ensembles and independent rows apart, on processes made to be each.

use gibbsquad_core::Rows;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const DIM: usize = 2;

/// AR(1) walkers that take turns.
fn ensemble(seed: u64, walkers: usize, steps: usize, rho: f64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut values: Vec<f64> = (0..walkers * DIM).map(|_| rng.random_range(-1.0..1.0)).collect();
    for at in 0..walkers * DIM * (steps - 1) {
        values.push(rho * values[at] + (1.0 - rho * rho).sqrt() * rng.random_range(-1.0..1.0));
    }
    values
}

fn judge<T>(values: &[f64], test: impl Fn(&Rows) -> T) -> T {
    test(&Rows { values, dim: DIM, order: &(0..values.len() / DIM).collect::<Vec<_>>() })
}

#[test]
fn walkers_are_counted() {
    for (walkers, steps, rho) in [(2, 2000, 0.8), (4, 500, 0.5), (10, 3000, 0.97), (32, 100, 0.9), (1000, 30, 0.99)] {
        for seed in 0..5 {
            assert_eq!(judge(&ensemble(seed, walkers, steps, rho), |rows| rows.walkers()), Some(walkers), "{seed}");
        }
    }
}

#[test]
fn single_chains_and_designs_have_no_walkers() {
    for (steps, rho) in [(3, 0.0), (50, 0.0), (9000, 0.0), (4000, -0.7), (4000, 0.9), (1000, 0.999)] {
        for seed in 0..10 {
            assert_eq!(judge(&ensemble(seed, 1, steps, rho), |rows| rows.walkers()), None, "{steps} at {rho}");
        }
    }
    let lattice: Vec<f64> = (0..4000).flat_map(|k| [k * 387 % 1009, k * 613 % 1009]).map(f64::from).collect();
    let van_der_corput: Vec<f64> = (0..4096_u32).flat_map(|k| [k.reverse_bits(); 2]).map(f64::from).collect();
    for design in [lattice, van_der_corput, vec![1.0; 100]] {
        assert_eq!(judge(&design, |rows| rows.walkers()), None);
    }
}

#[test]
fn chains_have_memory_and_shrinking_shells_have_none() {
    for seed in 0..10 {
        assert!(judge(&ensemble(seed, 1, 2000, 0.4), |rows| rows.has_memory()));
        let mut shells = ensemble(seed, 1, 3000, 0.0);
        assert!(!judge(&shells, |rows| rows.has_memory()));
        for (at, value) in shells.iter_mut().enumerate() {
            *value = (*value + 0.5) * (-(at as f64) / 1000.0).exp();
        }
        assert!(!judge(&shells, |rows| rows.has_memory()));
    }
}
