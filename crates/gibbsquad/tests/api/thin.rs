use std::collections::BTreeSet;

use gibbsquad::{Draws, Silent, ThinSettings, Thinned, inspect, thin};

use crate::{close, draws, fails, normal};

fn thinned(draws: &Draws, count: usize) -> Thinned {
    thin(draws, &ThinSettings::new(count), &Silent).unwrap()
}

/// The nodes' rows, checked to be all different and unchanged.
fn distinct_rows(draws: &Draws, count: usize) -> Vec<usize> {
    let nodes = thinned(draws, count).nodes;
    let rows: Vec<usize> = nodes.rows().draws.iter().map(|draw| draw.unwrap()).collect();
    assert_eq!(rows.iter().collect::<BTreeSet<_>>().len(), count);
    assert!(nodes.points().rows().zip(&rows).all(|(node, &row)| node == draws.row(row)));
    rows
}

fn mean(draws: &Draws, rows: &[usize], function: impl Fn(&[f64]) -> f64) -> f64 {
    rows.iter().map(|&row| function(draws.row(row))).sum::<f64>() / rows.len() as f64
}

/// The mean squared error of the column means, in units of that of as many independent draws.
fn relative_error(draws: &Draws, rows: &[usize]) -> f64 {
    let columns = inspect(draws).unwrap().columns;
    let errors =
        columns.iter().enumerate().map(|(k, column)| ((mean(draws, rows, |x| x[k]) - column.mean) / column.sd).powi(2));
    errors.sum::<f64>() / columns.len() as f64 * rows.len() as f64
}

#[test]
fn nodes_and_each_first_part_beat_random_draws() {
    let draws = draws(normal(1, 2000, 5).rows());
    let rows = distinct_rows(&draws, 100);
    assert!(relative_error(&draws, &rows) < 0.01);
    for count in [10, 25, 50] {
        assert!(relative_error(&draws, &rows[..count]) < 0.3);
    }
    assert!(thinned(&draws, 100).gain.unwrap().on_smooth > 20.0);
}

#[test]
fn dependent_and_constant_columns_give_different_rows() {
    distinct_rows(&draws(normal(2, 500, 1).rows().map(|x| [x[0], 2.0 * x[0], 7.0])), 300);
    distinct_rows(&draws([[1.0]; 50]), 20);
    distinct_rows(&draws(normal(2, 30, 2).rows()), 30);
    distinct_rows(&draws([[1.0]]), 1);
}

#[test]
fn atoms_get_their_share() {
    let binary = draws((0..1000).map(|row| [f64::from(row % 10 == 3)]));
    close(mean(&binary, &distinct_rows(&binary, 100), |x| x[0]), 0.1, 1e-12);
    let inflated = draws((0..1000).map(|row| [if row % 10 == 3 { (f64::from(row) / 100.0).exp() } else { 0.0 }]));
    close(mean(&inflated, &distinct_rows(&inflated, 100), |x| f64::from(x[0] == 0.0)), 0.9, 1e-12);
}

#[test]
fn tiny_and_offset_columns_count_like_any_other() {
    let plain = draws(normal(3, 1000, 4).rows());
    let extreme = draws(normal(3, 1000, 4).rows().map(|x| [1e-320 * x[0], 1e9 + x[1], 1e-7 * x[2], 1e307 * x[3]]));
    assert!(relative_error(&plain, &distinct_rows(&extreme, 50)) < 0.02);
}

#[test]
fn a_long_drifting_chain_gives_nodes_from_all_of_it() {
    let drifting = draws(normal(4, 40_000, 2).rows().zip(0..).map(|(x, row)| [x[0] + f64::from(row) / 1000.0, x[1]]));
    let rows = distinct_rows(&drifting, 40);
    for quarter in 0..4 {
        close(rows.iter().filter(|&row| row / 10_000 == quarter).count() as f64, 10.0, 2.0);
    }
    assert!(relative_error(&drifting, &rows) < 0.01);
    assert!(thinned(&drifting, 5).notes[0].contains("disagree on c0 "));
}

#[test]
fn wide_draws_are_no_worse_than_random() {
    let wide = draws(normal(5, 500, 600).rows());
    assert!(relative_error(&wide, &distinct_rows(&wide, 50)) < 0.9);
}

