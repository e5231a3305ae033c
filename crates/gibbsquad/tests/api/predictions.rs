//! Predictions at every draw, and the checks on an estimate.

use std::sync::Mutex;

use gibbsquad::*;

use crate::{Function, analysis, close, draws, fails, holds, nodes, normal, results};

const WAVY: Function = |x| (2.0 * x[0]).sin() + x[1] * x[2];

#[test]
fn each_draw_gets_its_own_prediction_with_an_honest_sd() {
    let points = normal(1, 1500, 3);
    // Independent draws are shuffled into their batches.
    let draws = Draws { dependence: Dependence::Independent, ..draws(points.rows()) };
    let nodes = Nodes::from_json(&nodes(&draws, 60).to_json()).unwrap();
    let runs = results(&nodes, &[WAVY, |_| 3.0]);
    let analysis = analysis(&nodes, &runs, &EstimateSettings::default());
    let all = analysis.predictions(None, &Silent).unwrap();
    assert_eq!((all.draws.clone(), all.weights.clone()), ((0..1500).collect(), None));
    let wavy = &all.outputs[0].1;
    let errors: Vec<f64> = points.rows().zip(&wavy.means).map(|(x, mean)| (WAVY(x) - mean).abs()).collect();
    assert!(core::median(&errors) < 0.05, "{}", core::median(&errors));
    let within = |sds: f64| errors.iter().zip(&wavy.sds).filter(|&(error, sd)| *error <= sds * sd).count();
    assert!(within(2.0) > 1200 && within(0.2) < 750, "{} {}", within(2.0), within(0.2));
    assert!(nodes.rows().draws.iter().flatten().all(|&draw| errors[draw] == 0.0 && wavy.sds[draw] == 0.0));
    assert_eq!(all.outputs[1].1.means, [3.0; 1500]);

    let given = analysis.predictions(Some(&draws.to_sample().unwrap()), &Silent).unwrap();
    for (&a, &b) in given.outputs[0].1.means.iter().zip(&wavy.means) {
        close(a, b, 1e-9);
    }
    assert!(all.to_csv().starts_with(b".draw,f0,f1,f0_sd,f1_sd\n1,"));
}

#[test]
fn a_compressed_record_needs_the_draws_again() {
    let many = draws(normal(2, 70_000, 1).rows());
    let other = Draws { names: vec!["z".into()], ..many.clone() };
    let nodes = nodes(&many, 10);
    let mut runs = results(&nodes, &[|x| x[0], |x| -x[0]]);
    runs.names[1] = "f0_sd".into();
    let analysis = analysis(&nodes, &runs, &EstimateSettings::default());
    let predict = |draws: Option<&Sample>| analysis.predictions(draws, &Silent);
    assert!(matches!(predict(None), Err(Error::Undecided(_, Remedy::AllDraws))));
    fails(predict(Some(&other.to_sample().unwrap())), "the nodes' columns");
    let all = predict(Some(&many.to_sample().unwrap())).unwrap();
    close(all.outputs[0].1.means[69_999], many.values[69_999], 1e-3);
    let names: Vec<String> = all.columns().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["f0", "f0_sd", "f0__sd", "f0_sd__sd"]);
}

#[test]
fn checks_hold_the_fit_s_own_errors_and_the_first_nodes_estimates() {
    let nodes = nodes(&draws(normal(3, 1500, 3).rows()), 40);
    let runs = results(&nodes, &[WAVY]);
    let settings = EstimateSettings::default();
    let analysis = analysis(&nodes, &runs, &settings);
    let outputs = analysis.estimates(&Silent).unwrap().outputs;
    let Check { held_out, by_runs, .. } = analysis.checks(&outputs, &Silent).unwrap().remove(0);
    let square = held_out.iter().map(|run| (run.result - run.predicted).powi(2)).sum::<f64>() / 40.0;
    let last = &by_runs.last().unwrap().1;
    let variance = core::Standardiser::uniform(&runs.values[0]).sd().powi(2);
    close(1.0 - square / variance, last.fit.unwrap(), 1e-9);
    assert_eq!(by_runs.iter().map(|step| step.0).collect::<Vec<_>>(), [10, 20, 30, 40]);
    let truth = normal(3, 1500, 3).average(WAVY);
    assert!(by_runs.iter().all(|(_, interval)| holds(interval, truth)));
    assert!(by_runs[0].1.node_se > 2.0 * last.node_se && *last == outputs[0].interval);
}

#[test]
fn a_column_that_was_positive_is_not_mirrored() {
    let points = normal(4, 500, 2).map(|x| vec![x[0].exp(), x[1]]);
    let nodes = nodes(&draws(points.rows()), 20);
    let analysis = analysis(&nodes, &results(&nodes, &[|x| x[0] + x[1]]), &EstimateSettings::default());
    let other = draws(points.map(|x| vec![x[0] - 1.0, x[1]]).rows()).into_sample().unwrap();
    fails(analysis.predictions(Some(&other), &Silent), "\"c0\" is positive in all runs");
}

#[test]
fn every_answer_comes_from_one_fit() {
    #[derive(Default)]
    struct Stages(Mutex<Vec<String>>);

    impl Monitor for Stages {
        fn begin(&self, stage: &str, _: usize) {
            self.0.lock().unwrap().push(stage.into());
        }
    }

    let nodes = nodes(&draws(normal(5, 500, 3).rows()), 20);
    let stages = Stages::default();
    let settings = EstimateSettings { drivers: true, ..EstimateSettings::default() };
    let analysis = Analysis::new(&nodes, &results(&nodes, &[WAVY]), &settings, &stages).unwrap();
    analysis.checks(&analysis.estimates(&stages).unwrap().outputs, &stages).unwrap();
    analysis.predictions(None, &stages).unwrap();
    assert_eq!(stages.0.lock().unwrap().iter().filter(|stage| stage.starts_with("learning")).count(), 1);
}
