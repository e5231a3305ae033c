//! The sizes and shares by which the classifier is fitted, each with its reason.

/// The draws in the check sample: 4,096, but within two million numbers, since the model file holds them.
pub fn check_size(dim: usize) -> usize {
    (2_000_000 / dim).clamp(512, 4096)
}

/// The background's size, or `None` for the sampler's own, which suits nodes that are far more accurate than the check
/// sample. It shrinks as one evaluation of the likelihood gets costly, to keep within 5·10⁹ products.
pub fn background_size(rows: usize, dim: usize, nodes: usize, serves_nodes: bool) -> Option<usize> {
    /// What a row costs beside its products.
    const OVERHEAD: usize = 30;
    /// Fewer nodes err by more than a background of 16,384 points does.
    const FEW_NODES: usize = 50;
    let affordable = if serves_nodes { (5_000_000_000 / (rows * (dim + OVERHEAD)) as u64) as usize } else { 0 };
    let affordable = affordable.min((1 << 23) / dim);
    // With fewer than two nodes for each dimension, the nodes cannot match a covariance, and err by far more still.
    let most = if nodes < 2 * dim { 8192 } else { 16_384 };
    (affordable < 1 << 18 || nodes < FEW_NODES.max(2 * dim)).then(|| affordable.clamp(check_size(dim).max(2048), most))
}

/// The made-up inputs on which predictions are balanced, for each block of coefficients.
///
/// To second order a prediction is a quadratic in p features, so covering them takes a multiple of p². The multiple
/// is calibrated on the classifier's data sets in `docs/results.md`.
pub fn inputs_needed(features: usize) -> usize {
    32 * features * features
}

/// The most made-up inputs. It bounds the time.
pub const MOST_INPUTS: usize = 4096;

/// The share of the balance that goes to predictions on made-up inputs. Moments and totals get the rest.
///
/// Nodes that are fitted to too few inputs do worse on others, so it falls as those cover less of what is needed, and
/// reaches 0 where they cover a sixth.
pub fn prediction_share(features: usize) -> f64 {
    let covered = MOST_INPUTS as f64 / inputs_needed(features) as f64;
    ((covered - 1.0 / 6.0) * 2.0).clamp(0.0, 1.0)
}

/// β/n² for the paper's recipe: 1 up to the paper's three dimensions, and then (d/3)⁶ up to 100·d.
///
/// A node's thermal energy grows as d, and the room into which it can evaporate exponentially so. Checked on
/// simulated data in 4 to 10 dimensions, where a factor of 1 fails from 6 on.
pub fn paper_beta_factor(dim: usize) -> f64 {
    (dim as f64 / 3.0).powi(6).clamp(1.0, 100.0 * dim as f64)
}

/// The fewest degrees of freedom in the error of a mean over a check sample that is worth so many `effective` draws.
///
/// They are about the sample's length over that of its autocorrelation window. Its chains have passed their checks, so
/// no real window is longer than 100 effective draws. A probability that is near zero in all but a few draws only
/// seems to have one, as its flat stretches look like autocorrelation.
pub fn least_freedom(effective: f64) -> f64 {
    effective / 100.0
}
