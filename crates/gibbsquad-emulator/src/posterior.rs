//! The posterior of a kernel and an output's power, with its gradient.

use gibbsquad_core::linalg::{Mat, add_scaled, dot};

use crate::Observations;
use crate::censoring::Censoring;
use crate::factor::Factor;
use crate::inputs::Feature;
use crate::kernel::{Coordinates, Kernel};
use crate::pairs::Pairs;
use crate::parameters::{COMMON_POWER, LEAST_NUGGET, NUGGET, OUTPUT_POWER, Parameters};
use crate::parents::{Latent, Parents};
use crate::simd::away_from_zero;
use crate::warp::Warps;

pub(crate) struct Posterior<'a> {
    pub parameters: Parameters,
    pub features: &'a [Feature],
    /// The features of the observed sites.
    pub sites: Mat<f64>,
    pub runs: &'a Observations,
    pub warps: Warps,
    /// The output's power, unless it is to be learnt.
    pub power: Option<f64>,
    pub parents: &'a Parents,
    pub censoring: Censoring,
}

impl Posterior<'_> {
    pub fn power(&self, point: &[f64]) -> f64 {
        self.power.unwrap_or_else(|| self.parameters.output_power(point))
    }

    pub fn latent(&self, power: f64) -> Latent {
        let mut latent = self.parents.leave(self.warps.under(power), self.runs);
        self.censoring.replace(&mut latent);
        latent
    }

    /// The log posterior up to a constant, or −∞ where it cannot be computed. It overwrites `gradient`.
    ///
    /// With α = C⁻¹z, the kernel's part of the log likelihood is −½·z·α − ½·ln det C.
    pub fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let kernel = self.parameters.kernel(point);
        let power = self.power(point);
        let latent = self.latent(power);
        let sites = kernel.coordinates(self.features, self.sites.as_ref());
        let (pairs, mut covariance) = Pairs::new(&kernel, &sites);
        kernel.add_noise(&mut covariance, latent.noise, self.runs);
        self.censoring.blur(&mut covariance);
        self.parents.add_doubt(&mut covariance);
        let Some(factor) = Factor::new(&covariance) else { return f64::NEG_INFINITY };
        let alpha = factor.solve(&latent.means);
        let log_likelihood = latent.log_rest - 0.5 * (dot(&alpha, &latent.means) + factor.log_determinant());

        let inverse = factor.inverse();
        let diagonal: Vec<f64> = (0..alpha.len()).map(|i| 0.5 * (alpha[i] * alpha[i] - inverse[(i, i)])).collect();
        gradient.fill(0.0);
        gradient[NUGGET] = (kernel.nugget - LEAST_NUGGET) * diagonal.iter().sum::<f64>();
        let mut slopes = pairs.slopes(&kernel, &sites, &alpha, inverse, gradient);
        let relevances = self.parameters.relevances();
        let powers = self.parameters.powers();
        chain_to_direction(&kernel.direction, &sites, &mut slopes, &mut gradient[powers.end..]);
        self.chain_to_features(&kernel, &sites, &slopes, &mut gradient[relevances.start..powers.end]);
        gradient[COMMON_POWER] = gradient[powers].iter().sum();
        if self.warps.has_power() && self.power.is_none() {
            gradient[OUTPUT_POWER] = self.slope_in_power(power, &latent, &alpha, &diagonal);
        }
        log_likelihood + self.parameters.add_prior(point, gradient)
    }

    /// From the slope in each coordinate of each site, to those in the log relevances and the powers.
    fn chain_to_features(&self, kernel: &Kernel, sites: &Coordinates, slopes: &Mat<f64>, gradient: &mut [f64]) {
        let (of_relevances, of_powers) = gradient.split_at_mut(self.features.len());
        for (k, feature) in self.features.iter().enumerate() {
            let slopes = slopes.col_as_slice(k);
            let coordinates = sites.values.col_as_slice(k);
            let along = dot(slopes, coordinates);
            of_relevances[k] = 0.5 * along;
            if feature.power.is_some() {
                // For a = c·(e^(λx) − 1)/λ, ∂a/∂λ = x·a + (c·x − a)/λ.
                let logs = self.sites.col_as_slice(k);
                let mixed: f64 = slopes.iter().zip(logs).zip(coordinates).map(|((slope, x), a)| slope * x * a).sum();
                let rest = kernel.factor(k, feature) * dot(slopes, logs) - along;
                of_powers[k] = mixed + rest / away_from_zero(kernel.powers[k]);
            }
        }
        let total: f64 = of_relevances.iter().sum();
        add_scaled(of_relevances, -total, &kernel.relevances);
    }

    /// The power acts only through the latent runs, which cost little to difference.
    fn slope_in_power(&self, power: f64, latent: &Latent, alpha: &[f64], diagonal: &[f64]) -> f64 {
        const STEP: f64 = 2e-5;
        let moved = self.latent(power + STEP);
        let by_means = dot(alpha, &latent.means) - dot(alpha, &moved.means);
        let per_noise: f64 = diagonal.iter().zip(&self.runs.counts).map(|(slope, &count)| slope / count as f64).sum();
        (by_means + per_noise * (moved.noise - latent.noise) + moved.log_rest - latent.log_rest) / STEP
    }
}

