//! Sums in a fixed order, which give the same bits on every CPU.

/// Σ aᵢbᵢ over the length of `a`.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_whole, a_rest), (b_whole, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_whole.iter().zip(b_whole) {
        sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (a, b)| sum + a * b)
}
