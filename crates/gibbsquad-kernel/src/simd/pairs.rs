//! The pair loop of the radial kernels: eight nodes in the lanes, against eight sources at a time.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};
use gibbsquad_core::tiles::{LANES, Line, tiles_of};
use gibbsquad_core::{Points, WeightedPoints};
use rayon::prelude::*;

use super::profiles::{Profile, Tile};
use crate::{Field, Pairs};

/// Below this many coordinate pairs, waking other threads costs more than it saves.
const PARALLEL_WORK: usize = 200_000;

pub fn field<P: Profile>(profile: P, nodes: &Points, sources: &WeightedPoints, pairs: Pairs) -> Field {
    let dim = nodes.dim();
    assert_eq!(dim, sources.points().dim(), "nodes and sources of different dimensions");
    let node_tiles = tiles_of(dim, nodes.values());
    let source_tiles = sources.tiles();
    let level = super::level();
    let mut values = vec![0.0; nodes.len()];
    let mut slopes = vec![Line([0.0; LANES]); node_tiles.len()];
    let fill = |(index, (values, slopes)): (usize, (&mut [f64], &mut [Line]))| {
        let job = Job {
            nodes: &node_tiles[index * dim..][..dim],
            sources: source_tiles,
            weights: sources.weights(),
            own_tile: (pairs == Pairs::Distinct).then_some(index),
        };
        let sums = dispatch!(level, simd => job.run(simd, profile, slopes));
        values.copy_from_slice(&sums[..values.len()]);
    };
    if nodes.values().len() * sources.weights().len() < PARALLEL_WORK || rayon::current_num_threads() == 1 {
        values.chunks_mut(LANES).zip(slopes.chunks_mut(dim)).enumerate().for_each(fill);
    } else {
        values.par_chunks_mut(LANES).zip(slopes.par_chunks_mut(dim)).enumerate().for_each(fill);
    }
    let mut gradients = Vec::with_capacity(nodes.values().len());
    for node in 0..nodes.len() {
        gradients.extend(slopes[node / LANES * dim..][..dim].iter().map(|line| line.0[node % LANES]));
    }
    Field { values, gradients }
}

/// One tile of nodes against all sources.
#[derive(Clone, Copy)]
struct Job<'a> {
    nodes: &'a [Line],
    sources: &'a [Line],
    weights: &'a [f64],
    /// The tile of sources that holds these very nodes.
    own_tile: Option<usize>,
}

impl Job<'_> {
    #[inline(always)]
    fn run<S: Simd, P: Profile>(self, simd: S, profile: P, gradients: &mut [Line]) -> [f64; LANES] {
        // A length known to the compiler keeps the paper's three coordinates in registers.
        match self.nodes.len() {
            3 => self.sum(simd, profile, &self.nodes[..3], &mut gradients[..3]),
            _ => self.sum(simd, profile, self.nodes, gradients),
        }
    }

    /// The profile's two values for each pair of a node and a source in the tile at `index`.
    #[inline(always)]
    fn interact<S: Simd, P: Profile>(
        self,
        simd: S,
        profile: P,
        nodes: &[Line],
        tile: &[Line],
        index: usize,
    ) -> (Tile<S>, Tile<S>) {
        let mut squared = [f64x8::splat(simd, 0.0); LANES];
        for (k, (node, sources)) in nodes.iter().zip(tile).enumerate() {
            let node = f64x8::load_array_ref(simd, &node.0);
            for (slot, &source) in squared.iter_mut().zip(&sources.0) {
                let gap = node - source;
                *slot = if k == 0 { gap * gap } else { *slot + gap * gap };
            }
        }
        if self.own_tile != Some(index) {
            return profile.tile(simd, squared);
        }
        set_diagonal(simd, &mut squared, 1.0);
        let (mut values, mut slopes) = profile.tile(simd, squared);
        set_diagonal(simd, &mut values, 0.0);
        set_diagonal(simd, &mut slopes, 0.0);
        (values, slopes)
    }

    /// With sⱼ = wⱼ·(dK/dr)/r, the gradient Σ sⱼ(x − yⱼ) is x·Σ sⱼ − Σ sⱼyⱼ, which needs no second subtraction.
    #[inline(always)]
    fn sum<S: Simd, P: Profile>(self, simd: S, profile: P, nodes: &[Line], gradients: &mut [Line]) -> [f64; LANES] {
        let zero = f64x8::splat(simd, 0.0);
        let mut total = zero;
        let mut total_slope = zero;
        let (whole, rest) = self.weights.as_chunks::<LANES>();
        let last: [f64; LANES] = std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&0.0));
        let mut tiles = self.sources.chunks_exact(nodes.len());
        let Some(first) = tiles.next() else { return [0.0; LANES] };
        let mut ahead = self.interact(simd, profile, nodes, first, 0);
        for (index, tile) in self.sources.chunks_exact(nodes.len()).enumerate() {
            let weights = whole.get(index).unwrap_or(&last);
            let (mut values, mut slopes) = ahead;
            // Starting on the next tile keeps the divider busy while this one is summed.
            if let Some(next) = tiles.next() {
                ahead = self.interact(simd, profile, nodes, next, index + 1);
            }
            for j in 0..LANES {
                values[j] *= weights[j];
                slopes[j] *= weights[j];
            }
            total += tree_sum(values);
            total_slope += tree_sum(slopes);
            for (gradient, sources) in gradients.iter_mut().zip(tile) {
                let mut pulls = slopes;
                for (pull, &source) in pulls.iter_mut().zip(&sources.0) {
                    *pull *= source;
                }
                (f64x8::load_array_ref(simd, &gradient.0) + tree_sum(pulls)).store_array(&mut gradient.0);
            }
        }
        let (value_scale, slope_scale) = profile.scales();
        for (gradient, node) in gradients.iter_mut().zip(nodes) {
            let sum = f64x8::load_array_ref(simd, &node.0) * total_slope - f64x8::load_array_ref(simd, &gradient.0);
            (sum * slope_scale).store_array(&mut gradient.0);
        }
        (total * value_scale).to_array()
    }
}

#[inline(always)]
fn tree_sum<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; LANES]) -> f64x8<S> {
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}

#[inline(always)]
fn set_diagonal<S: Simd>(simd: S, tile: &mut [f64x8<S>; LANES], value: f64) {
    let lanes = f64x8::from_fn(simd, |lane| lane as f64);
    for (j, slot) in tile.iter_mut().enumerate() {
        *slot = lanes.simd_eq(j as f64).select(f64x8::splat(simd, value), *slot);
    }
}
