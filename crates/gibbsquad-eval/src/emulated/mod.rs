//! The default estimator: an emulator averaged over all draws, with the node average to fall back on.

mod assessment;
mod atoms;
mod budget;
mod distribution;
mod evidence;
mod functional;
mod prediction;
mod steering;

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::stein::Controls;
use gibbsquad_core::{BatchLayout, Column, Error, Monitor, Points, Standardiser};
use gibbsquad_emulator::{Emulator, Forecast, Inputs, Split};

use self::evidence::{Evidence, HeldOut};
pub use self::prediction::{HeldOutRun, Predicted};
pub use self::steering::Steering;
use crate::sites::Sites;
use crate::{Assessment, Calibration, EmulatorTuning, Estimator, Outcome, Population, check_nodes};

/// Predictions held at once, over all outputs of a block.
const PREDICTIONS_AT_ONCE: usize = 1 << 19;

/// Beyond this many predictions in all, the draws are compressed further, down to [`DRAWS_FOR_MANY`].
const MOST_PREDICTIONS: usize = 1 << 24;
const DRAWS_FOR_MANY: usize = 4096;

/// The draws on which the folds' estimates are compared.
const PROBES: usize = 1024;

/// Fewer sources show as well how the errors go together, and are quicker to simulate.
const BATCHES_IN_A_SOURCE: usize = 4;

/// The nodes and the draws that they stand for.
#[derive(Debug, Clone, Copy)]
pub struct Quadrature<'a> {
    /// The nodes, in their well-spread order.
    pub nodes: &'a Points,
    /// What their coordinates stand for.
    pub columns: &'a [Column],
    /// The draws.
    pub population: &'a Population,
    /// Their effective number for a typical function.
    pub effective_draws: f64,
}

/// A Gaussian process for each output, averaged over all draws.
pub struct Emulated<'a> {
    outcomes: &'a [Outcome<'a>],
    /// The outputs that vary, in the emulator's order.
    varying: Vec<usize>,
    emulator: Emulator,
    sites: Sites,
    /// Under the weights that balance any controls.
    draws: Population,
    controls: Option<Controls>,
    layout: BatchLayout,
    features: Mat<f64>,
    probe_features: Mat<f64>,
    probe_weights: Vec<f64>,
    effective_draws: f64,
    /// Standard normal values in a fixed random order, one for each simulated run.
    deviations: Vec<f64>,
    tuning: EmulatorTuning,
}

impl<'a> Emulated<'a> {
    /// Learns the `outcomes` of runs at the nodes.
    ///
    /// # Errors
    ///
    /// If the nodes, draws and results do not fit together, an output that varies has values at fewer than three
    /// different points, or `monitor` cancels.
    pub fn new(
        quadrature: &Quadrature<'_>,
        outcomes: &'a [Outcome<'a>],
        tuning: &EmulatorTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let Quadrature { nodes, columns, population, effective_draws } = *quadrature;
        Outcome::check_all(outcomes, nodes.len())?;
        if !population.is_consistent() || population.points.dim() != nodes.dim() || columns.len() != nodes.dim() {
            return Err(Error::Settings("the nodes and the draws do not fit together".into()));
        }
        let mut draws = population.compressed_to((MOST_PREDICTIONS / outcomes.len().max(1)).max(DRAWS_FOR_MANY));
        let sites = Sites::new(nodes, &draws.points);
        let varies = |&output: &usize| !Standardiser::uniform(&outcomes[output].all()).is_constant();
        let varying: Vec<usize> = (0..outcomes.len()).filter(varies).collect();
        let runs: Vec<_> = varying.iter().map(|&output| sites.observe(&outcomes[output])).collect();
        for runs in &runs {
            check_nodes(runs.sites().len())?;
        }

