//! What is asked of the runs. Each answer is an integral over the draws of some function of the outputs.

use crate::Quantity;

/// A quantity, of which the mean is wanted, with any quantiles and chances.
#[derive(Debug, Clone)]
pub struct Question {
    /// The quantity.
    pub quantity: Quantity,
    /// The probabilities of its quantiles.
    pub quantiles: Vec<f64>,
    /// Values for which the chance of being at most that is wanted.
    pub thresholds: Vec<f64>,
    /// What will be shown of it.
    pub detail: Detail,
}

/// How much of an answer will be shown. The rest costs neither time nor a share of the risk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// All, with the outline of its distribution.
    Full,
    /// The mean.
    Mean,
    /// The chances at its thresholds.
    Chances,
}

/// A [`Question`] without its quantity.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub quantiles: &'a [f64],
    pub thresholds: &'a [f64],
    pub detail: Detail,
}

impl Wanted<'_> {
    pub const MEAN: Self = Self { quantiles: &[], thresholds: &[], detail: Detail::Mean };
    pub const SIGN: Self = Self { quantiles: &[], thresholds: &[0.0], detail: Detail::Chances };
}

/// All that is asked at once.
#[derive(Debug, Clone, Default)]
pub struct Inquiry {
    /// About one quantity each.
    pub questions: Vec<Question>,
    /// The mean of the first of each pair, over that of the second.
    pub ratios: Vec<[Quantity; 2]>,
    /// Choices among some of the questions' quantities.
    pub choices: Vec<Choice>,
    /// Sets of parameters. Each choice gets the value of knowing each set.
    pub parameters: Vec<Vec<usize>>,
}

/// The choice of the option with the best mean.
#[derive(Debug, Clone)]
pub struct Choice {
    /// The question about each option's value. There are two or more.
    pub options: Vec<usize>,
    /// Whether the least is best, and not the greatest.
    pub is_loss: bool,
}

impl Question {
    /// The mean and these `quantiles`.
    pub fn new(quantity: Quantity, quantiles: &[f64]) -> Self {
        Self { quantity, quantiles: quantiles.to_vec(), thresholds: Vec::new(), detail: Detail::Full }
    }

    /// The mean alone.
    pub fn mean_of(quantity: Quantity) -> Self {
        Self { detail: Detail::Mean, ..Self::new(quantity, &[]) }
    }

    /// The chances alone, at the thresholds that will be added.
    pub fn chances_of(quantity: Quantity) -> Self {
        Self { detail: Detail::Chances, ..Self::new(quantity, &[]) }
    }

    /// The mean and these `quantiles` of each of so many `outputs`.
    pub fn of_each(outputs: usize, quantiles: &[f64]) -> Vec<Self> {
        (0..outputs).map(|output| Self::new(Quantity::Output(output), quantiles)).collect()
    }

    pub(crate) fn wanted(&self) -> Wanted<'_> {
        Wanted { quantiles: &self.quantiles, thresholds: &self.thresholds, detail: self.detail }
    }

    /// The number of its answers, with the mean.
    pub(crate) fn answers(&self) -> usize {
        1 + self.quantiles.len() + self.thresholds.len()
    }
}
