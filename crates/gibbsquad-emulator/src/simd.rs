//! Elementwise arithmetic, eight numbers at a time.

use std::f64::consts::{LN_2, SQRT_2};

use fearless_simd::{Simd, dispatch, f64x8, prelude::*, u64x8};
use gibbsquad_kernel::{exp_lanes, simd_level as level};

const LANES: usize = 8;

/// Runs plain loops compiled for the best instruction set of this CPU.
macro_rules! vectorised {
    ($loops:expr) => {
        fearless_simd::dispatch!(gibbsquad_kernel::simd_level(), _ => $loops)
    };
}
pub(crate) use vectorised;

/// Replaces each x by a function of it that works on eight at once.
macro_rules! map_lanes {
    ($values:expr, |$simd:ident, $x:ident| $function:expr) => {
        let (whole, rest) = $values.as_chunks_mut::<LANES>();
        let mut padded = [1.0; LANES];
        padded[..rest.len()].copy_from_slice(rest);
        dispatch!(level(), $simd => {
            for chunk in whole.iter_mut().chain([&mut padded]) {
                let $x = f64x8::load_array_ref($simd, chunk);
                $function.store_array(chunk);
            }
        });
        rest.copy_from_slice(&padded[..rest.len()]);
    };
}

/// Replaces each x by (e^(λx) − 1)/λ, which is the Box–Cox transform of eˣ.
pub(crate) fn box_cox_of_logs(values: &mut [f64], power: f64) {
    let power = away_from_zero(power);
    map_lanes!(values, |simd, x| (exp(simd, x * power) - 1.0) * (1.0 / power));
}

/// Replaces each z by (1 + λz)^(1/λ), and by about 0 where the base is not positive.
pub(crate) fn undo_box_cox(values: &mut [f64], power: f64) {
    let power = away_from_zero(power);
    map_lanes!(values, |simd, z| exp(simd, log(simd, (z * power + 1.0).max(1e-300)) * (1.0 / power)));
}

/// Replaces each x by ln |x|.
pub(crate) fn logarithms(values: &mut [f64]) {
    map_lanes!(values, |simd, x| log(simd, x.abs().max(f64::MIN_POSITIVE).min(1e308)));
}

/// Replaces each x by the standard normal Φ(x), to within 0.0002 (Bowling et al., 2009).
pub(crate) fn normal_cdf(values: &mut [f64]) {
    map_lanes!(values, |simd, x| f64x8::splat(simd, 1.0) / (exp(simd, (x * x * -0.070_566 - 1.5976) * x) + 1.0));
}

/// So small a power is as good as the logarithm, and still safe to divide by.
pub(crate) fn away_from_zero(power: f64) -> f64 {
    if power.abs() < 1e-5 { 1e-5 } else { power }
}

#[inline(always)]
fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    exp_lanes(simd, x.min(700.0))
}

/// ln x for normal positive x = 2ᵏ·m, with m near 1 and ln m = 2·atanh((m − 1)/(m + 1)).
#[inline(always)]
fn log<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    const TWO_TO_52: f64 = 4_503_599_627_370_496.0;
    let exponent = (x * SQRT_2).to_bits() >> 52;
    let mantissa = f64x8::from_bits(x.to_bits() + u64x8::splat(simd, 1023 << 52) - (exponent << 52));
    let twos = f64x8::from_bits(exponent + u64x8::splat(simd, TWO_TO_52.to_bits())) - (TWO_TO_52 + 1023.0);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = f64x8::splat(simd, 0.0);
    for term in (0..10).rev() {
        series = series * (ratio * ratio) + 2.0 / f64::from(2 * term + 1);
    }
    twos * LN_2 + series * ratio
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_match_scalar_functions_at_awkward_lengths() {
        for (length, power) in [(1, 0.3), (7, 1.8), (8, 1.0), (61, 0.01), (61, -0.4)] {
            let logs: Vec<f64> = (0..length).map(|k| 0.21 * f64::from(k) - 6.0).collect();
            let (mut values, mut shares) = (logs.clone(), logs.clone());
            box_cox_of_logs(&mut values, power);
            assert!(values.iter().zip(&logs).all(|(z, x)| (z - (power * x).exp_m1() / power).abs() < 1e-11));
            undo_box_cox(&mut values, power);
            assert!(values.iter().zip(&logs).all(|(y, x)| (y / x.exp() - 1.0).abs() < 1e-10));
            normal_cdf(&mut shares);
            assert!(shares.iter().zip(&logs).all(|(p, x)| (p - 0.5 * libm::erfc(-x / SQRT_2)).abs() < 2e-4));
        }
    }
}
