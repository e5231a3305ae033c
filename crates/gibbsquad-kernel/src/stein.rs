//! The Langevin–Stein kernel, whose mean under π is zero, so that its potential needs no background.

use gibbsquad_core::linalg::{add_scaled, dot};
use gibbsquad_core::vectorised;

use crate::{Embedding, Kernel, Pool, Row};

/// The Stein kernel of the inverse multiquadric u^(−1/2), where u = ℓ² + r².
///
/// It takes a point x followed by its score g. With y and h for the other, and δ = x − y, it is
/// g·h·u^(−1/2) + ((g − h)·δ + d)·u^(−3/2) − 3r²·u^(−5/2). It misjudges the weights of separated modes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SteinKernel {
    /// ℓ.
    pub length: f64,
}

impl SteinKernel {
    /// From r², g·h and (g − h)·δ + d.
    #[inline(always)]
    fn combine(self, square: f64, scores: f64, cross: f64) -> f64 {
        let inverse = 1.0 / (self.length * self.length + square);
        inverse.sqrt() * (scores + inverse * (cross - 3.0 * square * inverse))
    }
}

impl Kernel for SteinKernel {
    /// The gradient is in x and in g, as if the two were unrelated.
    fn value_and_gradient(&self, first: &[f64], second: &[f64], gradient: &mut [f64]) -> f64 {
        let dim = first.len() / 2;
        let (x, g) = first.split_at(dim);
        let (y, h) = second.split_at(dim);
        let mut square = 0.0;
        let mut cross = dim as f64;
        let scores = dot(g, h);
        for k in 0..dim {
            square += (x[k] - y[k]) * (x[k] - y[k]);
            cross += (g[k] - h[k]) * (x[k] - y[k]);
        }
        let inverse = 1.0 / (self.length * self.length + square);
        let root = inverse.sqrt();
        let cubed = inverse * inverse.sqrt();
        let radial = cubed * (inverse * (15.0 * square * inverse - 3.0 * cross - 6.0) - scores);
        for k in 0..dim {
            gradient[k] = (x[k] - y[k]) * radial + (g[k] - h[k]) * cubed;
            gradient[dim + k] = h[k] * root + (x[k] - y[k]) * cubed;
        }
        self.combine(square, scores, cross)
    }

    fn pool(&self, candidates: Embedding) -> Box<dyn Pool + '_> {
        let points = candidates.to_points();
        Box::new(SteinPool {
            kernel: *self,
            columns: (0..points.dim()).map(|k| points.column(k)).collect(),
            candidates,
        })
    }
}

struct SteinPool {
    kernel: SteinKernel,
    candidates: Embedding,
    columns: Vec<Vec<f64>>,
}

impl SteinPool {
    fn values(&self, point: &[f32]) -> Vec<f64> {
        let dim = point.len() / 2;
        let count = self.candidates.len();
        let mut squares = vec![0.0; count];
        let mut scores = vec![0.0; count];
        let mut crosses = vec![dim as f64; count];
        vectorised!({
            for k in 0..dim {
                let (y, h) = (f64::from(point[k]), f64::from(point[dim + k]));
                let sums = squares.iter_mut().zip(&mut scores).zip(&mut crosses);
                for (((square, score), cross), (x, g)) in sums.zip(self.columns[k].iter().zip(&self.columns[dim + k])) {
                    *square += (x - y) * (x - y);
                    *score += g * h;
                    *cross += (g - h) * (x - y);
                }
            }
            for ((square, &score), &cross) in squares.iter_mut().zip(&scores).zip(&crosses) {
                *square = self.kernel.combine(*square, score, cross);
            }
        });
        squares
    }
}

impl Pool for SteinPool {
    fn candidates(&self) -> &Embedding {
        &self.candidates
    }

    fn fill_row(&self, point: &[f32], into: &mut Row) {
        *into = Row::new(&self.values(point), 0.0);
    }

    fn weighted_sums(&self, sources: &Embedding, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.candidates.len()];
        for &row in rows {
            add_scaled(&mut sums, weights[row], &self.values(sources.row(row)));
        }
        sums
    }
}
