//! The search for the kernel and the output's power that explain some runs best.

use gibbsquad_core::linalg::{Mat, MatRef, product};
use gibbsquad_core::{Error, Monitor, Uncounted, lbfgs};

use crate::censoring::Censoring;
use crate::factor::Factor;
use crate::kernel::{Coordinates, Kernel};
use crate::parameters::Parameters;
use crate::parents::Latent;
use crate::posterior::Posterior;
use crate::training::{Form, Split, Training};

/// Stand-ins for censored runs depend on the kernel, so the two take turns: so many in each climb, of so many sweeps.
const TURNS: usize = 3;
const SWEEPS: usize = 3;

/// The mode of the posterior for one output.
#[derive(Debug, Clone)]
pub(crate) struct Learnt {
    pub kernel: Kernel,
    pub power: f64,
    /// The log posterior there, by which forms of one output are compared.
    pub log_posterior: f64,
    /// The same for each run on the latent scale, by which outputs are.
    pub predictability: f64,
}

/// Climbs from the prior's mode, so that no run outside the `split` plays any part.
///
/// No direction is a saddle, so it first climbs without one, and then goes on from that fit's own slope.
pub(crate) fn learn(
    training: &Training,
    output: usize,
    form: &Form,
    split: Split,
    monitor: &dyn Monitor,
) -> Result<Learnt, Error> {
    let tuning = &training.tuning;
    let prior = if form.is_noisy { &tuning.noisy } else { &tuning.exact };
    let runs = &training.seen(output, split, tuning.sites_to_learn);
    let mut posterior = Posterior {
        parameters: Parameters::new(training.features(), prior, tuning),
        features: training.features(),
        sites: training.features_at(&runs.sites),
        runs,
        warps: training.warps(output, runs, form.base),
        power: form.power,
        parents: &training.parents(&form.parents, runs, form.base, form.power.unwrap_or(1.0)),
        censoring: Censoring::new(runs, &training.limits[output]),
    };
    let mut point = posterior.parameters.start();
    let (without_direction, with_direction) = prior.evaluations;
    climb(&mut posterior, &mut point, without_direction, monitor)?;
    if with_direction > 0 {
        let (sites, factor, latent) = settle(&mut posterior, &point)?;
        point.extend(slope(&sites, &factor.solve(&latent.means)));
        climb(&mut posterior, &mut point, with_direction, monitor)?;
    }
    let power = posterior.power(&point);
    let is_compared = split == Split::Whole;
    let log_posterior = if is_compared { posterior.evaluate(&point, &mut point.clone()) } else { f64::NAN };
    let predictability = (log_posterior - posterior.latent(power).log_rest) / runs.sites.len() as f64;
    Ok(Learnt { kernel: posterior.parameters.kernel(&point), power, log_posterior, predictability })
}

fn climb(
    posterior: &mut Posterior<'_>,
    point: &mut [f64],
    evaluations: usize,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    let turns = if posterior.censoring.is_empty() { 1 } else { TURNS };
    for turn in 0..turns {
        if turn > 0 {
            settle(posterior, point)?;
        }
        let evaluate = |point: &[f64], gradient: &mut [f64]| posterior.evaluate(point, gradient);
        lbfgs::maximise(evaluate, point, evaluations / turns, &Uncounted(monitor))?;
    }
    Ok(())
}

/// Fits the stand-ins to the kernel at `point`.
fn settle(posterior: &mut Posterior<'_>, point: &[f64]) -> Result<(Coordinates, Factor, Latent), Error> {
    let kernel = posterior.parameters.kernel(point);
    let mut latent = posterior.latent(posterior.power(point));
    let sites = kernel.coordinates(posterior.features, posterior.sites.as_ref());
    let mut covariance = kernel.between(&sites, &sites);
    kernel.add_noise(&mut covariance, latent.noise, posterior.runs);
    posterior.parents.add_doubt(&mut covariance);
    let factor = posterior.censoring.settle(&covariance, &mut latent, SWEEPS)?;
    Ok((sites, factor, latent))
}

/// The direction Aᵀα of the fit's linear part, scaled so that the sites have a mean square of 1 along it.
fn slope(sites: &Coordinates, coefficients: &[f64]) -> Vec<f64> {
    let slope: Mat<f64> =
        product(sites.values.transpose(), MatRef::from_column_major_slice(coefficients, coefficients.len(), 1));
    let spread = product(sites.values.as_ref(), slope.as_ref()).norm_l2() / (coefficients.len() as f64).sqrt();
    slope.col_as_slice(0).iter().map(|weight| if spread > 0.0 { weight / spread } else { 0.0 }).collect()
}
