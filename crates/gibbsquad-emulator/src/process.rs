//! A Gaussian process with a given kernel: conditioning it on runs, and predicting.

use gibbsquad_core::linalg::{Mat, MatRef, add_scaled, dot, product};
use gibbsquad_core::{Error, Standardiser, extent};

use crate::Observations;
use crate::censoring::Censoring;
use crate::choice::Model;
use crate::factor::Factor;
use crate::forecast::{Forecast, Solution, Trends};
use crate::kernel::{Coordinates, Kernel};
use crate::learning::Learnt;
use crate::parents::{Latent, Parents, SLOPE_VARIANCE};
use crate::training::{Split, Training};

/// Points predicted at once, so that their covariances stay in the cache.
pub(crate) const POINTS_AT_ONCE: usize = 256;

/// The sweeps that settle the stand-ins for censored runs.
const SWEEPS: usize = 10;

/// A kernel that is conditioned on where the runs are, with some outputs that were run there.
pub(crate) struct Process<'a> {
    training: &'a Training,
    pub kernel: &'a Kernel,
    pub sites: Coordinates,
    pub factor: Factor,
    /// The variance between replicates.
    pub noise: f64,
    pub parents: Parents,
    widening: f64,
    solutions: Vec<Solution>,
}

impl<'a> Process<'a> {
    /// For the output that a `model` was learnt from.
    pub fn of_model(training: &'a Training, model: &'a Model, split: Split) -> Result<Self, Error> {
        let Model { output, form, .. } = model;
        let Learnt { power, .. } = model.learnt[split.place()];
        let runs = training.seen(*output, split, training.tuning.sites_to_predict);
        let parents = training.parents(&form.parents, &runs, form.base, power);
        let mut latent = parents.leave(training.warps(*output, &runs, form.base).under(power), &runs);
        let censoring = Censoring::new(&runs, &training.limits[*output]);
        let mut process = Self::new(training, model, split, &runs, parents, censoring, &mut latent)?;
        process.solve(&[latent], false)?;
        Ok(process)
    }

    /// For `outputs` with the same sites that take a `model`'s kernel and warp. Its output is their first parent.
    pub fn of_followers(
        training: &'a Training,
        model: &'a Model,
        outputs: &[usize],
        split: Split,
    ) -> Result<Self, Error> {
        let Model { output: leader, form, .. } = model;
        let Learnt { power, .. } = model.learnt[split.place()];
        let seen = |output: usize| training.seen(output, split, training.tuning.sites_to_predict);
        let runs = seen(outputs[0]);
        let mut parents = [&[*leader], &form.parents[..]].concat();
        parents.truncate(runs.sites.len() / 3);
        let parents = training.parents(&parents, &runs, form.base, power);
        let latent =
            |&output: &usize| parents.leave(training.warps(output, &seen(output), form.base).under(power), &runs);
        let mut latents: Vec<Latent> = outputs.iter().map(latent).collect();
        let mut process = Self::new(training, model, split, &runs, parents, Censoring::default(), &mut latents[0])?;
        process.solve(&latents, true)?;
        Ok(process)
    }

    /// Conditions on the sites of `runs`, whose `latent` form gives the noise and takes any stand-ins.
    fn new(
        training: &'a Training,
        model: &'a Model,
        split: Split,
        runs: &Observations,
        parents: Parents,
        mut censoring: Censoring,
        latent: &mut Latent,
    ) -> Result<Self, Error> {
        let kernel = &model.learnt[split.place()].kernel;
        let sites = kernel.coordinates(training.features(), training.features_at(&runs.sites).as_ref());
        let mut covariance = kernel.between(&sites, &sites);
        kernel.add_noise(&mut covariance, latent.noise, runs);
        let factor = censoring.settle(&covariance, latent, SWEEPS)?;
        let widening = model.widening;
        Ok(Self { training, kernel, sites, factor, noise: latent.noise, parents, widening, solutions: Vec::new() })
    }

