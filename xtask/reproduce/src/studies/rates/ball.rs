//! The uniform distribution on the unit ball of ℝ³, and the Wasserstein-1 distance of nodes from it.

use std::f64::consts::TAU;

use gibbsquad::core::Points;
use gibbsquad::sampler::Stream;

use super::transport::{dual_value, prices};
use crate::studies::hammersley;

/// The points that stand for the ball, for each node. A fixed ratio keeps the relative bias alike at every n.
pub const POINTS_PER_NODE: usize = 32;

/// Maps the unit cube onto the ball, and keeps the distribution uniform.
pub fn from_cube(point: &[f64]) -> Vec<f64> {
    let radius = libm::cbrt(point[0]);
    let height = 2.0 * point[1] - 1.0;
    let ring = (1.0 - height * height).sqrt();
    let (sin, cos) = libm::sincos(TAU * point[2]);
    vec![radius * ring * cos, radius * ring * sin, radius * height]
}

/// No `count` points are closer to the ball: at best each serves a small ball of its own.
pub fn least_wasserstein(count: f64) -> f64 {
    0.75 / libm::cbrt(count)
}

/// Two estimates whose expectations enclose the distance from the continuous ball.
///
/// The first uses the prices on points that they were not fitted to, and so estimates a lower bound without bias.
/// The second is the distance from the discretised ball, which by convexity is too large on average.
pub fn wasserstein_bracket(nodes: &Points, points_per_node: usize, rng: &mut Stream) -> [f64; 2] {
    let [fresh, fitted] = [(); 2].map(|()| hammersley::cube(points_per_node * nodes.len(), 3, rng).map(from_cube));
    let prices = prices(nodes, &fitted);
    [fresh, fitted].map(|points| dual_value(nodes, &prices, &points))
}

#[cfg(test)]
mod tests {
    use gibbsquad::sampler::stream;
    use rand::RngExt;

    use super::*;
    use crate::studies::summary::Mean;

    #[test]
    fn the_distance_matches_closed_forms() {
        // The mean radius is 3/4.
        let centre = (vec![0.0; 3], 0.75);
        // Each distant node takes a half ball, whose centroid is at 3/8. The ball's width adds 1/(5·distance).
        let distant = (vec![20.0, 0.0, 0.0, -21.0, 0.0, 0.0], 20.5 - 0.375 + 0.2 / 20.125);
        for (nodes, exact) in [centre, distant] {
            let bracket = wasserstein_bracket(&Points::new(3, nodes).unwrap(), 4096, &mut stream(1, 0));
            assert!(bracket.iter().all(|end| (end - exact).abs() < 1e-3), "{bracket:?} for {exact}");
        }
    }

    #[test]
    fn the_bracket_encloses_a_far_finer_discretisation() {
        let rng = &mut stream(2, 0);
        let nodes = Points::from_rows(3, (0..32).map(|_| from_cube(&rng.random::<[f64; 3]>())));
        let fine = wasserstein_bracket(&nodes, 32 * POINTS_PER_NODE, rng)[1];
        let brackets: Vec<_> = (0..50).map(|_| wasserstein_bracket(&nodes, POINTS_PER_NODE, rng)).collect();
        let [lower, upper] = [0, 1].map(|end| Mean::of(brackets.iter().map(|bracket| bracket[end])).value);
        assert!(lower < fine && fine < upper, "{lower} {fine} {upper}");
        assert!((lower.midpoint(upper) / fine - 1.0).abs() < 0.01, "{lower} {fine} {upper}");
    }
}
