//! Bulk and tail effective sizes against ArviZ's, and against theory for weighted draws.

use gibbsquad_core::{Batches, RankSizes, SplitChains, split_chains};

/// AR(1) chains driven by Park and Miller's generator, each `shift` above the last, rounded down to any `step`.
fn series(chains: usize, length: usize, rho: f64, shift: f64, step: Option<f64>) -> Vec<f64> {
    let mut state = 1_u64;
    let mut values = Vec::new();
    for chain in 0..chains {
        let mut x = 0.0;
        for _ in 0..length {
            state = state * 48_271 % 2_147_483_647;
            x = rho * x + state as f64 / 2_147_483_647.0 - 0.5;
            let value = x + shift * chain as f64;
            values.push(step.map_or(value, |step| (value / step).floor()));
        }
    }
    values
}

#[test]
fn chains_get_the_sizes_that_arviz_gives() {
    // The sizes are from `arviz.ess` in ArviZ 0.23.4. The last case is long enough to be averaged in blocks.
    for (chains, length, rho, shift, step, [bulk, tail], tolerance) in [
        (4, 500, 0.0, 0.0, None, [2096.25, 1979.28], 1e-4),
        (4, 500, 0.9, 0.0, None, [116.768, 235.459], 1e-4),
        (4, 500, -0.5, 0.0, None, [6602.06, 1801.51], 1e-4),
        (3, 301, 0.5, 0.2, None, [14.1684, 249.808], 1e-4),
        (1, 1000, 0.7, 0.0, Some(0.25), [163.709, 370.955], 1e-4),
        (2, 40_000, 0.95, 0.0, None, [2121.48, 4489.36], 0.02),
    ] {
        let labels: Vec<i64> = (0..chains * length).map(|row| (row / length) as i64).collect();
        let split = SplitChains::new(&split_chains(Some(&labels), labels.len())).unwrap();
        let sizes = split.sizes(&series(chains, length, rho, shift, step)).unwrap();
        let errors = [sizes.bulk / bulk - 1.0, sizes.tail / tail - 1.0];
        assert!(errors.iter().all(|error| error.abs() < tolerance), "{sizes:?} against {bulk} and {tail}");
    }
}

#[test]
fn constant_columns_and_short_chains_have_none() {
    assert_eq!(SplitChains::new(&split_chains(None, 20)).unwrap().sizes(&[3.0; 20]), None);
    assert!(SplitChains::new(&split_chains(None, 7)).is_none());
}

#[test]
fn independent_draws_with_unrelated_weights_get_kishs_size() {
    let values = series(1, 20_000, 0.0, 0.0, None);
    let weights: Vec<f64> = (0..20_000).map(|row| [1.0, 1.0, 1.0, 7.0][row % 4] / 50_000.0).collect();
    let kish = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
    let sizes = RankSizes::of_batches(&Batches::independent(&weights, 20_000), &weights, &values).unwrap();
    assert!((sizes.bulk / kish - 1.0).abs() < 0.05 && (sizes.tail / kish - 1.0).abs() < 0.1, "{sizes:?}");
}
