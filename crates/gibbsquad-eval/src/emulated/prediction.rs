//! What the emulator says of single points, for drivers, figures and users' own analyses.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use gibbsquad_core::{Error, Monitor, Points, Standardiser, Uncounted, WeightedPoints};
use gibbsquad_emulator::{Bounds, Grid, Noise, Samples, Simulation, Split, Trends};
use rayon::prelude::*;

use super::comparison::Comparison;
use super::composition::Rounding;
use super::{Emulated, SIMULATED, moments};
use crate::drivers::{Explained, Explainer};
use crate::estimator::each_question;
use crate::sites::Sites;
use crate::{Quantity, Sorted};

/// Shares over so many balanced draws are within about 0.01 of those over all.
const DRAWS_FOR_DRIVERS: usize = 1 << 13;

/// The most of those times outputs with kernels of their own, unless that leaves fewer than are simulated at once.
const MOST_FOR_DRIVERS: usize = 1 << 20;
const POINTS_AT_ONCE: usize = 1 << 10;

/// The sets of regressions that are kept for quantities that are defined at the same draws.
const MOST_EXPLAINERS: usize = 8;

/// One quantity at some points.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predicted {
    /// What a run at each is expected to give. NaN where it is more likely undefined than not.
    pub means: Vec<f64>,
    /// How far it may be from that, through the emulator's error and any noise that counts.
    pub sds: Vec<f64>,
}

/// A result, and what was expected of it by a process that had not seen it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HeldOutRun {
    /// The run's node, from 0.
    pub node: usize,
    /// The simulator's.
    pub result: f64,
    /// The emulator's.
    pub predicted: f64,
}

impl Emulated {
    /// The first column that had one sign in all draws and lacks it at one of these `points`, so that nothing can be
    /// predicted there.
    pub fn column_of_wrong_sign(&self, points: &Points) -> Option<usize> {
        self.emulator.inputs().column_of_wrong_sign(points)
    }

    pub(super) fn check_points(&self, points: &Points) -> Result<(), Error> {
        if points.dim() != self.sites.points.dim() || self.column_of_wrong_sign(points).is_some() {
            return Err(Error::Settings("the runs and the points do not fit together".into()));
        }
        Ok(())
    }

    /// Each quantity at the `points`, which have the runs' columns. One that was run once keeps its result.
    ///
    /// # Errors
    ///
    /// If the points have other columns or [signs](Self::column_of_wrong_sign), or `monitor` cancels.
    pub fn predict(
        &self,
        quantities: &[Quantity],
        points: &Points,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Predicted>, Error> {
        self.check_points(points)?;
        let checked = self.checked(quantities, monitor)?;
        monitor.begin("predicting", points.len());
        let of_chunk = |start: usize| {
            let chunk = points.select(start..points.len().min(start + POINTS_AT_ONCE));
            let predicted = self.map_predictions(quantities, &checked, &chunk, Ok, &Uncounted(monitor))?;
            monitor.advance(chunk.len()).map(|()| predicted)
        };
        let chunks = (0..points.len()).into_par_iter().step_by(POINTS_AT_ONCE).map(of_chunk);
        let mut all = vec![Predicted::default(); quantities.len()];
        for chunk in chunks.collect::<Result<Vec<_>, Error>>()? {
            for (all, more) in all.iter_mut().zip(chunk) {
                all.means.extend(more.means);
                all.sds.extend(more.sds);
            }
        }
        Ok(all)
    }

    /// For each quantity, the shares of its variance that the parameters explain. `None` for one that never varied.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn drivers(&self, quantities: &[Quantity], monitor: &dyn Monitor) -> Result<Vec<Option<Explained>>, Error> {
        let affordable = MOST_FOR_DRIVERS / self.emulator.leaders().len().max(1) / self.noise.repeats();
        let draws = self.target.population.compressed_to(affordable.clamp(POINTS_AT_ONCE, DRAWS_FOR_DRIVERS));
        // One for each set of draws at which a quantity is defined.
        let explainers: Mutex<HashMap<Vec<usize>, Arc<Explainer>>> = Mutex::default();
        let explainer_at = |rows: &Vec<usize>| -> Result<Arc<Explainer>, Error> {
            let known = || explainers.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(explainer) = known().get(rows) {
                return Ok(Arc::clone(explainer));
            }
            let weights: Vec<f64> = rows.iter().map(|&row| draws.weights[row]).collect();
            let effective = self.target.effective_draws * weights.iter().sum::<f64>();
            let measure = WeightedPoints::new(draws.points.select(rows.iter().copied()), weights)?;
            let explainer = Arc::new(Explainer::new(&measure, &self.runs.columns, effective)?);
            let mut known = known();
            if known.len() < MOST_EXPLAINERS {
                known.insert(rows.clone(), Arc::clone(&explainer));
            }
            Ok(explainer)
        };
        explainer_at(&(0..draws.weights.len()).collect())?;
        let explain = |Predicted { means, sds }: Predicted| {
            let rows: Vec<usize> = (0..means.len()).filter(|&row| !means[row].is_nan()).collect();
            let [means, sds] = [means, sds].map(|all| rows.iter().map(|&row| all[row]).collect());
            Ok(if rows.len() < 2 { None } else { explainer_at(&rows)?.explain(&Predicted { means, sds }) })
        };
        let checked = self.checked(quantities, monitor)?;
        self.map_predictions(quantities, &checked, &draws.points, explain, monitor)
    }

