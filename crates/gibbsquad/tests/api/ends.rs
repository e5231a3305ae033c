//! Means that the runs cannot bound.

use gibbsquad::eval::Unbounded;
use gibbsquad::*;

use crate::{BOTH, Function, by, draws, nodes, normal, results};

#[test]
fn an_end_that_the_runs_cannot_bound_is_infinite_and_says_why() {
    let nodes = nodes(&draws(normal(1, 4000, 3).rows()), 100);
    let functions: [Function; 5] = [|_| 0.0, |_| 2030.0, |x| (4.0 * x[0]).exp(), |x| x[1], |x| x[1].exp()];
    let mut runs = results(&nodes, &functions);
    runs.values[3][17] = -1e6;
    for estimator in BOTH {
        let Estimates { outputs, notes, .. } = estimate(&nodes, &runs, &by(estimator)).unwrap();
        let is_open = |k: usize| [outputs[k].interval.lower, outputs[k].interval.upper].map(f64::is_infinite);
        assert_eq!([0, 1, 2, 3, 4].map(is_open), [[true; 2], [true; 2], [false, true], [true, false], [false; 2]]);
        let reason = |k: usize| outputs[k].interval.unbounded;
        assert_eq!([1, 3, 4].map(reason), [Some(Unbounded::NeverVaried), Some(Unbounded::FewNodes), None]);
        assert_eq!(outputs[1].interval.estimate, 2030.0);
        assert!(notes.iter().any(|note| note.starts_with("f0, f1: the runs cannot bound")), "{notes:?}");
    }
}

#[test]
fn an_event_given_as_false_keeps_the_binomial_bound() {
    let nodes = nodes(&draws(normal(2, 4000, 3).rows()), 100);
    let runs = Runs { is_logical: vec![true], ..results(&nodes, &[|_| 0.0]) };
    for estimator in BOTH {
        let never = estimate(&nodes, &runs, &by(estimator)).unwrap().outputs.remove(0).interval;
        assert_eq!((never.lower, never.unbounded), (0.0, None));
        crate::close((1.0 - never.upper).powi(100), 0.025, 1e-9);
    }
}

#[test]
fn copies_of_a_heavy_draw_are_no_ceiling() {
    let points = normal(3, 4000, 3);
    let weights = Some(points.rows().map(|x| (4.0 * x[0]).exp()).collect());
    let nodes = nodes(&Draws { weights, ..draws(points.rows()) }, 30);
    let runs = results(&nodes, &[|x| x[0]]);
    let largest = runs.values[0].iter().copied().fold(f64::MIN, f64::max);
    assert!(runs.values[0].iter().filter(|&&value| value == largest).count() > 2);
    for estimator in BOTH {
        assert!(estimate(&nodes, &runs, &by(estimator)).unwrap().outputs[0].interval.upper > largest);
    }
}

#[test]
fn steps_are_no_heavy_tail() {
    for seed in 0..10 {
        let nodes = nodes(&draws(normal(seed, 1000, 3).rows()), 30);
        let runs = results(&nodes, &[|x| (0.4 * x[0]).round() + 5.0]);
        assert_eq!(estimate(&nodes, &runs, &EstimateSettings::default()).unwrap().outputs[0].interval.unbounded, None);
    }
}

#[test]
fn a_quantile_past_the_outermost_run_has_an_open_end() {
    // No run shows the kink.
    let kinked = |z: f64| z + 5.0 * (z - 2.8).max(0.0);
    let nodes = nodes(&draws(normal(6, 4000, 3).rows()), 30);
    let runs = Runs::new(vec![("y".into(), nodes.points().rows().map(|x| kinked(x[0])).collect())]);
    let quantiles = crate::intervals(&nodes, &runs, &crate::with_quantiles(&[0.001, 0.5, 0.999])).remove(0).quantiles;
    let ends: Vec<_> = quantiles.iter().map(|quantile| [quantile.lower.is_some(), quantile.upper.is_some()]).collect();
    assert_eq!(ends, [[false, true], [true, true], [true, false]]);
}
