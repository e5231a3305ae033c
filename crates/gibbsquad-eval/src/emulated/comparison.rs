//! One quantity in the real runs, beside the same in the runs that the emulator and its folds simulate.

use std::borrow::Cow;

use gibbsquad_core::Standardiser;
use gibbsquad_core::linalg::dot;
use gibbsquad_emulator::{Noise, Observations, Samples};

use super::Emulated;
use super::moments::{self, expected};
use crate::Outcome;
use crate::quantity::is_rounding;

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
    /// The results that are defined.
    pub observations: Observations,
    /// Each site's results, if it has any. Here and in the simulated runs, NaN is undefined.
    pub results: Vec<Vec<f64>>,
    /// The site of each node that stands for the draws, with a result or without.
    pub balanced: Vec<usize>,
    pub is_balanced: Vec<bool>,
    /// The share of the draws that each site's results stand for.
    pub weights: Vec<f64>,
    pub scale: Standardiser,
    /// The chance that it is defined at a draw, unless it always is.
    pub defined: Option<f64>,
    /// Whether it is linear in the outputs, so that their noise leaves its mean alone.
    pub is_linear: bool,
    pub whole: Simulated<'a>,
    pub undamped: Simulated<'a>,
    pub half: Simulated<'a>,
    pub folds: Vec<Simulated<'a>>,
}

impl<'a> Simulated<'a> {
    fn new(sites: &'a [usize], samples: Samples) -> Self {
        let mut grids = samples.into_iter();
        let [at_sites, at_probes, at_draws] = std::array::from_fn(|_| grids.next().unwrap_or_default());
        Self { sites, at_sites, at_probes, at_draws }
    }
}

impl<'a> Comparison<'a> {
    /// From its real runs, and those that are `simulated` in each of the estimator's trials.
    pub fn new(estimator: &'a Emulated, outcome: Cow<'a, Outcome>, simulated: Vec<Samples>, is_linear: bool) -> Self {
        let Emulated { runs, sites, trials, .. } = estimator;
        let observations = sites.observe(&outcome);
        let mut results = vec![Vec::new(); sites.points.len()];
        for (site, values) in observations.iter() {
            results[site] = values.to_vec();
        }
        for site in outcome.undefined.iter().map(|&node| sites.of_nodes[node]) {
            // Copies of a node that agree are one run.
            if results[site].is_empty() || !results[site][0].is_nan() {
                results[site].push(f64::NAN);
            }
        }
        let balanced: Vec<usize> = runs.balanced(&outcome).into_iter().map(|node| sites.of_nodes[node]).collect();
        let mut is_balanced = vec![false; results.len()];
        for &site in &balanced {
            is_balanced[site] = !results[site].is_empty();
        }
        let of_trial = |(trial, samples): (&'a super::Trial, Samples)| Simulated::new(&trial.sites, samples);
        let mut folds: Vec<Simulated<'a>> = trials.iter().zip(simulated).map(of_trial).collect();
        let undamped = folds.remove(folds.len() - 1);
        let (whole, half) = (folds.remove(0), folds.remove(0));
        let mut comparison = Self {
            estimator,
            outcome,
            observations,
            results,
            balanced,
            is_balanced,
            weights: Vec::new(),
            scale: Standardiser::uniform(&[]),
            defined: None,
            is_linear,
            whole,
            undamped,
            half,
            folds,
        };
        comparison.weights = comparison.site_weights();
        comparison.keep_real_results();
        comparison.scale = comparison.own_scale();
        comparison.defined = comparison.chance_of_being_defined();
        comparison
    }

    /// Whether it is worked out from the outputs, and is not one of them.
    pub fn is_formula(&self) -> bool {
        matches!(self.outcome, Cow::Owned(_))
    }

    /// Balanced sites count alike. A steered one stands for half of the draws that lie between its result and the
    /// next on either side: next to none at a foreseen extreme, and as many as any other after a jump.
    fn site_weights(&self) -> Vec<f64> {
        let usual = 1.0 / self.is_balanced.iter().filter(|&&is_balanced| is_balanced).count() as f64;
        let least = 1.0 / self.estimator.draws.weights.len() as f64;
        let weight = |site: usize| match self.results[site].first() {
            None => 0.0,
            Some(_) if self.is_balanced[site] => usual,
            Some(&result) => (0.5 * self.share_around(result)).max(least).min(usual),
        };
        (0..self.results.len()).map(weight).collect()
    }

    /// That of the real runs. A formula such as an event may vary only in the simulated ones, and then has theirs.
    fn own_scale(&self) -> Standardiser {
        let runs = self.results.iter().zip(&self.weights);
        let real = runs.flat_map(|(all, weight)| all.iter().map(move |&value| (value, weight / all.len() as f64)));
        let of_real = scale_of(real);
        if !of_real.is_constant() || !self.is_formula() {
            return of_real;
        }
        let of_simulated = scale_of(self.whole.at_draws.iter().chain(self.observations.values()).map(|&it| (it, 1.0)));
        if is_rounding(of_simulated.sd(), of_simulated.mean()) { of_real } else { of_simulated }
    }

    fn chance_of_being_defined(&self) -> Option<f64> {
        let all = [&self.whole, &self.undamped, &self.half].into_iter().chain(&self.folds);
        let mut grids = all.flat_map(|it| [&it.at_sites, &it.at_probes, &it.at_draws]);
        let is_partial =
            !self.outcome.undefined.is_empty() || (self.is_formula() && grids.any(|it| moments::has_undefined(it)));
        let weights = &self.estimator.draws.weights;
        let chance = || dot(weights, &moments::chances_of_being_defined(&self.whole.at_draws, weights.len()));
        is_partial.then(|| chance().max(1.0 / weights.len() as f64))
    }

    /// The share of the simulated runs between the real results next below and next above this one.
    fn share_around(&self, result: f64) -> f64 {
        let others = || self.observations.values().iter().copied();
        let below = others().filter(|&other| other < result).fold(f64::NEG_INFINITY, f64::max);
        let above = others().filter(|&other| other > result).fold(f64::INFINITY, f64::min);
        let weights = &self.estimator.probes.weights;
        let between = expected(&self.whole.at_probes, weights.len(), |value| f64::from(below < value && value < above));
        dot(&between, weights)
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
        self.results.iter().filter(|results| !results.is_empty()).count() as f64
    }

    /// The number of those at which it is defined.
    pub fn trials(&self) -> f64 {
        self.observations.sites().len() as f64
    }

    /// At each site, an `average` over the runs that the fold which held it out simulates at so many sites.
    pub fn held_out(&self, average: impl Fn(&[f64], usize) -> Vec<f64>) -> Vec<f64> {
        let mut by_site = vec![0.0; self.results.len()];
        for fold in &self.folds {
            for (&site, mean) in fold.sites.iter().zip(average(&fold.at_sites, fold.sites.len())) {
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

/// Of those among some weighted `values` that are defined.
fn scale_of(values: impl Iterator<Item = (f64, f64)> + Clone) -> Standardiser {
    let defined = values.filter(|(value, _)| !value.is_nan());
    let total: f64 = defined.clone().map(|(_, weight)| weight).sum();
    Standardiser::of(defined.map(|(value, weight)| (value, weight / total)))
}
