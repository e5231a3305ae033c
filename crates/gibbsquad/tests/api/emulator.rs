//! The emulator against running every draw.

use gibbsquad::core::{Points, Standardiser};
use gibbsquad::eval::Population;
use gibbsquad::*;

use crate::{Function, by, close, draws, holds, intervals, nodes, normal, results, with_quantiles};

const FLOW: Function = |x| x[0] * x[0] * x[1] / (x[2] + 0.5 * x[3]);

fn positive(seed: u64, count: usize, dim: usize) -> Points {
    normal(seed, count, dim).map(|x| x.iter().map(|z| (0.3 * z).exp()).collect())
}

fn scale(points: &Points, function: impl Fn(&[f64]) -> f64) -> Standardiser {
    Standardiser::uniform(&points.rows().map(function).collect::<Vec<_>>())
}

#[test]
fn thirty_runs_give_the_mean_and_the_quantiles_of_all_draws() {
    let points = positive(1, 4000, 6);
    let nodes = nodes(&draws(points.rows()), 30);
    let flow = intervals(&nodes, &results(&nodes, &[FLOW]), &with_quantiles(&[0.02, 0.5, 0.98])).remove(0);
    // Thirty random draws would err by 0.18 sds, and by 0.03 to 0.09 in probability.
    close(scale(&points, FLOW).score(flow.estimate), 0.0, 0.02);
    for quantile in &flow.quantiles {
        close(points.average(|x| f64::from(FLOW(x) <= quantile.estimate)), quantile.p, 0.008);
    }
    assert!(flow.quantiles[0].upper < flow.quantiles[1].lower && flow.quantiles[1].upper < flow.quantiles[2].lower);
    assert!(flow.fit.unwrap() > 0.98);
}

#[test]
fn the_draws_weights_count() {
    let points = normal(2, 4000, 2);
    let weights: Vec<f64> = points.rows().map(|x| (0.7 * x[0]).exp()).collect();
    let exact = points.average(|x| (0.7 * x[0]).exp() * x[0]) / points.average(|x| (0.7 * x[0]).exp());
    let nodes = nodes(&Draws { weights: Some(weights), ..draws(points.rows()) }, 20);
    let line = intervals(&nodes, &results(&nodes, &[|x| x[0]]), &with_quantiles(&[0.5])).remove(0);
    close(line.estimate, exact, 0.002);
    close(line.quantiles[0].estimate, 0.7, 0.08);
}

#[test]
fn what_cannot_be_learnt_falls_back_on_the_nodes_balance() {
    let rough: Function = |x| (37.0 * x[0] + 53.0 * x[1]).sin() + 0.3 * x[2];
    let mut squares = [0.0; 2];
    for seed in 0..20 {
        let points = normal(seed, 1000, 4);
        let nodes = nodes(&draws(points.rows()), 30);
        let ours = intervals(&nodes, &results(&nodes, &[rough]), &EstimateSettings::default()).remove(0);
        assert!(ours.fit.unwrap() < 0.6);
        squares[0] += (ours.estimate - points.average(rough)).powi(2);
        squares[1] += (nodes.points().average(rough) - points.average(rough)).powi(2);
    }
    assert!(squares[0] < 1.3 * squares[1], "{squares:?}");
}

#[test]
fn bounds_atoms_and_events_are_respected() {
    let points = normal(3, 4000, 3);
    let nodes = nodes(&draws(points.rows()), 60);
    let functions: [Function; 4] =
        [|x| x[0].max(0.0), |x| x[1].min(0.5), |x| f64::from(x[0] + x[2] > 1.0), |x| (4.0 * x[2].exp().sqrt()).round()];
    let all = intervals(&nodes, &results(&nodes, &functions), &with_quantiles(&[0.1, 0.95]));
    let quantiles = |output: usize| [0, 1].map(|k| all[output].quantiles[k].estimate);
    assert_eq!((quantiles(0)[0], quantiles(1)[1], quantiles(2)), (0.0, 0.5, [0.0, 1.0]));
    close(quantiles(0)[1], 1.645, 0.1);
    assert!(quantiles(3).iter().all(|count| count.fract() == 0.0));
    assert!(all[2].lower >= 0.0 && all[2].upper <= 1.0);
    assert!(all.iter().zip(functions).all(|(interval, function)| holds(interval, points.average(function))));
}

#[test]
fn outputs_along_a_curve_borrow_kernels_and_stay_accurate() {
    let points = positive(4, 2000, 4);
    let nodes = nodes(&draws(points.rows()), 40);
    let at = |step: usize| move |x: &[f64]| x[0] * (-0.01 * x[1] * step as f64).exp() + 0.1 * x[2];
    let runs = Runs::new((0..300).map(|k| (format!("y[{k}]"), nodes.points().rows().map(at(k)).collect())).collect());
    for (step, interval) in intervals(&nodes, &runs, &EstimateSettings::default()).iter().enumerate() {
        close(scale(&points, at(step)).score(interval.estimate), 0.0, 0.03);
    }
}

