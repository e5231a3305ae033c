//! The Gibbs measure as one more target density, and climbing any of those.

use gibbsquad_core::{Error, Monitor, lbfgs};
use gibbsquad_kernel::Energy;
use gibbsquad_model::LogDensity;

/// The density ∝ exp(−βH) of all nodes' coordinates, row by row.
#[derive(Clone, Copy)]
pub struct GibbsMeasure<'a> {
    /// H.
    pub energy: Energy<'a>,
    /// β, the inverse temperature.
    pub beta: f64,
    /// The number of nodes.
    pub nodes: usize,
    /// The number of coordinates of each.
    pub node_dim: usize,
}

impl LogDensity for GibbsMeasure<'_> {
    fn dim(&self) -> usize {
        self.nodes * self.node_dim
    }

    fn log_density_and_gradient(&self, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let energy = self.energy.value_and_gradient(self.node_dim, nodes, gradient);
        for slot in gradient.iter_mut() {
            *slot *= -self.beta;
        }
        -self.beta * energy
    }
}

/// Climbs a log density by [L-BFGS](lbfgs::maximise), and returns its value at the top.
///
/// # Errors
///
/// If `monitor` cancels.
pub fn maximise(
    target: &dyn LogDensity,
    point: &mut [f64],
    evaluations: usize,
    monitor: &dyn Monitor,
) -> Result<f64, Error> {
    lbfgs::maximise(|point, gradient| target.log_density_and_gradient(point, gradient), point, evaluations, monitor)
}
