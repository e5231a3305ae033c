//! A logistic posterior in sixteen dimensions, from seeded synthetic data.

use anyhow::Result;
use gibbsquad::TrainingData;
use gibbsquad::core::Points;
use gibbsquad::model::{Logistic, Posterior, TruncatedGaussian};
use gibbsquad::sampler::{BackgroundKind, Stream, fill_normal, stream};
use rand::RngExt;

use crate::context::Context;
use crate::studies::baselines::background;
use crate::studies::problem::Problem;
use crate::studies::summary::Mean;

pub const FEATURES: usize = 15;
pub const ROWS: usize = 150;

/// Between any two features.
pub const CORRELATION: f64 = 0.3;

const TEST_ROWS: usize = 10;
const COEFFICIENT_SD: f64 = 0.5;

/// The seed of the data and of the reference. No method uses it.
const SEED: u64 = 0;

/// The problem, and the largest standard error of its reference, which averages `runs` RQMC samples of `size` points.
pub fn problem(context: &Context<'_>, runs: usize, size: usize) -> Result<(Problem, f64)> {
    let rng = &mut stream(SEED, 0);
    let mut truth = [0.0; FEATURES + 1];
    fill_normal(rng, &mut truth);
    let truth = truth.map(|z| COEFFICIENT_SD * z);
    let features = rows(ROWS, rng);
    let test = rows(TEST_ROWS, rng);
    let labels: Vec<bool> = features.rows().map(|x| rng.random::<f64>() < Logistic::probability(&truth, x)).collect();
    let likelihood = Logistic::new(features.values(), &labels)?;
    let posterior = Posterior { likelihood, prior: TruncatedGaussian::new(1.0, f64::INFINITY)? };

    let estimates = context.each("equal-cost: reference", runs, |run| {
        let sample = background(&posterior, BackgroundKind::Rqmc, size, &mut stream(SEED, 1 + run as u64))?;
        Ok(test.rows().map(|x| sample.integrate(|theta| Logistic::probability(theta, x))).collect::<Vec<_>>())
    })?;
    let means: Vec<Mean> = (0..TEST_ROWS).map(|k| Mean::of(estimates.iter().map(|run| run[k]))).collect();
    let data = TrainingData {
        label: "y".into(),
        classes: vec!["0".into(), "1".into()],
        labels: labels.into_iter().map(usize::from).collect(),
        names: (1..=FEATURES).map(|k| format!("x{k}")).collect(),
        features,
        ..TrainingData::default()
    };
    let problem = Problem { data, posterior, test, reference: means.iter().map(|mean| mean.value).collect() };
    Ok((problem, means.iter().map(|mean| mean.standard_error).fold(0.0, f64::max)))
}

/// Standard normal features that share one factor.
fn rows(count: usize, rng: &mut Stream) -> Points {
    let row = |_| {
        let mut normals = [0.0; FEATURES + 1];
        fill_normal(rng, &mut normals);
        let [shared, own @ ..] = normals;
        own.map(|own| CORRELATION.sqrt() * shared + (1.0 - CORRELATION).sqrt() * own)
    };
    Points::from_rows(FEATURES, (0..count).map(row))
}
