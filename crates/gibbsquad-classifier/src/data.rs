//! Training data.

use std::collections::HashSet;
use std::path::Path;

use gibbsquad_core::{Points, Remedy};
use gibbsquad_io::{Table, are_categories, select_columns};
use gibbsquad_quadrature::wording::listed;
use gibbsquad_quadrature::{Error, Result};

use crate::columns::{FeatureColumn, gap_note, rows_of};
use crate::labels::{Classes, MAX_CLASSES};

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
    /// Each row's features. A category is its position among the feature's, and a missing value is NaN.
    pub features: Points,
    /// For each feature, its categories, or none if it is a number. May be empty.
    pub categories: Vec<Vec<String>>,
    /// How many times each row counts. By default once.
    pub weights: Option<Vec<f64>>,
    /// What the user should know about how they were read.
    pub notes: Vec<String>,
}

/// What the columns of a training table are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TableRoles {
    /// The label's name.
    pub label: String,
    /// [Patterns](select_columns) for the features. By default all but the label, the weights and any row index.
    pub features: Vec<String>,
    /// The features that are categories even if they are numbers, or seldom repeat.
    pub categories: Vec<String>,
    /// The column that says how many times each row counts.
    pub weights: Option<String>,
}

impl Default for TrainingData {
    fn default() -> Self {
        Self {
            label: "y".into(),
            classes: Vec::new(),
            labels: Vec::new(),
            names: Vec::new(),
            features: Points::empty(1),
            categories: Vec::new(),
            weights: None,
            notes: Vec::new(),
        }
    }
}

impl TrainingData {
    /// Reads a table, with no weights.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, and as [`of_table`](Self::of_table).
    pub fn read(path: &Path, label: &str, columns: &[String]) -> Result<Self> {
        Self::of_table(
            &Table::read(path)?,
            &TableRoles { label: label.into(), features: columns.to_vec(), ..TableRoles::default() },
        )
    }

    /// The rows that have a label. `Yes` and `yes` are one class, and so are `1`, `1.0` and `TRUE`.
    ///
    /// # Errors
    ///
    /// If the label column is missing or has one class or more than 200; if a column of numbers has a word or an
    /// infinity in it; if a weight is missing or negative; and as [`with_columns`](Self::with_columns).
    pub fn of_table(table: &Table, roles: &TableRoles) -> Result<Self> {
        let label = table.require(&roles.label)?;
        let weights = roles.weights.as_ref().map(|name| table.require(name)).transpose()?;
        let declared =
            roles.categories.iter().map(|name| table.require(name)).collect::<gibbsquad_io::Result<Vec<_>>>()?;
        let classes = Classes::of(&table.texts_with_gaps(label));
        classes.check().map_err(|message| table.error_at(None, Some(label), message))?;
        let Classes { names: classes, of_rows, note, .. } = classes;
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| of_rows[row].is_some()).collect();
        let unlabelled = table.rows() - rows.len();
        let left_out = (unlabelled > 0).then(|| format!("{unlabelled} rows have no label, and are left out"));
        let mut data = Self {
            label: table.names()[label].clone(),
            classes,
            labels: of_rows.into_iter().flatten().collect(),
            weights: weights.map(|column| read_weights(table, column, &rows)).transpose()?,
            notes: note.into_iter().chain(left_out).collect(),
            ..Self::default()
        };
        let read = |column: usize| {
            let cells = if declared.contains(&column) {
                FeatureColumn::Categories(table.texts_with_gaps(column))
            } else {
                let is_text = are_categories((0..table.rows()).map(|row| table.text(row, column)));
                FeatureColumn::read(table, column, is_text)
                    .map_err(|error| Error::Undecided(format!("{error}, in a column of numbers"), Remedy::Categories))?
            };
            Ok((table.names()[column].clone(), cells.select(&rows)))
        };
        let features = feature_columns(table, &roles.features, &[Some(label), weights], &mut data.notes)?;
        data.with_columns(features.into_iter().map(read).collect::<Result<_>>()?)
    }

    /// Sets the features, from named columns with a value for each label. Identifiers and empty columns are left out.
    ///
    /// # Errors
    ///
    /// If no feature is left, or a column has another length.
    pub fn with_columns(mut self, mut columns: Vec<(String, FeatureColumn)>) -> Result<Self> {
        if columns.iter().any(|(_, column)| column.len() != self.labels.len()) {
            return Err(Error::Input("each feature needs a value for each label".into()));
        }
        let mut leave_out = |is_useless: fn(&FeatureColumn) -> bool, reason: &str| {
            let names: Vec<String> = columns.extract_if(.., |(_, column)| is_useless(column)).map(|it| it.0).collect();
            self.notes.extend((!names.is_empty()).then(|| format!("{}: left out, as {reason}", listed(&names))));
        };
        leave_out(FeatureColumn::is_empty, "empty");
        leave_out(FeatureColumn::is_identifier, "an identifier, a date or other text that seldom repeats");
        if columns.is_empty() {
            return Err(Error::Input([&["there is no feature to use".into()], &self.notes[..]].concat().join("; ")));
        }
        self.names = Vec::new();
        self.categories = Vec::new();
        let mut values = Vec::new();
        for (name, column) in columns {
            let (numbers, categories) = column.learn(&name, &mut self.notes);
            values.push(numbers);
            self.categories.push(categories);
            self.names.push(name);
        }
        self.features = rows_of(&values)?;
        self.notes.extend(gap_note(&self.features, &self.names));
        Ok(self)
    }

    /// Each different row that has a weight, once and in a fixed order, with all its weight. So neither the order of
    /// the rows matters, nor whether they are repeated or weighted.
    pub(crate) fn distinct_rows(&self) -> Result<(Points, Vec<usize>, Vec<f64>)> {
        self.check()?;
        let weight = |row: usize| self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let key = |row: usize| self.features.row(row).iter().map(|x| x.to_bits()).chain([self.labels[row] as u64]);
        let mut rows: Vec<usize> = (0..self.labels.len()).filter(|&row| weight(row) > 0.0).collect();
        rows.sort_by(|&a, &b| key(a).cmp(key(b)));
        let total = |copies: &[usize]| (copies[0], copies.iter().map(|&row| weight(row)).sum::<f64>());
        let (rows, weights): (Vec<usize>, Vec<f64>) = rows.chunk_by(|&a, &b| key(a).eq(key(b))).map(total).unzip();
        Ok((self.features.select(rows.iter().copied()), rows.iter().map(|&row| self.labels[row]).collect(), weights))
    }

    fn check(&self) -> Result<()> {
        let fits = self.labels.len() == self.features.len() && self.names.len() == self.features.dim();
        let has_classes = (2..=MAX_CLASSES).contains(&self.classes.len())
            && self.labels.iter().all(|&label| label < self.classes.len());
        if !fits || !has_classes || self.features.values().iter().any(|value| value.is_infinite()) {
            return Err(Error::Input(format!(
                "training data need finite features, one label for each row, and 2 to {MAX_CLASSES} classes"
            )));
        }
        let are_sound = |weights: &Vec<f64>| {
            let total: f64 = weights.iter().sum();
            weights.len() == self.labels.len() && weights.iter().all(|&w| w >= 0.0) && total > 0.0 && total < 1e15
        };
        if !self.weights.as_ref().is_none_or(are_sound) {
            let rule = "each row needs a weight that is not negative, with a sum above zero and below 10¹⁵";
            return Err(Error::Input(rule.into()));
        }
        Ok(())
    }
}

