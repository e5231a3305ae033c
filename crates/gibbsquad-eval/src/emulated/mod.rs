//! The default estimator: the joint emulator's simulated runs at all draws, checked on runs that it did not see.

mod assessment;
mod atoms;
mod budget;
mod comparison;
mod composition;
mod distribution;
mod estimator;
mod integral;
mod judge;
mod moments;
mod options;
mod prediction;
mod samples;
mod steering;

use std::collections::HashMap;
use std::sync::Arc;

use gibbsquad_core::stein::Controls;
use gibbsquad_core::{BatchLayout, Error, Monitor, Points};
use gibbsquad_emulator::{Emulator, Evidence, Grid, Inputs, Noise, Samples, Simulation, Split, Trends};
use rayon::prelude::*;

use self::comparison::Comparison;
use self::composition::Rounding;
pub use self::prediction::{HeldOutRun, Predicted};
pub use self::steering::Steering;
use crate::interval::MANY_OUTPUTS;
use crate::sites::Sites;
use crate::{Calibration, EmulatorTuning, Outcome, Population, Quantity, RunSet};

/// Simulated runs held at once, over all questions of a block.
const VALUES_AT_ONCE: usize = 1 << 20;

/// Beyond this many draws times outputs, the draws are compressed further, down to [`DRAWS_FOR_MANY`].
const MOST_PREDICTIONS: usize = 1 << 24;
const DRAWS_FOR_MANY: usize = 4096;

/// At least so many runs are simulated, by going over the draws several times if need be.
const SIMULATED: usize = 8000;

/// The draws on which the folds' estimates are compared.
const PROBES: usize = 1024;
const PROBES_FOR_MANY: usize = 512;

/// Fewer sources show as well how the errors go together, and are quicker to simulate.
const BATCHES_IN_A_SOURCE: usize = 4;

/// The distribution that answers are integrals over.
#[derive(Debug, Clone)]
pub struct Target {
    /// Its draws.
    pub population: Arc<Population>,
    /// Their effective number for a typical function.
    pub effective_draws: f64,
}

/// What is known of a simulator beside its runs.
#[derive(Debug, Clone, Default)]
pub struct Assumptions {
    /// If it is known to be stochastic, whether its noise counts in quantiles, chances and drivers.
    pub noise: Option<Noise>,
    /// Outputs that will be [compared](Evidence::pairs).
    pub pairs: Vec<(usize, usize)>,
    /// Outputs that a choice [rests on](Evidence::linked).
    pub linked: Vec<usize>,
}

/// An emulator of all outputs, which is fitted once and then answers any question about them.
pub struct Emulated {
    runs: RunSet,
    target: Target,
    emulator: Arc<Emulator>,
    sites: Sites,
    /// Under the weights that balance any controls.
    draws: Population,
    controls: Option<Controls>,
    layout: BatchLayout,
    probes: Population,
    /// The whole, the half, each fold, and lastly the whole undamped.
    trials: Vec<Trial>,
    noise: Noise,
    tuning: EmulatorTuning,
}

/// Some points, by their rows among the draws and then the sites.
type Rows = [usize];

/// The simulated runs of one split: at the sites that it is tested on, and then at the probes. The half has none at the
/// probes, and the undamped none at the sites. The whole has some at the draws too.
struct Trial {
    sites: Vec<usize>,
    simulation: Simulation,
    /// Each grid's [`Rows`].
    rows: Vec<Vec<usize>>,
}

impl Emulated {
    /// Learns the `runs`.
    ///
    /// # Errors
    ///
    /// If the runs and the draws do not fit together, an output that varies has values at fewer than three different
    /// points, or `monitor` cancels.
    pub fn new(
        runs: RunSet,
        target: Target,
        assumptions: &Assumptions,
        tuning: &EmulatorTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let RunSet { points, columns, outcomes, .. } = &runs;
        let population = &target.population;
        Outcome::check_all(outcomes, points.len())?;
        if !population.is_consistent() || population.points.dim() != points.dim() || columns.len() != points.dim() {
            return Err(Error::Settings("the nodes and the draws do not fit together".into()));
        }
        let noise = assumptions.noise.unwrap_or_default();
        let affordable = MOST_PREDICTIONS / outcomes.len().max(1) / noise.repeats();
        let draws = population.compressed_to(affordable.max(DRAWS_FOR_MANY));
        let sites = Sites::of(points);
        let outputs: Vec<_> = outcomes.par_iter().map(|outcome| sites.observe(outcome)).collect();
        for output in outputs.iter().filter(|runs| runs.values().iter().any(|&value| value != runs.values()[0])) {
            crate::check_nodes(output.sites().len())?;
        }
        let inputs = Inputs::new(&draws.measure()?, columns, &sites.points, &tuning.process);
        let process = if assumptions.linked.is_empty() { tuning.process } else { tuning.process.for_choices() };
        let is_noisy = assumptions.noise.is_some();
        let Assumptions { pairs, linked, .. } = assumptions.clone();
        let evidence = Evidence { sites: sites.points, outputs, pairs, linked, is_noisy };
        let emulator = Emulator::learn(inputs, evidence, &process, monitor)?;
        Self::simulate(runs, target, emulator, draws, noise, tuning, SIMULATED)
    }

