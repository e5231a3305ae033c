//! Nodes in many dimensions must not avoid the extremes.

use gibbsquad::core::Standardiser;
use gibbsquad::*;

use crate::{close, draws, normal};

/// The mean error of the nodes' average of `total` over some seeds, in standard errors of as many random draws.
fn bias(dim: usize, free: bool, total: fn(&[f64]) -> f64) -> f64 {
    let error = |seed: u64| {
        let points = normal(seed, 1500, dim);
        let settings = ThinSettings { seed, free, ..ThinSettings::new(64) };
        let nodes = thin(&draws(points.rows()), &settings, &Silent).unwrap().nodes;
        let scale = Standardiser::uniform(&points.rows().map(total).collect::<Vec<_>>());
        8.0 * scale.score(nodes.points().average(total))
    };
    (0..6).map(error).sum::<f64>() / 6.0
}

#[test]
fn subsets_have_no_bias_on_totals() {
    close(bias(60, false, |x| x.iter().map(|x| x.powi(4)).sum()), 0.0, 0.5);
    close(bias(60, false, |x| x.iter().map(|x| x.exp()).sum()), 0.0, 0.5);
}

#[test]
fn free_nodes_do_not_settle_on_a_shell() {
    // 15.987 is the 0.9 quantile of χ² with ten degrees of freedom. On a shell, the bias is −2.7.
    close(bias(10, true, |x| f64::from(x.iter().map(|x| x * x).sum::<f64>() > 15.987)), 0.0, 1.2);
}
