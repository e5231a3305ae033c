//! The methods that the paper cites as its neighbours, and as its way to do without a background.
//!
//! Volume and leverage nodes do not stand for the sample under equal weights. Give them
//! [optimal ones](gibbsquad_kernel::optimal_weights).

mod leverage;
mod stein;
mod volume;

use gibbsquad_core::linalg::{Mat, add_scaled};
use gibbsquad_core::{Error, Points};
use gibbsquad_kernel::{Kernel, Whitening, gram};

pub use self::leverage::LeverageSampling;
pub use self::stein::SteinNodes;
pub use self::volume::VolumeSampling;
use crate::{Request, Stream, resample};

/// Some rows that stand for the sample, and the kernel's integral operator on them.
struct Operator {
    rows: Vec<usize>,
    weights: Vec<f64>,
    /// √wᵢ·K(xᵢ, xⱼ)·√wⱼ in whitened coordinates, less what the fixed nodes explain.
    matrix: Mat<f64>,
}

impl Operator {
    /// On at most `pool` rows, since its eigenvectors take time cubic in their number.
    fn new(kernel: &dyn Kernel, pool: usize, request: &Request<'_>, rng: &mut Stream) -> Result<Self, Error> {
        let sample = request.sample;
        let fixed = request.fixed.len();
        let pool = pool.max(1);
        let (rows, weights): (Vec<usize>, Vec<f64>) = if sample.weights().len() <= pool {
            sample.weights().iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0).unzip()
        } else {
            let picks = resample(sample.weights(), pool, rng);
            picks.chunk_by(|a, b| a == b).map(|copies| (copies[0], copies.len() as f64 / pool as f64)).unzip()
        };
        let frame = Whitening::of(sample)?;
        let nodes = request.points_of(request.fixed);
        let points = nodes.rows().chain(rows.iter().map(|&row| sample.points().row(row)));
        let mut all = gram(kernel, &Points::from_rows(nodes.dim(), points.map(|point| frame.whiten(point))));
        let least = 1e-12 * all[(0, 0)];
        for node in 0..fixed {
            let column = all.col_as_slice(node).to_vec();
            for j in (0..all.ncols()).filter(|_| column[node] > least) {
                add_scaled(all.col_as_slice_mut(j), -column[j] / column[node], &column);
            }
        }
        let entry = |i: usize, j: usize| (weights[i] * weights[j]).sqrt() * all[(fixed + i, fixed + j)];
        Ok(Self { matrix: Mat::from_fn(rows.len(), rows.len(), entry), rows, weights })
    }
}
