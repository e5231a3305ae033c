//! All that the emulator and its folds say of one output.

use gibbsquad_core::Standardiser;
use gibbsquad_emulator::{Forecast, Limits, Observations};

use super::Emulated;
use crate::Outcome;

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
    pub observations: &'a Observations,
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
        for node in outcome.typical() {
            is_typical[estimator.sites.of_nodes[node]] = true;
        }
        let scale = outcome.scale();
        let half = folds.remove(0);
        let limits = Limits::of(observations.values());
        let runs = observations.iter().collect();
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
        let mut squares = PRIOR_RUNS;
        let mut count = PRIOR_RUNS;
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
}
