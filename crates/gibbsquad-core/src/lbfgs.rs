//! Climbing a function by L-BFGS.

use std::collections::VecDeque;

use crate::linalg::{add_scaled, dot};
use crate::{Error, Monitor};

/// The past steps that shape the next.
const MEMORY: usize = 20;

/// A past step, the fall in the gradient along it, and the inverse of their product.
struct Pair {
    step: Vec<f64>,
    fall: Vec<f64>,
    inverse: f64,
}

/// Moves `point` uphill until nothing is gained or `evaluations` are spent, and returns the value there.
///
/// `function` returns its value and overwrites its gradient. The climb backs away from non-finite values, so it stays
/// in the function's domain. It advances `monitor` by `evaluations` at most.
///
/// # Errors
///
/// If `monitor` cancels.
pub fn maximise(
    mut function: impl FnMut(&[f64], &mut [f64]) -> f64,
    point: &mut [f64],
    evaluations: usize,
    monitor: &dyn Monitor,
) -> Result<f64, Error> {
    let mut gradient = vec![0.0; point.len()];
    let mut next_gradient = vec![0.0; point.len()];
    let mut value = function(point, &mut gradient);
    let mut history = VecDeque::new();
    let mut direction = Vec::new();
    let mut length = 1.0;
    for _ in 0..evaluations {
        if direction.is_empty() {
            direction = ascent(&history, &gradient);
        }
        let promised = length * dot(&direction, &gradient);
        if !(promised.is_finite() && promised > 1e-15 * value.abs().max(1e-3)) {
            break;
        }
        let next: Vec<f64> = point.iter().zip(&direction).map(|(x, step)| x + length * step).collect();
        let next_value = function(&next, &mut next_gradient);
        monitor.advance(1)?;
        let gain = next_value - value;
        if !(gain.is_finite() && gain >= 1e-4 * promised && next_gradient.iter().all(|slope| slope.is_finite())) {
            // The top of the parabola through what is known.
            length *= if gain.is_finite() { (0.5 * promised / (promised - gain)).clamp(0.1, 0.5) } else { 0.25 };
            continue;
        }
        let step: Vec<f64> = direction.drain(..).map(|step| length * step).collect();
        let fall: Vec<f64> = gradient.iter().zip(&next_gradient).map(|(old, new)| old - new).collect();
        let curvature = dot(&step, &fall);
        if curvature > 1e-10 * promised {
            history.truncate(MEMORY - 1);
            history.push_front(Pair { step, fall, inverse: 1.0 / curvature });
            length = 1.0;
        } else {
            // No sign of a top yet, as in a heavy tail.
            length *= 4.0;
        }
        point.copy_from_slice(&next);
        std::mem::swap(&mut gradient, &mut next_gradient);
        value = next_value;
    }
    Ok(value)
}

/// The two-loop recursion, with the newest pair first. Without history it is a unit step up the gradient.
fn ascent(history: &VecDeque<Pair>, gradient: &[f64]) -> Vec<f64> {
    let mut direction = gradient.to_vec();
    let mut shares = Vec::with_capacity(history.len());
    for pair in history {
        let share = pair.inverse * dot(&pair.step, &direction);
        add_scaled(&mut direction, -share, &pair.fall);
        shares.push(share);
    }
    let size =
        history.front().map_or(dot(gradient, gradient).sqrt(), |last| last.inverse * dot(&last.fall, &last.fall));
    for slot in &mut direction {
        *slot /= size;
    }
    for (pair, share) in history.iter().zip(shares).rev() {
        let factor = share - pair.inverse * dot(&pair.fall, &direction);
        add_scaled(&mut direction, factor, &pair.step);
    }
    direction
}
