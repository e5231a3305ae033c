//! All that the emulator and its folds say of one output, and the assessment that follows from it.

use gibbsquad_core::Standardiser;
use gibbsquad_emulator::{Forecast, Limits, Observations};

use super::Emulated;
use super::distribution::{distribution, sketch};
use super::functional::{Functional, Integral};
use crate::intervals::MANY_OUTPUTS;
use crate::{Assessment, Chance, Ends, Estimand, Estimator, Fit, Outcome};

/// What a process says that did not see some runs.
pub(super) struct HeldOut {
    /// Those runs' places among the output's sites.
    pub places: Vec<usize>,
    pub at_places: Forecast,
    pub at_probes: Forecast,
}

pub(super) struct Evidence<'a> {
    pub estimator: &'a Emulated<'a>,
    pub outcome: &'a Outcome<'a>,
    observations: &'a Observations,
    /// Each observed site with its values.
    pub runs: Vec<(usize, &'a [f64])>,
    /// Each site's place among those.
    pub places: Vec<Option<usize>>,
    /// Whether each site is [typical](Outcome::typical).
    pub is_typical: Vec<bool>,
    pub scale: Standardiser,
    pub limits: Limits,
    pub at_draws: Forecast,
    pub at_sites: Forecast,
    pub at_probes: Forecast,
    pub half: HeldOut,
    pub folds: Vec<HeldOut>,
    /// The factor by which the sds of those forecasts were multiplied.
    pub widening: f64,
}

impl<'a> Evidence<'a> {
    /// From the whole's forecasts at the draws, sites and probes; and those of the half and then of each fold.
    pub fn new(
        estimator: &'a Emulated<'a>,
        outcome: &'a Outcome<'a>,
        observations: &'a Observations,
        [at_draws, at_sites, at_probes]: [Forecast; 3],
        mut folds: Vec<HeldOut>,
    ) -> Self {
        let mut places = vec![None; estimator.sites.points.len()];
        for (place, &site) in observations.sites().iter().enumerate() {
            places[site] = Some(place);
        }
        let mut is_typical = vec![false; places.len()];
        outcome.typical().into_iter().for_each(|node| is_typical[estimator.sites.of_nodes[node]] = true);
        let (scale, half) = (outcome.scale(), folds.remove(0));
        let (limits, runs) = (Limits::of(observations.values()), observations.iter().collect());
        let mut evidence = Self {
            estimator,
            outcome,
            observations,
            runs,
            places,
            is_typical,
            scale,
            limits,
            at_draws,
            at_sites,
            at_probes,
            half,
            folds,
            widening: 1.0,
        };
        evidence.calibrate();
        evidence
    }

    /// A kernel that was fitted to few runs is too sure of itself, so its sds are matched to the held-out errors.
    fn calibrate(&mut self) {
        /// So many runs' worth of belief that the sds are right, and the most that one wild run may count.
        const PRIOR_RUNS: f64 = 4.0;
        const WILDEST: f64 = 5.0;
        let (mut squares, mut count) = (PRIOR_RUNS, PRIOR_RUNS);
        for surprise in self.surprises() {
            squares += surprise.abs().min(WILDEST).powi(2);
            count += 1.0;
        }
        self.widening = (squares / count).sqrt().powf(self.estimator.tuning.calibration.widening);
        let of_folds = self.folds.iter_mut().flat_map(|fold| [&mut fold.at_places, &mut fold.at_probes]);
        for forecast in [&mut self.at_draws, &mut self.at_sites, &mut self.at_probes].into_iter().chain(of_folds) {
            forecast.widen(self.widening);
        }
    }

    /// Each run's held-out error, in the sds that were forecast for it.
    pub fn surprises(&self) -> impl Iterator<Item = f64> {
        let held_out = self.folds.iter().flat_map(|fold| fold.places.iter().enumerate().map(move |at| (fold, at)));
        held_out.flat_map(|(fold, (point, &place))| {
            self.runs[place].1.iter().filter_map(move |&value| fold.at_places.surprise(point, value))
        })
    }

