//! Elementwise arithmetic, eight numbers at a time. Nothing here fuses a multiply and an add, so all CPUs agree.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};
use std::sync::LazyLock;

use fearless_simd::{Level, Simd, prelude::*, u64x8};
pub use fearless_simd::{dispatch, f64x8, prelude};

/// The best level of this CPU, unless `GIBBSQUAD_SIMD` caps it.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("GIBBSQUAD_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Ok("avx2") => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

/// Runs plain loops compiled for the best instruction set of this CPU. What they call must be inlined.
#[macro_export]
macro_rules! vectorised {
    ($loops:expr) => {
        $crate::simd::dispatch!($crate::simd::level(), _ => $loops)
    };
}

/// Replaces each x of a slice by a function of it that works on eight at once.
#[macro_export]
macro_rules! map_lanes {
    ($values:expr, |$simd:ident, $x:ident| $function:expr) => {
        let (whole, rest) = $values.as_chunks_mut::<{ $crate::tiles::LANES }>();
        let mut padded = [1.0; $crate::tiles::LANES];
        padded[..rest.len()].copy_from_slice(rest);
        $crate::simd::dispatch!($crate::simd::level(), $simd => {
            for chunk in whole.iter_mut().chain((!rest.is_empty()).then_some(&mut padded)) {
                let $x = $crate::simd::f64x8::load_array_ref($simd, chunk);
                $function.store_array(chunk);
            }
        });
        rest.copy_from_slice(&padded[..rest.len()]);
    };
}

/// Replaces each x, which must not be positive, by eˣ.
pub fn exponentiate(values: &mut [f64]) {
    map_lanes!(values, |simd, x| exp_lanes(simd, x));
}

/// Replaces each x by ln |x|.
pub fn logarithms(values: &mut [f64]) {
    map_lanes!(values, |simd, x| log_lanes(simd, x.abs().max(f64::MIN_POSITIVE).min(1e308)));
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
        let mut terms = [1.0; 14];
        let mut k = 1;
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

/// ln x for normal positive x = 2ᵏ·m, with m near 1 and ln m = 2·atanh((m − 1)/(m + 1)).
#[inline(always)]
pub fn log_lanes<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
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
