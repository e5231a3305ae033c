//! Files saved by earlier releases must keep opening, with the same results.

use std::path::{Path, PathBuf};

use gibbsquad::io::Table;
use gibbsquad::*;

use crate::{by, close, draws, fails, intervals, nodes, normal, results};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

fn saved(name: &str) -> PathBuf {
    fixture("saved/v1").join(name)
}

#[test]
fn version_1_nodes_open() {
    let nodes = Nodes::load(&saved("nodes.csv"), &saved("nodes.quadrature.json")).unwrap();
    assert_eq!(nodes.rows().to_csv(), std::fs::read(saved("nodes.csv")).unwrap());
    assert_eq!(Nodes::from_json(&nodes.to_json()).unwrap(), nodes);
    let results = Runs::read(&saved("results.csv"), &nodes).unwrap();
    let settings = EstimateSettings { quantiles: vec![0.5], ..EstimateSettings::default() };
    let sum = estimate(&nodes, &results, &settings).unwrap().outputs.remove(0).interval;
    close(sum.estimate, nodes.points().average(|x| x[0] + x[1]), 1e-12);

    let before: serde_json::Value = serde_json::from_slice(&std::fs::read(saved("estimates.json")).unwrap()).unwrap();
    let before = &before["outputs"][0];
    let now = serde_json::to_value(sum).unwrap();
    for field in ["/lower", "/upper", "/node_se", "/draws_se", "/quantiles/0/lower", "/quantiles/0/upper"] {
        let [before, now] = [before, &now].map(|interval| interval.pointer(field).unwrap().as_f64().unwrap());
        close(now, before, 1e-6);
    }
}

#[test]
fn version_2_nodes_open_with_their_draws() {
    let record = std::fs::read(fixture("saved/v2/nodes.quadrature.json")).unwrap();
    let nodes = Nodes::load(&fixture("saved/v2/nodes.csv"), &fixture("saved/v2/nodes.quadrature.json")).unwrap();
    assert_eq!(nodes.to_json(), record);
    let draws = read_draws(&[fixture("saved/v2/draws.csv")], &ReadOptions::default()).unwrap().into_sample().unwrap();
    let sum = intervals(&nodes, &results(&nodes, &[|x| x[0] + x[1]]), &EstimateSettings::default()).remove(0);
    close(sum.estimate, draws.points().average(|x| x[0] + x[1]), 0.005);
    assert!(sum.fit.is_some());

    let text = String::from_utf8(record).unwrap();
    fails(Nodes::from_json(text.replace("\"weights\":\"", "\"weights\":\"AAAA").as_bytes()), "do not fit");
    fails(Nodes::from_json(text.replace("\"batch_sizes\":[", "\"batch_sizes\":[9,").as_bytes()), "do not fit");
}

#[test]
fn version_1_nodes_get_the_emulator_from_their_draws_alone() {
    let draws = draws(normal(1, 300, 2).rows());
    let new = nodes(&draws, 20);
    let mut record = serde_json::from_slice::<serde_json::Value>(&new.to_json()).unwrap()["nodes"].take();
    (record["format"], record["version"]) = ("gibbsquad-nodes".into(), 1.into());
    let old = Nodes::from_json(record.to_string().as_bytes()).unwrap();
    let runs = results(&old, &[|x| x[0].sin()]);
    let plain = estimate(&old, &runs, &EstimateSettings::default()).unwrap();
    assert!(plain.estimator == EstimatorKind::Average && plain.notes[0].contains("holds no draws"));
    assert!(matches!(estimate(&old, &runs, &by(EstimatorKind::Emulator)), Err(Error::Undecided(_, Remedy::Draws))));
    assert_eq!(old.with_draws(&draws).unwrap(), new);
    fails(old.with_draws(&crate::draws(normal(2, 300, 2).rows())), "not chosen from these draws");
}

/// A saved model gives the probabilities and the ends that were saved beside it.
fn predicts_as_saved(folder: &Path, ends: &str) {
    let classifier = Classifier::load(&folder.join("model.json")).unwrap();
    let [test, before, ends] =
        ["train.csv", "predictions.csv", ends].map(|name| Table::read(&folder.join(name)).unwrap());
    let now = classifier.predict(&classifier.features_in(&test).unwrap(), 0.95, &Silent).unwrap();
    for (k, class) in classifier.classes().iter().enumerate() {
        for (prefix, before, now) in
            [("p", &before, &now.probabilities), ("lower", &ends, &now.lower), ("upper", &ends, &now.upper)]
        {
            let before = before.numbers(before.require(&format!("{prefix}_{class}")).unwrap()).unwrap();
            close(eval::worst_error(&now.column(k), &before), 0.0, 1e-9);
        }
    }
}

#[test]
fn version_1_models_open() {
    predicts_as_saved(&fixture("saved/v1"), "intervals.csv");
}

#[test]
fn version_2_models_open_with_their_categories_and_gaps() {
    predicts_as_saved(&fixture("saved/v2"), "predictions.csv");
    let record = std::fs::read(fixture("saved/v2/model.json")).unwrap();
    assert_eq!(Classifier::from_json(&record).unwrap().to_json(), record);
}

#[test]
fn other_versions_formats_and_damage_are_refused() {
    let json = std::fs::read_to_string(saved("nodes.quadrature.json")).unwrap();
    fails(Nodes::from_json(json.replace("\"version\":1", "\"version\":7").as_bytes()), "version 7");
    fails(Classifier::from_json(json.as_bytes()), "gibbsquad-nodes");
    fails(Nodes::from_json(&json.as_bytes()[..json.len() / 2]), "not a whole");
    fails(Nodes::from_json(json.replace("\"axes\":2", "\"axes\":3").as_bytes()), "do not fit");
}
