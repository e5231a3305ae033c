//! Shares of variance against closed forms.

use gibbsquad::sampler::{fill_normal, stream};
use gibbsquad::*;

use crate::{Function, by, close, draws, fails, nodes, normal, results};

fn asking() -> EstimateSettings {
    EstimateSettings { drivers: true, ..EstimateSettings::default() }
}

fn drivers_of(draws: &Draws, count: usize, functions: &[Function]) -> Vec<Drivers> {
    let nodes = nodes(draws, count);
    let estimates = estimate(&nodes, &results(&nodes, functions), &asking()).unwrap();
    estimates.outputs.into_iter().map(|output| output.drivers.unwrap()).collect()
}

fn share(drivers: &[Driver], name: &str) -> f64 {
    drivers.iter().find(|driver| driver.name == name).unwrap().share
}

#[test]
fn shares_are_those_under_the_correlated_posterior() {
    // The second column has a correlation of 0.8 with the first, and the last is true or false.
    let points = normal(1, 4000, 4);
    let rows = points.rows().map(|z| [z[0], 0.8 * z[0] + 0.6 * z[1], z[2], f64::from(z[3] > 0.0)]);
    let all = drivers_of(&draws(rows), 60, &[|x| 2.0 * x[0] + x[2], |x| x[2] * x[2] + 2.0 * x[3], |_| 7.0]);
    for (drivers, truth) in all.iter().zip([[0.8, 0.512, 0.2, 0.0], [0.0, 0.0, 2.0 / 3.0, 1.0 / 3.0]]) {
        assert!(drivers.are_reliable && drivers.columns.is_sorted_by(|a, b| a.share >= b.share));
        for (k, truth) in truth.into_iter().enumerate() {
            close(share(&drivers.columns, &format!("c{k}")), truth, 0.05);
        }
    }
    assert_eq!(all[2], Drivers::default());
}

#[test]
fn a_skewed_output_of_one_parameter_is_all_its_own() {
    let drivers = drivers_of(&draws(normal(5, 2000, 2).rows()), 30, &[|x| (2.0 * x[0]).exp()]).remove(0);
    assert!(share(&drivers.columns, "c0") > 0.97 && share(&drivers.columns, "c1") < 0.05, "{drivers:?}");
}

#[test]
fn an_array_explains_its_interactions_and_no_more() {
    let mut draws = draws(normal(2, 4000, 7).rows());
    draws.names = ["a[1]", "a[2]", "s", "idle[1]", "idle[2]", "idle[3]", "idle[4]"].map(String::from).into();
    let all = drivers_of(&draws, 100, &[|x| x[0] * x[1] + x[2], |x| (0.4 * (x[0] + x[1] + x[2])).exp()]);
    close(share(&all[0].variables, "a"), 0.5, 0.04);
    assert!(share(&all[0].columns, "a[1]") < 0.02 && share(&all[0].variables, "idle") < 0.02, "{:?}", all[0]);
    close(share(&all[1].variables, "a"), 0.32_f64.exp_m1() / 0.48_f64.exp_m1(), 0.04);
    assert_eq!(all[1].arrays().map(|array| &array.name).collect::<Vec<_>>(), ["a", "idle"]);
}

#[test]
fn a_long_array_in_a_sticky_chain_gets_no_share_by_chance() {
    // Each state is kept for eight steps, so a regression on 40 elements would explain 8% of anything.
    let points = normal(3, 500, 41);
    let mut draws = draws(points.rows().flat_map(|row| [row; 8]));
    draws.names = (0..41).map(|k| if k == 0 { "s".into() } else { format!("idle[{k}]") }).collect();
    let drivers = drivers_of(&draws, 60, &[|x| x[0]]).remove(0);
    assert!(share(&drivers.variables, "idle") < 0.06 && share(&drivers.variables, "s") > 0.99, "{drivers:?}");
}

#[test]
fn noise_is_no_parameter_s_share_and_a_poor_fit_is_said() {
    let nodes = nodes(&draws(normal(4, 3000, 2).rows()), 200);
    let mut noise = vec![0.0; 200];
    fill_normal(&mut stream(4, 1), &mut noise);
    let values = nodes.points().rows().zip(noise).map(|(x, noise)| x[0] + noise).collect();
    let runs = Runs::new(vec![("y".into(), values)]);
    let estimates = estimate(&nodes, &runs, &asking()).unwrap();
    let drivers = estimates.outputs[0].drivers.as_ref().unwrap();
    close(share(&drivers.columns, "c0"), 0.5, 0.12);
    assert!(!drivers.are_reliable && estimates.notes.iter().any(|note| note.contains("y: the drivers' shares are")));
    let of_average = EstimateSettings { drivers: true, ..by(EstimatorKind::Average) };
    fails(estimate(&nodes, &runs, &of_average), "drivers come from the emulator");
}
