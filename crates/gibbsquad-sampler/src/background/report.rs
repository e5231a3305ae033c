//! How a background was made.

use std::fmt;

use gibbsquad_core::{Batches, Sample, Standardiser, median};

use super::BackgroundKind;

/// How a background was made, and how accurate it is.
#[derive(Debug, Clone, PartialEq)]
pub struct BackgroundReport {
    /// The method used.
    pub kind: BackgroundKind,
    /// The number of points.
    pub size: usize,
    /// How many independent draws would be as accurate, for a typical coordinate's mean and variance.
    pub effective_draws: f64,
    /// For RQMC, Kish's effective sample size as a share of the points.
    pub efficiency: Option<f64>,
    /// The largest R-hat of the chains, if any were run.
    pub rhat: Option<f64>,
    /// Their divergent steps.
    pub divergences: usize,
    /// Their trees that reached the maximum depth, which makes sampling slow and the draws sticky.
    pub deepest_trees: usize,
    /// The separate modes that were found and weighed.
    pub modes: usize,
    /// The control variates that the weights balance. They make means more accurate than the effective draws say.
    pub controls: usize,
}

impl BackgroundReport {
    /// What the user should know.
    pub fn warning(&self) -> Option<String> {
        let count = self.deepest_trees;
        (count > 0).then(|| format!("{count} NUTS trees reached their maximum depth: a reparametrisation would help"))
    }
}

impl fmt::Display for BackgroundReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.kind == BackgroundKind::Nuts { "NUTS draws" } else { "RQMC points" };
        write!(f, "{} {what}, worth about {:.0} independent draws", self.size, self.effective_draws)?;
        if self.controls > 0 {
            write!(f, " before {} control variates", self.controls)?;
        }
        if self.modes > 1 {
            write!(f, "; {} modes", self.modes)?;
        }
        if let Some(efficiency) = self.efficiency {
            write!(f, "; weights {:.0}% efficient", 100.0 * efficiency)?;
        }
        self.rhat.map_or(Ok(()), |rhat| write!(f, "; R-hat {rhat:.3}, {} divergences", self.divergences))
    }
}

/// The lower of the median effective sizes of the coordinates and of their squared deviations.
pub(super) fn effective_draws(sample: &Sample) -> f64 {
    let points = sample.points();
    let weights = sample.weights();
    let batches = sample.batches(Batches::USUAL);
    let sizes = |k: usize| {
        let column = points.column(k);
        let scale = Standardiser::weighted(&column, weights);
        let squares: Vec<f64> = column.iter().map(|&value| scale.score(value).powi(2)).collect();
        [column, squares].map(|values| batches.effective_size(weights, &values).unwrap_or(1.0)).into()
    };
    let (first, second): (Vec<f64>, Vec<f64>) = (0..points.dim().min(64)).map(sizes).unzip();
    median(&first).min(median(&second))
}
