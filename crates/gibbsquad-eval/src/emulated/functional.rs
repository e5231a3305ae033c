//! The integral of an output, or of its being below a threshold.

use gibbsquad_core::linalg::dot;
use gibbsquad_emulator::{Forecast, Limits};

use super::evidence::Evidence;
use crate::{Budget, Estimand};

/// A function of one run's result.
#[derive(Clone, Copy)]
pub(super) enum Functional {
    /// Its standard score.
    Score,
    /// 1 if it is at most this, and otherwise 0.
    AtMost(f64),
}

impl Functional {
    fn of(self, evidence: &Evidence<'_>, value: f64) -> f64 {
        match self {
            Self::Score => evidence.scale.score(value),
            Self::AtMost(threshold) => f64::from(value <= threshold),
        }
    }

    pub fn expected(self, evidence: &Evidence<'_>, forecast: &Forecast) -> Vec<f64> {
        match self {
            Self::Score => evidence.scale.scores(forecast.expected()),
            Self::AtMost(threshold) => forecast.at_most(threshold),
        }
    }

    /// Its lower and its higher value, if it has only two.
    fn two_values(self, evidence: &Evidence<'_>) -> Option<(f64, f64)> {
        match (self, evidence.limits) {
            (Self::AtMost(_), _) => Some((0.0, 1.0)),
            (Self::Score, Limits { floor: Some(floor), ceiling: Some(ceiling), is_two_valued: true, .. }) => {
                Some((evidence.scale.score(floor), evidence.scale.score(ceiling)))
            }
            (Self::Score, _) => None,
        }
    }
}

pub(super) struct Integral<'a> {
    pub evidence: &'a Evidence<'a>,
    functional: Functional,
    /// At each observed site, its mean over the runs there, and that less what its fold expected. The latter is 0 at
    /// a site that is not typical, which counts through the shifts alone.
    pub observed: Vec<f64>,
    pub residuals: Vec<f64>,
    /// What the whole emulator expects.
    pub at_draws: Vec<f64>,
    pub at_sites: Vec<f64>,
    /// Each fold's integral, less the whole's.
    pub shifts: Vec<f64>,
    /// Where there are only two values, the squared residual that the folds themselves expect.
    doubt: f64,
}

impl<'a> Integral<'a> {
    pub fn new(evidence: &'a Evidence<'a>, functional: Functional) -> Self {
        let mean_of = |(_, values): &(usize, &[f64])| {
            values.iter().map(|&value| functional.of(evidence, value)).sum::<f64>() / values.len() as f64
        };
        let observed: Vec<f64> = evidence.runs.iter().map(mean_of).collect();
        let weights = &evidence.estimator.probe_weights;
        let whole = dot(weights, &functional.expected(evidence, &evidence.at_probes));
        let mut residuals = observed.clone();
        let mut shifts = Vec::new();
        let mut doubt = 0.0;
        for fold in &evidence.folds {
            for (&place, expected) in fold.places.iter().zip(functional.expected(evidence, &fold.at_places)) {
                residuals[place] -= expected;
            }
            let at_probes = functional.expected(evidence, &fold.at_probes);
            shifts.push(dot(weights, &at_probes) - whole);
            if let Some((low, high)) = functional.two_values(evidence) {
                let variances = at_probes.iter().zip(weights).map(|(mean, w)| w * (mean - low) * (high - mean));
                doubt += variances.sum::<f64>() / evidence.folds.len() as f64;
            }
        }
        for (place, &(site, _)) in evidence.runs.iter().enumerate() {
            if !evidence.is_typical[site] {
                residuals[place] = 0.0;
            }
        }
        let at_draws = functional.expected(evidence, &evidence.at_draws);
        let at_sites = functional.expected(evidence, &evidence.at_sites);
        Self { evidence, functional, observed, residuals, at_draws, at_sites, shifts, doubt }
    }

    /// The mean squared error of the folds at a site.
    pub fn held_out_square(&self) -> f64 {
        let seen = dot(&self.residuals, &self.residuals) / self.evidence.typical_count();
        // Few runs lie near a threshold, so their errors alone say little.
        if self.doubt > 0.0 { self.doubt.midpoint(seen) } else { seen }
    }

    /// The same for a single run, which has the noise that a mean of replicates has lost.
    pub fn run_square(&self) -> f64 {
        let runs = self.evidence.runs.iter().zip(&self.observed);
        let scatter = |((_, values), mean): (&(usize, &[f64]), &f64)| {
            let squares = values.iter().map(|&value| (self.functional.of(self.evidence, value) - mean).powi(2));
            squares.sum::<f64>() / values.len() as f64
        };
        self.held_out_square() + runs.map(scatter).sum::<f64>() / self.observed.len() as f64
    }

