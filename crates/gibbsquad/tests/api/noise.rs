//! Stochastic simulators.

use gibbsquad::core::normal_quantile;
use gibbsquad::*;

use crate::{close, draws, intervals, nodes, normal, with_quantiles};

/// x₀ plus standard normal noise, so many `times` at each node.
fn noisy(nodes: &Nodes, times: usize, seed: u64) -> Runs {
    let means = nodes.points().column(0);
    let noise = normal(seed, nodes.points().len(), times);
    let run = |node: usize, time: usize| means[node] + noise.row(node)[time];
    let again = (0..means.len()).flat_map(|node| (1..times).map(move |time| (node, run(node, time))));
    let first = Runs::new(vec![("y".into(), (0..means.len()).map(|node| run(node, 0)).collect())]);
    Runs { replicates: vec![again.collect()], ..first }
}

#[test]
fn noise_counts_in_quantiles_and_replicates_show_its_share() {
    let nodes = nodes(&draws(normal(1, 4000, 3).rows()), 150);
    let [once, often] =
        [1, 8].map(|times| intervals(&nodes, &noisy(&nodes, times, 2), &with_quantiles(&[0.95])).remove(0));
    // Without the noise it would be 1.64.
    close(once.quantiles[0].estimate, 2.0_f64.sqrt() * normal_quantile(0.95), 0.35);
    close(often.quantiles[0].estimate, 2.0_f64.sqrt() * normal_quantile(0.95), 0.15);
    assert_eq!(once.noise, None);
    close(often.noise.unwrap(), 0.5, 0.06);
    close(often.fit.unwrap(), 0.5, 0.06);
    close(once.node_se * 150.0_f64.sqrt(), 1.0, 0.3);
    close(often.node_se * 1200.0_f64.sqrt(), 1.0, 0.3);
}

#[test]
fn noise_is_not_erased_when_every_draw_is_a_node() {
    let nodes = nodes(&Draws { dependence: Dependence::Independent, ..draws(normal(3, 100, 2).rows()) }, 100);
    let runs = Runs::new(vec![("y".into(), normal(4, 100, 1).values().into())]);
    let pure = intervals(&nodes, &runs, &EstimateSettings::default()).remove(0);
    close(pure.node_se.hypot(pure.draws_se), 0.1, 0.025);
}

#[test]
fn replicates_that_agree_change_nothing() {
    let nodes = nodes(&draws(normal(5, 2000, 3).rows()), 30);
    let mut once = crate::results(&nodes, &[|x| x[0], |_| 0.0]);
    once.values[1][7] = 1e6;
    let again = |values: &Vec<f64>| (0..30).flat_map(|node| [(node, values[node]); 3]).collect();
    let often = Runs { replicates: once.values.iter().map(again).collect(), ..once.clone() };
    let [once, often] = [once, often].map(|runs| intervals(&nodes, &runs, &with_quantiles(&[0.05])));
    assert_eq!(once[0].quantiles, often[0].quantiles);
    assert!(often[1].upper.is_infinite());
}
