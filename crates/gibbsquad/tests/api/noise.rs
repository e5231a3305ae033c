//! Stochastic simulators.

use gibbsquad::core::normal_quantile;
use gibbsquad::*;

use crate::{analysis, close, draws, intervals, nodes, normal, with_quantiles};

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

#[test]
fn without_the_noise_answers_are_those_of_the_expected_result() {
    let nodes = nodes(&draws(normal(6, 4000, 3).rows()), 150);
    let probabilities = vec!["y>1".parse().unwrap()];
    let settings =
        EstimateSettings { noise: Some(Noise::Exclude), probabilities, drivers: true, ..with_quantiles(&[0.9]) };
    for times in [1, 4] {
        let Estimates { outputs, probabilities, .. } = estimate(&nodes, &noisy(&nodes, times, 7), &settings).unwrap();
        // With the noise these would be 1.81, 0.24 and 0.5.
        let [quantile, lower, upper] = outputs[0].interval.quantiles[0].with_ends();
        close(quantile, normal_quantile(0.9), 0.25);
        assert!((lower..upper).contains(&normal_quantile(0.9)));
        close(probabilities[0].probability.estimate, 0.159, 0.045);
        assert!(outputs[0].drivers.as_ref().unwrap().columns[0].share > 0.85);
    }
}

#[test]
fn noise_is_not_taken_for_signal() {
    let mut square = 0.0;
    for seed in 0..8 {
        let points = normal(seed, 1000, 6);
        let nodes = nodes(&draws(points.rows()), 60);
        let analysis = analysis(&nodes, &noisy(&nodes, 1, 100 + seed), &EstimateSettings::default());
        let predicted = analysis.predictions(None, &Silent).unwrap().outputs.remove(0).1;
        let not_run = points.rows().zip(predicted.means).zip(predicted.sds).filter(|&(_, sd)| sd > 0.0);
        square += not_run.map(|((x, mean), _)| (mean - x[0]).powi(2)).sum::<f64>() / 940.0 / 8.0;
    }
    // Least squares has 7/60.
    assert!(square < 1.5 * 7.0 / 60.0, "{square}");
}

#[test]
fn noise_grows_with_the_output() {
    let points = normal(8, 2000, 3);
    let nodes = nodes(&draws(points.rows()), 80);
    let counts = noisy(&nodes, 1, 9).values[0]
        .iter()
        .zip(nodes.points().rows())
        .map(|(y, x)| (0.4 * (y + x[0])).exp())
        .collect();
    let analysis = analysis(&nodes, &Runs::new(vec![("y".into(), counts)]), &EstimateSettings::default());
    let sds = analysis.predictions(None, &Silent).unwrap().outputs.remove(0).1.sds;
    let near = |centre: f64| {
        let close_by = points.rows().zip(&sds).filter(|(x, _)| (x[0] - centre).abs() < 0.2);
        core::median(&close_by.map(|(_, &sd)| sd).collect::<Vec<_>>())
    };
    close((near(1.0) / near(-1.0)).ln(), 1.6, 0.5);
}

#[test]
fn the_chance_behind_a_noisy_event_is_not_taken_for_certain() {
    let settings = EstimateSettings { noise: Some(Noise::Exclude), ..with_quantiles(&[0.05, 0.95]) };
    let mut held = 0;
    for seed in 0..20 {
        let nodes = nodes(&draws(normal(seed, 1000, 3).rows()), 30);
        let mut runs = noisy(&nodes, 1, 50 + seed);
        runs.values[0] = runs.values[0].iter().map(|&value| f64::from(value > 0.5)).collect();
        let holds = |quantile: &eval::Quantile| {
            // The chance at x is Φ(x − ½).
            let truth = 0.5 * libm::erfc((0.5 - normal_quantile(quantile.p)) / 2.0_f64.sqrt());
            (quantile.lower..=quantile.upper).contains(&Some(truth))
        };
        held += usize::from(intervals(&nodes, &runs, &settings)[0].quantiles.iter().all(holds));
    }
    assert!(held >= 18, "{held}");
}