    /// The mean: the node average, plus all but the share `fallback` of what the emulator says that it misses.
    ///
    /// The emulator stands in at the nodes that have no run. As it is taken off again at the nodes, its bias cancels.
    pub fn mean(&self, fallback: f64) -> Estimand {
        let Evidence { estimator, places, .. } = self.evidence;
        let sites = self.balanced_sites();
        let at_nodes = sites.iter().map(|&site| self.at_sites[site]).sum::<f64>() / sites.len() as f64;
        let misses: Vec<f64> =
            sites.iter().filter_map(|&site| Some(self.observed[places[site]?] - self.at_sites[site])).collect();
        let bias = misses.iter().sum::<f64>() / misses.len() as f64;
        let gap = dot(&estimator.draws.weights, &self.at_draws) - at_nodes;
        let mut estimand = self.estimand(at_nodes + bias + (1.0 - fallback) * gap, fallback);
        // The truth may lie as far out as the process alone would go. An arm grows by c² times the growth, and c² is
        // about 6.
        let Evidence { at_draws, scale, .. } = self.evidence;
        for (draw, predicted, free) in at_draws.held_back() {
            let excess = estimator.draws.weights[draw] * (scale.score(free) - scale.score(predicted));
            let (below, above) = &mut estimand.budget.growth;
            let side = if excess < 0.0 { below } else { above };
            *side += excess.abs() / 6.0;
        }
        estimand.budget.node_variance += self.unchecked_variance();
        if let Some((low, high)) = self.functional.two_values(self.evidence) {
            // The runs show on which side of a jump they lie, and not how near. So about one of them is in doubt.
            let one_run = (high - low) / self.observed.len() as f64;
            let budget = &mut estimand.budget;
            budget.node_variance += 0.5 * self.unsampled() * one_run * one_run;
            let growth = wilson_growth(budget, estimand.value.max(low + one_run).min(high - one_run), (low, high));
            budget.growth = (budget.growth.0.max(-growth), budget.growth.1.max(growth));
        }
        estimand
    }

    /// The folds can be almost exact while the process is unsure beyond the outermost nodes, where none is checked.
    fn unchecked_variance(&self) -> f64 {
        /// In the output's variance. Where the process has larger doubts, the folds see them. Heuristic.
        const MOST: f64 = 4e-6;
        let Evidence { estimator, at_draws, .. } = self.evidence;
        let doubt: f64 = at_draws.sds().iter().zip(&estimator.draws.weights).map(|(sd, w)| w * sd * sd).sum();
        self.unsampled() * (doubt / self.observed.len() as f64).min(MOST)
    }

    /// The share of the output's distribution that lies below the true `p` quantile, where the nodes' own has the weight
    /// `of_nodes` in it. The `misfit` is n times the share of the variance that the emulator leaves.
    pub fn share(&self, p: f64, of_nodes: f64, misfit: f64) -> Estimand {
        let count = self.observed.len() as f64;
        let unsampled = self.unsampled();
        // Runs that the emulator does not rest on show its bias.
        let unused =
            self.evidence.runs.iter().zip(&self.observed).skip(self.evidence.estimator.tuning.process.sites_to_predict);
        let misses: f64 = unused.map(|((site, _), observed)| observed - self.at_sites[*site]).sum();
        let mut estimand = self.estimand(p - (1.0 - of_nodes) * unsampled * misses / count, of_nodes);
        // Where not even one run is expected beyond the quantile, only a fit without fault can be trusted.
        let tail = p.min(1.0 - p);
        let unchecked = (tail * (1.0 - count * tail).max(0.0)).powi(2) * misfit.min(1.0);
        let as_random = of_nodes * p * (1.0 - p) / count;
        estimand.budget.node_variance = estimand.budget.node_variance.max(unsampled * as_random.max(unchecked));
        let growth = wilson_growth(&estimand.budget, p, (0.0, 1.0));
        estimand.budget.growth = (-growth, growth);
        estimand
    }

    /// The site of each node that stands for the draws.
    pub fn balanced_sites(&self) -> Vec<usize> {
        let Evidence { estimator, outcome, .. } = self.evidence;
        outcome.balanced().into_iter().map(|node| estimator.sites.of_nodes[node]).collect()
    }

    /// The weight of the draws that were not run. Those that were leave no doubt but their noise.
    pub fn unsampled(&self) -> f64 {
        let Evidence { estimator, places, .. } = self.evidence;
        let were_run = estimator.sites.among_draws.iter().filter(|&&(_, site)| places[site].is_some());
        (1.0 - were_run.map(|&(draw, _)| estimator.draws.weights[draw]).sum::<f64>()).max(0.0)
    }
}

/// The slope of a variance that goes with p·(1 − p), as in Wilson's interval, for a `mean` of two values.
fn wilson_growth(budget: &Budget, mean: f64, (low, high): (f64, f64)) -> f64 {
    budget.variance() * (low + high - 2.0 * mean) / ((mean - low) * (high - mean))
}