    /// Simulates at `least` so many runs at the `draws`.
    fn simulate(
        runs: RunSet,
        target: Target,
        emulator: Emulator,
        mut draws: Population,
        noise: Noise,
        tuning: &EmulatorTuning,
        least: usize,
    ) -> Result<Self, Error> {
        let emulator = Arc::new(emulator);
        let controls =
            draws.scores.take().and_then(|scores| Controls::new(&scores, &draws.weights, target.effective_draws));
        if let Some(controls) = &controls {
            draws.weights.clone_from(&controls.weights);
        }
        let probes = draws.compressed_to(if runs.outcomes.len() > MANY_OUTPUTS { PROBES_FOR_MANY } else { PROBES });
        let grid =
            |of: &Population, least: usize| Arc::new(Grid::scattered(emulator.inputs().features_of(&of.points), least));
        let (at_probes, at_draws) = (grid(&probes, 0), grid(&draws, least));
        let places: HashMap<usize, usize> = draws.rows.iter().copied().zip(0..).collect();
        let simulate = |(split, trends): (Split, Trends)| {
            let (mut sites, features) = emulator.test_sites(split);
            sites.retain(|_| trends == Trends::Damped);
            let mut grids = vec![Arc::new(Grid::even(features.subrows(0, sites.len()).to_owned()))];
            let mut rows = vec![sites.iter().map(|site| draws.rows.len() + site).collect()];
            if split != Split::Half {
                grids.push(Arc::clone(&at_probes));
                rows.push(probes.rows.iter().map(|row| places[row]).collect());
            }
            if split == Split::Whole && trends == Trends::Damped {
                grids.push(Arc::clone(&at_draws));
                rows.push((0..draws.rows.len()).collect());
            }
            Ok(Trial { sites, rows, simulation: Simulation::new(&emulator, split, grids, noise, trends)? })
        };
        let damped = emulator.splits().into_par_iter().map(|split| (split, Trends::Damped));
        let variants = damped.chain([(Split::Whole, Trends::Undamped)]);
        Ok(Self {
            trials: variants.map(simulate).collect::<Result<_, Error>>()?,
            sites: Sites::new(&runs.points, &draws.points),
            layout: draws.layout(),
            probes,
            runs,
            target,
            emulator,
            draws,
            controls,
            noise,
            tuning: *tuning,
        })
    }

    /// What the first `count` runs say under the kernels that all runs taught. It is coarser, and much quicker than
    /// learning again. `None` if an output has too few results among them.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn first(&self, count: usize) -> Result<Option<Self>, Error> {
        let runs = self.runs.first(count);
        let emulator = self.emulator.first(Sites::of(&runs.points).points.len());
        let draws = self.target.population.compressed_to(PROBES);
        let simulate =
            |emulator| Self::simulate(runs, self.target.clone(), emulator, draws, self.noise, &self.tuning, 0);
        emulator.map(simulate).transpose()
    }

    /// The runs that it was fitted to.
    pub fn runs(&self) -> &RunSet {
        &self.runs
    }

    /// Takes other constants, with no need to learn again.
    pub fn recalibrate(&mut self, calibration: Calibration) {
        self.tuning.calibration = calibration;
    }

    /// The real and the simulated runs of some quantities.
    fn compare(&self, quantities: &[&Quantity]) -> Result<Vec<Comparison<'_>>, Error> {
        self.compare_on(quantities, |_| usize::MAX)
    }

    /// Only as much of those as it takes to weigh the runs and to test the folds on them.
    fn compare_at_sites(&self, quantities: &[&Quantity]) -> Result<Vec<Comparison<'_>>, Error> {
        self.compare_on(quantities, |place| if place == 0 { 2 } else { 1 })
    }

    fn compare_on(&self, quantities: &[&Quantity], grids: fn(usize) -> usize) -> Result<Vec<Comparison<'_>>, Error> {
        let outcomes = Quantity::outcomes_of(quantities, &self.runs.outcomes, &self.runs.points)?;
        let mut comparisons = Vec::new();
        for ((quantity, outcome), simulated) in
            quantities.iter().zip(outcomes).zip(self.simulate_all(quantities, grids)?)
        {
            crate::check_nodes(outcome.present().len())?;
            comparisons.push(Comparison::new(self, outcome, simulated, quantity.is_linear()));
        }
        Ok(comparisons)
    }

    /// Each quantity in each trial, on so many `grids` of the trial in each place.
    fn simulate_all(&self, quantities: &[&Quantity], grids: fn(usize) -> usize) -> Result<Vec<Vec<Samples>>, Error> {
        let mut all = vec![Vec::new(); quantities.len()];
        for (place, Trial { sites, simulation, rows }) in self.trials.iter().enumerate() {
            let points: [&Points; 3] =
                [&self.sites.points.select(sites.iter().copied()), &self.probes.points, &self.draws.points];
            let points = &points[..grids(place).min(rows.len())];
            for (all, samples) in
                all.iter_mut().zip(self.sample(simulation, points, quantities, Rounding::WhereCurved)?)
            {
                all.push(samples);
            }
        }
        Ok(all)
    }

    /// The places of some quantities, in blocks that share their work and have room for so many `values` of each.
    fn blocks_of<'a>(&self, quantities: impl Iterator<Item = &'a Quantity>, values: usize) -> Vec<Vec<usize>> {
        let key = |quantity: &Quantity| self.emulator.group_of(*quantity.outputs().first()?);
        let mut keyed: Vec<(Option<usize>, usize)> = quantities.map(key).zip(0..).collect();
        keyed.sort_unstable();
        let size = (VALUES_AT_ONCE / (values * self.noise.repeats())).max(1);
        let blocks = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.chunks(size));
        blocks.map(|block| block.iter().map(|&(_, place)| place).collect()).collect()
    }
}
