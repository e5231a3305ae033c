//! Figures of nodes, estimates and predictions. [`Figure::render`](crate::figure::Figure::render) makes the file.

mod arrangement;
mod chances;
mod checks;
mod decisions;
mod drivers;
mod estimates;
mod fans;
mod nodes;
mod places;
mod predictions;
mod scalars;
mod scatters;
mod shared_axes;

pub use checks::checks;
pub use estimates::estimates;
pub use nodes::nodes;
pub use predictions::predictions;

/// `count` values from `low` to `high`.
fn grid((low, high): (f64, f64), count: usize) -> Vec<f64> {
    (0..count).map(|k| k as f64 / (count - 1) as f64).map(|share| low * (1.0 - share) + high * share).collect()
}

/// At most so many of the items, evenly spaced from the first to the last.
fn evenly<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|k| items[k * (items.len() - 1) / (count - 1).max(1)].clone()).collect()
}

fn percent(share: f64) -> String {
    format!("{}%", (100.0 * share) as f32)
}

/// What a legend calls the intervals.
fn error_label(level: f64) -> String {
    format!("integration error ({})", percent(level))
}
