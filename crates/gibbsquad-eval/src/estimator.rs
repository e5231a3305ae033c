//! What every estimator yields.

use gibbsquad_core::{Error, Monitor, Standardiser};
use rayon::prelude::*;

use crate::question::Wanted;
use crate::{Budget, Ends, Judge, Outcome, Question, Sorted};

/// A way from some runs to answers with error budgets.
pub trait Estimator: Sync {
    /// The number of independent sources that its errors come from.
    fn sources(&self) -> usize;

    /// The place of each of the `questions` once, in the blocks that are best assessed together.
    ///
    /// # Errors
    ///
    /// If a quantity cannot be worked out.
    fn blocks(&self, questions: &[Question]) -> Result<Vec<Vec<usize>>, Error>;

    /// Assesses the questions of one block, which are `among` so many.
    ///
    /// # Errors
    ///
    /// If the results admit no estimate.
    fn assess(&self, block: &[&Question], among: usize) -> Result<Vec<Assessment>, Error>;

    /// What weighs choices, and the value of knowing each of these sets of parameters.
    ///
    /// # Errors
    ///
    /// By default, as it takes an emulator.
    fn judge(&self, _parameters: &[Vec<usize>]) -> Result<Box<dyn Judge + '_>, Error> {
        Err(Error::Settings("a decision needs the emulator".into()))
    }
}

/// One number, and its error.
#[derive(Debug, Clone)]
pub struct Estimand {
    /// The estimate.
    pub value: f64,
    /// The size of its error.
    pub budget: Budget,
    /// How that error loads on each of the estimator's sources. The whole has length 1, or 0 if there is no error.
    pub loadings: Vec<f64>,
}

/// A probability, and its error.
#[derive(Debug, Clone)]
pub struct Chance {
    /// The estimate and its budget.
    pub estimand: Estimand,
    /// The independent trials that it rests on. At 0 or 1 there is no variance, and these give the binomial bound.
    pub trials: f64,
}

impl Chance {
    /// A `value` of 0 or 1, as the other outcome was seen in none of the `trials`.
    pub(crate) fn never_seen(value: f64, trials: f64, sources: usize) -> Self {
        let budget = Budget { freedom: f64::INFINITY, ..Budget::default() };
        Self { estimand: Estimand { value, budget, loadings: vec![0.0; sources] }, trials }
    }
}

/// How well an emulator predicts runs that it did not see.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    /// The share of the output's variance that it explains.
    pub explained: f64,
    /// The share that is noise, where replicates show it.
    pub noise: Option<f64>,
    /// The share of its squared error that is the simulator's noise, or too rough to be told from that.
    pub noise_in_error: f64,
    /// The b for which its squared error falls as n⁻ᵇ with the runs.
    pub decay: f64,
    /// The share of the draws that it predicts to lie beyond all runs, on the side where that is larger.
    pub unprobed: f64,
    /// A run that lies far from the others, and that it did not foresee.
    pub outlier: Option<Outlier>,
}

/// A result that the other runs gave no sign of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outlier {
    /// Its node, from 0.
    pub node: usize,
    /// The result.
    pub result: f64,
    /// What the other runs predict there.
    pub predicted: f64,
}

/// What an estimator says of one question.
#[derive(Debug, Clone)]
pub struct Assessment {
    /// The mean, as a score on `scale`.
    pub mean: Estimand,
    /// The output's scale.
    pub scale: Standardiser,
    /// What bounds the mean, and what does not.
    pub ends: Ends,
    /// The independent trials in which a flat output has shown no other value.
    pub trials: f64,
    /// The share of the nodes that lie in a cluster of gaps, where it may have any.
    pub unexplored: f64,
    /// Values of equal weight that stand for its distribution.
    pub distribution: Sorted,
    /// For each quantile, the share of those values that lie below it.
    pub shares: Vec<Estimand>,
    /// For each [threshold](Question::thresholds), the chance of being at most that.
    pub chances: Vec<Chance>,
    /// Whether the runs show its values. They do not if it is the expected result without their noise.
    pub is_observed: bool,
    /// Whether it is a formula that is true or false, so that its mean is a chance.
    pub is_event: bool,
    /// The emulator's fit, if there is one.
    pub fit: Option<Fit>,
}

impl Assessment {
    /// Its mean.
    pub(crate) fn estimate(&self) -> f64 {
        let mean = self.scale.value(self.mean.value);
        if mean.is_nan() { mean } else { self.ends.bounds.clamp(mean) }
    }

    /// Of an output that never varied. Its quantiles are as sure as those of so many random runs.
    pub(crate) fn flat(outcome: &Outcome, question: &Wanted<'_>, effective_draws: f64, sources: usize) -> Self {
        let values = outcome.all();
        let trials = (outcome.present().len() as f64).min(effective_draws);
        let estimand = |value: f64, node_variance: f64| {
            let budget = Budget { node_variance, freedom: f64::INFINITY, ..Budget::default() };
            Estimand { value, budget, loadings: vec![0.0; sources] }
        };
        let chance = |value: f64| Chance::never_seen(value, trials, sources);
        Self {
            mean: estimand(0.0, 0.0),
            scale: Standardiser::uniform(&values),
            ends: Ends::of_flat(outcome),
            trials,
            unexplored: outcome.unexplored(),
            distribution: Sorted::new(&values),
            shares: question.quantiles.iter().map(|&p| estimand(p, p * (1.0 - p) / trials)).collect(),
            chances: question.thresholds.iter().map(|&threshold| chance(f64::from(values[0] <= threshold))).collect(),
            is_observed: true,
            is_event: false,
            fit: None,
        }
    }
}

/// What `of_block` gives for each question of the `blocks`, in the questions' order. It is a `stage` of the work.
pub(crate) fn each_question<T: Send>(
    blocks: &[Vec<usize>],
    stage: &str,
    monitor: &dyn Monitor,
    of_block: impl Fn(&[usize]) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    monitor.begin(stage, blocks.iter().map(Vec::len).sum());
    let work = |block: &Vec<usize>| {
        let items = of_block(block)?;
        monitor.advance(block.len())?;
        Ok(items)
    };
    let done = blocks.par_iter().map(work).collect::<Result<Vec<_>, Error>>()?;
    let mut numbered: Vec<(&usize, T)> = blocks.iter().flatten().zip(done.into_iter().flatten()).collect();
    numbered.sort_unstable_by_key(|&(question, _)| question);
    Ok(numbered.into_iter().map(|(_, item)| item).collect())
}
