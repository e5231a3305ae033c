//! Nodes that go where the emulator is unsure.

use gibbsquad::core::Standardiser;
use gibbsquad::*;

use crate::{Function, draws, holds, intervals, normal, results};

fn in_rounds(draws: &Draws, totals: &[usize], seed: u64, function: Function) -> Nodes {
    let mut nodes: Option<Nodes> = None;
    for &total in totals {
        let earlier = nodes.as_ref().map(|nodes| nodes.rows().clone());
        let runs = nodes.as_ref().map(|nodes| results(nodes, &[function]));
        nodes = Some(
            thin(draws, &ThinSettings { seed, earlier, runs, ..ThinSettings::new(total) }, &Silent).unwrap().nodes,
        );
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
