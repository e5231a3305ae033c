//! The joint process of all outputs, learnt from all runs and again with some held out.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_core::linalg::{Mat, MatRef};
use gibbsquad_core::{Error, Monitor, Points};

use crate::choice::{Chooser, Model};
use crate::process::Process;
use crate::relations::{self, Sum};
use crate::sharing::leaders;
use crate::training::{Split, Training};
use crate::{Grid, Inputs, Lookahead, Observations, ProcessTuning};

/// What an [`Emulator`] learns from.
#[derive(Debug, Clone)]
pub struct Evidence {
    /// The distinct points at which the simulator ran, in an order in which any first part is well spread.
    pub sites: Points,
    /// Each output's values there. One that varies has them at three sites or more.
    pub outputs: Vec<Observations>,
    /// Outputs that will be compared. They are kept close even among so many that they share kernels.
    pub pairs: Vec<(usize, usize)>,
    /// Outputs that have kernels of their own and may lean on each other, however many others there are.
    pub linked: Vec<usize>,
    /// Whether the simulator is known to be stochastic.
    pub is_noisy: bool,
}

/// All outputs of a simulator, as one random function of its inputs.
///
/// An output is an exact sum of others, or has a kernel of its own, or follows one that has.
#[derive(Clone)]
pub struct Emulator {
    pub(crate) training: Training,
    pub(crate) sums: BTreeMap<usize, Sum>,
    /// Those of them that the runs showed, before any pair was tied.
    exact_sums: BTreeMap<usize, Sum>,
    /// Each after its parents.
    pub(crate) models: Vec<Model>,
    /// For each output that is no sum, the place of its own model or of the one that it follows.
    pub(crate) places: BTreeMap<usize, usize>,
}

/// An output that has a kernel of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Leader {
    /// Its number.
    pub output: usize,
    /// The share of its variance that the folds miss on its latent scale, where a few large runs do not rule it.
    pub misfit: f64,
    pub(crate) place: usize,
}

impl Emulator {
    /// Learns a simulator.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn learn(
        inputs: Inputs,
        evidence: Evidence,
        tuning: &ProcessTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let Evidence { sites, outputs, pairs, linked, is_noisy } = evidence;
        let sites = inputs.features_of(&sites);
        let training = Training::new(inputs, sites, outputs, *tuning);
        let chooser = Chooser { training: &training, is_noisy, monitor };
        let is_affordable = training.outputs.len() <= 2 * tuning.own_kernels;
        let difficulty = |output: usize| if is_affordable { chooser.difficulty(output) } else { Ok(1.0) };
        let mut sums = relations::find(&training.outputs, &difficulty)?;
        let exact_sums = relations::expanded(&sums);

        let Training { inputs, sites, mut outputs, .. } = training;
        if outputs.len() - sums.len() > tuning.own_kernels {
            relations::pair(&mut outputs, &pairs, &mut sums);
        }
        let sums = relations::expanded(&sums);
        let terms = |output: usize| sums.get(&output).map_or(vec![(output, 1.0)], |sum| sum.terms.clone());
        let is_crowded = outputs.len() - sums.len() > tuning.own_kernels;
        let linked: BTreeSet<usize> =
            linked.into_iter().filter(|_| is_crowded).flat_map(terms).map(|it| it.0).collect();
        let others: Vec<usize> = (0..outputs.len()).filter(|k| !sums.contains_key(k) && !linked.contains(k)).collect();
        let leaders = leaders(&others.iter().map(|&k| &outputs[k]).collect::<Vec<_>>(), sites.nrows(), tuning);
        let own: Vec<usize> = (0..others.len()).filter(|&k| leaders[k] == k).map(|k| others[k]).collect();

        let training = Training::new(inputs, sites, outputs, *tuning);
        let chooser = Chooser { training: &training, is_noisy, monitor };
        let mut models = chooser.models(&own, own.len() == others.len())?;
        if !linked.is_empty() {
            models.extend(chooser.models(&Vec::from_iter(linked), true)?);
        }
        let mut places: BTreeMap<usize, usize> = models.iter().map(|model| model.output).zip(0..).collect();
        for (&output, leader) in others.iter().zip(leaders) {
            places.insert(output, places[&others[leader]]);
        }
        Ok(Self { places, training, sums, exact_sums, models })
    }

    /// With the same kernels, but resting on the first `count` sites alone. `None` if an output has fewer than three.
    pub fn first(&self, count: usize) -> Option<Self> {
        let mut first = self.clone();
        first.training.sites = self.training.sites.subrows(0, count.min(self.training.sites.nrows())).to_owned();
        for runs in &mut first.training.outputs {
            *runs = runs.select(|site| site < count, count);
        }
        first.training.outputs.iter().all(|runs| runs.sites.len() >= 3).then_some(first)
    }

    /// The map from points to their features.
    pub fn inputs(&self) -> &Inputs {
        &self.training.inputs
    }

    /// The whole, the half, and then each fold.
    pub fn splits(&self) -> Vec<Split> {
        self.training.splits()
    }

    /// The sites on which a split is tested, with their features: those that it holds out, or all for the whole.
    pub fn test_sites(&self, split: Split) -> (Vec<usize>, Mat<f64>) {
        let is_tested = |&site: &usize| split == Split::Whole || self.training.holds_out(split, site);
        let sites: Vec<usize> = (0..self.training.sites.nrows()).filter(is_tested).collect();
        let features = self.training.features_at(&sites);
        (sites, features)
    }

    /// The outputs that have kernels of their own. Every other is much like one of them, or a sum.
    pub fn leaders(&self) -> Vec<Leader> {
        let leader = |(place, model): (usize, &Model)| Leader { output: model.output, misfit: model.misfit, place };
        self.models.iter().enumerate().map(leader).collect()
    }

    /// The outputs that this one is an exact sum of, with their coefficients; or else itself.
    pub fn terms_of(&self, output: usize) -> Vec<(usize, f64)> {
        self.exact_sums.get(&output).map_or(vec![(output, 1.0)], |sum| sum.terms.clone())
    }

    /// Outputs with the same key share most of the work of being sampled.
    pub fn group_of(&self, output: usize) -> Option<usize> {
        let first_term = || self.sums.get(&output)?.terms.first().map(|(term, _)| term);
        self.places.get(first_term().unwrap_or(&output)).copied()
    }

    /// What runs at the `candidates` would teach about Σ hᵢ·(a `leader`'s process at point i of a `grid`), for the `influences` h.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn lookahead(
        &self,
        leader: &Leader,
        grid: &Grid,
        influences: &[f64],
        candidates: MatRef<'_, f64>,
    ) -> Result<Lookahead<'_>, Error> {
        let process = Process::of_model(&self.training, &self.models[leader.place], Split::Whole)?;
        Ok(Lookahead::new(&process, grid.features.as_ref(), influences, candidates))
    }
}
