//! Outputs that belong together stay together.

use gibbsquad::core::Standardiser;
use gibbsquad::*;

use crate::{Function, analysis, close, draws, intervals, nodes, normal, results};

/// Too rough for 30 runs to learn.
const ROUGH: Function = |x| 10.0 * (x[3] + x[4]).sin() + 5.0 * x[5].abs() * x[2];
const GAIN: Function = |x| 0.2 * (0.4 * x[0]).exp();

fn with_difference() -> EstimateSettings {
    EstimateSettings { differences: vec![("f1".into(), "f0".into())], ..EstimateSettings::default() }
}

#[test]
fn sums_and_differences_add_up_in_every_answer() {
    let nodes = nodes(&draws(normal(1, 2000, 6).rows()), 30);
    let runs = results(&nodes, &[ROUGH, |x| x[1].exp(), |x| 3.0 + ROUGH(x) + 2.0 * x[1].exp()]);
    let analysis = analysis(&nodes, &runs, &with_difference());
    let add_up = |values: Vec<f64>| {
        close(values[2], 3.0 + values[0] + 2.0 * values[1], 1e-8);
        close(values[3], values[1] - values[0], 1e-8);
    };
    add_up(analysis.estimates(&Silent).unwrap().outputs.iter().map(|output| output.interval.estimate).collect());
    let predictions = analysis.predictions(None, &Silent).unwrap().outputs;
    for draw in 0..2000 {
        add_up(predictions.iter().map(|(_, predicted)| predicted.means[draw]).collect());
    }
}

#[test]
fn identical_columns_get_identical_answers() {
    let nodes = nodes(&draws(normal(2, 2000, 6).rows()), 30);
    let settings = EstimateSettings { quantiles: vec![0.1, 0.9], ..EstimateSettings::default() };
    let all = intervals(&nodes, &results(&nodes, &[ROUGH, GAIN, ROUGH]), &settings);
    assert_eq!(all[0], all[2]);
}

#[test]
fn a_small_gain_is_found_beside_a_large_error_that_both_outputs_share() {
    for seed in 0..4 {
        let points = normal(seed, 2000, 6);
        let nodes = nodes(&draws(points.rows()), 30);
        let runs = results(&nodes, &[ROUGH, |x| ROUGH(x) + GAIN(x)]);
        let analysis = analysis(&nodes, &runs, &with_difference());
        let outputs = analysis.estimates(&Silent).unwrap().outputs;
        let gain = Standardiser::uniform(&points.rows().map(GAIN).collect::<Vec<_>>());
        assert!(outputs[0].interval.fit < Some(0.9));
        close(gain.score(outputs[2].interval.estimate), 0.0, 0.1);
        let predicted = analysis.predictions(None, &Silent).unwrap().outputs;
        let harmed = predicted[0].1.means.iter().zip(&predicted[1].1.means).filter(|(usual, treated)| treated < usual);
        assert!(harmed.count() < 20);
    }
}

#[test]
fn curves_that_share_kernels_are_compared_point_by_point() {
    let points = normal(5, 1000, 6);
    let nodes = nodes(&draws(points.rows()), 30);
    let curve = |name: &'static str, gain: f64| {
        let at = move |time: f64, x: &[f64]| (1.0 + 0.1 * time * x[1]).cos() * ROUGH(x) + gain * time * GAIN(x);
        let values = move |time: u8, nodes: &Nodes| nodes.points().rows().map(|x| at(time.into(), x)).collect();
        (1..=20).map(|time| (format!("{name}[{time}]"), values(time, &nodes))).collect::<Vec<_>>()
    };
    let runs = Runs::new([curve("f0", 0.0), curve("f1", 0.1)].concat());
    let gain = points.average(GAIN);
    for (interval, time) in intervals(&nodes, &runs, &with_difference())[40..].iter().zip(1..) {
        close(interval.estimate / (0.1 * f64::from(time) * gain), 1.0, 0.05);
    }
}

#[test]
fn parts_of_a_whole_stay_parts_and_the_easiest_keeps_its_own_fit() {
    const WELL: Function = |x| model::sigmoid(3.0 * x[0] + x[1] * x[2]);
    const ILL: Function = |x| (1.0 - WELL(x)) * model::sigmoid(2.0 * x[1] - 3.0 + (3.0 * x[2]).sin());
    for seed in 0..4 {
        let nodes = nodes(&draws(normal(seed, 1000, 3).rows()), 30);
        let runs = results(&nodes, &[WELL, ILL, |x| 1.0 - WELL(x) - ILL(x)]);
        let analysis = analysis(&nodes, &runs, &EstimateSettings::default());
        assert!(analysis.estimates(&Silent).unwrap().outputs[0].interval.fit > Some(0.98));
        let predicted = analysis.predictions(None, &Silent).unwrap().outputs;
        for draw in 0..1000 {
            let parts: Vec<f64> = predicted.iter().map(|(_, part)| part.means[draw]).collect();
            assert!(parts.iter().all(|&part| part >= 0.0), "{parts:?}");
            close(parts.iter().sum(), 1.0, 1e-9);
        }
    }
}

#[test]
fn a_tiny_difference_is_no_rounding_if_the_digits_show_it() {
    const BASE: Function = |x| 1e6 + 1e5 * (x[0] + 0.3 * (2.0 * x[2]).sin());
    let nodes = nodes(&draws(normal(6, 1000, 3).rows()), 30);
    let runs = results(&nodes, &[BASE, |x| BASE(x) + 5.0 * (1.0 + x[1])]);
    assert!(intervals(&nodes, &runs, &with_difference())[2].fit > Some(0.99));

    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap();
    let mut runs = results(&nodes, &[|x| x[0].sin(), |x| x[1].exp(), |x| x[0].sin() + x[1].exp()]);
    runs.values = runs.values.iter().map(|values| values.iter().copied().map(rounded).collect()).collect();
    let means: Vec<f64> = intervals(&nodes, &runs, &EstimateSettings::default()).iter().map(|it| it.estimate).collect();
    close(means[0] + means[1], means[2], 1e-5);
}

#[test]
fn the_fan_of_a_ringing_curve_is_accurate_though_its_points_share_kernels() {
    let ringing = |time: f64, x: &[f64]| {
        let frequency = 2.0 * (0.05 * (x[1] - x[2])).exp();
        1.0 - (0.1 * x[3] - 0.25 * (0.1 * x[0]).exp() * time).exp() * (frequency * time).cos()
    };
    let times = || (1..=150).map(|k| f64::from(k) / 15.0);
    let mut square = 0.0;
    for seed in 0..4 {
        let points = normal(seed, 2000, 4);
        let nodes = nodes(&draws(points.rows()), 30);
        let output = |time: f64| (format!("y[{time}]"), nodes.points().rows().map(|x| ringing(time, x)).collect());
        let all = intervals(&nodes, &Runs::new(times().map(output).collect()), &crate::with_quantiles(&[0.05, 0.95]));
        for (time, interval) in times().zip(all) {
            let truth = eval::Sorted::new(&points.rows().map(|x| ringing(time, x)).collect::<Vec<_>>());
            let sd = Standardiser::uniform(truth.values()).sd();
            square += interval.quantiles.iter().map(|it| ((it.estimate - truth.at(it.p)) / sd).powi(2)).sum::<f64>();
        }
    }
    // Thirty random runs would err by 0.4 sds.
    assert!((square / 1200.0).sqrt() < 0.07, "{}", (square / 1200.0).sqrt());
}