#[test]
fn runs_beyond_those_that_predictions_rest_on_still_help() {
    let points = normal(5, 3000, 2);
    let nodes = nodes(&draws(points.rows()), 1200);
    let rough: Function = |x| x[0] + (300.0 * x[1]).sin();
    let at = |count: usize| {
        let nodes = nodes.first(count).unwrap();
        intervals(&nodes, &results(&nodes, &[rough]), &with_quantiles(&[0.5])).remove(0)
    };
    let few = at(500);
    let many = at(1200);
    assert!(many.node_se < 0.7 * few.node_se);
    close(many.estimate, points.average(rough), 3.0 * many.node_se);
}

#[test]
fn compressed_draws_keep_their_means_and_their_error() {
    let points = normal(6, 3 * Population::MOST_DRAWS, 2);
    let nodes = nodes(&Draws { dependence: Dependence::Independent, ..draws(points.rows()) }, 20);
    let population = nodes.target().unwrap().population;
    assert!(population.is_compressed && population.points.len() <= Population::MOST_DRAWS);
    let line = intervals(&nodes, &results(&nodes, &[|x| x[1]]), &EstimateSettings::default()).remove(0);
    // A random part of that size would err by 0.004.
    close(line.estimate, points.average(|x| x[1]), 0.0005);
    close(line.draws_se * (points.len() as f64).sqrt(), 1.0, 0.2);
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let nodes = nodes(&draws(positive(7, 1000, 4).rows()), 25);
    let runs = results(&nodes, &[FLOW, |x| x[0].max(1.0), |x| x[1] - x[2]]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| intervals(&nodes, &runs, &with_quantiles(&[0.1])))
    });
    assert_eq!(one, three);
}

#[test]
fn tiny_and_degenerate_designs_get_sound_intervals() {
    let few_states = draws((0..200).map(|row| [f64::from(row % 2), 3.0]));
    let designs = [(draws(normal(8, 200, 2).rows()), 3..8), (few_states, 3..6), (draws([[1.0, 2.0]; 9]), 4..5)];
    for (draws, counts) in designs {
        for nodes in counts.map(|count| nodes(&draws, count)) {
            let mut runs = results(&nodes, &[|x| x[0], |x| x[0].exp(), |x| f64::from(x[0] > 0.0)]);
            runs.names.push("noise".into());
            runs.values.push(normal(9, nodes.points().len(), 1).values().into());
            for interval in intervals(&nodes, &runs, &with_quantiles(&[0.5])) {
                assert!(interval.estimate.is_finite() && holds(&interval, interval.estimate), "{interval:?}");
            }
        }
    }
}

#[test]
fn the_average_is_the_plain_one() {
    let nodes = nodes(&draws(positive(1, 500, 4).rows()), 30);
    let plain = intervals(&nodes, &results(&nodes, &[FLOW]), &by(EstimatorKind::Average)).remove(0);
    close(plain.estimate, nodes.points().average(FLOW), 1e-12);
    assert_eq!(plain.fit, None);
}

#[test]
fn following_the_advice_halves_the_error() {
    let wavy: Function = |x| (3.0 * x[0]).sin() * x[1] + (25.0 * x[2]).sin();
    let all = nodes(&draws(normal(10, 8000, 4).rows()), 400);
    let at = |count: usize| {
        let nodes = all.first(count).unwrap();
        estimate(&nodes, &results(&nodes, &[wavy]), &EstimateSettings::default()).unwrap()
    };
    let before = at(50);
    assert!(before.advice.contains("halve it") && before.advice.contains("about 6% of the posterior"));
    let advised = before.advice.split(" runs in all").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    close(at(advised).outputs[0].interval.node_se / before.outputs[0].interval.node_se, 0.5, 0.2);
}

#[test]
fn quantiles_fall_back_on_the_nodes_where_those_contradict_the_emulator() {
    let two_regimes: Function = |x| x[1] + if x[0] > 0.8 { 100.0 } else { 0.0 };
    for seed in 0..8 {
        let points = normal(seed, 2000, 3);
        let nodes = nodes(&draws(points.rows()), 30);
        let low =
            intervals(&nodes, &results(&nodes, &[two_regimes]), &with_quantiles(&[0.1])).remove(0).quantiles.remove(0);
        // A smooth fit puts it near −20.
        close(low.estimate, -1.14, 1.2);
        assert!((low.lower.unwrap_or(f64::MIN)..low.upper.unwrap()).contains(&-1.14), "{low:?}");
    }
}

#[test]
fn rounded_results_give_quantiles_that_are_rounded_alike() {
    let nodes = nodes(&draws(normal(11, 4000, 2).rows()), 60);
    let runs = results(&nodes, &[|x| 10.0 * x[0].round(), |x| (x[0] * 2.0).round() / 10.0]);
    let all = intervals(&nodes, &runs, &with_quantiles(&[0.5, 0.97]));
    assert_eq!(all[0].quantiles[0].estimate.to_bits(), 0);
    assert_eq!([all[0].quantiles[1].estimate, all[1].quantiles[1].estimate], [20.0, 0.4]);
}
