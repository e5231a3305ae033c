//! What is asked of the runs. Each answer is an integral over the draws of some function of the outputs.

use std::borrow::Cow;

use crate::Outcome;

/// A number that each run has, real or simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// This output.
    Output(usize),
    /// The first of these less the second.
    Difference(usize, usize),
}

/// A quantity, of which the mean is wanted, with any quantiles and chances.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// The quantity.
    pub quantity: Quantity,
    /// The probabilities of its quantiles.
    pub quantiles: Vec<f64>,
    /// Values for which the chance of being at most that is wanted.
    pub thresholds: Vec<f64>,
}

impl Quantity {
    /// The outputs that it is a function of.
    pub(crate) fn outputs(self) -> Vec<usize> {
        match self {
            Self::Output(output) => vec![output],
            Self::Difference(first, second) => vec![first, second],
        }
    }

    /// Its values in simulated runs, from those of its [outputs](Self::outputs).
    pub(crate) fn of(self, mut outputs: Vec<Vec<f64>>) -> Vec<f64> {
        match self {
            Self::Output(_) => outputs.swap_remove(0),
            Self::Difference(..) => outputs[0].iter().zip(&outputs[1]).map(|(first, second)| first - second).collect(),
        }
    }

    /// Its values in the real runs, from those of all outputs.
    pub fn outcome(self, outcomes: &[Outcome]) -> Cow<'_, Outcome> {
        match self {
            Self::Output(output) => Cow::Borrowed(&outcomes[output]),
            Self::Difference(first, second) => Cow::Owned(outcomes[first].less(&outcomes[second])),
        }
    }
}

impl Question {
    /// The mean alone.
    pub fn mean_of(quantity: Quantity) -> Self {
        Self { quantity, quantiles: Vec::new(), thresholds: Vec::new() }
    }

    /// The mean and these `quantiles` of each of so many `outputs`.
    pub fn of_each(outputs: usize, quantiles: &[f64]) -> Vec<Self> {
        (0..outputs).map(|k| Self { quantiles: quantiles.to_vec(), ..Self::mean_of(Quantity::Output(k)) }).collect()
    }

    /// The number of its answers.
    pub(crate) fn answers(&self) -> usize {
        1 + self.quantiles.len() + self.thresholds.len()
    }
}
