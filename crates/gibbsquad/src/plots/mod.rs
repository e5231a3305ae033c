//! Figures of nodes, estimates and predictions. [`Figure::render`](crate::figure::Figure::render) makes the file.

mod estimates;
mod nodes;
mod predictions;

pub use estimates::estimates;
pub use nodes::nodes;
pub use predictions::predictions;

/// The least and the greatest value.
fn extent(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

/// `count` values from `low` to `high`.
fn grid((low, high): (f64, f64), count: usize) -> Vec<f64> {
    (0..count).map(|k| k as f64 / (count - 1) as f64).map(|share| low * (1.0 - share) + high * share).collect()
}
