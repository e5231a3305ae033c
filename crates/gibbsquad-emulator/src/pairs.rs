//! The kernel between all pairs of sites, and the likelihood's slopes through it.

use gibbsquad_core::linalg::{Mat, add_scaled, dot, product};

use crate::kernel::{Coordinates, Kernel};
use crate::parameters::{LINEAR, QUADRATIC, SHARPNESS, SMOOTH};
use crate::simd::vectorised;

/// a·a′ and the smooth term's profile, in lower triangles.
pub(crate) struct Pairs {
    inners: Mat<f64>,
    profiles: Mat<f64>,
}

impl Pairs {
    /// With the lower triangle of the covariance.
    pub fn new(kernel: &Kernel, sites: &Coordinates) -> (Self, Mat<f64>) {
        let count = sites.squares.len();
        let inners = product(sites.values.as_ref(), sites.values.transpose());
        let mut profiles = Mat::zeros(count, count);
        let mut covariance = Mat::zeros(count, count);
        vectorised!({
            for (j, other) in sites.squares.iter().enumerate() {
                let known = inners.col_as_slice(j)[j..].iter().zip(&sites.squares[j..]);
                let wanted = profiles.col_as_slice_mut(j)[j..].iter_mut().zip(&mut covariance.col_as_slice_mut(j)[j..]);
                for ((&inner, square), (profile, value)) in known.zip(wanted) {
                    *profile = kernel.profile(inner, square + other);
                    *value = kernel.value(inner, *profile);
                }
            }
        });
        (Self { inners, profiles }, covariance)
    }

    /// Fills in the slopes in the four scalars of the kernel, and returns those in each coordinate of each site.
    ///
    /// With α = C⁻¹z, the slope of the log likelihood in C is ½·(ααᵀ − C⁻¹).
    pub fn slopes(
        &self,
        kernel: &Kernel,
        sites: &Coordinates,
        alpha: &[f64],
        inverse: Mat<f64>,
        gradient: &mut [f64],
    ) -> Mat<f64> {
        let count = alpha.len();
        // It turns from C⁻¹ into the lower triangle of M, where the slopes are (M + Mᵀ)·A.
        let mut mixing = inverse;
        let mut weights = vec![0.0; count];
        let mut pulls = vec![0.0; count];
        let mut row_pulls = vec![0.0; count];
        let mut terms = vec![0.0; count];
        let mut linear = 0.0;
        let mut quadratic = 0.0;
        let mut smooth = 0.0;
        let mut cubed = 0.0;
        vectorised!({
            for j in 0..count {
                let (inners, profiles) = (&self.inners.col_as_slice(j)[j..], &self.profiles.col_as_slice(j)[j..]);
                let alpha = &alpha[j..];
                let (above, column) = mixing.col_as_slice_mut(j).split_at_mut(j);
                above.fill(0.0);
                let length = column.len();
                let (weights, pulls, terms) = (&mut weights[..length], &mut pulls[..length], &mut terms[..length]);
                // An entry below the diagonal stands for its mirror image too.
                for i in 0..length {
                    weights[i] = alpha[i] * alpha[0] - column[i];
                }
                weights[0] *= 0.5;
                for i in 0..length {
                    terms[i] = weights[i] * inners[i];
                    pulls[i] = weights[i] * profiles[i] * profiles[i] * profiles[i];
                    column[i] = kernel.linear * weights[i]
                        + 2.0 * kernel.quadratic * terms[i]
                        + kernel.smooth * kernel.sharpness * pulls[i];
                }
                let pull = sum(pulls);
                linear += sum(terms);
                quadratic += dot(terms, inners);
                smooth += dot(weights, profiles);
                cubed += pull;
                add_scaled(&mut row_pulls[j..], 1.0, pulls);
                column[0] -= 0.5 * kernel.smooth * kernel.sharpness * (row_pulls[j] + pull);
            }
        });
        gradient[LINEAR] = kernel.linear * linear;
        gradient[QUADRATIC] = kernel.quadratic * quadratic;
        gradient[SMOOTH] = kernel.smooth * smooth;
        // The profile ρ has s·∂ρ/∂s = (ρ³ − ρ)/2, and the term's variance goes as 1/s.
        gradient[SHARPNESS] = kernel.smooth * (0.5 * cubed - 1.5 * smooth);

        product(mixing.as_ref(), sites.values.as_ref()) + product(mixing.transpose(), sites.values.as_ref())
    }
}

/// A sum in four independent parts, which the compiler may add side by side.
#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    let (whole, rest) = values.as_chunks::<4>();
    let parts = whole.iter().fold([0.0; 4], |parts, chunk| std::array::from_fn(|k| parts[k] + chunk[k]));
    parts.iter().chain(rest).sum()
}
