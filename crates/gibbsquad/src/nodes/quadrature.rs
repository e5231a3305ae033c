//! What the intervals need to know about the draws, in a size that does not grow with them.

use gibbsquad_eval::{BatchLayout, Batches, Design, KernelSummary, median};
use gibbsquad_kernel::linalg::Mat;
use gibbsquad_kernel::{Candidates, DrawKernel, Embedding};
use gibbsquad_sampler::SubsetProblem;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The kernel by which nodes are chosen and ordered. Its two parts make the surrogates' kernels.
const SELECTION: DrawKernel = DrawKernel { marginals: 1.0, ..SMOOTH };
const SMOOTH: DrawKernel = DrawKernel { distance: 1.0, offset: 0.3, moments: 0.1, marginals: 0.0 };
const MARGINAL: DrawKernel = DrawKernel { distance: 0.0, offset: 0.0, moments: 0.0, marginals: 1.0 };

/// How much of the marginal part each surrogate kernel has: smooth outputs want none, and thresholds much.
const MARGINAL_SHARES: [f64; 3] = [0.0, 0.5, 8.0];

/// Weighted draws, followed by any nodes that are not among them, in the kernel's coordinates.
pub(crate) struct Embedded<'a> {
    values: std::borrow::Cow<'a, [f64]>,
    dim: usize,
    draws: usize,
    weights: Vec<f64>,
    embedding: Embedding,
    rank_gaps: Vec<f64>,
}

impl<'a> Embedded<'a> {
    /// `extra` rows get no weight.
    pub fn new(draws: &'a [f64], weights: &[f64], extra: &[f64]) -> Result<Self> {
        let dim = draws.len() / weights.len();
        let values = if extra.is_empty() { draws.into() } else { std::borrow::Cow::from([draws, extra].concat()) };
        let all_weights = [weights, &vec![0.0; extra.len() / dim]].concat();
        let (embedding, rank_gaps) = Embedding::new(&values, dim, &all_weights)?;
        Ok(Self { values, dim, draws: weights.len(), weights: all_weights, embedding, rank_gaps })
    }

    /// The first extra rows are the `earlier` nodes.
    pub fn problem<'b>(&'b self, earlier: &'b [Option<usize>]) -> SubsetProblem<'b> {
        let rows = self.draws + earlier.len();
        SubsetProblem {
            values: &self.values[..rows * self.dim],
            dim: self.dim,
            weights: &self.weights[..rows],
            earlier,
            embedding: &self.embedding,
            rank_gaps: &self.rank_gaps,
            kernel: SELECTION,
        }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.dim..][..self.dim]
    }

    /// The record for the `nodes` at these rows. `is_subset` says that all of them are draws.
    pub fn quadrature(&self, nodes: &[usize], batches: &Batches, is_subset: bool) -> Quadrature {
        let in_order = self.embedding.select(&[&batches.order, nodes].concat());
        let weights: Vec<f64> = batches.order.iter().map(|&row| self.weights[row]).collect();
        let candidates = Candidates::new(&in_order, &(self.draws..self.draws + nodes.len()).collect::<Vec<_>>());
        let part = |kernel: DrawKernel| {
            let sums =
                batches.ranges.par_iter().map(|range| candidates.weighted_sums(&kernel, range.clone(), &weights));
            Part { kernel, batch_sums: sums.map(|sums| sums.into_iter().map(|sum| sum as f32).collect()).collect() }
        };
        let effective_size = |axis: usize| {
            let column: Vec<f64> = (0..self.draws).map(|row| self.embedding.point(row).0[axis].into()).collect();
            batches.effective_size(&self.weights[..self.draws], &column).unwrap_or(self.draws as f64)
        };
        let sizes: Vec<f64> = (0..self.embedding.point(0).0.len()).into_par_iter().map(effective_size).collect();
        Quadrature {
            coordinates: self.embedding.select(nodes),
            smooth: part(SMOOTH),
            marginal: part(MARGINAL),
            batches: batches.layout.clone(),
            subset_of: is_subset.then_some(self.draws),
            effective_draws: median(&sizes).min(self.draws as f64),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quadrature {
    coordinates: Embedding,
    smooth: Part,
    marginal: Part,
    batches: BatchLayout,
    pub subset_of: Option<usize>,
    effective_draws: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Part {
    kernel: DrawKernel,
    /// For each batch of draws and each node, Σ wᵢ·K(drawᵢ, node).
    batch_sums: Vec<Vec<f32>>,
}

impl Quadrature {
    pub fn is_consistent(&self, nodes: usize) -> bool {
        let fits = |part: &Part| {
            let is_sound = |sums: &Vec<f32>| sums.len() == nodes && sums.iter().all(|sum| sum.is_finite());
            part.batch_sums.len() == self.batches.weights.len() && part.batch_sums.iter().all(is_sound)
        };
        let has_sizes = self.coordinates.checked_len() == Some(nodes) && fits(&self.smooth) && fits(&self.marginal);
        has_sizes && self.batches.is_consistent() && self.effective_draws > 0.0
    }

    /// The design of the nodes that are `present`, given how many are `missing`.
    pub fn design(&self, present: &[usize], missing: usize) -> Design {
        let (count, batches) = (present.len(), self.batches.weights.len());
        let [smooth, marginal] = [&self.smooth, &self.marginal].map(|part| KernelSummary {
            gram: Mat::from_fn(count, count, |i, j| part.kernel.between(&self.coordinates, present[i], present[j])),
            batch_sums: Mat::from_fn(batches, count, |batch, j| part.batch_sums[batch][present[j]].into()),
        });
        let mix = |share: f64| KernelSummary {
            gram: &smooth.gram + &marginal.gram * share,
            batch_sums: &smooth.batch_sums + &marginal.batch_sums * share,
        };
        Design {
            kernels: MARGINAL_SHARES.map(mix).into(),
            layout: self.batches.clone(),
            subset_of: self.subset_of,
            effective_draws: self.effective_draws,
            missing,
        }
    }
}
