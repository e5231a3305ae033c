//! The exponential, eight numbers at a time.

use std::f64::consts::LOG2_E;

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};
use gibbsquad_core::tiles::LANES;

/// Replaces each x, which must not be positive, by eˣ.
pub fn exponentiate(values: &mut [f64]) {
    let (whole, rest) = values.as_chunks_mut::<LANES>();
    dispatch!(super::level(), simd => {
        for chunk in whole {
            exp_lanes(simd, f64x8::load_array_ref(simd, chunk)).store_array(chunk);
        }
    });
    rest.iter_mut().for_each(|value| *value = libm::exp(*value));
}

/// eˣ for x ≤ 700, as 2ᵏ·eʳ with |r| ≤ ½ ln 2, where 13 Taylor terms leave less than a rounding error.
#[inline(always)]
pub fn exp_lanes<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    // Adding 1.5·2⁵² rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    // ln 2 in two parts. The first has few bits, so its product with k is exact.
    const LN_2_HIGH: f64 = 0.693_145_751_953_125;
    const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
    const INVERSE_FACTORIALS: [f64; 14] = {
        let (mut terms, mut k) = ([1.0; 14], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let shifted = x * LOG2_E + ROUNDER;
    let whole = shifted - ROUNDER;
    let rest = x - whole * LN_2_HIGH - whole * LN_2_LOW;
    let mut series = f64x8::splat(simd, INVERSE_FACTORIALS[13]);
    for &term in INVERSE_FACTORIALS[..13].iter().rev() {
        series = series * rest + term;
    }
    let scaled = f64x8::from_bits(series.to_bits() + (shifted.to_bits() << 52));
    x.simd_lt(-700.0).select(f64x8::splat(simd, 0.0), scaled)
}
