//! Many outputs' processes, each learnt from all runs and again with some held out.

use std::collections::BTreeMap;

use gibbsquad_core::linalg::{Mat, MatRef};
use gibbsquad_core::{Error, Monitor, Points};
use rayon::prelude::*;

use crate::censoring::Censoring;
use crate::learning::{Learnt, learn};
use crate::process::{Design, Process, Solution};
use crate::sharing::lenders;
use crate::warp::Warps;
use crate::{Forecast, Inputs, Limits, Lookahead, Observations, ProcessTuning};

/// The powers among which an output with a borrowed kernel chooses, beside its lender's.
const OTHER_POWERS: [f64; 4] = [0.0, 0.25, 0.6, 1.0];

/// The learnt kernels of some outputs.
pub struct Emulator {
    inputs: Inputs,
    sites: Mat<f64>,
    outputs: Vec<Observations>,
    lenders: Vec<usize>,
    /// For each output that has kernels of its own, one for each split.
    learnt: BTreeMap<usize, Vec<Learnt>>,
    tuning: ProcessTuning,
}

/// Which runs a process may see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    /// All of them.
    Whole,
    /// The first half, which shows how the error falls with more runs.
    Half,
    /// All but this fold. Sites are dealt to the folds in turn.
    Without(usize),
}

/// The processes of a [group](Emulator::groups) of outputs under one split.
pub struct Fitted<'a> {
    process: Process<'a>,
    solutions: Vec<Solution>,
}

impl Emulator {
    /// Learns `outputs` at the `sites`. Each output has values at three sites or more, which are not all equal.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn learn(
        inputs: Inputs,
        sites: &Points,
        outputs: Vec<Observations>,
        tuning: &ProcessTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let lenders = lenders(&outputs, sites.len(), tuning);
        let sites = inputs.features_of(sites);
        let mut emulator = Self { inputs, sites, outputs, lenders, learnt: BTreeMap::new(), tuning: *tuning };
        let own: Vec<usize> = (0..emulator.outputs.len()).filter(|&k| emulator.lenders[k] == k).collect();
        let splits = emulator.splits();
        monitor.begin("learning the simulator", own.len() * splits.len());
        let learn_split = |output: usize, split: Split| {
            let limits = Limits::of(emulator.outputs[output].values());
            let learnt =
                learn(emulator.design(), &emulator.seen(output, split, tuning.sites_to_learn), limits, monitor)?;
            monitor.advance(1).map(|()| learnt)
        };
        let all_splits = |&output: &usize| {
            let learnt: Result<Vec<Learnt>, Error> =
                splits.par_iter().map(|&split| learn_split(output, split)).collect();
            Ok((output, learnt?))
        };
        emulator.learnt = own.par_iter().map(all_splits).collect::<Result<_, Error>>()?;
        Ok(emulator)
    }

    /// The map from points to the features that [`Fitted::forecast`] takes.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The features of the sites.
    pub fn sites(&self) -> MatRef<'_, f64> {
        self.sites.as_ref()
    }

    /// An output's runs.
    pub fn runs(&self, output: usize) -> &Observations {
        &self.outputs[output]
    }

    /// The outputs that have kernels of their own. Every other is much like one of them.
    pub fn lenders(&self) -> Vec<usize> {
        self.learnt.keys().copied().collect()
    }

    /// The whole, the half, and then each fold.
    pub fn splits(&self) -> Vec<Split> {
        [Split::Whole, Split::Half].into_iter().chain((0..self.tuning.folds).map(Split::Without)).collect()
    }

    /// Whether a split holds out the site at this place among an output's.
    pub fn holds_out(&self, output: usize, split: Split, place: usize) -> bool {
        match split {
            Split::Whole => false,
            Split::Half => place >= self.outputs[output].sites.len().div_ceil(2),
            Split::Without(fold) => place % self.tuning.folds == fold,
        }
    }

    /// The outputs, in groups that share a kernel and their sites, and so cost little more than one.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (output, runs) in self.outputs.iter().enumerate() {
            // A lender stands apart, as its runs on a limit get stand-ins.
            let lender = self.lenders[output];
            groups.entry((lender, lender == output, &runs.sites, &runs.counts)).or_default().push(output);
        }
        groups.into_values().collect()
    }

    /// Conditions outputs of one [group](Self::groups), of which there is at least one, on what `split` lets them see.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn fit(&self, group: &[usize], split: Split) -> Result<Fitted<'_>, Error> {
        let lender = self.lenders[group[0]];
        let place = self.splits().iter().position(|&other| other == split).unwrap_or(0);
        let Learnt { kernel, power } = &self.learnt[&lender][place];
        let with_limits = |&output: &usize| {
            (self.seen(output, split, self.tuning.sites_to_predict), Limits::of(self.outputs[output].values()))
        };
        let all: Vec<(Observations, Limits)> = group.iter().map(with_limits).collect();
        let (runs, limits) = &all[0];
        let mut latent = Warps::new(runs, *limits).latent(*power);
        if group[0] == lender {
            let process = Process::new(self.design(), kernel, runs, Censoring::new(runs, limits), &mut latent)?;
            return Ok(Fitted { solutions: vec![process.solve(&latent, false)], process });
        }
        let process = Process::new(self.design(), kernel, runs, Censoring::default(), &mut latent)?;
        let borrow = |(runs, limits): &(Observations, Limits)| {
            let warps = Warps::new(runs, *limits);
            let mut best = process.solve(&warps.latent(*power), true);
            for power in OTHER_POWERS.into_iter().filter(|_| warps.has_power()) {
                let other = process.solve(&warps.latent(power), true);
                if other.log_likelihood > best.log_likelihood {
                    best = other;
                }
            }
            best
        };
        Ok(Fitted { solutions: all.iter().map(borrow).collect(), process })
    }

    /// Up to `most` sites that a split leaves. Beyond that many, each split takes its share of the limit.
    fn seen(&self, output: usize, split: Split, most: usize) -> Observations {
        let most = if split == Split::Half { most / 2 } else { most };
        self.outputs[output].select(|place| !self.holds_out(output, split, place), most)
    }

    fn design(&self) -> Design<'_> {
        Design { features: &self.inputs.features, sites: &self.sites, tuning: &self.tuning }
    }
}

impl<'a> Fitted<'a> {
    /// What runs at the `candidates` would teach about Σ hᵢ·(the latent value at point i), for the `influences` h.
    pub fn lookahead(&self, points: MatRef<'_, f64>, influences: &[f64], candidates: MatRef<'_, f64>) -> Lookahead<'a> {
        Lookahead::new(&self.process, points, influences, candidates)
    }

    /// For each output of the group, its forecast at the points with these features.
    pub fn forecast(&self, points: MatRef<'_, f64>) -> Vec<Forecast> {
        self.process.forecast(&self.solutions, points)
    }
}
