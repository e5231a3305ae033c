use gibbsquad::core::normal_quantile;
use gibbsquad::model::targets::Gaussian;
use gibbsquad::*;

use crate::{BOTH, Function, by, close, draws, holds, intervals, nodes, normal, results};

/// Four stationary AR(1) chains on the standard normal in three dimensions.
fn chains(seed: u64, rho: f64) -> Draws {
    let mut rows: Vec<Vec<f64>> = normal(seed, 1000, 3).into();
    for row in (1..1000).filter(|row| row % 250 != 0) {
        rows[row] = (0..3).map(|k| rho * rows[row - 1][k] + (1.0 - rho * rho).sqrt() * rows[row][k]).collect();
    }
    Draws { chains: Some((0..1000).map(|row| row / 250).collect()), ..draws(rows) }
}

#[test]
fn smooth_skewed_rare_and_noisy_outputs_and_quantiles_are_covered_at_once() {
    let functions: [Function; 4] = [|x| x[0], |x| (x[1] + x[2]).cos(), |x| x[2].exp(), |x| f64::from(x[0] > 3.090_232)];
    let truths = [0.0, (-1.0_f64).exp(), 0.5_f64.exp(), 0.001, 1.0];
    let mut held = [0; 2];
    for seed in 0..400 {
        let nodes = nodes(&chains(seed, if seed % 2 == 0 { 0.0 } else { 0.8 }), 40);
        let mut results = results(&nodes, &functions);
        results.names.push("noisy".into());
        results.values.push(
            nodes.points().rows().zip(normal(seed + 1000, 40, 1).values()).map(|(x, e)| x[0] * x[0] + e).collect(),
        );
        for (held, estimator) in held.iter_mut().zip(BOTH) {
            let intervals = intervals(&nodes, &results, &EstimateSettings { quantiles: vec![0.3], ..by(estimator) });
            let quantile = &intervals[0].quantiles[0];
            let has_quantile =
                (quantile.lower.unwrap_or(f64::MIN)..=quantile.upper.unwrap()).contains(&normal_quantile(0.3));
            *held += usize::from(has_quantile && intervals.iter().zip(truths).all(|(i, truth)| holds(i, truth)));
        }
    }
    // A true 95% passes 49 times in 50, and a true 88% less than once in 500.
    assert!(held.iter().all(|&held| held >= 371), "{held:?} of 400");
}

#[test]
fn the_two_errors_are_told_apart() {
    let at = |draws: &Draws| {
        let nodes = nodes(draws, 60);
        estimate(&nodes, &results(&nodes, &[|x| x[0], |x| (40.0 * x[1]).sin()]), &EstimateSettings::default()).unwrap()
    };
    let independent = at(&chains(1, 0.0));
    let linear = &independent.outputs[0].interval;
    let rough = &independent.outputs[1].interval;
    close(linear.draws_se, 0.001_f64.sqrt(), 0.008);
    assert!(linear.node_se < 0.5 * linear.draws_se);
    close(rough.node_se, (0.5_f64 / 60.0).sqrt(), 0.025);
    assert!(
        independent.advice.contains("More runs would help 1 of 2")
            && independent.advice.contains("Longer chains would help 1 of 2")
    );
    close(at(&chains(1, 0.8)).outputs[0].interval.draws_se, 0.009_f64.sqrt(), 0.035);

    let mut apart = chains(1, 0.0);
    for value in &mut apart.values[..750] {
        *value += 2.0;
    }
    let apart = at(&apart);
    assert!(apart.outputs[0].interval.draws_se > 0.35 && apart.notes[0].contains("chains disagree"));
}

#[test]
fn free_and_sampled_nodes_get_narrow_intervals_that_hold() {
    let free = thin(&draws(normal(3, 8000, 3).rows()), &ThinSettings { free: true, ..ThinSettings::new(60) }, &Silent)
        .unwrap()
        .nodes;
    for nodes in [free, sample(&Gaussian::standard(3), &SampleSettings::new(60), &Silent).unwrap().nodes] {
        let output = estimate(&nodes, &results(&nodes, &[|x| x[0].cos()]), &EstimateSettings::default())
            .unwrap()
            .outputs
            .remove(0);
        assert!(
            holds(&output.interval, (-0.5_f64).exp()) && output.interval.upper - output.interval.lower < 0.06,
            "{output:?}"
        );
    }
}

#[test]
fn units_do_not_matter_and_no_interval_is_empty() {
    let nodes = nodes(&chains(4, 0.0), 30);
    let functions: [Function; 5] = [|x| x[0].sin(), |x| 1e300 * x[0].sin(), |x| 1e-300 * x[0].sin(), |_| 0.0, |_| 7.0];
    for (estimator, tolerance) in BOTH.into_iter().zip([1e-6, 1e-9]) {
        let intervals = intervals(&nodes, &results(&nodes, &functions), &by(estimator));
        close(intervals[1].upper / 1e300, intervals[0].upper, tolerance);
        close(intervals[2].upper / 1e-300, intervals[0].upper, tolerance);
        assert!(intervals.iter().all(|interval| interval.upper > interval.lower));
    }
}

#[test]
fn sorted_independent_draws_get_the_error_of_independent_ones() {
    let mut rows: Vec<Vec<f64>> = normal(5, 4000, 1).into();
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let nodes = nodes(&Draws { dependence: Dependence::Independent, ..draws(rows) }, 40);
    let estimates = estimate(&nodes, &results(&nodes, &[|x| x[0]]), &EstimateSettings::default()).unwrap();
    close(estimates.outputs[0].interval.draws_se * 4000.0_f64.sqrt(), 1.0, 0.15);
    assert!(estimates.notes.is_empty());
}
