//! The energy of a node set, and its worst-case integration error.

use gibbsquad_core::linalg::{add_scaled, dot};
use gibbsquad_core::{Points, WeightedPoints};

use crate::{Balance, Kernel, Pairs, Potential};

/// H = 1/(2n²) Σ_{i≠j} K(xᵢ, xⱼ) + 1/n Σᵢ V(xᵢ), with V(x) = −U(x) + max(0, ‖x‖² − R²).
///
/// The terms i = j are included unless the kernel [has a constant diagonal](Kernel::has_constant_diagonal).
#[derive(Clone, Copy)]
pub struct Energy<'a> {
    kernel: &'a dyn Kernel,
    potential: &'a dyn Potential,
    radius: f64,
    balances: &'a [(f64, &'a dyn Balance)],
}

impl<'a> Energy<'a> {
    /// An energy without confinement. `potential` must belong to `kernel`.
    pub fn new(kernel: &'a dyn Kernel, potential: &'a dyn Potential) -> Self {
        Self { kernel, potential, radius: f64::INFINITY, balances: &[] }
    }

    /// Sets R.
    pub fn confined_to(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Adds to K the kernels of some features, each with its weight.
    pub fn with_balances(self, balances: &'a [(f64, &'a dyn Balance)]) -> Self {
        Self { balances, ..self }
    }

    /// H for `nodes`, given as rows of `dim` coordinates. Overwrites `gradient` with its gradient.
    pub fn value_and_gradient(&self, dim: usize, nodes: &[f64], gradient: &mut [f64]) -> f64 {
        let measure = WeightedPoints::uniform(Points::from_rows(dim, nodes.chunks(dim)));
        let nodes = measure.points();
        let pairs = if self.kernel.has_constant_diagonal() { Pairs::Distinct } else { Pairs::All };
        let repulsion = self.kernel.field(nodes, &measure, pairs);
        let attraction = self.potential.field(nodes);
        let share = 1.0 / nodes.len() as f64;
        let mut total = 0.0;
        for (index, node) in nodes.rows().enumerate() {
            let excess = (dot(node, node) - self.radius * self.radius).max(0.0);
            total += 0.5 * repulsion.values[index] - attraction.values[index] + excess;
            let pull = if excess > 0.0 { 2.0 } else { 0.0 };
            for (k, x) in (index * dim..).zip(node) {
                gradient[k] = share * (repulsion.gradients[k] - attraction.gradients[k] + pull * x);
            }
        }
        let mut energy = share * total;
        for &(weight, balance) in self.balances {
            let mut slopes = vec![0.0; gradient.len()];
            energy += weight * balance.value_and_gradient(nodes.values(), &mut slopes);
            add_scaled(gradient, weight, &slopes);
        }
        energy
    }
}

/// The maximum mean discrepancy between equally weighted `nodes` and the distribution behind `potential`: the worst
/// integration error over the unit ball of the kernel's RKHS. It is not finite for a singular kernel.
pub fn mmd(kernel: &dyn Kernel, nodes: &Points, potential: &dyn Potential) -> f64 {
    let measure = WeightedPoints::uniform(nodes.clone());
    let repulsion = dot(&kernel.field(nodes, &measure, Pairs::All).values, measure.weights());
    let attraction = dot(&potential.field(nodes).values, measure.weights());
    let squared = repulsion - 2.0 * attraction + potential.self_energy(nodes.dim());
    // Rounding can leave a tiny negative number.
    if squared < 0.0 { 0.0 } else { squared.sqrt() }
}
