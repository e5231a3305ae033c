//! The weights that give some nodes the least worst-case error.

use gibbsquad_core::linalg::{Eigen, Mat, add_scaled, dot};
use gibbsquad_core::{Error, Points};

use crate::Kernel;

/// K between all pairs of the `points`.
pub fn gram(kernel: &dyn Kernel, points: &Points) -> Mat<f64> {
    let mut gram = Mat::zeros(points.len(), points.len());
    let mut unused = vec![0.0; points.dim()];
    for i in 0..points.len() {
        for j in 0..=i {
            gram[(i, j)] = kernel.value_and_gradient(points.row(i), points.row(j), &mut unused);
            gram[(j, i)] = gram[(i, j)];
        }
    }
    gram
}

/// The w with Σ w = 1 that minimises wᵀKw − 2·wᵀμ + Σ λᵢwᵢ², for the potential's values μ at the `nodes` and their
/// `ridges` λ. Some may be negative.
///
/// # Errors
///
/// If the lengths differ, or the kernel is not finite.
pub fn optimal_weights(
    kernel: &dyn Kernel,
    nodes: &Points,
    potential: &[f64],
    ridges: &[f64],
) -> Result<Vec<f64>, Error> {
    let count = nodes.len();
    if count == 0 || potential.len() != count || ridges.len() != count {
        return Err(Error::Settings("each node needs a potential and a ridge".into()));
    }
    let mut matrix = gram(kernel, nodes);
    for (i, ridge) in ridges.iter().enumerate() {
        matrix[(i, i)] += ridge;
    }
    let Eigen { values, vectors } = Eigen::of(matrix.as_ref())?;
    let solve = |right: &[f64]| {
        let mut solution = vec![0.0; count];
        // Nodes that coincide leave directions which only rounding tells from zero.
        for (k, value) in values.iter().enumerate().filter(|(_, value)| **value > 1e-15 * values[count - 1]) {
            let vector = vectors.col_as_slice(k);
            add_scaled(&mut solution, dot(vector, right) / value, vector);
        }
        solution
    };
    let free = solve(potential);
    let constant = solve(&vec![1.0; count]);
    let multiplier = (1.0 - free.iter().sum::<f64>()) / constant.iter().sum::<f64>();
    Ok(free.iter().zip(constant).map(|(free, constant)| free + multiplier * constant).collect())
}
