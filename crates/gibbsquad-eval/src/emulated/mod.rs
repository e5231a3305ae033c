//! The default estimator: the joint emulator's simulated runs at all draws, checked on runs that it did not see.

mod assessment;
mod atoms;
mod budget;
mod comparison;
mod distribution;
mod integral;
mod prediction;
mod steering;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gibbsquad_core::stein::Controls;
use gibbsquad_core::{BatchLayout, Error, Monitor};
use gibbsquad_emulator::{Emulator, Evidence, Grid, Inputs, Noise, Samples, Simulation, Split, Trends};
use rayon::prelude::*;

use self::comparison::{Comparison, Simulated};
use self::integral::Integral;
pub use self::prediction::{HeldOutRun, Predicted};
pub use self::steering::Steering;
use crate::interval::MANY_OUTPUTS;
use crate::sites::Sites;
use crate::{Assessment, Calibration, EmulatorTuning, Estimator, Outcome, Population, Quantity, Question, RunSet};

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
    probe_weights: Vec<f64>,
    /// For each split and lastly for the whole undamped, the sites that it is tested on, and its runs there and at
    /// the probes. The half has none at the probes, and the undamped none at the sites. The whole has some at the draws.
    simulations: Vec<(Vec<usize>, Simulation)>,
    noise: Noise,
    tuning: EmulatorTuning,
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
        let is_noisy = assumptions.noise.is_some();
        let evidence = Evidence { sites: sites.points, outputs, pairs: assumptions.pairs.clone(), is_noisy };
        let emulator = Emulator::learn(inputs, evidence, &tuning.process, monitor)?;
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
        let simulate = |(split, trends): (Split, Trends)| {
            let (sites, features) = emulator.test_sites(split);
            let features = if trends == Trends::Damped { features } else { features.subrows(0, 0).to_owned() };
            let mut grids = vec![Arc::new(Grid::even(features))];
            grids.extend((split != Split::Half).then(|| Arc::clone(&at_probes)));
            grids.extend((split == Split::Whole && trends == Trends::Damped).then(|| Arc::clone(&at_draws)));
            Ok((sites, Simulation::new(&emulator, split, grids, noise, trends)?))
        };
        let damped = emulator.splits().into_par_iter().map(|split| (split, Trends::Damped));
        let variants = damped.chain([(Split::Whole, Trends::Undamped)]);
        Ok(Self {
            simulations: variants.map(simulate).collect::<Result<_, Error>>()?,
            sites: Sites::new(&runs.points, &draws.points),
            layout: draws.layout(),
            probe_weights: probes.weights,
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
    fn compare(&self, quantities: &[Quantity]) -> Result<Vec<Comparison<'_>>, Error> {
        self.compare_on(quantities, |_| usize::MAX)
    }

    /// Only as much of those as it takes to weigh the runs and to test the folds on them.
    fn compare_at_sites(&self, quantities: &[Quantity]) -> Result<Vec<Comparison<'_>>, Error> {
        self.compare_on(quantities, |place| if place == 0 { 2 } else { 1 })
    }

    /// With so many `grids` of the simulation in each place.
    fn compare_on(&self, quantities: &[Quantity], grids: fn(usize) -> usize) -> Result<Vec<Comparison<'_>>, Error> {
        let mut simulated: Vec<Vec<Simulated<'_>>> = quantities.iter().map(|_| Vec::new()).collect();
        for (place, (sites, simulation)) in self.simulations.iter().enumerate() {
            for (by_split, samples) in simulated.iter_mut().zip(sample(simulation, quantities, grids(place))?) {
                by_split.push(Simulated::new(sites, samples));
            }
        }
        Ok(quantities.iter().zip(simulated).map(|(&quantity, all)| Comparison::new(self, quantity, all)).collect())
    }

    /// The outputs that a quantity is a sum of, with their coefficients. None of them is a sum itself.
    fn terms_of(&self, quantity: Quantity) -> Vec<(usize, f64)> {
        match quantity {
            Quantity::Output(output) => self.emulator.terms_of(output),
            Quantity::Difference(first, second) => {
                let negated = self.emulator.terms_of(second).into_iter().map(|(output, factor)| (output, -factor));
                self.emulator.terms_of(first).into_iter().chain(negated).collect()
            }
        }
    }

    /// The places of some quantities, in blocks that share their work and have room for so many `values` of each.
    fn blocks_of(&self, quantities: impl Iterator<Item = Quantity>, values: usize) -> Vec<Vec<usize>> {
        let key = |quantity: Quantity| self.emulator.group_of(quantity.outputs()[0]);
        let mut keyed: Vec<(Option<usize>, usize)> = quantities.map(key).zip(0..).collect();
        keyed.sort_unstable();
        let size = (VALUES_AT_ONCE / (values * self.noise.repeats())).max(1);
        let blocks = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.chunks(size));
        blocks.map(|block| block.iter().map(|&(_, place)| place).collect()).collect()
    }
}

