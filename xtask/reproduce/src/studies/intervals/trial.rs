//! One trial on the paper's problem: each method's nodes, and its intervals at each level.

use anyhow::Result;
use gibbsquad::core::{Batches, MeanError, Points, Standardiser};
use gibbsquad::eval::student_critical;
use gibbsquad::model::Logistic;
use gibbsquad::paper::metropolis;
use gibbsquad::sampler::{Background, BackgroundKind, BackgroundSettings, stream};
use gibbsquad::{EstimateSettings, Nodes, SampleSettings, Silent, ThinSettings, sample, thin};

use super::outcome::Outcome;
use crate::studies::chains::draws_of;
use crate::studies::coverage::LEVELS;
use crate::studies::problem::{Problem, START};

pub const METHODS: [&str; 4] = ["sample", "thin", "iid", "metropolis"];
pub const NODES: usize = 100;
const DRAWS: usize = 4000;
const CHAINS: usize = 8;

/// For each method and level.
pub fn run(problem: &Problem, seed: u64) -> Result<[Vec<Outcome>; METHODS.len()]> {
    let nuts = BackgroundSettings { kind: Some(BackgroundKind::Nuts), size: Some(DRAWS), start: None };
    let nuts = Background::build(&problem.posterior, &nuts, &mut stream(seed, 1), &Silent)?.sample;
    let sampled = sample(&problem.posterior, &SampleSettings { seed, ..SampleSettings::new(NODES) }, &Silent)?;
    let thinned = thin(&draws_of(nuts.points(), CHAINS), &ThinSettings { seed, ..ThinSettings::new(NODES) }, &Silent)?;
    let apart = nuts.points().select((0..DRAWS).step_by(DRAWS / NODES));
    let chain = metropolis(&problem.posterior, &START, NODES, &mut stream(seed, 2), &Silent)?.states;
    Ok([
        by_node_average(problem, &sampled.nodes)?,
        by_node_average(problem, &thinned.nodes)?,
        by_student(problem, &apart, mean_of_independent),
        by_student(problem, &chain, mean_of_chain),
    ])
}

/// Each test point's probability at each node.
fn outputs(problem: &Problem, nodes: &Points) -> Vec<Vec<f64>> {
    problem.test.rows().map(|x| nodes.rows().map(|theta| Logistic::probability(theta, x)).collect()).collect()
}

fn by_node_average(problem: &Problem, nodes: &Nodes) -> Result<Vec<Outcome>> {
    let outputs = outputs(problem, nodes.points());
    let at = |level: f64| {
        let settings = EstimateSettings { level, ..EstimateSettings::default() };
        Outcome::of_average(nodes, &outputs, settings, &problem.reference)
    };
    LEVELS.into_iter().map(at).collect()
}

/// Student's t, with Bonferroni's correction.
fn by_student(problem: &Problem, nodes: &Points, mean_of: fn(&[f64]) -> (f64, MeanError)) -> Vec<Outcome> {
    let means: Vec<_> = outputs(problem, nodes).iter().map(|values| mean_of(values)).collect();
    let at = |level: f64| {
        let interval = |(mean, error): &(f64, MeanError)| {
            let half = student_critical((1.0 - level) / means.len() as f64, error.freedom) * error.variance.sqrt();
            (mean - half, mean + half)
        };
        Outcome::of(&means.iter().map(interval).collect::<Vec<_>>(), &problem.reference)
    };
    LEVELS.map(at).into()
}

fn mean_of_independent(values: &[f64]) -> (f64, MeanError) {
    let scale = Standardiser::uniform(values);
    let freedom = NODES as f64 - 1.0;
    (scale.mean(), MeanError { variance: scale.sd().powi(2) / freedom, freedom })
}

fn mean_of_chain(values: &[f64]) -> (f64, MeanError) {
    let weights = [1.0 / NODES as f64; NODES];
    Batches::new(None, &weights, NODES).mean(&weights, |node| values[node])
}