fn feature_columns(
    table: &Table,
    patterns: &[String],
    taken: &[Option<usize>],
    notes: &mut Vec<String>,
) -> Result<Vec<usize>> {
    let is_named = |column: usize| patterns.contains(&table.names()[column]);
    let free = (0..table.names().len()).filter(|&column| !taken.contains(&Some(column)));
    let (candidates, numbering): (Vec<usize>, Vec<usize>) = free
        .partition(|&column| is_named(column) || !(table.is_index(column) || is_numbered_identifier(table, column)));
    let numbering: Vec<&String> =
        numbering.iter().map(|&k| &table.names()[k]).filter(|name| !name.is_empty()).collect();
    notes.extend((!numbering.is_empty()).then(|| format!("{}: left out, as it numbers the rows", listed(&numbering))));
    if candidates.is_empty() {
        return Err(table.error_at(None, None, "there is no feature beside the label").into());
    }
    let names: Vec<String> = candidates.iter().map(|&column| table.names()[column].clone()).collect();
    let chosen = select_columns(&names, patterns).map_err(|error| table.error_at(None, None, error))?;
    Ok(chosen.into_iter().map(|k| candidates[k]).collect())
}

/// Whether it is named like `id`, `user_id` or `PassengerId`, and all its values are different whole numbers.
fn is_numbered_identifier(table: &Table, column: usize) -> bool {
    let name = &table.names()[column];
    let last_word = name.rsplit(['_', '.', ' ', '-']).next().unwrap_or_default();
    let are_different = |numbers: Vec<f64>| {
        let wholes = numbers.iter().filter(|number| number.fract() == 0.0).map(|number| number.to_bits());
        wholes.collect::<HashSet<_>>().len() == numbers.len()
    };
    (last_word.eq_ignore_ascii_case("id") || name.ends_with("Id") || name.ends_with("ID"))
        && table.numbers(column).is_ok_and(are_different)
}

fn read_weights(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<f64>> {
    let all = table.numbers_with_gaps(column)?;
    match rows.iter().find(|&&row| !(all[row] >= 0.0 && all[row].is_finite())) {
        Some(&row) => Err(table.error_at(Some(row), Some(column), "a weight must be a number from zero up").into()),
        None => Ok(rows.iter().map(|&row| all[row]).collect()),
    }
}
