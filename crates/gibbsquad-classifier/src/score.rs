//! Predictions against known labels.

use gibbsquad_io::{Table, is_missing_label};

use crate::labels::class_key;
use crate::{Classifier, Predictions};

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
    /// Scores the predictions for a table, if it has the label column and any labels in it.
    pub fn score(&self, table: &Table, predictions: &Predictions) -> Option<Score> {
        let column = table.find(&self.label)?;
        let keys = self.classes.iter().map(|class| class_key(class)).collect::<Vec<_>>();
        let mut rows = 0;
        let mut right = 0;
        let mut unknown = 0;
        let mut loss = 0.0;
        for (row, &predicted) in predictions.predicted.iter().enumerate().take(table.rows()) {
            let label = table.text(row, column);
            let key = class_key(label);
            let alike = || keys.iter().position(|class| *class == key || key.strip_prefix('\'') == Some(class));
            match self.classes.iter().position(|class| class == label).or_else(alike) {
                Some(class) => {
                    right += usize::from(class == predicted);
                    loss -= libm::log(predictions.probabilities.row(row)[class].max(f64::EPSILON));
                }
                None if is_missing_label(label) => continue,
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
