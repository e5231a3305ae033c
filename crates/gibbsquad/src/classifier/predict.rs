//! Class probabilities, with intervals for the error of their integration.

use gibbsquad_core::{Batches, Points};
use gibbsquad_eval::{Band, Budget};
use gibbsquad_io::{CsvWriter, Table};
use rayon::prelude::*;

use super::data::read_features;
use super::labels::class_key;
use super::{Classifier, class_probabilities, scaled, tuning};
use crate::{Error, Monitor, Result};

/// The check sample's batches, whose means give its error.
const BATCHES: usize = 256;

/// For each test row, one value for each class in every table.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The classes.
    pub classes: Vec<String>,
    /// The posterior predictive probabilities, averaged over the nodes.
    pub probabilities: Points,
    /// The lower ends of intervals that all hold at once. They bound the integration error, not the posterior's spread.
    pub lower: Points,
    /// Their upper ends.
    pub upper: Points,
    /// The most probable class.
    pub predicted: Vec<usize>,
    /// Whether that class's interval lies above all the others.
    pub decided: Vec<bool>,
}

/// How predictions compare with known labels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The rows that have a label.
    pub rows: usize,
    /// The share of them that are predicted right.
    pub accuracy: f64,
    /// The mean of −ln p(label), over the rows whose class occurs in the training data. Infinite if none does.
    pub log_loss: f64,
    /// The rows whose class does not. They count as wrong.
    pub unknown: usize,
}

impl Classifier {
    /// The features of a table, matched by name. Other columns are ignored.
    ///
    /// # Errors
    ///
    /// If a feature is missing, or has a cell that is empty, text or not finite.
    pub fn features_in(&self, table: &Table) -> Result<Points> {
        read_features(
            table,
            &self.features.iter().map(|name| table.require(name)).collect::<gibbsquad_io::Result<Vec<_>>>()?,
        )
    }

