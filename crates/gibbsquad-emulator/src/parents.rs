//! The other outputs that an output is regressed on: g(y) = Σ ρⱼ·g(yⱼ) + δ(x), as in GPAR (Requeima et al., 2019).

use gibbsquad_core::linalg::{Mat, add_scaled};

use crate::Observations;
use crate::stepwise::{Basis, mean_product};
use crate::warp::{Warp, Warped};

/// The prior variance of each ρ about its least-squares value, where δ has a variance of 1. It is vague.
pub(crate) const SLOPE_VARIANCE: f64 = 10.0;

/// A parent's latent value is cut off here, as the logarithm of a value near zero can be anything.
const FARTHEST: f64 = 8.0;

/// An output's parents, in its own runs.
#[derive(Default)]
pub(crate) struct Parents {
    /// Each with its g.
    pub warps: Vec<(usize, Warp)>,
    pub basis: Basis,
    /// That basis, averaged over each site's runs.
    pub at_sites: Vec<Vec<f64>>,
}

/// What the parents leave of an output's runs on the latent scale: δ, with a variance of about 1.
pub(crate) struct Latent {
    pub warp: Warp,
    /// The least-squares slopes on the parents' basis, and what those give at each site.
    pub slopes: Vec<f64>,
    pub offsets: Vec<f64>,
    /// The latent output is the offset plus δ times this.
    pub unit: f64,
    /// The mean of δ at each site.
    pub means: Vec<f64>,
    /// Its variance between replicates, or 0 if there are none.
    pub noise: f64,
    /// The terms of the log likelihood that the kernel plays no part in: the Jacobian, and the replicates' scatter.
    pub log_rest: f64,
}

impl Parents {
    /// Adds an `output`, from its values in the child's `runs`.
    pub fn push(&mut self, output: usize, warped: &Warped, runs: &Observations) {
        self.basis.push(&warped.values);
        self.at_sites.push(runs.site_means(&self.basis.columns[self.warps.len()]));
        self.warps.push((output, warped.warp));
    }

    /// Each parent's latent values, from the outputs' own.
    pub fn latent_values<'a>(&self, values_of: impl Fn(usize) -> &'a [f64]) -> Vec<Vec<f64>> {
        let of_parent = |&(output, warp): &(usize, Warp)| {
            let mut latent = warp.forward(values_of(output).to_vec());
            for value in &mut latent {
                *value = value.clamp(-FARTHEST, FARTHEST);
            }
            latent
        };
        self.warps.iter().map(of_parent).collect()
    }

    /// Adds the doubt about the slopes to the lower triangle of a covariance between the sites.
    pub fn add_doubt(&self, covariance: &mut Mat<f64>) {
        for column in &self.at_sites {
            for (j, value) in column.iter().enumerate() {
                add_scaled(&mut covariance.col_as_slice_mut(j)[j..], SLOPE_VARIANCE * value, &column[j..]);
            }
        }
    }

    /// What they leave of the child's `warped` values in its `runs`.
    pub fn leave(&self, warped: Warped, runs: &Observations) -> Latent {
        let Warped { warp, mut values, uncensored, log_jacobian } = warped;
        let slopes = self.basis.project(&values);
        let mut offsets = vec![0.0; runs.sites.len()];
        for ((&slope, at_runs), at_sites) in slopes.iter().zip(&self.basis.columns).zip(&self.at_sites) {
            add_scaled(&mut values, -slope, at_runs);
            add_scaled(&mut offsets, slope, at_sites);
        }
        let unit = if slopes.is_empty() { 1.0 } else { mean_product(&values, &values).sqrt().max(1e-12) };
        for value in &mut values {
            *value /= unit;
        }
        let log_rest = log_jacobian - (uncensored - slopes.len() as f64) * unit.ln();
        if !runs.has_replicates() {
            return Latent { warp, slopes, offsets, unit, means: values, noise: 0.0, log_rest };
        }
        let means = runs.site_means(&values);
        let by_run = means.iter().zip(&runs.counts).flat_map(|(mean, &count)| std::iter::repeat_n(mean, count));
        let squares: f64 = values.iter().zip(by_run).map(|(value, mean)| (value - mean).powi(2)).sum();
        let freedom = (values.len() - means.len()) as f64;
        let noise = (squares / freedom).max(1e-12);
        Latent { warp, slopes, offsets, unit, means, noise, log_rest: log_rest - 0.5 * freedom * noise.ln() }
    }
}
