//! What the emulator says of single points, for drivers, figures and users' own analyses.

use gibbsquad_core::{Error, Monitor, Points};
use gibbsquad_emulator::{Forecast, Split};

use super::Emulated;
use super::evidence::Evidence;
use crate::drivers::{Explained, Explainer};
use crate::estimator::each_output;
use crate::sites::Sites;
use crate::{Estimator, Quadrature, Sorted};

/// Shares over so many balanced draws are within about 0.01 of those over all.
const DRAWS_FOR_DRIVERS: usize = 1 << 13;

/// One output at some points.
#[derive(Debug, Clone, PartialEq)]
pub struct Predicted {
    /// What a run at each is expected to give.
    pub means: Vec<f64>,
    /// How far it may be from that, through the emulator's error and the simulator's noise.
    pub sds: Vec<f64>,
}

/// A result, and what was expected of it by a process that had not seen it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeldOutRun {
    /// The simulator's.
    pub result: f64,
    /// The emulator's.
    pub predicted: f64,
}

impl Emulated<'_> {
    /// Each output at the `points`, which have the nodes' columns. One that was run once keeps its result.
    ///
    /// # Errors
    ///
    /// If the points have other columns, or `monitor` cancels.
    pub fn predict(&self, points: &Points, monitor: &dyn Monitor) -> Result<Vec<Predicted>, Error> {
        self.map_predictions(points, |predicted| predicted, monitor)
    }

    /// For each output, the shares of its variance that the parameters explain. `None` for one that never varied.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn drivers(&self, of: &Quadrature<'_>, monitor: &dyn Monitor) -> Result<Vec<Option<Explained>>, Error> {
        let draws = of.population.compressed_to(DRAWS_FOR_DRIVERS);
        let explainer = Explainer::new(&draws.measure()?, of.columns, of.effective_draws)?;
        self.map_predictions(&draws.points, |predicted| explainer.explain(&predicted), monitor)
    }

    /// For each output, all its runs as the folds predict them. One that never varied has none.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn held_out(&self, monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>, Error> {
        each_output(&self.blocks(0), "predicting", monitor, |block| {
            let group = self.group_of(block);
            if group.is_empty() {
                return Ok(vec![Vec::new(); block.len()]);
            }
            Ok(self.evidence(&group)?.iter().map(Evidence::held_out_runs).collect())
        })
    }

    /// Only a block's predictions are held at once.
    fn map_predictions<T: Send>(
        &self,
        points: &Points,
        keep: impl Fn(Predicted) -> T + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Vec<T>, Error> {
        if points.dim() != self.sites.points.dim() {
            return Err(Error::Settings("the nodes and the points do not fit together".into()));
        }
        let features = self.emulator.inputs().features_of(points);
        let were_run = Sites::new(&self.sites.points, points).among_draws;
        let flat = |&output: &usize| {
            let value = self.outcomes[output].all()[0];
            keep(Predicted { means: vec![value; points.len()], sds: vec![0.0; points.len()] })
        };
        each_output(&self.blocks(0), "predicting", monitor, |block| {
            let group = self.group_of(block);
            if group.is_empty() {
                return Ok(block.iter().map(flat).collect());
            }
            let forecasts = self.emulator.fit(&group, Split::Whole)?.forecast(features.as_ref());
            let predict =
                |(forecast, evidence): (Forecast, Evidence<'_>)| keep(evidence.predicted(forecast, &were_run));
            Ok(forecasts.into_iter().zip(self.evidence(&group)?).map(predict).collect())
        })
    }
}

impl Evidence<'_> {
    /// From the whole's `forecast` at some points, of which those that `were_run` come with their sites.
    fn predicted(&self, mut forecast: Forecast, were_run: &[(usize, usize)]) -> Predicted {
        forecast.widen(self.widening);
        let mut means = forecast.expected();
        forecast.widen_to(self.least_checked_sd());
        forecast.widen(self.shortfall());
        let mut sds = forecast.spreads(&means);
        for &(point, site) in were_run {
            if let Some(result) = self.only_result(site) {
                means[point] = result;
                sds[point] = 0.0;
            }
        }
        Predicted { means, sds }
    }

    /// The further factor by which two sds would hold all but the worst twentieth of the held-out runs. The sds that
    /// give the best quantiles are too narrow for single points.
    fn shortfall(&self) -> f64 {
        let sizes = Sorted::new(&self.surprises().map(f64::abs).collect::<Vec<_>>());
        if sizes.values().is_empty() { 1.0 } else { (sizes.at(0.95) / 2.0).max(1.0) }
    }

    /// The lower quartile of the folds' sds. No held-out run vouches for a smaller one.
    fn least_checked_sd(&self) -> f64 {
        Sorted::new(&self.folds.iter().flat_map(|fold| fold.at_places.sds()).copied().collect::<Vec<_>>()).at(0.25)
    }

    fn held_out_runs(&self) -> Vec<HeldOutRun> {
        let mut runs = Vec::new();
        for fold in &self.folds {
            for (&place, predicted) in fold.places.iter().zip(fold.at_places.expected()) {
                runs.extend(self.runs[place].1.iter().map(|&result| HeldOutRun { result, predicted }));
            }
        }
        runs
    }
}
