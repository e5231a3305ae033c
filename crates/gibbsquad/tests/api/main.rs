//! The short API against known answers.

mod classifier;
mod estimate;
#[cfg(feature = "plot")]
mod figure;
mod pipeline;
mod sample;
mod saved;
mod thin;
mod totals;

use gibbsquad::Draws;
use gibbsquad::kernel::Points;
use gibbsquad::sampler::{fill_normal, stream};

fn normal(seed: u64, count: usize, dim: usize) -> Points {
    let mut values = vec![0.0; count * dim];
    fill_normal(&mut stream(seed, 99), &mut values);
    Points::new(dim, values).unwrap()
}

fn draws(rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Draws {
    let rows: Vec<Vec<f64>> = rows.into_iter().map(|row| row.as_ref().to_vec()).collect();
    Draws { names: (0..rows[0].len()).map(|k| format!("c{k}")).collect(), values: rows.concat(), ..Draws::default() }
}

#[track_caller]
fn close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

#[track_caller]
fn fails<T>(result: gibbsquad::Result<T>, cause: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}