/// Passes the slopes in the last coordinate, if it is a combination of the others, on to its weights and to them.
fn chain_to_direction(direction: &[f64], sites: &Coordinates, slopes: &mut Mat<f64>, gradient: &mut [f64]) {
    if direction.is_empty() {
        return;
    }
    let along = slopes.col_as_slice(direction.len()).to_vec();
    for (k, weight) in direction.iter().enumerate() {
        gradient[k] = dot(&along, sites.values.col_as_slice(k));
        add_scaled(slopes.col_as_slice_mut(k), *weight, &along);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::warp::Base;
    use crate::{Bounds, Limits, ProcessTuning};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let features = [None, Some(0.4), Some(0.1)].map(|power| Feature { power, spread: 0.7, relevance: 0.0 });
        let tuning = ProcessTuning::default();
        // Plain, negative, on a floor, replicated, and with a parent.
        let cases = [(1.0, 0.0, 1, 0), (-1.0, 0.0, 1, 0), (1.0, 1.2, 1, 0), (1.0, 0.0, 3, 0), (1.0, 0.0, 3, 1)];
        for (sign, floor, replicates, parent_count) in cases {
            let sites = Mat::from_fn(13, 3, |_, _| rng.random_range(-1.0..1.0));
            let mut runs = Observations::default();
            for site in 0..13 {
                let mut run = |_| sign * f64::exp(sites[(site, 0)] + rng.random_range(-0.2..0.2)).max(floor);
                runs.push(site, &(0..=site % replicates).map(&mut run).collect::<Vec<_>>());
            }
            let limits = Limits::of(&runs.values, Bounds::default());
            let warps = Warps::new(&runs, limits, Base::Magnitude);
            let mut parents = Parents::default();
            if parent_count > 0 {
                parents.push(0, &warps.under(3.0), &runs);
            }
            let censoring = Censoring::new(&runs, &limits);
            assert_eq!(censoring.is_empty(), floor == 0.0);
            let parameters = Parameters::new(&features, &tuning.exact, &tuning);
            let with_direction = parameters.start().len() + features.len();
            let (power, parents) = ((parent_count > 0).then_some(0.3), &parents);
            let posterior =
                Posterior { parameters, features: &features, sites, runs: &runs, warps, power, parents, censoring };
            let mut point: Vec<f64> = (0..with_direction).map(|_| rng.random_range(-0.5..0.5)).collect();
            point[NUGGET] = 2.0;
            let mut gradient = point.clone();
            let mut unused = point.clone();
            posterior.evaluate(&point, &mut gradient);
            for (k, slope) in gradient.iter().enumerate() {
                let mut at = |step: f64| {
                    let mut moved = point.clone();
                    moved[k] += step;
                    posterior.evaluate(&moved, &mut unused)
                };
                let expected = (at(1e-5) - at(-1e-5)) / 2e-5;
                assert!((slope - expected).abs() < 2e-3 * (1.0 + expected.abs()), "{k}: {slope} for {expected}");
            }
        }
    }
}
