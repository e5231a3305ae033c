//! The paper's problem: ten class probabilities under a logistic posterior in three dimensions.

use anyhow::Result;
use gibbsquad::TrainingData;
use gibbsquad::core::{Points, WeightedPoints};
use gibbsquad::eval::worst_error;
use gibbsquad::io::Table;
use gibbsquad::model::{Logistic, Posterior, TruncatedGaussian};

pub const RADIUS: f64 = 5.0;

/// Where the chains begin: the prior's mode.
pub const START: [f64; 3] = [0.0; 3];

pub fn fixture(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/paper").join(name)
}

pub struct Problem {
    pub data: TrainingData,
    pub posterior: Posterior<Logistic>,
    pub test: Points,
    /// The exact probability of class 1 at each test point.
    pub reference: Vec<f64>,
}

impl Problem {
    pub fn paper() -> Result<Self> {
        let data = TrainingData::read(&fixture("train.csv"), "y", &[])?;
        let labels: Vec<bool> = data.labels.iter().map(|&label| label == 1).collect();
        let likelihood = Logistic::new(data.features.values(), &labels)?;
        let test = Table::read(&fixture("test.csv"))?;
        let reference = Table::read(&fixture("reference.csv"))?;
        let first = test.numbers(test.require("x1")?)?;
        let second = test.numbers(test.require("x2")?)?;
        Ok(Self {
            data,
            posterior: Posterior { likelihood, prior: TruncatedGaussian::new(1.0, RADIUS)? },
            test: Points::from_rows(2, first.into_iter().zip(second).map(<[f64; 2]>::from)),
            reference: reference.numbers(reference.require("p_1")?)?,
        })
    }

    /// The worst error over the test points of a weighted sample.
    pub fn weighted_error(&self, sample: &WeightedPoints) -> f64 {
        let estimate = |x: &[f64]| sample.integrate(|theta| Logistic::probability(theta, x));
        worst_error(&self.test.rows().map(estimate).collect::<Vec<_>>(), &self.reference)
    }

    /// The same for equally weighted nodes.
    pub fn error(&self, nodes: &Points) -> f64 {
        self.weighted_error(&WeightedPoints::uniform(nodes.clone()))
    }
}
