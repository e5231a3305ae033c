//! A Gaussian process with a given kernel: conditioning it on runs, and predicting.

use gibbsquad_core::linalg::{Mat, MatRef, dot, product};
use gibbsquad_core::{Error, extent};

use crate::censoring::Censoring;
use crate::factor::Factor;
use crate::inputs::Feature;
use crate::kernel::{Coordinates, Kernel};
use crate::warp::{Latent, Warp};
use crate::{Forecast, Observations, ProcessTuning};

/// Points predicted at once, so that their covariances stay in the cache.
pub(crate) const POINTS_AT_ONCE: usize = 256;

/// The sweeps that settle the stand-ins for censored runs.
const SWEEPS: usize = 10;

/// The sites, with what is assumed of any output at them.
#[derive(Clone, Copy)]
pub(crate) struct Design<'a> {
    pub features: &'a [Feature],
    pub sites: &'a Mat<f64>,
    pub tuning: &'a ProcessTuning,
}

/// A kernel that is conditioned on where the runs are. It serves any output that was run there.
pub(crate) struct Process<'a> {
    design: Design<'a>,
    pub kernel: &'a Kernel,
    pub sites: Coordinates,
    pub factor: Factor,
    log_determinant: f64,
    pub noise: f64,
}

/// What one output adds to a process.
pub(crate) struct Solution {
    warp: Warp,
    /// The least and the largest z.
    seen: (f64, f64),
    /// C⁻¹·z.
    coefficients: Vec<f64>,
    /// By how much the output varies more than the kernel says.
    variance: f64,
    /// Its log likelihood, at that variance.
    pub log_likelihood: f64,
}

impl Design<'_> {
    pub fn features_at(&self, runs: &Observations) -> Mat<f64> {
        Mat::from_fn(runs.sites.len(), self.features.len(), |i, k| self.sites[(runs.sites[i], k)])
    }
}

impl<'a> Process<'a> {
    /// Conditions on the sites of `runs`, whose `latent` form gives the noise and takes any stand-ins.
    pub fn new(
        design: Design<'a>,
        kernel: &'a Kernel,
        runs: &Observations,
        mut censoring: Censoring,
        latent: &mut Latent,
    ) -> Result<Self, Error> {
        let sites = kernel.coordinates(design.features, design.features_at(runs).as_ref());
        let mut covariance = kernel.between(&sites, &sites);
        kernel.add_noise(&mut covariance, latent.noise, runs);
        let factor = censoring.settle(&covariance, latent, SWEEPS)?;
        Ok(Self { design, kernel, sites, log_determinant: factor.log_determinant(), factor, noise: latent.noise })
    }

    /// For an output that the kernel was learnt from, or else for one that borrows it.
    pub fn solve(&self, latent: &Latent, is_borrowed: bool) -> Solution {
        let coefficients = self.factor.solve(&latent.means);
        let count = coefficients.len() as f64;
        let square = dot(&coefficients, &latent.means);
        let variance = if is_borrowed { (square / count).max(1e-12) } else { 1.0 };
        let misfit = square / variance + count * variance.ln() + self.log_determinant;
        let seen = extent(&latent.means);
        Solution { warp: latent.warp, seen, coefficients, variance, log_likelihood: latent.log_rest - 0.5 * misfit }
    }

    pub fn coordinates(&self, points: MatRef<'_, f64>) -> Coordinates {
        self.kernel.coordinates(self.design.features, points)
    }

    /// The forecast of each output at the points with these features.
    pub fn forecast(&self, solutions: &[Solution], points: MatRef<'_, f64>) -> Vec<Forecast> {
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
        let forecast = |(solution, means): (&Solution, Vec<f64>)| {
            let mut forecast = Forecast { warp: solution.warp, means, sds: sds.clone(), restrained: Vec::new() };
            forecast.widen(solution.variance.sqrt());
            forecast.restrain(solution.seen, self.design.tuning.reach);
            forecast
        };
        solutions.iter().zip(means).map(forecast).collect()
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::Solve;

    use super::*;
    use crate::Limits;
    use crate::warp::Warps;

    #[test]
    fn forecasts_and_gains_match_the_textbook_formulas() {
        let tuning = ProcessTuning { reach: (1e9, 1e9), ..ProcessTuning::default() };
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
        let mut latent = Warps::new(&runs, Limits::of(runs.values())).latent(1.0);
        let design = Design { features: &[Feature::standard(0.0); 2], sites: &sites, tuning: &tuning };
        let process = Process::new(design, &kernel, &runs, Censoring::default(), &mut latent).unwrap();
        let forecast = process.forecast(&[process.solve(&latent, false)], points.as_ref()).remove(0);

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
            assert!((forecast.means[point] - dot(weights.col_as_slice(0), &latent.means)).abs() < 1e-9);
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
