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