    /// The class probabilities of one row of [`features`](Self::features).
    ///
    /// # Panics
    ///
    /// If the row has another length.
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        assert_eq!(row.len(), self.features.len(), "a row of another length");
        let (row, classes) = (scaled(self.scaling.as_deref(), row), self.classes.len());
        let (mut sums, mut one) = (vec![0.0; classes], vec![0.0; classes]);
        for node in self.nodes.rows() {
            class_probabilities(node, &row, &mut one);
            sums.iter_mut().zip(&one).for_each(|(sum, probability)| *sum += probability);
        }
        sums.iter().map(|sum| sum / self.nodes.len() as f64).collect()
    }

    /// The probabilities of all `rows`, with intervals that hold at once with a chance of about `level`.
    ///
    /// Each interval is the check sample's, stretched if need be to hold the nodes' estimate.
    ///
    /// # Errors
    ///
    /// If the rows are not finite or have another width, the level is out of range, or `monitor` cancels.
    pub fn predict(&self, rows: &Points, level: f64, monitor: &dyn Monitor) -> Result<Predictions> {
        if rows.dim() != self.features.len() || !rows.values().iter().all(|value| value.is_finite()) {
            return Err(Error::Input(format!("each row needs {} finite features", self.features.len())));
        }
        let classes = self.classes.len();
        // With two classes, one interval mirrors the other.
        let band = Band::new(level, rows.len() * if classes == 2 { 1 } else { classes })?;
        let weights = vec![1.0 / self.check.len() as f64; self.check.len()];
        let batches = Batches::new(None, &weights, BATCHES);
        monitor.begin("predicting", rows.len());
        let assess = |row: &[f64]| -> Result<[Vec<f64>; 3]> {
            let estimates = self.probabilities(row);
            let ends = |((mean, budget), &estimate): ((f64, Budget), &f64)| {
                let (below, above) = band.reach(&budget);
                ((mean - below).max(0.0).min(estimate), (mean + above).min(1.0).max(estimate))
            };
            let (lower, upper) =
                self.checked_means(row, &batches, &weights).into_iter().zip(&estimates).map(ends).unzip();
            monitor.advance(1)?;
            Ok([estimates, lower, upper])
        };
        let assessed = rows.values().par_chunks_exact(rows.dim()).map(assess).collect::<Result<Vec<_>>>()?;
        let [probabilities, lower, upper] =
            [0, 1, 2].map(|part| Points::from_rows(classes, assessed.iter().map(|row| &row[part])));
        let likeliest =
            |row: &[f64]| (1..classes).fold(0, |best, class| if row[class] > row[best] { class } else { best });
        let predicted: Vec<usize> = probabilities.rows().map(likeliest).collect();
        let is_decided = |(row, &best): (usize, &usize)| {
            (0..classes).all(|class| class == best || upper.row(row)[class] < lower.row(row)[best])
        };
        let decided = predicted.iter().enumerate().map(is_decided).collect();
        Ok(Predictions { classes: self.classes.clone(), probabilities, lower, upper, predicted, decided })
    }

    /// Each class's probability over the check sample, and its error.
    fn checked_means(&self, row: &[f64], batches: &Batches, weights: &[f64]) -> Vec<(f64, Budget)> {
        let classes = self.classes.len();
        let row = scaled(self.scaling.as_deref(), row);
        let mut probabilities = vec![0.0; self.check.len() * classes];
        for (draw, slot) in self.check.rows().zip(probabilities.chunks_exact_mut(classes)) {
            class_probabilities(draw, &row, slot);
        }
        let effective = self.background.effective_draws.clamp(1.0, self.check.len() as f64);
        let of_class = |class: usize| {
            let (mean, error) = batches.mean(weights, |draw| probabilities[draw * classes + class]);
            let mean = mean.clamp(0.0, 1.0);
            let budget = Budget {
                node_variance: 0.0,
                gap_variance: 0.0,
                margin: 0.0,
                draws_variance: error.variance,
                freedom: error.freedom.max(tuning::least_freedom(effective)),
                // A draw that was not seen could be at 0 or at 1.
                growth: (mean / effective, (1.0 - mean) / effective),
            };
            (mean, budget)
        };
        (0..classes).map(of_class).collect()
    }

    /// Scores the predictions for a table, if it has the label column and any labels in it.
    pub fn score(&self, table: &Table, predictions: &Predictions) -> Option<Score> {
        let (column, keys) =
            (table.find(&self.label)?, self.classes.iter().map(|class| class_key(class)).collect::<Vec<_>>());
        let (mut rows, mut right, mut unknown, mut loss) = (0, 0, 0, 0.0);
        for (row, &predicted) in predictions.predicted.iter().enumerate().take(table.rows()) {
            let label = table.text(row, column);
            let key = class_key(label);
            let alike = || keys.iter().position(|class| *class == key || key.strip_prefix('\'') == Some(class));
            match self.classes.iter().position(|class| class == label).or_else(alike) {
                Some(class) => {
                    right += usize::from(class == predicted);
                    loss -= libm::log(predictions.probabilities.row(row)[class].max(f64::EPSILON));
                }
                None if ["", "na", "nan", "?"].contains(&key.as_str()) => continue,
                None => unknown += 1,
            }
            rows += 1;
        }
        (rows > 0).then(|| Score {
            rows,
            accuracy: right as f64 / rows as f64,
            log_loss: if unknown < rows { loss / (rows - unknown) as f64 } else { f64::INFINITY },
            unknown,
        })
    }
}

impl Predictions {
    /// `predicted`, then `p_`, `lower_` and `upper_` for each class, then `decided`.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut csv = CsvWriter::new();
        let tables = [("p", &self.probabilities), ("lower", &self.lower), ("upper", &self.upper)];
        let names =
            tables.iter().flat_map(|(prefix, _)| self.classes.iter().map(move |class| format!("{prefix}_{class}")));
        names.fold(csv.text("predicted"), |csv, name| csv.text(&name)).text("decided").end_row();
        for (row, (&predicted, decided)) in self.predicted.iter().zip(&self.decided).enumerate() {
            let values = tables.iter().flat_map(|(_, table)| table.row(row));
            values
                .fold(csv.text(&self.classes[predicted]), |csv, &value| csv.number(value))
                .text(&decided.to_string())
                .end_row();
        }
        csv.finish()
    }
}