#[test]
fn weights_are_applied_once_and_only_heavy_rows_repeat() {
    let points = normal(6, 3000, 1);
    // Tilting N(0, 1) by eˣ gives N(1, 1).
    let tilted = Draws { weights: Some(points.rows().map(|x| x[0].exp()).collect()), ..draws(points.rows()) };
    let target = inspect(&tilted).unwrap().columns[0].mean;
    close(target, 1.0, 0.15);
    close(mean(&tilted, &distinct_rows(&tilted, 30), |x| x[0]), target, 0.01);

    let lopsided =
        Draws { weights: Some([[50.0, 0.0].to_vec(), vec![1.0; 50]].concat()), ..draws(normal(6, 52, 2).rows()) };
    let result = thinned(&lopsided, 20);
    let uses = |row: usize| result.nodes.rows().draws.iter().filter(|&&draw| draw == Some(row)).count();
    assert_eq!((uses(0), uses(1), (2..52).map(uses).max()), (10, 0, Some(1)));
    assert!(result.notes.iter().any(|note| note.contains("repeat")));
}

#[test]
fn extending_keeps_the_old_nodes_and_adds_different_ones() {
    let sticky = draws(normal(7, 400, 3).rows().flat_map(|x| [x; 3]));
    for free in [false, true] {
        let old = thin(&sticky, &ThinSettings { free, ..ThinSettings::new(30) }, &Silent).unwrap().nodes.rows().clone();
        let settings = ThinSettings { free, earlier: Some(old.clone()), ..ThinSettings::new(70) };
        let new = thin(&sticky, &settings, &Silent).unwrap();
        let points = new.nodes.points();
        assert_eq!((points.select(0..30), &new.nodes.rows().draws[..30]), (old.points, &old.draws[..]));
        assert_eq!(points.rows().map(|x| x[0].to_bits()).collect::<BTreeSet<_>>().len(), 70);
        assert!(new.gain.unwrap().on_smooth > 20.0);
        fails(thin(&sticky, &ThinSettings { nodes: 30, ..settings }, &Silent), "already");
    }
}

#[test]
fn free_nodes_leave_the_draws_but_not_their_range() {
    let skewed = draws(normal(8, 2000, 2).rows().map(|x| [x[0].exp(), x[1], 2.0 * x[1], 5.0]));
    let result = thin(&skewed, &ThinSettings { free: true, ..ThinSettings::new(60) }, &Silent).unwrap();
    assert!(result.nodes.rows().draws.iter().all(Option::is_none) && result.gain.unwrap().on_smooth > 30.0);
    for node in result.nodes.points().rows() {
        assert!(node[0] > 0.0 && node[3] == 5.0);
        close(node[2], 2.0 * node[1], 1e-3);
    }
}

#[test]
fn the_record_stops_growing_with_the_draws() {
    let size = |rows: usize| thinned(&draws(normal(9, rows, 2).rows()), 10).nodes.to_json().len() as f64;
    close(size(4 << 16) / size(1 << 16), 1.0, 0.15);
}

#[test]
fn impossible_requests_name_their_cause() {
    let few = draws(normal(1, 10, 2).rows());
    fails(thin(&few, &ThinSettings::new(11), &Silent), "only 10 draws");
    fails(thin(&few, &ThinSettings::new(0), &Silent), "from 1 to");
    fails(thin(&Draws { unmarked_burn_in: true, ..few.clone() }, &ThinSettings::new(2), &Silent), "burn-in");
    fails(thin(&Draws { weights: Some(vec![-1.0; 10]), ..few }, &ThinSettings::new(2), &Silent), "negative");
    fails(thin(&draws([[1.0], [f64::NAN]]), &ThinSettings::new(1), &Silent), "row 2, column \"c0\"");
}

#[test]
fn extending_nodes_of_other_weights_warns() {
    let plain = draws(normal(8, 2000, 2).rows());
    let earlier = thin(&plain, &ThinSettings::new(30), &Silent).unwrap().nodes.rows().clone();
    let settings = ThinSettings { earlier: Some(earlier), ..ThinSettings::new(40) };
    let warns = |draws: &Draws| thin(draws, &settings, &Silent).unwrap().notes.concat().contains("other weights");
    let weights = plain.values.chunks(2).map(|x| x[0].exp()).collect();
    assert!(!warns(&plain) && warns(&Draws { weights: Some(weights), ..plain.clone() }));
}

#[test]
fn nodes_from_millions_of_draws_keep_their_rows_and_extend() {
    let values: Vec<f64> = (0..2_500_000).map(|row| (f64::from(row) * 0.618_033_988_749_895).fract()).collect();
    let draws = Draws { names: vec!["x".into()], values, ..Draws::default() }.into_sample().unwrap();
    let first = thin(&draws, &ThinSettings::new(20), &Silent).unwrap().nodes;
    let settings = ThinSettings { earlier: Some(first.rows().clone()), ..ThinSettings::new(40) };
    let more = thin(&draws, &settings, &Silent).unwrap().nodes;
    assert_eq!(more.points().select(0..20), *first.points());
    assert_eq!(*more.points(), draws.points().select(more.rows().draws.iter().flatten().copied()));
    assert!((more.points().average(|x| x[0] * x[0]) - 1.0 / 3.0).abs() < 1e-3);
}
