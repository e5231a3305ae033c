//! Class probabilities, with intervals for the error of their integration.

use std::ops::Range;

use gibbsquad_core::{Batches, Monitor, Points};
use gibbsquad_eval::{Band, Budget, check_level};
use gibbsquad_quadrature::{Error, Result};
use rayon::prelude::*;

use crate::classifier::logit_count;
use crate::probabilities::Predictor;
use crate::{Classifier, Predictions, tuning};

impl Classifier {
    /// The class probabilities of one row of [`features`](Self::features).
    ///
    /// # Panics
    ///
    /// If the row has another length.
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        assert_eq!(row.len(), self.features.len(), "a row of another length");
        Predictor::new(self).at_nodes(row)
    }

    /// The class probabilities of all `rows`, without intervals.
    ///
    /// # Errors
    ///
    /// If the rows are not [such](crate::FeatureRows) as the features take, or `monitor` cancels.
    pub fn all_probabilities(&self, rows: &Points, monitor: &dyn Monitor) -> Result<Points> {
        self.check_rows(rows)?;
        let predictor = Predictor::new(self);
        let predict = |row: &[f64]| monitor.advance(0).map(|()| predictor.at_nodes(row));
        let all =
            rows.values().par_chunks_exact(rows.dim()).map(predict).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(Points::from_rows(self.classes.len(), all))
    }

    fn check_rows(&self, rows: &Points) -> Result<()> {
        match rows.rows().position(|row| !self.encoding.admits(row)) {
            Some(row) => {
                let wanted = format!("{} finite features", self.features.len());
                Err(Error::Input(format!("row {} does not have the {wanted} that this model needs", row + 1)))
            }
            None => Ok(()),
        }
    }

    /// For each row and class, two ends from its probabilities under the check sample's draws.
    fn ends(
        &self,
        rows: &Points,
        monitor: &dyn Monitor,
        of_draws: impl Fn(&mut [f64]) -> [f64; 2] + Sync,
    ) -> Result<[Points; 2]> {
        let predictor = Predictor::new(self);
        monitor.begin("predicting", rows.len());
        let of_block = |block: &[f64]| -> Result<Vec<[f64; 2]>> {
            let mut values = predictor.at_draws(&block.chunks_exact(rows.dim()).collect::<Vec<_>>());
            let mut ends = Vec::new();
            for row in 0..values.ncols() {
                for [lower, upper] in values.col_as_slice_mut(row).chunks_exact_mut(self.check.len()).map(&of_draws) {
                    if self.classes.len() == 2 {
                        ends.push([1.0 - upper, 1.0 - lower]);
                    }
                    ends.push([lower, upper]);
                }
            }
            monitor.advance(values.ncols())?;
            Ok(ends)
        };
        let blocks = rows.values().par_chunks(predictor.rows_at_once() * rows.dim());
        let ends = blocks.map(of_block).collect::<Result<Vec<_>>>()?.concat();
        let side = |side: usize| Points::new(self.classes.len(), ends.iter().map(|ends| ends[side]).collect());
        Ok([side(0)?, side(1)?])
    }

    /// For each row and class, the lower and upper ends of the range in which its probability lies with the posterior
    /// chance `level`. This is the posterior's spread, and not the error of the integration.
    ///
    /// # Errors
    ///
    /// As [`predict`](Self::predict).
    pub fn credible_intervals(&self, rows: &Points, level: f64, monitor: &dyn Monitor) -> Result<[Points; 2]> {
        self.check_rows(rows)?;
        check_level(level)?;
        let beyond = (0.5 * (1.0 - level) * self.check.len() as f64) as usize;
        self.ends(rows, monitor, |draws| {
            [beyond, draws.len() - 1 - beyond].map(|rank| *draws.select_nth_unstable_by(rank, f64::total_cmp).1)
        })
    }

    /// The probabilities of all `rows`, with intervals that hold at once with a chance of about `level`.
    ///
    /// Each interval is the check sample's, stretched if need be to hold the nodes' estimate.
    ///
    /// # Errors
    ///
    /// As [`all_probabilities`](Self::all_probabilities), and if the level is out of range.
    pub fn predict(&self, rows: &Points, level: f64, monitor: &dyn Monitor) -> Result<Predictions> {
        let classes = self.classes.len();
        let band = Band::new(level, rows.len() * logit_count(classes))?;
        let probabilities = self.all_probabilities(rows, monitor)?;
        let batches = Batches::new(None, &vec![1.0 / self.check.len() as f64; self.check.len()], Batches::USUAL);
        let [lower, upper] = self.ends(rows, monitor, |draws| self.checked_mean(draws, &batches, &band))?;
        let stretched = |ends: Points, towards: fn(f64, f64) -> f64| {
            Points::new(
                classes,
                ends.values().iter().zip(probabilities.values()).map(|(&a, &b)| towards(a, b)).collect(),
            )
        };
        let lower = stretched(lower, f64::min)?;
        let upper = stretched(upper, f64::max)?;
        let likeliest =
            |row: &[f64]| (1..classes).fold(0, |best, class| if row[class] > row[best] { class } else { best });
        let predicted: Vec<usize> = probabilities.rows().map(likeliest).collect();
        let is_decided = |(row, &best): (usize, &usize)| {
            (0..classes).all(|class| class == best || upper.row(row)[class] < lower.row(row)[best])
        };
        let decided = predicted.iter().enumerate().map(is_decided).collect();
        Ok(Predictions {
            classes: self.classes.clone(),
            probabilities,
            lower,
            upper,
            predicted,
            decided,
            credible: None,
        })
    }

    /// An interval for the mean of a probability, from its values under the check sample's `draws`.
    fn checked_mean(&self, draws: &[f64], batches: &Batches, band: &Band) -> [f64; 2] {
        let sum = |range: &Range<usize>| draws[range.clone()].iter().sum::<f64>() / draws.len() as f64;
        let mut sums: Vec<f64> = batches.ranges.iter().map(sum).collect();
        let mean = batches.layout.centre(&mut sums).clamp(0.0, 1.0);
        let error = batches.layout.error(&sums);
        let effective = self.background.effective_draws.clamp(1.0, draws.len() as f64);
        let (below, above) = band.reach(&Budget {
            draws_variance: error.variance,
            freedom: error.freedom.max(tuning::least_freedom(effective)),
            // A draw that was not seen could be at 0 or at 1.
            growth: (mean / effective, (1.0 - mean) / effective),
            ..Budget::default()
        });
        [(mean - below).max(0.0), (mean + above).min(1.0)]
    }
}