    /// With P the parents' basis, generalised least squares moves the slopes by (PᵀC⁻¹P + 1/their variance)⁻¹·PᵀC⁻¹·δ.
    ///
    /// An output that did not teach the kernel may vary more or less than that says, so it `is_rescaled`.
    fn solve(&mut self, latents: &[Latent], is_rescaled: bool) -> Result<(), Error> {
        let basis = &self.parents.at_sites;
        let solved: Vec<Vec<f64>> = basis.iter().map(|column| self.factor.solve(column)).collect();
        let precision = |i: usize, j: usize| dot(&solved[i], &basis[j]) + f64::from(i == j) / SLOPE_VARIANCE;
        let of_slopes = Factor::with_jitter(Mat::from_fn(basis.len(), basis.len(), precision))?;
        for latent in latents {
            let moves = of_slopes.solve(&solved.iter().map(|row| dot(row, &latent.means)).collect::<Vec<_>>());
            let mut means = latent.means.clone();
            let mut slopes = latent.slopes.clone();
            add_scaled(&mut slopes, latent.unit, &moves);
            for (by, column) in moves.iter().zip(basis) {
                add_scaled(&mut means, -by, column);
            }
            let coefficients = self.factor.solve(&means);
            let variance = if is_rescaled { (dot(&coefficients, &means) / means.len() as f64).max(1e-12) } else { 1.0 };
            self.solutions.push(Solution {
                warp: latent.warp,
                slopes: self.parents.basis.on_given(&slopes),
                unit: latent.unit,
                seen: extent(&means),
                spread: if basis.is_empty() { 1.0 } else { Standardiser::uniform(&means).sd().max(1.0) },
                widening: self.widening * variance.sqrt(),
                coefficients,
            });
        }
        Ok(())
    }

    pub fn coordinates(&self, points: MatRef<'_, f64>) -> Coordinates {
        self.kernel.coordinates(self.training.features(), points)
    }

