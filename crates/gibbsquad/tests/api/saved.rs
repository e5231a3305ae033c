//! Files saved by earlier releases must keep opening, with the same results.

use std::path::{Path, PathBuf};

use gibbsquad::io::Table;
use gibbsquad::*;

use crate::{close, fails};

fn saved(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/saved/v1").join(name)
}

#[test]
fn version_1_nodes_open() {
    let nodes = Nodes::load(&saved("nodes.csv"), &saved("nodes.quadrature.json")).unwrap();
    assert_eq!(nodes.rows().to_csv(), std::fs::read(saved("nodes.csv")).unwrap());
    assert_eq!(Nodes::from_json(&nodes.to_json()).unwrap(), nodes);
    let results = Results::read(&saved("results.csv"), &nodes).unwrap();
    let sum = estimate(&nodes, &results, &EstimateSettings::default()).unwrap().outputs.remove(0).interval;
    close(sum.estimate, nodes.points().average(|x| x[0] + x[1]), 1e-12);
    assert!(sum.node_se < sum.draws_se && sum.lower < sum.estimate);
}

#[test]
fn version_1_models_open() {
    let classifier = Classifier::load(&saved("model.json")).unwrap();
    let [test, before] = ["train.csv", "predictions.csv"].map(|name| Table::read(&saved(name)).unwrap());
    let now = classifier.predict(&classifier.features_in(&test).unwrap(), 0.95, &Silent).unwrap();
    for (k, class) in classifier.classes().iter().enumerate() {
        let before = before.numbers(before.require(&format!("p_{class}")).unwrap()).unwrap();
        close(eval::worst_error(&now.probabilities.column(k), &before), 0.0, 1e-12);
    }
}

#[test]
fn other_versions_formats_and_damage_are_refused() {
    let json = std::fs::read_to_string(saved("nodes.quadrature.json")).unwrap();
    fails(Nodes::from_json(json.replace("\"version\":1", "\"version\":7").as_bytes()), "version 7");
    fails(Classifier::from_json(json.as_bytes()), "gibbsquad-nodes");
    fails(Nodes::from_json(&json.as_bytes()[..json.len() / 2]), "not a whole");
    fails(Nodes::from_json(json.replace("\"axes\":2", "\"axes\":3").as_bytes()), "do not fit");
}
