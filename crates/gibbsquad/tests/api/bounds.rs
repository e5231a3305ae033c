//! Bounds that are known, and limits that the runs only suggest.

use gibbsquad::model::sigmoid;
use gibbsquad::*;

use crate::{Function, analysis, close, draws, fails, nodes, normal, results, with_quantiles};

const SHARE: Function = |x| sigmoid(1.0 + 2.0 * x[0] + x[1] * x[2]);

fn within(bounds: &str, events: &[&str]) -> EstimateSettings {
    let probabilities = events.iter().map(|event| event.parse().unwrap()).collect();
    let bounds = bounds.split_whitespace().map(|bounds| bounds.parse().unwrap()).collect();
    EstimateSettings { bounds, probabilities, ..with_quantiles(&[0.001, 0.999]) }
}

#[test]
fn known_bounds_close_the_ends_that_the_runs_leave_open() {
    let nodes = nodes(&draws(normal(1, 2000, 3).rows()), 30);
    let runs = results(&nodes, &[|x| 70.0 * SHARE(x)]);
    let analysis = analysis(&nodes, &runs, &within("f0=0:70", &["f0>70"]));
    let Estimates { outputs, probabilities, .. } = analysis.estimates(&Silent).unwrap();
    let [low, high] = &outputs[0].interval.quantiles[..] else { panic!() };
    assert_eq!((low.lower, high.upper, probabilities[0].probability.upper), (Some(0.0), Some(70.0), 0.0));
    let predicted = analysis.predictions(None, &Silent).unwrap().outputs.remove(0).1;
    assert!(predicted.means.iter().all(|mean| (0.0..=70.0).contains(mean)));
}

#[test]
fn a_limit_that_the_runs_suggest_moves_the_estimate_and_closes_nothing() {
    let nodes = nodes(&draws(normal(2, 2000, 3).rows()), 30);
    let Estimates { outputs, probabilities, notes, .. } =
        estimate(&nodes, &results(&nodes, &[SHARE]), &within("", &["f0>1"])).unwrap();
    let high = &outputs[0].interval.quantiles[1];
    assert!(high.estimate <= 1.0 && high.upper.is_none() && probabilities[0].probability.upper > 0.03);
    assert!(
        notes.iter().any(|note| note.starts_with("f0: the interval of quantile 0.999 has no upper end")),
        "{notes:?}"
    );
}

#[test]
fn bounds_that_cannot_be_right_are_refused() {
    let nodes = nodes(&draws(normal(3, 200, 3).rows()), 10);
    let runs = results(&nodes, &[|x| x[0]]);
    fails(estimate(&nodes, &runs, &within("f0=0:", &[])), "outside its bounds");
    fails(estimate(&nodes, &runs, &within("g=0:", &[])), "no output \"g\"");
    for (text, cause) in [("f0=1:0", "below the upper"), ("f0=nan:1", "below the upper"), ("f0=1", "share=0:1")] {
        fails(text.parse::<OutputBounds>(), cause);
    }
}

#[test]
fn a_true_bound_does_no_harm_to_an_output_with_zeros() {
    let nodes = nodes(&draws(normal(4, 2000, 3).rows()), 30);
    let fit = |function: Function, bounds: &str| {
        estimate(&nodes, &results(&nodes, &[function]), &within(bounds, &[])).unwrap().outputs[0].interval.fit.unwrap()
    };
    let in_large_units = fit(|x| 30.0 * (x[0] + x[1] * x[2]).max(0.0), "");
    for bounds in ["", "f0=0:2", "f0=0:1e308"] {
        close(fit(|x| 0.3 * (x[0] + x[1] * x[2]).max(0.0), bounds), in_large_units, 0.01);
    }
}