    pub fn assess(&self, quantiles: &[f64]) -> Assessment {
        let mean = Integral::new(self, Functional::Score);
        let count = self.runs.len() as f64;
        let misfit = count * mean.held_out_square();
        let fallback = misfit / (misfit + self.estimator.tuning.calibration.trust);
        let sketch = sketch(self);
        let is_only_drawn = quantiles.is_empty() && self.outcome.thresholds.is_empty();
        let (distribution, of_nodes) = if is_only_drawn && self.estimator.outcomes.len() > MANY_OUTPUTS {
            (sketch.clone(), 0.0)
        } else {
            distribution(self, misfit)
        };
        let share =
            |&p: &f64| Integral::new(self, Functional::AtMost(distribution.edge_near(p))).share(p, of_nodes, misfit);
        let of_quantile = |p: &f64| {
            let share = share(p);
            Estimand { value: distribution.snap(share.value), ..share }
        };
        let chance = |&threshold: &f64| {
            let value = distribution.ranks_of(threshold)[1] as f64 / distribution.values().len() as f64;
            if value == 0.0 || value == 1.0 {
                return Chance::never_seen(value, count, self.estimator.sources());
            }
            let Estimand { value: share, mut budget, loadings } = share(&value);
            // However rare the event, its variance grows no faster than that of random runs. It does not shrink towards
            // zero, since a poor fit can put far too much into a tail.
            let growth = budget.growth.1.clamp(-1.0 / count, 1.0 / count);
            budget.growth = ((-growth).max(0.0), growth.max(0.0));
            // A good fit vouches for the draws that were not run, and a poor one for no more than the runs.
            let trials = (count / misfit.min(1.0)).min(self.estimator.effective_draws);
            Chance { estimand: Estimand { value: (2.0 * value - share).clamp(0.0, 1.0), budget, loadings }, trials }
        };
        let explained = (1.0 - mean.run_square()).max(0.0);
        Assessment {
            mean: mean.mean(fallback),
            scale: self.scale,
            ends: Ends::of(self.outcome, self.observations, |site| self.is_typical[site], Some(&sketch)),
            unexplored: self.outcome.unexplored(),
            trials: count,
            shares: quantiles.iter().map(of_quantile).collect(),
            chances: self.outcome.thresholds.iter().map(chance).collect(),
            distribution,
            fit: Some(Fit { explained, noise: self.noise_share(), decay: self.decay(&mean) }),
        }
    }

    /// The result at a site that was run once. With replicates, the forecast is a better guide to the next run.
    pub fn only_result(&self, site: usize) -> Option<f64> {
        match self.runs[self.places[site]?] {
            (_, &[value]) => Some(value),
            _ => None,
        }
    }

    /// The number of typical sites.
    pub fn typical_count(&self) -> f64 {
        self.is_typical.iter().filter(|&&is_typical| is_typical).count() as f64
    }

    /// The variance between replicates, as a share of the whole.
    fn noise_share(&self) -> Option<f64> {
        let scatter = |(_, values): &(usize, &[f64])| {
            let scores: Vec<f64> = values.iter().map(|&value| self.scale.score(value)).collect();
            (values.len() as f64 * Standardiser::uniform(&scores).sd().powi(2), values.len() as f64 - 1.0)
        };
        let (squares, freedom) = self.runs.iter().map(scatter).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        if freedom > 0.0 {
            Some((squares / freedom).min(1.0))
        } else {
            (!self.outcome.replicates.is_empty()).then_some(0.0)
        }
    }

    /// The b for which the held-out squared error falls as n⁻ᵇ, from the half against the folds on the same runs.
    fn decay(&self, mean: &Integral<'_>) -> f64 {
        /// Two points on a curve show little, and a steep fall does not last.
        const STEEPEST: f64 = 1.5;
        let (mut of_half, mut of_folds) = (0.0, 0.0);
        for (&place, expected) in self.half.places.iter().zip(Functional::Score.expected(self, &self.half.at_places)) {
            if self.is_typical[self.runs[place].0] {
                of_half += (mean.observed[place] - expected).powi(2);
                of_folds += mean.residuals[place].powi(2);
            }
        }
        let growth = 2.0 * (1.0 - 1.0 / self.estimator.tuning.process.folds as f64);
        let decay = (of_half / of_folds).ln() / growth.ln();
        if decay > 0.0 { decay.min(STEEPEST) } else { 0.0 }
    }
}
