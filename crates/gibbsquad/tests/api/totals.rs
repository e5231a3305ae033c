//! Nodes in many dimensions must not avoid the extremes.

use gibbsquad::core::Standardiser;
use gibbsquad::core::linalg::dot;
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
    // These are the 0.9 quantiles of χ². Nodes in layers miss them by over 2.5.
    close(bias(3, true, |x| f64::from(dot(x, x) > 6.251)), 0.0, 1.0);
    close(bias(10, true, |x| f64::from(dot(x, x) > 15.987)), 0.0, 1.0);
}

#[test]
fn free_nodes_match_the_means_where_a_total_is_constant_or_a_row_is_far_out() {
    let settings = ThinSettings { free: true, ..ThinSettings::new(12) };
    // Whitened, these rows all have the same length.
    let points = normal(1, 41, 40);
    let nodes = thin(&draws(points.rows()), &settings, &Silent).unwrap().nodes;
    for k in 0..40 {
        close(nodes.points().average(|x| x[k]), points.average(|x| x[k]), 0.1);
    }

    let mut far_out = Draws { weights: Some(vec![1.0; 300]), ..draws(normal(2, 300, 6).rows()) };
    far_out.values[0] = 1e100;
    far_out.weights.as_mut().unwrap()[0] = 1e-250;
    close(thin(&far_out, &settings, &Silent).unwrap().nodes.points().average(|x| x[0]), 0.0, 0.2);
}
