//! Failed and missing runs.

use gibbsquad::*;

use crate::{BOTH, Function, by, close, draws, holds, intervals, nodes, normal, results};

const BUMPY: Function = |x| x[0] + (9.0 * x[1]).sin();

fn allowing(estimator: EstimatorKind) -> EstimateSettings {
    EstimateSettings { allow_missing: true, ..by(estimator) }
}

fn sixty() -> Nodes {
    nodes(&draws(normal(2, 1000, 3).rows()), 60)
}

#[test]
fn failures_that_cluster_are_located_corrected_for_and_widen_the_interval() {
    let nodes = sixty();
    let complete = results(&nodes, &[|x| x[0]]);
    let mut runs = complete.clone();
    for value in runs.values[0].iter_mut().filter(|value| **value > 1.0) {
        *value = f64::NAN;
    }
    let refused = estimate(&nodes, &runs, &EstimateSettings::default());
    assert!(matches!(refused, Err(Error::Undecided(_, Remedy::AllowMissing))));
    for estimator in BOTH {
        let whole = intervals(&nodes, &complete, &by(estimator)).remove(0);
        let partial = estimate(&nodes, &runs, &allowing(estimator)).unwrap();
        let interval = &partial.outputs[0].interval;
        // The plain average of what is left is about −0.29.
        close(interval.estimate, whole.estimate, 0.06);
        assert!(interval.upper - interval.lower > 1.2 * (whole.upper - whole.lower) && holds(interval, 0.0));
        assert!(partial.notes[0].contains("cluster where c0 ≥ 1."), "{:?}", partial.notes);
        assert!(partial.advice.starts_with("Repeat the"), "{}", partial.advice);
    }
}

#[test]
fn a_gap_costs_only_its_own_output() {
    let nodes = sixty();
    let complete = results(&nodes, &[BUMPY, |x| x[2].cos()]);
    let mut runs = complete.clone();
    for node in [4, 11, 30] {
        runs.values[1][node] = f64::NAN;
    }
    for estimator in BOTH {
        let whole = intervals(&nodes, &complete, &by(estimator)).remove(0);
        let partial = estimate(&nodes, &runs, &allowing(estimator)).unwrap();
        close(partial.outputs[0].interval.estimate, whole.estimate, 1e-12);
        close(partial.outputs[0].interval.node_se, whole.node_se, 1e-12);
        assert!(partial.notes[0].contains("for f1 (node 5, 12, 31)") && !partial.notes[0].contains("cluster"));
    }
}

#[test]
fn the_first_nodes_are_a_design_in_their_own_right() {
    let nodes = sixty();
    let first = nodes.first(40).unwrap();
    let mut runs = results(&nodes, &[BUMPY]);
    runs.values[0][40..].fill(f64::NAN);
    for estimator in BOTH {
        let alone = intervals(&first, &results(&first, &[BUMPY]), &by(estimator)).remove(0);
        let partial = estimate(&nodes, &runs, &allowing(estimator)).unwrap();
        close(partial.outputs[0].interval.estimate, alone.estimate, 1e-9);
        close(partial.outputs[0].interval.node_se, alone.node_se, 1e-9);
        assert!(partial.notes.is_empty() && !partial.advice.contains("Repeat"), "{partial:?}");
    }
}

#[test]
fn an_event_may_have_happened_wherever_the_failures_cluster() {
    let nodes = sixty();
    let runs = Runs { is_logical: vec![true], ..results(&nodes, &[|x| if x[0] > 0.5 { f64::NAN } else { 0.0 }]) };
    for estimator in BOTH {
        assert!(holds(&intervals(&nodes, &runs, &allowing(estimator))[0], 0.31));
    }
}

#[test]
fn outputs_that_stop_early_are_named_and_cost_the_others_nothing() {
    let nodes = sixty();
    let mut runs = results(&nodes, &[BUMPY; 3]);
    runs.values[0][2..].fill(f64::NAN);
    runs.values[2][10..].fill(f64::NAN);
    let Estimates { outputs, notes, advice, .. } = estimate(&nodes, &runs, &allowing(BOTH[0])).unwrap();
    assert_eq!(outputs.iter().map(|output| &output.name).collect::<Vec<_>>(), ["f1", "f2"]);
    assert_eq!(notes, ["f2: from the first 10 nodes only", "f0: left out, with a value at fewer than 3 nodes"]);
    assert!(advice.contains("about 30% of the posterior"), "{advice}");
}
