//! Separate modes folded onto one, so that any sampler weighs them correctly (Wang, Jones and Meng's Warp-U).
//!
//! Mode i has the map xᵢ(z) from its whitened coordinates, and a share rᵢ(x) of each point, with Σ rᵢ = 1. The folded
//! density is q(z) = Σ π(xᵢ)·rᵢ(xᵢ)·|∂xᵢ/∂z|. If z follows q, the points xᵢ(z) weighted by their terms follow π exactly,
//! however poorly the Gaussians fit.

use gibbsquad_core::linalg::{add_scaled, dot};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{LogDensity, softmax};

use super::modes::Mode;

pub(super) struct Folded<'a> {
    pub target: &'a dyn LogDensity,
    pub modes: &'a [Mode],
}

impl Folded<'_> {
    /// A rough mode, which is enough to start from.
    pub fn mode(&self) -> Mode {
        let point = vec![0.0; self.dim()];
        let log_density = self.log_density(&point);
        let frame = Whitening::diagonal(point.clone(), vec![1.0; point.len()]);
        Mode { point, log_density, frame, log_mass: log_density }
    }

    /// The points that a `folded` one stands for, each with its share.
    pub fn unfold(&self, folded: &[f64]) -> Vec<(Vec<f64>, f64)> {
        let mut shares: Vec<f64> = (0..self.modes.len()).map(|own| self.log_term(own, folded, None)).collect();
        softmax(&mut shares);
        self.modes.iter().map(|mode| mode.frame.colour(folded)).zip(shares).collect()
    }

    /// rᵢ is proportional to the Gaussian of mode i.
    fn log_term(&self, own: usize, folded: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let mode = &self.modes[own];
        let point = mode.frame.colour(folded);
        let whitened: Vec<Vec<f64>> = self.modes.iter().map(|mode| mode.frame.whiten(&point)).collect();
        let mut shares: Vec<f64> =
            self.modes.iter().zip(&whitened).map(|(mode, z)| mode.log_density - 0.5 * dot(z, z)).collect();
        let log_share = shares[own] - log_sum(&shares);
        let log_jacobian = mode.log_mass - mode.log_density;
        let Some(gradient) = gradient else {
            return or_zero_density(self.target.log_density(&point)) + log_share + log_jacobian;
        };
        let log_density = or_zero_density(self.target.log_density_and_gradient(&point, gradient));
        softmax(&mut shares);
        for (other, (z, share)) in whitened.iter().zip(shares).enumerate() {
            let pull = self.modes[other].frame.colour_gradient(z);
            add_scaled(gradient, share - f64::from(other == own), &pull);
        }
        gradient.copy_from_slice(&mode.frame.whiten_gradient(gradient));
        log_density + log_share + log_jacobian
    }
}

impl LogDensity for Folded<'_> {
    fn dim(&self) -> usize {
        self.target.dim()
    }

    fn log_density_and_gradient(&self, folded: &[f64], gradient: &mut [f64]) -> f64 {
        let mut slopes = vec![vec![0.0; folded.len()]; self.modes.len()];
        let terms: Vec<f64> =
            slopes.iter_mut().enumerate().map(|(own, slopes)| self.log_term(own, folded, Some(slopes))).collect();
        let total = log_sum(&terms);
        gradient.fill(0.0);
        for (term, slopes) in terms.iter().zip(&slopes).filter(|(term, _)| term.is_finite()) {
            add_scaled(gradient, libm::exp(term - total), slopes);
        }
        total
    }
}

fn or_zero_density(log_density: f64) -> f64 {
    if log_density.is_nan() { f64::NEG_INFINITY } else { log_density }
}

/// ln Σ exp.
fn log_sum(terms: &[f64]) -> f64 {
    let top = terms.iter().copied().fold(f64::MIN, f64::max);
    top + libm::log(terms.iter().map(|term| libm::exp(term - top)).sum())
}

#[cfg(test)]
mod tests {
    use gibbsquad_core::Silent;
    use gibbsquad_model::targets::TwoModes;

    use super::*;

    #[test]
    fn folding_keeps_the_mass_and_the_mean_and_has_the_right_gradient() {
        let target = TwoModes { centres: [vec![-2.0], vec![2.0]], first_share: 0.3 };
        let modes = [-2.0, 2.0].map(|start| Mode::climb(&target, &[start], &Silent).unwrap());
        let folded = Folded { target: &target, modes: &modes };
        let mut mass = 0.0;
        let mut moment = 0.0;
        let mut gradient = [0.0];
        for z in (-1200..1200).map(|step| f64::from(step) / 100.0) {
            let density = folded.log_density_and_gradient(&[z], &mut gradient).exp() / 100.0;
            let slope = (folded.log_density(&[z + 1e-6]) - folded.log_density(&[z - 1e-6])) / 2e-6;
            assert!((gradient[0] - slope).abs() < 1e-6);
            mass += density;
            moment += density * folded.unfold(&[z]).iter().map(|(x, share)| x[0] * share).sum::<f64>();
        }
        assert!((mass - std::f64::consts::TAU.sqrt()).abs() < 1e-9 && (moment / mass - 0.8).abs() < 1e-9);
    }
}
