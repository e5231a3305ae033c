//! Which times count as the same, as programs round what they print.

/// Two times are the same within this share of the step beside them.
const SHARE_OF_STEP: f64 = 1e-3;

/// Whether two lists of times differ only by rounding.
pub(super) fn are_same(one: &[f64], other: &[f64]) -> bool {
    one.len() == other.len() && (0..one.len()).all(|at| (one[at] - other[at]).abs() <= tolerance(one, at))
}

/// Of the time at a place in an ordered list.
fn tolerance(times: &[f64], at: usize) -> f64 {
    let beside = times[at.saturating_sub(1)..(at + 2).min(times.len())].windows(2);
    let step = beside.map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0).reduce(f64::min);
    SHARE_OF_STEP * step.unwrap_or(0.0)
}

/// The place of a time in a rising list, up to rounding.
pub(super) fn place_of(time: f64, times: &[f64]) -> Option<usize> {
    let after = times.partition_point(|&other| other <= time);
    (after.saturating_sub(1)..(after + 1).min(times.len())).find(|&at| (times[at] - time).abs() <= tolerance(times, at))
}
