//! The emulator's transforms, eight numbers at a time.

use fearless_simd::{Simd, f64x8, prelude::*};
use gibbsquad_core::map_lanes;
pub(crate) use gibbsquad_core::simd::logarithms;
use gibbsquad_core::simd::{exp_lanes, log_lanes};
pub(crate) use gibbsquad_core::vectorised;

/// Replaces each x by (e^(λx) − 1)/λ, which is the Box–Cox transform of eˣ.
pub(crate) fn box_cox_of_logs(values: &mut [f64], power: f64) {
    let power = away_from_zero(power);
    map_lanes!(values, |simd, x| (exp(simd, x * power) - 1.0) * (1.0 / power));
}

/// Replaces each z by (1 + λz)^(1/λ), and by about 0 where the base is not positive.
pub(crate) fn undo_box_cox(values: &mut [f64], power: f64) {
    let power = away_from_zero(power);
    map_lanes!(values, |simd, z| exp(simd, log_lanes(simd, (z * power + 1.0).max(1e-300)) * (1.0 / power)));
}

/// So small a power is as good as the logarithm, and still safe to divide by.
pub(crate) fn away_from_zero(power: f64) -> f64 {
    if power.abs() < 1e-5 { 1e-5 } else { power }
}

#[inline(always)]
fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    exp_lanes(simd, x.min(700.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_match_scalar_functions_at_awkward_lengths() {
        for (length, power) in [(1, 0.3), (7, 1.8), (8, 1.0), (61, 0.01), (61, -0.4)] {
            let logs: Vec<f64> = (0..length).map(|k| 0.21 * f64::from(k) - 6.0).collect();
            let mut values = logs.clone();
            box_cox_of_logs(&mut values, power);
            assert!(values.iter().zip(&logs).all(|(z, x)| (z - (power * x).exp_m1() / power).abs() < 1e-11));
            undo_box_cox(&mut values, power);
            assert!(values.iter().zip(&logs).all(|(y, x)| (y / x.exp() - 1.0).abs() < 1e-10));
        }
    }
}
