//! A condensed sample against the whole.

use gibbsquad_core::halving::Condensed;
use gibbsquad_core::{Points, Sample, WeightedPoints};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

#[test]
fn it_keeps_the_means_the_heavy_rows_and_the_monte_carlo_error() {
    let count = 3 * Condensed::MOST_DRAWS;
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut state = 0.0;
    let mut step = |_| {
        state = 0.9 * state + rng.random_range(-1.0..1.0);
        state
    };
    let values: Vec<f64> = (0..count).map(&mut step).collect();
    let mut weights = vec![1.0; count];
    weights[1234] = 500.0;
    let whole = Sample::new(WeightedPoints::new(Points::new(1, values).unwrap(), weights).unwrap()).unwrap();
    let Condensed { sample: part, rows } = Condensed::of(&whole).unwrap().unwrap();

    assert!((Condensed::MOST_DRAWS / 2..=Condensed::MOST_DRAWS).contains(&rows.len()));
    assert_eq!(*part.points(), whole.points().select(rows.iter().copied()));
    let heavy = rows.iter().position(|&row| row == 1234).unwrap();
    assert!((part.weights()[heavy] / whole.weights()[1234] - 1.0).abs() < 1e-6);
    for power in [1, 2] {
        let mean = |of: &Sample| of.batches(256).mean(of.weights(), |row| of.points().row(row)[0].powi(power));
        let (ours, our_error) = mean(&part);
        let (exact, error) = mean(&whole);
        assert!((ours - exact).abs() < 0.1 * error.variance.sqrt(), "{ours} against {exact}");
        assert!((our_error.variance / error.variance - 1.0).abs() < 0.1);
    }
    assert!(Condensed::of(&part).unwrap().is_none());
}

/// A thread that waits for its own parallel work takes up other jobs meanwhile, so it must hold no lock that they need.
#[test]
fn parallel_jobs_can_share_a_sample() {
    const ROWS: usize = 500_000;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(32).build().unwrap();
    let points = Points::new(1, (0..ROWS).map(|row| row as f64).collect()).unwrap();
    let unused = Sample::new(WeightedPoints::uniform(points)).unwrap();
    for _ in 0..20 {
        let sample = unused.clone();
        let kept = |_| sample.kept_rows().batches.iter().map(Vec::len).sum::<usize>();
        let total: usize = pool.install(|| (0..32).into_par_iter().map(kept).sum());
        assert_eq!(total, 32 * ROWS);
    }
}