/// Each quantity in a simulation's runs, on up to so many of its `grids`.
fn sample(simulation: &Simulation, quantities: &[Quantity], grids: usize) -> Result<Vec<Samples>, Error> {
    let outputs: Vec<usize> = quantities.iter().flat_map(|quantity| quantity.outputs()).collect();
    let mut of_outputs = simulation.samples(&outputs, grids)?.into_iter();
    let of_quantity = |quantity: &Quantity| {
        let mut own: Vec<Samples> = of_outputs.by_ref().take(quantity.outputs().len()).collect();
        let grids = own[0].len();
        let on_grid = |grid: usize| quantity.of(own.iter_mut().map(|all| std::mem::take(&mut all[grid])).collect());
        (0..grids).map(on_grid).collect()
    };
    Ok(quantities.iter().map(of_quantity).collect())
}

impl Estimator for Emulated {
    /// Each site's residual, each few batches of draws, and each fold.
    fn sources(&self) -> usize {
        self.sites.points.len() + self.layout.weights.len().div_ceil(BATCHES_IN_A_SOURCE) + self.tuning.process.folds
    }

    fn blocks(&self, questions: &[Question]) -> Vec<Vec<usize>> {
        self.blocks_of(questions.iter().map(|question| question.quantity), SIMULATED.max(2 * self.draws.weights.len()))
    }

    fn assess(&self, block: &[&Question]) -> Result<Vec<Assessment>, Error> {
        let mut quantities: Vec<Quantity> = block.iter().map(|question| question.quantity).collect();
        let terms: Vec<Vec<(usize, f64)>> = quantities.iter().map(|&quantity| self.terms_of(quantity)).collect();
        let outputs: BTreeSet<usize> = terms.iter().flatten().map(|&(output, _)| output).collect();
        let further: Vec<Quantity> =
            outputs.iter().copied().map(Quantity::Output).filter(|it| !quantities.contains(it)).collect();
        quantities.extend(further);
        let comparisons = self.compare(&quantities)?;
        let means: Vec<Option<Integral<'_>>> = comparisons.iter().map(Comparison::mean_score).collect();

        // Each term falls back on its own, so that the means of sums and differences add up.
        let mut fallbacks = BTreeMap::new();
        for (quantity, mean) in quantities.iter().zip(&means) {
            if let Quantity::Output(output) = quantity {
                fallbacks.insert(output, mean.as_ref().map_or(0.0, |mean| mean.comparison.fallback(mean)));
            }
        }
        let assess = |(place, question): (usize, &&Question)| {
            let fallback = terms[place].iter().map(|(output, factor)| factor * fallbacks[output]).sum();
            let comparison = &comparisons[place];
            match &means[place] {
                Some(mean) => comparison.assess(question, mean, fallback),
                None => Assessment::flat(&comparison.outcome, question, self.target.effective_draws, self.sources()),
            }
        };
        Ok(block.iter().enumerate().map(assess).collect())
    }
}
