//! The short API against known answers.

mod bounds;
mod classifier;
mod conditions;
mod decisions;
mod drivers;
mod emulator;
mod ends;
mod estimate;
mod expressions;
#[cfg(feature = "plot")]
mod figure;
mod gaps;
mod joint;
mod noise;
mod pipeline;
#[cfg(feature = "plot")]
mod plots;
mod predictions;
mod questions;
mod rounds;
mod sample;
mod saved;
mod thin;
mod totals;

use gibbsquad::eval::Interval;
use gibbsquad::kernel::Points;
use gibbsquad::sampler::{fill_normal, stream};
use gibbsquad::{Analysis, Draws, EstimateSettings, EstimatorKind, Nodes, Runs, Silent, ThinSettings};

fn normal(seed: u64, count: usize, dim: usize) -> Points {
    let mut values = vec![0.0; count * dim];
    fill_normal(&mut stream(seed, 99), &mut values);
    Points::new(dim, values).unwrap()
}

fn draws(rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Draws {
    let rows: Vec<Vec<f64>> = rows.into_iter().map(|row| row.as_ref().to_vec()).collect();
    Draws { names: (0..rows[0].len()).map(|k| format!("c{k}")).collect(), values: rows.concat(), ..Draws::default() }
}

type Function = fn(&[f64]) -> f64;

fn nodes(draws: &Draws, count: usize) -> Nodes {
    gibbsquad::thin(draws, &ThinSettings::new(count), &Silent).unwrap().nodes
}

fn results(nodes: &Nodes, functions: &[Function]) -> Runs {
    let output = |(k, function): (usize, &Function)| (format!("f{k}"), nodes.points().rows().map(function).collect());
    Runs::new(functions.iter().enumerate().map(output).collect())
}

fn named_results(nodes: &Nodes, outputs: &[(&str, Function)]) -> Runs {
    Runs::new(outputs.iter().map(|&(name, of)| (name.into(), nodes.points().rows().map(of).collect())).collect())
}

fn defining(definitions: &[&str]) -> EstimateSettings {
    let definitions = definitions.iter().map(|text| text.parse().unwrap()).collect();
    EstimateSettings { definitions, ..EstimateSettings::default() }
}

const BOTH: [EstimatorKind; 2] = [EstimatorKind::Emulator, EstimatorKind::Average];

fn by(estimator: EstimatorKind) -> EstimateSettings {
    EstimateSettings { estimator: Some(estimator), ..EstimateSettings::default() }
}

fn with_quantiles(quantiles: &[f64]) -> EstimateSettings {
    EstimateSettings { quantiles: quantiles.into(), ..EstimateSettings::default() }
}

fn analysis(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Analysis {
    Analysis::new(nodes, runs, settings, &Silent).unwrap()
}

fn intervals(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Vec<Interval> {
    gibbsquad::estimate(nodes, runs, settings).unwrap().outputs.into_iter().map(|output| output.interval).collect()
}

fn holds(interval: &Interval, truth: f64) -> bool {
    (interval.lower..=interval.upper).contains(&truth)
}

#[track_caller]
fn close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} against {expected}");
}

#[track_caller]
fn fails<T>(result: gibbsquad::Result<T>, cause: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}
