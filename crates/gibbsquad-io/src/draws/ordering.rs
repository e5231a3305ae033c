//! What the order of unlabelled rows shows: nested sampling, importance draws, walkers, or a burn-in. All heuristic.

use gibbsquad_core::{Column, Dependence, Rows};

use super::kept::Draws;

/// Fewer rows, or fewer different values, may be in order by chance.
const FEWEST: usize = 20;

/// How the rows depend on each other, when no column gives their chains.
///
/// `likelihood` is the sampler's own, in any sign. `is_alone` says that there is no other file to compare with.
pub(super) fn dependence(draws: &Draws, are_logs: bool, likelihood: Option<&[f64]>, is_alone: bool) -> Dependence {
    if likelihood.is_some_and(is_monotone) || draws.weights.as_deref().is_some_and(rises_then_falls) {
        return Dependence::Independent;
    }
    let order = draws.chain_rows().concat();
    let rows = Rows { values: &draws.values, dim: draws.dim(), order: &order };
    // Whole weights count how long a chain stayed.
    let is_importance = |weights: &[f64]| are_logs || !weights.iter().all(|&weight| Column::is_whole_number(weight));
    match rows.walkers() {
        Some(walkers) => Dependence::Walkers(walkers),
        None if is_alone && draws.weights.as_deref().is_some_and(is_importance) && !rows.has_memory() => {
            Dependence::Independent
        }
        None => Dependence::Chains,
    }
}

/// Whether a chain starts at a lower likelihood than any in its second half.
pub(super) fn shows_burn_in(minus_log_likelihood: &[f64]) -> bool {
    let settled = &minus_log_likelihood[minus_log_likelihood.len() / 2..];
    settled.len() >= FEWEST && settled.iter().all(|&later| later < minus_log_likelihood[0])
}

fn is_monotone(values: &[f64]) -> bool {
    let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
    changes >= FEWEST && (values.is_sorted() || values.iter().rev().is_sorted())
}

/// Whether the weights, stretch by stretch, have one peak, as those of nested sampling and sorted ones do.
fn rises_then_falls(weights: &[f64]) -> bool {
    let median = |stretch: &[f64]| *stretch.to_vec().select_nth_unstable_by(stretch.len() / 2, f64::total_cmp).1;
    let mut levels: Vec<f64> = weights.chunks(weights.len().div_ceil(FEWEST)).map(median).collect();
    levels.dedup();
    let rising = levels.windows(2).take_while(|pair| pair[0] < pair[1]).count();
    // Of all orders of 12 levels, 4 in a million have one peak.
    levels.len() >= 12 && levels[rising..].iter().rev().is_sorted()
}
