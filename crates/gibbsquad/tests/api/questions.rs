//! Probabilities, differences and pointwise intervals.

use gibbsquad::eval::Probability;
use gibbsquad::*;

use crate::{BOTH, Function, by, close, draws, fails, intervals, nodes, normal, results};

fn asking(events: &[&str], estimator: EstimatorKind) -> EstimateSettings {
    EstimateSettings { probabilities: events.iter().map(|event| event.parse().unwrap()).collect(), ..by(estimator) }
}

fn probabilities(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Vec<Probability> {
    estimate(nodes, runs, settings).unwrap().probabilities.iter().map(|answer| answer.probability).collect()
}

#[test]
fn chances_hold_and_those_of_the_emulator_are_worth_thousands_of_draws() {
    // Its logarithm is standard normal, so the chances are 0.08, 0.001 and 0.5.
    let smooth: Function = |x| (0.6 * x[0] + 0.8 * x[2]).exp();
    let mut held = [0; 2];
    let mut square = 0.0;
    let mut width = 0.0;
    for seed in 0..40 {
        let points = normal(seed, 2000, 4);
        let nodes = nodes(&draws(points.rows()), 40);
        for (held, estimator) in held.iter_mut().zip(BOTH) {
            let all = probabilities(
                &nodes,
                &results(&nodes, &[smooth]),
                &asking(&["f0>4.0758", "f0 > 21.98", "f0≤1"], estimator),
            );
            *held +=
                usize::from(all.iter().zip([0.08, 0.001, 0.5]).all(|(p, truth)| (p.lower..=p.upper).contains(&truth)));
            if estimator == EstimatorKind::Emulator {
                square += (all[0].estimate - points.average(|x| f64::from(smooth(x) > 4.0758))).powi(2) / 40.0;
                width += (all[0].upper - all[0].lower) / 40.0;
            }
        }
    }
    // A true 95% passes 74 times in 75.
    assert!(held.iter().all(|&held| held >= 35), "{held:?}");
    assert!(0.08 * 0.92 / square > 5000.0, "{square}");
    // The draws' own error takes 0.032, and 40 random runs would give 0.22.
    assert!(width < 0.05, "{width}");
}

#[test]
fn ties_count_as_the_sign_says_and_what_no_run_met_is_not_ruled_out() {
    let points = normal(1, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 80);
    let runs = results(&nodes, &[|x| x[0].round(), |x| (50.0 * x[1]).sin(), |_| 7.0]);
    for estimator in BOTH {
        let all = probabilities(&nodes, &runs, &asking(&["f0>1", "f0>=1", "f0<1", "f0<=1", "f1>9", "f2>7"], estimator));
        for (probability, truth) in all.iter().zip([0.067, 0.309, 0.691, 0.933, 0.0, 0.0]) {
            close(probability.estimate, truth, 0.03);
        }
        assert!(all[4..].iter().all(|never| never.lower == 0.0 && (0.03..0.1).contains(&never.upper)), "{all:?}");
    }
    fails(estimate(&nodes, &runs, &asking(&["peak>1"], BOTH[0])), "nothing is called \"peak\" (outputs: f0, f1, f2;");
    for text in &[">3", "peak>", "peak>5,000", "peak=>5x"] {
        fails(text.parse::<Event>(), "^");
    }
}

#[test]
fn a_difference_is_paired_run_by_run_and_label_by_label() {
    let nodes = nodes(&draws(normal(2, 4000, 3).rows()), 30);
    let functions: [Function; 5] =
        [|x| (40.0 * x[0]).sin(), |x| x[2], |x| x[2] + 3.0, |x| (40.0 * x[0]).sin() + 0.1 * x[1] + 0.2, |x| x[0]];
    let names = ["base[a]", "base[b]", "policy[b]", "policy[a]", "other"].map(String::from).to_vec();
    let runs = Runs { names, ..results(&nodes, &functions) };
    let between = |first: &str, second: &str, events: &[&str]| {
        estimate(
            &nodes,
            &runs,
            &EstimateSettings { differences: vec![(first.into(), second.into())], ..asking(events, BOTH[0]) },
        )
    };
    let Estimates { outputs, probabilities, .. } = between("policy", "base", &["policy-base>0"]).unwrap();
    assert_eq!([&outputs[5].name, &outputs[6].name], ["policy-base[b]", "policy-base[a]"]);
    close(outputs[5].interval.estimate, 3.0, 1e-9);
    close(outputs[6].interval.estimate, 0.2, 0.005);
    assert!(outputs[6].interval.node_se < 0.01 * outputs[0].interval.node_se);
    assert_eq!(probabilities[1].event, "policy-base[a]>0");
    close(probabilities[1].probability.estimate, 0.977, 0.01);
    assert_eq!(between("policy[a]", "other", &[]).unwrap().outputs[5].name, "policy[a]-other");
    fails(between("policy", "other", &[]), "shapes or labels");
    fails(between("other", "policy", &[]), "shapes or labels");
}

#[test]
fn replicates_are_paired_too() {
    let nodes = nodes(&draws(normal(3, 1000, 2).rows()), 20);
    let noise = normal(4, 20, 2);
    let means = nodes.points().column(0);
    let output =
        |scale: f64, time: usize| (0..20).map(|node| scale * means[node] + noise.row(node)[time]).collect::<Vec<_>>();
    let first = Runs::new(vec![("a".into(), output(2.0, 0)), ("b".into(), output(1.0, 0))]);
    let mut runs = Runs { replicates: [2.0, 1.0].map(|scale| (0..).zip(output(scale, 1)).collect()).into(), ..first };
    let settings = EstimateSettings { differences: vec![("a".into(), "b".into())], ..by(BOTH[1]) };
    close(intervals(&nodes, &runs, &settings)[2].estimate, nodes.points().average(|x| x[0]), 1e-12);
    runs.replicates[1].remove(0);
    let all = intervals(&nodes, &runs, &settings);
    close(all[2].estimate, all[0].estimate - all[1].estimate, 1e-12);
}

#[test]
fn a_pointwise_interval_is_that_of_its_output_alone() {
    let nodes = nodes(&draws(normal(5, 2000, 3).rows()), 30);
    let functions: [Function; 3] = [|x| x[0].sin(), |x| x[1], |x| x[2]];
    let alone = intervals(&nodes, &results(&nodes, &functions[..1]), &by(BOTH[0])).remove(0);
    let at = |pointwise| {
        intervals(&nodes, &results(&nodes, &functions), &EstimateSettings { pointwise, ..by(BOTH[0]) }).remove(0)
    };
    // An output's simulated runs depend on its place among the others.
    close(at(true).upper, alone.upper, 0.01 * (alone.upper - alone.estimate));
    assert!(at(false).upper - alone.estimate > 1.15 * (alone.upper - alone.estimate));
}
