//! What the node average's intervals need to know about a sample, in a size that does not grow with it.

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::{BatchLayout, Batches, Points, Sample, median};
use gibbsquad_kernel::{DrawKernel, DrawSpace, Embedding, Kernel, Space};
use rayon::prelude::*;

/// A sample as some nodes see it through the two parts of its kernel.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    /// The nodes, in the kernels' coordinates.
    pub nodes: Embedding,
    /// The part that compares whole points.
    pub smooth: KernelSums,
    /// The part that compares ranks.
    pub marginal: KernelSums,
    /// The sample's batches.
    pub batches: BatchLayout,
    /// The number of draws that the nodes are a subset of. `None` if they are not all draws.
    pub subset_of: Option<usize>,
    /// The sample's effective size for a typical function.
    pub effective_draws: f64,
}

/// One kernel between the sample and the nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct KernelSums {
    /// K.
    pub kernel: DrawKernel,
    /// For each batch and each node, Σ wᵢ·K(drawᵢ, node).
    pub batch_sums: Vec<Vec<f32>>,
}

/// The same for some of the nodes, as matrices.
pub(crate) struct Matrices {
    /// K between the nodes.
    pub gram: Mat<f64>,
    pub batch_sums: Mat<f64>,
}

impl Summary {
    /// For `nodes` that stand for a `sample`, whose `space` this is. If all are draws, they are a `subset_of`
    /// so many.
    pub fn new(sample: &Sample, space: &DrawSpace, nodes: &Points, subset_of: Option<usize>) -> Self {
        let nodes = space.embed(nodes);
        let batches = sample.batches(Batches::USUAL);
        let sums_of = |kernel: DrawKernel| {
            let pool = kernel.pool(nodes.clone());
            let of_batch = |batch: usize| {
                let sums = pool.weighted_sums(space.draws(), batches.rows(batch), sample.weights());
                sums.into_iter().map(|sum| sum as f32).collect()
            };
            KernelSums { kernel, batch_sums: (0..batches.ranges.len()).into_par_iter().map(of_batch).collect() }
        };
        let kernel = space.kernel();
        let draws = sample.points().len();
        let effective_size = |axis: usize| {
            let column: Vec<f64> = space.draws().rows().map(|point| point[axis].into()).collect();
            batches.effective_size(sample.weights(), &column).unwrap_or(draws as f64)
        };
        let sizes: Vec<f64> = (0..kernel.axes).into_par_iter().map(effective_size).collect();
        Self {
            smooth: sums_of(DrawKernel { marginals: 0.0, ..kernel }),
            marginal: sums_of(DrawKernel { distance: 0.0, offset: 0.0, moments: 0.0, ..kernel }),
            nodes,
            batches: batches.layout,
            subset_of,
            effective_draws: median(&sizes).min(draws as f64),
        }
    }

    /// The same for the first `count` nodes.
    ///
    /// # Panics
    ///
    /// If there are fewer.
    pub fn first(&self, count: usize) -> Self {
        let first = |part: &KernelSums| KernelSums {
            kernel: part.kernel,
            batch_sums: part.batch_sums.iter().map(|sums| sums[..count].to_vec()).collect(),
        };
        Self {
            nodes: self.nodes.select(&(0..count).collect::<Vec<_>>()),
            smooth: first(&self.smooth),
            marginal: first(&self.marginal),
            batches: self.batches.clone(),
            ..*self
        }
    }

    /// Whether the parts fit together, so that using them cannot panic.
    pub fn is_consistent(&self) -> bool {
        let is_sound = |sums: &Vec<f32>| sums.len() == self.nodes.len() && sums.iter().all(|sum| sum.is_finite());
        let fits = |part: &KernelSums| {
            let has_sums = part.batch_sums.len() == self.batches.weights.len() && part.batch_sums.iter().all(is_sound);
            has_sums && part.kernel.axes <= self.nodes.width()
        };
        fits(&self.smooth) && fits(&self.marginal) && self.batches.is_consistent() && self.effective_draws > 0.0
    }

    /// The nodes without which the others stand better for the sample, in order. Gibbs nodes have none.
    ///
    /// The energy of m nodes is Σ K(xᵢ, xⱼ)/m² − 2·Σ potentialᵢ/m. Nodes leave one by one while that falls.
    pub fn unbalanced(&self) -> Vec<usize> {
        let mut kept: Vec<usize> = (0..self.nodes.len()).collect();
        let [smooth, marginal] = [&self.smooth, &self.marginal].map(|part| self.at(part, &kept));
        let gram = smooth.gram + marginal.gram;
        let by_batch = smooth.batch_sums + marginal.batch_sums;
        let potentials: Vec<f64> = kept.iter().map(|&node| by_batch.col(node).sum()).collect();
        let mut left_out = Vec::new();
        while kept.len() > left_out.len() + 2 {
            let rows: Vec<f64> = kept.iter().map(|&i| kept.iter().map(|&j| gram[(i, j)]).sum()).collect();
            let repulsion: f64 = rows.iter().sum();
            let attraction: f64 = kept.iter().map(|&node| potentials[node]).sum();
            let energy = |repulsion: f64, attraction: f64, count: f64| (repulsion / count - 2.0 * attraction) / count;
            let count = kept.len() as f64;
            let without = |place: usize| {
                let node = kept[place];
                energy(repulsion - 2.0 * rows[place] + gram[(node, node)], attraction - potentials[node], count - 1.0)
            };
            let best = (0..kept.len()).min_by(|&a, &b| without(a).total_cmp(&without(b)));
            let Some(place) = best.filter(|&place| without(place) < energy(repulsion, attraction, count)) else {
                break;
            };
            left_out.push(kept.remove(place));
        }
        left_out.sort_unstable();
        left_out
    }

    pub(crate) fn at(&self, part: &KernelSums, present: &[usize]) -> Matrices {
        let points = self.nodes.select(present).to_points();
        let count = present.len();
        Matrices {
            gram: Mat::from_fn(count, count, |i, j| part.kernel.value(points.row(i), points.row(j))),
            batch_sums: Mat::from_fn(part.batch_sums.len(), count, |batch, j| {
                part.batch_sums[batch][present[j]].into()
            }),
        }
    }
}
