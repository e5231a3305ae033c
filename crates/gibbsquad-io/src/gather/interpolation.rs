//! A curve between its own times: cubic pieces that never leave the range of their two ends.

use super::rounding::place_of;
use crate::array::{Array, Cells, size};

/// An array's cells at the `wanted` times along an `axis`, whose places in this `order` have these rising `times`.
pub(super) fn resample(array: &Array, axis: usize, order: &[usize], times: &[f64], wanted: &[f64]) -> Cells {
    let values = array.cells.numbers().unwrap_or_default();
    let is_logical = matches!(array.cells, Cells::Logical(_));
    let stride = size(&array.axes[axis + 1..]).max(1);
    let places: Vec<Option<usize>> = wanted.iter().map(|&time| place_of(time, times)).collect();
    let mut resampled = Vec::new();
    for block in values.chunks(stride * array.axes[axis].length) {
        for (&time, place) in wanted.iter().zip(&places) {
            let before = times.partition_point(|&other| other <= time).clamp(1, times.len() - 1) - 1;
            for element in 0..stride {
                let value = |at: usize| block[order[at] * stride + element];
                resampled.push(match *place {
                    Some(at) => value(at),
                    None if is_logical => value(before),
                    None => between(times, value, before, time),
                });
            }
        }
    }
    if is_logical { Cells::Logical(resampled) } else { Cells::Numbers(resampled) }
}

/// The cubic Hermite piece that starts at place `k`.
///
/// Each end's slope is that of the parabola through its neighbours, kept between 0 and 3 times the piece's own, which
/// makes the piece monotone (Fritsch and Carlson, 1980).
fn between(times: &[f64], value: impl Fn(usize) -> f64, k: usize, time: f64) -> f64 {
    let step = |k: usize| times[k + 1] - times[k];
    let secant = |k: usize| (value(k + 1) - value(k)) / step(k);
    let own = secant(k);
    let slope_beside = |other: Option<usize>| {
        let slope = other.map(|other| (step(other) * own + step(k) * secant(other)) / (step(other) + step(k)));
        slope.filter(|slope| slope.is_finite())
    };
    let left = slope_beside(k.checked_sub(1));
    let right = slope_beside(Some(k + 1).filter(|next| next + 1 < times.len()));
    // A parabola's slopes at the two ends average to its secant.
    let limited = |slope: Option<f64>, opposite: Option<f64>| {
        let slope = slope.or(opposite.map(|opposite| 2.0 * own - opposite)).unwrap_or(own);
        slope.max((3.0 * own).min(0.0)).min((3.0 * own).max(0.0))
    };
    let share = (time - times[k]) / step(k);
    let bend = (1.0 - share) * (limited(left, right) - own) - share * (limited(right, left) - own);
    value(k) + step(k) * share * (own + (1.0 - share) * bend)
}
