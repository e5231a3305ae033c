//! Coordinates in which free nodes cannot leave a declared support.

use gibbsquad_core::{Error, WeightedPoints};
use gibbsquad_kernel::Whitening;
use gibbsquad_model::{FnDensity, LogDensity, Support};

use crate::{GibbsMeasure, resample, stream};

/// Round coordinates on all of ℝᵈ for the nodes in a support.
pub struct Chart<'a> {
    frame: &'a Whitening,
    support: &'a Support,
    inner: Whitening,
}

impl<'a> Chart<'a> {
    /// `frame` whitens the `sample`, which is in its own coordinates.
    pub fn new(frame: &'a Whitening, support: &'a Support, sample: &WeightedPoints) -> Result<Self, Error> {
        // The coordinates need be only roughly round.
        const POINTS: usize = 4096;
        let some = sample.points().select(resample(sample.weights(), POINTS, &mut stream(0, 0)));
        let inner = Whitening::of(&WeightedPoints::uniform(some.map(|point| support.unconstrain(point))))?;
        Ok(Self { frame, support, inner })
    }

    /// The coordinates of a whitened node.
    pub fn free(&self, node: &[f64]) -> Vec<f64> {
        self.inner.whiten(&self.support.unconstrain(&self.frame.colour(node)))
    }

    /// The whitened node, and the log Jacobian, which keeps nodes off the boundary.
    pub fn node(&self, free: &[f64]) -> (Vec<f64>, f64) {
        let mut point = vec![0.0; free.len()];
        let log_jacobian = self.support.constrain(&self.inner.colour(free), &mut point);
        (self.frame.whiten(&point), log_jacobian)
    }

    pub fn pull_back(&self, measure: GibbsMeasure<'_>) -> impl LogDensity {
        FnDensity::new(measure.dim(), move |free: &[f64], gradient: &mut [f64]| {
            let (nodes, jacobians): (Vec<_>, Vec<_>) =
                free.chunks_exact(measure.node_dim).map(|free| self.node(free)).unzip();
            if !nodes.iter().all(|node| self.support.contains(&self.frame.colour(node))) {
                return f64::NEG_INFINITY;
            }
            let log_density = measure.log_density_and_gradient(&nodes.concat(), gradient);
            for (slot, free) in gradient.chunks_exact_mut(measure.node_dim).zip(free.chunks_exact(measure.node_dim)) {
                let mut slope = self.frame.colour_gradient(slot);
                self.support.pull_back(&self.inner.colour(free), &mut slope);
                slot.copy_from_slice(&self.inner.whiten_gradient(&slope));
            }
            log_density + jacobians.iter().sum::<f64>()
        })
    }
}
