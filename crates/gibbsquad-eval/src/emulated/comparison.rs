//! One quantity in the real runs, beside the same in the runs that the emulator and its folds simulate.

use std::borrow::Cow;

use gibbsquad_core::{Standardiser, vectorised};
use gibbsquad_emulator::{Noise, Observations, Samples};

use super::Emulated;
use crate::{Outcome, Quantity};

/// What the processes of one split simulate, pass after pass.
pub(super) struct Simulated<'a> {
    /// The sites that they are tested on.
    pub sites: &'a [usize],
    pub at_sites: Vec<f64>,
    pub at_probes: Vec<f64>,
    pub at_draws: Vec<f64>,
}

pub(super) struct Comparison<'a> {
    pub estimator: &'a Emulated,
    pub outcome: Cow<'a, Outcome>,
    pub observations: Observations,
    /// Each site's results, if it has any.
    pub results: Vec<Vec<f64>>,
    /// The site of each node that stands for the draws, with a result or without.
    pub balanced: Vec<usize>,
    pub is_balanced: Vec<bool>,
    /// The share of the draws that each site's results stand for.
    pub weights: Vec<f64>,
    pub scale: Standardiser,
    pub whole: Simulated<'a>,
    pub undamped: Simulated<'a>,
    pub half: Simulated<'a>,
    pub folds: Vec<Simulated<'a>>,
}

impl<'a> Simulated<'a> {
    pub fn new(sites: &'a [usize], samples: Samples) -> Self {
        let mut grids = samples.into_iter();
        let [at_sites, at_probes, at_draws] = std::array::from_fn(|_| grids.next().unwrap_or_default());
        Self { sites, at_sites, at_probes, at_draws }
    }
}

impl<'a> Comparison<'a> {
    /// From what the whole simulates, the half, each fold, and the whole undamped.
    pub fn new(estimator: &'a Emulated, quantity: Quantity, mut folds: Vec<Simulated<'a>>) -> Self {
        let Emulated { runs, sites, .. } = estimator;
        let outcome = quantity.outcome(&runs.outcomes);
        let observations = sites.observe(&outcome);
        let mut results = vec![Vec::new(); sites.points.len()];
        for (site, values) in observations.iter() {
            results[site] = values.to_vec();
        }
        let balanced: Vec<usize> = runs.balanced(&outcome).into_iter().map(|node| sites.of_nodes[node]).collect();
        let mut is_balanced = vec![false; results.len()];
        for &site in &balanced {
            is_balanced[site] = !results[site].is_empty();
        }
        let undamped = folds.remove(folds.len() - 1);
        let (whole, half) = (folds.remove(0), folds.remove(0));
        let scale = Standardiser::uniform(observations.values());
        let weights = Vec::new();
        let mut comparison = Self {
            estimator,
            outcome,
            observations,
            results,
            balanced,
            is_balanced,
            weights,
            scale,
            whole,
            undamped,
            half,
            folds,
        };
        comparison.weigh();
        comparison.keep_real_results();
        comparison
    }

    /// Balanced sites count alike. A steered one stands for half of the draws that lie between its result and the
    /// next on either side: next to none at a foreseen extreme, and as many as any other after a jump.
    fn weigh(&mut self) {
        let usual = 1.0 / self.is_balanced.iter().filter(|&&is_balanced| is_balanced).count() as f64;
        let least = 1.0 / self.estimator.draws.weights.len() as f64;
        let weight = |site: usize| match self.results[site].first() {
            None => 0.0,
            Some(_) if self.is_balanced[site] => usual,
            Some(&result) => (0.5 * self.share_around(result)).max(least).min(usual),
        };
        self.weights = (0..self.results.len()).map(weight).collect();
        let total: f64 = self.weights.iter().sum();
        let runs = self.results.iter().zip(&self.weights);
        let each =
            runs.flat_map(|(all, weight)| all.iter().map(move |&value| (value, weight / total / all.len() as f64)));
        self.scale = Standardiser::of(each);
    }

    /// The share of the simulated runs between the real results next below and next above this one.
    fn share_around(&self, result: f64) -> f64 {
        let others = || self.observations.values().iter().copied();
        let below = others().filter(|&other| other < result).fold(f64::NEG_INFINITY, f64::max);
        let above = others().filter(|&other| other > result).fold(f64::INFINITY, f64::min);
        let weights = &self.estimator.probe_weights;
        let between = expected(&self.whole.at_probes, weights.len(), |value| f64::from(below < value && value < above));
        gibbsquad_core::linalg::dot(&between, weights)
    }

    fn keep_real_results(&mut self) {
        let Emulated { sites, draws, .. } = self.estimator;
        for &(draw, site) in &sites.among_draws {
            if let Some(result) = self.only_result(site) {
                self.whole
                    .at_draws
                    .iter_mut()
                    .skip(draw)
                    .step_by(draws.weights.len())
                    .for_each(|value| *value = result);
            }
        }
    }

    /// The result at a site that was run once. With replicates, or without noise, the emulator is a better guide.
    pub fn only_result(&self, site: usize) -> Option<f64> {
        match (self.estimator.noise, &self.results[site][..]) {
            (Noise::Include, &[value]) => Some(value),
            _ => None,
        }
    }

    /// Whether what a site shows has the same noise as a simulated run.
    pub fn are_alike(&self) -> bool {
        self.estimator.noise == Noise::Include && !self.observations.has_replicates()
    }

    /// The number of sites that have results.
    pub fn count(&self) -> f64 {
        self.observations.sites().len() as f64
    }

    /// At each site, the mean of a `function` over the runs that the fold which held it out simulates.
    pub fn held_out(&self, function: impl Fn(f64) -> f64 + Copy) -> Vec<f64> {
        let mut by_site = vec![0.0; self.results.len()];
        for fold in &self.folds {
            for (&site, mean) in fold.sites.iter().zip(expected(&fold.at_sites, fold.sites.len(), function)) {
                by_site[site] = mean;
            }
        }
        by_site
    }

    /// The weight of the draws that were not run. Those that were leave no doubt but their noise.
    pub fn unsampled(&self) -> f64 {
        let Emulated { sites, draws, .. } = self.estimator;
        let were_run = sites.among_draws.iter().filter(|&&(_, site)| !self.results[site].is_empty());
        (1.0 - were_run.map(|&(draw, _)| draws.weights[draw]).sum::<f64>()).max(0.0)
    }
}

/// At each of so many `points`, the mean of a `function` over all passes of some simulated `values`.
pub(super) fn expected(values: &[f64], points: usize, function: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut means = vec![0.0; points];
    let share = points as f64 / values.len() as f64;
    vectorised!(for pass in values.chunks(points.max(1)) {
        for (mean, &value) in means.iter_mut().zip(pass) {
            *mean += share * function(value);
        }
    });
    means
}
