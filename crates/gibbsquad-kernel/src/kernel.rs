//! The kernel trait.

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::{Points, WeightedPoints};

use crate::pool::FieldPool;
use crate::{Embedding, Pool};

/// A function's values and gradients at some nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// One value for each node.
    pub values: Vec<f64>,
    /// One gradient for each node, row by row.
    pub gradients: Vec<f64>,
}

impl Field {
    /// Evaluates a function that returns its value and overwrites its gradient.
    pub fn of(nodes: &Points, mut function: impl FnMut(usize, &[f64], &mut [f64]) -> f64) -> Self {
        let mut gradients = vec![0.0; nodes.values().len()];
        let slots = gradients.chunks_exact_mut(nodes.dim());
        let values = nodes.rows().zip(slots).enumerate().map(|(index, (node, slot))| function(index, node, slot));
        Self { values: values.collect(), gradients }
    }
}

/// Which pairs of a node and a source a sum takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairs {
    /// All of them.
    All,
    /// All but node i with source i: for when the sources are the nodes.
    Distinct,
}

/// A symmetric interaction K(x, y). Its one required method serves free nodes and nodes that are draws alike.
///
/// ```
/// use gibbsquad_kernel::Kernel;
///
/// /// Balances means and second moments.
/// struct Quadratic;
///
/// impl Kernel for Quadratic {
///     fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64 {
///         let base = 1.0 + x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
///         gradient.iter_mut().zip(y).for_each(|(slot, y)| *slot = 2.0 * base * y);
///         base * base
///     }
/// }
/// assert_eq!(Quadratic.value_and_gradient(&[1.0], &[2.0], &mut [0.0]), 9.0);
/// ```
pub trait Kernel: Sync {
    /// K(x, y). Overwrites `gradient` with its gradient in x.
    fn value_and_gradient(&self, x: &[f64], y: &[f64], gradient: &mut [f64]) -> f64;

    /// K(x, y) alone.
    fn value(&self, x: &[f64], y: &[f64]) -> f64 {
        self.value_and_gradient(x, y, &mut vec![0.0; x.len()])
    }

    /// Whether K(x, x) is the same everywhere, be it infinite. Only then may the energy leave those terms out.
    fn has_constant_diagonal(&self) -> bool {
        false
    }

    /// Σⱼ wⱼ K(x, yⱼ) and its gradient at each node x. Override it where there is a faster way than pair by pair.
    fn field(&self, nodes: &Points, sources: &WeightedPoints, pairs: Pairs) -> Field {
        field_pair_by_pair(self, nodes, sources, pairs)
    }

    /// Prepares for many evaluations against the same `candidates`. Override it where single precision is faster.
    fn pool(&self, candidates: Embedding) -> Box<dyn Pool + '_> {
        Box::new(FieldPool::new(self, candidates))
    }
}

pub(crate) fn field_pair_by_pair<K: Kernel + ?Sized>(
    kernel: &K,
    nodes: &Points,
    sources: &WeightedPoints,
    pairs: Pairs,
) -> Field {
    let mut slope = vec![0.0; nodes.dim()];
    Field::of(nodes, |own, node, gradient| {
        let mut value = 0.0;
        for (_, (source, weight)) in sources.iter().enumerate().filter(|&(j, _)| pairs == Pairs::All || j != own) {
            value += weight * kernel.value_and_gradient(node, source, &mut slope);
            add_scaled(gradient, weight, &slope);
        }
        value
    })
}
