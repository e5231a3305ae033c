//! The Gibbs sampler on subsets of a pool of candidates.

use gibbsquad_kernel::{Embedding, Kernel, Pool, Row};
use rand::RngExt;

use crate::Stream;

/// Candidates more than this many temperatures above the best are never drawn: each has a chance below 10⁻⁵.
const CUTOFF: f32 = 12.0;

/// Samples the subsets S of a pool with probability ∝ exp(−E/T), by redrawing one node at a time from its exact
/// conditional. With the fixed nodes counted in S and n = |S|, E = ½ Σ_{i,j∈S} Kᵢⱼ − n Σ_{i∈S} μᵢ.
pub struct HeatBath<'a> {
    pool: Box<dyn Pool + 'a>,
    means: Row,
    /// ½Kⱼⱼ − μⱼ, plus the rows of the fixed nodes.
    base: Row,
    /// `base` plus every node's row, and +∞ at the candidates in use. Less one node's row, it is that node's energy.
    field: Row,
    nodes: Vec<Node>,
    spare: Row,
    lowest: Vec<(usize, f32)>,
}

struct Node {
    candidate: usize,
    /// K(j, node) − μⱼ. The subtraction keeps sums small enough for single precision.
    row: Row,
    /// The field's value under the +∞.
    field: f32,
}

impl<'a> HeatBath<'a> {
    /// A sampler with no nodes yet. `means` has μ for each candidate.
    pub fn new(kernel: &'a dyn Kernel, candidates: Embedding, means: &[f64], fixed: &Embedding) -> Self {
        let own = |(point, mean): (&[f64], &f64)| 0.5 * kernel.value(point, point) - mean;
        let own: Vec<f64> = candidates.to_points().rows().zip(means).map(own).collect();
        let pool = kernel.pool(candidates);
        let means = Row::new(means, 0.0);
        let mut base = Row::new(&own, f32::INFINITY);
        let mut spare = means.clone();
        for point in fixed.rows() {
            pool.fill_row(point, &mut spare);
            spare.add(-1.0, &means);
            base.add(1.0, &spare);
        }
        Self { pool, means, field: base.clone(), base, nodes: Vec::new(), spare, lowest: Vec::new() }
    }

    /// About how many coordinate pairs a sweep visits, if every node moves.
    pub(super) fn sweep_cost(&self) -> usize {
        /// What a pair costs beside its coordinates.
        const OVERHEAD: usize = 12;
        self.nodes.len() * self.pool.candidates().len() * (self.pool.candidates().width() + OVERHEAD)
    }

    /// The nodes, as positions in the pool.
    pub fn nodes(&self) -> Vec<usize> {
        self.nodes.iter().map(|node| node.candidate).collect()
    }

    /// Adds the unused candidate that lowers the discrepancy most (kernel herding).
    ///
    /// # Panics
    ///
    /// If the whole pool is in use.
    pub fn add_best(&mut self) {
        assert!(self.nodes.len() < self.pool.candidates().len(), "more nodes than candidates");
        let row = Row::new(&vec![0.0; self.pool.candidates().len()], 0.0);
        self.field.lowest_without(&row, 0, 0.0, &mut self.lowest);
        let candidate = self.lowest[0].0;
        self.nodes.push(Node { candidate, row, field: 0.0 });
        self.place(self.nodes.len() - 1, candidate);
    }

    /// Redraws each node in turn, and returns the mean chance that a node had of moving.
    pub fn sweep(&mut self, temperature: f32, rng: &mut Stream) -> f32 {
        let mut mobility = 0.0;
        let coldness = temperature.recip();
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            self.field.set(node.candidate, node.field);
            self.field.lowest_without(&node.row, node.candidate, CUTOFF * temperature, &mut self.lowest);
            let mut total = 0.0;
            let mut staying = 0.0;
            for (candidate, height) in &mut self.lowest {
                let weight = boltzmann(*height * coldness);
                staying += if *candidate == node.candidate { weight } else { 0.0 };
                total += weight;
                *height = total;
            }
            mobility += 1.0 - staying / total;
            let point = rng.random::<f32>() * total;
            let chosen = self.lowest.iter().find(|&&(_, passed)| passed >= point).map_or(node.candidate, |hit| hit.0);
            if chosen == node.candidate {
                self.field.set(chosen, f32::INFINITY);
            } else {
                self.place(index, chosen);
            }
        }
        mobility / self.nodes.len() as f32
    }

    /// Sums the field afresh, which clears the rounding errors that moves leave in it.
    pub fn refresh(&mut self) {
        self.field.clone_from(&self.base);
        for node in &self.nodes {
            self.field.add(1.0, &node.row);
        }
        for node in &mut self.nodes {
            node.field = self.field.get(node.candidate);
            self.field.set(node.candidate, f32::INFINITY);
        }
    }

    fn place(&mut self, index: usize, candidate: usize) {
        self.pool.fill_row(self.pool.candidates().row(candidate), &mut self.spare);
        self.spare.add(-1.0, &self.means);
        let node = &mut self.nodes[index];
        node.candidate = candidate;
        node.field = self.field.get(candidate);
        self.field.set(candidate, f32::INFINITY);
        std::mem::swap(&mut node.row, &mut self.spare);
        // The spare row becomes the old row less the new.
        self.spare.add(-1.0, &node.row);
        self.field.add(-1.0, &self.spare);
        for node in &mut self.nodes {
            node.field -= self.spare.get(node.candidate);
        }
    }
}

/// e⁻ˣ to a relative 10⁻⁴ for x up to [`CUTOFF`], at a fraction of the library's cost: the 32nd power of a series.
fn boltzmann(x: f32) -> f32 {
    let t = x * (-1.0 / 32.0);
    let root = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0 + t * (1.0 / 720.0))))));
    (0..5).fold(root, |power, _| power * power)
}

#[test]
fn boltzmann_matches_the_exponential() {
    for x in (0..=100).map(|step| step as f32 / 100.0 * CUTOFF) {
        assert!((boltzmann(x) * x.exp() - 1.0).abs() < 1e-4);
    }
}
