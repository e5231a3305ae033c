//! Kernels given by a finite list of features, whose energy needs no pair loop.

use gibbsquad_core::linalg::{Mat, MatRef, product};
use gibbsquad_core::{Points, WeightedPoints};

/// The energy of the kernel φ(x)·φ(y), for features φ whose variances sum to about 1.
pub trait Balance: Sync {
    /// ½‖mean of φ over the nodes − ∫φ dπ‖², for `nodes` given row by row. Overwrites `gradient` with its gradient.
    fn value_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64;
}

/// Balances the first and second moments of whitened points: the kernel (1 + x·y)²/(d(d+3)).
#[derive(Debug, Clone)]
pub struct MomentBalance {
    /// The second moments of (x, 1).
    moments: Mat<f64>,
}

impl MomentBalance {
    /// For the moments of `measure`, whose weights sum to 1.
    pub fn of(measure: &WeightedPoints) -> Self {
        let points = with_ones(measure.points().values(), measure.points().dim());
        let weighted = Mat::from_fn(points.nrows(), points.ncols(), |i, k| points[(i, k)] * measure.weights()[i]);
        Self { moments: product(points.transpose(), weighted.as_ref()) }
    }

    /// The same for `moving` nodes that must make up for what some `fixed` ones leave.
    pub fn beside(&self, fixed: &Points, moving: usize) -> Self {
        let points = with_ones(fixed.values(), fixed.dim());
        let of_all = &self.moments * (fixed.len() + moving) as f64;
        Self { moments: (of_all - product(points.transpose(), points.as_ref())) / moving as f64 }
    }
}

impl Balance for MomentBalance {
    fn value_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let dim = self.moments.nrows() - 1;
        let points = with_ones(nodes, dim);
        let scale = 1.0 / (dim * (dim + 3)) as f64;
        let share = 1.0 / points.nrows() as f64;
        let excess = product(points.transpose(), points.as_ref()) * share - &self.moments;
        let slopes = product(points.as_ref(), excess.as_ref());
        for (at, slot) in gradient.iter_mut().enumerate() {
            *slot = 2.0 * scale * share * slopes[(at / dim, at % dim)];
        }
        0.5 * scale * excess.squared_norm_l2()
    }
}

fn with_ones(values: &[f64], dim: usize) -> Mat<f64> {
    let points = MatRef::from_row_major_slice(values, values.len() / dim, dim);
    Mat::from_fn(points.nrows(), dim + 1, |i, k| if k < dim { points[(i, k)] } else { 1.0 })
}
