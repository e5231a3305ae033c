//! The default kernel between draws.

use gibbsquad_core::linalg::dot;

use crate::simd::rows::{self, Line, WIDTH};
use crate::{Embedding, Kernel, Pool, Row};

/// K = −a·√(‖y − y′‖² + c) + b·(1 + y·y′)² − g·meanₖ|uₖ − u′ₖ|, on the (y, u) of a [`DrawSpace`](crate::DrawSpace).
///
/// The first term spreads nodes, the second balances means and covariances, and the third balances every marginal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DrawKernel {
    /// The length of y. The other coordinates are u.
    pub axes: usize,
    /// a.
    pub distance: f32,
    /// c.
    pub offset: f32,
    /// b.
    pub moments: f32,
    /// g.
    pub marginals: f32,
}

impl DrawKernel {
    /// √(‖y − y′‖² + c), 1 + y·y′, and meanₖ|uₖ − u′ₖ|.
    fn terms(&self, x: &[f64], other: &[f64]) -> [f64; 3] {
        let (y, u) = x.split_at(self.axes);
        let (other_y, other_u) = other.split_at(self.axes);
        let squared: f64 = y.iter().zip(other_y).map(|(a, b)| (a - b) * (a - b)).sum();
        let gaps: f64 = u.iter().zip(other_u).map(|(a, b)| (a - b).abs()).sum();
        [(squared + f64::from(self.offset)).sqrt(), 1.0 + dot(y, other_y), gaps / u.len().max(1) as f64]
    }
}

impl Kernel for DrawKernel {
    fn value_and_gradient(&self, x: &[f64], other: &[f64], gradient: &mut [f64]) -> f64 {
        let [distance, base, _] = self.terms(x, other);
        let rank_slope = f64::from(self.marginals) / (x.len() - self.axes).max(1) as f64;
        for (k, slot) in gradient.iter_mut().enumerate() {
            let gap = x[k] - other[k];
            *slot = if k < self.axes {
                2.0 * f64::from(self.moments) * base * other[k] - f64::from(self.distance) * gap / distance
            } else {
                rank_slope * (f64::from(gap < 0.0) - f64::from(gap > 0.0))
            };
        }
        self.value(x, other)
    }

    fn value(&self, x: &[f64], other: &[f64]) -> f64 {
        let [distance, base, rank_gap] = self.terms(x, other);
        f64::from(self.moments) * base * base
            - f64::from(self.distance) * distance
            - f64::from(self.marginals) * rank_gap
    }

    fn pool(&self, candidates: Embedding) -> Box<dyn Pool + '_> {
        let height = 1 + candidates.width();
        let mut lines = vec![Line::from_fn(|_| 0.0); candidates.len().div_ceil(WIDTH) * height];
        for (index, point) in candidates.rows().enumerate() {
            let squared_norm: f32 = point[..self.axes].iter().map(|y| y * y).sum();
            let values = [&squared_norm].into_iter().chain(point);
            for (line, &value) in lines[index / WIDTH * height..].iter_mut().zip(values) {
                line.values_mut()[index % WIDTH] = value;
            }
        }
        Box::new(Lanes { kernel: *self, candidates, lines })
    }
}

/// Candidates in the lanes of the single-precision loops.
struct Lanes {
    kernel: DrawKernel,
    candidates: Embedding,
    /// For each group of candidates: ‖y‖², then y, then u.
    lines: Vec<Line>,
}

impl Pool for Lanes {
    fn candidates(&self) -> &Embedding {
        &self.candidates
    }

    fn fill_row(&self, point: &[f32], into: &mut Row) {
        rows::fill(&self.kernel, &self.lines, point, &mut into.0);
    }

    fn weighted_sums(&self, sources: &Embedding, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        let mut sums = rows::weighted_sums(&self.kernel, &self.lines, sources, rows, weights);
        sums.truncate(self.candidates.len());
        sums
    }
}
