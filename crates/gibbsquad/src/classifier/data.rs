//! Training data.

use std::path::Path;

use gibbsquad_core::Remedy;
use gibbsquad_io::{Table, select_columns};
use gibbsquad_kernel::Points;

use super::labels::{Classes, MAX_CLASSES};
use crate::{Error, Result};

/// Labelled rows.
#[derive(Debug, Clone, PartialEq)]
pub struct TrainingData {
    /// The name of the label column.
    pub label: String,
    /// The classes.
    pub classes: Vec<String>,
    /// Each row's position in `classes`.
    pub labels: Vec<usize>,
    /// The features' names.
    pub names: Vec<String>,
    /// Each row's features.
    pub features: Points,
}

impl TrainingData {
    /// Reads a table. The features are those that the `columns` [patterns](select_columns) select, or by default all
    /// but the label and any row index. `Yes` and `yes` are one class, and so are `1`, `1.0` and `TRUE`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read; if the label column is missing or has one class or more than 200; or if a feature
    /// is missing, text or not finite.
    pub fn read(path: &Path, label: &str, columns: &[String]) -> Result<Self> {
        Ok(Self::of_table(&Table::read(path)?, label, columns)?.0)
    }

    /// As [`read`](Self::read), with a note on any different spellings that were taken for one class.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn of_table(table: &Table, label: &str, columns: &[String]) -> Result<(Self, Option<String>)> {
        let label_column = table.require(label)?;
        let Classes { names: classes, of_rows: labels, note } = Classes::read(table, label_column)?;
        let is_named = |column: usize| columns.contains(&table.names()[column]);
        let is_candidate = |&column: &usize| column != label_column && (is_named(column) || !table.is_index(column));
        let candidates: Vec<usize> = (0..table.names().len()).filter(is_candidate).collect();
        if candidates.is_empty() {
            return Err(table.error_at(None, None, "there is no feature beside the label").into());
        }
        let names: Vec<String> = candidates.iter().map(|&column| table.names()[column].clone()).collect();
        let chosen = select_columns(&names, columns).map_err(|error| table.error_at(None, None, error))?;
        let features = read_features(table, &chosen.iter().map(|&k| candidates[k]).collect::<Vec<_>>())
            .map_err(|error| Error::Undecided(format!("{error}; features must be numbers"), Remedy::Columns))?;
        let names = chosen.iter().map(|&k| names[k].clone()).collect();
        Ok((Self { label: table.names()[label_column].clone(), classes, labels, names, features }, note))
    }

    pub(super) fn check(&self) -> Result<()> {
        let fits = self.labels.len() == self.features.len() && self.names.len() == self.features.dim();
        let has_classes = (2..=MAX_CLASSES).contains(&self.classes.len())
            && self.labels.iter().all(|&label| label < self.classes.len());
        if fits && has_classes && self.features.values().iter().all(|value| value.is_finite()) {
            Ok(())
        } else {
            Err(Error::Input(format!(
                "training data need finite features, one label for each row, and 2 to {MAX_CLASSES} classes"
            )))
        }
    }
}

pub(super) fn read_features(table: &Table, columns: &[usize]) -> Result<Points> {
    let columns = columns.iter().map(|&column| table.numbers(column)).collect::<gibbsquad_io::Result<Vec<_>>>()?;
    let values = (0..table.rows()).flat_map(|row| columns.iter().map(move |column| column[row]));
    Ok(Points::new(columns.len(), values.collect())?)
}