        let inputs = Inputs::new(&draws.measure()?, columns, &sites.points, &tuning.process);
        let controls = draws.scores.take().and_then(|scores| Controls::new(&scores, &draws.weights, effective_draws));
        if let Some(controls) = &controls {
            draws.weights.clone_from(&controls.weights);
        }
        let probes = draws.compressed_to(PROBES);
        Ok(Self {
            outcomes,
            varying,
            features: inputs.features_of(&draws.points),
            probe_features: inputs.features_of(&probes.points),
            probe_weights: probes.weights,
            emulator: Emulator::learn(inputs, &sites.points, runs, &tuning.process, monitor)?,
            sites,
            layout: draws.layout(),
            deviations: distribution::deviations(draws.weights.len()),
            draws,
            controls,
            effective_draws,
            tuning: *tuning,
        })
    }

    /// Takes other constants, with no need to learn again.
    pub fn recalibrate(&mut self, calibration: Calibration) {
        self.tuning.calibration = calibration;
    }

    /// The emulator's numbers for the outputs of a block, unless they never varied.
    fn group_of(&self, block: &[usize]) -> Vec<usize> {
        block.iter().filter_map(|output| self.varying.binary_search(output).ok()).collect()
    }

    /// For some of the emulator's outputs that are in one group.
    fn evidence(&self, group: &[usize]) -> Result<Vec<Evidence<'_>>, Error> {
        let whole = self.emulator.fit(group, Split::Whole)?;
        let at_draws = whole.forecast(self.features.as_ref());
        let at_sites = whole.forecast(self.emulator.sites());
        let at_probes = whole.forecast(self.probe_features.as_ref());
        let forecasts = at_draws.into_iter().zip(at_sites).zip(at_probes).map(|((a, b), c)| [a, b, c]);
        let gather = |((&output, forecasts), held_out): ((&usize, [Forecast; 3]), Vec<HeldOut>)| {
            Evidence::new(self, &self.outcomes[self.varying[output]], self.emulator.runs(output), forecasts, held_out)
        };
        Ok(group.iter().zip(forecasts).zip(self.splits_of(group)?).map(gather).collect())
    }

    /// For each output of a group, what the half says, and then each fold.
    fn splits_of(&self, group: &[usize]) -> Result<Vec<Vec<HeldOut>>, Error> {
        let observed = self.emulator.runs(group[0]).sites();
        let sites = self.emulator.sites();
        let mut by_output: Vec<Vec<HeldOut>> = group.iter().map(|_| Vec::new()).collect();
        for split in self.emulator.splits() {
            let is_held_out = |&place: &usize| self.emulator.holds_out(group[0], split, place);
            let places: Vec<usize> = (0..observed.len()).filter(is_held_out).collect();
            if places.is_empty() {
                continue;
            }
            let fitted = self.emulator.fit(group, split)?;
            let features = Mat::from_fn(places.len(), sites.ncols(), |i, k| sites[(observed[places[i]], k)]);
            // Only the folds are compared on the probes.
            let probes = if split == Split::Half { 0 } else { self.probe_weights.len() };
            let at_probes = fitted.forecast(self.probe_features.subrows(0, probes));
            let forecasts = fitted.forecast(features.as_ref()).into_iter().zip(at_probes);
            for (splits, (at_places, at_probes)) in by_output.iter_mut().zip(forecasts) {
                splits.push(HeldOut { places: places.clone(), at_places, at_probes });
            }
        }
        Ok(by_output)
    }
}

impl Estimator for Emulated<'_> {
    /// Each site's residual, each few batches of draws, and each fold.
    fn sources(&self) -> usize {
        self.sites.points.len() + self.layout.weights.len().div_ceil(BATCHES_IN_A_SOURCE) + self.tuning.process.folds
    }

    fn blocks(&self, _: usize) -> Vec<Vec<usize>> {
        let size = (PREDICTIONS_AT_ONCE / self.draws.weights.len()).max(1);
        let outputs = |group: &[usize]| group.iter().map(|&output| self.varying[output]).collect();
        let groups = self.emulator.groups();
        let mut blocks: Vec<Vec<usize>> = groups.iter().flat_map(|group| group.chunks(size)).map(outputs).collect();
        let flat: Vec<usize> = (0..self.outcomes.len()).filter(|k| self.varying.binary_search(k).is_err()).collect();
        blocks.extend(flat.chunks(size).map(<[usize]>::to_vec));
        blocks
    }

    fn assess(&self, block: &[usize], quantiles: &[f64]) -> Result<Vec<Assessment>, Error> {
        let group = self.group_of(block);
        if group.is_empty() {
            let flat =
                |&k: &usize| Assessment::flat(&self.outcomes[k], self.effective_draws, quantiles, self.sources());
            return Ok(block.iter().map(flat).collect());
        }
        Ok(self.evidence(&group)?.iter().map(|evidence| evidence.assess(quantiles)).collect())
    }
}