    /// For each quantity, all its runs as the folds predict them. One that never varied has none.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn held_out(&self, quantities: &[Quantity], monitor: &dyn Monitor) -> Result<Vec<Vec<HeldOutRun>>, Error> {
        self.map_runs(quantities, |runs| runs.held_out_runs(), monitor)
    }

    fn checked(&self, quantities: &[Quantity], monitor: &dyn Monitor) -> Result<Vec<Checked>, Error> {
        self.map_runs(quantities, Checked::of, monitor)
    }

    fn map_runs<T: Send>(
        &self,
        quantities: &[Quantity],
        keep: fn(&Comparison<'_>) -> T,
        monitor: &dyn Monitor,
    ) -> Result<Vec<T>, Error> {
        each_question(&self.blocks_of(quantities.iter(), SIMULATED), "checking", monitor, |block| {
            let block: Vec<&Quantity> = block.iter().map(|&place| &quantities[place]).collect();
            Ok(self.compare_at_sites(&block)?.iter().map(keep).collect())
        })
    }

    /// Only a block's predictions are held at once.
    fn map_predictions<T: Send>(
        &self,
        quantities: &[Quantity],
        checked: &[Checked],
        points: &Points,
        keep: impl Fn(Predicted) -> Result<T, Error> + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Vec<T>, Error> {
        let grid = Arc::new(Grid::even(self.emulator.inputs().features_of(points)));
        let blocks = self.blocks_of(quantities.iter(), SIMULATED.max(grid.values() / 4));
        let simulation = Simulation::new(&self.emulator, Split::Whole, vec![grid], self.noise, Trends::Damped)?;
        let were_run = Sites::new(&self.sites.points, points).among_draws;
        each_question(&blocks, "predicting", monitor, |block| {
            let own: Vec<&Quantity> = block.iter().map(|&place| &quantities[place]).collect();
            let samples = self.sample(&simulation, &[points], &own, Rounding::WhereCurved)?;
            let predicted =
                |(&place, samples): (&usize, Samples)| checked[place].predict(&samples[0], points.len(), &were_run);
            block.iter().zip(samples).map(predicted).map(&keep).collect()
        })
    }
}

/// What a quantity's real runs say of its simulated ones.
struct Checked {
    scale: Standardiser,
    bounds: Bounds,
    /// Each site's [only result](Comparison::only_result).
    results: Vec<Option<f64>>,
    /// The lower quartile of the folds' sds. No held-out run vouches for a smaller one.
    least_sd: f64,
    /// The factor by which two sds would hold all but the worst twentieth of the held-out runs. The sds that give the
    /// best quantiles are too narrow for single points.
    shortfall: f64,
}

impl Checked {
    fn of(runs: &Comparison<'_>) -> Self {
        let mut of_folds = Vec::new();
        let mut sizes = Vec::new();
        for fold in runs.folds.iter().filter(|_| runs.estimator.noise == Noise::Include) {
            let means = moments::means(&fold.at_sites, fold.sites.len());
            let sds = moments::sds(&fold.at_sites, &means, runs.scale.sd());
            for ((&site, mean), sd) in fold.sites.iter().zip(means).zip(sds).filter(|&(_, sd)| sd > 0.0) {
                of_folds.push(sd);
                sizes.extend(
                    runs.results[site].iter().map(|result| (result - mean).abs() / sd).filter(|it| !it.is_nan()),
                );
            }
        }
        let quantile = |values: &[f64], p: f64| if values.is_empty() { 0.0 } else { Sorted::new(values).at(p) };
        Self {
            scale: runs.scale,
            bounds: runs.outcome.known_bounds(),
            results: (0..runs.results.len()).map(|site| runs.only_result(site)).collect(),
            least_sd: quantile(&of_folds, 0.25),
            shortfall: (quantile(&sizes, 0.95) / 2.0).clamp(1.0, 10.0),
        }
    }

    /// From simulated `values` at so many `points`, of which those that `were_run` come with their sites.
    fn predict(&self, values: &[f64], points: usize, were_run: &[(usize, usize)]) -> Predicted {
        let mut means = moments::likely_means(values, points);
        let mut sds = moments::sds(values, &means, self.scale.sd());
        for (mean, sd) in means.iter_mut().zip(&mut sds).filter(|(mean, _)| !mean.is_nan()) {
            let widened = (self.shortfall * sd.max(self.least_sd)).min(0.5 * self.bounds.width());
            (*mean, *sd) = if self.scale.is_constant() {
                (self.scale.mean(), 0.0)
            } else {
                (self.bounds.clamp(*mean), if *sd > 0.0 { widened } else { 0.0 })
            };
        }
        for &(point, site) in were_run {
            if let Some(result) = self.results[site] {
                means[point] = result;
                sds[point] = if result.is_nan() { result } else { 0.0 };
            }
        }
        Predicted { means, sds }
    }
}

impl Comparison<'_> {
    fn held_out_runs(&self) -> Vec<HeldOutRun> {
        let mut runs = Vec::new();
        for (site, predicted) in
            self.held_out(moments::means).into_iter().enumerate().filter(|_| !self.scale.is_constant())
        {
            let node = self.estimator.sites.nodes[site][0];
            runs.extend(self.results[site].iter().map(|&result| HeldOutRun { node, result, predicted }));
        }
        runs.retain(|run| !run.result.is_nan() && !run.predicted.is_nan());
        runs
    }
}
