//! The single-precision loops of the draw kernel: one draw against 64 candidates at a time.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use crate::{DrawKernel, Embedding};

const LANES: usize = 16;
/// Independent vectors in flight, which hides the latency of each one's sum.
const VECTORS: usize = 4;
pub const WIDTH: usize = LANES * VECTORS;

type Vectors<S> = [f32x16<S>; VECTORS];

/// One number for each of 64 candidates.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct Line([[f32; LANES]; VECTORS]);

impl Line {
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        Self(std::array::from_fn(|vector| std::array::from_fn(|lane| value(vector * LANES + lane))))
    }

    pub fn values(&self) -> &[f32] {
        self.0.as_flattened()
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        self.0.as_flattened_mut()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, vector: usize) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0[vector])
    }
}

/// A draw with the parts of K that do not depend on the candidate.
#[derive(Clone, Copy)]
struct Source<'a> {
    y: &'a [f32],
    u: &'a [f32],
    squared_norm: f32,
    rank_factor: f32,
}

impl<'a> Source<'a> {
    fn new(kernel: &DrawKernel, point: &'a [f32]) -> Self {
        let (y, u) = point.split_at(kernel.axes);
        let rank_factor = kernel.marginals / u.len().max(1) as f32;
        let u = if kernel.marginals == 0.0 { &[] } else { u };
        Self { y, u, squared_norm: y.iter().map(|y| y * y).sum(), rank_factor }
    }

    #[inline(always)]
    fn against<S: Simd>(&self, simd: S, kernel: &DrawKernel, group: &[Line]) -> Vectors<S> {
        let zeros = [f32x16::splat(simd, 0.0); VECTORS];
        let mut dots = zeros;
        let mut gaps = zeros;
        let mut values = zeros;
        let (y_lines, u_lines) = group[1..].split_at(self.y.len());
        for (line, &y) in y_lines.iter().zip(self.y) {
            for (v, dot) in dots.iter_mut().enumerate() {
                *dot = line.load(simd, v).mul_add(y, *dot);
            }
        }
        for (line, &u) in u_lines.iter().zip(self.u) {
            for (v, gap) in gaps.iter_mut().enumerate() {
                *gap += (line.load(simd, v) - u).abs();
            }
        }
        for (v, value) in values.iter_mut().enumerate() {
            let squared = dots[v].mul_add(-2.0, group[0].load(simd, v) + (self.squared_norm + kernel.offset));
            let distance = squared.max(kernel.offset).sqrt();
            let base = dots[v] + 1.0;
            let smooth = distance.mul_add(-kernel.distance, base * base * kernel.moments);
            *value = gaps[v].mul_add(-self.rank_factor, smooth);
        }
        values
    }
}

pub fn fill(kernel: &DrawKernel, candidates: &[Line], point: &[f32], row: &mut [Line]) {
    let source = Source::new(kernel, point);
    let height = 1 + point.len();
    dispatch!(super::level(), simd => {
        for (group, line) in candidates.chunks_exact(height).zip(row) {
            for (value, slot) in source.against(simd, kernel, group).into_iter().zip(&mut line.0) {
                value.store_array(slot);
            }
        }
    });
}

pub fn weighted_sums(
    kernel: &DrawKernel,
    candidates: &[Line],
    embedding: &Embedding,
    rows: &[usize],
    weights: &[f64],
) -> Vec<f64> {
    // Few enough draws to stay in the first cache and to be summed in single precision.
    const DRAWS_AT_ONCE: usize = 128;
    const GROUPS_PER_TASK: usize = 8;
    let height = 1 + embedding.width();
    let mut sums = vec![0.0; candidates.len() / height * WIDTH];
    let tasks = sums.par_chunks_mut(GROUPS_PER_TASK * WIDTH).zip(candidates.par_chunks(GROUPS_PER_TASK * height));
    tasks.for_each(|(sums, candidates)| {
        for rows in rows.chunks(DRAWS_AT_ONCE) {
            // Relative weights, as the weights themselves may be too small for single precision.
            let unit = rows.iter().map(|&row| weights[row]).fold(0.0, f64::max);
            let source = |row: usize| (Source::new(kernel, embedding.row(row)), (weights[row] / unit) as f32);
            let sources: Vec<_> = rows.iter().copied().filter(|&row| weights[row] > 0.0).map(source).collect();
            for (group, sums) in candidates.chunks_exact(height).zip(sums.chunks_exact_mut(WIDTH)) {
                let part = dispatch!(super::level(), simd => weighted_sum(simd, kernel, group, &sources));
                for (sum, &part) in sums.iter_mut().zip(part.values()) {
                    *sum += unit * f64::from(part);
                }
            }
        }
    });
    sums
}

#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, kernel: &DrawKernel, group: &[Line], sources: &[(Source<'_>, f32)]) -> Line {
    let mut sums = [f32x16::splat(simd, 0.0); VECTORS];
    for (source, weight) in sources {
        for (sum, value) in sums.iter_mut().zip(source.against(simd, kernel, group)) {
            *sum = value.mul_add(*weight, *sum);
        }
    }
    Line(sums.map(|sum| sum.to_array()))
}

pub fn add(row: &mut [Line], factor: f32, other: &[Line]) {
    dispatch!(super::level(), simd => {
        for (line, other) in row.iter_mut().zip(other) {
            for v in 0..VECTORS {
                (line.load(simd, v) + other.load(simd, v) * factor).store_array(&mut line.0[v]);
            }
        }
    });
}

pub fn lowest_differences(row: &[Line], other: &[Line], mut least: f32, margin: f32, lowest: &mut Vec<(usize, f32)>) {
    lowest.clear();
    dispatch!(super::level(), simd => {
        for (index, (line, other)) in row.iter().zip(other).enumerate() {
            let mut hits = 0;
            for v in 0..VECTORS {
                let is_low = (line.load(simd, v) - other.load(simd, v)).simd_le((least + margin).min(f32::MAX));
                hits |= is_low.to_bitmask() << (v * LANES);
            }
            while hits != 0 {
                let lane = hits.trailing_zeros() as usize;
                let value = line.values()[lane] - other.values()[lane];
                lowest.push((index * WIDTH + lane, value));
                least = if value < least { value } else { least };
                hits &= hits - 1;
            }
        }
    });
    lowest.retain_mut(|(_, value)| {
        *value -= least;
        *value <= margin
    });
}
