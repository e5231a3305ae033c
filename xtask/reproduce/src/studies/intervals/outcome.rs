//! How a set of intervals fared against the truth, in one trial and over many.

use anyhow::Result;
use gibbsquad::core::median;
use gibbsquad::eval::Coverage;
use gibbsquad::{EstimateSettings, EstimatorKind, Nodes, Runs, estimate};

/// Whether all intervals held, and their median width.
#[derive(Clone, Copy)]
pub struct Outcome {
    held: bool,
    width: f64,
}

/// How often they all held, and the median of those widths.
#[derive(Clone, Copy)]
pub struct Summary {
    pub coverage: Coverage,
    pub width: f64,
}

impl Outcome {
    pub fn of(intervals: &[(f64, f64)], truths: &[f64]) -> Self {
        let held = intervals.iter().zip(truths).all(|(&(lower, upper), truth)| (lower..=upper).contains(truth));
        let widths: Vec<f64> = intervals.iter().map(|(lower, upper)| upper - lower).collect();
        Self { held, width: median(&widths) }
    }

    /// Of the node average's intervals. The `truths` are each output's mean, followed by its quantiles.
    pub fn of_average(nodes: &Nodes, outputs: &[Vec<f64>], settings: EstimateSettings, truths: &[f64]) -> Result<Self> {
        let runs = Runs::new(outputs.iter().map(|values| (String::new(), values.clone())).collect());
        let settings = EstimateSettings { estimator: Some(EstimatorKind::Average), ..settings };
        let mut intervals = Vec::new();
        for output in estimate(nodes, &runs, &settings)?.outputs {
            intervals.push((output.interval.lower, output.interval.upper));
            for quantile in &output.interval.quantiles {
                let [_, lower, upper] = quantile.with_ends();
                intervals.push((lower, upper));
            }
        }
        Ok(Self::of(&intervals, truths))
    }
}

impl Summary {
    pub fn of(outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        let (held, widths): (Vec<bool>, Vec<f64>) =
            outcomes.into_iter().map(|outcome| (outcome.held, outcome.width)).unzip();
        let hits = held.iter().filter(|&&held| held).count();
        Self { coverage: Coverage { hits, runs: held.len() }, width: median(&widths) }
    }
}
