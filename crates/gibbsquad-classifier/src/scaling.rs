//! Standardising a feature without blowing up its rounding errors.

use gibbsquad_core::Standardiser;

/// The mean and sd of some weighted values. A feature that varies only by rounding is constant, and so has no effect.
pub(crate) fn standardiser(weighted: &[(f64, f64)]) -> Standardiser {
    let (values, weights): (Vec<f64>, Vec<f64>) = weighted.iter().copied().unzip();
    if varies_by_rounding(&values) {
        return Standardiser::uniform(&values[..1]);
    }
    let total: f64 = weights.iter().sum();
    Standardiser::of(weighted.iter().map(|&(value, weight)| (value, weight / total)))
}

fn varies_by_rounding(values: &[f64]) -> bool {
    let mut distinct = values.to_vec();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    let [lowest, .., highest] = distinct[..] else { return false };
    let size = lowest.abs().max(highest.abs());
    let spread = (highest - lowest) / size;
    // Spreadsheets keep 15 digits, which is 45 steps of a double at worst.
    let in_double = spread <= 64.0 * f64::EPSILON;
    // A small spread about a large offset is real, and takes many values; single precision leaves only a few.
    let has_fractions = distinct.iter().all(|value| value.fract() != 0.0);
    let in_single = has_fractions && distinct.len() <= 4 && spread <= 2.0 * f64::from(f32::EPSILON);
    // What is left of 0.1 + 0.2 − 0.3 is tiny, and has only a few leading bits, unlike a measurement in tiny units.
    let is_residue = |value: &f64| value.to_bits().trailing_zeros() >= 44;
    let around_zero = size < 1e-12 && distinct.iter().all(is_residue);
    in_double || in_single || around_zero
}

#[test]
fn rounding_is_told_from_small_real_differences() {
    let residue = 0.1 + 0.2 - 0.3;
    for rounded in [[0.3, 0.1 + 0.2], [0.3, f64::from(0.3_f32)], [0.0, residue], [-7.0, -7.000000000000001]] {
        assert!(standardiser(&rounded.map(|x| (x, 1.0))).is_constant(), "{rounded:?}");
    }
    for real in [[1e9, 1e9 + 1.0], [1.1e-20, 1.3e-20], [0.0, 1.0], [0.3, 0.30001], [-1e308, 1e308]] {
        assert!(!standardiser(&real.map(|x| (x, 1.0))).is_constant(), "{real:?}");
    }
}