    /// The forecast of each output at the points with these features.
    pub fn forecast(&self, points: MatRef<'_, f64>, trends: Trends) -> Vec<Forecast> {
        let solutions = &self.solutions;
        let coefficients = Mat::from_fn(self.sites.squares.len(), solutions.len(), |i, k| solutions[k].coefficients[i]);
        let mut means: Vec<Vec<f64>> = solutions.iter().map(|_| Vec::with_capacity(points.nrows())).collect();
        let mut sds = Vec::with_capacity(points.nrows());
        for start in (0..points.nrows()).step_by(POINTS_AT_ONCE) {
            let chunk = points.subrows(start, POINTS_AT_ONCE.min(points.nrows() - start));
            let chunk = self.coordinates(chunk);
            let covariances = self.kernel.between(&chunk, &self.sites);
            let of_chunk = product(covariances.as_ref(), coefficients.as_ref());
            for (output, means) in means.iter_mut().enumerate() {
                means.extend(of_chunk.col_as_slice(output));
            }
            for (&square, explained) in chunk.squares.iter().zip(self.factor.explained(covariances.as_ref())) {
                sds.push(((self.kernel.variance(square) - explained).max(self.kernel.nugget) + self.noise).sqrt());
            }
        }
        // Without replicates, what no input explains is taken for the simulator's noise.
        let noise = if self.noise > 0.0 { self.noise } else { self.kernel.nugget }.sqrt();
        let reach = if trends == Trends::Damped { self.training.tuning.reach } else { (1e9, 1e9) };
        let forecast = |(solution, means)| Forecast::new(solution, means, &sds, noise, reach);
        solutions.iter().zip(means).map(forecast).collect()
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::Solve;

    use super::*;
    use crate::training::Form;
    use crate::warp::Base;
    use crate::{Inputs, ProcessTuning};

    #[test]
    fn forecasts_and_gains_match_the_textbook_formulas() {
        let tuning = ProcessTuning::default();
        let kernel = Kernel {
            linear: 0.4,
            quadratic: 0.05,
            smooth: 0.7,
            sharpness: 1.3,
            nugget: 0.01,
            relevances: vec![0.25, 0.75],
            powers: vec![1.0; 2],
            direction: vec![0.5, -0.2],
        };
        let grid = |count: usize, step: f64| Mat::from_fn(count, 2, |i, k| (step * (i * (k + 2)) as f64).sin());
        let sites = grid(13, 0.9);
        let points = grid(POINTS_AT_ONCE + 3, 0.37);
        let mut runs = Observations::default();
        for i in 0..13 {
            runs.push(i, &[sites[(i, 0)] - sites[(i, 1)].powi(3) + 0.1]);
        }
        let training = Training::new(Inputs::standard(2), sites.clone(), vec![runs.clone()], tuning);
        let form = Form { base: Base::Magnitude, power: None, parents: Vec::new(), is_noisy: false };
        let learnt = vec![Learnt { kernel: kernel.clone(), power: 1.0, log_posterior: 0.0, predictability: 0.0 }];
        let model = Model { output: 0, form, learnt, widening: 1.0, misfit: 0.0 };
        let process = Process::of_model(&training, &model, Split::Whole).unwrap();
        let forecast = process.forecast(points.as_ref(), Trends::Undamped).remove(0);
        let latent = runs.scale().scores(runs.values.clone());

        let embed = |points: &Mat<f64>, i: usize| {
            let [a, b] = [0, 1].map(|k| points[(i, k)] * kernel.relevances[k].sqrt());
            [a, b, 0.5 * a - 0.2 * b]
        };
        let covariance = |a: [f64; 3], b: [f64; 3]| {
            let square: f64 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
            10.0 + 0.4 * dot(&a, &b) + 0.05 * dot(&a, &b).powi(2) + 0.7 / (1.0 + 1.3 * square).sqrt()
        };
        let gram =
            Mat::from_fn(13, 13, |i, j| covariance(embed(&sites, i), embed(&sites, j)) + 0.01 * f64::from(i == j));
        for point in 0..points.nrows() {
            let here = embed(&points, point);
            let between = Mat::from_fn(13, 1, |i, _| covariance(embed(&sites, i), here));
            let weights = gram.partial_piv_lu().solve(&between);
            let variance = covariance(here, here) + 0.01 - dot(weights.col_as_slice(0), between.col_as_slice(0));
            assert!((forecast.means[point] - dot(weights.col_as_slice(0), &latent)).abs() < 1e-9);
            assert!((forecast.sds[point] - variance.sqrt()).abs() < 1e-9);
        }

        // The variance of the mean over the points, given runs at the sites and at some of the points.
        let all: Vec<[f64; 3]> = (0..points.nrows()).map(|point| embed(&points, point)).collect();
        let with_mean = |a: [f64; 3]| all.iter().map(|&b| covariance(a, b)).sum::<f64>() / all.len() as f64;
        let explained = |more: &[usize]| {
            let known: Vec<_> = (0..13).map(|i| embed(&sites, i)).chain(more.iter().map(|&point| all[point])).collect();
            let count = known.len();
            let gram = Mat::from_fn(count, count, |i, j| covariance(known[i], known[j]) + 0.01 * f64::from(i == j));
            let between = Mat::from_fn(count, 1, |i, _| with_mean(known[i]));
            dot(gram.partial_piv_lu().solve(&between).col_as_slice(0), between.col_as_slice(0))
        };
        let influences = vec![1.0 / all.len() as f64; all.len()];
        let mut lookahead = crate::Lookahead::new(&process, points.as_ref(), &influences, points.as_ref());
        assert!((lookahead.gain(5) / (explained(&[5]) - explained(&[])) - 1.0).abs() < 1e-4);
        lookahead.plan(5);
        assert!((lookahead.gain(9) / (explained(&[5, 9]) - explained(&[5])) - 1.0).abs() < 1e-4);
    }
}
