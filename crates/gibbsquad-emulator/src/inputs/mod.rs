//! What the process sees of a point: each column on a common scale, and some features that are derived from those.

mod columns;
mod residuals;
mod summaries;

use gibbsquad_core::linalg::{Mat, product};
use gibbsquad_core::{Column, Points, Term, WeightedPoints};
use rayon::prelude::*;

use self::columns::Scaled;
use self::summaries::Summary;
use crate::ProcessTuning;

/// The map from a point to its features, fitted to some draws.
#[derive(Debug, Clone)]
pub struct Inputs {
    columns: Vec<Scaled>,
    summaries: Vec<Summary>,
    /// From the columns' standard scores to their [residuals].
    residuals: Mat<f64>,
    pub(crate) features: Vec<Feature>,
}

/// What is expected of a feature before any run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Feature {
    /// If it is a logarithm, the prior mean of the power that takes its place.
    pub power: Option<f64>,
    /// Its sd over the draws.
    pub spread: f64,
    /// The prior mean of its log relevance.
    pub relevance: f64,
}

impl Feature {
    pub fn standard(relevance: f64) -> Self {
        Self { power: None, spread: 1.0, relevance }
    }
}

impl Inputs {
    /// For `draws` with these `columns`. The `sites` are where the simulator ran, which need not be draws.
    pub fn new(draws: &WeightedPoints, columns: &[Column], sites: &Points, tuning: &ProcessTuning) -> Self {
        let fit = |term: Term| Scaled::fit(draws, sites, term, tuning);
        let scaled: Vec<Scaled> = Term::all_of(draws, columns).into_par_iter().filter_map(fit).collect();
        let scores = columns::scores(&scaled, columns::features(&scaled, draws.points(), 0));
        let varying: Vec<Column> = scaled.iter().map(|scaled| columns[scaled.term.column].clone()).collect();
        let summaries = Summary::all_of(&varying, &scores, draws.weights());
        let residuals = residuals::map(&scores, draws.weights());

        let mut features: Vec<Feature> = scaled.iter().map(|scaled| scaled.feature).collect();
        let relevance = |summary: &Summary| if summary.is_of_array { 0.0 } else { tuning.relevance_of_totals };
        features.extend(summaries.iter().map(|summary| Feature::standard(relevance(summary))));
        features.extend(vec![Feature::standard(tuning.relevance_of_residuals); residuals.ncols()]);
        Self { columns: scaled, summaries, residuals, features }
    }

    /// For so many columns that are features as they stand.
    #[cfg(test)]
    pub(crate) fn standard(count: usize) -> Self {
        let features = vec![Feature::standard(0.0); count];
        Self { columns: Vec::new(), summaries: Vec::new(), residuals: Mat::zeros(0, 0), features }
    }

    /// The first column that had one sign in all draws, and lacks it at one of these `points`. Such a column is seen
    /// through its logarithm, so those points have no features.
    pub fn column_of_wrong_sign(&self, points: &Points) -> Option<usize> {
        let is_wrong = |scaled: &&Scaled| {
            scaled.sign.is_some_and(|sign| points.rows().any(|point| sign * scaled.term.at(point) <= 0.0))
        };
        self.columns.iter().find(is_wrong).map(|scaled| scaled.term.column)
    }

    /// One row of features for each point.
    pub fn features_of(&self, points: &Points) -> Mat<f64> {
        let own = self.columns.len();
        let mut features = columns::features(&self.columns, points, self.features.len() - own);
        let scores = columns::scores(&self.columns, features.subcols(0, own).to_owned());
        for (summary, k) in self.summaries.iter().zip(own..) {
            features.col_as_slice_mut(k).copy_from_slice(&summary.values(&scores));
        }
        let residuals = product(scores.as_ref(), self.residuals.as_ref());
        features.subcols_mut(own + self.summaries.len(), residuals.ncols()).copy_from(residuals);
        features
    }
}
