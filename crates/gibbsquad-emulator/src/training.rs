//! The runs that an emulator learns from, and the parts of them that each split sees.

use gibbsquad_core::linalg::Mat;
use rayon::prelude::*;

use crate::inputs::Feature;
use crate::parents::Parents;
use crate::warp::{Base, Warped, Warps};
use crate::{Inputs, Limits, Observations, ProcessTuning};

/// A process needs so many sites, whatever a split holds out.
const LEAST_SITES: usize = 2;

/// Which runs a process may see. All outputs are split alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    /// All of them.
    Whole,
    /// The first half, which shows how the error falls with more runs.
    Half,
    /// All but this fold. Sites are dealt to the folds in turn.
    Without(usize),
}

/// What is assumed of an output in every split.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Form {
    pub base: Base,
    /// Its power, unless each split learns its own.
    pub power: Option<f64>,
    pub parents: Vec<usize>,
    pub is_noisy: bool,
}

#[derive(Clone)]
pub(crate) struct Training {
    pub inputs: Inputs,
    /// The features of each site.
    pub sites: Mat<f64>,
    pub outputs: Vec<Observations>,
    pub limits: Vec<Limits>,
    pub tuning: ProcessTuning,
}

impl Split {
    /// Its place in the list of [all](Training::splits).
    pub(crate) fn place(self) -> usize {
        match self {
            Self::Whole => 0,
            Self::Half => 1,
            Self::Without(fold) => 2 + fold,
        }
    }
}

impl Training {
    pub fn new(inputs: Inputs, sites: Mat<f64>, outputs: Vec<Observations>, tuning: ProcessTuning) -> Self {
        let limits = outputs.par_iter().map(|runs| Limits::of(runs.values(), runs.bounds)).collect();
        Self { inputs, sites, outputs, limits, tuning }
    }

    pub fn folds(&self) -> impl Iterator<Item = Split> + use<> {
        (0..self.tuning.folds).map(Split::Without)
    }

    pub fn splits(&self) -> Vec<Split> {
        [Split::Whole, Split::Half].into_iter().chain(self.folds()).collect()
    }

    pub fn holds_out(&self, split: Split, site: usize) -> bool {
        match split {
            Split::Whole => false,
            Split::Half => site >= self.sites.nrows().div_ceil(2),
            Split::Without(fold) => site % self.tuning.folds == fold,
        }
    }

    /// Up to `most` of an output's sites that a split leaves. Beyond that many, the half takes half of the limit.
    pub fn seen(&self, output: usize, split: Split, most: usize) -> Observations {
        let most = if split == Split::Half { most / 2 } else { most };
        let all = &self.outputs[output];
        let seen = all.select(|site| !self.holds_out(split, site), most);
        if seen.sites.len() >= LEAST_SITES { seen } else { all.select(|_| true, LEAST_SITES) }
    }

    pub fn features(&self) -> &[Feature] {
        &self.inputs.features
    }

    pub fn features_at(&self, sites: &[usize]) -> Mat<f64> {
        Mat::from_fn(sites.len(), self.sites.ncols(), |i, k| self.sites[(sites[i], k)])
    }

    /// For some of an output's `runs`.
    pub fn warps(&self, output: usize, runs: &Observations, base: Base) -> Warps {
        Warps::new(runs, self.limits[output], base)
    }

    /// An `output` in a child's `runs` and under its warp, if it has a value in each of them.
    pub fn as_parent(&self, output: usize, runs: &Observations, base: Base, power: f64) -> Option<Warped> {
        Some(self.warps(output, &self.outputs[output].in_runs_of(runs)?, base).under(power))
    }

    /// Those of the `outputs` that can be parents.
    pub fn parents(&self, outputs: &[usize], runs: &Observations, base: Base, power: f64) -> Parents {
        let mut parents = Parents::default();
        for &output in outputs {
            if let Some(warped) = self.as_parent(output, runs, base, power) {
                parents.push(output, &warped, runs);
            }
        }
        parents
    }
}
