//! Nodes that go where the emulator is unsure.

use gibbsquad::core::Standardiser;
use gibbsquad::*;

use crate::{Function, draws, holds, intervals, normal, results};

fn in_rounds(draws: &Draws, totals: &[usize], seed: u64, function: Function) -> Nodes {
    let mut nodes: Option<Nodes> = None;
    for &total in totals {
        let earlier = nodes.as_ref().map(|nodes| nodes.rows().clone());
        let settings = ThinSettings { seed, earlier, ..ThinSettings::new(total) };
        let thinned = match &nodes {
            Some(nodes) => steer(draws, &settings, &results(nodes, &[function]), &Silent),
            None => thin(draws, &settings, &Silent),
        };
        nodes = Some(thinned.unwrap().nodes);
    }
    nodes.unwrap()
}

#[test]
fn rounds_rescue_a_mean_that_rests_on_outlying_draws() {
    let bent: Function = |x| (x[0] + 0.3 * x[1] + 0.15 * x[0] * x[0] * x[0].tanh()).exp();
    let mut squares = [0.0; 2];
    for seed in 0..10 {
        let points = normal(seed, 2000, 4);
        let scale = Standardiser::uniform(&points.rows().map(bent).collect::<Vec<_>>());
        for (square, totals) in squares.iter_mut().zip([&[16, 28, 40][..], &[40]]) {
            let nodes = in_rounds(&draws(points.rows()), totals, seed, bent);
            let interval = intervals(&nodes, &results(&nodes, &[bent]), &EstimateSettings::default()).remove(0);
            assert!(totals.len() == 1 || holds(&interval, scale.mean()));
            *square += scale.score(interval.estimate).powi(2);
        }
    }
    assert!(4.0 * squares[0] < squares[1], "{squares:?}");
}

#[test]
fn what_cannot_be_learnt_steers_nothing() {
    let nodes = in_rounds(&draws(normal(1, 2000, 4).rows()), &[20, 35, 50], 1, |x| (97.0 * x[0] + 55.0 * x[1]).sin());
    assert_eq!(nodes.rows().steered, [0; 0]);
}

#[test]
fn no_draw_is_run_twice_and_the_record_keeps_which_were_steered() {
    let draws = draws(normal(2, 40, 2).rows());
    let nodes = in_rounds(&draws, &[12, 22, 32, 40], 1, |x| x[0].exp() + x[1]);
    let mut rows: Vec<usize> = nodes.rows().draws.iter().flatten().copied().collect();
    rows.sort_unstable();
    assert_eq!(rows, Vec::from_iter(0..40));
    let some = in_rounds(&draws, &[12, 22], 1, |x| x[0].exp() + x[1]);
    assert!(!some.rows().steered.is_empty());
    assert_eq!(Nodes::from_json(&some.to_json()).unwrap(), some);
}

#[test]
fn a_steered_run_that_surprises_widens_the_interval_and_is_named() {
    let smooth: Function = |x| (0.5 * x[0] + 0.2 * x[1]).exp();
    let nodes = in_rounds(&draws(normal(3, 2000, 3).rows()), &[12, 21, 30], 1, smooth);
    let node = nodes.rows().steered[0];
    for (surprise, least_upper) in [(54.0, 2.0), (3e25, 1e22)] {
        let mut runs = results(&nodes, &[smooth]);
        runs.values[0][node] = surprise;
        let Estimates { outputs, notes, .. } = estimate(&nodes, &runs, &EstimateSettings::default()).unwrap();
        assert!(outputs[0].interval.upper > least_upper, "{:?}", outputs[0].interval.upper);
        assert!(notes.iter().any(|note| note.contains(&format!("node {} gave", node + 1))), "{notes:?}");
    }
}

#[test]
fn a_round_probes_the_predicted_extremes() {
    let points = normal(4, 4000, 3);
    let line: Function = |x| x[0] + 0.5 * x[1];
    let nodes = in_rounds(&draws(points.rows()), &[20, 30], 1, line);
    let (least, most) = core::extent(&results(&nodes, &[line]).values[0]);
    assert!(points.rows().filter(|x| !(least..=most).contains(&line(x))).count() <= 16);
}

#[test]
fn without_a_record_the_balance_shows_which_nodes_were_steered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("nodes.csv");
    let (mut found, mut all) = (0, 0);
    for seed in 0..6 {
        let draws = draws(normal(seed, 2000, 4).rows());
        let read_back = |nodes: &Nodes| {
            std::fs::write(&path, nodes.rows().to_csv()).unwrap();
            NodeRows::read(&path, &draws).unwrap().steered
        };
        assert_eq!(read_back(&in_rounds(&draws, &[40], seed, |x| x[0])), [0; 0]);
        let nodes = in_rounds(&draws, &[16, 28, 40], seed, |x| (x[0] + 0.3 * x[1] * x[2]).exp());
        let guessed = read_back(&nodes);
        found += guessed.iter().filter(|node| nodes.rows().steered.contains(node)).count();
        all += guessed.len().max(nodes.rows().steered.len());
    }
    assert!(all > 20 && 10 * found >= 9 * all, "{found} of {all}");
}
